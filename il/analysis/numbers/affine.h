/* affine.h - an integer as a multiple of another, plus a constant. */
#ifndef IL_ANALYSIS_NUMBERS_AFFINE_H
#define IL_ANALYSIS_NUMBERS_AFFINE_H

#include "il/links.h"

static inline bool is_integer(const node *var)
{
    return var->type == STIL_TYPE_I32 || var->type == STIL_TYPE_I64;
}

/* The low bits of a value that an integer type keeps, with their sign. */
static inline int64_t wrapped(uint32_t type, uint64_t bits)
{
    return type == STIL_TYPE_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

static inline int64_t integer_in(const node *literal)
{
    return wrapped(literal->type, literal->bits);
}

static inline unsigned width_of(uint32_t type)
{
    return type == STIL_TYPE_I32 ? 32 : 64;
}

/* `scale * var + offset`, in arithmetic that wraps.  A constant has no var, and the scale 0. */
typedef struct {
    node *var;
    int64_t scale, offset;
} affine;

/* An operation on one var and a literal, in terms of that var.  False for any other node. */
bool affine_step(const stil_func *f, const node *a, affine *form);

/* Goes back through a few such operations. */
affine affine_of(const stil_func *f, node *var);

#endif
