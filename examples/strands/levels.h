/* levels.h - the compiler's three ILs.  Each is `base` and some tables, and lowers to the next. */
#ifndef LEVELS_H
#define LEVELS_H

#include <stil/stil.h>

#include "kernels.h"

/* high.c */
const char *field_shape(stil_shape *shape);
bool convolve_rule(stil_typing *t);
bool add_field_rule(stil_typing *t);
bool scale_field_rule(stil_typing *t);
bool gradient_rule(stil_typing *t);
bool probe_rule(stil_typing *t);
bool inside_rule(stil_typing *t);

/* mid.c */
bool voxels_rule(stil_typing *t);
stil_trap_code voxels_eval(const stil_eval *e);

#ifdef IMPLEMENT_LEVELS
#define STIL_IMPLEMENT
#endif
#define STIL_IL low
#define STIL_WITH_BASE
#define STIL_TABLE_1 "low.def"
#include <stil/functor.h>

#ifdef IMPLEMENT_LEVELS
#define STIL_IMPLEMENT
#endif
#define STIL_IL mid
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 <stil/ops/image.def>
#define STIL_TABLE_3 "mid.def"
#define STIL_LOWERING mid_to_low
#include <stil/functor.h> /* NOLINT(readability-duplicate-include) */

#ifdef IMPLEMENT_LEVELS
#define STIL_IMPLEMENT
#endif
#define STIL_IL high
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 <stil/ops/image.def>
#define STIL_TABLE_3 "high.def"
#define STIL_LOWERING high_to_mid
#include <stil/functor.h> /* NOLINT(readability-duplicate-include) */

/* A real, or a tensor of `order` axes that are each `side` long. */
const stil_type *cube_type(stil_module *module, int64_t order, int64_t side);

/* Of an image or a field. */
static inline int64_t axes_of(const stil_type *type)
{
    return stil_type_arg_at(type, 0).integer;
}

#endif
