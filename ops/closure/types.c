/* types.c - the types of closure.def, and its type rules. */
#include <stdio.h>
#include <stil/ops/closure.h>
#include <string.h>

#include "builders/language/closure_ops.h"
#include "il/types/descriptors.h"
#include "il/types/layout.h"

const char *stil_stock_cell_shape(stil_shape *shape)
{
    return shape->num_args == 1 && shape->args[0].type ? NULL : "one type";
}

const char *stil_stock_closure_shape(stil_shape *shape)
{
    return !stil_stock_cell_shape(shape) && is_func_type(shape->args[0].type)
               ? NULL
               : "one function or method type";
}

static const uint64_t null_closure;

size_t stil_stock_closure_format(char *text, const void *value)
{
    return memcmp(value, &null_closure, sizeof null_closure)
               ? 0
               : (size_t)snprintf(text, STIL_SPELLING_MAX, "null");
}

bool stil_stock_closure_parse(const char *text, size_t length, void *value)
{
    memcpy(value, &null_closure, sizeof null_closure);
    return span_is((span){text, length}, "null");
}

bool stil_stock_new_cell_rule(stil_typing *t)
{
    t->results[0] = cell_type(t->module, t->operands[0]);
    return t->results[0] || stil_reject(t, "no cell can hold %s", t->operands[0]->name);
}

bool stil_stock_read_cell_rule(stil_typing *t)
{
    t->results[0] = t->operands[0]->args[0].type;
    return true;
}

bool stil_stock_write_cell_rule(stil_typing *t)
{
    return t->operands[0]->args[0].type == t->operands[1] ||
           stil_reject(t, "a %s cannot hold %s", t->operands[0]->name, t->operands[1]->name);
}

bool stil_stock_make_closure_rule(stil_typing *t)
{
    const stil_node *code = t->attrs[0].symbol;
    const stil_type *type = stil_node_kind_of(code) == STIL_NODE_FUNC ? stil_type_of(code) : NULL;
    const stil_type *closure = type && type->num_params ? type->parts[0] : NULL;
    t->results[0] = closure;
    return (closure && closure->desc && stock_il_of(closure->desc->clauses) &&
            strcmp(closure->desc->name, "closure") == 0 && code_type(t->module, closure) == type) ||
           stil_reject(t,
                       "@%s must be a function whose first parameter is a closure of the rest of "
                       "its signature",
                       stil_name(code));
}

bool stil_stock_captures_rule(stil_typing *t)
{
    return !t->results[0] || t->results[0]->kind == STIL_TYPE_TUPLE ||
           stil_reject(t, "expected a result that is a tuple");
}

bool stil_stock_closure_code_rule(stil_typing *t)
{
    t->results[0] = code_type(t->module, t->operands[0]);
    return t->results[0] || stil_reject(t, "a %s cannot be called", t->operands[0]->name);
}
