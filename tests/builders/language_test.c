/* language_test.c - the constructs of language.h: known shapes, and mistakes. */
#include <stil/closure.h>

#include "tests/support/compiled.h"

static stil_module *m;
static closure_func f;
static closure_builder b;
static stil_global *logged;

/* Begins @f, from one i64 to one. */
static closure_var begin(void)
{
    m = stil_new_module(closure_il(), NULL);
    logged = stil_new_global(m, "logged", STIL_I64, NULL);
    f = closure_func_from(new_int_func(m, "f", 1));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    b = closure_build(f, 0);
    return closure_param(f, 0);
}

static closure_var num(int64_t value)
{
    return closure_i64(b, value);
}

static closure_var is(closure_var x, int64_t value)
{
    return closure_op_eq_i64(b, x, num(value));
}

static void log_digit(int digit)
{
    closure_var shifted = closure_op_mul_i64(b, closure_get_global(b, logged), num(10));
    closure_set_global(b, logged, closure_op_add_i64(b, shifted, num(digit)));
}

static stil_binding *let(const char *name, closure_var value)
{
    stil_binding *made = closure_bind(b, name, closure_type_of(value), STIL_LET);
    closure_define(b, made, value);
    return made;
}

static closure_var get(const char *name)
{
    return closure_get_binding(b, closure_lookup(b, name));
}

static void set(const char *name, closure_var value)
{
    closure_set_binding(b, closure_lookup(b, name), value);
}

static const stil_type *thunk(void)
{
    const stil_type *result = STIL_I64;
    return stil_func_type(m, NULL, 0, &result, 1);
}

/* Begins a nested function of no arguments, and returns the outer builder. */
static closure_builder nest(void)
{
    closure_builder outer = b;
    b = closure_build_nested(outer, "inner", thunk(), 0);
    stil_annotate(closure_builder_func(b).raw, "inline", "never");
    return outer;
}

static closure_var unnest(closure_builder outer, closure_var result)
{
    closure_return(b, result);
    closure_var made = closure_finish_nested(b);
    b = outer;
    return made;
}

static closure_var call(closure_var closure)
{
    return closure_result(closure_call_closure(b, closure, NULL, 0), 0);
}

static void finish(closure_var result)
{
    closure_return(b, result);
    closure_finish(b);
    assert_verifies(m);
}

static void assert_gives(int64_t argument, int64_t expected)
{
    assert_int_equal(run_ints(f.raw, ARGS(argument)), expected);
    stil_optimize(m, NULL);
    assert_int_equal(run_ints(f.raw, ARGS(argument)), expected);
    stil_module_release(m);
}

static size_t count_in(const stil_node *node, const char *words)
{
    char *text = stil_to_string(node, 0);
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    free(text);
    return count;
}

/* ---- Control ---- */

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

/* ---- Closures ---- */

TEST(a_closure_sees_later_writes)
{
    begin();
    stil_binding *v = closure_bind(b, "v", STIL_I64, STIL_LET);
    closure_builder outer = nest();
    closure_var reader = unnest(outer, get("v"));
    closure_define(b, v, num(1));
    set("v", num(2));
    finish(call(reader));
    assert_gives(0, 2);
}

TEST(each_round_has_its_own_copy)
{
    begin();
    stil_binding *second = let("second", closure_default_value(f, stil_closure_type(m, thunk())));
    stil_binding *i = let("i", num(0));
    closure_for(b);
    closure_do(b, closure_op_lt_i64(b, get("i"), num(5)));
    closure_if(b, is(get("i"), 1));
    closure_builder outer = nest();
    closure_var reader = unnest(outer, get("i"));
    closure_set_binding(b, second, reader);
    closure_end(b);
    closure_step(b);
    closure_renew(b, i);
    set("i", closure_op_add_i64(b, get("i"), num(1)));
    closure_end(b);
    finish(call(get("second")));
    assert_gives(0, 1);
}

