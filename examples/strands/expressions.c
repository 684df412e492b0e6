/* expressions.c - reading expressions, by precedence. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "front.h"

/* NOLINTBEGIN(misc-no-recursion): descend() limits it */

static high_var number(parser *p)
{
    token t = p->next;
    errno = 0;
    high_var made = strspn(t.text, "0123456789") == t.length
                        ? high_i64(p->b, strtoll(t.text, NULL, 10))
                        : high_f64(p->b, strtod(t.text, NULL));
    if (errno)
        fail(p, t.position, "this number is out of range");
    advance(p);
    return made;
}

/* A vector of reals, or a matrix of rows, after its bracket. */
static high_var tensor(parser *p, stil_pos start)
{
    high_var reals[16];
    size_t count = 0, rows = 0;
    const stil_type *row = NULL;
    do {
        stil_pos at = p->next.position;
        high_var item = expression(p);
        if (!row)
            row = stil_type_num_args(high_type_of(item)) == 2 && is_kind(item, high_TYPE_tensor)
                      ? high_type_of(item)
                      : STIL_F64;
        item = convert(p, item, row, at);
        for (size_t i = 0; i < (row == STIL_F64 ? 1 : stil_type_num_elements(row)); i++)
            reals[count++] = row == STIL_F64 ? item : high_element(p->b, item, i);
    } while (++rows < 4 && accept(p, ","));
    if (rows < 2 || is_next(p, ",") || (row != STIL_F64 && count != rows * rows))
        fail(p, start, "a vector has 2 to 4 reals, and a matrix is square");
    expect(p, "]");
    high_at(p->b, start);
    return high_cons(p->b, cube_type(p->m, row == STIL_F64 ? 1 : 2, (int64_t)rows), reals, count);
}

high_assign call(parser *p, high_func callee, high_var *args, size_t given)
{
    stil_pos start = p->next.position;
    stil_types params = stil_type_params(stil_type_of(callee.raw));
    for (size_t i = given; i < params.count; i++) {
        if (i > given)
            expect(p, ",");
        args[i] = expression_of(p, params.items[i]);
    }
    expect(p, ")");
    high_at(p->b, start);
    return high_call(p->b, callee, args, params.count);
}

static high_var named(parser *p)
{
    high_var args[MAX_LIST];
    name n = expect_name(p);
    high_at(p->b, n.position);
    stil_binding *local = high_lookup(p->b, n.text);
    stil_node *symbol = stil_find_symbol(p->m, n.text);
    if (local)
        return high_get_binding(p->b, local);
    if (stil_node_kind_of(symbol) == STIL_NODE_GLOBAL)
        return high_get_global(p->b, symbol);
    if (symbol && stil_annotation(symbol, "field"))
        return high_result(high_call(p->b, high_func_from(symbol), NULL, 0), 0);
    if (!accept(p, "("))
        fail(p, n.position,
             symbol ? "the function '%s' needs its arguments" : "'%s' is not declared", n.text);
    if (symbol)
        return high_result(call(p, high_func_from(symbol), args, 0), 0);
    size_t count = 0;
    do
        args[count++] = expression(p);
    while (count < MAX_LIST && accept(p, ","));
    expect(p, ")");
    return apply_builtin(p, &n, args, count);
}

static high_var gradient(parser *p, high_var field, stil_pos at)
{
    if (!is_kind(field, high_TYPE_field))
        fail(p, at, "'∇' needs a field, found %s", type_name(high_type_of(field)).text);
    high_at(p->b, at);
    return high_op_gradient(p->b, field);
}

static high_var primary(parser *p)
{
    stil_pos at = p->next.position;
    high_var made;
    descend(p);
    if (p->next.kind == TOKEN_NUMBER) {
        made = number(p);
    } else if (is_next(p, "true") || is_next(p, "false")) {
        made = high_bool(p->b, is_next(p, "true"));
        advance(p);
    } else if (p->next.kind == TOKEN_WORD) {
        made = named(p);
    } else if (accept(p, "∇")) {
        made = gradient(p, primary(p), at);
    } else if (accept(p, "[")) {
        made = tensor(p, at);
    } else if (accept(p, "(")) {
        made = expression(p);
        expect(p, ")");
    } else {
        fail(p, at, "expected an expression");
    }
    ascend(p);
    check(p);
    return made;
}

static high_var convolve(parser *p, high_var image)
{
    for (int64_t kernel = 0; kernel < NUM_KERNELS; kernel++)
        if (accept(p, kernels[kernel].name))
            return high_op_convolve(p->b, kernel, 0, image);
    fail(p, p->next.position, "expected a kernel: tent, catmull_rom or bspline");
}

static high_var postfix(parser *p)
{
    for (high_var x = primary(p);; check(p)) {
        stil_pos at = p->next.position;
        const stil_type *type = high_type_of(x);
        high_at(p->b, at);
        if (is_kind(x, high_TYPE_field) && accept(p, "(")) {
            descend(p);
            high_var point = expression_of(p, cube_type(p->m, 1, axes_of(type)));
            ascend(p);
            expect(p, ")");
            high_at(p->b, at);
            x = high_op_probe(p->b, x, point);
        } else if (is_kind(x, high_TYPE_tensor) && accept(p, "[")) {
            x = high_op_index(p->b,
                              expect_small_number(p, 0, stil_type_arg_at(type, 1).integer - 1), x);
            expect(p, "]");
        } else if (is_kind(x, high_TYPE_fimage) && accept(p, "⊛")) {
            x = convolve(p, x);
        } else {
            return x;
        }
    }
}

static high_var prefix(parser *p)
{
    stil_pos at = p->next.position;
    bool negates = accept(p, "-");
    if (!negates && !accept(p, "!"))
        return postfix(p);
    descend(p);
    high_var x = prefix(p);
    ascend(p);
    return negates ? negate(p, x, at) : high_op_not_bool(p->b, convert(p, x, STIL_BOOL, at));
}

static high_var binary(parser *p, size_t level)
{
    static const char *const levels[][7] = {
        {"||"}, {"&&"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/", "%", "•", "×"}};
    if (level == sizeof levels / sizeof *levels)
        return prefix(p);
    for (high_var x = binary(p, level + 1);; check(p)) {
        stil_pos at = p->next.position;
        const char *const *mark = levels[level];
        while (*mark && !accept(p, *mark))
            mark++;
        if (!*mark)
            return x;
        if (level < 2) {
            (level ? high_and_then : high_or_else)(p->b, convert(p, x, STIL_BOOL, at));
            x = high_end_with(p->b, convert(p, binary(p, level + 1), STIL_BOOL, at));
        } else {
            x = apply_operator(p, *mark, x, binary(p, level + 1), at);
        }
    }
}

high_var expression(parser *p)
{
    stil_pos at = p->next.position;
    high_var x = binary(p, 0);
    if (!accept(p, "?"))
        return x;
    descend(p);
    high_if(p->b, convert(p, x, STIL_BOOL, at));
    high_var first = expression(p);
    high_else_with(p->b, first);
    expect(p, ":");
    x = high_end_with(p->b, expression_of(p, high_type_of(first)));
    ascend(p);
    return x;
}

high_var expression_of(parser *p, const stil_type *type)
{
    stil_pos at = p->next.position;
    return convert(p, expression(p), type, at);
}

/* NOLINTEND(misc-no-recursion) */
