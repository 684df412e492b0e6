/* walk.c - a walk that replaces some vars by their pieces, in phis and wherever values are moved.
 */
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/tree.h"
#include "targets/vectors/fitter.h"

static fitted_var *record_of(fitter *t, const node *var)
{
    const bool has_room =
        var && (ref_of(var) < t->vars.count || vec_resize(heap_of(t->f), &t->vars, t->f->next_ref));
    return has_room ? &t->vars.at[ref_of(var)] : NULL;
}

void add_piece(fitter *t, const node *var, const node *piece)
{
    fitted_var *own = piece ? record_of(t, var) : NULL;
    if (!own || !vec_push(heap_of(t->f), &t->pieces, ref_of(piece)))
        return;
    own->first = t->pieces.count - ++own->count;
    note_link(var, LINK_MADE_FROM_IF_NEW, piece);
}

node *make_final(fitter *t, node *a)
{
    fitted_var *own = record_of(t, a);
    if (own)
        own->is_final = true;
    return own ? a : NULL;
}

bool replace_by(const fitter *t, node *a, node *value)
{
    if (value)
        replace_result(t->f, a, 0, value);
    return true;
}

/* ---- Phis ---- */

static void begin_phi(fitter *t, const fitting_walk *way, block *b, node *phi)
{
    vec_push(heap_of(t->f), &t->phis, ref_of(phi));
    for (uint32_t first = 0; first < count_lanes(t->f, phi) && is_func_ok(t->f);) {
        const stil_type *type = way->type_of_piece(t, phi, first);
        add_piece(t, phi, type ? insert_phi(t->f, b, type, phi) : NULL);
        first += type ? type->num_lanes : 0;
    }
}

static void complete_phi(fitter *t, const fitting_walk *way, const node *phi)
{
    stil_func *f = t->f;
    const block *b = block_at(f, phi->parent);
    for (uint32_t slot = 0; slot < b->num_preds; slot++) {
        const spot at = {f, block_at(f, preds_of(b)[slot]), NULL, phi};
        for (uint32_t i = 0, first = 0; i < num_pieces(t, phi) && is_func_ok(f); i++) {
            node *piece = piece_at(t, phi, i);
            set_operand(f, piece, slot,
                        way->piece_of(t, at, operand(f, phi, slot), first, type_of(f, piece)));
            first += count_lanes(f, piece);
        }
    }
}

/* ---- What only moves values ---- */

static void pass_wholes(fitter *t, const fitting_walk *way, spot at, node *user)
{
    for (uint32_t i = 0; i < num_operands(user) && is_func_ok(t->f); i++) {
        node *var = operand(t->f, user, i);
        const bool is_whole = !num_pieces(t, var) || t->vars.at[ref_of(var)].is_final;
        node *whole = is_whole ? var : way->put_together(t, at, var);
        if (whole)
            set_operand(t->f, user, i, whole);
    }
}

static void take_whole(fitter *t, const fitting_walk *way, spot at, node *var)
{
    if (way->take_apart && var->uses && way->replaces(t, type_of(t->f, var))) {
        way->take_apart(t, at, var);
        make_final(t, var);
        t->has_changed = true;
    }
}

/* ---- The walk ---- */

static bool is_computed_with(const fitter *t, const node *a)
{
    if (a->kind != NODE_OP || a->op >= t->num_stock_ops)
        return a->kind == NODE_OP && a->is_lanewise;
    return is_vector_operation(a) || (a->op == STOCK_select && is_vector(type_of(t->f, a)));
}

/* Returns the assignment to visit next. */
static node *visit(fitter *t, const fitting_walk *way, block *b, node *a)
{
    stil_func *f = t->f;
    node *const before = prev_of(f, a), *const next = next_of(f, a);
    if (ref_of(a) < t->vars.count && t->vars.at[ref_of(a)].is_final)
        return next;
    if (a->kind == NODE_COPY && is_vector(type_of(f, a))) {
        replace_by(t, a, operand(f, a, 0));
    } else if (!is_computed_with(t, a)) {
        pass_wholes(t, way, spot_before(f, a), a);
        for (uint32_t i = 0; i < num_results(a); i++)
            take_whole(t, way, (spot){f, b, next, a}, result(f, a, i));
        return next;
    } else if (!way->rewrite(t, a)) {
        return next;
    }
    /* Its users have yet to be visited, and look for its pieces. */
    unplace(f, a);
    vec_push(heap_of(f), &t->leftovers, ref_of(a));
    return node_or_null(f, before ? before->next : b->node.first);
}

static void visit_block(fitter *t, const fitting_walk *way, block *b)
{
    stil_func *f = t->f;
    EACH_NODE (phi, f, b->phis)
        if (way->replaces(t, type_of(f, phi)))
            begin_phi(t, way, b, phi);
    node *a = node_or_null(f, b->node.first);
    for (size_t i = 0; b == first_block(f, node_at(f, f->body)) && i < stil_num_params(f); i++)
        take_whole(t, way, (spot){f, b, a, param_at(f, i)}, param_at(f, i));
    while (a && is_func_ok(f))
        a = visit(t, way, b, a);
    pass_wholes(t, way, (spot){f, b, NULL, &b->node}, &b->node);
}

void walk_to_fit(fitter *t, const fitting_walk *way)
{
    stil_func *f = t->f;
    t->vars.count = t->pieces.count = t->phis.count = t->leftovers.count = 0;
    EACH_BLOCK (b, f)
        if (is_func_ok(f))
            visit_block(t, way, b);
    for (uint32_t i = 0; i < t->phis.count && is_func_ok(f); i++)
        complete_phi(t, way, node_at(f, t->phis.at[i]));
    t->has_changed |= t->phis.count || t->leftovers.count;
    while (t->phis.count)
        erase_assign(f, node_at(f, vec_pop(&t->phis)));
    while (t->leftovers.count)
        erase_assign(f, node_at(f, vec_pop(&t->leftovers)));
}
