/* divide.c - divides by a constant with a multiplication by its inverse.
 *
 * For a divisor d of n bits, and l = log2(d) rounded up, the inverse is 2^(n + l) / d rounded up.
 * That has n + 1 bits, so its top one is added apart (Granlund and Montgomery, 1994).  A signed
 * division is done on the magnitudes.
 */
#include "il/analysis/effects.h"
#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/intervals.h"
#include "il/edit/arithmetic.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/tree.h"
#include "passes/stock.h"

static node *low_half(spot at, node *x)
{
    return compute_with(at, STIL_ROLE_AND, x, UINT32_MAX);
}

static node *high_half(spot at, node *x)
{
    return compute_with(at, STIL_ROLE_USHR, x, 32);
}

/* The upper half of an unsigned product.  That of 64 bits is put together from four of 32. */
static node *high_product(spot at, node *x, uint64_t factor)
{
    if (x->type == STIL_TYPE_I32) {
        node *whole = compute_with(at, STIL_ROLE_MUL, compute(at, STIL_ROLE_UWIDEN, x, NULL),
                                   (int64_t)factor);
        return compute(at, STIL_ROLE_NARROW, high_half(at, whole), NULL);
    }
    const int64_t low = (uint32_t)factor, high = (int64_t)(factor >> 32);
    node *x_low = low_half(at, x), *x_high = high_half(at, x);
    node *carry = high_half(at, compute_with(at, STIL_ROLE_MUL, x_low, low));
    node *first = compute(at, STIL_ROLE_ADD, compute_with(at, STIL_ROLE_MUL, x_high, low), carry);
    node *cross = compute_with(at, STIL_ROLE_MUL, x_low, high);
    node *second = compute(at, STIL_ROLE_ADD, cross, low_half(at, first));
    node *top = compute_with(at, STIL_ROLE_MUL, x_high, high);
    top = compute(at, STIL_ROLE_ADD, top, high_half(at, first));
    return compute(at, STIL_ROLE_ADD, top, high_half(at, second));
}

static node *unsigned_quotient(spot at, node *x, uint64_t divisor)
{
    if (!x || !(divisor & (divisor - 1)))
        return compute_with(at, STIL_ROLE_USHR, x, __builtin_ctzll(divisor));
    const int log = 64 - __builtin_clzll(divisor - 1);
    const wide excess = ((wide)1 << log) - divisor;
    node *part = high_product(at, x, (uint64_t)((excess << width_of(x->type)) / divisor) + 1);
    node *half = compute_with(at, STIL_ROLE_USHR, compute(at, STIL_ROLE_SUB, x, part), 1);
    return compute_with(at, STIL_ROLE_USHR, compute(at, STIL_ROLE_ADD, half, part), log - 1);
}

/* x if `sign` is 0, and -x if it is -1. */
static node *with_sign(spot at, node *x, node *sign)
{
    return compute(at, STIL_ROLE_SUB, compute(at, STIL_ROLE_XOR, x, sign), sign);
}

static node *signed_quotient(spot at, node *x, int64_t divisor)
{
    node *sign = compute_with(at, STIL_ROLE_SHR, x, width_of(x->type) - 1);
    node *magnitude = unsigned_quotient(at, with_sign(at, x, sign),
                                        divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor);
    return with_sign(at, magnitude, divisor < 0 ? compute_with(at, STIL_ROLE_XOR, sign, -1) : sign);
}

static void expand(stil_func *f, node *a)
{
    const spot at = spot_before(f, a);
    const stil_role role = role_of(f, a);
    node *x = operand(f, a, 0), *by = operand(f, a, 1);
    node *value = role == STIL_ROLE_DIV || role == STIL_ROLE_REM
                      ? signed_quotient(at, x, integer_in(by))
                      : unsigned_quotient(at, x, by->bits);
    if (role == STIL_ROLE_REM || role == STIL_ROLE_UREM)
        value = compute(at, STIL_ROLE_SUB, x, compute(at, STIL_ROLE_MUL, value, by));
    if (value) {
        replace_result(f, a, 0, value);
        erase_assign(f, a);
    }
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    const role_set both = ROLE_BIT(ADD) | ROLE_BIT(SUB) | ROLE_BIT(MUL) | ROLE_BIT(AND) |
                          ROLE_BIT(XOR) | ROLE_BIT(SHR) | ROLE_BIT(USHR);
    if (!has_roles(f, STIL_TYPE_I32, both | ROLE_BIT(UWIDEN)) ||
        !has_roles(f, STIL_TYPE_I64, both | ROLE_BIT(NARROW)))
        return false;
    bool changed = false;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            if (is_safe_division(f, a)) {
                expand(f, a);
                changed = true;
            }
        }
    }
    return changed;
}

const stil_pass divide_pass = {.name = "divide",
                               .summary = "divide by constants with products and shifts",
                               .invalidates = CHANGES_CODE,
                               .run_func = run,
                               .concurrent = true};
