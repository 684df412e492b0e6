/* table.c - the pattern for each operator of `base`. */
#include "targets/native/patterns/patterns.h"

static void select_call_of_libm(selector *s, const node *a, pattern p)
{
    (void)p;
    select_library_call(s, a);
}

/* What is in neither this nor the processor's own is a function of libm. */
static const pattern patterns[NUM_STOCK_OPS] = {
    ONE(not_bool, select_in_place, M_XOR, 0, 0),
    ONE(and_bool, select_binary, M_AND, 0, 0),
    ONE(or_bool, select_binary, M_OR, 0, 0),
    ONE(eq_bool, select_comparison, M_CMP, IF_EQUAL, 0),
    ONE(ne_bool, select_comparison, M_CMP, IF_NOT_EQUAL, 0),
    ONE(select, select_choice, M_SELECT, 0, 0),

    INTS(add, select_sum, M_ADD, 0, 0),
    INTS(sub, select_binary, M_SUB, 0, 0),
    INTS(mul, select_product, M_MUL, 0, 0),
    INTS(and, select_binary, M_AND, 0, 0),
    INTS(or, select_binary, M_OR, 0, 0),
    INTS(xor, select_binary, M_XOR, 0, 0),
    INTS(neg, select_in_place, M_NEG, 0, 0),
    INTS(not, select_in_place, M_NOT, 0, 0),
    INTS(div, select_division, M_DIV, true, 0),
    INTS(udiv, select_division, M_DIV, false, 0),
    INTS(rem, select_division, M_REM, true, 0),
    INTS(urem, select_division, M_REM, false, 0),
    INTS(min, select_min_max, M_SELECT, IF_GREATER, 0),
    INTS(max, select_min_max, M_SELECT, IF_LESS, 0),
    INTS(shl, select_shift, M_SHIFT, SHIFT_LEFT, 0),
    INTS(shr, select_shift, M_SHIFT, SHIFT_SIGNED, 0),
    INTS(ushr, select_shift, M_SHIFT, SHIFT_RIGHT, 0),
    INTS(rotl, select_shift, M_SHIFT, ROTATE_LEFT, 0),
    INTS(rotr, select_shift, M_SHIFT, ROTATE_RIGHT, 0),
    INTS(clz, select_unary, M_CLZ, 0, 0),
    INTS(ctz, select_unary, M_CTZ, 0, 0),
    INTS(popcnt, select_unary, M_POPCNT, 0, 0),
    INTS(add_sat, select_saturating, M_ADD, 0, 0),
    INTS(sub_sat, select_saturating, M_SUB, 0, 0),
    INTS(add_overflow, select_overflow, M_ADD, IF_OVERFLOW, 0),
    INTS(sub_overflow, select_overflow, M_SUB, IF_OVERFLOW, 0),
    INTS(mul_overflow, select_overflow, M_MUL, OF_PRODUCT | IF_OVERFLOW, 0),
    INTS(uadd_overflow, select_overflow, M_ADD, OF_SUM | IF_BELOW, 0),
    INTS(usub_overflow, select_overflow, M_SUB, IF_BELOW, 0),
    INTS(umul_overflow, select_overflow, M_MUL_LOW, OF_PRODUCT | IF_OVERFLOW, 0),

    INTS(eq, select_comparison, M_CMP, IF_EQUAL, 0),
    INTS(ne, select_comparison, M_CMP, IF_NOT_EQUAL, 0),
    INTS(lt, select_comparison, M_CMP, IF_LESS, 0),
    INTS(le, select_comparison, M_CMP, IF_NOT_GREATER, 0),
    INTS(gt, select_comparison, M_CMP, IF_GREATER, 0),
    INTS(ge, select_comparison, M_CMP, IF_NOT_LESS, 0),
    INTS(ult, select_comparison, M_CMP, IF_BELOW, 0),
    INTS(ule, select_comparison, M_CMP, IF_NOT_ABOVE, 0),
    INTS(ugt, select_comparison, M_CMP, IF_ABOVE, 0),
    INTS(uge, select_comparison, M_CMP, IF_NOT_BELOW, 0),
    ONE(eq_ptr, select_comparison, M_CMP, IF_EQUAL, 0),
    ONE(ne_ptr, select_comparison, M_CMP, IF_NOT_EQUAL, 0),
    ONE(lt_ptr, select_comparison, M_CMP, IF_BELOW, 0),
    ONE(le_ptr, select_comparison, M_CMP, IF_NOT_ABOVE, 0),
    FLOATS(eq, select_comparison, M_FEQUAL, IF_EQUAL, 0),
    FLOATS(ne, select_comparison, M_FEQUAL, IF_NOT_EQUAL, 0),
    FLOATS(lt, select_comparison, M_FCMP, IF_BELOW, 0),
    FLOATS(le, select_comparison, M_FCMP, IF_NOT_ABOVE, 0),
    FLOATS(gt, select_comparison, M_FCMP, IF_ABOVE, 0),
    FLOATS(ge, select_comparison, M_FCMP, IF_NOT_BELOW, 0),

    ONE(extend8_i32, select_unary, M_LOAD, SIGNED_TO_32, 1),
    ONE(extend16_i32, select_unary, M_LOAD, SIGNED_TO_32, 2),
    ONE(extend8_i64, select_unary, M_LOAD, SIGNED_TO_64, 1),
    ONE(extend16_i64, select_unary, M_LOAD, SIGNED_TO_64, 2),
    ONE(extend32_i64, select_unary, M_LOAD, SIGNED_TO_64, 4),
    ONE(i32_to_i64, select_extension, M_LOAD, SIGNED_TO_64, 4),
    ONE(u32_to_i64, select_extension, M_LOAD, ZERO_EXTENDED, 4),
    ONE(bool_to_i64, select_extension, M_LOAD, ZERO_EXTENDED, 4),
    ONE(bool_to_i32, select_unary, M_LOAD, ZERO_EXTENDED, 4),
    ONE(i64_to_i32, select_unary, M_LOAD, ZERO_EXTENDED, 4),
    ONE(ptr_to_i64, select_unary, M_LOAD, 0, 8),
    ONE(i64_to_ptr, select_unary, M_LOAD, 0, 8),
    ONE(ptr_to_func, select_unary, M_LOAD, 0, 8),
    ONE(func_to_ptr, select_unary, M_LOAD, 0, 8),

    FLOATS(add, select_binary, M_FADD, 0, 0),
    FLOATS(sub, select_binary, M_FSUB, 0, 0),
    FLOATS(mul, select_binary, M_FMUL, 0, 0),
    FLOATS(div, select_binary, M_FDIV, 0, 0),
    FLOATS(min, select_in_registers, M_FMIN, 0, 0),
    FLOATS(max, select_in_registers, M_FMAX, 0, 0),
    FLOATS(sqrt, select_unary, M_SQRT, 0, 0),
    FLOATS(fma, select_in_registers, M_FMA, 0, 0),
    FLOATS(nearest, select_unary, M_ROUND, TO_NEAREST, 0),
    FLOATS(floor, select_unary, M_ROUND, DOWNWARDS, 0),
    FLOATS(ceil, select_unary, M_ROUND, UPWARDS, 0),
    FLOATS(trunc, select_unary, M_ROUND, TOWARDS_ZERO, 0),
    FLOATS(i32_to, select_unary, M_TO_FLOAT, 4, 0),
    FLOATS(i64_to, select_unary, M_TO_FLOAT, 8, 0),
    FLOATS(bits_to, select_unary, M_MOVE_BITS, 0, 0),
    ONE(f32_to_bits, select_unary, M_MOVE_BITS, 0, 0),
    ONE(f64_to_bits, select_unary, M_MOVE_BITS, 0, 0),
    ONE(f32_to_f64, select_unary, M_WIDEN, 0, 4),
    ONE(f64_to_f32, select_unary, M_NARROW, 0, 8),

    ONE(stack_slot, select_slot, 0, 0, 0),
    ONE(address_of, select_slot, 0, 0, 0),
    ONE(check_bounds, select_check, M_CMP, IF_ABOVE, 0),
    ONE(add_ptr, select_sum, M_ADD, 0, 0),
    ONE(sub_ptr, select_binary, M_SUB, 0, 0),
    INTS(load, select_load, 0, 0, 0),
    FLOATS(load, select_load, 0, 0, 0),
    ONE(load_ptr, select_load, 0, 0, 0),
    ONE(load_bool, select_load, 0, 0, 0),
    INTS(uload8, select_load, 0, ZERO_EXTENDED, 1),
    INTS(uload16, select_load, 0, ZERO_EXTENDED, 2),
    ONE(uload32_i64, select_load, 0, ZERO_EXTENDED, 4),
    ONE(load8_i32, select_load, 0, SIGNED_TO_32, 1),
    ONE(load16_i32, select_load, 0, SIGNED_TO_32, 2),
    ONE(load8_i64, select_load, 0, SIGNED_TO_64, 1),
    ONE(load16_i64, select_load, 0, SIGNED_TO_64, 2),
    ONE(load32_i64, select_load, 0, SIGNED_TO_64, 4),
    INTS(store, select_store, 0, 0, 0),
    FLOATS(store, select_store, 0, 0, 0),
    ONE(store_ptr, select_store, 0, 0, 0),
    ONE(store_bool, select_store, 0, 0, 1),
    INTS(store8, select_store, 0, 0, 1),
    INTS(store16, select_store, 0, 0, 2),
    ONE(store32_i64, select_store, 0, 0, 4),
    ONE(copy_memory, select_copy, 0, 0, 0),
    ONE(fill_memory, select_fill, 0, 0, 0),
};

pattern pattern_of(const selector *s, const node *a)
{
    const pattern *own = s->processor->patterns;
    if (a->op < NUM_STOCK_OPS && (own[a->op].select || patterns[a->op].select))
        return own[a->op].select ? own[a->op] : patterns[a->op];
    return (pattern){.select = select_call_of_libm};
}

void select_scalar_operation(selector *s, const node *a)
{
    const pattern p = pattern_of(s, a);
    p.select(s, a, p);
}

bool is_cheap_operation(const selector *s, const node *a)
{
    const pattern p = pattern_of(s, a);
    return p.op == M_LOAD || (p.op >= M_ADD && p.op <= M_SHIFT && a->type);
}
