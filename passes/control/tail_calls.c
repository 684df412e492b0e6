/* tail_calls.c - turns a function's calls of itself into a loop, where nothing is left to do after.
 *
 * Adding to the result, or multiplying it, counts as nothing: a *total* gathers that on the way in.
 */
#include "builders/ssa/demote.h"
#include "builders/ssa/promote.h"
#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/edit/arithmetic.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/func.h"
#include "il/notes.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

typedef struct {
    node *call;
    node *last_step; /* the sum or product that takes its result, or NULL */
} tail_call;

typedef struct {
    stil_func *f;
    VEC(tail_call) calls;
    stil_role role; /* of all last steps, or 0 */
    index_map locals;
    node *total;
} looper;

/* ---- Finding them ---- */

static bool returns(const block *b)
{
    return b->node.op == STIL_EXIT_RETURN;
}

static bool runs_off_end(const stil_func *f, const block *b)
{
    return b->node.reachable && falls_through(b) && b->node.parent == f->body && !b->node.next;
}

/* What a var is called after the block's jump. */
static const node *after_jump(const stil_func *f, const node *var, const block *b)
{
    EACH_NODE (phi, f, phis_after(f, b))
        if (operand(f, phi, b->slot) == var)
            return phi;
    return var;
}

/* Whether the function does nothing after the block but return the results of `giver`. */
static bool only_returns(const stil_func *f, const block *b, const node *giver)
{
    enum { MOST_JOINS = 16, MOST_RESULTS = 8 };
    const node *vars[MOST_RESULTS];
    const uint32_t count = num_results(giver);
    if (count > MOST_RESULTS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        vars[i] = result(f, giver, i);
    for (int joins = 0; !returns(b) && !runs_off_end(f, b); joins++) {
        if (!b->jump || (falls_through(b) && branch_of(f, b)) || joins == MOST_JOINS)
            return false;
        for (uint32_t i = 0; i < count; i++)
            vars[i] = after_jump(f, vars[i], b);
        b = block_at(f, b->jump);
        if (b->node.first || loop_headed_by(f, b))
            return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (operand(f, &b->node, i) != vars[i])
            return false;
    return true;
}

static bool find_tail_call(looper *l, const block *b)
{
    const stil_func *f = l->f;
    node *call = list_last(f, b->node.first), *step = call;
    while (call && call->kind == NODE_OP && !(traits_of(f, call) & STIL_EFFECTS))
        call = prev_of(f, call);
    if (!call || call->kind != NODE_CALL || call->spill->symbol != &f->symbol)
        return false;
    const stil_role role = role_of(f, step);
    if (step == call)
        step = NULL;
    else if ((role != STIL_ROLE_ADD && role != STIL_ROLE_MUL) || (l->role && l->role != role) ||
             !call->type || call->retired || call->uses != 1 || !reads_var(f, step, call))
        return false;
    if (!only_returns(f, b, step ? step : call))
        return false;
    l->role = step ? role : l->role;
    return vec_push(heap_of(f), &l->calls, (tail_call){call, step});
}

/* Without another way out, the recursion can only end in a trap, which a loop would not. */
static bool find_tail_calls(looper *l)
{
    const stil_func *f = l->f;
    uint32_t ways_out = 0;
    EACH_BLOCK (b, f) {
        if (returns(b) || runs_off_end(f, b))
            ways_out += !b->node.first && b->num_preds ? b->num_preds : 1;
        find_tail_call(l, b);
    }
    return l->calls.count && ways_out > l->calls.count;
}

/* ---- Making the loop ---- */

static node *local_for(const looper *l, size_t param)
{
    return node_at(l->f, index_map_get(&l->locals, ref_of(param_at(l->f, param))));
}

/* Returns the loop, whose header is all but the first block of the old body. */
static node *wrap_body(stil_func *f)
{
    node *body = node_at(f, f->body);
    block *entry = first_block(f, body), *last = last_block(f, body);
    if (runs_off_end(f, last))
        last->node.op = STIL_EXIT_RETURN;
    block *head = split_block(f, entry, node_or_null(f, entry->node.first));
    node *loop = head ? wrap_in(f, NODE_SCOPE, head, last_block(f, body)) : NULL;
    if (!loop || !add_arm(f, loop) || !insert_block(f, body, NULL, false))
        return NULL;
    loop->kind = NODE_WHILE;
    set_position(loop, f->symbol.position);
    return loop;
}

static void go_round(const looper *l, tail_call t, const node *loop)
{
    stil_func *f = l->f;
    block *b = block_at(f, t.call->parent);
    if (t.last_step) {
        node *other = operand(f, t.last_step, operand(f, t.last_step, 0) == t.call);
        const spot at = {f, b, NULL, t.last_step};
        add_set(f, b, NULL, l->total, compute(at, l->role, add_get(f, b, NULL, l->total), other));
    }
    for (uint32_t i = 0; i < num_operands(t.call); i++)
        add_set(f, b, NULL, local_for(l, i), operand(f, t.call, i));
    set_jump_exit(f, b, STIL_EXIT_CONTINUE, loop);
    unsettle(f, b);
    settle_edges(f);
    if (t.last_step)
        erase_assign(f, t.last_step);
    erase_assign(f, t.call);
}

static void make_loop(looper *l)
{
    stil_func *f = l->f;
    heap *h = heap_of(f);
    const size_t count = f->symbol.type->num_params;
    for (size_t i = 0; i < count; i++) {
        const node *local = local_like(f, param_at(f, i));
        if (!local || !index_map_put(h, &l->locals, ref_of(param_at(f, i)), ref_of(local)))
            return;
    }
    read_from_locals(f, &l->locals, NULL);
    const node *loop = wrap_body(f);
    l->total = loop && l->role ? new_local(f, f->symbol.type->parts[count]) : NULL;
    block *entry = first_block(f, node_at(f, f->body));
    for (size_t i = 0; i < count; i++)
        add_set(f, entry, NULL, local_for(l, i), param_at(f, i));
    if (l->total)
        add_set(f, entry, NULL, l->total, integer(f, l->total->type, l->role == STIL_ROLE_MUL));
    for (uint32_t i = 0; i < l->calls.count && !heap_exhausted(h); i++)
        go_round(l, l->calls.at[i], loop);
    EACH_BLOCK (b, f) {
        if (!l->total || !returns(b) || heap_exhausted(h))
            continue;
        node *whole = compute((spot){f, b, NULL, &b->node}, l->role, add_get(f, b, NULL, l->total),
                              operand(f, &b->node, 0));
        if (whole)
            set_operand(f, &b->node, 0, whole);
    }
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    /* Locals and slots start afresh with each call, as they would not with each round. */
    if (f->locals || f->symbol.type->kind != STIL_TYPE_FUNC || !may_do(f, STIL_MAY_TRAP))
        return false;
    looper l = {.f = f};
    const bool changed = find_tail_calls(&l) && !has_pinned(f, run_of(f, node_at(f, f->body)));
    if (changed)
        make_loop(&l);
    if (changed && !heap_exhausted(heap_of(f))) {
        promote_locals(f, 0);
        remove_all_redundant_phis(f);
    }
    vec_free(heap_of(f), &l.calls);
    index_map_free(heap_of(f), &l.locals);
    return changed;
}

const stil_pass tail_calls_pass = {.name = "tail-calls",
                                   .summary = "turn a function's last calls of itself into a loop",
                                   .invalidates = CHANGES_SHAPE,
                                   .run_func = run,
                                   .concurrent = true};
