/* slots.c - sharing locals.
 *
 * A value's *life* is the sorted ranges of points in which it is live.  A phi's life is merged with
 * its operand's wherever they do not overlap, which saves the copy.  A sweep then reuses the local
 * of each life that has ended.  A life that meets no phi need not be exact, and is one range that
 * covers it.  Exact lives can be quadratic, so they have a budget; beyond it, nothing more is
 * merged.
 */
#include <stdlib.h>

#include "il/analysis/forest.h"
#include "il/func.h"
#include "il/tree.h"
#include "targets/wasm/writer.h"

enum { BUDGET_FOR_EACH_USE = 400 };

typedef struct {
    uint32_t from, to; /* `to` is not in it */
} range;

typedef struct {
    uint32_t leader;             /* union-find */
    uint32_t first, count, room; /* in `ranges` */
    uint32_t home, birth;        /* the block and the point that define its value */
    uint32_t last_use;
    uint32_t clashes_with; /* the last life that it could not be merged with */
    uint32_t slot;         /* counted from 1 */
    uint32_t next_due;
    ref var;
    bool meets_phi;
} life;

typedef struct {
    uint32_t block, point, previous;
} value_use;

typedef struct {
    uint32_t life, until; /* the last that is live here, and up to where */
    uint32_t start, end;  /* its points */
    uint32_t first_pred;  /* in `preds`; the next block's is where they end */
    uint32_t loop;        /* the innermost around it, or 0 */
} block_marks;

typedef struct {
    uint32_t head, after; /* the numbers of its first block, and of the one that follows it */
} loop_extent;

typedef struct {
    writer *w;
    heap *heap;
    VEC(life) lives; /* 0 is none, in these and in the uses */
    VEC(value_use) uses;
    VEC(range) ranges;
    block_marks *marks;
    index_vec preds;
    VEC(loop_extent) loops;
    forest loop_tree; /* its root, 0, is the function */
    index_vec found;
    int64_t budget;
} allocator;

/* ---- Finding lives ---- */

static void note_birth(allocator *s, const node *var, uint32_t home, uint32_t point)
{
    if (vec_push(s->heap, &s->lives,
                 (life){s->lives.count, .home = home, .birth = point, .var = ref_of(var)}))
        plan_of(s->w, var)->life = s->lives.count - 1;
}

static inline void note_use(allocator *s, ref var, uint32_t number, uint32_t point)
{
    life *l = &s->lives.at[s->w->values.at[var].life];
    if (l != s->lives.at && vec_push(s->heap, &s->uses, (value_use){number, point, l->last_use}))
        l->last_use = s->uses.count - 1;
}

static uint32_t add_loop(allocator *s, uint32_t outer, loop_extent extent)
{
    bool added = vec_push(s->heap, &s->loops, extent) && forest_add(s->heap, &s->loop_tree, outer);
    return added ? s->loop_tree.count - 1 : outer;
}

/* A block has a point for its phis, one for each step, and one for its edges. */
static void place_block(allocator *s, uint32_t number)
{
    const writer *w = s->w;
    const block *b = w->blocks.at[number];
    const node *headed = loop_headed_by(w->f, b);
    uint32_t loop = number ? s->marks[number - 1].loop : 0;
    if (s->loops.at[loop].after == number)
        loop = s->loop_tree.at[loop].parent;
    if (headed)
        loop = add_loop(s, loop,
                        (loop_extent){number, stmt_plan_of(w, next_of(w->f, headed))->number});
    s->marks[number] = (block_marks){.start = stmt_plan_of(w, b)->first + 2 * number,
                                     .end = stmt_plan_of(w, b)->end + 2 * number + 2,
                                     .first_pred = s->preds.count,
                                     .loop = loop};
    for (uint32_t k = 0; k < b->num_preds; k++)
        vec_push(s->heap, &s->preds, stmt_plan_of(w, block_at(w->f, preds_of(b)[k]))->number);
    s->marks[number + 1].first_pred = s->preds.count;
}

