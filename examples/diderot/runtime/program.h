/* program.h - how a compiled program is handed to its runtime.
 *
 * The runtime keeps the strands and the files, and calls the program's methods.  It does not use
 * stil, so it also serves a program that has been written out as C.
 */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- What the compiler says of a program ---- */

typedef enum { SCALAR_BOOL, SCALAR_I32, SCALAR_I64, SCALAR_F32, SCALAR_F64, SCALAR_TEXT } scalar;

/* For an image or a dynamic sequence, what is given is the name of a file. */
typedef struct {
    const char *name, *type;
    const char *help, *fallback; /* either may be NULL */
    scalar scalar;
    int count;
} input_desc;

typedef struct {
    const char *name;
    size_t offset; /* in a strand */
    scalar scalar;
    int count, rank; /* of the value, or of each item; the rank of a fixed sequence is -1 */
    bool is_dynamic;
} output_desc;

typedef struct {
    input_desc *inputs;
    output_desc *outputs;
    int num_inputs, num_outputs;
    scalar real;
    size_t strand_size, pos_offset;
    int pos_axes;          /* 0, unless strands ask for their neighbours */
    bool keeps_step;       /* otherwise no strand can tell whether it runs ahead of the others */
    bool is_single_thread; /* unless its options say otherwise */
} program_desc;

typedef enum { ACTIVE, STABLE, DEAD } strand_status;

/* Runs for up to so many steps, and returns how many it has taken. */
typedef int64_t method(void *strand, void *status, int64_t steps);

typedef struct {
    void (*set_up)(void), (*global_start)(void), (*global_update)(void);
    method *initialize, *start, *update, *stabilize;
    void (*share_tasks)(
        int64_t count); /* calls run_task for each number below it, on any threads */
} program_code;

/* ---- What a program's `main` calls ---- */

/* Returns the number of threads that are asked for, or 0 for all.  Exits after --help or a mistake.
 */
int read_options(const program_desc *program, int argc, char **argv);

/* Runs the program and writes its outputs.  Exits if that fails. */
void run_program(const program_code *code);

/* Call this after a trap, to show what was printed before it. */
void abandon_run(void);

/* The trap for an index that a sequence lacks.  It is the first that stil leaves to its users. */
enum { TRAP_BAD_INDEX = 256 };
#define BAD_INDEX_MESSAGE "the sequence has no item at this index"

double seconds_now(void);

#endif
