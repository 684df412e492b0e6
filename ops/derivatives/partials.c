/* partials.c - the derivatives of the operators of `base`, as formulas. */
#include "ops/derivatives/partials.h"

#include <stdio.h>

#include "il/notes.h"
#include "il/types/descriptors.h"
#include "ops/stock_ids.h"
#include "passes/lower/lower.h"

/* The operands are a, b and c, and the result is y.  Names lack their types. */
typedef struct {
    const char *stem, *by[3];
    bool has_singularity;
} formulas;

static const formulas table[] = {
    {"add", .by = {"1", "1"}},
    {"sub", .by = {"1", "-1"}},
    {"mul", .by = {"b", "a"}},
    {"div", .by = {"div(1,b)", "neg(div(y,b))"}},
    {"fma", .by = {"b", "a", "1"}},
    {"fmod", .by = {"1", "neg(trunc(div(a,b)))"}},
    {"neg", .by = {"-1"}},
    {"abs", .by = {"copysign(1,a)"}},
    {"copysign", .by = {"mul(copysign(1,a),copysign(1,b))"}},
    {"min", .by = {"le(a,b)", "gt(a,b)"}},
    {"max", .by = {"ge(a,b)", "lt(a,b)"}},
    {"f32_to", .by = {"1"}},
    {"f64_to", .by = {"1"}},
    {.stem = "ceil"},
    {.stem = "floor"},
    {.stem = "trunc"},
    {.stem = "nearest"},

    {"sqrt", {"div(0.5,y)"}, true},
    {"cbrt", {"div(1,mul(3,mul(y,y)))"}, true},
    {"hypot", {"div(a,y)", "div(b,y)"}, true},
    {"pow", {"select(eq(b,0),0,mul(b,pow(a,sub(b,1))))", "select(eq(a,0),0,mul(y,log(a)))"}, true},
    {"exp", .by = {"y"}},
    {"exp2", .by = {"mul(y,0.6931471805599453)"}},
    {"expm1", .by = {"exp(a)"}},
    {"log", {"div(1,a)"}, true},
    {"log2", {"div(1.4426950408889634,a)"}, true},
    {"log10", {"div(0.4342944819032518,a)"}, true},
    {"log1p", {"div(1,add(1,a))"}, true},

    {"sin", .by = {"cos(a)"}},
    {"cos", .by = {"neg(sin(a))"}},
    {"tan", .by = {"add(1,mul(y,y))"}},
    {"asin", {"div(1,sqrt(sub(1,mul(a,a))))"}, true},
    {"acos", {"div(-1,sqrt(sub(1,mul(a,a))))"}, true},
    {"atan", .by = {"div(1,add(1,mul(a,a)))"}},
    {"atan2", {"div(b,add(mul(a,a),mul(b,b)))", "div(neg(a),add(mul(a,a),mul(b,b)))"}, true},
    {"sinh", .by = {"cosh(a)"}},
    {"cosh", .by = {"sinh(a)"}},
    {"tanh", .by = {"sub(1,mul(y,y))"}}};

static const formulas *formulas_of(const stil_func *f, const node *a)
{
    static const formulas copy = {.by = {"1"}}, choice = {.by = {NULL, "a", "not(a)"}},
                          given = {.by = {NULL, NULL, "1"}};
    if (a->type != STIL_TYPE_F32 && a->type != STIL_TYPE_F64)
        return NULL;
    if (a->kind != NODE_OP || a->op >= NUM_STOCK_OPS)
        return a->kind == NODE_COPY ? &copy : NULL;
    if (a->op == STOCK_select)
        return annotation_of(a, GIVEN_KEY) ? &given : &choice;
    const char *name = op_of(f, a)->name;
    const span stem = {name, strlen(name) - strlen("_f32")};
    for (size_t i = 0; strlen(name) > strlen("_f32") && i < COUNT_OF(table); i++)
        if (span_is(stem, table[i].stem))
            return &table[i];
    return NULL;
}

