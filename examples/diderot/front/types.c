/* types.c - the language's types, their names, and the types of the IL that stand for them. */
#include "compiler.h"

/* NOLINTBEGIN(misc-no-recursion): the parser limits how deep sequences nest */

const type bool_type = {.kind = BOOL}, int_type = {.kind = INT}, string_type = {.kind = STRING},
           real_type = {.kind = TENSOR}, strand_type = {.kind = STRAND};

/* ---- Shapes ---- */

int count_components(shape s)
{
    int count = 1;
    for (int axis = 0; axis < s.rank; axis++)
        count *= s.sizes[axis];
    return count;
}

bool same_shape(shape a, shape b)
{
    return a.rank == b.rank && memcmp(a.sizes, b.sizes, (size_t)a.rank * sizeof *a.sizes) == 0;
}

shape vector_shape(int size)
{
    return size == 1 ? (shape){0} : (shape){1, {size}};
}

shape part_of_shape(shape s, int first_axis, int end_axis)
{
    shape part = {.rank = end_axis - first_axis};
    memcpy(part.sizes, s.sizes + first_axis, (size_t)part.rank * sizeof *part.sizes);
    return part;
}

shape join_shapes(compiler *c, shape first, shape second)
{
    if (first.rank + second.rank > MAX_RANK ||
        count_components(second) > MAX_SCALARS / count_components(first))
        FAIL(c, c->position, "a tensor may have at most %d axes and %d components", MAX_RANK,
             MAX_SCALARS);
    for (int axis = 0; axis < second.rank; axis++)
        first.sizes[first.rank++] = second.sizes[axis];
    return first;
}

shape shape_of_node(compiler *c, const node *sizes)
{
    shape s = {0};
    move_to(c, sizes->position);
    for (int i = 0; i < sizes->count; i++)
        s = join_shapes(c, s, vector_shape(expect_constant(c, sizes->parts[i], 2, MAX_SCALARS)));
    return s;
}

/* ---- Types ---- */

type tensor_type(shape s)
{
    return (type){TENSOR, .shape = s};
}

bool is_dynamic(type t)
{
    return t.kind == SEQUENCE && t.length == DYNAMIC;
}

type innermost(type t)
{
    return t.kind == SEQUENCE && t.item ? innermost(*t.item) : t;
}

int count_scalars(type t)
{
    if (t.kind == SEQUENCE && t.item)
        return (is_dynamic(t) ? 1 : t.length) * count_scalars(*t.item);
    return t.kind == TENSOR ? count_components(t.shape) : 1;
}

scalar scalar_of(const compiler *c, type t)
{
    const type_kind kind = innermost(t).kind;
    return kind == BOOL     ? SCALAR_BOOL
           : kind == INT    ? (c->integer == STIL_I32 ? SCALAR_I32 : SCALAR_I64)
           : kind == TENSOR ? c->description->real
                            : SCALAR_TEXT;
}

type sequence_type(compiler *c, type item, int length)
{
    enum { MAX_NESTING = 16 };
    int nesting = 1;
    for (const type *t = item.item; t; t = t->item)
        nesting++;
    if (is_dynamic(item) || item.kind == IMAGE || item.kind == KERNEL || item.kind == FIELD)
        FAIL(c, c->position, "a sequence cannot hold the type %s", type_name(c, item));
    if (length > MAX_SCALARS / count_scalars(item) || nesting > MAX_NESTING)
        FAIL(c, c->position, "a fixed sequence may have at most %d scalars, and nest %d deep",
             MAX_SCALARS, MAX_NESTING);
    type *kept = NEW(c, type, 1);
    *kept = item;
    return (type){SEQUENCE, .length = length, .item = kept};
}

