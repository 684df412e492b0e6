/* control.c - the tree as blocks, loops and ifs.
 *
 * A label belongs to the block that it leads to, and is opened only if a branch needs it.  An arm
 * that does nothing but jump becomes a br_if, or an entry of a br_table.
 */
#include "il/module/diagnostic.h"
#include "targets/wasm/writer.h"

/* ---- Planning ---- */

static const block *block_after(const writer *w, const node *stmt)
{
    return block_at(w->f, stmt->next);
}

static const block *tester_of(const writer *w, const node *loop)
{
    const block *last = last_block(w->f, first_arm(w->f, loop));
    return test_of(w, last) ? last : NULL;
}

/* The only block of an arm, if that does nothing but jump. */
static const block *bare_block(const writer *w, const node *arm)
{
    const block *b = first_block(w->f, arm);
    return !b->node.next && stmt_plan_of(w, b)->is_bare ? b : NULL;
}

/* The block that the code of `b` runs on into, or NULL.  Those after it have been asked about. */
static const block *run_on(const writer *w, const block *b)
{
    const stil_func *f = w->f;
    const node *next = next_of(f, &b->node), *around = enclosing(f, &b->node);
    if (next && next->kind == NODE_BLOCK)
        return (const block *)next;
    if (next || test_of(w, b))
        return block_or_null(f, b->jump);
    if (!around)
        return NULL;
    if (around->kind == NODE_SWITCH) {
        stmt_plan *plan = stmt_plan_of(w, around);
        if (plan->has_arm_code || bare_block(w, parent_of(f, &b->node)))
            return NULL;
        plan->has_arm_code = true;
    } else if (around->kind == NODE_WHILE && b->node.parent == around->first) {
        return first_block(f, last_arm(f, around));
    } else if (around->kind == NODE_WHILE && tester_of(w, around) &&
               needs_copies(w, tester_of(w, around))) {
        return NULL;
    }
    return block_after(w, around);
}

static void plan_jumps(const writer *w)
{
    for (uint32_t n = w->blocks.count; n-- > 0;) {
        const block *b = w->blocks.at[n], *to = block_or_null(w->f, b->jump);
        stmt_plan *plan = stmt_plan_of(w, b);
        plan->is_bare = to && plan->first == plan->end && !test_of(w, b) && !needs_copies(w, b);
        const block *next = run_on(w, b);
        ref falls_to = next ? stmt_plan_of(w, next)->lands : 0;
        if (!b->node.reachable && next)
            plan->lands = falls_to;
        if (!to)
            continue;
        plan->is_silent = stmt_plan_of(w, to)->lands == falls_to;
        stmt_plan_of(w, to)->needs_label |= !plan->is_silent;
        if (plan->is_bare && !loop_headed_by(w->f, b))
            plan->lands = stmt_plan_of(w, to)->lands;
    }
}

/* ---- Labels ---- */

static void open_label(writer *w, unsigned code, const block *to)
{
    if (stmt_plan_of(w, to)->needs_label) {
        open_construct(w, code);
        stmt_plan_of(w, to)->depth = w->constructs.count;
    }
}

static void close_label(writer *w, const block *to)
{
    if (stmt_plan_of(w, to)->needs_label)
        close_construct(w);
}

static uint32_t depth_of(const writer *w, ref to)
{
    return stmt_plan_of(w, node_at(w->f, to))->depth;
}

static void put_branch_if(writer *w, ref to)
{
    put_byte(&w->code, CODE_BR_IF);
    put_label(w, depth_of(w, to));
}

/* ---- Tests ---- */

static void put_test(writer *w, const block *b, const node *test)
{
    const node *yes = first_entered(w->f, test),
               *no = test->kind == NODE_IF ? last_arm(w->f, test) : NULL;
    const block *bare_yes = bare_block(w, yes), *bare_no = no ? bare_block(w, no) : NULL;
    const bool yes_jumps = bare_yes && !stmt_plan_of(w, bare_yes)->is_silent;
    const bool no_jumps = !yes_jumps && bare_no && !stmt_plan_of(w, bare_no)->is_silent;
    const bool has_only_else = !yes_jumps && bare_yes && no && !bare_no;
    stmt_plan_of(w, yes)->is_skipped = yes_jumps || has_only_else;
    if (bare_no && !yes_jumps)
        stmt_plan_of(w, no)->is_skipped = true;
    if (no_jumps || has_only_else)
        put_negation(w);
    put_early_writes(w, b);
    if (yes_jumps || no_jumps) {
        put_branch_if(w, (yes_jumps ? bare_yes : bare_no)->jump);
    } else {
        open_construct(w, CODE_IF);
        stmt_plan_of(w, test)->is_open = true;
    }
}

