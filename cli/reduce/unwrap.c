/* unwrap.c - replacing a compound statement by an arm, a header or a body. */
#include "cli/reduce/cuts.h"

/* The block that stands before a loop or a scope. */
static stil_block *block_before(const stil_stmt *stmt)
{
    const stil_block *entry = stil_entry_block(stmt);
    for (size_t i = 0; i < stil_num_preds(entry); i++)
        if (stil_parent(stil_block_parent(stil_pred(entry, i))) == stil_parent(stmt))
            return stil_pred(entry, i);
    return NULL;
}

/* The last predecessor takes the place of one that goes, so they are taken from the end. */
static void clear_jumps(const stil_block *to, const stil_stmt *target)
{
    for (size_t i = stil_num_preds(to); i-- > 0;)
        if (stil_exit_target(stil_pred(to, i)) == target)
            stil_set_exit(stil_pred(to, i), STIL_EXIT_FALL, NULL, 0);
}

/* Moves the code of the loop's first block out of it, as it is in the first round. */
static void peel_head(const stil_stmt *loop)
{
    stil_block *head = stil_entry_block(loop), *before = block_before(loop);
    for (stil_assign *phi = stil_first_phi(head); phi; phi = stil_next_assign(phi)) {
        stil_var *first = stil_phi_operand(phi, before);
        if (first && !stil_is_erased(first)) {
            stil_replace_var(stil_result(phi, 0), first);
            stil_erase(phi);
        }
    }
    for (stil_assign *a; stil_ok(stil_module_of(loop)) && (a = stil_first_assign(head));)
        stil_append(before, a);
}

/* Moves the statement into the first arm of a new IF.  The other arm keeps the code after it
 * reachable, and so from being erased, while the statement has no way out. */
static stil_stmt *add_bypass(stil_stmt *stmt)
{
    stil_func *func = stil_func_of(stmt);
    stil_stmt *bypass =
        stil_mk_if(stil_new_block(func, NULL), stil_default_value(func, STIL_BOOL), NULL, NULL);
    stil_insert_stmt(block_before(stmt), bypass);
    stil_insert_stmt(stil_entry_block(stil_first_child(bypass)), stmt);
    return bypass;
}

void unwrap_stmt(stil_stmt *stmt, stil_stmt *part)
{
    stil_stmt *bypass = NULL;
    if (stil_stmt_kind_of(stmt) == STIL_STMT_WHILE) {
        peel_head(stmt);
        bypass = stil_cond(stmt) ? NULL : add_bypass(stmt);
        clear_jumps(stil_entry_block(stmt), stmt);
    }
    clear_jumps(stil_next_block(stmt), stmt);
    stil_replace_stmt(stmt, part);
    if (bypass)
        stil_replace_stmt(bypass, stil_first_child(bypass));
}
