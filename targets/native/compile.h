/* compile.h - a module's functions as machine code, which an object file or an engine then takes.
 */
#ifndef TARGETS_NATIVE_COMPILE_H
#define TARGETS_NATIVE_COMPILE_H

#include "targets/native/assemble.h"

typedef struct {
    heap heap;
    pool pool;
    compiled_func *funcs; /* in the module's order */
    uint32_t num_funcs;
    uint32_t size; /* of all, with the gaps that align them */
} machine_code;

/* NULL if this machine can run no code of stil's. */
const processor *host_processor(void);

/* Sets the job's `processor` and `features`.  `target` and `cpu` may be NULL for the defaults,
 * which are the host's for an engine.  Otherwise the module may name a target.  What cannot be done
 * is a diagnostic of `log`. */
bool choose_processor(machine_job *job, stil_module *log, const char *target, const char *cpu);

/* Whether the back end takes a module that verifies as it is, with no lowering. */
bool is_ready_for_machine(const stil_module *m, uint64_t most_in_slots);

/* Failures are diagnostics of the job's module.  The code must be released either way. */
bool compile_module(machine_job *job, machine_code *code);
void release_machine_code(machine_code *code);

/* Copies the functions to their offsets.  Nothing that a note stands for is filled in. */
void copy_code(const machine_job *job, const machine_code *code, uint8_t *to);

#endif
