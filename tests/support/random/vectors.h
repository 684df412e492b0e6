/* vectors.h - seeded random programs on vectors, and random loops that can become such. */
#ifndef TESTS_RANDOM_VECTORS_H
#define TESTS_RANDOM_VECTORS_H

#include "tests/support/programs.h"

/* A module with `count` programs, from the seeds `first` on.  Each is an exported function of three
 * i64s, which applies all kinds of operator to one number of lanes, and hashes every result. */
stil_module *random_vector_programs(uint64_t first, unsigned count);

/* ---- kernels.c ---- */

/* An array of a kernel that makes n rounds has `stride * (n - 1) + reach` bytes, or none. */
typedef struct {
    uint32_t stride, reach;
} kernel_array;

enum { NUM_KERNEL_ARRAYS = 3, KERNEL_TABLE_SIZE = 256 };

/* The text of @kernel(out, first, second, table: ptr, n, k: i64) -> i64, for the caller to free.
 * Its outer loop has the annotation.  It touches no byte outside its arrays and its table. */
char *random_kernel(uint64_t seed, const char *annotation, kernel_array arrays[NUM_KERNEL_ARRAYS]);

#endif
