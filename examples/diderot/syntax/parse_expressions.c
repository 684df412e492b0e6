/* parse_expressions.c - expressions and types, by recursive descent. */
#include <math.h>
#include <string.h>

#include "parser.h"

/* NOLINTBEGIN(misc-no-recursion): `descend` limits it */

enum { MAX_DEPTH = 1000 };

node *new_node(reader *r, node_kind kind, stil_pos position, name *n)
{
    node *made = allocate(r->source, 1, sizeof *made);
    *made = (node){.kind = kind, .position = position, .name = n};
    return made;
}

node *add_part(reader *r, node *whole, node *part)
{
    /* The room doubles whenever the count is a power of two. */
    const size_t count = (size_t)whole->count;
    if ((count & (count - 1)) == 0) {
        node **parts = allocate(r->source, count ? 2 * count : 1, sizeof *parts);
        whole->parts = count ? memcpy(parts, whole->parts, count * sizeof *parts) : parts;
    }
    whole->parts[whole->count++] = part;
    if (part && part->height >= whole->height && (whole->height = part->height + 1) > MAX_DEPTH)
        fail(r->source, whole->position, "this is nested more than %d deep", MAX_DEPTH);
    return whole;
}

void descend(reader *r)
{
    if (++r->depth > MAX_DEPTH)
        fail(r->source, r->next.position, "this is nested more than %d deep", MAX_DEPTH);
}

node *ascend(reader *r, node *made)
{
    r->depth--;
    return made;
}

/* A node for the next token, which it takes. */
static node *take(reader *r, node_kind kind)
{
    const token t = advance(r);
    node *made = new_node(r, kind, t.position, t.name);
    made->integer = t.integer;
    made->real = t.real;
    return made;
}

node *parse_list(reader *r, node *whole, const char *closing)
{
    if (consume(r, closing))
        return whole;
    do
        add_part(r, whole, parse_expression(r));
    while (consume(r, ","));
    expect(r, closing);
    return whole;
}

static node *parse_between(reader *r, node *whole, const char *opening, const char *closing)
{
    expect(r, opening);
    add_part(r, whole, parse_expression(r));
    expect(r, closing);
    return whole;
}

static node *parse_sizes(reader *r, node *whole)
{
    expect(r, "[");
    return parse_list(r, whole, "]");
}

/* ---- Types ---- */

bool is_type_next(const reader *r)
{
    return is_next_among(r, " bool int string real vec2 vec3 vec4 mat2 mat3 mat4 tensor image field"
                            " kernel ");
}

static int64_t parse_continuity(reader *r)
{
    expect(r, "#");
    return expect_kind(r, TOKEN_INT, "a number of derivatives").integer;
}

static node *parse_item_type(reader *r)
{
    if (r->next.kind == TOKEN_NAME)
        return take(r, SPELLED_STRAND);
    if (!is_type_next(r))
        fail_expecting(r, "a type");
    if (is_next_among(r, " bool int string "))
        return take(r, is_next(r, "bool")  ? SPELLED_BOOL
                       : is_next(r, "int") ? SPELLED_INT
                                           : SPELLED_STRING);
    if (is_next(r, "tensor"))
        return parse_sizes(r, take(r, SPELLED_TENSOR));
    const int rank = is_next(r, "real") ? 0 : is_next_among(r, " vec2 vec3 vec4 ") ? 1 : 2;
    node *tensor = take(r, SPELLED_TENSOR), *size = new_node(r, EXPR_INT, tensor->position, NULL);
    size->integer = tensor->name->text[3] - '0';
    for (int i = 0; i < rank; i++)
        add_part(r, tensor, size);
    return tensor;
}

