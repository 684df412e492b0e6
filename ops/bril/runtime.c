/* runtime.c - giving a module the helpers and the globals that it needs. */
#include "ops/bril/runtime.h"

#include "il/links.h"
#include "il/module/symbol.h"
#include "passes/lower/lower.h"

enum { MOST_PARAMS = 5 };
enum { BOOL = STIL_TYPE_BOOL, I32, I64, F64 = STIL_TYPE_F64, PTR };

static const struct {
    const char *name;
    void (*build)(stil_expansion *x, base_builder b, const base_var *args); /* NULL in an import */
    stil_type_kind results[2];
    stil_field params[MOST_PARAMS];
} helpers[NUM_HELPERS] = {
    [HELPER_PUTCHAR] = {"putchar", NULL, {I32}, {{I32, NULL}}},
    [HELPER_CALLOC] = {"calloc", NULL, {PTR}, {{I64, NULL}, {I64, NULL}}},
    [HELPER_FREE] = {"free", NULL, {0}, {{PTR, NULL}}},
    [HELPER_PRINT_TEXT] = {"print_text", build_print_text, {0}, {{I64, "text"}}},
    [HELPER_PRINT_INT] = {"print_int", build_print_int, {0}, {{I64, "value"}}},
    [HELPER_PRINT_CHAR] = {"print_char", build_print_char, {0}, {{I32, "code"}}},
    [HELPER_PRINT_FLOAT] = {"print_float", build_print_float, {0}, {{F64, "value"}}},
    [HELPER_ALLOC] = {"alloc", build_alloc, {I32, I32}, {{I64, "count"}, {I64, "size"}}},
    [HELPER_RECORD] = {"record", build_record, {PTR}, {{I32, "allocation"}, {I32, "generation"}}},
    [HELPER_PLACE] = {"place",
                      build_place,
                      {PTR},
                      {{I32, "allocation"},
                       {I32, "generation"},
                       {I64, "index"},
                       {I64, "size"},
                       {BOOL, "writing"}}},
    [HELPER_RELEASE] = {"release",
                        build_release,
                        {BOOL},
                        {{I32, "allocation"}, {I32, "generation"}, {I64, "index"}}},
};

static stil_func *make_helper(stil_expansion *x, helper which)
{
    const stil_type *params[MOST_PARAMS], *results[2];
    size_t num_params = 0, num_results = 0;
    while (num_params < MOST_PARAMS &&
           (params[num_params] = stil_scalar_type(helpers[which].params[num_params].kind)))
        num_params++;
    while (num_results < 2 &&
           (results[num_results] = stil_scalar_type(helpers[which].results[num_results])))
        num_results++;
    const stil_type *type = stil_func_type(x->module, params, num_params, results, num_results);
    if (!helpers[which].build)
        return import_c_function(x->module, helpers[which].name, type);

    base_func f =
        base_new_func(x->module, unused_symbol_name(x->module, "bril", helpers[which].name), type);
    base_var args[MOST_PARAMS];
    for (size_t i = 0; i < num_params; i++) {
        args[i] = base_param(f, i);
        stil_set_name(args[i].raw, helpers[which].params[i].name);
    }
    if (which <= HELPER_PRINT_FLOAT)
        stil_annotate(f.raw, "inline", "never");
    base_builder b = base_build(f, 0);
    helpers[which].build(x, b, args);
    base_finish(b);
    return f.raw;
}

base_assign call_helper(stil_expansion *x, base_builder b, helper which, const base_var *args)
{
    stil_func **f = &((runtime *)x->state)->helpers[which];
    if (!*f && stil_ok(x->module))
        *f = make_helper(x, which);
    return base_call(b, (base_func){*f}, args, stil_num_params(*f));
}

stil_global *heap_state(stil_expansion *x, heap_global which)
{
    static const char *const names[] = {"records", "num_records", "first_free", "num_live"};
    stil_global **global = &((runtime *)x->state)->globals[which];
    if (!*global)
        *global = stil_new_global(x->module, unused_symbol_name(x->module, "bril", names[which]),
                                  which == HEAP_RECORDS ? STIL_PTR : STIL_I64, NULL);
    return *global;
}
