/* irreducible.c - gives a loop with several entries a single one: a *dispatcher* block, which
 * switches on a local to reach the entry that was meant. */
#include "builders/gotos/graph.h"
#include "il/links.h"
#include "il/notes.h"

/* A local that is written before any read that matters, though the graph may not show it. */
static stil_local *helper_local(graph *g, const char *name, const stil_type *type)
{
    node *local = (node *)stil_declare_unwritten(g->builder, name, type);
    if (local)
        local->is_lenient = true;
    return (stil_local *)local;
}

/* Points the builder into a block, before `anchor` or else at the end. */
static stil_builder *write_at(graph *g, block *b, node *anchor)
{
    g->builder->current = b;
    g->builder->anchor = anchor;
    g->builder->position = position_of(anchor ? anchor : &b->node);
    return g->builder;
}

/* ---- Dominators, by Cooper, Harvey and Kennedy's iteration, over ranks from 0 ---- */

static uint32_t intersect(const uint32_t *idom, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = idom[a];
        else
            b = idom[b];
    }
    return a;
}

static bool find_dominator_tree(const graph *g, forest *tree)
{
    uint32_t count = g->order.count;
    uint32_t *idom = heap_zeroed(g->heap, count, sizeof *idom);
    for (uint32_t r = 1; idom && r < count; r++)
        idom[r] = UINT32_MAX;
    for (bool changed = idom; changed;) {
        changed = false;
        for (uint32_t r = 0; r < count; r++) {
            for (uint32_t i = 0; i < g->vertices.at[g->order.at[r]].num_edges; i++) {
                uint32_t to = g->vertices.at[edges_of(g, g->order.at[r])[i].to].rank - 1;
                uint32_t meet = idom[to] == UINT32_MAX ? r : intersect(idom, idom[to], r);
                changed |= meet != idom[to];
                idom[to] = meet;
            }
        }
    }
    bool ok = idom;
    for (uint32_t r = 0; ok && r < count; r++)
        ok = forest_add(g->heap, tree, idom[r]);
    heap_free(g->heap, idom);
    return ok;
}

/* ---- Carrying vars in locals ---- */

typedef struct {
    graph *g;
    forest dominators;
    stil_local **locals; /* by the ref of a var */
} demoter;

/* The var to use in block `b`, before `user` or else at its end, instead of `var`. */
static node *carried(demoter *d, node *var, block *b, node *user)
{
    graph *g = d->g;
    stil_func *f = g->builder->f;
    const node *def = def_of(f, var);
    block *home = def ? block_or_null(f, def->parent) : NULL;
    if (!home || home == b || home->slot >= g->vertices.count || code_of(g, home->slot) != home)
        return var;
    uint32_t from = g->vertices.at[home->slot].rank, to = g->vertices.at[b->slot].rank;
    if (!from ||
        forest_at_depth(&d->dominators, to - 1, d->dominators.at[from - 1].depth) != from - 1)
        report(blame_inner(user ? user : &b->node),
               "a var is used where its definition does not dominate");

    stil_local **local = &d->locals[ref_of(var)];
    if (!*local) {
        *local = helper_local(g, name_of(var), type_of(f, var));
        stil_set(write_at(g, home, next_of(f, def)), *local, (stil_var *)var);
    }
    node *read = (node *)stil_get(write_at(g, b, user), *local);
    return read ? read : var;
}

static void carry_operands(demoter *d, block *b, node *user)
{
    const stil_func *f = d->g->builder->f;
    for (uint32_t i = 0; i < num_operands(user); i++)
        set_operand(f, user, i, carried(d, operand(f, user, i), b, user == &b->node ? NULL : user));
}

bool demote_vars(graph *g)
{
    stil_func *f = g->builder->f;
    demoter d = {.g = g, .locals = heap_zeroed(g->heap, f->next_ref, sizeof(stil_local *))};
    bool ok = d.locals && find_dominator_tree(g, &d.dominators);
    for (uint32_t r = 0; ok && r < g->order.count; r++) {
        vertex *v = &g->vertices.at[g->order.at[r]];
        block *b = block_at(f, v->code);
        EACH_NODE (a, f, b->node.first)
            carry_operands(&d, b, a);
        carry_operands(&d, b, &b->node);
        if (v->cond)
            v->cond = ref_of(carried(&d, node_at(f, v->cond), b, NULL));
    }
    g->builder->anchor = NULL;
    heap_free(g->heap, d.locals);
    vec_free(g->heap, &d.dominators);
    return !heap_exhausted(g->heap);
}

/* ---- Dispatchers ---- */

bool add_dispatcher(graph *g, const index_vec *targets, dispatcher *made)
{
    *made = (dispatcher){add_vertex(g), helper_local(g, "next", STIL_I32)};
    const stil_var *choice =
        made->vertex ? stil_get(write_at(g, code_of(g, made->vertex), NULL), made->selector) : NULL;
    if (!choice)
        return false;
    g->vertices.at[made->vertex].ends = ENDS_TABLE;
    g->vertices.at[made->vertex].cond = ref_of(choice);
    for (uint32_t i = 0; i < targets->count; i++)
        if (!add_edge(g, made->vertex, targets->at[i], i))
            return false;
    return true;
}

bool redirect(graph *g, uint32_t *e, dispatcher to, uint32_t choice)
{
    uint32_t setter = add_vertex(g);
    if (!setter || !add_edge(g, setter, to.vertex, 0))
        return false;
    g->vertices.at[setter].ends = ENDS_JUMP;
    stil_builder *b = write_at(g, code_of(g, setter), NULL);
    stil_set(b, to.selector, stil_i32(b, (int32_t)choice));
    g->edges.at[*e].to = setter;
    *e = g->edges.count - 1;
    return true;
}
