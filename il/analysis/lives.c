/* lives.c - finding where vars are live, without iterating.
 *
 * In tree order a var is written before it is read, and a loop is a range of positions.  So one
 * range from the write to the last read covers a life, once it is stretched to the end of any loop
 * that reads the var and does not write it.  The exact ranges take a walk back from the reads.
 */
#include "il/analysis/lives.h"

#include <stdlib.h>

#include "il/func.h"
#include "il/tree.h"

bool start_lives(lives *l, heap *h, const stil_func *f)
{
    *l = (lives){.f = f, .heap = h};
    return vec_resize(h, &l->all, 1) && vec_resize(h, &l->by_ref, f->next_ref) &&
           vec_resize(h, &l->reads, 1) && vec_resize(h, &l->by_id, f->num_stmts) &&
           vec_reserve(h, &l->blocks, f->num_stmts) && vec_resize(h, &l->blocks, 1) &&
           vec_reserve(h, &l->found, f->num_stmts);
}

void free_lives(lives *l)
{
    vec_free(l->heap, &l->all);
    vec_free(l->heap, &l->by_ref);
    vec_free(l->heap, &l->reads);
    vec_free(l->heap, &l->blocks);
    vec_free(l->heap, &l->by_id);
    vec_free(l->heap, &l->hints);
    vec_free(l->heap, &l->ranges);
    vec_free(l->heap, &l->open_loops);
    vec_free(l->heap, &l->found);
}

/* ---- Describing the code ---- */

void enter_block(lives *l, const block *b)
{
    const node *loop = loop_headed_by(l->f, b);
    if (l->open_loops.count && node_at(l->f, vec_top(&l->open_loops))->next == ref_of(b))
        l->open_loops.count--;
    if (loop)
        vec_push(l->heap, &l->open_loops, ref_of(loop));
    l->now++;
    l->by_id.at[b->node.id] = l->blocks.count;
    l->blocks.at[l->blocks.count++] = (life_block){b, .range = {l->now, l->now + 1}};
}

void next_step(lives *l)
{
    l->now = vec_top(&l->blocks).range.to++;
}

static void write_now(lives *l, ref var, uint32_t class)
{
    if (vec_push(l->heap, &l->all, (life){var, class, l->blocks.count - 1, .birth = l->now}))
        l->by_ref.at[var] = l->all.count - 1;
}

void note_write(lives *l, const node *var, uint32_t class)
{
    write_now(l, ref_of(var), class);
}

ref note_extra_write(lives *l, uint32_t class)
{
    if (!vec_push(l->heap, &l->by_ref, 0))
        return 0;
    write_now(l, l->by_ref.count - 1, class);
    return l->by_ref.count - 1;
}

/* The outermost of the open loops that begins after the block with this number, or 0. */
static ref loop_after(const lives *l, uint32_t number)
{
    uint32_t low = 0, high = l->open_loops.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (block_number(l, loop_head(l->f, node_at(l->f, l->open_loops.at[middle]))) <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < l->open_loops.count ? l->open_loops.at[low] : 0;
}

static void read_at(lives *l, ref var, uint32_t position)
{
    const uint32_t number = life_number(l, var), here = l->blocks.count - 1;
    life *own = &l->all.at[number];
    if (!number || !vec_push(l->heap, &l->reads, (life_read){here, position, own->last_read}))
        return;
    own->last_read = l->reads.count - 1;
    own->outlasts = own->home == here ? 0 : loop_after(l, own->home);
}

void note_read(lives *l, const node *var)
{
    read_at(l, var ? ref_of(var) : 0, l->now);
}

void note_operands(lives *l, const node *user)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++)
        note_read(l, operand(l->f, user, i));
}

void note_hint(lives *l, const node *var, const node *input)
{
    if (input)
        vec_push(l->heap, &l->hints, (phi_hint){ref_of(var), ref_of(input)});
}

void note_phi_input(lives *l, const node *phi, const node *input)
{
    read_at(l, input ? ref_of(input) : 0, l->now + 1);
    note_hint(l, phi, input);
}

void note_extra_input(lives *l, ref value)
{
    read_at(l, value, l->now + 1);
}

static bool nests(const nesting *nest, const node *var)
{
    return nest && nest[ref_of(var)].nests;
}

/* NOLINTNEXTLINE(misc-no-recursion): expressions are small */
static void note_expressions(lives *l, const nesting *nest, const node *user)
{
    note_operands(l, user);
    for (uint32_t i = 0; nest && user && i < num_operands(user); i++)
        if (nests(nest, operand(l->f, user, i)))
            note_expressions(l, nest, operand(l->f, user, i));
}

