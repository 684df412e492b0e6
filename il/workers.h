/* workers.h - doing many independent jobs, on as many threads as a module allows. */
#ifndef IL_WORKERS_H
#define IL_WORKERS_H

#include "il/func.h"

typedef struct {
    size_t count;
    void *with;

    /* `worker` is below num_workers, and no two threads have the same.  The caller is number 0. */
    void (*run)(size_t job, unsigned worker, void *with);

    /* Roughly how long a job takes, in any unit.  Long ones start first. */
    size_t (*weigh)(size_t job, void *with);

    /* If set, the heap that a worker mostly allocates from, in place of the module's. */
    heap *(*heap_of)(unsigned worker, void *with);
} jobs;

/* How many threads would share so many jobs; at least one. */
unsigned num_workers(const stil_module *m, size_t count);

/* Runs every job, in no promised order.  A thread that cannot be started leaves more to others. */
void run_jobs(stil_module *m, const jobs *work);

/* A job for each function that has a body, unless memory runs out. */
void for_each_body(stil_module *m, void (*visit)(stil_func *f, void *with), void *with);

#endif
