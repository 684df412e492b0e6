/* dce.c - marking what is needed, from effects and from exports, and erasing the rest. */
#include "passes/scalar/dce.h"

#include "il/analysis/effects.h"
#include "il/analysis/summary.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/module/symbol.h"
#include "il/tree.h"
#include "il/types/descriptors.h"
#include "passes/stock.h"

/* ---- Within a function ---- */

/* One walk goes backwards, so that it meets most uses before their definitions.  What it has passed
 * without finding a need is in doubt, until a back edge or a local shows one. */
enum { UNSEEN, NEEDED, IN_DOUBT };

typedef struct {
    stil_func *f;
    uint8_t *states; /* by ref: of an assignment or a local */
    ref *writes;     /* by ref: a local's first write, and each write's next */
    ref_vec blocks, doubted, revived;
} marker;

static void need(marker *m, ref r)
{
    if (m->states[r] == IN_DOUBT)
        vec_push(heap_of(m->f), &m->revived, r);
    m->states[r] = NEEDED;
}

static void need_inputs(marker *m, const node *n)
{
    EACH_SLOT (slot, n) {
        const node *var = var_in(m->f, slot);
        need(m, var->kind == NODE_RESULT ? var->parent : *slot);
    }
    if (n->kind == NODE_GET_LOCAL)
        need(m, n->operands[1]);
}

static void doubt(marker *m, const node *n)
{
    m->states[ref_of(n)] = IN_DOUBT;
    vec_push(heap_of(m->f), &m->doubted, ref_of(n));
    if (n->kind == NODE_SET_LOCAL) {
        m->writes[ref_of(n)] = m->writes[n->operands[1]];
        m->writes[n->operands[1]] = ref_of(n);
    }
}

static void mark_list(marker *m, ref head)
{
    const stil_func *f = m->f;
    for (ref r = head ? node_at(f, head)->prev : 0; r;) {
        const node *a = node_at(f, r);
        if (m->states[r] == NEEDED || (a->kind != NODE_SET_LOCAL && !is_removable(f, a)))
            need_inputs(m, a);
        else
            doubt(m, a);
        r = r == head ? 0 : a->prev;
    }
}

/* Every node passes through here, so what it calls is inlined. */
__attribute__((flatten)) static void mark(marker *m)
{
    const stil_func *f = m->f;
    EACH_NODE (local, f, f->locals)
        doubt(m, local);
    EACH_BLOCK (b, f)
        vec_push(heap_of(f), &m->blocks, ref_of(b));
    while (m->blocks.count > 0) {
        const block *b = block_at(f, vec_pop(&m->blocks));
        prefetch_pages_on(b, -AHEAD);
        const node *branch = b->node.arity ? NULL : branch_of(f, b);
        need_inputs(m, branch ? branch : &b->node);
        mark_list(m, b->node.first);
        mark_list(m, b->phis);
    }
    /* First in, first out, so that what comes next is known, and the waits for memory overlap. */
    for (uint32_t i = 0; i < m->revived.count; i++) {
        const node *n = listed_node(f, &m->revived, i);
        need_inputs(m, n);
        for (ref r = n->kind == NODE_LOCAL ? m->writes[ref_of(n)] : 0; r; r = m->writes[r])
            need(m, r);
    }
}

static bool sweep(const marker *m)
{
    bool changed = false;
    for (uint32_t i = 0; i < m->doubted.count; i++) {
        node *n = node_at(m->f, m->doubted.at[i]);
        if (m->states[m->doubted.at[i]] == NEEDED)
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
    marker m = {f, heap_zeroed(h, f->next_ref, 1),
                .writes = f->locals ? heap_zeroed(h, f->next_ref, sizeof(ref)) : NULL};
    if (m.states && (m.writes || !f->locals))
        mark(&m);
    bool changed = !heap_exhausted(h) && sweep(&m);
    heap_free(h, m.states);
    heap_free(h, m.writes);
    vec_free(h, &m.blocks);
    vec_free(h, &m.doubted);
    vec_free(h, &m.revived);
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

static void keep_referents(keeper *k, const symbol *s)
{
    const stil_item *item = (const stil_item *)s;
    for (size_t i = 0; s->kind == NODE_ITEM && i < item->desc->num_attrs; i++) {
        stil_symbols named = attr_symbols(item->desc->attrs[i].kind, &item->attrs[i]);
        for (size_t n = 0; n < named.count; n++)
            keep(k, named.items[n]);
    }
    if (s->kind != NODE_FUNC)
        return;
    const func_summary *own = summary_of((stil_func *)s);
    for (uint32_t i = 0; i < own->callees.count; i++)
        keep(k, &own->callees.at[i]->symbol);
    for (uint32_t i = 0; i < own->others.count; i++)
        keep(k, own->others.at[i]);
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
            (!exports_code && is_own_func(s)))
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
                            .invalidates = CHANGES_CODE,
                            .run_func = run_func,
                            .run_module = run_module,
                            .concurrent = true};

const stil_pass dce_code_pass = {
    .name = "dce", .invalidates = CHANGES_CODE, .run_func = run_func, .concurrent = true};

bool exports_a_function(const stil_module *m)
{
    EACH_SYMBOL (s, m)
        if (s->kind == NODE_FUNC && s->linkage == STIL_EXPORTED)
            return true;
    return false;
}
