/* expand.c - says each operation on vectors that a target may lack in terms of simpler ones.
 *
 * No expansion may lead back to itself.  What has none goes lane by lane.
 */
#include "il/literal.h"
#include "targets/vectors/division.h"
#include "targets/vectors/fitter.h"

/* An operation that is being expanded. */
typedef struct {
    fitter *t;
    spot at;
    node *a, *x, *y;
    stock_id family;
    const stil_type *from, *to;
    unsigned width; /* of a lane of `from`, in bits */
} job;

static int64_t sign_bit(const job *j)
{
    return wrapped_to_lane(j->from->lane, UINT64_C(1) << (j->width - 1));
}

static node *number(const job *j, node *like, int64_t value)
{
    return number_like(j->at.f, like, value);
}

static node *filled(const job *j, node *like, int64_t value)
{
    return like ? splat_to(j->at, lane_of(j->at.f, like), count_lanes(j->at.f, like),
                           number(j, like, value))
                : NULL;
}

static node *signs_of(const job *j, node *x)
{
    return test_lanes(j->at, STOCK_gt_i32, number(j, x, 0), x);
}

/* ---- Integers ---- */

static node *compare_integers(const job *j)
{
    const spot at = j->at;
    switch (j->family) {
    case STOCK_eq_i32:
    case STOCK_gt_i32:
        return NULL;
    case STOCK_lt_i32:
        return test_lanes(at, STOCK_gt_i32, j->y, j->x);
    case STOCK_ne_i32:
        return OPERATE(at, not_i32, test_lanes(at, STOCK_eq_i32, j->x, j->y));
    case STOCK_le_i32:
        return OPERATE(at, not_i32, test_lanes(at, STOCK_gt_i32, j->x, j->y));
    case STOCK_ge_i32:
        return OPERATE(at, not_i32, test_lanes(at, STOCK_gt_i32, j->y, j->x));
    default: {
        node *x = OPERATE_WITH(at, xor_i32, j->x, sign_bit(j));
        return test_lanes(at, (stock_id)(j->family - STOCK_ult_i32 + STOCK_lt_i32), x,
                          OPERATE_WITH(at, xor_i32, j->y, sign_bit(j)));
    }
    }
}

static node *first_if(const job *j, stock_id test)
{
    return OPERATE(j->at, blend_bits, j->x, j->y, test_lanes(j->at, test, j->x, j->y));
}

/* It has wrapped where the result lies on the wrong side of the first operand. */
static node *saturate(const job *j, bool adds)
{
    const spot at = j->at;
    node *sum = add_member(at, adds ? STOCK_add_i32 : STOCK_sub_i32, NODES(j->x, j->y));
    node *falls = adds ? signs_of(j, j->y) : test_lanes(at, STOCK_gt_i32, j->y, number(j, j->y, 0));
    node *wraps = OPERATE(at, xor_i32, falls, test_lanes(at, STOCK_gt_i32, j->x, sum));
    return OPERATE(at, blend_bits, OPERATE_WITH(at, xor_i32, falls, ~sign_bit(j)), sum, wraps);
}

static node *count_ones(const job *j)
{
    static const uint64_t alternate[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                         0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0xffffffff};
    node *x = j->x;
    for (unsigned i = 0; 1U << i < j->width; i++) {
        node *low = OPERATE_WITH(j->at, and_i32, x, (int64_t)alternate[i]);
        node *high = OPERATE_WITH(j->at, ushr_i32, x, 1 << i);
        x = OPERATE(j->at, add_i32, low, OPERATE_WITH(j->at, and_i32, high, (int64_t)alternate[i]));
    }
    return x;
}

static node *product_in(const job *j, stil_type_kind lane, bool is_signed)
{
    node *x = resize_lanes(j->at, j->x, lane, is_signed);
    return OPERATE(j->at, mul_i32, x, resize_lanes(j->at, j->y, lane, is_signed));
}

