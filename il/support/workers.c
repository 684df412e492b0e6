/* workers.c - threads that take the next job from a shared counter, and end when none is left. */
#include "il/support/workers.h"

#include <signal.h>

/* The signals that are about the thread itself, a profiler's too, and so must reach it. */
static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};

typedef struct {
    heap *heap;
    const jobs *work;
    size_t *order; /* NULL for the jobs' own */
    atomic_size_t next;
} crew;

typedef struct {
    crew *crew;
    unsigned number;
    pthread_t thread;
} worker;

unsigned num_workers(unsigned threads, size_t count)
{
    return count > threads ? threads : count ? (unsigned)count : 1;
}

static void take_jobs(crew *c, unsigned number)
{
    /* Relaxed, so that a race detector does not take the jobs to be in any order. */
    for (size_t turn;
         (turn = atomic_fetch_add_explicit(&c->next, 1, memory_order_relaxed)) < c->work->count;)
        c->work->run(c->order ? c->order[turn] : turn, number, c->work->with);
}

static void *run_worker(void *argument)
{
    const worker *self = argument;
    const jobs *work = self->crew->work;
    heap_spares spares;
    keep_spares(work->heap_of ? work->heap_of(self->number, work->with) : self->crew->heap,
                &spares);
    take_jobs(self->crew, self->number);
    free_spares(&spares);
    return NULL;
}

/* A job that is a good part of one worker's share must not be left for last.  The others keep their
 * order, which is that of their memory. */
static size_t *long_jobs_first(heap *h, const jobs *work, unsigned workers)
{
    size_t *order = heap_zeroed(h, work->count, sizeof *order), total = 0, placed = 0;
    for (size_t job = 0; job < work->count; job++)
        total += work->weigh(job, work->with);
    for (int wants_long = 1; order && wants_long >= 0; wants_long--)
        for (size_t job = 0; job < work->count; job++)
            if ((work->weigh(job, work->with) > total / workers / 64) == wants_long)
                order[placed++] = job;
    return order;
}

void run_jobs(heap *h, unsigned threads, const jobs *work)
{
    unsigned wanted = num_workers(threads, work->count), started = 1;
    crew c = {h, work, wanted > 1 ? long_jobs_first(h, work, wanted) : NULL, 0};
    worker workers[MAX_THREADS];
    for (unsigned i = 0; i < wanted; i++)
        workers[i] = (worker){.crew = &c, .number = i};
    /* A thread starts with the mask of its maker, and the host's handlers are not for stil's. */
    sigset_t all, own;
    sigfillset(&all);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&all, faults[i]);
    if (wanted > 1)
        pthread_sigmask(SIG_BLOCK, &all, &own);
    while (started < wanted &&
           pthread_create(&workers[started].thread, NULL, run_worker, &workers[started]) == 0)
        started++;
    if (wanted > 1)
        pthread_sigmask(SIG_SETMASK, &own, NULL);
    take_jobs(&c, 0);
    while (--started > 0)
        pthread_join(workers[started].thread, NULL);
    heap_free(h, c.order);
}
