/* backend.c - answers the questions that every back end asks of its module. */
#include "targets/common/backend.h"

#include "il/tree.h"

bool applies_stock_op(const stil_func *f, const node *a, stock_id id)
{
    return a->kind == NODE_OP && stock_id_of(il_of(f), a->op) == id;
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
