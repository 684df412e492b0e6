/* samples.h - types and values to try rewrite rules on. */
#ifndef RUN_RULES_SAMPLES_H
#define RUN_RULES_SAMPLES_H

#include <stdint.h>

#include <stil/type.h>

enum { NUM_EDGES = 32, ANY_VALUE = NUM_EDGES };

/* A number below `bound`. */
uint32_t draw(uint64_t *seed, uint32_t bound);

/* A type of this kind, made of `scalar` if it has arguments.  NULL if the guess made no type. */
const stil_type *sample_type(stil_module *m, uint64_t *seed, stil_type_kind kind,
                             const stil_type *scalar);

/* Writes edge value number `edge` if the type is a scalar and has one; otherwise any value. */
void sample_value(const stil_il *il, uint64_t *seed, const stil_type *type, unsigned edge,
                  void *bytes);

/* Whether two values have the same bits, or differ only in which NaNs they hold. */
bool same_value(const stil_type *type, const void *a, const void *b);

#endif
