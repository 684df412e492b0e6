/* vars.c - the *parts* that each old var has become, as the lowerer and expanders ask for them. */
#include "builders/builder.h"
#include "il/checks.h"
#include "il/literal.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"
#include "passes/lower/named.h"

/* Zeros need no room in the program's file. */
static stil_var *store_literal(lowerer *l, const char *bytes, uint32_t size)
{
    if (are_zeros(bytes, size))
        return new_slot(l, size);
    return address_of_data(l,
                           new_storage(l, part_name(l, l->owner, "constant"), bytes, size, true));
}

static void define_literal(lowerer *l, const node *var)
{
    const stil_type *type = type_of(l->f, var);
    const type_parts parts = parts_of(l, type);
    char_vec bytes = {0};
    if (vec_reserve(l->heap, &bytes, 1) && lower_value(l, type, literal_bytes(type, var), &bytes)) {
        slice *own = &l->vars.at[ref_of(var)];
        own->first = l->parts.count + 1;
        for (size_t i = 0, at = 0; i < parts.types.count; at += value_size_at(parts, i++)) {
            stil_var *part =
                stored_size_at(parts, i)
                    ? store_literal(l, bytes.at + at, stored_size_at(parts, i))
                    : (stil_var *)literal(l->b->f, parts.types.items[i], bytes.at + at);
            own->count += vec_push(l->heap, &l->parts, part);
        }
    }
    vec_free(l->heap, &bytes);
}

void define_stored_literals(lowerer *l)
{
    for (ref r = l->unrolling ? next_in_memory(l->f, 0) : 0; r; r = next_in_memory(l->f, r)) {
        const node *var = node_at(l->f, r);
        if (var->kind == NODE_LITERAL && var->uses && parts_of(l, type_of(l->f, var)).stored)
            define_literal(l, var);
    }
}

static slice slice_of(lowerer *l, const node *var)
{
    if (ref_of(var) >= l->vars.count && !vec_resize(l->heap, &l->vars, l->f->next_ref))
        return (slice){0};
    if (var->kind == NODE_LITERAL && !l->vars.at[ref_of(var)].first)
        define_literal(l, var);
    return l->vars.at[ref_of(var)];
}

void add_parts(lowerer *l, const node *var, var_vec *list)
{
    slice parts = slice_of(l, var);
    if (parts.count)
        vec_extend(l->heap, list, l->parts.at + parts.first - 1, parts.count);
}

stil_var *stil_part(stil_expansion *x, const stil_var *var, size_t index)
{
    lowerer *l = x && x->assign && var ? ((expansion *)x)->l : NULL;
    if (!l)
        return NULL;
    slice parts = stil_func_of(var) == l->f ? slice_of(l, var_node(var)) : (slice){0};
    if (!parts.first && is_going(l))
        refuse(l, "an expander asks for a part of a var that does not come before its operation");
    else if (parts.first && parts_of(l, stil_type_of(var)).stored &&
             !reads_var(l->f, l->assign, var_node(var)) && is_going(l))
        refuse(l, "an expander asks for a stored %s that is not one of its operands",
               stil_type_of(var)->name);
    return index < parts.count ? l->parts.at[parts.first - 1 + index] : NULL;
}

stil_assign *stil_call_body(stil_expansion *x, size_t attr, stil_var *const *args, size_t count)
{
    lowerer *l = x && x->assign ? ((expansion *)x)->l : NULL;
    if (!l)
        return NULL;
    const node *a = l->assign;
    const stil_op_desc *op = a->kind == NODE_OP ? op_of(l->f, a) : NULL;
    if (!op || attr >= op->num_attrs || op->attrs[attr].kind != STIL_ATTR_BODY || (count && !args))
        return refuse(l, "stil_call_body needs an attribute that is a body, and its arguments");
    const stil_func *body = attrs_of(a)[attr].symbol;
    const uint32_t first = first_capture(l->f, a, (uint32_t)(attr - plain_attr_fields(op).count));
    var_vec all = {0};
    vec_extend(l->heap, &all, args, count);
    for (uint32_t i = 0; i < body->num_captures; i++)
        add_parts(l, operand(l->f, a, first + i), &all);
    stil_assign *call = stil_call(l->b, only_symbol(l, &body->symbol), all.at, all.count);
    vec_free(l->heap, &all);
    return call;
}

size_t parts_before(stil_expansion *x, const stil_type *tuple, size_t index)
{
    return first_part_of(((expansion *)x)->l, tuple, index);
}

stil_var *stil_input(stil_expansion *x, size_t index)
{
    return x && index < x->num_inputs ? x->inputs[index] : NULL;
}

void stil_yield(stil_expansion *x, stil_var *var)
{
    lowerer *l = x ? ((expansion *)x)->l : NULL;
    if (l && !x->assign)
        refuse(l, "only the expander of an operation can yield a var");
    else if (l)
        vec_push(l->heap, &l->yields, (stil_var *)check_var(l->b->f, var, "the var to yield"));
}

stil_var *lower_cond(lowerer *l, const node *stmt)
{
    l->inputs.count = 0;
    add_parts(l, cond_of(l->f, stmt), &l->inputs);
    return l->inputs.count == 1 ? l->inputs.at[0] : refuse(l, "a condition must stay one var");
}
