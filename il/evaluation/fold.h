/* fold.h - running one operator on literals, through the evaluator that the interpreter uses. */
#ifndef IL_EVALUATION_FOLD_H
#define IL_EVALUATION_FOLD_H

#include "il/layout.h"

/* Runs an OP that touches no state on `args`, one literal for each operand, and stores a literal
 * for each result.  False if it is any other assignment, or traps. */
bool fold_op(stil_func *f, const node *a, node *const *args, node **results);

#endif
