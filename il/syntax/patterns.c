/* patterns.c - reading the two sides of a rewrite rule, and checking their types.
 *
 * The check goes by the kinds in signatures.  What those leave open, such as the shape of a tensor,
 * is checked when the replacement is built.
 */
#include "il/syntax/patterns.h"

#include <string.h>

#include "il/edit/typing.h"
#include "il/support/message.h"
#include "il/syntax/keywords.h"
#include "il/syntax/read_value.h"
#include "il/types/check_il.h"
#include "il/types/descriptors.h"

typedef struct {
    stil_module *m;
    const stil_rewrite_desc *desc;
    const char *at;
    bool in_pattern, has_bodies;
    unsigned depth; /* of new bodies */
    term terms[MAX_TERMS];
    rule_variable variables[MAX_VARIABLES];
    uint8_t num_terms, num_variables, num_commuting;
} parser;

stil_pos rule_position(stil_module *m, const stil_rewrite_desc *desc)
{
    return (stil_pos){desc->table ? stil_new_source(m, desc->table, NULL, 0) : NULL, desc->line, 0};
}

bool report_rule(stil_module *m, const stil_rewrite_desc *desc, const char *format, ...)
{
    char text[1500];
    va_list args;
    va_start(args, format);
    format_message(text, sizeof text, format, args);
    va_end(args);
    return report((blame){.module = m, .position = rule_position(m, desc)}, "the rule %s: %s",
                  desc->name, text);
}

#define fail(p, ...) report_rule((p)->m, (p)->desc, __VA_ARGS__)

static const char *kind_name(const parser *p, bool is_attr, unsigned kind)
{
    return is_attr ? attr_kind_names[kind] : type_kind_name(p->m->il, kind);
}

static bool accept(parser *p, char mark)
{
    p->at = skip_spaces(p->at);
    bool found = *p->at == mark;
    p->at += found && mark;
    return found;
}

/* ---- Variables ---- */

static rule_variable *find_variable(parser *p, span name)
{
    for (rule_variable *v = p->variables; v < p->variables + p->num_variables; v++)
        if (v->name.length == name.length && memcmp(v->name.at, name.at, name.length) == 0)
            return v;
    return NULL;
}

static bool add_variable(parser *p, rule_variable v)
{
    if (p->num_variables == MAX_VARIABLES)
        return fail(p, "it has more than %d variables", MAX_VARIABLES);
    p->variables[p->num_variables++] = v;
    return true;
}

static bool add_constants(parser *p)
{
    for (const stil_clause *c = p->desc->clauses; c && c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind != STIL_CLAUSE_GIVEN && c->kind != STIL_CLAUSE_LET)
            continue;
        bool declared = c->number < STIL_TYPE_DECLARED + p->m->il->num_types;
        const stil_type *type = declared ? type_by_id(p->m, c->number) : NULL;
        if (!c->text || !type || type->size > MAX_CONSTANT_SIZE)
            return fail(p,
                        "a constant needs a name, and a type with no arguments of up to %d bytes",
                        MAX_CONSTANT_SIZE);
        if (!add_variable(p, (rule_variable){span_of(c->text), .kind = c->number, .constant = c}))
            return false;
    }
    return true;
}

/* Narrows `*kind` to `other`, if a type can be of both. */
static bool unify(unsigned *kind, unsigned other)
{
    if (*kind == STIL_TYPE_ANY)
        *kind = other;
    return other == STIL_TYPE_ANY || *kind == other;
}

static bool fits_variable(rule_variable *v, const term *t)
{
    if (v->constant && t->is_attr)
        return t->kind <= STIL_ATTR_BOOL && scalar_attr_type(t->kind)->kind == v->kind;
    return v->is_attr == t->is_attr && (t->is_attr ? v->kind == t->kind : unify(&v->kind, t->kind));
}

