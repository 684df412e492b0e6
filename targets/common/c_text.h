/* c_text.h - the words that the C of tables uses, which emitted names must keep clear of. */
#ifndef TARGETS_COMMON_C_TEXT_H
#define TARGETS_COMMON_C_TEXT_H

#include "passes/meanings/tokens.h"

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
