/* imports.c - the C functions that `stil run` lets a program import. */
#include <string.h>

#include "cli/cli.h"

static stil_trap_code host_putchar(stil_context *context, void *user, const stil_value *args,
                                   stil_value *results)
{
    (void)user;
    results[0].i32 = putc(args[0].i32, stil_context_output(context));
    return results[0].i32 == EOF ? STIL_TRAP_OUTPUT_FAILED : STIL_NO_TRAP;
}

static stil_trap_code host_puts(stil_context *context, void *user, const stil_value *args,
                                stil_value *results)
{
    (void)user;
    results[0].i32 = 0;
    for (uint64_t address = args[0].address;; address++) {
        const char *c = stil_access(context, address, 1, false);
        if (!c)
            return STIL_TRAP_BAD_ACCESS;
        if (putc(*c ? *c : '\n', stil_context_output(context)) == EOF)
            return STIL_TRAP_OUTPUT_FAILED;
        if (!*c)
            return STIL_NO_TRAP;
    }
}

static stil_trap_code host_calloc(stil_context *context, void *user, const stil_value *args,
                                  stil_value *results)
{
    (void)user;
    size_t size = 0;
    bool fits = !__builtin_mul_overflow((size_t)args[0].i64, (size_t)args[1].i64, &size);
    size += size == 0; /* so that `free` has a byte to find it by */
    void *bytes = fits ? stil_context_alloc(context, size) : NULL;
    if (!(results[0].address = stil_allow_memory(context, bytes, size, true)))
        stil_context_free(context, bytes);
    return STIL_NO_TRAP;
}

static stil_trap_code host_free(stil_context *context, void *user, const stil_value *args,
                                stil_value *results)
{
    (void)user, (void)results;
    void *bytes = stil_access(context, args[0].address, 1, true);
    if (args[0].address && !stil_revoke_memory(context, args[0].address))
        return stil_fail(context, STIL_TRAP_BAD_ACCESS, "cannot free what calloc has not given");
    stil_context_free(context, bytes);
    return STIL_NO_TRAP;
}

void bind_imports(stil_module *module, stil_context *context)
{
    static const struct {
        const char *name, *type;
        stil_host_func func;
    } offered[] = {{"putchar", "func(i32) -> i32", host_putchar},
                   {"puts", "func(ptr) -> i32", host_puts},
                   {"calloc", "func(i64, i64) -> ptr", host_calloc},
                   {"free", "func(ptr) -> ()", host_free}};
    for (size_t i = 0; i < COUNT_OF(offered); i++)
        if (strcmp(stil_type_name(stil_type_of(stil_find_func(module, offered[i].name))),
                   offered[i].type) == 0)
            stil_supply_func(context, offered[i].name, offered[i].func, NULL);
}
