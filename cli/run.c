/* run.c - `stil run`. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <stil/bril.h>
#include <stil/wasm.h>

#include "cli/cli.h"

static int find_entry(stil_module *module, const options *o, stil_func **entry)
{
    const char *name = o->entry ? o->entry + (*o->entry == '@') : "main";
    *entry = !o->entry && (o->gradient || o->tangent) ? named_derivative(module, o)
                                                      : stil_find_func(module, name);
    if (!*entry && !o->entry) {
        size_t defined = 0;
        for (stil_func *f = stil_first_func(module); f; f = stil_next_func(f))
            if (stil_body(f) && !stil_is_body(f))
                *entry = defined++ ? NULL : f;
    }
    if (stil_body(*entry) || is_derivative(*entry))
        return EXIT_DONE;
    return complain(EXIT_BAD_INPUT, "%s defines no function @%s%s", o->operand, name,
                    o->entry ? "" : "; choose one with --entry");
}

/* What was a Bril char is still given as one. */
static bool parse_arg(stil_var *param, const char *text, stil_value *value)
{
    if (stil_type_of(param) != STIL_I32 || !stil_annotation(param, "character"))
        return stil_parse_value(stil_module_of(param), stil_type_of(param), text, value);
    stil_module *bril = stil_new_module(bril_il(), NULL);
    stil_value character;
    bool parsed =
        stil_parse_value(bril, stil_declared_type(bril, "char", NULL, 0), text, &character);
    if (parsed)
        memcpy(&value->i32, character.bytes, sizeof value->i32);
    stil_module_release(bril);
    return parsed;
}

static int parse_args(stil_func *entry, const char *name, const options *o, stil_value *args)
{
    stil_types params = stil_type_params(stil_type_of(entry));
    if ((size_t)o->num_args != params.count)
        return complain(EXIT_BAD_USAGE, "@%s expects %zu argument%s after '--', found %d", name,
                        params.count, params.count == 1 ? "" : "s", o->num_args);
    for (size_t i = 0; i < params.count; i++)
        if (!parse_arg(stil_param(entry, i), o->args[i], &args[i]))
            return complain(EXIT_BAD_USAGE,
                            "argument %zu of @%s: expected a value of type %s, found '%s'", i + 1,
                            name, stil_type_name(params.items[i]), o->args[i]);
    return EXIT_DONE;
}

static bool print_results(const stil_func *entry, stil_status status, const stil_value *results)
{
    stil_types types = stil_type_results(stil_type_of(entry));
    if (stil_type_kind_of(stil_type_of(entry)) == STIL_TYPE_METHOD)
        puts(status == STIL_DIED ? "died" : status == STIL_STABILIZED ? "stabilized" : "active");
    for (size_t i = 0; status != STIL_DIED && i < types.count; i++) {
        size_t size = stil_format_value(NULL, 0, types.items[i], results[i]) + 1;
        char *text = malloc(size);
        if (!text)
            return false;
        stil_format_value(text, size, types.items[i], results[i]);
        puts(text);
        free(text);
    }
    return true;
}

/* `trap` is NULL unless there has been one. */
static int end_run(output *out, const stil_func *entry, stil_status status,
                   const stil_value *results, const char *trap, stil_pos position)
{
    int written = close_output(out, trap || print_results(entry, status, results));
    return trap && written == EXIT_DONE ? report_trap(trap, position) : written;
}

static int call(stil_context *context, const stil_func *entry, const options *o, stil_value *values)
{
    output out;
    open_output(&out, NULL);
    stil_value *results = values + o->num_args;
    stil_status status = stil_run(context, entry, values, (size_t)o->num_args, results);
    bool trapped = status == STIL_TRAPPED || !stil_run_exit_checks(context);
    const stil_trap_report *trap = stil_last_trap(context);
    int ending =
        end_run(&out, entry, status, results, trapped ? trap->message : NULL, trap->position);
    if (o->count)
        fprintf(stderr, "executed: %" PRIu64 "\n", stil_steps_run(context));
    return ending;
}

static int interpret(stil_module *module, const stil_func *entry, const options *o,
                     uint64_t max_steps, stil_value *values)
{
    stil_program *program = stil_new_program(module);
    if (!program)
        return show_diagnostics(module);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_steps = max_steps});
    bind_imports(module, context);
    int status =
        context ? call(context, entry, o, values) : complain(EXIT_BAD_INPUT, "out of memory");
    stil_context_release(context);
    stil_program_release(program);
    return status;
}

