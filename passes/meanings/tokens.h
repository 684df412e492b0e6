/* tokens.h - cutting the C that tables hold into tokens and declarations. */
#ifndef PASSES_MEANINGS_TOKENS_H
#define PASSES_MEANINGS_TOKENS_H

#include <stil/table.h>

#include "il/support/map.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_QUOTED, TOKEN_MARK } token_kind;

typedef struct {
    span text;
    token_kind kind;
} token;

/* The token at `*at`, which moves past it. */
token next_token(const char **at);

/* Whether the token is one of these punctuation marks of one character. */
bool is_mark(token t, const char *marks);

/* One declaration of a prelude. */
typedef struct {
    const char *start, *end;
    span function; /* its name, if it defines one */
} declaration;

declaration next_declaration(const char **at);

/* Whether an operator's C uses an operand or an attribute of this name. */
bool mentions(const stil_op_desc *op, const char *name);

/* Whether the operator has C that says all that it does. */
bool has_c_text(const stil_op_desc *op);

#endif
