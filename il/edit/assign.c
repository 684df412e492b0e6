/* assign.c - making, placing and changing assignments, phis and vars. */
#include "il/edit/assign.h"

#include "il/checks.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/typing.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/attr.h"

static bool check_operands(stil_func *f, const stil_rhs *rhs)
{
    if (rhs->num_operands && !rhs->operands)
        return report(blame_func(f), "the list of operands is missing (NULL)");
    for (size_t i = 0; i < rhs->num_operands; i++)
        if (!check_var(f, rhs->operands[i], "an operand"))
            return false;
    return true;
}

static node *check_undefined(stil_func *f, const stil_var *handle)
{
    node *var = check_var(f, handle, "the var to define");
    if (var && var->kind != NODE_UNDEFINED)
        return report(blame_func(f), "a var can be defined only once");
    return var;
}

/* Each var is marked as it is seen, to find one that is listed twice. */
static bool check_results(stil_func *f, stil_var *const *results, size_t count)
{
    size_t good = 0;
    for (node *var; good < count && (var = check_undefined(f, results[good])); good++) {
        if (var->is_marked) {
            report(blame_func(f), "a var can be defined only once");
            break;
        }
        var->is_marked = true;
    }
    for (size_t i = 0; i < good; i++)
        var_node(results[i])->is_marked = false;
    return good == count;
}

static bool add_results(stil_func *f, node *a, stil_types types, stil_var *const *given)
{
    ref *results = func_alloc(f, types.count * sizeof *results);
    for (size_t i = 0; results && i < types.count; i++) {
        node *var = given ? var_node(given[i]) : new_var(f, NODE_RESULT, types.items[i]);
        if (!var)
            return false;
        var->kind = NODE_RESULT;
        var->parent = ref_of(a);
        results[i] = ref_of(var);
    }
    if (results) {
        a->spill->results = results;
        a->spill->num_results = (uint32_t)types.count;
    }
    return results;
}

/* Fills in all but the operands and the results.  `a` is a scratch copy, so that a node is never
 * left half made. */
static bool describe(stil_func *f, node *a, const stil_rhs *rhs, size_t num_results)
{
    a->kind = (uint8_t)(rhs->kind == STIL_RHS_LIT ? STIL_RHS_VAR : rhs->kind);
    a->op = a->kind == NODE_OP ? (uint16_t)rhs->opcode : 0;
    bool has_attrs = a->kind == NODE_OP && op_of(f, a)->num_attrs;
    if (!(has_attrs || has_symbol(a) || num_results > 1 ? add_spill(f, a, rhs->num_operands)
                                                        : make_operands(f, a, rhs->num_operands)))
        return false;
    if (has_attrs)
        a->spill->attrs = copy_attrs(f->symbol.module, op_attr_fields(op_of(f, a)), rhs->attrs);
    else if (has_symbol(a))
        a->spill->symbol = rhs->target;
    else if (has_local(a))
        a->operands[1] = ref_of(rhs->target);
    else if (a->kind == NODE_ELEMENT)
        a->operands[1] = (uint32_t)rhs->index;
    return !has_attrs || a->spill->attrs;
}

node *make_assign(stil_func *f, const stil_rhs *rhs, stil_var *const *results, size_t num_results)
{
    rhs_results typed;
    if (!check_operands(f, rhs) || (results && !check_results(f, results, num_results)) ||
        !type_rhs(blame_func(f), rhs, results, num_results, &typed))
        return NULL;
    stil_types types = typed.types;
    node *a = results && types.count == 1 ? var_node(results[0]) : new_node(f, NODE_UNUSED);
    if (!a)
        return NULL;
    node made = *a;
    if (!describe(f, &made, rhs, types.count))
        return NULL;
    *a = made;
    a->is_lanewise = typed.is_lanewise;
    a->type = types.count == 1 ? types.items[0]->id : 0;
    for (size_t i = 0; i < rhs->num_operands; i++)
        set_operand(f, a, i, check_var(f, rhs->operands[i], "an operand"));
    if (types.count > 1 && !add_results(f, a, types, results))
        return NULL;
    return a;
}

stil_assign *stil_new_assign(stil_func *func, const stil_rhs *rhs, stil_var *const *results,
                             size_t num_results)
{
    if (!check_editable(func))
        return NULL;
    if (!rhs)
        return report(blame_func(func), "the right-hand side is missing (NULL)");
    if (!LEAVES_RESERVED(rhs))
        return report(blame_func(func), RESERVED_IS_SET(stil_rhs));
    return assign_handle(make_assign(func, rhs, results, num_results));
}

stil_var *stil_new_var(stil_func *func, const char *name, const stil_type *type)
{
    if (!check_editable(func) || !check_type(blame_func(func), type))
        return NULL;
    node *var = new_var(func, NODE_UNDEFINED, type);
    copy_name(var, name);
    return (stil_var *)var;
}

void place_assign(const stil_func *f, block *b, node *anchor, node *a)
{
    unplace(f, a);
    list_insert(f, &b->node.first, ref_of(b), anchor, a);
}

