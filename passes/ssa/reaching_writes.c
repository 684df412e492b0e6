/* reaching_writes.c - finds which writes each read of a local may see.  It runs SSA construction
 * with the writes themselves as values, records the phis as merges, and erases them. */
#include "passes/ssa/reaching_writes.h"

#include "builders/ssa/construct.h"
#include "il/analysis/cache.h"
#include "il/edit/erase.h"
#include "il/handle.h"
#include "il/tree.h"

static void visit(ssa *s, node *a, void *with)
{
    reaching *r = with;
    const node *local = local_of(func_of(a), a);
    const node *seen = a->kind == NODE_GET_LOCAL ? ssa_get(s, local) : NULL;
    if (seen)
        r->origins.at[ref_of(a)] = ref_of(seen);
    else if (a->kind == NODE_SET_LOCAL)
        ssa_set(s, local, a);
}

typedef struct {
    stil_func *f;
    reaching *r;
    ref first_phi;
    index_vec merge_of; /* by ref less `first_phi`: its index plus one */
    ref_vec phis;       /* by index */
} extractor;

/* Merges are numbered as reads lead to them, which also tells each its local. */
static origin origin_of(extractor *x, ref seen, ref local)
{
    const node *value = resolve(x->f, node_at(x->f, seen));
    if (value->kind != NODE_PHI)
        return value->kind == NODE_SET_LOCAL ? ref_of(value) : INITIAL_VALUE;
    uint32_t *known = &x->merge_of.at[ref_of(value) - x->first_phi];
    if (!*known && vec_push(heap_of(x->f), &x->phis, ref_of(value)) &&
        vec_push(heap_of(x->f), &x->r->merges, (merge){.block = value->parent, .local = local}))
        *known = x->r->merges.count;
    return *known ? MERGED + *known - 1 : INITIAL_VALUE;
}

static void extract(extractor *x)
{
    stil_func *f = x->f;
    reaching *r = x->r;
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            if (a->kind == NODE_GET_LOCAL)
                r->origins.at[ref_of(a)] = origin_of(x, r->origins.at[ref_of(a)], a->operands[1]);
    for (uint32_t i = 0; i < r->merges.count; i++) {
        const node *phi = node_at(f, x->phis.at[i]);
        r->merges.at[i].first = r->inputs.count;
        r->merges.at[i].count = num_operands(phi);
        for (uint32_t k = 0; k < num_operands(phi); k++) {
            origin input = origin_of(x, operands_of(phi)[k], r->merges.at[i].local);
            vec_push(heap_of(f), &r->inputs, input);
        }
    }
}

static bool compute(stil_func *f, void *result)
{
    heap *h = heap_of(f);
    extractor x = {.f = f, .r = result, .first_phi = f->next_ref};
    if (!vec_resize(h, &x.r->origins, f->next_ref) || !f->locals)
        return !heap_exhausted(h);
    ssa_walk(f, SSA_DRY, visit, x.r);
    if (vec_resize(h, &x.merge_of, f->next_ref - x.first_phi) && !heap_exhausted(h))
        extract(&x);
    EACH_BLOCK (b, f)
        EACH_NODE (phi, f, b->phis)
            if (ref_of(phi) >= x.first_phi)
                erase_assign(f, phi);
    vec_free(h, &x.merge_of);
    vec_free(h, &x.phis);
    return !heap_exhausted(h);
}

static void release(heap *h, void *result)
{
    reaching *r = result;
    vec_free(h, &r->origins);
    vec_free(h, &r->merges);
    vec_free(h, &r->inputs);
    vec_free(h, &r->stack);
}

reaching *reaching_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_REACHING_WRITES, sizeof(reaching), compute, release});
}

size_t stil_reaching_writes(const stil_assign *read, stil_assign **writes, size_t room)
{
    stil_func *f = stil_func_of(read);
    reaching *r = stil_rhs_kind_of(read) == STIL_RHS_GET_LOCAL ? reaching_of(f) : NULL;
    if (!r || stil_id(read) >= r->origins.count ||
        !vec_push(heap_of(f), &r->stack, r->origins.at[stil_id(read)]))
        return 0;
    size_t count = 0;
    r->searches++;
    while (r->stack.count > 0) {
        origin o = vec_pop(&r->stack);
        merge *m = o & MERGED ? &r->merges.at[o - MERGED] : NULL;
        uint32_t *seen = m ? &m->seen : &r->origins.at[o];
        if (*seen == r->searches)
            continue;
        *seen = r->searches;
        if (m)
            vec_extend(heap_of(f), &r->stack, r->inputs.at + m->first, m->count);
        else if (count++ < room && writes)
            writes[count - 1] = assign_handle(node_or_null(f, o));
    }
    return count;
}
