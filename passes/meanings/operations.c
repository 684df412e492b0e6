/* operations.c - gives each of C's operations its type, converts its operands, and folds it if
 * they are constants.  What C leaves undefined is not folded. */
#include <math.h>

#include "passes/meanings/reader.h"

/* Whether the operation itself can neither trap nor be seen. */
static bool is_harmless_itself(const c_expr *e)
{
    switch (e->kind) {
    case EXPR_OPERATE:
        return (e->op != C_DIV && e->op != C_REM) || e->type->kind == C_REAL ||
               (e->b->kind == EXPR_CONSTANT && e->b->bits + 1 > 1);
    case EXPR_CALL:
        return e->callee->weight;
    default:
        return e->kind != EXPR_FOLLOW && e->kind != EXPR_ASSIGN && e->kind != EXPR_DEFINE;
    }
}

static void take_in(c_expr *e, const c_expr *operand)
{
    if (!operand)
        return;
    e->is_harmless &= operand->is_harmless;
    e->weight += operand->weight;
    if (operand->depth >= e->depth)
        e->depth = operand->depth + 1;
}

c_expr *new_expr(c_reader *r, c_expr e)
{
    if (e.type->flaw)
        decline(r, "it computes with %s", e.type->flaw);
    e.is_harmless = is_harmless_itself(&e);
    e.weight = e.kind == EXPR_CALL ? e.callee->weight : e.kind > EXPR_PART;
    take_in(&e, e.a);
    take_in(&e, e.b);
    take_in(&e, e.c);
    for (uint32_t i = 0; e.kind == EXPR_CALL && i < e.callee->type->count; i++)
        take_in(&e, e.args[i]);
    for (const c_init *init = e.kind == EXPR_DEFINE ? e.inits : NULL; init; init = init->next)
        take_in(&e, init->value);
    if (e.depth > DEEPEST_EXPRESSION)
        decline(r, "an expression is more than %d operations deep", DEEPEST_EXPRESSION);
    return memcpy(allot(r, sizeof e), &e, sizeof e);
}

c_expr *whole_constant(c_reader *r, const c_type *type, uint64_t bits)
{
    return new_expr(r, (c_expr){EXPR_CONSTANT, type, .bits = wrap_to(type, bits)});
}

c_expr *real_constant(c_reader *r, const c_type *type, double real)
{
    return new_expr(r, (c_expr){EXPR_CONSTANT, type, .real = type->size == 4 ? (float)real : real});
}

static void require(c_reader *r, bool holds)
{
    if (!holds)
        decline(r, "an operand has a type that its operation does not take");
}

/* ---- Places ---- */

/* The variable that a place is part of, or NULL if a pointer leads to it. */
static c_variable *variable_under(c_reader *r, const c_expr *place)
{
    while (place->kind == EXPR_PART)
        place = place->a;
    require(r, place->kind == EXPR_FOLLOW || place->kind == EXPR_VARIABLE ||
                   place->kind == EXPR_DEFINE);
    return place->kind == EXPR_FOLLOW ? NULL : place->variable;
}

static c_expr *address_as(c_reader *r, c_expr *place, const c_type *inner)
{
    c_variable *variable = variable_under(r, place);
    if (variable)
        variable->is_exposed = true;
    return new_expr(r, (c_expr){EXPR_ADDRESS, pointer_to(r, inner), .a = place});
}

c_expr *take_address(c_reader *r, c_expr *e)
{
    return address_as(r, e, e->type);
}

c_expr *value_of(c_reader *r, c_expr *e)
{
    if (e->type->kind == C_ARRAY)
        return address_as(r, e, e->type->inner);
    if (e->type->num_scalars > MOST_SCALARS)
        decline(r, "a value has more than %d scalars", MOST_SCALARS);
    require(r, e->type->size || e->type == &c_void);
    /* A scalar of a constant object is a constant. */
    const c_expr *whole = e;
    uint32_t offset = 0;
    for (; whole->kind == EXPR_PART; whole = whole->a)
        offset += whole->offset;
    if (whole->kind != EXPR_VARIABLE || !whole->variable->bytes || !is_arithmetic(e->type))
        return e;
    stil_value value = {0};
    memcpy(&value, whole->variable->bytes + offset, e->type->size);
    if (e->type->kind == C_REAL)
        return real_constant(r, e->type, e->type->size == 4 ? value.f32 : value.f64);
    return whole_constant(r, e->type, value.address);
}

c_expr *follow_pointer(c_reader *r, c_expr *e)
{
    e = value_of(r, e);
    require(r, e->type->kind == C_POINTER);
    if (e->type->inner->kind == C_FUNCTION)
        decline(r, "it follows a pointer to a function");
    return new_expr(r, (c_expr){EXPR_FOLLOW, e->type->inner, .a = e});
}

