/* named.c - emits the target's stock operators by name, and gives it symbols of its own. */
#include "passes/lower/named.h"

#include <stdio.h>

#include "il/links.h"
#include "il/module/symbol.h"
#include "il/types/op_names.h"
#include "passes/lower/lowerer.h"

/* ---- Operators ---- */

const char *label_of(const lowerer *l, const node *a)
{
    switch (a->kind) {
    case NODE_OP:
        return op_of(l->f, a)->name;
    case NODE_CONS:
        return "cons";
    case NODE_ELEMENT:
        return "element";
    case NODE_CALL:
    case NODE_CALL_INDIRECT:
        return "a call";
    case NODE_FUNC_VALUE:
        return "a function as a value";
    case NODE_GET_GLOBAL:
        return "get";
    case NODE_SET_GLOBAL:
        return "set";
    default:
        return "a copy";
    }
}

stil_assign *emit_by_name(lowerer *l, const char *name, const stil_attr *attrs,
                          stil_var *const *operands, size_t count)
{
    const int opcode = look_up_stock_op(l->to, span_of(name));
    if (opcode < 0 && is_going(l))
        refuse(l, "lowering %s needs the operator %s, which the IL %s lacks",
               l->assign ? label_of(l, l->assign) : "a stored array", name, l->to->il->name);
    return opcode < 0 ? NULL : stil_emit(l->b, opcode, attrs, operands, count);
}

stil_var *emit_stock(lowerer *l, const char *stem, const stil_type *type, const stil_attr *attrs,
                     stil_var *const *operands, size_t count)
{
    char name[64];
    if (type)
        snprintf(name, sizeof name, "%s_%s", stem, type->name);
    return stil_result(emit_by_name(l, type ? name : stem, attrs, operands, count), 0);
}

stil_var *emit_named(stil_expansion *x, const char *stem, const stil_type *type,
                     stil_var *const *operands, size_t count)
{
    return emit_stock(((expansion *)x)->l, stem, type, NULL, operands, count);
}

/* ---- Memory ---- */

static stil_var *size_literal(const lowerer *l, size_t size)
{
    return stil_i64(l->b, (int64_t)size);
}

stil_var *new_slot(lowerer *l, uint32_t size)
{
    const stil_attr attrs[] = {{.integer = size}, {.integer = STORAGE_ALIGNMENT}};
    return emit_stock(l, "stack_slot", NULL, attrs, NULL, 0);
}

stil_var *address_of_data(lowerer *l, stil_data *data)
{
    return emit_stock(l, "address_of", NULL, &(stil_attr){.symbol = data}, NULL, 0);
}

stil_var *offset_by(lowerer *l, stil_var *address, size_t offset)
{
    return offset ? emit_stock(l, "add_ptr", NULL, NULL,
                               (stil_var *[]){address, size_literal(l, offset)}, 2)
                  : address;
}

void copy_bytes(lowerer *l, stil_var *to, stil_var *from, uint32_t size)
{
    if (to != from)
        emit_stock(l, "copy_memory", NULL, NULL, (stil_var *[]){to, from, size_literal(l, size)},
                   3);
}

stil_var *load_element(lowerer *l, const stil_type *scalar, stil_var *address, size_t index)
{
    address = offset_by(l, address, index * scalar->size);
    return emit_stock(l, "load", scalar, NULL, &address, 1);
}

void store_elements(lowerer *l, stil_var *address, stil_var *const *scalars, size_t count)
{
    for (size_t i = 0; i < count && is_going(l); i++) {
        const stil_type *scalar = stil_type_of(scalars[i]);
        emit_stock(l, "store", scalar, NULL,
                   (stil_var *[]){offset_by(l, address, i * scalar->size), scalars[i]}, 2);
    }
}

static bool is_narrow(const c_type *scalar)
{
    return scalar->kind == C_INTEGER && scalar->size < 4;
}

void load_scalars(lowerer *l, const c_type *type, stil_var *address, var_vec *out)
{
    static const char *const narrow[][2] = {{"uload8", "load8"}, {"uload16", "load16"}};
    for (uint32_t i = 0; i < type->num_scalars; i++) {
        const c_scalar s = scalar_at(type, i);
        stil_var *at = offset_by(l, address, s.offset);
        const char *stem = is_narrow(s.type) ? narrow[s.type->size - 1][s.type->is_signed] : "load";
        vec_push(l->heap, out, emit_stock(l, stem, holder_of(s.type), NULL, &at, 1));
    }
}

void store_scalars(lowerer *l, const c_type *type, stil_var *address, stil_var *const *scalars)
{
    for (uint32_t i = 0; i < type->num_scalars && is_going(l); i++) {
        const c_scalar s = scalar_at(type, i);
        const char *stem = !is_narrow(s.type) ? "store" : s.type->size == 1 ? "store8" : "store16";
        emit_stock(l, stem, holder_of(s.type), NULL,
                   (stil_var *[]){offset_by(l, address, s.offset), scalars[i]}, 2);
    }
}

/* ---- Symbols ---- */

const char *part_name(const lowerer *l, const char *stem, const char *suffix)
{
    const char *name = unused_symbol_name(l->to, stem, suffix);
    while (name && find_symbol(l->from, span_of(name)))
        name = unused_symbol_name(l->to, name, "part");
    return name;
}

stil_data *new_storage(lowerer *l, const char *name, const char *bytes, uint32_t size,
                       bool constant)
{
    return stil_new_data(l->to, name, are_zeros(bytes, size) ? NULL : bytes, size,
                         STORAGE_ALIGNMENT, constant);
}

stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type)
{
    symbol *known = stil_find_symbol(m, name);
    if (known && known->linkage == STIL_IMPORTED && known->type == type)
        return (stil_func *)known;
    if (known && known->linkage != STIL_INTERNAL)
        return report(blame_node(known),
                      "@%s clashes with the C function %s, which is needed as %s", name, name,
                      stil_type_name(type));
    if (known)
        stil_set_name(known, unused_symbol_name(m, name, "own"));
    return stil_import_func(m, name, type, STIL_EFFECTS);
}
