/* engines.h - running a module in an engine, beside the interpreter. */
#ifndef TESTS_ENGINES_H
#define TESTS_ENGINES_H

#include "tests/support/programs.h"

/* stil_compile, which must succeed, and whose allocation of registers is checked.  `most_regs` may
 * be 0. */
stil_code *compile_checked(stil_module *module, const stil_engine_options *options,
                           unsigned most_regs);

/* As assert_compiles_alike.  The imports of the options are ignored. */
void assert_engine_agrees(stil_module *module, const int64_t (*args)[3], size_t count,
                          stil_engine_options options, unsigned most_regs);

/* The models that this processor can run, one for each width of vector, and then NULL. */
const char *const *usable_cpus(void);

#endif
