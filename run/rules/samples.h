/* samples.h - types and values to try rewrite rules and lowerings on. */
#ifndef RUN_RULES_SAMPLES_H
#define RUN_RULES_SAMPLES_H

#include "passes/meanings/meanings.h"

enum { NUM_EDGES = 32, ANY_VALUE = NUM_EDGES, MOST_NAMED = 64 };

/* A number that some text names, as an integer and as a real. */
typedef struct {
    uint64_t whole;
    double real;
} named_number;

typedef struct {
    const stil_il *il;
    uint64_t seed;
    c_reader *reader; /* of the IL's preludes */
    uint64_t pointer; /* unless it is 0, every pointer lies a little above it */
    bool is_tame;     /* numbers are small, and floats have few digits */
    named_number named[MOST_NAMED];
    uint32_t num_named;
} sampler;

/* A number below `bound`. */
uint32_t draw(sampler *s, uint32_t bound);

/* A type of this kind, made of `scalar` if it has arguments.  NULL if the guess made no type. */
const stil_type *sample_type(stil_module *m, sampler *s, stil_type_kind kind,
                             const stil_type *scalar);

/* False if there is none of that kind. */
bool sample_attr(stil_module *m, sampler *s, unsigned kind, const stil_type *scalar,
                 stil_attr *attr);

/* Writes edge value number `edge` if the type is a scalar and has one; otherwise any value. */
void sample_value(sampler *s, const stil_type *type, unsigned edge, void *bytes);

/* ---- named_numbers.c: a fault hides at the numbers that the code names ---- */

/* The numbers in some C, and in what it uses of the preludes. */
void name_numbers_in(sampler *s, const char *text);
void name_numbers_of(sampler *s, const stil_clause *clauses);

/* The literals of a function. */
void name_literals_of(sampler *s, const stil_func *f);

#endif
