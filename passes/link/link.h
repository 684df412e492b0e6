/* link.h - copying symbols from one module to another. */
#ifndef PASSES_LINK_LINK_H
#define PASSES_LINK_LINK_H

#include <stil/core.h>

/* A new module that exports the function, and has only what that needs.  It has diagnostics, or is
 * NULL, if that fails. */
stil_module *extract_func(stil_func *func);

#endif
