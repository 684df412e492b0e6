/* module.h - the life of a module, and its sources. */
#ifndef IL_MODULE_MODULE_H
#define IL_MODULE_MODULE_H

#include "il/module/layout.h"

/* For a module that is made from this one. */
stil_module_options options_of(const stil_module *m);

/* Zeroed memory that another layer keeps with the module, until it is lowered or released.  The key
 * is the address of one of that layer's constants, which holds the size.  Any thread may ask. */
void *side_table_of(stil_module *m, const size_t *key);

/* Gives `m` the IL and the symbols of `fresh`, which it then owns.  Its old symbols are erased. */
void replace_contents(stil_module *m, stil_module *fresh);

#endif
