/* parse_program.c - statements, declarations and the whole program. */
#include "parser.h"

/* NOLINTBEGIN(misc-no-recursion): `descend` limits it */

static node *parse_statement(reader *r);

static node *new_named(reader *r, node_kind kind)
{
    const token t = expect_kind(r, TOKEN_NAME, "a name");
    return new_node(r, kind, t.position, t.name);
}

static node *new_block(reader *r)
{
    return new_node(r, STMT_BLOCK, r->next.position, NULL);
}

/* A type and a name. */
static node *parse_head(reader *r, node_kind kind)
{
    node *type = parse_type(r);
    return add_part(r, new_named(r, kind), type);
}

static node *parse_value_and_end(reader *r, node *declaration)
{
    const bool has_value = consume(r, "=");
    const char *start = r->next.start;
    if (!has_value && r->version == 1 && declaration->kind != DECL_INPUT)
        fail_expecting(r, "`=` and a first value");
    add_part(r, declaration, has_value ? parse_expression(r) : NULL);
    if (has_value && declaration->kind == DECL_INPUT)
        declaration->text = formatted(r->source, "%.*s", (int)(r->last_end - start), start);
    expect(r, ";");
    return declaration;
}

/* ---- Statements ---- */

static node *parse_block(reader *r)
{
    node *block = new_block(r);
    expect(r, "{");
    while (!consume(r, "}"))
        add_part(r, block, parse_statement(r));
    return block;
}

static node *parse_new(reader *r)
{
    node *made = new_named(r, STMT_NEW);
    expect(r, "(");
    return parse_list(r, made, ")");
}

/* `x += y` becomes `x = x + y`. */
static node *parse_assignment(reader *r)
{
    node *made = new_named(r, STMT_ASSIGN);
    if (consume(r, "="))
        return add_part(r, made, parse_expression(r));
    if (!is_next_among(r, " += -= *= /= %= "))
        fail_expecting(r, "`=`, since a statement that begins with a name assigns to all of it");
    const token mark = advance(r);
    node *value = new_node(r, EXPR_OPERATOR, mark.position, intern(r->source, mark.start, 1));
    add_part(r, value, new_node(r, EXPR_NAME, made->position, made->name));
    return add_part(r, made, add_part(r, value, parse_expression(r)));
}

/* One that ends in a semicolon, without that. */
static node *parse_simple_statement(reader *r)
{
    node *made = new_node(r, STMT_PRINT, r->next.position, r->next.name);
    if (consume(r, "print")) {
        expect(r, "(");
        return parse_list(r, made, ")");
    }
    if (consume(r, "new"))
        return parse_new(r);
    if (r->next.kind == TOKEN_NAME)
        return parse_assignment(r);
    if (consume(r, "return")) {
        made->kind = STMT_RETURN;
        return add_part(r, made, parse_expression(r));
    }
    if (!is_next_among(r, " stabilize die continue "))
        fail_expecting(r, "a statement");
    made->kind = is_next(r, "die")        ? STMT_DIE
                 : is_next(r, "continue") ? STMT_CONTINUE
                                          : STMT_STABILIZE;
    advance(r);
    return made;
}

/* A strand's name is a type too. */
static bool is_declaration_next(const reader *r)
{
    if (r->next.kind != TOKEN_NAME)
        return is_type_next(r);
    reader ahead = *r;
    advance(&ahead);
    if (consume(&ahead, "[") || consume(&ahead, "{"))
        return is_next_among(&ahead, " ] } ");
    return ahead.next.kind == TOKEN_NAME;
}

