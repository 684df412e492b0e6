/* Copying functions between modules, linking modules, and compiling one function of many. */
#include <stil/array.h>

#include "tests/support/support.h"

static const char counter[] =
    "global @count: i64 = 10\n"
    "func @step(%n: i64) -> i64 { %c = get @count; %d = add_i64 %c, %n; set @count, %d; return %d "
    "}\n"
    "export func @once(%n: i64) -> i64 { %r = call @step(%n); return %r }\n"
    "export func @twice(%n: i64) -> i64 { %a = call @step(%n); %r = call @step(%n); return %r }\n"
    "export func @other(%n: i64) -> i64 { return %n }\n";

static const char squares[] =
    "stil 1 array\n"
    "export func @squares(%n: i64, %k: i64) -> i64 {\n"
    "%a = generate %n do (%i: i64) -> i64 { %s = mul_i64 %i, %i; %r = mul_i64 %s, %k; return %r }\n"
    "%r = sum %a; return %r\n}\n"
    "export func @ignore(%pair: tuple<i32, array<i64, 1>>) { return }\n"
    "export func @plain(%n: i64) -> i64 { %r = add_i64 %n, 1; return %r }\n";

static int64_t run_named(stil_module *m, const char *name, int64_t arg)
{
    assert_verifies(m);
    return run_ints(stil_find_func(m, name), ARGS(arg));
}

/* ---- Copying ---- */

TEST(a_copy_brings_what_it_needs_and_outlives_its_source)
{
    stil_module *from = read_base(counter), *to = stil_new_module(base_il(), NULL);
    stil_func *copy = stil_copy_func(to, stil_find_func(from, "twice"));
    stil_module_release(from);
    assert_verifies(to);
    assert_int_equal(stil_linkage_of(copy), STIL_INTERNAL);
    assert_null(stil_find_func(to, "other"));
    assert_int_equal(run_ints(copy, ARGS(3)), 16);
    assert_round_trip(to);
    stil_module_release(to);
}

TEST(copies_from_one_module_share_its_globals)
{
    stil_module *from = read_base(counter);
    stil_module *to = read_base("import func @once(i64) -> i64\nimport func @twice(i64) -> i64\n"
                                "export func @main(%n: i64) -> i64 {\n"
                                "%a = call @once(%n); %r = call @twice(%n); return %r\n}\n");
    assert_ptr_equal(stil_copy_func(to, stil_find_func(from, "once")), stil_find_func(to, "once"));
    assert_non_null(stil_copy_func(to, stil_find_func(from, "twice")));
    assert_int_equal(run_named(to, "main", 1), 13);
    stil_module_release(from);
    stil_module_release(to);
}

TEST(a_copy_leaves_the_names_of_the_target_alone)
{
    stil_module *from = read_base(counter);
    stil_module *to =
        read_base("global @count: i64 = 500\n"
                  "func @once(%n: i64) -> i64 { %c = get @count; return %c }\n"
                  "export func @step(%n: i64) -> i64 { %r = call @once(%n); return %r }\n");
    stil_func *copy = stil_copy_func(to, stil_find_func(from, "once"));
    assert_int_equal(run_named(to, "step", 1), 500);
    assert_int_equal(run_named(to, "once", 1), 500);
    assert_int_equal(run_ints(copy, ARGS(1)), 11);
    stil_module_release(from);
    stil_module_release(to);
}

TEST(a_copy_brings_its_bodies)
{
    stil_module *from = read_with(NULL, squares), *to = stil_new_module(array_il(), NULL);
    for (int round = 0; round < 2; round++) {
        stil_func *copy = stil_copy_func(to, stil_find_func(from, "squares"));
        assert_verifies(to);
        assert_int_equal(run_ints(copy, ARGS(4, 10)), 140);
    }
    stil_module_release(from);
    assert_round_trip(to);
    stil_module_release(to);
}

TEST(the_target_needs_the_operators_and_types_of_the_copy)
{
    stil_module *from = read_with(NULL, squares), *to = stil_new_module(base_il(), NULL);
    assert_null(stil_copy_func(to, stil_find_func(from, "squares")));
    assert_null(stil_first_symbol(to));
    assert_error(to, "@squares uses the operator generate, which the IL base lacks");

    to = stil_new_module(base_il(), NULL);
    assert_null(stil_copy_func(to, stil_find_func(from, "ignore")));
    assert_error(to, "@ignore uses the type array<i64, 1>, which the IL base lacks");
    assert_verifies(from);
    stil_module_release(from);
}