node *parse_type(reader *r)
{
    if (is_next_among(r, " image field kernel ")) {
        node *type = take(r, is_next(r, "image")   ? SPELLED_IMAGE
                             : is_next(r, "field") ? SPELLED_FIELD
                                                   : SPELLED_KERNEL);
        const bool has_continuity =
            type->kind == SPELLED_KERNEL || (type->kind == SPELLED_FIELD && is_next(r, "#"));
        type->integer = has_continuity ? parse_continuity(r) : -1;
        if (type->kind == SPELLED_KERNEL)
            return type;
        parse_between(r, type, "(", ")");
        return add_part(r, type, parse_sizes(r, new_node(r, SPELLED_TENSOR, type->position, NULL)));
    }
    const char *opening = r->version == 1 ? "{" : "[", *closing = r->version == 1 ? "}" : "]";
    node *type = parse_item_type(r);
    while (consume(r, opening)) {
        type = add_part(r, new_node(r, SPELLED_SEQUENCE, type->position, NULL), type);
        add_part(r, type, is_next(r, closing) ? NULL : parse_expression(r));
        expect(r, closing);
    }
    return type;
}

/* ---- Expressions ---- */

node *parse_iterator(reader *r)
{
    const token t = expect_kind(r, TOKEN_NAME, "a name");
    expect(r, "in");
    return add_part(r, new_node(r, EXPR_ITERATOR, t.position, t.name), parse_expression(r));
}

/* A sequence: {a, b}, or {item | name in sequence}. */
static node *parse_braces(reader *r)
{
    node *made = take(r, EXPR_SEQUENCE);
    if (consume(r, "}"))
        return made;
    add_part(r, made, parse_expression(r));
    if (consume(r, ","))
        return parse_list(r, made, "}");
    if (consume(r, "|")) {
        made->kind = EXPR_COMPREHENSION;
        add_part(r, made, parse_iterator(r));
    }
    expect(r, "}");
    return made;
}

static node *parse_name(reader *r)
{
    node *made = take(r, EXPR_NAME);
    if (is_next(r, "#")) {
        made->kind = EXPR_KERNEL;
        made->integer = parse_continuity(r);
    }
    return made;
}

/* What begins with a keyword. */
static node *parse_special(reader *r)
{
    if (is_next_among(r, " true false ")) {
        node *truth = take(r, EXPR_BOOL);
        truth->integer = strcmp(truth->name->text, "true") == 0;
        return truth;
    }
    if (is_next(r, "nan")) {
        node *filled = take(r, EXPR_FILLED);
        filled->real = NAN;
        return is_next(r, "[") ? parse_sizes(r, filled) : filled;
    }
    if (is_next(r, "zeros"))
        return parse_sizes(r, take(r, EXPR_FILLED));
    if (is_next(r, "identity"))
        return parse_between(r, take(r, EXPR_IDENTITY), "[", "]");
    if (is_next(r, "real"))
        return parse_between(r, take(r, EXPR_OPERATOR), "(", ")");
    if (is_next(r, r->version == 1 ? "image" : "load_image"))
        return parse_between(r, take(r, EXPR_LOAD_IMAGE), "(", ")");
    if (is_next_among(r, " load load_sequence "))
        return parse_between(r, take(r, EXPR_LOAD_SEQUENCE), "(", ")");
    fail_expecting(r, "an expression");
}

/* ∇ binds tighter than a call, so ∇F(p) probes the gradient. */
static node *parse_atom(reader *r)
{
    const token_kind kind = r->next.kind;
    if (kind == TOKEN_NAME)
        return parse_name(r);
    if (kind == TOKEN_INT || kind == TOKEN_REAL || kind == TOKEN_STRING)
        return take(r, kind == TOKEN_INT ? EXPR_INT : kind == TOKEN_REAL ? EXPR_REAL : EXPR_STRING);
    if (is_next_among(r, " ∇ ∇⊗ ∇× ∇• ")) {
        descend(r);
        node *derivative = take(r, EXPR_OPERATOR);
        return ascend(r, add_part(r, derivative, parse_atom(r)));
    }
    if (is_next(r, "{"))
        return parse_braces(r);
    if (is_next(r, "["))
        return parse_list(r, take(r, EXPR_TENSOR), "]");
    if (!is_next_among(r, " ( | "))
        return parse_special(r);
    const bool is_norm = is_next(r, "|");
    node *norm = take(r, EXPR_OPERATOR), *inner = parse_expression(r);
    expect(r, is_norm ? "|" : ")");
    return is_norm ? add_part(r, norm, inner) : inner;
}