/* From the four products of their halves.  A negative factor has counted as 2^64 more. */
static node *high_half_of_64(const job *j, bool is_signed)
{
    const spot at = j->at;
    node *halves[2][2], *carry = NULL, *high = NULL;
    for (size_t i = 0; i < 2; i++) {
        halves[i][0] = OPERATE_WITH(at, and_i32, i ? j->y : j->x, UINT32_MAX);
        halves[i][1] = OPERATE_WITH(at, ushr_i32, i ? j->y : j->x, 32);
    }
    carry = OPERATE_WITH(at, ushr_i32, OPERATE(at, mul_i32, halves[0][0], halves[1][0]), 32);
    high = OPERATE(at, mul_i32, halves[0][1], halves[1][1]);
    for (size_t i = 0; i < 2; i++) {
        node *middle =
            OPERATE(at, add_i32, carry, OPERATE(at, mul_i32, halves[0][i], halves[1][1 - i]));
        high = OPERATE(at, add_i32, high, OPERATE_WITH(at, ushr_i32, middle, 32));
        carry = OPERATE_WITH(at, and_i32, middle, UINT32_MAX);
        if (is_signed)
            high = OPERATE(at, sub_i32, high,
                           OPERATE(at, and_i32, signs_of(j, i ? j->y : j->x), i ? j->x : j->y));
    }
    return high;
}

static node *high_half(const job *j, bool is_signed)
{
    if (j->width == 64)
        return high_half_of_64(j, is_signed);
    node *whole = product_in(j, integer_lane(j->width / 4), is_signed);
    return resize_lanes(j->at, OPERATE_WITH(j->at, ushr_i32, whole, j->width), j->from->lane,
                        false);
}

static node *clamp_and_narrow(const job *j, node *x, stil_type_kind lane, bool is_signed)
{
    const int64_t count = lane == STIL_TYPE_I32   ? INT64_C(1) << 32
                          : lane == STIL_TYPE_I16 ? 1 << 16
                                                  : 1 << 8;
    x = OPERATE_WITH(j->at, max_i32, x, is_signed ? -count / 2 : 0);
    return resize_lanes(j->at, OPERATE_WITH(j->at, min_i32, x, (is_signed ? count / 2 : count) - 1),
                        lane, false);
}

static node *multiply_pairs(const job *j)
{
    const spot at = j->at;
    node *products = product_in(j, STIL_TYPE_I32, true);
    if (j->family == STOCK_mul_q15)
        return clamp_and_narrow(
            j, OPERATE_WITH(at, shr_i32, OPERATE_WITH(at, add_i32, products, 1 << 14), 15),
            STIL_TYPE_I16, true);
    node *even = every_nth_lane(at, products, 0, 2, j->to->num_lanes);
    return OPERATE(at, add_i32, even, every_nth_lane(at, products, 1, 2, j->to->num_lanes));
}

static node *shift(const job *j)
{
    const spot at = j->at;
    if (j->family == STOCK_shr_i32) {
        node *sign = OPERATE(at, ushr_i32, filled(j, j->x, sign_bit(j)), j->y);
        return OPERATE(at, sub_i32, OPERATE(at, xor_i32, OPERATE(at, ushr_i32, j->x, j->y), sign),
                       sign);
    }
    if (j->width > 8 || j->from->num_lanes == 1 || is_vector(type_of(at.f, j->y)))
        return NULL;
    /* Bytes are shifted in pairs, and what has crossed from one to the other is cleared. */
    node *count = OPERATE_WITH(at, and_i32, j->y, 7);
    node *pairs = add_member(at, j->family, NODES(as_lanes(at, j->x, STIL_TYPE_I16), count));
    node *bytes = as_lanes(at, pairs, STIL_TYPE_I8);
    return OPERATE(at, and_i32, bytes,
                   add_member(at, j->family, NODES(number(j, count, 0xff), count)));
}

static node *rotate(const job *j, stock_id forth, stock_id back)
{
    node *most = add_member(j->at, forth, NODES(j->x, j->y));
    return OPERATE(j->at, or_i32, most,
                   add_member(j->at, back, NODES(j->x, OPERATE(j->at, neg_i32, j->y))));
}

static node *extend_sign(const job *j, unsigned bits)
{
    return OPERATE_WITH(j->at, shr_i32, OPERATE_WITH(j->at, shl_i32, j->x, j->width - bits),
                        j->width - bits);
}

