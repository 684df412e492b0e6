/* rotate.c - moves a loop's test to its end, and makes the first one before the loop.
 *
 *     while { H } c do { B }      becomes      H; if c { while { B; H } c do { } }
 *
 * The code of B is then sure to run once the loop is entered, so that loads can move out of it.
 */
#include "il/analysis/effects.h"
#include "il/analysis/memory/accesses.h"
#include "il/edit/assign.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "passes/control/reshape.h"
#include "passes/loops/shape.h"
#include "passes/stock.h"

enum { LARGEST_HEADER = 24, LARGEST_LOOP = 1000 };

typedef struct {
    stil_func *f;
    node *loop;
    cloner first;   /* from the header's vars to those of its copy before the loop */
    index_map phis; /* from the same to the phis that bring them to the body */
} rotation;

static bool can_rotate(stil_func *f, const node *loop)
{
    const block *head = loop_head(f, loop), *body = first_block(f, last_arm(f, loop));
    return loop->arity && head->num_preds > 1 && !head->node.next &&
           (body->node.first || body->node.next) &&
           size_of_run(f, run_of(f, &head->node), LARGEST_HEADER) <= LARGEST_HEADER &&
           size_of_run(f, run_of(f, loop), LARGEST_LOOP) <= LARGEST_LOOP &&
           !has_pinned(f, run_of(f, &head->node));
}

static void use_phi(const stil_func *f, ref *slot, void *with)
{
    rotation *r = with;
    node *var = var_in(f, slot);
    const node *def = def_of(f, var);
    if (!def || def->parent != first_arm(f, r->loop)->first)
        return;
    node *phi = node_or_null(f, index_map_get(&r->phis, *slot));
    if (!phi) {
        phi = add_loop_phi(r->f, r->loop, copy_of(&r->first, var), var);
        if (!phi || !index_map_put(heap_of(f), &r->phis, *slot, ref_of(phi)))
            return;
        set_next(f, r->loop, phi, var);
    }
    var->uses--;
    phi->uses++;
    *slot = ref_of(phi);
}

/* The header's old phis become the values that the body has made for them. */
static void feed_body(rotation *r)
{
    stil_func *f = r->f;
    block *head = loop_head(f, r->loop);
    const ref first_new = f->next_ref;
    /* The new phis stand among the old, so the back edge is done by hand. */
    block *latch = latch_of(f, r->loop);
    const ref jump = latch->jump;
    latch->jump = 0;
    each_use_in(f, run_of(f, last_arm(f, r->loop)), use_phi, r);
    latch->jump = jump;
    EACH_NODE (phi, f, head->phis)
        if (ref_of(phi) < first_new)
            use_phi(f, &operands_of(phi)[latch->slot], r);
    EACH_NODE (phi, f, heap_exhausted(heap_of(f)) ? 0 : head->phis) {
        if (ref_of(phi) >= first_new)
            continue;
        if (!phi->retired)
            forward_var(phi, next_value_of(f, r->loop, phi));
        erase_assign(f, phi);
    }
}

static void move_test_to_end(stil_func *f, node *loop)
{
    node *body = last_arm(f, loop);
    block *head = loop_head(f, loop), *first = first_block(f, body), *last = last_block(f, body);
    block *latch = insert_block(f, body, NULL, true);
    if (!latch)
        return;
    while (head->node.first)
        place_assign(f, last, NULL, node_at(f, head->node.first));
    hand_over_jump(f, last, latch);
    hand_over_jump(f, head, last);
    move_stmts(f, &first->node, &latch->node, first_arm(f, loop), NULL);
    first->num_preds = 0;
    add_jump(f, head, first);
    enter_arm(f, last, body);
}

