/* reader.h - the reader of Bril.  It parses the whole program, and then builds each function with
 * the goto builder, a local for each Bril variable.  It stops at the first error. */
#ifndef BUILDERS_READERS_BRIL_READER_H
#define BUILDERS_READERS_BRIL_READER_H

#include "builders/readers/input.h"
#include "il/module/layout.h"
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

/* ---- Tokens (lexer.c) ---- */

/* The next character that is neither space nor in a comment. */
char bril_peek(input *in);
bool bril_accept(input *in, char c);
bool bril_expect(input *in, char c);

/* A name after `sigil`, or with none if that is 0.  It is empty if no such name comes next. */
span bril_name(input *in, char sigil);

/* These report what is wrong, and return NULL or false. */
const stil_type *bril_type(input *in);

/* Reads a constant of `*type`, or sets that by its looks if it is NULL.  A char fits in the value.
 */
bool bril_constant(input *in, const stil_type **type, stil_value *bits);

/* A type as Bril spells it. */
typedef struct {
    char text[5 * MAX_TYPE_DEPTH + 8];
} bril_spelling;

bril_spelling bril_spell(const stil_type *type);

#endif
