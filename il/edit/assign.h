/* assign.h - making, placing and changing assignments, phis and vars. */
#ifndef IL_EDIT_ASSIGN_H
#define IL_EDIT_ASSIGN_H

#include "il/func.h"
#include "il/links.h"

/* stil_new_assign, without the check that the function can be edited. */
node *make_assign(stil_func *f, const stil_rhs *rhs, stil_var *const *results, size_t num_results);

/* A short cut past make_assign for a plain operator, whose operands the caller has checked.  With
 * one operand, `y` is `x`. */
static inline node *make_plain_op(stil_func *f, int opcode, node *x, node *y)
{
    const op_facts op = f->symbol.module->ops[opcode];
    node *a = new_node(f, NODE_OP);
    if (!a)
        return NULL;
    bool binary = op.arity == 2;
    *a = (node){NODE_OP, .arity = binary ? 2 : 1, .op = (uint16_t)opcode, .type = op.result,
                .operands = {ref_of(x), binary ? ref_of(y) : 0}};
    x->uses++;
    y->uses += binary;
    return a;
}

/* Checks an assignment that others are to go before. */
node *check_anchor(const stil_assign *handle);

/* Places an assignment before `anchor`, or last if that is NULL. */
void place_assign(const stil_func *f, block *b, node *anchor, node *a);

/* Makes an assignment and places it, with the position of `anchor` if there is one. */
node *insert_assign(stil_func *f, block *b, node *anchor, const stil_rhs *rhs);

/* The same for an operator with no attributes, and one operand or two.  It passes a NULL `x`
 * through. */
node *insert_op(stil_func *f, block *b, node *anchor, int opcode, node *x, node *y);

/* A new phi whose operands are empty, which takes after `like`.  It is first in its block. */
node *insert_phi(stil_func *f, block *b, const stil_type *type, const node *like);

/* Turns an undefined var into a phi with an empty operand for each predecessor of the block.  It
 * does not join the block's list. */
static inline bool make_phi(stil_func *f, node *var, const block *b)
{
    var->kind = NODE_PHI;
    if (make_operands(f, var, b->num_preds))
        return true;
    var->kind = NODE_UNDEFINED;
    return false;
}

#endif
