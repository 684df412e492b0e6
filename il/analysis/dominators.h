/* dominators.h - the dominator tree, made in one pass over the blocks in tree order. */
#ifndef IL_ANALYSIS_DOMINATORS_H
#define IL_ANALYSIS_DOMINATORS_H

#include "il/analysis/forest.h"
#include "il/layout.h"

/* The reachable blocks so far, numbered from 0 in tree order.  Empty when zeroed. */
typedef struct {
    forest tree;     /* each block's parent is its immediate dominator */
    ref_vec blocks;  /* by number */
    index_vec by_id; /* a block's number plus one, or 0 */
} block_order;

/* Adds the next reachable block.  Predecessors that come later are back edges, and do not count. */
bool order_add(block_order *order, const stil_func *f, const block *b);
void order_free(heap *h, block_order *order);

static inline bool is_ordered(const block_order *order, const block *b)
{
    return b->node.id < order->by_id.count && order->by_id.at[b->node.id];
}

static inline uint32_t number_of(const block_order *order, const block *b)
{
    return order->by_id.at[b->node.id] - 1;
}

/* A block's subtree has the `size` ranks from its own on, in a preorder of the dominator tree. */
typedef struct {
    uint32_t rank, size;
} dominator_range;

typedef struct {
    stil_func *func;
    block_order order;
    VEC(dominator_range) ranges; /* by number */
    index_vec by_rank;
} dominators;

/* Fills in the rest of `d`, once its `order` is complete. */
bool rank_dominators(dominators *d, stil_func *f);
void free_dominators(heap *h, dominators *d);

/* The cached ones, or NULL. */
const dominators *dominators_of(stil_func *f);

static inline uint32_t num_blocks(const dominators *d)
{
    return d->order.blocks.count;
}

static inline block *numbered_block(const dominators *d, uint32_t number)
{
    return (block *)listed_node(d->func, &d->order.blocks, number);
}

/* Both are block numbers. */
static inline bool dominates(const dominators *d, uint32_t a, uint32_t b)
{
    return d->ranges.at[b].rank - d->ranges.at[a].rank < d->ranges.at[a].size;
}

#endif
