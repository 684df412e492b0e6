/* small.c - builds, optimises and emits one small function as C.  With a count, it does so in that
 * many modules, and reports the resident memory on the way. */
#include <stil/base.h>

#include "bench.h"

static void compile_gcd(FILE *out)
{
    stil_module *module = stil_new_module(base_il(), NULL);
    const stil_type *pair[] = {STIL_I64, STIL_I64};
    base_func f = base_new_func(module, "gcd", stil_func_type(module, pair, 2, pair, 1));
    base_builder b = base_build(f, 0);
    base_local a = base_declare(b, "a", base_param(f, 0)),
               r = base_declare(b, "r", base_param(f, 1));
    base_while(b);
    base_do(b, base_op_ne_i64(b, base_get(b, r), base_i64(b, 0)));
    base_var next = base_op_rem_i64(b, base_get(b, a), base_get(b, r));
    base_set(b, a, base_get(b, r));
    base_set(b, r, next);
    base_end(b);
    base_return(b, base_get(b, a));
    bench_require(base_finish(b) && stil_optimize(module, NULL) && stil_print_c(out, module, 0),
                  "gcd");
    stil_module_release(module);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        compile_gcd(stdout);
        return 0;
    }
    FILE *nowhere = fopen("/dev/null", "w");
    for (long done = 1, count = atol(argv[1]), shown = 1000; done <= count; done++) {
        compile_gcd(nowhere);
        if (done == shown) {
            printf("resident after %ld modules: %.0f KiB\n", done,
                   bench_proc("/proc/self/status", "VmRSS:"));
            shown *= 10;
        }
    }
    return 0;
}
