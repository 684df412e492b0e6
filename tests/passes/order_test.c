/* order_test.c - a module that specialises does so after any pass too, and gives the same. */
#include "tests/support/programs.h"

#define STIL_IL mixed
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/image.def>
#define STIL_TABLE_2 <stil/ops/closure.def>
#define STIL_IMPLEMENT
#include <stil/functor.h>

enum { TEXT_SIZE = 1 << 15, NUM_STEPS = 12 };

static const char *const passes[] = {
    "optimize", "copy-prop", "sccp",      "gvn",       "rewrite", "dce",          "simplify",
    "licm",     "inline",    "enter-ssa", "leave-ssa", "ssaify",  "single-exits", "cells"};

static void run_named(stil_module *m, const char *pass)
{
    if (strcmp(pass, "optimize") == 0)
        stil_optimize(m, NULL);
    else
        run_pass(m, pass);
}

static int64_t specialize_and_run(stil_module *m, const char *text)
{
    run_pass(m, "specialize");
    if (!stil_ok(m))
        fail_msg("%s\n%s", stil_first_diagnostic(m)->message, text);
    int64_t found = run_ints(stil_find_func(m, "check"), ARGS(1));
    stil_module_release(m);
    return found;
}

static void assert_gives_in_any_order(const char *text, int64_t expected)
{
    assert_int_equal(specialize_and_run(read_with(mixed_il(), text), text), expected);
    for (size_t i = 0; i < LENGTH(passes); i++) {
        stil_module *m = read_with(mixed_il(), text);
        run_named(m, passes[i]);
        assert_int_equal(specialize_and_run(m, text), expected);
    }
}

TEST(two_kinds_of_image_over_the_same_memory)
{
    char text[1000] = "";
    FILE *file = fopen("tests/passes/two-kinds.stil", "r");
    assert_non_null(file);
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    assert_gives_in_any_order(text, 10);
}

static const char prelude[] =
    "stil 1 mixed\n"
    "data @texels align 4 = \"\\xff\\xff\\xff\\xff\"\n"
    "func @make() -> image<1> { %p = address_of<@texels>\n"
    "  %i = make_image<image<1>> %p, i32 1; return %i }\n"
    "func @make_apart() -> image<1> [inline=never] { %i = call @make(); return %i }\n"
    "func @same(%i: image<1>) -> image<1> { return %i }\n";

TEST(a_closure_holds_and_takes_two_kinds)
{
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s%s", prelude,
             "func @code(%self: closure<func(image<1>, image<1>) -> i64>, %c: image<1>,\n"
             "           %d: image<1>) -> i64 {\n"
             "  %all: tuple<image<1>, image<1>> = captures %self\n"
             "  %a = element %all, 0; %b = element %all, 1\n"
             "  %w = read_signed %a, i32 0; %x = read_unsigned %b, i32 0\n"
             "  %y = read_unsigned %c, i32 0; %z = read_signed %d, i32 0\n"
             "  %s = add_i64 %w, %x; %t = add_i64 %y, %z; %r = add_i64 %s, %t; return %r }\n"
             "export func @check(%one: i64) -> i64 {\n"
             "  %a = call @make(); %b = call @make(); %c = call @make(); %d = call @make()\n"
             "  %closure = make_closure<@code> %a, %b; %f = closure_code %closure\n"
             "  %r = call %f(%closure, %c, %d); return %r }");
    assert_gives_in_any_order(text, 2 * (int64_t)UINT32_MAX - 2);
}

/* Ways to make the image %v# from earlier ones of its kind, %vA and %vB, or from nothing. */
static const char *const steps[] = {
    "%v# = make_image<image<1>> %p, i32 1",
    "%v# = call @make()",
    "%v# = call @make_apart()",
    "%v# = call @same(%vA)",
    "%f# = func @same; %v# = call %f#(%vA)",
    "%f# = func @make; %v# = call %f#()",
    "%v# = select %c, %vA, %vB",
    "%n# = call @make(); %t# = cons %n#, %vA; %v# = element %t#, 0",
    "%n# = call @make(); $l# = %n#; if %c { $l# = %vA }; %v# = get $l#",
    "%k# = new_cell %vA; if %c { write_cell %k#, %vB }; %v# = read_cell %k#",
    "do { %v# = make_image<image<1>> %p, i32 1 } while %never",
    "if %c { ^a#: %x# = call @make() } else { ^b#: }; %v#: image<1> = phi ^a# %x#, ^b# %vB",
    "'o#: scope { loop { %n# = call @make(); $l# = %n#; if %c { break 'o# } } }; %v# = get $l#"};

static void add_step(char *text, const char *pattern, uint32_t own, uint32_t a, uint32_t b)
{
    char *at = text + strlen(text);
    for (; *pattern; pattern++) {
        if (strchr("#AB", *pattern))
            at += sprintf(at, "%u", *pattern == '#' ? own : *pattern == 'A' ? a : b);
        else
            *at++ = *pattern;
    }
    memcpy(at, "\n", sizeof "\n");
}

/* Images of even number are read as signed, and the others as unsigned.  Returns the sum. */
static int64_t write_program(char *text, uint64_t *dice)
{
    sprintf(text, "%sexport func @check(%%one: i64) -> i64 {\n", prelude);
    for (uint32_t i = 0; i < NUM_STEPS; i++)
        add_step(text, "local $l#: image<1>", i, 0, 0);
    add_step(text, "%p = address_of<@texels>; %c = eq_i64 %one, 1; %never = not_bool %c; %s0 = 0",
             0, 0, 0);
    int64_t sum = 0;
    for (uint32_t i = 0; i < NUM_STEPS; i++) {
        const uint32_t a = i < 2 ? 0 : i % 2 + 2 * roll(dice, i / 2);
        const uint32_t b = i < 2 ? 0 : i % 2 + 2 * roll(dice, i / 2);
        add_step(text, steps[roll(dice, i < 2 ? 3 : LENGTH(steps))], i, a, b);
        add_step(text, i % 2 ? "%r# = read_unsigned %v#, i32 0" : "%r# = read_signed %v#, i32 0", i,
                 0, 0);
        add_step(text, "%sA = add_i64 %s#, %r#", i, i + 1, 0);
        sum += i % 2 ? (int64_t)UINT32_MAX : -1;
    }
    add_step(text, "return %s# }", NUM_STEPS, 0, 0);
    return sum;
}

TEST(random_programs_after_random_passes)
{
    for (uint64_t seed = 0; seed < seeds_to_try(1000); seed++) {
        char text[TEXT_SIZE];
        uint64_t dice = seed;
        const int64_t expected = write_program(text, &dice);
        stil_module *m = read_with(mixed_il(), text);
        for (uint32_t count = roll(&dice, 6); count > 0; count--)
            run_named(m, passes[roll(&dice, LENGTH(passes))]);
        assert_int_equal(specialize_and_run(m, text), expected);
    }
}

RUN_TESTS(CASE(two_kinds_of_image_over_the_same_memory), CASE(a_closure_holds_and_takes_two_kinds),
          CASE(random_programs_after_random_passes))
