/* shapes.h - modules that can be made at any size, in shapes that tempt a compiler to be quadratic.
 */
#ifndef TESTS_SHAPES_H
#define TESTS_SHAPES_H

#include <stil/stil.h>

typedef struct site site;

typedef struct {
    const char *name;
    const stil_il *(*il)(void);
    void (*build)(site *);
} input_shape;

extern const input_shape shapes[];
extern const size_t num_shapes;

/* The module exports @f, which takes an i64 and returns one.  The flags are the builder's. */
stil_module *build_shape(const input_shape *shape, size_t size, unsigned flags);

/* A matcher, @match(text, length), that gives the state in which an automaton over four symbols
 * ends.  It has a label for each state, and takes the symbols from the low bits of the bytes. */
enum { NUM_SYMBOLS = 4 };
uint32_t next_state(uint32_t num_states, uint32_t state, unsigned symbol);
stil_module *build_matcher(uint32_t num_states);

#endif
