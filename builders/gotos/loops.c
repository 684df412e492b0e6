/* loops.c - orders a graph and finds its loops, after Havlak.
 *
 * Vertices are visited in reverse order of a depth-first search, so inner loops come first.  A
 * vertex heads a loop if one of its descendants jumps back to it.  The loop is every descendant
 * that can reach such a jump, and is then collapsed into its header.  An edge into the loop from
 * any other vertex is a second entry, which irreducible.c removes.
 */
#include "builders/gotos/graph.h"

typedef struct {
    uint32_t first, last; /* the preorder numbers of its subtree, plus one; 0 if not reached */
    uint32_t next_edge;   /* how many of its edges the search has tried */
    uint32_t leader;      /* union-find over collapsed loops */
    uint32_t entry;       /* where control enters the collapsed vertex */
    uint32_t arrivals;    /* a list */
    uint32_t seen_by;     /* the header of the last loop that took it in */
} visit;

/* An edge, in the list of those that enter a vertex.  0 ends a list. */
typedef struct {
    uint32_t from, edge, next;
} arrival;

/* An arrival at the loop in hand, and which of the loop's entries it is bound for. */
typedef struct {
    uint32_t arrival, choice;
} way_in;

typedef struct {
    graph *g;
    VEC(visit) visits;
    VEC(arrival) arrivals;
    index_vec preorder, stack, body, entries;
    VEC(way_in) ways;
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

/* ---- The search ---- */

static bool discover(finder *s, uint32_t v)
{
    s->visits.at[v].first = s->preorder.count + 1;
    s->visits.at[v].leader = s->visits.at[v].entry = v;
    return vec_push(s->g->heap, &s->preorder, v) && vec_push(s->g->heap, &s->stack, v);
}

static bool search(finder *s)
{
    graph *g = s->g;
    s->visits.count = s->arrivals.count = s->preorder.count = g->order.count = 0;
    if (!vec_resize(g->heap, &s->visits, g->vertices.count) ||
        !vec_resize(g->heap, &s->arrivals, 1) ||
        !vec_reserve(g->heap, &g->order, g->vertices.count) || !discover(s, ENTRY))
        return false;
    while (s->stack.count > 0) {
        uint32_t v = vec_top(&s->stack);
        const vertex *from = &g->vertices.at[v];
        if (s->visits.at[v].next_edge == from->num_edges) {
            s->visits.at[v].last = s->preorder.count;
            g->order.at[g->order.count++] = vec_pop(&s->stack);
            continue;
        }
        /* Last edge first, so that the first comes first in reverse postorder. */
        uint32_t e = from->first_edge + from->num_edges - ++s->visits.at[v].next_edge;
        visit *to = &s->visits.at[g->edges.at[e].to];
        if (!vec_push(g->heap, &s->arrivals, (arrival){v, e, to->arrivals}))
            return false;
        to->arrivals = s->arrivals.count - 1;
        if (!to->first && !discover(s, g->edges.at[e].to))
            return false;
    }
    for (uint32_t v = 0; v < g->vertices.count; v++) {
        vertex *x = &g->vertices.at[v];
        x->rank = x->header = 0;
        x->is_header = false;
    }
    for (uint32_t low = 0, high = g->order.count - 1; low <= high && high < UINT32_MAX;
         low++, high--) {
        uint32_t first = g->order.at[high], last = g->order.at[low];
        g->order.at[low] = first;
        g->order.at[high] = last;
        g->vertices.at[first].rank = low + 1;
        g->vertices.at[last].rank = high + 1;
    }
    return true;
}

/* ---- Loops ---- */

static uint32_t leader_of(finder *s, uint32_t v)
{
    visit *visits = s->visits.at;
    while (visits[v].leader != v) {
        visits[v].leader = visits[visits[v].leader].leader;
        v = visits[v].leader;
    }
    return v;
}

static bool descends_from(const finder *s, uint32_t v, uint32_t ancestor)
{
    const visit *a = &s->visits.at[ancestor];
    return s->visits.at[v].first >= a->first && s->visits.at[v].first <= a->last;
}

/* Takes the sources of the edges into `member` into the loop, and notes the ways in. */
static bool take_sources(finder *s, uint32_t header, uint32_t member)
{
    heap *h = s->g->heap;
    bool is_entry = false;
    for (uint32_t a = s->visits.at[member].arrivals; a; a = s->arrivals.at[a].next) {
        uint32_t from = s->arrivals.at[a].from;
        bool inside = descends_from(s, from, header);
        if (!inside || member == header) {
            if (!is_entry && !vec_push(h, &s->entries, s->visits.at[member].entry))
                return false;
            is_entry = true;
            if (!vec_push(h, &s->ways, (way_in){a, s->entries.count - 1}))
                return false;
        }
        s->g->vertices.at[header].is_header |= inside;
        uint32_t leader = inside ? leader_of(s, from) : header;
        if (leader != header && s->visits.at[leader].seen_by != header) {
            s->visits.at[leader].seen_by = header;
            if (!vec_push(h, &s->body, leader))
                return false;
        }
    }
    return true;
}

static bool add_single_entry(finder *s, uint32_t header)
{
    dispatcher d;
    if ((!s->g->irreducible && !demote_vars(s->g)) || !add_dispatcher(s->g, &s->entries, &d))
        return false;
    s->g->irreducible = true;
    s->visits.at[header].entry = d.vertex;
    for (uint32_t i = 0; i < s->ways.count; i++)
        if (!redirect(s->g, &s->arrivals.at[s->ways.at[i].arrival].edge, d, s->ways.at[i].choice))
            return false;
    return true;
}

static bool collapse(finder *s, uint32_t header)
{
    s->body.count = s->entries.count = s->ways.count = 0;
    if (!take_sources(s, header, header))
        return false;
    for (uint32_t i = 0; i < s->body.count; i++)
        if (!take_sources(s, header, s->body.at[i]))
            return false;
    if (s->entries.count > 1 && !add_single_entry(s, header))
        return false;
    for (uint32_t i = 0; i < s->body.count; i++)
        s->visits.at[s->body.at[i]].leader = s->g->vertices.at[s->body.at[i]].header = header;

    s->visits.at[header].arrivals = 0;
    for (uint32_t i = 0; i < s->ways.count; i++) {
        arrival *a = &s->arrivals.at[s->ways.at[i].arrival];
        if (!descends_from(s, a->from, header)) {
            a->next = s->visits.at[header].arrivals;
            s->visits.at[header].arrivals = s->ways.at[i].arrival;
        }
    }
    return true;
}

static bool analyse(finder *s)
{
    bool ok = search(s);
    for (uint32_t i = s->preorder.count; ok && i-- > 0;)
        ok = collapse(s, s->preorder.at[i]);
    return ok;
}

bool find_loops(graph *g)
{
    finder s = {.g = g};
    thread_jumps(g);
    /* The second round sees the dispatchers, and a graph that is reducible. */
    bool ok = analyse(&s) && (!g->irreducible || analyse(&s));
    vec_free(g->heap, &s.visits);
    vec_free(g->heap, &s.arrivals);
    vec_free(g->heap, &s.preorder);
    vec_free(g->heap, &s.stack);
    vec_free(g->heap, &s.body);
    vec_free(g->heap, &s.entries);
    vec_free(g->heap, &s.ways);
    return ok;
}
