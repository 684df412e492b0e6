/* levels.c - the implementation of the three ILs. */
#define IMPLEMENT_LEVELS
#include "levels.h"

const stil_type *cube_type(stil_module *module, int64_t order, int64_t side)
{
    const stil_type_arg args[] = {
        {.type = STIL_F64}, {.integer = side}, {.integer = side}, {.integer = side}};
    return order ? stil_declared_type(module, "tensor", args, 1 + (size_t)order) : STIL_F64;
}