TEST(the_target_needs_nothing_that_is_not_copied)
{
    stil_module *from = read_with(NULL, squares), *to = stil_new_module(base_il(), NULL);
    assert_non_null(stil_copy_func(to, stil_find_func(from, "plain")));
    assert_int_equal(run_named(to, "plain", 4), 5);
    stil_module_release(from);
    stil_module_release(to);
}

/* ---- Linking ---- */

TEST(exports_stand_for_imports_both_ways)
{
    static const char *const texts[] = {
        "import func @odd(i64) -> i64\nexport global @calls: i64 = 100\n"
        "func @less(%n: i64) -> i64 { %r = sub_i64 %n, 1; return %r }\n"
        "export func @even(%n: i64) -> i64 {\n%z = le_i64 %n, 0; if %z { %c = get @calls; return "
        "%c }\n"
        "%m = call @less(%n); %r = call @odd(%m); return %r\n}\n",
        "import func @even(i64) -> i64\nimport global @calls: i64\n"
        "func @less(%n: i64) -> i64 { %r = sub_i64 %n, 2; return %r }\n"
        "export func @odd(%n: i64) -> i64 {\n%c = get @calls; %d = add_i64 %c, 1; set @calls, %d\n"
        "%m = call @less(%n); %r = call @even(%m); return %r\n}\n"};
    for (int first = 0; first < 2; first++) {
        stil_module *to = read_base(texts[first]), *from = read_base(texts[!first]);
        assert_true(stil_link(to, from));
        stil_module_release(from);
        assert_int_equal(stil_linkage_of(stil_find_symbol(to, "calls")), STIL_EXPORTED);
        assert_int_equal(run_named(to, "even", 12), 104);
        assert_round_trip(to);
        assert_true(stil_optimize(to, NULL));
        assert_int_equal(run_named(to, "even", 12), 104);
        stil_module_release(to);
    }
}

TEST(a_module_without_exports_offers_all)
{
    static const char *const texts[] = {
        "func @next(%n: i64) -> i64 { %r = add_i64 %n, 1; return %r }\n"
        "func @spare(%n: i64) -> i64 { return 7 }\n",
        "import func @next(i64) -> i64\n"
        "export func @main(%n: i64) -> i64 { %r = call @next(%n); return %r }\n"};
    for (int first = 0; first < 2; first++) {
        stil_module *to = read_base(texts[first]), *from = read_base(texts[!first]);
        assert_true(stil_link(to, from) && stil_optimize(to, NULL));
        assert_int_equal(run_named(to, "main", 1), 2);
        assert_int_equal(run_named(to, "spare", 1), 7);
        stil_module_release(from);
        stil_module_release(to);
    }
}

TEST(an_internal_symbol_is_no_definition_of_an_import)
{
    stil_module *to = read_base(counter);
    stil_module *from =
        read_base("import func @step(i64) -> i64\n"
                  "export func @main(%n: i64) -> i64 { %r = call @step(%n); return %r }\n");
    assert_true(stil_link(to, from));
    assert_int_equal(stil_linkage_of(stil_find_func(to, "step")), STIL_IMPORTED);
    stil_code *code = stil_compile_func(stil_find_func(to, "once"), NULL);
    assert_verifies(to);
    assert_int_equal(((int64_t(*)(int64_t))stil_code_func(code, "once"))(1), 11);
    stil_code_release(code);
    stil_module_release(from);
    stil_module_release(to);
}

TEST(two_imports_of_data_ask_for_what_either_does)
{
    static const char *const texts[] = {"import const data @d align 8 size 4\n",
                                        "import data @d align 4 size 16\n"};
    for (int first = 0; first < 2; first++) {
        stil_module *to = read_base(texts[first]), *from = read_base(texts[!first]);
        assert_true(stil_link(to, from));
        assert_prints(to, "stil 1 base\n\nimport data @d align 8 size 16\n");
        stil_module_release(from);
        stil_module_release(to);
    }
}

