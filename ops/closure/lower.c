/* lower.c - cells and closures as pointers to records of scalars and vectors, each in a multiple
 * of 8 bytes.  A closure's begins with its function. */
#include <stil/ops/closure.h>

#include "il/module/diagnostic.h"
#include "il/types/lanes.h"
#include "il/types/layout.h"
#include "il/types/op_names.h"
#include "passes/lower/lower.h"
#include "passes/lower/named.h"

enum { FIELD = 8 };

/* A place in a record that is being read or written. */
typedef struct {
    stil_expansion *x;
    stil_var *start;
    int64_t offset;
} record;

bool stil_stock_closure_lower_type(stil_expansion *x)
{
    stil_yield_type(x, STIL_PTR, NULL);
    return true;
}

static int64_t size_of_field(const stil_type *type)
{
    return type && is_vector(type) ? (int64_t)round_up(type->size, FIELD) : FIELD;
}

static stil_var *next_field(record *r, const stil_type *type)
{
    int64_t offset = r->offset;
    r->offset += size_of_field(type);
    return offset ? EMIT(r->x, "add_ptr", NULL, r->start, stil_i64(r->x->builder, offset))
                  : r->start;
}

static stil_var *with_attr(stil_expansion *x, const char *name, stil_attr attr, stil_var *operand)
{
    int opcode = look_up_stock_op(x->module, span_of(name));
    if (opcode < 0)
        return emit_named(x, name, NULL, NULL, 0); /* which says so */
    return stil_result(stil_emit(x->builder, opcode, &attr, &operand, operand != NULL), 0);
}

static stil_var *load_vector(record *r, const stil_type *type)
{
    const int opcode = look_up_stock_op(r->x->module, span_of("load_lanes"));
    if (opcode < 0)
        return emit_named(r->x, "load_lanes", NULL, NULL, 0); /* which says so */
    stil_var *address = next_field(r, type);
    const stil_rhs rhs = {STIL_RHS_OP, opcode, NULL, &address, 1, .result_types = &type};
    return stil_result(stil_emit_rhs(r->x->builder, &rhs, NULL, 0), 0);
}

static bool is_storable(stil_expansion *x, const stil_type *type)
{
    if (type && is_boxed(type))
        stil_error(stil_builder_func(x->builder), (stil_pos){0},
                   "a closure cannot capture %s, which does not lower to scalars", type->name);
    return type && !is_boxed(type);
}

static bool has_elements(const stil_type *type)
{
    return type && (type->kind == STIL_TYPE_TUPLE || type->element);
}

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

static int64_t size_in_record(const stil_type *type)
{
    int64_t size = has_elements(type) ? 0 : size_of_field(type);
    for (size_t i = 0; has_elements(type) && i < type->num_elements; i++)
        size += size_in_record(stil_type_element(type, i));
    return size;
}

static void store(record *r, stil_var *var)
{
    const stil_type *type = stil_type_of(var);
    if (has_elements(type)) {
        for (size_t i = 0; i < type->num_elements; i++)
            store(r, stil_element(r->x->builder, var, i));
    } else if (type && is_vector(type)) {
        EMIT(r->x, "store_lanes", NULL, next_field(r, type), var);
    } else if (is_storable(r->x, type)) {
        stil_var *value = is_func_type(type) ? EMIT(r->x, "func_to_ptr", NULL, var) : var;
        stil_var *address = next_field(r, type);
        EMIT(r->x, "store", stil_type_of(value), address, value);
    }
}

static stil_var *load(record *r, const stil_type *type)
{
    stil_expansion *x = r->x;
    if (!type)
        return NULL;
    if (is_vector(type))
        return load_vector(r, type);
    if (!has_elements(type)) {
        if (!is_storable(x, type))
            return NULL;
        stil_var *value =
            EMIT(x, "load", is_func_type(type) ? STIL_PTR : type, next_field(r, type));
        return is_func_type(type) ? with_attr(x, "ptr_to_func", (stil_attr){.type = type}, value)
                                  : value;
    }
    stil_var **elements = heap_zeroed(&x->module->heap, type->num_elements, sizeof *elements);
    for (size_t i = 0; elements && i < type->num_elements; i++)
        elements[i] = load(r, stil_type_element(type, i));
    stil_var *whole = elements ? stil_cons(x->builder, type, elements, type->num_elements) : NULL;
    heap_free(&x->module->heap, elements);
    return whole;
}

/* NOLINTEND(misc-no-recursion) */

static stil_var *allocate(stil_expansion *x, int64_t size)
{
    stil_builder *b = x->builder;
    const char *own = stil_annotation(x->source, "allocator");
    bool is_narrow = stil_module_pointer_bits(x->module) == 32 && own;
    const stil_type *whole = is_narrow ? STIL_I32 : STIL_I64, *params[] = {whole, whole},
                    *result = STIL_PTR;
    size_t count = own ? 1 : 2;
    stil_func *allocator = import_c_function(x->module, own ? own : "calloc",
                                             stil_func_type(x->module, params, count, &result, 1));
    size = size ? size : 1;
    stil_var *args[] = {is_narrow ? stil_i32(b, (int32_t)size) : stil_i64(b, size), stil_i64(b, 1)};
    stil_assign *call = stil_call(b, allocator, args, count);
    /* A back end that has a collector then asks that instead. */
    if (!own)
        stil_annotate(call, "collected", "");
    return stil_result(call, 0);
}

static void trap_if_null(stil_expansion *x, stil_var *pointer, stil_trap_code code)
{
    stil_var *null = stil_default_value(stil_builder_func(x->builder), STIL_PTR);
    trap_if(x->builder, EMIT(x, "eq_ptr", NULL, pointer, null), code);
}

/* `code` is NULL for a cell. */
static void make_record(stil_expansion *x, stil_node *code)
{
    int64_t size = code ? FIELD : 0;
    for (size_t i = 0; i < x->num_inputs; i++)
        size += size_in_record(stil_type_of(x->inputs[i]));
    record r = {x, allocate(x, size), 0};
    trap_if_null(x, r.start, STIL_TRAP_OUT_OF_MEMORY);
    if (code)
        store(&r, with_attr(x, "address_of", (stil_attr){.symbol = code}, NULL));
    for (size_t i = 0; i < x->num_inputs; i++)
        store(&r, x->inputs[i]);
    stil_yield(x, r.start);
}

static bool is_op(const stil_expansion *x, const char *name)
{
    return strcmp(x->source->il->ops[stil_opcode(x->assign)]->name, name) == 0;
}

bool stil_stock_closure_lower_op(stil_expansion *x)
{
    if (is_op(x, "new_cell")) {
        make_record(x, NULL);
    } else if (is_op(x, "make_closure")) {
        make_record(x, func_as_value(x, stil_attrs(x->assign)[0].symbol));
    } else if (is_op(x, "write_cell")) {
        record r = {x, stil_input(x, 0), 0};
        for (size_t i = 1; i < x->num_inputs; i++)
            store(&r, x->inputs[i]);
    } else if (!is_op(x, "clobber")) {
        record r = {x, stil_input(x, 0), is_op(x, "captures") ? FIELD : 0};
        if (is_op(x, "closure_code"))
            trap_if_null(x, r.start, STIL_TRAP_BAD_CALL);
        stil_types parts = stil_type_parts(x, stil_type_of(stil_result(x->assign, 0)));
        for (size_t i = 0; i < parts.count; i++)
            stil_yield(x, load(&r, parts.items[i]));
    }
    return true;
}
