/* front.h - the front end: from a program's text to a module of the IL `high`. */
#ifndef FRONT_H
#define FRONT_H

#include "../runtime/runtime.h"
#include "../syntax/source.h"

typedef struct {
    const char *file, *text;
    size_t length;
    bool has_doubles, has_long_ints;
    char **constants; /* each is NAME=VALUE, and replaces a constant of the program */
    size_t num_constants;
} compile_job;

/* Adds the functions of `program_code` to the source's module, or else a diagnostic.  The
 * description lasts as long as the source. */
bool translate_program(source *s, const compile_job *job, program_desc *description);

#endif
