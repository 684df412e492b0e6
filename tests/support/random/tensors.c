/* The programs keep a local of each shape, all of one scalar type, and mix them in ifs and loops,
 * and through calls, tuples and globals.  The shapes are made of two lengths, one of them a
 * vector's.
 */
#include "tests/support/random/tensors.h"

#include <stil/tensor.h>

enum { SCALAR, VECTOR, PAIR, WIDE, TALL, SQUARE, NUM_SHAPES, LARGEST = 66 * 66 };

const tensor_lengths small_tensors = {3, 2},
                     large_tensors[] = {{9, 8}, {9, 9}, {66, 2}, {8, 9}, {2, 65}};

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

stil_module *random_tensors(uint64_t seed, tensor_lengths n)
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
        for (size_t i = 0; n.vector == small_tensors.vector && i < scalars; i++)
            all[count++] = tensor_element(k.b, get(&k, shape), i);
        for (size_t i = 0; n.vector != small_tensors.vector && i < (shape == SQUARE ? 6 : 5); i++)
            all[count++] = i ? tensor_element(k.b, get(&k, shape), roll(&k.seed, (uint32_t)scalars))
                             : summary(&k, shape);
    }
    tensor_return_values(k.b, all, NUM_SCALARS);
    tensor_finish(k.b);
    return k.m;
}
