/* block.c - making blocks, setting their exits, and cutting and joining them. */
#include "il/edit/block.h"

#include "il/checks.h"
#include "il/edit/assign.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"
#include "il/notes.h"

stil_block *stil_new_block(stil_func *func, const char *name)
{
    block *b = check_editable(func) ? new_block(func) : NULL;
    copy_name(b, name);
    return (stil_block *)b;
}

/* ---- Exits ---- */

void clear_exit(const stil_func *f, block *b)
{
    drop_operands(f, &b->node);
    b->node.op = STIL_EXIT_FALL;
    b->target = 0;
}

static bool take_results(stil_func *body, stil_var *const *vars, size_t count)
{
    const stil_types params = stil_type_params(body->symbol.type);
    const stil_type **results = heap_zeroed(heap_of(body), count, sizeof *results);
    for (size_t i = 0; results && i < count; i++)
        results[i] = stil_type_of(vars[i]);
    const stil_type *type =
        results ? stil_func_type(body->symbol.module, params.items, params.count, results, count)
                : NULL;
    heap_free(heap_of(body), results);
    body->draft->awaits_results = false;
    body->symbol.type = type ? type : body->symbol.type;
    return type;
}

bool check_exit(stil_func *f, stil_exit_kind kind, stil_var *const *vars, size_t count)
{
    if (count && !vars)
        return report(blame_func(f), "the list of results is missing (NULL)");
    for (size_t i = 0; i < count; i++)
        if (!check_var(f, vars[i], "a result"))
            return false;
    if (is_draft(f) && f->draft->awaits_results && !take_results(f, vars, count))
        return false;
    return type_exit(blame_func(f), kind, vars, count);
}

bool set_exit(stil_func *f, block *b, stil_exit_kind kind, stil_var *const *vars, size_t count)
{
    if (!check_exit(f, kind, vars, count))
        return false;
    clear_exit(f, b);
    if (!make_operands(f, &b->node, count))
        return false;
    b->node.op = (uint16_t)kind;
    for (size_t i = 0; i < count; i++)
        set_operand(f, &b->node, i, check_var(f, vars[i], "a result"));
    return true;
}

void set_jump_exit(const stil_func *f, block *b, stil_exit_kind kind, const node *target)
{
    clear_exit(f, b);
    b->node.op = (uint16_t)kind;
    b->target = ref_of(target);
}

bool set_trap_exit(stil_func *f, block *b, stil_trap_code code)
{
    if (code == STIL_NO_TRAP)
        return report(blame_func(f), "a trap needs a code other than 0");
    clear_exit(f, b);
    b->node.op = STIL_EXIT_TRAP;
    b->trap = code;
    return true;
}

node *check_target(stil_func *f, stil_exit_kind kind, const stil_stmt *target)
{
    bool breaks = kind == STIL_EXIT_BREAK;
    node *n = check_node(f, target, STIL_NODE_STMT,
                         breaks ? "the target of a break" : "the target of a continue");
    if (n && n->kind != NODE_WHILE && !(breaks && n->kind == NODE_SCOPE))
        return report(blame_func(f), breaks ? "the target of a break must be a loop or a scope"
                                            : "the target of a continue must be a loop");
    return n;
}

static void exit_changed(stil_func *f, block *b)
{
    unsettle(f, b);
    settle_edges(f);
}

void stil_set_exit(stil_block *handle, stil_exit_kind kind, stil_var *const *vars, size_t count)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    if (!b)
        return;
    stil_func *f = func_of(b);
    if (kind == STIL_EXIT_FALL && count == 0)
        clear_exit(f, b);
    else if (kind >= STIL_EXIT_RETURN && kind <= STIL_EXIT_DIE)
        set_exit(f, b, kind, vars, count);
    else
        report(blame_inner(b), "stil_set_exit sets a fall with no vars, return, stabilize or die");
    exit_changed(f, b);
}

