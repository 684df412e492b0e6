/* expressions.c - translates expressions. */
#include "compiler.h"

/* NOLINTBEGIN(misc-no-recursion): the parser limits the depth */

void expect_place(compiler *c, unsigned places, const char *what)
{
    if (!(c->place & places))
        FAIL(c, c->position, "%s is allowed only in %s", what,
             places == IN_SET_UP          ? "the first values of globals"
             : places == IN_GLOBAL_STEP   ? "a global `start` or update"
             : places == IN_FUNCTION      ? "a function"
             : places == IN_UPDATE        ? "a strand's `start` and `update`"
             : !(places & IN_GLOBAL_STEP) ? "a strand's methods"
             : places & IN_STABILIZE      ? "a strand's methods, and a global `start` or update"
                                          : "`start` and `update`, of a strand or global");
}

static value *values_of_parts(compiler *c, const node *e, int first)
{
    value *values = NEW(c, value, e->count - first);
    for (int i = first; i < e->count; i++)
        values[i - first] = expression(c, e->parts[i]);
    return values;
}

/* ---- Calls ---- */

static value apply_builtin(compiler *c, const builtin *list, const name *n, value *args, int count)
{
    const char *counts = NULL;
    for (const builtin *b = list; b->spelling; b++) {
        if (b->spelling[0] != n->text[0] || strcmp(b->spelling, n->text) != 0)
            continue;
        if (b->count == count)
            return b->translate(c, &(application){b->name, args, count});
        counts =
            formatted(c->source, "%s%s%d", counts ? counts : "", counts ? " or " : "", b->count);
    }
    if (counts || is_reduction(n))
        FAIL(c, c->position, "`%s` takes %s as its number of arguments, but has %d", n->text,
             counts ? counts : "1", count);
    if (n->variable)
        fail_on_type(c, value_of(c, n->variable), "a function or a field");
    FAIL(c, c->position, "there is no function `%s`", n->text);
}

static value call_function(compiler *c, const name *n, const value *args, int count)
{
    const function *f = n->function;
    if (f->waits)
        FAIL(c, c->position,
             "`%s` cannot be called until `initialize` has given its globals their values",
             n->text);
    if (!f->is_finished)
        FAIL(c, c->position, "a function cannot call itself");
    if (count != f->num_params)
        FAIL(c, c->position, "`%s` takes %d as its number of arguments, but has %d", n->text,
             f->num_params, count);
    stil_var **vars = NEW(c, stil_var *, count);
    for (int i = 0; i < count; i++)
        vars[i] = convert(c, args[i], f->params[i]).var;
    return make_value(c, f->result, stil_result(stil_call(c->b, f->func, vars, (size_t)count), 0));
}

/* An exponent such as n + 1 becomes a literal, which a field needs. */
static value operation(compiler *c, const node *e)
{
    value *operands = values_of_parts(c, e, 0);
    int64_t exponent;
    if (strcmp(e->name->text, "^") == 0 && find_constant(e->parts[1], &exponent))
        operands[1].var = int_value(c, exponent).var;
    return apply_builtin(c, operators, e->name, operands, e->count);
}

/* Variables and functions have names apart, so only a field hides a function. */
static value call(compiler *c, const node *e)
{
    const node *callee = e->parts[0];
    const name *n = callee->kind == EXPR_NAME ? callee->name : NULL;
    if (!n || (n->variable && n->variable->type.kind == FIELD)) {
        const value field = expression(c, callee);
        if (e->count != 2)
            FAIL(c, e->position, "a field is probed at one point, but this has %d", e->count - 1);
        return probe(c, field, expression(c, e->parts[1]));
    }
    if (n->function)
        return call_function(c, n, values_of_parts(c, e, 1), e->count - 1);
    if (e->count == 2 && is_reduction(n))
        return reduce(c, e);
    return apply_builtin(c, builtin_functions, n, values_of_parts(c, e, 1), e->count - 1);
}

/* ---- Choices ---- */

static value logical(compiler *c, const node *e)
{
    stil_var *left = expression_as(c, e->parts[0], bool_type).var;
    (e->kind == EXPR_AND ? stil_and_then : stil_or_else)(c->b, left);
    return make_value(c, bool_type,
                      stil_end_with(c->b, expression_as(c, e->parts[1], bool_type).var));
}

static stil_local *kept_in_local(compiler *c, value v)
{
    if (v.type.kind == FIELD || v.type.kind == KERNEL)
        fail_on_type(c, v, "a value that can be chosen while the program runs");
    return stil_declare(c->b, NULL, v.var);
}

static value conditional(compiler *c, const node *e)
{
    stil_var *condition = expression_as(c, e->parts[1], bool_type).var;
    stil_if(c->b, condition);
    value first = expression(c, e->parts[0]);
    stil_local *from_first = kept_in_local(c, first);
    stil_else(c->b);
    value second = expression(c, e->parts[2]);
    const type t = common_type(c, first.type, second);
    second = convert(c, second, t);
    if (stil_type_of(first.var) == stil_type_of(second.var)) {
        stil_set(c->b, from_first, second.var);
        stil_end(c->b);
        return make_value(c, t, stil_get(c->b, from_first));
    }
    /* The first arm was built before its type was known, so its value is converted afterwards. */
    stil_local *from_second = kept_in_local(c, second);
    stil_end(c->b);
    first.var = stil_get(c->b, from_first);
    stil_if(c->b, condition);
    stil_set(c->b, from_second, convert(c, first, t).var);
    stil_end(c->b);
    return make_value(c, t, stil_get(c->b, from_second));
}

