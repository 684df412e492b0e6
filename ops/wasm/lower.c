/* lower.c - from `base` to `wasm`.  A pointer becomes an i32, as does a function, and a tuple its
 * elements.  A vector that has not been fitted is only moved, and becomes as many v128 as hold it.
 * From `wasm` itself, only tuples and the compound integer operators change. */
#include "ops/wasm/lower.h"

#include <string.h>

#include "il/handle.h"
#include "il/module/symbol.h"
#include "il/types/descriptors.h"
#include "il/types/layout.h"
#include "il/types/value.h"
#include "ops/wasm/vector_codes.h"
#include "passes/lower/named.h"

static bool is_foreign(const stil_expansion *x)
{
    return x->source->il != wasm_il();
}

/* ---- Types and values ---- */

static bool becomes_address(const stil_expansion *x, const stil_type *type)
{
    return type->kind == STIL_TYPE_PTR || (is_func_type(type) && is_foreign(x));
}

/* How many v128 a type becomes, or 0 if it stays. */
static uint32_t num_v128_in(const stil_type *type)
{
    return is_vector(type) && V128_SIZE % type->size ? (type->size + V128_SIZE - 1) / V128_SIZE : 0;
}

static bool expand_type(stil_expansion *x)
{
    for (uint32_t i = 0; i < num_v128_in(x->type); i++)
        stil_yield_type(x, v128_type(x->module), NULL);
    if (becomes_address(x, x->type)) {
        stil_yield_type(x, STIL_I32, "");
        return true;
    }
    for (size_t i = 0; x->type->kind == STIL_TYPE_TUPLE && i < x->type->num_elements; i++) {
        stil_types parts = stil_type_parts(x, x->type->parts[i]);
        for (size_t k = 0; k < parts.count; k++)
            stil_yield_type(x, parts.items[k], NULL);
    }
    return x->type->kind == STIL_TYPE_TUPLE || num_v128_in(x->type);
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static void yield_values(stil_expansion *x, const stil_type *type, const char *bytes)
{
    for (uint32_t done = 0; done < num_v128_in(type) * V128_SIZE; done += V128_SIZE) {
        char part[V128_SIZE] = {0};
        memcpy(part, bytes + done, type->size - done < V128_SIZE ? type->size - done : V128_SIZE);
        stil_yield_value(x, (stil_value){.bytes = part});
    }
    if (type->kind != STIL_TYPE_TUPLE && !type->element && !num_v128_in(type))
        stil_yield_value(x, value_at(type, bytes));
    for (size_t i = 0; i < type->num_elements; i++)
        yield_values(x, stil_type_element(type, i), bytes + stil_type_element_offset(type, i));
}

static bool expand_value(stil_expansion *x)
{
    bool is_own =
        x->type->kind == STIL_TYPE_TUPLE || becomes_address(x, x->type) || num_v128_in(x->type);
    if (is_own)
        yield_values(x, x->type, value_bytes(x->type, &x->value));
    return is_own;
}

/* A tuple's parts are those of its elements, in a row. */
static bool expand_tuple_access(stil_expansion *x, const node *a)
{
    const stil_type *whole =
        a->kind == NODE_CONS ? type_of(func_of(a), a) : stil_type_of(stil_operand(x->assign, 0));
    if (whole->kind != STIL_TYPE_TUPLE)
        return false;
    const size_t count = stil_type_parts(x, type_of(func_of(a), a)).count;
    const size_t first = a->kind == NODE_CONS ? 0 : parts_before(x, whole, a->operands[1]);
    for (size_t i = 0; i < count; i++)
        stil_yield(x, stil_input(x, first + i));
    return true;
}

/* ---- Functions of <math.h> ---- */

static const char *op_name(const stil_expansion *x)
{
    return x->source->il->ops[stil_opcode(x->assign)]->name;
}

/* The host has one function of a name, so the module's own import of that name must be the same
 * function.  Exports are apart from imports, and any other symbol can keep its name. */
static stil_func *import_math(stil_expansion *x, const char *name, const stil_type *type)
{
    symbol *rival = stil_find_symbol(x->module, name);
    if (!rival)
        return stil_import_func(x->module, name, type, STIL_EFFECTS);
    if (rival->linkage != STIL_IMPORTED) {
        stil_func *made = stil_import_func(x->module, unused_symbol_name(x->module, name, "math"),
                                           type, STIL_EFFECTS);
        stil_new_item(x->module, unused_symbol_name(x->module, name, "import"), "imports",
                      (stil_attr[]){{.string = name}, {.symbol = made}, {.string = "env"}});
        return made;
    }
    if (rival->type == type && !(stil_func_traits((stil_func *)rival) & STIL_EFFECTS))
        return (stil_func *)rival;
    stil_error(x->builder, (stil_pos){0},
               "%s needs the import env.%s, which the module imports too; rename @%s, or declare "
               "it as a pure %s if it is the same function",
               op_name(x), name, name, stil_type_name(type));
    return NULL;
}

/* Each is imported under its name in C. */
static bool expand_math(stil_expansion *x)
{
    stil_func **import = &((layout *)x->state)->math_imports[stil_opcode(x->assign)];
    if (!*import) {
        const stil_type *type = stil_type_of(x->inputs[0]), *types[] = {type, type, type};
        char name[32];
        snprintf(name, sizeof name, "%.*s%s", (int)strcspn(op_name(x), "_"), op_name(x),
                 type == STIL_F32 ? "f" : "");
        *import = import_math(x, name, stil_func_type(x->module, types, x->num_inputs, types, 1));
    }
    stil_yield(x, stil_result(stil_call(x->builder, *import, x->inputs, x->num_inputs), 0));
    return true;
}

/* ---- Memory ---- */

static stil_var *narrow(const stil_expansion *x, stil_var *wide)
{
    return stil_is_literal(wide) ? stil_i32(x->builder, (int32_t)stil_literal_value(wide).i64)
                                 : apply(x, wasm_OP_i64_to_i32, wide, NULL);
}

static stil_var *widen(const stil_expansion *x, stil_var *address)
{
    return apply(x, wasm_OP_u32_to_i64, address, NULL);
}

/* A load if there is no value. */
static stil_var *access(const stil_expansion *x, int op, stil_var *value)
{
    return stil_result(stil_emit(x->builder, op, &(stil_attr){.integer = 0},
                                 (stil_var *[]){x->inputs[0], value}, value ? 2 : 1),
                       0);
}

/* What has no result is done by the time this returns NULL. */
static stil_var *memory_operation(stil_expansion *x, const layout *l)
{
    stil_var *a = stil_input(x, 0), *b = stil_input(x, 1);
    switch (id_of(x)) {
    case STOCK_eq_ptr:
        return apply(x, wasm_OP_eq_i32, a, b);
    case STOCK_ne_ptr:
        return apply(x, wasm_OP_ne_i32, a, b);
    case STOCK_lt_ptr:
        return apply(x, wasm_OP_ult_i32, a, b);
    case STOCK_le_ptr:
        return apply(x, wasm_OP_ule_i32, a, b);
    case STOCK_add_ptr:
        return apply(x, wasm_OP_add_i32, a, narrow(x, b));
    case STOCK_sub_ptr:
        a = widen(x, a);
        return apply(x, wasm_OP_sub_i64, a, widen(x, b));
    case STOCK_check_bounds:
        trap_if(x->builder, apply(x, wasm_OP_ugt_i64, a, b), STIL_TRAP_BAD_ACCESS);
        return NULL;
    case STOCK_address_of:
        return address_of_symbol(x, stil_attrs(x->assign)[0].symbol);
    case STOCK_ptr_to_i64:
        return widen(x, a);
    case STOCK_i64_to_ptr:
        return narrow(x, a);
    case STOCK_ptr_to_func:
    case STOCK_func_to_ptr:
        return a;
    case STOCK_load_bool:
        return apply(x, wasm_OP_ne_i32, access(x, wasm_OP_uload8_i32, NULL),
                     stil_i32(x->builder, 0));
    case STOCK_store_bool:
        return access(x, wasm_OP_store8_i32, apply(x, wasm_OP_bool_to_i32, b, NULL));
    case STOCK_load_ptr:
        return access(x, wasm_OP_load_i32, NULL);
    case STOCK_store_ptr:
        return x->source->pointer_bits == 32 ? access(x, wasm_OP_store_i32, b)
                                             : access(x, wasm_OP_store_i64, widen(x, b));
    case STOCK_copy_memory:
    case STOCK_fill_memory:
        stil_emit(x->builder,
                  id_of(x) == STOCK_copy_memory ? wasm_OP_memory_copy : wasm_OP_memory_fill,
                  (stil_attr[]){{.symbol = l->memory}, {.symbol = l->memory}},
                  (stil_var *[]){a, b, narrow(x, x->inputs[2])}, 3);
        return NULL;
    default: /* The other loads and stores have instructions of their own names. */
        return access(x, stil_find_op(wasm_il(), op_name(x)), b);
    }
}

static bool expand_memory(stil_expansion *x)
{
    const layout *l = layout_of(x);
    stil_var *var = l ? memory_operation(x, l) : NULL;
    if (stil_num_results(x->assign))
        stil_yield(x, var);
    return true;
}

static bool expand_lanes_in_memory(stil_expansion *x)
{
    const bool loads = id_of(x) == STOCK_load_lanes;
    const stil_types parts = stil_type_parts(
        x, stil_type_of(loads ? stil_result(x->assign, 0) : stil_operand(x->assign, 1)));
    for (size_t i = 0; layout_of(x) && i < parts.count; i++) {
        const stil_rhs rhs = {STIL_RHS_OP,
                              loads ? wasm_OP_load_lanes : wasm_OP_store_lanes,
                              &(stil_attr){.integer = (int64_t)i * V128_SIZE},
                              (stil_var *[]){x->inputs[0], stil_input(x, 1 + i)},
                              loads ? 1 : 2,
                              .result_types = loads ? &parts.items[i] : NULL};
        const stil_assign *made = stil_emit_rhs(x->builder, &rhs, NULL, 0);
        if (loads)
            stil_yield(x, stil_result(made, 0));
    }
    return true;
}

/* ---- Any assignment ---- */

static stil_expander expander_for(stock_id id)
{
    if (id == NOT_STOCK)
        return NULL;
    if (id >= STOCK_load_lanes)
        return expand_lanes_in_memory;
    span table = table_name(base_il()->ops[id]->table);
    if (span_is(table, "memory"))
        return id == STOCK_stack_slot ? expand_stack_slot : expand_memory;
    return span_is(table, "math") ? expand_math : arithmetic_expander(id);
}

static bool expand_assign(stil_expansion *x)
{
    layout *l = x->state;
    const stil_il *il = x->source->il;
    const node *a = assign_node(x->assign);
    if (!l->expanders) {
        l->math_imports = heap_zeroed(&x->module->heap, il->num_ops, sizeof(stil_func *));
        if (l->math_imports)
            l->expanders = heap_zeroed(&x->module->heap, il->num_ops, sizeof *l->expanders);
        for (size_t i = 0; l->expanders && i < il->num_ops; i++)
            l->expanders[i] = expander_for(stock_id_of(il, (int)i));
    }
    if (a->kind == NODE_OP)
        return l->expanders && l->expanders[a->op] && !a->is_lanewise && l->expanders[a->op](x);
    if (a->kind == NODE_CONS || a->kind == NODE_ELEMENT)
        return expand_tuple_access(x, a);
    if (!is_foreign(x))
        return false;
    if (a->kind == NODE_FUNC_VALUE) {
        stil_yield(x, address_of_symbol(x, a->spill->symbol));
        return true;
    }
    if (a->kind == NODE_CALL && a->spill->symbol->linkage == STIL_IMPORTED)
        return expand_import_call(x, a->spill->symbol);
    if (a->kind == NODE_GET_GLOBAL && a->spill->symbol->linkage != STIL_INTERNAL)
        return expand_shared_read(x, a->spill->symbol);
    return a->kind == NODE_CALL_INDIRECT && expand_indirect_call(x);
}

static void finish(stil_expansion *x)
{
    if (is_foreign(x))
        finish_layout(x);
}

const stil_lowering lowering_to_wasm = {.target = wasm_il,
                                        .type = expand_type,
                                        .value = expand_value,
                                        .op = expand_assign,
                                        .finish = finish,
                                        .state_size = sizeof(layout)};