static bool copy_header(rotation *r)
{
    stil_func *f = r->f;
    const block *head = loop_head(f, r->loop);
    EACH_NODE (phi, f, head->phis)
        map_node(&r->first, phi, start_of(f, r->loop, phi));
    if (!copy_into(&r->first, run_of(f, &head->node), block_before(f, r->loop), NULL))
        return false;
    const node *guard = guard_loop(f, r->loop, copy_of(&r->first, cond_of(f, r->loop)));
    if (!guard)
        return false;
    const block *done = block_at(f, r->loop->next), *skipped = first_block(f, last_arm(f, guard));
    EACH_NODE (phi, f, block_at(f, guard->next)->phis)
        set_operand(f, phi, skipped->slot,
                    copy_of(&r->first, operand(f, operand(f, phi, done->slot), head->slot)));
    return true;
}

static bool rotate(stil_func *f, node *loop)
{
    if (!can_rotate(f, loop) || !close_loop(f, loop))
        return false;
    rotation r = {f, loop, {f, f, {0}}, {0}};
    if (join_back_edges(f, loop) && copy_header(&r)) {
        feed_body(&r);
        move_test_to_end(f, loop);
    }
    free_cloner(&r.first);
    index_map_free(heap_of(f), &r.phis);
    return true;
}

/* ---- Where it pays ---- */

static bool has_invariant_operands(const stil_func *f, const node *a, uint32_t count,
                                   const node *loop)
{
    for (uint32_t i = 0; i < count; i++)
        if (!is_invariant(f, operand(f, a, i), loop))
            return false;
    return true;
}

/* Whether nothing else in the loop may write the bytes of an access. */
static bool is_undisturbed(const memory_map *m, const memory_access *x, loop_span loop)
{
    int budget = FARTHEST_SEARCH;
    for (uint32_t i = m->blocks.at[loop.head].writes; i < m->blocks.at[loop.end + 1].writes; i++)
        if (--budget < 0 ||
            overlap_of(m->f, &m->accesses.at[m->writes.at[i]], x, true) == STIL_MAY_OVERLAP)
            return false;
    return true;
}

/* Whether the body begins with a check or an access that could then leave the loop. */
static bool would_gain(const memory_map *m, loop_span loop)
{
    const stil_func *f = m->f;
    const node *stmt = node_at(f, loop.stmt);
    int budget = FARTHEST_SEARCH;
    bool has_written = false;
    EACH_ACCESS_IN (x, m, loop.head + 1, loop.end) {
        const node *a = node_at(f, x->assign);
        if (--budget < 0 || m->nest->of_block.at[x->block] != m->nest->of_block.at[loop.head])
            break;
        const bool may_move =
            node_at(f, a->parent)->parent == ref_of(last_arm(f, stmt)) &&
            has_invariant_operands(f, a, num_operands(a) - (x->writes && x->is_plain), stmt);
        if (x->traps)
            return may_move && !has_written && !x->writes && is_undisturbed(m, x, loop);
        if (may_move && (x->writes ? x->is_plain : !can_be_added(x)) && is_undisturbed(m, x, loop))
            return true;
        has_written |= x->writes;
    }
    return false;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    return tidy_after_copying(f, change_loops(f, rotate));
}

static bool run_where_it_pays(stil_func *f, void *user)
{
    (void)user;
    const loop_nest *nest = loops_of(f);
    const memory_map *m = nest && nest->spans.count > 1 ? memory_of(f) : NULL;
    ref_vec loops = {0};
    for (uint32_t i = 1; m && i < nest->spans.count; i++)
        if (would_gain(m, nest->spans.at[i]))
            vec_push(heap_of(f), &loops, nest->spans.at[i].stmt);
    return tidy_after_copying(f, change_listed_loops(f, &loops, rotate));
}

const stil_pass rotate_pass = {.name = "rotate",
                               .summary = "move the tests of loops to their ends",
                               .invalidates = CHANGES_SHAPE,
                               .run_func = run,
                               .concurrent = true};

const stil_pass rotate_for_hoisting_pass = {.name = "rotate",
                                            .invalidates = CHANGES_SHAPE,
                                            .run_func = run_where_it_pays,
                                            .concurrent = true};
