/* language_test.c - the statements of language.h: their shapes, and what they do. */
#include "tests/builders/shorthand.h"

TEST(a_break_from_a_handler)
{
    begin();
    closure_local r = closure_declare(b, "r", num(1));
    closure_stmt out = closure_scope(b);
    closure_try(b, STIL_WITH_CATCH);
    closure_throw(b, num(0));
    closure_catch(b, STIL_I64);
    closure_break(b, out);
    closure_end(b);
    closure_set(b, r, num(2));
    closure_end(b);
    finish(closure_get(b, r));
    assert_gives(0, 1);
}

TEST(a_throw_before_a_try_does_not_run_its_finally)
{
    closure_var p = begin();
    closure_try(b, STIL_WITH_CATCH);
    closure_if(b, is(p, 1));
    closure_throw(b, p);
    closure_end(b);
    closure_try(b, STIL_WITH_FINALLY);
    closure_while(b);
    closure_end(b);
    closure_finally(b);
    log_digit(7);
    closure_end(b);
    closure_catch(b, STIL_I64);
    closure_end(b);
    finish(closure_get_global(b, logged));
    assert_gives(1, 0);
}

/* Every level has exits of its own, to targets of its own outside all of them. */
static size_t size_of_nested_finallies(int depth)
{
    closure_var x = begin();
    closure_stmt targets[60];
    for (int i = 0; i < depth; i++)
        targets[i] = closure_scope(b);
    for (int i = 0; i < depth; i++) {
        closure_try(b, STIL_WITH_FINALLY);
        closure_if(b, is(x, i));
        closure_break(b, targets[i]);
        closure_end(b);
        closure_if(b, is(x, -i));
        closure_return(b, x);
        closure_end(b);
    }
    for (int i = 0; i < depth; i++) {
        closure_finally(b);
        log_digit(1);
        closure_end(b);
    }
    for (int i = 0; i < depth; i++)
        closure_end(b);
    finish(closure_get_global(b, logged));
    size_t size = count_in(f.raw, "\n") + count_in(f.raw, "^");
    assert_int_equal(count_in(f.raw, "set @logged"), depth);
    assert_gives(3, 1111);
    return size;
}

TEST(nested_finallies_stay_linear)
{
    size_t small = size_of_nested_finallies(15), medium = size_of_nested_finallies(30);
    assert_int_equal(size_of_nested_finallies(60) - medium, 2 * (medium - small));
}

TEST(a_finally_runs_before_die_and_stabilize_and_may_override_them)
{
    begin();
    const stil_type *i64 = STIL_I64;
    closure_builder outer = b;
    closure_func method = closure_new_func(m, "update", stil_method_type(m, &i64, 1, &i64, 1));
    closure_var x = closure_param(method, 0);
    b = closure_build(method, 0);
    closure_try(b, STIL_WITH_FINALLY);
    closure_if(b, is(x, 0));
    closure_stabilize(b, (closure_var[]){num(4)}, 1);
    closure_end(b);
    closure_die(b);
    closure_finally(b);
    log_digit(9);
    closure_if(b, is(x, 2));
    closure_return(b, num(5));
    closure_end(b);
    closure_end(b);
    closure_finish(b);
    b = outer;
    for (int i = 0; i < 3; i++) {
        closure_assign made = closure_call(b, method, (closure_var[]){num(i)}, 1);
        closure_var status = closure_op_i32_to_i64(b, closure_result(made, 1));
        closure_var both =
            closure_op_add_i64(b, closure_op_mul_i64(b, closure_result(made, 0), num(10)), status);
        closure_var shifted = closure_op_mul_i64(b, closure_get_global(b, logged), num(100));
        closure_set_global(b, logged, closure_op_add_i64(b, shifted, both));
    }
    finish(closure_get_global(b, logged));
    assert_gives(0, 941902950);
}

TEST(an_exit_that_a_finally_cancels_leaves_the_earlier_one_alone)
{
    begin();
    closure_try(b, STIL_WITH_FINALLY);
    closure_return(b, num(1));
    closure_finally(b);
    closure_stmt out = closure_scope(b);
    closure_try(b, STIL_WITH_FINALLY);
    closure_return(b, num(2));
    closure_finally(b);
    closure_break(b, out);
    closure_end(b);
    closure_end(b);
    closure_end(b);
    assert_true(closure_finish(b));
    assert_gives(0, 1);
}

TEST(an_uncaught_exception_is_a_trap)
{
    closure_var x = begin();
    closure_at(b, (stil_pos){.line = 8});
    closure_throw(b, x);
    closure_finish(b);
    assert_int_equal(assert_traps(f.raw, ARGS(0), STIL_TRAP_UNCAUGHT, "uncaught"), 8);
    stil_module_release(m);
}

TEST(plain_uses_give_plain_statements)
{
    closure_var x = begin();
    stil_binding *sum = let("sum", num(0));
    closure_var i = closure_range(b, num(0), x, 1);
    stil_set_name(i.raw, "i");
    closure_stmt choice = closure_switch_through(b, i);
    closure_case(b, ARGS(1, 2));
    closure_set_binding(b, sum, closure_op_add_i64(b, get("sum"), i));
    closure_end(b);
    closure_end(b);
    finish(get("sum"));
    assert_true(stil_is_erased(choice.raw));
    assert_int_equal(count_in(f.raw, "scope") + count_in(f.raw, "local") + count_in(f.raw, "cell"),
                     0);
    assert_int_equal(count_phis(f.raw), 3);
    assert_gives(5, 3);
}

TEST(a_range_does_not_wrap_around)
{
    closure_var x = begin();
    closure_range(b, x, num(INT64_MAX), 4);
    log_digit(1);
    closure_end(b);
    closure_range(b, closure_i32(b, 5), closure_i32(b, INT32_MIN), INT32_MIN);
    log_digit(2);
    closure_end(b);
    finish(closure_get_global(b, logged));
    assert_gives(INT64_MAX - 9, 11122);
}

TEST(a_switch_whose_default_runs_on_to_a_return_has_no_end)
{
    closure_var x = begin();
    closure_switch_through(b, x);
    closure_default(b);
    log_digit(1);
    closure_case(b, ARGS(3));
    closure_return(b, closure_get_global(b, logged));
    closure_end(b);
    assert_true(closure_finish(b));
    assert_int_equal(run_ints(f.raw, ARGS(3)), 0);
    assert_gives(4, 1);
}

RUN_TESTS(CASE(a_break_from_a_handler), CASE(a_throw_before_a_try_does_not_run_its_finally),
          CASE(nested_finallies_stay_linear),
          CASE(a_finally_runs_before_die_and_stabilize_and_may_override_them),
          CASE(an_exit_that_a_finally_cancels_leaves_the_earlier_one_alone),
          CASE(an_uncaught_exception_is_a_trap), CASE(plain_uses_give_plain_statements),
          CASE(a_range_does_not_wrap_around),
          CASE(a_switch_whose_default_runs_on_to_a_return_has_no_end))
