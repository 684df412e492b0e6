/* compiler.h - running the C compiler. */
#ifndef RUN_ENGINES_COMPILER_H
#define RUN_ENGINES_COMPILER_H

#include <stdio.h>

#include <stil/core.h>

/* Compiles what `write` writes, and gives the handle of the loaded library.  `command` may be NULL.
 * A failure is a diagnostic of `log`. */
void *compile_library(stil_module *log, const char *const *command,
                      bool (*write)(FILE *file, void *user), void *user);

#endif