static node *expand_on_integers(const job *j)
{
    const spot at = j->at;
    node *const x = j->x, *const y = j->y, *part;
    switch (j->family) {
    case STOCK_neg_i32:
        return OPERATE(at, sub_i32, filled(j, x, 0), x);
    case STOCK_not_i32:
        return OPERATE_WITH(at, xor_i32, x, -1);
    case STOCK_abs_lanes:
        part = signs_of(j, x);
        return OPERATE(at, sub_i32, OPERATE(at, xor_i32, x, part), part);
    case STOCK_min_i32:
        return first_if(j, STOCK_lt_i32);
    case STOCK_max_i32:
        return first_if(j, STOCK_gt_i32);
    case STOCK_umin_lanes:
        return first_if(j, STOCK_ult_i32);
    case STOCK_umax_lanes:
        return first_if(j, STOCK_ugt_i32);
    case STOCK_add_sat_lanes:
    case STOCK_sub_sat_lanes:
        return saturate(j, j->family == STOCK_add_sat_lanes);
    case STOCK_uadd_sat_lanes:
        return OPERATE(at, add_i32, x, OPERATE(at, umin_lanes, y, OPERATE(at, not_i32, x)));
    case STOCK_usub_sat_lanes:
        return OPERATE(at, sub_i32, x, OPERATE(at, umin_lanes, x, y));
    case STOCK_uaverage_lanes:
        part = OPERATE_WITH(at, ushr_i32, OPERATE(at, xor_i32, x, y), 1);
        return OPERATE(at, sub_i32, OPERATE(at, or_i32, x, y), part);
    case STOCK_popcnt_lanes:
        return count_ones(j);
    case STOCK_mul_high_lanes:
    case STOCK_umul_high_lanes:
        return high_half(j, j->family == STOCK_mul_high_lanes);
    case STOCK_mul_i32:
        return j->width > 8
                   ? NULL
                   : resize_lanes(at, product_in(j, STIL_TYPE_I16, false), STIL_TYPE_I8, false);
    case STOCK_mul_q15:
    case STOCK_dot_pairs:
        return multiply_pairs(j);
    case STOCK_pack_sat:
    case STOCK_upack_sat:
        part = clamp_and_narrow(j, x, j->to->lane, j->family == STOCK_pack_sat);
        return join_lanes(at, part,
                          clamp_and_narrow(j, y, j->to->lane, j->family == STOCK_pack_sat));
    case STOCK_shl_i32:
    case STOCK_shr_i32:
    case STOCK_ushr_i32:
        return shift(j);
    case STOCK_rotl_i32:
        return rotate(j, STOCK_shl_i32, STOCK_ushr_i32);
    case STOCK_rotr_i32:
        return rotate(j, STOCK_ushr_i32, STOCK_shl_i32);
    case STOCK_extend8_i32:
        return extend_sign(j, 8);
    case STOCK_extend16_i32:
        return extend_sign(j, 16);
    case STOCK_extend32_i64:
        return extend_sign(j, 32);
    default:
        return is_integer_test(j->family) ? compare_integers(j) : NULL;
    }
}

/* ---- Floats ---- */

static node *with_sign_bit(const job *j, stock_id family, int64_t bits)
{
    return as_lanes(j->at, add_with_number(j->at, family, as_integers(j->at, j->x), bits),
                    j->to->lane);
}

/* Taken both ways round, the two differ only for zeros, whose bits then decide, and for NaNs. */
static node *extreme_float(const job *j, bool is_least)
{
    const spot at = j->at;
    const stock_id test = is_least ? STOCK_lt_f32 : STOCK_gt_f32;
    node *one = as_integers(at, first_if(j, test));
    node *other =
        as_integers(at, OPERATE(at, blend_bits, j->y, j->x, test_lanes(at, test, j->y, j->x)));
    node *both =
        as_lanes(at, add_member(at, is_least ? STOCK_or_i32 : STOCK_and_i32, NODES(one, other)),
                 j->to->lane);
    node *has_nan = test_lanes(at, STOCK_ne_f32, j->x, j->x);
    has_nan = OPERATE(at, or_i32, has_nan, test_lanes(at, STOCK_ne_f32, j->y, j->y));
    return OPERATE(at, blend_bits, OPERATE(at, add_f32, j->x, j->y), both, has_nan);
}

/* Each half converts exactly, so only their sum is rounded. */
static node *from_unsigned(const job *j)
{
    const spot at = j->at;
    const stock_id convert = j->to->lane == STIL_TYPE_F32 ? STOCK_i32_to_f32 : STOCK_i32_to_f64;
    node *high = add_member(at, convert, NODES(OPERATE_WITH(at, ushr_i32, j->x, 16)));
    high = OPERATE(at, mul_f32, high, real_like(at.f, high, 0x1p16));
    return OPERATE(at, add_f32, high,
                   add_member(at, convert, NODES(OPERATE_WITH(at, and_i32, j->x, 0xffff))));
}

