/* summary.c - one walk for a function's size, its own effects, and the symbols that it names. */
#include "il/analysis/summary.h"

#include "il/rhs.h"
#include "il/tree.h"
#include "il/types/descriptors.h"

static void name_symbol(stil_func *f, const symbol *s)
{
    if (!f->summary.others.count || vec_top(&f->summary.others) != s)
        vec_push(heap_of(f), &f->summary.others, s);
}

static void note_symbols(stil_func *f, const node *a)
{
    if (a->kind == NODE_CALL) {
        vec_push(heap_of(f), &f->summary.callees, (stil_func *)a->spill->symbol);
    } else if (has_symbol(a)) {
        name_symbol(f, a->spill->symbol);
    } else if (attrs_of(a)) {
        const stil_op_desc *op = op_of(f, a);
        for (uint32_t i = 0; i < num_bodies(f, a); i++)
            vec_push(heap_of(f), &f->summary.callees, body_at(f, a, i));
        for (size_t i = 0; i < plain_attr_fields(op).count; i++) {
            stil_symbols named = attr_symbols(op->attrs[i].kind, &attrs_of(a)[i]);
            for (size_t k = 0; k < named.count; k++)
                name_symbol(f, named.items[k]);
        }
    }
}

const func_summary *summary_of(stil_func *f)
{
    func_summary *s = &f->summary;
    if (s->is_current)
        return s;
    size_t size = stil_num_params(f) / 8;
    stil_traits effects = STIL_PURE;
    s->callees.count = s->others.count = 0;
    EACH_NODE (local, f, f->locals)
        size++;
    EACH_BLOCK (b, f) {
        size++;
        if (b->node.op == STIL_EXIT_TRAP || (b->num_preds > 1 && loop_headed_by(f, b)))
            effects |= STIL_MAY_TRAP;
        EACH_NODE (phi, f, b->phis)
            size++;
        EACH_NODE (a, f, b->node.first) {
            size++;
            if (num_bodies(f, a))
                effects |= stil_op_traits(op_of(f, a));
            else if (a->kind != NODE_CALL && !has_local(a))
                effects |= traits_of(f, a);
            if (a->arity == SPILLED) {
                size += a->spill->count / 8;
                note_symbols(f, a);
            }
        }
    }
    s->size = size;
    s->effects = effects & ~(stil_traits)STIL_COMMUTATIVE;
    s->is_current = true;
    return s;
}
