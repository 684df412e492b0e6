/* lower.c - the operators of tensor.def, unrolled over scalars unless a tensor is stored. */
#include <stil/module.h>
#include <stil/node.h>

#include "ops/tensor/loops.h"
#include "ops/tensor/shapes.h"
#include "passes/lower/named.h"
#include "passes/lower/storage.h"

/* A lowering of the user's may have given the tensors other parts, and must then expand these too.
 */
static bool has_stock_parts(stil_expansion *x)
{
    for (size_t i = 0; i < stil_num_operands(x->assign); i++) {
        const stil_type *type = operand_type(x, i);
        const stil_types parts = stil_type_parts(x, type);
        if (!stil_is_stored(x, type) &&
            (parts.count != num_scalars(type) || parts.items[0]->module))
            return false;
    }
    return true;
}

/* An operator has two forms, one of which is used. */
static bool expand(stil_expansion *x, void (*unrolled)(stil_expansion *),
                   void (*in_memory)(stil_expansion *))
{
    if (!has_stock_parts(x))
        return false;
    (has_stored_values(x) ? in_memory : unrolled)(x);
    return true;
}

static stil_var *apply(stil_expansion *x, const char *name, stil_var *a, stil_var *b)
{
    return EMIT(x, name, stil_type_of(x->inputs[0]), a, b);
}

/* ---- Slices ---- */

/* The place if it is computed; or else NULL, and the place in `*known`. */
static stil_var *find_slice(stil_expansion *x, size_t operand, size_t *known)
{
    stil_var *place = checked_place(x, operand);
    *known = stil_is_literal(place) ? (size_t)stil_literal_value(place).i64 : 0;
    return stil_is_literal(place) ? NULL : place;
}

static stil_var *choose(stil_expansion *x, stil_var *index, size_t slice, stil_var *there,
                        stil_var *elsewhere)
{
    return EMIT(x, "select", NULL,
                EMIT(x, "eq_i64", NULL, index, stil_i64(x->builder, (int64_t)slice)), there,
                elsewhere);
}

static void index_unrolled(stil_expansion *x)
{
    size_t slices = axis_size(operand_type(x, 0), 0),
           width = num_scalars(operand_type(x, 0)) / slices, known;
    stil_var *index = find_slice(x, 1, &known);
    for (size_t i = 0; i < width; i++) {
        stil_var *value = x->inputs[known * width + i];
        for (size_t slice = 1; index && slice < slices; slice++)
            value = choose(x, index, slice, x->inputs[slice * width + i], value);
        stil_yield(x, value);
    }
}

bool stil_stock_index_lower(stil_expansion *x)
{
    return expand(x, index_unrolled, index_in_memory);
}

static void insert_unrolled(stil_expansion *x)
{
    size_t count = num_scalars(operand_type(x, 0)), width = num_scalars(operand_type(x, 1)), known;
    stil_var *index = find_slice(x, 2, &known);
    for (size_t i = 0; i < count; i++) {
        stil_var *given = x->inputs[count + i % width];
        stil_yield(x, index                ? choose(x, index, i / width, given, x->inputs[i])
                      : i / width == known ? given
                                           : x->inputs[i]);
    }
}

bool stil_stock_insert_lower(stil_expansion *x)
{
    return expand(x, insert_unrolled, insert_in_memory);
}

static void transpose_unrolled(stil_expansion *x)
{
    size_t columns = axis_size(operand_type(x, 0), 1);
    for (size_t column = 0; column < columns; column++)
        for (size_t i = column; i < x->num_inputs; i += columns)
            stil_yield(x, x->inputs[i]);
}

bool stil_stock_transpose_lower(stil_expansion *x)
{
    return expand(x, transpose_unrolled, transpose_in_memory);
}

/* ---- Arithmetic ---- */

static bool each_scalar(stil_expansion *x, const char *name)
{
    if (!has_stock_parts(x))
        return false;
    if (has_stored_values(x)) {
        each_scalar_in_memory(x, name);
        return true;
    }
    size_t count = num_scalars(operand_type(x, 0));
    for (size_t i = 0; i < count; i++)
        stil_yield(x, emit_named(x, name, stil_type_of(x->inputs[0]),
                                 (stil_var *[]){x->inputs[i], stil_input(x, count + i)},
                                 x->num_inputs / count));
    return true;
}

bool stil_stock_add_tensor_lower(stil_expansion *x)
{
    return each_scalar(x, "add");
}

bool stil_stock_sub_tensor_lower(stil_expansion *x)
{
    return each_scalar(x, "sub");
}

bool stil_stock_neg_tensor_lower(stil_expansion *x)
{
    return each_scalar(x, "neg");
}

bool stil_stock_cross_lower(stil_expansion *x)
{
    if (!has_stock_parts(x))
        return false;
    stil_var *const *a = x->inputs, *const *b = a + 3;
    for (size_t i = 1; i <= 3; i++) {
        stil_var *first = apply(x, "mul", a[i % 3], b[(i + 1) % 3]);
        stil_yield(x, apply(x, "sub", first, apply(x, "mul", a[(i + 1) % 3], b[i % 3])));
    }
    return true;
}

/* The result is asked about first, so that one with too many parts is refused before it is made. */
static bool has_room(stil_expansion *x)
{
    return stil_type_parts(x, stil_type_of(stil_result(x->assign, 0))).count > 0 ||
           stil_ok(x->module);
}

static void outer_unrolled(stil_expansion *x)
{
    size_t count = num_scalars(operand_type(x, 0));
    for (size_t i = 0; i < count && has_room(x); i++)
        for (size_t k = count; k < x->num_inputs; k++)
            stil_yield(x, apply(x, "mul", x->inputs[i], x->inputs[k]));
}

bool stil_stock_outer_lower(stil_expansion *x)
{
    return expand(x, outer_unrolled, outer_in_memory);
}

static stil_var *sum_of_products(stil_expansion *x, stil_var *const *a, stil_var *const *b,
                                 size_t count, size_t stride)
{
    stil_var *sum = apply(x, "mul", a[0], b[0]);
    for (size_t k = 1; k < count; k++)
        sum = apply(x, "add", sum, apply(x, "mul", a[k], b[k * stride]));
    return sum;
}

static void matmul_unrolled(stil_expansion *x)
{
    size_t count = num_scalars(operand_type(x, 0)), inner = axis_size(operand_type(x, 1), 0);
    size_t columns = num_scalars(operand_type(x, 1)) / inner;
    for (size_t row = 0; row < count && has_room(x); row += inner)
        for (size_t column = 0; column < columns; column++)
            stil_yield(
                x, sum_of_products(x, x->inputs + row, x->inputs + count + column, inner, columns));
}

bool stil_stock_matmul_lower(stil_expansion *x)
{
    return expand(x, matmul_unrolled, matmul_in_memory);
}

static void norm_unrolled(stil_expansion *x)
{
    stil_var *sum = sum_of_products(x, x->inputs, x->inputs, x->num_inputs, 1);
    stil_yield(x, EMIT(x, "sqrt", stil_type_of(x->inputs[0]), sum));
}

bool stil_stock_norm_lower(stil_expansion *x)
{
    return expand(x, norm_unrolled, norm_in_memory);
}
