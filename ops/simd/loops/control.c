/* control.c - makes the statements of a loop's round for all lanes. */
#include "il/literal.h"
#include "il/notes.h"
#include "ops/simd/loops/widener.h"
#include "passes/loops/shape.h"

/* ---- Masks ---- */

static node *no_lanes(const widener *w, bool value)
{
    return splat_to(here(w), STIL_TYPE_BOOL, w->lanes, small_literal(w->f, STIL_TYPE_BOOL, value));
}

static node *as_mask(const widener *w, active_lanes active)
{
    return active.mask ? active.mask : no_lanes(w, true);
}

static active_lanes those_where(const widener *w, active_lanes active, const node *stmt,
                                bool outcome)
{
    node *cond = vector_for(w, cond_of(w->f, stmt), STIL_TYPE_BOOL);
    cond = outcome ? cond : OPERATE(here(w), not_bool, cond);
    return (active_lanes){active.mask ? OPERATE(here(w), and_bool, active.mask, cond) : cond,
                          false};
}

/* ---- Joins ---- */

static node *in_form_of(const widener *w, const node *phi, node *var)
{
    const var_plan *own = plan_of(w->p, phi);
    return own->spread == VARYING && is_lane_kind(own->lane) ? vector_for(w, var, own->lane)
                                                             : scalar_for(w, var);
}

static node *declare_for(const widener *w, const node *var)
{
    const var_plan *own = plan_of(w->p, var);
    const stil_type *type =
        own->spread == VARYING ? vector_type(w->f, own->lane, w->lanes) : type_of(w->f, var);
    return type ? declare_local(w, default_literal(w->f, type), var) : NULL;
}

static void declare_phis(const widener *w, const block *b)
{
    EACH_NODE (phi, w->f, b->phis)
        plan_of(w->p, phi)->local = declare_for(w, phi);
}

/* The first lanes to come to a join need spare no others, unless more may come in a later round of
 * an inner loop. */
static void follow_jump(const widener *w, const block *from, active_lanes active)
{
    const stil_func *f = w->f;
    const block *to = block_at(f, from->jump);
    const node *before = prev_of(f, &to->node);
    var_plan *join = before ? plan_of(w->p, before) : NULL;
    const bool spares = active.mask && (join ? join->control == MASKED &&
                                                   (join->is_written || join->depth != w->depth)
                                             : to == loop_head(f, w->p->loop));
    /* After a plain `if`, its test alone tells which arm a lane has come from. */
    node *test =
        spares && join && before->kind == NODE_IF && !join->is_left_early && !join->is_targeted
            ? vector_for(w, cond_of(f, before), STIL_TYPE_BOOL)
            : NULL;
    EACH_NODE (phi, f, to->phis) {
        node *local = plan_of(w->p, phi)->local;
        node *value = local ? in_form_of(w, phi, operand(f, phi, from->slot)) : NULL;
        if (local && test)
            value = OPERATE(here(w), select, test, local_value(w, local), value);
        else if (local && spares)
            value = OPERATE(here(w), select, active.mask, value, local_value(w, local));
        set_local_value(w, local, value);
    }
    if (join && join->is_left_early) {
        node *so_far = local_value(w, join->local);
        set_local_value(w, join->local, OPERATE(here(w), or_bool, so_far, as_mask(w, active)));
    }
    if (join)
        join->is_written = true;
}

static void widen_block(widener *w, const block *b)
{
    const stil_func *f = w->f;
    EACH_NODE (phi, f, b == loop_head(f, w->p->loop) ? 0 : b->phis) {
        w->origin = phi;
        define_value(w, phi, local_value(w, plan_of(w->p, phi)->local));
    }
    EACH_NODE (a, f, b->node.first) {
        w->origin = a;
        stil_at(w->b, position_of(a));
        widen_assignment(w, a);
    }
    /* The way into a loop, and that out by its test, are made with the loop. */
    if (b->jump && !branch_of(f, b) &&
        !(b->node.next && falls_through(b) && next_of(f, &b->node)->kind == NODE_WHILE))
        follow_jump(w, b, w->active);
}

/* ---- Loops ---- */

static void each_frozen(widener *w, node *loop, bool is_done)
{
    EACH_WALK (at, w->f, loop) {
        for (int are_phis = 0; at.at->kind == NODE_BLOCK && are_phis < 2; are_phis++) {
            EACH_NODE (a, w->f, are_phis ? ((const block *)at.at)->phis : at.at->first) {
                for (uint32_t i = 0; i < num_results(a); i++) {
                    var_plan *own = plan_of(w->p, result(w->f, a, i));
                    if (own->is_frozen && is_done)
                        own->value = local_value(w, own->scalar_local);
                    else if (own->is_frozen && !w->depth)
                        own->scalar_local = declare_for(w, result(w->f, a, i));
                }
            }
        }
    }
}

