/* mistakes_test.c - misuse of language.h ends in a diagnostic. */
#include "tests/builders/shorthand.h"

static void assert_mistake(const char *words, uint32_t line, uint32_t other_line)
{
    closure_return(b, num(0));
    closure_finish(b);
    const stil_diagnostic *d = stil_first_diagnostic(m);
    assert_non_null(d);
    assert_int_equal(d->position.line, line);
    assert_int_equal(d->note_position.line, other_line);
    assert_error(m, words);
}

static stil_binding *bound_on_line_3(stil_binding_kind kind)
{
    begin();
    closure_at(b, (stil_pos){.line = 3});
    stil_binding *x = closure_bind(b, "x", STIL_I64, kind);
    closure_at(b, (stil_pos){.line = 9});
    return x;
}

TEST(mistakes_with_names_have_both_positions)
{
    for (stil_binding_kind first = STIL_LET; first <= STIL_HOISTED; first++) {
        bound_on_line_3(first);
        closure_bind(b, "x", STIL_I64, STIL_LET);
        assert_mistake("'x' is declared twice", 9, 3);
    }
    bound_on_line_3(STIL_LET);
    closure_open_names(b);
    closure_bind(b, "x", STIL_I64, STIL_HOISTED);
    closure_close_names(b);
    assert_mistake("'x' is declared twice", 9, 3);

    stil_binding *x = bound_on_line_3(STIL_CONST);
    closure_define(b, x, num(1));
    writer_of("x");
    assert_mistake("'x' is a constant, and cannot be assigned to", 9, 3);

    bound_on_line_3(STIL_LET);
    get("x");
    assert_mistake("'x' is used before its definition", 9, 3);

    x = bound_on_line_3(STIL_LET);
    closure_define(b, x, closure_bool(b, true));
    assert_mistake("'x' is i64, and cannot hold bool", 9, 3);
}

TEST(mistakes_with_constructs)
{
    closure_var x = begin();
    closure_try(b, STIL_WITH_CATCH);
    closure_at(b, (stil_pos){.line = 2});
    closure_throw(b, x);
    closure_at(b, (stil_pos){.line = 5});
    closure_catch(b, STIL_F64);
    closure_end(b);
    assert_mistake("this catches f64, where the exception is i64", 5, 2);

    begin();
    closure_try(b, STIL_WITH_CATCH | STIL_WITH_FINALLY);
    closure_catch(b, STIL_I64);
    closure_end(b);
    assert_mistake("still lacks its 'finally'", 0, 0);

    x = begin();
    closure_switch_through(b, x);
    closure_case(b, ARGS(1));
    closure_case(b, ARGS(1));
    closure_end(b);
    assert_mistake("the switch has the case 1 twice", 0, 0);

    x = begin();
    closure_and_then(b, is(x, 0));
    closure_end_with(b, x);
    assert_mistake("one side of the expression is bool, and the other i64", 0, 0);

    begin();
    closure_builder outer = nest();
    closure_return(b, num(0));
    b = outer;
    assert_mistake("the nested function @inner must be finished first", 0, 0);

    m = stil_new_module(base_il(), NULL);
    stil_build_nested(stil_build(new_int_func(m, "f", 0), 0), NULL, thunk(), 0);
    assert_error(m, "closures need the table <stil/ops/closure.def>, which the IL base lacks");
}

TEST(mistakes_in_a_call_do_not_count_the_closure)
{
    call(begin());
    assert_mistake("expected a closure to call, found i64", 0, 0);

    closure_var x = begin();
    closure_call_closure(b, closure_default_value(f, stil_closure_type(m, thunk())), &x, 1);
    assert_mistake("the closure expects 0 arguments, found 1", 0, 0);

    begin();
    closure_var unary = closure_default_value(f, stil_closure_type(m, stil_type_of(f.raw)));
    closure_call_closure(b, unary, (closure_var[]){closure_bool(b, true)}, 1);
    assert_mistake("argument 1 of the closure: expected i64, found bool", 0, 0);
}

