/* The gradients of random programs agree with their tangents, and with differences wherever those
 * agree with each other. */
#include <math.h>

#include "tests/support/programs.h"

#define STIL_IL mixed
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 <stil/ops/array.def>
#define STIL_IMPLEMENT
#include <stil/functor.h>

enum { NUM_INPUTS = 3, NUM_VARIABLES = 4, NUM_HELPERS = 2 };

typedef struct {
    FILE *out;
    uint64_t dice;
    int names, callable, depth, loops;
} author;

#define SAY(...) fprintf(w->out, __VA_ARGS__)

static int dice(author *w, int bound)
{
    return (int)roll(&w->dice, (uint32_t)bound);
}

/* Reads two variables into %aN and %bN, and returns N. */
static int take_two(author *w)
{
    const int n = w->names++, first = dice(w, NUM_VARIABLES), second = dice(w, NUM_VARIABLES);
    SAY("%%a%d = $v%d; %%b%d = $v%d\n", n, first, n, second);
    return n;
}

/* Writes lines in which each # stands for the number. */
static void say_numbered(author *w, int n, const char *text)
{
    for (; *text; text++)
        *text == '#' ? SAY("%d", n) : SAY("%c", *text);
    SAY("\n");
}

/* Each computes %r# from %a# and %b#. */
static const char *const formulas[] = {
    "%r# = add_f64 %a#, %b#", "%r# = sub_f64 %a#, %b#", "%r# = mul_f64 %a#, %b#",
    "%r# = mul_f64 %a#, 0.7", "%r# = min_f64 %a#, %b#", "%r# = max_f64 %a#, 0.1",
    "%r# = fma_f64 %a#, %b#, %a#", "%r# = abs_f64 %a#", "%r# = neg_f64 %b#", "%r# = sin_f64 %a#",
    "%r# = cos_f64 %a#", "%r# = tanh_f64 %a#", "%r# = atan_f64 %a#", "%r# = hypot_f64 %a#, 0.5",
    "%r# = atan2_f64 %a#, 1.5", "%r# = copysign_f64 %a#, %b#", "%r# = fmod_f64 %a#, 0.75",
    "%f# = floor_f64 %a#; %r# = mul_f64 %f#, %b#",
    "%s# = fma_f64 %b#, %b#, 1.0; %r# = div_f64 %a#, %s#",
    "%s# = fma_f64 %b#, %b#, 0.5; %l# = log_f64 %s#; %q# = sqrt_f64 %s#; %r# = add_f64 %l#, %q#",
    "%s# = fma_f64 %b#, %b#, 0.5; %l# = log2_f64 %s#; %q# = cbrt_f64 %s#; %r# = add_f64 %l#, %q#",
    "%s# = fma_f64 %b#, %b#, 0.5; %l# = log10_f64 %s#; %q# = log1p_f64 %s#; %r# = add_f64 %l#, %q#",
    "%s# = fma_f64 %b#, %b#, 0.5; %t# = sin_f64 %a#; %r# = pow_f64 %s#, %t#",
    "%t# = sin_f64 %a#; %e# = exp_f64 %t#; %f# = exp2_f64 %t#; %g# = expm1_f64 %t#\n%r# = fma_f64 "
    "%e#, %f#, %g#",
    "%t# = sin_f64 %a#; %e# = sinh_f64 %t#; %f# = cosh_f64 %t#; %g# = tan_f64 %t#\n%r# = fma_f64 "
    "%e#, %f#, %g#",
    "%s# = sin_f64 %a#; %t# = mul_f64 %s#, 0.9; %e# = asin_f64 %t#; %f# = acos_f64 %t#\n%r# = "
    "mul_f64 %e#, %f#",
    /* What is not chosen is NaN. */
    "%q# = sqrt_f64 %a#; %p# = mul_f64 %q#, %b#; %c# = gt_f64 %a#, 0.1; %r# = select %c#, %p#, %b#",
    "%t# = cons %a#, 3, %b#; %u# = cons %b#, 4, 0.5; %c# = lt_f64 %a#, %b#\n%w# = select %c#, %t#, "
    "%u#\n"
    "%e# = element %w#, 0; %f# = element %w#, 2; %r# = mul_f64 %e#, %f#",
    "%t#: tensor<f64, 3> = cons %a#, %b#, 1.0; %u#: tensor<f64, 3> = cons 0.5, %a#, %a#\n"
    "%c# = cross %t#, %u#; %s# = add_tensor %c#, %t#; %r# = norm %s#",
    "%r# = call @large(%a#, %b#)", "%r# = call @recursive(%a#, %b#, 3)",
    "%g# = generate 5 do (%i: i64) -> f64 { %j = i64_to_f64 %i; %r = fma_f64 %j, %a#, %b#; return "
    "%r }\n"
    "%m# = map %g# do (%e: f64) -> f64 { %p = mul_f64 %e, %b#; %r = sin_f64 %p; return %r }\n"
    "%z# = zip %g#, %m# do (%e: f64, %f: f64) -> f64 { %r = mul_f64 %e, %f; return %r }\n%r# = sum "
    "%z#",
    "%g# = generate 4 do (%i: i64) -> f64 { %j = i64_to_f64 %i; %r = fma_f64 %j, %a#, %b#; return "
    "%r }\n"
    "%s# = scan %g#, %a# do (%e: f64, %f: f64) -> f64 { %p = mul_f64 %e, %f; %r = cos_f64 %p; "
    "return %r }\n"
    "%w# = windows<0> %s#, 2; %h# = sum %w#\n"
    "%f# = filter %h# do (%e: f64) -> bool { %c = gt_f64 %e, 0.3; return %c }\n"
    "%r# = reduce %f#, %b# do (%e: f64, %f: f64) -> f64 { %x1 = element_at %g#, 1; %r = fma_f64 "
    "%f, %x1, %e; return %r }"};

