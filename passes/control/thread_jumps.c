/* thread_jumps.c - lets an edge that decides the next test jump past it, straight to the arm.
 *
 *     X; if phi(true, c) { A } else { B }
 *
 * becomes this, where the edges of X that bring `true` now break to 'a:
 *
 *     'all: scope { 'a: scope { X; if c { break 'a } else { B; break 'all } }  A }
 *
 * A tree cannot hold a cycle with two entries, so the test at a loop's head stays.  For a switch
 * there, the native back end threads the jumps itself.
 */
#include "builders/ssa/demote.h"
#include "builders/ssa/promote.h"
#include "builders/ssa/redundant_phis.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/evaluation/fold.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

enum { MOST_ARMS = 16 }; /* of a switch */

typedef struct {
    ref from, arm;
} shortcut;

typedef struct {
    ref test;
    uint32_t end; /* of its shortcuts */
} threaded_test;

typedef struct {
    stil_func *f;
    VEC(shortcut) shortcuts;
    VEC(threaded_test) tests;
    index_map locals; /* of the phis before those tests */
    index_map scopes; /* by arm: the one that leads to it.  The tests are keys too. */
} threader;

/* ---- Finding the edges ---- */

static node *value_from(const stil_func *f, node *var, const block *pred)
{
    return var->kind == NODE_PHI && var->parent == pred->jump ? operand(f, var, pred->slot) : var;
}

/* The literal that the test finds if control comes from `pred`, or NULL. */
static node *known_from(stil_func *f, node *cond, const block *pred)
{
    node *args[2], *known = value_from(f, cond, pred);
    if (cond->kind != NODE_OP)
        return known->kind == NODE_LITERAL ? known : NULL;
    for (uint32_t i = 0; i < num_operands(cond); i++)
        if ((args[i] = value_from(f, operand(f, cond, i), pred))->kind != NODE_LITERAL)
            return NULL;
    return fold_op(f, cond, args, &known) ? known : NULL;
}

/* Whether the block before the test is a join that does no more than compute the condition. */
static bool follows_join(const stil_func *f, const node *test)
{
    const block *join = block_before(f, test);
    const node *before = prev_of(f, &join->node), *cond = cond_of(f, test);
    unsigned arms = 0;
    EACH_NODE (arm, f, test->first)
        if (++arms > MOST_ARMS)
            return false;
    if (!before || !is_compound(before) || join->num_preds < 2 || cond->parent != ref_of(join))
        return false;
    return cond->kind == NODE_PHI ? !join->node.first
                                  : cond->kind == NODE_OP && join->node.first == ref_of(cond) &&
                                        !cond->next && cond->uses == 1 && num_operands(cond) <= 2;
}

static void find_shortcuts(threader *t, const node *test)
{
    stil_func *f = t->f;
    const block *join = block_before(f, test);
    const uint32_t first = t->shortcuts.count;
    for (uint32_t i = 0; i < join->num_preds; i++) {
        const block *pred = block_at(f, preds_of(join)[i]);
        /* The way out of a loop's test has no block that could break. */
        const node *known = falls_through(pred) && branch_of(f, pred)
                                ? NULL
                                : known_from(f, cond_of(f, test), pred);
        if (known)
            vec_push(heap_of(f), &t->shortcuts,
                     (shortcut){ref_of(pred), ref_of(selected_arm(f, test, known))});
    }
    if (t->shortcuts.count > first && index_map_put(heap_of(f), &t->scopes, ref_of(test), 1))
        vec_push(heap_of(f), &t->tests, (threaded_test){ref_of(test), t->shortcuts.count});
}

static void find_tests(threader *t, bool only_in_loops)
{
    const stil_func *f = t->f;
    size_t depth = 0;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (w.at->kind == NODE_WHILE)
            depth = w.leaving ? depth - 1 : depth + 1;
        if (!is_branch(w.at) || w.leaving || (only_in_loops && !depth) || !follows_join(f, w.at))
            continue;
        /* The statement before it must stay as it is. */
        if (!index_map_get(&t->scopes, prev_of(f, w.at)->prev))
            find_shortcuts(t, w.at);
    }
}

