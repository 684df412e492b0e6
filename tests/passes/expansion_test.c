/* Rules that are marked EXPANDS: they need no fuel, and work out each part once. */
#include "tests/support/support.h"

#define STIL_IL calculus
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/passes/calculus.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

static size_t count_assignments(const stil_func *f)
{
    size_t count = 0;
    for (const stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
        for (const stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            count++;
    return count;
}

/* As a tree, the polynomial p = p * p + x, so many times over, has more than 2^levels terms.  With
 * `order` 2, the second derivative is taken in another block than the polynomial's. */
static void assert_differentiates(int levels, int order, int64_t at)
{
    stil_module *m = stil_new_module(calculus_il(), NULL);
    stil_func *f = new_int_func(m, "f", 1);
    calculus_builder b = calculus_build(calculus_func_from(f), 0);
    const calculus_var x = calculus_op_unknown(b, calculus_var_from(stil_param(f, 0)));
    calculus_var p = x;
    uint64_t value = (uint64_t)at, first = 1, second = 0;
    for (int i = 0; i < levels; i++) {
        p = calculus_op_add_i64(b, calculus_op_mul_i64(b, p, p), x);
        second = 2 * (first * first + value * second);
        first = 2 * value * first + 1;
        value = value * value + (uint64_t)at;
    }
    p = calculus_op_slope(b, p);
    calculus_if(b, calculus_bool(b, order == 2));
    calculus_return(b, calculus_op_slope(b, p));
    calculus_end(b);
    calculus_return(b, p);
    calculus_finish(b);

    run_pass(m, "rewrite");
    assert_verifies(m);
    assert_true(count_assignments(f) < 30 * (size_t)levels);
    assert_int_equal(run_ints(f, &at, 1), order == 2 ? second : first);
    stil_module_release(m);
}

TEST(a_shared_part_is_expanded_once)
{
    for (int order = 1; order <= 2; order++) {
        assert_differentiates(1, order, 5);
        assert_differentiates(3, order, -7);
        assert_differentiates(2000, order, 3);
    }
}

TEST(an_operation_with_fewer_freedoms_does_not_share)
{
    stil_module *m = read_with(calculus_il(), "stil 1 calculus\n"
                                              "func @f(%a: i64) -> (i64, i64) {\n"
                                              "  %x = unknown %a; %p = mul_i64 %x, %x\n"
                                              "  %free = slope %p [inexact]; %exact = slope %p\n"
                                              "  return %free, %exact\n}");
    run_pass(m, "rewrite");
    assert_verifies(m);
    const stil_var *exact = stil_operand(stil_first_block(stil_first_func(m)), 1);
    assert_null(stil_annotation(exact, "inexact"));
    stil_module_release(m);
}

TEST(rules_with_no_end_are_an_error)
{
    stil_module *m = read_with(calculus_il(), "stil 1 calculus\n"
                                              "func @f(%x: i64) -> i64 {\n"
                                              "  %r = endless %x\n  return %r\n}");
    run_pass(m, "rewrite");
    assert_int_equal(stil_first_diagnostic(m)->position.line, 3);
    assert_non_null(strstr(stil_first_diagnostic(m)->note, "unfold"));
    assert_error(m, "more than 200000 expansions");
}

RUN_TESTS(CASE(a_shared_part_is_expanded_once),
          CASE(an_operation_with_fewer_freedoms_does_not_share),
          CASE(rules_with_no_end_are_an_error))
