/* The table `tensor`: known values, shape errors, and random programs before and after lowering. */
#include <stil/tensor.h>

#include "tests/support/compiled.h"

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

/* ---- Random programs ----
 *
 * They keep a local of each shape, all of one scalar type, and mix them in ifs and loops, and
 * through calls, tuples and globals.  The shapes are made of two lengths, one of them a vector's.
 */

enum { SCALAR, VECTOR, PAIR, WIDE, TALL, SQUARE, NUM_SHAPES, NUM_SCALARS = 27, LARGEST = 66 * 66 };

typedef struct {
    int64_t vector, pair;
} lengths;

/* In the larger ones, some shapes are stored and some are unrolled. */
static const lengths small = {3, 2}, large[] = {{9, 8}, {9, 9}, {66, 2}, {8, 9}, {2, 65}};

typedef struct {
    uint64_t seed;
    stil_module *m;
    const stil_type *types[NUM_SHAPES];
    stil_global *globals[NUM_SHAPES];
    tensor_func helper;
    tensor_builder b;
    tensor_local locals[NUM_SHAPES], spares[NUM_SHAPES], tuple;
    tensor_var choice; /* an i64 */
} maker;

static stil_value number(maker *k)
{
    int n = (int)roll(&k->seed, 19) - 9;
    stil_type_kind kind = stil_type_kind_of(k->types[SCALAR]);
    return kind == STIL_TYPE_F32   ? (stil_value){.f32 = (float)n / 7}
           : kind == STIL_TYPE_F64 ? (stil_value){.f64 = n / 7.0}
                                   : (stil_value){.i64 = n};
}

static tensor_var get(const maker *k, int shape)
{
    return tensor_get(k->b, k->locals[shape]);
}

static void put(const maker *k, tensor_var var)
{
    for (int shape = 0; shape < NUM_SHAPES; shape++)
        if (k->types[shape] == tensor_type_of(var))
            tensor_set(k->b, k->locals[shape], var);
}

static tensor_var some_bits(maker *k, int64_t mask)
{
    tensor_var shifted = tensor_op_ushr_i64(k->b, k->choice, tensor_i64(k->b, roll(&k->seed, 60)));
    return tensor_op_and_i64(k->b, shifted, tensor_i64(k->b, mask));
}

static tensor_var some_test(maker *k)
{
    return tensor_op_eq_i64(k->b, some_bits(k, 1), tensor_i64(k->b, 0));
}

static stil_value random_value(maker *k, int shape)
{
    static char bytes[LARGEST * sizeof(double)];
    const size_t size = stil_type_size(k->types[SCALAR]);
    for (size_t at = 0; at < stil_type_size(k->types[shape]); at += size)
        memcpy(bytes + at, (stil_value[]){number(k)}, size);
    return (stil_value){.bytes = bytes};
}

static tensor_var fresh(maker *k, int shape)
{
    tensor_func f = tensor_builder_func(k->b);
    tensor_var parts[81];
    size_t count = stil_type_num_elements(k->types[shape]);
    if (count > LENGTH(parts) || (count > 9 && roll(&k->seed, 8)))
        return roll(&k->seed, 6) ? tensor_literal(f, k->types[shape], random_value(k, shape))
                                 : tensor_default_value(f, k->types[shape]);
    for (size_t i = 0; i < count; i++)
        parts[i] =
            roll(&k->seed, 6) ? tensor_literal(f, k->types[SCALAR], number(k)) : get(k, SCALAR);
    return tensor_cons(k->b, k->types[shape], parts, count);
}

static tensor_var some_tuple(const maker *k)
{
    return tensor_cons(k->b, NULL, (tensor_var[]){get(k, WIDE), get(k, SCALAR), get(k, SQUARE)}, 3);
}

static tensor_var arithmetic(maker *k, int shape, tensor_var t)
{
    static const int products[][2] = {
        {WIDE, VECTOR}, {PAIR, WIDE}, {TALL, WIDE}, {SQUARE, TALL}, {PAIR, PAIR}};
    tensor_builder b = k->b;
    tensor_var other = fresh(k, shape);
    const int *product = products[roll(&k->seed, LENGTH(products))];
    switch (roll(&k->seed, 10)) {
    case 0:
        return tensor_op_add_tensor(b, t, other);
    case 1:
        return tensor_op_sub_tensor(b, other, tensor_op_neg_tensor(b, t));
    case 2:
        return tensor_op_scale(
            b, tensor_literal(tensor_builder_func(b), k->types[SCALAR], number(k)), t);
    case 3:
        return tensor_op_dot(b, get(k, VECTOR), fresh(k, VECTOR));
    case 4:
        return stil_type_num_elements(k->types[VECTOR]) == 3
                   ? tensor_op_cross(b, get(k, VECTOR), fresh(k, VECTOR))
                   : tensor_op_add_tensor(b, t, t);
    case 5:
        return tensor_op_outer(b, get(k, shape % 2 ? VECTOR : PAIR), get(k, VECTOR));
    case 6:
        return tensor_op_transpose(b, get(k, WIDE + shape % 3));
    case 7:
        return stil_type_kind_of(k->types[SCALAR]) >= STIL_TYPE_F32 ? tensor_op_norm(b, t) : other;
    default:
        return tensor_op_matmul(b, get(k, product[0]), get(k, product[1]));
    }
}