static const char preamble[] =
    "stil 1 mixed\n"
    "func @recursive(%a: f64, %b: f64, %n: i64) -> f64 {\n"
    "%done = le_i64 %n, 0; if %done { return %a }\n"
    "%m = sub_i64 %n, 1; %k = sub_i64 %n, 2; %s = sin_f64 %b\n"
    "%x = call @recursive(%s, %a, %m); %y = call @recursive(%b, 0.5, %k); %r = mul_f64 %x, %y; "
    "return %r\n}\n"
    "func @twice(%t: tensor<f64, 70>, %k: f64) -> tensor<f64, 70> [inline=never] {\n"
    "%s = scale %k, %t; %r = add_tensor %s, %t; return %r\n}\n"
    "func @large(%a: f64, %b: f64) -> f64 {\nlocal $t: tensor<f64, 70>; local $i: i64\n"
    "do { %old = index_at $t, 3; %new = fma_f64 %old, 0.1, %a; %at = mul_i64 $i, 3\n"
    "%u = insert_at $t, %new, %at; %k = sin_f64 %b; $t = call @twice(%u, %k)\n"
    "$i = add_i64 $i, 1; %more = lt_i64 $i, 3 } while %more\n"
    "%d = dot $t, $t; %r = log1p_f64 %d; return %r\n}\n";

/* NOLINTBEGIN(misc-no-recursion): statements nest at most 3 deep */

static void say_statements(author *w);

static void say_nested(author *w, const char *before, const char *after)
{
    SAY("%s {\n", before);
    w->depth++;
    say_statements(w);
    w->depth--;
    SAY("}%s\n", after);
}

static void say_statement(author *w)
{
    const int n = take_two(w), kind = dice(w, w->depth < 3 ? 14 : 10);
    char text[80];
    if (kind < 8) {
        say_numbered(w, n, formulas[dice(w, LENGTH(formulas))]);
        SAY("$v%d = %%r%d\n", dice(w, NUM_VARIABLES), n);
    } else if (kind == 8 && w->callable) {
        const int first = dice(w, NUM_VARIABLES);
        SAY("$v%d, $v%d = call @h%d(%%a%d, %%b%d, 0.25)\n", first, (first + 1) % NUM_VARIABLES,
            dice(w, w->callable), n, n);
    } else if (kind < 10) {
        const int how = dice(w, w->loops ? 6 : 1);
        say_numbered(w, n, "%c# = lt_f64 %a#, -0.3");
        SAY("if %%c%d { %s }\n", n,
            how                          ? (how % 2 ? "break" : "continue")
            : w->callable == NUM_HELPERS ? "return $v1"
                                         : "return $v1, 0.5");
    } else if (kind < 12) {
        say_numbered(w, n, "%c# = lt_f64 %a#, %b#");
        snprintf(text, sizeof text, "if %%c%d", n);
        say_nested(w, text, "");
        if (dice(w, 2))
            say_nested(w, "else", "");
    } else if (kind == 12) {
        say_numbered(w, n, "local $i#: i64; $i# = 0");
        snprintf(text, sizeof text,
                 "while { $i%d = add_i64 $i%d, 1; %%c%d = le_i64 $i%d, %d } %%c%d do", n, n, n, n,
                 dice(w, 4), n);
        w->loops++;
        say_nested(w, text, "");
        w->loops--;
    } else {
        say_numbered(w, n, "%i# = f64_to_i32_sat %a#; switch %i# {");
        say_nested(w, "case 0", "");
        say_nested(w, "case -1, 2", "");
        SAY("}\n");
    }
}

static void say_statements(author *w)
{
    for (int count = 1 + dice(w, w->depth ? 3 : 6); count > 0; count--)
        say_statement(w);
}

/* NOLINTEND(misc-no-recursion) */

