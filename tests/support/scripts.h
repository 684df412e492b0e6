/* scripts.h - random programs that are written at once as builder calls and as JavaScript. */
#ifndef TESTS_SCRIPTS_H
#define TESTS_SCRIPTS_H

#include "tests/support/support.h"

/* A module with an exported function @script_SEED for each seed.  It takes three i64s, gives one,
 * and logs by the import @emit.  The file gets a JavaScript function of the same name. */
stil_module *write_scripts(uint64_t first_seed, uint64_t count, unsigned flags, FILE *javascript);

#endif
