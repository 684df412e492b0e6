/* code.h - compiled code, and the state of the work that makes it. */
#ifndef RUN_ENGINES_CODE_H
#define RUN_ENGINES_CODE_H

#include <stil/engine.h>

#include "run/engines/blocks.h"
#include "targets/common/backend.h"
#include "targets/native/processor.h"

/* What large frames are taken from and given back to. */
#define NEW_FRAME_IMPORT "stil.new_frame"
#define FREE_FRAME_IMPORT "stil.free_frame"

/* A place where the code can trap. */
typedef struct {
    uint32_t offset; /* of the first instruction that it stands for, in native code */
    stil_pos position;
} trap_site;

struct stil_code {
    heap heap;
    pool pool;
    map exports;
    VEC(trap_site) sites;
    lowering_residue residue;

    atomic_bool is_stopped;
    uint64_t max_laps;
    uint32_t threads;
    void (*on_trap)(const stil_trap_info *trap, void *user);
    void *user;

    /* What an engine has made. */
    uint8_t *pages;
    size_t pages_size;
    struct debugger_entry *shown_to_gdb;
    void *library;
    struct interpreted *interpreted;

    pthread_mutex_t lock; /* guards what follows */
    held_block *blocks;   /* what the code has allocated */
    bool collects;        /* and so those may hold pointers to the collector's memory */
    struct evaluation *evaluation;
};

typedef struct {
    stil_code *code;
    const stil_engine_options *options;
    backend b; /* of which only the modules, the heap, the layouts and `exports_all` are set */
    VEC(uintptr_t)
    addresses;   /* by the id of a symbol: first those of imports, and then of exports too */
    map sources; /* the code's copies, by the address of the original */
    machine_trial trial;
} engine_job;

/* stil_compile, with what tests ask of the native back end. */
stil_code *compile_on_trial(stil_module *module, const stil_engine_options *options,
                            machine_trial trial);

static inline bool is_export(const engine_job *job, const symbol *s)
{
    return s->kind == NODE_FUNC && job->b.exports_all
               ? is_own_func(s)
               : s->linkage == STIL_EXPORTED && s->kind != NODE_ITEM;
}

static inline bool is_stoppable(const engine_job *job)
{
    return (job->options->flags & STIL_STOPPABLE) || job->options->max_laps;
}

/* ---- sites.c ---- */

/* Gives the site's number. */
uint32_t add_site(engine_job *job, uint32_t offset, stil_pos position);

/* The site of a call in native code. */
uint32_t site_before(const stil_code *code, const void *return_address);

/* ---- imports.c ---- */

/* Fills in the addresses of imports.  What a lowering has asked for comes from services.c. */
bool resolve_imports(engine_job *job);

/* Makes room among the addresses, and sets that of a symbol. */
void set_address(engine_job *job, const symbol *s, uintptr_t address);

/* The import of a function of the library, which is added if need be. */
stil_func *import_service(engine_job *job, const char *name, const stil_type *type,
                          stil_c_func service);

/* ---- checks.c ---- */

/* Native code checks the stack and the fuel by itself.  For the others, this adds calls of the
 * imports that it is given, unless they are NULL.  Each is passed the number of a site. */
void add_checks(engine_job *job, stil_func *check_stack, stil_func *burn_fuel);

/* ---- The engines.  Each fills in the addresses of exports. ---- */

bool can_run_native_code(void);
bool load_native_code(engine_job *job);
void release_native_code(stil_code *code);

bool load_with_cc(engine_job *job);
void release_library(stil_code *code);

bool load_interpreted(engine_job *job);
void release_interpreted(stil_code *code);

#endif
