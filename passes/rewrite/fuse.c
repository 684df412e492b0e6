/* fuse.c - applies the rewrite rules that have bodies in them.
 *
 * They add functions to the module, so they cannot be among those that threads apply at once.  A
 * new body calls the old ones, and the inliner does the rest.
 */
#include "builders/captures.h"
#include "il/analysis/effects.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/handle.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/rewrite/match.h"
#include "passes/stock.h"

/* ---- Whether the bodies can move ---- */

static bool is_moved(const matcher *m, const node *op)
{
    for (unsigned i = 0; i < m->rule->num_variables; i++) {
        const rule_variable *v = &m->rule->variables[i];
        if (v->is_attr && v->kind == STIL_ATTR_BODY && v->is_used && m->bound[i].var == op)
            return true;
    }
    return false;
}

/* What is said of an operation must not get lost. */
static bool has_annotations_of(const node *root, const node *op)
{
    const annotations *list = notes_of(op).annotations;
    for (size_t i = 0; list && i < list->count; i++) {
        const char *same = annotation_of(root, list->at[i].key);
        if (!same || strcmp(same, list->at[i].value) != 0 || strcmp(list->at[i].key, "stored") == 0)
            return false;
    }
    return true;
}

/* Its body is to run where the root stands, and only there. */
static bool can_move(const stil_func *f, const node *op, const node *root)
{
    enum { FARTHEST = 1000 };
    const stil_traits effects = effects_of(f, op) & STIL_EFFECTS;
    if (op->uses != 1 || op->parent != root->parent || (effects & STIL_WRITES) ||
        !has_annotations_of(root, op))
        return false;
    for (int steps = 0; effects && op != root; steps++)
        if (steps == FARTHEST || (effects_of(f, op = next_of(f, op)) & STIL_WRITES))
            return false;
    return true;
}

static bool can_fuse(const matcher *m)
{
    bool moves = false, is_single = true;
    for (unsigned i = 1; i < m->num_matched; i++) {
        is_single &= m->matched[i]->uses == 1;
        if (is_moved(m, m->matched[i]) && !(moves = can_move(m->f, m->matched[i], m->root)))
            return false;
    }
    return !moves || is_single;
}

/* ---- The replacement ---- */

static void add_captures(const matcher *m, unsigned variable, handle_vec *operands)
{
    const node *op = m->bound[variable].var;
    const stil_func *body = m->bound[variable].attr.symbol;
    for (uint32_t i = 0; i < body->num_captures; i++)
        vec_push(heap_of(m->f), operands,
                 (stil_var *)operand(m->f, op, m->bound[variable].first_capture + i));
}

/* NOLINTBEGIN(misc-no-recursion): a side has at most MAX_TERMS */

static stil_var *build(matcher *m, stil_builder *b, const stil_type *beside);

static stil_func *build_body(matcher *m, stil_builder *b)
{
    const term *t = m->at++, *params = m->at;
    const stil_type *types[MAX_TERMS];
    for (unsigned i = 0; i < t->num_operands; i++) {
        const rule_variable *v = &m->rule->variables[params[i].index];
        const stil_types taken = stil_body_params(m->bound[v->passed_to].attr.symbol);
        if (v->passed_as >= taken.count)
            return NULL;
        types[i] = taken.items[v->passed_as];
    }
    stil_builder *inner = stil_begin_body(b, types, t->num_operands);
    for (unsigned i = 0; i < t->num_operands; i++) {
        stil_var *param = stil_param(stil_builder_func(inner), i);
        const span name = m->rule->variables[params[i].index].name;
        stil_set_name(param, module_copy(m->f->symbol.module, name.at, name.length));
        m->bound[params[i].index].var = (node *)param;
    }
    m->at += t->num_operands;
    stil_return(inner, build(m, inner, NULL));
    return stil_end_body(inner);
}

static stil_var *build_choice(matcher *m, stil_builder *b)
{
    stil_if(b, build(m, b, STIL_BOOL));
    stil_var *first = build(m, b, NULL);
    stil_local *chosen = stil_declare(b, NULL, first);
    stil_else(b);
    stil_set(b, chosen, build(m, b, stil_type_of(first)));
    stil_end(b);
    return stil_get(b, chosen);
}

static void build_operands(matcher *m, stil_builder *b, const term *t, handle_vec *operands)
{
    stil_var *last = NULL;
    for (unsigned i = 0; i < t->num_operands; i++) {
        last = build(m, b, stil_type_of(last));
        vec_push(heap_of(m->f), operands, last);
    }
}