static bool read_variable(parser *p, term *t, span name)
{
    if (!find_variable(p, name) && p->in_pattern &&
        !add_variable(p, (rule_variable){name, t->is_attr, .kind = t->kind}))
        return false;
    rule_variable *v = find_variable(p, name);
    if (!v || v->is_out_of_scope)
        return fail(p, "the replacement uses '%.*s', which nothing defines", SPAN_ARGS(name));
    if (p->in_pattern && v->constant && v->constant->kind == STIL_CLAUSE_LET)
        return fail(p, "'%.*s' is computed, so it cannot stand in the pattern", SPAN_ARGS(name));
    if (!fits_variable(v, t))
        return fail(p, "'%.*s': expected %s, found %s", SPAN_ARGS(name),
                    kind_name(p, t->is_attr, t->kind), kind_name(p, v->is_attr, v->kind));
    t->form = TERM_VARIABLE;
    t->index = (uint16_t)(v - p->variables);
    t->binds = p->in_pattern && !v->is_bound;
    v->is_bound |= p->in_pattern;
    v->is_used |= !p->in_pattern;
    return true;
}

/* ---- Literals ---- */

bool read_term(heap *h, const term *t, const stil_type *type, void *bytes)
{
    scanner s = {t->text, t->text + strlen(t->text), NULL, h};
    return scan_value(&s, type, bytes) && s.at == s.end;
}

/* Up to the comma or the parenthesis that ends it. */
static span take_literal(parser *p)
{
    const char *start = p->at, *at = start;
    for (size_t depth = 0, quoted = 0; *at && (quoted || depth || !strchr(",)", *at)); at++) {
        depth += quoted ? 0 : (size_t)((*at == '(') - (*at == ')'));
        quoted ^= *at == '"';
        at += quoted && *at == '\\' && at[1];
    }
    p->at = at;
    while (at > start && at[-1] == ' ')
        at--;
    return (span){start, (size_t)(at - start)};
}

static bool read_string(const parser *p, term *t)
{
    scanner s = {t->text, t->text + strlen(t->text), NULL, &p->m->heap};
    char_vec text = {0};
    bool ok = scan_string(&s, &text) && s.at == s.end;
    t->value.string = ok ? module_copy(p->m, text.at, text.count) : NULL;
    vec_free(s.heap, &text);
    return t->value.string;
}

static bool is_value_of(const parser *p, term *t, const stil_type *type)
{
    void *bytes = is_boxed(type) ? pool_alloc(&p->m->bytes, type->size) : &t->value;
    return bytes && read_term(&p->m->heap, t, type, bytes);
}

static bool read_literal(parser *p, term *t)
{
    span text = take_literal(p);
    t->form = TERM_LITERAL;
    if (!(t->text = module_copy(p->m, text.at, text.length)))
        return false;
    const stil_type *type = !t->is_attr                 ? type_by_id(p->m, t->kind)
                            : t->kind <= STIL_ATTR_BOOL ? scalar_attr_type(t->kind)
                                                        : NULL;
    if (!type && !t->is_attr && text.length)
        return p->in_pattern || p->num_terms == 1 || p->depth ||
               fail(p, "nothing says what type %s has; name it with LET", t->text);
    bool is_string = t->is_attr && t->kind == STIL_ATTR_STRING;
    return (type ? is_value_of(p, t, type) : is_string && read_string(p, t)) ||
           fail(p, "expected %s, found '%s'", kind_name(p, t->is_attr, t->kind), t->text);
}

/* ---- Operators ---- */

static bool check_op(parser *p, const term *t, const stil_op_desc *op)
{
    unsigned kind = t->kind;
    if (op->num_results != 1)
        return fail(p, "%s has %u results, and a term needs one", op->name, op->num_results);
    if (!unify(&kind, op->results[0].kind))
        return fail(p, "expected %s, found %s, which gives %s", kind_name(p, false, t->kind),
                    op->name, kind_name(p, false, op->results[0].kind));
    if (p->in_pattern && p->num_terms > 1 &&
        (stil_op_traits(op) & (STIL_READS | STIL_WRITES | STIL_PINNED)))
        return fail(p, "%s touches state, so it can only be outermost in a pattern", op->name);
    /* The outermost takes the type of what it replaces. */
    if (!p->in_pattern && p->num_terms > 1 && !type_by_id(p->m, op->results[0].kind) &&
        !stil_find_clause(op->clauses, STIL_CLAUSE_RULE))
        return fail(p, "%s is given its result type, so it can only be outermost in a replacement",
                    op->name);
    p->num_commuting += p->in_pattern && (op->traits & STIL_COMMUTATIVE);
    return p->num_commuting <= MAX_COMMUTING ||
           fail(p, "its pattern has more than %d commutative operators", MAX_COMMUTING);
}