/* ---- The rest ---- */

static value subscript(compiler *c, const node *e)
{
    const value whole = expression(c, e->parts[0]);
    const int count = e->count - 1;
    if (whole.type.kind == SEQUENCE && count == 1 && e->parts[1])
        return item_at(c, whole, e->parts[1]);
    if ((whole.type.kind != TENSOR && whole.type.kind != FIELD) || whole.type.shape.rank != count)
        fail_on_type(c, whole,
                     count == 1 ? "a vector or a sequence"
                                : formatted(c->source, "a tensor with %d axes", count));
    int indices[MAX_RANK];
    for (int axis = 0; axis < count; axis++) {
        const node *index = e->parts[1 + axis];
        indices[axis] = index ? expect_constant(c, index, 0, whole.type.shape.sizes[axis] - 1) : -1;
    }
    return slice(c, whole, indices);
}

static value constant_tensor(compiler *c, const node *e)
{
    const shape given = shape_of_node(c, e);
    const shape s = e->kind == EXPR_IDENTITY ? join_shapes(c, given, given) : given;
    stil_var **at = NEW(c, stil_var *, count_components(s));
    for (int i = 0; i < count_components(s); i++)
        at[i] = real_value(c, e->kind == EXPR_IDENTITY ? i % (s.sizes[0] + 1) == 0 : e->real).var;
    return pack(c, tensor_type(s), at);
}

static value less_smooth_kernel(compiler *c, const node *e)
{
    return convert(c, read_variable(c, e),
                   (type){KERNEL, .continuity = e->integer < SMOOTH ? (int)e->integer : SMOOTH});
}

value load_file(compiler *c, type t, stil_var *path)
{
    expect_place(c, IN_SET_UP, "reading a file");
    if (t.kind == IMAGE)
        return make_value(c, t,
                          CALL(c->b, "load_image", path, stil_i64(c->b, t.axes),
                               stil_i64(c->b, count_components(t.shape))));
    if (scalar_of(c, t) == SCALAR_TEXT)
        FAIL(c, c->position, "a file can hold only numbers, and not the type %s", type_name(c, t));
    return sequence_in(c, *t.item,
                       CALL(c->b, "load_sequence", path, stil_i64(c->b, scalar_of(c, t)),
                            stil_i64(c->b, count_scalars(t))));
}

/* The type of what is in a file comes from the declaration around. */
static value load(compiler *c, const node *e)
{
    stil_var *path = expression_as(c, e->parts[0], string_type).var;
    type t = c->declared;
    if (e->kind == EXPR_LOAD_IMAGE && t.kind == FIELD)
        t = (type){IMAGE, t.shape, .axes = t.axes};
    if (e->kind == EXPR_LOAD_IMAGE ? t.kind != IMAGE : !is_dynamic(t))
        FAIL(c, e->position, "the type of this file must follow from a declaration of %s",
             e->kind == EXPR_LOAD_IMAGE ? "an image or a field" : "a dynamic sequence");
    return load_file(c, t, path);
}

static value translate(compiler *c, const node *e)
{
    switch (e->kind) {
    case EXPR_BOOL:
        return make_value(c, bool_type, stil_bool(c->b, e->integer));
    case EXPR_INT:
        return int_value(c, e->integer);
    case EXPR_REAL:
        return real_value(c, e->real);
    case EXPR_STRING:
        return string_value(c, e->name->text);
    case EXPR_NAME:
        return read_variable(c, e);
    case EXPR_KERNEL:
        return less_smooth_kernel(c, e);
    case EXPR_OPERATOR:
        return operation(c, e);
    case EXPR_AND:
    case EXPR_OR:
        return logical(c, e);
    case EXPR_CONDITIONAL:
        return conditional(c, e);
    case EXPR_CALL:
        return call(c, e);
    case EXPR_INDEX:
        return subscript(c, e);
    case EXPR_MEMBER:
        return read_member(c, e);
    case EXPR_TENSOR:
        if (!e->count)
            FAIL(c, e->position, "a tensor needs components");
        return stack(c, values_of_parts(c, e, 0), e->count);
    case EXPR_FILLED:
    case EXPR_IDENTITY:
        return constant_tensor(c, e);
    case EXPR_SEQUENCE:
        return sequence_of(c, values_of_parts(c, e, 0), e->count);
    case EXPR_RANGE:
    case EXPR_COMPREHENSION:
        return collect(c, e);
    default:
        return load(c, e);
    }
}

value expression(compiler *c, const node *e)
{
    const stil_pos outer = c->position;
    move_to(c, e->position);
    value result = translate(c, e);
    result.position = e->position;
    move_to(c, outer);
    return result;
}

value expression_as(compiler *c, const node *e, type t)
{
    return convert(c, expression(c, e), t);
}

/* NOLINTEND(misc-no-recursion) */
