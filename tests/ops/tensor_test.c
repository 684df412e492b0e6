/* The table `tensor`: known values, shape errors, and random programs before and after lowering. */
#include <stil/tensor.h>

#include "tests/support/compiled.h"
#include "tests/support/random/tensors.h"

static stil_module *with_operands(const char *result, const char *rhs)
{
    char text[1000];
    snprintf(
        text, sizeof text,
        "stil 1 tensor\nfunc @f(%%u: tensor<i64, 3>, %%v: tensor<i64, 3>, %%w: tensor<i64, 2>,\n"
        "%%m: tensor<i64, 2, 3>, %%n: tensor<i64, 3, 2>, %%x: tensor<f32, 2>, %%b: tensor<bool, "
        "2>, %%i: i64) -> %s {\n"
        "%%r = %s; return %%r }\n"
        "func @g() -> %s { %%r = call @f((1, 2, 3), (4, 5, 6), (7, 8), (1, 2, 3, 4, 5, 6), (7, 8, "
        "9, 10, 11, 12), (3, 4), (true, false), 1); return %%r }",
        result, rhs, result);
    return read_with(NULL, text);
}

/* The results of @g, with nothing between them but spaces. */
static void assert_gives(stil_module *m, const char *expected)
{
    assert_verifies(m);
    stil_func *g = stil_find_func(m, "g");
    stil_types types = stil_type_results(stil_type_of(g));
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value results[16];
    char found[200] = "", one[200];
    if (stil_run(context, g, NULL, 0, results) == STIL_TRAPPED)
        snprintf(found, sizeof found, "%s ", stil_trap_name(stil_last_trap(context)->code));
    for (size_t i = 0, count = *found ? 0 : types.count; i < count; i++) {
        stil_format_value(one, sizeof one, types.items[i], results[i]);
        for (const char *word = strtok(one, "(), "); word; word = strtok(NULL, "(), "))
            sprintf(found + strlen(found), "%s ", word);
    }
    found[strlen(found) - 1] = '\0';
    assert_string_equal(found, expected);
    stil_context_release(context);
    stil_program_release(program);
}

