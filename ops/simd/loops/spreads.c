/* spreads.c - finds how each var differs between lanes, and which statements need masks.
 *
 * An inner loop's phi is first taken to be like its start.  If its next value is not, the walk is
 * made again; a var only ever moves on towards VARYING, so that ends.
 */
#include "il/runs.h"
#include "ops/simd/loops/plan.h"

enum { LARGEST_STRIDE = 1 << 20 };

typedef struct {
    spread spread;
    int64_t stride;
} manner;

static const manner varying = {VARYING, 0};

static manner manner_of(const loop_plan *p, const node *var)
{
    return (manner){spread_of(p, var), spread_of(p, var) == LINEAR ? plan_of(p, var)->stride : 0};
}

static manner linear(int64_t stride)
{
    return stride > LARGEST_STRIDE || stride < -LARGEST_STRIDE
               ? varying
               : (manner){stride ? LINEAR : UNIFORM, stride};
}

static manner meet(manner a, manner b)
{
    return a.spread == UNSEEN                                                     ? b
           : b.spread == UNSEEN || (a.spread == b.spread && a.stride == b.stride) ? a
                                                                                  : varying;
}

/* ---- Vars ---- */

/* No operand is VARYING, and one is LINEAR. */
static manner manner_of_arithmetic(const loop_plan *p, node *a)
{
    const stil_func *f = p->f;
    const int64_t x = manner_of(p, operand(f, a, 0)).stride,
                  y = manner_of(p, operand(f, a, num_operands(a) - 1)).stride;
    affine form;
    if (x > LARGEST_STRIDE || x < -LARGEST_STRIDE || y > LARGEST_STRIDE || y < -LARGEST_STRIDE)
        return varying;
    if (affine_step(f, a, &form))
        return linear(form.scale).spread == VARYING
                   ? varying
                   : linear(form.scale * manner_of(p, form.var).stride);
    switch (role_of(f, a)) {
    case STIL_ROLE_ADD:
    case STIL_ROLE_ADD_PTR:
        return linear(x + y);
    case STIL_ROLE_SUB:
        return linear(x - y);
    case STIL_ROLE_NEG:
        return linear(-x);
    case STIL_ROLE_NARROW:
        return linear(x);
    case STIL_ROLE_WIDEN:
    case STIL_ROLE_UWIDEN:
        return can_assume(p, (assumption){FITS_ITS_TYPE, .a = a}) ? linear(x) : varying;
    default:
        return a->kind == NODE_COPY ? linear(x) : varying;
    }
}

static manner manner_of_assign(const loop_plan *p, node *a, bool is_masked_join)
{
    manner found = {UNSEEN, 0};
    spread widest = UNIFORM;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const manner own = manner_of(p, operand(p->f, a, i));
        found = meet(found, own);
        widest = own.spread > widest ? own.spread : widest;
    }
    if (a->kind == NODE_PHI)
        return is_masked_join ? varying : found;
    return widest == LINEAR ? manner_of_arithmetic(p, a) : (manner){widest, 0};
}

static bool settle(const loop_plan *p, const node *var, manner found)
{
    var_plan *own = plan_of(p, var);
    const manner old = manner_of(p, var), now = own->is_frozen ? varying : meet(old, found);
    own->spread = now.spread;
    own->stride = now.stride;
    return old.spread != UNSEEN && old.spread != now.spread;
}

static bool settle_block(const loop_plan *p, const block *b)
{
    const stil_func *f = p->f;
    const node *before = prev_of(f, &b->node);
    bool is_unsettled = false;
    EACH_NODE (phi, f, b == loop_head(f, p->loop) ? 0 : b->phis)
        is_unsettled |= settle(
            p, phi, manner_of_assign(p, phi, before && plan_of(p, before)->control == MASKED));
    EACH_NODE (a, f, b->node.first) {
        const manner found = manner_of_assign(p, a, false);
        is_unsettled |= settle(p, a, found);
        for (uint32_t i = 0; !a->type && i < num_results(a); i++)
            is_unsettled |= settle(p, result(f, a, i), found);
    }
    return is_unsettled;
}

/* ---- Statements ---- */

static void freeze_exports(const loop_plan *p, const node *loop)
{
    ref_vec exports = {0};
    list_exports(p->f, run_of(p->f, loop), false, &exports);
    for (uint32_t i = 0; i < exports.count; i++)
        if (lies_within(p, node_at(p->f, exports.at[i])))
            plan_of(p, node_at(p->f, exports.at[i]))->is_frozen = true;
    vec_free(heap_of(p->f), &exports);
}

/* Returns whether it has become masked. */
static bool settle_control(const loop_plan *p, const node *stmt)
{
    var_plan *own = plan_of(p, stmt);
    const bool differs = stmt->arity && spread_of(p, cond_of(p->f, stmt)) > UNIFORM;
    if (own->control != KEPT || stmt == p->loop ||
        !(differs || own->is_targeted || own->is_left_early ||
          (stmt->kind == NODE_WHILE && own->is_masked)))
        return false;
    own->control = MASKED;
    if (stmt->kind == NODE_WHILE)
        freeze_exports(p, stmt);
    return true;
}

