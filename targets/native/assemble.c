/* assemble.c - has the processor encode each block in turn, and then settles all distances. */
#include "targets/native/assemble.h"

#include "il/links.h"

enum { FUNCTION_ALIGNMENT = 16 };

void widen_draft(assembler *as)
{
    const size_t used = as->draft.at ? (uintptr_t)as->at - (uintptr_t)as->draft.at : 0;
    const bool has_failed = heap_exhausted(as->mf->heap);
    as->draft.count = has_failed ? 0 : (uint32_t)used;
    if (!has_failed && vec_reserve(as->mf->heap, &as->draft, used + 4 * LONGEST_SEQUENCE)) {
        as->at = as->draft.at + used;
        as->limit = as->draft.at + as->draft.capacity - LONGEST_SEQUENCE;
    } else {
        as->at = as->limit = as->spare;
    }
}

uint32_t label_of_constant(assembler *as, vreg v)
{
    machine_value *value = value_numbered(as->mf, v);
    if (!value->slot && vec_push(as->mf->heap, &as->constants, v))
        value->slot = new_label(as);
    return value->slot;
}

static bool is_same_place(stil_pos a, stil_pos b)
{
    return a.source == b.source && a.line == b.line && a.column == b.column;
}

uint32_t add_stub(assembler *as, stil_trap_code trap, uint32_t back)
{
    enum { MOST_COMPARED = 4 };
    const stil_func *f = as->mf->f;
    for (uint32_t i = as->stubs.count; trap && i-- > 0 && i + MOST_COMPARED >= as->stubs.count;)
        if (as->stubs.at[i].trap == trap &&
            is_same_place(position_at(f, as->stubs.at[i].origin), position_at(f, as->origin)))
            return as->stubs.at[i].label;
    const code_stub stub = {new_label(as), trap, back, as->origin};
    vec_push(as->mf->heap, &as->stubs, stub);
    return stub.label;
}

void note_origin(assembler *as, ref origin, bool is_a_site)
{
    as->origin = origin;
    if (as->mf->job->wants_lines || (is_a_site && as->mf->job->is_for_engine))
        add_mark(as, NOTE_LINE, 0, origin, 0);
}

/* ---- The frame ---- */

uint32_t lay_out_frame(assembler *as)
{
    const machine_func *mf = as->mf;
    uint64_t size = as->slots_offset = (uint32_t)round_up(mf->area_sizes[0], 16);
    as->area_offsets[0] = 0;
    size += mf->slots_size;
    for (value_kind area = VALUE_TEMPORARY; area < VALUE_INCOMING; area++) {
        const uint64_t own = mf->area_sizes[area - VALUE_OUTGOING];
        size = own ? round_up(size, 16) : size;
        as->area_offsets[area - VALUE_OUTGOING] = (uint32_t)size;
        size += round_up(own, 16);
    }
    return (uint32_t)size;
}

int32_t offset_in_frame(const assembler *as, const machine_value *value)
{
    if (value->kind == VALUE_COMPUTED)
        return (int32_t)(as->slots_offset + as->mf->slots.at[value->slot].offset);
    const unsigned area = value->kind == VALUE_ARGUMENT ? VALUE_INCOMING : value->kind;
    return (int32_t)(as->area_offsets[area - VALUE_OUTGOING] + value->bits);
}

/* ---- The draft ---- */

/* Returns the block that a jump leads to in the end, having made the moves on the way there. */
static uint32_t take_shortcut(assembler *as, const machine_block *b)
{
    const shortcut way = shortcut_from(as, b);
    for (uint32_t i = 0; way.to && i < way.count; i++) {
        for (uint32_t k = 0; k < last_of(as->mf, way.passed[i])->num_moves; k++) {
            as->processor->encode_move(as, &as->mf->moves.at[way.passed[i]->first_move + k], false);
            make_room_in_draft(as);
        }
    }
    return way.to ? way.to : b->successors[0];
}

