/* stock_ids.c - finds the operators of `base` in any IL.  An id is the opcode in `base` itself. */
#include "ops/stock_ids.h"

#include "il/types/descriptors.h"

stock_id stock_id_of(const stil_il *il, int opcode)
{
    return (stock_id)find_same_op(base_il(), il, opcode);
}

bool is_stock_op(const stil_op_desc *op)
{
    return stock_id_of(&(stil_il){.ops = &op, .num_ops = 1}, 0) != NOT_STOCK;
}

int stock_opcode(const stil_il *il, stock_id id)
{
    return find_stock_op(il, span_of(base_il()->ops[id]->name));
}

int num_leading_stock_ops(const stil_il *il)
{
    const stil_il *base = base_il();
    if (il == base || il->parent == base)
        return NUM_STOCK_OPS;
    int count = 0;
    while (count < NUM_STOCK_OPS && (size_t)count < il->num_ops && stock_id_of(il, count) == count)
        count++;
    return count;
}
