/* run.h - the interpreter, which runs any IL whose operators have a meaning.
 *
 * Make a program of a module once.  Any number of threads may then run it, each in a context of
 * its own, which holds the globals, the data objects and the stack.  Release the contexts before
 * their program, and that before its module.
 *
 * A program's pointers are addresses in its context.  Every access through one is checked against
 * the object that the pointer came from.
 */
#ifndef STIL_RUN_H
#define STIL_RUN_H

#include <stdio.h>

#include <stil/table.h>

STIL_BEGIN_API

typedef struct stil_program stil_program;

/* Verifies and translates a module; NULL if it has diagnostics.  Later edits do not show. */
stil_program *stil_new_program(stil_module *module);
void stil_program_release(stil_program *program);

/* Zero is the default of every field. */
typedef struct {
    uint64_t max_steps;     /* for each call from the host; no limit by default */
    size_t max_stack_bytes; /* frames and stack slots; 256 MiB by default */
    size_t max_bytes;       /* all of the context's memory; 4 GiB by default */
    FILE *output;           /* where operators print; stdout by default */
    uint64_t reserved[6];
} stil_context_options;

/* `options` may be NULL.  Returns NULL if memory has run out, or if their `reserved` is not zero.
 */
stil_context *stil_new_context(const stil_program *program, const stil_context_options *options);
void stil_context_release(stil_context *context);

/* ---- Running ---- */

typedef enum { STIL_RETURNED, STIL_STABILIZED, STIL_DIED, STIL_TRAPPED } stil_status;

/* Calls a function with one value for each parameter.  `results` has room for each result; their
 * `bytes` last until the context next runs.  After a trap, the context can run again. */
stil_status stil_run(stil_context *context, const stil_func *func, const stil_value *args,
                     size_t num_args, stil_value *results);

/* Ends the program, with the checks that its IL makes then, such as for leaks.  False is a trap. */
bool stil_run_exit_checks(stil_context *context);

/* Only the library makes one. */
typedef struct stil_trap_report {
    stil_trap_code code;
    const char *message;
    stil_pos position;
    const stil_func *func; /* NULL if none was running */
} stil_trap_report;

/* Why the context last trapped.  For poison, that there is nothing to run. */
const stil_trap_report *stil_last_trap(const stil_context *context);

/* The assignments and conditional branches run so far.  Phis and literals do not count. */
uint64_t stil_steps_run(const stil_context *context);

/* ---- What the host supplies ---- */

/* An imported function.  It returns STIL_NO_TRAP or a code, and may call stil_run.  For an imported
 * method, `results` has one more value: its stil_status, as an i32. */
typedef stil_trap_code (*stil_host_func)(stil_context *context, void *user, const stil_value *args,
                                         stil_value *results);

/* These fail if the module imports no such symbol.  Using one that is not supplied is a trap. */
bool stil_supply_func(stil_context *context, const char *name, stil_host_func func, void *user);
bool stil_supply_data(stil_context *context, const char *name, void *bytes);

/* Globals, imported ones too, which start as zero bytes.  These fail if there is no such global. */
bool stil_read_global(stil_context *context, const stil_global *global, stil_value *value);
bool stil_write_global(stil_context *context, const stil_global *global, stil_value value);

/* Lets the program touch host memory, and returns the address that it knows the memory by: with
 * 64-bit pointers, the host's own.  Returns 0 if the range overlaps another or does not fit. */
uint64_t stil_allow_memory(stil_context *context, void *bytes, size_t size, bool writable);

/* Takes back the range that starts at `address`. */
bool stil_revoke_memory(stil_context *context, uint64_t address);

/* ---- For evaluators and imported functions ---- */

/* Words the trap that is about to be returned, and returns `code`. */
stil_trap_code stil_fail(stil_context *context, stil_trap_code code, const char *format, ...)
    STIL_PRINTF(3, 4);

/* The host's pointer to `size` bytes of the program's memory.  After NULL, the caller returns
 * STIL_TRAP_BAD_ACCESS, which has been worded.  If the address is an operand or an argument, the
 * bytes must be in the object that it came from. */
void *stil_access(stil_context *context, uint64_t address, size_t size, bool writing);

/* The address of a data object or function, or 0. */
uint64_t stil_address_of(stil_context *context, const stil_node *symbol);

/* The address of new zeroed memory that lasts until the running function returns.  After 0, the
 * caller returns STIL_TRAP_STACK_OVERFLOW. */
uint64_t stil_stack_slot(stil_context *context, size_t size, size_t alignment);

/* Zeroed host memory that counts against the context's limit and goes with the context. */
void *stil_context_alloc(stil_context *context, size_t size);
void stil_context_free(stil_context *context, void *bytes);

/* Hands memory from stil_context_alloc over to the context, which frees it once no value of the
 * program holds the number that this returns.  After 0, it has been freed, and memory has run out.
 * The second call finds it again; NULL if the number is none of those. */
uint64_t stil_context_collect(stil_context *context, void *bytes, size_t size);
void *stil_context_object(stil_context *context, uint64_t number, size_t *size);

/* Runs the body that is attribute `attr` of the operation, with a value for each of its own
 * parameters.  Returns STIL_NO_TRAP, or the code for the evaluator to return. */
stil_trap_code stil_run_body(const stil_eval *eval, size_t attr, const stil_value *args,
                             stil_value *results);

/* Where operators print. */
FILE *stil_context_output(const stil_context *context);

/* The pointer width of the module that is running. */
unsigned stil_context_pointer_bits(const stil_context *context);

/* The position of the operation that is running. */
stil_pos stil_context_position(const stil_context *context);

/* State that an IL keeps for each context, such as a heap.  The address of this is its key.  Zero
 * is the default of every field. */
typedef struct {
    size_t size;
    /* May be NULL.  stil_run_exit_checks calls it; it may say where the fault began. */
    stil_trap_code (*at_exit)(stil_context *context, void *state, stil_pos *position);
    uint64_t reserved[6];
} stil_state_desc;

/* The context's instance of the state, which starts as zero bytes; NULL if memory has run out, or
 * if `reserved` is not zero. */
void *stil_context_state(stil_context *context, const stil_state_desc *desc);

STIL_END_API
#endif
