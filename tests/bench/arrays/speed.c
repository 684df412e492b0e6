/* speed.c - pipelines of arrays beside fused C, and gradients beside their functions.  They take
 * turns, and a time is the least of several.  The argument is a library made of by_hand.c. */
#include <dlfcn.h>
#include <math.h>

#include <stil/stil.h>

#include "tests/bench/bench.h"

enum { HEIGHT = 2500, WIDTH = 4000, COUNT = HEIGHT * WIDTH, INPUTS = 1000, ROUNDS = 30 };

typedef void (*blur_code)(float *, const float *, int64_t, int64_t);
typedef double (*sum_code)(const double *, int64_t);

static stil_registry *registry;

static double seconds(void)
{
    return bench_now_ns() * 1e-9;
}

/* The file, and more text after it. */
static stil_code *compile(const char *path, const char *more, size_t threads, double *least)
{
    static char text[1 << 14];
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, sizeof text / 2, file) : 0;
    if (file)
        fclose(file);
    length += (size_t)snprintf(text + length, sizeof text / 2, "%s", more);
    stil_code *code = NULL;
    for (int round = 0; round < 5; round++) {
        stil_code_release(code);
        stil_module *m = stil_read_text(registry, path, text, length, NULL);
        const double start = seconds();
        if (*more)
            stil_differentiate(m);
        stil_optimize(m, NULL);
        code = stil_compile(m, &(stil_engine_options){.threads = threads});
        *least = round ? fmin(*least, seconds() - start) : seconds() - start;
        stil_print_diagnostics(stderr, m, 0);
        stil_module_release(m);
    }
    if (!code)
        exit(1);
    return code;
}

static void show(const char *name, const double *least, double compiling)
{
    printf("%-14s %8.2f %8.2f %8.2f %10.2f %10.2f %12.2f\n", name, least[2] * 1e3, least[0] * 1e3,
           least[1] * 1e3, least[2] / least[0], least[0] / least[1], compiling * 1e3);
}

static bool time_blur(void *by_hand)
{
    float *in = malloc(COUNT * sizeof *in), *outs[3];
    for (size_t i = 0; i < COUNT; i++)
        in[i] = (float)(i * 7919 % 1009);
    blur_code codes[3];
    double least[3] = {1, 1, 1}, compiling;
    *(void **)&codes[2] = dlsym(by_hand, "blur");
    for (size_t i = 0; i < 2; i++)
        codes[i] = (blur_code)stil_code_func(
            compile("examples/arrays/blur.stil", "", i + 1, &compiling), "blur");
    for (size_t i = 0; i < (size_t)3 * ROUNDS; i++) {
        if (i < 3)
            outs[i] = calloc(COUNT, sizeof *in);
        const double start = seconds();
        codes[i % 3](outs[i % 3], in, HEIGHT, WIDTH);
        least[i % 3] = fmin(least[i % 3], seconds() - start);
    }
    show("blur", least, compiling);
    bool agree = true;
    for (size_t i = 0; i < COUNT; i++)
        agree &= outs[0][i] == outs[2][i] && outs[1][i] == outs[2][i];
    for (size_t i = 0; i < 3; i++)
        free(outs[i]);
    free(in);
    return agree;
}

static const char programs[] = "tests/bench/arrays/programs.stil";

static bool time_sum(void *by_hand, const double *in)
{
    sum_code codes[4];
    double least[4] = {1, 1, 1, 1}, sums[4], compiling;
    *(void **)&codes[3] = dlsym(by_hand, "shared_sum");
    *(void **)&codes[2] = dlsym(by_hand, "filtered_sum");
    for (size_t i = 0; i < 2; i++)
        codes[i] =
            (sum_code)stil_code_func(compile(programs, "", i + 1, &compiling), "filtered_sum");
    for (size_t i = 0; i < (size_t)4 * ROUNDS; i++) {
        const double start = seconds();
        sums[i % 4] = codes[i % 4](in, COUNT);
        least[i % 4] = fmin(least[i % 4], seconds() - start);
    }
    show("filtered sum", least, compiling);
    printf("gcc's sum with OpenMP, 2 against 1: %.2f\n", least[2] / least[3]);
    return sums[0] == sums[1] && fabs(sums[0] - sums[2]) < 1e-9 * sums[0];
}

static bool time_gradient(const char *name, const double *in)
{
    enum { CALLS = 200 };
    char callers[1000];
    snprintf(callers, sizeof callers,
             "import func @%s.gradient(array<f64, 1>) -> (f64, array<f64, 1>)\n"
             "export func @value(%%in: ptr, %%out: ptr) -> f64 {\n"
             "%%x = from_memory<f64> %%in, %d; %%y = call @%s(%%x); return %%y }\n"
             "export func @both(%%in: ptr, %%out: ptr) -> f64 {\n"
             "%%x = from_memory<f64> %%in, %d; %%y, %%d = call @%s.gradient(%%x)\n"
             "to_memory %%out, %%d; return %%y }\n",
             name, INPUTS, name, INPUTS, name);
    double least[2] = {1, 1}, results[2], out[INPUTS], compiling;
    const stil_code *code = compile(programs, callers, 1, &compiling);
    for (size_t i = 0; i < (size_t)2 * ROUNDS; i++) {
        const stil_c_func own = stil_code_func(code, i % 2 ? "both" : "value");
        const double start = seconds();
        for (int call = 0; call < CALLS; call++)
            results[i % 2] = ((double (*)(const double *, double *))own)(in, out);
        least[i % 2] = fmin(least[i % 2], (seconds() - start) / CALLS);
    }
    printf("%-14s %8.2f %8.2f %8.2f\n", name, least[0] * 1e6, least[1] * 1e6, least[1] / least[0]);
    return results[0] == results[1];
}

int main(int argc, char **argv)
{
    void *by_hand = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!by_hand)
        return 1;
    double *in = malloc(COUNT * sizeof *in);
    for (size_t i = 0; i < COUNT; i++)
        in[i] = (double)(i * 7919 % 1009) / 1009;
    stil_register_stock(registry = stil_new_registry());
    printf("\nArrays (ms)         gcc     stil  2 threads  as fast  2 against 1    compiling\n");
    bool agree = time_blur(by_hand) && time_sum(by_hand, in);
    printf("\nGradients (us) function gradient    ratio\n");
    agree = agree && time_gradient("rosenbrock", in) && time_gradient("log_sum_exp", in);
    free(in);
    return agree ? 0 : fputs("the results differ\n", stderr) >= 0;
}
