/* construct.h - turning reads and writes of locals into vars and phis, in one pass in tree order.
 *
 * The caller announces each reachable block and each loop as it comes to them, and reads and writes
 * locals in the latest block.  See ssa.c for the method.
 */
#ifndef BUILDERS_SSA_CONSTRUCT_H
#define BUILDERS_SSA_CONSTRUCT_H

#include "builders/ssa/redundant_phis.h"
#include "il/analysis/dominators.h"
#include "il/links.h"

/* Blocks by their numbers. */
typedef uint64_t block_set;
enum { BLOCKS_IN_SET = 64 };

/* Both hold the block itself. */
typedef struct {
    block_set dominators, ancestors; /* the latter reach it without a back edge */
} ssa_sets;

/* For each block, a local's phi and its last write.  Only those in its sets are filled in. */
typedef struct {
    ref at[2][BLOCKS_IN_SET];
} ssa_cells;

typedef struct {
    uint32_t block; /* a number in the order */
    ref var;
} ssa_write;

typedef struct {
    node *local;
    ssa_write latest;    /* the last read or write */
    ref unwritten;       /* stands for "no write reaches here" */
    bool has_copies;     /* it may have been given the same var twice */
    bool surely_written; /* a write dominates all that is to come */
    bool read_unwritten;
    bool lenient; /* where no write reaches, any value will do */

    /* Without a log.  A loop goes by its head. */
    block_set written, looped, merged; /* blocks and loops that write it, and blocks with its phi */

    /* With one. */
    VEC(ssa_write) writes; /* the last of each block */
    uint32_t finger;       /* where the last search of `writes` ended */
    uint32_t horizon;      /* nothing before this block matters to the local any more */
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
    VEC(ssa_read) reads;
    VEC(placed_phi) batch; /* the phis that are being completed */
    bool needs_search;     /* some of them may be redundant */
    bool has_unwritten;

    bool has_log;
    VEC(ssa_phi) known; /* a hash table by local and block */
    uint32_t num_known;
    index_vec passed;

    block_set open_loops;
    VEC(ssa_cells) cells; /* by local */
    ssa_sets sets[BLOCKS_IN_SET];
} ssa;

void ssa_start(ssa *s, stil_func *f, unsigned mode);

/* Sets the local's `index`.  */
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

static inline block_set only(uint32_t number)
{
    return (block_set)1 << number;
}

static inline uint32_t first_in(block_set set)
{
    return (uint32_t)__builtin_ctzll(set);
}

/* The blocks on the way to this one that can give the local a new value.  The head of a loop can,
 * if the loop writes the local or may still do so. */
static inline block_set sources_of(const ssa *s, const ssa_local *l, uint32_t number)
{
    return (l->written | l->looped | s->open_loops) & s->sets[number].ancestors;
}

typedef struct {
    uint32_t block;
    bool is_write; /* or else a phi */
} ssa_origin;

/* Where the value at the end of a block comes from, if it has sources.  That is the last of them if
 * it dominates the block, and otherwise the phi of the first dominator after it. */
static ALWAYS_INLINE ssa_origin origin_in(const ssa *s, const ssa_local *l, uint32_t number)
{
    const uint32_t last = BLOCKS_IN_SET - 1 - (uint32_t)__builtin_clzll(sources_of(s, l, number));
    const block_set onward = s->sets[number].dominators >> last;
    return (ssa_origin){last + first_in(onward), onward & (l->written >> last) & 1};
}

static inline bool is_made(const ssa_local *l, ssa_origin from)
{
    return (from.is_write | (l->merged >> from.block)) & 1;
}

node *ssa_find(ssa *s, uint32_t local);

/* The var that a local holds now; NULL after an error. */
static inline node *ssa_get(ssa *s, uint32_t local)
{
    const ssa_local *l = &s->locals.at[local];
    if (s->has_log || !l->surely_written)
        return ssa_find(s, local);
    const ssa_origin from = origin_in(s, l, s->now);
    if (!is_made(l, from))
        return ssa_find(s, local);
    return resolve(s->f, node_at(s->f, s->cells.at[local].at[from.is_write][from.block]));
}

void ssa_set(ssa *s, uint32_t local, node *var);

/* Goes through a function in locals form, which has its edges, and calls `visit` on each read and
 * write of a local.  That does the ssa_get or ssa_set, and may erase the assignment. */
void ssa_walk(ssa *s, stil_func *f, unsigned mode, void (*visit)(ssa *, node *, void *),
              void *with);

void ssa_finish(ssa *s);
void ssa_free(ssa *s);

#endif
