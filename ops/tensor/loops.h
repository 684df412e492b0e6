/* loops.h - the operators of tensor.def as loops over memory, for when a tensor is stored.  Each
 * yields the result of its operation. */
#ifndef OPS_TENSOR_LOOPS_H
#define OPS_TENSOR_LOOPS_H

#include <stil/lower.h>

/* The place of a slice: the attribute, or else this operand, after a trap if it is out of range. */
stil_var *checked_place(stil_expansion *x, size_t operand);

void index_in_memory(stil_expansion *x);
void insert_in_memory(stil_expansion *x);

/* Applies a scalar operator, such as "add", to the scalars at each place of the operands. */
void each_scalar_in_memory(stil_expansion *x, const char *name);

void transpose_in_memory(stil_expansion *x);
void outer_in_memory(stil_expansion *x);
void matmul_in_memory(stil_expansion *x);
void norm_in_memory(stil_expansion *x);

#endif
