/* structured.c - the structured builder.
 *
 * A compound statement is made whole when it is opened, join and all, so the tree is always well
 * formed and is itself the stack of what is open.  Edges are added as blocks are left.  Code that
 * cannot be reached is built like any other, but gets no edges, and is dropped at the end.
 */
#include "builders/structured.h"

#include "builders/cursor.h"
#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"
#include "il/literal.h"
#include "il/tree.h"

static void move_to(stil_builder *b, block *to)
{
    b->current = to;
    if (to->node.reachable)
        ssa_enter(b->work->ssa, to);
}

/* Gives the current block, which is complete, its edges. */
static void leave(stil_builder *b)
{
    stil_func *f = b->f;
    block *from = b->current;
    if (!from->node.reachable) {
        const node *prev = prev_of(f, &from->node);
        if (from->node.first || from->node.next || !falls_through(from))
            b->work->has_unreachable = true;
        else if (prev && prev->kind == NODE_BLOCK)
            erase_stmt(f, &from->node); /* it stood after an exit, and nothing came */
        return;
    }
    block *to = derive_jump(f, from);
    if (to && add_jump(f, from, to))
        to->node.reachable = true;
}

/* Moves to an arm, which `from` enters if control gets that far. */
static void move_to_arm(stil_builder *b, const block *from, const node *arm)
{
    block *to = first_block(b->f, arm);
    if (from->node.reachable && falls_through(from)) {
        enter_arm(b->f, from, arm);
        to->node.reachable = true;
    }
    move_to(b, to);
}

static void leave_by_exit(stil_builder *b)
{
    leave(b);
    block *after = add_block(b->f, parent_of(b->f, &b->current->node));
    if (after)
        b->current = after;
}

/* ---- Opening ---- */

static node *open_compound(stil_builder *b, node_kind kind, const stil_var *cond)
{
    if (!can_leave(b, BUILDER_STRUCTURED))
        return NULL;
    bool tests = kind == NODE_IF || kind == NODE_SWITCH;
    node *var = tests ? checked_cond(b, kind, cond) : NULL;
    node *stmt =
        var || !tests ? add_compound(b->f, parent_of(b->f, &b->current->node), kind) : NULL;
    if (!stmt)
        return NULL;
    if (var)
        set_cond(b->f, stmt, var);
    stmt->is_open = true;
    leave(b);
    return ssa_open(b->work->ssa, stmt) ? stmt : NULL;
}

stil_stmt *stil_if(stil_builder *b, stil_var *cond)
{
    if (is_cursor(b))
        return (stil_stmt *)cursor_open(b, NODE_IF, cond);
    node *stmt = open_compound(b, NODE_IF, cond);
    if (stmt)
        move_to_arm(b, b->current, first_arm(b->f, stmt));
    return (stil_stmt *)stmt;
}

stil_stmt *stil_while(stil_builder *b)
{
    if (is_cursor(b))
        return (stil_stmt *)cursor_open(b, NODE_WHILE, NULL);
    node *stmt = open_compound(b, NODE_WHILE, NULL);
    if (!stmt || !vec_push(heap_of(b->f), &b->work->loops, ref_of(stmt)))
        return NULL;
    move_to(b, loop_head(b->f, stmt));
    return (stil_stmt *)stmt;
}

stil_stmt *stil_scope(stil_builder *b)
{
    if (is_cursor(b))
        return (stil_stmt *)cursor_open(b, NODE_SCOPE, NULL);
    node *stmt = open_compound(b, NODE_SCOPE, NULL);
    if (stmt)
        move_to(b, first_block(b->f, first_arm(b->f, stmt)));
    return (stil_stmt *)stmt;
}

/* Until its first arm, the builder stays in the `pre` block of a switch. */
stil_stmt *stil_switch(stil_builder *b, stil_var *value)
{
    return (stil_stmt *)(is_cursor(b) ? cursor_open : open_compound)(b, NODE_SWITCH, value);
}

/* ---- Going on to the next arm ---- */

node *innermost_open(const stil_builder *b)
{
    const node *current = &b->current->node;
    return current->next ? next_of(b->f, current) : enclosing(b->f, current);
}

static bool in_first_arm(const stil_builder *b, const node *stmt)
{
    return b->current->node.parent == stmt->first;
}

static void begin_second_arm(stil_builder *b, node *stmt)
{
    const block *from = stmt->kind == NODE_IF ? (block *)prev_of(b->f, stmt) : b->current;
    leave(b);
    move_to_arm(b, from, last_arm(b->f, stmt));
}

void stil_else(stil_builder *b)
{
    if (is_cursor(b)) {
        cursor_else(b);
        return;
    }
    if (!is_ready(b, BUILDER_STRUCTURED) || (b->language && b->constructs->takes_else(b)))
        return;
    node *stmt = innermost_open(b);
    if (stmt && stmt->kind == NODE_IF && in_first_arm(b, stmt))
        begin_second_arm(b, stmt);
    else
        report(blame_func(b->f), "'else' needs an open 'if' that has none yet");
}

void stil_do(stil_builder *b, stil_var *cond)
{
    if (is_cursor(b)) {
        cursor_do(b, cond);
        return;
    }
    if (!is_ready(b, BUILDER_STRUCTURED) || (b->language && b->constructs->takes_do(b, cond)))
        return;
    node *stmt = innermost_open(b);
    if (!stmt || stmt->kind != NODE_WHILE || !in_first_arm(b, stmt)) {
        report(blame_func(b->f), "'do' needs an open 'while' that has none yet");
        return;
    }
    node *var = checked_cond(b, NODE_WHILE, cond);
    if (var && b->current->node.reachable)
        set_cond(b->f, stmt, var);
    begin_second_arm(b, stmt);
}

