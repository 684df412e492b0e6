/* module.h - the life of a module, and its sources. */
#ifndef IL_MODULE_MODULE_H
#define IL_MODULE_MODULE_H

#include "il/module/layout.h"

/* For a module that is made from this one. */
stil_module_options options_of(const stil_module *m);

/* Gives `m` the IL and the symbols of `fresh`, which it then owns.  Its old symbols are erased. */
void replace_contents(stil_module *m, stil_module *fresh);

#endif