static void open_inner_loop(widener *w, node *loop)
{
    var_plan *own = plan_of(w->p, loop);
    declare_phis(w, loop_head(w->f, loop));
    follow_jump(w, block_before(w->f, loop), w->active);
    if (own->control == MASKED) {
        each_frozen(w, loop, false);
        own->scalar_local = declare_local(w, as_mask(w, w->active), NULL);
        w->depth++;
    }
    node *made = (node *)stil_while(w->b);
    if (made)
        set_notes(made, notes_of(loop));
    if (own->control == MASKED)
        w->active = (active_lanes){local_value(w, own->scalar_local),
                                   w->active.has_any && !own->is_targeted && !own->is_left_early};
}

static void test_inner_loop(widener *w, const node *loop)
{
    const bool is_masked = plan_of(w->p, loop)->control == MASKED;
    if (loop->arity)
        follow_jump(w, test_block(w->f, loop),
                    is_masked ? those_where(w, w->active, loop, false) : w->active);
    if (is_masked && loop->arity)
        w->active = those_where(w, w->active, loop, true);
    stil_do(w->b, (stil_var *)(is_masked     ? OPERATE(here(w), reduce_or, w->active.mask)
                               : loop->arity ? scalar_for(w, cond_of(w->f, loop))
                                             : small_literal(w->f, STIL_TYPE_BOOL, 1)));
    w->active.has_any = true;
}

/* ---- Statements ---- */

static bool is_made_again(const widener *w, const node *stmt)
{
    return stmt->kind == NODE_WHILE ||
           (stmt->kind == NODE_IF && plan_of(w->p, stmt)->control == KEPT);
}

static void open_statement(widener *w, node *stmt)
{
    var_plan *own = plan_of(w->p, stmt);
    vec_push(heap_of(w->f), &w->around, w->active);
    declare_phis(w, block_at(w->f, stmt->next));
    own->local = own->is_left_early ? declare_local(w, no_lanes(w, false), NULL) : NULL;
    own->is_written = false;
    own->depth = w->depth;
    w->num_open += is_made_again(w, stmt);
    if (stmt->kind == NODE_WHILE)
        open_inner_loop(w, stmt);
    else if (stmt->kind == NODE_IF && own->control == KEPT)
        stil_if(w->b, (stil_var *)scalar_for(w, cond_of(w->f, stmt)));
}

static void open_arm(widener *w, const node *arm)
{
    const node *stmt = parent_of(w->f, arm);
    const control how = (control)plan_of(w->p, stmt)->control;
    if (stmt->kind == NODE_WHILE && !arm->next)
        test_inner_loop(w, stmt);
    else if (stmt->kind == NODE_IF && how == MASKED)
        w->active = those_where(w, vec_top(&w->around), stmt, arm->next);
    else if (stmt->kind == NODE_IF && how == KEPT && !arm->next)
        stil_else(w->b);
}

static void close_statement(widener *w, node *stmt)
{
    const var_plan *own = plan_of(w->p, stmt);
    const bool is_masked_loop = stmt->kind == NODE_WHILE && own->control == MASKED;
    if (is_masked_loop)
        set_local_value(w, own->scalar_local, w->active.mask);
    if (is_made_again(w, stmt))
        stil_end(w->b);
    w->num_open -= is_made_again(w, stmt);
    if (is_masked_loop) {
        w->depth--;
        each_frozen(w, stmt, true);
    }
    w->active = vec_pop(&w->around);
    if (own->is_left_early)
        w->active = (active_lanes){local_value(w, own->local), false};
}

void widen_round(widener *w, node *mask)
{
    const node *loop = w->p->loop;
    w->active = (active_lanes){mask, true};
    EACH_PLANNED_STMT (at, w->p) {
        if (!is_func_ok(w->f))
            return;
        if (at.at == loop || at.at->parent == ref_of(loop))
            continue;
        if (is_compound(at.at)) {
            w->origin = at.at;
            stil_at(w->b, position_of(at.at));
            (at.leaving ? close_statement : open_statement)(w, at.at);
        } else if (at.at->kind == NODE_BLOCK && at.at->reachable) {
            widen_block(w, (const block *)at.at);
        } else if (at.at->kind == NODE_SEQ && !at.leaving) {
            open_arm(w, at.at);
        }
    }
}
