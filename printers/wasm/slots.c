/* slots.c - sharing locals.
 *
 * A value's *life* is the sorted ranges of points in which it is live.  A phi's life is merged with
 * its operand's wherever they do not overlap, which saves the copy.  A sweep then reuses the local
 * of each life that has ended.  Exact lives can be quadratic, so they have a budget; beyond it, a
 * life is one range that covers it, and nothing more is merged.
 */
#include <stdlib.h>

#include "printers/wasm/writer.h"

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
} life;

typedef struct {
    uint32_t block, point, previous;
} value_use;

typedef struct {
    uint32_t life, until; /* the last that is live here, and up to where */
    uint32_t loop_end;    /* the point after the outermost loop around it, or 0 */
} block_marks;

typedef struct {
    writer *w;
    heap *heap;
    VEC(life) lives; /* 0 is none, in these and in the uses */
    VEC(value_use) uses;
    VEC(range) ranges;
    block_marks *marks;
    index_vec found;
    int64_t budget;
} allocator;

/* A block has a point for its phis, one for each step, and one for its edges. */
static uint32_t start_of(const allocator *s, uint32_t number)
{
    return stmt_plan_of(s->w, s->w->blocks.at[number])->first + 2 * number;
}

static uint32_t end_of(const allocator *s, uint32_t number)
{
    return stmt_plan_of(s->w, s->w->blocks.at[number])->end + 2 * number + 2;
}

/* ---- Finding lives ---- */

static void note_birth(allocator *s, const node *var, uint32_t home, uint32_t point)
{
    if (vec_push(s->heap, &s->lives,
                 (life){s->lives.count, .home = home, .birth = point, .var = ref_of(var)}))
        plan_of(s->w, var)->life = s->lives.count - 1;
}

static void note_use(allocator *s, const node *var, uint32_t number, uint32_t point)
{
    life *l = &s->lives.at[plan_of(s->w, var)->life];
    if (l != s->lives.at && vec_push(s->heap, &s->uses, (value_use){number, point, l->last_use}))
        l->last_use = s->uses.count - 1;
}

static void survey_block(allocator *s, uint32_t number)
{
    writer *w = s->w;
    const block *b = w->blocks.at[number];
    const stmt_plan *plan = stmt_plan_of(w, b);
    const node *loop = loop_headed_by(w->f, b), *held = held_value(w, b);
    if (number > 0 && s->marks[number - 1].loop_end > start_of(s, number))
        s->marks[number].loop_end = s->marks[number - 1].loop_end;
    else if (loop)
        s->marks[number].loop_end = start_of(s, stmt_plan_of(w, next_of(w->f, loop))->number);
    EACH_NODE (phi, w->f, b->phis)
        if (plan_of(w, phi)->uses)
            note_birth(s, phi, number, start_of(s, number));
    for (uint32_t i = plan->first; i < plan->end; i++) {
        step here = w->steps.at[i];
        if (here.kind == STEP_PUSH)
            note_use(s, node_at(w->f, here.node), number, i + 2 * number + 1);
        else if (here.kind == STEP_SET || here.kind == STEP_TEE)
            note_birth(s, node_at(w->f, here.node), number, i + 2 * number + 1);
    }
    if (held)
        note_use(s, held, number, end_of(s, number));
    EACH_NEEDED_PHI (phi, w, b)
        note_use(s, incoming(w, phi, b), number, end_of(s, number));
}

static void mark_live(allocator *s, uint32_t index, uint32_t number, uint32_t until)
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

static void add_range(allocator *s, life *l, range r)
{
    if (l->count && vec_top(&s->ranges).to == r.from)
        vec_top(&s->ranges).to = r.to;
    else
        l->room = l->count += vec_push(s->heap, &s->ranges, r);
}

static void trace(allocator *s, uint32_t index)
{
    life *l = &s->lives.at[index];
    l->first = s->ranges.count;
    s->found.count = 0;
    mark_live(s, index, l->home, l->birth + 1);
    for (uint32_t u = l->last_use; u; u = s->uses.at[u].previous)
        mark_live(s, index, s->uses.at[u].block, s->uses.at[u].point);
    if (s->budget < 0) {
        range cover = {l->birth, s->marks[l->home].until};
        for (uint32_t i = 1; i < s->found.count; i++) {
            block_marks marks = s->marks[s->found.at[i]];
            uint32_t last = marks.loop_end ? marks.loop_end : marks.until;
            cover.to = last > cover.to ? last : cover.to;
        }
        add_range(s, l, cover);
        return;
    }
    for (uint32_t i = 1; i < s->found.count; i++) {
        const block *b = s->w->blocks.at[s->found.at[i]];
        s->budget -= b->num_preds;
        for (uint32_t k = 0; k < b->num_preds; k++) {
            uint32_t pred = stmt_plan_of(s->w, block_at(s->w->f, preds_of(b)[k]))->number;
            mark_live(s, index, pred, end_of(s, pred));
        }
    }
    sort_found(s, index);
    for (uint32_t i = 0; i < s->found.count; i++) {
        uint32_t number = s->found.at[i];
        add_range(s, l, (range){i ? start_of(s, number) : l->birth, s->marks[number].until});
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
    for (uint32_t n = 0; n < w->blocks.count; n++)
        survey_block(s, n);
    s->budget = BUDGET_FOR_EACH_USE * ((int64_t)s->uses.count + w->blocks.count);
    for (uint32_t i = 1; i < s->lives.count; i++)
        trace(s, i);
    for (uint32_t n = 0; n < w->blocks.count && s->budget >= 0; n++) {
        EACH_NEEDED_PHI (phi, w, w->blocks.at[n])
            try_merging(s, life_of(s, phi), life_of(s, incoming(w, phi, w->blocks.at[n])));
    }
    uint32_t points = end_of(s, w->blocks.count - 1) + 1;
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
    allocator s = {w, h, .marks = heap_zeroed(h, w->blocks.count, sizeof *s.marks)};
    if (s.marks && vec_resize(h, &s.lives, 1) && vec_resize(h, &s.uses, 1) &&
        vec_reserve(h, &s.found, w->blocks.count))
        allocate(&s);
    heap_free(h, s.marks);
    vec_free(h, &s.lives);
    vec_free(h, &s.uses);
    vec_free(h, &s.ranges);
    vec_free(h, &s.found);
}
