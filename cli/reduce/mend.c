/* mend.c - making a function sound again after cuts: each value that is gone becomes a default. */
#include <stdlib.h>

#include "cli/reduce/cuts.h"

static void return_defaults(stil_block *block)
{
    stil_func *func = stil_func_of(block);
    stil_types types = stil_type_results(stil_type_of(func));
    stil_var **values = calloc(types.count + 1, sizeof *values);
    for (size_t i = 0; values && i < types.count; i++)
        values[i] = stil_default_value(func, types.items[i]);
    stil_set_exit(block, STIL_EXIT_RETURN, values, types.count);
    free(values);
}

static bool is_available(const stil_var *var, const stil_block *where)
{
    if (!var || stil_is_erased(var))
        return false;
    return !stil_def(var) || stil_dominates(stil_block_of(stil_def(var)), where);
}

static void mend_operands(stil_node *user, const stil_block *where)
{
    for (size_t i = 0; i < stil_num_operands(user); i++) {
        const stil_var *var = stil_operand(user, i);
        if (!is_available(var, where))
            stil_set_operand(user, i, stil_default_value(stil_func_of(user), stil_type_of(var)));
    }
}

static void mend_block(stil_block *block)
{
    for (stil_assign *phi = stil_first_phi(block); phi; phi = stil_next_assign(phi)) {
        const stil_type *type = stil_type_of(stil_result(phi, 0));
        for (size_t i = 0; i < stil_num_preds(block); i++)
            if (!is_available(stil_operand(phi, i), stil_pred(block, i)))
                stil_set_operand(phi, i, stil_default_value(stil_func_of(block), type));
    }
    for (stil_assign *a = stil_first_assign(block); a; a = stil_next_assign(a))
        mend_operands(a, block);
    mend_operands(block, block);
}

/* The block at whose end a statement's condition is tested. */
static stil_block *testing_block(const stil_stmt *stmt)
{
    bool is_loop = stil_stmt_kind_of(stmt) == STIL_STMT_WHILE;
    return stil_entry_block(is_loop ? stil_last_child(stil_first_child(stmt)) : stmt);
}

static bool has_block_after_it(const stil_block *block)
{
    const stil_stmt *stmt = stil_block_parent(block), *next = stil_next_sibling(stmt);
    stil_stmt_kind kind = stil_stmt_kind_of(next);
    return stil_stmt_kind_of(stmt) == STIL_STMT_BLOCK &&
           (kind == STIL_STMT_BLOCK || kind == STIL_STMT_IF || kind == STIL_STMT_SWITCH);
}

void mend_func(stil_func *func)
{
    stil_block *last = stil_entry_block(stil_last_child(stil_body(func)));
    if (stil_is_reachable(last) && stil_exit_of(last) == STIL_EXIT_FALL &&
        stil_type_results(stil_type_of(func)).count > 0)
        return_defaults(last);
    stil_invalidate(func, STIL_ALL_ANALYSES);
    for (stil_block *block = stil_first_block(func); block; block = stil_following_block(block))
        mend_block(block);
    for (stil_walk w = stil_walk_from(stil_body(func)); w.stmt; stil_walk_next(&w))
        if (!w.leaving && stil_cond(w.stmt))
            mend_operands(w.stmt, testing_block(w.stmt));
    for (stil_block *block = stil_first_block(func); block; block = stil_following_block(block))
        while (stil_ok(stil_module_of(func)) && has_block_after_it(block))
            stil_merge_next_block(block);
}
