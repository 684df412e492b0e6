/* The kit on loops as people write them: what it takes, and the reasons that it gives.  And
 * cloning. */
#include <stdio.h>

#include "tests/support/programs.h"

/* @f has the code.  @main gives it two arrays of %n rows and columns, and hashes the second. */
static stil_module *read_kernel(const char *claim, const char *code)
{
    char text[4000];
    snprintf(
        text, sizeof text,
        "func @f(%%in: ptr, %%out: ptr %s, %%n: i64) -> i64 {\n"
        "local $i: i64; local $j: i64; local $k: i64; local $sum: i64; local $real: "
        "f64\n%s\nreturn $sum\n}\n"
        "func @main(%%n: i64) -> i64 {\n"
        "local $i: i64; local $hash: i64\n%%in = stack_slot<1024, 8>; %%out = stack_slot<1024, 8>\n"
        "do { %%p = add_ptr %%in, $i; store_i64 %%p, $i; $i = add_i64 $i, 8; %%a = lt_i64 $i, 1024 "
        "} while %%a\n"
        "$hash = call @f(%%in, %%out, %%n)\n"
        "do { $i = sub_i64 $i, 8; %%q = add_ptr %%out, $i; %%x = load_i64 %%q; %%y = mul_i64 "
        "$hash, 31\n"
        "$hash = add_i64 %%x, %%y; %%b = gt_i64 $i, 0 } while %%b\nreturn $hash\n}",
        claim, code);
    stil_module *m = read_base(text);
    run_pass(m, "enter-ssa");
    return m;
}

static stil_stmt *loop_in(stil_module *m, unsigned number)
{
    for (stil_walk w = stil_walk_from(stil_body(stil_find_func(m, "f"))); w.stmt;
         stil_walk_next(&w))
        if (!w.leaving && stil_stmt_kind_of(w.stmt) == STIL_STMT_WHILE && number-- == 0)
            return w.stmt;
    return NULL;
}

#define FOR(name, suffix, body)                                                              \
    "$" name " = 0; while { %more" name suffix " = lt_i64 $" name ", %n } %more" name suffix \
    " do {\n" body "\n$" name " = add_i64 $" name ", 1 }\n"
#define AT(name, array, index) \
    "%" name "_bytes = mul_i64 " index ", 8; %" name " = add_ptr " array ", %" name "_bytes\n"
#define AT2(name, array, row, column)                                                       \
    "%" name "_row = mul_i64 " row ", %n; %" name "_index = add_i64 %" name "_row, " column \
    "\n" AT(name, array, "%" name "_index")
#define NEST(body) FOR("i", "", FOR("j", "", body))
#define TRANSPOSE                    \
    NEST(AT2("a", "%in", "$i", "$j") \
             AT2("b", "%out", "$j", "$i") "%x = load_i64 %a; store_i64 %b, %x")
#define COPY \
    FOR("i", "1", AT("a", "%in", "$i") AT("b", "%out", "$i") "%x = load_i64 %a; store_i64 %b, %x")
#define SUM_FROM(offset)            \
    FOR("j", "2",                   \
        "%at = add_i64 $j, " offset \
        "\n" AT("c", "%out", "%at") "%y = load_i64 %c; $sum = add_i64 $sum, %y")

typedef enum { SPLIT, TILE_ONE, TILE_TWO, TILE_THREE, INTERCHANGE, FUSE } tool;

static stil_stmt *apply(tool which, stil_module *m, const char **why)
{
    stil_stmt *loop = loop_in(m, 0);
    return which == SPLIT         ? stil_split_loop(loop, 4, why)
           : which == INTERCHANGE ? stil_interchange_loops(loop, why)
           : which == FUSE        ? stil_fuse_loops(loop, loop_in(m, 1), why)
                           : stil_tile_loops(loop, (const size_t[]){3, 2, 4}, which - SPLIT, why);
}

static void assert_takes(tool which, const char *claim, const char *code, unsigned loops_after)
{
    stil_module *before = read_kernel(claim, code), *after = read_kernel(claim, code);
    const char *why = "";
    if (!apply(which, after, &why))
        fail_msg("%s", why);
    assert_null(why);
    assert_verifies(after);
    assert_true(loop_in(after, loops_after - 1) && !loop_in(after, loops_after));
    for (int64_t n = -1; n <= 11; n++)
        assert_int_equal(run_ints(stil_find_func(after, "main"), &n, 1),
                         run_ints(stil_find_func(before, "main"), &n, 1));
    stil_module_release(before);
    stil_module_release(after);
}

static void assert_refuses(tool which, const char *claim, const char *code, const char *words)
{
    stil_module *m = read_kernel(claim, code);
    char *before = stil_to_string(m, 0);
    const char *why = NULL;
    assert_null(apply(which, m, &why));
    if (!strstr(why, words))
        fail_msg("%s", why);
    assert_verifies(m);
    char *after = stil_to_string(m, 0);
    assert_string_equal(before, after);
    free(before);
    free(after);
    stil_module_release(m);
}

