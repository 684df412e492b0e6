/* dominators.c - builds the dominator tree in one pass.
 *
 * Tree order is a reverse postorder of a reducible graph, so a block's immediate dominator is the
 * common ancestor of the predecessors before it, and nothing needs iterating.
 */
#include "il/analysis/dominators.h"

#include "il/analysis/cache.h"
#include "il/tree.h"

bool order_add(block_order *order, const stil_func *f, const block *b)
{
    heap *h = heap_of(f);
    /* The highest common ancestor of two neighbours in the list is that of all, and neighbours are
     * mostly close. */
    uint32_t idom = UINT32_MAX, previous = UINT32_MAX;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(f, preds_of(b)[i]);
        if (is_ordered(order, pred)) {
            uint32_t number = number_of(order, pred);
            uint32_t common =
                previous == UINT32_MAX ? number : forest_common(&order->tree, previous, number);
            idom = common < idom ? common : idom;
            previous = number;
        }
    }
    if (b->node.id >= order->by_id.count && !vec_resize(h, &order->by_id, f->num_stmts + 64))
        return false;
    if (!vec_reserve(h, &order->blocks, order->blocks.count + 1) ||
        !forest_add(h, &order->tree, idom == UINT32_MAX ? 0 : idom))
        return false;
    order->blocks.at[order->blocks.count++] = ref_of(b);
    order->by_id.at[b->node.id] = order->blocks.count;
    return true;
}

void order_free(heap *h, block_order *order)
{
    vec_free(h, &order->tree);
    vec_free(h, &order->blocks);
    vec_free(h, &order->by_id);
}

bool rank_dominators(dominators *d, stil_func *f)
{
    heap *h = heap_of(f);
    d->func = f;
    uint32_t count = d->order.blocks.count;
    if (!vec_resize(h, &d->ranges, count) || !vec_resize(h, &d->by_rank, count))
        return false;

    /* Backwards, children are complete before their parent.  Each first learns how many ranks its
     * later siblings take, and so how far from the end of its parent's range it ends. */
    dominator_range *ranges = d->ranges.at;
    for (uint32_t n = count; n-- > 0;) {
        ranges[n].size++;
        if (n > 0) {
            dominator_range *parent = &ranges[d->order.tree.at[n].parent];
            ranges[n].rank = parent->size;
            parent->size += ranges[n].size;
        }
    }
    for (uint32_t n = 0; n < count; n++) {
        dominator_range parent = ranges[d->order.tree.at[n].parent];
        ranges[n].rank = parent.rank + parent.size - ranges[n].rank - ranges[n].size;
        d->by_rank.at[ranges[n].rank] = n;
    }
    return true;
}

void free_dominators(heap *h, dominators *d)
{
    order_free(h, &d->order);
    vec_free(h, &d->ranges);
    vec_free(h, &d->by_rank);
}

static bool compute(stil_func *f, void *result)
{
    dominators *d = result;
    EACH_BLOCK (b, f)
        if (b->node.reachable && !order_add(&d->order, f, b))
            return false;
    return rank_dominators(d, f);
}

static void release(heap *h, void *d)
{
    free_dominators(h, d);
}

const dominators *dominators_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_DOMINATORS, sizeof(dominators), compute, release});
}

/* The dominators of the block's function, if it takes part in them. */
static const dominators *around(const stil_block *b)
{
    const dominators *d = dominators_of(stil_func_of(b));
    return d && is_ordered(&d->order, (const block *)b) ? d : NULL;
}

static const dominators *around_both(const stil_block *a, const stil_block *b)
{
    const dominators *d = around(a);
    return d == around(b) ? d : NULL;
}

static uint32_t number(const dominators *d, const stil_block *b)
{
    return number_of(&d->order, (const block *)b);
}

/* The block of this rank, if it lies in the subtree of `within`. */
static stil_block *ranked(const dominators *d, uint32_t rank, uint32_t within)
{
    dominator_range range = d->ranges.at[within];
    return rank < range.rank + range.size ? (stil_block *)numbered_block(d, d->by_rank.at[rank])
                                          : NULL;
}

stil_block *stil_idom(const stil_block *b)
{
    const dominators *d = around(b);
    return d && number(d, b)
               ? (stil_block *)numbered_block(d, d->order.tree.at[number(d, b)].parent)
               : NULL;
}

stil_block *stil_first_dominated(const stil_block *b)
{
    const dominators *d = around(b);
    return d ? ranked(d, d->ranges.at[number(d, b)].rank + 1, number(d, b)) : NULL;
}

stil_block *stil_next_dominated(const stil_block *child)
{
    const dominators *d = around(child);
    if (!d)
        return NULL;
    dominator_range range = d->ranges.at[number(d, child)];
    return ranked(d, range.rank + range.size, d->order.tree.at[number(d, child)].parent);
}

bool stil_dominates(const stil_block *a, const stil_block *b)
{
    const dominators *d = around_both(a, b);
    return d && dominates(d, number(d, a), number(d, b));
}

stil_block *stil_common_dominator(const stil_block *a, const stil_block *b)
{
    const dominators *d = around_both(a, b);
    return d ? (stil_block *)numbered_block(
                   d, forest_common(&d->order.tree, number(d, a), number(d, b)))
             : NULL;
}