/* Returns whether something has changed that earlier code may depend on. */
static bool settle_all(const loop_plan *p)
{
    bool is_unsettled = false, is_masked = false;
    EACH_PLANNED_STMT (w, p) {
        var_plan *own = plan_of(p, w.at);
        if (w.at->kind == NODE_BLOCK) {
            own->is_masked = is_masked;
            is_unsettled |= settle_block(p, (const block *)w.at);
        } else if (w.at->kind == NODE_SEQ) {
            const node *stmt = parent_of(p->f, w.at);
            is_masked |=
                !w.leaving && stmt->kind != NODE_SCOPE && plan_of(p, stmt)->control == MASKED;
        } else if (!w.leaving) {
            own->is_masked = is_masked;
            settle_control(p, w.at);
        } else {
            is_unsettled |= settle_control(p, w.at);
            is_masked = own->is_masked || own->is_left_early;
            EACH_NODE (phi, p->f,
                       w.at->kind == NODE_WHILE && w.at != p->loop ? loop_head(p->f, w.at)->phis
                                                                   : 0)
                is_unsettled |= settle(p, phi, manner_of_assign(p, phi, false));
        }
    }
    return is_unsettled;
}

/* ---- What must go in lanes ---- */

static bool takes_any_type(const stil_op_desc *op)
{
    for (unsigned i = 0; i < op->num_operands; i++)
        if (op->operands[i].kind == STIL_TYPE_ANY)
            return true;
    return false;
}

static bool is_own_lane(const loop_plan *p, const node *a)
{
    const stock_id family = family_at(a);
    return p->fixed_lanes && (family == STOCK_lane_at || family == STOCK_with_lane_at) &&
           operand(p->f, a, num_operands(a) - 1) == p->count.counter.phi &&
           count_lanes(p->f, operand(p->f, a, 0)) == p->fixed_lanes &&
           (family == STOCK_lane_at ? !lies_within(p, operand(p->f, a, 0))
                                    : plan_of(p, operand(p->f, a, 0))->carrying == CARRIES_LANES);
}

static bool check_varying(loop_plan *p, const node *a)
{
    const stil_func *f = p->f;
    const stil_role role = role_of(f, a);
    const node *value = role == STIL_ROLE_STORE ? operand(f, a, 1) : a;
    if (plan_of(p, a)->carrying || is_own_lane(p, a) ||
        (role == STIL_ROLE_ADD_PTR && !plan_of(p, a)->is_frozen))
        return true;
    if (value->type == STIL_TYPE_PTR)
        return refuse_loop(
            p, a, "a pointer differs between rounds other than by an offset; use an index instead");
    p->may_work_later = il_of(f)->parent != NULL;
    if (a->kind == NODE_CALL)
        return refuse_loop(p, a, "it calls @%s; have that inlined, or make it an operator",
                           a->spill->symbol->notes.name);
    if ((value->type && !is_lane_kind(value->type)) || a->kind == NODE_ELEMENT)
        return refuse_loop(p, a, "no lane can hold a %s; use its parts instead",
                           type_of(f, a->kind == NODE_ELEMENT ? operand(f, a, 0) : value)->name);
    if (a->kind == NODE_OP && !(is_access(f, a) && family_at(a) != NOT_STOCK) &&
        role != STIL_ROLE_SELECT && (!can_go_by_lanes(op_of(f, a)) || takes_any_type(op_of(f, a))))
        return refuse_loop(p, a, "%s %s; lower it first, or move it out of the loop",
                           op_of(f, a)->name,
                           num_results(a) ? "is no pure operator of numbers" : "has no result");
    p->may_work_later = false;
    return true;
}

static bool assume_no_exit(loop_plan *p, assumption made)
{
    return assume(p, made) ||
           refuse_loop(p, made.a,
                       "it can be left early, by a test that is not of counters and of values from "
                       "outside; "
                       "make the test before the loop, or let the loop run to its end");
}

bool plan_spreads(loop_plan *p)
{
    while (settle_all(p) && is_func_ok(p->f))
        continue;
    EACH_PLANNED (a, p) {
        const stil_role role = role_of(p->f, a);
        if (role == STIL_ROLE_CHECK_BOUNDS) {
            plan_of(p, a)->is_skipped = true;
            if (!assume_no_exit(p, (assumption){PASSES_CHECK, .a = a}))
                return false;
        } else if (spread_of(p, a) == LINEAR &&
                   (role == STIL_ROLE_WIDEN || role == STIL_ROLE_UWIDEN)) {
            assume(p, (assumption){FITS_ITS_TYPE, .a = a});
        } else if (spread_of(p, a) == VARYING && !check_varying(p, a)) {
            return false;
        }
    }
    EACH_PLANNED_STMT (w, p)
        if (w.at->kind == NODE_IF && !w.leaving && plan_of(p, w.at)->control == ASSUMED &&
            !assume_no_exit(p, (assumption){TAKES_ARM, .a = w.at}))
            return false;
    return is_func_ok(p->f);
}
