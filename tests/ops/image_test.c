/* The table `image`, before and after specialising and lowering. */
#include <stil/image.h>

#include "tests/support/support.h"

static const char volume[] =
    "stil 1 image\n"
    "data @texels = zeros 96\n"
    "func @volume(%kind: i64) -> image<3> {\n"
    "  %p = address_of<@texels>; %v = make_image<image<3>> %p, i32 4, i32 3, i32 2; return %v }\n"
    "func @peek(%offset: i64) -> i64 {\n"
    "  %p = address_of<@texels>; %q = add_ptr %p, %offset; %r = uload32_i64 %q; return %r }\n"
    "func @signed(%value: i64, %wide: i64) -> i64 {\n"
    "  %v = call @volume(0); %x = i64_to_i32 %wide\n"
    "  write_signed %v, %value, %x, i32 2, i32 1; %r = read_signed %v, %x, i32 2, i32 1; return %r "
    "}\n"
    "func @unsigned(%value: i64) -> i64 {\n"
    "  %v = call @volume(0)\n"
    "  write_unsigned %v, %value, i32 0, i32 0, i32 0; %r = read_unsigned %v, i32 0, i32 0, i32 0; "
    "return %r }\n"
    "func @float(%wide: i64) -> i64 {\n"
    "  %v = call @volume(0); %y = i64_to_i32 %wide\n"
    "  write_float %v, 1.0, i32 1, %y, i32 1; %f = read_float %v, i32 1, %y, i32 1\n"
    "  %one = f32_to_i64 %f; %bits = call @peek(84); %r = add_i64 %bits, %one; return %r }\n"
    "func @depth() -> i64 { %v = call @volume(0); %d = image_size<2> %v; %r = i32_to_i64 %d; "
    "return %r }\n"
    "func @negative() -> i64 { %p = address_of<@texels>; %v = make_image<iimage<1>> %p, i32 -1\n"
    "  %r = read_iimage %v, i32 0; return %r }\n";

TEST(reads_writes_and_sizes)
{
    static const char *const steps[] = {"dce", "specialize", "rewrite", "lower"};
    stil_module *m = read_with(NULL, volume);
    for (size_t i = 0; i < LENGTH(steps); i++) {
        run_pass(m, steps[i]);
        assert_verifies(m);
        assert_int_equal(run_ints(stil_find_func(m, "signed"), ARGS(-5, 3)), -5);
        assert_int_equal(run_ints(stil_find_func(m, "signed"), ARGS(INT64_MIN, 0)), INT32_MIN);
        assert_int_equal(run_ints(stil_find_func(m, "unsigned"), ARGS(-5)), 0);
        assert_int_equal(run_ints(stil_find_func(m, "unsigned"), ARGS(INT64_MAX)), UINT32_MAX);
        /* (1, 2, 1) is texel 21, and 1.0 has these bits. */
        assert_int_equal(run_ints(stil_find_func(m, "float"), ARGS(2)), 0x3f800000 + 1);
        assert_int_equal(run_ints(stil_find_func(m, "depth"), NO_ARGS), 2);
        assert_int_equal(
            assert_traps(stil_find_func(m, "signed"), ARGS(0, 4), STIL_TRAP_BAD_ACCESS, ""), 9);
        assert_traps(stil_find_func(m, "float"), ARGS(-1), STIL_TRAP_BAD_ACCESS, "");
        assert_traps(stil_find_func(m, "negative"), NO_ARGS, STIL_TRAP_BAD_ACCESS, "");
    }
    stil_module_release(m);
}

TEST(a_host_passes_its_own_memory)
{
    stil_module *m = read_with(NULL, "stil 1 image\nfunc @f(%i: image<2>) -> f32 { %r = read_float "
                                     "%i, i32 1, i32 1; return %r }");
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    float texels[] = {1, 2, 3, 4, 5, 6};
    stil_image image = {stil_allow_memory(context, texels, sizeof texels, false), {3, 2}};
    stil_value result;
    assert_int_equal(
        stil_run(context, stil_first_func(m), &(stil_value){.bytes = &image}, 1, &result),
        STIL_RETURNED);
    assert_true(result.f32 == 5);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

TEST(type_errors)
{
    static const char *const cases[][2] = {
        {"(%i: image<4>) {", "1, 2 or 3"},
        {"(%i: image<2>) { read_float %i, i32 1", "image<2> takes 2 coordinates, found 1"},
        {"(%i: image<1>) { read_float %i, 1", "coordinate 1: expected i32, found i64"},
        {"(%i: image<1>) { image_size<1> %i", "image<1> has no axis 1"},
        {"(%i: iimage<1>) { read_fimage %i, i32 1", "expected fimage, found iimage<1>"},
        {"() { image_size<0> 5", "expected an image, found i64"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[200];
        snprintf(text, sizeof text, "stil 1 image\nfunc @f%s }", cases[i][0]);
        assert_error(read_with(NULL, text), cases[i][1]);
    }
}

RUN_TESTS(CASE(reads_writes_and_sizes), CASE(a_host_passes_its_own_memory), CASE(type_errors))
