/* Vectors: their types, what operators do to their lanes, and the mistakes that are refused. */
#include <math.h>

#include "tests/support/compiled.h"
#include "tests/support/native/engines.h"

#define STIL_IL shader
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/ops/shader.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

static stil_module *read_shader(const char *format, ...) STIL_PRINTF(1, 2);
static stil_module *read_shader(const char *format, ...)
{
    char text[4000] = "stil 1 shader\n";
    va_list args;
    va_start(args, format);
    vsnprintf(text + strlen(text), sizeof text - strlen(text), format, args);
    va_end(args);
    return read_with(shader_il(), text);
}

TEST(a_type_knows_its_lanes)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *type = stil_simd_type(m, STIL_TYPE_I16, 5);
    assert_ptr_equal(type, stil_simd_type(m, STIL_TYPE_I16, 5));
    assert_string_equal(stil_type_name(type), "simd<i16, 5>");
    assert_int_equal(stil_type_lane(type), STIL_TYPE_I16);
    assert_int_equal(stil_type_num_lanes(type), 5);
    assert_int_equal(stil_type_size(type), 10);
    assert_int_equal(stil_type_num_lanes(STIL_F32), 0);
    assert_null(stil_simd_type(m, STIL_TYPE_PTR, 2));
    assert_error(m, "lane");
}

