/* shapes.h - the axes of a tensor type.  A scalar counts as one with none. */
#ifndef OPS_TENSOR_SHAPES_H
#define OPS_TENSOR_SHAPES_H

#include <stil/ops/tensor.h>

#include "il/types/layout.h"

static inline size_t rank_of(const stil_type *type)
{
    return type->element ? type->num_args - 1 : 0;
}

static inline size_t axis_size(const stil_type *type, size_t axis)
{
    return (size_t)type->args[axis + 1].integer;
}

static inline size_t num_scalars(const stil_type *type)
{
    return type->element ? type->num_elements : 1;
}

static inline const stil_type *scalar_of(const stil_type *type)
{
    return type->element ? type->element : type;
}

#endif
