/* body.c - playing a function's tree to the structured builder.
 *
 * Each part of a phi is a local, written at the end of each predecessor and read at the join.  So
 * the builder places the phis again, wherever expansions have left the blocks.  A stored part is
 * copied to the phi's home instead.
 */
#include "builders/builder.h"
#include "il/func.h"
#include "il/handle.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"

static void move_to(lowerer *l, const void *n)
{
    stil_at(l->b, l->position = lower_position(l, position_of(n)));
}

static void copy_notes(lowerer *l, const node *from, void *to)
{
    if (to && (name_of(from) || notes_of(from).annotations))
        set_notes(to, lower_notes(l, notes_of(from), (type_parts){0}, 0));
}

/* ---- Phis and locals ---- */

static slice locals_for(lowerer *l, const node *n)
{
    slice *own = &l->locals.at[ref_of(n)];
    if (own->first)
        return *own;
    type_parts parts = parts_of(l, type_of(l->f, n));
    own->first = l->parts.count + 1;
    for (size_t i = 0; i < parts.types.count; i++) {
        /* A phi's local has no name, which the vars stored in it would take. */
        notes given =
            lower_notes(l, (notes){n->kind == NODE_LOCAL ? name_of(n) : NULL, NULL}, parts, i);
        node *local = (node *)stil_declare_unwritten(l->b, given.name, parts.types.items[i]);
        own->count += vec_push(l->heap, &l->parts, local);
        if (local)
            set_position(local, lower_position(l, position_of(n)));
        note_link(n, LINK_REPLACED_BY, local);
    }
    return *own;
}

static void write_parts(lowerer *l, const node *home, const node *var)
{
    l->inputs.count = 0;
    add_parts(l, var, &l->inputs);
    const slice locals = locals_for(l, home);
    const type_parts parts = parts_of(l, type_of(l->f, var));
    for (uint32_t i = 0; i < locals.count && is_going(l); i++) {
        if (!stored_size_at(parts, i))
            stil_set(l->b, l->parts.at[locals.first - 1 + i], l->inputs.at[i]);
        if (home->kind == NODE_LOCAL)
            note_link(home, LINK_REPLACED_BY, var_node(l->inputs.at[i]));
    }
}

static void read_parts(lowerer *l, const node *home, const node *var)
{
    slice locals = locals_for(l, home);
    ref first_new = l->b->f->next_ref;
    l->yields.count = 0;
    for (uint32_t i = 0; i < locals.count; i++) {
        if (stored_size_at(parts_of(l, type_of(l->f, var)), i)) {
            vec_push(l->heap, &l->yields, home_of(l, var, i));
            continue;
        }
        node *part = var_node(stil_get(l->b, l->parts.at[locals.first - 1 + i]));
        vec_push(l->heap, &l->yields, (stil_var *)part);
        if (part && var->kind == NODE_PHI && ref_of(part) >= first_new &&
            part->kind != NODE_LITERAL) {
            set_notes(part, (notes){NULL, lower_annotations(l, notes_of(var).annotations)});
            set_position(part, l->position);
        }
    }
    if (is_going(l))
        define_parts(l, var, l->yields.at, first_new);
}

/* ---- Blocks ---- */

static void lower_exit(lowerer *l, const block *b)
{
    l->inputs.count = 0;
    for (uint32_t i = 0; i < num_operands(&b->node); i++)
        add_parts(l, operand(l->f, &b->node, i), &l->inputs);
    if (!falls_through(b) && !has_target(b) && b->node.op != STIL_EXIT_TRAP)
        write_stored_results(l, l->f->symbol.type, AS_PARTS, &l->inputs);
    stil_stmt *target = has_target(b) ? l->parts.at[l->vars.at[b->target].first - 1] : NULL;
    switch ((stil_exit_kind)b->node.op) {
    case STIL_EXIT_FALL:
        break;
    case STIL_EXIT_BREAK:
        stil_break(l->b, target);
        break;
    case STIL_EXIT_CONTINUE:
        stil_continue(l->b, target);
        break;
    case STIL_EXIT_RETURN:
        stil_return_values(l->b, l->inputs.at, l->inputs.count);
        break;
    case STIL_EXIT_STABILIZE:
        stil_stabilize(l->b, l->inputs.at, l->inputs.count);
        break;
    case STIL_EXIT_DIE:
        stil_die(l->b);
        break;
    case STIL_EXIT_TRAP:
        stil_trap(l->b, b->trap);
        break;
    }
}

