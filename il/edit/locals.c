/* locals.c - reads and writes of locals, and replacing results, for builders and passes. */
#include "il/edit/locals.h"

#include "il/edit/assign.h"
#include "il/notes.h"

void replace_result(const stil_func *f, const node *a, uint32_t index, node *var)
{
    node *old = result(f, a, index);
    if (old->retired || old == var)
        return;
    lend_name(var, old);
    forward_var(old, var);
}

static node *add_access(stil_func *f, block *b, node *anchor, node *local, node_kind kind)
{
    node *a = local ? new_node(f, kind) : NULL;
    if (a) {
        a->operands[1] = ref_of(local);
        place_assign(f, b, anchor, a);
        set_position(a, position_of(anchor ? anchor : &b->node));
    }
    return a;
}

node *add_get(stil_func *f, block *b, node *anchor, node *local)
{
    node *a = add_access(f, b, anchor, local, NODE_GET_LOCAL);
    if (a) {
        a->type = local->type;
        note_link(local, LINK_MADE_FROM, a);
    }
    return a;
}

node *add_set(stil_func *f, block *b, node *anchor, node *local, node *var)
{
    node *a = var ? add_access(f, b, anchor, local, NODE_SET_LOCAL) : NULL;
    if (a) {
        a->arity = 1;
        set_operand(f, a, 0, var);
        note_link(var->kind == NODE_LITERAL ? local : var, LINK_MADE_FROM, a);
    }
    return a;
}

node *local_like(stil_func *f, const node *model)
{
    node *local = new_local(f, type_of(f, model));
    if (local)
        take_after(local, model);
    return local;
}

void erase_local(stil_func *f, node *local)
{
    list_remove(f, &f->locals, local);
    local->erased = true;
}