static tensor_var movement(maker *k, int shape, tensor_var t)
{
    static const int slices[] = {0, SCALAR, SCALAR, VECTOR, PAIR, VECTOR};
    tensor_builder b = k->b;
    tensor_var place = some_bits(k, roll(&k->seed, 12) ? 1 : 3), other = fresh(k, shape);
    switch (roll(&k->seed, 13)) {
    case 0:
        return tensor_op_index(b, roll(&k->seed, 2), t);
    case 1:
        return tensor_op_insert(b, roll(&k->seed, 2), t, get(k, slices[shape]));
    case 2:
        return tensor_op_index_at(b, t, place);
    case 3:
        return tensor_op_insert_at(b, t, get(k, slices[shape]), place);
    case 4:
        return tensor_op_select(b, some_test(k), t, tensor_copy(b, other));
    case 5:
        return tensor_element(
            b, tensor_cons(b, NULL, (tensor_var[]){place, other, t, get(k, PAIR)}, 4),
            1 + roll(&k->seed, 3));
    case 6:
        return tensor_element(b, t, roll(&k->seed, 2));
    case 7:
        other = tensor_get_global(b, k->globals[shape]);
        tensor_set_global(b, k->globals[shape], t);
        return other;
    case 8:
        other = tensor_get(b, k->spares[shape]);
        tensor_set(b, k->spares[shape], t);
        return other;
    case 9:
        other = tensor_element(b, tensor_get(b, k->tuple), roll(&k->seed, 3));
        tensor_set(b, k->tuple, some_tuple(k));
        return other;
    case 10:
        return tensor_op_index(b, 1, tensor_op_index_at(b, get(k, WIDE + shape % 3), place));
    case 11:
        return tensor_op_index_at(b, tensor_get_global(b, k->globals[shape]), place);
    default:
        return t;
    }
}