c_expr *select_part(c_reader *r, c_expr *whole, c_member part)
{
    /* A value that is no place, such as the result of a call, is put in one. */
    if (whole->kind < EXPR_VARIABLE || whole->kind > EXPR_FOLLOW) {
        c_variable *holder = ALLOT(r, c_variable, .type = whole->type);
        const c_init *init = ALLOT(r, c_init, whole->type, .value = whole);
        whole = new_expr(r, (c_expr){EXPR_DEFINE, whole->type, .variable = holder, .inits = init});
    }
    if (whole->type->kind == C_UNION)
        take_address(r, whole);
    return new_expr(r, (c_expr){EXPR_PART, part.type, whole, .offset = part.offset,
                                .first_scalar = part.first_scalar});
}

c_expr *assign_to(c_reader *r, c_expr *place, c_expr *value, c_variable *old)
{
    c_variable *variable = variable_under(r, place);
    require(r, place->type->kind != C_ARRAY && place->type->size && !(variable && variable->bytes));
    if (variable)
        variable->is_written = true;
    return new_expr(
        r, (c_expr){EXPR_ASSIGN, place->type, place, convert(r, value, place->type), .old = old});
}

/* ---- Conversions ---- */

static c_expr *convert_constant(c_reader *r, const c_expr *e, const c_type *type)
{
    const bool from_real = e->type->kind == C_REAL, is_signed = e->type->is_signed;
    if (type->kind == C_BOOL)
        return whole_constant(r, type, from_real ? e->real != 0 : e->bits != 0);
    if (!from_real && type->kind != C_REAL)
        return whole_constant(r, type, e->bits);
    /* Straight to a float, since by way of a double it would be rounded twice. */
    if (!from_real && type->size == 4)
        return real_constant(r, type, is_signed ? (float)(int64_t)e->bits : (float)e->bits);
    if (!from_real)
        return real_constant(r, type, is_signed ? (double)(int64_t)e->bits : (double)e->bits);
    if (type->kind == C_REAL)
        return real_constant(r, type, e->real);
    const double whole = trunc(e->real), limit = ldexp(1, 8 * (int)type->size - type->is_signed);
    if (!(whole < limit && whole >= (type->is_signed ? -limit : 0)))
        return NULL;
    return whole_constant(r, type, whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole);
}

c_expr *convert(c_reader *r, c_expr *e, const c_type *type)
{
    e = value_of(r, e);
    if (e->type == type)
        return e;
    /* Such as a comparison, which C makes an int of. */
    if (type == &c_bool && e->kind == EXPR_CONVERT && e->a->type == type && is_integral(e->type))
        return e->a;
    const bool has_pointer = type->kind == C_POINTER || e->type->kind == C_POINTER;
    const bool has_real = type->kind == C_REAL || e->type->kind == C_REAL;
    require(r, type == &c_void ||
                   (is_c_scalar(type) && is_c_scalar(e->type) && !(has_pointer && has_real)));
    c_expr *folded =
        e->kind == EXPR_CONSTANT && type != &c_void ? convert_constant(r, e, type) : NULL;
    return folded ? folded : new_expr(r, (c_expr){EXPR_CONVERT, type, .a = e});
}

/* ---- Folding ---- */

static bool holds(c_operator op, bool is_less, bool is_equal, bool is_greater)
{
    const bool answers[] = {[C_EQ] = is_equal,   [C_NE] = !is_equal,
                            [C_LT] = is_less,    [C_LE] = is_less || is_equal,
                            [C_GT] = is_greater, [C_GE] = is_greater || is_equal};
    return answers[op];
}

/* One operation on floats may be done in doubles: those are so much wider that rounding again
 * changes nothing. */
static c_expr *fold_reals(c_reader *r, c_operator op, const c_type *type, double a, double b)
{
    if (op >= C_EQ)
        return whole_constant(r, &c_bool, holds(op, a<b, a == b, a> b));
    return real_constant(r, type,
                         op == C_ADD   ? a + b
                         : op == C_SUB ? a - b
                         : op == C_MUL ? a * b
                                       : a / b);
}

static c_expr *fold_signed(c_reader *r, c_operator op, const c_type *type, int64_t a, int64_t b)
{
    int64_t exact = 0;
    if (op == C_ADD   ? __builtin_add_overflow(a, b, &exact)
        : op == C_SUB ? __builtin_sub_overflow(a, b, &exact)
        : op == C_MUL ? __builtin_mul_overflow(a, b, &exact)
                      : b == 0 || (b == -1 && __builtin_sub_overflow(0, a, &exact)))
        return NULL;
    if (wrap_to(type, (uint64_t)exact) != (uint64_t)exact)
        return NULL;
    return whole_constant(r, type, (uint64_t)(op == C_DIV ? a / b : op == C_REM ? a % b : exact));
}

