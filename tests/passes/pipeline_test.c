/* Passes from C: the user's own, ours on the user's IL, and the shapes that other toolkits got
 * wrong. */
#include <stil/base.h>

#include "tests/support/paint.h"
#include "tests/support/support.h"

/* Runs one stock pass, or those of -O. */
static void apply(stil_module *m, const char *name)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *pass = stil_find_pass(registry, name);
    const stil_pipeline_options options = {.verify_each = true};
    assert_true(pass || strcmp(name, "-O") == 0);
    if (pass)
        stil_run_passes(m, &pass, 1, &options);
    else
        stil_optimize(m, &options);
    stil_registry_release(registry);
    assert_verifies(m);
}

TEST(stock_passes_serve_an_il_of_the_users)
{
    stil_module *m = read_with(
        paint_il(), "stil 1 paint\n"
                    "item @keeps = palette<\"\", [@kept]>\nglobal @kept: i64\nglobal @lost: i64\n"
                    "func @half() -> f64 { %h = lerp 0, 1, 0.5; return %h }\n"
                    "export func @f(%x: f64, %c: bool) -> (f64, f32) {\n"
                    " %t = call @half(); %grey = grey 0.25; %r, %g, %nan = split %grey\n"
                    " if %nan { tick<1> }\n"
                    " do { %a = lerp %x, 1, %t; %b = lerp %x, 1, %t; tick<2> } while %c\n"
                    " %may_trap = gamma<2, true> %x; %unused = lerp %x, %x, %x\n"
                    " %s = sum %a, %b; return %s, %g\n}");
    stil_func *half = stil_find_func(m, "half");
    apply(m, "-O");
    assert_prints(m,
                  "stil 1 paint\n\nitem @keeps = palette<\"\", [@kept]>\nglobal @kept: i64 = 0\n\n"
                  "export func @f(%x: f64, %c: bool) -> (f64, f32) {\n"
                  "  %a: f64 = lerp %x, 1.0, 0.5\n"
                  "  do {\n    tick<2>\n  } while %c\n"
                  "  %may_trap: f64 = gamma<2.0, true> %x\n"
                  "  %s: f64 = sum %a, %a\n"
                  "  return %s, 0.25\n}\n");
    assert_true(stil_is_erased(half) && !stil_find_func(m, "half"));
    stil_builder *cursor = stil_new_cursor(stil_find_func(m, "f"));
    stil_cursor_at_end(cursor, stil_first_block(stil_find_func(m, "f")));
    stil_call(cursor, half, NULL, 0);
    assert_error(m, "@half has been erased");
}

TEST(ssaify_leaves_a_type_with_no_default_alone)
{
    const char *text =
        "stil 1 paint\n\nfunc @f(%p: brush, %c: bool) -> brush {\n  local $x: brush\n"
        "  set $x, %p\n  if %c {\n    set $x, \"q\"\n  }\n  %0: brush = get $x\n  return %0\n}\n";
    stil_module *m = read_with(paint_il(), text);
    apply(m, "ssaify");
    assert_prints(m, text);
    stil_module_release(m);
}

/* ---- The user's passes ---- */

/* Turns x * 2 into x + x, and counts how often. */
static bool double_by_adding(stil_func *func, void *count)
{
    bool changed = false;
    base_builder cursor = base_new_cursor(base_func_from(func));
    for (stil_block *b = stil_first_block(func); b; b = stil_following_block(b)) {
        for (base_assign a = base_first_assign(base_block_from(b)); a.raw;
             a = base_next_assign(a)) {
            base_view_mul_i64 mul;
            if (!base_match_mul_i64(a, &mul) || !base_same_var(mul.b, base_i64(cursor, 2)))
                continue;
            base_cursor_before(cursor, a);
            base_replace_var(base_result(a, 0), base_op_add_i64(cursor, mul.a, mul.a));
            base_erase(a);
            changed = true;
            ++*(int *)count;
        }
    }
    return changed;
}

static bool count_uses(stil_func *func, void *count)
{
    *(size_t *)count = stil_num_uses(stil_param(func, 0));
    return false;
}

static bool move_last_to_front(stil_func *func, void *unused)
{
    (void)unused;
    stil_insert_before(stil_first_assign(stil_first_block(func)),
                       stil_last_assign(stil_first_block(func)));
    return true;
}

static bool refuse(stil_module *module, void *unused)
{
    (void)unused;
    stil_error(module, (stil_pos){0}, "not today");
    return false;
}

