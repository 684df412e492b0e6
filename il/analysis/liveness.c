/* liveness.c - walking back from a var's uses to its definition. */
#include "il/analysis/liveness.h"

#include <stdlib.h>

#include "il/analysis/cache.h"
#include "il/handle.h"
#include "il/tree.h"

static bool compute(stil_func *f, void *result)
{
    liveness *l = result;
    l->nest = loops_of(f);
    l->users = users_of(f);
    return l->nest && l->users &&
           vec_resize(heap_of(f), &l->marks, (size_t)num_blocks(l->nest->d) * 2) &&
           vec_reserve(heap_of(f), &l->points, l->marks.count);
}

static void release(heap *h, void *result)
{
    liveness *l = result;
    vec_free(h, &l->marks);
    vec_free(h, &l->points);
    vec_free(h, &l->ranges);
    vec_free(h, &l->known);
}

liveness *liveness_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_LIVENESS, sizeof(liveness), compute, release});
}

enum { NO_BLOCK = INT32_MAX };

static uint32_t number_or_none(const liveness *l, const block *b)
{
    return b && is_ordered(&l->nest->d->order, b) ? number_of(&l->nest->d->order, b) : NO_BLOCK;
}

static void mark(liveness *l, uint32_t point, uint32_t home)
{
    if (point / 2 != NO_BLOCK && point != 2 * home && l->marks.at[point] != l->searches) {
        l->marks.at[point] = l->searches;
        l->points.at[l->points.count++] = point;
    }
}

static int compare_points(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* From the definition to the last use, or to the end of a loop that has a use and not it. */
static point_range cover(const liveness *l, const node *var, uint32_t home)
{
    point_range range = {2 * home + 1, 2 * home + 1};
    for (use_range uses = uses_of(l->users, var); uses.at != uses.end; uses.at++) {
        uint32_t last = number_or_none(l, block_of_use(l->nest->d->func, *uses.at));
        uint32_t loop = last == NO_BLOCK ? 0 : outermost_without(l->nest, last, home);
        last = loop ? l->nest->spans.at[loop].end : last;
        if (last != NO_BLOCK && 2 * last + 1 > range.last)
            range.last = 2 * last + 1;
    }
    return range;
}

bool find_life(liveness *l, const node *var, bool on_edges, uint32_t most)
{
    const dominators *d = l->nest->d;
    const stil_func *f = d->func;
    const node *def = def_of(f, var);
    uint32_t home = def ? number_or_none(l, block_or_null(f, def->parent)) : 0;
    if (var->kind == NODE_LITERAL || home == NO_BLOCK)
        return true;
    l->searches++;
    l->points.count = 0;
    for (use_range uses = uses_of(l->users, var); uses.at != uses.end; uses.at++) {
        bool on_edge = on_edges && node_at(f, uses.at->user)->kind == NODE_PHI;
        mark(l, 2 * number_or_none(l, block_of_use(f, *uses.at)) + on_edge, home);
    }
    for (uint32_t i = 0; i < l->points.count; i++) {
        uint32_t point = l->points.at[i];
        const block *b = numbered_block(d, point / 2);
        if ((uint64_t)l->points.count + (point % 2 ? 0 : b->num_preds) > most)
            return vec_push(heap_of(f), &l->ranges, cover(l, var, home));
        if (point % 2)
            mark(l, point - 1, home);
        for (uint32_t k = 0; point % 2 == 0 && k < b->num_preds; k++)
            mark(l, 2 * number_or_none(l, block_at(f, preds_of(b)[k])) + 1, home);
    }
    qsort(l->points.at, l->points.count, sizeof *l->points.at, compare_points);
    for (uint32_t i = 0; i < l->points.count; i++) {
        uint32_t point = l->points.at[i];
        if (i > 0 && point == l->points.at[i - 1] + 1)
            vec_top(&l->ranges).last = point;
        else if (!vec_push(heap_of(f), &l->ranges, (point_range){point, point}))
            return false;
    }
    return true;
}

static bool is_live(const stil_var *handle, const stil_block *b, uint32_t side)
{
    stil_func *f = stil_func_of(handle);
    liveness *l = f == stil_func_of(b) ? liveness_of(f) : NULL;
    if (!l || number_or_none(l, (const block *)b) == NO_BLOCK ||
        (l->known.count < f->next_ref && !vec_resize(heap_of(f), &l->known, f->next_ref)))
        return false;
    point_range *own = &l->known.at[ref_of(var_node(handle))];
    if (!own->first) {
        own->first = l->ranges.count + 1;
        find_life(l, var_node(handle), true, UINT32_MAX);
        own->last = l->ranges.count;
    }
    uint32_t point = 2 * number_or_none(l, (const block *)b) + side, low = own->first - 1,
             high = own->last;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (l->ranges.at[middle].last < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low < own->last && l->ranges.at[low].first <= point;
}

bool stil_is_live_in(const stil_var *var, const stil_block *b)
{
    return is_live(var, b, 0);
}

bool stil_is_live_out(const stil_var *var, const stil_block *b)
{
    return is_live(var, b, 1);
}
