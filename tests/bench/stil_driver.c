/* stil_driver.c - runs workload.h through the typed structured builder. */
#include <stil/base.h>

#include "bench.h"

static base_local slot[WL_MAX_VARS];

static base_var less(base_builder b, const wl_event *e)
{
    base_var x = base_get(b, slot[e->a]);
    return base_op_lt_i64(b, x, base_get(b, slot[e->b]));
}

static base_var compute(base_builder b, const wl_event *e)
{
    static base_var (*const apply[])(base_builder, base_var, base_var) = {
        base_op_add_i64, base_op_sub_i64, base_op_mul_i64, base_op_xor_i64, base_op_and_i64};
    base_var x = base_get(b, slot[e->a]);
    return apply[e->op](b, x, e->imm ? base_i64(b, e->imm) : base_get(b, slot[e->b]));
}

static void build_body(base_func f, const wl_event *e, size_t variables)
{
    base_builder b = base_build(f, 0);
    for (size_t v = 0; v < variables; v++)
        slot[v] = base_declare(b, NULL, base_param(f, v));

    for (; e->kind != WL_RETURN; e++) {
        switch (e->kind) {
        case WL_ASSIGN:
            base_set(b, slot[e->dst], compute(b, e));
            break;
        case WL_IF:
            base_if(b, less(b, e));
            break;
        case WL_ELSE:
            base_else(b);
            break;
        case WL_WHILE:
            base_while(b);
            base_do(b, less(b, e));
            break;
        case WL_BREAK:
            base_if(b, less(b, e));
            base_break(b, base_current_loop(b));
            base_end(b);
            break;
        case WL_END:
            base_end(b);
            break;
        }
    }

    base_var result = base_get(b, slot[0]);
    for (size_t v = 1; v < variables; v++)
        result = base_op_xor_i64(b, result, base_get(b, slot[v]));
    base_return(b, result);
    bench_require(base_finish(b), "build");
}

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

static stil_module *build(wl_workload w, unsigned threads)
{
    stil_module *module = stil_new_module(base_il(), &(stil_module_options){.threads = threads});
    const stil_type *types[WL_MAX_VARS];
    for (size_t v = 0; v < w.variables; v++)
        types[v] = STIL_I64;
    const stil_type *signature = stil_func_type(module, types, w.variables, types, 1);
    for (size_t f = 0; f < w.functions; f++) {
        char name[32];
        snprintf(name, sizeof name, "f%zu", f);
        build_body(base_new_func(module, name, signature), w.events + f * w.length, w.variables);
    }
    return module;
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
        module = build(w, 1);
    report_size(module, "ssa");
    PHASE ("verify")
        bench_require(stil_verify(module), "verify");
    PHASE ("print")
        bench_require(stil_print(nowhere, module, 0), "print");
    if (bench_wants("read"))
        read_back(module);
    PHASE ("clean")
        bench_require(stil_optimize(module, NULL), "clean");
    PHASE ("c")
        bench_require(stil_print_c(nowhere, module, 0), "c");
    PHASE ("llvm")
        bench_require(stil_print_llvm(nowhere, module, 0), "llvm");
    fprintf(stderr, "collector %.2f\n", 100 * (collector_ns() - collector_before) / bench_total_ns);
    report_size(module, "clean");
    if (w.functions > 1 && bench_wants("threads")) {
        module = build(w, 2);
        bench_require(stil_verify(module), "verify");
        PHASE ("threads")
            bench_require(stil_optimize(module, NULL), "threads");
    }
    free(w.events);
    return 0;
}