TEST(captures_that_fit_in_no_type)
{
    enum { WIDTH = 1000, COUNT = 300 };
    closure_var x = begin();
    const stil_type *parts[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        parts[i] = STIL_I64;
    closure_var wide = closure_default_value(f, stil_tuple_type(m, parts, WIDTH));
    stil_binding *all[COUNT];
    for (int i = 0; i < COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%d", i);
        all[i] = let(name, wide);
    }
    closure_builder outer = nest();
    for (int i = 0; i < COUNT; i++)
        closure_get_binding(b, all[i]);
    unnest(outer, num(0));
    closure_return(b, x);
    assert_false(closure_finish(b));
    const stil_diagnostic *d = stil_next_diagnostic(stil_first_diagnostic(m));
    assert_non_null(strstr(d->message, "the 300 variables that it captures"));
    stil_module_release(m);
}

TEST(the_outermost_finish_fails_with_a_nested_function)
{
    closure_var x = begin();
    closure_builder outer = nest(), middle = nest();
    unnest(middle, closure_bool(b, true));
    unnest(outer, num(0));
    closure_return(b, x);
    assert_false(closure_finish(b));
    assert_error(m, "expected i64, found bool");
}

/* ---- Calls in any order, and with little memory, end in a sound module or in a diagnostic ---- */

static void any_call(uint64_t *seed, stil_builder **stack, size_t *depth, stil_var **last,
                     stil_stmt **label)
{
    stil_builder *at = stack[*depth - (*depth > 0 && roll(seed, 40) == 0)];
    const char *name = roll(seed, 2) ? "x" : "y";
    stil_var *value = roll(seed, 8) ? stil_i64(at, roll(seed, 4)) : *last,
             *cond = stil_bool(at, roll(seed, 2));
    switch (roll(seed, 40)) {
    case 0:
        stil_and_then(at, cond);
        break;
    case 1:
        stil_else_with(at, value);
        break;
    case 2:
        *last = stil_end_with(at, cond);
        break;
    case 3:
        *label = stil_for(at);
        break;
    case 4:
        *label = stil_do_while(at);
        break;
    case 5:
        stil_step(at);
        break;
    case 6:
        stil_do(at, cond);
        break;
    case 7:
        *last = stil_range(at, value, value, 2);
        break;
    case 8:
        *label = stil_switch_through(at, value);
        break;
    case 9:
        stil_case(at, &(int64_t){roll(seed, 9)}, 1);
        break;
    case 10:
        stil_default(at);
        break;
    case 11:
        stil_try(at, roll(seed, 4));
        break;
    case 12:
        *last = stil_catch(at, STIL_I64);
        break;
    case 13:
        stil_finally(at);
        break;
    case 14:
        stil_throw(at, value);
        break;
    case 15:
        stil_return(at, value);
        break;
    case 16:
        stil_break(at, *label);
        break;
    case 17:
        stil_continue(at, *label);
        break;
    case 18:
        stil_if(at, cond);
        break;
    case 19:
        stil_else(at);
        break;
    case 20:
        stil_open_names(at);
        break;
    case 21:
        stil_close_names(at);
        break;
    case 22:
        stil_bind(at, name, STIL_I64, (stil_binding_kind)roll(seed, 3));
        break;
    case 23:
        stil_define(at, stil_bind(at, name, STIL_I64, STIL_HOISTED), value);
        break;
    case 24:
        stil_define(at, stil_lookup(at, name), value);
        break;
    case 25:
        *last = stil_get_binding(at, stil_lookup(at, name));
        break;
    case 26:
        stil_set_binding(at, stil_lookup(at, name), value);
        break;
    case 27:
        stil_renew(at, stil_lookup(at, name));
        break;
    case 28:
        stil_may_change_scope(at);
        break;
    case 29:
        stil_may_throw(at, stil_call_closure(at, *last, NULL, 0));
        break;
    case 30:
        stack[++*depth] = stil_build_nested(at, name, thunk(), 0);
        break;
    case 31:
        stack[++*depth] = stil_build_nested_gotos(at, name, thunk(), 0);
        break;
    case 32:
    case 33:
        *last = *depth ? stil_finish_nested(stack[(*depth)--]) : NULL;
        break;
    case 34:
        *label = stil_switch(at, value);
        break;
    default:
        stil_end(at);
    }
}

TEST(calls_in_any_order)
{
    enum { MOST_CALLS = 40 };
    for (uint64_t round = 0; round < seeds_to_try(20000); round++) {
        uint64_t seed = round;
        m = stil_new_module(
            closure_il(),
            &(stil_module_options){.max_bytes = round % 4 ? 0 : 4000 + roll(&seed, 80000)});
        stil_builder *stack[MOST_CALLS + 1] = {stil_build(new_int_func(m, "f", 1), roll(&seed, 2))};
        stil_var *last = NULL;
        stil_stmt *label = NULL;
        size_t depth = 0;
        for (uint32_t left = roll(&seed, MOST_CALLS); left > 0; left--)
            any_call(&seed, stack, &depth, &last, &label);
        stil_return(stack[0], stil_i64(stack[0], 0));
        bool is_done = stil_finish(stack[0]);
        assert_true(is_done || !stil_ok(m));
        if (stil_optimize(m, NULL) && round % 4)
            assert_verifies(m);
        free(stil_to_string(m, 0));
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(mistakes_with_names_have_both_positions), CASE(mistakes_with_constructs),
          CASE(mistakes_in_a_call_do_not_count_the_closure), CASE(captures_that_fit_in_no_type),
          CASE(the_outermost_finish_fails_with_a_nested_function), CASE(calls_in_any_order))
