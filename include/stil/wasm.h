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

/* ---- Running a module, which an engine or a back end lowers to `base` ---- */

enum { STIL_WASM_BYTES, STIL_WASM_FUNCREFS, STIL_WASM_EXTERNREFS, STIL_WASM_EXNREFS };

/* A memory or a table, as it is exported and imported.  Sizes count bytes, or elements. */
typedef struct stil_wasm_space {
    uint64_t size;
    void *bytes;          /* they move when it grows */
    int64_t most;         /* or -1 */
    uint64_t unit, holds; /* how many bytes an element has, and one of the kinds above */

    /* Adds zeros at its end, and returns the old size or -1. */
    int64_t (*grow)(struct stil_wasm_space *space, uint64_t more);
    uint64_t capacity; /* for `grow` to use */
} stil_wasm_space;

STIL_END_API
#endif
