/* links.h - following and changing what nodes point at: lists, operands, results and notes. */
#ifndef IL_LINKS_H
#define IL_LINKS_H

#include "il/history/origins.h"
#include "il/layout.h"

/* ---- Lists ---- */

#define EACH_NODE(n, f, head) for (node *n = node_or_null(f, head); n; n = node_or_null(f, n->next))

static inline node *list_last(const stil_func *f, ref head)
{
    return head ? node_at(f, node_at(f, head)->prev) : NULL;
}

static inline node *prev_of(const stil_func *f, const node *n)
{
    node *prev = node_or_null(f, n->prev);
    return prev && prev->next ? prev : NULL;
}

static inline node *next_of(const stil_func *f, const node *n)
{
    return node_or_null(f, n->next);
}

static inline node *parent_of(const stil_func *f, const node *n)
{
    return node_or_null(f, n->parent);
}

static inline void list_append(const stil_func *f, ref *head, ref parent, node *n)
{
    ref r = ref_of(n);
    n->parent = parent;
    n->next = 0;
    if (*head) {
        node *first = node_at(f, *head);
        node_at(f, first->prev)->next = r;
        n->prev = first->prev;
        first->prev = r;
    } else {
        *head = n->prev = r;
    }
}

/* Inserts before `anchor`, or at the end if that is NULL. */
void list_insert(const stil_func *f, ref *head, ref parent, node *anchor, node *n);

/* The node keeps its `next`, so that a loop that stands on it can go on. */
void list_remove(const stil_func *f, ref *head, node *n);

static inline void append_child(const stil_func *f, node *parent, node *n)
{
    list_append(f, &parent->first, ref_of(parent), n);
}

/* ---- Operands and results ---- */

static inline uint32_t num_operands(const node *n)
{
    return n->arity == SPILLED ? n->spill->count : n->arity;
}

static inline ref *operands_of(const node *n)
{
    return n->arity == SPILLED ? n->spill->operands : (ref *)n->operands;
}

node *follow_forwards(const stil_func *f, node *var);

/* The var that a handle or an operand means now. */
static inline node *resolve(const stil_func *f, node *var)
{
    return var->retired ? follow_forwards(f, var) : var;
}

/* The var that an operand, which is not empty, means.  The operand is brought up to date. */
static inline node *var_in(const stil_func *f, ref *slot)
{
    node *var = node_at(f, *slot);
    if (var->retired)
        *slot = ref_of(var = follow_forwards(f, var));
    return var;
}

/* NULL for a phi operand that is still empty. */
static inline node *operand(const stil_func *f, const node *n, size_t index)
{
    ref *slot = &operands_of(n)[index];
    return *slot ? var_in(f, slot) : NULL;
}

/* The operands of a node, for var_in. */
#define EACH_SLOT(slot, n)                                                                     \
    for (ref *slot = operands_of(n), *slot##_end = slot + num_operands(n); slot != slot##_end; \
         slot++)

static inline bool reads_var(const stil_func *f, const node *user, const node *var)
{
    for (uint32_t i = 0; i < num_operands(user); i++)
        if (operand(f, user, i) == var)
            return true;
    return false;
}

static inline node *cond_of(const stil_func *f, const node *stmt)
{
    return stmt->arity ? operand(f, stmt, 0) : NULL;
}

/* `var` is resolved, or NULL. */
static inline void set_operand(const stil_func *f, node *n, size_t index, node *var)
{
    node *old = operand(f, n, index);
    if (old)
        old->uses--;
    if (var)
        var->uses++;
    operands_of(n)[index] = var ? ref_of(var) : 0;
}

static inline uint32_t num_results(const node *a)
{
    return a->type ? 1 : a->arity == SPILLED ? a->spill->num_results : 0;
}

/* Not resolved: it may be retired. */
static inline node *result(const stil_func *f, const node *a, size_t index)
{
    return a->type ? (node *)a : node_at(f, a->spill->results[index]);
}

/* The assignment that defines a var, or NULL. */
static inline node *def_of(const stil_func *f, const node *var)
{
    return is_assign(var) ? (node *)var : var->kind == NODE_RESULT ? node_at(f, var->parent) : NULL;
}

static inline const stil_op_desc *op_of(const stil_func *f, const node *a)
{
    return il_of(f)->ops[a->op];
}

static inline op_facts op_facts_of(const stil_func *f, const node *a)
{
    return f->symbol.module->ops[a->op];
}

/* 0 for any node but an operation that has one, and that does not go lane by lane. */
static inline stil_role role_of(const stil_func *f, const node *n)
{
    return (stil_role)(n->kind == NODE_OP && !n->is_lanewise ? op_facts_of(f, n).role : 0);
}

static inline const stil_attr *attrs_of(const node *a)
{
    return a->kind == NODE_OP && a->arity == SPILLED ? a->spill->attrs : NULL;
}

static inline uint32_t num_bodies(const stil_func *f, const node *a)
{
    return a->kind == NODE_OP ? op_facts_of(f, a).num_bodies : 0;
}

static inline stil_func *body_at(const stil_func *f, const node *a, uint32_t index)
{
    return attrs_of(a)[op_of(f, a)->num_attrs - num_bodies(f, a) + index].symbol;
}

/* Where among the operands the vars begin that a body captures.  Those of body 0 come first. */
static inline uint32_t first_capture(const stil_func *f, const node *a, uint32_t index)
{
    uint32_t first = num_operands(a);
    for (uint32_t i = index; i < num_bodies(f, a); i++)
        first -= body_at(f, a, i)->num_captures;
    return first;
}

static inline bool has_local(const node *a)
{
    return a->kind == NODE_GET_LOCAL || a->kind == NODE_SET_LOCAL;
}

static inline node *local_of(const stil_func *f, const node *a)
{
    return node_at(f, a->operands[1]);
}

static inline bool has_symbol(const node *a)
{
    return a->kind == NODE_CALL || a->kind == NODE_FUNC_VALUE || a->kind == NODE_GET_GLOBAL ||
           a->kind == NODE_SET_GLOBAL;
}

static inline const void *literal_bytes(const stil_type *type, const node *n)
{
    return type->size <= sizeof n->bits ? (const void *)&n->bits : n->bytes;
}

/* Retires `old`.  Both are resolved, and differ. */
static inline void forward_var(node *old, node *var)
{
    note_link(old, LINK_REPLACED_BY, var);
    var->uses += old->uses;
    old->retired = true;
    old->forward = ref_of(var);
}

/* ---- Names, annotations and positions.  notes.h sets them. ---- */

static inline notes notes_of(const void *n)
{
    const notes *table = page_of(n)->notes;
    return table ? table[slot_of(n)] : (notes){0};
}

static inline const char *name_of(const void *n)
{
    return notes_of(n).name;
}

static inline stil_pos position_of(const void *n)
{
    const stil_pos *table = page_of(n)->positions;
    return table ? table[slot_of(n)] : (stil_pos){0};
}

static inline bool is_known(stil_pos position)
{
    return position.source || position.line;
}

/* Where a node comes from in the source.  For one that does not say, and for 0, it is the function.
 */
static inline stil_pos position_at(const stil_func *f, ref r)
{
    const stil_pos own = r ? position_of(node_at(f, r)) : (stil_pos){0};
    return is_known(own) ? own : f->symbol.position;
}

#endif
