/* constructs.c - opening and closing blocks, loops and ifs, and branching to them.
 *
 * If every way to the end of a construct sets the same local just before, the construct gives that
 * value as its result, and one set follows it.  The others are cut out when the body is complete.
 */
#include <stdlib.h>

#include "targets/wasm/writer.h"

void open_construct(writer *w, unsigned code)
{
    put_byte(&w->code, code);
    vec_push(&w->heap, &w->constructs,
             (construct){.type_at = w->code.text.count,
                         .lacks_else = code == CODE_IF,
                         .is_mixed = code == CODE_LOOP});
    put_byte(&w->code, FORM_EMPTY);
}

static void note_way_in(writer *w, construct *to)
{
    if (!last_is(w, CODE_LOCAL_SET) || (to->last_set && to->slot != w->last.slot)) {
        to->is_mixed = true;
    } else if (vec_push(&w->heap, &w->sets,
                        (set_place){w->last.start, w->last.end, to->last_set})) {
        to->slot = w->last.slot;
        to->last_set = w->sets.count;
    }
}

void note_dead_end(writer *w)
{
    w->dead_end = w->code.text.count;
}

static void fall_to_end(writer *w)
{
    if (w->dead_end != w->code.text.count)
        note_way_in(w, &vec_top(&w->constructs));
}

void put_else(writer *w)
{
    if (heap_exhausted(&w->heap))
        return;
    fall_to_end(w);
    vec_top(&w->constructs).lacks_else = false;
    put_byte(&w->code, CODE_ELSE);
}

void close_construct(writer *w)
{
    if (heap_exhausted(&w->heap))
        return;
    fall_to_end(w);
    const construct c = vec_pop(&w->constructs);
    put_byte(&w->code, CODE_END);
    if (c.is_mixed || c.lacks_else || !c.last_set || heap_exhausted(&w->heap))
        return;
    w->code.text.at[c.type_at] = w->slot_forms.at[c.slot];
    for (uint32_t i = c.last_set; i; i = w->sets.at[i - 1].earlier)
        vec_push(&w->heap, &w->cuts, w->sets.at[i - 1]);
    put_write(w, CODE_LOCAL_SET, c.slot);
}

void put_label(writer *w, uint32_t depth)
{
    if (!heap_exhausted(&w->heap))
        w->constructs.at[depth - 1].is_mixed = true;
    put_unsigned(&w->code, w->constructs.count - depth);
}

void put_jump(writer *w, uint32_t depth)
{
    if (!heap_exhausted(&w->heap))
        note_way_in(w, &w->constructs.at[depth - 1]);
    put_byte(&w->code, CODE_BR);
    put_unsigned(&w->code, w->constructs.count - depth);
    note_dead_end(w);
}

static int compare_cuts(const void *a, const void *b)
{
    const uint32_t x = ((const set_place *)a)->start, y = ((const set_place *)b)->start;
    return (x > y) - (x < y);
}

void apply_cuts(writer *w)
{
    char_vec *code = &w->code.text;
    if (!w->cuts.count ||
        !vec_push(&w->heap, &w->cuts, (set_place){code->count, .end = code->count}))
        return;
    qsort(w->cuts.at, w->cuts.count, sizeof *w->cuts.at, compare_cuts);
    uint32_t from = 0, to = 0, gap = 0;
    for (const set_place *cut = w->cuts.at; cut < w->cuts.at + w->cuts.count; from = cut++->end) {
        for (; gap < w->gaps.count && w->gaps.at[gap].offset <= cut->start; gap++)
            w->gaps.at[gap].offset -= from - to;
        memmove(code->at + to, code->at + from, cut->start - from);
        to += cut->start - from;
    }
    code->count = to;
}
