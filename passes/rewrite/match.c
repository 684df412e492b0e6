/* match.c - matching the pattern of a rule, and what its names then stand for. */
#include "passes/rewrite/match.h"

#include <string.h>

#include "il/literal.h"
#include "il/notes.h"
#include "il/types/attr.h"
#include "il/types/lanes.h"
#include "passes/rewrite/lanes.h"

static bool match_attr(matcher *m, const stil_attr *attr)
{
    const term *t = m->at++;
    if (t->binds) {
        m->bound[t->index].attr = *attr;
        m->constants[t->index] = &m->bound[t->index].attr;
        return true;
    }
    stil_attr wanted = t->form == TERM_LITERAL ? t->value : m->bound[t->index].attr;
    return same_attrs((attr_fields){NULL, &(stil_field){t->kind, NULL}, 1}, &wanted, attr);
}

static bool match_body(matcher *m, node *op, uint32_t index)
{
    const term *t = m->at++;
    stil_func *body = body_at(m->f, op, index);
    if (!t->binds)
        return m->bound[t->index].attr.symbol == body && !body->num_captures;
    m->bound[t->index].var = op;
    m->bound[t->index].attr.symbol = body;
    m->bound[t->index].first_capture = first_capture(m->f, op, index);
    return true;
}

static bool match_literal(const matcher *m, const term *t, const node *var)
{
    if (var->kind != NODE_LITERAL)
        return false;
    if (stil_scalar_type(t->kind))
        return var->type == t->kind && var->bits == (uint64_t)t->value.integer;
    const stil_type *type = type_of(m->f, var);
    void *bytes = heap_alloc(heap_of(m->f), type->size);
    bool same = bytes && read_term(heap_of(m->f), t, type, bytes) &&
                memcmp(bytes, literal_bytes(type, var), type->size) == 0;
    heap_free(heap_of(m->f), bytes);
    return same;
}

static bool match_variable(matcher *m, const term *t, node *var)
{
    const rule_variable *v = &m->rule->variables[t->index];
    if (!v->constant) {
        if (t->binds)
            m->bound[t->index].var = var;
        return m->bound[t->index].var == var;
    }
    if (var->kind != NODE_LITERAL || var->type != v->kind)
        return false;
    const stil_type *type = type_of(m->f, var);
    if (!t->binds)
        return memcmp(m->constants[t->index], literal_bytes(type, var), type->size) == 0;
    m->constants[t->index] = (void *)literal_bytes(type, var);
    m->bound[t->index].attr.integer = (int64_t)var->bits;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): a pattern has at most MAX_TERMS */
static bool match(matcher *m, node *var)
{
    const term *t = m->at++;
    if (t->form != TERM_OP)
        return t->form == TERM_LITERAL ? match_literal(m, t, var) : match_variable(m, t, var);
    if (var->kind != NODE_OP || var->op != t->index ||
        first_capture(m->f, var, 0) != t->num_operands ||
        (var->is_lanewise && !has_whole_lanes(m->f, var)))
        return false;
    const stil_op_desc *op = op_of(m->f, var);
    const unsigned num_plain = op->num_attrs - num_bodies(m->f, var);
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (!(i < num_plain ? match_attr(m, &attrs_of(var)[i]) : match_body(m, var, i - num_plain)))
            return false;
    m->matched[m->num_matched++] = var;
    bool swapped = (op->traits & STIL_COMMUTATIVE) && (m->swaps >> m->num_met++ & 1);
    for (unsigned i = 0; i < t->num_operands; i++)
        if (!match(m, operand(m->f, var, swapped && i < 2 ? 1 - i : i)))
            return false;
    return true;
}

static bool holds(matcher *m)
{
    for (unsigned i = 0; m->rule->is_inexact && i < m->num_matched; i++)
        if (!is_allowed(m->f, m->matched[i], "inexact"))
            return false;
    for (unsigned i = 0; i < m->rule->num_constants; i++)
        if (!m->rule->variables[i].is_bound)
            m->constants[i] = memset(m->computed[i], 0, sizeof m->computed[i]);
    return !m->rule->desc->condition || m->rule->desc->condition(m->constants);
}

/* After a failure, the last choice that it met and that is still open goes the other way. */
bool match_rule(matcher *m)
{
    for (m->swaps = 0;;) {
        m->at = m->rule->pattern;
        m->num_met = m->num_matched = 0;
        if (match(m, m->root) && holds(m))
            return true;
        while (m->num_met > 0 && (m->swaps >> (m->num_met - 1) & 1))
            m->num_met--;
        if (m->num_met == 0)
            return false;
        unsigned bit = 1U << (m->num_met - 1);
        m->swaps = (m->swaps & (bit - 1)) | bit;
    }
}

/* ---- The replacement ---- */

stil_attr attr_of_term(const matcher *m, const term *t)
{
    if (t->form == TERM_LITERAL)
        return t->value;
    const rule_variable *v = &m->rule->variables[t->index];
    stil_attr attr = v->constant ? (stil_attr){0} : m->bound[t->index].attr;
    if (v->constant)
        memcpy(&attr, m->constants[t->index], stil_scalar_type(v->kind)->size);
    return attr;
}

const stil_type *type_for_replacement(const matcher *m)
{
    const stil_type *type = type_of(m->f, m->root);
    return m->root->is_lanewise ? scalar_of(type) : type;
}

node *var_of_term(const matcher *m, const term *t, const stil_type *type)
{
    stil_module *module = m->f->symbol.module;
    if (t->form == TERM_VARIABLE) {
        const rule_variable *v = &m->rule->variables[t->index];
        return v->constant ? literal(m->f, type_by_id(module, v->kind), m->constants[t->index])
                           : m->bound[t->index].var;
    }
    if (t == m->rule->replacement || type_by_id(module, t->kind))
        type = t == m->rule->replacement ? type_for_replacement(m) : type_by_id(module, t->kind);
    if (!type)
        return NULL;
    void *bytes = heap_alloc(&module->heap, type->size);
    node *var =
        bytes && read_term(&module->heap, t, type, bytes) ? literal(m->f, type, bytes) : NULL;
    heap_free(&module->heap, bytes);
    return var;
}

bool check_replacement_of(const matcher *m, const node *var)
{
    stil_func *f = m->f;
    const stil_rewrite_desc *desc = m->rule->desc;
    if (var && var->type == m->root->type)
        return true;
    if (!f->diagnostics.count)
        report(blame_inner(m->root), "the rule %s does not give a value of type %s here",
               desc->name, type_of(f, m->root)->name);
    stil_note(f, rule_position(f->symbol.module, desc), "in the replacement of the rule %s",
              desc->name);
    return false;
}