TEST(a_definition_in_a_loop_changes_what_a_closure_sees)
{
    begin();
    stil_binding *first = let("first", closure_default_value(f, stil_closure_type(m, thunk())));
    closure_var i = closure_range(b, num(0), num(3), 1);
    closure_define(b, closure_bind(b, "v", STIL_I64, STIL_HOISTED), i);
    closure_if(b, is(i, 0));
    closure_builder outer = nest();
    closure_var reader = unnest(outer, get("v"));
    closure_set_binding(b, first, reader);
    closure_end(b);
    closure_end(b);
    finish(call(get("first")));
    assert_gives(0, 2);
}

TEST(what_is_never_reassigned_needs_no_cell)
{
    let("x", begin());
    stil_binding *self = closure_bind(b, "self", stil_closure_type(m, thunk()), STIL_CONST);
    closure_builder outer = nest();
    log_digit(1);
    closure_if(b, closure_op_lt_i64(b, closure_get_global(b, logged), get("x")));
    call(get("self"));
    closure_end(b);
    closure_var made = unnest(outer, closure_get_global(b, logged));
    closure_define(b, self, made);
    finish(call(get("self")));
    assert_int_equal(count_in(m, "cell"), 0);
    assert_gives(500, 1111);
}

static closure_var writer_of(const char *name)
{
    closure_builder outer = nest();
    set(name, num(2));
    return unnest(outer, num(0));
}

static closure_var caller_of(closure_var closure)
{
    closure_open_names(b);
    let("callee", closure);
    closure_builder outer = nest();
    closure_var made = unnest(outer, call(get("callee")));
    closure_close_names(b);
    return made;
}

static void escape(closure_var closure)
{
    closure_set_global(b, stil_new_global(m, "kept", closure_type_of(closure), NULL), closure);
}

static void call_unknown(void)
{
    stil_func *known = stil_find_func(m, "unknown");
    closure_call(
        b, (closure_func){known ? known : stil_import_func(m, "unknown", thunk(), STIL_EFFECTS)},
        NULL, 0);
}

/* x and y are 1, and a closure of each writes it.  After the steps, is x still known? */
static bool is_x_known_after(const char *steps)
{
    begin();
    let("x", num(1));
    let("y", num(1));
    closure_var of_x = writer_of("x"), of_y = writer_of("y");
    for (const char *at = steps; *at; at++) {
        switch (*at) {
        case 'x':
            call(of_x);
            break;
        case 'y':
            call(of_y);
            break;
        case 'X':
            call(caller_of(of_x));
            break;
        case 'Y':
            call(caller_of(of_y));
            break;
        case '>':
            escape(of_x);
            break;
        case '?':
            call_unknown();
            break;
        case '=':
            set("x", num(1));
            break;
        case 'e':
            closure_may_change_scope(b);
            break;
        case 'w':
            closure_may_change_escaped(b);
            break;
        case '(':
            closure_range(b, num(0), closure_param(f, 0), 1);
            break;
        default:
            closure_end(b);
        }
    }
    closure_var x = get("x");
    call(of_x);
    finish(x);
    run_pass(m, "cells");
    assert_verifies(m);
    bool is_known = count_in(f.raw, "return 1\n");
    stil_module_release(m);
    return is_known;
}

TEST(values_are_forwarded_until_something_can_intervene)
{
    static const char *const harmless[] = {"y",  "Y",  "?",    "w",    "?>", ">y",
                                           ">Y", "x=", "(y?)", "(x=)", "e="};
    static const char *const harmful[] = {"x", "X", ">?", ">w", "e", "(x)", "(?>)", "e=?"};
    for (size_t i = 0; i < LENGTH(harmless); i++)
        if (!is_x_known_after(harmless[i]))
            fail_msg("x is lost after %s", harmless[i]);
    for (size_t i = 0; i < LENGTH(harmful); i++)
        if (is_x_known_after(harmful[i]))
            fail_msg("x is kept after %s", harmful[i]);
}

