/* state.h - the state of SSA construction, which only construct.c and write_log.c look into. */
#ifndef BUILDERS_SSA_STATE_H
#define BUILDERS_SSA_STATE_H

#include "builders/ssa/construct.h"
#include "builders/ssa/redundant_phis.h"
#include "il/analysis/dominators.h"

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

struct ssa {
    stil_func *f;
    heap *heap;
    unsigned mode;
    block_order order;
    uint32_t now; /* the latest block */

    forest loop_tree; /* its root, 0, is the function */
    VEC(ssa_loop) loops;
    index_vec loop_of; /* by block */
    uint32_t loop;     /* the innermost that is open */
    uint32_t nesting;  /* how many compound statements are open */

    VEC(ssa_local) locals;
    VEC(ssa_phi) pending;
    VEC(ssa_read) reads;
    VEC(placed_phi) batch; /* the phis that are being completed */
    bool needs_search;     /* some of them may be redundant */
    bool has_unwritten, has_false_paths;

    bool has_log;
    VEC(ssa_phi) known; /* a hash table by local and block */
    uint32_t num_known;
    index_vec passed;

    block_set open_loops;
    VEC(ssa_cells) cells; /* by local */
    ssa_sets sets[BLOCKS_IN_SET];
};

static inline uint32_t first_in(block_set set)
{
    return (uint32_t)__builtin_ctzll(set);
}

/* A phi at the start of a block, whose operands come later; and the value of a local where no write
 * reaches.  Each is 0 if memory has run out. */
ref ssa_new_phi(ssa *s, uint32_t local, uint32_t number);
ref ssa_unwritten(ssa *s, ssa_local *l);

/* ---- For a function that is too large for sets of blocks (write_log.c) ---- */

/* Takes over from the sets of blocks. */
bool start_log(ssa *s);

/* Enters the local's `latest`. */
void log_write(ssa *s, ssa_local *l);
bool log_has_write_in(ssa_local *l, ssa_loop loop);

/* The value of a local at the end of a block, or 0 if memory has run out. */
ref value_in_log(ssa *s, uint32_t local, uint32_t number);

#endif
