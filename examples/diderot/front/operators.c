/* operators.c - what each operator means for each type. */
#include "compiler.h"

static bool are_ints(const application *a)
{
    return a->args[0].type.kind == INT && a->args[a->count - 1].type.kind == INT;
}

/* The operator of the IL, on the vars as they are. */
static value directly(compiler *c, const application *a, type result)
{
    stil_var *vars[] = {a->args[0].var, a->args[a->count - 1].var};
    return make_value(c, result, stil_apply(c->b, a->name, vars, (size_t)a->count));
}

static void convert_all(compiler *c, const application *a, type t)
{
    for (int i = 0; i < a->count; i++)
        a->args[i] = convert(c, a->args[i], t);
}

static value operand(compiler *c, const application *a, int index)
{
    return a->args[index] = expect_numeric(c, a->args[index]);
}

/* ---- Arithmetic ---- */

static value add_or_subtract(compiler *c, const application *a)
{
    if (are_ints(a))
        return directly(c, a, int_type);
    const value x = operand(c, a, 0), found = a->args[1], y = operand(c, a, 1);
    if (!same_shape(x.type.shape, y.type.shape))
        fail_on_type(c, found, type_name(c, tensor_type(x.type.shape)));
    return zip(c, a->name, x, y);
}

static value multiply_or_divide(compiler *c, const application *a)
{
    if (are_ints(a))
        return directly(c, a, int_type);
    const value x = operand(c, a, 0), y = operand(c, a, 1);
    if (y.type.shape.rank && strcmp(a->name, "div") == 0)
        fail_on_type(c, y, "a scalar to divide by");
    if (x.type.shape.rank && y.type.shape.rank)
        fail_on_type(c, y, "a scalar, since tensors are multiplied by •, ×, ⊗, : or modulate");
    return zip(c, a->name, x, y);
}

static value remainder_of(compiler *c, const application *a)
{
    convert_all(c, a, int_type);
    return directly(c, a, int_type);
}

static value negate(compiler *c, const application *a)
{
    return are_ints(a) ? directly(c, a, int_type) : map(c, "neg", operand(c, a, 0));
}

static value magnitude(compiler *c, const application *a)
{
    stil_var *x = a->args[0].var;
    if (are_ints(a))
        return make_value(c, int_type, APPLY(c->b, "max", x, APPLY(c->b, "neg", x)));
    return norm(c, operand(c, a, 0));
}

/* A constant int as the exponent makes products, which also serve for a field. */
static value power(compiler *c, const application *a)
{
    value square = operand(c, a, 0), product = real_value(c, 1);
    stil_var *exponent = a->args[1].var;
    if (square.type.shape.rank)
        fail_on_type(c, square, "a scalar");
    if (a->args[1].type.kind != INT || !stil_is_literal(exponent)) {
        if (square.type.kind == FIELD)
            FAIL(c, a->args[1].position, "expected a constant int, as the exponent of a field");
        convert_all(c, a, real_type);
        return directly(c, a, real_type);
    }
    const stil_value literal = stil_literal_value(exponent);
    const int64_t n = c->integer == STIL_I32 ? literal.i32 : literal.i64;
    bool has_factor = false;
    for (uint64_t bits = n < 0 ? 0 - (uint64_t)n : (uint64_t)n; bits; bits /= 2) {
        if (bits % 2)
            product = has_factor ? zip(c, "mul", product, square) : square;
        has_factor |= bits % 2;
        square = bits > 1 ? zip(c, "mul", square, square) : square;
    }
    return pack(c, square.type, unpack(c, n < 0 ? inverse(c, product) : product));
}

static value make_real(compiler *c, const application *a)
{
    return convert(c, a->args[0], real_type);
}

/* ---- Truth ---- */

static value compare(compiler *c, const application *a)
{
    if (!are_ints(a))
        convert_all(c, a, real_type);
    return directly(c, a, bool_type);
}

static value test_equality(compiler *c, const application *a)
{
    const type t = a->args[0].type;
    if (t.kind != BOOL && t.kind != STRING)
        return compare(c, a);
    convert_all(c, a, t);
    if (t.kind == STRING) {
        a->args[0].var = CALL(c->b, "same_text", a->args[0].var, a->args[1].var);
        a->args[1].var = stil_bool(c->b, true);
    }
    return directly(c, a, bool_type);
}

static value invert_truth(compiler *c, const application *a)
{
    convert_all(c, a, bool_type);
    return directly(c, a, bool_type);
}

