/* tensors.h - seeded random programs in the IL `tensor`. */
#ifndef TESTS_RANDOM_TENSORS_H
#define TESTS_RANDOM_TENSORS_H

#include "tests/support/support.h"

enum { NUM_SCALARS = 27 };

typedef struct {
    int64_t vector, pair;
} tensor_lengths;

/* In the larger ones, some shapes are stored and some are unrolled. */
extern const tensor_lengths small_tensors, large_tensors[5];

/* @main takes the bits that decide its branches.  It returns all its scalars, or if the tensors are
 * large, a summary and some scalars of each. */
stil_module *random_tensors(uint64_t seed, tensor_lengths n);

#endif
