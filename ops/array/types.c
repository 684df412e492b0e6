/* types.c - the type `array`, the type rules of its operators, and telling those apart. */
#include <string.h>

#include "ops/array/array.h"

static bool is_element_type(const stil_type *type)
{
    return stil_type_kind_of(type) >= STIL_TYPE_BOOL && stil_type_kind_of(type) <= STIL_TYPE_F64;
}

const char *stil_stock_array_shape(stil_shape *shape)
{
    const stil_type_arg *args = shape->args;
    return shape->num_args == 2 && is_element_type(args[0].type) && !args[1].type &&
                   args[1].integer >= 1 && args[1].integer <= MAX_AXES
               ? NULL
               : "bool or a type of numbers, and from 1 to 4 axes";
}

bool is_array_type(const stil_module *m, const stil_type *type)
{
    const stil_type_kind kind = stil_type_kind_of(type);
    const stil_clause *shape =
        kind < STIL_TYPE_DECLARED
            ? NULL
            : stil_find_clause(stil_module_il(m)->types[kind - STIL_TYPE_DECLARED]->clauses,
                               STIL_CLAUSE_SHAPE);
    return shape && (stil_shape_rule)shape->function == stil_stock_array_shape;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most 64 deep */
bool holds_arrays(const stil_module *m, const stil_type *type)
{
    if (stil_type_kind_of(type) != STIL_TYPE_TUPLE)
        return is_array_type(m, type);
    for (size_t i = 0; i < stil_type_num_elements(type); i++)
        if (holds_arrays(m, stil_type_element(type, i)))
            return true;
    return false;
}

/* ---- Operations ---- */

static const stil_op_desc *desc_of(const stil_assign *a)
{
    return stil_opcode(a) < 0 ? NULL : stil_module_il(stil_module_of(a))->ops[stil_opcode(a)];
}

array_op array_op_of(const stil_assign *a)
{
    static const char *const names[] = {"",
                                        "generate",
                                        "from_memory",
                                        "to_memory",
                                        "size",
                                        "element_at",
                                        "map",
                                        "zip",
                                        "reduce",
                                        "sum",
                                        "scan",
                                        "filter",
                                        "slice",
                                        "transpose_array",
                                        "windows",
                                        "count_references"};
    const stil_op_desc *op = desc_of(a);
    const stil_clause *own = op ? stil_find_clause(op->clauses, STIL_CLAUSE_LOWER) : NULL;
    array_op found = own && (stil_expander)own->function == stil_stock_array_lower
                         ? COUNT_REFERENCES
                         : NOT_OF_ARRAYS;
    while (found && strcmp(op->name, names[found]) != 0)
        found--;
    return found;
}

stil_func *array_body_of(const stil_assign *a)
{
    const stil_op_desc *op = desc_of(a);
    return op && op->num_attrs && op->attrs[0].kind == STIL_ATTR_BODY ? stil_attrs(a)[0].symbol
                                                                      : NULL;
}

size_t num_own_operands(const stil_assign *a)
{
    const stil_func *body = array_body_of(a);
    return stil_num_operands(a) - (stil_num_params(body) - stil_body_params(body).count);
}

bool has_leave_to(const stil_assign *a, const char *key)
{
    const char *value = stil_annotation(a, key);
    for (const stil_stmt *around = stil_block_parent(stil_block_of(a)); around && !value;
         around = stil_parent(around))
        value = stil_annotation(around, key);
    value = value ? value : stil_annotation(stil_func_of(a), key);
    value = value ? value : stil_annotation(stil_module_of(a), key);
    return value && strcmp(value, "no") != 0;
}

/* ---- Type rules ---- */

static bool gives_array(stil_typing *t, const stil_type *element, size_t axes)
{
    if (!is_element_type(element))
        return stil_reject(t, "an array holds bools or numbers, not %s", stil_type_name(element));
    if (axes < 1 || axes > MAX_AXES)
        return stil_reject(t, "an array has from 1 to %d axes, not %zu", MAX_AXES, axes);
    const stil_type_arg args[] = {{.type = element}, {.integer = (int64_t)axes}};
    return (t->results[0] = stil_declared_type(t->module, "array.array", args, 2));
}

static const stil_type *element_in(const stil_typing *t, size_t operand)
{
    return element_type_of(t->operands[operand]);
}

static size_t axes_in(const stil_typing *t)
{
    return num_axes_of(t->operands[0]);
}

static bool are_i64_from(stil_typing *t, size_t first)
{
    for (size_t i = first; i < t->num_operands; i++)
        if (t->operands[i] != STIL_I64)
            return stil_reject(t, "operand %zu: expected i64, found %s", i + 1,
                               stil_type_name(t->operands[i]));
    return true;
}

static bool is_axis(stil_typing *t, size_t attr)
{
    return (uint64_t)t->attrs[attr].integer < axes_in(t) ||
           stil_reject(t, "%s has no axis %lld", stil_type_name(t->operands[0]),
                       (long long)t->attrs[attr].integer);
}

/* The one result of a body that takes these; or else NULL. */
static const stil_type *body_result(stil_typing *t, const stil_type *const *params, size_t count)
{
    const stil_types own = stil_body_params(t->attrs[0].symbol);
    const stil_types results = stil_type_results(stil_type_of(t->attrs[0].symbol));
    bool fits = own.count == count && results.count == 1;
    for (size_t i = 0; fits && i < count; i++)
        fits = own.items[i] == params[i];
    if (!fits)
        stil_reject(t, "expected a body of one result that takes the parameters of %s, found %s",
                    stil_type_name(stil_func_type(t->module, params, count, NULL, 0)),
                    stil_type_name(stil_func_type(t->module, own.items, own.count, results.items,
                                                  results.count)));
    return fits ? results.items[0] : NULL;
}

bool stil_stock_array_generate_rule(stil_typing *t)
{
    const stil_type *made =
        are_i64_from(t, 0) ? body_result(t, t->operands, t->num_operands) : NULL;
    return made && gives_array(t, made, t->num_operands);
}

bool stil_stock_array_from_memory_rule(stil_typing *t)
{
    return are_i64_from(t, 1) && gives_array(t, t->attrs[0].type, t->num_operands - 1);
}

bool stil_stock_array_size_rule(stil_typing *t)
{
    return is_axis(t, 0);
}

bool stil_stock_array_element_at_rule(stil_typing *t)
{
    t->results[0] = element_in(t, 0);
    return t->num_operands == axes_in(t) + 1
               ? are_i64_from(t, 1)
               : stil_reject(t, "expected an index for each axis of %s, found %zu",
                             stil_type_name(t->operands[0]), t->num_operands - 1);
}

bool stil_stock_array_map_rule(stil_typing *t)
{
    const stil_type *made = body_result(t, (const stil_type *[]){element_in(t, 0)}, 1);
    return made && gives_array(t, made, axes_in(t));
}

bool stil_stock_array_zip_rule(stil_typing *t)
{
    if (num_axes_of(t->operands[1]) != axes_in(t))
        return stil_reject(t, "expected two arrays with as many axes, found %s and %s",
                           stil_type_name(t->operands[0]), stil_type_name(t->operands[1]));
    const stil_type *made =
        body_result(t, (const stil_type *[]){element_in(t, 0), element_in(t, 1)}, 2);
    return made && gives_array(t, made, axes_in(t));
}

static bool has_step(stil_typing *t)
{
    const stil_type *so_far = t->operands[1];
    const stil_type *made = body_result(t, (const stil_type *[]){so_far, element_in(t, 0)}, 2);
    return made && (made == so_far || stil_reject(t, "its body must give %s, and gives %s",
                                                  stil_type_name(so_far), stil_type_name(made)));
}

static bool loses_last_axis(stil_typing *t, const stil_type *folded)
{
    t->results[0] = folded;
    return axes_in(t) == 1 || gives_array(t, folded, axes_in(t) - 1);
}

bool stil_stock_array_reduce_rule(stil_typing *t)
{
    const stil_type *so_far = t->operands[1];
    bool is_plain = is_element_type(so_far) || stil_type_kind_of(so_far) == STIL_TYPE_TUPLE;
    for (size_t i = 0; is_plain && i < stil_type_num_elements(so_far); i++)
        is_plain = is_element_type(stil_type_element(so_far, i));
    return is_plain ? has_step(t) && loses_last_axis(t, so_far)
                    : stil_reject(t, "expected a bool, a number or a tuple of those, found %s",
                                  stil_type_name(so_far));
}

bool stil_stock_array_sum_rule(stil_typing *t)
{
    return element_in(t, 0) != STIL_BOOL ? loses_last_axis(t, element_in(t, 0))
                                         : stil_reject(t, "expected numbers, found bools");
}

bool stil_stock_array_scan_rule(stil_typing *t)
{
    return has_step(t) && gives_array(t, t->operands[1], axes_in(t));
}

bool stil_stock_array_filter_rule(stil_typing *t)
{
    if (axes_in(t) != 1)
        return stil_reject(t, "expected one axis, found %s", stil_type_name(t->operands[0]));
    const stil_type *made = body_result(t, (const stil_type *[]){element_in(t, 0)}, 1);
    t->results[0] = t->operands[0];
    return made && (made == STIL_BOOL ||
                    stil_reject(t, "its body must give bool, and gives %s", stil_type_name(made)));
}

bool stil_stock_array_slice_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return is_axis(t, 0);
}

bool stil_stock_array_transpose_array_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return is_axis(t, 0) && is_axis(t, 1);
}

bool stil_stock_array_windows_rule(stil_typing *t)
{
    return is_axis(t, 0) && gives_array(t, element_in(t, 0), axes_in(t) + 1);
}

/* ---- For derivatives ---- */

stil_var *stil_stock_array_zeros(stil_builder *builder, stil_var *model)
{
    const stil_type *element = element_type_of(stil_type_of(model));
    if (!builder)
        return element == STIL_F32 || element == STIL_F64 ? model : NULL;
    stil_builder *each = stil_begin_body(builder, &element, 1);
    stil_return(each, stil_default_value(stil_builder_func(each), element));
    const stil_attr body = {.symbol = stil_end_body(each)};
    const int map = stil_find_op(stil_module_il(stil_module_of(model)), "array.map");
    return stil_result(stil_emit(builder, map, &body, &model, 1), 0);
}