/* The blocks of a switch begin before its value is computed, so that it can be on the stack. */
static void open_switch(writer *w, const node *stmt)
{
    open_label(w, CODE_BLOCK, block_after(w, stmt));
    for (const node *arm = last_arm(w->f, stmt); arm; arm = prev_of(w->f, arm)) {
        stmt_plan_of(w, arm)->is_skipped = bare_block(w, arm);
        stmt_plan_of(w, first_block(w->f, arm))->needs_label = !bare_block(w, arm);
        open_label(w, CODE_BLOCK, first_block(w->f, arm));
    }
}

static ref target_of(const writer *w, const node *arm)
{
    return bare_block(w, arm) ? bare_block(w, arm)->jump : arm->first;
}

/* Applies an operator to the value on the stack and a constant. */
static void put_with(writer *w, const stil_type *type, int64_t constant, int narrow_op, int wide_op)
{
    put_constant(&w->code, type, &constant);
    put_byte(&w->code, (unsigned)w->codes[type == STIL_I64 ? wide_op : narrow_op]);
}

/* An i64 that is out of range must not wrap into it. */
static void put_wide_index(writer *w, const node *held, value_span values)
{
    put_push(w, held);
    put_with(w, STIL_I64, values.low, 0, wasm_OP_sub_i64);
    put_byte(&w->code, (unsigned)w->codes[wasm_OP_i64_to_i32]);
    put_constant(&w->code, STIL_I32, &values.count);
    put_push(w, held);
    put_with(w, STIL_I64, values.low, 0, wasm_OP_sub_i64);
    put_with(w, STIL_I64, values.count, 0, wasm_OP_ult_i64);
    put_byte(&w->code, CODE_SELECT);
}

static void put_switch(writer *w, const node *stmt, const node *held)
{
    const stil_type *type = type_of(w->f, cond_of(w->f, stmt));
    value_span values = table_span(w->f, stmt);
    ref *targets = heap_zeroed(&w->heap, (size_t)values.count + 1, sizeof *targets), otherwise = 0;
    EACH_NODE (arm, w->f, targets ? stmt->first : 0) {
        otherwise = arm->cases ? otherwise : target_of(w, arm);
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++) {
            if (values.count) {
                targets[arm->cases->at[i] - values.low] = target_of(w, arm);
                continue;
            }
            put_push(w, held);
            put_with(w, type, arm->cases->at[i], wasm_OP_eq_i32, wasm_OP_eq_i64);
            put_branch_if(w, target_of(w, arm));
        }
    }
    if (targets && values.count) {
        if (held)
            put_wide_index(w, held, values);
        else if (values.low)
            put_with(w, type, values.low, wasm_OP_sub_i32, 0);
        put_byte(&w->code, CODE_BR_TABLE);
        put_unsigned(&w->code, values.count);
        for (uint32_t i = 0; i <= values.count; i++)
            put_label(w, depth_of(w, targets[i] ? targets[i] : otherwise));
        note_dead_end(w);
    } else if (targets) {
        put_jump(w, depth_of(w, otherwise));
    }
    heap_free(&w->heap, targets);
}

/* ---- The walk ---- */

static void put_return(writer *w, const block *b)
{
    const stil_type *type = w->f->symbol.type;
    for (uint32_t i = 0; b->node.op == STIL_EXIT_DIE && i < type->num_results; i++)
        put_constant(&w->code, type->parts[type->num_params + i], NULL);
    if (type->kind == STIL_TYPE_METHOD)
        put_constant(&w->code, STIL_I32, &(int32_t){status_of(b)});
    if (b != vec_top(&w->blocks))
        put_byte(&w->code, CODE_RETURN);
    note_dead_end(w);
}