static void lower_block(lowerer *l, const block *b)
{
    if (!name_of(l->b->current))
        copy_notes(l, &b->node, l->b->current);
    EACH_NODE (phi, l->f, b->phis) {
        move_to(l, phi);
        read_parts(l, phi, phi);
    }
    for (node *a = node_or_null(l->f, b->node.first); a && is_going(l); a = next_of(l->f, a)) {
        move_to(l, a);
        if (a->kind == NODE_GET_LOCAL)
            read_parts(l, local_of(l->f, a), a);
        else if (a->kind == NODE_SET_LOCAL)
            write_parts(l, local_of(l->f, a), operand(l->f, a, 0));
        else
            lower_assign(l, a);
    }
    if (!is_going(l))
        return;
    EACH_NODE (phi, l->f, phis_after(l->f, b))
        write_parts(l, phi, operand(l->f, phi, b->slot));
    move_to(l, b);
    copy_to_stored_phis(l, b);
    if (is_going(l))
        lower_exit(l, b);
}

/* ---- Statements ---- */

static void open_compound(lowerer *l, const node *stmt)
{
    move_to(l, stmt);
    stil_stmt *made = stmt->kind == NODE_IF       ? stil_if(l->b, lower_cond(l, stmt))
                      : stmt->kind == NODE_SWITCH ? stil_switch(l->b, lower_cond(l, stmt))
                      : stmt->kind == NODE_WHILE  ? stil_while(l->b)
                                                  : stil_scope(l->b);
    copy_notes(l, stmt, made);
    if (vec_push(l->heap, &l->parts, made))
        l->vars.at[ref_of(stmt)] = (slice){l->parts.count, 1};
}

static void begin_loop_body(lowerer *l, const node *loop)
{
    move_to(l, loop);
    stil_do(l->b, lower_cond(l, loop));
}

static void open_arm(lowerer *l, const node *arm)
{
    const node *stmt = parent_of(l->f, arm);
    if (stmt && stmt->kind == NODE_SWITCH && arm->cases)
        stil_case(l->b, arm->cases->at, arm->cases->count);
    else if (stmt && stmt->kind == NODE_SWITCH)
        stil_default(l->b);
    else if (stmt && stmt->kind == NODE_IF && !arm->next)
        stil_else(l->b);
    else if (stmt && stmt->kind == NODE_WHILE && !arm->next && stmt->arity)
        begin_loop_body(l, stmt);
    copy_notes(l, arm, parent_of(l->b->f, &l->b->current->node));
}

static void begin_body(lowerer *l)
{
    stil_func *f = l->f;
    for (size_t i = 0, next = 0; i < stil_num_params(f); i++) {
        l->yields.count = 0;
        for (size_t k = parts_of(l, type_of(f, param_at(f, i))).types.count; k > 0; k--)
            vec_push(l->heap, &l->yields, stil_param(l->b->f, next++));
        if (is_going(l))
            define_parts(l, param_at(f, i), l->yields.at, UINT32_MAX);
    }
    begin_storage(l);
    define_stored_literals(l);
    /* The default of a type need not be made of the defaults of its parts. */
    EACH_NODE (local, f, f->locals) {
        const stil_type *type = type_of(f, local);
        const node *initial = is_boxed(type) && type->has_default ? default_literal(f, type) : NULL;
        move_to(l, local);
        if (initial)
            write_parts(l, local, initial);
    }
}

void lower_body(lowerer *l, stil_func *from, stil_func *to)
{
    l->f = from;
    l->b = stil_build(to, STIL_DEFAULT_UNWRITTEN);
    l->vars.count = l->locals.count = l->parts.count = 0;
    if (!l->b || !vec_resize(l->heap, &l->vars, from->next_ref) ||
        !vec_resize(l->heap, &l->locals, from->next_ref))
        return;
    begin_body(l);
    EACH_WALK (w, from, node_at(from, from->body)) {
        if (!is_going(l))
            return;
        if (w.at->kind == NODE_BLOCK && w.at->reachable)
            lower_block(l, (block *)w.at);
        else if (w.at->kind == NODE_SEQ && !w.leaving)
            open_arm(l, w.at);
        else if (is_compound(w.at) && !w.leaving)
            open_compound(l, w.at);
        else if (is_compound(w.at))
            stil_end(l->b);
    }
    if (is_going(l))
        stil_finish(l->b);
}
