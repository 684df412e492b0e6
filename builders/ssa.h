/* ssa.h - turning reads and writes of locals into vars and phis, in one pass in tree order.
 *
 * The caller announces each reachable block and each loop as it comes to them, and reads and writes
 * locals in the latest block.  See ssa.c for the method.
 */
#ifndef BUILDERS_SSA_H
#define BUILDERS_SSA_H

#include "builders/phis.h"
#include "il/analysis/dominators.h"

typedef struct {
    uint32_t block; /* a number in the order */
    ref var;
} ssa_write;

typedef struct {
    node *local;
    ssa_write latest; /* the last read or write */
    ref unwritten;    /* stands for "no write reaches here" */
    uint32_t finger;  /* where the last search of `writes` ended */
    uint32_t horizon; /* nothing before this block matters to the local any more */
    bool has_copies;  /* it may have been given the same var twice */
    bool read_unwritten;
    bool lenient;          /* where no write reaches, any value will do */
    VEC(ssa_write) writes; /* the last of each block */
} ssa_local;

/* A phi that has been handed out, and may not have operands yet. */
typedef struct {
    ref var;
    uint32_t local, block;
} ssa_phi;

typedef struct {
    uint32_t head, end; /* its first and last block; `end` is UINT32_MAX while it is open */
} ssa_loop;

/* A read that may turn out to have no write. */
typedef struct {
    ref var;
    uint32_t local;
    stil_pos position;
} ssa_read;

typedef enum {
    SSA_STRICT = 1,      /* report a read that no write reaches */
    SSA_DRY = 2,         /* do only that, and leave no phi behind */
    SSA_FALSE_PATHS = 4, /* the graph has paths that never run, which may lack a write */
    SSA_VISIT_ALL = 8,   /* ssa_walk visits every phi and assignment */
} ssa_mode;

/* Zeroed at first.  Its memory is kept for the next function. */
typedef struct {
    stil_func *f;
    heap *heap;
    unsigned mode;
    block_order order;
    uint32_t now; /* the latest block */

    forest loop_tree; /* its root, 0, is the function */
    VEC(ssa_loop) loops;
    index_vec loop_of; /* by block */
    uint32_t loop;     /* the innermost that is open */
    uint32_t nesting;  /* the caller counts the compound statements that are open */

    VEC(ssa_local) locals; /* those past `num_locals` are kept for their memory */
    uint32_t num_locals;
    VEC(ssa_phi) pending;
    VEC(ssa_phi) known; /* a hash table by local and block */
    uint32_t num_known;
    VEC(ssa_read) reads;
    VEC(placed_phi) batch; /* the phis that are being completed */
    index_vec passed;
    bool needs_search; /* some of them may be redundant */
    bool has_unwritten;
} ssa;

void ssa_start(ssa *s, stil_func *f, unsigned mode);

/* Sets the local's `index`.  One that is marked `open` is lenient. */
bool ssa_declare(ssa *s, node *local);

static inline bool ssa_knows(const ssa *s, const node *local)
{
    return local->index < s->num_locals && s->locals.at[local->index].local == local;
}

/* Every predecessor but a back edge is in place when its block is entered, and the back edges are
 * when their loop is closed.  A loop is opened just before its head is entered. */
bool ssa_enter(ssa *s, const block *b);
bool ssa_open_loop(ssa *s);
void ssa_close_loop(ssa *s);

node *ssa_find(ssa *s, uint32_t local);

/* The var that a local holds now; NULL after an error. */
static inline node *ssa_get(ssa *s, uint32_t local)
{
    ssa_write latest = s->locals.at[local].latest;
    return latest.block == s->now ? resolve(s->f, node_at(s->f, latest.var)) : ssa_find(s, local);
}

void ssa_set(ssa *s, uint32_t local, node *var);

/* Goes through a function in locals form, which has its edges, and calls `visit` on each read and
 * write of a local.  That does the ssa_get or ssa_set, and may erase the assignment. */
void ssa_walk(ssa *s, stil_func *f, unsigned mode, void (*visit)(ssa *, node *, void *),
              void *with);

void ssa_finish(ssa *s);
void ssa_free(ssa *s);

#endif
