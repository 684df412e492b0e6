/* dce.c - marking what is needed, from effects and from exports, and erasing the rest. */
#include "passes/passes.h"

/* ---- Within a function ---- */

typedef struct {
    stil_func *f;
    bool *needed; /* by ref: an assignment or a local */
    ref *writes;  /* by ref: a local's first write, and each write's next */
    ref_vec work;
} marker;

static void need(marker *m, const node *n)
{
    if (n && !m->needed[ref_of(n)]) {
        m->needed[ref_of(n)] = true;
        vec_push(heap_of(m->f), &m->work, ref_of(n));
    }
}

static void need_inputs(marker *m, const node *n)
{
    for (uint32_t i = 0; i < num_operands(n); i++)
        need(m, def_of(m->f, operand(m->f, n, i)));
    if (n->kind == NODE_GET_LOCAL)
        need(m, local_of(m->f, n));
    for (ref r = n->kind == NODE_LOCAL ? m->writes[ref_of(n)] : 0; r; r = m->writes[r])
        need(m, node_at(m->f, r));
}

static void mark(marker *m)
{
    const stil_func *f = m->f;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            if (a->kind == NODE_SET_LOCAL) {
                m->writes[ref_of(a)] = m->writes[a->operands[1]];
                m->writes[a->operands[1]] = ref_of(a);
            } else if (!is_removable(f, a)) {
                need(m, a);
            }
        }
        need_inputs(m, &b->node);
        if (branch_of(f, b))
            need_inputs(m, branch_of(f, b));
    }
    while (m->work.count > 0)
        need_inputs(m, node_at(f, vec_pop(&m->work)));
}

static bool sweep(const marker *m, ref list)
{
    bool changed = false;
    EACH_NODE (n, m->f, list) {
        if (m->needed[ref_of(n)])
            continue;
        if (n->kind == NODE_LOCAL)
            erase_local(m->f, n);
        else
            erase_assign(m->f, n);
        changed = true;
    }
    return changed;
}

static bool run_func(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    find_effects(f->symbol.module);
    marker m = {f, heap_zeroed(h, f->next_ref, sizeof(bool)),
                .writes = heap_zeroed(h, f->locals ? f->next_ref : 0, sizeof(ref))};
    bool changed = false;
    if (m.needed && m.writes)
        mark(&m);
    if (m.needed && !heap_exhausted(h)) {
        EACH_BLOCK (b, f) {
            changed |= sweep(&m, b->phis);
            changed |= sweep(&m, b->node.first);
        }
        changed |= sweep(&m, f->locals);
    }
    heap_free(h, m.needed);
    heap_free(h, m.writes);
    vec_free(h, &m.work);
    return changed;
}

/* ---- Symbols ---- */

typedef struct {
    heap *heap;
    bool *kept; /* by id */
    VEC(const symbol *) work;
} keeper;

static void keep(keeper *k, const symbol *s)
{
    if (!k->kept[s->id]) {
        k->kept[s->id] = true;
        vec_push(k->heap, &k->work, s);
    }
}

static void keep_attrs(keeper *k, attr_fields fields, const stil_attr *attrs)
{
    for (size_t i = 0; i < fields.count; i++) {
        stil_symbols named = attr_symbols(fields.fields[i].kind, &attrs[i]);
        for (size_t n = 0; n < named.count; n++)
            keep(k, named.items[n]);
    }
}

static void keep_referents(keeper *k, const symbol *s)
{
    const stil_func *f = (const stil_func *)s;
    const stil_item *item = (const stil_item *)s;
    if (s->kind == NODE_ITEM)
        keep_attrs(k, item_attr_fields(item->desc), item->attrs);
    if (s->kind != NODE_FUNC)
        return;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            if (has_symbol(a))
                keep(k, a->spill->symbol);
            else if (attrs_of(a))
                keep_attrs(k, op_attr_fields(op_of(f, a)), attrs_of(a));
        }
    }
}

static bool run_module(stil_module *m, void *user)
{
    (void)user;
    keeper k = {&m->heap, .kept = heap_zeroed(&m->heap, m->num_symbols, sizeof(bool))};
    if (!k.kept)
        return false;
    bool exports_code = exports_a_function(m);
    EACH_SYMBOL (s, m)
        if (s->linkage == STIL_EXPORTED || s->kind == NODE_ITEM ||
            (!exports_code && s->kind == NODE_FUNC && s->linkage == STIL_INTERNAL))
            keep(&k, s);
    while (k.work.count > 0)
        keep_referents(&k, vec_pop(&k.work));
    EACH_SYMBOL (s, m)
        if (s->kind == NODE_FUNC && !k.kept[s->id])
            stil_invalidate(s, CHANGES_SHAPE);
    bool changed = !heap_exhausted(k.heap) && erase_symbols(m, k.kept);
    heap_free(k.heap, k.kept);
    vec_free(k.heap, &k.work);
    return changed;
}

const stil_pass dce_pass = {.name = "dce",
                            .summary = "remove unused assignments, phis, locals and symbols",
                            .invalidates = STIL_CODE_ANALYSES,
                            .run_func = run_func,
                            .run_module = run_module};

bool exports_a_function(const stil_module *m)
{
    EACH_SYMBOL (s, m)
        if (s->kind == NODE_FUNC && s->linkage == STIL_EXPORTED)
            return true;
    return false;
}