bool has_partials(const stil_func *f, const node *a)
{
    return formulas_of(f, a);
}

bool is_stepwise(const stil_func *f, const node *a)
{
    const formulas *own = formulas_of(f, a);
    return own && own->stem && !own->by[0];
}

bool has_singularity(const stil_func *f, const node *a)
{
    const formulas *own = formulas_of(f, a);
    return own && own->has_singularity;
}

/* ---- Code ---- */

static stil_var *apply(stil_builder *b, span stem, stil_var *const *operands, size_t count)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s_%s", SPAN_ARGS(stem),
             stil_type_name(stil_type_of(operands[0])));
    const int opcode = count == 3 ? STOCK_select : find_stock_op(base_il(), span_of(name));
    return operands[0] ? stil_result(stil_emit(b, opcode, NULL, operands, count), 0) : NULL;
}

stil_var *emit_float_op(stil_builder *b, const char *stem, stil_var *x, stil_var *y)
{
    return apply(b, span_of(stem), (stil_var *[]){x, y}, y ? 2 : 1);
}

typedef struct {
    stil_builder *b;
    const char *at;
    stil_var *const *values;
    uint32_t num_operands;
} formula_reader;

/* NOLINTNEXTLINE(misc-no-recursion): the formulas are short */
static stil_var *read_formula(formula_reader *r)
{
    const span word = {r->at, strcspn(r->at, "(,)")};
    stil_var *operands[3], *y = r->values[r->num_operands];
    size_t count = 0;
    for (r->at += word.length; *r->at == (count ? ',' : '(') && count < COUNT_OF(operands);) {
        r->at++;
        operands[count++] = read_formula(r);
    }
    r->at += count > 0;
    if (count)
        return apply(r->b, word, operands, count);
    if (*word.at >= 'a')
        return *word.at == 'y' ? y : r->values[*word.at - 'a'];
    char digits[32];
    stil_value number = {0};
    snprintf(digits, sizeof digits, "%.*s", SPAN_ARGS(word));
    stil_parse_value(stil_module_of(y), stil_type_of(y), digits, &number);
    return stil_literal(stil_builder_func(r->b), stil_type_of(y), number);
}

stil_var *emit_partial(stil_builder *b, const stil_func *f, const node *a, uint32_t index,
                       stil_var *const *values)
{
    const char *formula = formulas_of(f, a)->by[index];
    return formula ? read_formula(&(formula_reader){b, formula, values, num_operands(a)}) : NULL;
}

static bool is_number(const stil_var *var, double number)
{
    const stil_value value = stil_literal_value(var);
    return stil_is_literal(var) && stil_type_of(var) != STIL_BOOL &&
           (stil_type_of(var) == STIL_F32 ? (double)value.f32 : value.f64) == number;
}

stil_var *emit_product(stil_builder *b, stil_var *derivative, stil_var *factor,
                       const stil_type *type, bool keeps_zero)
{
    const stil_type *own = stil_type_of(derivative);
    stil_var *zero = stil_default_value(stil_builder_func(b), own);
    if (own != type) /* of a conversion, whose factor is 1 */
        return stil_result(stil_emit(b, type == STIL_F32 ? STOCK_f64_to_f32 : STOCK_f32_to_f64,
                                     NULL, &derivative, 1),
                           0);
    if (stil_type_of(factor) == STIL_BOOL)
        return apply(b, span_of("select"), (stil_var *[]){factor, derivative, zero}, 3);
    if (is_number(factor, 1) || is_number(derivative, 1))
        return is_number(factor, 1) ? derivative : factor;
    if (is_number(factor, -1))
        return emit_float_op(b, "neg", derivative, NULL);
    stil_var *product = emit_float_op(b, "mul", derivative, factor);
    if (!keeps_zero || stil_is_literal(factor))
        return product;
    stil_var *is_zero = emit_float_op(b, "eq", derivative, zero);
    return apply(b, span_of("select"), (stil_var *[]){is_zero, zero, product}, 3);
}