TEST(cells_go_once_their_closures_are_inlined)
{
    closure_var x = begin();
    let("sum", num(0));
    stil_binding *i = let("i", num(0));
    closure_for(b);
    closure_do(b, closure_op_lt_i64(b, get("i"), x));
    closure_builder outer = nest();
    stil_annotate(closure_builder_func(b).raw, "inline", NULL);
    closure_var sum = get("sum");
    set("sum", closure_op_add_i64(b, sum, get("i")));
    call(unnest(outer, num(0)));
    closure_step(b);
    closure_renew(b, i);
    set("i", closure_op_add_i64(b, get("i"), num(1)));
    closure_end(b);
    finish(get("sum"));
    stil_optimize(m, NULL);
    assert_int_equal(count_in(m, "cell") + count_in(m, "closure<") + count_in(m, "call"), 0);
    assert_gives(5, 10);
}

TEST(more_cells_than_fit_in_a_word)
{
    enum { COUNT = 200 };
    begin();
    closure_var writers[COUNT], sum = num(0);
    char names[COUNT][16];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "x%d", i);
        let(names[i], num(1));
        writers[i] = writer_of(names[i]);
    }
    for (int i = 0; i < COUNT; i += 2)
        call(writers[i]);
    for (int i = 0; i < COUNT; i++)
        sum = closure_op_add_i64(b, sum, get(names[i]));
    for (int i = 0; i < COUNT; i++)
        call(writers[i]);
    finish(sum);
    run_pass(m, "cells");
    assert_int_equal(count_in(f.raw, "read_cell"), COUNT / 2);
    assert_gives(0, COUNT / 2 * 3);
}

TEST(tuples_and_functions_are_captured_in_compiled_code)
{
    m = read_with(NULL,
                  "stil 1 closure\n"
                  "func @twice(%x: i64) -> i64 { %y = add_i64 %x, %x; return %y }\n"
                  "func @inner(%self: closure<func() -> i64>) -> i64 {\n"
                  "  %all: tuple<bool, cell<tuple<f32, func(i64) -> i64>>, i64> = captures %self\n"
                  "  %cell = element %all, 1; %pair = read_cell %cell; %g = element %pair, 1; %x = "
                  "element %all, 2\n"
                  "  %y = call %g(%x); return %y\n}\n"
                  "export func @f(%x: i64, %y: i64, %z: i64) -> i64 {\n"
                  "  local $k: closure<func() -> i64>\n"
                  "  %g = func @twice; %pair = cons f32 1.5, %g; %cell = new_cell %pair\n"
                  "  %some = ne_i64 %x, 0; if %some { $k = make_closure<@inner> true, %cell, %x }\n"
                  "  %code = closure_code $k; %r = call %code($k); return %r\n}\n");
    assert_int_equal(run_ints(stil_find_func(m, "f"), ARGS(21, 0, 0)), 42);
    assert_traps(stil_find_func(m, "f"), ARGS(0, 0, 0), STIL_TRAP_BAD_CALL, "never made");
    assert_compiles_alike(m, (const int64_t[][3]){{21}, {0}}, 2, EVERY_COMPILER);
    stil_annotate(m, "allocator", "GC_malloc");
    run_pass(m, "lower");
    assert_int_equal(count_in(m, "call @GC_malloc("), 2);
    stil_module_release(m);
}

TEST(a_cell_is_captured_both_as_a_variable_and_as_a_value)
{
    begin();
    let("alias", closure_cell_of(b, let("x", num(1))));
    closure_builder outer = nest();
    set("x", num(5));
    closure_op_write_cell(b, get("alias"), num(7));
    finish(call(unnest(outer, get("x"))));
    assert_gives(0, 7);
}

TEST(captures_are_reached_other_than_through_parameter_0)
{
    static const char *const bodies[] = {"%same = %self; %all: tuple<cell<i64>> = captures %same\n"
                                         "%c = element %all, 0; write_cell %c, 2",
                                         "call @pry(%self)"};
    for (size_t i = 0; i < LENGTH(bodies); i++) {
        char text[600];
        snprintf(text, sizeof text,
                 "stil 1 closure\n"
                 "export func @f(%%x: i64) -> i64 {\n"
                 "  %%c = new_cell %%x; %%k = make_closure<@inner> %%c; %%r = call @inner(%%k)\n"
                 "  %%v = read_cell %%c; return %%v\n}\n"
                 "func @inner(%%self: closure<func() -> i64>) -> i64 {\n%s\nreturn 0\n}\n%s",
                 bodies[i],
                 i ? "func @pry(%k: closure<func() -> i64>) {\n"
                     "  %all: tuple<cell<i64>> = captures %k; %c = element %all, 0\n"
                     "  write_cell %c, 2\n}\n"
                   : "");
        m = read_with(NULL, text);
        f = closure_func_from(stil_find_func(m, "f"));
        run_pass(m, "cells");
        assert_gives(1, 2);
    }
}

