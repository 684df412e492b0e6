/* simplify.c - making the tree plainer, without changing what runs.
 *
 * Statements are unwrapped from the outside in, so that none is moved twice, and emptied from the
 * inside out, so that a nest of empty ones goes in one run.
 */
#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/edit/assign.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

/* ---- Conditions ---- */

/* Turns a test that has one use into its opposite. */
static bool flip(const stil_func *f, node *test)
{
    const stil_clause *opposite =
        test->kind == NODE_OP && test->uses == 1
            ? stil_find_clause(op_of(f, test)->clauses, STIL_CLAUSE_OPPOSITE)
            : NULL;
    if (opposite) {
        test->op = (uint16_t)opposite->number;
        set_name(test, NULL);
    }
    return opposite;
}

static void set_cond_and_tidy(const stil_func *f, node *stmt, node *cond)
{
    node *old = cond_of(f, stmt);
    set_cond(f, stmt, cond);
    if (old->uses == 0)
        erase_assign(f, old);
}

static void swap_arms(const stil_func *f, node *stmt)
{
    node *then = first_arm(f, stmt);
    list_remove(f, &stmt->first, then);
    append_child(f, stmt, then);
}

static bool remove_negation(const stil_func *f, node *stmt)
{
    bool changed = false;
    for (node *cond; stmt->kind != NODE_SWITCH && (cond = cond_of(f, stmt)) &&
                     role_of(f, cond) == STIL_ROLE_NOT;
         changed = true) {
        node *inner = operand(f, cond, 0);
        if (stmt->kind == NODE_IF)
            swap_arms(f, stmt);
        else if (cond->uses > 1 || !flip(f, inner))
            break;
        set_cond_and_tidy(f, stmt, inner);
    }
    return changed;
}

/* Swaps the arms of an IF, and negates its condition to match. */
static bool invert(stil_func *f, node *stmt)
{
    node *cond = cond_of(f, stmt);
    if (!flip(f, cond)) {
        block *pre = (block *)prev_of(f, stmt);
        const int negation = op_in_role(f->symbol.module, STIL_ROLE_NOT, STIL_TYPE_BOOL);
        node *negated = negation >= 0 ? insert_op(f, pre, NULL, negation, cond, NULL) : NULL;
        if (!negated)
            return false;
        set_position(negated, position_of(stmt));
        note_link(cond, LINK_MADE_FROM, negated);
        set_cond(f, stmt, negated);
    }
    swap_arms(f, stmt);
    return true;
}

/* ---- Loops ---- */

static bool is_empty(const stil_func *f, const node *arm, stil_exit_kind exit)
{
    const block *b = first_block(f, arm);
    return !b->node.next && !b->node.first && b->node.op == exit;
}

static bool only_breaks(const stil_func *f, const node *arm, const node *loop)
{
    return is_empty(f, arm, STIL_EXIT_BREAK) && first_block(f, arm)->target == ref_of(loop);
}

/* Makes a conditional break at the start of a loop its test. */
static bool find_test(stil_func *f, node *loop)
{
    node *guard = next_of(f, &loop_head(f, loop)->node);
    if (loop->arity || !guard || guard->kind != NODE_IF || cond_of(f, guard)->kind == NODE_LITERAL)
        return false;
    bool changed = remove_negation(f, guard);
    if (!only_breaks(f, last_arm(f, guard), loop) &&
        !(only_breaks(f, first_arm(f, guard), loop) && invert(f, guard)))
        return changed;
    break_to_test(f, loop, guard);
    return true;
}

/* `loop { A; if c { B; continue } break }` is `while { A } c do { B }`. */
static bool find_last_test(stil_func *f, node *loop)
{
    block *last = last_block(f, first_arm(f, loop));
    node *guard = prev_of(f, &last->node);
    if (loop->arity || !guard || guard->kind != NODE_IF || last->node.first || last->phis ||
        last->num_preds != 1 || last->node.op != STIL_EXIT_BREAK || last->target != ref_of(loop) ||
        cond_of(f, guard)->kind == NODE_LITERAL)
        return false;
    const bool changed = remove_negation(f, guard);
    if (!is_empty(f, last_arm(f, guard), STIL_EXIT_FALL) &&
        !(is_empty(f, first_arm(f, guard), STIL_EXIT_FALL) && invert(f, guard)))
        return changed;
    block *leaving = first_block(f, last_arm(f, guard));
    remove_jump(f, leaving);
    set_jump_exit(f, leaving, STIL_EXIT_BREAK, loop);
    hand_over_jump(f, last, leaving);
    clear_exit(f, last);
    last->node.reachable = false;
    break_to_test(f, loop, guard);
    return true;
}

