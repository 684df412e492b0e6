/* copy.h - a quick copy of a module, for work that must leave the user's as it is. */
#ifndef IL_MODULE_COPY_H
#define IL_MODULE_COPY_H

#include "il/module/layout.h"

/* Whether a module that verifies is in SSA form, and has no code that cannot be reached. */
bool is_plain_ssa(const stil_module *m);

/* Copies such a module.  The copy borrows names, sources and constants, so it must be released
 * first.  It has a diagnostic, or is NULL, if memory has run out. */
stil_module *borrow_copy(stil_module *m);

#endif
