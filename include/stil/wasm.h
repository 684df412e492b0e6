/* wasm.h - the stock IL `wasm`, and WebAssembly's binary format.  See doc/wasm.md. */
#ifndef STIL_WASM_H
#define STIL_WASM_H

#include <stdio.h>

#include <stil/builder.h>
#include <stil/module.h>

STIL_BEGIN_API

/* The IL's descriptor. */
const stil_il *wasm_il(void);

/* Validates a binary and reads it into SSA form, or into locals form if `flags` has
 * STIL_KEEP_LOCALS.  The rest, and the result, are as for stil_read_text.  If it leaves out custom
 * sections, the module's annotation "dropped" names them. */
stil_module *stil_read_wasm(const char *name, const void *bytes, size_t length, unsigned flags,
                            const stil_module_options *options);

/* Writes a module of `wasm`, or of any IL that lowers to `base`, as stil_print_c does.  The
 * latter gets a stack of 1 MiB, or of as many bytes as the module's annotation "stack_size" says.
 * `flags` is 0. */
bool stil_print_wasm(FILE *file, stil_module *module, unsigned flags);

STIL_END_API
#endif
