/* engine.h - compiling a module into the host's process, and calling it as C.
 *
 *     stil_code *code = stil_compile(module, NULL);
 *     double (*area)(double) = (double (*)(double))stil_code_func(code, "area");
 *     printf("%g\n", area(2));
 *     stil_code_release(code);
 *
 * Functions have the signatures of the module's C header, and take the host's pointers as they are.
 * Any number of threads may call them at once.  doc/engines.md has more.
 */
#ifndef STIL_ENGINE_H
#define STIL_ENGINE_H

#include <stil/core.h>

STIL_BEGIN_API

/* It owns its functions and their data, and needs the module no longer. */
typedef struct stil_code stil_code;

/* Any C function.  Cast it to its own type to call it. */
typedef void (*stil_c_func)(void);

typedef enum {
    STIL_ENGINE_NATIVE,      /* stil's own machine code */
    STIL_ENGINE_INTERPRETER, /* slow, and checks each access to the code's own memory */
    STIL_ENGINE_CC           /* the system's C compiler */
} stil_engine;

/* What the host has for an import: a function, or the place of a global or a data object. */
typedef struct {
    const char *name;
    stil_c_func func;
    void *data;
} stil_import;

typedef struct {
    stil_trap_code code;
    stil_pos position; /* its source lasts as long as the code that has trapped */
    char message[240];
} stil_trap_info;

enum {
    STIL_STOPPABLE = 1 << 0,      /* loops and calls heed stil_set_stopped */
    STIL_NAMES_FOR_PERF = 1 << 1, /* native code is listed in /tmp/perf-PID.map */
    STIL_NAMES_FOR_GDB = 1 << 2   /* gdb is told its names, its lines and how to unwind it */
};

/* Zero is the default of every field. */
typedef struct {
    stil_engine engine;
    unsigned flags;
    const stil_import *imports; /* those that the module lacks are ignored; libm needs none */
    size_t num_imports;
    uint64_t max_laps;     /* of loops and calls within one guard; no limit by default */
    const char *cpu;       /* as for an object; by default the host's */
    const char *const *cc; /* the C compiler's command, ended by NULL; by default "cc", "-O2" */
    /* For a trap outside any guard.  It must not return. */
    void (*on_trap)(const stil_trap_info *trap, void *user);
    void *user;
    size_t threads; /* that share what is [parallel]; by default, one for each processor */
    uint64_t reserved[5];
} stil_engine_options;

/* Leaves the module as it is, unless it fails: the module then has the diagnostics.  `options` may
 * be NULL. */
stil_code *stil_compile(stil_module *module, const stil_engine_options *options);

/* The same for one function, which counts as exported, and what it needs.  Other functions of the
 * module need not have their bodies yet. */
stil_code *stil_compile_func(stil_func *func, const stil_engine_options *options);

/* Nothing may be running it. */
void stil_code_release(stil_code *code);

/* Frees what a function has got by stil_emit_malloc and returned, such as the owner of an array.
 * Call it on the same thread, and in no guard that has begun since.  It takes NULL. */
void stil_code_free(stil_code *code, void *memory);

/* An exported function, or NULL.  In a module that exports no function, all count as exported. */
stil_c_func stil_code_func(const stil_code *code, const char *name);

/* An exported global or data object, or NULL if there is none of at least `size` bytes. */
void *stil_code_data(const stil_code *code, const char *name, size_t size);

/* ---- Traps ---- */

/* Calls `body`, which may call any code any number of times.  A trap ends it at once, as longjmp
 * would.  Returns the trap's code, or STIL_NO_TRAP.  `trap` may be NULL.  Guards may be nested. */
stil_trap_code stil_guard(void (*body)(void *user), void *user, stil_trap_info *trap);

/* For an imported function: traps, with a message if `format` is not NULL. */
void stil_raise(stil_trap_code code, const char *format, ...) STIL_PRINTF(2, 3)
    __attribute__((__noreturn__));

/* While this is set, code that is STIL_STOPPABLE soon traps with STIL_TRAP_STEP_LIMIT.  Any thread
 * may set it, as may a signal handler. */
void stil_set_stopped(stil_code *code, bool is_stopped);

STIL_END_API
#endif