static void log_pass(const stil_pass_report *report, void *log)
{
    snprintf((char *)log + strlen(log), 32, "%s%s ", report->pass->name,
             report->changed ? "!" : "");
}

static const char *const doubling = "func @f(%x: i64) -> i64 { %y = mul_i64 %x, 2; %z = add_i64 "
                                    "%x, %x; %r = sub_i64 %y, %z; return %r }";

TEST(a_users_pass_stands_beside_ours)
{
    int rewrites = 0;
    size_t before = 0, after = 0;
    char log[200] = "";
    const stil_pass adding = {"add", "x * 2 is x + x", STIL_CODE_ANALYSES,
                              .run_func = double_by_adding, .user = &rewrites};
    const stil_pass first = {"first", .run_func = count_uses, .user = &before},
                    second = {"second", .run_func = count_uses, .user = &after};
    stil_registry *registry = stil_new_registry();
    assert_true(stil_register_stock(registry) && stil_register_pass(registry, &adding));
    assert_false(stil_register_pass(registry, &(stil_pass){.name = "add"}));
    /* A later release may add a stock pass of the same name as a user's, so the user's wins. */
    const stil_pass own = {"unroll", .run_func = count_uses};
    assert_true(stil_register_pass(registry, &own));
    assert_ptr_equal(stil_find_pass(registry, "unroll"), &own);
    const stil_pass *passes[] = {&first, stil_find_pass(registry, "add"), &second, &adding,
                                 stil_find_pass(registry, "gvn")};
    stil_module *m = read_base(doubling);
    assert_true(stil_run_passes(m, passes, LENGTH(passes),
                                &(stil_pipeline_options){true, log_pass, .user = log}));
    assert_string_equal(log, "first add! second add gvn! ");
    assert_true(rewrites == 1 && before == 3 && after == 4);
    assert_prints(stil_body(stil_first_func(m)),
                  "%z: i64 = add_i64 %x, %x\n%r: i64 = sub_i64 %z, %z\nreturn %r\n");
    stil_module_release(m);
    stil_registry_release(registry);
}

static const stil_pass *const *supply_doubling(void)
{
    static int rewrites;
    static const stil_pass adding = {"add", .run_func = double_by_adding, .user = &rewrites};
    static const stil_pass *const passes[] = {&adding, NULL};
    return passes;
}

TEST(the_passes_of_a_type_come_first_in_optimize)
{
    const stil_clause clauses[] = {
        {STIL_CLAUSE_PASSES, .function = (void (*)(void))supply_doubling},
        {.kind = STIL_CLAUSE_END}};
    const stil_type_desc token = {"token", "", "int32_t", 4, 4, clauses};
    stil_il il = *base_il();
    il.name = "tokens";
    il.types = (const stil_type_desc *[]){&token};
    il.num_types = 1;
    char log[400] = "";
    stil_module *m = stil_new_module(&il, NULL);
    assert_true(stil_optimize(m, &(stil_pipeline_options){.observe = log_pass, .user = log}));
    assert_memory_equal(log, "add enter-ssa ", strlen("add enter-ssa "));
    stil_module_release(m);
}

TEST(what_a_rewrite_reveals_is_folded_in_the_second_round)
{
    stil_module *m = read_base("func @f(%x: i64) -> i64 { %zero = sub_i64 %x, %x\n"
                               " %c = eq_i64 %zero, 0; local $y: i64; set $y, %x\n"
                               " if %c { set $y, 2 }\n"
                               " %y = get $y; %r = add_i64 %y, 3; return %r }");
    apply(m, "-O");
    assert_prints(stil_body(stil_first_func(m)), "return 5\n");
    stil_module_release(m);
}

TEST(the_pass_at_fault_is_named_and_is_the_last)
{
    char log[200] = "";
    const stil_pass breaker = {"breaker", .run_func = move_last_to_front},
                    refuser = {"refuser", .run_module = refuse};
    const stil_pipeline_options options = {true, log_pass, .user = log};
    stil_module *m = read_base(doubling);
    assert_false(stil_run_passes(m, (const stil_pass *[]){&breaker, &refuser}, 2, &options));
    assert_non_null(
        strstr(stil_next_diagnostic(stil_first_diagnostic(m))->message, "does not dominate"));
    assert_error(m, "does not verify after the pass 'breaker'");
    m = read_base(doubling);
    assert_false(stil_run_passes(m, (const stil_pass *[]){&refuser, &breaker}, 2, &options));
    assert_error(m, "not today");
    assert_string_equal(log, "breaker! refuser ");
}

