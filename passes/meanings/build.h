/* build.h - turning a meaning that has been read into IL, within a lowering. */
#ifndef PASSES_MEANINGS_BUILD_H
#define PASSES_MEANINGS_BUILD_H

#include "passes/lower/lowerer.h"

/* Adds the scalars of the results to the lowerer's yields.  `operands` has those of each operand.
 */
void build_meaning(lowerer *l, const c_meaning *meaning, const stil_attr *attrs,
                   stil_var *const *const *operands);

/* An attribute as C sees it, or NULL if it is of a kind that C cannot. */
stil_var *build_attr(lowerer *l, unsigned kind, const stil_attr *attr);

/* ---- arithmetic.c: operations on scalars ---- */

stil_var *build_constant(lowerer *l, const c_type *type, uint64_t bits);
stil_var *build_conversion(lowerer *l, stil_var *value, const c_type *from, const c_type *to);

/* `b` is NULL if there is only one operand. */
stil_var *build_operation(lowerer *l, const c_expr *e, stil_var *a, stil_var *b);

/* A call of a function of the library that has no body. */
stil_var *build_library_call(lowerer *l, const c_function *f, stil_var *const *args);

/* For a goal that checks meanings: traps where C leaves the result of the call open. */
void check_library_call(lowerer *l, const c_function *f, stil_var *const *args);

#endif
