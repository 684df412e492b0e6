/* verify.h - verifies a module, skipping functions that are unchanged since they last passed. */
#ifndef IL_VERIFY_VERIFY_H
#define IL_VERIFY_VERIFY_H

#include <stil/core.h>

/* Verifies a function that has a body, unless it `is_sound`.  It suits for_each_body. */
void verify_if_edited(stil_func *f, void *unused);

/* Checks the symbols, and leaves each body to `visit`.  Returns whether all is well. */
bool verify_module(stil_module *m, void (*visit)(stil_func *f, void *unused));

static inline bool ensure_sound(stil_module *m)
{
    return m && verify_module(m, verify_if_edited);
}

#endif
