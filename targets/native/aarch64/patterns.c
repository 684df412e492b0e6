/* patterns.c - the operators on scalars that AArch64 does in a way of its own. */
#include "targets/native/aarch64/neon.h"
#include "targets/native/aarch64/words.h"

bool aarch64_takes_number(unsigned op, unsigned size, int32_t number)
{
    switch (op) {
    case M_ADD:
    case M_SUB:
    case M_CMP:
        return fits_a_sum(number);
    case M_AND:
    case M_OR:
    case M_XOR:
    case M_TEST:
        return bit_pattern_of((uint64_t)(int64_t)number, size) >= 0;
    default:
        return op == M_SHIFT || (op == M_STORE && !number);
    }
}

/* ---- Integers ---- */

/* The fields that have an instruction shift its last operand as `var` does, or -1. */
static int32_t shift_in(const selector *s, const node *var, pattern its)
{
    const node *by = second_of(s, var);
    if (by->kind != NODE_LITERAL)
        return -1;
    if (its.op == M_MUL)
        return is_power_of_two(by->bits) ? __builtin_ctzll(by->bits) << 10 : -1;
    const int32_t kind = its.variant == SHIFT_LEFT ? 0 : its.variant == SHIFT_RIGHT ? 1 : 2;
    return its.variant < SHIFT_LEFT
               ? -1
               : kind << 22 | (int32_t)(by->bits % (8U * size_of_type(var->type))) << 10;
}

/* Takes in an operand that is a shift or a product, if nothing else needs that. */
static bool take_in(selector *s, const node *a, pattern p, size_t index)
{
    const node *part = operand(s->f, a, index), *other = operand(s->f, a, 1 - index);
    if (part->uses != 1 || !is_close(s, part) || other->kind == NODE_LITERAL)
        return false;
    const pattern its = pattern_of(s, part);
    if (its.op != M_SHIFT && its.op != M_MUL)
        return false;
    const unsigned size = size_of_type(a->type);
    const int32_t shift = shift_in(s, part, its);
    if (shift < 0 && (its.op != M_MUL || p.op > M_SUB))
        return false;
    const vreg kept = use(s, other), x = use_operand(s, part, 0);
    if (shift >= 0)
        put(s, WITH(A_SHIFTED, p.op), size, result_of(s, a), kept,
            (last_operand){FORM_VALUE, x, .number = shift});
    else
        put(s, p.op == M_ADD ? A_MADD : A_MSUB, size, result_of(s, a), x,
            (last_operand){FORM_VALUE, kept, .index = use_operand(s, part, 1)});
    return true;
}

static void select_combined(selector *s, const node *a, pattern p)
{
    if (!take_in(s, a, p, 1) && (p.op == M_SUB || !take_in(s, a, p, 0)))
        select_binary(s, a, p);
}

/* ---- Floats ---- */

static void select_copysign(selector *s, const node *a, pattern p)
{
    (void)p;
    const unsigned size = size_of_type(a->type);
    const vreg magnitude = use_operand(s, a, 0), sign = use_operand(s, a, 1),
               mask = new_constant(s, FLOATING, UINT64_C(1) << (8 * size - 1));
    put_into(s, (neon_step){N_bit, .result = result_of(s, a), sign, mask}, magnitude);
}

/* The processor's own conversion saturates. */
static void select_saturating_truncation(selector *s, const node *a, pattern p)
{
    if (op_facts_of(s->f, a).traits & STIL_MAY_TRAP)
        check_truncation(s, a, !(p.variant & AS_UNSIGNED));
    p.size = size_of_type(first_of(s, a)->type);
    select_unary(s, a, p);
}

const pattern aarch64_patterns[NUM_STOCK_OPS] = {
    INTS(add, select_combined, M_ADD, 0, 0),
    INTS(sub, select_combined, M_SUB, 0, 0),
    INTS(and, select_combined, M_AND, 0, 0),
    INTS(or, select_combined, M_OR, 0, 0),
    INTS(xor, select_combined, M_XOR, 0, 0),
    ONE(add_ptr, select_combined, M_ADD, 0, 0),
    FLOATS(neg, select_unary, A_FNEG, 0, 0),
    FLOATS(abs, select_unary, A_FABS, 0, 0),
    FLOATS(copysign, select_copysign, 0, 0, 0),
    FLOATS(u32_to, select_unary, M_TO_FLOAT, 4 | AS_UNSIGNED, 0),
    FLOATS(u64_to, select_unary, M_TO_FLOAT, 8 | AS_UNSIGNED, 0),
    TRUNCATIONS(i32, select_saturating_truncation, M_TRUNCATE, 4, 0),
    TRUNCATIONS(i64, select_saturating_truncation, M_TRUNCATE, 8, 0),
    TRUNCATIONS(u32, select_saturating_truncation, M_TRUNCATE, 4 | AS_UNSIGNED, 0),
    TRUNCATIONS(u64, select_saturating_truncation, M_TRUNCATE, 8 | AS_UNSIGNED, 0),
};
