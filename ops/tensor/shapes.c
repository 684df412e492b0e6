/* shapes.c - the type rules of tensor.def. */
#include "ops/tensor/shapes.h"

#include <inttypes.h>

#include "il/types/intern.h"
#include "il/types/layout.h"

enum { MAX_RANK = 8 };

const char *stil_stock_tensor_shape(stil_shape *shape)
{
    const char *expected = "expected a scalar type, and then one to eight sizes above 0";
    const stil_type *scalar = shape->num_args ? shape->args[0].type : NULL;
    if (!scalar || scalar->module || shape->num_args < 2 || shape->num_args > MAX_RANK + 1)
        return expected;
    shape->element = scalar;
    shape->num_elements = 1;
    for (const stil_type_arg *axis = shape->args + 1; axis < shape->args + shape->num_args;
         axis++) {
        if (axis->type || axis->integer < 1)
            return expected;
        if (axis->integer > MAX_VALUE_SIZE ||
            (shape->num_elements *= (size_t)axis->integer) > MAX_VALUE_SIZE / scalar->size)
            return "a value must take at most 16 MiB";
    }
    return NULL;
}

/* The axes from `first` up to `end` of a type. */
typedef struct {
    const stil_type *type;
    size_t first, end;
} axes;

static axes axes_from(const stil_type *type, size_t first)
{
    return (axes){type, first, rank_of(type)};
}

/* The type that has one row of axes after another. */
static const stil_type *shaped(stil_typing *t, axes a, axes b)
{
    stil_type_arg args[2 * MAX_RANK + 1] = {{scalar_of(a.type), 0}};
    size_t count = 1;
    for (size_t i = a.first; i < a.end; i++)
        args[count++] = a.type->args[i + 1];
    for (size_t i = b.first; i < b.end; i++)
        args[count++] = b.type->args[i + 1];
    if (count == 1)
        return args[0].type;
    const char *why = NULL;
    const stil_type *type =
        declared_type(t->module, a.type->kind - STIL_TYPE_DECLARED, args, count, &why);
    if (!type)
        stil_reject(t, "the result would be too large: %s",
                    count > MAX_RANK + 1 ? "it has more than eight axes" : why);
    return type;
}

static bool reject_shapes(stil_typing *t, const char *expected)
{
    return stil_reject(t, "expected %s, found %s%s%s", expected, t->operands[0]->name,
                       t->num_operands > 1 ? " and " : "",
                       t->num_operands > 1 ? t->operands[1]->name : "");
}

static bool holds_numbers(stil_typing *t)
{
    const stil_type *scalar = scalar_of(t->operands[t->num_operands - 1]);
    if (scalar_of(t->operands[0]) != scalar)
        return reject_shapes(t, "one type of scalar");
    return (scalar != STIL_BOOL && scalar != STIL_PTR) || reject_shapes(t, "integers or floats");
}

/* The forms with an attribute have one operand fewer than those that compute the place. */
static const stil_type *slice_type(stil_typing *t, bool is_constant)
{
    const stil_type *whole = t->operands[0];
    if (!is_constant || (uint64_t)t->attrs[0].integer < axis_size(whole, 0))
        return shaped(t, axes_from(whole, 1), (axes){0});
    stil_reject(t, "%s has no slice %" PRId64, whole->name, t->attrs[0].integer);
    return NULL;
}

bool stil_stock_index_rule(stil_typing *t)
{
    return (t->results[0] = slice_type(t, t->num_operands == 1));
}

bool stil_stock_insert_rule(stil_typing *t)
{
    const stil_type *slice = slice_type(t, t->num_operands == 2);
    t->results[0] = t->operands[0];
    return slice && (slice == t->operands[1] ||
                     stil_reject(t, "a slice of %s is %s, found %s", t->operands[0]->name,
                                 slice->name, t->operands[1]->name));
}

bool stil_stock_each_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return holds_numbers(t) && (t->operands[0] == t->operands[t->num_operands - 1] ||
                                reject_shapes(t, "two of one shape"));
}

bool stil_stock_scale_rule(stil_typing *t)
{
    t->results[0] = t->operands[1];
    return t->operands[0] == scalar_of(t->operands[1])
               ? holds_numbers(t)
               : reject_shapes(t, "a scalar and a tensor of such scalars");
}

bool stil_stock_dot_rule(stil_typing *t)
{
    t->results[0] = scalar_of(t->operands[0]);
    return holds_numbers(t) &&
           ((t->operands[0] == t->operands[1] && rank_of(t->operands[0]) == 1) ||
            reject_shapes(t, "two vectors of one size"));
}

bool stil_stock_cross_rule(stil_typing *t)
{
    const stil_type *a = t->results[0] = t->operands[0];
    return holds_numbers(t) && ((a == t->operands[1] && rank_of(a) == 1 && num_scalars(a) == 3) ||
                                reject_shapes(t, "two vectors of 3"));
}

bool stil_stock_outer_rule(stil_typing *t)
{
    return holds_numbers(t) &&
           (t->results[0] = shaped(t, axes_from(t->operands[0], 0), axes_from(t->operands[1], 0)));
}

bool stil_stock_matmul_rule(stil_typing *t)
{
    const stil_type *a = t->operands[0], *b = t->operands[1];
    if (axis_size(a, rank_of(a) - 1) != axis_size(b, 0))
        return reject_shapes(t, "the last axis of one to be as long as the first of the other");
    return holds_numbers(t) &&
           (t->results[0] = shaped(t, (axes){a, 0, rank_of(a) - 1}, axes_from(b, 1)));
}

bool stil_stock_transpose_rule(stil_typing *t)
{
    const stil_type *a = t->operands[0];
    return rank_of(a) == 2 ? (t->results[0] = shaped(t, axes_from(a, 1), (axes){a, 0, 1})) != NULL
                           : reject_shapes(t, "a matrix");
}

bool stil_stock_norm_rule(stil_typing *t)
{
    const stil_type *scalar = t->results[0] = scalar_of(t->operands[0]);
    return scalar == STIL_F32 || scalar == STIL_F64 || reject_shapes(t, "floats");
}
