/* irreducible.c - makes a graph reducible, with at most one new block for each edge.
 *
 * Take the children of one vertex in the dominator tree, and let each stand for all that it
 * dominates.  Children that can reach one another form a *tangle*: a cycle with no single way in.
 * A graph is reducible exactly if it has no tangle.
 *
 * Each tangle gets a *dispatcher*, a block that switches on a local to reach the member that was
 * meant.  Edges from outside go through it, and so do those that lead back to an earlier member.
 * Edges to a later member stay.  Nothing changes inside what a member dominates, so the loops there
 * stay loops, and each definition still dominates its uses.
 */
#include "builders/gotos/irreducible.h"

#include "il/analysis/semidominators.h"
#include "il/notes.h"

typedef struct {
    uint32_t group;  /* the first of the siblings that it can reach and be reached from, or 0 */
    uint32_t setter; /* the last block that was put on an edge from it, */
    uint32_t setter_target; /* and where that edge led */
} member;

/* An edge that must go through the dispatcher, and which of its cases it is bound for. */
typedef struct {
    uint32_t from, edge, choice;
} detour;

typedef struct {
    graph *g;
    const search *s;
    forest dominators; /* by preorder number */
    member *members;   /* by vertex */

    /* Of the group in hand. */
    index_vec found, entries;
    VEC(detour) detours;
} untangler;

static uint32_t number_of_vertex(const untangler *u, uint32_t v)
{
    return u->s->visits.at[v].number;
}

static bool find_dominators(untangler *u)
{
    const search *s = u->s;
    const uint32_t count = s->preorder.count;
    semidominator *semis = heap_zeroed(u->g->heap, count, sizeof *semis);
    bool ok = semis && forest_add(u->g->heap, &u->dominators, 0);
    for (uint32_t n = count - 1; ok && n > 0; n--) {
        const uint32_t v = s->preorder.at[n];
        semis[n] = start_semidominator(number_of_vertex(u, s->visits.at[v].parent));
        EACH_ARRIVAL (a, s, v)
            note_predecessor(semis, n, number_of_vertex(u, a->from));
    }
    for (uint32_t n = 1; ok && n < count; n++) {
        uint32_t idom = number_of_vertex(u, s->visits.at[s->preorder.at[n]].parent);
        if (idom > semis[n].semi)
            idom =
                u->dominators.at[forest_highest_above(&u->dominators, idom, semis[n].semi)].parent;
        ok = forest_add(u->g->heap, &u->dominators, idom);
    }
    heap_free(u->g->heap, semis);
    return ok;
}

/* ---- Finding tangles ---- */

/* For an edge into `to`: the sibling of `to` that dominates its source, which may be `to` itself.
 * It is 0 if the source is their parent. */
static uint32_t sibling_above(const untangler *u, uint32_t from, uint32_t to)
{
    const forest *tree = &u->dominators;
    const uint32_t depth = tree->at[number_of_vertex(u, to)].depth;
    const uint32_t above = forest_at_depth(tree, number_of_vertex(u, from), depth);
    return tree->at[above].depth == depth ? u->s->preorder.at[above] : 0;
}

/* Adds the siblings that lead to `v` to its group, and notes the edges that would need a detour. */
static bool take_siblings(untangler *u, uint32_t v)
{
    heap *h = u->g->heap;
    const vertex *vertices = u->g->vertices.at;
    const uint32_t group = u->members[v].group, before = u->detours.count;
    EACH_ARRIVAL (a, u->s, v) {
        const uint32_t sibling = sibling_above(u, a->from, v);
        if (sibling && !u->members[sibling].group) {
            u->members[sibling].group = group;
            if (!vec_push(h, &u->found, sibling))
                return false;
        }
        const bool stays =
            u->members[sibling].group == group && vertices[sibling].rank <= vertices[v].rank;
        if (!stays && !vec_push(h, &u->detours, (detour){a->from, a->edge, u->entries.count}))
            return false;
    }
    return u->detours.count == before || vec_push(h, &u->entries, v);
}

/* Kosaraju's way: taken in reverse postorder, a vertex can reach all that lead to it and are in no
 * group yet. */
static bool find_group(untangler *u, uint32_t first)
{
    u->found.count = u->entries.count = u->detours.count = 0;
    u->members[first].group = first;
    bool ok = vec_push(u->g->heap, &u->found, first);
    for (uint32_t i = 0; ok && i < u->found.count; i++)
        ok = take_siblings(u, u->found.at[i]);
    return ok;
}

/* ---- Dispatchers ---- */

/* A new vertex, at whose end the builder then stands; or 0. */
static uint32_t begin_vertex(graph *g, ending ends)
{
    const uint32_t v = add_vertex(g);
    if (!v)
        return 0;
    g->vertices.at[v].ends = ends;
    g->builder->current = code_of(g, v);
    g->builder->position = position_of(code_of(g, v));
    return v;
}

/* Puts a block that sets the selector on the edge.  Cases of one table with one target share it. */
static bool redirect(untangler *u, detour d, uint32_t dispatcher, stil_local *selector)
{
    graph *g = u->g;
    member *source = &u->members[d.from];
    if (source->setter_target != u->entries.at[d.choice]) {
        source->setter_target = u->entries.at[d.choice];
        source->setter = begin_vertex(g, ENDS_JUMP);
        if (!source->setter || !add_edge(g, source->setter, dispatcher, 0))
            return false;
        stil_set(g->builder, selector, stil_i32(g->builder, (int32_t)d.choice));
    }
    g->edges.at[d.edge].to = source->setter;
    return true;
}

static bool add_dispatcher(untangler *u)
{
    graph *g = u->g;
    const uint32_t dispatcher = begin_vertex(g, ENDS_TABLE);
    stil_local *selector = dispatcher ? stil_declare_unwritten(g->builder, "next", STIL_I32) : NULL;
    const stil_var *choice = selector ? stil_get(g->builder, selector) : NULL;
    if (!choice)
        return false;
    g->vertices.at[dispatcher].cond = ref_of(choice);
    bool ok = true;
    for (uint32_t i = 0; ok && i < u->entries.count; i++)
        ok = add_edge(g, dispatcher, u->entries.at[i], i);
    for (uint32_t i = 0; ok && i < u->detours.count; i++)
        ok = redirect(u, u->detours.at[i], dispatcher, selector);
    return ok;
}

bool untangle(graph *g, const search *s)
{
    untangler u = {g, s, .members = heap_zeroed(g->heap, g->vertices.count, sizeof(member))};
    bool ok = u.members && find_dominators(&u);
    for (uint32_t r = 0; ok && r < g->order.count; r++)
        if (!u.members[g->order.at[r]].group)
            ok = find_group(&u, g->order.at[r]) && (u.found.count == 1 || add_dispatcher(&u));
    heap_free(g->heap, u.members);
    vec_free(g->heap, &u.dominators);
    vec_free(g->heap, &u.found);
    vec_free(g->heap, &u.entries);
    vec_free(g->heap, &u.detours);
    return ok;
}
