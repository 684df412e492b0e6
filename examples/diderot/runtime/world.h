/* world.h - what the files of the runtime share. */
#ifndef WORLD_H
#define WORLD_H

#include <stdio.h>

#include "files.h"
#include "runtime.h"

/* A list that grows.  It is empty when zeroed. */
typedef struct {
    char *bytes;
    size_t size, room;
} pile;

/* Adds so many zeroed bytes, and returns them. */
void *add_to_pile(pile *p, size_t size);
void free_pile(pile *p);

size_t size_of_scalar(scalar s);
double real_at(const void *reals, size_t index);

/* ---- options.c ---- */

typedef struct {
    const program_desc *program;
    int64_t step_limit, snapshot_period, threads; /* 0 for none */
    bool is_verbose, shows_time;
    const char *print_path;
    const char **output_paths, **snapshot_prefixes; /* for each output; NULL for the default */
} run_options;

extern run_options options;

/* ---- world.c ---- */

/* The strands lie side by side, in the order of their birth. */
typedef struct {
    pile strands, statuses; /* a status is a byte */
    pile grid;              /* the size_t of each axis, the slowest first; empty for a collection */
    pile lasting;           /* the buffers of `set_up`, whose images may be needed to the end */
} world_state;

extern world_state world;

static inline size_t count_all(void)
{
    return world.statuses.size;
}

static inline char *strand_at(size_t index)
{
    return world.strands.bytes + index * options.program->strand_size;
}

/* ---- tasks.c ---- */

/* One thread's share of a phase.  What its strands print and create waits here, so that neither
 * depends on the number of threads. */
typedef struct {
    size_t first, end;
    pile printed, newborn;
    pile temporary, replaced; /* buffers to let go of: after this method, and after this step */
    int64_t most_steps;
    bool is_done;
} task;

/* That of the main thread, if no phase is running. */
task *current_task(void);

typedef enum { INITIALIZE, START, UPDATE, STABILIZE } phase_kind;

/* Runs a method of each active strand from `first` on.  Returns the most steps that any took.  Any
 * newborn are left with the current task. */
int64_t run_phase(const program_code *code, phase_kind kind, size_t first, int64_t steps);

/* ---- console.c ---- */

void open_console(void);
void close_console(void);
void write_to_console(const char *bytes, size_t size);

/* On a terminal, once the run has taken a while. */
void show_progress(int64_t step, size_t done, size_t total);
bool is_long_since(double time); /* never without a terminal */

/* ---- sequences.c, neighbours.c, reading.c and writing.c ---- */

buffer *new_buffer(int64_t length, int64_t item_size);
void release_buffers(pile *buffers);

/* Notes how all strands are now, for find_neighbours. */
void survey_strands(void);

int teem_type(scalar s);

/* Gives up with Teem's reason. */
_Noreturn void give_up_on(const char *verb, const char *path);

/* The snapshot after so many steps, or for -1 the final outputs. */
void write_outputs(int64_t snapshot);

#endif
