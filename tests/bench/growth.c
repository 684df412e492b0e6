/* growth.c - how time and memory grow with the input, for each shape and each piece of work.
 *
 * Each run has a process of its own, and the two sizes take turns.  Time is the processor's, for
 * the work alone, and the least of several runs.  Memory is the growth of the peak resident size,
 * so it includes the module.  With arguments, SHAPE WORK SIZE, it makes that one run, for a
 * profiler.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <stil/wasm.h>

#include "tests/support/shapes.h"

/* What a run measures.  Both are 0 if the work is refused, as WebAssembly refuses too many locals.
 */
typedef struct {
    double seconds, kilobytes;
} cost;

typedef struct {
    const char *name;
    bool (*run)(stil_module *m, const char *name);
    unsigned flags;
} kind_of_work;

static FILE *nowhere;
static uint64_t most_steps;

static bool optimize(stil_module *m, const char *name)
{
    (void)name;
    return stil_optimize(m, NULL);
}

static bool run_pass(stil_module *m, const char *name)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *pass = stil_find_pass(registry, name);
    stil_registry_release(registry);
    return stil_run_passes(m, &pass, 1, NULL);
}

static bool print(stil_module *m, const char *name)
{
    if (strcmp(name, "text") == 0)
        return stil_print(nowhere, m, 0);
    return (strcmp(name, "C") == 0      ? stil_print_c
            : strcmp(name, "LLVM") == 0 ? stil_print_llvm
                                        : stil_print_wasm)(nowhere, m, 0);
}

static bool write_object(stil_module *m, const char *name)
{
    (void)name;
    return stil_print_object(nowhere, m, NULL);
}

/* Some shapes never end, so the steps are limited in proportion to the size. */
static bool interpret(stil_module *m, const char *name)
{
    (void)name;
    stil_program *program = stil_new_program(m);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_steps = most_steps});
    stil_value value = {0};
    const bool ran = stil_run(context, stil_find_func(m, "f"), &value, 1, &value) != STIL_TRAPPED ||
                     stil_last_trap(context)->code == STIL_TRAP_STEP_LIMIT;
    stil_context_release(context);
    stil_program_release(program);
    return ran;
}

static const kind_of_work works[] = {
    {"build", NULL, 0},          {"-O", optimize, 0},
    {"leave-ssa", run_pass, 0},  {"ssaify", run_pass, STIL_KEEP_LOCALS},
    {"text", print, 0},          {"C", print, 0},
    {"LLVM", print, 0},          {"wasm", print, 0},
    {"object", write_object, 0}, {"run", interpret, 0}};
enum { NUM_WORKS = sizeof works / sizeof *works };

static cost cost_so_far(void)
{
    struct timespec t;
    struct rusage usage;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
    getrusage(RUSAGE_SELF, &usage);
    return (cost){(double)t.tv_sec + (double)t.tv_nsec * 1e-9, (double)usage.ru_maxrss};
}

static cost run_here(const input_shape *shape, const kind_of_work *work, size_t size)
{
    most_steps = 10 * size;
    /* A tiny run first, so that starting up is not counted. */
    stil_module *m = build_shape(shape, 2, work->flags);
    if (work->run)
        work->run(m, work->name);
    stil_module_release(m);

    const cost start = cost_so_far();
    m = build_shape(shape, size, work->flags);
    const cost built = work->run ? cost_so_far() : start;
    if (!stil_ok(m)) {
        stil_print_diagnostics(stderr, m, 0);
        exit(EXIT_FAILURE);
    }
    const bool is_done = !work->run || work->run(m, work->name);
    const cost end = cost_so_far();
    return is_done ? (cost){end.seconds - built.seconds, end.kilobytes - start.kilobytes}
                   : (cost){0};
}

static void run_apart(const input_shape *shape, const kind_of_work *work, size_t size, cost *least)
{
    cost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = 0;
    fflush(stdout);
    if (fork() == 0) {
        *shared = run_here(shape, work, size);
        _exit(EXIT_SUCCESS);
    }
    if (wait(&status) < 0 || status != 0)
        exit(EXIT_FAILURE);
    if (least->seconds == 0 || shared->seconds < least->seconds)
        *least = *shared;
    munmap(shared, sizeof *shared);
}

static void print_ratio(double large, double small, double unit)
{
    if (large > 0 && small > 0)
        printf(" %4.1f (%4.0f)", large / small, large / unit);
    else
        printf(" %11s", large > 0 || small == 0 ? "-" : "refused");
}

static void print_table(size_t num_rows, size_t num_columns, size_t size, int rounds)
{
    printf("\nCost at the size %zu over that at %zu: time (ms), and under it memory (MB)\n%-16s",
           size * 10, size, "");
    for (size_t w = 0; w < num_columns; w++)
        printf(" %11s", works[w].name);
    for (const input_shape *s = shapes; s < shapes + num_rows; s++) {
        cost small[NUM_WORKS] = {{0}}, large[NUM_WORKS] = {{0}};
        printf("\n%-16s", s->name);
        for (size_t w = 0; w < num_columns; w++) {
            for (int i = 0; i < rounds; i++) {
                run_apart(s, &works[w], size, &small[w]);
                run_apart(s, &works[w], size * 10, &large[w]);
            }
            print_ratio(large[w].seconds, small[w].seconds, 1e-3);
        }
        printf("\n%-16s", "");
        for (size_t w = 0; w < num_columns; w++)
            print_ratio(large[w].kilobytes, small[w].kilobytes, 1024);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    const char *rounds_text = getenv("ROUNDS");
    const int rounds = rounds_text ? (int)strtol(rounds_text, NULL, 10) : 5;
    nowhere = fopen("/dev/null", "w");
    for (const input_shape *s = shapes; argc == 4 && s < shapes + num_shapes; s++) {
        for (const kind_of_work *w = works; w < works + NUM_WORKS; w++) {
            if (strcmp(s->name, argv[1]) != 0 || strcmp(w->name, argv[2]) != 0)
                continue;
            const cost c = run_here(s, w, strtoul(argv[3], NULL, 10));
            return printf("%.1f ms, %.0f KB\n", c.seconds * 1e3, c.kilobytes) < 0;
        }
    }
    if (argc > 1)
        return EXIT_FAILURE;
    print_table(num_shapes, NUM_WORKS, 4000, rounds);
    /* At these sizes, neither function fits in a processor's cache. */
    print_table(5, 4, 100000, rounds < 3 ? rounds : 3);
    return EXIT_SUCCESS;
}
