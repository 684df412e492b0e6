/* threading.c - shortens the ways from jumps through the switches that they lead to.
 *
 * A state machine of gotos is a loop around a switch on the constant that each jump brings.
 * Registers are allocated as if control went that way.  So a jump can skip the switch if it makes
 * the moves of the blocks that it passes.
 */
#include "targets/native/assemble.h"

static bool has_only(const machine_func *mf, const machine_block *b, unsigned op)
{
    return b->end == b->first + 1 && last_of(mf, b)->op == op;
}

/* What a value of the block's successor is at the block's end. */
static vreg before_jump(const machine_func *mf, const machine_block *b, vreg value)
{
    EACH_COPY (copy, mf, b)
        if (copy->phi == value)
            return copy->input;
    return value;
}

static vreg decider_after(const assembler *as, const machine_block *b)
{
    const vreg later = as->deciders.at[b->successors[0]];
    return later ? before_jump(as->mf, b, later) : 0;
}

void find_deciders(assembler *as)
{
    const machine_func *mf = as->mf;
    as->deciders.count = 0;
    if (!mf->cases.count || !vec_resize(mf->heap, &as->deciders, num_blocks(mf)))
        return;
    /* The second round is for the blocks that lead to the head of a loop. */
    for (int round = 0; round < 2; round++) {
        for (uint32_t number = num_blocks(mf); --number > 1;) {
            const machine_block *b = &mf->blocks.at[number];
            if (number != as->first_in_frame && !as->deciders.at[number])
                as->deciders.at[number] = has_only(mf, b, M_SWITCH) ? last_of(mf, b)->values[A]
                                          : has_only(mf, b, M_JUMP) ? decider_after(as, b)
                                                                    : 0;
        }
    }
}

static uint32_t case_for(const machine_func *mf, const machine_block *b, uint64_t bits)
{
    const instruction *in = last_of(mf, b);
    const int64_t value = in->size == 4 ? (int32_t)bits : (int64_t)bits;
    const machine_case *low = mf->cases.at + in->immediate, *end = low + in->displacement;
    for (const machine_case *high = end; low < high;) {
        const machine_case *middle = low + (high - low) / 2;
        if (middle->value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && low->value == value ? low->block : b->successors[0];
}

bool decides_switch(const assembler *as, const machine_block *b)
{
    const vreg decider =
        as->deciders.count && last_of(as->mf, b)->op == M_JUMP ? decider_after(as, b) : 0;
    return decider && value_numbered(as->mf, decider)->kind == VALUE_CONSTANT;
}

shortcut shortcut_from(const assembler *as, const machine_block *b)
{
    const machine_func *mf = as->mf;
    shortcut way = {.to = 0};
    if (!decides_switch(as, b))
        return way;
    const vreg decider = decider_after(as, b);
    for (uint32_t moves = 0; way.count < COUNT_OF(way.passed) && last_of(mf, b)->op != M_SWITCH;) {
        b = way.passed[way.count++] = &mf->blocks.at[as->targets.at[b->successors[0]]];
        moves += last_of(mf, b)->num_moves;
        if (moves > MOST_COPIED_MOVES)
            return (shortcut){.to = 0};
    }
    way.to =
        last_of(mf, b)->op == M_SWITCH ? case_for(mf, b, value_numbered(mf, decider)->bits) : 0;
    return way;
}

/* That is the head of an interpreter's loop.  With a jump of its own for each arm, the processor
 * learns which arm follows which. */
bool is_short_dispatch(const assembler *as, uint32_t number)
{
    enum { MOST_INSTRUCTIONS = 8, MOST_CASES = 256 };
    const machine_func *mf = as->mf;
    for (uint32_t length = 0;; number = label_of_block(as, mf->blocks.at[number].successors[0])) {
        const machine_block *b = &mf->blocks.at[number];
        const instruction *last = last_of(mf, b);
        for (uint32_t i = b->first; i < b->end; i++)
            if ((length += 1U + mf->code.at[i].num_moves) > MOST_INSTRUCTIONS)
                return false;
        if (last->op != M_JUMP || decides_switch(as, b))
            return last->op == M_SWITCH && last->displacement <= MOST_CASES &&
                   fit_one_table(mf->cases.at + last->immediate, (uint32_t)last->displacement);
    }
}
