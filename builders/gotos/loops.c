/* loops.c - orders a graph and finds its loops, after Havlak.
 *
 * Vertices are visited in reverse order of a depth-first search, so inner loops come first.  A
 * vertex heads a loop if one of its descendants jumps back to it.  The loop is every descendant
 * that can reach such a jump, and is then collapsed into its header.  An edge into the loop from
 * any other vertex is a second entry.  Then irreducible.c mends the graph, and the work starts
 * over.
 */
#include "builders/gotos/irreducible.h"

typedef struct {
    graph *g;
    search search;
    index_vec leaders; /* by vertex: union-find over collapsed loops, with 0 in a leader */
    index_vec body;
    bool has_second_entry;
} finder;

/* ---- Tidying: jumps to blocks that only jump on, and branches with one target ---- */

static bool only_jumps(const graph *g, uint32_t v)
{
    return g->vertices.at[v].ends == ENDS_JUMP && !code_of(g, v)->node.first;
}

static void thread_jumps(graph *g)
{
    /* `header` marks the walk that passed a vertex, so that each is passed once and a cycle ends.
     */
    for (uint32_t i = 0; i < g->edges.count; i++) {
        uint32_t start = g->edges.at[i].to, end = start;
        while (only_jumps(g, end) && g->vertices.at[end].header != i + 1) {
            g->vertices.at[end].header = i + 1;
            end = edges_of(g, end)->to;
        }
        for (uint32_t v = start, next; v != end; v = next) {
            next = edges_of(g, v)->to;
            edges_of(g, v)->to = end;
        }
        if (only_jumps(g, end))
            edges_of(g, end)->to = end;
        g->edges.at[i].to = end;
    }
    for (uint32_t v = ENTRY; v < g->vertices.count; v++) {
        vertex *from = &g->vertices.at[v];
        uint32_t same = 1;
        while (same < from->num_edges && edges_of(g, v)[same].to == edges_of(g, v)->to)
            same++;
        if (same == from->num_edges)
            *from = (vertex){from->code, 0, from->first_edge, 1, from->placed, .ends = ENDS_JUMP};
    }
}

/* ---- Loops ---- */

static uint32_t leader_of(const finder *s, uint32_t v)
{
    uint32_t *leaders = s->leaders.at;
    for (; leaders[v]; v = leaders[v])
        if (leaders[leaders[v]])
            leaders[v] = leaders[leaders[v]];
    return v;
}

static bool descends_from(const search *s, uint32_t v, uint32_t ancestor)
{
    const visit *a = &s->visits.at[ancestor];
    return s->visits.at[v].number >= a->number && s->visits.at[v].number <= a->last;
}

/* Takes the sources of the edges into `member` into the loop. */
static bool take_sources(finder *s, uint32_t header, uint32_t member)
{
    vertex *vertices = s->g->vertices.at;
    EACH_ARRIVAL (a, &s->search, member) {
        if (!descends_from(&s->search, a->from, header)) {
            s->has_second_entry |= member != header;
            continue;
        }
        vertices[header].is_header = true;
        const uint32_t leader = leader_of(s, a->from);
        if (leader == header)
            continue;
        s->leaders.at[leader] = vertices[leader].header = header;
        if (!vec_push(s->g->heap, &s->body, leader))
            return false;
    }
    return true;
}

static bool collapse(finder *s, uint32_t header)
{
    bool ok = take_sources(s, header, header);
    while (ok && s->body.count > 0)
        ok = take_sources(s, header, vec_pop(&s->body));
    return ok;
}

static bool analyse(finder *s)
{
    graph *g = s->g;
    for (uint32_t v = 0; v < g->vertices.count; v++) {
        g->vertices.at[v].header = 0;
        g->vertices.at[v].is_header = false;
    }
    s->leaders.count = 0;
    s->has_second_entry = false;
    bool ok = run_search(g, &s->search) && vec_resize(g->heap, &s->leaders, g->vertices.count);
    for (uint32_t i = s->search.preorder.count; ok && !s->has_second_entry && i-- > 0;)
        ok = collapse(s, s->search.preorder.at[i]);
    return ok;
}

bool find_loops(graph *g)
{
    finder s = {.g = g};
    thread_jumps(g);
    bool ok = analyse(&s);
    g->irreducible = s.has_second_entry;
    if (ok && g->irreducible)
        ok = untangle(g, &s.search) && analyse(&s);
    free_search(g, &s.search);
    vec_free(g->heap, &s.leaders);
    vec_free(g->heap, &s.body);
    return ok;
}