static void put_block(writer *w, const block *b)
{
    const node *test = test_of(w, b);
    if (test && test->kind == NODE_SWITCH)
        open_switch(w, test);
    put_steps(w, b);
    if (test && test->kind == NODE_SWITCH) {
        put_switch(w, test, held_value(w, b));
    } else if (test) {
        put_test(w, b, test);
    } else if (b->jump) {
        put_copies(w, b);
        if (!stmt_plan_of(w, b)->is_silent)
            put_jump(w, depth_of(w, b->jump));
    } else if (b->node.op == STIL_EXIT_TRAP) {
        const node *last = list_last(w->f, b->node.first);
        if (!last || last->kind != NODE_OP || !never_completes(last->op))
            put_byte(&w->code, CODE_UNREACHABLE);
        note_dead_end(w);
    } else if (!falls_through(b) || b == vec_top(&w->blocks)) {
        put_return(w, b);
    }
}

static void enter(writer *w, const node *n)
{
    const node *around = parent_of(w->f, n);
    if (n->kind == NODE_BLOCK && n->reachable)
        put_block(w, (const block *)n);
    if (n->kind == NODE_SCOPE || n->kind == NODE_WHILE)
        open_label(w, CODE_BLOCK, block_after(w, n));
    if (n->kind == NODE_WHILE) {
        open_label(w, CODE_LOOP, loop_head(w->f, n));
        w->loop_depth++;
    }
    if (n->kind != NODE_SEQ || !around)
        return;
    if (around->kind == NODE_SWITCH)
        close_construct(w);
    else if (around->kind == NODE_IF && !n->next && stmt_plan_of(w, around)->is_open &&
             !stmt_plan_of(w, first_arm(w->f, around))->is_skipped)
        put_else(w);
}

static void leave(writer *w, const node *n)
{
    if (stmt_plan_of(w, n)->is_open)
        close_construct(w);
    if (n->kind == NODE_WHILE) {
        if (tester_of(w, n))
            put_copies(w, tester_of(w, n));
        close_label(w, loop_head(w->f, n));
        w->loop_depth--;
    }
    if (is_compound(n))
        close_label(w, block_after(w, n));
}

static void put_locals(writer *w)
{
    const char *forms = w->slot_forms.at;
    uint32_t first = w->f->symbol.type->num_params, count = w->slot_forms.count, groups = 0;
    if (count > MOST_LOCALS)
        report(blame_func(w->f), "this function needs %u locals, and engines allow %d", count,
               MOST_LOCALS);
    for (uint32_t i = first; i < count; i++)
        groups += i == first || forms[i] != forms[i - 1];
    put_unsigned(&w->code, groups);
    for (uint32_t i = first, start = first; i < count; i++) {
        if (i + 1 == count || forms[i + 1] != forms[i]) {
            put_unsigned(&w->code, i + 1 - start);
            put_byte(&w->code, (uint8_t)forms[i]);
            start = i + 1;
        }
    }
    for (uint32_t i = 0; i < first; i++)
        w->is_written.at[i] = true;
}

void put_body(writer *w, stil_func *f)
{
    heap *h = &w->heap;
    w->f = f;
    w->values.count = w->stmts.count = w->blocks.count = w->steps.count = 0;
    w->slot_forms.count = w->is_written.count = w->last.end = w->dead_end = 0;
    w->earlies.count = w->spared.count = w->sets.count = w->cuts.count = 0;
    if (!vec_resize(h, &w->values, f->next_ref) || !vec_resize(h, &w->stmts, f->num_stmts))
        return;
    EACH_BLOCK (b, f) {
        const node *branch = b->node.reachable && falls_through(b) ? branch_of(f, b) : NULL;
        *stmt_plan_of(w, b) =
            (stmt_plan){.lands = ref_of(b), .test = branch && branch->arity ? ref_of(branch) : 0};
        vec_push(h, &w->blocks, b);
    }
    schedule(w);
    if (!heap_exhausted(h))
        assign_slots(w);
    if (!vec_resize(h, &w->is_written, w->slot_forms.count) || !vec_reserve(h, &w->code.text, 1) ||
        heap_exhausted(h))
        return;
    plan_jumps(w);
    put_locals(w);
    EACH_WALK (at, f, node_at(f, f->body)) {
        if (at.leaving)
            leave(w, at.at);
        else if (stmt_plan_of(w, at.at)->is_skipped)
            at.leaving = true;
        else
            enter(w, at.at);
    }
    if (!vec_top(&w->blocks)->node.reachable && call_results(f->symbol.type).count)
        put_byte(&w->code, CODE_UNREACHABLE);
    put_byte(&w->code, CODE_END);
    apply_cuts(w);
}
