/* types.c - the language's types are High's. */
#include "front.h"

static const stil_type *with_axes(parser *p, const char *kind, size_t num_args)
{
    expect(p, "(");
    const stil_type_arg args[] = {{.integer = expect_small_number(p, 2, 3)}, {.integer = 0}};
    expect(p, ")");
    return stil_declared_type(p->m, kind, args, num_args);
}

const stil_type *accept_type(parser *p)
{
    static const char *const cubes[2][3] = {{"vec2", "vec3", "vec4"}, {"mat2", "mat3", "mat4"}};
    for (int order = 1; order <= 2; order++)
        for (int side = 2; side <= 4; side++)
            if (accept(p, cubes[order - 1][side - 2]))
                return cube_type(p->m, order, side);
    if (accept(p, "image"))
        return with_axes(p, "fimage", 1);
    if (accept(p, "field"))
        return with_axes(p, "field", 2);
    return accept(p, "bool")   ? STIL_BOOL
           : accept(p, "int")  ? STIL_I64
           : accept(p, "real") ? STIL_F64
                               : NULL;
}

const stil_type *expect_type(parser *p)
{
    const stil_type *type = accept_type(p);
    if (!type)
        fail(p, p->next.position, "expected a type");
    return type;
}

name type_name(const stil_type *type)
{
    name n = {0};
    stil_type_kind kind = stil_type_kind_of(type);
    int first = (int)stil_type_arg_at(type, 0).integer,
        second = (int)stil_type_arg_at(type, 1).integer;
    if (kind == high_TYPE_tensor)
        snprintf(n.text, sizeof n.text, "%s%d", stil_type_num_args(type) == 2 ? "vec" : "mat",
                 second);
    else if (kind == high_TYPE_field)
        snprintf(n.text, sizeof n.text, "%sfield(%d)",
                 second == 2 ? "∇∇"
                 : second    ? "∇"
                             : "",
                 first);
    else if (kind == high_TYPE_fimage)
        snprintf(n.text, sizeof n.text, "image(%d)", first);
    else
        snprintf(n.text, sizeof n.text, "%s",
                 type == STIL_BOOL  ? "bool"
                 : type == STIL_I64 ? "int"
                                    : "real");
    return n;
}

bool is_kind(high_var var, stil_type_kind kind)
{
    return stil_type_kind_of(high_type_of(var)) == kind;
}

high_var convert(parser *p, high_var var, const stil_type *type, stil_pos position)
{
    const stil_type *found = high_type_of(var);
    if (found == STIL_I64 && type == STIL_F64)
        return high_op_i64_to_f64(p->b, var);
    if (found != type)
        fail(p, position, "expected %s, found %s", type_name(type).text, type_name(found).text);
    return var;
}
