/* loops.c - builds the loops.  Sums keep the order of the unrolled forms, and so give their bits.
 */
#include "ops/tensor/loops.h"

#include <stil/node.h>

#include "ops/tensor/shapes.h"
#include "passes/lower/named.h"
#include "passes/lower/storage.h"

/* ---- Loops and scalars ---- */

typedef struct {
    stil_local *counter; /* NULL where there is one round, and so no loop */
    stil_var *index;
} counted_loop;

static stil_var *number(const stil_expansion *x, size_t value)
{
    return stil_i64(x->builder, (int64_t)value);
}

static counted_loop open_loop(stil_expansion *x, const char *name, size_t first, size_t end)
{
    if (first + 1 == end)
        return (counted_loop){NULL, number(x, first)};
    stil_local *counter = stil_declare(x->builder, name, number(x, first));
    stil_while(x->builder);
    stil_var *index = stil_get(x->builder, counter);
    stil_do(x->builder, EMIT(x, "lt_i64", NULL, index, number(x, end)));
    return (counted_loop){counter, index};
}

static void close_loop(stil_expansion *x, counted_loop loop)
{
    if (!loop.counter)
        return;
    stil_set(x->builder, loop.counter, EMIT(x, "add_i64", NULL, loop.index, number(x, 1)));
    stil_end(x->builder);
}

static const stil_type *scalar_type(const stil_expansion *x)
{
    return scalar_of(operand_type(x, 0));
}

/* Row `index` of a matrix that has so many columns. */
static stil_var *row_of(stil_expansion *x, stil_var *matrix, stil_var *index, size_t columns)
{
    return address_of_item(x, matrix, index, columns * scalar_type(x)->size);
}

static stil_var *load(stil_expansion *x, stil_var *row, stil_var *index)
{
    return EMIT(x, "load", scalar_type(x), row_of(x, row, index, 1));
}

static void store(stil_expansion *x, stil_var *row, stil_var *index, stil_var *value)
{
    EMIT(x, "store", scalar_type(x), row_of(x, row, index, 1), value);
}

/* ---- Slices ---- */

stil_var *checked_place(stil_expansion *x, size_t operand)
{
    const size_t count = axis_size(operand_type(x, 0), 0);
    if (operand == stil_num_operands(x->assign))
        return stil_i64(x->builder, stil_attrs(x->assign)[0].integer);
    stil_var *place = stil_part(x, stil_operand(x->assign, operand), 0);
    if (stil_is_literal(place) && (uint64_t)stil_literal_value(place).i64 < count)
        return place;
    trap_if(x->builder, EMIT(x, "uge_i64", NULL, place, number(x, count)), STIL_TRAP_BAD_ACCESS);
    return stil_is_literal(place) ? number(x, 0) : place;
}

static stil_var *slice_at(stil_expansion *x, stil_var *whole, stil_var *place)
{
    const stil_type *type = operand_type(x, 0);
    return row_of(x, whole, place, num_scalars(type) / axis_size(type, 0));
}

void index_in_memory(stil_expansion *x)
{
    stil_var *place = checked_place(x, 1);
    yield_from(x, slice_at(x, operand_address(x, 0), place));
}

void insert_in_memory(stil_expansion *x)
{
    stil_var *place = checked_place(x, 2), *result = result_address(x);
    store_operand(x, 0, result);
    store_operand(x, 1, slice_at(x, result, place));
    yield_from(x, result);
}

void transpose_in_memory(stil_expansion *x)
{
    const size_t rows = axis_size(operand_type(x, 0), 0),
                 columns = axis_size(operand_type(x, 0), 1);
    stil_var *matrix = operand_address(x, 0), *result = result_address(x);
    const counted_loop j = open_loop(x, "j", 0, columns);
    stil_var *to = row_of(x, result, j.index, rows);
    const counted_loop i = open_loop(x, "i", 0, rows);
    store(x, to, i.index, load(x, row_of(x, matrix, i.index, columns), j.index));
    close_loop(x, i);
    close_loop(x, j);
    yield_from(x, result);
}

/* ---- Arithmetic ---- */

