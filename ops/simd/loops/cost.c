/* cost.c - chooses the number of lanes, and guesses what they gain.  A cost is in plain
 * instructions. */
#include <math.h>
#include <stdlib.h>

#include "il/analysis/memory/extents.h"
#include "il/notes.h"
#include "ops/simd/loops/plan.h"

enum {
    INNER_ROUNDS = 8,
    OF_BRANCH = 3,
    OF_LIBRARY_CALL = 30,
    OF_POLYNOMIAL = 25,
    OF_MOVING_LANE = 2,
    OF_WAITING_FOR_SUM = 9
};

/* The size of the lanes that its work is done in; 0 if it has none. */
static uint32_t working_size(const loop_plan *p, const node *a)
{
    const stil_role role = role_of(p->f, a);
    const var_plan *own = plan_of(p, a);
    if (own->spread != VARYING || own->is_skipped || own->is_free || role == STIL_ROLE_ADD_PTR ||
        role == STIL_ROLE_WIDEN || role == STIL_ROLE_UWIDEN ||
        !(a->kind == NODE_PHI || a->kind == NODE_OP))
        return 0;
    if (is_access(p->f, a))
        return size_moved_by(p->f, a);
    if (a->type == STIL_TYPE_I32 && is_narrow_lane(own->lane))
        return lane_size(own->lane);
    if (!own->chain && own->family != NOT_STOCK && a->kind == NODE_OP)
        return 2;
    uint32_t size = a->type && a->type <= STIL_TYPE_F64 ? lane_size(a->type) : 1;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const uint32_t type = operand(p->f, a, i)->type;
        size = type <= STIL_TYPE_F64 && lane_size(type) > size ? lane_size(type) : size;
    }
    return size;
}

static float scalar_cost(const node *a)
{
    const stock_id family = family_at(a);
    if (a->kind != NODE_OP || family == STOCK_add_ptr)
        return 0;
    if (family >= STOCK_sin_f32 && family < STOCK_fma_f32)
        return OF_LIBRARY_CALL;
    return family == NOT_STOCK || (family >= STOCK_div_i32 && family <= STOCK_urem_i32) ||
                   family == STOCK_div_f32 || family == STOCK_sqrt_f32
               ? 4
               : 1;
}

/* Whether most targets would do it one lane after another. */
static bool goes_lane_by_lane(const loop_plan *p, const node *a)
{
    const stock_id family = family_at(a);
    if (is_shift(family) || family == STOCK_rotl_i32 || family == STOCK_rotr_i32)
        return spread_of(p, operand(p->f, a, 1)) != UNIFORM && !p->unit->shifts_each_lane;
    if (family >= STOCK_sin_f32 && family <= STOCK_fma_f32)
        return family == STOCK_fma_f32 ? !p->unit->has_fma : !may_be_approximated(p->f, a);
    const bool converts = a->kind == NODE_OP && num_operands(a) == 1 && family >= STOCK_add_f32 &&
                          role_of(p->f, a) != STIL_ROLE_SAME_BITS;
    return family == STOCK_clz_i32 || family == STOCK_ctz_i32 ||
           (family != NOT_STOCK && !a->type) || family == STOCK_f32_to_u32_sat ||
           family == STOCK_f64_to_u32_sat ||
           (converts && (a->type == STIL_TYPE_I64 || operand(p->f, a, 0)->type == STIL_TYPE_I64));
}

static float cost_of_access(const loop_plan *p, const node *a, float lanes, float registers)
{
    const var_plan *address = plan_of(p, operand(p->f, a, 0));
    const int64_t size = size_moved_by(p->f, a), step = llabs(address->stride);
    const bool is_masked = plan_of(p, parent_of(p->f, a))->is_masked;
    const uint32_t least = p->unit->least_masked_lane;
    if (address->spread == LINEAR && step == size && (!is_masked || (least && size >= least)))
        return registers * (float)(1 + is_masked + (address->stride < 0));
    if (address->spread == LINEAR && a->type && !is_masked && step % size == 0 && step <= 4 * size)
        return registers * 2 * (float)step / (float)size;
    return lanes * (float)(OF_MOVING_LANE + (address->spread == VARYING) + 3 * is_masked);
}

static float vector_cost(const loop_plan *p, const node *a, uint32_t lanes)
{
    const uint32_t size = working_size(p, a);
    const float registers =
        lanes * size > p->unit->bytes ? (float)(lanes * size) / (float)p->unit->bytes : 1;
    const stock_id family = family_at(a);
    if (plan_of(p, a)->carrying == CARRIES_ORDERED)
        return (float)lanes * 2;
    if (!size)
        return plan_of(p, a)->is_skipped ? 0 : scalar_cost(a) / 2;
    if (is_access(p->f, a))
        return cost_of_access(p, a, (float)lanes, registers);
    if (goes_lane_by_lane(p, a))
        return (float)lanes * (scalar_cost(a) + 2 * OF_MOVING_LANE);
    const bool is_wide_product =
        a->type == STIL_TYPE_I64 && family >= STOCK_mul_i32 && family <= STOCK_urem_i32;
    return registers * (a->kind == NODE_PHI ? 1
                        : scalar_cost(a) == OF_LIBRARY_CALL
                            ? OF_POLYNOMIAL
                            : scalar_cost(a) * (is_wide_product ? 6.0F : 1));
}

