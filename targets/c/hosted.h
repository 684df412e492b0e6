/* hosted.h - C that an engine compiles and loads, and whose traps say where they are. */
#ifndef TARGETS_C_HOSTED_H
#define TARGETS_C_HOSTED_H

#include <stdio.h>

#include <stil/core.h>

typedef struct {
    /* Stands after the declarations of the symbols.  It defines stil_stop(code, site). */
    const char *links;
    uint32_t (*number_site)(stil_pos position, void *user);
    void *user;
} c_host;

bool print_hosted_c(FILE *file, stil_module *module, const c_host *host);

#endif
