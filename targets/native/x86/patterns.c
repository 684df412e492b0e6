/* patterns.c - the instructions for each operator of `base`: a table, and the functions that it
 * names. */
#include "targets/native/x86/x86.h"

static const node *first_of(const selector *s, const node *a)
{
    return operand(s->f, a, 0);
}

static const node *second_of(const selector *s, const node *a)
{
    return operand(s->f, a, 1);
}

/* ---- Arithmetic ---- */

static void select_binary(selector *s, const node *a, pattern p)
{
    const node *left = first_of(s, a), *right = second_of(s, a);
    if ((s->processor->ops[p.op].traits & COMMUTES) && right->kind != NODE_LITERAL &&
        (left->kind == NODE_LITERAL || is_foldable_load(s, left)))
        EXCHANGE(const node *, left, right);
    const vreg first = use(s, left);
    put(s, p.op, size_of_type(a->type), result_of(s, a), first, any_operand(s, right));
}

static void select_sum(selector *s, const node *a, pattern p)
{
    const x86_operand sum = sum_operand(s, first_of(s, a), second_of(s, a));
    if (sum.form)
        put(s, M_ADDRESS, size_of_type(a->type), result_of(s, a), 0, sum);
    else
        select_binary(s, a, p);
}

static void select_product(selector *s, const node *a, pattern p)
{
    const node *by = second_of(s, a);
    const uint64_t factor = by->kind == NODE_LITERAL ? by->bits : 0;
    const unsigned size = size_of_type(a->type);
    const vreg x = factor > 1 ? use_operand(s, a, 0) : 0;
    if (x && !(factor & (factor - 1)))
        put(s, WITH(X_SHIFT, SHIFT_LEFT), size, result_of(s, a), x,
            number_operand(s, 4, __builtin_ctzll(factor)));
    else if (factor == 3 || factor == 5 || factor == 9)
        put(s, M_ADDRESS, size, result_of(s, a), 0,
            (x86_operand){FORM_MEMORY, x, x, (uint8_t)__builtin_ctzll(factor - 1), 0});
    else
        select_binary(s, a, p);
}

static void select_in_place(selector *s, const node *a, pattern p)
{
    put(s, p.op, size_of_type(a->type), result_of(s, a), use_operand(s, a, 0),
        p.op == X_XOR ? number_operand(s, 4, 1) : (x86_operand){0});
}

/* The size is that of the pattern, or else of the result. */
static void select_unary(selector *s, const node *a, pattern p)
{
    const node *x = first_of(s, a);
    const bool keeps_class = class_of_type(x->type) == class_of_type(a->type) || p.op == X_TO_FLOAT;
    x86_operand b = keeps_class ? value_or_memory(s, x) : value_operand(use(s, x));
    put(s, WITH(p.op, p.variant), p.size ? p.size : size_of_type(a->type), result_of(s, a), 0, b);
}

/* These leave the upper half of their register clear, and give no negative number. */
static bool is_extended_already(const selector *s, const node *var)
{
    var = is_op(var, STOCK_bool_to_i32) ? first_of(s, var) : var;
    return is_op(var, STOCK_uload8_i32) || is_op(var, STOCK_uload16_i32) ||
           (var->kind == NODE_OP && pattern_of(var).select == select_comparison);
}

static void select_extension(selector *s, const node *a, pattern p)
{
    if (is_extended_already(s, first_of(s, a)))
        put(s, M_COPY, 8, result_of(s, a), 0, value_operand(use_operand(s, a, 0)));
    else
        select_unary(s, a, p);
}

static void select_shift(selector *s, const node *a, pattern p)
{
    const node *count = second_of(s, a);
    const unsigned size = size_of_type(a->type);
    const vreg x = use_operand(s, a, 0);
    const bool has_bmi2 = (s->mf->job->features & HAS_BMI2) && p.variant >= SHIFT_LEFT;
    if (count->kind == NODE_LITERAL)
        put(s, WITH(X_SHIFT, p.variant), size, result_of(s, a), x,
            number_operand(s, 4, (int64_t)(count->bits % (8 * size))));
    else
        put(s, WITH(has_bmi2 ? X_SHIFTX : X_SHIFT_CL, p.variant), size, result_of(s, a), x,
            value_operand(use(s, count)));
}