TEST(the_typed_builder_takes_vectors)
{
    stil_module *m = stil_new_module(shader_il(), NULL);
    const stil_type *three = stil_simd_type(m, STIL_TYPE_F32, 3), *result = STIL_F32;
    const shader_func f = shader_new_func(m, "f", stil_func_type(m, &three, 1, &result, 1));
    const shader_builder b = shader_build(f, 0);
    const shader_var halves =
        shader_op_lerp(b, shader_f32(b, 0), shader_param(f, 0), shader_f32(b, 0.5F));
    assert_ptr_equal(shader_type_of(halves), three);
    shader_return(b, shader_op_reduce_add(b, halves));
    shader_finish(b);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value sum;
    assert_int_equal(stil_run(context, f.raw, &(stil_value){.bytes = (float[]){2, 4, 10}}, 1, &sum),
                     STIL_RETURNED);
    assert_true(sum.f32 == 8);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

/* ---- Meanings ---- */

/* The expression is of %a and %b, which are the first two literals. */
static void assert_gives(const char *a, const char *b, const char *expression, const char *type,
                         const char *expected)
{
    stil_module *m = read_shader("func @f() -> %s { %%a = %s; %%b = %s; %%r: %s = %s; return %%r }",
                                 type, a, b, type, expression);
    stil_optimize(m, NULL);
    assert_verifies(m);
    char *text = stil_to_string(stil_find_func(m, "f"), 0), wanted[300];
    snprintf(wanted, sizeof wanted, "{\n  return %s\n}", expected);
    if (!strstr(text, wanted))
        fail_msg("%s: expected %s, found %s", expression, expected, text);
    free(text);
    stil_module_release(m);
}

TEST(operators_fold_to_what_their_tables_say)
{
    static const char *const cases[][3] = {
        {"add_i32 %a, %b", "simd<i8, 4>", "(-56, 127, 2, -1)"},
        {"add_sat_lanes %a, %b", "simd<i8, 4>", "(127, -128, 2, -1)"},
        {"usub_sat_lanes %a, %b", "simd<i8, 4>", "(0, 0, -4, 0)"},
        {"uaverage_lanes %a, %b", "simd<i8, 4>", "(100, -64, -127, -128)"},
        {"mul_high_lanes %a, %b", "simd<i8, 4>", "(39, 0, -1, -1)"},
        {"umul_high_lanes %a, %b", "simd<i8, 4>", "(39, 127, 2, 6)"},
        {"ushr_i32 %a, 9", "simd<i8, 4>", "(50, 64, 127, 3)"},
        {"udiv_i32 %a, 3", "simd<i8, 4>", "(33, 42, 85, 2)"},
        {"ult_i32 %a, %b", "simd<bool, 4>", "(false, true, false, true)"},
        {"lt_i32 %a, %b", "simd<i8, 4>", "(0, -1, -1, 0)"},
        {"uwiden %a", "simd<i64, 4>", "(100, 128, 255, 7)"},
        {"narrow %a", "simd<bool, 4>", "(false, false, true, true)"},
        {"reinterpret %a", "simd<i16, 2>", "(-32668, 2047)"},
        {"shuffle<[7, 0, 2]> %a, %b", "simd<i8, 3>", "(-8, 100, -1)"},
        {"with_lane<1> %a, 257", "simd<i8, 4>", "(100, 1, -1, 7)"},
        {"lane<1> %a", "i32", "-128"},
        {"lane_at %a, 4", "i32", "0"},
        {"sign_bits %b", "i64", "10"},
        {"reduce_add %b", "i32", "94"},
        {"reduce_min %a", "i32", "-128"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_gives("simd<i8, 4> (100, -128, -1, 7)", "simd<i8, 4> (100, -1, 3, -8)", cases[i][0],
                     cases[i][1], cases[i][2]);
    /* The last is added to the first, and then the second to that. */
    assert_gives("simd<f64, 3> (1e20, 1.0, -1e20)", "0", "reduce_add %a", "f64", "1.0");
    assert_gives("simd<i32, 3> (1, 6, 27)", "0", "collatz %a", "simd<i32, 3>", "(0, 8, 111)");
}

TEST(rules_apply_to_lanes)
{
    stil_module *m = read_shader(
        "export func @f(%%v: simd<f32, 4>, %%w: simd<i32, 8>) -> (simd<f32, 4>, simd<i32, 8>) {\n"
        "%%x = lerp %%v, 5.0, 0.0; %%y = mul_i32 %%w, 1; %%z = xor_i32 %%y, %%w; %%u = add_i32 "
        "%%w, %%z\n"
        "return %%x, %%u }");
    stil_optimize(m, NULL);
    char *text = stil_to_string(m, 0);
    assert_non_null(strstr(text, "{\n  return %v, %w\n}"));
    free(text);
    stil_module_release(m);
}

/* The first function applies the user's operators to vectors, and the second to each lane. */
static const char both_ways[] =
    "export func @spread(%%a: i64, %%b: i64, %%c: i64) -> i64 {\n"
    "%%n = i64_to_i32 %%a; %%t = i64_to_f32 %%b; %%odd = ne_i64 %%c, 0\n"
    "%%v = add_i32 simd<i32, %u> (%s), %%n; %%s = collatz %%v; %%x = i32_to_f32 %%s; %%y = lerp "
    "%%x, 3.0, %%t\n"
    "%%z = f32_to_f64 %%y; %%m = above<4.5> %%z; %%low, %%high = digits %%s, %%m; %%w = i32_to_i64 "
    "%%low\n"
    "%%u = select %%odd, %%z, 4.0; %%r = root %%u; %%k = f64_to_i64_sat %%r; %%p = mul_i64 %%w, "
    "%%high; %%q = add_i64 %%p, %%k\n"
    "%%sum = reduce_add %%q; return %%sum }\n"
    "export func @apart(%%a: i64, %%b: i64, %%c: i64) -> i64 {\nlocal $i: i32\nlocal $sum: i64\n$i "
    "= 0; $sum = 0\n"
    "%%n = i64_to_i32 %%a; %%t = i64_to_f32 %%b; %%odd = ne_i64 %%c, 0\n"
    "do { %%v = add_i32 $i, %%n; %%s = collatz %%v; %%x = i32_to_f32 %%s; %%y = lerp %%x, 3.0, "
    "%%t\n"
    "%%z = f32_to_f64 %%y; %%m = above<4.5> %%z; %%low, %%high = digits %%s, %%m; %%w = i32_to_i64 "
    "%%low\n"
    "%%u = select %%odd, %%z, 4.0; %%r = root %%u; %%k = f64_to_i64_sat %%r; %%p = mul_i64 %%w, "
    "%%high; %%q = add_i64 %%p, %%k\n"
    "$sum = add_i64 $sum, %%q; $i = add_i32 $i, 1; %%more = lt_i32 $i, %u } while %%more\nreturn "
    "$sum }";

TEST(a_users_operators_apply_to_each_lane_on_every_target)
{
    static const int64_t args[][3] = {{1, 0, 1}, {25, -1, 1}, {700, 2, 0}, {27, 2, 1}};
    static const unsigned numbers[] = {1, 3, 8, 21};
    for (size_t k = 0; k < LENGTH(numbers); k++) {
        char lanes[200] = "0";
        for (unsigned i = 1; i < numbers[k]; i++)
            snprintf(lanes + strlen(lanes), sizeof lanes - strlen(lanes), ", %u", i);
        stil_module *m = read_shader(both_ways, numbers[k], lanes, numbers[k]);
        assert_verifies(m);
        for (size_t i = 0; i + 1 < LENGTH(args); i++)
            assert_int_equal(run_ints(stil_find_func(m, "spread"), args[i], 3),
                             run_ints(stil_find_func(m, "apart"), args[i], 3));
        assert_traps(stil_find_func(m, "spread"), args[3], 3, 300, "");
        for (const char *const *cpu = usable_cpus(); *cpu; cpu++)
            assert_engine_agrees(m, args, LENGTH(args), (stil_engine_options){.cpu = *cpu}, 0);
        assert_compiles_alike(m, args, LENGTH(args) - 1,
                              k % 2 ? GCC_UBSAN | LLVM_19 | NODE : CLANG_C | OBJECT);
        stil_module_release(m);
    }
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {{"%r = add_f32 %f, %g", "does not go with"},
                                           {"%r = add_i32 %f, %f", "simd<f32, 4>"},
                                           {"%r = clz_i32 %bytes", "widen them first"},
                                           {"%r = noted simd<i32, 2> (1, 2)", "simd<i32, 2>"},
                                           {"%r = lane<4> %f", "has no lane 4"},
                                           {"%r = shuffle<[0, 8]> %f, %f", "there is no lane 8"},
                                           {"%r: simd<i8, 8> = reinterpret %f", "of the same size"},
                                           {"%r: simd<i8, 16> = widen %bytes", "no narrower"},
                                           {"%r = reduce_and %f", "bools or integers"},
                                           {"%r = simd<i8, 2> (1, 256)", "256"},
                                           {"%r = simd<i32, 2> (1)", "expected"},
                                           {"%r: simd<f32, 0> = splat f32 1.0", "lanes"},
                                           {"%r: simd<f32, 257> = splat f32 1.0", "256"},
                                           {"%r: i8 = lane<0> %bytes", "i8"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_error(
            read_shader(
                "func @f(%%f: simd<f32, 4>, %%g: simd<f32, 8>, %%bytes: simd<i8, 16>) {\n%s\n}",
                cases[i][0]),
            cases[i][1]);
}

/* ---- Approximate functions ---- */

enum { LANES = 16 };

static double units_in_last_place(double found, long double exact, bool is_single)
{
    const double nearest = is_single ? (float)exact : (double)exact;
    if (isnan(nearest) || isinf(nearest) || isnan(found) || isinf(found))
        return (isnan(nearest) && isnan(found)) || found == nearest ? 0 : INFINITY;
    const double size = fabs(nearest);
    return (double)(fabsl(found - exact) / (is_single ? nextafterf((float)size, INFINITY) - size
                                                      : nextafter(size, INFINITY) - size));
}

/* Mostly of a few binades around 1; but also near multiples of pi / 2, near 1, and of any bits. */
static double some_argument(uint64_t *dice, bool is_single)
{
    static const double edges[] = {0,        -0.0,      1,    -1,     INFINITY, -INFINITY, NAN,
                                   0x1p-149, 0x1p-1074, 88.7, -103.9, 709.7,    -745};
    const double unit = (roll(dice, 1 << 30) * 0x1p30 + roll(dice, 1 << 30)) * 0x1p-60;
    switch (roll(dice, 12)) {
    case 0:
        return roll(dice, 40) ? unit : edges[roll(dice, LENGTH(edges))];
    case 1:
        return roll(dice, 40) ? 1 + ldexp(unit - 0.5, -(int)roll(dice, 30))
                              : ldexp(unit, (int)roll(dice, is_single ? 280 : 2100) -
                                                (is_single ? 150 : 1070));
    case 2:
        return roll(dice, 2) ? roll(dice, 20000) * M_PI_2 : roll(dice, 9) * M_PI_2;
    default:
        return ldexp(roll(dice, 30) ? unit : -unit, (int)roll(dice, 10) - 3);
    }
}

static double worst_error(const char *name, long double (*exact)(long double, long double),
                          bool is_single, const char *cpu)
{
    const char *type = is_single ? "f32" : "f64";
    stil_module *m =
        read_shader("export func @f(%%p: ptr, %%q: ptr) [approximate] {\n"
                    "%%x: simd<%s, %d> = load_lanes %%p; %%y: simd<%s, %d> = load_lanes %%q\n"
                    "%%r = %s_%s %%x%s; store_lanes %%p, %%r }",
                    type, LANES, type, LANES, name, type, strcmp(name, "pow") == 0 ? ", %y" : "");
    stil_code *code = compile_checked(m, &(stil_engine_options){.cpu = cpu}, 0);
    void (*f)(void *, void *) = (void (*)(void *, void *))stil_code_func(code, "f");
    double worst = 0;
    for (uint64_t round = 0, dice = 1; round < seeds_to_try(1500); round++) {
        double given[2][LANES], doubles[2][LANES];
        float singles[2][LANES];
        for (size_t i = 0; i < 2 * (size_t)LANES; i++) {
            const double x = some_argument(&dice, is_single);
            singles[i % 2][i / 2] = (float)x;
            given[i % 2][i / 2] = doubles[i % 2][i / 2] = is_single ? (float)x : x;
        }
        f(is_single ? (void *)singles[0] : doubles[0], is_single ? (void *)singles[1] : doubles[1]);
        for (size_t i = 0; i < LANES; i++)
            worst = fmax(worst, units_in_last_place(is_single ? singles[0][i] : doubles[0][i],
                                                    exact(given[0][i], given[1][i]), is_single));
    }
    stil_code_release(code);
    stil_module_release(m);
    return worst;
}

#define OF_FIRST(name)                                            \
    static long double exact_##name(long double x, long double y) \
    {                                                             \
        (void)y;                                                  \
        return name##l(x);                                        \
    }
OF_FIRST(exp)
OF_FIRST(log)
OF_FIRST(sin)
OF_FIRST(cos)

TEST(approximate_functions_keep_within_four_units)
{
    static const struct {
        const char *name;
        long double (*exact)(long double, long double);
    } functions[] = {{"exp", exact_exp},
                     {"log", exact_log},
                     {"sin", exact_sin},
                     {"cos", exact_cos},
                     {"pow", powl}};
    for (size_t i = 0; i < 2 * LENGTH(functions); i++) {
        double worst = 0;
        for (const char *const *cpu = usable_cpus(); *cpu; cpu++)
            worst = fmax(worst,
                         worst_error(functions[i / 2].name, functions[i / 2].exact, i % 2, *cpu));
        print_message("# %s of %s: %.2f\n", functions[i / 2].name, i % 2 ? "f32" : "f64", worst);
        assert_true(worst <= 4);
    }
}

RUN_TESTS(CASE(a_type_knows_its_lanes), CASE(the_typed_builder_takes_vectors),
          CASE(operators_fold_to_what_their_tables_say), CASE(rules_apply_to_lanes),
          CASE(a_users_operators_apply_to_each_lane_on_every_target), CASE(mistakes_are_named),
          CASE(approximate_functions_keep_within_four_units))
