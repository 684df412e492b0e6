/* c_text.h - reading the C that tables hold as text: meanings and preludes. */
#ifndef TARGETS_COMMON_C_TEXT_H
#define TARGETS_COMMON_C_TEXT_H

#include <stil/table.h>

#include "il/support/map.h"

typedef struct {
    span text;
    bool is_word;
} token;

/* The token at `*at`, which moves past it; its text is empty at the end. */
token next_token(const char **at);

/* Whether the token is one of these punctuation marks. */
bool is_mark(token t, const char *marks);

/* One declaration of a prelude. */
typedef struct {
    const char *start, *end;
    span function; /* its name, if it defines one */
} declaration;

declaration next_declaration(const char **at);

/* Whether an operator's C uses an operand or an attribute of this name. */
bool mentions(const stil_op_desc *op, const char *name);

bool has_c_meaning(const stil_op_desc *op);

/* Adds the words of a text, which may be NULL, but for the operands and attributes of `op`. */
void add_words(heap *h, map *words, const char *text, const stil_op_desc *op);

/* What the C of an IL's own tables does with a word.  Each says more than the one before. */
typedef enum {
    WORD_APPEARS, /* so no name in the same file may hide it */
    WORD_LINKED,  /* a function or a variable that the linker finds */
    WORD_DEFINED  /* one that the file itself has */
} word_use;

/* Adds the words that the C of an IL's own tables declares or relies on, each with its word_use. */
void add_table_words(heap *h, map *words, const stil_il *il);

#endif
