/* arithmetic.c - C's conversions and operators on scalars, as stock operators.
 *
 * Where C is undefined, these wrap or saturate, and a division by zero traps.  For a goal that
 * checks meanings they all trap there instead.
 */
#include <stdio.h>

#include "builders/builder.h"
#include "passes/lower/named.h"
#include "passes/meanings/build.h"

static stil_var *apply(lowerer *l, const char *stem, const c_type *type, stil_var *a, stil_var *b)
{
    return emit_stock(l, stem, type ? holder_of(type) : NULL, NULL, (stil_var *[]){a, b},
                      b ? 2 : 1);
}

static void trap_as_undefined(const lowerer *l, stil_var *cond)
{
    trap_if(l->b, cond, STIL_TRAP_NO_MEANING);
}

/* For a real, the bits are those of a double. */
stil_var *build_constant(lowerer *l, const c_type *type, uint64_t bits)
{
    const stil_value value = {.address = bits};
    return type == &c_float ? stil_f32(l->b, (float)value.f64)
                            : stil_literal(l->b->f, holder_of(type), value);
}

/* ---- Conversions ---- */

static stil_var *narrow_to(lowerer *l, stil_var *value, const c_type *to)
{
    if (to->size >= 4)
        return value;
    if (to->is_signed)
        return apply(l, to->size == 1 ? "extend8" : "extend16", to, value, NULL);
    return apply(l, "and", to, value, build_constant(l, to, wrap_to(to, UINT64_MAX)));
}

static stil_var *convert_integer(lowerer *l, stil_var *value, const c_type *from, const c_type *to)
{
    if (to->size == 8)
        return from->size == 8 ? value
                               : apply(l, from->is_signed ? "i32_to" : "u32_to", to, value, NULL);
    if (from->size == 8)
        value = apply(l, "i64_to", to, value, NULL);
    const bool fits = from->size < to->size && (to->is_signed || !from->is_signed);
    return fits ? value : narrow_to(l, value, to);
}

/* How the names of conversions spell a number's type. */
static const char *word_for(const c_type *type)
{
    if (type->kind == C_INTEGER && !type->is_signed && type->size >= 4)
        return type->size == 8 ? "u64" : "u32";
    return holder_of(type)->name;
}

static stil_var *convert_with_real(lowerer *l, stil_var *value, const c_type *from,
                                   const c_type *to)
{
    const bool truncates = to->kind == C_INTEGER, checks = l->goal.checks_meanings;
    char name[32];
    snprintf(name, sizeof name, "%s_to_%s%s", word_for(from), word_for(to),
             truncates && !checks ? "_sat" : "");
    value = apply(l, name, NULL, value, NULL);
    stil_var *narrowed = narrow_to(l, value, to);
    if (checks && narrowed != value)
        trap_as_undefined(l, apply(l, "ne", to, narrowed, value));
    return narrowed;
}

stil_var *build_conversion(lowerer *l, stil_var *value, const c_type *from, const c_type *to)
{
    if (from->kind == C_POINTER && to->kind == C_POINTER)
        return value;
    if (to->kind == C_BOOL)
        return apply(l, "ne", from, value, build_constant(l, from, 0));
    if (from->kind == C_BOOL) {
        from = to->size == 8 && to->kind != C_REAL ? C_LONG : C_INT;
        value = apply(l, "bool_to", from, value, NULL);
        if (to->kind == C_INTEGER)
            return value;
    } else if (from->kind == C_POINTER) {
        from = C_SIZE;
        value = apply(l, "ptr_to_i64", NULL, value, NULL);
    }
    if (to->kind == C_POINTER)
        return apply(l, "i64_to_ptr", NULL, convert_integer(l, value, from, C_SIZE), NULL);
    return from->kind == C_REAL || to->kind == C_REAL ? convert_with_real(l, value, from, to)
                                                      : convert_integer(l, value, from, to);
}

/* ---- Operators ---- */

