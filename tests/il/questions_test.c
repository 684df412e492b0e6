/* What the analyses of counters, ranges and memory answer. */
#include <stdio.h>

#include "tests/support/support.h"

static stil_module *module;
static stil_func *func;

/* Reads the body of @f, and releases the one before. */
static void read_body(const char *format, ...) STIL_PRINTF(1, 2);
static void read_body(const char *format, ...)
{
    char body[1500], text[2000];
    va_list args;
    va_start(args, format);
    vsnprintf(body, sizeof body, format, args);
    va_end(args);
    snprintf(
        text, sizeof text,
        "data @a align 8 = zeros 64\ndata @b align 8 = zeros 64\nglobal @g: i64\nimport func "
        "@keep(ptr)\n"
        "func @f(%%p: ptr, %%q: ptr, %%own: ptr [noalias], %%n: i32, %%k: i64, %%c: bool) {\n%s\n}",
        body);
    stil_module_release(module);
    module = read_base(text);
    func = stil_find_func(module, "f");
}

static stil_var *var(const char *name)
{
    return var_named(func, name);
}

/* ---- Counters ---- */

static stil_stmt *read_loop(const char *start, const char *test, const char *step)
{
    read_body(
        "^entry: while { ^head: %%i: i32 = phi ^entry %s, ^body %%next; %%more = %s } %%more do {\n"
        "^body: %%next = add_i32 %%i, %s }",
        start, test, step);
    return stil_loop_of(block_named(func, "head"));
}

TEST(trips_are_counted_unless_the_counter_wraps)
{
    enum { UNKNOWN = -1, MAY_WRAP = -2, NOT_COUNTED = -3 };
    static const struct {
        const char *start, *test, *step;
        int64_t trips;
    } cases[] = {{"0", "lt_i32 %i, 10", "3", 4},
                 {"0", "le_i32 %i, 9", "3", 4},
                 {"10", "lt_i32 0, %i", "-1", 10},
                 {"5", "lt_i32 %i, 5", "1", 0},
                 {"-1", "ult_i32 %i, 5", "1", 0},
                 {"2147483646", "ne_i32 %i, -2147483646", "1", 4},
                 {"0", "ult_i32 %i, -1", "1", UINT32_MAX},
                 {"0", "lt_i32 %i, %n", "1", UNKNOWN},
                 {"%n", "lt_i32 %i, 100", "7", UNKNOWN},
                 {"0", "lt_i32 %i, %n", "2", MAY_WRAP},
                 {"0", "le_i32 %i, %n", "1", MAY_WRAP},
                 {"0", "le_i32 %i, 2147483647", "1", MAY_WRAP},
                 {"0", "ne_i32 %i, 7", "2", MAY_WRAP},
                 {"3", "uge_i32 %i, 0", "-1", MAY_WRAP},
                 {"0", "lt_i32 %i, 10", "-1", NOT_COUNTED},
                 {"0", "lt_i32 %i, 10", "%n", NOT_COUNTED},
                 {"0", "lt_i32 %n, 10", "1", NOT_COUNTED}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const stil_stmt *loop = read_loop(cases[i].start, cases[i].test, cases[i].step);
        stil_loop_count count;
        assert_int_equal(!stil_count_loop(loop, &count) ? NOT_COUNTED
                         : count.has_trips              ? (int64_t)count.trips
                         : count.may_overshoot          ? MAY_WRAP
                                                        : UNKNOWN,
                         cases[i].trips);
    }
}

TEST(a_counter_that_takes_every_value_has_no_count)
{
    read_body("^entry: while { ^head: %%i: i64 = phi ^entry 0, ^body %%next; %%more = ule_i64 %%i, "
              "-1 } %%more do {\n"
              "^body: %%next = add_i64 %%i, 1 }");
    stil_loop_count count;
    assert_true(stil_count_loop(stil_loop_of(block_named(func, "head")), &count));
    assert_true(!count.has_trips && count.may_overshoot);
}

TEST(a_counter_has_a_start_a_step_and_a_bound)
{
    const stil_stmt *loop = read_loop("9", "lt_i32 %n, %i", "-2");
    stil_loop_count count;
    assert_true(stil_count_loop(loop, &count));
    assert_true(count.counter == var("i") && count.bound == var("n") && count.step == -2);
    assert_true(count.test == STIL_ROLE_GT && stil_literal_value(count.start).i32 == 9);
    assert_int_equal(stil_literal_value(stil_step_of(loop, var("i"))).i32, -2);
    assert_null(stil_step_of(loop, var("next")));
    loop = read_loop("0", "lt_i32 %i, 10", "%n");
    assert_ptr_equal(stil_step_of(loop, var("i")), var("n"));
    assert_false(stil_count_loop(stil_body(func), NULL) || stil_count_loop(NULL, NULL));
}

/* ---- Ranges ---- */

static void assert_range(const char *name, const char *block, int64_t low, int64_t high)
{
    const stil_interval range = stil_range_of(var(name), block_named(func, block));
    assert_int_equal(range.low, low);
    assert_int_equal(range.high, high);
}

TEST(a_range_follows_from_operations_and_from_tests_that_dominate)
{
    read_body("%%byte = uload8_i32 %%p; %%even = mul_i32 %%byte, 2; %%low = lt_i32 %%even, 101\n"
              "if %%low { ^then: } else { ^else: }\n^after: %%fits = ult_i32 %%n, 16\n"
              "if not %%fits { trap 300 }\n^checked:");
    assert_range("even", "then", 0, 100);
    assert_range("byte", "then", 0, 50);
    assert_range("even", "else", 102, 510);
    assert_range("even", "after", 0, 510);
    assert_range("low", "else", 0, 0);
    assert_range("n", "after", INT32_MIN, INT32_MAX);
    assert_range("n", "checked", 0, 15);
}

