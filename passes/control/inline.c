/* inline.c - putting the bodies of small functions, and of those called once, in place of calls.
 *
 * A body goes into a scope: its returns become breaks, and its results phis after the scope.
 * Callees are done before their callers.  The budget keeps the whole within a multiple of the
 * module's size.
 */
#include <string.h>

#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/analysis/memory/extents.h"
#include "il/analysis/summary.h"
#include "il/edit/block.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/runs.h"
#include "il/tree.h"
#include "passes/freedoms.h"
#include "passes/scalar/dce.h"
#include "passes/stock.h"

enum { AS_A_CALL = 2, TINY = 3, SMALL = 60, CALLED_ONCE = 2000, GROWTH = 2, LEAST_BUDGET = 2000 };

typedef struct {
    size_t size, calls;
    bool has_pinned;
    bool
        relies_on_claims; /* it has a loop and a [noalias] parameter, which a copy would not have */
} func_facts;

typedef struct {
    stil_module *m;
    func_facts *facts; /* by symbol id, as is the next */
    bool *recursive;
    bool drops_unused;
    bool spares_size;
    size_t budget;
    ref_vec calls;
    freedom_set freedoms; /* that the body of an operation may yet inherit */
} inliner;

static const stil_func *callee_of(const node *a)
{
    return a->kind == NODE_CALL ? (const stil_func *)a->spill->symbol : NULL;
}

static bool has_noalias_param(const stil_func *f)
{
    for (size_t i = 0; i < stil_num_params(f); i++)
        if (is_noalias(param_at(f, i)))
            return true;
    return false;
}

static bool has_loop(const stil_func *f)
{
    EACH_WALK (w, f, node_at(f, f->body))
        if (w.at->kind == NODE_WHILE)
            return true;
    return false;
}

static void measure(const inliner *in, stil_func *f)
{
    func_facts *facts = &in->facts[f->symbol.id];
    const func_summary *own = summary_of(f);
    facts->size = own->size;
    facts->has_pinned = own->effects & STIL_PINNED;
    facts->relies_on_claims = has_noalias_param(f) && has_loop(f);
    for (uint32_t i = 0; i < own->callees.count; i++)
        facts->has_pinned |= (stil_func_traits(own->callees.at[i]) & STIL_PINNED) != 0;
}

static bool is_worth_it(const inliner *in, const stil_func *callee)
{
    const func_facts *facts = &in->facts[callee->symbol.id];
    const char *wish = stil_annotation(callee, "inline");
    /* A copy of a pinned operation would not start afresh with each call. */
    if (!callee->body || in->recursive[callee->symbol.id] || facts->has_pinned ||
        facts->size > in->budget || (wish && strcmp(wish, "never") == 0))
        return false;
    bool then_goes =
        facts->calls == 1 && callee->symbol.linkage == STIL_INTERNAL && in->drops_unused;
    const size_t most = !in->spares_size       ? (then_goes ? CALLED_ONCE : SMALL)
                        : then_goes            ? TINY
                        : callee->num_literals ? 1
                                               : AS_A_CALL;
    return (facts->size <= most && !facts->relies_on_claims) || callee->is_body ||
           (wish && strcmp(wish, "always") == 0);
}

/* What a block that leaves the callee gives for a result of the call. */
static node *result_from(stil_func *f, const block *b, const node *call, uint32_t index)
{
    if (index < num_operands(&b->node))
        return operand(f, &b->node, index);
    if (index < callee_of(call)->symbol.type->num_results)
        return default_literal(f, type_of(f, result(f, call, index)));
    return small_literal(f, STIL_TYPE_I32, status_of(b));
}

static bool leaves_function(const stil_func *f, const block *b, const node *body)
{
    if (falls_through(b))
        return b->node.reachable && b == last_block(f, body);
    return b->node.op >= STIL_EXIT_RETURN && b->node.op <= STIL_EXIT_DIE;
}

static void turn_returns_into_breaks(stil_func *f, node *scope, const node *call)
{
    block *join = block_at(f, scope->next);
    node *body = first_arm(f, scope);
    EACH_WALK (w, f, body) {
        block *b = (block *)w.at;
        if (w.at->kind != NODE_BLOCK || !leaves_function(f, b, body) || !add_jump(f, b, join))
            continue;
        uint32_t index = 0;
        EACH_NODE (phi, f, join->phis)
            set_operand(f, phi, b->slot, result_from(f, b, call, index++));
        if (b == last_block(f, body))
            clear_exit(f, b);
        else
            set_jump_exit(f, b, STIL_EXIT_BREAK, scope);
    }
}