static const struct {
    const char *stem, *if_unsigned, *overflow;
} operators[] = {[C_ADD] = {"add", .overflow = "add_overflow"},
                 [C_SUB] = {"sub", .overflow = "sub_overflow"},
                 [C_MUL] = {"mul", .overflow = "mul_overflow"},
                 [C_DIV] = {"div", .if_unsigned = "udiv"},
                 [C_REM] = {"rem", .if_unsigned = "urem"},
                 [C_AND] = {.stem = "and"},
                 [C_OR] = {.stem = "or"},
                 [C_XOR] = {.stem = "xor"},
                 [C_SHL] = {.stem = "shl"},
                 [C_SHR] = {"shr", .if_unsigned = "ushr"},
                 [C_EQ] = {.stem = "eq"},
                 [C_NE] = {.stem = "ne"},
                 [C_LT] = {"lt", .if_unsigned = "ult"},
                 [C_LE] = {"le", .if_unsigned = "ule"},
                 [C_GT] = {"gt", .if_unsigned = "ugt"},
                 [C_GE] = {"ge", .if_unsigned = "uge"},
                 [C_NEGATE] = {"neg", .overflow = "sub_overflow"},
                 [C_INVERT] = {.stem = "not"}};

static void check_operation(lowerer *l, c_operator op, const c_type *type, stil_var *a, stil_var *b)
{
    if (op == C_SHL || op == C_SHR)
        trap_as_undefined(l, apply(l, "uge", type, b, build_constant(l, type, 8 * type->size)));
    if (op == C_REM && type->is_signed)
        apply(l, "div", type, a, b);
    if (operators[op].overflow && type->is_signed) {
        char name[32];
        snprintf(name, sizeof name, "%s_%s", operators[op].overflow, holder_of(type)->name);
        stil_var *operands[] = {op == C_NEGATE ? build_constant(l, type, 0) : a,
                                op == C_NEGATE ? a : b};
        trap_as_undefined(l, stil_result(emit_by_name(l, name, NULL, operands, 2), 1));
    }
}

stil_var *build_operation(lowerer *l, const c_expr *e, stil_var *a, stil_var *b)
{
    const c_type *type = e->a->type;
    c_operator op = e->op;
    if (type->kind == C_POINTER && op >= C_GT) {
        op = op == C_GT ? C_LT : C_LE;
        EXCHANGE(stil_var *, a, b);
    }
    if (l->goal.checks_meanings && type->kind == C_INTEGER)
        check_operation(l, op, type, a, b);
    /* Such as the division of a difference of pointers to bytes. */
    if (op == C_DIV && type->kind == C_INTEGER && e->b && e->b->kind == EXPR_CONSTANT &&
        e->b->bits == 1)
        return a;
    const bool is_unsigned =
        type->kind == C_INTEGER && !type->is_signed && operators[op].if_unsigned;
    return apply(l, is_unsigned ? operators[op].if_unsigned : operators[op].stem, type, a, b);
}

/* ---- The library ---- */

static stil_var *call_libm(lowerer *l, const c_function *f, stil_var *const *args)
{
    const stil_type *params[] = {stil_type_of(args[0]), stil_type_of(args[f->type->count - 1])};
    const stil_type *result = holder_of(f->type->inner);
    stil_func *callee = import_c_function(
        l->to, f->imported, stil_func_type(l->to, params, f->type->count, &result, 1));
    if (callee)
        callee->traits = STIL_PURE;
    return stil_result(stil_call(l->b, callee, args, f->type->count), 0);
}

stil_var *build_library_call(lowerer *l, const c_function *f, stil_var *const *args)
{
    const c_type *first = f->type->members->type, *result = f->type->inner;
    if (f->imported)
        return call_libm(l, f, args);
    const bool fills = result->kind == C_POINTER;
    stil_var *value =
        emit_stock(l, f->stock, fills ? NULL : holder_of(first), NULL, args, f->type->count);
    return fills                         ? args[0]
           : first->size == result->size ? value
                                         : convert_integer(l, value, first, result);
}

static bool begins_with(const c_function *f, const char *start)
{
    return f->real && strncmp(f->name.at, start, strlen(start)) == 0;
}

void check_library_call(lowerer *l, const c_function *f, stil_var *const *args)
{
    const c_type *type = f->type->members ? f->type->members->type : NULL;
    /* Either zero may be taken for the lesser. */
    if (begins_with(f, "fmin") || begins_with(f, "fmax")) {
        stil_var *zero = build_constant(l, type, 0);
        trap_as_undefined(l, apply(l, "and", &c_bool, apply(l, "eq", type, args[0], zero),
                                   apply(l, "eq", type, args[1], zero)));
    }
    /* Arithmetic may give a NaN either sign. */
    if (begins_with(f, "copysign")) {
        trap_as_undefined(l, apply(l, "ne", type, args[1], args[1]));
    }
    if (begins_with(f, "__builtin_c"))
        trap_as_undefined(l, apply(l, "eq", type, args[0], build_constant(l, type, 0)));
}
