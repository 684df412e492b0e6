/* rewrite.c - applies an IL's rewrite rules.
 *
 * A pattern looks only at definitions that dominate the assignment in hand.  So one walk in tree
 * order finds every match, if it also visits each replacement.  A limit on the number of rewrites,
 * the *fuel*, stops rules that would undo each other for ever.
 */
#include "passes/rewrite/rewrite.h"

#include "builders/ssa/redundant_phis.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/evaluation/fold.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "il/types/lanes.h"
#include "passes/rewrite/expansions.h"
#include "passes/rewrite/lanes.h"
#include "passes/rewrite/match.h"
#include "passes/stock.h"

/* Rewrites that each assignment may begin; and those, for each node, that all may draw on. */
enum { OWN_FUEL = 32, SHARED_FUEL = 4 };

typedef struct {
    stil_func *f;
    size_t own_fuel, shared_fuel;
    bool has_reduced; /* some value has turned out to be a literal, or one that was there already */
    expansions expansions;
} rewriter;

/* ---- Replacing ---- */

/* The literal that an assignment comes to, if its operands are all literals. */
static node *folded(stil_func *f, const node *a)
{
    node *args[MAX_TERMS], *value = NULL;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (i == MAX_TERMS || !(args[i] = operand(f, a, i)) || args[i]->kind != NODE_LITERAL)
            return NULL;
    return fold_op(f, a, args, &value) ? value : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static node *build(matcher *m)
{
    const term *t = m->at++;
    if (t->form != TERM_OP)
        return var_of_term(m, t, NULL);
    stil_func *f = m->f;
    stil_attr attrs[STIL_FIELDS_MAX];
    stil_var *operands[MAX_TERMS];
    for (unsigned i = 0; i < il_of(f)->ops[t->index]->num_attrs; i++)
        attrs[i] = attr_of_term(m, m->at++);
    for (unsigned i = 0; i < t->num_operands; i++)
        if (!(operands[i] = (stil_var *)build(m)))
            return NULL;
    const stil_type *type = t == m->rule->replacement ? type_for_replacement(m) : NULL;
    stil_rhs rhs = {STIL_RHS_OP, t->index, attrs, operands, t->num_operands, .result_types = &type};
    node *a = insert_assign(f, block_at(f, m->root->parent), m->root, &rhs);
    node *value = a && a->type ? folded(f, a) : NULL;
    if (value)
        erase_assign(f, a);
    else if (a)
        set_notes(a, (notes){NULL, notes_of(m->root).annotations});
    return value ? value : a;
}

/* NULL after a diagnostic, which points at the assignment and at the rule. */
static node *build_replacement(matcher *m)
{
    stil_func *f = m->f;
    const stil_pos origin = f->origin;
    f->origin = position_of(m->root);
    m->at = m->rule->replacement;
    node *var = build(m);
    if (var && m->root->is_lanewise && var->type != m->root->type)
        var = in_every_lane(f, m->root, var);
    f->origin = origin;
    return check_replacement_of(m, var) ? var : NULL;
}

static void replace(rewriter *w, node *a, node *var)
{
    w->has_reduced |= var->kind != NODE_OP || var->uses;
    replace_result(w->f, a, 0, var);
    erase_assign(w->f, a);
}

static bool apply(rewriter *w, const rewrite *rule, node *a)
{
    stil_func *f = w->f;
    matcher m; /* large, and set as it is needed */
    m.f = f;
    m.rule = rule;
    m.root = a;
    if (rule->has_bodies || !match_rule(&m) ||
        (a->is_lanewise && !suits_lanes(il_of(f), rule->replacement)))
        return false;
    node *var = build_replacement(&m);
    if (!var)
        return false;
    if (rule->expands) {
        note_expansion(&w->expansions, f, rule, a, var);
        return w->has_reduced = true;
    }
    replace(w, a, var);
    for (unsigned i = 1; i < m.num_matched; i++) {
        node *part = m.matched[i];
        if (!part->erased && !part->uses && !(traits_of(f, part) & STIL_MAY_TRAP))
            erase_assign(f, part);
    }
    size_t *fuel = w->own_fuel ? &w->own_fuel : &w->shared_fuel;
    *fuel -= *fuel > 0;
    return true;
}

bool apply_rewrite(stil_func *f, const rewrite *rule, node *a)
{
    rewriter w = {.f = f};
    const bool has_applied = apply(&w, rule, a);
    end_expansions(&w.expansions, f);
    return has_applied;
}

/* ---- The pass ---- */

static inline unsigned class_of(const node *var)
{
    if (var->kind == NODE_LITERAL)
        return var->type <= STIL_TYPE_PTR ? literal_class(var->bits) : CLASS_LITERAL;
    return var->kind == NODE_OP ? op_class(var->op) : CLASS_OTHER;
}

/* Whether `var` is one of the first two operands of an operation. */
static inline bool leads_into(const stil_func *f, const node *var, const node *other)
{
    const uint32_t count = other->kind == NODE_OP ? num_operands(other) : 0;
    return count && (operand(f, other, 0) == var || operand(f, other, count > 1) == var);
}

static bool apply_first(rewriter *w, const rewrite *r, uint32_t candidates, node *a)
{
    const bool has_fuel = w->own_fuel || w->shared_fuel;
    for (uint32_t bit = 1; r; r = r->next, bit = next_rule_bit(bit))
        if ((candidates & bit) && (has_fuel || r->expands) && apply(w, r, a))
            return true;
    return false;
}

/* Folding needs no fuel, and lets the rules that follow see a literal. */
static inline bool improve(rewriter *w, node *a)
{
    stil_func *f = w->f;
    if (a->kind != NODE_OP || !a->type || a->retired)
        return false;
    if (a->is_lanewise)
        w->has_reduced |= use_scalar_literals(f, a);
    uint32_t count = num_operands(a);
    const node *x = count ? var_in(f, operands_of(a)) : a;
    const node *y = count > 1 ? var_in(f, operands_of(a) + 1) : x;
    unsigned first = class_of(x), second = class_of(y);
    node *value =
        !count || (first > second ? first : second) <= CLASS_LITERAL ? folded(f, a) : NULL;
    if (value || (w->expansions.expanded.count && (value = known_value(&w->expansions, f, a)))) {
        replace(w, a, value);
        return true;
    }
    const rewrite_set *set = rewrites_for(f->symbol.module, a->op);
    uint32_t candidates = set->accepting[0][first] & set->accepting[1][second];
    uint32_t swapped = set->accepting[0][second] & set->accepting[1][first];
    candidates |= op_facts_of(f, a).traits & STIL_COMMUTATIVE ? swapped : 0;
    if ((candidates & set->repeating) && x != y && !leads_into(f, x, y) && !leads_into(f, y, x))
        candidates &= ~set->repeating;
    return candidates && apply_first(w, set->first, candidates, a);
}

/* The first of the assignments from `first_new` on that stand directly before `next`, or last in
 * the block; with none, `next`. */
static node *start_of_replacement(const stil_func *f, const block *b, node *next, ref first_new)
{
    node *before = next ? prev_of(f, next) : list_last(f, b->node.first);
    for (; before && ref_of(before) >= first_new; before = prev_of(f, before))
        next = before;
    return next;
}

static bool run(stil_func *f, void *second_round)
{
    const ref first_new = f->next_ref;
    rewriter w = {f, .shared_fuel = (size_t)first_new * SHARED_FUEL + 1000};
    bool changed = false;
    EACH_BLOCK (b, f) {
        for (node *a = node_or_null(f, b->node.first); a && is_func_ok(f);) {
            w.own_fuel = ref_of(a) < first_new ? OWN_FUEL : w.own_fuel;
            node *next = next_of(f, a);
            ref mark = f->next_ref;
            if (improve(&w, a)) {
                next = start_of_replacement(f, b, a->erased ? next : a, mark);
                changed = true;
            } else if (w.expansions.expanded.count) {
                note_finished(&w.expansions, f, a);
            }
            a = next;
        }
    }
    end_expansions(&w.expansions, f);
    if (w.has_reduced && is_func_ok(f))
        remove_all_redundant_phis(f);
    ask_for_second_round(second_round, w.has_reduced);
    return changed;
}

const stil_pass rewrite_pass = {.name = "rewrite",
                                .summary = "apply the identities that the tables state",
                                .invalidates = CHANGES_CODE,
                                .run_func = run,
                                .concurrent = true};
