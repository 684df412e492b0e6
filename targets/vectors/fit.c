/* fit.c - takes each function that has vectors through the steps of fitting. */
#include "targets/vectors/fit.h"

#include "ops/simd/loops/vectorize.h"
#include "passes/stock.h"
#include "targets/vectors/fitter.h"

vector_operation vector_operation_of(const stil_func *f, const node *a)
{
    uint32_t first = a->op == STOCK_scatter ? 2 : 0;
    while (first < num_operands(a) && !is_vector(type_of(f, operand(f, a, first))))
        first++;
    const stil_type *from = type_of(f, first < num_operands(a) ? operand(f, a, first) : a);
    vector_operation op = {family_of((stock_id)a->op), from, .to = a->type ? type_of(f, a) : from};
    op.has_scalar_count = is_shift(op.family) && !is_vector(type_of(f, operand(f, a, 1)));
    if ((op.family == STOCK_uwiden && is_mask(op.from)) ||
        (op.family == STOCK_narrow && is_mask(op.to)))
        op.family = STOCK_reinterpret;
    return op;
}

static bool has_vectors(const stil_func *f)
{
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r))
        if (is_var(node_at(f, r)) && is_vector(type_of(f, node_at(f, r))))
            return true;
    return false;
}

static bool fit_func(stil_func *f, void *target)
{
    fitter t = {f, target, .num_stock_ops = num_leading_stock_ops(il_of(f))};
    if (!has_vectors(f))
        return false;
    if (t.num_stock_ops == NUM_STOCK_OPS) {
        t.has_changed = widen_lane_loops(f);
        t.has_changed |= approximate_math(f, t.target->has_fma);
    }
    walk_to_fit(&t, &widening_masks);
    walk_to_fit(&t, &splitting);
    vec_free(heap_of(f), &t.vars);
    vec_free(heap_of(f), &t.pieces);
    vec_free(heap_of(f), &t.phis);
    vec_free(heap_of(f), &t.leftovers);
    /* Splats and slices have been made at each use. */
    if (t.has_changed)
        run_passes_on(f, (const stil_pass *[]){&gvn_pass, &dce_code_pass,
                                               spares_size(f->symbol.module) ? NULL : &licm_pass,
                                               NULL});
    return t.has_changed;
}

/* The module is a back end's own, in SSA form, and its IL begins as `base` does.  Returns whether
 * it is free of diagnostics. */
static bool fit_vectors(stil_module *m, const vector_target *target)
{
    const stil_pass pass = {"fit-vectors", .invalidates = CHANGES_SHAPE, .run_func = fit_func,
                            .user = (void *)target, .concurrent = true};
    return m->has_vectors ? stil_run_passes(m, (const stil_pass *[]){&pass}, 1, NULL) : stil_ok(m);
}

bool finish_for_target(const stil_module *original, stil_module *m, bool optimizes,
                       const vector_target *target)
{
    if (!target)
        return stil_ok(m);
    if (target->unit && !stil_annotation(m, UNIT_ANNOTATION))
        stil_annotate(m, UNIT_ANNOTATION, target->unit->name);
    /* -O has left a loop that has [vectorize] to be decided now that it is lowered. */
    const bool decides = original->awaits_target && original->il->parent && demands_vectors(m);
    if (optimizes || decides)
        stil_optimize(m, NULL);
    else if (target->unit && original->awaits_target)
        stil_run_passes(m, stil_stock_vector_passes(), 1, NULL);
    if (decides)
        stil_run_passes(m, (const stil_pass *[]){&unmet_demands_pass}, 1, NULL);
    return fit_vectors(m, target);
}