static char *random_text(uint64_t seed)
{
    char *text;
    size_t length;
    author *w = &(author){.out = open_memstream(&text, &length), .dice = seed};
    SAY("%s", preamble);
    for (; w->callable <= NUM_HELPERS; w->callable++) {
        const bool is_main = w->callable == NUM_HELPERS;
        is_main ? SAY("export func @f") : SAY("func @h%d", w->callable);
        SAY("(%%x: f64, %%y: f64, %%z: f64) -> %s%s {\n", is_main ? "f64" : "(f64, f64)",
            dice(w, 2) ? " [inline=never]" : "");
        SAY("local $v0: f64; local $v1: f64; local $v2: f64; local $v3: f64\n$v0 = %%x; $v1 = %%y; "
            "$v2 = %%z; $v3 = 0.6\n");
        say_statements(w);
        SAY("%%s = fma_f64 $v0, $v1, $v2; %%t = sub_f64 %%s, $v3; return %%t%s\n}\n",
            is_main ? "" : ", $v2");
    }
    fclose(w->out);
    return text;
}

/* ---- Comparing ---- */

typedef struct {
    stil_module *m;
    stil_program *program;
    stil_context *context;
} running;

static running start(stil_module *m)
{
    stil_program *program = stil_new_program(m);
    assert_verifies(m);
    return (running){m, program, stil_new_context(program, NULL)};
}

static void stop(running r)
{
    stil_context_release(r.context);
    stil_program_release(r.program);
    stil_module_release(r.m);
}

static void run_named(const running *r, const char *name, const stil_value *args,
                      stil_value *results)
{
    const stil_func *f = stil_find_func(r->m, name);
    if (stil_run(r->context, f, args, stil_num_params(f), results) != STIL_RETURNED)
        fail_msg("@%s: %s", name, stil_last_trap(r->context)->message);
}

static double value_beside(const running *r, const stil_value *at, int input, double step)
{
    stil_value args[NUM_INPUTS], result;
    memcpy(args, at, sizeof args);
    args[input].f64 += step;
    run_named(r, "f", args, &result);
    return result.f64;
}

static bool are_close(double a, double b, double tolerance)
{
    return fabs(a - b) <= tolerance * (1 + fabs(a) + fabs(b));
}

typedef void (*gradient_code)(double, double, double, double *, double *, double *, double *);

/* Returns how many derivatives could be compared with differences. */
static size_t compare_at(const running *plain, const running *derived, gradient_code native,
                         const stil_value *at)
{
    const double step = 1e-6, here = value_beside(plain, at, 0, 0);
    stil_value gradient[1 + NUM_INPUTS], tangent[2];
    double compiled[1 + NUM_INPUTS];
    size_t compared = 0;
    if (!(fabs(here) < 1e4))
        return 0;
    run_named(derived, "f.gradient", at, gradient);
    native(at[0].f64, at[1].f64, at[2].f64, compiled, compiled + 1, compiled + 2, compiled + 3);
    assert_true(gradient[0].f64 == here && compiled[0] == here);
    for (int i = 0; i < NUM_INPUTS; i++) {
        stil_value args[2 * NUM_INPUTS] = {at[0], at[1], at[2]};
        args[NUM_INPUTS + i].f64 = 1;
        run_named(derived, "f.tangent", args, tangent);
        const double above = (value_beside(plain, at, i, step) - here) / step;
        const double below = (here - value_beside(plain, at, i, -step)) / step,
                     own = gradient[1 + i].f64;
        const bool is_smooth = are_close(above, below, 1e-4);
        if (tangent[0].f64 != here || !are_close(own, tangent[1].f64, 1e-8) ||
            own != compiled[1 + i] || (is_smooth && !are_close(own, (above + below) / 2, 1e-4)))
            fail_msg("by input %d: reverse %.12g, forward %.12g, native %.12g, differences %.12g "
                     "and %.12g",
                     i, own, tangent[1].f64, compiled[1 + i], below, above);
        compared += is_smooth;
    }
    return compared;
}

TEST(gradients_agree_with_tangents_and_differences)
{
    size_t compared = 0, tried = 0;
    for (uint64_t seed = first_seed(); seed < first_seed() + seeds_to_try(100); seed++) {
        char *text = random_text(last_seed = seed);
        stil_module *m = read_with(mixed_il(), text);
        assert_verifies(m);
        if (seed % 4 == 0)
            stil_clean_up(m, NULL);
        stil_gradient_of(stil_find_func(m, "f"));
        stil_tangent_of(stil_find_func(m, "f"));
        stil_differentiate(m);
        const running plain = start(read_with(mixed_il(), text)), derived = start(m);
        stil_code *code = stil_compile_func(stil_find_func(m, "f.gradient"), NULL);
        assert_verifies(m);
        uint64_t points = seed;
        for (int point = 0; point < 3; point++, tried += NUM_INPUTS) {
            stil_value at[NUM_INPUTS];
            for (int i = 0; i < NUM_INPUTS; i++)
                at[i].f64 = roll(&points, 1000003) / 250000.7 - 2;
            compared +=
                compare_at(&plain, &derived, (gradient_code)stil_code_func(code, "f.gradient"), at);
        }
        stil_code_release(code);
        stop(plain);
        stop(derived);
        free(text);
    }
    print_message("# %zu of %zu were smooth\n", compared, tried);
    assert_true(10 * compared > 9 * tried);
}

RUN_TESTS(SEEDED_CASE(gradients_agree_with_tangents_and_differences))
