/* services.c - the C functions that compiled code calls. */
#include "services.h"

#include "../runtime/runtime.h"

typedef struct {
    const char *name;
    stil_c_func func;
    const char *result, *params; /* a letter for each: bool, i64, f64 or ptr */
    stil_traits traits;
} service;

#define SERVICE(name, result, params, traits)            \
    {                                                    \
#name, (stil_c_func)name, result, params, traits \
    }

static const service services[] = {SERVICE(erf, "f", "f", STIL_PURE),
                                   SERVICE(erfc, "f", "f", STIL_PURE),
                                   SERVICE(round, "f", "f", STIL_PURE),
                                   SERVICE(same_text, "b", "pp", STIL_PURE),
                                   SERVICE(solve_eigensystem, "", "pi", STIL_READS | STIL_WRITES),
                                   SERVICE(given_input, "p", "i", STIL_PURE),
                                   SERVICE(print_text, "", "p", STIL_EFFECTS),
                                   SERVICE(print_int, "", "i", STIL_EFFECTS),
                                   SERVICE(print_real, "", "f", STIL_EFFECTS),
                                   SERVICE(load_image, "p", "pii", STIL_EFFECTS),
                                   SERVICE(with_border, "p", "pip", STIL_READS),
                                   SERVICE(copy_voxels, "", "ppiifff", STIL_READS | STIL_WRITES),
                                   SERVICE(load_sequence, "p", "pii", STIL_EFFECTS),
                                   SERVICE(extend_sequence, "p", "piii", STIL_EFFECTS),
                                   SERVICE(keep_sequence, "", "pp", STIL_EFFECTS),
                                   SERVICE(add_grid_axis, "", "i", STIL_EFFECTS),
                                   SERVICE(new_strand, "p", "", STIL_EFFECTS),
                                   SERVICE(find_neighbours, "p", "pffff", STIL_EFFECTS),
                                   SERVICE(list_strands, "p", "i", STIL_EFFECTS),
                                   SERVICE(count_strands, "i", "i", STIL_READS),
                                   SERVICE(end_active_strands, "", "i", STIL_EFFECTS),
                                   SERVICE(run_task, "", "i", STIL_EFFECTS)};

enum { NUM_SERVICES = sizeof services / sizeof *services, MAX_PARAMS = 7 };

static const stil_type *type_for(char letter)
{
    return letter == 'b'   ? STIL_BOOL
           : letter == 'i' ? STIL_I64
           : letter == 'f' ? STIL_F64
                           : STIL_PTR;
}

stil_var *call_service(stil_builder *b, const char *name, stil_var *const *args, size_t count)
{
    const service *s = services;
    while (strcmp(s->name, name) != 0)
        s++;
    const stil_type *params[MAX_PARAMS], *result = type_for(*s->result);
    stil_var *cast_args[MAX_PARAMS];
    for (size_t i = 0; i < count; i++)
        cast_args[i] = cast(b, args[i], params[i] = type_for(s->params[i]));
    stil_module *m = stil_module_of(stil_builder_func(b));
    stil_func *callee = stil_find_func(m, name);
    if (!callee)
        callee = stil_import_func(
            m, name, stil_func_type(m, params, count, &result, strlen(s->result)), s->traits);
    const stil_assign *call = stil_call(b, callee, cast_args, count);
    return *s->result ? stil_result(call, 0) : NULL;
}

stil_code *compile_with_services(stil_module *module, size_t threads)
{
    stil_import imports[NUM_SERVICES];
    for (size_t i = 0; i < NUM_SERVICES; i++)
        imports[i] = (stil_import){services[i].name, services[i].func, NULL};
    return stil_compile(module, &(stil_engine_options){.imports = imports,
                                                       .num_imports = NUM_SERVICES,
                                                       .threads = threads});
}
