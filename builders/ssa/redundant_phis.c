/* redundant_phis.c - finding redundant phis, cycles of them included, as dominators.
 *
 * Take the graph in which each phi has an edge from each of its operands, and a root has an edge to
 * every operand that is not one of the phis.  If every path to a phi passes some other var, the phi
 * can only ever be that var.  So each phi is replaced by its highest dominator below the root,
 * which Lengauer and Tarjan's semidominators give in near-linear time.
 *
 * A cheaper test comes first, and seldom leaves any phi for that.  Call a var *settled* if it is no
 * phi, or a phi that is known to be needed.  A phi that two settled vars flow into is needed.
 */
#include "builders/ssa/redundant_phis.h"

#include "il/edit/erase.h"
#include "il/tree.h"

/* Vertex 0 is the root, the phis come next, and then the other operands. */
typedef struct {
    node *var;
    ref prev;        /* the var's own, which holds the index of its vertex meanwhile */
    uint32_t uses;   /* a list of edges, which the search uses up */
    uint32_t number; /* in depth-first order; 0 until it is reached */
} vertex;

typedef struct {
    uint32_t phi, next; /* 0 ends a list */
} edge;

/* Indexed by depth-first number, which is also what the other fields hold. */
typedef struct {
    uint32_t vertex, parent;
    uint32_t semi, top;
    uint32_t ancestor, least; /* a compressed path up the search tree, and its least `semi` */
} visit;

typedef struct {
    const stil_func *f;
    vertex *vertices;
    edge *edges;
    visit *visits;
    uint32_t num_phis, num_vertices, num_edges, num_visits;
} phi_graph;

/* While the work goes on, `is_marked` is set in the vars that have a vertex. */
static uint32_t vertex_of(phi_graph *g, node *var)
{
    if (!var->is_marked) {
        g->vertices[g->num_vertices] = (vertex){.var = var, .prev = var->prev};
        var->prev = g->num_vertices++;
        var->is_marked = true;
    }
    return var->prev;
}

static void add_edges(phi_graph *g)
{
    for (uint32_t v = 1; v <= g->num_phis; v++) {
        const node *phi = g->vertices[v].var;
        for (uint32_t i = 0; i < num_operands(phi); i++) {
            vertex *from = &g->vertices[vertex_of(g, operand(g->f, phi, i))];
            g->edges[++g->num_edges] = (edge){v, from->uses};
            from->uses = g->num_edges;
        }
    }
}

static uint32_t reach(phi_graph *g, uint32_t v, uint32_t parent)
{
    uint32_t n = g->vertices[v].number = ++g->num_visits;
    g->visits[n] = (visit){.vertex = v, .parent = parent, .semi = parent, .ancestor = parent};
    return n;
}

static void search(phi_graph *g)
{
    for (uint32_t start = g->num_phis + 1; start < g->num_vertices; start++) {
        for (uint32_t at = reach(g, start, 0); at;) {
            vertex *from = &g->vertices[g->visits[at].vertex];
            edge e = from->uses ? g->edges[from->uses] : (edge){0};
            from->uses = e.next;
            if (!e.phi)
                at = g->visits[at].parent;
            else if (!g->vertices[e.phi].number)
                at = reach(g, e.phi, at);
        }
    }
}

/* The least `semi` on the way up from `n` through numbers above `bound`.  It halves the path. */
static uint32_t least_above(visit *visits, uint32_t n, uint32_t bound)
{
    uint32_t least = UINT32_MAX;
    for (; n > bound; n = visits[n].ancestor) {
        visit *own = &visits[n];
        if (own->ancestor > bound) {
            const visit *up = &visits[own->ancestor];
            own->least = up->least < own->least ? up->least : own->least;
            own->ancestor = up->ancestor;
        }
        least = own->least < least ? own->least : least;
    }
    return least;
}

static void find_tops(phi_graph *g)
{
    visit *visits = g->visits;
    for (uint32_t n = g->num_visits; n > 0; n--) {
        const node *phi = g->vertices[visits[n].vertex].var;
        for (uint32_t i = 0; visits[n].semi && i < num_operands(phi); i++) {
            uint32_t from = g->vertices[operand(g->f, phi, i)->prev].number;
            uint32_t semi = from > n ? least_above(visits, from, n) : from;
            visits[n].semi = semi < visits[n].semi ? semi : visits[n].semi;
        }
        visits[n].least = visits[n].semi;
    }
    /* The immediate dominator is the nearest one of the parent that is not after `semi`. */
    for (uint32_t n = 1; n <= g->num_visits; n++) {
        uint32_t top = visits[n].parent ? visits[visits[n].parent].top : n;
        visits[n].top = top > visits[n].semi ? n : top;
    }
}