/* The entry has its caller. */
static int compile_and_call(stil_module *module, const stil_func *entry, const options *o,
                            uint64_t max_laps, stil_value *values)
{
    stil_code *code = NULL;
    int ending = compile_caller(module, o, max_laps, &code);
    if (ending != EXIT_DONE)
        return ending;
    output out;
    open_output(&out, NULL);
    stil_trap_info trap;
    stil_status status = run_entry(code, entry, values + o->num_args, &trap);
    ending = end_run(&out, entry, status, values + o->num_args, trap.code ? trap.message : NULL,
                     trap.position);
    stil_code_release(code);
    return ending;
}

static int parse_limit(const char *text, uint64_t *limit)
{
    char *end = NULL;
    errno = 0;
    *limit = strtoull(text, &end, 10);
    return *text >= '1' && *text <= '9' && !*end && !errno
               ? EXIT_DONE
               : complain(EXIT_BAD_USAGE, "--max-steps: expected a number above 0, found '%s'",
                          text);
}

static stil_value *room_for_values(const stil_func *entry, const options *o)
{
    return calloc((size_t)o->num_args + stil_type_results(stil_type_of(entry)).count + 1,
                  sizeof(stil_value));
}

/* Derivatives are made by lowering, which splits tuples and tensors.  A caller that is added before
 * that keeps them whole, and needs an engine. */
static int run_with_derivatives(const stil_registry *registry, stil_module *module,
                                stil_func *entry, const options *o, uint64_t max_laps)
{
    if (o->count)
        return complain(EXIT_BAD_USAGE,
                        "--count cannot run derivatives; write them out with 'opt' first");
    stil_value *values = room_for_values(entry, o);
    if (!values)
        return complain(EXIT_BAD_INPUT, "out of memory");
    int status = parse_args(entry, stil_name(entry), o, values);
    if (status == EXIT_DONE && (status = add_caller_of(module, entry, values)) == EXIT_DONE &&
        (status = define_derivatives(module)) == EXIT_DONE &&
        (status = run_passes(registry, module, o, NULL)) == EXIT_DONE)
        status = compile_and_call(module, entry, o, max_laps, values);
    free(values);
    return status;
}

int run_module(const stil_registry *registry, stil_module *module, const options *o)
{
    uint64_t limit = 0;
    stil_func *entry = NULL;
    int status = o->max_steps ? parse_limit(o->max_steps, &limit) : EXIT_DONE;
    if (status == EXIT_DONE && is_wasi_command(module, o))
        return run_wasi_command(registry, module, o, limit);
    if (status != EXIT_DONE || (status = find_entry(module, o, &entry)) != EXIT_DONE)
        return status;
    for (const stil_func *f = stil_first_func(module); f; f = stil_next_func(f))
        if (is_derivative(f))
            return run_with_derivatives(registry, module, entry, o, limit);
    stil_func *outer = entry_of_instance(module, entry);
    const char *name = stil_name(entry);
    entry = outer ? outer : entry;
    /* The entry is called from outside, so the passes must keep it.  Only the module itself can
     * promise a signature, though. */
    if (stil_linkage_of(entry) != STIL_EXPORTED)
        stil_annotate(entry, "split", "");
    stil_set_linkage(entry, STIL_EXPORTED);
    if ((status = run_passes(registry, module, o, NULL)) != EXIT_DONE)
        return status;
    /* Lowering gives a Bril program a new @main, which looks for leaks, and must be the one called.
     */
    const bool is_bril_program =
        stil_module_il(module) == bril_il() && strcmp(stil_name(entry), "main") == 0;
    if (o->engine && is_bril_program && !(stil_lower(module) && stil_optimize(module, NULL)))
        return show_diagnostics(module);
    if (outer && !o->engine && stil_module_il(module) == wasm_il() && !stil_lower(module))
        return show_diagnostics(module);
    /* Lowering makes all symbols anew. */
    entry = stil_find_func(module, stil_name(entry));
    if (!stil_body(entry))
        return complain(EXIT_BAD_INPUT, "the passes have removed the function to run");
    print_machine_code(module, o, &(stil_object_options){.cpu = o->cpu ? o->cpu : "native"},
                       is_listed(o->engine, "native"));
    stil_value *values = room_for_values(entry, o);
    if (!values)
        return complain(EXIT_BAD_INPUT, "out of memory");
    if ((status = parse_args(entry, name, o, values)) == EXIT_DONE &&
        (!o->engine || (status = add_caller_of(module, entry, values)) == EXIT_DONE))
        status = o->engine ? compile_and_call(module, entry, o, limit, values)
                           : interpret(module, entry, o, limit, values);
    free(values);
    return status;
}