static node *begin_case(stil_builder *b)
{
    if (!is_ready(b, BUILDER_STRUCTURED))
        return NULL;
    node *stmt = innermost_open(b);
    if (!stmt || stmt->kind != NODE_SWITCH)
        return report(blame_func(b->f), "a case needs an open 'switch'");
    if (stmt->first)
        leave(b);
    node *arm = add_arm(b->f, stmt);
    if (arm)
        move_to_arm(b, (block *)prev_of(b->f, stmt), arm);
    return arm;
}

static bool is_for_construct(stil_builder *b, const stil_ints *values)
{
    return b && b->language && b->kind == BUILDER_STRUCTURED && !heap_exhausted(b->heap) &&
           b->constructs->takes_case(b, values);
}

void stil_case(stil_builder *b, const int64_t *values, size_t count)
{
    if (is_cursor(b)) {
        cursor_case(b, &(stil_ints){values, count});
        return;
    }
    node *arm = is_for_construct(b, &(stil_ints){values, count}) ? NULL : begin_case(b);
    if (arm)
        set_case_values(b->f, arm, (stil_ints){values, count});
}

void stil_default(stil_builder *b)
{
    if (is_cursor(b))
        cursor_case(b, NULL);
    else if (!is_for_construct(b, NULL))
        begin_case(b);
}

/* ---- Closing ---- */

static void close_compound(stil_builder *b, node *stmt)
{
    stil_func *f = b->f;
    if (stmt->kind == NODE_SWITCH) {
        if ((has_default_arm(f, stmt) || begin_case(b)) && !f->diagnostics.count)
            check_arms(blame_inner(stmt), stmt);
    } else if (stmt->kind != NODE_SCOPE && in_first_arm(b, stmt)) {
        begin_second_arm(b, stmt);
    }
    leave(b);
    if (heap_exhausted(heap_of(f)))
        return;
    if (stmt->kind == NODE_WHILE)
        b->work->loops.count--;
    stmt->is_open = false;
    ssa_close(b->work->ssa, stmt);
    move_to(b, block_at(f, stmt->next));
}

void stil_end(stil_builder *b)
{
    if (is_cursor(b)) {
        cursor_end(b);
        return;
    }
    if (!is_ready(b, BUILDER_STRUCTURED) || (b->language && b->constructs->takes_end(b)))
        return;
    if (innermost_open(b))
        close_compound(b, innermost_open(b));
    else
        report(blame_func(b->f), "'end' has nothing open to close");
}

static void finish_structured(stil_builder *b)
{
    stil_func *f = b->f;
    if (innermost_open(b))
        report(blame_inner(innermost_open(b)), "this statement is still open when @%s is finished",
               f->symbol.notes.name);
    while (innermost_open(b) && !heap_exhausted(heap_of(f)))
        close_compound(b, innermost_open(b));
    if (heap_exhausted(heap_of(f)))
        return;
    if (b->current->node.reachable && (b->flags & STIL_THROWS) && f->symbol.type->num_results == 2)
        stil_return_values(b, NULL, 0);
    if (b->current->node.reachable && f->symbol.type->num_results > 0)
        report(blame_func(f), "@%s can reach its end without returning a value",
               f->symbol.notes.name);
    leave(b);
    ssa_finish(b->work->ssa);
    if (b->work->has_unreachable) {
        drop_unreachable(f, node_at(f, f->body));
        settle_edges(f);
    }
}

bool begin_structured(stil_builder *b)
{
    static const builder_methods methods = {leave_by_exit, finish_structured};
    stil_func *f = b->f;
    b->work->ssa = ssa_new(f, (b->flags & STIL_DEFAULT_UNWRITTEN ? 0 : SSA_STRICT) |
                                  (b->flags & STIL_KEEP_LOCALS ? SSA_DRY : 0));
    node *body = b->work->ssa ? add_arm(f, NULL) : NULL;
    if (!body)
        return false;
    block *entry = first_block(f, body);
    body->attached = entry->node.attached = entry->node.reachable = true;
    f->body = ref_of(body);
    b->kind = BUILDER_STRUCTURED;
    b->methods = &methods;
    move_to(b, entry);
    return true;
}

/* ---- Jumps ---- */

static void jump(stil_builder *b, stil_exit_kind kind, const stil_stmt *handle)
{
    const node *target = can_leave(b, BUILDER_STRUCTURED) ? check_target(b->f, kind, handle) : NULL;
    if (!target)
        return;
    if (!target->is_open) {
        report(blame_func(b->f), "the target of a break or continue must enclose it");
        return;
    }
    if (b->language && b->constructs->takes_jump(b, kind, target))
        return;
    set_jump_exit(b->f, b->current, kind, target);
    after_exit(b);
}

void stil_break(stil_builder *b, stil_stmt *loop_or_scope)
{
    (is_cursor(b) ? cursor_jump : jump)(b, STIL_EXIT_BREAK, loop_or_scope);
}

void stil_continue(stil_builder *b, stil_stmt *loop)
{
    (is_cursor(b) ? cursor_jump : jump)(b, STIL_EXIT_CONTINUE, loop);
}

stil_stmt *stil_current_loop(const stil_builder *b)
{
    if (is_cursor(b))
        return (stil_stmt *)cursor_loop(b);
    bool in_loop = b && b->kind == BUILDER_STRUCTURED && b->work->loops.count > 0;
    return in_loop ? (stil_stmt *)node_at(b->f, vec_top(&b->work->loops)) : NULL;
}
