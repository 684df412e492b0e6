/* lexer.h - the tokens of Bril's text form. */
#ifndef BUILDERS_READERS_BRIL_LEXER_H
#define BUILDERS_READERS_BRIL_LEXER_H

#include "builders/readers/input.h"
#include "il/types/layout.h"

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