static stil_assign *build_op(matcher *m, stil_builder *b, const term *t, handle_vec *operands)
{
    const stil_op_desc *op = il_of(m->f)->ops[t->index];
    stil_attr attrs[STIL_FIELDS_MAX];
    handle_vec captures = {0};
    for (unsigned i = 0; i < op->num_attrs; i++) {
        if (m->at->form == TERM_BODY) {
            attrs[i].symbol = build_body(m, b);
            take_captures(stil_builder_func(b), attrs[i].symbol, &captures);
            continue;
        }
        if (op->attrs[i].kind == STIL_ATTR_BODY)
            add_captures(m, m->at->index, &captures);
        attrs[i] = attr_of_term(m, m->at++);
    }
    build_operands(m, b, t, operands);
    const stil_type *type = t == m->rule->replacement ? type_of(m->f, m->root) : NULL;
    const stil_rhs rhs = {STIL_RHS_OP,  t->index,        attrs,
                          operands->at, operands->count, .result_types = &type};
    stil_assign *made = stil_emit_rhs(b, &rhs, captures.at, captures.count);
    vec_free(heap_of(m->f), &captures);
    if (made && stil_builder_func(b) == m->f)
        set_notes(assign_node(made), (notes){NULL, notes_of(m->root).annotations});
    return made;
}

/* A literal that nothing else gives a type has that of the term `beside` it. */
static stil_var *build(matcher *m, stil_builder *b, const stil_type *beside)
{
    const term *t = m->at++;
    if (t->form == TERM_VARIABLE || t->form == TERM_LITERAL)
        return (stil_var *)var_of_term(m, t, beside);
    if (t->form == TERM_CHOICE)
        return build_choice(m, b);
    handle_vec operands = {0};
    const stil_assign *made = NULL;
    if (t->form == TERM_OP) {
        made = build_op(m, b, t, &operands);
    } else {
        build_operands(m, b, t, &operands);
        add_captures(m, t->index, &operands);
        made = stil_call(b, m->bound[t->index].attr.symbol, operands.at, operands.count);
    }
    vec_free(heap_of(m->f), &operands);
    return stil_result(made, 0);
}

/* NOLINTEND(misc-no-recursion) */

static bool apply(stil_func *f, const rewrite *rule, node *a)
{
    matcher m = {.f = f, .rule = rule, .root = a};
    if (!match_rule(&m) || !can_fuse(&m))
        return false;
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_before(cursor, assign_handle(a));
    stil_at(cursor, position_of(a));
    m.at = rule->replacement;
    node *var = var_node(build(&m, cursor, NULL));
    stil_finish(cursor);
    if (!check_replacement_of(&m, var))
        return false;
    replace_result(f, a, 0, var);
    erase_assign(f, a);
    for (unsigned i = 1; i < m.num_matched; i++) {
        node *part = m.matched[i];
        if (!part->erased && !part->uses && (is_moved(&m, part) || is_removable(f, part)))
            erase_assign(f, part);
    }
    return true;
}

/* ---- The pass ---- */

static bool fuse_in(stil_func *f, size_t *fuel)
{
    bool changed = false;
    EACH_BLOCK (b, f) {
        for (node *a = node_or_null(f, b->node.first), *next; a && *fuel; a = next) {
            next = next_of(f, a);
            const rewrite *r = a->kind == NODE_OP && a->type && !a->is_lanewise && !a->retired
                                   ? rewrites_for(f->symbol.module, a->op)->first
                                   : NULL;
            while (r && stil_ok(f->symbol.module) && !(r->has_bodies && apply(f, r, a)))
                r = r->next;
            if (!stil_ok(f->symbol.module))
                return changed;
            *fuel -= r != NULL;
            changed |= r != NULL;
            /* The end of the replacement may match in its turn. */
            if (r && (a = next ? prev_of(f, next) : list_last(f, b->node.first)))
                next = a;
        }
    }
    return changed;
}

static bool run(stil_module *m, void *user)
{
    enum { FUEL_PER_NODE = 4, MOST_ROUNDS = 8 };
    (void)user;
    size_t fuel = 100;
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        fuel += (size_t)f->next_ref * FUEL_PER_NODE;
    find_effects(m);
    m->effects_are_in_use = true;
    bool changed = false;
    /* A rule may free an earlier operation of its second use. */
    for (stil_func *f = stil_first_func(m); f && stil_ok(m); f = stil_next_func(f))
        for (int round = 0; round < MOST_ROUNDS && fuse_in(f, &fuel); round++)
            changed = true;
    m->effects_are_in_use = false;
    return changed;
}

const stil_pass fuse_pass = {.name = "fuse",
                             .summary = "apply the rules that take bodies apart",
                             .invalidates = STIL_ALL_ANALYSES,
                             .run_module = run};
