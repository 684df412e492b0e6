/* tensors.c - the algebra of tensors, component by component.
 *
 * A component is a real or a field, and the IL has operators of the same names for both.  So all of
 * this applies to fields too, and the rules of fields.def can differentiate whatever it makes.
 */
#include "compiler.h"

value expect_numeric(compiler *c, value v)
{
    if (v.type.kind != TENSOR && v.type.kind != FIELD && v.type.kind != INT)
        fail_on_type(c, v, "a number, a tensor or a field");
    return v.type.kind == INT ? convert(c, v, real_type) : v;
}

value expect_tensor(compiler *c, value v)
{
    if (v.type.kind != TENSOR && v.type.kind != INT)
        fail_on_type(c, v, "a number or a tensor");
    return expect_numeric(c, v);
}

/* Each component gets code of its own, so a short program can ask for a great deal. */
static void count_steps(compiler *c, int count)
{
    enum { MAX_SCALAR_STEPS = 2000000 };
    if ((c->num_scalar_steps += count) > MAX_SCALAR_STEPS)
        FAIL(c, c->position, "the program's tensors take more than %d operations on components",
             MAX_SCALAR_STEPS);
}

static stil_var *as_field(compiler *c, stil_var *x)
{
    return stil_type_of(x) == c->real ? APPLY(c->b, "uniform", x) : x;
}

stil_var *combine(compiler *c, const char *op, stil_var *x, stil_var *y)
{
    count_steps(c, 1);
    if (stil_type_of(x) != stil_type_of(y)) {
        x = as_field(c, x);
        y = as_field(c, y);
    }
    return APPLY(c->b, op, x, y);
}

type joint_type(compiler *c, type first, value second, shape s)
{
    type joint = first.kind == FIELD ? first : second.type;
    if (first.kind == FIELD && second.type.kind == FIELD) {
        if (first.axes != second.type.axes)
            fail_on_type(c, second, formatted(c->source, "a field over %d axes", first.axes));
        joint = first.continuity < second.type.continuity ? first : second.type;
    }
    joint.shape = s;
    return joint;
}

static type reshaped(type t, shape s)
{
    t.shape = s;
    return t;
}

static int count_parts(type t)
{
    return t.kind == SEQUENCE ? t.length : count_components(t.shape);
}

stil_var **unpack(compiler *c, value v)
{
    const bool is_scalar = v.type.kind != SEQUENCE && !v.type.shape.rank;
    const stil_assign *definition = stil_def(v.var);
    const bool is_packed_here = definition && stil_rhs_kind_of(definition) == STIL_RHS_CONS;
    count_steps(c, is_scalar ? 0 : count_parts(v.type));
    stil_var **parts = NEW(c, stil_var *, count_parts(v.type));
    for (size_t i = 0; i < (size_t)count_parts(v.type); i++)
        parts[i] = is_scalar        ? v.var
                   : is_packed_here ? stil_operand(definition, i)
                                    : stil_element(c->b, v.var, i);
    return parts;
}

value pack(compiler *c, type t, stil_var **components)
{
    for (int i = 0; t.kind == FIELD && i < count_parts(t); i++)
        components[i] = as_field(c, components[i]);
    if (t.kind != SEQUENCE && !t.shape.rank)
        return make_value(c, t, components[0]);
    return make_value(c, t, stil_cons(c->b, il_type(c, t), components, (size_t)count_parts(t)));
}

value map(compiler *c, const char *op, value x)
{
    stil_var **at = unpack(c, x);
    for (int i = 0; i < count_parts(x.type); i++)
        at[i] = APPLY(c->b, op, at[i]);
    return pack(c, x.type, at);
}

value zip(compiler *c, const char *op, value x, value y)
{
    const type t = joint_type(c, x.type, y, x.type.shape.rank ? x.type.shape : y.type.shape);
    stil_var **xs = unpack(c, x), **ys = unpack(c, y), **at = NEW(c, stil_var *, count_parts(t));
    for (int i = 0; i < count_parts(t); i++)
        at[i] = combine(c, op, xs[x.type.shape.rank ? i : 0], ys[y.type.shape.rank ? i : 0]);
    return pack(c, t, at);
}

/* ---- Products ---- */

value contract(compiler *c, value x, value y, int count)
{
    const shape left = x.type.shape, right = y.type.shape;
    if (left.rank < count)
        fail_on_type(c, x, count == 1 ? "a tensor with an axis" : "a tensor with two axes");
    const shape summed = part_of_shape(left, left.rank - count, left.rank);
    if (right.rank < count || !same_shape(summed, part_of_shape(right, 0, count)))
        fail_on_type(c, y,
                     formatted(c->source, "%s, or a tensor that begins with its axes",
                               type_name(c, tensor_type(summed))));
    const shape rows = part_of_shape(left, 0, left.rank - count),
                columns = part_of_shape(right, count, right.rank);
    const type t = joint_type(c, x.type, y, join_shapes(c, rows, columns));
    const int terms = count_components(summed), width = count_components(columns);
    stil_var **xs = unpack(c, x), **ys = unpack(c, y), **at = NEW(c, stil_var *, count_parts(t));
    for (int i = 0; i < count_parts(t); i++) {
        for (int k = 0; k < terms; k++) {
            stil_var *term =
                combine(c, "mul", xs[i / width * terms + k], ys[k * width + i % width]);
            at[i] = k ? combine(c, "add", at[i], term) : term;
        }
    }
    return pack(c, t, at);
}