TEST(a_clash_is_named_and_changes_nothing)
{
    static const char *const cases[][3] = {
        {"export func @f() { return }", "export func @f() { return }",
         "@f is defined in both modules"},
        {"func @f() { return }", "export func @f() { return }", "counts as exporting all"},
        {"export func @f() { return }", "import func @f(i64)", "@f is a func(i64) -> () here"},
        {"import func @f(i32)", "import func @f(i64)", "in the other module"},
        {"export global @f: i32 = 1", "import global @f: i64",
         "@f is a global i64 here, and a global i32 in the other module"},
        {"export data @f align 4 = zeros 8", "import data @f align 4 size 9",
         "@f is data of 9 bytes, aligned to 4 here, and data of 8 bytes"},
        {"export global @f: i32 = 1", "import func @f()", "a global i32 in the other module"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[200];
        snprintf(text, sizeof text, "export func @early() { return }\n%s\n", cases[i][1]);
        stil_module *to = read_base(cases[i][0]), *from = read_base(text);
        char *before = stil_to_string(to, 0);
        assert_false(stil_link(to, from));
        assert_verifies(from);
        stil_module_release(from);
        assert_prints(to, before);
        free(before);
        assert_error(to, cases[i][2]);
    }
}

TEST(what_cannot_be_linked_is_refused)
{
    stil_module *from = read_base(counter), *to = read_base(counter);
    assert_false(stil_link(to, to));
    assert_error(to, "cannot be linked with itself");

    to = stil_new_module(base_il(), &(stil_module_options){.pointer_bits = 32});
    assert_false(stil_link(to, from));
    assert_error(to, "pointers of 32 bits");

    to = stil_new_module(base_il(), NULL);
    assert_false(stil_link(to, NULL));
    assert_error(to, "the module to link");

    to = stil_new_module(base_il(), NULL);
    assert_null(stil_copy_func(to, stil_find_func(from, "absent")));
    assert_error(to, "the function to copy");

    to = stil_new_module(base_il(), NULL);
    assert_null(stil_copy_func(to, new_int_func(from, "unbuilt", 1)));
    assert_error(to, "unbuilt");
    stil_module_release(from);
}

/* ---- Compiling one function ---- */

TEST(one_function_compiles_while_others_are_unbuilt)
{
    stil_module *m = read_base(counter);
    new_int_func(m, "unbuilt", 1);
    for (stil_engine engine = STIL_ENGINE_NATIVE; engine <= STIL_ENGINE_INTERPRETER; engine++) {
        stil_code *code =
            stil_compile_func(stil_find_func(m, "step"), &(stil_engine_options){.engine = engine});
        assert_non_null(code);
        int64_t (*step)(int64_t) = (int64_t(*)(int64_t))stil_code_func(code, "step");
        assert_int_equal(step(1), 11);
        assert_int_equal(step(2), 13);
        assert_null(stil_code_func(code, "other"));
        stil_code_release(code);
    }
    assert_true(stil_ok(m));
    assert_int_equal(stil_linkage_of(stil_find_func(m, "step")), STIL_INTERNAL);
    stil_module_release(m);
}

TEST(a_failure_to_compile_is_told_to_the_module)
{
    stil_module *m = read_base("import func @absent()\nfunc @f() { call @absent(); return }\n");
    assert_null(stil_compile_func(stil_find_func(m, "f"), NULL));
    assert_error(m, "absent");
}

RUN_TESTS(CASE(a_copy_brings_what_it_needs_and_outlives_its_source),
          CASE(copies_from_one_module_share_its_globals),
          CASE(a_copy_leaves_the_names_of_the_target_alone), CASE(a_copy_brings_its_bodies),
          CASE(the_target_needs_the_operators_and_types_of_the_copy),
          CASE(the_target_needs_nothing_that_is_not_copied),
          CASE(exports_stand_for_imports_both_ways), CASE(a_module_without_exports_offers_all),
          CASE(an_internal_symbol_is_no_definition_of_an_import),
          CASE(two_imports_of_data_ask_for_what_either_does),
          CASE(a_clash_is_named_and_changes_nothing), CASE(what_cannot_be_linked_is_refused),
          CASE(one_function_compiles_while_others_are_unbuilt),
          CASE(a_failure_to_compile_is_told_to_the_module))
