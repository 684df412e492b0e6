/* dominators.c - since tree order is a reverse postorder of a reducible graph, a block's immediate
 * dominator is the common ancestor of the predecessors before it, and nothing needs iterating. */
#include "il/dominators.h"

bool order_add(block_order *order, const stil_func *f, const block *b)
{
    heap *h = heap_of(f);
    uint32_t idom = UINT32_MAX;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(f, preds_of(b)[i]);
        if (is_ordered(order, pred)) {
            uint32_t number = number_of(order, pred);
            idom = idom == UINT32_MAX ? number : forest_common(&order->tree, idom, number);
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

bool find_dominators(stil_dominators *d, stil_func *f)
{
    heap *h = heap_of(f);
    d->func = f;
    d->order.tree.count = d->order.blocks.count = d->order.by_id.count = d->ranges.count = 0;
    EACH_BLOCK (b, f)
        if (b->node.reachable && !order_add(&d->order, f, b))
            return false;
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

void free_dominators(heap *h, stil_dominators *d)
{
    order_free(h, &d->order);
    vec_free(h, &d->ranges);
    vec_free(h, &d->by_rank);
}

stil_dominators *stil_new_dominators(stil_func *func)
{
    if (!check_editable(func))
        return NULL;
    stil_dominators *d = heap_zeroed(heap_of(func), 1, sizeof *d);
    if (d && !find_dominators(d, func)) {
        stil_dominators_release(d);
        return NULL;
    }
    return d;
}

void stil_dominators_release(stil_dominators *dominators)
{
    if (dominators) {
        heap *h = heap_of(dominators->func);
        free_dominators(h, dominators);
        heap_free(h, dominators);
    }
}

static bool takes_part(const stil_dominators *d, const stil_block *b)
{
    return d && b && func_of(b) == d->func && is_ordered(&d->order, (const block *)b);
}

static uint32_t number(const stil_dominators *d, const stil_block *b)
{
    return number_of(&d->order, (const block *)b);
}

static stil_block *numbered(const stil_dominators *d, uint32_t n)
{
    return (stil_block *)block_at(d->func, d->order.blocks.at[n]);
}

/* The block of this rank, if it lies in the subtree of `within`. */
static stil_block *ranked(const stil_dominators *d, uint32_t rank, uint32_t within)
{
    dominator_range range = d->ranges.at[within];
    return rank < range.rank + range.size ? numbered(d, d->by_rank.at[rank]) : NULL;
}

stil_block *stil_idom(const stil_dominators *d, const stil_block *b)
{
    if (!takes_part(d, b) || number(d, b) == 0)
        return NULL;
    return numbered(d, d->order.tree.at[number(d, b)].parent);
}

stil_block *stil_first_dominated(const stil_dominators *d, const stil_block *b)
{
    return takes_part(d, b) ? ranked(d, d->ranges.at[number(d, b)].rank + 1, number(d, b)) : NULL;
}

stil_block *stil_next_dominated(const stil_dominators *d, const stil_block *child)
{
    if (!takes_part(d, child))
        return NULL;
    dominator_range range = d->ranges.at[number(d, child)];
    return ranked(d, range.rank + range.size, d->order.tree.at[number(d, child)].parent);
}

bool stil_dominates(const stil_dominators *d, const stil_block *a, const stil_block *b)
{
    return takes_part(d, a) && takes_part(d, b) && dominates(d, number(d, a), number(d, b));
}

stil_block *stil_common_dominator(const stil_dominators *d, const stil_block *a,
                                  const stil_block *b)
{
    if (!takes_part(d, a) || !takes_part(d, b))
        return NULL;
    return numbered(d, forest_common(&d->order.tree, number(d, a), number(d, b)));
}
