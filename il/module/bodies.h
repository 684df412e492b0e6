/* bodies.h - calls a function on each body of a module, on several threads if allowed. */
#ifndef IL_MODULE_BODIES_H
#define IL_MODULE_BODIES_H

#include "il/module/layout.h"

/* A job for each function that has a body, unless memory runs out. */
void for_each_body(stil_module *m, void (*visit)(stil_func *f, void *with), void *with);

#endif
