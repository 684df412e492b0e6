/* functions.c - the functions that come with the language. */
#include <stddef.h>

#include "compiler.h"

static value real_argument(compiler *c, const application *a, int index)
{
    return convert(c, a->args[index], real_type);
}

/* ---- Numbers ---- */

static value of_real_or_field(compiler *c, const application *a)
{
    const value x = expect_numeric(c, a->args[0]);
    if (x.type.shape.rank)
        fail_on_type(c, x, "a real, or a field of reals");
    return map(c, a->name, x);
}

static value of_reals(compiler *c, const application *a)
{
    stil_var *vars[2];
    for (int i = 0; i < a->count; i++)
        vars[i] = real_argument(c, a, i).var;
    return make_value(c, real_type, stil_apply(c->b, a->name, vars, (size_t)a->count));
}

static value from_c_library(compiler *c, const application *a)
{
    return make_value(c, real_type,
                      cast(c->b, CALL(c->b, a->name, real_argument(c, a, 0).var), c->real));
}

stil_var *extreme(compiler *c, const char *op, stil_var *x, stil_var *y)
{
    if (stil_type_of(x) != c->real)
        return APPLY(c->b, op, x, y);
    return APPLY(c->b, "select", APPLY(c->b, strcmp(op, "min") == 0 ? "lt" : "gt", y, x), y, x);
}

static value min_or_max(compiler *c, const application *a)
{
    const type t =
        a->args[0].type.kind == INT && a->args[1].type.kind == INT ? int_type : real_type;
    stil_var *x = convert(c, a->args[0], t).var;
    return make_value(c, t, extreme(c, a->name, x, convert(c, a->args[1], t).var));
}

/* The bounds are two reals, or two tensors like the value.  A NaN stays one. */
static value clamp_between(compiler *c, value low, value high, value x)
{
    low = expect_tensor(c, low);
    const int step = low.type.shape.rank > 0;
    stil_var **lows = unpack(c, step ? convert(c, low, x.type) : low);
    stil_var **highs = unpack(c, convert(c, high, low.type)), **at = unpack(c, x);
    for (int i = 0; i < count_components(x.type.shape); i++) {
        stil_var *capped = extreme(c, "min", at[i], highs[i * step]);
        at[i] =
            APPLY(c->b, "select", APPLY(c->b, "le", at[i], lows[i * step]), lows[i * step], capped);
    }
    return pack(c, x.type, at);
}

static value clamp(compiler *c, const application *a)
{
    return clamp_between(c, a->args[0], a->args[1], expect_tensor(c, a->args[2]));
}

/* lerp(a, b, t), or lerp(a, b, low, x, high), where t says how far x is from low to high. */
static value interpolate(compiler *c, const application *a)
{
    const value from = expect_tensor(c, a->args[0]), to = convert(c, a->args[1], from.type);
    value t = real_argument(c, a, 2);
    if (a->count == 5) {
        const value past = zip(c, "sub", real_argument(c, a, 3), t);
        t = zip(c, "div", past, zip(c, "sub", real_argument(c, a, 4), t));
    }
    if (a->name)
        t = clamp_between(c, real_value(c, 0), real_value(c, 1), t);
    return zip(c, "add", from, zip(c, "mul", t, zip(c, "sub", to, from)));
}

/* ---- Tensors and fields ---- */

static value modulate(compiler *c, const application *a)
{
    const value x = expect_numeric(c, a->args[0]), y = expect_numeric(c, a->args[1]);
    if (!same_shape(x.type.shape, y.type.shape))
        fail_on_type(c, y, type_name(c, tensor_type(x.type.shape)));
    return zip(c, "mul", x, y);
}

static value normalize(compiler *c, const application *a)
{
    const value x = expect_numeric(c, a->args[0]);
    return zip(c, "mul", x, inverse(c, norm(c, x)));
}

static value of_matrix(compiler *c, const application *a)
{
    value (*function_of)(compiler *, value) = strcmp(a->name, "trace") == 0       ? trace
                                              : strcmp(a->name, "transpose") == 0 ? transpose
                                              : strcmp(a->name, "det") == 0       ? determinant
                                                                                  : inverse;
    return function_of(c, expect_numeric(c, a->args[0]));
}

static value eigen(compiler *c, const application *a)
{
    const value m = a->args[0];
    const int size = m.type.shape.sizes[0];
    if (m.type.kind != TENSOR || size > 3 || !same_shape(m.type.shape, (shape){2, {size, size}}))
        fail_on_type(c, m, "tensor[2,2] or tensor[3,3]");
    const value rows =
        make_value(c, tensor_type((shape){2, {size + 1, size}}), APPLY(c->b, "eigensystem", m.var));
    const bool wants_values = strcmp(a->name, "values") == 0;
    value items[3];
    for (int i = 0; i < size; i++)
        items[i] = slice(c, rows, wants_values ? (int[]){0, i} : (int[]){1 + i, -1});
    return sequence_of(c, items, size);
}

static value inside(compiler *c, const application *a)
{
    return is_inside(c, a->args[0], a->args[1]);
}