TEST(a_counter_is_within_its_bounds_if_it_cannot_wrap)
{
    read_loop("0", "lt_i32 %i, %n", "1");
    const stil_block *body = block_named(func, "body");
    assert_range("i", "body", 0, INT32_MAX - 1);
    assert_true(stil_is_known(var("i"), STIL_ROLE_ULT, var("n"), body));
    assert_true(stil_is_known(var("n"), STIL_ROLE_GE, var("next"), body));
    assert_false(stil_is_known(var("next"), STIL_ROLE_LT, var("n"), body));
    assert_false(stil_is_known(var("i"), STIL_ROLE_LT, var("n"), block_named(func, "head")));
    assert_false(stil_is_known(var("i"), STIL_ROLE_LT, var("k"), body));
    read_loop("0", "le_i32 %i, %n", "1");
    assert_range("i", "body", INT32_MIN, INT32_MAX);
}

/* ---- Memory ---- */

static const char pointers[] =
    "%a = address_of<@a>; %b = address_of<@b>; %slot = stack_slot<16, 8>; %lent = stack_slot<16, "
    "8>\n"
    "call @keep(%lent); %p4 = add_ptr %p, 4; %p8 = add_ptr %p, 8; %pk = add_ptr %p, %k; %pk8 = "
    "add_ptr %pk, 8\n"
    "%ak = add_ptr %a, %k; %either = select %c, %a, %b; %read = load_ptr %q";

TEST(accesses_are_apart_only_by_the_rules)
{
    static const struct {
        const char *write, *read;
        stil_overlap answer;
    } cases[] = {{"store_i64 %p, 1", "load_f64 %p", STIL_SAME_BYTES},
                 {"store_i64 %p, 1", "load_i32 %p4", STIL_MAY_OVERLAP},
                 {"store_i64 %p, 1", "load_i32 %p8", STIL_APART},
                 {"store_i64 %pk, 1", "load_i64 %pk8", STIL_APART},
                 {"store_i64 %pk, 1", "load_i64 %p8", STIL_MAY_OVERLAP},
                 {"store_f32 %p, 1.0", "load_i64 %q", STIL_MAY_OVERLAP},
                 {"store_i64 %ak, 1", "load_i64 %b", STIL_APART},
                 {"store_i64 %either, 1", "load_i64 %b", STIL_MAY_OVERLAP},
                 {"store_i64 %a, 1", "load_i64 %p", STIL_MAY_OVERLAP},
                 {"store_i64 %slot, 1", "load_i64 %read", STIL_APART},
                 {"store_i64 %lent, 1", "load_i64 %read", STIL_MAY_OVERLAP},
                 {"store_i64 %own, 1", "load_i64 %p", STIL_APART},
                 {"store_i64 %own, 1", "load_i64 %read", STIL_APART},
                 {"store_i64 %p, 1 [region=x]", "load_i64 %q [region=y]", STIL_APART},
                 {"store_i64 %p, 1 [region=x]", "load_i64 %q", STIL_MAY_OVERLAP},
                 {"store_i64 %p, 1", "load_i64 %q [region=constant]", STIL_APART},
                 {"fill_memory %p, 0, 8", "load_i64 %p8", STIL_APART},
                 {"fill_memory %p, 0, %k", "load_i64 %p8", STIL_MAY_OVERLAP},
                 {"call @keep(%p)", "load_i64 %slot", STIL_APART},
                 {"call @keep(%p)", "load_i64 %lent", STIL_MAY_OVERLAP},
                 {"call @keep(%p)", "get @g", STIL_MAY_OVERLAP},
                 {"store_i64 %p, 1", "get @g", STIL_APART}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        read_body("%s\n%s\n%%x = %s", pointers, cases[i].write, cases[i].read);
        const stil_assign *read = stil_def(var("x")), *write = stil_prev_assign(read);
        if (stil_overlap_of(write, read) != cases[i].answer ||
            stil_overlap_of(read, write) != cases[i].answer)
            fail_msg("%s and %s", cases[i].write, cases[i].read);
        assert_int_equal(stil_write_seen_by(read) == write, cases[i].answer != STIL_APART);
    }
}

TEST(a_read_sees_a_write_a_join_or_the_start)
{
    read_body("^entry: %%p8 = add_ptr %%p, 8; %%p16 = add_ptr %%p, 16; store_i64 %%p, 1\n"
              "if %%c { store_i64 %%p8, 2 }\n"
              "^join: %%first = load_i64 %%p; %%second = load_i64 %%p8; %%third = load_i64 %%p16\n"
              "loop { ^head: %%again = load_i64 %%p; store_i64 %%q, 3 }");
    const stil_block *entry = block_named(func, "entry");
    assert_ptr_equal(stil_write_seen_by(stil_def(var("first"))), stil_last_assign(entry));
    assert_ptr_equal(stil_write_seen_by(stil_def(var("second"))), block_named(func, "join"));
    assert_ptr_equal(stil_write_seen_by(stil_def(var("third"))), entry);
    assert_ptr_equal(stil_write_seen_by(stil_def(var("again"))), block_named(func, "head"));
    assert_null(stil_write_seen_by(NULL));
    stil_module_release(module);
}

RUN_TESTS(CASE(trips_are_counted_unless_the_counter_wraps),
          CASE(a_counter_that_takes_every_value_has_no_count),
          CASE(a_counter_has_a_start_a_step_and_a_bound),
          CASE(a_range_follows_from_operations_and_from_tests_that_dominate),
          CASE(a_counter_is_within_its_bounds_if_it_cannot_wrap),
          CASE(accesses_are_apart_only_by_the_rules), CASE(a_read_sees_a_write_a_join_or_the_start))
