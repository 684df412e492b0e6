/* command.c - `stil run` of a module that exports `_start`. */
#include "cli/cli.h"
#include "cli/wasm/items.h"
#include "cli/wasm/wasi.h"

static const stil_node *exported_as(const stil_module *module, const char *name)
{
    for (const stil_node *s = stil_first_symbol(module); s; s = stil_next_symbol(s))
        if (is_item_of(s, "exports") && strcmp(stil_item_attrs(s)[ITEM_NAME].string, name) == 0)
            return stil_item_attrs(s)[ITEM_WHAT].symbol;
    return NULL;
}

bool is_wasi_command(const stil_module *module, const options *o)
{
    const stil_node *start =
        stil_module_il(module) == wasm_il() ? exported_as(module, "_start") : NULL;
    return stil_node_kind_of(start) == STIL_NODE_FUNC &&
           strcmp(stil_type_name(stil_type_of(start)), "func() -> ()") == 0 &&
           (!o->entry || strcmp(o->entry + (*o->entry == '@'), "_start") == 0);
}

/* ---- Imports ---- */

static const stil_type *type_of_wasi(stil_module *module, const wasi_function *f)
{
    const stil_type *params[sizeof "iiiiiIIii"], *result = STIL_I32;
    for (size_t i = 0; f->params[i]; i++)
        params[i] = f->params[i] == 'i' ? STIL_I32 : STIL_I64;
    return stil_func_type(module, params, strlen(f->params), &result,
                          strcmp(f->name, "proc_exit") != 0);
}

/* A function that is called as another type could be made to reach anywhere. */
static void check_import(stil_module *module, const stil_node *item)
{
    const stil_attr *attrs = stil_item_attrs(item);
    const wasi_function *f = wasi_functions;
    while (f < wasi_functions + NUM_WASI_FUNCTIONS && strcmp(f->name, attrs[ITEM_NAME].string) != 0)
        f++;
    if (f == wasi_functions + NUM_WASI_FUNCTIONS ||
        strcmp(attrs[ITEM_FROM].string, WASI_MODULE) != 0)
        stil_error(module, stil_position(item),
                   "the command imports '%.200s' from '%.200s', and is given only the functions "
                   "of " WASI_MODULE,
                   attrs[ITEM_NAME].string, attrs[ITEM_FROM].string);
    else if (stil_node_kind_of(attrs[ITEM_WHAT].symbol) != STIL_NODE_FUNC ||
             stil_type_of(attrs[ITEM_WHAT].symbol) != type_of_wasi(module, f))
        stil_error(module, stil_position(item), "the command must import WASI's %s as a %s",
                   f->name, stil_type_name(type_of_wasi(module, f)));
}

static int compile_command(stil_module *module, const options *o, uint64_t max_laps,
                           stil_code **code)
{
    char names[NUM_WASI_FUNCTIONS][64];
    stil_import imports[NUM_WASI_FUNCTIONS + NUM_OFFERED];
    for (size_t i = 0; i < NUM_WASI_FUNCTIONS; i++) {
        snprintf(names[i], sizeof *names, "host_" WASI_MODULE "_%s", wasi_functions[i].name);
        imports[i] = (stil_import){names[i], .func = wasi_functions[i].func};
    }
    /* If a pass has lowered the module, calloc and free are its own imports. */
    const size_t count = NUM_WASI_FUNCTIONS + list_imports(module, imports + NUM_WASI_FUNCTIONS);
    return compile_for_engine(module, o, max_laps, imports, count, code);
}

/* ---- Running ---- */

static void call_start(void *code)
{
    stil_code_func(code, "wasm__start")();
}

int run_wasi_command(const stil_registry *registry, stil_module *module, const options *o,
                     uint64_t max_laps)
{
    if (o->count)
        return complain(EXIT_BAD_USAGE, "--count does not apply to a WASI command");
    for (const stil_node *s = stil_first_symbol(module); s && stil_ok(module);
         s = stil_next_symbol(s))
        if (is_item_of(s, "imports"))
            check_import(module, s);
    const bool has_memory = is_item_of(exported_as(module, "memory"), "memory");
    stil_annotate(module, "prefix", NULL);
    int status = stil_ok(module) ? run_passes(registry, module, o, NULL) : show_diagnostics(module);
    if (status != EXIT_DONE)
        return status;
    print_machine_code(module, o, &(stil_object_options){.cpu = o->cpu ? o->cpu : "native"},
                       is_listed(o->engine, "native"));
    stil_code *code = NULL;
    if ((status = compile_command(module, o, max_laps, &code)) != EXIT_DONE)
        return status;
    wasi = (wasi_process){o->operand, o->args, .num_args = (uint32_t)o->num_args};
    if (has_memory)
        wasi.memory = (stil_wasm_space * (*)(void)) stil_code_func(code, "wasm_memory");
    stil_trap_info trap;
    if (stil_guard(call_start, code, &trap))
        status =
            wasi.has_exited ? (int)(wasi.status & 0xff) : report_trap(trap.message, trap.position);
    stil_code_release(code);
    return status;
}