static void describe_block(lives *l, const nesting *nest, const block *b)
{
    const stil_func *f = l->f;
    enter_block(l, b);
    for (size_t i = 0; block_number(l, b) == 1 && i < stil_num_params(f); i++)
        note_write(l, param_at(f, i), 0);
    EACH_NODE (phi, f, b->phis)
        note_write(l, phi, 0);
    EACH_NODE (a, f, b->node.first) {
        if (nests(nest, a))
            continue;
        next_step(l);
        note_expressions(l, nest, a);
        /* A result that is not used needs a place only if it is one of several. */
        for (uint32_t i = 0; i < num_results(a); i++)
            if (result(f, a, i)->uses || num_results(a) > 1)
                note_write(l, result(f, a, i), 0);
    }
    next_step(l);
    note_expressions(l, nest, &b->node);
    note_expressions(l, nest, branch_of(f, b));
    EACH_NODE (phi, f, phis_after(f, b)) {
        const node *input = operand(f, phi, b->slot);
        if (nests(nest, input))
            note_expressions(l, nest, input);
        note_phi_input(l, phi, input);
    }
}

void describe_statements(lives *l, const nesting *nest)
{
    EACH_BLOCK (b, l->f)
        describe_block(l, nest, b);
}

/* ---- Ranges ---- */

/* Adds to a list that ends where `l->ranges` does. */
static void add_range(lives *l, range_list *list, live_range range)
{
    if (list->count && vec_top(&l->ranges).to == range.from)
        vec_top(&l->ranges).to = range.to;
    else
        list->count += vec_push(l->heap, &l->ranges, range);
}

range_list cover_life(lives *l, uint32_t number)
{
    const life *own = &l->all.at[number];
    const node *loop = node_or_null(l->f, own->outlasts);
    const uint32_t end = loop ? l->blocks.at[block_number(l, block_at(l->f, loop->next))].range.from
                              : l->reads.at[own->last_read].position;
    range_list list = {l->ranges.count, 0};
    add_range(l, &list, (live_range){own->birth, end > own->birth ? end : own->birth + 1});
    return list;
}

static void mark_live(lives *l, uint32_t number, uint32_t where, uint32_t until)
{
    life_block *b = &l->blocks.at[where];
    if (b->traced != number)
        l->found.at[l->found.count++] = where;
    if (b->traced != number || until > b->live_until)
        b->live_until = until;
    b->traced = number;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* Most lives fill much of their span, and then reading the marks off is faster than sorting. */
static void sort_found(lives *l, uint32_t number)
{
    uint32_t *found = l->found.at;
    const uint32_t first = found[0];
    uint32_t last = first;
    for (uint32_t i = 0; i < l->found.count; i++)
        last = found[i] > last ? found[i] : last;
    if ((last - first) / 32 > l->found.count) {
        qsort(found, l->found.count, sizeof *found, compare_numbers);
        return;
    }
    for (uint32_t where = first; where <= last; where++)
        if (l->blocks.at[where].traced == number)
            *found++ = where;
}

range_list trace_life(lives *l, uint32_t number)
{
    const life *own = &l->all.at[number];
    l->found.count = 0;
    mark_live(l, number, own->home, own->birth + 1);
    for (uint32_t r = own->last_read; r; r = l->reads.at[r].previous)
        mark_live(l, number, l->reads.at[r].block, l->reads.at[r].position);
    /* In any block but its home, the var is live at the start, and so at the end of each before. */
    for (uint32_t i = 1; i < l->found.count; i++) {
        const block *b = l->blocks.at[l->found.at[i]].block;
        l->work += b->num_preds;
        for (uint32_t k = 0; k < b->num_preds; k++) {
            const uint32_t pred = block_number(l, block_at(l->f, preds_of(b)[k]));
            if (pred >= own->home)
                mark_live(l, number, pred, l->blocks.at[pred].range.to);
        }
    }
    sort_found(l, number);
    range_list list = {l->ranges.count, 0};
    for (uint32_t i = 0; i < l->found.count; i++) {
        const life_block *b = &l->blocks.at[l->found.at[i]];
        add_range(l, &list, (live_range){i ? b->range.from : own->birth, b->live_until});
    }
    return list;
}

uint32_t ranges_before(const lives *l, range_list list, uint32_t position)
{
    uint32_t low = 0, high = list.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (l->ranges.at[list.first + middle].to <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool meets_range(const lives *l, range_list list, live_range range)
{
    const uint32_t next = ranges_before(l, list, range.from);
    return next < list.count && l->ranges.at[list.first + next].from < range.to;
}
