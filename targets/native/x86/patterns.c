/* patterns.c - the operators on scalars that x86-64 does in a way of its own. */
#include "targets/native/x86/x86.h"

/* Without BMI2, and for a rotation, the count must be in cl. */
static void select_x86_shift(selector *s, const node *a, pattern p)
{
    if (second_of(s, a)->kind == NODE_LITERAL ||
        (has_feature(s, HAS_BMI2) && p.variant >= SHIFT_LEFT)) {
        select_shift(s, a, p);
        return;
    }
    const vreg x = use_operand(s, a, 0);
    put(s, WITH(X_SHIFT_CL, p.variant), size_of_type(a->type), result_of(s, a), x,
        value_operand(use_operand(s, a, 1)));
}

/* The older instructions give the index of a bit, and nothing for 0. */
static void select_zero_count(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type), bits = 8 * size;
    const bool is_leading = p.op == M_CLZ;
    if (has_feature(s, is_leading ? HAS_LZCNT : HAS_BMI1)) {
        select_unary(s, a, p);
        return;
    }
    const vreg index =
        step(s, is_leading ? X_BSR : X_BSF, size, 0, value_operand(use_operand(s, a, 0)));
    const last_operand if_zero =
        value_operand(new_constant(s, GENERAL, is_leading ? 2 * bits - 1 : bits));
    const vreg settled = put(s, WITH(M_SELECT, IF_EQUAL), size,
                             is_leading ? new_value(s, GENERAL) : result_of(s, a), index, if_zero);
    if (is_leading)
        put(s, M_XOR, size, result_of(s, a), settled, number_operand(s, 4, bits - 1));
}

static void select_fma(selector *s, const node *a, pattern p)
{
    if (has_feature(s, HAS_FMA))
        select_in_registers(s, a, p);
    else
        select_library_call(s, a);
}

/* What a store adds to the integer that has been there, or NULL. */
static const node *term_added_by(const selector *s, const node *store)
{
    const node *sum = second_of(s, store);
    if (role_of(s->f, sum) != STIL_ROLE_ADD || sum->uses > 1)
        return NULL;
    for (size_t i = 0; i < 2; i++)
        if (is_foldable_load(s, operand(s->f, sum, i)) &&
            first_of(s, operand(s->f, sum, i)) == first_of(s, store))
            return operand(s->f, sum, 1 - i);
    return NULL;
}

static void select_store_or_addition(selector *s, const node *a, pattern p)
{
    const node *term = term_added_by(s, a);
    if (term)
        put_store(s, X_ADD_TO, size_of_type(second_of(s, a)->type), term,
                  address_operand(s, first_of(s, a)));
    else
        select_store(s, a, p);
}

const pattern x86_patterns[NUM_STOCK_OPS] = {
    ONE(select, select_x86_choice, M_SELECT, 0, 0),
    INTS(shl, select_x86_shift, M_SHIFT, SHIFT_LEFT, 0),
    INTS(shr, select_x86_shift, M_SHIFT, SHIFT_SIGNED, 0),
    INTS(ushr, select_x86_shift, M_SHIFT, SHIFT_RIGHT, 0),
    INTS(rotl, select_x86_shift, M_SHIFT, ROTATE_LEFT, 0),
    INTS(rotr, select_x86_shift, M_SHIFT, ROTATE_RIGHT, 0),
    INTS(clz, select_zero_count, M_CLZ, 0, 0),
    INTS(ctz, select_zero_count, M_CTZ, 0, 0),
    INTS(store, select_store_or_addition, 0, 0, 0),
    FLOATS(neg, select_sign, X_FXOR, 0, 0),
    FLOATS(abs, select_sign, X_FAND, 0, 0),
    FLOATS(copysign, select_sign, X_FOR, 0, 0),
    FLOATS(fma, select_fma, M_FMA, 0, 0),
    FLOATS(u32_to, select_from_unsigned, 0, 0, 4),
    FLOATS(u64_to, select_from_unsigned, 0, 0, 8),
    TRUNCATIONS(i32, select_truncation, 0, true, 0),
    TRUNCATIONS(i64, select_truncation, 0, true, 0),
    TRUNCATIONS(u32, select_truncation, 0, false, 0),
    TRUNCATIONS(u64, select_truncation, 0, false, 0),
};
