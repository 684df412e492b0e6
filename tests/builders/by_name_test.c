/* Operators that are chosen by a name and a type, and whole values in memory. */
#include <stil/tensor.h>

#include "tests/support/support.h"

#define APPLY(b, name, ...) \
    stil_apply(b, name, (stil_var *[]){__VA_ARGS__}, LENGTH(((stil_var *[]){__VA_ARGS__})))

static stil_builder *begin(const stil_type *const *params, size_t count, stil_module *m)
{
    return stil_build(stil_new_func(m, "f", stil_func_type(m, params, count, NULL, 0)), 0);
}

static const stil_type *pair_type(stil_module *m)
{
    return stil_declared_type(m, "tensor", (stil_type_arg[]){{.type = STIL_F32}, {.integer = 2}},
                              2);
}

TEST(the_first_operand_chooses_the_operator)
{
    stil_module *m = stil_new_module(tensor_il(), NULL);
    const stil_type *types[] = {STIL_I32, STIL_F64, stil_simd_type(m, STIL_TYPE_F32, 4),
                                pair_type(m)};
    static const char *const expected[] = {"add_i32", "add_f64", "add_f32", "add_tensor"};
    stil_builder *b = begin(types, LENGTH(types), m);
    for (size_t i = 0; i < LENGTH(types); i++) {
        stil_var *x = stil_param(stil_builder_func(b), i), *sum = APPLY(b, "add", x, x);
        assert_int_equal(stil_opcode(stil_def(sum)), stil_find_op(tensor_il(), expected[i]));
        assert_ptr_equal(stil_type_of(sum), types[i]);
    }
    stil_var *one = stil_i32(b, 1);
    assert_ptr_equal(stil_type_of(APPLY(b, "i32_to_f64", one)), STIL_F64);
    assert_ptr_equal(stil_type_of(APPLY(b, "base.select", stil_bool(b, true), one, one)), STIL_I32);
    assert_null(APPLY(b, "check_bounds", stil_i64(b, 1), stil_i64(b, 2)));
    assert_true(stil_finish(b));
    assert_verifies(m);
    stil_module_release(m);
}

TEST(a_name_that_fits_nothing_is_an_error)
{
    static const struct {
        const char *name, *words;
    } mistakes[] = {{"sqrt", "has no operator sqrt for i32"},
                    {"", "has no operator"},
                    {"index", "expected tensor"},
                    {"add", "2 operands"},
                    {NULL, "missing"}};
    for (size_t i = 0; i < LENGTH(mistakes); i++) {
        stil_module *m = stil_new_module(tensor_il(), NULL);
        stil_builder *b = begin(NULL, 0, m);
        assert_null(APPLY(b, mistakes[i].name, stil_i32(b, 1)));
        assert_null(APPLY(b, "add", NULL, NULL));
        assert_error(m, mistakes[i].words);
    }
}

typedef struct {
    bool flag;
    float pair[2];
    struct {
        int32_t count;
        double weight;
    } inner;
    int32_t lanes[3];
} record;

TEST(values_lie_in_memory_as_structs_do)
{
    stil_module *m = stil_new_module(tensor_il(), NULL);
    const stil_type *inner = stil_tuple_type(m, (const stil_type *[]){STIL_I32, STIL_F64}, 2);
    const stil_type *parts[] = {STIL_BOOL, pair_type(m), inner,
                                stil_simd_type(m, STIL_TYPE_I32, 3)};
    stil_builder *b = begin(&(const stil_type *){STIL_PTR}, 1, m);
    stil_var *records = stil_param(stil_builder_func(b), 0);
    stil_var *whole =
        stil_emit_load(b, stil_tuple_type(m, parts, LENGTH(parts)), records, sizeof(record));
    stil_emit_store(b, records, 0, whole);
    stil_finish(b);

    record both[] = {{0}, {true, {1.5F, -2}, {7, 0.25}, {4, 5, 6}}};
    stil_code *code = stil_compile(m, NULL);
    assert_non_null(code);
    ((void (*)(record *))stil_code_func(code, "f"))(both);
    assert_true(both[0].flag && both[0].pair[0] == 1.5F && both[0].pair[1] == -2);
    assert_true(both[0].inner.count == 7 && both[0].inner.weight == 0.25);
    assert_memory_equal(both[0].lanes, both[1].lanes, sizeof both[0].lanes);
    stil_code_release(code);
    stil_module_release(m);
}

TEST(a_function_is_not_loaded)
{
    stil_module *m = stil_new_module(tensor_il(), NULL);
    stil_builder *b = begin(&(const stil_type *){STIL_PTR}, 1, m);
    const stil_type *signature = stil_type_of(stil_builder_func(b));
    assert_null(stil_emit_load(b, signature, stil_param(stil_builder_func(b), 0), 0));
    assert_error(m, "cannot be loaded from memory");
}

RUN_TESTS(CASE(the_first_operand_chooses_the_operator), CASE(a_name_that_fits_nothing_is_an_error),
          CASE(values_lie_in_memory_as_structs_do), CASE(a_function_is_not_loaded))
