/* floats.c - the operators on floats that take more than one instruction. */
#include <math.h>

#include "targets/native/x86/x86.h"

static x86_operand real_operand(selector *s, unsigned size, double real)
{
    stil_value value = {0};
    if (size == 4)
        value.f32 = (float)real;
    else
        value.f64 = real;
    return value_operand(new_constant(s, FLOATING, value.address));
}

/* Negation, the absolute value and copysign, by a mask. */
void select_sign(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    const x86_operand mask =
        value_operand(new_constant(s, FLOATING, p.op == X_FXOR ? sign : sign - 1));
    if (p.op != X_FOR) {
        put(s, p.op, size, result_of(s, a), use_operand(s, a, 0), mask);
        return;
    }
    const vreg magnitude = step(s, X_FAND, size, use_operand(s, a, 0), mask);
    const vreg other = use_operand(s, a, 1);
    const vreg its_sign =
        step(s, X_FAND, size, other, value_operand(new_constant(s, FLOATING, sign)));
    put(s, X_FOR, size, result_of(s, a), magnitude, value_operand(its_sign));
}

void select_fma(selector *s, const node *a, pattern p)
{
    if (!(s->mf->job->features & HAS_FMA)) {
        select_library_call(s, a);
        return;
    }
    const vreg first = use_operand(s, a, 0), second = use_operand(s, a, 1),
               added = use_operand(s, a, 2);
    put(s, p.op, size_of_type(a->type), result_of(s, a), first,
        (x86_operand){FORM_VALUE, added, .index = second});
}

/* ---- To integers ---- */

/* Right for whatever fits.  The processor's own conversion is signed, and gives the least integer
 * for what does not fit. */
static vreg truncate(selector *s, vreg x, unsigned from, unsigned to, bool is_signed)
{
    const vreg direct = step(s, WITH(X_TRUNCATE, is_signed ? to : 8), from, 0, value_operand(x));
    if (is_signed || to == 4)
        return direct;
    const vreg reduced = step(s, X_FSUB, from, x, real_operand(s, from, 0x1p63));
    const vreg rest = step(s, WITH(X_TRUNCATE, 8), from, 0, value_operand(reduced));
    const vreg is_large = step(s, WITH(X_SHIFT, SHIFT_SIGNED), 8, direct, number_operand(s, 4, 63));
    return step(s, X_OR, 8, direct,
                value_operand(step(s, X_AND, 8, rest, value_operand(is_large))));
}

/* The variant says whether the integer is signed. */
void select_truncation(selector *s, const node *a, pattern p)
{
    const unsigned from = size_of_type(operand(s->f, a, 0)->type), to = size_of_type(a->type);
    const bool is_signed = p.variant;
    const double high = ldexp(1, 8 * (int)to - is_signed);
    const vreg x = use_operand(s, a, 0);
    if (op_facts_of(s->f, a).traits & STIL_MAY_TRAP) {
        /* Numbers between the least integer and the one below it fit too, where there are any. */
        const bool has_between = !is_signed || from > to;
        put(s, X_FCMP, from, 0, x, real_operand(s, from, high));
        emit_trap_if(s, IF_UNORDERED, STIL_TRAP_BAD_CONVERSION);
        emit_trap_if(s, IF_NOT_BELOW, STIL_TRAP_OVERFLOW);
        put(s, X_FCMP, from, 0, x, real_operand(s, from, (is_signed ? -high : 0) - has_between));
        emit_trap_if(s, has_between ? IF_NOT_ABOVE : IF_BELOW, STIL_TRAP_OVERFLOW);
        const vreg whole = truncate(s, x, from, to, is_signed);
        put(s, M_COPY, to, result_of(s, a), 0, value_operand(whole));
        return;
    }
    const vreg whole = truncate(s, x, from, to, is_signed);
    const vreg most = new_constant(s, GENERAL, UINT64_MAX >> (64 - 8 * to + is_signed));
    put(s, X_FCMP, from, 0, x, real_operand(s, from, high));
    const vreg capped = step(s, WITH(M_SELECT, IF_NOT_BELOW), to, whole, value_operand(most));
    if (!is_signed)
        put(s, X_FCMP, from, 0, x, real_operand(s, from, 0));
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
        put(s, WITH(X_TO_FLOAT, 8), size, result_of(s, a), 0, value_operand(wide));
        return;
    }
    const vreg half = step(s, WITH(X_SHIFT, SHIFT_RIGHT), 8, x, number_operand(s, 4, 1));
    const vreg odd = step(s, X_AND, 8, x, number_operand(s, 8, 1));
    const vreg reduced = step(s, X_OR, 8, half, value_operand(odd));
    const vreg one = new_constant(s, GENERAL, size == 4 ? 0x3f800000 : UINT64_C(0x3ff) << 52);
    const vreg two = new_constant(s, GENERAL, UINT64_C(1) << (8 * size - 2));
    put(s, X_TEST, 8, 0, x, value_operand(x));
    const vreg fitting = step(s, WITH(M_SELECT, IF_SIGN), 8, x, value_operand(reduced));
    const vreg factor_bits = step(s, WITH(M_SELECT, IF_SIGN), size, one, value_operand(two));
    const vreg factor = step(s, X_MOVE_BITS, size, 0, value_operand(factor_bits));
    const vreg converted = step(s, WITH(X_TO_FLOAT, 8), size, 0, value_operand(fitting));
    put(s, X_FMUL, size, result_of(s, a), converted, value_operand(factor));
}