static bool read_term_at(parser *p, bool is_attr, unsigned kind);

/* NOLINTNEXTLINE(misc-no-recursion): there are at most MAX_TERMS */
static bool read_op(parser *p, term *t, span name)
{
    const stil_il *il = p->m->il;
    int opcode = op_in_rule(p->m, p->desc, name);
    if (opcode < 0)
        return fail(p, "the IL %s has no operator '%.*s'", il->name, SPAN_ARGS(name));
    t->index = (uint16_t)opcode;
    const stil_op_desc *op = il->ops[opcode];
    if (!check_op(p, t, op))
        return false;
    p->has_bodies |= plain_attr_fields(op).count < op->num_attrs;
    bool variadic = op->num_operands && op->operands[op->num_operands - 1].kind == STIL_TYPE_MANY;
    unsigned count = 0, least = op->num_attrs + op->num_operands - variadic;
    for (; !accept(p, ')'); count++) {
        if (count > 0 && !accept(p, ','))
            return fail(p, "expected ',' or ')', found '%.20s'", p->at);
        bool is_attr = count < op->num_attrs;
        unsigned kind = is_attr         ? op->attrs[count].kind
                        : count < least ? op->operands[count - op->num_attrs].kind
                                        : STIL_TYPE_ANY;
        if (!read_term_at(p, is_attr, kind))
            return false;
    }
    t->num_operands = (uint8_t)(count - op->num_attrs);
    return count == least || (variadic && count > least) ||
           fail(p, "%s expects %u attributes and operands, found %u", op->name, least, count);
}

/* ---- Bodies ---- */

static span next_name(const parser *p)
{
    span name = {skip_spaces(p->at), 0};
    while (is_name_char(name.at[name.length]))
        name.length++;
    return name;
}

static term *add_term(parser *p, term t)
{
    if (p->num_terms == MAX_TERMS) {
        fail(p, "a side has more than %d terms", MAX_TERMS);
        return NULL;
    }
    p->terms[p->num_terms] = t;
    return &p->terms[p->num_terms++];
}

/* NOLINTBEGIN(misc-no-recursion) */

static bool read_new_body(parser *p, term *t)
{
    rule_variable *const first = p->variables + p->num_variables;
    t->form = TERM_BODY;
    for (span name = next_name(p); name.length && *skip_spaces(name.at + name.length) == ',';
         name = next_name(p), t->num_operands++) {
        if (find_variable(p, name))
            return fail(p, "'%.*s' is defined twice", SPAN_ARGS(name));
        if (!add_term(p, (term){TERM_VARIABLE, .index = p->num_variables}) ||
            !add_variable(p, (rule_variable){name, .is_param = true}))
            return false;
        p->at = skip_spaces(name.at + name.length) + 1;
    }
    p->depth++;
    if (!read_term_at(p, false, STIL_TYPE_ANY) ||
        !(accept(p, ')') || fail(p, "expected ')', found '%.20s'", p->at)))
        return false;
    p->depth--;
    for (rule_variable *v = first; v < first + t->num_operands; v++) {
        if (!v->is_passed)
            return fail(p, "nothing says what type '%.*s' has; it must be passed to a body",
                        SPAN_ARGS(v->name));
        v->is_out_of_scope = true;
    }
    return true;
}

