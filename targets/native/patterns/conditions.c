/* conditions.c - setting the flags, and what is chosen by them. */
#include <math.h>

#include "targets/native/patterns/patterns.h"

/* The condition that says the same when the operands have changed places. */
static uint8_t mirrored(uint8_t condition)
{
    static const uint8_t mirrors[] = {
        [IF_BELOW] = IF_ABOVE,          [IF_NOT_BELOW] = IF_NOT_ABOVE,
        [IF_EQUAL] = IF_EQUAL,          [IF_NOT_EQUAL] = IF_NOT_EQUAL,
        [IF_NOT_ABOVE] = IF_NOT_BELOW,  [IF_ABOVE] = IF_BELOW,
        [IF_LESS] = IF_GREATER,         [IF_NOT_LESS] = IF_NOT_GREATER,
        [IF_NOT_GREATER] = IF_NOT_LESS, [IF_GREATER] = IF_LESS};
    return mirrors[condition];
}

/* Whether some bits of a value are all 0, as a remainder by a power of two asks too. */
static bool test_bits(selector *s, const node *var, unsigned size)
{
    if (!is_close(s, var) || var->uses != 1 || num_operands(var) != 2)
        return false;
    const node *mask = operand(s->f, var, 1);
    const int64_t number = is_immediate(mask) ? literal_value(mask) : 0;
    const bool is_remainder =
        pattern_of(s, var).op == M_REM && number > 0 && !(number & (number - 1));
    if (!is_remainder && pattern_of(s, var).op != M_AND)
        return false;
    const vreg value = use_operand(s, var, 0);
    put(s, M_TEST, size, 0, value,
        is_remainder         ? number_operand(s, size, number - 1)
        : is_immediate(mask) ? any_operand(s, mask)
                             : value_operand(use(s, mask)));
    return true;
}

static uint8_t compare_integers(selector *s, const node *a, const node *b, uint8_t condition)
{
    const unsigned size = size_of_type(a->type);
    if (a->kind == NODE_LITERAL || (!is_immediate(b) && is_foldable_load(s, a))) {
        EXCHANGE(const node *, a, b);
        condition = mirrored(condition);
    }
    const bool is_with_zero = b->kind == NODE_LITERAL && !b->bits;
    if (is_with_zero && (condition | 1) == IF_NOT_EQUAL && test_bits(s, a, size))
        return condition;
    if (is_immediate(b) && is_foldable_load(s, a)) {
        put(s, M_CMP, size, 0, 0, value_or_memory(s, a));
        last_emitted(s)->immediate = (int32_t)literal_value(b);
        return condition;
    }
    const vreg first = use(s, a);
    put(s, is_with_zero ? M_TEST : M_CMP, size, 0, first,
        is_with_zero ? value_operand(first) : any_operand(s, b));
    return condition;
}

/* Only "above" and "not below" are false of a NaN, so a less-than has its operands exchanged. */
static uint8_t compare(selector *s, const node *test, pattern p)
{
    const node *a = operand(s->f, test, 0), *b = operand(s->f, test, 1);
    if (p.op == M_CMP)
        return compare_integers(s, a, b, p.variant);
    const bool is_less = p.variant == IF_BELOW || p.variant == IF_NOT_ABOVE;
    const vreg first = use(s, is_less ? b : a);
    put(s, p.op, size_of_type(a->type), 0, first, value_or_memory(s, is_less ? a : b));
    return OF_REALS | (is_less ? mirrored(p.variant) : p.variant);
}

static uint8_t compute_with_flags(selector *s, const node *a, pattern p)
{
    const node *sum = result(s->f, a, 0), *b = operand(s->f, a, 1);
    const vreg first = use_operand(s, a, 0);
    put(s, WITH(p.op, SETS_FLAGS), size_of_type(b->type), result_of(s, sum), first,
        p.op == M_MUL_LOW ? value_operand(use(s, b))
        : is_immediate(b) ? any_operand(s, b)
                          : value_operand(use(s, b)));
    return p.variant;
}

