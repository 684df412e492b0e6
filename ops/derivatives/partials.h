/* partials.h - the derivatives of the operators of `base`. */
#ifndef OPS_DERIVATIVES_PARTIALS_H
#define OPS_DERIVATIVES_PARTIALS_H

#include <stil/builder.h>

#include "il/links.h"

bool has_partials(const stil_func *f, const node *a);

/* Whether its result moves only in steps, as that of `floor` does. */
bool is_stepwise(const stil_func *f, const node *a);

/* Whether a derivative may be infinite or NaN where the result is not. */
bool has_singularity(const stil_func *f, const node *a);

/* Emits the derivative by one operand, given the values of the operands and then of the result.  A
 * bool stands for 1 or 0.  NULL is zero. */
stil_var *emit_partial(stil_builder *b, const stil_func *f, const node *a, uint32_t index,
                       stil_var *const *values);

/* The operator STEM_TYPE, by the type of `x`.  `y` may be NULL. */
stil_var *emit_float_op(stil_builder *b, const char *stem, stil_var *x, stil_var *y);

/* A derivative times such a factor, as a float of `type`.  If it `keeps_zero`, zero times anything
 * is zero. */
stil_var *emit_product(stil_builder *b, stil_var *derivative, stil_var *factor,
                       const stil_type *type, bool keeps_zero);

#endif
