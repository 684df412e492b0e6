/* division.c - multiplies by the inverse, scaled up and rounded up (Granlund and Montgomery, 1994).
 * That takes one bit more than a lane has, so the top bit is added apart. */
#include "targets/vectors/division.h"

__extension__ typedef unsigned __int128 uint128;

static node *times_high(spot at, stock_id id, node *x, uint128 factor)
{
    return add_member(at, id,
                      NODES(x, splat_to(at, lane_of(at.f, x), count_lanes(at.f, x),
                                        number_like(at.f, x, (int64_t)factor))));
}

/* `log` is the least for which 2^log is at least the divisor, which is at least 2. */
static node *unsigned_quotient(spot at, node *x, uint64_t divisor, unsigned width, unsigned log)
{
    if (is_power_of_two(divisor))
        return OPERATE_WITH(at, ushr_i32, x, log);
    const uint128 scale = (uint128)1 << (width + log - 1), inverse = scale / divisor + 1;
    if (inverse * divisor - scale <= (uint128)1 << (log - 1))
        return OPERATE_WITH(at, ushr_i32, times_high(at, STOCK_umul_high_lanes, x, inverse),
                            log - 1);
    node *part = times_high(at, STOCK_umul_high_lanes, x,
                            ((((uint128)1 << log) - divisor) << width) / divisor + 1);
    node *half = OPERATE_WITH(at, ushr_i32, OPERATE(at, sub_i32, x, part), 1);
    return OPERATE_WITH(at, ushr_i32, OPERATE(at, add_i32, half, part), log - 1);
}

static node *signed_quotient(spot at, node *x, uint64_t divisor, unsigned width, unsigned log)
{
    node *sign = OPERATE_WITH(at, shr_i32, x, width - 1);
    if (is_power_of_two(divisor))
        return OPERATE_WITH(at, shr_i32,
                            OPERATE(at, add_i32, x, OPERATE_WITH(at, ushr_i32, sign, width - log)),
                            log);
    node *part =
        times_high(at, STOCK_mul_high_lanes, x, ((uint128)1 << (width + log - 1)) / divisor + 1);
    return OPERATE(at, sub_i32, OPERATE_WITH(at, shr_i32, OPERATE(at, add_i32, part, x), log - 1),
                   sign);
}

node *divide_by_literal(spot at, const node *a)
{
    const stock_id family = family_of((stock_id)a->op);
    if (family < STOCK_div_i32 || family > STOCK_urem_i32)
        return NULL;
    node *x = operand(at.f, a, 0), *by = operand(at.f, a, 1);
    const stil_type *type = type_of(at.f, by);
    const stil_type_kind lane = lane_of(at.f, a);
    if (by->kind != NODE_LITERAL || !is_vector(type_of(at.f, x)) ||
        (is_vector(type) && !has_equal_lanes(type, literal_bytes(type, by))))
        return NULL;
    const unsigned width = 8 * lane_size(lane);
    const int64_t value = wrapped_to_lane(
        lane, is_vector(type) ? lane_bits(type, literal_bytes(type, by), 0) : by->bits);
    const bool is_signed = family == STOCK_div_i32 || family == STOCK_rem_i32;
    if (!value || (is_signed && value == -1))
        return NULL;
    const uint64_t divisor =
        is_signed && value < 0 ? 0 - (uint64_t)value : (uint64_t)value & UINT64_MAX >> (64 - width);
    node *quotient = divisor == 1
                         ? x
                         : (is_signed ? signed_quotient : unsigned_quotient)(
                               at, x, divisor, width, 64 - (unsigned)__builtin_clzll(divisor - 1));
    quotient = is_signed && value < 0 ? OPERATE(at, neg_i32, quotient) : quotient;
    return family <= STOCK_udiv_i32 ? quotient
                                    : OPERATE(at, sub_i32, x, OPERATE(at, mul_i32, quotient, by));
}
