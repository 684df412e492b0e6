/* lower_arithmetic.c - the operators of int.def that take several instructions. */
#include "ops/wasm/lower.h"

/* These work at the width of the first operand. */
#define OF_WIDTH(x, stem) (is_wide(x) ? wasm_OP_##stem##_i64 : wasm_OP_##stem##_i32)
#define IS(id, stem) ((id) == STOCK_##stem##_i32 || (id) == STOCK_##stem##_i64)
#define DO(stem, a, b) apply(x, OF_WIDTH(x, stem), a, b)

static bool is_wide(const stil_expansion *x)
{
    return stil_type_of(x->inputs[0]) == STIL_I64;
}

static stil_var *number(const stil_expansion *x, int64_t value)
{
    return is_wide(x) ? stil_i64(x->builder, value) : stil_i32(x->builder, (int32_t)value);
}

static stil_var *choose(const stil_expansion *x, stil_var *cond, stil_var *a, stil_var *b)
{
    return stil_result(stil_emit(x->builder, wasm_OP_select, NULL, (stil_var *[]){cond, a, b}, 3),
                       0);
}

static bool expand_extreme(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1];
    stil_yield(x, choose(x, IS(id_of(x), min) ? DO(lt, a, b) : DO(gt, a, b), a, b));
    return true;
}

/* A sum has wrapped if it lies on the wrong side of `a` for the sign of `b`. */
static bool expand_signed_sum(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1], *zero = number(x, 0);
    bool adds = IS(id_of(x), add_overflow) || IS(id_of(x), add_sat);
    stil_var *sum = adds ? DO(add, a, b) : DO(sub, a, b), *fell = DO(lt, sum, a);
    stil_var *should_fall = adds ? DO(lt, b, zero) : DO(gt, b, zero);
    stil_var *wrapped = apply(x, wasm_OP_ne_bool, fell, should_fall);
    if (stil_num_results(x->assign) == 2) {
        stil_yield(x, sum);
        stil_yield(x, wrapped);
    } else {
        int64_t most = is_wide(x) ? INT64_MAX : INT32_MAX;
        stil_var *limit = choose(x, should_fall, number(x, -most - 1), number(x, most));
        stil_yield(x, choose(x, wrapped, limit, sum));
    }
    return true;
}

static bool expand_unsigned_sum(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1];
    bool adds = IS(id_of(x), uadd_overflow);
    stil_var *sum = adds ? DO(add, a, b) : DO(sub, a, b);
    stil_yield(x, sum);
    stil_yield(x, adds ? DO(ult, sum, a) : DO(ult, a, b));
    return true;
}

/* A product has wrapped if dividing it by `a` does not give `b`, where that division cannot trap.
 */
static bool expand_product(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1], *product = DO(mul, a, b), *one = number(x, 1);
    bool is_signed = IS(id_of(x), mul_overflow);
    stil_var *is_safe = is_signed ? DO(ugt, DO(add, a, one), one) : DO(ne, a, number(x, 0));
    stil_var *divisor = choose(x, is_safe, a, one);
    stil_var *differs =
        DO(ne, is_signed ? DO(div, product, divisor) : DO(udiv, product, divisor), b);
    /* Otherwise `a` is 0 or -1, and only the negation of the least number is that number again. */
    stil_var *is_least = is_signed ? DO(eq, product, number(x, is_wide(x) ? INT64_MIN : INT32_MIN))
                                   : stil_bool(x->builder, false);
    stil_yield(x, product);
    stil_yield(x, choose(x, is_safe, differs, is_least));
    return true;
}

stil_expander arithmetic_expander(stock_id id)
{
    if (IS(id, min) || IS(id, max))
        return expand_extreme;
    if (IS(id, add_overflow) || IS(id, sub_overflow) || IS(id, add_sat) || IS(id, sub_sat))
        return expand_signed_sum;
    if (IS(id, uadd_overflow) || IS(id, usub_overflow))
        return expand_unsigned_sum;
    return IS(id, mul_overflow) || IS(id, umul_overflow) ? expand_product : NULL;
}
