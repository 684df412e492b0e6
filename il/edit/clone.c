/* clone.c - copying code.  All nodes are made first, and then their refs are translated. */
#include "il/edit/clone.h"

#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"

bool map_node(cloner *c, const node *n, const node *to)
{
    return to && index_map_put(heap_of(c->to), &c->copies, ref_of(n), ref_of(to));
}

node *copy_of(const cloner *c, const node *n)
{
    const ref known = index_map_get(&c->copies, ref_of(n));
    return known ? resolve(c->to, node_at(c->to, known)) : (node *)n;
}

void free_cloner(cloner *c)
{
    index_map_free(heap_of(c->to), &c->copies);
}

/* ---- Making the nodes ---- */

static bool note_copy(cloner *c, const node *n, node *copy)
{
    set_notes(copy, notes_of(n));
    set_position(copy, position_of(n));
    note_link(n, LINK_MADE_FROM, copy);
    return map_node(c, n, copy);
}

static bool copy_results(cloner *c, const node *a, node *copy)
{
    uint32_t count = a->spill->num_results;
    ref *results = func_alloc(c->to, count * sizeof *results);
    for (uint32_t i = 0; results && i < count; i++) {
        node *var = new_var(c->to, NODE_RESULT, type_of(c->from, result(c->from, a, i)));
        if (!var)
            return false;
        var->parent = ref_of(copy);
        note_copy(c, result(c->from, a, i), var);
        results[i] = ref_of(var);
    }
    copy->spill->results = results;
    copy->spill->num_results = results ? count : 0;
    return results;
}

/* Copies all but the operands, which are left empty. */
static bool copy_fields(cloner *c, const node *n, node *copy)
{
    if (!note_copy(c, n, copy))
        return false;
    copy->op = n->op;
    if (n->kind == NODE_SEQ) {
        copy->cases = n->cases;
    } else if (n->arity != SPILLED) {
        copy->arity = n->arity;
        if (has_local(n) || n->kind == NODE_ELEMENT)
            copy->operands[1] =
                has_local(n) ? ref_of(copy_of(c, local_of(c->from, n))) : n->operands[1];
    } else {
        if (!add_spill(c->to, copy, n->spill->count))
            return false;
        if (n->kind != NODE_PHI)
            copy->spill->attrs = n->spill->attrs; /* or its symbol */
        return n->spill->num_results == 0 || copy_results(c, n, copy);
    }
    return true;
}

static bool copy_list(cloner *c, ref head, node *parent, ref *copied_head)
{
    EACH_NODE (a, c->from, head) {
        node *copy = new_node(c->to, a->kind);
        if (!copy)
            return false;
        copy->type = a->type;
        copy->is_lanewise = a->is_lanewise;
        list_append(c->to, copied_head, ref_of(parent), copy);
        if (!copy_fields(c, a, copy))
            return false;
    }
    return true;
}

/* One run of statements that is being copied. */
typedef struct {
    cloner *c;
    stmt_run run;
    ref first_new; /* a copy that is older is from another run */
} copying;

static node *new_copy_of(const copying *k, const node *stmt)
{
    node *copy = copy_of(k->c, stmt);
    return copy != stmt && ref_of(copy) >= k->first_new ? copy : NULL;
}

static bool copy_block(const copying *k, const block *b, block *copy)
{
    cloner *c = k->c;
    if (has_phis_in(k->run, b) && !copy_list(c, b->phis, &copy->node, &copy->phis))
        return false;
    if (!has_code_in(k->run, b))
        return map_node(c, &b->node, &copy->node);
    const node *target = has_target(b) ? new_copy_of(k, node_at(c->from, b->target)) : NULL;
    copy->target = target ? ref_of(target) : b->target;
    return copy_fields(c, &b->node, &copy->node) &&
           copy_list(c, b->node.first, &copy->node, &copy->node.first);
}

static bool copy_stmt(const copying *k, const node *n, node *seq)
{
    cloner *c = k->c;
    node *copy = n->kind == NODE_BLOCK ? (node *)new_block(c->to) : new_stmt(c->to, n->kind);
    if (!copy)
        return false;
    copy->attached = true;
    copy->reachable = n->reachable;
    const bool is_outermost = n->parent == k->run.first->node.parent;
    append_child(c->to, is_outermost ? seq : copy_of(c, parent_of(c->from, n)), copy);
    return n->kind == NODE_BLOCK ? copy_block(k, (const block *)n, (block *)copy)
                                 : copy_fields(c, n, copy);
}

/* ---- Linking them ---- */

static node *var_for(const cloner *c, const node *var)
{
    if (!var || var->kind != NODE_LITERAL || c->from == c->to)
        return var ? copy_of(c, var) : NULL;
    return literal(c->to, type_of(c->from, var), literal_bytes(type_of(c->from, var), var));
}

