/* clone.c - copying a function.  All nodes are made first, and then their refs are translated. */
#include "il/edit/clone.h"

#include "il/checks.h"
#include "il/edit/edges.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"

typedef struct {
    stil_func *from, *to;
    ref *copies; /* by the ref of the original */
} cloner;

static void note_copy(const cloner *c, const node *n, node *copy)
{
    c->copies[ref_of(n)] = ref_of(copy);
    set_notes(copy, notes_of(n));
    set_position(copy, position_of(n));
    note_link(n, LINK_MADE_FROM, copy);
}

static node *copy_of(const cloner *c, const node *n)
{
    return node_at(c->to, c->copies[ref_of(n)]);
}

static bool copy_results(const cloner *c, const node *a, node *copy)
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
static bool copy_fields(const cloner *c, const node *n, node *copy)
{
    note_copy(c, n, copy);
    copy->op = n->op;
    if (n->kind == NODE_SEQ) {
        copy->cases = n->cases;
    } else if (n->arity != SPILLED) {
        copy->arity = n->arity;
        if (has_local(n) || n->kind == NODE_ELEMENT)
            copy->operands[1] = has_local(n) ? c->copies[n->operands[1]] : n->operands[1];
    } else {
        if (!add_spill(c->to, copy, n->spill->count))
            return false;
        if (n->kind != NODE_PHI)
            copy->spill->attrs = n->spill->attrs; /* or its symbol */
        return n->spill->num_results == 0 || copy_results(c, n, copy);
    }
    return true;
}

static bool copy_list(const cloner *c, ref head, node *parent, ref *copied_head)
{
    EACH_NODE (a, c->from, head) {
        node *copy = new_node(c->to, a->kind);
        if (!copy)
            return false;
        copy->type = a->type;
        list_append(c->to, copied_head, ref_of(parent), copy);
        if (!copy_fields(c, a, copy))
            return false;
    }
    return true;
}

static bool copy_stmt(const cloner *c, const node *n)
{
    node *copy = n->kind == NODE_BLOCK ? (node *)new_block(c->to) : new_stmt(c->to, n->kind);
    if (!copy || !copy_fields(c, n, copy))
        return false;
    copy->attached = true;
    copy->reachable = n->reachable;
    if (n->parent)
        append_child(c->to, copy_of(c, parent_of(c->from, n)), copy);
    if (n->kind != NODE_BLOCK)
        return true;
    const block *b = (const block *)n;
    ((block *)copy)->target = has_target(b) ? c->copies[b->target] : b->trap;
    return copy_list(c, b->phis, copy, &((block *)copy)->phis) &&
           copy_list(c, n->first, copy, &copy->first);
}

static bool copy_operands(const cloner *c, const node *n)
{
    for (uint32_t i = 0; i < num_operands(n); i++) {
        const node *var = operand(c->from, n, i);
        const stil_type *type = type_of(c->from, var);
        node *copy = var->kind == NODE_LITERAL ? literal(c->to, type, literal_bytes(type, var))
                                               : copy_of(c, var);
        if (!copy)
            return false;
        set_operand(c->to, copy_of(c, n), i, copy);
    }
    return true;
}

/* The edges keep their order, since the operands of phis do. */
static bool link_copy(const cloner *c, const block *b)
{
    block *copy = (block *)copy_of(c, &b->node);
    ref phis = copy->phis;
    copy->phis = 0;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(c->from, preds_of(b)[i]);
        block *pred_copy = (block *)copy_of(c, &pred->node);
        if (pred->jump != ref_of(b))
            enter_arm(c->to, pred_copy, parent_of(c->to, &copy->node));
        else if (!add_jump(c->to, pred_copy, copy))
            return false;
    }
    copy->phis = phis;
    EACH_NODE (phi, c->from, b->phis)
        if (!copy_operands(c, phi))
            return false;
    EACH_NODE (a, c->from, b->node.first)
        if (!copy_operands(c, a))
            return false;
    return true;
}

static node *copy_tree(const cloner *c)
{
    EACH_NODE (local, c->from, c->from->locals) {
        node *copy = new_local(c->to, type_of(c->from, local));
        if (!copy)
            return NULL;
        note_copy(c, local, copy);
    }
    node *body = node_at(c->from, c->from->body);
    EACH_WALK (w, c->from, body)
        if (!w.leaving && !copy_stmt(c, w.at))
            return NULL;
    EACH_WALK (w, c->from, body)
        if (!w.leaving &&
            (!copy_operands(c, w.at) || (w.at->kind == NODE_BLOCK && !link_copy(c, (block *)w.at))))
            return NULL;
    return copy_of(c, body);
}

node *copy_body(stil_func *from, stil_func *to, const node *call)
{
    cloner c = {from, to, heap_zeroed(heap_of(from), from->next_ref, sizeof(ref))};
    if (!c.copies)
        return NULL;
    for (size_t i = 0; i < stil_num_params(from); i++) {
        const node *param = param_at(from, i);
        if (call) {
            c.copies[ref_of(param)] = ref_of(operand(to, call, i));
            note_link(param, LINK_MADE_FROM, operand(to, call, i));
        } else {
            note_copy(&c, param, param_at(to, i));
        }
    }
    node *body = copy_tree(&c);
    heap_free(heap_of(from), c.copies);
    return body;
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