/* The determinant of the matrix with the rows (p, q) and (r, s). */
static stil_var *minor_of(compiler *c, stil_var *p, stil_var *q, stil_var *r, stil_var *s)
{
    stil_var *falling = combine(c, "mul", p, s);
    return combine(c, "sub", falling, combine(c, "mul", q, r));
}

value cross(compiler *c, value x, value y)
{
    const int size = x.type.shape.sizes[0];
    if (x.type.shape.rank != 1 || size > 3)
        fail_on_type(c, x, "vec2 or vec3");
    if (!same_shape(x.type.shape, y.type.shape))
        fail_on_type(c, y, type_name(c, tensor_type(x.type.shape)));
    stil_var **u = unpack(c, x), **v = unpack(c, y), *at[3];
    for (int i = size == 2 ? 2 : 0; i < 3; i++)
        at[i] = minor_of(c, u[(i + 1) % 3], u[(i + 2) % 3], v[(i + 1) % 3], v[(i + 2) % 3]);
    return pack(c, joint_type(c, x.type, y, size == 2 ? (shape){0} : x.type.shape),
                size == 2 ? &at[2] : at);
}

value norm(compiler *c, value x)
{
    return x.type.shape.rank ? map(c, "sqrt", contract(c, x, x, x.type.shape.rank))
                             : map(c, "abs", x);
}

/* ---- Matrices ---- */

value trace(compiler *c, value x)
{
    const shape s = x.type.shape;
    if (s.rank < 2 || s.sizes[s.rank - 1] != s.sizes[s.rank - 2])
        fail_on_type(c, x, "a square matrix");
    const int size = s.sizes[s.rank - 1];
    const type t = reshaped(x.type, part_of_shape(s, 0, s.rank - 2));
    stil_var **xs = unpack(c, x), **at = NEW(c, stil_var *, count_parts(t));
    for (int i = 0; i < count_parts(t); i++, xs += size * size)
        for (int k = 0; k < size; k++)
            at[i] = k ? combine(c, "add", at[i], xs[k * size + k]) : xs[0];
    return pack(c, t, at);
}

value transpose(compiler *c, value x)
{
    if (x.type.shape.rank != 2)
        fail_on_type(c, x, "a matrix");
    const int rows = x.type.shape.sizes[0], columns = x.type.shape.sizes[1];
    stil_var **xs = unpack(c, x), **at = NEW(c, stil_var *, rows * columns);
    for (int i = 0; i < rows * columns; i++)
        at[i % columns * rows + i / columns] = xs[i];
    return pack(c, reshaped(x.type, (shape){2, {columns, rows}}), at);
}

static value cofactors(compiler *c, value x)
{
    const int size = x.type.shape.sizes[0];
    if (!same_shape(x.type.shape, (shape){2, {size, size}}) || size > 3)
        fail_on_type(c, x, "tensor[2,2] or tensor[3,3]");
    stil_var **m = unpack(c, x), *at[9];
    for (int i = 0; i < size * size; i++) {
        const int above = (i / 3 + 1) % 3 * 3, below = (i / 3 + 2) % 3 * 3;
        const int left = (i + 1) % 3, right = (i + 2) % 3;
        at[i] = size == 3 ? minor_of(c, m[above + left], m[above + right], m[below + left],
                                     m[below + right])
                : i % 3   ? APPLY(c->b, "neg", m[3 - i])
                          : m[3 - i];
    }
    return pack(c, x.type, at);
}

value determinant(compiler *c, value x)
{
    static const int first_row[MAX_RANK] = {0, -1};
    const value row = slice(c, cofactors(c, x), first_row);
    return contract(c, slice(c, x, first_row), row, 1);
}

value inverse(compiler *c, value x)
{
    if (!x.type.shape.rank)
        return zip(c, "div", real_value(c, 1), x);
    const value adjugate = transpose(c, cofactors(c, x));
    return zip(c, "div", adjugate, determinant(c, x));
}

/* ---- Putting together, and taking apart ---- */

value stack(compiler *c, value *slices, int count)
{
    type t = (slices[0] = expect_numeric(c, slices[0])).type;
    for (int i = 1; i < count; i++) {
        slices[i] = expect_numeric(c, slices[i]);
        if (!same_shape(t.shape, slices[i].type.shape))
            fail_on_type(c, slices[i],
                         formatted(c->source, "%s again", type_name(c, slices[0].type)));
        t = joint_type(c, t, slices[i], t.shape);
    }
    const int each = count_parts(t);
    t.shape = join_shapes(c, vector_shape(count), t.shape);
    stil_var **at = NEW(c, stil_var *, count_parts(t));
    for (int i = 0; i < count; i++)
        memcpy(at + i * each, unpack(c, slices[i]), (size_t)each * sizeof *at);
    return pack(c, t, at);
}

value slice(compiler *c, value x, const int *indices)
{
    const shape whole = x.type.shape;
    shape kept = {0};
    for (int axis = 0; axis < whole.rank; axis++)
        if (indices[axis] < 0)
            kept.sizes[kept.rank++] = whole.sizes[axis];
    stil_var **at = unpack(c, x);
    for (int i = 0, count = 0; i < count_components(whole); i++) {
        bool is_taken = true;
        for (int axis = 0, stride = count_components(whole); axis < whole.rank; axis++) {
            stride /= whole.sizes[axis];
            is_taken &= indices[axis] < 0 || indices[axis] == i / stride % whole.sizes[axis];
        }
        if (is_taken)
            at[count++] = at[i];
    }
    return pack(c, reshaped(x.type, kept), at);
}
