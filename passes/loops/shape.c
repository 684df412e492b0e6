/* shape.c - bringing a loop into the shape in which it can be copied, and making new loops. */
#include "passes/loops/shape.h"

#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/analysis/loops.h"
#include "il/edit/assign.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/support/index_map.h"
#include "passes/control/reshape.h"

void list_loops(stil_func *f, ref_vec *loops)
{
    const loop_nest *nest = loops_of(f);
    for (uint32_t i = 1; nest && i < nest->spans.count; i++)
        vec_push(heap_of(f), loops, nest->spans.at[i].stmt);
}

bool change_listed_loops(stil_func *f, ref_vec *loops, loop_change change)
{
    bool changed = false;
    while (loops->count && !heap_exhausted(heap_of(f)))
        changed |= change(f, node_at(f, vec_pop(loops)));
    vec_free(heap_of(f), loops);
    return changed;
}

bool change_loops(stil_func *f, loop_change change)
{
    ref_vec loops = {0};
    list_loops(f, &loops);
    return change_listed_loops(f, &loops, change);
}

bool tidy_after_copying(stil_func *f, bool changed)
{
    if (changed && !heap_exhausted(heap_of(f))) {
        merge_all_blocks(f);
        remove_all_redundant_phis(f);
    }
    return changed;
}

/* ---- What a loop has ---- */

static void survey_block(const stil_func *f, const node *loop, const block *b, loop_survey *s)
{
    EACH_NODE (a, f, b->node.first) {
        s->traps |= has_own_trap(f, a);
        s->reads |= !has_local(a) && (effects_of(f, a) & STIL_READS);
        s->has_pinned |= (traits_of(f, a) & STIL_PINNED) != 0;
        *(has_local(a) ? &s->sets_local : &s->writes) |= (effects_of(f, a) & STIL_WRITES) != 0;
    }
    if (has_target(b)) {
        s->breaks |= b->jump == loop->next;
        s->jumps_past |= !node_at(f, b->target)->is_open;
    } else if (!falls_through(b)) {
        *(b->node.op == STIL_EXIT_TRAP ? &s->traps : &s->returns) = true;
    }
}

loop_survey survey_loop(stil_func *f, node *loop)
{
    loop_survey s = {.breaks = false};
    find_effects(f->symbol.module);
    EACH_WALK (w, f, loop) {
        if (is_compound(w.at))
            w.at->is_open = !w.leaving;
        s.has_inner_loop |= w.at->kind == NODE_WHILE && w.at != loop;
        if (w.at->kind == NODE_BLOCK)
            survey_block(f, loop, (const block *)w.at, &s);
    }
    return s;
}

bool has_pure_header(const stil_func *f, const node *loop)
{
    EACH_NODE (a, f, loop_head(f, loop)->node.first)
        if (effects_of(f, a) & (STIL_EFFECTS | STIL_PINNED))
            return false;
    return !loop_head(f, loop)->node.next;
}

/* ---- Closing it ----
 *
 * A var has no list of its uses.  So a twin takes its place, and the uses within the loop, which
 * can be found.  The old var is left with the others, and is replaced by the phi.
 */

static node *add_twin(stil_func *f, node *var)
{
    node *twin = new_node(f, NODE_UNUSED);
    if (!twin)
        return NULL;
    *twin = *var;
    twin->uses = 0;
    set_notes(twin, notes_of(var));
    set_position(twin, position_of(var));
    note_link(var, LINK_MADE_FROM, twin);
    node *holder = parent_of(f, var);
    for (uint32_t i = 0; var->kind == NODE_RESULT && i < num_results(holder); i++)
        if (result(f, holder, i) == var)
            holder->spill->results[i] = ref_of(twin);
    if (var->kind != NODE_RESULT) {
        ref *list = var->kind == NODE_PHI ? &((block *)holder)->phis : &holder->first;
        list_insert(f, list, var->parent, var, twin);
        list_remove(f, list, var);
        var->arity = 0;
    }
    var->erased = true;
    return twin;
}

static void use_twin(const stil_func *f, ref *slot, void *twins)
{
    node *var = var_in(f, slot);
    const ref twin = index_map_get(twins, *slot);
    if (twin) {
        var->uses--;
        node_at(f, *slot = twin)->uses++;
    }
}

bool close_loop(stil_func *f, node *loop)
{
    heap *h = heap_of(f);
    const stmt_run run = run_of(f, loop);
    ref_vec vars = {0};
    index_map twins = {0};
    const bool can =
        list_exports(f, run, false, &vars) && !(vars.count && survey_loop(f, loop).jumps_past);
    for (uint32_t i = 0; can && i < vars.count && !heap_exhausted(h); i++) {
        const node *twin = add_twin(f, node_at(f, vars.at[i]));
        if (twin)
            index_map_put(h, &twins, vars.at[i], ref_of(twin));
    }
    if (twins.count)
        each_use_in(f, run, use_twin, &twins);
    for (uint32_t i = 0; can && i < vars.count && !heap_exhausted(h); i++) {
        node *var = node_at(f, vars.at[i]), *twin = node_at(f, index_map_get(&twins, vars.at[i]));
        node *phi = insert_phi(f, run.last, type_of(f, twin), twin);
        for (uint32_t k = 0; phi && k < run.last->num_preds; k++)
            set_operand(f, phi, k, twin);
        if (phi)
            forward_var(var, phi);
    }
    vec_free(h, &vars);
    index_map_free(h, &twins);
    return can && !heap_exhausted(h);
}

