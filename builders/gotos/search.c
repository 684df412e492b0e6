/* search.c - searches a graph depth first, and puts its vertices in reverse postorder. */
#include "builders/gotos/search.h"

/* Takes the next edge of `*at`, or goes back to its parent if there is none. */
static bool take_step(graph *g, search *s, uint32_t *at)
{
    const vertex *from = &g->vertices.at[*at];
    visit *own = &s->visits.at[*at];
    if (own->next_edge == from->num_edges) {
        own->last = s->preorder.count - 1;
        g->order.at[g->order.count++] = *at;
        *at = own->parent;
        return true;
    }
    /* Last edge first, so that the first comes first in reverse postorder. */
    const uint32_t e = from->first_edge + from->num_edges - ++own->next_edge;
    const uint32_t to = g->edges.at[e].to;
    visit *next = &s->visits.at[to];
    if (!vec_push(g->heap, &s->arrivals, (arrival){*at, e, next->arrivals}))
        return false;
    next->arrivals = s->arrivals.count - 1;
    if (next->parent || to == ENTRY)
        return true;
    next->parent = *at;
    next->number = s->preorder.count;
    *at = to;
    return vec_push(g->heap, &s->preorder, to);
}

bool run_search(graph *g, search *s)
{
    s->visits.count = s->arrivals.count = s->preorder.count = g->order.count = 0;
    if (!vec_resize(g->heap, &s->visits, g->vertices.count) ||
        !vec_resize(g->heap, &s->arrivals, 1) ||
        !vec_reserve(g->heap, &g->order, g->vertices.count) ||
        !vec_push(g->heap, &s->preorder, ENTRY))
        return false;
    for (uint32_t at = ENTRY; at;)
        if (!take_step(g, s, &at))
            return false;
    const uint32_t count = g->order.count;
    for (uint32_t i = 0; i < count / 2; i++)
        EXCHANGE(uint32_t, g->order.at[i], g->order.at[count - 1 - i]);
    for (uint32_t i = 0; i < count; i++)
        g->vertices.at[g->order.at[i]].rank = i + 1;
    return true;
}

void free_search(graph *g, search *s)
{
    vec_free(g->heap, &s->visits);
    vec_free(g->heap, &s->arrivals);
    vec_free(g->heap, &s->preorder);
}
