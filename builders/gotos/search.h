/* search.h - a depth-first search of a goto builder's graph, and what it learns of each vertex. */
#ifndef BUILDERS_GOTOS_SEARCH_H
#define BUILDERS_GOTOS_SEARCH_H

#include "builders/gotos/graph.h"

typedef struct {
    uint32_t number, last; /* the range of `preorder` that its subtree is */
    uint32_t parent;       /* a vertex, or 0 */
    uint32_t next_edge;    /* how many of its edges have been tried */
    uint32_t arrivals;     /* a list */
} visit;

/* An edge, in the list of those that enter a vertex.  0 ends a list. */
typedef struct {
    uint32_t from, edge, next;
} arrival;

typedef struct {
    VEC(visit) visits; /* by vertex */
    VEC(arrival) arrivals;
    index_vec preorder; /* the vertices that can be reached */
} search;

#define EACH_ARRIVAL(a, s, v)                                                                     \
    for (const arrival *a = (s)->arrivals.at + (s)->visits.at[v].arrivals; a != (s)->arrivals.at; \
         a = (s)->arrivals.at + a->next)

/* Also fills in the graph's `order` and ranks.  The search is zeroed, or has been run before. */
bool run_search(graph *g, search *s);
void free_search(graph *g, search *s);

#endif
