/* support.c - builds in the IL what emitted C has as text: see targets/c/traps.c. */
#include "targets/native/objects/support.h"

#include <stil/base.h>

#include "il/module/symbol.h"
#include "targets/common/c_words.h"

bool is_weak(const symbol *s)
{
    return is_among_words("stil_on_trap stil_set_trap_hook stil_trap_hook ", s->notes.name);
}

/* Begins a function of one parameter and no result.  It takes the place of an import of its name.
 */
static base_builder define(stil_module *m, const char *name, const stil_type *param,
                           stil_linkage linkage)
{
    stil_func *f = import_c_function(m, name, stil_func_type(m, &param, 1, NULL, 0));
    stil_set_linkage(f, linkage);
    return base_build((base_func){f}, 0);
}

static base_var only_param(base_builder b)
{
    return (base_var){stil_param(stil_builder_func(b.raw), 0)};
}

static base_var address_of_bytes(stil_module *m, base_builder b, const char *bytes, size_t size)
{
    return base_op_address_of(
        b, stil_new_data(m, unused_symbol_name(m, "stil", "text"), bytes, size, 1, true));
}

/* The module may import the same function with another type, so it is called by its address. */
static void call_libc(stil_module *m, base_builder b, const char *name, const base_var *args,
                      size_t count)
{
    const stil_type *params[4];
    for (size_t i = 0; i < count; i++)
        params[i] = base_type_of(args[i]);
    const stil_type *type = stil_func_type(m, params, count, NULL, 0);
    stil_node *callee = stil_find_symbol(m, name);
    if (stil_linkage_of(callee) != STIL_IMPORTED)
        callee = import_c_function(m, name, type);
    base_call_indirect(b, base_op_ptr_to_func(b, type, base_op_address_of(b, callee)), args, count);
}

static base_var name_of_trap(stil_module *m, base_builder b, base_var code)
{
    enum { MOST_NAMES = 32, NAME_SIZE = 16 };
    char names[MOST_NAMES][NAME_SIZE] = {""};
    stil_trap_code count = 1;
    for (; count < MOST_NAMES && stil_trap_name(count); count++)
        snprintf(names[count], NAME_SIZE, "%s", stil_trap_name(count));
    const base_var is_known = base_op_ult_i32(b, code, base_i32(b, (int32_t)count));
    const base_var index = base_op_u32_to_i64(b, base_op_select(b, is_known, code, base_i32(b, 0)));
    const base_var offset = base_op_mul_i64(b, index, base_i64(b, NAME_SIZE));
    return base_op_add_ptr(b, address_of_bytes(m, b, *names, (size_t)count * NAME_SIZE), offset);
}

static stil_func *add_hook(stil_module *m)
{
    const stil_type *code_type = STIL_I32;
    stil_node *own = stil_find_symbol(m, "stil_trap_hook"); /* which can only be internal */
    if (own)
        stil_set_name(own, unused_symbol_name(m, "stil_trap_hook", "own"));
    stil_global *hook = stil_new_global(m, "stil_trap_hook", STIL_PTR, NULL);
    stil_set_linkage(hook, STIL_EXPORTED);
    base_builder b = define(m, "stil_set_trap_hook", STIL_PTR, STIL_EXPORTED);
    stil_set_global(b.raw, hook, only_param(b).raw);
    base_finish(b);

    b = define(m, "stil_on_trap", STIL_I32, STIL_EXPORTED);
    const base_var code = only_param(b), address = {stil_get_global(b.raw, hook)};
    base_if(b, base_op_ne_i64(b, base_op_ptr_to_i64(b, address), base_i64(b, 0)));
    base_call_indirect(
        b, base_op_ptr_to_func(b, stil_func_type(m, &code_type, 1, NULL, 0), address), &code, 1);
    base_end(b);
    const base_var format = address_of_bytes(m, b, "trap %u %s\n", sizeof "trap %u %s\n");
    call_libc(m, b, "dprintf", (base_var[]){base_i32(b, 2), format, code, name_of_trap(m, b, code)},
              4);
    call_libc(m, b, "exit", (base_var[]){base_i32(b, 3)}, 1);
    stil_func *on_trap = stil_builder_func(b.raw);
    base_finish(b);
    return on_trap;
}

const stil_func *add_object_support(backend *to)
{
    stil_module *m = to->m;
    if (to->usage) {
        const base_builder b = define(m, "stil_usage", STIL_PTR, STIL_INTERNAL);
        const base_var format = address_of_bytes(m, b, "%s", sizeof "%s");
        call_libc(m, b, "dprintf", (base_var[]){base_i32(b, 2), format, only_param(b)}, 3);
        base_finish(b);
    }
    const base_func on_trap = {add_hook(m)};
    const base_builder b = define(m, "stil_stop", STIL_I32, STIL_INTERNAL);
    const stil_func *stop = stil_builder_func(b.raw);
    base_call(b, on_trap, (base_var[]){only_param(b)}, 1);
    call_libc(m, b, "abort", NULL, 0);
    base_finish(b);
    return stop;
}
