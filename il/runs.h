/* runs.h - a *run*: statements in a row, from one block to another. */
#ifndef IL_RUNS_H
#define IL_RUNS_H

#include "il/tree.h"

/* The phis of the first block are not part of it.  The run of a compound statement is *hollow*: it
 * has nothing of the block before, and only the phis of the block after. */
typedef struct {
    block *first, *last;
    bool is_hollow;
} stmt_run;

static inline stmt_run run_of(const stil_func *f, const node *stmt)
{
    if (stmt->kind == NODE_BLOCK)
        return (stmt_run){(block *)stmt, (block *)stmt, false};
    if (stmt->kind == NODE_SEQ)
        return (stmt_run){first_block(f, stmt), last_block(f, stmt), false};
    return (stmt_run){(block *)prev_of(f, stmt), block_at(f, stmt->next), true};
}

static inline bool has_phis_in(stmt_run run, const block *b)
{
    return b != run.first;
}

/* That is its assignments and its exit. */
static inline bool has_code_in(stmt_run run, const block *b)
{
    return !run.is_hollow || (b != run.first && b != run.last);
}

#define EACH_STMT_IN(w, f, run) \
    for (walk w = {&(run).first->node, false, &(run).last->node}; w.at; walk_next(f, &w))

/* These call `visit` on each operand that is not empty, and on each var that is defined.  An
 * operand of a phi belongs to the block that brings it. */
typedef void (*use_visitor)(const stil_func *f, ref *slot, void *with);
void each_use_in(const stil_func *f, stmt_run run, use_visitor visit, void *with);
void each_var_in(const stil_func *f, stmt_run run, void (*visit)(node *var, void *with),
                 void *with);

/* Lists the vars of a run that have uses outside it.  The phis of a hollow one's last block are
 * left out, unless `with_last_phis`. */
bool list_exports(stil_func *f, stmt_run run, bool with_last_phis, ref_vec *vars);

/* Whether an operation in it is PINNED, and so must not be copied. */
bool has_pinned(const stil_func *f, stmt_run run);

/* How many statements, phis and assignments it has; or if that is more than `most`, more. */
uint32_t size_of_run(const stil_func *f, stmt_run run, uint32_t most);

#endif