static float gain_with(const loop_plan *p, uint32_t lanes)
{
    float scalar = 0, vector = 0, weight = 1, share = 1; /* of the rounds that come to a place */
    EACH_PLANNED_STMT (w, p) {
        const bool is_masked = is_compound(w.at) && plan_of(p, w.at)->control == MASKED;
        if (is_compound(w.at) && !w.leaving) {
            scalar += weight * share * (float)(is_masked ? OF_BRANCH : 1);
            vector += weight * (float)(is_masked ? 2 : plan_of(p, w.at)->control == KEPT);
        }
        if (w.at->kind == NODE_WHILE && w.at != p->loop)
            weight = w.leaving ? weight / INNER_ROUNDS : weight * INNER_ROUNDS;
        /* Some lanes of a masked loop are idle. */
        if (is_masked && w.at->kind != NODE_SCOPE)
            share = w.leaving ? share / 0.625F : share * 0.625F;
        for (int are_phis = 0; w.at->kind == NODE_BLOCK && are_phis < 2; are_phis++) {
            EACH_NODE (a, p->f, are_phis ? ((const block *)w.at)->phis : w.at->first) {
                scalar += weight * share * scalar_cost(a) / (spread_of(p, a) == VARYING ? 1.0F : 2);
                vector += weight * vector_cost(p, a, lanes);
            }
        }
    }
    scalar *= (float)lanes;
    const float waiting = p->has_ordered ? (float)lanes * OF_WAITING_FOR_SUM : 0;
    return fmaxf(scalar, waiting) / fmaxf(vector, waiting);
}

/* A gather scales its own indices, and the new loop has a test of its own. */
static void find_free_code(const loop_plan *p)
{
    plan_of(p, cond_of(p->f, p->loop))->is_free = cond_of(p->f, p->loop)->uses == 1;
    EACH_PLANNED (a, p) {
        affine form;
        const node *offset = role_of(p->f, a) == STIL_ROLE_ADD_PTR ? operand(p->f, a, 1) : NULL;
        for (; offset && offset->uses == 1 && lies_within(p, offset) &&
               affine_step(p->f, offset, &form);
             offset = form.var)
            plan_of(p, offset)->is_free = true;
    }
}

/* Work that waits on itself from round to round leaves the processor idle, unless there is more of
 * it side by side.  That takes registers. */
static uint32_t times_to_repeat(const loop_plan *p)
{
    uint32_t operations = 0, phis = 0;
    EACH_PLANNED (a, p) {
        const bool is_carried =
            a->kind == NODE_PHI && loop_headed_by(p->f, block_at(p->f, a->parent));
        phis += working_size(p, a) && (is_carried || plan_of(p, a)->is_frozen);
        operations += working_size(p, a) ? (uint32_t)vector_cost(p, a, p->lanes) : 0;
    }
    if (p->has_ordered || phis > 4)
        return 1;
    if (p->has_inner_loop)
        return phis <= 2 ? 4 : 2;
    return phis && phis <= 2 && operations <= 16 ? 4 : operations <= 12 ? 2 : 1;
}

/* Only where masks cost nothing, as on the processors that have them for bytes.  What is updated in
 * place may soon be read again, and a load must then wait for a masked store to finish. */
static bool can_mask_rest(const loop_plan *p)
{
    EACH_PLANNED (a, p) {
        const var_plan *address = is_access(p->f, a) ? plan_of(p, operand(p->f, a, 0)) : NULL;
        if (address && !a->type && operand(p->f, a, 0)->uses > 1)
            return false;
        if (plan_of(p, a)->carrying == CARRIES_LAST ||
            (!address && working_size(p, a) && goes_lane_by_lane(p, a)) ||
            (address && address->spread != UNIFORM &&
             (address->spread != LINEAR || address->stride != size_moved_by(p->f, a))))
            return false;
    }
    return p->unit->least_masked_lane == 1 && !p->has_inner_loop && !p->has_ordered;
}

void plan_lanes(loop_plan *p)
{
    const uint32_t most = p->lanes;
    uint32_t widest = 1;
    uint64_t trips = UINT64_MAX;
    find_free_code(p);
    EACH_PLANNED (a, p)
        widest = working_size(p, a) > widest ? working_size(p, a) : widest;
    known_trips(&p->count, &trips);
    p->lanes = p->unit->bytes / widest;
    while (p->lanes > 2 && (p->lanes > most || p->lanes > trips))
        p->lanes /= 2;
    p->copies = times_to_repeat(p);
    while (p->copies > 1 && ((uint64_t)p->lanes * p->copies > trips ||
                             (p->has_inner_loop && p->lanes * p->copies > most)))
        p->copies /= 2;
    p->masks_rest = can_mask_rest(p);
    p->gain = trips < p->lanes ? 0 : gain_with(p, p->lanes);
    /* Copies would go through an inner loop one after the other, and so are made one wide vector.
     */
    if (p->has_inner_loop) {
        p->lanes *= p->copies;
        p->copies = 1;
    }
}