TEST(it_takes_the_loops_of_arrays)
{
    assert_takes(SPLIT, "", COPY, 2);
    assert_takes(TILE_ONE, "", COPY, 2);
    assert_takes(TILE_TWO, "[noalias]", TRANSPOSE, 4);
    assert_takes(INTERCHANGE, "[noalias]", TRANSPOSE, 2);
    assert_takes(INTERCHANGE, "",
                 NEST(AT2("a", "%in", "$j", "$i") "%x = load_i64 %a; $sum = add_i64 $sum, %x"), 2);
    assert_takes(
        TILE_THREE, "[noalias]",
        NEST(FOR("k", "",
                 AT2("a", "%in", "$i", "$k") AT2("b", "%in", "$k", "$j") AT2(
                     "c", "%out", "$i",
                     "$j") "%x = load_i64 %a; %y = load_i64 %b; %z = load_i64 %c\n"
                           "%term = mul_i64 %x, %y; %new = add_i64 %z, %term; store_i64 %c, %new")),
        6);
    assert_takes(FUSE, "[noalias]", COPY SUM_FROM("0"), 1);
}

TEST(it_believes_that_rounds_are_independent)
{
    stil_module *m = read_kernel("", TRANSPOSE);
    stil_annotate(loop_in(m, 0), "independent", "");
    assert_null(apply(INTERCHANGE, m, NULL));
    stil_annotate(loop_in(m, 1), "independent", "");
    assert_non_null(apply(INTERCHANGE, m, NULL));
    stil_module_release(m);

    m = read_kernel("[noalias]", COPY SUM_FROM("0"));
    stil_annotate(loop_in(m, 0), "independent", "");
    const stil_stmt *fused = apply(FUSE, m, NULL);
    assert_non_null(fused);
    assert_null(stil_annotation(fused, "independent"));
    stil_module_release(m);
}

TEST(it_says_why_not)
{
    assert_refuses(SPLIT, "", "while { %c = lt_i64 $sum, %n } %c do { $sum = load_i64 %in }",
                   "not counted");
    assert_refuses(SPLIT, "", FOR("i", "", "%slot = stack_slot<8, 8>"), "PINNED");
    assert_refuses(TILE_TWO, "", TRANSPOSE, "use [noalias] or regions");
    assert_refuses(TILE_TWO, "", COPY, "not perfect");
    assert_refuses(TILE_ONE, "", "while { %c = le_i64 $i, %n } %c do { $i = add_i64 $i, 1 }",
                   "wrap");
    assert_refuses(INTERCHANGE, "",
                   NEST(AT2("a", "%out", "$i", "$j")
                            AT2("b", "%out", "$j", "$i") "%x = load_i64 %a; store_i64 %b, %x"),
                   "their order would change");
    assert_refuses(INTERCHANGE, "",
                   NEST("%x = load_f64 %in; $real = add_f64 $real, %x") "$sum = f64_to_bits $real",
                   "carried from round to round");
    assert_refuses(INTERCHANGE, "", NEST("%x = div_i64 $i, $j"), "may trap");
    assert_refuses(INTERCHANGE, "", NEST("%c = eq_i64 $i, $j; if %c { break }"), "left otherwise");
    assert_refuses(FUSE, "", FOR("i", "1", "check_bounds $i, 99") SUM_FROM("0"), "may trap");
    assert_refuses(FUSE, "[noalias]", COPY SUM_FROM("1"), "their order would change");
    assert_refuses(FUSE, "[noalias]", COPY "store_i64 %out, 1\n" SUM_FROM("0"),
                   "between the loops");
}

TEST(it_checks_its_arguments)
{
    stil_module *m = read_kernel("", COPY);
    const char *why = NULL;
    assert_null(stil_split_loop(loop_in(m, 0), 0, &why));
    assert_non_null(strstr(why, "from 1 to"));
    assert_null(stil_tile_loops(loop_in(m, 0), NULL, 1, NULL));
    assert_null(stil_interchange_loops(NULL, &why));
    assert_verifies(m);
    assert_null(stil_split_loop(stil_body(stil_find_func(m, "f")), 2, NULL));
    assert_error(m, "expected a loop");
    m = read_kernel("", "while [unroll=many] { %c = lt_i64 $i, %n } %c do { $i = add_i64 $i, 1 }");
    run_pass(m, "unroll");
    assert_error(m, "[unroll] takes a number of rounds from 1 to 1024");
}

/* ---- Cloning ---- */

