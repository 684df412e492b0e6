/* engines.c - `stil run --engine`.  The command cannot know the entry's C type, so the module is
 * given a function of no arguments, which takes them from globals and leaves the results in others.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

typedef struct {
    char text[48];
} own_name;

/* A space keeps it apart from the names that people choose. */
static own_name name_for(const char *what, size_t index)
{
    own_name name;
    snprintf(name.text, sizeof name.text, "the command's %s %zu", what, index);
    return name;
}

static stil_global *add_global(stil_module *module, own_name name, const stil_type *type,
                               const stil_value *initial)
{
    stil_global *global = stil_new_global(module, name.text, type, initial);
    stil_set_linkage(global, STIL_EXPORTED);
    return global;
}

static void add_caller(stil_module *module, stil_func *entry, const stil_value *args,
                       stil_var **vars)
{
    stil_func *caller =
        stil_new_func(module, name_for("call", 0).text, stil_func_type(module, NULL, 0, NULL, 0));
    stil_set_linkage(caller, STIL_EXPORTED);
    stil_builder *b = stil_build(caller, 0);
    stil_at(b, stil_position(entry));
    for (size_t i = 0; i < stil_num_params(entry); i++)
        vars[i] = stil_get_global(b, add_global(module, name_for("argument", i),
                                                stil_type_of(stil_param(entry, i)), &args[i]));
    const stil_assign *call = stil_call(b, entry, vars, stil_num_params(entry));
    for (size_t i = 0; i < stil_num_results(call); i++)
        stil_set_global(
            b, add_global(module, name_for("result", i), stil_type_of(stil_result(call, i)), NULL),
            stil_result(call, i));
    stil_finish(b);
}

/* As a shell would split $CC, but with no quotes.  The list and its words are one block. */
static const char **split_command(const char *text)
{
    const size_t length = strlen(text), most = length / 2 + 3;
    const char **words = calloc(1, most * sizeof *words + length + 1);
    if (!words)
        return NULL;
    char *rest = memcpy(words + most, text, length + 1);
    size_t count = 0;
    while ((words[count] = strtok_r(count ? NULL : rest, " \t\n", &rest)))
        count++;
    words[count] = count ? "-O2" : NULL;
    return words;
}

int compile_for_engine(stil_module *module, const options *o, uint64_t max_laps,
                       const stil_import *imports, size_t num_imports, stil_code **code)
{
    const char *compiler = getenv("CC"), **cc = split_command(compiler ? compiler : "");
    const stil_engine engine = !o->engine                     ? STIL_ENGINE_INTERPRETER
                               : strcmp(o->engine, "cc") == 0 ? STIL_ENGINE_CC
                                                              : STIL_ENGINE_NATIVE;
    const unsigned flags = o->debug_names ? STIL_NAMES_FOR_PERF | STIL_NAMES_FOR_GDB : 0;
    if (cc)
        *code = stil_compile(module, &(stil_engine_options){engine, flags, imports, num_imports,
                                                            max_laps, o->cpu, .cc = cc,
                                                            .threads = o->jobs ? o->threads : 0});
    free(cc);
    return *code             ? EXIT_DONE
           : stil_ok(module) ? complain(EXIT_BAD_INPUT, "out of memory")
                             : show_diagnostics(module);
}

int add_caller_of(stil_module *module, stil_func *entry, const stil_value *args)
{
    stil_var **vars = calloc(stil_num_params(entry) + 1, sizeof *vars);
    if (!vars)
        return complain(EXIT_BAD_INPUT, "out of memory");
    add_caller(module, entry, args, vars);
    free(vars);
    return EXIT_DONE;
}

int compile_caller(stil_module *module, const options *o, uint64_t max_laps, stil_code **code)
{
    stil_import imports[NUM_OFFERED];
    return compile_for_engine(module, o, max_laps, imports, list_imports(module, imports), code);
}

static void call_entry(void *code)
{
    stil_code_func(code, name_for("call", 0).text)();
}

static bool is_scalar(const stil_type *type)
{
    const stil_type_kind kind = stil_type_kind_of(type);
    return kind != STIL_TYPE_TUPLE && kind != STIL_TYPE_SIMD && kind != STIL_TYPE_DECLARED;
}

stil_status run_entry(stil_code *code, const stil_func *entry, stil_value *results,
                      stil_trap_info *trap)
{
    if (stil_guard(call_entry, code, trap))
        return STIL_TRAPPED;
    const stil_types types = stil_type_results(stil_type_of(entry));
    for (size_t i = 0; i < types.count; i++) {
        const size_t size = stil_type_size(types.items[i]);
        const void *bytes = results[i].bytes =
            stil_code_data(code, name_for("result", i).text, size);
        if (!bytes) {
            *trap = (stil_trap_info){STIL_TRAP_BAD_CALL, stil_position(entry),
                                     "only the interpreter can show a result of that type"};
            return STIL_TRAPPED;
        }
        if (is_scalar(types.items[i]))
            memcpy(memset(&results[i], 0, sizeof *results), bytes, size);
    }
    const int32_t *status =
        stil_code_data(code, name_for("result", types.count).text, sizeof *status);
    return status ? (stil_status)*status : STIL_RETURNED;
}
