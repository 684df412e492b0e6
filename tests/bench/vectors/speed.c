/* speed.c - vectorised loops beside the same C under gcc and clang, for the host's processor.
 *
 * All may fuse products and sums, as gcc and clang do unless told not to.  For a loose kernel they
 * also have -ffast-math, and stil [reassociate] and [approximate].  They take turns, and a time is
 * the least of several.  The arguments are a scratch folder, and perhaps the one kernel to run.
 */
#include <dlfcn.h>
#include <math.h>

#include <stil/stil.h>

#include "tests/bench/bench.h"

#define KERNEL(name, ...)                                                                       \
    STIL_OP(name, OUT(), IN((ptr, out), (ptr, a), (ptr, b), (i64, n)), ATTRS(), READS | WRITES, \
            C(name(out, a, b, n)), "")
#define STIL_IL kernels
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/bench/vectors/kernels.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>
#undef KERNEL

enum { ROOM = 1 << 19, ROUNDS = 25, NUM_PEERS = 2, STIL = NUM_PEERS };
static const char *const peers[NUM_PEERS] = {"gcc", "clang-19"};

typedef struct {
    const char *name;
    int64_t n;
    const char *input, *output;
    bool is_loose;
} kernel;

static const kernel kernels[] = {
#define STIL_PRELUDE(...)
#define STIL_OP(...)
#define KERNEL(name, n, input, output, is_loose) {#name, n, #input, #output, is_loose},
#include "tests/bench/vectors/kernels.def"
};
enum { NUM_KERNELS = sizeof kernels / sizeof *kernels };

typedef void (*kernel_code)(void *out, const void *a, const void *b, int64_t n);

/* ---- Compiling ---- */

static const char loop_of_operators[] =
    "local $i: i64\n$i = 0\nwhile { %more = lt_i64 $i, %n } %more do {\n"
    "%offset = mul_i64 $i, 4; %p = add_ptr %a, %offset; %q = add_ptr %b, %offset\n"
    "%edge = load_f32 %p; %x = load_f32 %q; %y = smooth %edge, %x\n"
    "%r = add_ptr %out, %offset; store_f32 %r, %y; $i = add_i64 $i, 1\n}";

/* In `base`, as a front end would have built them. */
static stil_module *read_kernels(const stil_registry *registry)
{
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    fputs("stil 1 kernels [contract]\n", file);
    for (const kernel *k = kernels; k < kernels + NUM_KERNELS; k++) {
        const bool is_loop = strcmp(k->name, "users_operator") == 0;
        fprintf(file,
                "export func @run_%s(%%out: ptr, %%a: ptr, %%b: ptr, %%n: i64) %s {\n%s%s\n}\n",
                k->name, k->is_loose ? "[reassociate, approximate]" : "",
                is_loop ? loop_of_operators : k->name, is_loop ? "" : " %out, %a, %b, %n");
    }
    fclose(file);
    stil_module *module = stil_read_text(registry, "kernels", text, length, NULL);
    free(text);
    stil_lower(module);
    return module;
}

static stil_code *compile_with_stil(double *least)
{
    stil_registry *registry = stil_new_registry();
    stil_register_il(registry, kernels_il());
    stil_code *code = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        stil_module *module = read_kernels(registry);
        stil_code_release(code);
        const double start = bench_now_ns();
        stil_set_target(module, &(stil_object_options){.cpu = "native"});
        stil_optimize(module, NULL);
        code = stil_compile(module, NULL);
        *least = fmin(*least, bench_now_ns() - start);
        stil_print_diagnostics(stderr, module, 0);
        bench_require(code, "compile the kernels");
        stil_module_release(module);
    }
    stil_registry_release(registry);
    return code;
}

static void *compile_with(const char *peer, bool is_loose, const char *folder, double *least)
{
    char path[300], command[1200];
    snprintf(path, sizeof path, "%s/%s%d", folder, peer, is_loose);
    snprintf(command, sizeof command,
             "%s -O3 -march=native %s -fPIC -c tests/bench/vectors/peers.c -o '%s.o'", peer,
             is_loose ? "-ffast-math" : "", path);
    for (int round = 0; round < (is_loose ? 1 : 3); round++) {
        const double start = bench_now_ns();
        bench_require(system(command) == 0, peer);
        *least = fmin(*least, is_loose ? INFINITY : bench_now_ns() - start);
    }
    snprintf(command, sizeof command, "gcc -shared '%s.o' -lm -o '%s'", path, path);
    return system(command) == 0 ? dlopen(path, RTLD_NOW) : NULL;
}

/* ---- Running ---- */

static double element_of(const char *type, const void *array, size_t index)
{
    return *type == 'f'   ? ((const float *)array)[index]
           : *type == 'd' ? ((const double *)array)[index]
                          : ((const int32_t *)array)[index];
}

