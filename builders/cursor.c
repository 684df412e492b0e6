/* cursor.c - cursors, and structured control at them.
 *
 * A statement joins the body as soon as it is opened, and edits erase at once what control cannot
 * reach.  So until it is closed, a loop has the test `true` and a switch has a spare arm, which
 * keep the code after them alive.  Code that follows an exit goes into a SEQ of its own, which is
 * dropped.
 */
#include "builders/cursor.h"

#include "builders/ssa/promote.h"
#include "il/checks.h"
#include "il/edit/assign.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"
#include "il/literal.h"
#include "il/tree.h"

typedef struct {
    ref stmt, loop; /* the innermost open loop so far */
    ref dropped; /* the SEQ for code that cannot be reached in the current arm, if there is any */
    bool has_second_arm, has_default;
} open_stmt;

struct cursor_state {
    VEC(open_stmt) open;
    node *anchor; /* what the cursor stood before when it opened the outermost */
};

static open_stmt *innermost(const stil_builder *b)
{
    return b->control && b->control->open.count ? &vec_top(&b->control->open) : NULL;
}

/* ---- Places ---- */

static void drop_dead_code(stil_builder *b)
{
    open_stmt *own = innermost(b);
    if (own->dropped)
        erase_stmt(b->f, node_at(b->f, own->dropped));
    own->dropped = 0;
}

void cursor_runs_off(stil_builder *b)
{
    open_stmt *own = innermost(b);
    node *seq = !own ? NULL : own->dropped ? node_at(b->f, own->dropped) : new_stmt(b->f, NODE_SEQ);
    if (seq)
        own->dropped = ref_of(seq);
    b->current = seq ? add_block(b->f, seq) : NULL;
    b->anchor = NULL;
}

/* Leaves a block that has an exit, or cannot be reached. */
static void step_aside(stil_builder *b)
{
    const node *here = &b->current->node;
    if (here->erased || !falls_through(b->current) || here->reachable != here->attached)
        cursor_runs_off(b);
}

static void go_to_arm(stil_builder *b, const node *arm)
{
    drop_dead_code(b);
    b->current = first_block(b->f, arm);
    step_aside(b);
}

static bool can_move(stil_builder *cursor)
{
    if (!is_ready(cursor, BUILDER_CURSOR))
        return false;
    if (innermost(cursor))
        return report(blame_func(cursor->f), "a cursor cannot move while it has a statement open");
    index_map_free(heap_of(cursor->f), &cursor->copies);
    return true;
}

void stil_cursor_at_end(stil_builder *cursor, stil_block *handle)
{
    if (can_move(cursor)) {
        cursor->current = (block *)check_node(cursor->f, handle, STIL_NODE_BLOCK, "the block");
        cursor->anchor = NULL;
    }
}

void stil_cursor_before(stil_builder *cursor, stil_assign *assign)
{
    if (can_move(cursor)) {
        bool own = check_node(cursor->f, assign, STIL_NODE_ASSIGN, "the assignment");
        cursor->anchor = own ? check_anchor(assign) : NULL;
        cursor->current = (block *)stil_block_of(assign_handle(cursor->anchor));
    }
}

static void settle_exit(stil_builder *b)
{
    unsettle(b->f, b->current);
    settle_edges(b->f);
    if (innermost(b))
        step_aside(b);
}

static void finish_cursor(stil_builder *b)
{
    if (innermost(b))
        report(blame_inner(node_at(b->f, innermost(b)->stmt)),
               "this statement is still open when its cursor is finished");
    else if (b->f->body && b->first_local && has_whole_phis(b->f))
        promote_locals(b->f, b->first_local - 1);
    index_map_free(heap_of(b->f), &b->copies);
}

stil_builder *stil_new_cursor(stil_func *func)
{
    static const builder_methods methods = {settle_exit, finish_cursor};
    stil_builder *b = new_builder(func, BUILDER_CURSOR);
    if (b)
        b->methods = &methods;
    return b;
}

/* ---- Opening ---- */

static bool can_open(stil_builder *b)
{
    if (!is_ready(b, BUILDER_ANY))
        return false;
    if (!innermost(b) && !b->current->node.reachable)
        return report(blame_func(b->f),
                      "a cursor can open a statement only in a reachable block of the body");
    if (!b->control && (b->control = func_alloc(b->f, sizeof *b->control)))
        *b->control = (struct cursor_state){.anchor = NULL};
    return b->control;
}

node *cursor_open(stil_builder *b, node_kind kind, const stil_var *cond)
{
    if (!can_open(b))
        return NULL;
    stil_func *f = b->f;
    node *test = kind == NODE_SCOPE   ? NULL
                 : kind == NODE_WHILE ? small_literal(f, STIL_TYPE_BOOL, 1)
                                      : checked_cond(b, kind, cond);
    node *stmt = insert_compound(f, b->current, b->anchor, kind, test);
    if (!innermost(b))
        b->control->anchor = b->anchor;
    const node *loop = kind == NODE_WHILE ? stmt : cursor_loop(b);
    const open_stmt opened = {.stmt = stmt ? ref_of(stmt) : 0, .loop = loop ? ref_of(loop) : 0};
    if (!stmt || !vec_extend(heap_of(f), &b->control->open, &opened, 1))
        return NULL;
    b->anchor = NULL;
    b->current = kind == NODE_SWITCH ? b->current : first_block(f, first_arm(f, stmt));
    return stmt;
}

