/* symbol.h - the symbols of a module: globals, data objects, items, and what functions share. */
#ifndef IL_MODULE_SYMBOL_H
#define IL_MODULE_SYMBOL_H

#include "il/module/layout.h"

symbol *find_symbol(stil_module *m, span name);

/* Makes a symbol of `size` bytes that is not in the module yet, and then adds it. */
void *new_symbol(stil_module *m, node_kind kind, size_t size, const char *name);
bool add_symbol(symbol *s);
/* Erases the symbols that are not `kept`, which is indexed by id.  Returns whether there were any.
 */
bool erase_symbols(stil_module *m, const bool *kept);
void rename_symbol(symbol *s, const char *name);

/* `stem`, an underscore and `suffix`, with a number added if a symbol has that name already. */
const char *unused_symbol_name(stil_module *m, const char *stem, const char *suffix);

/* Whether a data object can have this alignment. */
bool is_alignment(uint64_t alignment);

#endif