/* ---- Scopes ---- */

/* Drops a break or continue that stands where falling through goes to the same place. */
static bool drop_last_jump(const stil_func *f, const node *stmt)
{
    block *last = last_block(f, last_arm(f, stmt));
    bool needless =
        last->node.op == (stmt->kind == NODE_WHILE ? STIL_EXIT_CONTINUE : STIL_EXIT_BREAK) &&
        last->target == ref_of(stmt);
    if (needless)
        clear_exit(f, last);
    return needless;
}

/* `scope { A; if c { B; break } C }` is `A; if c { B } else { C }`, with the very same edges. */
static bool scope_to_else(stil_func *f, node *scope)
{
    block *join = block_at(f, scope->next), *last = last_block(f, first_arm(f, scope));
    if (join->num_preds != 2 || last->jump != scope->next)
        return false;
    block *leaving = block_at(f, preds_of(join)[1 - last->slot]);
    node *guard = enclosing(f, &leaving->node), *seq = first_arm(f, scope);
    if (guard->kind != NODE_IF || guard->parent != scope->first)
        return false;
    node *other = leaving->node.parent == guard->first ? last_arm(f, guard) : first_arm(f, guard);
    move_stmts(f, next_of(f, guard), NULL, other, NULL);
    clear_exit(f, leaving);
    move_stmts(f, node_at(f, seq->first), NULL, parent_of(f, scope), scope);
    erase_stmt(f, scope);
    return true;
}

static bool unwrap(stil_func *f, node *stmt)
{
    bool changed = remove_negation(f, stmt);
    changed |= fold_branch(f, stmt);
    if (stmt->erased || is_branch(stmt))
        return changed;
    if (stmt->kind == NODE_WHILE) {
        changed |= merge_blocks_in(f, first_arm(f, stmt));
        changed |= loop_to_scope(f, stmt) || find_test(f, stmt) || find_last_test(f, stmt);
    }
    changed |= drop_last_jump(f, stmt);
    if (stmt->kind == NODE_WHILE)
        return changed;
    if (is_targeted(f, stmt))
        return scope_to_else(f, stmt) || changed;
    keep_arm(f, stmt, first_arm(f, stmt));
    return true;
}

/* ---- Short circuits ---- */

/* Gives a join a second one after it, which `bypass` enters with the values that `like` brings. */
static bool add_outer_join(stil_func *f, block *join, block *bypass, const block *like)
{
    block *outer = split_block(f, join, node_or_null(f, join->node.first));
    if (!outer)
        return false;
    remove_jump(f, bypass);
    if (!add_jump(f, bypass, outer))
        return false;
    EACH_NODE (old, f, join->phis) {
        node *inner = insert_phi(f, join, type_of(f, old), old);
        node *whole = inner ? insert_phi(f, outer, type_of(f, old), old) : NULL;
        if (!whole)
            return false;
        for (uint32_t i = 0; i < join->num_preds; i++)
            set_operand(f, inner, i, operand(f, old, i));
        set_operand(f, whole, join->slot, inner);
        set_operand(f, whole, bypass->slot, operand(f, old, like->slot));
        replace_result(f, old, 0, whole);
        erase_assign(f, old);
    }
    return true;
}

