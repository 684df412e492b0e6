/* pattern_index.c - finding the rules that may apply to an operation. */
#include <string.h>

#include "il/syntax/patterns.h"

/* Looks only at the first word of each pattern, which spares parsing the rules of operators that
 * the module never uses. */
static const uint16_t *find_heads(stil_module *m)
{
    const size_t count = m->il->num_rewrites + (m->il->parent ? m->il->parent->num_rewrites : 0);
    uint16_t *heads = heap_zeroed(&m->heap, count + 1, sizeof *heads), *next = heads;
    for (const stil_il *il = m->il; heads && il; il = il->parent) {
        for (size_t i = il->num_rewrites; i-- > 0;) {
            const stil_rewrite_desc *desc = il->rewrites[i];
            const char *text = desc && desc->pattern ? skip_spaces(desc->pattern) : NULL;
            const int opcode =
                text ? op_in_rule(m, desc, (span){text, strcspn(text, "( \t\n")}) : -1;
            *next++ = (uint16_t)opcode;
        }
    }
    return heads;
}

static const rewrite *gather(stil_module *m, uint16_t opcode)
{
    const uint16_t *head = m->rule_heads ? m->rule_heads : (m->rule_heads = find_heads(m));
    const rewrite *first = NULL;
    for (const stil_il *il = m->il; head && il; il = il->parent) {
        for (size_t i = il->num_rewrites; i-- > 0;) {
            rewrite *r = *head++ == opcode ? parse_rewrite(m, il->rewrites[i]) : NULL;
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

/* Sets the rule's bit for each class that the term can match, or in `always` for all of them. */
static void note_classes(const rewrite *r, const term *t, uint32_t bit, uint32_t *by_class,
                         uint32_t *always)
{
    if (!t || (t->form == TERM_VARIABLE && !r->variables[t->index].constant))
        *always |= bit;
    else if (t->form == TERM_OP)
        by_class[op_class(t->index)] |= bit;
    else if (t->form == TERM_LITERAL && stil_scalar_type(t->kind))
        by_class[literal_class((uint64_t)t->value.integer)] |= bit;
    else
        for (unsigned class = 0; class <= CLASS_LITERAL; class ++)
            by_class[class] |= bit;
}

static bool is_same_variable(const rewrite *r, const term *a, const term *b)
{
    return a->form == TERM_VARIABLE && b->form == TERM_VARIABLE && a->index == b->index &&
           !r->variables[a->index].constant;
}

static bool is_repeated_in(const stil_il *il, const rewrite *r, const term *t, const term *other)
{
    if (other->form != TERM_OP || !other->num_operands)
        return is_same_variable(r, t, other);
    const term *first = past_attrs(il, other);
    return is_same_variable(r, t, first) ||
           (other->num_operands > 1 && is_same_variable(r, t, past_term(il, first)));
}

static void classify_rules(const stil_il *il, rewrite_set *set)
{
    uint32_t bit = 1, always[2] = {0};
    for (const rewrite *r = set->first; r; r = r->next, bit = next_rule_bit(bit)) {
        if (r->has_bodies)
            continue;
        const unsigned count = r->pattern->num_operands;
        const term *x = count ? past_attrs(il, r->pattern) : NULL;
        const term *y = count > 1 ? past_term(il, x) : NULL;
        note_classes(r, x, bit, set->accepting[0], &always[0]);
        note_classes(r, y, bit, set->accepting[1], &always[1]);
        const bool has_own_bit = next_rule_bit(bit) != bit;
        if (y && has_own_bit && (is_repeated_in(il, r, x, y) || is_repeated_in(il, r, y, x)))
            set->repeating |= bit;
    }
    for (unsigned class = 0; set->first && class < NUM_CLASSES; class ++) {
        set->accepting[0][class] |= always[0];
        set->accepting[1][class] |= always[1];
    }
}

const rewrite_set *gather_rewrites(stil_module *m, uint16_t opcode)
{
    static const rewrite_set none;
    /* With one thread at a time, a faulty rule is reported once. */
    pthread_mutex_lock(&m->rewrites_lock);
    if (!m->rewrites[opcode]) {
        rewrite_set set = {.first = gather(m, opcode)};
        classify_rules(m->il, &set);
        const rewrite_set *kept = set.first ? (void *)module_copy(m, &set, sizeof set) : NULL;
        m->rewrites[opcode] = kept ? kept : &none;
    }
    pthread_mutex_unlock(&m->rewrites_lock);
    return m->rewrites[opcode];
}
