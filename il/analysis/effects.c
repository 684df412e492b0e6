/* effects.c - finds what each function may do, callees first, with Tarjan's search for cycles. */
#include "il/analysis/effects.h"

#include <stil/analysis.h>

#include "il/analysis/summary.h"
#include "il/handle.h"

typedef struct {
    uint32_t next_call;      /* among its callees */
    uint32_t number, lowest; /* 0 until it is reached */
    bool done;
    stil_traits effects;
} vertex;

typedef struct {
    heap *heap;
    vertex *vertices; /* by symbol id */
    func_vec path, open;
    uint32_t reached;
    func_vec *order;
    bool *recursive;
} search;

static void reach(search *s, stil_func *f)
{
    vertex *v = &s->vertices[f->symbol.id];
    *v = (vertex){.number = ++s->reached, .effects = summary_of(f)->effects};
    v->lowest = v->number;
    if (vec_push(s->heap, &s->open, f))
        vec_push(s->heap, &s->path, f);
}

/* Ends the component that the search entered at `root`, whose members all have the same effects. */
static void close_component(search *s, const stil_func *root)
{
    uint32_t first = s->open.count - 1;
    stil_traits effects = s->vertices[root->symbol.id].effects;
    for (; s->open.at[first] != root; first--)
        effects |= s->vertices[s->open.at[first]->symbol.id].effects;
    bool cycle = first + 1 < s->open.count || s->recursive[root->symbol.id];
    for (uint32_t i = first; i < s->open.count; i++) {
        stil_func *f = s->open.at[i];
        f->effects = effects | (cycle ? STIL_MAY_TRAP : 0);
        s->vertices[f->symbol.id].done = true;
        s->recursive[f->symbol.id] = cycle;
        vec_push(s->heap, s->order, f);
    }
    s->open.count = first;
}

static void advance(search *s)
{
    stil_func *f = vec_top(&s->path);
    vertex *v = &s->vertices[f->symbol.id];
    if (v->next_call == f->summary.callees.count) {
        s->path.count--;
        if (v->lowest == v->number)
            close_component(s, f);
        return;
    }
    /* A call is looked at again once its callee has been searched. */
    stil_func *callee = f->summary.callees.at[v->next_call];
    const vertex *to = &s->vertices[callee->symbol.id];
    if (callee->body && !to->number) {
        reach(s, callee);
        return;
    }
    v->next_call++;
    s->recursive[f->symbol.id] |= callee == f;
    if (!callee->body)
        v->effects |= stil_func_traits(callee) & ~(stil_traits)STIL_COMMUTATIVE;
    else if (to->done)
        v->effects |= callee->effects;
    else if (to->lowest < v->lowest)
        v->lowest = to->lowest;
}

bool order_calls(stil_module *m, func_vec *order, bool *recursive)
{
    search s = {&m->heap, heap_zeroed(&m->heap, m->num_symbols, sizeof(vertex)), .order = order};
    s.recursive = recursive;
    for (stil_func *f = stil_first_func(m); s.vertices && f; f = stil_next_func(f)) {
        if (f->body && !s.vertices[f->symbol.id].number)
            reach(&s, f);
        while (s.path.count > 0 && !heap_exhausted(s.heap))
            advance(&s);
    }
    heap_free(s.heap, s.vertices);
    vec_free(s.heap, &s.path);
    vec_free(s.heap, &s.open);
    m->effects_known = !heap_exhausted(s.heap);
    return m->effects_known;
}

void find_effects(stil_module *m)
{
    if (m->effects_known)
        return;
    func_vec order = {0};
    bool *recursive = heap_zeroed(&m->heap, m->num_symbols, sizeof *recursive);
    if (recursive)
        order_calls(m, &order, recursive);
    heap_free(&m->heap, recursive);
    vec_free(&m->heap, &order);
}

bool is_safe_division(const stil_func *f, const node *a)
{
    const stil_role role = role_of(f, a);
    const node *by =
        role >= STIL_ROLE_DIV && role <= STIL_ROLE_UREM && !a->erased ? operand(f, a, 1) : NULL;
    return by && by->kind == NODE_LITERAL && by->bits &&
           (role != STIL_ROLE_DIV ||
            by->bits != (by->type == STIL_TYPE_I32 ? UINT32_MAX : UINT64_MAX));
}

stil_traits effects_with_bodies(const stil_func *f, const node *a)
{
    stil_traits effects = stil_op_traits(op_of(f, a));
    for (uint32_t i = 0; i < num_bodies(f, a); i++) {
        const stil_func *body = body_at(f, a, i);
        const bool is_known = body->body && f->symbol.module->effects_known;
        effects |= (is_known ? body->effects : stil_func_traits(body)) & STIL_EFFECTS;
    }
    return effects;
}

stil_traits stil_effects_of(const stil_node *func_or_assign)
{
    stil_node_kind kind = stil_node_kind_of(func_or_assign);
    const stil_func *f = stil_func_of(func_or_assign);
    if (kind != STIL_NODE_FUNC && kind != STIL_NODE_ASSIGN)
        return STIL_EFFECTS;
    find_effects(f->symbol.module);
    if (kind == STIL_NODE_ASSIGN)
        return effects_of(f, inner_node(func_or_assign));
    return f->body && f->symbol.module->effects_known ? f->effects : stil_func_traits(f);
}
