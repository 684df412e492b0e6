/* host.c - wraps the functions through which the host and the module call each other.
 *
 * The host may pass any i32 for a bool, where the module's code counts on 0 or 1.  The stack must
 * also be set up when the host calls the module, and saved when the module calls the host
 * (stack.c).  So a function may come in two versions: an outer one for the host, and an inner one
 * for the module.
 */
#include "il/layout.h"
#include "il/module/symbol.h"
#include "ops/wasm/lower.h"

typedef VEC(stil_var *) value_vec;

/* A value that comes from the host, in the form that the module's code expects. */
static stil_var *admit(stil_builder *b, stil_var *value)
{
    if (stil_type_of(value) != STIL_BOOL)
        return value;
    return operate(b, wasm_OP_ne_i32, operate(b, wasm_OP_bool_to_i32, value, NULL), stil_i32(b, 0));
}

static void list_results(stil_builder *b, const stil_assign *call, value_vec *list)
{
    heap *h = &stil_module_of(stil_builder_func(b))->heap;
    list->count = 0;
    for (size_t i = 0; i < stil_num_results(call); i++)
        vec_push(h, list, stil_result(call, i));
}

/* Makes a call that may reach the host, and leaves what it gives in `results`. */
static void call_host(const layout *l, stil_builder *b, stil_rhs call, stil_var *const *args,
                      size_t count, value_vec *results)
{
    const stil_assign *saved = l->stack.suspend ? stil_call(b, l->stack.suspend, NULL, 0) : NULL;
    const stil_assign *made = stil_emit_rhs(b, &call, args, count);
    if (saved) {
        list_results(b, saved, results);
        stil_call(b, l->stack.resume, results->at, results->count);
    }
    list_results(b, made, results);
    for (uint32_t i = 0; i < results->count; i++)
        results->at[i] = admit(b, results->at[i]);
}

/* ---- The two faces of a function ---- */

static bool has_bool(stil_types types)
{
    for (size_t i = 0; i < types.count; i++)
        if (types.items[i] == STIL_BOOL)
            return true;
    return false;
}

/* A function that passes a call on: from the host to one that has a body, or else to an import. */
static stil_func *wrap(const stil_expansion *x, stil_func *f)
{
    const layout *l = x->state;
    heap *h = &x->module->heap;
    const bool is_import = stil_linkage_of(f) == STIL_IMPORTED;
    const stil_types params = stil_type_params(f->symbol.type), all = call_results(f->symbol.type);
    stil_func *made = stil_new_func(
        x->module, unused_symbol_name(x->module, stil_name(f), is_import ? "call" : "entry"),
        stil_func_type(x->module, params.items, params.count, all.items, all.count));
    stil_builder *b = stil_build(made, 0);
    if (!b)
        return NULL;
    value_vec args = {0}, results = {0};
    if (!is_import && l->stack.enter)
        stil_call(b, l->stack.enter, NULL, 0);
    for (size_t i = 0; i < params.count; i++)
        vec_push(h, &args, is_import ? stil_param(made, i) : admit(b, stil_param(made, i)));
    if (is_import)
        call_host(l, b, (stil_rhs){STIL_RHS_CALL, .target = f}, args.at, args.count, &results);
    else
        list_results(b, stil_call(b, f, args.at, args.count), &results);
    stil_return_values(b, results.at, results.count);
    stil_finish(b);
    vec_free(h, &args);
    vec_free(h, &results);
    return made;
}

stil_func *outer_function(stil_expansion *x, const stil_func *f)
{
    const layout *l = x->state;
    stil_func *own = stil_symbol_part(x, f, 0), **entry = &l->places[f->symbol.id].entry;
    bool needs_entry =
        own && f->body && (l->stack.enter || has_bool(stil_type_params(own->symbol.type)));
    if (!*entry)
        *entry = needs_entry ? wrap(x, own) : own;
    return *entry;
}

stil_func *inner_function(stil_expansion *x, const stil_func *f)
{
    stil_func *own = stil_symbol_part(x, f, 0);
    return own && !f->body ? wrap(x, own) : own;
}

/* ---- Assignments ---- */

