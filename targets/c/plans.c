/* plans.c - choosing among C's statements.  Past the depth that C compilers must take, statements
 * are written flat, with labels alone.
 *
 * Every loop is `for (;;)`: C lets a compiler assume that a loop with any other test ends.
 */
#include "targets/c/plans.h"

#include "il/tree.h"

/* C11 promises 127 levels of blocks, and an `if` with its braces is two.  An `else if` costs less.
 */
enum { DEEPEST = 600, BRACES_COST = 10, ELSE_IF_COST = 1 };

static bool is_bare(const planner *p, const block *b)
{
    return !b->node.next && falls_through(b) && !has_statements(p->f, &p->w->vars, b) &&
           !has_copies(p->f, &p->w->vars, b);
}

static bool is_empty(const planner *p, const node *seq)
{
    return is_bare(p, first_block(p->f, seq));
}

const node *written_arm(const planner *p, const node *stmt, bool second)
{
    const node *then = first_arm(p->f, stmt), *otherwise = last_arm(p->f, stmt);
    if (is_empty(p, then) != is_empty(p, otherwise))
        return second ? NULL : is_empty(p, then) ? otherwise : then;
    return !second ? then : is_empty(p, then) ? NULL : otherwise;
}

static bool follows_else(const planner *p, const node *stmt)
{
    const node *seq = parent_of(p->f, stmt), *outer = parent_of(p->f, seq);
    return outer && outer->kind == NODE_IF && written_arm(p, outer, true) == seq &&
           stmt->prev == seq->first && !has_statements(p->f, &p->w->vars, first_block(p->f, seq)) &&
           !p->w->vars.hoisted[ref_of(stmt)] && is_bare(p, block_at(p->f, stmt->next));
}

/* The SWITCH that a scope ends with, whose `break` leaves the scope too; or NULL. */
static const node *final_switch(const planner *p, const node *scope)
{
    const block *last = scope->kind == NODE_SCOPE ? last_block(p->f, first_arm(p->f, scope)) : NULL;
    const node *before = last ? prev_of(p->f, &last->node) : NULL;
    return before && before->kind == NODE_SWITCH && is_bare(p, last) ? before : NULL;
}

bool is_direct(const planner *p, const block *b)
{
    const plan *around = plan_of(p, enclosing(p->f, &b->node));
    const node *last = final_switch(p, node_at(p->f, b->target));
    if (b->node.op == STIL_EXIT_CONTINUE)
        return around->continues == b->target;
    return around->breaks == b->target || (last && around->breaks == ref_of(last));
}

/* A scope gets braces only if a `break` could leave it directly.  `breaks` then says so. */
static void survey(const planner *p)
{
    EACH_WALK (w, p->f, node_at(p->f, p->f->body)) {
        const block *b = (const block *)w.at;
        if (is_compound(w.at) && !w.leaving)
            plan_of(p, w.at)->breaks =
                w.at->kind == NODE_IF ? plan_of(p, enclosing(p->f, w.at))->breaks : ref_of(w.at);
        if (w.at->kind != NODE_BLOCK || !has_target(b))
            continue;
        plan *target = plan_of(p, node_at(p->f, b->target));
        if (node_at(p->f, b->target)->kind == NODE_SCOPE &&
            plan_of(p, enclosing(p->f, w.at))->breaks == b->target)
            target->form = FORM_DO;
    }
}

static void plan_statement(const planner *p, const node *stmt)
{
    plan *own = plan_of(p, stmt), outer = *plan_of(p, enclosing(p->f, stmt));
    if (outer.depth >= DEEPEST)
        own->form = FORM_FLAT;
    else if (stmt->kind == NODE_IF && follows_else(p, stmt))
        own->form = FORM_CHAINED;
    bool has_braces = own->form != FORM_FLAT && (stmt->kind != NODE_SCOPE || own->form == FORM_DO);
    bool is_loop = has_braces && !is_branch(stmt);
    own->depth = (uint16_t)(outer.depth + (own->form == FORM_CHAINED ? ELSE_IF_COST
                                           : has_braces              ? BRACES_COST
                                                                     : 0));
    own->breaks = has_braces && stmt->kind != NODE_IF ? ref_of(stmt) : outer.breaks;
    own->continues = is_loop ? ref_of(stmt) : outer.continues;
    own->begins_with_label =
        own->form == FORM_FLAT && stmt->kind == NODE_WHILE && loop_head(p->f, stmt)->num_preds > 1;
}

void make_plans(const planner *p)
{
    survey(p);
    EACH_WALK (w, p->f, node_at(p->f, p->f->body)) {
        const block *b = (const block *)w.at;
        if (is_compound(w.at) && !w.leaving)
            plan_statement(p, w.at);
        if (w.at->kind == NODE_BLOCK && has_target(b) && !is_direct(p, b)) {
            plan *target = plan_of(p, node_at(p->f, b->target));
            *(b->node.op == STIL_EXIT_BREAK ? &target->ends_with_label
                                            : &target->begins_with_label) = true;
        }
    }
}
