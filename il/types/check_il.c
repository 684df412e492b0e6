/* check_il.c - checking descriptors, which may have been made by hand, before a module uses them.
 */
#include "il/types/check_il.h"

#include <string.h>

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/syntax/read_value.h"
#include "il/syntax/spell_value.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"
#include "il/types/roles.h"

static bool is_scalar_field(stil_field field)
{
    return field.kind >= STIL_TYPE_BOOL && field.kind <= STIL_TYPE_PTR;
}

static bool has_plain_signature(const stil_op_desc *op)
{
    return op->num_operands - 1 < 2 && op->num_results <= 1 && !op->num_attrs &&
           (!op->num_results || is_scalar_field(op->results[0])) &&
           is_scalar_field(op->operands[0]) && is_scalar_field(op->operands[op->num_operands - 1]);
}

static op_facts study_op(const stil_op_desc *op)
{
    op_facts facts = {0};
    bool is_plain = has_plain_signature(op);
    stil_traits own = op->traits, implied = 0;
    for (const stil_clause *c = op->clauses; c && c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind == STIL_CLAUSE_TRAP_IF)
            own |= STIL_MAY_TRAP;
        else if (c->kind == STIL_CLAUSE_ACCESS)
            implied |= c->number;
        else if (c->kind == STIL_CLAUSE_ROLE)
            facts.role = (uint8_t)c->number;
        else if (c->kind == STIL_CLAUSE_PASSES)
            facts.brings_passes = true;
        else if (c->kind == STIL_CLAUSE_RULE)
            is_plain = false;
    }
    if (is_plain) {
        facts.arity = (uint8_t)op->num_operands;
        facts.first = (uint8_t)op->operands[0].kind;
        facts.last = (uint8_t)op->operands[op->num_operands - 1].kind;
        facts.result = (uint8_t)(op->num_results ? op->results[0].kind : 0);
    }
    facts.num_bodies = (op->num_attrs - plain_attr_fields(op).count) & 31;
    own |= facts.num_bodies ? STIL_EFFECTS : 0;
    facts.traits = (uint8_t)(own | implied);
    facts.only_faults = implied & ~own & STIL_MAY_TRAP;
    return facts;
}

bool study_ops(stil_module *m)
{
    op_facts *all = heap_zeroed(&m->heap, m->il->num_ops, sizeof *all);
    role_table *roles = heap_zeroed(&m->heap, 1, sizeof *roles);
    /* Backwards, so that of two operators with one role, the first is taken. */
    for (size_t i = m->il->num_ops; all && roles && i-- > 0;) {
        const stil_op_desc *op = m->il->ops[i];
        all[i] = study_op(op);
        m->has_body_ops |= all[i].num_bodies != 0;
        if (all[i].role && op->num_operands)
            roles->at[all[i].role][op->operands[0].kind] = (uint16_t)(i + 1);
    }
    m->ops = all;
    m->roles = roles;
    m->rewrites = heap_zeroed(&m->heap, m->il->num_ops, sizeof *m->rewrites);
    return all && roles && m->rewrites;
}

static bool is_among(span word, const char *const *words)
{
    while (*words && !(word.length && **words == *word.at && span_is(word, *words)))
        words++;
    return *words;
}

bool is_literal_word(span word)
{
    return is_among(word,
                    (const char *const[]){"true", "false", "null", "inf", "nan", "bytes", NULL});
}

bool is_reserved_word(span word)
{
    return is_literal_word(word) ||
           is_among(word, (const char *const[]){"not", "at", "func", "method", "tuple", NULL});
}

static bool is_word(const char *name)
{
    if (!name || !*name || is_digit(*name) || *name == '.')
        return false;
    while (is_ascii_name_char(*name))
        name++;
    return !*name || !name[plain_length(span_of(name))];
}

static bool are_attrs(const stil_field *fields, size_t count)
{
    if (count > STIL_FIELDS_MAX || (count && !fields))
        return false;
    for (size_t i = 0; i < count; i++)
        if (fields[i].kind > STIL_ATTR_SYMBOLS || !fields[i].name)
            return false;
    return true;
}

static inline bool are_types(const stil_il *il, const stil_field *fields, size_t count,
                             bool variadic)
{
    if (count > STIL_FIELDS_MAX || (count && !fields))
        return false;
    for (size_t i = 0; i < count; i++) {
        stil_type_kind kind = fields[i].kind;
        bool known = kind <= STIL_TYPE_METHOD ||
                     (kind >= STIL_TYPE_DECLARED && kind - STIL_TYPE_DECLARED < il->num_types) ||
                     (kind == STIL_TYPE_MANY && variadic && i + 1 == count);
        if (!known)
            return false;
    }
    return true;
}

static bool is_test(const stil_op_desc *op)
{
    return op && op->num_results == 1 && op->results && op->results[0].kind == STIL_TYPE_BOOL &&
           op->num_attrs == 0 && op->operands;
}

static bool are_opposable(const stil_op_desc *a, const stil_op_desc *b)
{
    bool alike = is_test(a) && is_test(b) && a->num_operands == b->num_operands;
    for (size_t i = 0; alike && i < a->num_operands; i++)
        alike = a->operands[i].kind == b->operands[i].kind;
    return alike;
}