static void fill(const char *type, void *array, uint64_t seed)
{
    for (size_t i = 0; i < ROOM / (*type == 'd' ? 8 : 4); i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const uint32_t bits = (uint32_t)(seed >> 32);
        if (*type == 'f')
            ((float *)array)[i] = (float)bits * 0x1p-32F + 0.125F;
        else if (*type == 'd')
            ((double *)array)[i] = bits * 0x1p-32;
        else
            ((uint32_t *)array)[i] = strcmp(type, "int32_t") == 0 ? bits % 1000 : bits;
    }
}

/* Products are not fused in the same places, so floats differ a little, and so may a few counts of
 * rounds that depend on them. */
static bool agree(const kernel *k, const void *found, const void *expected)
{
    size_t differences = 0;
    for (size_t i = 0; i < ROOM / (*k->output == 'd' ? 8 : 4); i++) {
        const double x = element_of(k->output, found, i), y = element_of(k->output, expected, i);
        differences += !(fabs(x - y) <= (strchr("fd", *k->output) ? 1e-4 * (fabs(y) + 1) : 0));
    }
    return differences <= (*k->input == 'f' && *k->output == 'i' ? (size_t)k->n : 0);
}

static double speed_beside_peers(const kernel *k, const kernel_code codes[NUM_PEERS + 1])
{
    /* The arrays do not begin at one place in a page. */
    static _Alignas(64) char out[ROOM + 1024], a[ROOM + 1024], b[ROOM + 1024], expected[ROOM];
    double least[NUM_PEERS + 1], calls = 1;
    fill(k->input, a, 1);
    fill(k->input, b, 2);
    for (int who = 0; who <= NUM_PEERS; who++) {
        memset(out, 0, ROOM);
        const double start = bench_now_ns();
        codes[who](out, a, b, k->n);
        least[who] = bench_now_ns() - start;
        calls = fmax(calls, 1e6 / least[who]);
        bench_require(agree(k, out, who ? expected : memcpy(expected, out, ROOM)), k->name);
    }
    for (int turn = 0; turn < (NUM_PEERS + 1) * ROUNDS; turn++) {
        const int who = turn % (NUM_PEERS + 1);
        const double start = bench_now_ns();
        for (int call = 0; call < (int)calls; call++)
            codes[who](out, a, b, k->n);
        least[who] = fmin(least[who], (bench_now_ns() - start) / (int)calls);
    }
    const double ratio = fmin(least[0], least[1]) / least[STIL];
    printf("  %-24s %9.2f %9.2f %9.2f %9.2f\n", k->name, least[STIL] / 1e3, least[0] / 1e3,
           least[1] / 1e3, ratio);
    return ratio;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int main(int argc, char **argv)
{
    double compiling[] = {INFINITY, INFINITY, INFINITY}, ratios[NUM_KERNELS], sum_of_logs = 0;
    size_t count = 0;
    bench_require(argc > 1, "name a scratch folder");
    stil_code *code = compile_with_stil(&compiling[STIL]);
    void *libraries[NUM_PEERS][2];
    for (int i = 0; i < 2 * NUM_PEERS; i++) {
        libraries[i / 2][i % 2] = compile_with(peers[i / 2], i % 2, argv[1], &compiling[i / 2]);
        bench_require(libraries[i / 2][i % 2], "link");
    }
    printf("\nVectorised loops (us), beside -O3 -march=native\n  %-24s %9s %9s %9s %9s\n", "",
           "stil", peers[0], peers[1], "ratio");
    for (const kernel *k = kernels; k < kernels + NUM_KERNELS; k++) {
        char name[64];
        snprintf(name, sizeof name, "run_%s", k->name);
        const kernel_code codes[] = {(kernel_code)(uintptr_t)dlsym(libraries[0][k->is_loose], name),
                                     (kernel_code)(uintptr_t)dlsym(libraries[1][k->is_loose], name),
                                     (kernel_code)stil_code_func(code, name)};
        if (argc > 2 && strcmp(k->name, argv[2]) != 0)
            continue;
        ratios[count] = speed_beside_peers(k, codes);
        sum_of_logs += log(ratios[count++]);
    }
    bench_require(count, "find that kernel");
    qsort(ratios, count, sizeof *ratios, by_value);
    printf("  %-54s %9.2f\n  %-54s %9.2f\n", "geometric mean", exp(sum_of_logs / (double)count),
           "median", ratios[count / 2]);
    printf("  %-24s %9.0f %9.0f %9.0f %9.1f\n", "compiling them all", compiling[STIL] / 1e3,
           compiling[0] / 1e3, compiling[1] / 1e3,
           fmin(compiling[0], compiling[1]) / compiling[STIL]);
    stil_code_release(code);
    return 0;
}
