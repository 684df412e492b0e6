#include "tests/support/native/engines.h"

#include <ctype.h>
#include <inttypes.h>

#include "run/engines/code.h"
#include "tests/support/native/allocation.h"

stil_code *compile_checked(stil_module *module, const stil_engine_options *options,
                           unsigned most_regs)
{
    allocation_verdict verdict = {.num_uses = 0};
    stil_code *code =
        compile_on_trial(module, options, (machine_trial){most_regs, check_allocation, &verdict});
    if (!code)
        fail_msg("%s", stil_first_diagnostic(module)->message);
    if (*verdict.fault)
        fail_msg("%s", verdict.fault);
    return code;
}

static behaviour compiled;

static void emit_compiled(int64_t value)
{
    record_emit(&compiled, value);
}

typedef struct {
    int64_t (*f)(int64_t, int64_t, int64_t);
    const int64_t *args;
} int_call;

static void make_call(void *user)
{
    const int_call *call = user;
    compiled.result = call->f(call->args[0], call->args[1], call->args[2]);
}

static void compare_calls(stil_context *context, const stil_code *code, const stil_func *f,
                          const int64_t args[3])
{
    behaviour seen = compiled = (behaviour){0};
    stil_value values[] = {{args[0]}, {args[1]}, {args[2]}}, result = {0};
    stil_supply_func(context, "emit", host_emit, &seen);
    if (stil_run(context, f, values, 3, &result) == STIL_TRAPPED)
        seen.trap = stil_last_trap(context)->code;
    int_call call = {(int64_t(*)(int64_t, int64_t, int64_t))stil_code_func(code, stil_name(f)),
                     args};
    compiled.trap = stil_guard(make_call, &call, NULL);
    if (result.i64 != compiled.result || seen.trap != compiled.trap || seen.trace != compiled.trace)
        fail_msg("@%s(%#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 "): expected %#" PRIx64
                 " and trap %u, found %#" PRIx64 " and trap %u%s",
                 stil_name(f), args[0], args[1], args[2], result.i64, seen.trap, compiled.result,
                 compiled.trap, seen.trace == compiled.trace ? "" : ", after other calls of @emit");
}

void assert_engine_agrees(stil_module *module, const int64_t (*args)[3], size_t count,
                          stil_engine_options options, unsigned most_regs)
{
    const stil_import imports[] = {{"emit", .func = (stil_c_func)emit_compiled},
                                   {"toupper", .func = (stil_c_func)toupper}};
    options.imports = imports;
    options.num_imports = LENGTH(imports);
    stil_code *code = compile_checked(module, &options, most_regs);
    stil_program *program = stil_new_program(module);
    stil_context *context = stil_new_context(program, NULL);
    for (const stil_func *f = stil_first_func(module); f; f = stil_next_func(f))
        for (size_t i = 0; stil_linkage_of(f) == STIL_EXPORTED && i < count; i++)
            compare_calls(context, code, f, args[i]);
    stil_context_release(context);
    stil_program_release(program);
    stil_code_release(code);
}

const char *const *usable_cpus(void)
{
    static const char *const all[] = {"x86-64-v2", "x86-64-v3", "icelake", "armv8-a"};
    static const char *usable[LENGTH(all) + 1];
    for (size_t i = *usable ? LENGTH(all) : 0, count = 0; i < LENGTH(all); i++) {
        stil_module *m = read_base("");
        stil_code *code = stil_compile(m, &(stil_engine_options){.cpu = all[i]});
        if (code)
            usable[count++] = all[i];
        stil_code_release(code);
        stil_module_release(m);
    }
    return usable;
}