static bool can_default_to(const stil_il *il, const stil_type_desc *type, stil_type_kind kind)
{
    size_t index = (size_t)kind - STIL_TYPE_DECLARED;
    const stil_type_desc *form = index < il->num_types ? il->types[index] : NULL;
    return form && form->size == type->size && form->alignment == type->alignment &&
           !stil_find_clause(form->clauses, STIL_CLAUSE_FORM);
}

static const stil_op_desc *op_named_by(const stil_il *il, const stil_clause *clause)
{
    return clause->number < il->num_ops ? il->ops[clause->number] : NULL;
}

/* These say what is wrong with a descriptor, or return NULL. */

static const char *op_fault(const stil_il *il, const stil_op_desc *op)
{
    if (!op || !is_word(op->name))
        return "needs a name that is a word";
    if (!are_types(il, op->operands, op->num_operands, true))
        return "has a bad operand; only the last can be `many`";
    if (!are_types(il, op->results, op->num_results, false))
        return "has a bad result";
    if (op->num_attrs > STIL_FIELDS_MAX || (op->num_attrs && !op->attrs) ||
        !are_attrs(op->attrs, plain_attr_fields(op).count))
        return "has a bad attribute; only the last ones can be bodies";
    for (const stil_clause *c = op->clauses; c && c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind == STIL_CLAUSE_OPPOSITE && !are_opposable(op, op_named_by(il, c)))
            return "and its opposite must both be tests of the same operands";
        if (c->kind == STIL_CLAUSE_FORM && !same_arity(op, op_named_by(il, c)))
            return "and its forms must have as many results, operands and attributes";
        if (c->kind == STIL_CLAUSE_ROLE && !fits_role(op, c->number))
            return "lacks the signature of the stock operators that have its role";
    }
    if ((op->traits & STIL_COMMUTATIVE) &&
        (op->num_operands < 2 || op->operands[0].kind != op->operands[1].kind))
        return "is commutative, but does not start with two operands of one type";
    return NULL;
}

static const char *type_fault(const stil_il *il, size_t index)
{
    const stil_type_desc *type = il->types[index];
    if (!type || !is_word(type->name))
        return "needs a name that is a word";
    span name = span_of(type->name);
    if (is_reserved_word(name) || find_scalar_type(name) || find_same_type(il, type) != (int)index)
        return "has a name that is taken";
    if (type->size > MAX_VALUE_SIZE || !is_alignment(type->alignment) || type->alignment > 16 ||
        type->size % type->alignment != 0)
        return "needs a size of up to 16 MiB that is a multiple of an alignment of up to 16";
    const stil_clause *form = stil_find_clause(type->clauses, STIL_CLAUSE_FORM);
    if (form && !can_default_to(il, type, form->number))
        return "needs as its default a specialised type of the same size";
    return NULL;
}

static bool begins_as_parent(const stil_il *il)
{
    const stil_il *parent = il->parent;
    for (size_t i = 0; i < parent->num_types; i++)
        if (i == il->num_types || find_same_type(parent, il->types[i]) != (int)i)
            return false;
    return !parent->parent && parent->num_ops <= il->num_ops &&
           (!parent->num_ops ||
            memcmp(il->ops, parent->ops, parent->num_ops * sizeof *il->ops) == 0);
}

bool check_il(stil_module *m, const stil_il *il)
{
    blame where = blame_module(m);
    if (!il)
        return report_poison(where, "the IL of a module");
    if (il->version < 1 || il->version > STIL_IL_VERSION)
        return report(where, "an IL has descriptors of version %u, and this library knows 1 to %d",
                      il->version, STIL_IL_VERSION);
    if (!is_word(il->name))
        return report(where, "an IL needs a name that is a word");
    if (il->num_ops > UINT16_MAX || (il->num_ops && !il->ops) || (il->num_types && !il->types) ||
        (il->num_items && !il->items) || (il->num_rewrites && !il->rewrites))
        return report(where, "the IL %s lacks a list, or has more than %d operators", il->name,
                      UINT16_MAX);
    for (size_t i = 0; i < il->num_types; i++) {
        const char *fault = type_fault(il, i);
        if (fault)
            return report(where, "type %zu (%s) of the IL %s %s", i,
                          il->types[i] && il->types[i]->name ? il->types[i]->name : "?", il->name,
                          fault);
    }
    if (il->parent && !begins_as_parent(il))
        return report(where, "the IL %s was built on another version of %s; compile it again",
                      il->name, il->parent->name);
    for (size_t i = 0; i < il->num_ops; i++) {
        const char *fault = op_fault(il, il->ops[i]);
        if (fault)
            return report(where, "operator %zu (%s) of the IL %s %s", i,
                          il->ops[i] && il->ops[i]->name ? il->ops[i]->name : "?", il->name, fault);
    }
    for (size_t i = 0; i < il->num_items; i++) {
        const stil_item_desc *item = il->items[i];
        if (!item || !is_word(item->name) || !are_attrs(item->attrs, item->num_attrs))
            return report(where, "item %zu of the IL %s has a bad name or attribute", i, il->name);
    }
    return true;
}
