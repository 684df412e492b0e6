/* A host that does all of this at once: it compiles on coroutines that move among four threads,
 * loads, uses and unloads a plug-in, forks, and keeps signal handlers of its own.
 *
 *     busy LIBRARY SECONDS none|before|after
 *
 * The last word says whether it makes garbage in the collector, which it starts before stil's first
 * call or after.  It prints "steady" if all has gone well.
 */
#define _GNU_SOURCE /* NOLINT: for the contexts */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <stil/base.h>

#include <gc.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts(#condition), exit(EXIT_FAILURE)))

enum { THREADS = 4, FIBERS = 12, STACK = 256 << 10, PAGE = 4096, SLACK_KB = 24 << 10 };

typedef struct {
    ucontext_t own, *scheduler;
    atomic_flag is_running;
} fiber;

static fiber fibers[FIBERS];
static atomic_bool is_over;
static atomic_uint next_fiber;
static atomic_long compiled, handled, finalized;
static pthread_t main_thread;

/* Static data that nothing may read, unless the host itself collects. */
static _Alignas(PAGE) char forbidden[PAGE];

static _Thread_local bool is_own_thread;

/* Not inlined, since a compiler may keep a thread's address across a switch of coroutines. */
__attribute__((noinline)) static bool is_hosts_thread(void)
{
    return is_own_thread;
}

/* ---- Compiling ---- */

static bool yield(stil_func *func, void *user)
{
    fiber *self = user;
    sigset_t blocked;
    stil_idom(stil_first_block(func));
    REQUIRE(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0);
    REQUIRE(sigismember(&blocked, SIGUSR1) == !is_hosts_thread());
    if (self)
        swapcontext(&self->own, self->scheduler);
    return false;
}

/* Each function adds its number to what the one before gives. */
static void compile(fiber *self, int64_t count)
{
    stil_module *m = stil_new_module(base_il(), &(stil_module_options){.threads = 1 + count % 2});
    const stil_type *i64 = STIL_I64;
    base_func last = {0};
    for (int64_t i = 1; i <= count; i++) {
        char name[24];
        snprintf(name, sizeof name, "f%d", (int)i);
        base_func f = base_new_func(m, name, stil_func_type(m, &i64, 1, &i64, 1));
        base_builder b = base_build(f, 0);
        base_var x = base_op_add_i64(b, base_param(f, 0), base_i64(b, i));
        base_return(b, last.raw ? base_result(base_call(b, last, &x, 1), 0) : x);
        base_finish(b);
        last = f;
    }
    /* With two threads, a pass may run on one of stil's own, which has no coroutine to leave. */
    const stil_pass pause = {
        .name = "yield", .run_func = yield, .user = count % 2 ? NULL : self, .concurrent = true};
    REQUIRE(stil_run_passes(m, (const stil_pass *[]){&pause}, 1, NULL) && stil_optimize(m, NULL));
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value result;
    REQUIRE(stil_run(context, last.raw, &(stil_value){.i64 = 0}, 1, &result) == STIL_RETURNED);
    REQUIRE(result.i64 == count * (count + 1) / 2);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
    compiled++;
}

static void run_fiber(int number)
{
    for (int64_t round = number;; round++)
        compile(&fibers[number], round % 50 ? 1 + round % 20 : 601);
}

static void *schedule(void *unused)
{
    ucontext_t here;
    is_own_thread = true;
    while (!is_over) {
        fiber *f = &fibers[next_fiber++ % FIBERS];
        if (atomic_flag_test_and_set(&f->is_running))
            continue;
        f->scheduler = &here;
        swapcontext(&here, &f->own);
        atomic_flag_clear(&f->is_running);
    }
    return unused;
}

static void make_fiber(int number)
{
    ucontext_t *own = &fibers[number].own;
    char *stack = mmap(NULL, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(stack != MAP_FAILED && mprotect(stack, PAGE, PROT_NONE) == 0 && getcontext(own) == 0);
    own->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    makecontext(own, (void (*)(void))run_fiber, 1, number);
}

/* ---- The rest of its life ---- */

static const int own_signals[] = {SIGXCPU, SIGPWR, SIGUSR1, SIGSEGV, SIGBUS, SIGPIPE};

static void on_signal(int number)
{
    if (number == SIGSEGV || number == SIGBUS)
        abort();
    handled++;
}

static void finalize(void *object, void *unused)
{
    (void)object, (void)unused;
    REQUIRE(pthread_equal(pthread_self(), main_thread));
    finalized++;
}

static void make_garbage(void)
{
    for (int i = 0; i < 500; i++)
        GC_REGISTER_FINALIZER(GC_MALLOC(4000), finalize, NULL, NULL, NULL);
}

static void load_and_unload(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*use)(void), *address = library ? dlsym(library, "compile") : NULL;
    REQUIRE(address);
    memcpy(&use, &address, sizeof use);
    use();
    REQUIRE(dlclose(library) == 0);
}

static void *keep_loading(void *path)
{
    while (!is_over) {
        load_and_unload(path);
        usleep(100);
    }
    return NULL;
}

static void fork_and_compile(void)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        compile(NULL, 300);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static long resident_kb(void)
{
    char line[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(strchr(line, ' '), NULL, 10) * (PAGE / 1024);
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

static void *first_call(void *unused)
{
    is_own_thread = true;
    compile(NULL, 3);
    return unused;
}

/* stil's first call is on a thread that then ends, and its second on the main one. */
static void begin(const char *garbage)
{
    pthread_t first;
    main_thread = pthread_self();
    is_own_thread = true;
    if (strcmp(garbage, "none") == 0)
        REQUIRE(mprotect(forbidden, PAGE, PROT_NONE) == 0);
    if (strcmp(garbage, "before") == 0)
        GC_INIT();
    for (size_t i = 0; i < sizeof own_signals / sizeof *own_signals; i++)
        sigaction(own_signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    REQUIRE(pthread_create(&first, NULL, first_call, NULL) == 0 && pthread_join(first, NULL) == 0);
    compile(NULL, 5000);
    if (strcmp(garbage, "after") == 0)
        GC_INIT();
    for (int i = 0; i < FIBERS; i++)
        make_fiber(i);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    const bool has_garbage = strcmp(argv[3], "none") != 0;
    const double start = now(), seconds = strtod(argv[2], NULL);
    begin(argv[3]);
    /* The collector reads libraries, so a host that collects cannot unload one at the same time. */
    pthread_t threads[THREADS + 1];
    const int count = THREADS + !has_garbage;
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, i < THREADS ? schedule : keep_loading, argv[1]) ==
                0);
    long rounds = 0, early = 0;
    for (; rounds < 20 || now() < start + seconds; rounds++) {
        if (has_garbage) {
            make_garbage();
            load_and_unload(argv[1]);
        }
        fork_and_compile();
        for (int i = 0; i < 3; i++)
            raise(own_signals[i]);
        if (rounds < 10 || now() < start + seconds / 3)
            early = resident_kb();
    }
    const long late = resident_kb();
    is_over = true;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    fprintf(stderr,
            "%ld modules, %ld forks, %lu collections; %ld KB resident, and %ld KB at the end\n",
            compiled, rounds, GC_get_gc_no(), early, late);
    REQUIRE(!GC_get_finalize_on_demand() && GC_get_warn_proc() != GC_ignore_warn_proc);
    REQUIRE(handled == 3 * rounds && compiled > FIBERS && late < early + SLACK_KB);
    REQUIRE(has_garbage ? finalized > 0 : GC_get_gc_no() == 0 && GC_get_heap_size() > 0);
    puts("steady");
    return EXIT_SUCCESS;
}