static void survey_block(allocator *s, uint32_t number)
{
    writer *w = s->w;
    const block *b = w->blocks.at[number];
    const stmt_plan *plan = stmt_plan_of(w, b);
    const block_marks here = s->marks[number];
    const node *held = held_value(w, b);
    EACH_NODE (phi, w->f, b->phis) {
        if (plan_of(w, phi)->uses) {
            note_birth(s, phi, number, here.start);
            vec_top(&s->lives).meets_phi = true;
        }
    }
    for (uint32_t i = plan->first; i < plan->end; i++) {
        step next = w->steps.at[i];
        if (next.kind == STEP_PUSH)
            note_use(s, next.node, number, i + 2 * number + 1);
        else if (next.kind == STEP_SET || next.kind == STEP_TEE)
            note_birth(s, node_at(w->f, next.node), number, i + 2 * number + 1);
    }
    if (held)
        note_use(s, ref_of(held), number, here.end);
    EACH_NEEDED_PHI (phi, w, b) {
        note_use(s, ref_of(incoming(w, phi, b)), number, here.end);
        s->lives.at[plan_of(w, incoming(w, phi, b))->life].meets_phi = true;
    }
}

static inline void mark_live(allocator *s, uint32_t index, uint32_t number, uint32_t until)
{
    block_marks *marks = &s->marks[number];
    if (marks->life != index)
        s->found.at[s->found.count++] = number;
    if (marks->life != index || until > marks->until)
        marks->until = until;
    marks->life = index;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* Most lives fill much of their span, and then reading the marks off is faster than sorting. */
static void sort_found(allocator *s, uint32_t index)
{
    uint32_t *found = s->found.at, last = 0;
    for (uint32_t i = 0; i < s->found.count; i++)
        last = found[i] > last ? found[i] : last;
    if ((last - found[0]) / 32 > s->found.count) {
        qsort(found, s->found.count, sizeof *found, compare_numbers);
        return;
    }
    for (uint32_t number = found[0]; number <= last; number++)
        if (s->marks[number].life == index)
            *found++ = number;
}

static inline void add_range(allocator *s, life *l, range r)
{
    if (l->count && vec_top(&s->ranges).to == r.from)
        vec_top(&s->ranges).to = r.to;
    else
        l->room = l->count += vec_push(s->heap, &s->ranges, r);
}

/* A value must last through each loop that holds a use of it, but not its definition.  Its last use
 * is in the last of those, or after it. */
static range cover(const allocator *s, const life *l)
{
    const value_use last = s->uses.at[l->last_use];
    uint32_t loop = s->marks[last.block].loop;
    if (!l->last_use || !loop || s->loops.at[loop].head <= l->home)
        return (range){l->birth, last.point > l->birth ? last.point : l->birth + 1};
    for (forest_node n; s->loops.at[(n = s->loop_tree.at[loop]).parent].head > l->home;)
        loop = s->loops.at[n.leap].head > l->home ? n.leap : n.parent;
    return (range){l->birth, s->marks[s->loops.at[loop].after].start};
}

static void trace(allocator *s, uint32_t index)
{
    life *l = &s->lives.at[index];
    l->first = s->ranges.count;
    if (!l->meets_phi || s->budget < 0) {
        add_range(s, l, cover(s, l));
        return;
    }
    s->found.count = 0;
    mark_live(s, index, l->home, l->birth + 1);
    for (uint32_t u = l->last_use; u; u = s->uses.at[u].previous)
        mark_live(s, index, s->uses.at[u].block, s->uses.at[u].point);
    for (uint32_t i = 1; i < s->found.count; i++) {
        const block_marks *marks = &s->marks[s->found.at[i]];
        s->budget -= marks[1].first_pred - marks->first_pred;
        for (uint32_t k = marks->first_pred; k < marks[1].first_pred; k++)
            mark_live(s, index, s->preds.at[k], s->marks[s->preds.at[k]].end);
    }
    sort_found(s, index);
    for (uint32_t i = 0; i < s->found.count; i++) {
        const block_marks *marks = &s->marks[s->found.at[i]];
        add_range(s, l, (range){i ? marks->start : l->birth, marks->until});
    }
}

/* ---- Merging them ---- */

static life *life_of(const allocator *s, const node *var)
{
    uint32_t index = plan_of(s->w, var)->life;
    while (s->lives.at[index].leader != index)
        index = s->lives.at[index].leader = s->lives.at[s->lives.at[index].leader].leader;
    return &s->lives.at[index];
}

/* The number of the life's ranges that end at or before the point. */
static uint32_t count_before(const allocator *s, const life *l, uint32_t point)
{
    uint32_t low = 0, high = l->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (s->ranges.at[l->first + middle].to <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool overlap(allocator *s, const life *large, const life *small)
{
    for (uint32_t i = 0; i < small->count; i++, s->budget--) {
        range r = s->ranges.at[small->first + i];
        uint32_t next = count_before(s, large, r.from);
        if (next < large->count && s->ranges.at[large->first + next].from < r.to)
            return true;
    }
    return false;
}

static void merge(allocator *s, life *large, life *small)
{
    uint32_t total = large->count + small->count, fresh = s->ranges.count;
    if (total > large->room) {
        if (!vec_resize(s->heap, &s->ranges, fresh + (size_t)2 * total))
            return;
        memcpy(s->ranges.at + fresh, s->ranges.at + large->first, large->count * sizeof(range));
        large->first = fresh;
        large->room = 2 * total;
    }
    range *all = s->ranges.at + large->first;
    for (uint32_t left = small->count; left > 0; left--) {
        range r = s->ranges.at[small->first + left - 1];
        uint32_t stay = count_before(s, large, r.from);
        memmove(all + stay + left, all + stay, (large->count - stay) * sizeof(range));
        s->budget -= (large->count - stay) / 64;
        all[stay + left - 1] = r;
        large->count = stay;
    }
    large->count = total;
    large->slot |= small->slot;
    small->leader = large->leader;
}

static void try_merging(allocator *s, life *large, life *small)
{
    if (large->count < small->count)
        EXCHANGE(life *, large, small);
    if (large == small || !small->count || small->clashes_with == large->leader)
        return;
    if (overlap(s, large, small))
        small->clashes_with = large->leader;
    else
        merge(s, large, small);
}

/* ---- Giving out locals ---- */

typedef struct {
    uint32_t begins, ends; /* lists of lives */
} due_lives;

static void sweep(allocator *s, due_lives *due, uint32_t points)
{
    writer *w = s->w;
    uint32_t spare[FORM_I32 + 1] = {0}; /* by type: a list of lives that have ended */
    for (uint32_t i = 1; i < s->lives.count; i++) {
        life *l = &s->lives.at[i];
        if (l->leader == i) {
            l->next_due = due[s->ranges.at[l->first].from].begins;
            due[s->ranges.at[l->first].from].begins = i;
        }
    }
    for (uint32_t point = 0; point < points && !heap_exhausted(s->heap); point++) {
        for (uint32_t i = due[point].ends, next; i; i = next) {
            life *l = &s->lives.at[i];
            uint32_t *list = &spare[(uint8_t)w->slot_forms.at[l->slot - 1]];
            next = l->next_due;
            l->next_due = *list;
            *list = i;
        }
        for (uint32_t i = due[point].begins, next; i; i = next) {
            life *l = &s->lives.at[i];
            unsigned form = form_of(type_of(w->f, node_at(w->f, l->var)));
            if (!l->slot && spare[form]) {
                l->slot = s->lives.at[spare[form]].slot;
                spare[form] = s->lives.at[spare[form]].next_due;
            } else if (!l->slot && vec_push(s->heap, &w->slot_forms, (char)form)) {
                l->slot = w->slot_forms.count;
            }
            next = l->next_due;
            l->next_due = due[s->ranges.at[l->first + l->count - 1].to].ends;
            due[s->ranges.at[l->first + l->count - 1].to].ends = i;
        }
    }
}

/* Locals of one type are declared together. */
static void group_by_type(allocator *s)
{
    writer *w = s->w;
    char_vec *forms = &w->slot_forms;
    uint32_t num_params = w->f->symbol.type->num_params, next = num_params,
             starts[FORM_I32 + 1] = {0};
    if (!vec_resize(s->heap, &s->found, forms->count))
        return;
    for (uint32_t i = num_params; i < forms->count; i++)
        starts[(uint8_t)forms->at[i]]++;
    for (unsigned form = FORM_I32; form >= FORM_EXTERNREF; form--) {
        next += starts[form];
        starts[form] = next - starts[form];
    }
    for (uint32_t i = 0; i < forms->count; i++)
        s->found.at[i] = i < num_params ? i : starts[(uint8_t)forms->at[i]]++;
    for (uint32_t i = 1; i < s->lives.count; i++) {
        const node *var = node_at(w->f, s->lives.at[i].var);
        plan_of(w, var)->slot = s->found.at[life_of(s, var)->slot - 1];
        forms->at[plan_of(w, var)->slot] = (char)form_of(type_of(w->f, var));
    }
    EACH_NODE (local, w->f, w->f->locals) {
        plan_of(w, local)->slot = s->found.at[plan_of(w, local)->slot];
        forms->at[plan_of(w, local)->slot] = (char)form_of(type_of(w->f, local));
    }
}

static void allocate(allocator *s)
{
    writer *w = s->w;
    for (uint32_t i = 0; i < w->f->symbol.type->num_params; i++) {
        note_birth(s, param_at(w->f, i), 0, 0);
        vec_top(&s->lives).slot = i + 1;
        vec_push(s->heap, &w->slot_forms, (char)form_of(w->f->symbol.type->parts[i]));
    }
    EACH_NODE (local, w->f, w->f->locals) {
        plan_of(w, local)->slot = w->slot_forms.count;
        vec_push(s->heap, &w->slot_forms, (char)form_of(type_of(w->f, local)));
    }
    for (uint32_t n = 0; n < w->blocks.count; n++) {
        place_block(s, n);
        survey_block(s, n);
    }
    if (heap_exhausted(s->heap))
        return;
    s->budget = BUDGET_FOR_EACH_USE * ((int64_t)s->uses.count + w->blocks.count);
    for (uint32_t i = 1; i < s->lives.count; i++)
        trace(s, i);
    for (uint32_t n = 0; n < w->blocks.count && s->budget >= 0; n++) {
        EACH_NEEDED_PHI (phi, w, w->blocks.at[n])
            try_merging(s, life_of(s, phi), life_of(s, incoming(w, phi, w->blocks.at[n])));
    }
    uint32_t points = s->marks[w->blocks.count - 1].end + 1;
    due_lives *due = heap_zeroed(s->heap, points, sizeof *due);
    if (!heap_exhausted(s->heap))
        sweep(s, due, points);
    if (!heap_exhausted(s->heap))
        group_by_type(s);
    heap_free(s->heap, due);
}

void assign_slots(writer *w)
{
    heap *h = &w->heap;
    allocator s = {w, h, .marks = heap_zeroed(h, w->blocks.count + 1, sizeof *s.marks)};
    add_loop(&s, 0, (loop_extent){0, UINT32_MAX});
    if (!heap_exhausted(h) && vec_resize(h, &s.lives, 1) && vec_resize(h, &s.uses, 1) &&
        vec_reserve(h, &s.found, w->blocks.count))
        allocate(&s);
    heap_free(h, s.marks);
    vec_free(h, &s.preds);
    vec_free(h, &s.loops);
    vec_free(h, &s.loop_tree);
    vec_free(h, &s.lives);
    vec_free(h, &s.uses);
    vec_free(h, &s.ranges);
    vec_free(h, &s.found);
}
