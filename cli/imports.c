/* imports.c - the C functions that `stil run` lets a program import. */
#include <stdlib.h>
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

static int checked_putchar(int c)
{
    if (putchar(c) == EOF)
        stil_raise(STIL_TRAP_OUTPUT_FAILED, NULL);
    return (unsigned char)c;
}

static int checked_puts(const char *text)
{
    if (puts(text) == EOF)
        stil_raise(STIL_TRAP_OUTPUT_FAILED, NULL);
    return 0;
}

static const struct {
    const char *name, *type;
    stil_host_func interpreted;
    stil_c_func compiled;
    bool is_for_lowerings; /* which an engine would otherwise give a function of its own */
} offered[NUM_OFFERED] = {
    {"putchar", "func(i32) -> i32", host_putchar, (stil_c_func)checked_putchar, true},
    {"puts", "func(ptr) -> i32", host_puts, (stil_c_func)checked_puts, false},
    {"calloc", "func(i64, i64) -> ptr", host_calloc, (stil_c_func)calloc, false},
    {"free", "func(ptr) -> ()", host_free, (stil_c_func)free, false}};

static bool is_asked_for(stil_module *module, size_t index)
{
    const stil_func *f = stil_find_func(module, offered[index].name);
    return stil_linkage_of(f) == STIL_IMPORTED
               ? strcmp(stil_type_name(stil_type_of(f)), offered[index].type) == 0
               : offered[index].is_for_lowerings;
}

void bind_imports(stil_module *module, stil_context *context)
{
    for (size_t i = 0; i < NUM_OFFERED; i++)
        if (is_asked_for(module, i))
            stil_supply_func(context, offered[i].name, offered[i].interpreted, NULL);
}

size_t list_imports(stil_module *module, stil_import imports[NUM_OFFERED])
{
    size_t count = 0;
    for (size_t i = 0; i < NUM_OFFERED; i++)
        if (is_asked_for(module, i))
            imports[count++] = (stil_import){offered[i].name, .func = offered[i].compiled};
    return count;
}
