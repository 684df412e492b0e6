/* program.h - a `main` that parses the command line, and calls the module's own. */
#ifndef TARGETS_COMMON_PROGRAM_H
#define TARGETS_COMMON_PROGRAM_H

#include "targets/common/backend.h"

/* Gives a module that is a program a `main` as C has it. */
void add_main(backend *b);

#endif
