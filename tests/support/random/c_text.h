/* c_text.h - random C, which may have undefined behaviour but never depends on the order in which
 * operands are computed.  The caller frees each text. */
#ifndef TESTS_RANDOM_C_H
#define TESTS_RANDOM_C_H

#include <stdint.h>

/* Types, constant arrays and functions. */
char *random_prelude(uint64_t *seed);

/* An expression of such a prelude, and of int32_t a, int64_t b, double x, float y and bool p. */
char *random_expression(uint64_t *seed);

#endif
