/* build_with_stil.c - makes workload.h into a module, with the typed structured builder. */
#include <stil/base.h>

#include "bench.h"
#include "build.h"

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

stil_module *build_with_stil(wl_workload w, unsigned threads)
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
