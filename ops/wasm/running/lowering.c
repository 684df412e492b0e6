/* lowering.c - from `wasm` to `base`: its types, and which file expands each operation. */
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/types/layout.h"
#include "ops/wasm/rules.h"
#include "ops/wasm/running/instance.h"

/* A function as a value is only ever a place in a table. */
static bool expand_type(stil_expansion *x)
{
    if (is_func_type(x->type)) {
        stil_yield_type(x, STIL_PTR, "table");
        stil_yield_type(x, STIL_I32, "index");
    } else if (is_reference(x->type)) {
        stil_yield_type(x, x->type->kind == wasm_TYPE_exnref ? exnref_in_base(x) : STIL_PTR, "");
    }
    return is_func_type(x->type) || is_reference(x->type);
}

static bool expand_value(stil_expansion *x)
{
    static const uint64_t zeros[2 * MOST_PARAMS + 1];
    const stil_type_kind kind = x->type->kind;
    if (is_reference(x->type) && *(const uint32_t *)x->value.bytes)
        report(blame_module(x->module), "the only literal of a reference is null");
    if (kind == wasm_TYPE_exnref && stil_type_size(exnref_in_base(x)) > sizeof zeros)
        return report(blame_module(x->module), "a tag may have at most %d values", MOST_PARAMS);
    if (is_func_type(x->type))
        stil_yield_value(x, (stil_value){0});
    if (is_func_type(x->type) || is_reference(x->type))
        stil_yield_value(x, (stil_value){.bytes = kind == wasm_TYPE_exnref ? zeros : NULL});
    return is_func_type(x->type) || is_reference(x->type);
}

static void expand_callee(const instance *in, base_builder b, const node *a)
{
    stil_expansion *x = in->x;
    const stil_node *table = a->op == wasm_OP_catching ? NULL : attrs_of(a)[0].symbol;
    if (table && (!is_item(table, "table") || element_type(table)->kind != wasm_TYPE_funcref))
        stil_error(b.raw, (stil_pos){0}, "an indirect call needs a table of funcref");
    if (is_catching(a) && !is_called_next(x->assign))
        stil_error(b.raw, (stil_pos){0}, CATCHING_IS_APART);
    stil_yield(x, (table ? space_of_item(in, b, table) : null_pointer(b)).raw);
    stil_yield(x, table ? x->inputs[0] : stil_i32(b.raw, 0));
}

static void expand_operation(instance *in, const node *a)
{
    stil_expansion *x = in->x;
    const base_builder b = {x->builder};
    if (a->op <= wasm_OP_store_lanes)
        expand_access(in);
    else if (a->op == wasm_OP_ref_func)
        stil_yield(x, reference_to(in, b, attrs_of(a)[0].symbol).raw);
    else if (a->op == wasm_OP_ref_is_null)
        stil_yield(x, is_null(b, stil_type_of(stil_input(x, 0)) == in->exnref
                                     ? base_element(b, input(in, 0), 0)
                                     : (base_var){stil_input(x, 0)})
                          .raw);
    else if (a->op == wasm_OP_callee || is_catching(a))
        expand_callee(in, b, a);
    else if (a->op < wasm_OP_tail_call)
        expand_space_operation(in, a->op);
    else if (a->op < wasm_OP_throw)
        expand_tail_call(in);
    else
        expand_exception_operation(in, a->op);
}

/* NULL if anything has failed. */
static instance *instance_of(stil_expansion *x)
{
    instance *in = x->state;
    in->x = x;
    if (!in->m && study_source(in))
        name_imports(in);
    return stil_ok(in->m) ? in : NULL;
}

/* Arithmetic stays as it is. */
static bool expand_assign(stil_expansion *x)
{
    const node *a = assign_node(x->assign);
    const bool is_on_global = a->kind == NODE_GET_GLOBAL || a->kind == NODE_SET_GLOBAL;
    if (a->kind == NODE_OP ? a->op < wasm_OP_load_i32
        : is_on_global     ? stil_type_parts(x, a->spill->symbol->type).count != 1
                           : a->kind < NODE_CALL)
        return false;
    instance *in = instance_of(x);
    if (!in)
        return true;
    const base_builder b = {x->builder};
    if (a->kind == NODE_OP)
        expand_operation(in, a);
    else if (a->kind == NODE_GET_GLOBAL)
        stil_yield(x, read_global(in, b, a->spill->symbol).raw);
    else if (a->kind == NODE_SET_GLOBAL)
        write_global(in, b, a->spill->symbol, input(in, 0));
    else if (a->kind == NODE_FUNC_VALUE)
        stil_error(b.raw, (stil_pos){0},
                   "in the IL wasm, a function becomes a value by `ref_func`");
    else
        expand_call(in);
    return true;
}

static void finish(stil_expansion *x)
{
    instance *in = instance_of(x);
    if (in)
        finish_instance(in);
}

const stil_lowering lowering_from_wasm = {.target = base_il,
                                          .type = expand_type,
                                          .value = expand_value,
                                          .op = expand_assign,
                                          .finish = finish,
                                          .state_size = sizeof(instance),
                                          .is_tidy = true};