static node *parse_statement(reader *r)
{
    const stil_pos position = r->next.position;
    node *made;
    descend(r);
    if (is_next(r, "{")) {
        made = parse_block(r);
    } else if (consume(r, "if")) {
        expect(r, "(");
        made = add_part(r, new_node(r, STMT_IF, position, NULL), parse_expression(r));
        expect(r, ")");
        add_part(r, made, parse_statement(r));
        add_part(r, made, consume(r, "else") ? parse_statement(r) : NULL);
    } else if (consume(r, "foreach")) {
        expect(r, "(");
        made = add_part(r, new_node(r, STMT_FOREACH, position, NULL), parse_type(r));
        add_part(r, made, parse_iterator(r));
        expect(r, ")");
        add_part(r, made, parse_statement(r));
    } else if (is_declaration_next(r)) {
        made = parse_value_and_end(r, parse_head(r, DECL_VARIABLE));
    } else {
        made = parse_simple_statement(r);
        expect(r, ";");
    }
    return ascend(r, made);
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Declarations ---- */

static node *parse_parameters(reader *r, node *whole)
{
    expect(r, "(");
    if (consume(r, ")"))
        return whole;
    do
        add_part(r, whole, parse_head(r, DECL_VARIABLE));
    while (consume(r, ","));
    expect(r, ")");
    return whole;
}

static node *parse_body(reader *r)
{
    node *body = parse_block(r);
    consume(r, ";");
    return body;
}

static node *parse_function(reader *r)
{
    node *function = parse_parameters(r, add_part(r, parse_head(r, DECL_FUNCTION), NULL));
    if (consume(r, "=")) {
        node *result = new_node(r, STMT_RETURN, r->next.position, NULL);
        function->parts[1] = add_part(r, result, parse_expression(r));
        expect(r, ";");
    } else {
        function->parts[1] = parse_body(r);
    }
    return function;
}

static node *parse_input(reader *r)
{
    node *input = parse_head(r, DECL_INPUT), *help = NULL;
    if (consume(r, "(")) {
        const token t = expect_kind(r, TOKEN_STRING, "a string that describes the input");
        help = new_node(r, EXPR_STRING, t.position, t.name);
        expect(r, ")");
    }
    return add_part(r, parse_value_and_end(r, input), help);
}

static node *parse_global(reader *r)
{
    if (consume(r, "function"))
        return parse_function(r);
    if (consume(r, "input"))
        return parse_input(r);
    if (consume(r, "const"))
        return parse_value_and_end(r, parse_head(r, DECL_CONST));
    if (!is_type_next(r))
        fail_expecting(r, r->version == 1 && r->next.kind == TOKEN_NAME
                              ? "a declaration or `strand`, as of #version 1.0"
                              : "a declaration or `strand`");
    node *global = parse_head(r, DECL_VARIABLE);
    if (!consume(r, "("))
        return parse_value_and_end(r, global);
    node *parameter = new_named(r, EXPR_NAME);
    expect(r, ")");
    if (!is_next(r, "="))
        fail_expecting(r, "`=`");
    global->kind = DECL_FIELD_FUNCTION;
    return add_part(r, parse_value_and_end(r, global), parameter);
}

static node *parse_optional_body(reader *r, const char *keyword)
{
    return consume(r, keyword) ? parse_body(r) : NULL;
}

static void parse_strand(reader *r, program_tree *tree)
{
    expect(r, "strand");
    const token head = expect_kind(r, TOKEN_NAME, "a name");
    tree->strand = head.name;
    tree->parameters = parse_parameters(r, new_block(r));
    tree->state = new_block(r);
    expect(r, "{");
    while (is_type_next(r) || is_next(r, "output")) {
        const node_kind kind = consume(r, "output") ? DECL_OUTPUT : DECL_VARIABLE;
        add_part(r, tree->state, parse_value_and_end(r, parse_head(r, kind)));
    }
    tree->initialize = parse_optional_body(r, "initialize");
    while (!consume(r, "}")) {
        if (!is_next_among(r, " start update stabilize "))
            fail_expecting(r, "a method such as `update`, or `}`");
        node **method = is_next(r, "start")    ? &tree->start
                        : is_next(r, "update") ? &tree->update
                                               : &tree->stabilize;
        const token keyword = advance(r);
        if (*method)
            fail(r->source, keyword.position, "the strand has this method already");
        *method = parse_body(r);
    }
    consume(r, ";");
    if (!tree->update)
        fail(r->source, head.position, "the strand needs an `update` method");
}

static void parse_creation(reader *r, program_tree *tree)
{
    if (!is_next_among(r, " initially create_array create_collection "))
        fail_expecting(r, r->version == 1 ? "`initially`, as of #version 1.0"
                                          : "`create_array` or `create_collection`");
    tree->is_grid = is_next(r, "create_array");
    tree->creation = new_node(r, EXPR_COMPREHENSION, advance(r).position, NULL);
    const bool has_brackets = r->version == 1 && consume(r, "[");
    tree->is_grid |= has_brackets;
    if (!has_brackets)
        expect(r, "{");
    add_part(r, tree->creation, parse_new(r));
    expect(r, "|");
    do
        add_part(r, tree->creation, parse_iterator(r));
    while (consume(r, ","));
    expect(r, has_brackets ? "]" : "}");
    consume(r, ";");
}

program_tree parse_program(source *s, const char *file, const char *text, size_t length)
{
    reader r = begin_reading(s, file, text, length);
    program_tree tree = {r.version, .globals = new_block(&r)};
    while (!is_next_among(&r, " initialize strand "))
        add_part(&r, tree.globals, parse_global(&r));
    tree.global_initialize = parse_optional_body(&r, "initialize");
    parse_strand(&r, &tree);
    tree.global_start = parse_optional_body(&r, "start");
    tree.global_update = parse_optional_body(&r, r.version == 1 ? "global" : "update");
    parse_creation(&r, &tree);
    expect_kind(&r, TOKEN_END, "the end of the program");
    return tree;
}
