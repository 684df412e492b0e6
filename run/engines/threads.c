/* threads.c - sharing the calls of a task among threads, which last as long as those calls.
 *
 * Calls are taken in their order.  So if some trap, the first of them has been made, and its trap
 * is the one that a single thread would have met.
 */
#define _GNU_SOURCE /* NOLINT: for sched_getaffinity */
#include "run/engines/threads.h"

#include <sched.h>

#include "il/support/workers.h"
#include "run/engines/guard.h"

typedef struct {
    void (*task)(void *record, int64_t number);
    void *record;
    int64_t count;
    _Atomic int64_t next;
    pthread_mutex_t lock; /* guards what follows */
    int64_t first_trapped;
    stil_trap_info trap;
} shared_calls;

typedef struct {
    shared_calls *all;
    int64_t number;
} worker;

/* Calls within a task are not shared again. */
static _Thread_local bool is_working;

static void make_calls(void *user)
{
    worker *w = user;
    while ((w->number = w->all->next++) < w->all->count)
        w->all->task(w->all->record, w->number);
}

static void *work(void *user)
{
    shared_calls *all = user;
    worker w = {all, 0};
    stil_trap_info trap;
    is_working = true;
    if (stil_guard(make_calls, &w, &trap)) {
        all->next = all->count;
        pthread_mutex_lock(&all->lock);
        if (w.number < all->first_trapped) {
            all->first_trapped = w.number;
            all->trap = trap;
        }
        pthread_mutex_unlock(&all->lock);
    }
    is_working = false;
    return NULL;
}

static int64_t count_threads(const stil_code *code)
{
    cpu_set_t usable;
    const int64_t wanted = code->threads ? (int64_t)code->threads
                           : sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable)
                                                                               : 1;
    return wanted < MAX_THREADS ? wanted : MAX_THREADS;
}

void serve_sharing(stil_code *code, void (*task)(void *record, int64_t number), void *record,
                   int64_t count)
{
    /* A limit on laps is for one thread to count. */
    const int64_t threads = is_working || code->max_laps || count < 2 ? 1 : count_threads(code);
    shared_calls all = {task, record, count, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .first_trapped = count};
    if (threads == 1) {
        make_calls(&(worker){&all, 0});
        return;
    }
    pthread_t others[MAX_THREADS];
    int64_t started = 0;
    while (started + 1 < threads && started + 1 < count &&
           pthread_create(&others[started], NULL, work, &all) == 0)
        started++;
    work(&all);
    while (started > 0)
        pthread_join(others[--started], NULL);
    if (all.first_trapped < count)
        deliver_trap(code, all.trap.code, all.trap.message, all.trap.position);
}
