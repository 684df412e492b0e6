/* skips_test.c - control that goes past a `bind` or a `define`. */
#include "tests/builders/shorthand.h"

/* How the variable "x" is kept, and so which way a read of it takes. */
typedef enum { IN_SSA, COPIED, IN_A_CELL, NUM_HOMES } home;

static closure_var read_x(home where)
{
    if (where == IN_A_CELL)
        writer_of("x");
    if (where == IN_SSA)
        return get("x");
    closure_builder outer = nest();
    return call(unnest(outer, get("x")));
}

static void log_value(closure_var digit)
{
    closure_var shifted = closure_op_mul_i64(b, closure_get_global(b, logged), num(10));
    closure_set_global(b, logged, closure_op_add_i64(b, shifted, digit));
}

/* Each binds "x" to 5 only if `i` is 1, and goes on to where "x" is read. */
static void skip_by_if(closure_var i)
{
    closure_if(b, is(i, 1));
    let("x", num(5));
    closure_end(b);
}

static void skip_by_switch(closure_var i)
{
    closure_switch_through(b, i);
    closure_case(b, (int64_t[]){1}, 1);
    let("x", num(5));
    closure_default(b);
    closure_end(b);
}

static void skip_by_break(closure_var i)
{
    closure_stmt scope = closure_scope(b);
    closure_if(b, closure_op_ne_i64(b, i, num(1)));
    closure_break(b, scope);
    closure_end(b);
    let("x", num(5));
    closure_end(b);
}

static void skip_by_exception(closure_var i)
{
    closure_try(b, STIL_WITH_CATCH | STIL_WITH_FINALLY);
    closure_if(b, closure_op_ne_i64(b, i, num(1)));
    closure_throw(b, i);
    closure_end(b);
    let("x", num(5));
    closure_catch(b, STIL_I64);
    closure_finally(b);
    closure_end(b);
}

TEST(a_skipped_binding_is_the_default_in_every_round)
{
    void (*const ways[])(closure_var) = {skip_by_if, skip_by_switch, skip_by_break,
                                         skip_by_exception};
    for (size_t way = 0; way < LENGTH(ways); way++) {
        for (home where = IN_SSA; where < NUM_HOMES; where++) {
            begin();
            log_digit(9);
            closure_var i = closure_range(b, num(0), num(4), 1);
            ways[way](i);
            log_value(read_x(where));
            closure_end(b);
            finish(closure_get_global(b, logged));
            assert_gives(0, 90500);
        }
    }
}

TEST(a_skipped_binding_is_a_variable_like_any_other)
{
    skip_by_if(begin());
    call(writer_of("x"));
    finish(get("x"));
    assert_gives(0, 2);
}

static void assert_refused(closure_var result, const char *words)
{
    closure_return(b, result);
    assert_false(closure_finish(b));
    const stil_diagnostic *d = stil_first_diagnostic(m);
    assert_non_null(strstr(d->message, "jump past the binding of 'x'"));
    assert_non_null(d->note);
    assert_null(stil_next_diagnostic(d));
    assert_error(m, words);
}

static closure_var begin_gotos(unsigned flags)
{
    m = stil_new_module(closure_il(), NULL);
    logged = stil_new_global(m, "logged", STIL_I64, NULL);
    f = closure_func_from(new_int_func(m, "f", 1));
    b = closure_build_gotos(f, flags);
    return closure_param(f, 0);
}

TEST(a_goto_past_a_binding_is_an_error)
{
    for (home where = IN_SSA; where < NUM_HOMES; where++) {
        closure_var n = begin_gotos(0);
        closure_label near = closure_new_label(b, "near"), far = closure_new_label(b, "far");
        closure_branch(b, is(n, 1), near, far);
        closure_place(b, near);
        let("x", num(5));
        closure_place(b, far);
        assert_refused(read_x(where), "bind it before the jump");
    }
}

TEST(a_binding_before_a_loop_with_two_entries_is_not_skipped)
{
    for (unsigned flags = 0; flags <= STIL_KEEP_LOCALS; flags++) {
        for (home where = IN_SSA; where < NUM_HOMES; where++) {
            closure_var n = begin_gotos(flags);
            closure_label one = closure_new_label(b, "one"), two = closure_new_label(b, "two"),
                          done = closure_new_label(b, "done");
            let("x", num(5));
            closure_branch(b, is(n, 1), one, two);
            closure_place(b, one);
            log_value(get("x"));
            closure_place(b, two);
            let("y", num(3));
            log_value(closure_op_add_i64(b, read_x(where), get("y")));
            closure_branch(b, is(closure_get_global(b, logged), 8), one, done);
            closure_place(b, done);
            finish(closure_get_global(b, logged));
            assert_gives(0, 858);
        }
    }
}

