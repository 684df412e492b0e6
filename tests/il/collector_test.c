/* Living with the Boehm collector. */
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/programs.h"

/* These are absent when the library is built with GC=none. */
void GC_gcollect(void) __attribute__((weak));
void *GC_malloc(size_t size) __attribute__((weak));
void *GC_base(void *pointer) __attribute__((weak));
void GC_register_finalizer(void *object, void (*finalize)(void *, void *), void *data,
                           void *old_finalize, void *old_data) __attribute__((weak));
int GC_invoke_finalizers(void) __attribute__((weak));
void GC_set_finalize_on_demand(int value) __attribute__((weak));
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
    stil_data *large = stil_new_data(m, "large", (char[1 << 20]){1}, 1 << 20, 1, true);
    assert_non_null(GC_base((void *)stil_data_bytes(large)));
    assert_int_equal(GC_get_gc_no(), 0);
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

TEST(a_thread_that_has_blocked_all_signals_holds_no_collection_up)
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

static void collect(const stil_pass_report *report, void *unused)
{
    (void)report, (void)unused;
    GC_gcollect();
    for (size_t size = 16; size < 1 << 18; size *= 2)
        memset(GC_malloc(size), 0xff, size);
}

TEST(the_host_may_collect_between_passes)
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(10); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
        stil_optimize(m, &(stil_pipeline_options){.observe = collect});
        assert_behaves_as(m, &p, seed);
        stil_module_release(m);
    }
}

static void count(void *object, void *finalized)
{
    (void)object;
    ++*(int *)finalized;
}

/* A module of 100 MB or so, in chunks of all sizes. */
static void make_large_module(void)
{
    static random_program p;
    generate_program(&p, 2, false);
    stil_module *m = new_program_module();
    for (int i = 0; stil_module_bytes(m) < 100 << 20; i++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "%d", i);
        add_program(m, &p, STIL_DEFAULT_UNWRITTEN, suffix);
    }
    assert_verifies(m);
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        stil_idom(stil_first_block(f));
    stil_module_release(m);
}

static long resident_mb(void)
{
    char line[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE) >> 20;
}

TEST(a_large_module_collects_nothing_finalizes_nothing_and_leaves_nothing)
{
    static int finalized;
    GC_set_finalize_on_demand(1);
    for (int i = 0; i < 100; i++)
        GC_register_finalizer(GC_malloc(16), count, &finalized, NULL, NULL);
    GC_gcollect();
    GC_set_finalize_on_demand(0);
    const size_t collections = GC_get_gc_no();
    const long before = resident_mb();
    make_large_module();
    assert_int_equal(GC_get_gc_no(), collections);
    assert_true(resident_mb() < before + 20);
    assert_int_equal(finalized, 0);
    assert_true(GC_invoke_finalizers() > 0 && finalized > 0);
}

static bool find_the_test(stil_func *func, void *found)
{
    (void)func;
    void *frames[64];
    for (int i = backtrace(frames, LENGTH(frames)); i-- > 0;)
        if (frames[i] == *(void **)found)
            *(void **)found = NULL;
    return false;
}

TEST(a_backtrace_passes_through_the_library)
{
    stil_module *m = read_base("func @f() { }");
    void *caller = __builtin_return_address(0);
    const stil_pass look = {.name = "look", .run_func = find_the_test, .user = &caller};
    assert_true(stil_run_passes(m, (const stil_pass *[]){&look}, 1, NULL));
    assert_null(caller);
    stil_module_release(m);
}

RUN_TESTS_IF(GC_gcollect, "the library is built with GC=none",
             CASE(the_first_thread_to_use_the_library_may_exit),
             CASE(a_thread_that_has_blocked_all_signals_holds_no_collection_up),
             CASE(handles_kept_only_in_malloc_memory_survive_collections),
             CASE(released_modules_give_their_memory_back),
             CASE(the_host_may_collect_between_passes),
             CASE(a_large_module_collects_nothing_finalizes_nothing_and_leaves_nothing),
             CASE(a_backtrace_passes_through_the_library))
