/* code_speed.c - how fast native code runs, beside what gcc -O2 makes of the emitted C.
 *
 * Both are given the same optimised module, and take turns.  A time is the least of several.  The
 * arguments are a scratch folder, and perhaps the one program to run.
 */
#include <dlfcn.h>
#include <math.h>

#include <stil/stil.h>

#include "tests/bench/bench.h"

#define STIL_IL programs
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/bench/native/programs.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

enum { MEMORY = 64 << 20, ROUNDS = 7 };

typedef int64_t (*program)(void *memory, int64_t n);

static stil_module *read_programs(void)
{
    static char text[1 << 16];
    FILE *file = fopen("tests/bench/native/programs.stil", "r");
    bench_require(file, "open programs.stil");
    const size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    stil_registry *registry = stil_new_registry();
    stil_register_il(registry, programs_il());
    stil_module *module = stil_read_text(registry, "programs.stil", text, length, NULL);
    stil_lower(module);
    stil_optimize(module, NULL);
    stil_print_diagnostics(stderr, module, 0);
    bench_require(stil_ok(module), "read programs.stil");
    return module;
}

static void *compile_with_gcc(stil_module *module)
{
    FILE *file = fopen("programs.c", "w");
    bench_require(file && stil_print_c(file, module, 0) && fclose(file) == 0, "write programs.c");
    bench_require(system("gcc -O2 -shared -fPIC programs.c -lm -o programs.so") == 0, "gcc");
    return dlopen("./programs.so", RTLD_NOW);
}

static double speed_beside(const char *name, const program both[2], void *memory, int64_t n)
{
    double least[2] = {INFINITY, INFINITY};
    int64_t results[2];
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const double start = bench_now_ns();
        results[turn % 2] = both[turn % 2](memory, n);
        least[turn % 2] = fmin(least[turn % 2], bench_now_ns() - start);
    }
    bench_require(results[0] == results[1], name);
    printf("  %-34s %9.1f %9.1f %9.2f\n", name, least[0] / 1e6, least[1] / 1e6,
           least[1] / least[0]);
    return least[1] / least[0];
}

int main(int argc, char **argv)
{
    stil_module *module = read_programs();
    bench_require(argc > 1 && chdir(argv[1]) == 0, "enter the scratch folder");
    stil_code *code = stil_compile(module, NULL);
    void *library = compile_with_gcc(module), *memory = malloc(MEMORY);
    bench_require(code && library && memory, "compile");
    printf("\nRunning programs (ms)\n  %-34s %9s %9s %9s\n", "", "stil", "gcc -O2", "ratio");
    double sum_of_logs = 0, count = 0;
    for (const stil_func *f = stil_first_func(module); f; f = stil_next_func(f)) {
        const char *name = stil_name(f), *n = stil_annotation(f, "n");
        if (!n || (argc > 2 && strcmp(name, argv[2]) != 0))
            continue;
        const program both[] = {(program)stil_code_func(code, name),
                                (program)(uintptr_t)dlsym(library, name)};
        sum_of_logs += log(speed_beside(name, both, memory, strtoll(n, NULL, 10)));
        count++;
    }
    printf("  %-54s %9.2f\n", "geometric mean", exp(sum_of_logs / count));
    free(memory);
    return 0;
}
