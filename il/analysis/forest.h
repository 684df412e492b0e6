/* forest.h - a tree that grows by leaves, and finds ancestors in logarithmic time.
 *
 * Nodes are numbered from 0, the root, and a parent comes before its children.  Besides its parent,
 * each node knows one farther ancestor, chosen as in Myers's applicative random-access stack.  A
 * search takes that leap whenever it does not go too far, and otherwise steps to the parent.
 */
#ifndef IL_ANALYSIS_FOREST_H
#define IL_ANALYSIS_FOREST_H

#include "il/support/heap.h"

typedef struct {
    uint32_t parent, leap, depth;
} forest_node;

typedef VEC(forest_node) forest;

/* Adds a node.  The first is the root, and its own parent. */
static inline bool forest_add(heap *h, forest *t, uint32_t parent)
{
    if (t->count == 0)
        return vec_push(h, t, (forest_node){0});
    const forest_node p = t->at[parent], up = t->at[p.leap];
    bool even = p.depth - up.depth == up.depth - t->at[up.leap].depth;
    return vec_push(h, t, (forest_node){parent, even ? up.leap : parent, p.depth + 1});
}

/* The highest ancestor of `n`, or `n` itself, whose number is above `bound`, which `n`'s is. */
static inline uint32_t forest_highest_above(const forest *t, uint32_t n, uint32_t bound)
{
    while (t->at[n].parent > bound)
        n = t->at[n].leap > bound ? t->at[n].leap : t->at[n].parent;
    return n;
}

static inline uint32_t forest_at_depth(const forest *t, uint32_t n, uint32_t depth)
{
    while (t->at[n].depth > depth)
        n = t->at[t->at[n].leap].depth >= depth ? t->at[n].leap : t->at[n].parent;
    return n;
}

static inline uint32_t forest_common(const forest *t, uint32_t a, uint32_t b)
{
    a = forest_at_depth(t, a, t->at[b].depth);
    b = forest_at_depth(t, b, t->at[a].depth);
    while (a != b) {
        bool leap = t->at[a].leap != t->at[b].leap;
        a = leap ? t->at[a].leap : t->at[a].parent;
        b = leap ? t->at[b].leap : t->at[b].parent;
    }
    return a;
}

#endif
