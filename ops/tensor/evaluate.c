/* evaluate.c - the meanings of tensor.def. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <stil/run.h>

#include "il/types/value.h"
#include "ops/tensor/shapes.h"

/* Scalar `index` of an operand. */
static stil_value get(const stil_eval *e, unsigned operand, size_t index)
{
    const stil_type *scalar = scalar_of(e->site->types[operand]);
    return value_at(scalar, (const char *)STIL_OPERAND(e, operand) + index * scalar->size);
}

static stil_trap_code put(const stil_eval *e, size_t index, stil_value value)
{
    size_t size = scalar_of(e->site->types[0])->size;
    memcpy((char *)STIL_RESULT(e, 0) + index * size, &value, size);
    return STIL_NO_TRAP;
}

/* `op` is '+', '-' or '*'.  The low half of a 64-bit result is right for an i32. */
static stil_value apply(const stil_eval *e, stil_value a, char op, stil_value b)
{
    stil_type_kind kind = scalar_of(e->site->types[0])->kind;
    if (kind == STIL_TYPE_F32)
        a.f32 = op == '+' ? a.f32 + b.f32 : op == '-' ? a.f32 - b.f32 : a.f32 * b.f32;
    else if (kind == STIL_TYPE_F64)
        a.f64 = op == '+' ? a.f64 + b.f64 : op == '-' ? a.f64 - b.f64 : a.f64 * b.f64;
    else
        a.address = op == '+'   ? a.address + b.address
                    : op == '-' ? a.address - b.address
                                : a.address * b.address;
    return a;
}

static size_t count_of(const stil_eval *e, unsigned operand)
{
    return num_scalars(e->site->types[operand]);
}

/* ---- Slices ---- */

/* Finds the bytes of the slice that the attribute, or else operand `place`, names. */
static stil_trap_code find_slice(const stil_eval *e, unsigned place, size_t *offset, size_t *size)
{
    const stil_type *whole = e->site->types[0];
    int64_t index =
        place < e->site->num_operands ? get(e, place, 0).i64 : e->site->attrs[0].integer;
    *size = whole->size / axis_size(whole, 0);
    *offset = (size_t)index * *size;
    return (uint64_t)index < axis_size(whole, 0)
               ? STIL_NO_TRAP
               : stil_fail(e->context, STIL_TRAP_BAD_ACCESS, "%s has no slice %" PRId64,
                           whole->name, index);
}

stil_trap_code stil_stock_index_eval(const stil_eval *e)
{
    size_t offset, size;
    stil_trap_code trap = find_slice(e, 1, &offset, &size);
    if (!trap)
        memmove(STIL_RESULT(e, 0), (const char *)STIL_OPERAND(e, 0) + offset, size);
    return trap;
}

stil_trap_code stil_stock_insert_eval(const stil_eval *e)
{
    size_t offset, size;
    stil_trap_code trap = find_slice(e, 2, &offset, &size);
    if (!trap) {
        if (STIL_RESULT(e, 0) != STIL_OPERAND(e, 0))
            memmove(STIL_RESULT(e, 0), STIL_OPERAND(e, 0), e->site->types[0]->size);
        memmove((char *)STIL_RESULT(e, 0) + offset, STIL_OPERAND(e, 1), size);
    }
    return trap;
}

stil_trap_code stil_stock_transpose_eval(const stil_eval *e)
{
    size_t rows = axis_size(e->site->types[0], 0), columns = axis_size(e->site->types[0], 1);
    for (size_t i = 0; i < rows * columns; i++)
        put(e, i % columns * rows + i / columns, get(e, 0, i));
    return STIL_NO_TRAP;
}

/* ---- Arithmetic ---- */

static stil_trap_code each_pair(const stil_eval *e, char op)
{
    for (size_t i = 0; i < count_of(e, 0); i++)
        put(e, i, apply(e, get(e, 0, i), op, get(e, 1, i)));
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_add_tensor_eval(const stil_eval *e)
{
    return each_pair(e, '+');
}

stil_trap_code stil_stock_sub_tensor_eval(const stil_eval *e)
{
    return each_pair(e, '-');
}

stil_trap_code stil_stock_neg_tensor_eval(const stil_eval *e)
{
    const stil_type *scalar = scalar_of(e->site->types[0]);
    bool is_float = scalar == STIL_F32 || scalar == STIL_F64;
    for (size_t i = 0; i < count_of(e, 0); i++) {
        uint64_t bits = get(e, 0, i).address;
        put(e, i,
            (stil_value){.address =
                             is_float ? bits ^ UINT64_C(1) << (scalar->size * 8 - 1) : 0 - bits});
    }
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_cross_eval(const stil_eval *e)
{
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3, k = (i + 2) % 3;
        put(e, i,
            apply(e, apply(e, get(e, 0, j), '*', get(e, 1, k)), '-',
                  apply(e, get(e, 0, k), '*', get(e, 1, j))));
    }
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_outer_eval(const stil_eval *e)
{
    size_t columns = count_of(e, 1);
    for (size_t i = 0; i < count_of(e, 0) * columns; i++)
        put(e, i, apply(e, get(e, 0, i / columns), '*', get(e, 1, i % columns)));
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_matmul_eval(const stil_eval *e)
{
    size_t inner = axis_size(e->site->types[1], 0), columns = count_of(e, 1) / inner;
    for (size_t i = 0; i < count_of(e, 2); i++) {
        stil_value sum = {0};
        for (size_t k = 0; k < inner; k++) {
            stil_value term = apply(e, get(e, 0, i / columns * inner + k), '*',
                                    get(e, 1, k * columns + i % columns));
            sum = k ? apply(e, sum, '+', term) : term;
        }
        put(e, i, sum);
    }
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_norm_eval(const stil_eval *e)
{
    stil_value sum = {0};
    for (size_t i = 0; i < count_of(e, 0); i++)
        sum = apply(e, sum, '+', apply(e, get(e, 0, i), '*', get(e, 0, i)));
    return put(e, 0,
               e->site->types[1] == STIL_F32 ? (stil_value){.f32 = sqrtf(sum.f32)}
                                             : (stil_value){.f64 = sqrt(sum.f64)});
}
