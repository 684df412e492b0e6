/* layout.c - the order in which blocks are written.
 *
 * That is the tree's, except that a cold block goes to the end, and that a loop which begins with a
 * test has the test at its bottom.  A lap then takes one jump, and not two.
 */
#include "targets/native/assemble.h"

static bool is_head(const machine_func *mf, uint32_t number)
{
    return mf->loops.at[mf->blocks.at[number].loop].head == number;
}

static bool is_in_frame(const machine_func *mf, vreg v, unsigned reg)
{
    const value_kind kind = value_numbered(mf, v)->kind;
    return v && (reg == AT_HOME ? kind != VALUE_CONSTANT && kind != VALUE_SYMBOL
                                : mf->job->processor->preserved & only(reg));
}

static bool needs_frame(const machine_func *mf, const machine_block *b)
{
    bool needs = b->loop || b->is_cold;
    for (uint32_t position = b->first, next_move = b->first_move; !needs && position < b->end;
         position++) {
        const instruction *in = &mf->code.at[position];
        needs = (mf->job->processor->ops[in->op].traits & NEEDS_FRAME) ||
                is_in_frame(mf, in->known, AT_HOME);
        for (unsigned place = 0; place < NUM_PLACES; place++)
            needs |= is_in_frame(mf, in->values[place], in->regs[place]);
        for (uint32_t i = 0; i < in->num_moves; i++) {
            const machine_move *move = &mf->moves.at[next_move++];
            needs |= move->to == AT_HOME || is_in_frame(mf, move->value, move->from) ||
                     is_in_frame(mf, move->value, move->to);
        }
    }
    return needs;
}

/* A function often begins by returning at once in simple cases.  The frame can wait until the last
 * block that all other paths pass before they need it. */
static uint32_t find_first_in_frame(const machine_func *mf)
{
    uint32_t found = 1, farthest = 1;
    bool has_returned = false;
    for (uint32_t number = 1; number < num_blocks(mf) && !mf->blocks.at[number].loop; number++) {
        const machine_block *b = &mf->blocks.at[number];
        found = has_returned && farthest == number ? number : found;
        if (needs_frame(mf, b))
            break;
        has_returned |= !b->successors[0];
        for (int i = 0; i < 2; i++)
            farthest = b->successors[i] > farthest ? b->successors[i] : farthest;
    }
    return found;
}

/* A block that would be nothing but a jump is left out.  Later blocks are settled first. */
static void find_targets(assembler *as)
{
    const machine_func *mf = as->mf;
    for (uint32_t number = num_blocks(mf); --number > 0;) {
        const machine_block *b = &mf->blocks.at[number];
        const uint32_t next = b->successors[0];
        const bool is_empty = b->end == b->first + 1 && last_of(mf, b)->op == M_JUMP &&
                              !last_of(mf, b)->num_moves && number > 1 &&
                              number != as->first_in_frame && !is_head(mf, number) &&
                              !decides_switch(as, b);
        as->targets.at[number] = !is_empty ? number : next > number ? as->targets.at[next] : next;
    }
}

/* The cold block that the head's branch leads to, or 0. */
static uint32_t exit_of_head(const machine_func *mf, const machine_loop *loop)
{
    const machine_block *head = &mf->blocks.at[loop->head];
    for (int i = 0; i < 2 && last_of(mf, head)->op == M_BRANCH; i++)
        if (mf->blocks.at[head->successors[i]].is_cold &&
            !mf->blocks.at[head->successors[1 - i]].is_cold)
            return head->successors[i];
    return 0;
}

typedef struct {
    assembler *as;
    uint32_t flag; /* for the next block that has code */
} lister;

static void list(lister *l, uint32_t number)
{
    if (l->as->targets.at[number] != number)
        return;
    l->as->order.at[l->as->order.count++] = number | l->flag;
    l->flag = 0;
}

void lay_out_blocks(assembler *as)
{
    const machine_func *mf = as->mf;
    const uint32_t count = num_blocks(mf);
    as->order.count = as->label_offsets.count = 0;
    if (!vec_reserve(mf->heap, &as->targets, count) || !vec_reserve(mf->heap, &as->order, count) ||
        !vec_reserve(mf->heap, &as->label_offsets, count))
        return;
    as->first_in_frame = find_first_in_frame(mf);
    find_deciders(as);
    find_targets(as);
    index_vec *turned =
        &as->label_offsets; /* the loops whose heads are waiting; it is free for now */
    lister l = {as, 0};
    for (uint32_t number = 1; number <= count; number++) {
        while (turned->count && mf->loops.at[vec_top(turned)].end == number) {
            const machine_loop *loop = &mf->loops.at[vec_pop(turned)];
            list(&l, loop->head);
            list(&l, exit_of_head(mf, loop));
        }
        const machine_block *b = &mf->blocks.at[number];
        if (number == count || b->is_cold)
            continue;
        const machine_loop *loop = is_head(mf, number) ? &mf->loops.at[b->loop] : NULL;
        if (loop && !loop->has_inner_loop)
            l.flag = ALIGNS_LOOP;
        if (loop && exit_of_head(mf, loop))
            turned->at[turned->count++] = b->loop;
        else
            list(&l, number);
    }
    for (uint32_t number = 1; number < count; number++) {
        const machine_block *b = &mf->blocks.at[number];
        if (b->is_cold &&
            !(is_head(mf, b->pred) && exit_of_head(mf, &mf->loops.at[b->loop]) == number))
            list(&l, number);
    }
}