static node *expand_on_floats(const job *j)
{
    const spot at = j->at;
    switch (j->family) {
    case STOCK_neg_f32:
        return with_sign_bit(j, STOCK_xor_i32, sign_bit(j));
    case STOCK_abs_f32:
        return with_sign_bit(j, STOCK_and_i32, ~sign_bit(j));
    case STOCK_copysign_f32:
        return OPERATE(at, blend_bits, j->y, j->x,
                       splat_to(at, integer_lane(j->width / 8), j->to->num_lanes,
                                integer(at.f, integer_lane(j->width / 8), sign_bit(j))));
    case STOCK_min_f32:
    case STOCK_max_f32:
        return extreme_float(j, j->family == STOCK_min_f32);
    case STOCK_u32_to_f32:
    case STOCK_u32_to_f64:
        return from_unsigned(j);
    default:
        return NULL;
    }
}

/* ---- Moving lanes ---- */

static node *operand_for_lane(fitter *t, node *a, uint32_t lane)
{
    return operand(t->f, a, lane);
}

static node *look_up_lane(fitter *t, node *a, uint32_t lane)
{
    const spot at = spot_before(t->f, a);
    return OPERATE(at, lane_at, operand(t->f, a, 0), take_lane(at, operand(t->f, a, 1), lane));
}

/* Ones in the lane that a scalar names, if there is one. */
static node *ones_in_lane(const job *j, node *index)
{
    node *places = ramp(j->at.f, STIL_TYPE_I32, j->from->num_lanes, 1);
    return resize_lanes(j->at, test_lanes(j->at, STOCK_eq_i32, places, index),
                        integer_lane(j->width / 8), true);
}

static node *replace_lane(const job *j, node *index)
{
    node *ones = ones_in_lane(j, index);
    return OPERATE(j->at, blend_bits, splat_to(j->at, j->to->lane, j->to->num_lanes, j->y), j->x,
                   ones);
}

static node *computed_lane(const job *j)
{
    const spot at = j->at;
    node *ones = ones_in_lane(j, j->y);
    node *bits = OPERATE(at, reduce_or, OPERATE(at, and_i32, as_integers(at, j->x), ones));
    return !is_float_lane(j->from->lane) ? bits
           : j->width == 32              ? OPERATE(at, bits_to_f32, bits)
                                         : OPERATE(at, bits_to_f64, bits);
}

static node *reduce(const job *j)
{
    const spot at = j->at;
    const stock_id step = step_of_reduction(j->family, j->from->lane);
    node *parts[STIL_LANES_MAX] = {j->x};
    uint32_t count = j->from->num_lanes;
    if (is_power_of_two(count)) {
        for (; count > 1; count /= 2) {
            node *low = slice_of_lanes(at, parts[0], 0, count / 2);
            parts[0] = add_stock_op(at, step, NULL, NULL,
                                    NODES(low, slice_of_lanes(at, parts[0], count / 2, count / 2)));
        }
        return take_lane(at, parts[0], 0);
    }
    for (uint32_t i = 0; i < count; i++)
        parts[i] = slice_of_lanes(at, j->x, i, 1);
    for (uint32_t half; count > 1; count = half) {
        half = power_of_two_below(count);
        for (uint32_t i = 0; half + i < count; i++)
            parts[i] = add_stock_op(at, step, NULL, NULL, NODES(parts[i], parts[half + i]));
    }
    return take_lane(at, parts[0], 0);
}

static node *expand_movement(const job *j)
{
    const spot at = j->at;
    const uint32_t index = attrs_of(j->a) ? (uint32_t)attrs_of(j->a)[0].integer : 0,
                   in_16 = 128 / j->width;
    node *part;
    switch (j->family) {
    case STOCK_from_lanes:
        return assemble_lanes(j->t, j->a, j->to, operand_for_lane);
    case STOCK_lookup_bytes:
        return assemble_lanes(j->t, j->a, j->to, look_up_lane);
    case STOCK_lane:
        return take_lane(at, slice_of_lanes(at, j->x, index - index % in_16, in_16), index % in_16);
    case STOCK_with_lane:
        return replace_lane(j, integer(at.f, STIL_TYPE_I32, index));
    case STOCK_lane_at:
        return computed_lane(j);
    case STOCK_with_lane_at:
        return replace_lane(j, operand(at.f, j->a, 2));
    case STOCK_blend_bits:
        part = as_integers(at, j->y);
        return as_lanes(
            at,
            OPERATE(at, xor_i32, part,
                    OPERATE(at, and_i32, OPERATE(at, xor_i32, as_integers(at, j->x), part),
                            operand(at.f, j->a, 2))),
            j->to->lane);
    case STOCK_widen:
    case STOCK_uwiden:
        part = resize_lanes(at, j->x, integer_lane(j->width / 4), j->family == STOCK_widen);
        return resize_lanes(at, part, j->to->lane, j->family == STOCK_widen);
    case STOCK_narrow:
        return every_nth_lane(at, as_lanes(at, j->x, j->to->lane), 0, j->from->size / j->to->size,
                              j->to->num_lanes);
    default:
        return is_reduction(j->family) ? reduce(j) : NULL;
    }
}