TEST(textbook_values)
{
    static const char *const cases[][3] = {
        {"i64", "index<2> %u", "3"},
        {"tensor<i64, 3>", "index<1> %m", "4 5 6"},
        {"bool", "index_at %b, %i", "false"},
        {"tensor<i64, 2>", "index_at %n, %i", "9 10"},
        {"i64", "index_at %w, 2", "bad_access"},
        {"tensor<i64, 2, 3>", "insert<0> %m, %v", "4 5 6 4 5 6"},
        {"tensor<i64, 3, 2>", "insert_at %n, %w, %i", "7 8 7 8 11 12"},
        {"tensor<i64, 2>", "insert_at %w, 0, -1", "bad_access"},
        {"tensor<i64, 3>", "add_tensor %u, %v", "5 7 9"},
        {"tensor<i64, 3>", "sub_tensor %u, %v", "-3 -3 -3"},
        {"tensor<f32, 2>", "neg_tensor %x", "-3.0 -4.0"},
        {"tensor<f32, 2>", "scale f32 0.5, %x", "1.5 2.0"},
        {"i64", "dot %u, %v", "32"},
        {"tensor<i64, 3>", "cross %u, %v", "-3 6 -3"},
        {"tensor<i64, 2, 3>", "outer %w, %u", "7 14 21 8 16 24"},
        {"tensor<i64, 2, 2>", "matmul %m, %n", "58 64 139 154"},
        {"tensor<i64, 2>", "matmul %m, %u", "14 32"},
        {"tensor<i64, 3>", "matmul %w, %m", "39 54 69"},
        {"tensor<i64, 3, 2>", "transpose %m", "1 4 2 5 3 6"},
        {"f32", "norm %x", "5.0"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        stil_module *m = with_operands(cases[i][0], cases[i][1]);
        assert_gives(m, cases[i][2]);
        assert_true(stil_lower(m));
        assert_gives(m, cases[i][2]);
        stil_module_release(m);
    }
}

TEST(shape_errors_show_both_shapes)
{
    static const char *const cases[][2] = {
        {"add_tensor %u, %w", "two of one shape, found tensor<i64, 3> and tensor<i64, 2>"},
        {"add_tensor %w, %x", "one type of scalar, found tensor<i64, 2> and tensor<f32, 2>"},
        {"add_tensor %b, %b", "integers or floats"},
        {"dot %m, %m", "two vectors of one size, found tensor<i64, 2, 3> and tensor<i64, 2, 3>"},
        {"cross %w, %w", "two vectors of 3, found tensor<i64, 2> and tensor<i64, 2>"},
        {"matmul %m, %m", "found tensor<i64, 2, 3> and tensor<i64, 2, 3>"},
        {"scale 2.0, %u", "found f64 and tensor<i64, 3>"},
        {"insert<0> %m, %w",
         "a slice of tensor<i64, 2, 3> is tensor<i64, 3>, found tensor<i64, 2>"},
        {"index<3> %u", "tensor<i64, 3> has no slice 3"},
        {"transpose %u", "expected a matrix, found tensor<i64, 3>"},
        {"norm %u", "expected floats"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_error(with_operands("i64", cases[i][0]), cases[i][1]);
    assert_error(with_operands("tensor<f64, 0>", "%i"), "sizes above 0");
    assert_error(with_operands("tensor<f64, 4294967296, 4294967296>", "%i"), "at most 16 MiB");
}

/* ---- Random programs ---- */

/* A hash of what several runs give, in which all NaNs are alike. */
static uint64_t behaviour_of(stil_module *m, uint64_t seed, unsigned *traps)
{
    assert_verifies(m);
    stil_func *entry = stil_find_func(m, "main");
    const stil_type *scalar = stil_type_results(stil_type_of(entry)).items[0];
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    behaviour seen = {0};
    for (int run = 0; run < 4; run++) {
        stil_value bits = {.address = (uint64_t)roll(&seed, UINT32_MAX) * 0x100000193U},
                   results[NUM_SCALARS] = {{0}};
        bool trapped = stil_run(context, entry, &bits, 1, results) == STIL_TRAPPED;
        *traps += trapped;
        record_emit(&seen, trapped ? stil_last_trap(context)->code : 0);
        for (int i = 0; !trapped && i < NUM_SCALARS; i++)
            record_emit(&seen, (scalar == STIL_F32 && isnan(results[i].f32)) ||
                                       (scalar == STIL_F64 && isnan(results[i].f64))
                                   ? 1
                                   : results[i].i64);
    }
    stil_context_release(context);
    stil_program_release(program);
    return seen.trace;
}

static void assert_lowers_alike(uint64_t seed, tensor_lengths n, unsigned *traps)
{
    unsigned ignored = 0;
    stil_module *m = random_tensors(seed, n);
    uint64_t expected = behaviour_of(m, seed, traps);
    if (seed % 3 == 0) {
        stil_optimize(m, NULL);
        assert_int_equal(behaviour_of(m, seed, &ignored), expected);
    }
    assert_true(stil_lower(m));
    assert_int_equal(behaviour_of(m, seed, &ignored), expected);
    stil_optimize(m, NULL);
    assert_int_equal(behaviour_of(m, seed, &ignored), expected);
    stil_module_release(m);
}

TEST(random_programs_give_the_same_lowered)
{
    unsigned traps = 0;
    for (uint64_t seed = 0; seed < seeds_to_try(500); seed++)
        assert_lowers_alike(seed, small_tensors, &traps);
    assert_in_range(traps, 1, seeds_to_try(500));
}

TEST(random_programs_give_the_same_in_memory)
{
    unsigned traps = 0;
    for (uint64_t seed = 0; seed < seeds_to_try(150); seed++)
        assert_lowers_alike(seed, large_tensors[seed % LENGTH(large_tensors)], &traps);
    assert_in_range(traps, 1, seeds_to_try(150));
}

/* Adds an export that hashes the results of @main, which are integers. */
static void add_digest(stil_module *m)
{
    const stil_type *types[] = {STIL_I64, STIL_I64, STIL_I64};
    tensor_func f = tensor_new_func(m, "digest", stil_func_type(m, types, 3, types, 1));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    tensor_builder b = tensor_build(f, 0);
    tensor_var bits = tensor_param(f, 0), hash = bits;
    tensor_assign call = tensor_call(b, tensor_func_from(stil_find_func(m, "main")), &bits, 1);
    for (size_t i = 0; i < NUM_SCALARS; i++) {
        tensor_var next = tensor_result(call, i);
        if (tensor_type_of(next) == STIL_I32)
            next = tensor_op_i32_to_i64(b, next);
        hash = tensor_op_add_i64(b, tensor_op_mul_i64(b, hash, tensor_i64(b, 1000003)), next);
    }
    tensor_return(b, hash);
    tensor_finish(b);
}

TEST(random_programs_in_memory_compile_alike)
{
    static const int64_t args[][3] = {{0}, {-1}, {0x5a3c96e1d2b4f078}, {0x123456789abcdef}};
    static const unsigned compilers[] = {GCC_UBSAN, LLVM_14, CLANG_C, LLVM_19, GCC_OPTIMIZING};
    for (uint64_t i = 0; i < seeds_to_try(3); i++) {
        stil_module *m = random_tensors(4 * i + i % 2, large_tensors[i % LENGTH(large_tensors)]);
        add_digest(m);
        assert_compiles_alike(m, args, LENGTH(args), compilers[i / 2 % LENGTH(compilers)] | NODE);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(textbook_values), CASE(shape_errors_show_both_shapes),
          CASE(random_programs_give_the_same_lowered),
          CASE(random_programs_give_the_same_in_memory),
          CASE(random_programs_in_memory_compile_alike))
