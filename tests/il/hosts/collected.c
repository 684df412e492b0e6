/* A host that has started the collector itself, and keeps objects of its own there. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <stil/base.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts(#condition), exit(EXIT_FAILURE)))

enum { LARGE = 24 << 20, DIVISOR = 7, MARKERS = 2 };

static unsigned warnings;

/* Numbers that look like pointers into where the heap will grow, which is what makes the collector
 * warn of large blocks. */
static volatile uintptr_t decoys[4096];

/* NOLINTNEXTLINE(readability-non-const-parameter): the collector's type. */
static void count_warning(char *format, GC_word argument)
{
    (void)format, (void)argument;
    warnings++;
}

static void *compile(void *unused)
{
    stil_module *m = stil_new_module(base_il(), &(stil_module_options){.threads = 4});
    const stil_type *i64 = STIL_I64;
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        base_func f = base_new_func(m, name, stil_func_type(m, &i64, 1, &i64, 1));
        base_builder b = base_build(f, 0);
        base_return(b, base_op_add_i64(b, base_param(f, 0), base_i64(b, 0)));
        base_finish(b);
    }
    char *zeros = calloc(LARGE, 1);
    stil_new_data(m, "large", zeros, LARGE, 1, true);
    free(zeros);
    if (GC_thread_is_registered())
        GC_gcollect();
    REQUIRE(stil_optimize(m, NULL));
    stil_module_release(m);
    return unused;
}

/* stil must leave it to the host to unregister this thread. */
static void *compile_while_registered(void *unused)
{
    struct GC_stack_base stack;
    REQUIRE(GC_get_stack_base(&stack) == GC_SUCCESS && GC_register_my_thread(&stack) == GC_SUCCESS);
    compile(NULL);
    REQUIRE(GC_thread_is_registered() && GC_unregister_my_thread() == GC_SUCCESS);
    return unused;
}

static void on_a_thread(void *(*body)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(void)
{
    GC_set_markers_count(MARKERS);
    GC_set_free_space_divisor(DIVISOR);
    GC_INIT();
    GC_set_warn_proc(count_warning);
    const GC_oom_func on_no_memory = GC_get_oom_fn();
    const int interior = GC_get_all_interior_pointers(), suspend = GC_get_suspend_signal();
    const char *own = GC_STRDUP("the host's");
    const size_t count = sizeof decoys / sizeof *decoys;
    for (size_t i = 0; i < count; i++)
        decoys[i] = (uintptr_t)own + (i - count / 2) * (1 << 18);

    for (int round = 0; round < 3; round++) {
        compile(NULL);
        on_a_thread(compile);
        on_a_thread(compile_while_registered);
    }
    GC_gcollect();

    REQUIRE(GC_get_warn_proc() == count_warning && warnings == 0);
    REQUIRE(GC_get_free_space_divisor() == DIVISOR && GC_get_parallel() == MARKERS - 1);
    REQUIRE(GC_get_oom_fn() == on_no_memory && GC_get_all_interior_pointers() == interior);
    REQUIRE(GC_get_suspend_signal() == suspend && !GC_is_disabled() && !GC_is_incremental_mode());
    REQUIRE(!GC_get_finalize_on_demand());
    REQUIRE(GC_get_heap_size() - GC_get_free_bytes() < LARGE);
    puts(own);
}
