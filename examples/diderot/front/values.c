/* values.c - making values, and converting them. */
#include <inttypes.h>

#include "compiler.h"

/* NOLINTBEGIN(misc-no-recursion): types.c limits how deep sequences nest */

void move_to(compiler *c, stil_pos position)
{
    c->position = position;
    stil_at(c->b, position);
}

/* The dot keeps it apart from the names of the runtime. */
const char *symbol_name(compiler *c, const char *wish)
{
    return formatted(c->source, "%s.%d", wish, ++c->num_symbols);
}

value make_value(const compiler *c, type t, stil_var *var)
{
    return (value){t, var, c->position};
}

value int_value(compiler *c, int64_t integer)
{
    if (c->integer == STIL_I64)
        return make_value(c, int_type, stil_i64(c->b, integer));
    if (integer != (int32_t)integer)
        FAIL(c, c->position,
             "%" PRId64 " is too large for an int, unless you compile with --long-int", integer);
    return make_value(c, int_type, stil_i32(c->b, (int32_t)integer));
}

value real_value(compiler *c, double real)
{
    return make_value(c, real_type, number_of_type(c->b, c->real, real));
}

value string_value(compiler *c, const char *text)
{
    const stil_attr data = {
        .symbol = stil_new_data(c->m, symbol_name(c, "text"), text, strlen(text) + 1, 1, true)};
    return make_value(c, string_type,
                      stil_result(stil_emit(c->b, high_OP_address_of, &data, NULL, 0), 0));
}

value default_value(compiler *c, type t)
{
    if (t.kind == STRING)
        return string_value(c, "");
    if (t.kind == IMAGE || t.kind == KERNEL || t.kind == FIELD || innermost(t).kind == STRAND)
        FAIL(c, c->position, "a variable of the type %s needs a first value", type_name(c, t));
    if (innermost(t).kind != STRING || is_dynamic(t))
        return make_value(c, t, stil_default_value(stil_builder_func(c->b), il_type(c, t)));
    stil_var **items = NEW(c, stil_var *, t.length);
    for (int i = 0; i < t.length; i++)
        items[i] = i ? items[0] : default_value(c, *t.item).var;
    return pack(c, t, items);
}

void fail_on_type(compiler *c, value found, const char *expected)
{
    FAIL(c, found.position, "expected %s, but found %s", expected, type_name(c, found.type));
}

bool is_convertible(type from, type to)
{
    if (from.kind == INT && to.kind == TENSOR)
        return !to.shape.rank;
    if (from.kind != to.kind)
        return false;
    if (from.kind != SEQUENCE)
        return same_shape(from.shape, to.shape) && from.axes == to.axes &&
               from.continuity >= to.continuity;
    if (!from.item || !to.item)
        return !from.item && is_dynamic(to);
    if (is_dynamic(from))
        return is_dynamic(to) && is_convertible(*from.item, *to.item) &&
               is_convertible(*to.item, *from.item);
    return (is_dynamic(to) || from.length == to.length) && is_convertible(*from.item, *to.item);
}

value convert(compiler *c, value v, type to)
{
    if (!is_convertible(v.type, to))
        fail_on_type(c, v, type_name(c, to));
    if (v.type.kind == INT && to.kind == TENSOR)
        v.var = cast(c->b, v.var, c->real);
    if (v.type.kind == SEQUENCE && !is_dynamic(v.type)) {
        if (innermost(v.type).kind != innermost(to).kind) {
            stil_var **items = unpack(c, v);
            for (int i = 0; i < v.type.length; i++)
                items[i] = convert(c, make_value(c, *v.type.item, items[i]), *to.item).var;
            v.type.item = to.item;
            v.var = pack(c, v.type, items).var;
        }
        v.var = is_dynamic(to) ? make_dynamic(c, v).var : v.var;
    }
    v.type = to;
    return v;
}

type common_type(compiler *c, type first, value second)
{
    if (is_convertible(second.type, first))
        return first;
    if (is_convertible(first, second.type))
        return second.type;
    /* Fixed sequences of different lengths meet in a dynamic one. */
    if (first.kind == SEQUENCE && second.type.kind == SEQUENCE) {
        type either[] = {first, second.type};
        for (type *t = either; t < either + 2; t++) {
            t->length = DYNAMIC;
            if (is_convertible(first, *t) && is_convertible(second.type, *t))
                return *t;
        }
    }
    fail_on_type(c, second, formatted(c->source, "%s again", type_name(c, first)));
}

/* NOLINTEND(misc-no-recursion) */
