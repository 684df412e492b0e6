/* reader.h - the reader of Bril.  It parses the whole program, and then builds each function with
 * the goto builder, a local for each Bril variable.  It stops at the first error. */
#ifndef BUILDERS_READERS_BRIL_READER_H
#define BUILDERS_READERS_BRIL_READER_H

#include "builders/readers/bril/lexer.h"
#include "ops/bril/bril.h"

/* An instruction, a label (with no `op`), or a parameter (likewise, before the labels). */
typedef struct {
    stil_pos position;
    span name; /* of the label, or of the variable that is assigned; it may be empty */
    const stil_type *type;
    span op;
    uint32_t first_arg, num_args; /* each still has its sigil, '@' or '.', if it has one */
    stil_value constant;
} instruction;

typedef struct {
    stil_func *func;
    uint32_t first, num_params, end; /* its instructions */
    stil_pos closing;
} function;

typedef struct {
    input in;
    heap *heap;
    VEC(function) functions;
    VEC(instruction) code;
    VEC(span) args;
} program;

bool build_bril(program *p);

#endif