void each_scalar_in_memory(stil_expansion *x, const char *name)
{
    const size_t count = stil_num_operands(x->assign);
    stil_var *a = operand_address(x, 0), *b = count > 1 ? operand_address(x, 1) : NULL;
    stil_var *result = result_address(x);
    const counted_loop i = open_loop(x, "i", 0, num_scalars(operand_type(x, 0)));
    stil_var *scalars[2] = {load(x, a, i.index)};
    scalars[1] = count > 1 ? load(x, b, i.index) : NULL;
    store(x, result, i.index, emit_named(x, name, scalar_type(x), scalars, count));
    close_loop(x, i);
    yield_from(x, result);
}

typedef enum { WRITING, ADDING } row_update;

/* Writes `factor` times a row to another row, or adds it to that. */
static void scale_row(stil_expansion *x, row_update update, stil_var *to, stil_var *factor,
                      stil_var *row, size_t columns)
{
    const counted_loop j = open_loop(x, "j", 0, columns);
    stil_var *value = EMIT(x, "mul", scalar_type(x), factor, load(x, row, j.index));
    if (update == ADDING)
        value = EMIT(x, "add", scalar_type(x), load(x, to, j.index), value);
    store(x, to, j.index, value);
    close_loop(x, j);
}

void outer_in_memory(stil_expansion *x)
{
    const size_t columns = num_scalars(operand_type(x, 1));
    const bool is_scaling = rank_of(operand_type(x, 0)) == 0;
    stil_var *a = is_scaling ? NULL : operand_address(x, 0);
    stil_var *b = operand_address(x, 1), *result = result_address(x);
    const counted_loop i = open_loop(x, "i", 0, num_scalars(operand_type(x, 0)));
    stil_var *factor = is_scaling ? stil_input(x, 0) : load(x, a, i.index);
    scale_row(x, WRITING, row_of(x, result, i.index, columns), factor, b, columns);
    close_loop(x, i);
    yield_from(x, result);
}

static stil_var *product_at(stil_expansion *x, stil_var *a, stil_var *b, stil_var *index)
{
    stil_var *left = load(x, a, index);
    return EMIT(x, "mul", scalar_type(x), left, a == b ? left : load(x, b, index));
}

static stil_var *dot_product(stil_expansion *x, stil_var *a, stil_var *b, size_t count)
{
    stil_local *sum = stil_declare(x->builder, "sum", product_at(x, a, b, number(x, 0)));
    if (count > 1) {
        const counted_loop k = open_loop(x, "k", 1, count);
        stil_var *term = product_at(x, a, b, k.index);
        stil_set(x->builder, sum, EMIT(x, "add", scalar_type(x), stil_get(x->builder, sum), term));
        close_loop(x, k);
    }
    return stil_get(x->builder, sum);
}

/* A row times a matrix, as a sum of the matrix's rows, so that every inner loop walks in order. */
static void multiply_row(stil_expansion *x, stil_var *to, stil_var *row, stil_var *matrix,
                         size_t inner, size_t columns)
{
    scale_row(x, WRITING, to, load(x, row, number(x, 0)), matrix, columns);
    if (inner == 1)
        return;
    const counted_loop k = open_loop(x, "k", 1, inner);
    stil_var *factor = load(x, row, k.index);
    scale_row(x, ADDING, to, factor, row_of(x, matrix, k.index, columns), columns);
    close_loop(x, k);
}

void matmul_in_memory(stil_expansion *x)
{
    const size_t inner = axis_size(operand_type(x, 1), 0);
    const size_t columns = num_scalars(operand_type(x, 1)) / inner;
    stil_var *a = operand_address(x, 0), *b = operand_address(x, 1);
    if (rank_of(stil_type_of(stil_result(x->assign, 0))) == 0) {
        stil_yield(x, dot_product(x, a, b, inner));
        return;
    }
    stil_var *result = result_address(x);
    const counted_loop i = open_loop(x, "i", 0, num_scalars(operand_type(x, 0)) / inner);
    stil_var *row = row_of(x, a, i.index, inner);
    if (columns == 1)
        store(x, result, i.index, dot_product(x, row, b, inner));
    else
        multiply_row(x, row_of(x, result, i.index, columns), row, b, inner, columns);
    close_loop(x, i);
    yield_from(x, result);
}

void norm_in_memory(stil_expansion *x)
{
    stil_var *t = operand_address(x, 0);
    stil_var *sum = dot_product(x, t, t, num_scalars(operand_type(x, 0)));
    stil_yield(x, EMIT(x, "sqrt", scalar_type(x), sum));
}