static node *parse_suffix(reader *r, node *whole)
{
    node *made = add_part(r, new_node(r, EXPR_CALL, whole->position, NULL), whole);
    if (consume(r, "("))
        return parse_list(r, made, ")");
    if (consume(r, ".")) {
        made->kind = EXPR_MEMBER;
        made->name = expect_kind(r, TOKEN_NAME, "a name").name;
    } else if (consume(r, "[")) {
        made->kind = EXPR_INDEX;
        do
            add_part(r, made, consume(r, ":") ? NULL : parse_expression(r));
        while (consume(r, ","));
        expect(r, "]");
    } else {
        /* Braces hold the argument of a reduction, or in version 1 an index. */
        node *braces = parse_braces(r);
        const bool is_index =
            r->version == 1 && braces->kind == EXPR_SEQUENCE && braces->count == 1;
        if (!is_index && braces->kind != EXPR_COMPREHENSION)
            fail(r->source, braces->position, "expected %s",
                 r->version == 1 ? "an index, or {value | name in sequence}"
                                 : "an [index], or {value | name in sequence}");
        made->kind = is_index ? EXPR_INDEX : EXPR_CALL;
        add_part(r, made, is_index ? braces->parts[0] : braces);
    }
    return made;
}

static node *parse_unary(reader *r)
{
    descend(r);
    if (is_next_among(r, " - ! ")) {
        const bool is_minus = is_next(r, "-");
        node *prefix = take(r, EXPR_OPERATOR), *operand = parse_unary(r);
        if (!is_minus || operand->kind != EXPR_INT)
            return ascend(r, add_part(r, prefix, operand));
        operand->integer = -operand->integer;
        operand->position = prefix->position;
        return ascend(r, operand);
    }
    node *made = parse_atom(r);
    while (is_next_among(r, " ( [ { . "))
        made = parse_suffix(r, made);
    if (is_next(r, "^")) {
        made = add_part(r, take(r, EXPR_OPERATOR), made);
        add_part(r, made, parse_unary(r));
    }
    return ascend(r, made);
}

/* From the loosest to the tightest. */
static const struct {
    const char *marks;
    node_kind kind;
} levels[] = {{" .. ", EXPR_RANGE},       {" || ", EXPR_OR},
              {" && ", EXPR_AND},         {" < <= == != >= > ", EXPR_OPERATOR},
              {" + - @ ", EXPR_OPERATOR}, {" * / % ⊛ • × ⊗ : ", EXPR_OPERATOR},
              {" ∘ ", EXPR_OPERATOR}};

static node *parse_binary(reader *r, size_t level)
{
    if (level == sizeof levels / sizeof *levels)
        return parse_unary(r);
    node *made = parse_binary(r, level + 1);
    while (is_next_among(r, levels[level].marks)) {
        made = add_part(r, take(r, levels[level].kind), made);
        add_part(r, made, parse_binary(r, level + 1));
    }
    return made;
}

node *parse_expression(reader *r)
{
    node *made = parse_binary(r, 0);
    if (!is_next(r, "if"))
        return made;
    descend(r);
    made = add_part(r, take(r, EXPR_CONDITIONAL), made);
    add_part(r, made, parse_expression(r));
    expect(r, "else");
    return ascend(r, add_part(r, made, parse_expression(r)));
}

node *parse_value(source *s, const char *origin, const char *text)
{
    reader r = begin_reading(s, origin, text, strlen(text));
    node *made = parse_expression(&r);
    expect_kind(&r, TOKEN_END, "the end of the value");
    return made;
}

/* NOLINTEND(misc-no-recursion) */
