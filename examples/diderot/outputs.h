/* outputs.h - the programs that diderotc writes.  Each function says whether all was written. */
#ifndef OUTPUTS_H
#define OUTPUTS_H

#include "front/front.h"

/* The module, and a `main` that hands it to the runtime. */
bool write_c(FILE *file, stil_module *module, const program_desc *description);

/* A program is a copy of diderotc that carries the source, and the options to compile it with.  It
 * compiles those whenever it starts, so it suits the processor that it finds itself on. */
bool write_program(const char *path, char **options, size_t count, const char *text);

/* In such a copy: its options, its text, and then NULL.  In diderotc itself, NULL. */
char **carried_strings(void);

#endif