static void select_min_max(selector *s, const node *a, pattern p)
{
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    put(s, X_CMP, size_of_type(a->type), 0, x, value_operand(y));
    put(s, WITH(M_SELECT, p.variant), size_of_type(a->type), result_of(s, a), x, value_operand(y));
}

/* If it overflows, the result is the limit on the side of the first operand. */
static void select_saturating(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    const vreg sign =
        step(s, WITH(X_SHIFT, SHIFT_SIGNED), size, x, number_operand(s, 4, 8 * size - 1));
    const vreg limit =
        step(s, X_XOR, size, sign, number_operand(s, size, size == 4 ? INT32_MAX : INT64_MAX));
    const vreg wrapped = step(s, WITH(p.op, SETS_FLAGS), size, x, value_operand(y));
    put(s, WITH(M_SELECT, IF_OVERFLOW), size, result_of(s, a), wrapped, value_operand(limit));
}

/* The older instructions give the index of a bit, and nothing for 0. */
static void select_zero_count(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type), bits = 8 * size;
    const bool is_leading = p.op == X_LZCNT;
    if (s->mf->job->features & (is_leading ? HAS_LZCNT : HAS_BMI1)) {
        select_unary(s, a, p);
        return;
    }
    const vreg index =
        step(s, is_leading ? X_BSR : X_BSF, size, 0, value_operand(use_operand(s, a, 0)));
    const x86_operand if_zero =
        value_operand(new_constant(s, GENERAL, is_leading ? 2 * bits - 1 : bits));
    const vreg settled = put(s, WITH(M_SELECT, IF_EQUAL), size,
                             is_leading ? new_value(s, GENERAL) : result_of(s, a), index, if_zero);
    if (is_leading)
        put(s, X_XOR, size, result_of(s, a), settled, number_operand(s, 4, bits - 1));
}

static void select_rounding(selector *s, const node *a, pattern p)
{
    enum { WITHOUT_EXCEPTION = 8 };
    x86_operand x = value_operand(use_operand(s, a, 0));
    x.number = p.variant | WITHOUT_EXCEPTION;
    put(s, p.op, size_of_type(a->type), result_of(s, a), 0, x);
}

static void select_extreme(selector *s, const node *a, pattern p)
{
    const vreg x = use_operand(s, a, 0);
    put(s, p.op, size_of_type(a->type), result_of(s, a), x, value_operand(use_operand(s, a, 1)));
}

static void select_call_of_libm(selector *s, const node *a, pattern p)
{
    (void)p;
    select_library_call(s, a);
}

/* ---- Memory ---- */

static void select_load(selector *s, const node *a, pattern p)
{
    const x86_operand from = address_operand(s, first_of(s, a));
    if (a->type != STIL_TYPE_BOOL) {
        put(s, WITH(M_LOAD, p.variant), p.size ? p.size : size_of_type(a->type), result_of(s, a), 0,
            from);
        return;
    }
    put(s, X_CMP, 1, 0, 0, from);
    put(s, WITH(X_SET, IF_NOT_EQUAL), 4, result_of(s, a), 0, (x86_operand){0});
}

static void store_number(selector *s, unsigned op, unsigned size, int64_t number, x86_operand to)
{
    const x86_operand value = number_operand(s, size < 8 ? 4 : 8, number);
    put(s, op, size, 0, value.base, to);
    if (value.form == FORM_IMMEDIATE)
        last_emitted(s)->immediate = value.number;
}

/* What a store adds to the integer that has been there, or NULL. */
static const node *term_added_by(const selector *s, const node *store)
{
    const node *sum = second_of(s, store);
    if (!(is_op(store, STOCK_store_i32) || is_op(store, STOCK_store_i64)) ||
        role_of(s->f, sum) != STIL_ROLE_ADD || sum->uses > 1)
        return NULL;
    for (size_t i = 0; i < 2; i++)
        if (is_foldable_load(s, operand(s->f, sum, i)) &&
            first_of(s, operand(s->f, sum, i)) == first_of(s, store))
            return operand(s->f, sum, 1 - i);
    return NULL;
}