/* `if a { X }; if phi(b, false) { Y }` is `if a { X; if b { Y } }`, in which X dominates Y. */
static bool nest_next_test(stil_func *f, node *stmt)
{
    block *between = block_at(f, stmt->next);
    node *phi = node_or_null(f, between->phis), *next = next_of(f, &between->node);
    if (stmt->kind != NODE_IF || !phi || phi->next || phi->retired || phi->uses != 1 ||
        between->node.first || between->num_preds != 2 || !next || next->kind != NODE_IF ||
        cond_of(f, next) != phi)
        return false;
    bool first_is_short = is_empty(f, first_arm(f, stmt), STIL_EXIT_FALL);
    node *shorter = first_is_short ? first_arm(f, stmt) : last_arm(f, stmt);
    node *longer = first_is_short ? last_arm(f, stmt) : first_arm(f, stmt);
    block *bypass = first_block(f, shorter), *join = block_at(f, next->next);
    const node *known = is_empty(f, shorter, STIL_EXIT_FALL) ? operand(f, phi, bypass->slot) : NULL;
    const node *skipped =
        known && known->kind == NODE_LITERAL ? selected_arm(f, next, known) : NULL;
    if (!skipped || !is_empty(f, skipped, STIL_EXIT_FALL))
        return false;
    set_cond(f, next, operand(f, phi, last_block(f, longer)->slot));
    erase_assign(f, phi);
    if (!add_outer_join(f, join, bypass, first_block(f, skipped)))
        return false;
    move_stmts(f, &between->node, next_of(f, &join->node), longer, NULL);
    return true;
}

/* ---- Empty arms ---- */

/* Whether both arms are empty, and bring the same values to the join. */
static bool are_alike(const stil_func *f, const node *a, const node *b)
{
    if (!is_empty(f, a, STIL_EXIT_FALL) || !is_empty(f, b, STIL_EXIT_FALL))
        return false;
    const block *x = first_block(f, a), *y = first_block(f, b);
    EACH_NODE (phi, f, block_at(f, x->jump)->phis)
        if (operand(f, phi, x->slot) != operand(f, phi, y->slot))
            return false;
    return true;
}

/* Erases what a block computed last only for a test that has gone, so that it may be empty too. */
static void erase_unused_tail(const stil_func *f, const block *b)
{
    for (node *a; (a = list_last(f, b->node.first)) && a->type && !a->retired && !a->uses &&
                  is_removable(f, a);)
        erase_assign(f, a);
}

static bool drop_empty_arms(stil_func *f, node *stmt)
{
    bool changed = false;
    EACH_NODE (arm, f, stmt->first)
        changed |= merge_blocks_in(f, arm);
    if (!is_branch(stmt))
        return changed;
    node *otherwise = last_arm(f, stmt);
    while (otherwise->cases)
        otherwise = prev_of(f, otherwise);
    EACH_NODE (arm, f, stmt->first) {
        if (arm != otherwise && are_alike(f, arm, otherwise)) {
            erase_stmt(f, arm);
            changed = true;
        }
    }
    if (first_arm(f, stmt) == last_arm(f, stmt)) {
        const block *pre = (block *)prev_of(f, stmt);
        keep_arm(f, stmt, otherwise);
        erase_unused_tail(f, pre);
        return true;
    }
    settle_edges(f);
    return changed;
}

static bool run(stil_func *f, void *second_round)
{
    find_effects(f->symbol.module);
    heap *h = heap_of(f);
    bool reshaped = false, thinned = false;
    ref_vec list = {0};
    list_compounds(f, &list);
    /* From the last, so that each test of a chain moves once. */
    for (uint32_t i = list.count; i-- > 0 && !heap_exhausted(h);)
        reshaped |= nest_next_test(f, node_at(f, list.at[i]));
    if (reshaped)
        list_compounds(f, &list);
    for (uint32_t i = 0; i < list.count && !heap_exhausted(h); i++)
        reshaped |= !node_at(f, list.at[i])->erased && unwrap(f, node_at(f, list.at[i]));
    if (reshaped)
        list_compounds(f, &list);
    for (uint32_t i = list.count; i-- > 0 && !heap_exhausted(h);)
        thinned |= !node_at(f, list.at[i])->erased && drop_empty_arms(f, node_at(f, list.at[i]));
    vec_free(h, &list);
    if (heap_exhausted(h))
        return true;
    thinned |= merge_blocks_in(f, node_at(f, f->body));
    if (reshaped || thinned)
        reshaped |= remove_all_redundant_phis(f);
    ask_for_second_round(second_round, reshaped);
    return reshaped || thinned;
}

const stil_pass simplify_pass = {.name = "simplify",
                                 .summary = "remove empty arms, needless scopes and constant tests",
                                 .invalidates = CHANGES_SHAPE,
                                 .run_func = run,
                                 .concurrent = true};