/* ---- From other toolkits' bug reports ---- */

static const char *const ways[][3] = {{"-O"},
                                      {"enter-ssa", "leave-ssa"},
                                      {"-O", "leave-ssa"},
                                      {"enter-ssa", "ssaify"},
                                      {"ssaify"},
                                      {"enter-ssa", "licm"},
                                      {"enter-ssa", "gvn"},
                                      {"enter-ssa", "sccp"},
                                      {"-O", "leave-ssa", "-O"}};

static stil_func *after_way(const char *text, size_t way)
{
    stil_module *m = read_base(text);
    for (size_t i = 0; i < LENGTH(ways[way]) && ways[way][i]; i++)
        apply(m, ways[way][i]);
    return stil_find_func(m, "f");
}

static void assert_always_gives(const char *text, const int64_t *args, size_t count,
                                int64_t expected)
{
    for (size_t way = 0; way < LENGTH(ways); way++) {
        stil_func *f = after_way(text, way);
        assert_int_equal(run_ints(f, args, count), expected);
        stil_module_release(stil_module_of(f));
    }
}

static void assert_always_traps(const char *text, const int64_t *args, size_t count,
                                stil_trap_code code)
{
    for (size_t way = 0; way < LENGTH(ways); way++) {
        stil_func *f = after_way(text, way);
        assert_traps(f, args, count, code, "");
        stil_module_release(stil_module_of(f));
    }
}

TEST(a_swap_in_a_loop)
{
    assert_always_gives(
        "func @f(%n: i64) -> i64 { local $a: i64; local $b: i64; local $i: i64; $a = 1; $b = 2\n"
        " while { %more = lt_i64 $i, %n } %more do { %t = get $a; $a = $b; $b = %t; $i = add_i64 "
        "$i, 1 }\n"
        " %tens = mul_i64 $a, 10; %r = add_i64 %tens, $b; return %r }",
        ARGS(3), 21);
}

TEST(a_copy_that_outlives_the_next_value)
{
    assert_always_gives(
        "func @f(%start: i64) -> i64 { local $k: i64; local $n: i64; local $o: i64; $k = %start\n"
        " do { $o = $k; $k = sub_i64 $k, 1; $n = add_i64 $n, 1; %more = gt_i64 $o, 1 } while "
        "%more\n"
        " return $n }",
        ARGS(3), 3);
}

TEST(a_division_is_not_hoisted_out_of_a_loop_that_never_runs)
{
    assert_always_gives(
        "func @f(%n: i64, %d: i64) -> i64 { local $g: i64; local $i: i64; $g = 1\n"
        " while { %more = lt_i64 $i, %n } %more do { $g = div_i64 8, %d; $i = add_i64 $i, 1 }\n"
        " return $g }",
        ARGS(0, 0), 1);
}

/* Nothing supplies @print, so calling it first would be another trap. */
TEST(a_division_is_not_sunk_below_a_print)
{
    assert_always_traps("import func @print()\n"
                        "func @f(%p: i64, %a: i64, %b: i64) -> i64 { %c = ne_i64 %p, 0\n"
                        " if %c { %early = div_i64 %a, %b; return %early }\n"
                        " %q = div_i64 %a, %b; call @print(); return %q }",
                        ARGS(0, 1, 0), STIL_TRAP_DIVIDE_BY_ZERO);
}

TEST(folding_at_the_edges_equals_running)
{
    static const struct {
        const char *op, *a, *b;
        int64_t narrow, wide;
    } cases[] = {{"rem", "MIN", "-1", 0, 0},  {"shl", "1", "-1", INT32_MIN, INT64_MIN},
                 {"shl", "1", "65", 2, 2},    {"shr", "MIN", "-1", -1, -1},
                 {"ushr", "MIN", "-1", 1, 1}, {"ushr", "-1", "32", -1, UINT32_MAX},
                 {"div", "MIN", "-1", 0, 0}};
    for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
        bool wide = i % 2;
        const char *a = strcmp(cases[i / 2].a, "MIN") != 0 ? cases[i / 2].a
                        : wide                             ? "-9223372036854775808"
                                                           : "-2147483648";
        char text[200];
        snprintf(text, sizeof text,
                 "func @f() -> i64 { %%x = %s_i%d %s, %s; %%r = %s %%x; return %%r }",
                 cases[i / 2].op, wide ? 64 : 32, a, cases[i / 2].b, wide ? "" : "i32_to_i64");
        if (strcmp(cases[i / 2].op, "div") == 0)
            assert_always_traps(text, NO_ARGS, STIL_TRAP_OVERFLOW);
        else
            assert_always_gives(text, NO_ARGS, wide ? cases[i / 2].wide : cases[i / 2].narrow);
    }
}

