/* c_words.h - the names that emitted C must leave alone. */
#ifndef TARGETS_COMMON_C_WORDS_H
#define TARGETS_COMMON_C_WORDS_H

#include "il/module/layout.h"

extern const char iso_functions[], unasked_functions[], collector_functions[];
extern const char c_keywords[], reserved_words[];

bool is_among_words(const char *words, const char *word);

/* For an import of a common function of libc at the type that libc gives it, that type in letters,
 * which end in a dot if it is variadic.  Otherwise NULL. */
const char *libc_prototype(const symbol *s);

/* For a variadic import, the number of parameters that stand before its dots; otherwise 0. */
size_t num_fixed_params(const symbol *s);

/* Annotates `to` as variadic if `import` is, so that it stays so under any name. */
void pass_on_dots(const symbol *import, stil_node *to);

#endif
