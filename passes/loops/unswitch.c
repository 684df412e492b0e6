/* unswitch.c - takes a test that a loop does not change out of it, with a copy of the loop for each
 * outcome.  Only small innermost loops qualify, and each gives at most four. */
#include "il/edit/clone.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "passes/control/reshape.h"
#include "passes/loops/shape.h"
#include "passes/stock.h"

enum { LARGEST_LOOP = 100, MOST_TESTS = 2 };

static bool has_invariant_test(const stil_func *f, const node *stmt, const node *loop)
{
    return stmt->kind == NODE_IF && cond_of(f, stmt)->kind != NODE_LITERAL &&
           is_invariant(f, cond_of(f, stmt), loop);
}

/* One that is made on each round, as far as that is plain. */
static node *find_invariant_test(const stil_func *f, const node *loop)
{
    EACH_NODE (part, f, loop->first)
        EACH_NODE (stmt, f, part->first)
            if (has_invariant_test(f, stmt, loop))
                return stmt;
    return NULL;
}

static void decide(stil_func *f, node *test, bool outcome)
{
    node *known = small_literal(f, STIL_TYPE_BOOL, outcome);
    if (known) {
        set_cond(f, test, known);
        fold_branch(f, test);
    }
}

/* Returns the copy, or NULL. */
static node *unswitch(stil_func *f, node *loop)
{
    node *test = loop->erased ? NULL : find_invariant_test(f, loop);
    if (!test || !block_at(f, loop->next)->node.reachable ||
        size_of_run(f, run_of(f, loop), LARGEST_LOOP) > LARGEST_LOOP)
        return NULL;
    const loop_survey has = survey_loop(f, loop);
    const node *guard = !has.has_inner_loop && !has.has_pinned && close_loop(f, loop)
                            ? guard_loop(f, loop, cond_of(f, test))
                            : NULL;
    cloner c = {f, f, {0}};
    const block *rest =
        guard ? copy_into(&c, run_of(f, loop), first_block(f, last_arm(f, guard)), NULL) : NULL;
    node *copy = rest ? copy_of(&c, loop) : NULL;
    if (rest) {
        EACH_NODE (phi, f, block_at(f, guard->next)->phis)
            set_operand(f, phi, rest->slot,
                        copy_of(&c, operand(f, phi, block_at(f, loop->next)->slot)));
        decide(f, copy_of(&c, test), false);
        decide(f, test, true);
    }
    free_cloner(&c);
    return copy;
}

static bool unswitch_repeatedly(stil_func *f, node *loop)
{
    node *versions[1 << MOST_TESTS] = {loop};
    size_t count = 1;
    for (int round = 0; round < MOST_TESTS; round++)
        for (size_t i = count; i-- > 0 && !heap_exhausted(heap_of(f));)
            if ((versions[count] = unswitch(f, versions[i])))
                count++;
    return count > 1;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    return tidy_after_copying(f, change_loops(f, unswitch_repeatedly));
}

const stil_pass unswitch_pass = {.name = "unswitch",
                                 .summary = "make a test that a loop does not change before it",
                                 .invalidates = CHANGES_SHAPE,
                                 .run_func = run,
                                 .concurrent = true};
