/* statements.c - reading the statements of functions and of `update`. */
#include "front.h"

void declare(parser *p, const name *n, high_var value, bool is_constant)
{
    high_at(p->b, n->position);
    is_constant |= is_kind(value, high_TYPE_field);
    high_define(p->b,
                high_bind(p->b, n->text, high_type_of(value), is_constant ? STIL_CONST : STIL_LET),
                value);
    check(p);
}

void leave_update(parser *p, bool stabilizes)
{
    high_var values[MAX_LIST];
    for (size_t i = 0; i < p->state->count; i++)
        values[i] = high_get_binding(p->b, p->state->bindings[i]);
    (stabilizes ? high_stabilize : high_return_values)(p->b, values, p->state->count);
}

static void assignment(parser *p)
{
    name n = expect_name(p);
    stil_binding *variable = high_lookup(p->b, n.text);
    if (!variable)
        fail(p, n.position,
             stil_find_symbol(p->m, n.text) ? "'%s' is global, and cannot change"
                                            : "'%s' is not declared",
             n.text);
    expect(p, "=");
    high_var value = expression_of(p, stil_binding_type(variable));
    high_at(p->b, n.position);
    high_set_binding(p->b, variable, value);
}

static void simple_statement(parser *p)
{
    stil_pos at = p->next.position;
    if (p->state ? is_next(p, "return") : is_next(p, "stabilize") || is_next(p, "die"))
        fail(p, at, "'return' belongs in a function, and 'stabilize' and 'die' in 'update'");
    const stil_type *type = accept_type(p);
    if (type) {
        name n = expect_name(p);
        expect(p, "=");
        declare(p, &n, expression_of(p, type), false);
    } else if (accept(p, "return")) {
        type = stil_type_results(stil_type_of(high_builder_func(p->b).raw)).items[0];
        high_return(p->b, expression_of(p, type));
    } else if (accept(p, "stabilize")) {
        leave_update(p, true);
    } else if (accept(p, "die")) {
        high_die(p->b);
    } else {
        assignment(p);
    }
    expect(p, ";");
}

static high_var condition(parser *p)
{
    expect(p, "(");
    high_var made = expression_of(p, STIL_BOOL);
    expect(p, ")");
    return made;
}

/* NOLINTBEGIN(misc-no-recursion): descend() limits it */

static void statement(parser *p);

/* The body of an `if` or a `while` has names of its own, even without braces. */
static void inner_statement(parser *p)
{
    high_open_names(p->b);
    statement(p);
    high_close_names(p->b);
}

static void statement(parser *p)
{
    descend(p);
    high_at(p->b, p->next.position);
    if (is_next(p, "{")) {
        block(p);
    } else if (accept(p, "if")) {
        high_if(p->b, condition(p));
        inner_statement(p);
        if (accept(p, "else")) {
            high_else(p->b);
            inner_statement(p);
        }
        high_end(p->b);
    } else if (accept(p, "while")) {
        high_while(p->b);
        high_do(p->b, condition(p));
        inner_statement(p);
        high_end(p->b);
    } else {
        simple_statement(p);
    }
    ascend(p);
    check(p);
}

void block(parser *p)
{
    expect(p, "{");
    high_open_names(p->b);
    while (!is_next(p, "}") && p->next.kind != TOKEN_END)
        statement(p);
    high_close_names(p->b);
    high_at(p->b, p->next.position);
    expect(p, "}");
}

/* NOLINTEND(misc-no-recursion) */
