/* scripts.h - random programs that are written at once as builder calls and as JavaScript. */
#ifndef TESTS_SCRIPTS_H
#define TESTS_SCRIPTS_H

#include "tests/support/support.h"

stil_module *new_script_module(void);

/* Gives such a module an exported function @script_SEED for each seed.  It takes three i64s, gives
 * one, and logs by the import @emit.  The file gets a JavaScript function of the same name. */
void write_scripts(stil_module *m, uint64_t first_seed, uint64_t count, unsigned flags,
                   FILE *javascript);

#endif