/* Returns a block to write next in place of the jump, or 0. */
static uint32_t end_block(assembler *as, const machine_block *b, const instruction *last)
{
    uint32_t taken =
        label_of_block(as, as->deciders.count ? take_shortcut(as, b) : b->successors[0]);
    if (last->op == M_BRANCH) {
        uint32_t other = label_of_block(as, b->successors[1]);
        unsigned condition = last->variant;
        if (taken == as->next_block) {
            EXCHANGE(uint32_t, taken, other);
            condition ^= 1;
        }
        as->processor->encode_branch(as, last, condition, taken);
        taken = other;
    }
    const bool goes_back = last->op == M_JUMP && &as->mf->blocks.at[taken] < b;
    if (as->is_repeat || (goes_back && !b->is_cold && is_short_dispatch(as, taken)))
        return taken;
    if (taken != as->next_block)
        add_jump_to(as, ALWAYS, taken);
    return 0;
}

static uint32_t draft_block(assembler *as, const machine_block *b)
{
    const machine_func *mf = as->mf;
    const processor *p = as->processor;
    const machine_move *move = mf->moves.at + b->first_move;
    as->block = b;
    for (const instruction *in = mf->code.at + b->first; in < mf->code.at + b->end; in++) {
        if (in->origin != as->origin)
            note_origin(as, in->origin, false);
        for (uint32_t i = 0; i < in->num_moves; i++) {
            make_room_in_draft(as);
            p->encode_move(as, move++, p->ops[in->op].traits & READS_FLAGS);
        }
        make_room_in_draft(as);
        if (in->op == M_JUMP || in->op == M_BRANCH)
            return end_block(as, b, in);
        if (in->op == M_SWITCH) {
            draft_switch(as, in);
        } else if (in->op == M_TRAP) {
            note_origin(as, in->origin, true);
            p->call_trap_routine(as, (stil_trap_code)in->immediate);
        } else {
            p->encode(as, in);
        }
    }
    return 0;
}

/* The only stub that has no origin is the check of the stack. */
static void draft_stubs(assembler *as)
{
    for (const code_stub *stub = as->stubs.at; stub && stub < as->stubs.at + as->stubs.count;
         stub++) {
        make_room_in_draft(as);
        place_label(as, stub->label);
        note_origin(as, stub->origin, true);
        if (stub->trap) {
            as->processor->call_trap_routine(as, stub->trap);
        } else {
            as->processor->call_attend_routine(as, !stub->origin);
            add_jump_to(as, ALWAYS, stub->back);
        }
    }
}

/* Each vector takes the room of the widest, since an instruction may read so much of it. */
static void draft_constants(assembler *as, bool are_vectors)
{
    const machine_func *mf = as->mf;
    for (uint32_t i = 0; i < as->constants.count; i++) {
        const machine_value *constant = value_numbered(mf, as->constants.at[i]);
        if ((constant->size != 0) != are_vectors)
            continue;
        const size_t size = are_vectors ? mf->widest_value : sizeof constant->bits;
        make_room_in_draft(as);
        place_label(as, constant->slot);
        as->at = (uint8_t *)memcpy(as->at,
                                   are_vectors ? (const void *)mf->vectors.at[constant->bits].bytes
                                               : &constant->bits,
                                   size) +
                 size;
    }
}

static void draft_func(assembler *as)
{
    const machine_func *mf = as->mf;
    as->at = as->draft.at;
    widen_draft(as);
    note_origin(as, 0, false);
    for (uint32_t i = 0; i < as->order.count; i++) {
        const uint32_t number = as->order.at[i] & ~(uint32_t)ALIGNS_LOOP;
        as->next_block = i + 1 < as->order.count ? as->order.at[i + 1] & ~(uint32_t)ALIGNS_LOOP : 0;
        if (as->order.at[i] & ALIGNS_LOOP)
            add_mark(as, MARK_ALIGN, as->alignment = as->processor->loop_alignment, 0, 0);
        place_label(as, number);
        if (number == as->first_in_frame) {
            make_room_in_draft(as);
            as->origin = 0;
            as->processor->encode_entry(as);
        }
        as->is_repeat = false;
        for (uint32_t next = number; (next = draft_block(as, &mf->blocks.at[next]));)
            as->is_repeat = true;
    }
    draft_stubs(as);
    place_label(as, 0); /* no block has that number */
    if (as->constants.count || as->tables.count)
        add_mark(as, MARK_ALIGN, mf->widest_value ? mf->widest_value : sizeof(uint64_t), 0, 0);
    as->alignment = mf->widest_value > as->alignment ? mf->widest_value : as->alignment;
    draft_constants(as, true);
    draft_constants(as, false);
    for (uint32_t i = 0; i < as->tables.count; i++)
        draft_table(as, &as->tables.at[i]);
    place_label(as, new_label(as)); /* so that the last bytes come before a mark too */
}

