/* statements.c - the bodies of the functions in preludes. */
#include "passes/meanings/reader.h"

/* NOLINTBEGIN(misc-no-recursion): go_deeper stops it */

static c_stmt *read_statement(c_reader *r);

static c_stmt *new_stmt_of(c_reader *r, c_stmt_kind kind, const c_expr *value)
{
    return ALLOT(r, c_stmt, kind, .value = value);
}

static c_expr *read_in_parentheses(c_reader *r)
{
    expect(r, "(");
    c_expr *e = read_expression(r);
    expect(r, ")");
    return value_of(r, e);
}

static const c_expr *read_effect(c_reader *r, const char *end)
{
    const c_expr *e = sees(r, end) ? NULL : convert(r, read_expression(r), &c_void);
    expect(r, end);
    return e;
}

static c_stmt *read_simple_statement(c_reader *r)
{
    /* Two words in a row begin a declaration, even if the first is no type that is known. */
    const bool is_pair =
        r->at.next.kind == TOKEN_WORD && !sees(r, "sizeof") && peek_past_next(r).kind == TOKEN_WORD;
    if (!is_pair && !begins_type(r, r->at.next))
        return new_stmt_of(r, STMT_COMPUTE, read_effect(r, ";"));
    c_stmt *s = new_stmt_of(r, STMT_COMPUTE, read_declaration(r));
    expect(r, ";");
    return s;
}

static c_stmt *read_label(c_reader *r, const c_type *type)
{
    const bool is_default = span_is(advance(r).text, "default");
    const c_expr *value = is_default ? NULL : whole_constant(r, type, read_whole_constant(r, type));
    expect(r, ":");
    return new_stmt_of(r, STMT_CASE, value);
}

static bool sees_label(const c_reader *r)
{
    return sees(r, "case") || sees(r, "default");
}

/* `labels` is the type of a switch's value, if this is its block. */
static c_stmt *read_block(c_reader *r, const c_type *labels)
{
    c_stmt *first = NULL, **last = &first;
    c_name *const outside = r->at.outside;
    r->at.outside = r->at.locals;
    for (expect(r, "{"); !passes(r, "}"); last = &(*last)->next)
        *last = labels && sees_label(r) ? read_label(r, labels) : read_statement(r);
    r->at.locals = r->at.outside;
    r->at.outside = outside;
    return ALLOT(r, c_stmt, STMT_BLOCK, .body = first);
}

static const c_stmt *read_loop_body(c_reader *r)
{
    const c_cursor outer = r->at;
    r->at.can_break = r->at.can_continue = true;
    const c_stmt *body = read_statement(r);
    r->at.can_break = outer.can_break;
    r->at.can_continue = outer.can_continue;
    return body;
}

static c_stmt *read_for(c_reader *r)
{
    c_name *const locals = r->at.locals;
    expect(r, "(");
    c_stmt *start = read_simple_statement(r);
    c_stmt *loop = start->next =
        new_stmt_of(r, STMT_WHILE, sees(r, ";") ? NULL : convert(r, read_expression(r), &c_bool));
    expect(r, ";");
    loop->step = read_effect(r, ")");
    loop->body = read_loop_body(r);
    r->at.locals = locals;
    return ALLOT(r, c_stmt, STMT_BLOCK, .body = start);
}

static c_stmt *read_do(c_reader *r)
{
    const c_stmt *body = read_loop_body(r);
    expect(r, "while");
    c_stmt *loop = new_stmt_of(r, STMT_DO, convert(r, read_in_parentheses(r), &c_bool));
    expect(r, ";");
    loop->body = body;
    return loop;
}

static c_stmt *read_switch(c_reader *r)
{
    c_expr *value = read_in_parentheses(r);
    if (!is_integral(value->type))
        decline(r, "a switch is not on an integer");
    c_stmt *s = new_stmt_of(r, STMT_SWITCH, convert(r, value, promoted(value->type)));
    const bool could_break = r->at.can_break;
    r->at.can_break = true;
    s->body = read_block(r, s->value->type)->body;
    r->at.can_break = could_break;
    return s;
}

/* A row of `else if`s is a list, so that it may be of any length. */
static c_stmt *read_if(c_reader *r)
{
    c_stmt *first = NULL;
    for (c_stmt *last = NULL;;) {
        c_stmt *s = new_stmt_of(r, STMT_IF, convert(r, read_in_parentheses(r), &c_bool));
        s->body = read_statement(r);
        if (last)
            last->otherwise = s;
        else
            first = s;
        last = s;
        if (!passes(r, "else"))
            return first;
        if (!passes(r, "if")) {
            s->otherwise = read_statement(r);
            return first;
        }
    }
}

static c_stmt *read_exit(c_reader *r, c_stmt_kind kind)
{
    const c_expr *value = NULL;
    if (kind == STMT_RETURN && (!sees(r, ";") || r->at.result != &c_void))
        value = convert(r, read_expression(r), r->at.result);
    if (kind != STMT_RETURN && !(kind == STMT_BREAK ? r->at.can_break : r->at.can_continue))
        decline(r, "a break or a continue has nothing to leave");
    expect(r, ";");
    return new_stmt_of(r, kind, value);
}

static c_stmt *read_any_statement(c_reader *r)
{
    if (sees(r, "{"))
        return read_block(r, NULL);
    if (passes(r, "if"))
        return read_if(r);
    if (passes(r, "for"))
        return read_for(r);
    if (passes(r, "do"))
        return read_do(r);
    if (passes(r, "switch"))
        return read_switch(r);
    if (passes(r, "while")) {
        c_stmt *loop = new_stmt_of(r, STMT_WHILE, convert(r, read_in_parentheses(r), &c_bool));
        loop->body = read_loop_body(r);
        return loop;
    }
    if (passes(r, "return"))
        return read_exit(r, STMT_RETURN);
    if (passes(r, "break"))
        return read_exit(r, STMT_BREAK);
    if (passes(r, "continue"))
        return read_exit(r, STMT_CONTINUE);
    if (sees_label(r))
        decline(r, "a case does not stand directly in its switch");
    if (sees(r, "goto") || (r->at.next.kind == TOKEN_WORD && is_mark(peek_past_next(r), ":")))
        decline(r, "it has a goto");
    if (passes(r, "__attribute__"))
        skip_brackets(r);
    return read_simple_statement(r);
}

static c_stmt *read_statement(c_reader *r)
{
    go_deeper(r);
    c_stmt *s = read_any_statement(r);
    come_back(r);
    return s;
}

/* NOLINTEND(misc-no-recursion) */

void read_function_body(c_reader *r, void *function)
{
    c_function *f = function;
    r->at.is_local = true;
    r->at.result = f->type->inner;
    if (f->real)
        declare_name(r, (c_name){span_of("real"), .type = f->real});
    c_variable **next = f->params;
    for (const c_member *param = f->type->members; param; param = param->next, next++) {
        *next = ALLOT(r, c_variable, param->name, .type = param->type);
        declare_name(r, (c_name){param->name, .variable = *next});
    }
    f->body = read_block(r, NULL);
    f->calls = r->at.calls;
}
