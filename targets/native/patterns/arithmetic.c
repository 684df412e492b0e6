/* arithmetic.c - operators that take an instruction or a few. */
#include "targets/native/patterns/patterns.h"

void select_binary(selector *s, const node *a, pattern p)
{
    const node *left = first_of(s, a), *right = second_of(s, a);
    if ((s->processor->ops[p.op].traits & COMMUTES) && right->kind != NODE_LITERAL &&
        (left->kind == NODE_LITERAL || is_foldable_load(s, left)))
        EXCHANGE(const node *, left, right);
    const vreg first = use(s, left);
    put(s, p.op, size_of_type(a->type), result_of(s, a), first, any_operand(s, right));
}

void select_sum(selector *s, const node *a, pattern p)
{
    const last_operand sum = sum_operand(s, first_of(s, a), second_of(s, a));
    if (sum.form)
        put(s, M_ADDRESS, size_of_type(a->type), result_of(s, a), 0, sum);
    else
        select_binary(s, a, p);
}

void select_product(selector *s, const node *a, pattern p)
{
    const node *by = second_of(s, a);
    const uint64_t factor = by->kind == NODE_LITERAL ? by->bits : 0;
    const unsigned size = size_of_type(a->type);
    const vreg x = factor > 1 ? use_operand(s, a, 0) : 0;
    if (x && !(factor & (factor - 1)))
        put(s, WITH(M_SHIFT, SHIFT_LEFT), size, result_of(s, a), x,
            number_operand(s, 4, __builtin_ctzll(factor)));
    else if (factor == 3 || factor == 5 || factor == 9)
        put(s, M_ADDRESS, size, result_of(s, a), 0,
            (last_operand){FORM_MEMORY, x, x, (uint8_t)__builtin_ctzll(factor - 1), 0});
    else
        select_binary(s, a, p);
}

void select_in_place(selector *s, const node *a, pattern p)
{
    put(s, p.op, size_of_type(a->type), result_of(s, a), use_operand(s, a, 0),
        p.op == M_XOR ? number_operand(s, 4, 1) : (last_operand){0});
}

/* The size is that of the pattern, or else of the result. */
void select_unary(selector *s, const node *a, pattern p)
{
    const node *x = first_of(s, a);
    const bool keeps_class = class_of_type(x->type) == class_of_type(a->type) || p.op == M_TO_FLOAT;
    last_operand b = keeps_class ? value_or_memory(s, x) : value_operand(use(s, x));
    put(s, WITH(p.op, p.variant), p.size ? p.size : size_of_type(a->type), result_of(s, a), 0, b);
}

/* These leave the upper half of their register clear, and give no negative number. */
static bool is_extended_already(const selector *s, const node *var)
{
    var = is_op(var, STOCK_bool_to_i32) ? first_of(s, var) : var;
    return is_op(var, STOCK_uload8_i32) || is_op(var, STOCK_uload16_i32) ||
           (var->kind == NODE_OP && pattern_of(s, var).select == select_comparison);
}

void select_extension(selector *s, const node *a, pattern p)
{
    if (is_extended_already(s, first_of(s, a)))
        put(s, M_COPY, 8, result_of(s, a), 0, value_operand(use_operand(s, a, 0)));
    else
        select_unary(s, a, p);
}

void select_shift(selector *s, const node *a, pattern p)
{
    const node *count = second_of(s, a);
    const unsigned size = size_of_type(a->type);
    const vreg x = use_operand(s, a, 0);
    if (count->kind == NODE_LITERAL)
        put(s, WITH(M_SHIFT, p.variant), size, result_of(s, a), x,
            number_operand(s, 4, (int64_t)(count->bits % (8 * size))));
    else
        put(s, WITH(M_SHIFT_BY, p.variant), size, result_of(s, a), x, value_operand(use(s, count)));
}

void select_min_max(selector *s, const node *a, pattern p)
{
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    put(s, M_CMP, size_of_type(a->type), 0, x, value_operand(y));
    put(s, WITH(M_SELECT, p.variant), size_of_type(a->type), result_of(s, a), x, value_operand(y));
}

/* If it overflows, the result is the limit on the side of the first operand. */
void select_saturating(selector *s, const node *a, pattern p)
{
    const unsigned size = size_of_type(a->type);
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    const vreg sign =
        step(s, WITH(M_SHIFT, SHIFT_SIGNED), size, x, number_operand(s, 4, 8 * size - 1));
    const vreg limit =
        step(s, M_XOR, size, sign, number_operand(s, size, size == 4 ? INT32_MAX : INT64_MAX));
    const vreg wrapped = step(s, WITH(p.op, SETS_FLAGS), size, x, value_operand(y));
    put(s, WITH(M_SELECT, IF_OVERFLOW), size, result_of(s, a), wrapped, value_operand(limit));
}

/* Two operands or three, none of which is taken in. */
void select_in_registers(selector *s, const node *a, pattern p)
{
    const vreg first = use_operand(s, a, 0), last = use_operand(s, a, num_operands(a) - 1),
               middle = num_operands(a) > 2 ? use_operand(s, a, 1) : 0;
    put(s, p.op, size_of_type(a->type), result_of(s, a), first,
        (last_operand){FORM_VALUE, last, .index = middle});
}