TEST(a_goto_builder_has_nested_functions)
{
    begin();
    finish(num(0));
    f = closure_func_from(new_int_func(m, "jumping", 1));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    b = closure_build_gotos(f, 0);
    closure_label again = closure_new_label(b, "again"), done = closure_new_label(b, "done");
    let("step", closure_param(f, 0));
    let("total", num(0));
    closure_place(b, again);
    closure_builder outer = nest();
    closure_var total = get("total");
    set("total", closure_op_add_i64(b, total, get("step")));
    call(unnest(outer, num(0)));
    closure_branch(b, closure_op_lt_i64(b, get("total"), num(20)), again, done);
    closure_place(b, done);
    finish(get("total"));
    assert_int_equal(count_in(f.raw, "new_cell"), 1);
    assert_gives(7, 21);
}

static void *nest_deeply(void *unused)
{
    enum { DEPTH = 10000 };
    static closure_builder outers[DEPTH];
    let("x", begin());
    for (int i = 0; i < DEPTH; i++)
        outers[i] = nest();
    for (int i = 0; i < DEPTH; i++)
        closure_try(b, STIL_WITH_CATCH | STIL_WITH_FINALLY);
    closure_throw(b, get("x"));
    for (int i = 0; i < DEPTH; i++) {
        set("x", closure_catch(b, STIL_I64));
        closure_throw(b, closure_op_add_i64(b, get("x"), num(1)));
        closure_finally(b);
        if (i == DEPTH - 1)
            closure_return(b, get("x"));
        closure_end(b);
    }
    closure_var result = num(0);
    for (int i = DEPTH; i-- > 0;)
        result = call(unnest(outers[i], result));
    finish(result);
    assert_gives(1, DEPTH);
    return unused;
}

TEST(depth_needs_no_stack)
{
    on_small_stack(nest_deeply, NULL);
}

/* ---- Mistakes ---- */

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

RUN_TESTS(CASE(a_break_from_a_handler), CASE(a_throw_before_a_try_does_not_run_its_finally),
          CASE(nested_finallies_stay_linear),
          CASE(a_finally_runs_before_die_and_stabilize_and_may_override_them),
          CASE(an_exit_that_a_finally_cancels_leaves_the_earlier_one_alone),
          CASE(an_uncaught_exception_is_a_trap), CASE(plain_uses_give_plain_statements),
          CASE(a_range_does_not_wrap_around),
          CASE(a_switch_whose_default_runs_on_to_a_return_has_no_end),
          CASE(a_closure_sees_later_writes), CASE(each_round_has_its_own_copy),
          CASE(a_definition_in_a_loop_changes_what_a_closure_sees),
          CASE(what_is_never_reassigned_needs_no_cell),
          CASE(values_are_forwarded_until_something_can_intervene),
          CASE(cells_go_once_their_closures_are_inlined), CASE(more_cells_than_fit_in_a_word),
          CASE(tuples_and_functions_are_captured_in_compiled_code),
          CASE(a_cell_is_captured_both_as_a_variable_and_as_a_value),
          CASE(captures_are_reached_other_than_through_parameter_0),
          CASE(a_goto_builder_has_nested_functions), CASE(depth_needs_no_stack),
          CASE(mistakes_with_names_have_both_positions), CASE(mistakes_with_constructs),
          CASE(mistakes_in_a_call_do_not_count_the_closure), CASE(captures_that_fit_in_no_type),
          CASE(the_outermost_finish_fails_with_a_nested_function), CASE(calls_in_any_order))
