/* entry.c - `stil run` of one function of a WebAssembly module that is no command. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/wasm/items.h"

/* Without its item, an import keeps its name when it is lowered.  So it finds putchar and the
 * functions of <math.h>, as it does in any other IL. */
static bool is_for_command(const stil_node *item)
{
    const stil_attr *attrs = stil_item_attrs(item);
    const stil_node *f = attrs[ITEM_WHAT].symbol;
    const stil_types params = stil_type_params(stil_type_of(f));
    return strcmp(stil_name(f), "putchar") == 0 ||
           (params.count && (params.items[0] == STIL_F32 || params.items[0] == STIL_F64));
}

static bool reaches_instance(stil_module *module, stil_func *entry)
{
    const int first_own = stil_find_op(wasm_il(), "load_i32");
    stil_property *callers = stil_new_property(module, STIL_NODE_FUNC, sizeof(stil_func *));
    bool reaches = !callers;
    /* The functions that are yet to be looked at form a list, which ends where it began. */
    stil_func *f = entry, *next = entry;
    do {
        for (const stil_block *b = stil_first_block(f); b && !reaches;
             b = stil_following_block(b)) {
            for (const stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a)) {
                stil_func *callee = stil_rhs_kind_of(a) == STIL_RHS_CALL ? stil_target(a) : NULL;
                stil_func **link =
                    callee && callee != entry ? stil_property_at(callers, callee) : NULL;
                reaches |= stil_rhs_kind_of(a) == STIL_RHS_OP && stil_opcode(a) >= first_own;
                if (link && !*link) {
                    *link = next;
                    next = callee;
                }
            }
        }
        f = next;
        next = f == entry ? entry : *(stil_func **)stil_property_at(callers, f);
    } while (f != entry && !reaches);
    stil_property_release(callers);
    return reaches;
}

/* The caller is exported with no item, so it keeps its name, and instantiates the module. */
static stil_func *add_outer_entry(stil_module *module, stil_func *entry)
{
    char name[200];
    snprintf(name, sizeof name, "%.150s, as the command calls it", stil_name(entry));
    stil_func *outer = stil_new_func(module, name, stil_type_of(entry));
    stil_var **vars = calloc(
        stil_num_params(entry) + stil_type_results(stil_type_of(entry)).count + 1, sizeof *vars);
    stil_builder *b = vars ? stil_build(outer, 0) : NULL;
    for (size_t i = 0; b && i < stil_num_params(entry); i++)
        vars[i] = stil_param(outer, i);
    const stil_assign *call = stil_call(b, entry, vars, stil_num_params(entry));
    for (size_t i = 0; b && i < stil_num_results(call); i++)
        vars[i] = stil_result(call, i);
    stil_return_values(b, vars, stil_num_results(call));
    stil_finish(b);
    free(vars);
    return outer;
}

stil_func *entry_of_instance(stil_module *module, stil_func *entry)
{
    if (stil_module_il(module) != wasm_il())
        return NULL;
    bool starts = false;
    for (stil_node *s = stil_first_symbol(module), *next; s; s = next) {
        next = stil_next_symbol(s);
        starts |= is_item_of(s, "start") || is_item_of(s, "initial");
        if (is_item_of(s, "imports") && is_for_command(s))
            stil_erase_symbols(module, &s, 1);
    }
    return starts || reaches_instance(module, entry) ? add_outer_entry(module, entry) : NULL;
}