/* With a NaN, `a < b ? a : b` is b, and the loop's negated test must not become `>=`. */
TEST(a_comparison_keeps_its_nan_behaviour)
{
    const char *text =
        "func @f(%x: i64, %y: i64) -> i64 { local $m: f64\n"
        " %a = bits_to_f64 %x; %b = bits_to_f64 %y; $m = %a\n"
        " while { %less = lt_f64 $m, %b; %not = not_bool %less } %not do { $m = %b; break }\n"
        " %r = f64_to_bits $m; return %r }";
    const int64_t nan = INT64_C(0x7ff8) << 48, one = INT64_C(0x3ff) << 52;
    assert_always_gives(text, ARGS(nan, one), one);
    assert_always_gives(text, ARGS(one, nan), nan);
    assert_always_gives(text, ARGS(0, one), 0);
}

/* ---- Size ---- */

TEST(a_doubling_chain_of_calls_stays_within_the_budget)
{
    char text[8000] = "func @g0(%x: i64) -> i64 { %y = mul_i64 %x, %x; return %y }\n";
    for (int i = 1; i <= 60; i++)
        snprintf(text + strlen(text), 130,
                 "func @g%d(%%x: i64) -> i64 [inline=always] { %%y = call @g%d(%%x); %%z = call "
                 "@g%d(%%y); return %%z }\n",
                 i, i - 1, i - 1);
    stil_module *m = read_base(text);
    apply(m, "-O");
    assert_true(stil_module_bytes(m) < 4 << 20);
    assert_int_equal(run_ints(stil_find_func(m, "g2"), ARGS(2)), 65536);
    stil_module_release(m);
}

static void *deep_passes(void *unused)
{
    enum { DEEP = 50000 };
    stil_module *m = stil_new_module(base_il(), NULL);
    base_func f = base_func_from(new_int_func(m, "f", 1));
    base_builder b = base_build(f, STIL_KEEP_LOCALS);
    base_local x = base_declare(b, "x", base_i64(b, 0));
    for (int i = 0; i < DEEP; i++) {
        if (i % 3 == 0)
            base_while(b);
        base_var more =
            i % 3 == 2 ? base_bool(b, true) : base_op_lt_i64(b, base_get(b, x), base_param(f, 0));
        if (i % 3 == 0)
            base_do(b, more);
        else
            base_if(b, more);
        base_set(b, x, base_op_add_i64(b, base_get(b, x), base_i64(b, i % 3 == 0)));
    }
    for (int i = 0; i < DEEP; i++)
        base_end(b);
    base_return(b, base_get(b, x));
    base_finish(b);
    static const char *const names[] = {"ssaify", "-O", "leave-ssa", "simplify"};
    for (size_t i = 0; i < LENGTH(names); i++)
        apply(m, names[i]);
    assert_int_equal(run_ints(f.raw, ARGS(DEEP)), DEEP);
    stil_module_release(m);
    return unused;
}

TEST(passes_need_little_stack)
{
    on_small_stack(deep_passes, NULL);
}

RUN_TESTS(CASE(stock_passes_serve_an_il_of_the_users),
          CASE(ssaify_leaves_a_type_with_no_default_alone), CASE(a_users_pass_stands_beside_ours),
          CASE(the_passes_of_a_type_come_first_in_optimize),
          CASE(what_a_rewrite_reveals_is_folded_in_the_second_round),
          CASE(the_pass_at_fault_is_named_and_is_the_last), CASE(a_swap_in_a_loop),
          CASE(a_copy_that_outlives_the_next_value),
          CASE(a_division_is_not_hoisted_out_of_a_loop_that_never_runs),
          CASE(a_division_is_not_sunk_below_a_print), CASE(folding_at_the_edges_equals_running),
          CASE(a_comparison_keeps_its_nan_behaviour),
          CASE(a_doubling_chain_of_calls_stays_within_the_budget), CASE(passes_need_little_stack))