static void call_helper(maker *k)
{
    tensor_var args[] = {k->choice, get(k, WIDE), get(k, VECTOR)};
    tensor_assign call =
        roll(&k->seed, 2) ? tensor_call(k->b, k->helper, args, 3)
                          : tensor_call_indirect(k->b, tensor_func_value(k->b, k->helper), args, 3);
    put(k, tensor_result(call, 0));
    put(k, tensor_result(call, 1));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_statements(maker *k, int depth)
{
    tensor_builder b = k->b;
    for (uint32_t n = 2 + roll(&k->seed, 5); n > 0; n--) {
        int shape = 1 + (int)roll(&k->seed, NUM_SHAPES - 1);
        uint32_t what = roll(&k->seed, depth < 3 ? 10 : 7);
        if (what < 6) {
            put(k, (what < 3 ? arithmetic : movement)(k, shape, get(k, shape)));
        } else if (what == 6 && k->helper.raw) {
            call_helper(k);
        } else if (what > 7) {
            tensor_if(b, some_test(k));
            add_statements(k, depth + 1);
            if (tensor_current_loop(b).raw && what == 9)
                tensor_break(b, tensor_current_loop(b));
            tensor_else(b);
            add_statements(k, depth + 2);
            tensor_end(b);
        } else if (what == 7) {
            tensor_local left = tensor_declare(b, "left", some_bits(k, 3));
            tensor_while(b);
            tensor_do(b, tensor_op_gt_i64(b, tensor_get(b, left), tensor_i64(b, 0)));
            tensor_set(b, left, tensor_op_sub_i64(b, tensor_get(b, left), tensor_i64(b, 1)));
            add_statements(k, depth + 1);
            tensor_end(b);
        }
    }
}

static tensor_func add_func(maker *k, const char *name, stil_types params, stil_types results)
{
    tensor_func f = tensor_new_func(
        k->m, name, stil_func_type(k->m, params.items, params.count, results.items, results.count));
    k->b = tensor_build(f, roll(&k->seed, 4) ? 0 : STIL_KEEP_LOCALS);
    k->choice = tensor_param(f, 0);
    for (int shape = 0; shape < NUM_SHAPES; shape++)
        k->locals[shape] = tensor_declare(
            k->b, "t", shape ? fresh(k, shape) : tensor_literal(f, k->types[0], number(k)));
    for (int shape = 1; shape < NUM_SHAPES; shape++)
        k->spares[shape] = tensor_declare(k->b, "spare", fresh(k, shape));
    k->tuple = tensor_declare(k->b, "tuple", some_tuple(k));
    for (size_t i = 1; i < params.count; i++)
        put(k, tensor_param(f, i));
    add_statements(k, 0);
    return f;
}

/* A scalar that depends on all those of a local. */
static tensor_var summary(maker *k, int shape)
{
    static const int weights[][2] = {[WIDE] = {PAIR, VECTOR}, {VECTOR, PAIR}, {VECTOR, VECTOR}};
    if (shape < WIDE)
        return tensor_op_dot(k->b, get(k, shape), tensor_get_global(k->b, k->globals[shape]));
    tensor_var column = tensor_op_matmul(k->b, get(k, shape), fresh(k, weights[shape][1]));
    return tensor_op_dot(k->b, column, fresh(k, weights[shape][0]));
}

/* @main takes the bits that decide its branches.  It returns all its scalars, or if the tensors are
 * large, a summary and some scalars of each. */
static stil_module *random_tensors(uint64_t seed, lengths n)
{
    const int64_t sizes[NUM_SHAPES][2] = {
        {0}, {n.vector}, {n.pair}, {n.pair, n.vector}, {n.vector, n.pair}, {n.vector, n.vector}};
    maker k = {seed, .m = stil_new_module(tensor_il(), NULL)};
    k.types[SCALAR] = stil_scalar_type(STIL_TYPE_I32 + seed % 4);
    for (int shape = 1; shape < NUM_SHAPES; shape++) {
        stil_type_arg args[] = {
            {k.types[SCALAR], 0}, {NULL, sizes[shape][0]}, {NULL, sizes[shape][1]}};
        k.types[shape] = stil_declared_type(k.m, "tensor", args, sizes[shape][1] ? 3 : 2);
        const stil_value initial = random_value(&k, shape);
        k.globals[shape] =
            stil_new_global(k.m, (char[]){(char)('a' + shape), 0}, k.types[shape], &initial);
    }
    const stil_type *params[] = {STIL_I64, k.types[WIDE], k.types[VECTOR]}, *results[NUM_SCALARS];
    tensor_func helper =
        add_func(&k, "helper", (stil_types){params, 3}, (stil_types){k.types + TALL, 2});
    tensor_return_values(k.b, (tensor_var[]){get(&k, TALL), get(&k, SQUARE)}, 2);
    tensor_finish(k.b);
    k.helper = helper;

    for (int i = 0; i < NUM_SCALARS; i++)
        results[i] = k.types[SCALAR];
    add_func(&k, "main", (stil_types){params, 1}, (stil_types){results, NUM_SCALARS});
    tensor_var all[NUM_SCALARS] = {get(&k, SCALAR)};
    for (int shape = 1, count = 1; shape < NUM_SHAPES; shape++) {
        const size_t scalars = stil_type_num_elements(k.types[shape]);
        for (size_t i = 0; n.vector == small.vector && i < scalars; i++)
            all[count++] = tensor_element(k.b, get(&k, shape), i);
        for (size_t i = 0; n.vector != small.vector && i < (shape == SQUARE ? 6 : 5); i++)
            all[count++] = i ? tensor_element(k.b, get(&k, shape), roll(&k.seed, (uint32_t)scalars))
                             : summary(&k, shape);
    }
    tensor_return_values(k.b, all, NUM_SCALARS);
    tensor_finish(k.b);
    return k.m;
}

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

static void assert_lowers_alike(uint64_t seed, lengths n, unsigned *traps)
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
        assert_lowers_alike(seed, small, &traps);
    assert_in_range(traps, 1, seeds_to_try(500));
}

TEST(random_programs_give_the_same_in_memory)
{
    unsigned traps = 0;
    for (uint64_t seed = 0; seed < seeds_to_try(150); seed++)
        assert_lowers_alike(seed, large[seed % LENGTH(large)], &traps);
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
        stil_module *m = random_tensors(4 * i + i % 2, large[i % LENGTH(large)]);
        add_digest(m);
        assert_compiles_alike(m, args, LENGTH(args), compilers[i / 2 % LENGTH(compilers)] | NODE);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(textbook_values), CASE(shape_errors_show_both_shapes),
          CASE(random_programs_give_the_same_lowered),
          CASE(random_programs_give_the_same_in_memory),
          CASE(random_programs_in_memory_compile_alike))
