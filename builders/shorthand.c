/* shorthand.c - emitting operators that are chosen by a name and a type. */
#include "builders/shorthand.h"

#include <stdio.h>
#include <string.h>

#include "builders/builder.h"
#include "il/module/diagnostic.h"
#include "il/types/op_names.h"

enum { MOST_IN_NAME = 128 };

/* The operator STEM_TYPE, or -1.  The type of a vector counts as that of its lanes. */
static int find_overload(stil_module *m, const char *stem, const stil_type *type)
{
    const stil_type *lane = stil_scalar_type(stil_type_lane(type));
    const char *suffix = stil_type_name(lane ? lane : type);
    const size_t before = strlen(stem), after = strcspn(suffix, "<(");
    char name[MOST_IN_NAME];
    if (before + 1 + after >= sizeof name)
        return -1;
    memcpy(name, stem, before + 1);
    name[before] = '_';
    memcpy(name + before + 1, suffix, after);
    return look_up_op(m, (span){name, before + 1 + after});
}

stil_var *stil_apply(stil_builder *b, const char *name, stil_var *const *operands, size_t count)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    if (!name || (count && !operands))
        return report(blame_func(b->f), "the name or the list of operands is missing (NULL)");
    const stil_type *type = count ? stil_type_of(operands[0]) : NULL;
    if (count && !type)
        return report_poison(blame_func(b->f), "the first operand");
    int opcode = type ? find_overload(b->f->symbol.module, name, type) : -1;
    if (opcode < 0 && (opcode = look_up_op(b->f->symbol.module, span_of(name))) < 0)
        return report(blame_func(b->f), "the IL %s has no operator %s%s%s", b->il->name, name,
                      type ? " for " : "", type ? stil_type_name(type) : "");
    const stil_assign *made = stil_emit(b, opcode, NULL, operands, count);
    return stil_num_results(made) ? stil_result(made, 0) : NULL;
}

stil_assign *emit_stock_op(stil_builder *b, const char *name, stil_rhs rhs)
{
    rhs.kind = STIL_RHS_OP;
    if ((rhs.opcode = look_up_stock_op(b->f->symbol.module, span_of(name))) < 0)
        return report(blame_func(b->f), "this needs the operator %s, which the IL %s lacks", name,
                      b->il->name);
    return stil_emit_rhs(b, &rhs, NULL, 0);
}

/* ---- Whole values in memory ---- */

static stil_var *offset_by(stil_builder *b, stil_var *address, size_t offset)
{
    if (!offset)
        return address;
    stil_var *operands[] = {address, stil_i64(b, (int64_t)offset)};
    return stil_result(emit_stock_op(b, "add_ptr", (stil_rhs){.operands = operands, 2}), 0);
}

static bool is_aggregate(const stil_type *type)
{
    return type->kind == STIL_TYPE_TUPLE ||
           (type->kind != STIL_TYPE_SIMD && stil_type_num_elements(type));
}

/* A load of the type, or a store of `value`. */
static stil_assign *emit_access(stil_builder *b, const stil_type *type, stil_var *address,
                                size_t offset, stil_var *value)
{
    if (!stil_scalar_type(type->kind) && type->kind != STIL_TYPE_SIMD)
        return report(blame_func(b->f), "a value of type %s cannot be %s memory", type->name,
                      value ? "stored to" : "loaded from");
    char name[16];
    snprintf(name, sizeof name, "%s_%.5s", value ? "store" : "load",
             type->kind == STIL_TYPE_SIMD ? "lanes" : type->name);
    stil_var *operands[] = {offset_by(b, address, offset), value};
    return emit_stock_op(
        b, name,
        (stil_rhs){.operands = operands, value ? 2 : 1, .result_types = value ? NULL : &type});
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most 64 deep */
static stil_var *load_value(stil_builder *b, const stil_type *type, stil_var *address,
                            size_t offset)
{
    if (!is_aggregate(type))
        return stil_result(emit_access(b, type, address, offset, NULL), 0);
    const size_t count = stil_type_num_elements(type);
    stil_var **elements = heap_zeroed(heap_of(b->f), count + 1, sizeof *elements);
    for (size_t i = 0; elements && i < count && is_func_ok(b->f); i++)
        elements[i] = load_value(b, stil_type_element(type, i), address,
                                 offset + stil_type_element_offset(type, i));
    stil_var *whole = elements ? stil_cons(b, type, elements, count) : NULL;
    heap_free(heap_of(b->f), elements);
    return whole;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most 64 deep */
static void store_value(stil_builder *b, stil_var *address, size_t offset, stil_var *value)
{
    const stil_type *type = stil_type_of(value);
    if (!type)
        report_poison(blame_func(b->f), "the value");
    else if (!is_aggregate(type))
        emit_access(b, type, address, offset, value);
    else
        for (size_t i = 0; i < stil_type_num_elements(type) && is_func_ok(b->f); i++)
            store_value(b, address, offset + stil_type_element_offset(type, i),
                        stil_element(b, value, i));
}

stil_var *stil_emit_load(stil_builder *b, const stil_type *type, stil_var *address, size_t offset)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    return type ? load_value(b, type, address, offset)
                : report_poison(blame_func(b->f), "the type");
}

void stil_emit_store(stil_builder *b, stil_var *address, size_t offset, stil_var *value)
{
    if (is_ready(b, BUILDER_ANY))
        store_value(b, address, offset, value);
}
