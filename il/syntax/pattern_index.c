/* pattern_index.c - finding the rules that may apply to an operation. */
#include <string.h>

#include "il/syntax/patterns.h"

/* Whether the first word of the pattern is this name, with or without a qualifier.  That spares
 * parsing the rules of other operators. */
static bool begins_with(const stil_rewrite_desc *desc, const char *name)
{
    const char *text = desc && desc->pattern ? skip_spaces(desc->pattern) : "";
    if ((text[0] != name[0] || (name[0] && name[1] && text[1] != name[1])) && !strchr(text, '.'))
        return false;
    const size_t end = strcspn(text, "( \t\n"), length = strlen(name);
    return (end == length || (end > length && text[end - length - 1] == '.')) &&
           memcmp(text + end - length, name, length) == 0;
}

static const rewrite *gather(stil_module *m, uint16_t opcode)
{
    const char *name = m->il->ops[opcode]->name;
    const rewrite *first = NULL;
    for (const stil_il *il = m->il; il; il = il->parent) {
        for (size_t i = il->num_rewrites; i-- > 0;) {
            rewrite *r =
                begins_with(il->rewrites[i], name) ? parse_rewrite(m, il->rewrites[i]) : NULL;
            if (r && r->pattern->index == opcode) {
                r->next = first;
                first = r;
            }
        }
    }
    return first;
}

/* The first operand of the operator at `t`. */
static const term *past_attrs(const stil_il *il, const term *t)
{
    return t + 1 + il->ops[t->index]->num_attrs;
}

static const term *past_term(const stil_il *il, const term *t)
{
    for (size_t left = 1; left > 0; left--) {
        left += t->form == TERM_OP ? t->num_operands : 0;
        t = t->form == TERM_OP ? past_attrs(il, t) : t + 1;
    }
    return t;
}

static bool accepts(const rewrite *r, const term *t, unsigned class)
{
    if (t->form == TERM_OP)
        return class == op_class(t->index);
    if (t->form == TERM_LITERAL && stil_scalar_type(t->kind))
        return class == literal_class((uint64_t)t->value.integer);
    return class <= CLASS_LITERAL || (t->form == TERM_VARIABLE && !r->variables[t->index].constant);
}

static void add_rule(const stil_il *il, rewrite_set *set, const rewrite *r, uint32_t bit)
{
    unsigned count = r->pattern->num_operands;
    const term *x = past_attrs(il, r->pattern), *y = count > 1 ? past_term(il, x) : NULL;
    for (unsigned class = 0; class < NUM_CLASSES; class ++) {
        set->accepting[0][class] |= !count || accepts(r, x, class) ? bit : 0;
        set->accepting[1][class] |= !y || accepts(r, y, class) ? bit : 0;
    }
}

const rewrite_set *gather_rewrites(stil_module *m, uint16_t opcode)
{
    static const rewrite_set none;
    /* With one thread at a time, a faulty rule is reported once. */
    pthread_mutex_lock(&m->rewrites_lock);
    if (!m->rewrites[opcode]) {
        rewrite_set set = {.first = gather(m, opcode)};
        uint32_t bit = 1;
        for (const rewrite *r = set.first; r; r = r->next, bit = next_rule_bit(bit))
            if (!r->has_bodies)
                add_rule(m->il, &set, r, bit);
        const rewrite_set *kept = set.first ? (void *)module_copy(m, &set, sizeof set) : NULL;
        m->rewrites[opcode] = kept ? kept : &none;
    }
    pthread_mutex_unlock(&m->rewrites_lock);
    return m->rewrites[opcode];
}
