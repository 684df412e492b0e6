/* closures_test.c - names, captures and cells. */
#include "tests/builders/shorthand.h"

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

TEST(an_empty_name_is_not_given_to_the_cell)
{
    let("", begin());
    call(writer_of(""));
    finish(get(""));
    assert_round_trip(m);
    assert_gives(5, 2);
}

RUN_TESTS(CASE(an_empty_name_is_not_given_to_the_cell), CASE(a_closure_sees_later_writes),
          CASE(each_round_has_its_own_copy),
          CASE(a_definition_in_a_loop_changes_what_a_closure_sees),
          CASE(what_is_never_reassigned_needs_no_cell),
          CASE(values_are_forwarded_until_something_can_intervene),
          CASE(cells_go_once_their_closures_are_inlined), CASE(more_cells_than_fit_in_a_word),
          CASE(tuples_and_functions_are_captured_in_compiled_code),
          CASE(a_cell_is_captured_both_as_a_variable_and_as_a_value),
          CASE(captures_are_reached_other_than_through_parameter_0),
          CASE(a_goto_builder_has_nested_functions), CASE(depth_needs_no_stack))