static c_expr *fold_integers(c_reader *r, c_operator op, const c_type *type, uint64_t a, uint64_t b)
{
    const uint64_t sign = type->is_signed ? UINT64_C(1) << 63 : 0;
    if (op >= C_EQ)
        return whole_constant(r, &c_bool,
                              holds(op, (a ^ sign) < (b ^ sign), a == b, (a ^ sign) > (b ^ sign)));
    if (op <= C_REM && sign)
        return fold_signed(r, op, type, (int64_t)a, (int64_t)b);
    if (op >= C_SHL ? b >= 8 * type->size : (op == C_DIV || op == C_REM) && b == 0)
        return NULL;
    const uint64_t divisor = b + !b, shift = b % 64;
    const uint64_t results[] = {
        [C_ADD] = a + b,       [C_SUB] = a - b,
        [C_MUL] = a * b,       [C_DIV] = a / divisor,
        [C_REM] = a % divisor, [C_AND] = a & b,
        [C_OR] = a | b,        [C_XOR] = a ^ b,
        [C_SHL] = a << shift,  [C_SHR] = a & sign ? ~(~a >> shift) : a >> shift};
    return whole_constant(r, type, results[op]);
}

/* ---- Operators ---- */

/* The operands have been converted.  A comparison gives a bool. */
static c_expr *operate(c_reader *r, c_operator op, const c_type *type, c_expr *a, c_expr *b)
{
    c_expr *folded = NULL;
    if (a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT)
        folded = type->kind == C_REAL ? fold_reals(r, op, type, a->real, b->real)
                                      : fold_integers(r, op, type, a->bits, b->bits);
    return folded
               ? folded
               : new_expr(r, (c_expr){EXPR_OPERATE, op >= C_EQ ? &c_bool : type, a, b, .op = op});
}

c_expr *apply_unary(c_reader *r, c_operator op, c_expr *a)
{
    if (a->kind != EXPR_CONSTANT)
        return new_expr(r, (c_expr){EXPR_OPERATE, a->type, a, .op = op});
    if (a->type->kind == C_REAL)
        return real_constant(r, a->type, -a->real);
    if (op == C_NEGATE)
        return operate(r, C_SUB, a->type, whole_constant(r, a->type, 0), a);
    return whole_constant(r, a->type, a->type == &c_bool ? !a->bits : ~a->bits);
}

/* As gcc has it, a pointer to void moves by bytes. */
static c_expr *stride_of(c_reader *r, const c_type *pointer)
{
    if (pointer->inner->is_opaque || (!pointer->inner->size && pointer->inner != &c_void))
        decline(r, "it moves a pointer to a type whose size is not known");
    return whole_constant(r, C_LONG, pointer->inner == &c_void ? 1 : pointer->inner->size);
}

static c_expr *apply_to_pointers(c_reader *r, c_operator op, c_expr *a, c_expr *b)
{
    if (op >= C_EQ)
        return operate(r, op, &c_address, convert(r, a, &c_address), convert(r, b, &c_address));
    if (op == C_ADD && b->type->kind == C_POINTER)
        EXCHANGE(c_expr *, a, b);
    require(r, op <= C_SUB && a->type->kind == C_POINTER);
    c_expr *stride = stride_of(r, a->type);
    if (op == C_SUB && b->type->kind == C_POINTER)
        return operate(r, C_DIV, C_LONG, operate(r, op, C_LONG, a, b), stride);
    require(r, is_integral(b->type));
    c_expr *bytes = convert(r, b, C_LONG);
    if (op == C_SUB)
        stride = apply_unary(r, C_NEGATE, stride);
    return operate(r, C_ADD, a->type, a,
                   stride->bits == 1 ? bytes : operate(r, C_MUL, C_LONG, bytes, stride));
}

c_expr *apply_binary(c_reader *r, c_operator op, c_expr *a, c_expr *b)
{
    a = value_of(r, a);
    b = value_of(r, b);
    c_expr *made;
    if (a->type->kind == C_POINTER || b->type->kind == C_POINTER) {
        made = apply_to_pointers(r, op, a, b);
    } else {
        const bool takes_reals = op <= C_DIV || op >= C_EQ;
        require(r, takes_reals ? is_arithmetic(a->type) && is_arithmetic(b->type)
                               : is_integral(a->type) && is_integral(b->type));
        const c_type *type =
            op == C_SHL || op == C_SHR ? promoted(a->type) : common_type(a->type, b->type);
        made = operate(r, op, type, convert(r, a, type), convert(r, b, type));
    }
    return op >= C_EQ ? convert(r, made, C_INT) : made;
}

c_expr *choose_between(c_reader *r, c_expr *cond, c_expr *a, c_expr *b)
{
    cond = convert(r, cond, &c_bool);
    a = value_of(r, a);
    b = value_of(r, b);
    const c_type *type = a->type;
    if (is_arithmetic(a->type) && is_arithmetic(b->type) && (type != &c_bool || b->type != type))
        type = common_type(a->type, b->type);
    else if (b->type == &c_void || (b->type->kind == C_POINTER && a->kind == EXPR_CONSTANT))
        type = b->type;
    a = convert(r, a, type);
    b = convert(r, b, type);
    c_expr *made = cond->kind == EXPR_CONSTANT
                       ? (cond->bits ? a : b)
                       : new_expr(r, (c_expr){EXPR_CHOOSE, type, cond, a, b, .op = 0});
    return convert(r, made, promoted(type));
}