static bool remove_dominated(phi_graph *g)
{
    for (uint32_t v = 1; v < g->num_vertices; v++) {
        g->vertices[v].var->prev = g->vertices[v].prev;
        g->vertices[v].var->is_marked = false;
    }
    bool any = false;
    for (uint32_t n = 1; n <= g->num_visits; n++) {
        if (g->visits[n].top != n) {
            node *phi = g->vertices[g->visits[n].vertex].var;
            forward_var(phi, g->vertices[g->visits[g->visits[n].top].vertex].var);
            erase_assign(g->f, phi);
            any = true;
        }
    }
    return any;
}

static bool search_graph(stil_func *f, const placed_phi *phis, uint32_t count)
{
    size_t room = (size_t)count + 1;
    for (uint32_t i = 0; i < count; i++)
        room += num_operands(node_at(f, phis[i].var));
    phi_graph g = {f,
                   heap_alloc(heap_of(f), room * (sizeof(vertex) + sizeof(edge) + sizeof(visit))),
                   .num_vertices = 1};
    if (!g.vertices)
        return false;
    g.edges = (edge *)(g.vertices + room);
    g.visits = (visit *)(g.edges + room);
    for (uint32_t i = 0; i < count; i++)
        vertex_of(&g, node_at(f, phis[i].var));
    g.num_phis = g.num_vertices - 1;
    add_edges(&g);
    search(&g);
    find_tops(&g);
    bool any = remove_dominated(&g);
    heap_free(heap_of(f), g.vertices);
    return any;
}

/* ---- The cheaper test ---- */

/* Meanwhile `is_marked` is set in the phis that are not settled, and the `parent` of such a one
 * holds a settled var that flows into it, or 0. */
static bool has_two_sources(const stil_func *f, node *phi)
{
    ref source = 0;
    EACH_SLOT (slot, phi) {
        const node *var = var_in(f, slot);
        ref other = var->is_marked ? var->parent : *slot;
        if (source && other && other != source)
            return true;
        source = other ? other : source;
    }
    phi->parent = source;
    return false;
}

/* In a large function, phis and their operands lie all over its memory.  Unless this is inlined
 * early, gcc takes it for a function without effect, and drops it. */
__attribute__((always_inline)) static inline void
prefetch_after(const stil_func *f, const placed_phi *next, uint32_t left)
{
    if (left <= 2 * FETCHED_AHEAD)
        return;
    __builtin_prefetch(node_at(f, next[2 * FETCHED_AHEAD].var));
    const node *phi = node_at(f, next[FETCHED_AHEAD].var);
    __builtin_prefetch(node_at(f, operands_of(phi)[0]));
    __builtin_prefetch(node_at(f, operands_of(phi)[num_operands(phi) > 1]));
}

bool remove_redundant_phis(stil_func *f, placed_phi *phis, uint32_t count)
{
    /* The second round sees what the first has settled further on, in the bodies of loops. */
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++) {
            node *phi = node_at(f, phis[i].var);
            if (i + FETCHED_AHEAD < count)
                __builtin_prefetch(node_at(f, phis[i + FETCHED_AHEAD].var));
            phi->is_marked = true;
            phi->parent = 0;
        }
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++) {
            node *phi = node_at(f, phis[i].var);
            prefetch_after(f, phis + i, count - i);
            if (has_two_sources(f, phi)) {
                phi->is_marked = false;
                phi->parent = phis[i].block;
            } else {
                phis[left++] = phis[i];
            }
        }
        count = left;
    }
    for (uint32_t i = 0; i < count; i++) {
        node *phi = node_at(f, phis[i].var);
        phi->is_marked = false;
        phi->parent = phis[i].block;
    }
    return count && search_graph(f, phis, count);
}

bool remove_all_redundant_phis(stil_func *f)
{
    /* Once memory has run out, a phi may lack operands. */
    placed_phi *phis =
        heap_exhausted(heap_of(f)) ? NULL : heap_alloc(heap_of(f), f->next_ref * sizeof *phis);
    uint32_t count = 0;
    if (!phis)
        return false;
    EACH_BLOCK (b, f)
        EACH_NODE (phi, f, b->phis)
            if (!phi->retired)
                phis[count++] = (placed_phi){ref_of(phi), phi->parent};
    bool any = remove_redundant_phis(f, phis, count);
    heap_free(heap_of(f), phis);
    return any;
}