/* ---- Any operation ---- */

/* An operator of vectors that does the same as one of scalars, which targets then need not know. */
static stock_id synonym_of(stock_id family)
{
    switch (family) {
    case STOCK_i32_to_i64:
        return STOCK_widen;
    case STOCK_u32_to_i64:
        return STOCK_uwiden;
    case STOCK_i64_to_i32:
        return STOCK_narrow;
    case STOCK_f32_to_bits:
    case STOCK_f64_to_bits:
    case STOCK_bits_to_f32:
    case STOCK_bits_to_f64:
        return STOCK_reinterpret;
    case STOCK_popcnt_i32:
        return STOCK_popcnt_lanes;
    case STOCK_add_sat_i32:
        return STOCK_add_sat_lanes;
    case STOCK_sub_sat_i32:
        return STOCK_sub_sat_lanes;
    default:
        return family;
    }
}

static bool needs_splat(const stil_func *f, const node *a, uint32_t index)
{
    const stock_id family = family_of((stock_id)a->op);
    return a->is_lanewise && !is_vector(type_of(f, operand(f, a, index))) &&
           !(family >= STOCK_shl_i32 && family <= STOCK_rotr_i32 && index == 1) &&
           !(family == STOCK_select && index == 0);
}

/* The same operation, in the form that targets know; or NULL if it has that. */
static node *respell(const job *j)
{
    node *operands[3];
    bool differs = synonym_of(j->family) != j->family;
    for (uint32_t i = 0; j->a->is_lanewise && i < num_operands(j->a); i++) {
        operands[i] = operand(j->at.f, j->a, i);
        differs |= needs_splat(j->at.f, j->a, i);
        if (needs_splat(j->at.f, j->a, i))
            operands[i] = splat_to(j->at, j->from->lane, j->from->num_lanes, operands[i]);
    }
    return differs ? add_like(j->at, j->a, member_for(synonym_of(j->family), j->from->lane), j->to,
                              operands, num_operands(j->a))
                   : NULL;
}

static bool is_everywhere(vector_operation op)
{
    switch (op.family) {
    case STOCK_select:
    case STOCK_splat:
    case STOCK_shuffle:
    case STOCK_reinterpret:
    case STOCK_sign_bits:
    case STOCK_load_lanes:
    case STOCK_store_lanes:
    case STOCK_and_i32:
    case STOCK_or_i32:
    case STOCK_xor_i32:
    case STOCK_add_i32:
    case STOCK_sub_i32:
        return true;
    case STOCK_lane:
    case STOCK_with_lane:
        return op.from->size <= 16;
    default:
        return (op.family == STOCK_widen || op.family == STOCK_uwiden) &&
               op.to->size == 2 * op.from->size;
    }
}

bool target_has(const vector_target *target, const stil_func *f, const node *a)
{
    if (num_results(a) > 1)
        return false;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (needs_splat(f, a, i))
            return false;
    const vector_operation op = vector_operation_of(f, a);
    if (op.family == STOCK_load_masked || op.family == STOCK_store_masked) {
        const stil_type *active = type_of(f, operand(f, a, num_operands(a) - 1));
        if (!is_vector(active) || active->size != op.to->size)
            return false;
    }
    return is_everywhere(op) || target->has(target, op);
}

void expand_vector_operation(fitter *t, node *a)
{
    stil_func *f = t->f;
    if (a->op >= t->num_stock_ops || num_results(a) > 1) {
        go_lane_by_lane(t, a);
        return;
    }
    if (a->op >= STOCK_load_lanes) {
        expand_vector_access(t, a);
        return;
    }
    const vector_operation op = vector_operation_of(f, a);
    const job j = {t,
                   spot_before(f, a),
                   a,
                   operand(f, a, 0),
                   num_operands(a) > 1 ? operand(f, a, 1) : NULL,
                   op.family,
                   op.from,
                   op.to,
                   8 * lane_size(op.from->lane)};
    node *made = divide_by_literal(j.at, a);
    made = made ? made : respell(&j);
    made = made ? made : expand_on_integers(&j);
    made = made ? made : expand_on_floats(&j);
    made = made ? made : expand_movement(&j);
    if (made)
        replace_by(t, a, made);
    else if (is_func_ok(f))
        go_lane_by_lane(t, a);
}