/* ---- Moving the arms out ---- */

/* Wraps the statement before the test, and the test, in a scope.  Returns it, or NULL. */
static node *wrap_test(stil_func *f, const node *test)
{
    block *pre = block_before(f, prev_of(f, prev_of(f, test)));
    block *first = split_block(f, pre, NULL);
    return first ? wrap_in(f, NODE_SCOPE, first, block_at(f, test->next)) : NULL;
}

static void redirect(stil_func *f, block *b, const node *scope)
{
    set_jump_exit(f, b, STIL_EXIT_BREAK, scope);
    unsettle(f, b);
}

/* Returns the new scope, after which the arm's code now stands. */
static node *move_out(stil_func *f, const node *test, node *arm)
{
    node *scope = wrap_test(f, test);
    block *first = first_block(f, arm),
          *leaving = scope ? insert_block(f, arm, &first->node, true) : NULL;
    if (!leaving)
        return NULL;
    move_stmts(f, &first->node, NULL, parent_of(f, scope), NULL);
    first->num_preds = 0;
    enter_arm(f, block_before(f, test), arm);
    redirect(f, leaving, scope);
    return scope;
}

static void thread(threader *t, const node *test, const shortcut *from, const shortcut *end)
{
    stil_func *f = t->f;
    const node *all =
        insert_block(f, parent_of(f, test), next_of(f, test), false) ? wrap_test(f, test) : NULL;
    EACH_NODE (arm, f, all ? test->first : 0)
        if (falls_through(last_block(f, arm)) && last_block(f, arm)->node.reachable)
            set_jump_exit(f, last_block(f, arm), STIL_EXIT_BREAK, all);
    for (; all && from < end; from++) {
        const node *scope = node_or_null(f, index_map_get(&t->scopes, from->arm));
        if (!scope && !(scope = move_out(f, test, node_at(f, from->arm))))
            return;
        index_map_put(heap_of(f), &t->scopes, from->arm, ref_of(scope));
        redirect(f, block_at(f, from->from), scope);
    }
    settle_edges(f);
}

static bool thread_all(stil_func *f, bool only_in_loops)
{
    heap *h = heap_of(f);
    threader t = {.f = f};
    const ref last_kept = f->next_ref - 1;
    find_tests(&t, only_in_loops);
    for (uint32_t i = 0; i < t.tests.count; i++)
        EACH_NODE (phi, f, block_before(f, node_at(f, t.tests.at[i].test))->phis)
            write_phi_to_local(f, phi, &t.locals);
    const bool changed = t.tests.count;
    if (changed)
        read_from_locals(f, &t.locals, NULL);
    /* From the last, so that none is erased or moved before its turn. */
    for (uint32_t i = t.tests.count; i-- > 0 && !heap_exhausted(h);) {
        const node *test = node_at(f, t.tests.at[i].test);
        erase_list(f, &block_before(f, test)->phis);
        thread(&t, test, t.shortcuts.at + (i ? t.tests.at[i - 1].end : 0),
               t.shortcuts.at + t.tests.at[i].end);
    }
    if (changed && !heap_exhausted(h)) {
        promote_locals(f, last_kept);
        remove_all_redundant_phis(f);
    }
    vec_free(h, &t.shortcuts);
    vec_free(h, &t.tests);
    index_map_free(h, &t.locals);
    index_map_free(h, &t.scopes);
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    return thread_all(f, false);
}

/* Elsewhere it gains little, and costs emitted C a goto. */
static bool run_in_loops(stil_func *f, void *user)
{
    (void)user;
    return thread_all(f, true);
}

const stil_pass thread_jumps_pass = {.name = "thread-jumps",
                                     .summary = "jump past a test from where its outcome is known",
                                     .invalidates = CHANGES_SHAPE,
                                     .run_func = run,
                                     .concurrent = true};

const stil_pass thread_in_loops_pass = {.name = "thread-jumps",
                                        .invalidates = CHANGES_SHAPE,
                                        .run_func = run_in_loops,
                                        .concurrent = true};
