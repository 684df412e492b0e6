/* Living with the Boehm collector. */
#include <pthread.h>
#include <signal.h>

#include "tests/support/programs.h"

/* These are absent when the library is built with GC=none. */
void GC_gcollect(void) __attribute__((weak));
void *GC_malloc(size_t size) __attribute__((weak));
size_t GC_get_gc_no(void) __attribute__((weak));
size_t GC_get_heap_size(void) __attribute__((weak));

static void *first_use(void *module)
{
    *(stil_module **)module =
        read_base("func @f(%p: i64) -> i64 {\n %q = add_i64 %p, 1\n return %q\n}");
    return NULL;
}

/* This must be the first test, so that it is the one that starts the collector. */
TEST(the_first_thread_to_use_the_library_may_exit)
{
    stil_module *m = NULL;
    on_small_stack(first_use, &m);
    assert_int_equal(run_ints(stil_first_func(m), ARGS(1)), 2);
    GC_gcollect();
    assert_int_equal(run_ints(stil_first_func(m), ARGS(2)), 3);
    stil_module_release(m);
}

static void *use_with_signals_blocked(void *barrier)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    stil_module_release(stil_new_module(base_il(), NULL));
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

TEST(a_thread_that_has_blocked_all_signals_can_be_stopped)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, use_with_signals_blocked, &barrier), 0);
    pthread_barrier_wait(&barrier);
    const size_t before = GC_get_gc_no();
    GC_gcollect();
    assert_true(GC_get_gc_no() > before);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&barrier);
}

enum { HANDLES = 20000 };

typedef struct {
    stil_module *module;
    base_builder builder;
    base_var vars[HANDLES];
} hoard;

static void *fill(void *to)
{
    hoard *h = to;
    h->module = stil_new_module(base_il(), NULL);
    base_func f = base_func_from(new_int_func(h->module, "f", 1));
    h->builder = base_build(f, 0);
    for (int i = 0; i < HANDLES; i++) {
        h->vars[i] = base_op_add_i64(h->builder, i ? h->vars[i - 1] : base_param(f, 0),
                                     base_i64(h->builder, i));
        stil_set_name(h->vars[i].raw, "sum");
    }
    return NULL;
}

TEST(handles_kept_only_in_malloc_memory_survive_collections)
{
    /* The thread's stack and registers are gone by the time of the collections. */
    hoard *h = malloc(sizeof *h);
    on_small_stack(fill, h);
    for (int round = 0; round < 4; round++) {
        GC_gcollect();
        for (size_t size = 16; size < 1 << 22; size += size / 8)
            memset(GC_malloc(size), 0xff, size);
    }
    for (int i = 0; i < HANDLES; i++) {
        assert_string_equal(stil_name(h->vars[i].raw), "sum");
        assert_int_equal(base_literal_value(base_args_add_i64(base_def(h->vars[i])).b).i64, i);
    }
    base_return(h->builder, h->vars[HANDLES - 1]);
    assert_true(base_finish(h->builder));
    assert_int_equal(run_ints(stil_first_func(h->module), ARGS(0)), HANDLES / 2 * (HANDLES - 1));
    stil_module_release(h->module);
    free(h);
}

TEST(released_modules_give_their_memory_back)
{
    static random_program p;
    generate_program(&p, 1, false);
    size_t settled = 0;
    for (int i = 0; i < 5000; i++) {
        stil_module_release(build_program(&p, STIL_DEFAULT_UNWRITTEN));
        if (i == 100)
            settled = GC_get_heap_size();
    }
    assert_true(GC_get_heap_size() <= settled + (1 << 20));
}

RUN_TESTS_IF(GC_gcollect, "the library is built with GC=none",
             CASE(the_first_thread_to_use_the_library_may_exit),
             CASE(a_thread_that_has_blocked_all_signals_can_be_stopped),
             CASE(handles_kept_only_in_malloc_memory_survive_collections),
             CASE(released_modules_give_their_memory_back))