TEST(so_is_a_use_after_the_loop_or_of_a_binding_that_nothing_reaches)
{
    closure_var n = begin();
    closure_range(b, num(0), n, 1);
    let("x", num(5));
    closure_end(b);
    assert_refused(get("x"), "bind it before the loop");

    begin();
    closure_break(b, closure_scope(b));
    let("x", num(5));
    closure_end(b);
    assert_refused(read_x(IN_A_CELL), "cannot be reached");
}

/* ---- A type with no default ---- */

static stil_binding *bind_cell(void)
{
    const stil_type *cell = stil_declared_type(m, "cell", &(stil_type_arg){.type = STIL_I64}, 1);
    return closure_bind(b, "x", cell, STIL_LET);
}

static void define_cell(stil_binding *x)
{
    closure_define(b, x, closure_op_new_cell(b, num(5)));
}

/* It takes the value and does nothing with it that would trap. */
static closure_var touch_x(void)
{
    get("x");
    return num(5);
}

static void assert_needs_1(void)
{
    for (int round = 0; round < 2; round++) {
        assert_int_equal(run_ints(f.raw, ARGS(1)), 5);
        assert_traps(f.raw, ARGS(0), STIL_TRAP_BAD_ACCESS, "");
        stil_optimize(m, NULL);
    }
    stil_module_release(m);
}

TEST(without_a_default_a_skipped_binding_is_an_error)
{
    closure_var n = begin();
    closure_if(b, is(n, 1));
    define_cell(bind_cell());
    closure_end(b);
    assert_refused(touch_x(), "no default value");
}

TEST(without_a_default_a_skipped_definition_traps)
{
    closure_var n = begin();
    stil_binding *x = bind_cell();
    closure_if(b, is(n, 1));
    define_cell(x);
    closure_end(b);
    closure_renew(b, x);
    finish(touch_x());
    assert_needs_1();

    n = begin_gotos(0);
    closure_label near = closure_new_label(b, "near"), far = closure_new_label(b, "far");
    x = bind_cell();
    closure_branch(b, is(n, 1), near, far);
    closure_place(b, near);
    define_cell(x);
    closure_place(b, far);
    finish(touch_x());
    assert_needs_1();
}

TEST(so_does_a_closure_that_runs_too_soon)
{
    closure_var n = begin();
    stil_binding *x = bind_cell();
    closure_builder outer = nest(), middle = nest();
    closure_var inner = unnest(middle, touch_x());
    closure_var reader = unnest(outer, call(inner));
    closure_if(b, is(n, 0));
    call(reader);
    closure_end(b);
    define_cell(x);
    finish(call(reader));
    assert_needs_1();
}

TEST(an_assignment_gives_a_value_too_and_a_plain_definition_needs_no_check)
{
    closure_var n = begin();
    stil_binding *x = bind_cell();
    closure_if(b, is(n, 1));
    define_cell(x);
    closure_else(b);
    set("x", closure_op_new_cell(b, num(7)));
    closure_end(b);
    finish(closure_op_read_cell(b, get("x")));
    assert_gives(0, 7);

    begin();
    define_cell(bind_cell());
    finish(closure_op_read_cell(b, get("x")));
    assert_int_equal(count_in(m, "trap"), 0);
    assert_gives(0, 5);
}

RUN_TESTS(CASE(a_skipped_binding_is_the_default_in_every_round),
          CASE(a_skipped_binding_is_a_variable_like_any_other),
          CASE(a_goto_past_a_binding_is_an_error),
          CASE(a_binding_before_a_loop_with_two_entries_is_not_skipped),
          CASE(so_is_a_use_after_the_loop_or_of_a_binding_that_nothing_reaches),
          CASE(without_a_default_a_skipped_binding_is_an_error),
          CASE(without_a_default_a_skipped_definition_traps),
          CASE(so_does_a_closure_that_runs_too_soon),
          CASE(an_assignment_gives_a_value_too_and_a_plain_definition_needs_no_check))