TEST(later_code_gets_the_values_of_whichever_ran_last)
{
    stil_module *m =
        read_base("func @f(%x: i64) -> i64 {\n"
                  "  %odd = and_i64 %x, 1; %c = eq_i64 %odd, 1\n"
                  "  if %c { ^up: %y = mul_i64 %x, 3 } else { ^down: %z = ushr_i64 %x, 1 }\n"
                  "  ^join: %next: i64 = phi ^up %y, ^down %z\n"
                  "  %result = neg_i64 %next; return %result\n}");
    stil_func *f = stil_find_func(m, "f");
    stil_stmt *step = stil_block_parent(stil_first_block(f));
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_before(cursor, stil_def(var_named(f, "result")));
    stil_var *y = var_named(f, "y"), *next = var_named(f, "next");
    stil_map_var(cursor, stil_param(f, 0), next);
    assert_ptr_equal(stil_mapped_var(cursor, y), y);
    assert_int_equal(stil_stmt_kind_of(stil_clone_stmt(cursor, step)), STIL_STMT_IF);
    assert_true(stil_same_var(stil_operand(stil_def(stil_mapped_var(cursor, y)), 0), next));
    assert_verifies(m);
    assert_int_equal(run_ints(f, ARGS(5)), -45);
    assert_int_equal(run_ints(f, ARGS(20)), -5);
    stil_map_var(cursor, y, stil_bool(cursor, true));
    assert_error(m, "to one of its type");
}

TEST(a_cloned_break_keeps_its_target_and_feeds_its_phis)
{
    static const char text[] = "func @f(%x: i64, %y: i64) -> i64 {\n"
                               "  'out: scope {\n"
                               "    %c = lt_i64 %x, 0\n"
                               "    if %c { ^early: %minus = neg_i64 %x; break 'out }\n"
                               "    ^late:\n  }\n"
                               "  ^end: %r: i64 = phi ^early %minus, ^late 0\n  return %r\n}";
    stil_module *m = read_base(text);
    stil_func *f = stil_find_func(m, "f");
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_at_end(cursor, block_named(f, "late"));
    stil_map_var(cursor, stil_param(f, 0), stil_param(f, 1));
    stil_clone_stmt(cursor,
                    stil_parent(stil_block_parent(stil_block_of(stil_def(var_named(f, "c"))))));
    assert_verifies(m);
    assert_int_equal(run_ints(f, ARGS(-1, -2)), 1);
    assert_int_equal(run_ints(f, ARGS(1, -2)), 2);
    assert_int_equal(run_ints(f, ARGS(1, 2)), 0);
    stil_cursor_at_end(cursor, block_named(f, "end"));
    assert_null(stil_clone_stmt(cursor, stil_block_parent(block_named(f, "early"))));
    assert_error(m, "must enclose its clone");
}

/* ---- Division ---- */

TEST(a_constant_divides_as_the_processor_does)
{
    static const char *const ops[] = {"div", "udiv", "rem", "urem"};
    uint64_t dice = 1;
    for (uint64_t round = 0; round < seeds_to_try(600); round++) {
        const bool is_narrow = round % 2;
        const uint64_t bits = (uint64_t)roll(&dice, UINT32_MAX) << 32 | roll(&dice, UINT32_MAX);
        const uint64_t edge = (UINT64_C(1) << roll(&dice, 64)) + roll(&dice, 3) - 1;
        const uint64_t size = roll(&dice, 2) ? bits >> roll(&dice, 64) : edge,
                       d = roll(&dice, 3) ? size : -size;
        const int64_t divisor = is_narrow ? (int32_t)d : (int64_t)d;
        if (divisor == 0 || divisor == -1)
            continue;
        char text[300];
        snprintf(text, sizeof text,
                 is_narrow ? "func @f(%%x: i64) -> i64 { %%y = i64_to_i32 %%x; %%z = %s_i32 %%y, "
                             "%lld; %%r = i32_to_i64 %%z; return %%r }"
                           : "func @f(%%x: i64) -> i64 { %%r = %s_i64 %%x, %lld; return %%r }",
                 ops[round / 2 % 4], (long long)divisor);
        stil_module *before = read_base(text), *after = read_base(text);
        run_pass(after, "divide");
        char *printed = stil_to_string(after, 0);
        assert_true(!strstr(printed, "div_") && !strstr(printed, "rem_"));
        const uint64_t most = is_narrow ? UINT32_MAX : UINT64_MAX, last = most - most % (d & most);
        const uint64_t dividends[] = {0,        d - 1,        d,    -d,      1 - d, bits, most,
                                      most / 2, most / 2 + 1, last, last - 1};
        for (size_t i = 0; i < LENGTH(dividends); i++)
            assert_int_equal(run_ints(stil_first_func(after), ARGS((int64_t)dividends[i])),
                             run_ints(stil_first_func(before), ARGS((int64_t)dividends[i])));
        free(printed);
        stil_module_release(before);
        stil_module_release(after);
    }
}

RUN_TESTS(CASE(it_takes_the_loops_of_arrays), CASE(it_believes_that_rounds_are_independent),
          CASE(it_says_why_not), CASE(it_checks_its_arguments),
          CASE(later_code_gets_the_values_of_whichever_ran_last),
          CASE(a_cloned_break_keeps_its_target_and_feeds_its_phis),
          CASE(a_constant_divides_as_the_processor_does))