static void select_store(selector *s, const node *a, pattern p)
{
    const node *term = term_added_by(s, a), *value = term ? term : second_of(s, a);
    const unsigned size = p.size ? p.size : size_of_type(value->type),
                   op = term ? X_ADD_TO : M_STORE;
    const x86_operand to = address_operand(s, first_of(s, a));
    if (value->kind == NODE_LITERAL)
        store_number(s, op, size, (int64_t)value->bits, to);
    else
        put(s, op, size, 0, use(s, value), to);
}

enum { MOST_PIECES = 8 };

/* Cuts a few bytes into pieces of one size, of which the last may overlap the one before.  Returns
 * that size, or 0 if it is not a few. */
static unsigned piece_size(const node *size)
{
    if (size->kind != NODE_LITERAL || size->bits - 1 >= 8 * MOST_PIECES)
        return 0;
    return size->bits >= 8 ? 8 : size->bits >= 4 ? 4 : size->bits >= 2 ? 2 : 1;
}

static x86_operand piece_at(x86_operand start, uint64_t total, unsigned size, unsigned index)
{
    start.number += (int32_t)((index + 1) * size > total ? total - size : index * size);
    return start;
}

/* All is loaded before any is stored, since the two may overlap. */
static void select_copy(selector *s, const node *a, pattern p)
{
    (void)p;
    const uint64_t total = operand(s->f, a, 2)->bits;
    const unsigned size = piece_size(operand(s->f, a, 2));
    if (!size) {
        select_library_call(s, a);
        return;
    }
    const x86_operand to = address_operand(s, first_of(s, a)),
                      from = address_operand(s, second_of(s, a));
    vreg pieces[MOST_PIECES];
    for (unsigned i = 0; i * size < total; i++)
        pieces[i] = step(s, M_LOAD, size, 0, piece_at(from, total, size, i));
    for (unsigned i = 0; i * size < total; i++)
        put(s, M_STORE, size, 0, pieces[i], piece_at(to, total, size, i));
}

static void select_fill(selector *s, const node *a, pattern p)
{
    (void)p;
    const node *byte = second_of(s, a);
    const uint64_t total = operand(s->f, a, 2)->bits;
    const unsigned size = piece_size(operand(s->f, a, 2));
    if (!size || byte->kind != NODE_LITERAL) {
        select_library_call(s, a);
        return;
    }
    const x86_operand to = address_operand(s, first_of(s, a));
    for (unsigned i = 0; i * size < total; i++)
        store_number(s, M_STORE, size, (int64_t)((byte->bits & 0xff) * (UINT64_MAX / 0xff)),
                     piece_at(to, total, size, i));
}

/* Most slots have an address that needs no instruction, as a symbol has. */
static void select_slot(selector *s, const node *a, pattern p)
{
    (void)p;
    if (value_numbered(s->mf, result_of(s, a))->kind != VALUE_COMPUTED)
        return;
    const int64_t size = attrs_of(a)[0].integer, alignment = attrs_of(a)[1].integer;
    const vreg room = reserve_room(s, VALUE_ZEROED, (uint64_t)(size + alignment), 16);
    const vreg past = step(s, M_ADDRESS, 8, 0,
                           (x86_operand){FORM_MEMORY, room, .number = (int32_t)alignment - 1});
    put(s, X_AND, 8, result_of(s, a), past, number_operand(s, 8, -alignment));
}

/* ---- The table ---- */