type type_of_node(compiler *c, const node *spelled)
{
    const int continuity =
        spelled->integer < 0 || spelled->integer > SMOOTH ? SMOOTH : (int)spelled->integer;
    move_to(c, spelled->position);
    switch (spelled->kind) {
    case SPELLED_TENSOR:
        return tensor_type(shape_of_node(c, spelled));
    case SPELLED_SEQUENCE: {
        const type item = type_of_node(c, spelled->parts[0]);
        return sequence_type(
            c, item,
            spelled->parts[1] ? expect_constant(c, spelled->parts[1], 1, MAX_SCALARS) : DYNAMIC);
    }
    case SPELLED_IMAGE:
    case SPELLED_FIELD: {
        const int axes = expect_constant(c, spelled->parts[0], 1, 3);
        return (type){spelled->kind == SPELLED_IMAGE ? IMAGE : FIELD,
                      shape_of_node(c, spelled->parts[1]), axes,
                      .continuity = spelled->kind == SPELLED_IMAGE ? 0 : continuity};
    }
    case SPELLED_KERNEL:
        return (type){KERNEL, .continuity = continuity};
    case SPELLED_STRAND:
        if (spelled->name != c->tree->strand || !c->members)
            FAIL(c, spelled->position, "expected a type, but found `%s`", spelled->name->text);
        return strand_type;
    default:
        return spelled->kind == SPELLED_BOOL  ? bool_type
               : spelled->kind == SPELLED_INT ? int_type
                                              : string_type;
    }
}

static const char *shape_name(compiler *c, shape s)
{
    const char *sizes = "";
    for (int axis = 0; axis < s.rank; axis++)
        sizes = formatted(c->source, "%s%s%d", sizes, axis ? "," : "", s.sizes[axis]);
    return formatted(c->source, "[%s]", sizes);
}

const char *type_name(compiler *c, type t)
{
    source *s = c->source;
    switch (t.kind) {
    case TENSOR:
        return !t.shape.rank ? "real"
               : t.shape.rank == 1 && t.shape.sizes[0] <= 4
                   ? formatted(s, "vec%d", t.shape.sizes[0])
                   : formatted(s, "tensor%s", shape_name(c, t.shape));
    case SEQUENCE:
        return !t.item ? "{}"
                       : formatted(s, c->tree->version == 1 ? "%s{%s}" : "%s[%s]",
                                   type_name(c, *t.item),
                                   is_dynamic(t) ? "" : formatted(s, "%d", t.length));
    case IMAGE:
        return formatted(s, "image(%d)%s", t.axes, shape_name(c, t.shape));
    case KERNEL:
        return formatted(s, "kernel#%d", t.continuity);
    case FIELD:
        return formatted(s, "field%s(%d)%s",
                         t.continuity == SMOOTH ? "" : formatted(s, "#%d", t.continuity), t.axes,
                         shape_name(c, t.shape));
    default:
        return t.kind == BOOL     ? "bool"
               : t.kind == INT    ? "int"
               : t.kind == STRING ? "string"
                                  : c->tree->strand->text;
    }
}

static const stil_type *tuple_of(compiler *c, const stil_type *element, int count)
{
    const stil_type **elements = NEW(c, const stil_type *, count);
    for (int i = 0; i < count; i++)
        elements[i] = element;
    return stil_tuple_type(c->m, elements, (size_t)count);
}

const stil_type *il_type(compiler *c, type t)
{
    if (t.kind == TENSOR && t.shape.rank) {
        stil_type_arg args[1 + MAX_RANK] = {{.type = c->real}};
        for (int axis = 0; axis < t.shape.rank; axis++)
            args[1 + axis].integer = t.shape.sizes[axis];
        return stil_declared_type(c->m, "tensor", args, 1 + (size_t)t.shape.rank);
    }
    if (t.kind == FIELD) {
        const stil_type *field = stil_declared_type(c->m, "field", NULL, 0);
        return t.shape.rank ? tuple_of(c, field, count_components(t.shape)) : field;
    }
    if (t.kind == SEQUENCE)
        return is_dynamic(t) ? stil_tuple_type(c->m, (const stil_type *[]){STIL_PTR, STIL_I64}, 2)
                             : tuple_of(c, il_type(c, *t.item), t.length);
    return t.kind == TENSOR   ? c->real
           : t.kind == INT    ? c->integer
           : t.kind == BOOL   ? STIL_BOOL
           : t.kind == KERNEL ? STIL_I64
                              : STIL_PTR;
}

/* NOLINTEND(misc-no-recursion) */