/* ---- Products of tensors ---- */

static value outer_product(compiler *c, const application *a)
{
    const value x = operand(c, a, 0);
    return contract(c, x, operand(c, a, 1), 0);
}

static value inner_product(compiler *c, const application *a)
{
    const value x = operand(c, a, 0);
    return contract(c, x, operand(c, a, 1), 1);
}

static value double_product(compiler *c, const application *a)
{
    const value x = operand(c, a, 0);
    return contract(c, x, operand(c, a, 1), 2);
}

static value cross_product(compiler *c, const application *a)
{
    const value x = operand(c, a, 0);
    return cross(c, x, operand(c, a, 1));
}

/* ---- Fields ---- */

static value convolution(compiler *c, const application *a)
{
    const bool is_kernel_first = a->args[0].type.kind == KERNEL;
    const value picture = a->args[is_kernel_first], kernel = a->args[!is_kernel_first];
    if (picture.type.kind != IMAGE)
        fail_on_type(c, picture, "an image");
    if (kernel.type.kind != KERNEL)
        fail_on_type(c, kernel, "a kernel");
    return convolve(c, picture, kernel);
}

static value composition(compiler *c, const application *a)
{
    if (a->args[1].type.kind != FIELD)
        fail_on_type(c, a->args[1], "a field");
    return probe(c, a->args[0], a->args[1]);
}

static value scalar_gradient(compiler *c, const application *a)
{
    if (a->args[0].type.kind == FIELD && a->args[0].type.shape.rank)
        fail_on_type(c, a->args[0], "a field of scalars, since ∇⊗ is for any other");
    return gradient(c, a->args[0]);
}

static value tensor_gradient(compiler *c, const application *a)
{
    return gradient(c, a->args[0]);
}

/* The language does not count this against a field's continuity. */
static value divergence(compiler *c, const application *a)
{
    const type t = a->args[0].type;
    value sum = gradient(c, a->args[0]);
    if (t.axes > 1 && (!t.shape.rank || t.shape.sizes[t.shape.rank - 1] != t.axes))
        fail_on_type(c, a->args[0], "a field of vectors of its own space");
    sum = t.axes > 1 ? trace(c, sum) : sum;
    sum.type.continuity = t.continuity;
    return sum;
}

static value curl(compiler *c, const application *a)
{
    const value jacobian = gradient(c, a->args[0]);
    const int size = jacobian.type.axes;
    if (size == 1 || !same_shape(a->args[0].type.shape, vector_shape(size)))
        fail_on_type(c, a->args[0], "a field of vec2 over 2 axes, or of vec3 over 3");
    stil_var **d = unpack(c, jacobian), *at[3];
    for (int i = size == 2 ? 2 : 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        at[i] = combine(c, "sub", d[k * size + j], d[j * size + k]);
    }
    type t = jacobian.type;
    t.shape = size == 2 ? (shape){0} : vector_shape(3);
    return pack(c, t, size == 2 ? &at[2] : at);
}

static value join_sequences(compiler *c, const application *a)
{
    return concatenate(c, a->args[0], a->args[1]);
}

const builtin operators[] = {{"+", 2, add_or_subtract, "add"},
                             {"-", 2, add_or_subtract, "sub"},
                             {"*", 2, multiply_or_divide, "mul"},
                             {"/", 2, multiply_or_divide, "div"},
                             {"%", 2, remainder_of, "rem"},
                             {"-", 1, negate, "neg"},
                             {"|", 1, magnitude, NULL},
                             {"^", 2, power, "pow"},
                             {"real", 1, make_real, NULL},
                             {"<", 2, compare, "lt"},
                             {"<=", 2, compare, "le"},
                             {">", 2, compare, "gt"},
                             {">=", 2, compare, "ge"},
                             {"==", 2, test_equality, "eq"},
                             {"!=", 2, test_equality, "ne"},
                             {"!", 1, invert_truth, "not"},
                             {"⊗", 2, outer_product, NULL},
                             {"•", 2, inner_product, NULL},
                             {":", 2, double_product, NULL},
                             {"×", 2, cross_product, NULL},
                             {"⊛", 2, convolution, NULL},
                             {"∘", 2, composition, NULL},
                             {"∇", 1, scalar_gradient, NULL},
                             {"∇⊗", 1, tensor_gradient, NULL},
                             {"∇•", 1, divergence, NULL},
                             {"∇×", 1, curl, NULL},
                             {"@", 2, join_sequences, NULL},
                             {0}};