static void inline_call(stil_func *f, node *call, freedom_set unsettled)
{
    stil_func *callee = (stil_func *)callee_of(call);
    block *before = block_at(f, call->parent);
    const node *last_local = list_last(f, f->locals);
    node *scope = new_stmt(f, NODE_SCOPE), *body = scope ? copy_body(callee, f, call) : NULL;
    block *join = body ? split_block(f, before, call) : NULL;
    if (heap_exhausted(heap_of(f)) || !join)
        return;
    keep_freedoms(f, body, call, unsettled);
    /* Locals start each call afresh. */
    EACH_NODE (local, f, last_local ? last_local->next : f->locals)
        add_set(f, before, NULL, local, default_literal(f, type_of(f, local)));

    remove_jump(f, before);
    scope->attached = true;
    set_name(scope, callee->symbol.notes.name);
    set_position(scope, position_of(call));
    append_child(f, scope, body);
    list_insert(f, &parent_of(f, &before->node)->first, before->node.parent, &join->node, scope);
    add_jump(f, before, first_block(f, body));
    for (uint32_t i = 0; i < num_results(call); i++) {
        node *phi = new_var(f, NODE_PHI, type_of(f, result(f, call, i)));
        if (!phi)
            return;
        list_append(f, &join->phis, ref_of(join), phi);
        set_position(phi, position_of(call));
        replace_result(f, call, i, phi);
    }
    turn_returns_into_breaks(f, scope, call);
    erase_assign(f, call);
    settle_edges(f);
    if (!heap_exhausted(heap_of(f)) && !is_targeted(f, scope))
        keep_arm(f, scope, body);
}

/* Leaves the function's direct calls in `calls`, if any is worth looking at. */
static void list_calls(inliner *in, const stil_func *f)
{
    bool has_any = false;
    for (uint32_t i = 0; !has_any && i < f->summary.callees.count; i++)
        has_any = is_worth_it(in, f->summary.callees.at[i]);
    if (has_any)
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (callee_of(a))
                    vec_push(&in->m->heap, &in->calls, ref_of(a));
}

static bool inline_into(inliner *in, stil_func *f)
{
    bool changed = false;
    list_calls(in, f);
    /* From the last, so that splitting a block moves each assignment once. */
    while (in->calls.count > 0 && !heap_exhausted(heap_of(f))) {
        node *call = node_at(f, vec_pop(&in->calls));
        if (call->erased || !is_worth_it(in, callee_of(call)))
            continue;
        in->budget -= in->facts[callee_of(call)->symbol.id].size;
        inline_call(f, call, inherits_freedoms(f) ? in->freedoms : 0);
        changed = true;
    }
    if (changed && !heap_exhausted(heap_of(f))) {
        pin_freedoms(f);
        merge_all_blocks(f);
        remove_all_redundant_phis(f);
        f->summary.is_current = false;
        measure(in, f);
    }
    return changed;
}

static bool run(stil_module *m, void *user)
{
    (void)user;
    heap *h = &m->heap;
    inliner in = {m,
                  heap_zeroed(h, m->num_symbols, sizeof(func_facts)),
                  heap_zeroed(h, m->num_symbols, sizeof(bool)),
                  exports_a_function(m),
                  spares_size(m),
                  .budget = LEAST_BUDGET};
    func_vec order = {0};
    bool changed = false;
    if (in.facts && in.recursive && order_calls(m, &order, in.recursive)) {
        for (uint32_t i = 0; i < order.count; i++) {
            measure(&in, order.at[i]);
            in.freedoms |= freedoms_named_in(order.at[i]);
            in.budget += GROWTH * in.facts[order.at[i]->symbol.id].size;
            for (uint32_t k = 0; k < order.at[i]->summary.callees.count; k++)
                in.facts[order.at[i]->summary.callees.at[k]->symbol.id].calls++;
        }
        for (uint32_t i = 0; i < order.count; i++)
            changed |= inline_into(&in, order.at[i]);
    }
    heap_free(h, in.facts);
    heap_free(h, in.recursive);
    vec_free(h, &in.calls);
    vec_free(h, &order);
    return changed;
}

const stil_pass inline_pass = {.name = "inline",
                               .summary = "replace calls by the bodies of small functions",
                               .invalidates = CHANGES_SHAPE,
                               .run_module = run};

/* ---- A function in itself ---- */

static node *last_call_of_itself(const stil_func *f)
{
    node *found = NULL;
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            found = callee_of(a) == f ? a : found;
    return found;
}

/* That halves the number of calls.  The function is then no longer tiny, as a rule. */
static bool unfold(stil_func *f, void *user)
{
    enum { LARGEST = 20 };
    (void)user;
    const char *wish = stil_annotation(f, "inline");
    const stmt_run all = run_of(f, node_at(f, f->body));
    if (!may_do(f, STIL_MAY_TRAP) || size_of_run(f, all, LARGEST) > LARGEST ||
        !last_call_of_itself(f) || f->locals || has_pinned(f, all) || has_noalias_param(f) ||
        spares_size(f->symbol.module) || (wish && strcmp(wish, "never") == 0))
        return false;
    inline_call(f, last_call_of_itself(f), 0);
    if (!heap_exhausted(heap_of(f))) {
        pin_freedoms(f);
        merge_all_blocks(f);
        remove_all_redundant_phis(f);
    }
    return true;
}

const stil_pass inline_recursion_pass = {
    .name = "inline", .invalidates = CHANGES_SHAPE, .run_func = unfold, .concurrent = true};
