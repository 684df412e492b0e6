/* floats.c - the operators on floats that take more than one instruction. */
#include <math.h>

#include "targets/native/x86/x86.h"

/* Negation, the absolute value and copysign, by a mask. */
void select_sign(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    const last_operand mask =
        value_operand(new_constant(s, FLOATING, p.op == X_FXOR ? sign : sign - 1));
    if (p.op != X_FOR) {
        put(s, p.op, size, result_of(s, a), use_operand(s, a, 0), mask);
        return;
    }
    const vreg magnitude = float_step(s, X_FAND, size, use_operand(s, a, 0), mask);
    const vreg other = use_operand(s, a, 1);
    const vreg its_sign =
        float_step(s, X_FAND, size, other, value_operand(new_constant(s, FLOATING, sign)));
    put(s, X_FOR, size, result_of(s, a), magnitude, value_operand(its_sign));
}

/* a < b ? a : b and its mirror image are one instruction each. */
static bool select_extreme(selector *s, const node *a, unsigned size)
{
    const node *cond = operand(s->f, a, 0), *then = operand(s->f, a, 1),
               *otherwise = operand(s->f, a, 2);
    const pattern test = cond->kind == NODE_OP ? pattern_of(s, cond) : (pattern){0};
    if (test.op != M_FCMP || (test.variant != IF_BELOW && test.variant != IF_ABOVE))
        return false;
    const node *left = operand(s->f, cond, 0), *right = operand(s->f, cond, 1);
    if (!(left == then && right == otherwise) && !(left == otherwise && right == then))
        return false;
    const vreg first = use(s, then);
    put(s, (test.variant == IF_BELOW) == (left == then) ? X_LESSER : X_GREATER, size,
        result_of(s, a), first, value_operand(use(s, otherwise)));
    return true;
}

/* Floats are chosen as integers, since a branch could be guessed wrongly. */
void select_x86_choice(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    if (class_of_type(a->type) == GENERAL) {
        select_choice(s, a, p);
        return;
    }
    if (select_extreme(s, a, size))
        return;
    vreg sides[2];
    for (size_t i = 0; i < 2; i++) {
        const node *side = operand(s->f, a, 1 + i);
        sides[i] = side->kind == NODE_LITERAL
                       ? new_constant(s, GENERAL, side->bits)
                       : step(s, M_MOVE_BITS, size, 0, value_operand(use(s, side)));
    }
    const uint8_t holds = select_test(s, first_of(s, a));
    const vreg chosen = step(s, WITH(M_SELECT, holds), size, sides[1], value_operand(sides[0]));
    put(s, M_MOVE_BITS, size, result_of(s, a), 0, value_operand(chosen));
}

/* ---- To integers ---- */

/* Right for whatever fits.  The processor's own conversion is signed, and gives the least integer
 * for what does not fit. */
static vreg truncate(selector *s, vreg x, unsigned from, unsigned to, bool is_signed)
{
    const vreg direct = step(s, WITH(M_TRUNCATE, is_signed ? to : 8), from, 0, value_operand(x));
    if (is_signed || to == 4)
        return direct;
    const vreg reduced = float_step(s, M_FSUB, from, x, real_operand(s, from, 0x1p63));
    const vreg rest = step(s, WITH(M_TRUNCATE, 8), from, 0, value_operand(reduced));
    const vreg is_large = step(s, WITH(M_SHIFT, SHIFT_SIGNED), 8, direct, number_operand(s, 4, 63));
    return step(s, M_OR, 8, direct,
                value_operand(step(s, M_AND, 8, rest, value_operand(is_large))));
}

/* The variant says whether the integer is signed. */
void select_truncation(selector *s, const node *a, pattern p)
{
    const unsigned from = size_of_type(operand(s->f, a, 0)->type), to = size_of_type(a->type);
    const bool is_signed = p.variant;
    const double high = ldexp(1, 8 * (int)to - is_signed);
    const vreg x = use_operand(s, a, 0);
    if (op_facts_of(s->f, a).traits & STIL_MAY_TRAP) {
        check_truncation(s, a, is_signed);
        const vreg whole = truncate(s, x, from, to, is_signed);
        put(s, M_COPY, to, result_of(s, a), 0, value_operand(whole));
        return;
    }
    const vreg whole = truncate(s, x, from, to, is_signed);
    const vreg most = new_constant(s, GENERAL, UINT64_MAX >> (64 - 8 * to + is_signed));
    put(s, M_FCMP, from, 0, x, real_operand(s, from, high));
    const vreg capped = step(s, WITH(M_SELECT, IF_NOT_BELOW), to, whole, value_operand(most));
    if (!is_signed)
        put(s, M_FCMP, from, 0, x, real_operand(s, from, 0));
    put(s, WITH(M_SELECT, is_signed ? IF_UNORDERED : IF_BELOW), to, result_of(s, a), capped,
        value_operand(new_constant(s, GENERAL, 0)));
}

/* ---- From integers ---- */

/* A number with its top bit set is halved first.  Its lowest bit is kept, so that it rounds right.
 */
void select_from_unsigned(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    const vreg x = use_operand(s, a, 0);
    if (p.size == 4) {
        const vreg wide = step(s, M_LOAD, 4, 0, value_operand(x));
        put(s, WITH(M_TO_FLOAT, 8), size, result_of(s, a), 0, value_operand(wide));
        return;
    }
    const vreg half = step(s, WITH(M_SHIFT, SHIFT_RIGHT), 8, x, number_operand(s, 4, 1));
    const vreg odd = step(s, M_AND, 8, x, number_operand(s, 8, 1));
    const vreg reduced = step(s, M_OR, 8, half, value_operand(odd));
    const vreg one = new_constant(s, GENERAL, size == 4 ? 0x3f800000 : UINT64_C(0x3ff) << 52);
    const vreg two = new_constant(s, GENERAL, UINT64_C(1) << (8 * size - 2));
    put(s, M_TEST, 8, 0, x, value_operand(x));
    const vreg fitting = step(s, WITH(M_SELECT, IF_SIGN), 8, x, value_operand(reduced));
    const vreg factor_bits = step(s, WITH(M_SELECT, IF_SIGN), size, one, value_operand(two));
    const vreg factor = float_step(s, M_MOVE_BITS, size, 0, value_operand(factor_bits));
    const vreg converted = float_step(s, WITH(M_TO_FLOAT, 8), size, 0, value_operand(fitting));
    put(s, M_FMUL, size, result_of(s, a), converted, value_operand(factor));
}
