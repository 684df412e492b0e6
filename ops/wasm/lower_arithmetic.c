/* lower_arithmetic.c - the operators of int.def that take several instructions. */
#include <string.h>

#include "ops/wasm/lower.h"

/* These work at the width of the first operand. */
#define OF_WIDTH(x, stem) (is_wide(x) ? wasm_OP_##stem##_i64 : wasm_OP_##stem##_i32)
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

static const char *op_name(const stil_expansion *x)
{
    return x->source->il->ops[stil_opcode(x->assign)]->name;
}

static bool is_named(const stil_expansion *x, const char *start)
{
    return strncmp(op_name(x), start, strlen(start)) == 0;
}

static bool expand_extreme(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1];
    stil_yield(x, choose(x, is_named(x, "min") ? DO(lt, a, b) : DO(gt, a, b), a, b));
    return true;
}

/* A sum has wrapped if it lies on the wrong side of `a` for the sign of `b`. */
static bool expand_signed_sum(stil_expansion *x)
{
    stil_var *a = x->inputs[0], *b = x->inputs[1], *zero = number(x, 0);
    bool adds = is_named(x, "add");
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
    bool adds = is_named(x, "uadd");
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
    bool is_signed = is_named(x, "mul");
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

stil_expander arithmetic_expander(const char *name)
{
    static const struct {
        const char *start;
        stil_expander expand;
    } known[] = {{"min_", expand_extreme},
                 {"max_", expand_extreme},
                 {"add_overflow_", expand_signed_sum},
                 {"sub_overflow_", expand_signed_sum},
                 {"add_sat_", expand_signed_sum},
                 {"sub_sat_", expand_signed_sum},
                 {"uadd_overflow_", expand_unsigned_sum},
                 {"usub_overflow_", expand_unsigned_sum},
                 {"mul_overflow_", expand_product},
                 {"umul_overflow_", expand_product}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strncmp(name, known[i].start, strlen(known[i].start)) == 0)
            return known[i].expand;
    return NULL;
}