static void yield_all(stil_expansion *x, value_vec *values)
{
    for (uint32_t i = 0; i < values->count; i++)
        stil_yield(x, values->at[i]);
    vec_free(&x->module->heap, values);
}

bool expand_import_call(stil_expansion *x, const symbol *import)
{
    const layout *l = layout_of(x);
    value_vec results = {0};
    if (l)
        call_host(l, x->builder,
                  (stil_rhs){STIL_RHS_CALL, .target = stil_symbol_part(x, import, 0)}, x->inputs,
                  x->num_inputs, &results);
    yield_all(x, &results);
    return true;
}

bool expand_shared_read(stil_expansion *x, const symbol *global)
{
    stil_global *part;
    for (size_t i = 0; (part = stil_symbol_part(x, global, i)); i++)
        stil_yield(x, admit(x->builder, stil_get_global(x->builder, part)));
    return true;
}

/* Methods and functions alike are called for all that they yield. */
static const stil_type *callee_type(stil_expansion *x)
{
    heap *h = &x->module->heap;
    VEC(const stil_type *) types = {0};
    const size_t num_params = x->num_inputs - 1;
    for (size_t i = 1; i < x->num_inputs; i++)
        vec_push(h, &types, stil_type_of(x->inputs[i]));
    stil_types results = call_results(stil_type_of(stil_operand(x->assign, 0)));
    for (size_t i = 0; i < results.count; i++) {
        stil_types parts = stil_type_parts(x, results.items[i]);
        vec_extend(h, &types, parts.items, parts.count);
    }
    const stil_type *type = NULL;
    if (vec_reserve(h, &types, 1) && !heap_exhausted(h))
        type = stil_func_type(x->module, types.at, num_params, types.at + num_params,
                              types.count - num_params);
    vec_free(h, &types);
    return type;
}

static void call_in_table(const stil_expansion *x, stil_item *table, const stil_type *type,
                          value_vec *results)
{
    const layout *l = x->state;
    stil_builder *b = x->builder;
    const stil_rhs find = {STIL_RHS_OP, wasm_OP_callee,    &(stil_attr){.symbol = table},
                           x->inputs,   .num_operands = 1, .result_types = &type};
    stil_var *callee = stil_result(stil_emit_rhs(b, &find, NULL, 0), 0);
    if (table == l->inner_table)
        list_results(b, stil_call_indirect(b, callee, x->inputs + 1, x->num_inputs - 1), results);
    else
        call_host(l, b, (stil_rhs){STIL_RHS_CALL_INDIRECT, .operands = &callee, .num_operands = 1},
                  x->inputs + 1, x->num_inputs - 1, results);
}

/* An index past the inner table is that of a function which the host has added to the outer one. */
static void call_in_either_table(const stil_expansion *x, const stil_type *type, value_vec *results)
{
    const layout *l = x->state;
    heap *h = &x->module->heap;
    stil_builder *b = x->builder;
    VEC(stil_local *) merged = {0};
    stil_var *size = stil_result(
        stil_emit(b, wasm_OP_table_size, &(stil_attr){.symbol = l->inner_table}, NULL, 0), 0);
    stil_if(b, apply(x, wasm_OP_ult_i32, x->inputs[0], size));
    call_in_table(x, l->inner_table, type, results);
    for (uint32_t i = 0; i < results->count; i++)
        vec_push(h, &merged, stil_declare(b, NULL, results->at[i]));
    stil_else(b);
    call_in_table(x, l->table, type, results);
    const uint32_t count = merged.count < results->count ? merged.count : results->count;
    for (uint32_t i = 0; i < count; i++)
        stil_set(b, merged.at[i], results->at[i]);
    stil_end(b);
    for (uint32_t i = 0; i < count; i++)
        results->at[i] = stil_get(b, merged.at[i]);
    vec_free(h, &merged);
}

bool expand_indirect_call(stil_expansion *x)
{
    const layout *l = x->state;
    const stil_type *type = need_tables(x) ? callee_type(x) : NULL;
    value_vec results = {0};
    if (type && l->inner_table)
        call_in_either_table(x, type, &results);
    else if (type)
        call_in_table(x, l->table, type, &results);
    yield_all(x, &results);
    return true;
}