/* ---- Images, sequences and strands ---- */

static value image_argument(compiler *c, const application *a)
{
    if (a->args[0].type.kind != IMAGE)
        fail_on_type(c, a->args[0], "an image");
    return a->args[0];
}

static value control_border(compiler *c, const application *a)
{
    const value picture = image_argument(c, a);
    const border control = a->count == 2                    ? BORDER_VALUE
                           : strcmp(a->name, "wrap") == 0   ? BORDER_WRAP
                           : strcmp(a->name, "mirror") == 0 ? BORDER_MIRROR
                                                            : BORDER_CLAMP;
    stil_var *outside = stil_default_value(stil_builder_func(c->b), STIL_PTR);
    if (control == BORDER_VALUE) {
        stil_var *given = convert(c, a->args[1], tensor_type(picture.type.shape)).var;
        outside = new_slot(c->b, stil_type_size(stil_type_of(given)));
        stil_emit_store(c->b, outside, 0, given);
    }
    return make_value(c, picture.type,
                      CALL(c->b, "with_border", picture.var, stil_i64(c->b, control), outside));
}

static value size_of_image(compiler *c, const application *a)
{
    const value picture = image_argument(c, a);
    value sizes[3];
    for (int axis = 0; axis < picture.type.axes; axis++) {
        stil_var *size = stil_emit_load(c->b, STIL_I64, picture.var,
                                        offsetof(image_desc, sizes) + 8 * (size_t)axis);
        sizes[axis] = make_value(c, int_type, cast(c->b, size, c->integer));
    }
    return sequence_of(c, sizes, picture.type.axes);
}

static value length(compiler *c, const application *a)
{
    const value s = a->args[0];
    if (s.type.kind != SEQUENCE)
        fail_on_type(c, s, "a sequence");
    stil_var *count =
        is_dynamic(s.type) ? stil_element(c->b, s.var, 1) : stil_i64(c->b, s.type.length);
    return make_value(c, int_type, cast(c->b, count, c->integer));
}

static value count_of_strands(compiler *c, const application *a)
{
    c->description->keeps_step = true;
    stil_var *set = stil_i64(c->b, strand_set_named(a->name));
    return make_value(c, int_type, cast(c->b, CALL(c->b, "count_strands", set), c->integer));
}

const builtin builtin_functions[] = {{"sqrt", 1, of_real_or_field, "sqrt"},
                                     {"exp", 1, of_real_or_field, "exp"},
                                     {"log", 1, of_real_or_field, "log"},
                                     {"sin", 1, of_real_or_field, "sin"},
                                     {"cos", 1, of_real_or_field, "cos"},
                                     {"tan", 1, of_real_or_field, "tan"},
                                     {"asin", 1, of_real_or_field, "asin"},
                                     {"acos", 1, of_real_or_field, "acos"},
                                     {"atan", 1, of_real_or_field, "atan"},
                                     {"log2", 1, of_reals, "log2"},
                                     {"log10", 1, of_reals, "log10"},
                                     {"ceil", 1, of_reals, "ceil"},
                                     {"floor", 1, of_reals, "floor"},
                                     {"trunc", 1, of_reals, "trunc"},
                                     {"atan2", 2, of_reals, "atan2"},
                                     {"fmod", 2, of_reals, "fmod"},
                                     {"pow", 2, of_reals, "pow"},
                                     {"erf", 1, from_c_library, "erf"},
                                     {"erfc", 1, from_c_library, "erfc"},
                                     {"round", 1, from_c_library, "round"},
                                     {"min", 2, min_or_max, "min"},
                                     {"max", 2, min_or_max, "max"},
                                     {"clamp", 3, clamp, NULL},
                                     {"lerp", 3, interpolate, NULL},
                                     {"lerp", 5, interpolate, NULL},
                                     {"clerp", 3, interpolate, "clamped"},
                                     {"clerp", 5, interpolate, "clamped"},
                                     {"modulate", 2, modulate, NULL},
                                     {"normalize", 1, normalize, NULL},
                                     {"trace", 1, of_matrix, "trace"},
                                     {"transpose", 1, of_matrix, "transpose"},
                                     {"det", 1, of_matrix, "det"},
                                     {"inv", 1, of_matrix, "inv"},
                                     {"evals", 1, eigen, "values"},
                                     {"evecs", 1, eigen, "vectors"},
                                     {"inside", 2, inside, NULL},
                                     {"clamp", 1, control_border, "clamp"},
                                     {"wrap", 1, control_border, "wrap"},
                                     {"mirror", 1, control_border, "mirror"},
                                     {"border", 2, control_border, NULL},
                                     {"size", 1, size_of_image, NULL},
                                     {"length", 1, length, NULL},
                                     {"sphere", 1, query_sphere, NULL},
                                     {"sphere", 2, query_sphere, NULL},
                                     {"numStrands", 0, count_of_strands, "all"},
                                     {"numActive", 0, count_of_strands, "active"},
                                     {"numStable", 0, count_of_strands, "stable"},
                                     {0}};
