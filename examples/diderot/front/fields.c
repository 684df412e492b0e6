/* fields.c - making fields and probing them.  Their calculus is in fields.def. */
#include <stddef.h>

#include "compiler.h"

static high_builder typed(const compiler *c)
{
    return (high_builder){c->b};
}

static type field_type(int axes, shape s, int continuity)
{
    return (type){FIELD, s, axes, .continuity = continuity};
}

static void expect_field(compiler *c, value v)
{
    if (v.type.kind != FIELD)
        fail_on_type(c, v, "a field");
}

/* The field whose value is the point itself. */
value coordinates(compiler *c, int axes)
{
    stil_var *at[3];
    for (int axis = 0; axis < axes; axis++)
        at[axis] = high_op_coordinate(typed(c), axis).raw;
    return pack(c, field_type(axes, vector_shape(axes), SMOOTH), at);
}

/* Three coordinates, of which those past the point's own are zero. */
static void spread_point(compiler *c, value point, int axes, stil_var *at[3])
{
    if (!same_shape(point.type.shape, vector_shape(axes)))
        fail_on_type(c, point, type_name(c, tensor_type(vector_shape(axes))));
    stil_var **given = unpack(c, point);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = axis < axes                ? given[axis]
                   : point.type.kind == FIELD ? high_op_whole(typed(c), 0).raw
                                              : real_value(c, 0).var;
}

static value compose(compiler *c, value outer, value inner)
{
    stil_var *through[3], **at = unpack(c, outer);
    spread_point(c, inner, outer.type.axes, through);
    for (int i = 0; i < count_components(outer.type.shape); i++)
        at[i] = APPLY(c->b, "compose", at[i], through[0], through[1], through[2]);
    outer.type.axes = inner.type.axes;
    return pack(c, joint_type(c, inner.type, outer, outer.type.shape), at);
}

/* The field that takes a point of the world to its place among the voxels. */
static value place_in_image(compiler *c, value picture)
{
    const int axes = picture.type.axes;
    stil_var **world = unpack(c, coordinates(c, axes)), *at[3];
    for (int row = 0; row < axes; row++) {
        for (int column = 0; column <= axes; column++) {
            const size_t entry = 4 * (size_t)row + (column < axes ? (size_t)column : 3);
            stil_var *term =
                stil_emit_load(c->b, STIL_F64, picture.var,
                               offsetof(image_desc, to_index) + entry * sizeof(double));
            term = cast(c->b, term, c->real);
            term = column < axes ? combine(c, "mul", term, world[column]) : term;
            at[row] = column ? combine(c, "add", at[row], term) : term;
        }
    }
    return pack(c, field_type(axes, vector_shape(axes), SMOOTH), at);
}

/* As a composition, it leaves the chain rule to bring derivatives into the world's frame. */
value convolve(compiler *c, value picture, value kernel)
{
    const type t = field_type(picture.type.axes, picture.type.shape, kernel.type.continuity);
    stil_var **at = NEW(c, stil_var *, count_components(t.shape));
    for (int i = 0; i < count_components(t.shape); i++)
        at[i] = high_op_convolve(typed(c), t.axes, i, 0, 0, 0, (high_var){picture.var},
                                 (high_var){kernel.var})
                    .raw;
    const value among_voxels = pack(c, t, at);
    return compose(c, among_voxels, place_in_image(c, picture));
}

/* The derivatives go along a new last axis. */
value gradient(compiler *c, value field)
{
    expect_field(c, field);
    type t = field.type;
    if (!t.continuity)
        fail_on_type(c, field, "a field with a derivative left, such as a smoother kernel gives");
    t.continuity -= t.continuity < SMOOTH;
    t.shape = join_shapes(c, t.shape, vector_shape(t.axes));
    stil_var **components = unpack(c, field), **at = NEW(c, stil_var *, count_components(t.shape));
    for (int i = 0; i < count_components(t.shape); i++)
        at[i] = high_op_partial(typed(c), i % t.axes, (high_var){components[i / t.axes]}).raw;
    return pack(c, t, at);
}

/* Applies the operator to each component of the field, and the point. */
static stil_var **at_point(compiler *c, const char *op, value field, value point)
{
    stil_var *at[3], **components = unpack(c, field);
    spread_point(c, expect_tensor(c, point), field.type.axes, at);
    stil_var *where = stil_apply(c->b, "point_at", at, 3);
    const char *full = formatted(c->source, "%s_%s", op, stil_type_name(c->real));
    for (int i = 0; i < count_components(field.type.shape); i++)
        components[i] = APPLY(c->b, full, components[i], where);
    return components;
}

value probe(compiler *c, value field, value point)
{
    expect_field(c, field);
    if (point.type.kind == FIELD)
        return compose(c, field, point);
    return pack(c, tensor_type(field.type.shape), at_point(c, "probe", field, point));
}

value is_inside(compiler *c, value point, value field)
{
    expect_field(c, field);
    stil_var **each = at_point(c, "inside", field, point);
    for (int i = 1; i < count_components(field.type.shape); i++)
        each[0] = APPLY(c->b, "and", each[0], each[i]);
    return make_value(c, bool_type, each[0]);
}

/* ---- Global fields ----
 *
 * The rules must see how a field was made, so each use of a global one makes it again.  The reals
 * and images that went into it were computed in `set_up`, which leaves them in globals. */

enum { MAX_FIELD_DEPTH = 2000 };

typedef struct {
    stil_global *global;
    stil_var *copy;
    int copying; /* the one that made that copy */
} copy_record;

static bool holds_field(const stil_type *t)
{
    const stil_type *first = stil_type_kind_of(t) == STIL_TYPE_TUPLE ? stil_type_element(t, 0) : t;
    return stil_type_kind_of(first) == high_TYPE_field;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static stil_var *copy_part(compiler *c, stil_var *var, int depth)
{
    const stil_type *t = stil_type_of(var);
    if (stil_is_literal(var))
        return stil_literal(stil_builder_func(c->b), t, stil_literal_value(var));
    copy_record *record = stil_property_at(c->copies, var);
    if (!record || depth > MAX_FIELD_DEPTH)
        FAIL(c, c->position, "this field is made in more than %d steps", MAX_FIELD_DEPTH);
    if (record->copying == c->num_copyings)
        return record->copy;
    record->copying = c->num_copyings;
    if (!holds_field(t)) {
        if (!record->global) {
            record->global = stil_new_global(c->m, symbol_name(c, "captured"), t, NULL);
            stil_set_global(c->set_up, record->global, var);
        }
        return record->copy = stil_get_global(c->b, record->global);
    }
    const stil_assign *made = stil_def(var);
    stil_var **operands = NEW(c, stil_var *, stil_num_operands(made));
    for (size_t i = 0; i < stil_num_operands(made); i++)
        operands[i] = copy_part(c, stil_operand(made, i), depth + 1);
    const stil_rhs rhs = {stil_rhs_kind_of(made),
                          stil_opcode(made),
                          stil_attrs(made),
                          operands,
                          stil_num_operands(made),
                          stil_target(made),
                          .index = stil_element_index(made)};
    return record->copy = stil_result(stil_emit_rhs(c->b, &rhs, NULL, 0), 0);
}

stil_var *copy_from_set_up(compiler *c, stil_var *var)
{
    if (!c->copies)
        c->copies =
            stil_new_property(stil_builder_func(c->set_up), STIL_NODE_VAR, sizeof(copy_record));
    c->num_copyings++;
    return copy_part(c, var, 0);
}
