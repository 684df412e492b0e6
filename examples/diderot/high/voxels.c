/* voxels.c - how voxels.def becomes vector code.
 *
 * Samples are lowered to their rows, each of which is a vector.  A row runs along x, as the image
 * does in memory, so it takes one load, and only the last sum of a probe goes across lanes.
 */
#include <stddef.h>

#include "../runtime/runtime.h"
#include "high.h"
#include "kernels.h"
#include "services.h"

/* ---- Types ---- */

typedef struct {
    const stil_type *real;
    int64_t taps, axes;
} samples;

static samples samples_of(const stil_type *type)
{
    return (samples){stil_type_arg_at(type, 0).type, stil_type_arg_at(type, 1).integer,
                     stil_type_arg_at(type, 2).integer};
}

static bool gives(stil_typing *t, samples s)
{
    const stil_type_arg args[] = {{.type = s.real}, {.integer = s.taps}, {.integer = s.axes}};
    t->results[0] = s.axes ? stil_declared_type(t->module, "samples", args, 3) : s.real;
    return true;
}

const char *samples_shape(stil_shape *shape)
{
    return shape->num_args == 3 ? NULL : "a type, a number of taps and a number of axes";
}

bool voxels_rule(stil_typing *t)
{
    const int taps = kernels[t->attrs[0].integer].taps;
    return gives(t, (samples){t->operands[1], taps, (int64_t)t->num_operands - 1});
}

bool weights_rule(stil_typing *t)
{
    return gives(t, (samples){t->operands[0], kernels[t->attrs[0].integer].taps, 1});
}

bool weigh_rule(stil_typing *t)
{
    samples block = samples_of(t->operands[0]);
    block.axes--;
    return gives(t, block);
}

/* ---- Lowering ---- */

static const stil_type *row_type(const stil_expansion *x, samples s)
{
    return stil_simd_type(x->module, stil_type_kind_of(s.real), (size_t)s.taps);
}

static int64_t count_rows(samples s)
{
    return s.axes == 3 ? s.taps * s.taps : s.axes == 2 ? s.taps : 1;
}

static samples result_of(const stil_expansion *x)
{
    return samples_of(stil_type_of(stil_result(x->assign, 0)));
}

bool lower_samples(stil_expansion *x)
{
    const samples s = samples_of(x->type);
    for (int64_t i = 0; i < count_rows(s); i++)
        stil_yield_type(x, row_type(x, s), NULL);
    return true;
}

/* The inputs are an image and coordinates.  A NaN fails both tests. */
static stil_var *is_covered(stil_expansion *x, int64_t taps, int64_t axes)
{
    stil_builder *b = x->builder;
    stil_var *all = stil_bool(b, true);
    for (int64_t axis = 0; axis < axes; axis++) {
        stil_var *at = x->inputs[1 + axis];
        const stil_type *real = stil_type_of(at);
        const int64_t reach = taps / 2;
        stil_var *size = stil_emit_load(b, STIL_I64, x->inputs[0],
                                        offsetof(image_desc, sizes) + 8 * (size_t)axis);
        stil_var *end = cast(b, APPLY(b, "sub", size, stil_i64(b, reach)), real);
        all = APPLY(b, "and", all, APPLY(b, "ge", at, number_of_type(b, real, (double)reach - 1)));
        all = APPLY(b, "and", all, APPLY(b, "lt", at, end));
    }
    return all;
}

bool lower_covers(stil_expansion *x)
{
    const high_view_covers op = high_args_covers(high_assign_from(x->assign));
    stil_yield(x, is_covered(x, kernels[op.kernel].taps, op.axes));
    return true;
}

/* Where a block of voxels is: its first, and the bytes to the next along each axis. */
typedef struct {
    stil_local *first, *strides[3];
} window;

static stil_var *scaled(stil_builder *b, stil_var *base, stil_var *count, stil_var *stride)
{
    return APPLY(b, "add", base, APPLY(b, "mul", count, stride));
}

static void look_into_image(stil_expansion *x, const window *w, samples s, int64_t component)
{
    stil_builder *b = x->builder;
    stil_var *described = x->inputs[0];
    stil_var *first = stil_emit_load(b, STIL_PTR, described, offsetof(image_desc, voxels));
    first = scaled(b, first, stil_i64(b, component),
                   stil_emit_load(b, STIL_I64, described, offsetof(image_desc, component_stride)));
    for (int64_t axis = 0; axis < s.axes; axis++) {
        stil_var *stride = axis ? stil_emit_load(b, STIL_I64, described,
                                                 offsetof(image_desc, strides) + 8 * (size_t)axis)
                                : stil_i64(b, (int64_t)stil_type_size(s.real));
        stil_var *below = cast(b, x->inputs[1 + axis], STIL_I64);
        first = scaled(b, first, APPLY(b, "sub", below, stil_i64(b, s.taps / 2 - 1)), stride);
        stil_set(b, w->strides[axis], stride);
    }
    stil_set(b, w->first, first);
}

