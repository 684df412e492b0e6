/* stil_driver.c - times stil's phases on workload.h. */
#include <stil/base.h>

#include "bench.h"
#include "build.h"

static void report_size(const stil_module *module, const char *when)
{
    double operations = 0, phis = 0;
    for (stil_func *f = stil_first_func(module); f; f = stil_next_func(f)) {
        for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
            for (stil_assign *a = stil_first_phi(b); a; a = stil_next_assign(a))
                phis++;
            for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
                operations++;
            operations += stil_num_succs(b) != 1;
        }
    }
    bench_report_size(when, operations, phis);
}

static void read_back(const stil_module *module)
{
    char *text = stil_to_string(module, 0);
    stil_registry *registry = stil_new_registry();
    bench_require(text && stil_register_stock(registry), "print");
    size_t length = strlen(text);
    PHASE ("read")
        bench_require(stil_ok(stil_read_text(registry, "text", text, length, NULL)), "read");
    free(text);
}

int main(int argc, char **argv)
{
    /* The collector starts here, as LLVM's context is made before its clock runs. */
    stil_module_release(stil_new_module(base_il(), NULL));
    FILE *nowhere = fopen("/dev/null", "w");
    wl_workload w = bench_setup(argc, argv);
    stil_module *module = NULL;
    const double collector_before = collector_ns();

    PHASE ("build")
        module = build_with_stil(w, 1);
    report_size(module, "ssa");
    PHASE ("verify")
        bench_require(stil_verify(module), "verify");
    PHASE ("print")
        bench_require(stil_print(nowhere, module, 0), "print");
    if (bench_wants("read"))
        read_back(module);
    PHASE ("clean")
        bench_require(stil_clean_up(module, NULL), "clean");
    fprintf(stderr, "collector %.2f\n", 100 * (collector_ns() - collector_before) / bench_total_ns);
    report_size(module, "clean");
    PHASE ("c")
        bench_require(stil_print_c(nowhere, module, 0), "c");
    PHASE ("llvm")
        bench_require(stil_print_llvm(nowhere, module, 0), "llvm");
    if (w.functions > 1 && bench_wants("threads")) {
        module = build_with_stil(w, 2);
        bench_require(stil_verify(module), "verify");
        PHASE ("threads")
            bench_require(stil_clean_up(module, NULL), "threads");
    }
    free(w.events);
    return 0;
}
