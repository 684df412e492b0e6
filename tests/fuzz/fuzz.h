/* fuzz.h - what the fuzz targets share.  Each is a file that defines LLVMFuzzerTestOneInput. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stil/stil.h>

#include "il/support/heap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ---- checks.c ---- */

/* Their cap on memory keeps each input quick. */
extern const stil_module_options fuzz_options;

const stil_registry *stock_registry(void);

/* A file that keeps nothing. */
FILE *nowhere(void);

/* Shows the fault and two texts, which may be NULL, and aborts, so that the input is kept. */
_Noreturn void found_fault(const char *fault, const char *first, const char *second);

bool is_out_of_memory(const stil_module *module);

/* Whether the module is free of diagnostics.  Any but lack of memory is the fault that is named. */
bool require_ok(const stil_module *module, const char *fault);

/* Requires that two modules print alike, unless memory ran out. */
void require_same_text(const stil_module *a, const stil_module *b, unsigned flags,
                       const char *fault);

/* Prints a module's diagnostics, or puts it through all that a good one must bear; then releases
 * it. */
void exercise(stil_module *module);

/* ---- behaviour.c ---- */

/* Runs the first functions of each, and requires that those of one name do the same. */
void require_same_behaviour(stil_module *before, stil_module *after, const char *fault);

#endif