static void checked_jump_exit(stil_block *handle, stil_exit_kind kind, const stil_stmt *stmt)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    stil_func *f = stil_func_of(handle);
    const node *target = b ? check_target(f, kind, stmt) : NULL;
    if (!target)
        return;
    if (b->node.attached && !is_within(f, &b->node, target)) {
        report(blame_inner(b), "the target of a break or continue must enclose it");
        return;
    }
    set_jump_exit(f, b, kind, target);
    exit_changed(f, b);
}

void stil_set_break(stil_block *handle, stil_stmt *loop_or_scope)
{
    checked_jump_exit(handle, STIL_EXIT_BREAK, loop_or_scope);
}

void stil_set_continue(stil_block *handle, stil_stmt *loop)
{
    checked_jump_exit(handle, STIL_EXIT_CONTINUE, loop);
}

void stil_set_trap(stil_block *handle, stil_trap_code code)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    if (b && set_trap_exit(func_of(b), b, code))
        exit_changed(func_of(b), b);
}

/* ---- Cutting and joining ---- */

/* Gives `to`, which falls through, the assignments from `first` on, the exit and the edges. */
static void move_tail(stil_func *f, block *from, node *first, block *to)
{
    for (node *a = first, *next; a; a = next) {
        next = next_of(f, a);
        place_assign(f, to, NULL, a);
    }
    to->node.op = from->node.op;
    to->node.arity = from->node.arity;
    to->node.bits = from->node.bits;
    to->target = from->target;
    set_position(to, position_of(from));
    set_position(from, (stil_pos){0});
    from->node.arity = 0;
    clear_exit(f, from);
    move_edges(f, from, to);
}

block *split_block(stil_func *f, block *b, node *first)
{
    block *rest = new_block(f);
    if (!rest)
        return NULL;
    node *seq = parent_of(f, &b->node);
    list_insert(f, &seq->first, b->node.parent, next_of(f, &b->node), &rest->node);
    rest->node.attached = b->node.attached;
    rest->node.reachable = b->node.reachable;
    move_tail(f, b, first, rest);
    if (b->node.reachable)
        add_jump(f, b, rest);
    if (b->node.is_unsettled)
        unsettle(f, rest);
    return rest;
}

block *check_reachable(const stil_block *handle)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    if (b && !b->node.reachable)
        return report(blame_inner(b), "the block must be a reachable one of the function's body");
    return b;
}

stil_block *stil_split_block(stil_block *handle, stil_assign *first)
{
    block *b = check_reachable(handle);
    node *a = b && first ? check_anchor(first) : NULL;
    if (!b || (first && !a))
        return NULL;
    if (a && stil_block_of(first) != handle)
        return report(blame_inner(b), "a block is split at one of its own assignments");
    return (stil_block *)split_block(func_of(b), b, a);
}

void merge_next_block(stil_func *f, block *b)
{
    block *next = block_at(f, b->node.next);
    EACH_NODE (phi, f, next->phis)
        if (!phi->retired && operand(f, phi, 0) && operand(f, phi, 0) != phi)
            forward_var(phi, operand(f, phi, 0));
    erase_list(f, &next->phis);
    next->node.reachable = false;
    remove_jump(f, b);
    list_remove(f, &parent_of(f, &b->node)->first, &next->node);
    move_tail(f, next, node_or_null(f, next->node.first), b);
    notes own = notes_of(b), other = notes_of(next);
    set_notes(b, (notes){own.name ? own.name : other.name,
                         own.annotations ? own.annotations : other.annotations});
    erase_stmt(f, &next->node);
}

void stil_merge_next_block(stil_block *handle)
{
    block *b = check_reachable(handle);
    if (!b)
        return;
    const node *next = next_of(func_of(b), &b->node);
    if (next && next->kind == NODE_BLOCK)
        merge_next_block(func_of(b), b);
    else
        report(blame_inner(b), "no block stands directly after the one to merge");
}
