/* wasi.h - the system that a WebAssembly command sees: WASI preview 1, with no files and no
 * sockets.
 */
#ifndef CLI_WASM_WASI_H
#define CLI_WASM_WASI_H

#include <stil/engine.h>
#include <stil/wasm.h>

#define WASI_MODULE "wasi_snapshot_preview1"

typedef struct {
    const char *name;
    const char *params; /* `i` for an i32, and `I` for an i64.  All but proc_exit give an i32. */
    stil_c_func func;
} wasi_function;

enum { NUM_WASI_FUNCTIONS = 46 };
extern const wasi_function wasi_functions[NUM_WASI_FUNCTIONS];

/* The functions take no context, so a process runs one command. */
typedef struct {
    const char *name;
    char *const *args; /* those after the name */
    uint32_t num_args;
    stil_wasm_space *(*memory)(void); /* may be NULL */
    bool is_closed[3];
    bool has_exited; /* by a trap that is none */
    uint32_t status;
} wasi_process;

extern wasi_process wasi;

#endif