/* ---- Distances ---- */

/* Finds where each label lies, and returns how much the marks add.  Unless it `is_final`, padding
 * is taken to be as long as it can be, so that no distance is taken for shorter than it will be. */
static uint32_t place_marks(assembler *as, bool is_final, uint32_t *num_notes)
{
    uint32_t added = 0;
    *num_notes = 0;
    for (code_mark *mark = as->marks.at; mark < as->marks.at + as->marks.count; mark++) {
        if (mark->kind == MARK_LABEL)
            as->label_offsets.at[mark->target] = mark->at + added;
        else if (mark->kind == MARK_ALIGN)
            mark->size =
                (uint8_t)((is_final ? 0 - (mark->at + added) : UINT32_MAX) & (mark->detail - 1U));
        *num_notes += mark->kind >= NOTE_NEAR;
        added += mark->size;
    }
    return added;
}

static void shorten_jumps(const assembler *as)
{
    const processor *p = as->processor;
    uint32_t added = 0;
    for (code_mark *mark = as->marks.at; mark < as->marks.at + as->marks.count; mark++) {
        const uint32_t here = mark->at + added + p->short_jump;
        added += mark->size;
        if (mark->kind == MARK_JUMP &&
            as->label_offsets.at[mark->target] - here + p->short_reach < 2 * p->short_reach)
            mark->size = p->short_jump;
    }
}

static void copy_out(const assembler *as, uint8_t *bytes, code_mark *kept)
{
    uint8_t *to = bytes;
    uint32_t copied = 0;
    for (const code_mark *mark = as->marks.at; mark < as->marks.at + as->marks.count; mark++) {
        const uint32_t here = (uint32_t)(to - bytes) + mark->at - copied;
        const bool is_last = mark + 1 == as->marks.at + as->marks.count;
        if (mark->kind == MARK_DISTANCE) {
            const uint32_t distance =
                as->label_offsets.at[mark->target] - here + (uint32_t)mark->amount;
            memcpy(as->draft.at + mark->at, &distance, sizeof distance);
        } else if (mark->kind >= NOTE_NEAR) {
            *kept = *mark;
            kept++->at = here;
        }
        if (!mark->size && !is_last)
            continue;
        memcpy(to, as->draft.at + copied, mark->at - copied);
        to = bytes + here + mark->size;
        copied = mark->at;
        if (mark->kind == MARK_JUMP)
            as->processor->write_jump(bytes + here, mark,
                                      (int32_t)(as->label_offsets.at[mark->target] - here));
        else
            as->processor->write_padding(bytes + here, mark->size);
    }
}

compiled_func assemble_func(assembler *as, arena *lasting, pool *from)
{
    const machine_func *mf = as->mf;
    compiled_func made = {.f = mf->f};
    as->marks.count = as->stubs.count = as->tables.count = as->constants.count = 0;
    as->num_labels = mf->blocks.count;
    as->alignment = FUNCTION_ALIGNMENT;
    lay_out_blocks(as);
    if (!heap_exhausted(mf->heap))
        draft_func(as);
    if (heap_exhausted(mf->heap) || !vec_reserve(mf->heap, &as->label_offsets, as->num_labels))
        return made;
    place_marks(as, false, &made.num_notes);
    shorten_jumps(as);
    made.size = vec_top(&as->marks).at + place_marks(as, true, &made.num_notes);
    made.alignment = as->alignment;
    made.code_size = as->label_offsets.at[0];
    code_mark *kept = arena_alloc(lasting, from, made.num_notes * sizeof *kept + made.size);
    if (kept) {
        made.notes = kept;
        made.bytes = (uint8_t *)(kept + made.num_notes);
        copy_out(as, (uint8_t *)(kept + made.num_notes), kept);
    }
    return made;
}