/* Whether the bool says that the last assignment before a branch has overflowed, and is for nothing
 * else. */
static bool is_fresh_overflow(const selector *s, const node *cond)
{
    const node *a = cond->kind == NODE_RESULT ? def_of(s->f, cond) : NULL;
    return a && a->kind == NODE_OP && cond->uses == 1 && !a->next && !s->place &&
           s->block->successors[1] && a->parent == ref_of(s->block->source);
}

uint8_t select_test(selector *s, const node *cond)
{
    const node *const asked = cond;
    uint8_t flip = 0;
    for (int step = 0; step < 4 && is_op(cond, STOCK_not_bool); step++, flip ^= 1)
        cond = operand(s->f, cond, 0);
    if (cond == asked && is_fresh_overflow(s, cond)) {
        s->done = def_of(s->f, cond);
        return compute_with_flags(s, s->done, pattern_of(s, s->done));
    }
    const bool is_here =
        cond->kind == NODE_OP && s->block->source && cond->parent == ref_of(s->block->source);
    if (is_here && pattern_of(s, cond).select == select_comparison) {
        s->keeps_loads = cond->uses != 1 || asked->uses != 1;
        flip ^= compare(s, cond, pattern_of(s, cond));
        s->keeps_loads = false;
        return flip;
    }
    if (!(is_here && test_bits(s, cond, 4))) {
        const vreg value = use(s, cond);
        put(s, M_TEST, 4, 0, value, value_operand(value));
    }
    return IF_NOT_EQUAL ^ flip;
}

uint8_t select_test_for_zero(selector *s, vreg value)
{
    put(s, M_TEST, 8, 0, value, value_operand(value));
    return IF_EQUAL;
}

void select_comparison(selector *s, const node *a, pattern p)
{
    const uint8_t holds = compare(s, a, p);
    put(s, WITH(M_SET, holds), 4, result_of(s, a), 0, (last_operand){0});
}

void select_check(selector *s, const node *a, pattern p)
{
    emit_trap_if(s, compare(s, a, p), STIL_TRAP_BAD_ACCESS);
}

void select_overflow(selector *s, const node *a, pattern p)
{
    const vreg wrapped = wanted_scalar(s, result(s->f, a, 1), 0);
    const uint8_t holds = compute_with_flags(s, a, p);
    if (wrapped)
        put(s, WITH(M_SET, holds), 4, wrapped, 0, (last_operand){0});
}

void select_choice(selector *s, const node *a, pattern p)
{
    const vreg then = use_operand(s, a, 1), otherwise = use_operand(s, a, 2);
    const uint8_t holds = select_test(s, first_of(s, a));
    put(s, WITH(p.op, holds), size_of_type(a->type), result_of(s, a), otherwise,
        value_operand(then));
}

void check_truncation(selector *s, const node *a, bool is_signed)
{
    const unsigned from = size_of_type(first_of(s, a)->type), to = size_of_type(a->type);
    const double high = ldexp(1, 8 * (int)to - is_signed);
    const vreg x = use_operand(s, a, 0);
    /* Numbers between the least integer and the one below it fit too, where there are any. */
    const bool has_between = !is_signed || from > to;
    put(s, M_FCMP, from, 0, x, real_operand(s, from, high));
    emit_trap_if(s, IF_UNORDERED, STIL_TRAP_BAD_CONVERSION);
    emit_trap_if(s, OF_REALS | IF_NOT_BELOW, STIL_TRAP_OVERFLOW);
    put(s, M_FCMP, from, 0, x, real_operand(s, from, (is_signed ? -high : 0) - has_between));
    emit_trap_if(s, OF_REALS | (has_between ? IF_NOT_ABOVE : IF_BELOW), STIL_TRAP_OVERFLOW);
}
