/* collector.c - the one file that talks to the Boehm collector.
 *
 * Chunks are pointer-free and uncollectable: the collector neither scans them nor takes them, so a
 * handle is good wherever its user keeps it, and a collection costs nothing per node.  Nor does
 * it mind false pointers into them, so large ones draw no warning and need no ignore_off_page.
 */
#include "il/collector.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc.h>

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static pthread_key_t registered_key; /* set on the threads that we registered */
static bool started;

static void unregister_thread(void *unused)
{
    (void)unused;
    GC_unregister_my_thread();
}

/* The collector aborts if it cannot stop a registered thread, and servers often block signals. */
static void accept_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, GC_get_suspend_signal());
    sigaddset(&signals, GC_get_thr_restart_signal());
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void start(void)
{
    if (pthread_key_create(&registered_key, unregister_thread) != 0)
        return;
    if (!GC_is_init_called()) {
        /* The collector takes the thread that starts it for the main one, which this may not be. */
        struct GC_stack_base stack;
        if (GC_get_stack_base(&stack) == GC_SUCCESS)
            GC_set_stackbottom(NULL, &stack);
        GC_set_warn_proc(GC_ignore_warn_proc);
        GC_set_markers_count(1);
        GC_set_handle_fork(1);
        GC_INIT();
        accept_signals();
        pthread_setspecific(registered_key, &registered_key);
    }
    GC_allow_register_threads();
    started = true;
}

static bool register_thread(void)
{
    pthread_once(&start_once, start);
    if (!started)
        return false;
    if (pthread_getspecific(registered_key) || GC_thread_is_registered())
        return true;
    struct GC_stack_base stack;
    if (GC_get_stack_base(&stack) != GC_SUCCESS)
        return false;
    accept_signals();
    if (GC_register_my_thread(&stack) == GC_SUCCESS)
        pthread_setspecific(registered_key, &registered_key);
    return true;
}

void *collector_alloc(size_t size)
{
    return register_thread() ? GC_MALLOC_ATOMIC_UNCOLLECTABLE(size) : NULL;
}

void collector_free(void *bytes)
{
    if (register_thread())
        GC_FREE(bytes);
}