node *insert_assign(stil_func *f, block *b, node *anchor, const stil_rhs *rhs)
{
    node *a = make_assign(f, rhs, NULL, 0);
    if (a)
        place_assign(f, b, anchor, a);
    if (a && anchor)
        set_position(a, position_of(anchor));
    return a;
}

node *insert_op(stil_func *f, block *b, node *anchor, int opcode, node *x, node *y)
{
    stil_var *operands[] = {(stil_var *)x, (stil_var *)y};
    const stil_rhs rhs = {STIL_RHS_OP, opcode, .operands = operands, .num_operands = y ? 2 : 1};
    return x ? insert_assign(f, b, anchor, &rhs) : NULL;
}

node *insert_phi(stil_func *f, block *b, const stil_type *type, const node *like)
{
    node *phi = new_var(f, NODE_UNDEFINED, type);
    if (!phi || !make_phi(f, phi, b))
        return NULL;
    take_after(phi, like);
    list_insert(f, &b->phis, ref_of(b), node_or_null(f, b->phis), phi);
    return phi;
}

static void checked_place(block *b, node *anchor, const stil_assign *assign)
{
    stil_func *f = func_of(b);
    node *a = check_node(f, assign, STIL_NODE_ASSIGN, "the assignment to place");
    if (a && a->kind == NODE_PHI)
        report(blame_inner(a), "a phi cannot be moved");
    else if (a && a != anchor)
        place_assign(f, b, anchor, a);
}

void stil_append(stil_block *handle, stil_assign *assign)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    if (b)
        checked_place(b, NULL, assign);
}

node *check_anchor(const stil_assign *handle)
{
    node *anchor = check_edit(handle, STIL_NODE_ASSIGN, "the assignment to insert before");
    if (anchor && (!anchor->parent || anchor->kind == NODE_PHI))
        return report(blame_inner(anchor),
                      "nothing goes before a phi, or before an assignment that is in no block");
    return anchor;
}

void stil_insert_before(stil_assign *handle, stil_assign *assign)
{
    node *anchor = check_anchor(handle);
    if (anchor)
        checked_place(block_at(func_of(anchor), anchor->parent), anchor, assign);
}

stil_assign *stil_add_phi(stil_block *handle, stil_var *var)
{
    block *b = (block *)check_edit(handle, STIL_NODE_BLOCK, "the block");
    stil_func *f = stil_func_of(handle);
    node *phi = b ? check_undefined(f, var) : NULL;
    if (!phi)
        return NULL;
    if (begins_arm(f, b))
        return report(blame_inner(b),
                      "the first block of an arm or of a loop's body cannot have phis");
    if (!make_phi(f, phi, b))
        return NULL;
    list_append(f, &b->phis, ref_of(b), phi);
    return assign_handle(phi);
}

/* The var, if it has the type of the one that it is to replace. */
static node *check_replacement(stil_func *f, const node *user, const node *old, const stil_var *var)
{
    node *n = check_var(f, var, "the new var");
    if (n && n->type != old->type)
        return report(blame_inner(user), "the new var: expected %s, found %s",
                      type_of(f, old)->name, type_of(f, n)->name);
    return n;
}

void stil_set_phi_operand(stil_assign *handle, stil_block *pred, stil_var *var)
{
    node *phi = check_edit(handle, STIL_NODE_ASSIGN, "the phi");
    if (!phi)
        return;
    stil_func *f = func_of(phi);
    if (phi->kind != NODE_PHI) {
        report(blame_inner(phi), "expected a phi, found another assignment");
        return;
    }
    block *from = (block *)check_node(f, pred, STIL_NODE_BLOCK, "the predecessor");
    block *to = block_at(f, phi->parent);
    node *value = check_replacement(f, phi, phi, var);
    if (!from || !value)
        return;
    if (!from->jump && !from->node.attached && !to->node.attached && !add_jump(f, from, to))
        return;
    if (from->jump == phi->parent)
        set_operand(f, phi, from->slot, value);
    else
        report(blame_inner(phi), "a phi is given an operand for a block that is not a predecessor");
}

void stil_set_operand(stil_node *handle, size_t index, stil_var *var)
{
    if (!handle)
        return;
    if (index >= stil_num_operands(handle)) {
        report(blame_node(handle), "%s has no operand %zu",
               describe_kind(stil_node_kind_of(handle)), index);
        return;
    }
    node *n = check_edit(handle, stil_node_kind_of(handle), "the node");
    if (!n)
        return;
    stil_func *f = func_of(n);
    node *value = check_replacement(f, n, n->kind == NODE_PHI ? n : operand(f, n, index), var);
    if (!value)
        return;
    const node *old = operand(f, n, index);
    note_link(old && old->kind != NODE_LITERAL ? old : n, LINK_MADE_FROM_IF_NEW, value);
    set_operand(f, n, index, value);
}

void stil_replace_var(stil_var *handle, stil_var *var)
{
    node *old = check_edit(handle, STIL_NODE_VAR, "the var to replace");
    node *value = old ? check_replacement(func_of(old), old, old, var) : NULL;
    if (!value || value == old)
        return;
    if (old->kind == NODE_LITERAL)
        report(blame_func(func_of(old)), "a literal cannot be replaced");
    else
        forward_var(old, value);
}
