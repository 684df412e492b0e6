/* workers.h - doing many independent jobs, on several threads. */
#ifndef IL_SUPPORT_WORKERS_H
#define IL_SUPPORT_WORKERS_H

#include "il/support/heap.h"

enum { MAX_THREADS = 256 };

typedef struct {
    size_t count;
    void *with;

    /* `worker` is below num_workers, and no two threads have the same.  The caller is number 0. */
    void (*run)(size_t job, unsigned worker, void *with);

    /* Roughly how long a job takes, in any unit.  Long ones start first. */
    size_t (*weigh)(size_t job, void *with);

    /* If set, the heap that a worker mostly allocates from, in place of the common one. */
    heap *(*heap_of)(unsigned worker, void *with);
} jobs;

/* How many threads would share so many jobs; at least one. */
unsigned num_workers(unsigned threads, size_t count);

/* Runs every job, in no promised order.  A thread that cannot be started leaves more to others. */
void run_jobs(heap *h, unsigned threads, const jobs *work);

#endif