/* ---- Its edges ---- */

static bool move_header_to_body(stil_func *f, node *loop)
{
    block *head = loop_head(f, loop), *old_first = first_block(f, last_arm(f, loop));
    block *first = split_block(f, head, node_or_null(f, head->node.first));
    if (!first)
        return false;
    block *last = test_block(f, loop);
    const bool goes_on = old_first->node.reachable;
    old_first->num_preds = 0;
    move_stmts(f, &first->node, NULL, last_arm(f, loop), &old_first->node);
    if (!goes_on)
        erase_stmt(f, &old_first->node);
    unsettle(f, head);
    unsettle(f, last);
    settle_edges(f);
    return !heap_exhausted(heap_of(f));
}

bool join_back_edges(stil_func *f, node *loop)
{
    block *head = loop_head(f, loop);
    if (head->num_preds < 2 ||
        (loop->arity ? !tests_each_round(f, loop) : !move_header_to_body(f, loop)))
        return false;
    block *last = latch_of(f, loop), *entry = first_block(f, last_arm(f, loop));
    if (head->num_preds == 2 && last->jump == ref_of(head)) {
        clear_exit(f, last);
        return true;
    }
    block *first = split_block(f, entry, node_or_null(f, entry->node.first));
    const node *scope = first ? wrap_in(f, NODE_SCOPE, first, latch_of(f, loop)) : NULL;
    block *latch = scope ? insert_block(f, last_arm(f, loop), NULL, true) : NULL;
    if (!latch || !gather_edges(f, head, latch, block_before(f, loop)))
        return false;
    for (uint32_t i = 0; i < latch->num_preds; i++)
        if (has_target(block_at(f, preds_of(latch)[i])))
            set_jump_exit(f, block_at(f, preds_of(latch)[i]), STIL_EXIT_BREAK, scope);
    return true;
}

node *guard_loop(stil_func *f, node *loop, node *cond)
{
    block *pre = block_before(f, loop), *join = block_at(f, loop->next);
    block *first = split_block(f, pre, NULL);
    block *last = first ? insert_block(f, parent_of(f, loop), &join->node, true) : NULL;
    node *guard =
        last && gather_edges(f, join, last, NULL) ? wrap_in(f, NODE_IF, first, last) : NULL;
    if (!guard)
        return NULL;
    set_position(guard, position_of(loop));
    set_cond(f, guard, cond);
    unsettle(f, pre);
    settle_edges(f);
    return heap_exhausted(heap_of(f)) ? NULL : guard;
}

/* ---- New loops ---- */

node *open_loop(spot *at)
{
    node *always = small_literal(at->f, STIL_TYPE_BOOL, 1);
    node *loop = always ? insert_compound(at->f, at->b, NULL, NODE_WHILE, always) : NULL;
    if (loop) {
        set_position(loop, position_of(at->origin));
        at->b = loop_head(at->f, loop);
    }
    return loop;
}

node *add_loop_phi(stil_func *f, const node *loop, node *start, const node *like)
{
    block *head = loop_head(f, loop);
    node *phi = start ? insert_phi(f, head, type_of(f, start), like) : NULL;
    if (phi) {
        set_operand(f, phi, block_before(f, loop)->slot, start);
        list_remove(f, &head->phis, phi);
        list_append(f, &head->phis, ref_of(head), phi);
    }
    return phi;
}

void set_next(const stil_func *f, const node *loop, node *phi, node *value)
{
    for (uint32_t i = 0; phi && i < num_operands(phi); i++)
        if (i != block_before(f, loop)->slot)
            set_operand(f, phi, i, value);
}

bool can_count_rounds(const stil_func *f, const loop_count *c)
{
    const role_set tests = ROLE_BIT(EQUAL) | ROLE_BIT(UNEQUAL) | ROLE_BIT(LT) | ROLE_BIT(LE) |
                           ROLE_BIT(GT) | ROLE_BIT(GE) | ROLE_BIT(ULT) | ROLE_BIT(ULE) |
                           ROLE_BIT(UGT) | ROLE_BIT(UGE);
    return has_roles(f, STIL_TYPE_BOOL, ROLE_BIT(SELECT)) &&
           has_roles(f, c->bound->type,
                     tests | ROLE_BIT(ADD) | ROLE_BIT(SUB) | ROLE_BIT(MUL) | ROLE_BIT(UDIV));
}

node *count_rounds(spot at, const loop_count *c)
{
    node *first = compute_with(at, STIL_ROLE_ADD, c->counter.start, c->lead);
    const bool rises = c->counter.step > 0;
    node *rounds =
        first ? compute(at, STIL_ROLE_SUB, rises ? c->bound : first, rises ? first : c->bound)
              : NULL;
    if (c->test == STIL_ROLE_UNEQUAL)
        return compute_with(at, STIL_ROLE_UDIV, rounds, (int64_t)stride_of(c));
    if (stride_of(c) > 1 || !stops_at_bound(c)) {
        rounds = compute_with(at, STIL_ROLE_SUB, rounds, stops_at_bound(c));
        rounds = compute_with(at, STIL_ROLE_UDIV, rounds, (int64_t)stride_of(c));
        rounds = compute_with(at, STIL_ROLE_ADD, rounds, 1);
    }
    node *enters = compute(at, c->test, first, c->bound);
    return select_value(at, enters, rounds, integer(at.f, c->bound->type, 0));
}