static void look_at_copy(stil_expansion *x, const window *w, samples s, int64_t component)
{
    stil_builder *b = x->builder;
    stil_var *at[3];
    int64_t size = (int64_t)stil_type_size(s.real);
    for (int64_t axis = 0; axis < 3; axis++) {
        at[axis] = axis < s.axes ? x->inputs[1 + axis] : stil_f64(b, 0);
        stil_set(b, w->strides[axis], stil_i64(b, size));
        size *= axis < s.axes ? s.taps : 1;
    }
    stil_var *copy = new_slot(b, (size_t)size);
    CALL(b, "copy_voxels", copy, x->inputs[0], stil_i64(b, component), stil_i64(b, s.taps), at[0],
         at[1], at[2]);
    stil_set(b, w->first, copy);
}

/* Near the border, the runtime copies the voxels together, and the same loads then read that. */
bool lower_voxels(stil_expansion *x)
{
    stil_builder *b = x->builder;
    const samples s = result_of(x);
    const int64_t component = high_args_voxels(high_assign_from(x->assign)).component;
    window w = {.first = stil_declare_unwritten(b, "first", STIL_PTR)};
    for (int axis = 0; axis < 3; axis++)
        w.strides[axis] = stil_declare(b, "stride", stil_i64(b, 0));
    stil_if(b, is_covered(x, s.taps, s.axes));
    look_into_image(x, &w, s, component);
    stil_else(b);
    look_at_copy(x, &w, s, component);
    stil_end(b);

    stil_var *slice = stil_get(b, w.first), *row = slice;
    for (int64_t i = 0; i < count_rows(s); i++) {
        if (i % s.taps)
            row = APPLY(b, "add", row, stil_get(b, w.strides[1]));
        else if (i)
            row = slice = APPLY(b, "add", slice, stil_get(b, w.strides[2]));
        stil_yield(x, stil_emit_load(b, row_type(x, s), row, 0));
    }
    return true;
}

/* Only here may stil fuse a product with a sum.  The program's own arithmetic stays exact. */
static stil_var *multiply_add(stil_builder *b, stil_var *x, stil_var *y, stil_var *addend)
{
    stil_var *sum = APPLY(b, "add", APPLY(b, "mul", x, y), addend);
    stil_annotate(sum, "contract", "");
    return sum;
}

/* The coefficient of one power, for each tap; or NULL if all are zero. */
static stil_var *coefficients(stil_expansion *x, samples s, const polynomial *taps, int power)
{
    float floats[MAX_TAPS];
    double doubles[MAX_TAPS];
    bool is_zero = true;
    for (int tap = 0; tap < s.taps; tap++) {
        floats[tap] = (float)(doubles[tap] = taps[tap].coefficients[power]);
        is_zero &= doubles[tap] == 0;
    }
    const stil_value lanes = {.bytes = s.real == STIL_F32 ? (const void *)floats : doubles};
    return is_zero ? NULL : stil_literal(stil_builder_func(x->builder), row_type(x, s), lanes);
}

bool lower_weights(stil_expansion *x)
{
    stil_builder *b = x->builder;
    const high_view_weights op = high_args_weights(high_assign_from(x->assign));
    const samples s = result_of(x);
    polynomial taps[MAX_TAPS];
    for (int tap = 0; tap < s.taps; tap++)
        taps[tap] = weight_of_tap(&kernels[op.kernel], tap, (int)op.order);
    stil_var *fraction = APPLY(b, "sub", x->inputs[0], APPLY(b, "floor", x->inputs[0]));
    stil_var *sum = NULL;
    for (int power = MAX_DEGREE; power >= 0; power--) {
        stil_var *term = coefficients(x, s, taps, power);
        sum = !sum   ? term
              : term ? multiply_add(b, sum, fraction, term)
                     : APPLY(b, "mul", sum, fraction);
    }
    stil_yield(x, sum ? sum : stil_default_value(stil_builder_func(b), row_type(x, s)));
    return true;
}

static stil_var *spread_lane(stil_builder *b, stil_var *vector, int64_t lane)
{
    const int64_t indices[MAX_TAPS] = {lane, lane, lane, lane, lane, lane};
    const stil_attr attr = {.ints = {indices, stil_type_num_lanes(stil_type_of(vector))}};
    return stil_result(stil_emit(b, high_OP_shuffle, &attr, &vector, 1), 0);
}

/* The inputs are the rows of the block, and then the factors. */
bool lower_weigh(stil_expansion *x)
{
    stil_builder *b = x->builder;
    const samples block = samples_of(stil_type_of(stil_operand(x->assign, 0)));
    stil_var *factors = x->inputs[x->num_inputs - 1], *spread[MAX_TAPS] = {NULL};
    if (block.axes == 1) {
        stil_yield(x, APPLY(b, "reduce_add", APPLY(b, "mul", x->inputs[0], factors)));
        return true;
    }
    for (int64_t tap = 0; tap < block.taps; tap++)
        spread[tap] = spread_lane(b, factors, tap);
    const int64_t rows_left = count_rows(block) / block.taps;
    for (int64_t row = 0; row < rows_left; row++) {
        stil_var *sum = APPLY(b, "mul", x->inputs[row], spread[0]);
        for (int64_t tap = 1; tap < block.taps; tap++)
            sum = multiply_add(b, x->inputs[tap * rows_left + row], spread[tap], sum);
        stil_yield(x, sum);
    }
    return true;
}