static void copy_operands(const cloner *c, const node *n)
{
    node *copy = num_operands(n) ? node_at(c->to, index_map_get(&c->copies, ref_of(n))) : NULL;
    for (uint32_t i = 0; i < num_operands(n); i++)
        set_operand(c->to, copy, i, var_for(c, operand(c->from, n, i)));
}

/* The edges keep their order, since the operands of phis do. */
static void copy_preds(const cloner *c, const block *b)
{
    block *copy = (block *)copy_of(c, &b->node);
    const ref phis = copy->phis;
    copy->phis = 0;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(c->from, preds_of(b)[i]);
        block *pred_copy = (block *)copy_of(c, &pred->node);
        if (pred->jump != ref_of(b))
            enter_arm(c->to, pred_copy, parent_of(c->to, &copy->node));
        else
            add_jump(c->to, pred_copy, copy);
    }
    copy->phis = phis;
    EACH_NODE (phi, c->from, b->phis)
        copy_operands(c, phi);
}

void copy_edge(const cloner *c, const block *like, block *from)
{
    block *to = block_at(c->to, like->jump);
    if (add_jump(c->to, from, to))
        EACH_NODE (phi, c->to, to->phis)
            set_operand(c->to, phi, from->slot, var_for(c, operand(c->to, phi, like->slot)));
}

static void link_copy(const copying *k, const node *n)
{
    const cloner *c = k->c;
    const block *b = (const block *)n;
    if (n->kind == NODE_BLOCK && has_phis_in(k->run, b))
        copy_preds(c, b);
    if (n->kind == NODE_BLOCK && !has_code_in(k->run, b))
        return;
    copy_operands(c, n);
    if (n->kind != NODE_BLOCK)
        return;
    EACH_NODE (a, c->from, n->first)
        copy_operands(c, a);
    if (has_target(b) && !new_copy_of(k, node_at(c->from, b->target)))
        copy_edge(c, b, (block *)copy_of(c, n));
}

/* Returns a new SEQ, which has all its edges but those into its first block and out of its last. */
static node *copy_run(cloner *c, stmt_run run)
{
    const copying k = {c, run, c->to->next_ref};
    node *seq = new_stmt(c->to, NODE_SEQ);
    if (!seq)
        return NULL;
    seq->attached = true;
    EACH_STMT_IN (w, c->from, run)
        if (!w.leaving && !copy_stmt(&k, w.at, seq))
            return NULL;
    EACH_STMT_IN (w, c->from, run)
        if (!w.leaving && !heap_exhausted(heap_of(c->to)))
            link_copy(&k, w.at);
    return heap_exhausted(heap_of(c->to)) ? NULL : seq;
}

block *copy_into(cloner *c, stmt_run run, block *at, node *anchor)
{
    stil_func *f = c->to;
    node *seq = copy_run(c, run);
    block *rest = seq ? split_block(f, at, anchor) : NULL;
    if (!rest || heap_exhausted(heap_of(f)))
        return NULL;
    block *first = first_block(f, seq), *last = last_block(f, seq);
    move_stmts(f, &first->node, NULL, parent_of(f, &at->node), &rest->node);
    erase_stmt(f, seq);
    unsettle(f, at);
    unsettle(f, last);
    grow_edges(f);
    drop_unreachable(f, &last->node);
    settle_edges(f);
    return heap_exhausted(heap_of(f)) ? NULL : rest;
}

/* ---- Whole functions ---- */

node *copy_body(stil_func *from, stil_func *to, const node *call)
{
    return copy_body_by(&(cloner){from, to, {0}}, call);
}

node *copy_body_by(cloner *c, const node *call)
{
    stil_func *from = c->from, *to = c->to;
    for (size_t i = 0; i < stil_num_params(from); i++) {
        const node *param = param_at(from, i);
        if (call) {
            map_node(c, param, operand(to, call, i));
            note_link(param, LINK_MADE_FROM, operand(to, call, i));
        } else {
            note_copy(c, param, param_at(to, i));
        }
    }
    EACH_NODE (local, from, from->locals) {
        node *copy = new_local(to, type_of(from, local));
        if (copy)
            note_copy(c, local, copy);
    }
    const node *body = node_at(from, from->body);
    node *seq = heap_exhausted(heap_of(to)) ? NULL : copy_run(c, run_of(from, body));
    if (seq) {
        set_notes(seq, notes_of(body));
        set_position(seq, position_of(body));
    }
    free_cloner(c);
    return seq;
}

stil_func *stil_clone_func(stil_func *func, const char *name)
{
    if (!check_idle(func) || !stil_verify(func))
        return NULL;
    if (!func->body)
        return report(blame_func(func), "@%s has no body to clone", func->symbol.notes.name);
    stil_func *copy = stil_new_func(func->symbol.module, name, func->symbol.type);
    const node *body = copy ? copy_body(func, copy, NULL) : NULL;
    if (!body)
        return NULL;
    note_func_origin(func, copy);
    copy->body = ref_of(body);
    copy->symbol.notes.annotations = func->symbol.notes.annotations;
    copy->symbol.position = func->symbol.position;
    return copy;
}
