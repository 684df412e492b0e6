/* backend.c - answers the questions that every back end asks of its module. */
#include "targets/common/backend.h"

#include "il/analysis/memory/extents.h"

#include "il/tree.h"

bool applies_stock_op(const stil_func *f, const node *a, stock_id id)
{
    const stil_il *il = il_of(f), *base = base_il();
    if (a->kind != NODE_OP || il == base || il->parent == base)
        return a->kind == NODE_OP && a->op == id;
    return stock_id_of(il, a->op) == id;
}

static bool is_small_offset(const node *offset)
{
    enum { FIRST_PAGE = 4096 };
    return offset->kind == NODE_LITERAL && offset->bits + FIRST_PAGE < 2 * FIRST_PAGE;
}

const node *root_of_fields(const stil_func *f, const node *pointer)
{
    enum { MOST_STEPS = 8 };
    for (int step = 0; step < MOST_STEPS && applies_stock_op(f, pointer, STOCK_add_ptr) &&
                       is_small_offset(operand(f, pointer, 1));
         step++)
        pointer = operand(f, pointer, 0);
    return pointer;
}

bool may_lead_from_null(const stil_func *f, const node *a)
{
    const node *root = root_of_fields(f, operand(f, a, 0));
    return !is_small_offset(operand(f, a, 1)) && !applies_stock_op(f, root, STOCK_add_ptr) &&
           !applies_stock_op(f, root, STOCK_stack_slot) &&
           !applies_stock_op(f, root, STOCK_address_of) &&
           !(root->kind == NODE_PARAM && is_noalias(root));
}

bool names_any_region(const stil_module *m)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        EACH_BLOCK (at, f)
            EACH_NODE (a, f, at->node.first)
                if (role_of(f, a) >= STIL_ROLE_LOAD && region_of(f, a))
                    return true;
    return false;
}

bool needs_pointer_width(const backend *b)
{
    bool is_narrow = b->m->pointer_bits < 64;
    for (stil_func *f = stil_first_func(b->m); f; f = stil_next_func(f))
        EACH_BLOCK (at, f)
            EACH_NODE (a, f, at->node.first)
                if (applies_stock_op(f, a, STOCK_load_ptr) ||
                    applies_stock_op(f, a, STOCK_store_ptr) ||
                    (is_narrow && applies_stock_op(f, a, STOCK_ptr_to_i64)))
                    return true;
    return false;
}

const char *named(const backend *b, const char *name)
{
    if (!name)
        b->m->heap.exhausted = true;
    return name ? name : "";
}
