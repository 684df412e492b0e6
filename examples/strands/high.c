/* high.c - the types of fields, and how a probe becomes voxels and weights.
 *
 * Each probe is expanded by itself.  That a value and its gradient need the same voxels, and many
 * of the same sums, is left for value numbering to find.
 */
#include "levels.h"

enum { MAX_AXES = 3, MAX_ORDER = 2, MAX_TERMS = 100 };

/* ---- Types ---- */

static int64_t order_of(const stil_type *field)
{
    return stil_type_arg_at(field, 1).integer;
}

const char *field_shape(stil_shape *shape)
{
    return shape->num_args == 2 ? NULL : "a number of axes and an order";
}

static bool yields_field(stil_typing *t, int64_t order)
{
    const stil_type_arg args[] = {{.integer = axes_of(t->operands[0])}, {.integer = order}};
    t->results[0] = stil_declared_type(t->module, "field", args, 2);
    return order <= MAX_ORDER || stil_reject(t, "a field has only %d derivatives", MAX_ORDER);
}

bool convolve_rule(stil_typing *t)
{
    return yields_field(t, t->attrs[1].integer);
}

bool add_field_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return t->operands[0] == t->operands[1] ||
           stil_reject(t, "the fields differ in their axes or order");
}

bool scale_field_rule(stil_typing *t)
{
    return yields_field(t, order_of(t->operands[0]));
}

bool gradient_rule(stil_typing *t)
{
    return yields_field(t, order_of(t->operands[0]) + 1);
}

bool inside_rule(stil_typing *t)
{
    int64_t axes = axes_of(t->operands[0]);
    return t->operands[1] == cube_type(t->module, 1, axes) ||
           stil_reject(t, "expected a vec%d as the point", (int)axes);
}

bool probe_rule(stil_typing *t)
{
    t->results[0] = cube_type(t->module, order_of(t->operands[0]), axes_of(t->operands[0]));
    return inside_rule(t);
}

/* ---- Lowering ---- */

typedef struct {
    stil_expansion *x;
    mid_builder b;
    mid_var point;
    int64_t axes;
    int terms_left;
} probe;

static mid_var lowered(const probe *p, high_var var)
{
    return mid_part(p->x, var.raw, 0);
}

static mid_var weights(const probe *p, int64_t kernel, int64_t order, mid_var fraction)
{
    mid_var taps[MAX_TAPS];
    int count = kernels[kernel].taps;
    for (int tap = 0; tap < count; tap++)
        taps[tap] = mid_op_weight(p->b, kernel, order, tap, fraction);
    return mid_cons(p->b, cube_type(p->x->module, 1, count), taps, (size_t)count);
}

static mid_var sample(const probe *p, high_view_convolve field)
{
    mid_builder b = p->b;
    int taps = kernels[field.kernel].taps;
    mid_var corner[MAX_AXES], fraction[MAX_AXES], components[MAX_AXES * MAX_AXES];
    for (int64_t axis = 0; axis < p->axes; axis++) {
        mid_var at = mid_op_index(b, axis, p->point), below = mid_op_floor_f64(b, at);
        mid_var index = mid_op_i32_to_i64(b, mid_op_f64_to_i32_sat(b, below));
        corner[axis] = mid_op_add_i64(b, index, mid_i64(b, 1 - taps / 2));
        fraction[axis] = mid_op_sub_f64(b, at, below);
    }
    mid_var voxels = mid_op_voxels(b, taps, lowered(p, field.image), corner, (size_t)p->axes);

    /* The digits of a component's number are the axes along which it is differentiated. */
    const stil_type *type = cube_type(p->x->module, field.order, p->axes);
    int64_t count = field.order ? (int64_t)stil_type_num_elements(type) : 1;
    for (int64_t i = 0; i < count; i++) {
        components[i] = voxels;
        for (int64_t axis = 0; axis < p->axes; axis++) {
            int64_t order =
                (field.order > 0 && i % p->axes == axis) + (field.order > 1 && i / p->axes == axis);
            components[i] =
                mid_op_matmul(b, components[i], weights(p, field.kernel, order, fraction[axis]));
        }
    }
    return field.order ? mid_cons(b, type, components, (size_t)count) : components[0];
}

static mid_var covers(const probe *p, high_view_convolve field)
{
    mid_builder b = p->b;
    int reach = kernels[field.kernel].taps / 2;
    mid_var all = mid_bool(b, true);
    for (int64_t axis = 0; axis < p->axes; axis++) {
        mid_var at = mid_op_index(b, axis, p->point);
        mid_var size = mid_op_i32_to_f64(b, mid_op_image_size(b, axis, lowered(p, field.image)));
        mid_var end = mid_op_sub_f64(b, size, mid_f64(b, reach));
        all = mid_op_and_bool(b, all, mid_op_ge_f64(b, at, mid_f64(b, reach - 1)));
        all = mid_op_and_bool(b, all, mid_op_lt_f64(b, at, end));
    }
    return all;
}

/* The field's value at the point, or whether it has one there. */
static mid_var expand(probe *p, high_var field, bool wants_value) /* NOLINT(misc-no-recursion) */
{
    high_assign definition = high_def(field);
    high_view_convolve convolution;
    high_view_add_field sum;
    high_view_scale_field multiple;
    bool is_scalar = order_of(high_type_of(field)) == 0;
    if (p->terms_left-- > 0 && definition.raw) {
        if (high_match_convolve(definition, &convolution))
            return wants_value ? sample(p, convolution) : covers(p, convolution);
        if (high_match_add_field(definition, &sum)) {
            mid_var f = expand(p, sum.f, wants_value), g = expand(p, sum.g, wants_value);
            return (!wants_value ? mid_op_and_bool
                    : is_scalar  ? mid_op_add_f64
                                 : mid_op_add_tensor)(p->b, f, g);
        }
        if (high_match_scale_field(definition, &multiple)) {
            mid_var f = expand(p, multiple.f, wants_value), factor = lowered(p, multiple.factor);
            return !wants_value ? f : (is_scalar ? mid_op_mul_f64 : mid_op_scale)(p->b, factor, f);
        }
    }
    if (stil_ok(p->x->module))
        stil_error(stil_builder_func(p->x->builder), (stil_pos){0},
                   "this field must be known while compiling, and have at most %d terms",
                   MAX_TERMS);
    return (mid_var){NULL};
}

static bool is_field(const stil_type *type)
{
    return stil_type_kind_of(type) == high_TYPE_field;
}

/* A field has no parts, so nothing is left of the operators that make one. */
static bool lower_type(stil_expansion *x)
{
    return is_field(x->type);
}

static bool lower_op(stil_expansion *x)
{
    high_assign a = high_assign_from(x->assign);
    int opcode = high_opcode(a);
    if (opcode != high_OP_probe && opcode != high_OP_inside)
        return opcode >= 0 && is_field(high_type_of(high_result(a, 0)));
    high_var field = high_operand(a, 0);
    probe p = {x, mid_builder_from(x->builder), mid_input(x, 0), axes_of(high_type_of(field)),
               MAX_TERMS};
    mid_yield(x, expand(&p, field, opcode == high_OP_probe));
    return true;
}

const stil_lowering high_to_mid = {.target = mid_il, .type = lower_type, .op = lower_op};
