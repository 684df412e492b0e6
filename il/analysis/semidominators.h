/* semidominators.h - the core of Lengauer and Tarjan's way to find the dominators of any graph.
 *
 * A function's own dominators need none of this, since its graph is reducible.  Vertices are
 * numbered as a depth-first search met them.  The *semidominator* of a vertex is the earliest one
 * from which a path leads to it through later vertices alone.  Its immediate dominator is then the
 * nearest dominator of its parent that is not after the semidominator.
 *
 * Start each vertex with its parent in the search.  Then, from the last vertex to the first, call
 * `note_predecessor` for each edge that enters it.
 */
#ifndef IL_ANALYSIS_SEMIDOMINATORS_H
#define IL_ANALYSIS_SEMIDOMINATORS_H

#include <stdint.h>

typedef struct {
    uint32_t semi;
    uint32_t ancestor, least; /* a compressed path up the search tree, and its least `semi` */
} semidominator;

static inline semidominator start_semidominator(uint32_t parent)
{
    return (semidominator){parent, parent, parent};
}

static inline void note_predecessor(semidominator *all, uint32_t to, uint32_t from)
{
    uint32_t least = from < all[to].semi ? from : all[to].semi;
    /* Go up through the vertices that are finished, and halve the path on the way. */
    for (uint32_t n = from; n > to; n = all[n].ancestor) {
        semidominator *own = &all[n];
        if (own->ancestor > to) {
            const semidominator *up = &all[own->ancestor];
            own->least = up->least < own->least ? up->least : own->least;
            own->ancestor = up->ancestor;
        }
        least = own->least < least ? own->least : least;
    }
    all[to].semi = all[to].least = least;
}

#endif