/* `callee` is NULL for those of an `if`. */
static bool read_arguments(parser *p, term *t, rule_variable *callee)
{
    for (; !accept(p, ')'); t->num_operands++) {
        if (t->num_operands && !accept(p, ','))
            return fail(p, "expected ',' or ')', found '%.20s'", p->at);
        const term *argument = &p->terms[p->num_terms];
        if (!read_term_at(p, false, STIL_TYPE_ANY))
            return false;
        rule_variable *v = argument->form == TERM_VARIABLE ? &p->variables[argument->index] : NULL;
        if (callee && v && v->is_param && !v->is_passed) {
            v->is_passed = true;
            v->passed_to = (uint8_t)(callee - p->variables);
            v->passed_as = t->num_operands;
        }
    }
    return callee || t->num_operands == 3 || fail(p, "'if' expects a condition and two values");
}

/* What follows a name and an opening parenthesis. */
static bool read_application(parser *p, term *t, span name)
{
    rule_variable *callee = p->in_pattern ? NULL : find_variable(p, name);
    if (t->is_attr && t->kind == STIL_ATTR_BODY)
        return !p->in_pattern && span_is(name, "do")
                   ? read_new_body(p, t)
                   : fail(p, "a body is a name, or in a replacement do(PARAMETERS, TERM)");
    if (t->is_attr)
        return fail(p, "an attribute cannot be an operation; compute it with LET");
    if (callee && callee->is_attr && callee->kind == STIL_ATTR_BODY) {
        t->form = TERM_CALL;
        t->index = (uint16_t)(callee - p->variables);
        callee->is_used = true;
        return read_arguments(p, t, callee);
    }
    if (!p->depth || !span_is(name, "if"))
        return read_op(p, t, name);
    t->form = TERM_CHOICE;
    return read_arguments(p, t, NULL);
}

static bool read_term_at(parser *p, bool is_attr, unsigned kind)
{
    term *t = add_term(p, (term){TERM_OP, is_attr, .kind = kind});
    if (!t)
        return false;
    const span name = next_name(p);
    p->at = name.at;
    if (!name.length || is_digit(*name.at) || *name.at == '.' || is_literal_word(name))
        return read_literal(p, t);
    p->at += name.length;
    return accept(p, '(') ? read_application(p, t, name) : read_variable(p, t, name);
}

/* NOLINTEND(misc-no-recursion) */

static const term *read_side(parser *p, const char *text, unsigned kind)
{
    p->at = text;
    p->num_terms = 0;
    if (!read_term_at(p, false, kind) ||
        !(accept(p, '\0') || fail(p, "did not expect '%.20s'", p->at)))
        return NULL;
    return (const term *)module_copy(p->m, p->terms, p->num_terms * sizeof(term));
}

rewrite *parse_rewrite(stil_module *m, const stil_rewrite_desc *desc)
{
    if (!desc || !desc->name || !desc->pattern || !desc->replacement)
        return report(blame_module(m), "a rule of the IL %s lacks a name or a side", m->il->name);
    parser p = {m, desc, .in_pattern = true};
    if (!add_constants(&p))
        return NULL;
    rewrite r = {desc, .num_constants = p.num_variables};
    if (!(r.pattern = read_side(&p, desc->pattern, STIL_TYPE_ANY)) ||
        !(r.pattern->form == TERM_OP || fail(&p, "a pattern must begin with an operator")))
        return NULL;
    for (const rule_variable *v = p.variables; v < p.variables + r.num_constants; v++) {
        if (v->constant->kind == STIL_CLAUSE_GIVEN && !v->is_bound) {
            fail(&p, "the pattern has no '%s'", v->constant->text);
            return NULL;
        }
    }
    p.in_pattern = false;
    r.replacement = read_side(&p, desc->replacement, m->il->ops[r.pattern->index]->results[0].kind);
    r.num_variables = p.num_variables;
    r.has_bodies = p.has_bodies;
    r.is_inexact = stil_find_clause(desc->clauses, STIL_CLAUSE_INEXACT);
    r.expands = stil_find_clause(desc->clauses, STIL_CLAUSE_EXPANDS);
    r.variables = (void *)module_copy(m, p.variables, p.num_variables * sizeof *p.variables);
    return r.replacement && r.variables ? (rewrite *)module_copy(m, &r, sizeof r) : NULL;
}
