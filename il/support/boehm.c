/* boehm.c - the one file that talks to the Boehm collector.
 *
 * Chunks are pointer-free and uncollectable: the collector neither scans them nor takes them, so a
 * handle is good wherever its user keeps it.  A collection would gain stil nothing, and would read
 * every stack and all static data of the host.  So stil never lets one start.  Then it need not
 * register threads either, and a collection of the host's neither stops them nor reads their
 * stacks.  Only running code that makes closures is a true user of the collector.
 */
#define _GNU_SOURCE /* NOLINT: for gettid and dladdr */
#include "il/support/boehm.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc.h>

#include "il/support/chunks.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t join_once = PTHREAD_ONCE_INIT, guard_once = PTHREAD_ONCE_INIT;
static atomic_bool has_joined;
static bool is_permanent;

/* Whether this code is part of the program itself, or of a library that stays, as libstil.so does.
 */
static bool stays_loaded(void)
{
    Dl_info unused;
    struct link_map *own = NULL;
    if (!dladdr1(&lock, &unused, (void **)&own, RTLD_DL_LINKMAP) || !*own->l_name)
        return true;
    for (const ElfW(Dyn) *entry = own->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS_1)
            return entry->d_un.d_val & DF_1_NODELETE;
    return false;
}

/* The collector cannot be shut down, so it must outlive a plug-in that has brought it in. */
__attribute__((constructor)) static void on_loading(void)
{
    is_permanent = stays_loaded();
    Dl_info library;
    if (dladdr(__extension__(void *) GC_init, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* ---- The lock ---- */

void lock_memory(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_memory(void)
{
    pthread_mutex_unlock(&lock);
}

static _Thread_local unsigned guards; /* guard_forks may have run twice */

static void before_fork(void)
{
    if (guards++ == 0)
        lock_memory();
}

static void after_fork(void)
{
    if (--guards == 0)
        unlock_memory();
}

/* A plug-in goes without: it could be unloaded while another thread's fork runs its handlers. */
static void guard_forks(void)
{
    if (is_permanent)
        pthread_atfork(before_fork, after_fork, after_fork);
}

/* ---- Starting ---- */

/* The highest real-time signal below this one that has no handler. */
static int free_signal_below(int number)
{
    struct sigaction action;
    while (--number > SIGRTMIN && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_DFL)
        continue;
    return number;
}

/* As GC_INIT would, so that a host which calls that later finds the collector fit for use. */
static void start_collector(void)
{
    /* It handles two signals, whether it ever sends them or not.  Its own choices have a meaning:
     * SIGXCPU is how `ulimit -t` ends a process.  valgrind keeps SIGRTMAX. */
    if (GC_get_thr_restart_signal() == SIGXCPU) {
        GC_set_suspend_signal(free_signal_below(SIGRTMAX));
        GC_set_thr_restart_signal(free_signal_below(GC_get_suspend_signal()));
    }
    /* After a fork, the main thread may have the stack of another. */
    struct GC_stack_base stack;
    if (GC_get_stack_base(&stack) == GC_SUCCESS)
        GC_set_stackbottom(NULL, &stack);
    GC_set_markers_count(1);
    GC_set_handle_fork(1);
    GC_set_dont_precollect(1);
    GC_disable();
    GC_INIT();
    GC_enable();
}

static void join_collector(void)
{
    if (!GC_is_init_called())
        start_collector();
    GC_allow_register_threads(); /* without which it takes no locks */
    /* A fork runs later handlers first, and must take our lock before the collector's. */
    guard_forks();
    has_joined = true;
}

/* The collector takes the thread that starts it for the main one.  If that were another, a host
 * that turned to the collector later would abort in its first collection.  And until it has been
 * told of threads, only one that it knows may call it. */
void prepare_memory(bool wants_collector)
{
    if (has_joined)
        return;
    if (wants_collector && (GC_is_init_called() ? GC_thread_is_registered() : gettid() == getpid()))
        pthread_once(&join_once, join_collector);
    else
        pthread_once(&guard_once, guard_forks);
}

/* ---- Chunks ---- */

/* Not from malloc: a leak checker cannot see into the collector's chunks, so it would report one of
 * these as lost whenever only those point at it. */
void *map_chunk(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* Finalizers wait while the collector's setting is not 0.  A plug-in may have a copy of stil with a
 * lock of its own, so each copy adds to the setting and takes away again, under the collector's. */
enum { HOLD = 2 };

static void *hold_finalizers(void *unused)
{
    GC_set_finalize_on_demand(GC_get_finalize_on_demand() + HOLD);
    return unused;
}

static void *release_finalizers(void *unused)
{
    if (GC_get_finalize_on_demand() >= HOLD)
        GC_set_finalize_on_demand(GC_get_finalize_on_demand() - HOLD);
    return unused;
}

void *boehm_alloc(size_t size)
{
    if (!has_joined)
        return map_chunk(size);
    /* Any allocation may collect, run the host's finalizers, and print a warning. */
    const GC_warn_proc warn = GC_get_warn_proc();
    const bool is_silent = warn == GC_ignore_warn_proc; /* perhaps only for another copy's call */
    GC_disable();
    GC_call_with_alloc_lock(hold_finalizers, NULL);
    if (!is_silent)
        GC_set_warn_proc(GC_ignore_warn_proc);
    void *bytes = GC_MALLOC_ATOMIC_UNCOLLECTABLE(size);
    if (!is_silent)
        GC_set_warn_proc(warn);
    GC_call_with_alloc_lock(release_finalizers, NULL);
    GC_enable();
    return bytes;
}

void boehm_free(void *bytes, size_t size)
{
    if (has_joined && GC_is_heap_ptr(bytes))
        GC_FREE(bytes);
    else
        munmap(bytes, size);
}

/* ---- Closures ---- */

const bool has_collector = true;

static pthread_key_t adoption; /* set on each thread that stil has registered */
static bool has_key;

static void make_key(void)
{
    has_key = pthread_key_create(&adoption,
                                 (void (*)(void *))(void (*)(void))GC_unregister_my_thread) == 0;
}

/* The collector aborts if it cannot stop a registered thread, and servers often block signals. */
static bool adopt_thread(void)
{
    static pthread_once_t key_once = PTHREAD_ONCE_INIT;
    pthread_once(&key_once, make_key);
    if (!has_key)
        return false;
    lock_memory();
    const bool starts_it = !GC_is_init_called();
    if (starts_it) {
        start_collector();
        GC_allow_register_threads();
    }
    unlock_memory();
    pthread_once(&join_once, join_collector);
    if (!starts_it && GC_thread_is_registered())
        return true;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, GC_get_suspend_signal());
    sigaddset(&signals, GC_get_thr_restart_signal());
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    struct GC_stack_base stack;
    return pthread_setspecific(adoption, &adoption) == 0 &&
           (starts_it || (GC_get_stack_base(&stack) == GC_SUCCESS &&
                          GC_register_my_thread(&stack) == GC_SUCCESS));
}

void *collected_alloc(size_t size, bool is_root)
{
    static _Thread_local bool is_known;
    if (!is_known && !(is_known = adopt_thread()))
        return NULL;
    return is_root ? GC_MALLOC_UNCOLLECTABLE(size) : GC_MALLOC(size);
}

void free_root(void *bytes)
{
    GC_FREE(bytes);
}
