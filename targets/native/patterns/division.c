/* division.c - quotients and remainders.  Division by a constant is a multiplication by its
 * inverse, scaled up and rounded up, as Granlund and Montgomery have shown (1994). */
#include "targets/native/patterns/patterns.h"

__extension__ typedef unsigned __int128 uint128;

static vreg shift(selector *s, unsigned kind, unsigned size, vreg value, unsigned count)
{
    return count ? step(s, WITH(M_SHIFT, kind), size, value, number_operand(s, 4, count)) : value;
}

static vreg high_product(selector *s, bool is_signed, vreg value, uint64_t factor)
{
    return step(s, WITH(M_MUL_HIGH, is_signed), 8, new_constant(s, GENERAL, factor),
                value_operand(value));
}

/* The least n for which 2^n is at least the number. */
static unsigned log2_up(uint64_t number)
{
    return number > 1 ? 64 - (unsigned)__builtin_clzll(number - 1) : 0;
}

static vreg unsigned_quotient(selector *s, unsigned size, vreg x, uint64_t divisor)
{
    const unsigned log = log2_up(divisor);
    if (!(divisor & (divisor - 1)))
        return shift(s, SHIFT_RIGHT, size, x, log);
    if (size == 4)
        return high_product(s, false, step(s, M_LOAD, 4, 0, value_operand(x)),
                            UINT64_MAX / divisor + 1);
    const uint128 scale = (uint128)1 << (63 + log);
    const uint64_t inverse = (uint64_t)(scale / divisor) + 1;
    if ((uint128)inverse * divisor - scale <= (uint128)1 << (log - 1))
        return shift(s, SHIFT_RIGHT, 8, high_product(s, false, x, inverse), log - 1);
    /* The inverse needs 65 bits, so its top one is added apart. */
    const uint64_t low_bits = (uint64_t)(((((uint128)1 << log) - divisor) << 64) / divisor) + 1;
    const vreg part = high_product(s, false, x, low_bits);
    const vreg half = shift(s, SHIFT_RIGHT, 8, step(s, M_SUB, 8, x, value_operand(part)), 1);
    return shift(s, SHIFT_RIGHT, 8, step(s, M_ADD, 8, half, value_operand(part)), log - 1);
}

/* The divisor is positive.  Shifts round down, so a negative dividend gets a correction. */
static vreg signed_quotient(selector *s, unsigned size, vreg x, uint64_t divisor)
{
    const unsigned log = log2_up(divisor), bits = 8 * size;
    if (divisor == 1)
        return x;
    const vreg sign = log == 1 && divisor == 2 ? x : shift(s, SHIFT_SIGNED, size, x, bits - 1);
    if (!(divisor & (divisor - 1))) {
        const vreg bias = shift(s, SHIFT_RIGHT, size, sign, bits - log);
        return shift(s, SHIFT_SIGNED, size, step(s, M_ADD, size, bias, value_operand(x)), log);
    }
    const uint64_t inverse = (uint64_t)(((uint128)1 << (bits - 1 + log)) / divisor) + 1;
    vreg rounded_down;
    if (size == 4) {
        const vreg wide = step(s, WITH(M_LOAD, SIGNED_TO_64), 4, 0, value_operand(x));
        rounded_down =
            shift(s, SHIFT_SIGNED, 8,
                  step(s, M_MUL, 8, wide, number_operand(s, 8, (int64_t)inverse)), 31 + log);
    } else {
        const vreg part = high_product(s, true, x, inverse);
        rounded_down =
            shift(s, SHIFT_SIGNED, 8, step(s, M_ADD, 8, part, value_operand(x)), log - 1);
    }
    return step(s, M_SUB, size, rounded_down, value_operand(sign));
}

void select_division(selector *s, const node *a, pattern p)
{
    const node *by = operand(s->f, a, 1);
    const unsigned size = size_of_type(by->type);
    const bool is_signed = p.variant;
    const vreg x = use_operand(s, a, 0), made = result_of(s, a);
    if (!is_safe_divisor(by)) {
        put(s, WITH(p.op, is_signed), size, made, x, value_operand(use(s, by)));
        s->mf->traps = true;
        return;
    }
    const bool is_negative = is_signed && literal_value(by) < 0;
    const uint64_t divisor = is_negative ? 0 - (uint64_t)literal_value(by) : by->bits;
    if (p.op == M_REM && !is_signed && !(divisor & (divisor - 1))) {
        put(s, M_AND, size, made, x, number_operand(s, size, (int64_t)(divisor - 1)));
        return;
    }
    const vreg quotient = (is_signed ? signed_quotient : unsigned_quotient)(s, size, x, divisor);
    if (p.op == M_DIV && is_negative) {
        put(s, M_NEG, size, made, quotient, (last_operand){0});
    } else if (p.op == M_DIV) {
        put(s, M_COPY, size, made, 0, value_operand(quotient));
    } else {
        const vreg product =
            divisor & (divisor - 1)
                ? step(s, M_MUL, size, quotient, number_operand(s, size, (int64_t)divisor))
                : shift(s, SHIFT_LEFT, size, quotient, log2_up(divisor));
        put(s, M_SUB, size, made, x, value_operand(product));
    }
}