/* ---- Going on to the next arm ---- */

/* The innermost open statement, if it is of that kind and not yet past `else` or `do`. */
static node *awaiting_arm(stil_builder *b, node_kind kind)
{
    const open_stmt *own = innermost(b);
    node *stmt = own ? node_at(b->f, own->stmt) : NULL;
    if (stmt && stmt->erased)
        return NULL;
    return stmt && stmt->kind == kind && (kind == NODE_SWITCH || !own->has_second_arm) ? stmt
                                                                                       : NULL;
}

void cursor_else(stil_builder *b)
{
    const node *stmt = is_ready(b, BUILDER_ANY) ? awaiting_arm(b, NODE_IF) : NULL;
    if (!stmt) {
        report(blame_func(b->f), "'else' needs an open 'if' that has none yet");
        return;
    }
    innermost(b)->has_second_arm = true;
    go_to_arm(b, last_arm(b->f, stmt));
}

void cursor_do(stil_builder *b, const stil_var *cond)
{
    node *stmt = is_ready(b, BUILDER_ANY) ? awaiting_arm(b, NODE_WHILE) : NULL;
    if (!stmt) {
        report(blame_func(b->f), "'do' needs an open 'while' that has none yet");
        return;
    }
    node *test = checked_cond(b, NODE_WHILE, cond);
    if (test && stmt->arity)
        set_cond(b->f, stmt, test);
    innermost(b)->has_second_arm = true;
    go_to_arm(b, last_arm(b->f, stmt));
}

void cursor_case(stil_builder *b, const stil_ints *values)
{
    stil_func *f = b->f;
    node *stmt = is_ready(b, BUILDER_ANY) ? awaiting_arm(b, NODE_SWITCH) : NULL;
    if (!stmt) {
        report(blame_func(f), "a case needs an open 'switch'");
        return;
    }
    node *arm = add_arm(f, stmt);
    if (!arm)
        return;
    if (values)
        set_case_values(f, arm, *values);
    innermost(b)->has_default |= !values;
    const block *pre = (block *)prev_of(f, stmt);
    if (pre->node.reachable) {
        enter_arm(f, pre, arm);
        reach_block(f, first_block(f, arm));
        settle_edges(f);
    }
    go_to_arm(b, arm);
}

/* ---- Closing ---- */

static void remove_props(stil_func *f, node *stmt, const open_stmt *own)
{
    if (stmt->kind == NODE_WHILE && !own->has_second_arm) {
        drop_operands(f, stmt);
        unsettle(f, last_block(f, first_arm(f, stmt)));
    } else if (stmt->kind == NODE_SWITCH && own->has_default) {
        erase_stmt(f, first_arm(f, stmt));
    } else if (stmt->kind == NODE_SWITCH) {
        node *spare = first_arm(f, stmt);
        list_remove(f, &stmt->first, spare);
        append_child(f, stmt, spare);
    }
    settle_edges(f);
    if (stmt->kind == NODE_SWITCH && !f->diagnostics.count)
        check_arms(blame_inner(stmt), stmt);
}

void cursor_end(stil_builder *b)
{
    stil_func *f = b->f;
    if (!is_ready(b, BUILDER_CURSOR))
        return;
    if (!innermost(b)) {
        report(blame_func(f), "'end' has nothing open to close");
        return;
    }
    drop_dead_code(b);
    const open_stmt own = vec_pop(&b->control->open);
    node *stmt = node_at(f, own.stmt);
    if (!innermost(b)) {
        vec_free(heap_of(f), &b->control->open);
        b->anchor = b->control->anchor;
    }
    if (!stmt->erased)
        remove_props(f, stmt, &own);
    b->current = stmt->erased ? NULL : block_at(f, stmt->next);
    /* The block after the statement has the exit that the cursor's place had. */
    if (!b->current || b->current->node.reachable != b->current->node.attached)
        cursor_runs_off(b);
}

void cursor_jump(stil_builder *b, stil_exit_kind kind, const stil_stmt *handle)
{
    const node *target = can_leave(b, BUILDER_ANY) ? check_target(b->f, kind, handle) : NULL;
    if (target && b->current->node.attached && !is_within(b->f, &b->current->node, target)) {
        report(blame_func(b->f), "the target of a break or continue must enclose it");
    } else if (target) {
        set_jump_exit(b->f, b->current, kind, target);
        after_exit(b);
    }
}

node *cursor_loop(const stil_builder *b)
{
    return innermost(b) ? node_or_null(b->f, innermost(b)->loop) : NULL;
}