#define INTS(stem, ...) [STOCK_##stem##_i32] = {__VA_ARGS__}, [STOCK_##stem##_i64] = {__VA_ARGS__}
#define FLOATS(stem, ...) [STOCK_##stem##_f32] = {__VA_ARGS__}, [STOCK_##stem##_f64] = {__VA_ARGS__}
#define ONE(name, ...) [STOCK_##name] = {__VA_ARGS__}
#define TRUNCATIONS(to, is_signed)                                  \
    ONE(f32_to_##to, select_truncation, 0, is_signed, 0),           \
        ONE(f64_to_##to, select_truncation, 0, is_signed, 0),       \
        ONE(f32_to_##to##_sat, select_truncation, 0, is_signed, 0), \
        ONE(f64_to_##to##_sat, select_truncation, 0, is_signed, 0)

/* What is not listed is a function of libm. */
static const pattern patterns[NUM_STOCK_OPS] = {
    ONE(not_bool, select_in_place, X_XOR, 0, 0),
    ONE(and_bool, select_binary, X_AND, 0, 0),
    ONE(or_bool, select_binary, X_OR, 0, 0),
    ONE(eq_bool, select_comparison, X_CMP, IF_EQUAL, 0),
    ONE(ne_bool, select_comparison, X_CMP, IF_NOT_EQUAL, 0),
    ONE(select, select_choice, M_SELECT, 0, 0),

    INTS(add, select_sum, X_ADD, 0, 0),
    INTS(sub, select_binary, X_SUB, 0, 0),
    INTS(mul, select_product, X_IMUL, 0, 0),
    INTS(and, select_binary, X_AND, 0, 0),
    INTS(or, select_binary, X_OR, 0, 0),
    INTS(xor, select_binary, X_XOR, 0, 0),
    INTS(neg, select_in_place, X_NEG, 0, 0),
    INTS(not, select_in_place, X_NOT, 0, 0),
    INTS(div, select_division, X_DIV, true, 0),
    INTS(udiv, select_division, X_DIV, false, 0),
    INTS(rem, select_division, X_REM, true, 0),
    INTS(urem, select_division, X_REM, false, 0),
    INTS(min, select_min_max, M_SELECT, IF_GREATER, 0),
    INTS(max, select_min_max, M_SELECT, IF_LESS, 0),
    INTS(shl, select_shift, X_SHIFT, SHIFT_LEFT, 0),
    INTS(shr, select_shift, X_SHIFT, SHIFT_SIGNED, 0),
    INTS(ushr, select_shift, X_SHIFT, SHIFT_RIGHT, 0),
    INTS(rotl, select_shift, X_SHIFT, ROTATE_LEFT, 0),
    INTS(rotr, select_shift, X_SHIFT, ROTATE_RIGHT, 0),
    INTS(clz, select_zero_count, X_LZCNT, 0, 0),
    INTS(ctz, select_zero_count, X_TZCNT, 0, 0),
    INTS(popcnt, select_unary, X_POPCNT, 0, 0),
    INTS(add_sat, select_saturating, X_ADD, 0, 0),
    INTS(sub_sat, select_saturating, X_SUB, 0, 0),
    INTS(add_overflow, select_overflow, X_ADD, IF_OVERFLOW, 0),
    INTS(sub_overflow, select_overflow, X_SUB, IF_OVERFLOW, 0),
    INTS(mul_overflow, select_overflow, X_IMUL, IF_OVERFLOW, 0),
    INTS(uadd_overflow, select_overflow, X_ADD, IF_BELOW, 0),
    INTS(usub_overflow, select_overflow, X_SUB, IF_BELOW, 0),
    INTS(umul_overflow, select_overflow, X_MUL_LOW, IF_OVERFLOW, 0),

    INTS(eq, select_comparison, X_CMP, IF_EQUAL, 0),
    INTS(ne, select_comparison, X_CMP, IF_NOT_EQUAL, 0),
    INTS(lt, select_comparison, X_CMP, IF_LESS, 0),
    INTS(le, select_comparison, X_CMP, IF_NOT_GREATER, 0),
    INTS(gt, select_comparison, X_CMP, IF_GREATER, 0),
    INTS(ge, select_comparison, X_CMP, IF_NOT_LESS, 0),
    INTS(ult, select_comparison, X_CMP, IF_BELOW, 0),
    INTS(ule, select_comparison, X_CMP, IF_NOT_ABOVE, 0),
    INTS(ugt, select_comparison, X_CMP, IF_ABOVE, 0),
    INTS(uge, select_comparison, X_CMP, IF_NOT_BELOW, 0),
    ONE(eq_ptr, select_comparison, X_CMP, IF_EQUAL, 0),
    ONE(ne_ptr, select_comparison, X_CMP, IF_NOT_EQUAL, 0),
    ONE(lt_ptr, select_comparison, X_CMP, IF_BELOW, 0),
    ONE(le_ptr, select_comparison, X_CMP, IF_NOT_ABOVE, 0),
    FLOATS(eq, select_comparison, X_FEQUAL, IF_EQUAL, 0),
    FLOATS(ne, select_comparison, X_FEQUAL, IF_NOT_EQUAL, 0),
    FLOATS(lt, select_comparison, X_FCMP, IF_BELOW, 0),
    FLOATS(le, select_comparison, X_FCMP, IF_NOT_ABOVE, 0),
    FLOATS(gt, select_comparison, X_FCMP, IF_ABOVE, 0),
    FLOATS(ge, select_comparison, X_FCMP, IF_NOT_BELOW, 0),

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

    FLOATS(add, select_binary, X_FADD, 0, 0),
    FLOATS(sub, select_binary, X_FSUB, 0, 0),
    FLOATS(mul, select_binary, X_FMUL, 0, 0),
    FLOATS(div, select_binary, X_FDIV, 0, 0),
    FLOATS(min, select_extreme, X_FMIN, 0, 0),
    FLOATS(max, select_extreme, X_FMAX, 0, 0),
    FLOATS(neg, select_sign, X_FXOR, 0, 0),
    FLOATS(abs, select_sign, X_FAND, 0, 0),
    FLOATS(copysign, select_sign, X_FOR, 0, 0),
    FLOATS(sqrt, select_unary, X_SQRT, 0, 0),
    FLOATS(fma, select_fma, X_FMA, 0, 0),
    FLOATS(nearest, select_rounding, X_ROUND, 0, 0),
    FLOATS(floor, select_rounding, X_ROUND, 1, 0),
    FLOATS(ceil, select_rounding, X_ROUND, 2, 0),
    FLOATS(trunc, select_rounding, X_ROUND, 3, 0),
    FLOATS(i32_to, select_unary, X_TO_FLOAT, 4, 0),
    FLOATS(i64_to, select_unary, X_TO_FLOAT, 8, 0),
    FLOATS(u32_to, select_from_unsigned, 0, 0, 4),
    FLOATS(u64_to, select_from_unsigned, 0, 0, 8),
    FLOATS(bits_to, select_unary, X_MOVE_BITS, 0, 0),
    ONE(f32_to_bits, select_unary, X_MOVE_BITS, 0, 0),
    ONE(f64_to_bits, select_unary, X_MOVE_BITS, 0, 0),
    ONE(f32_to_f64, select_unary, M_WIDEN, 0, 4),
    ONE(f64_to_f32, select_unary, X_NARROW, 0, 8),
    TRUNCATIONS(i32, true),
    TRUNCATIONS(i64, true),
    TRUNCATIONS(u32, false),
    TRUNCATIONS(u64, false),

    ONE(stack_slot, select_slot, 0, 0, 0),
    ONE(address_of, select_slot, 0, 0, 0),
    ONE(check_bounds, select_check, X_CMP, IF_ABOVE, 0),
    ONE(add_ptr, select_sum, X_ADD, 0, 0),
    ONE(sub_ptr, select_binary, X_SUB, 0, 0),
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

pattern pattern_of(const node *a)
{
    return a->op < NUM_STOCK_OPS && patterns[a->op].select
               ? patterns[a->op]
               : (pattern){.select = select_call_of_libm};
}

void select_x86_operation(selector *s, const node *a)
{
    const pattern p = pattern_of(a);
    p.select(s, a, p);
}

bool is_cheap_on_x86(const node *a)
{
    const pattern p = pattern_of(a);
    return p.op == M_LOAD || (p.op >= X_ADD && p.op <= X_SHIFT && a->type);
}
