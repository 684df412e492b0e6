/* lives.h - the ranges of positions in which each var of a function is live.
 *
 * The caller describes the code that it is about to write, going through all blocks in tree order.
 * Each block is a row of *steps*, and each step has a position.  A step reads some vars and then
 * writes others, so what it reads for the last time does not overlap what it writes.  The caller
 * decides what a step is: a statement of C, or an instruction of a machine.
 *
 *     EACH_BLOCK (b, f) {
 *         enter_block(&l, b);      then note_write for its phis, and for parameters in the first
 *         next_step(&l);           then note_read and note_write; as many steps as it needs
 *         note_phi_input(&l, ...); for each phi that the block's jump gives a value to
 *     }
 *
 * Only a var whose write has been noted has a life.  Reads of others, such as literals, are
 * ignored. If memory runs out, the heap says so, and the lives must not be asked about.
 */
#ifndef IL_ANALYSIS_LIVES_H
#define IL_ANALYSIS_LIVES_H

#include "il/analysis/nesting.h"
#include "il/layout.h"

/* The positions from `from` up to, but not including, `to`. */
typedef struct {
    uint32_t from, to;
} live_range;

/* Sorted ranges that do not overlap, and that lie side by side in the `ranges` of the lives. */
typedef struct {
    uint32_t first, count;
} range_list;

typedef struct {
    ref var;
    uint32_t class;       /* the caller's own: the kind of place that can hold the var */
    uint32_t home, birth; /* the number of the block that writes it, and the position */
    uint32_t last_read;   /* an index into `reads`, or 0 */
    ref outlasts; /* a loop that reads it and does not write it: the latest, and outermost */
} life;

typedef struct {
    uint32_t block, position;
    uint32_t previous; /* read of the same var, or 0 */
} life_read;

typedef struct {
    const block *block;
    live_range range;
    uint32_t traced;     /* the latest life that has been found to be live in the block, */
    uint32_t live_until; /* and the position at which it ends there */
} life_block;

/* A var, such as a phi, and one of its operands.  If both are given the same place, no copy is
 * needed. */
typedef struct {
    ref phi, input;
} phi_hint;

/* Lives, reads and blocks are numbered from 1 in the order in which they were noted. */
typedef struct {
    const stil_func *f;
    heap *heap;
    uint32_t now;
    VEC(life) all;
    index_vec by_ref; /* the number of a var's life, or 0 */
    VEC(life_read) reads;
    VEC(life_block) blocks;
    index_vec by_id; /* the number of a block, or 0 */
    VEC(phi_hint) hints;
    VEC(live_range) ranges;
    ref_vec open_loops; /* those around the latest block, from the outermost */
    index_vec found;    /* the blocks of the life that is being traced */
    uint64_t work;      /* how many edges all tracing has followed */
} lives;

/* ---- Describing the code ---- */

/* Returns false if memory has run out.  The lives must be freed either way. */
bool start_lives(lives *l, heap *h, const stil_func *f);
void free_lives(lives *l);

void enter_block(lives *l, const block *b);
void next_step(lives *l);
void note_write(lives *l, const node *var, uint32_t class);
void note_read(lives *l, const node *var);

/* Notes a read of each operand of `user`, which may be NULL. */
void note_operands(lives *l, const node *user);

/* Notes that no copy is needed if a var is given the place of `input`, which may be NULL. */
void note_hint(lives *l, const node *var, const node *input);

/* Notes a read at the very end of the block, and a hint.  The block can have no more steps. */
void note_phi_input(lives *l, const node *phi, const node *input);

/* For a value that the caller makes, and that no node stands for.  The first gives it a ref beyond
 * the function's, and the second notes a read at the very end of the block. */
ref note_extra_write(lives *l, uint32_t class);
void note_extra_input(lives *l, ref value);

/* Describes the whole function with a step for each assignment, and with class 0 for every var.  If
 * `nest` is not NULL, an assignment that nests is part of its user's step, and has no life. */
void describe_statements(lives *l, const nesting *nest);

/* ---- Asking about it ---- */

static inline uint32_t life_number(const lives *l, ref var)
{
    return var < l->by_ref.count ? l->by_ref.at[var] : 0;
}

static inline uint32_t block_number(const lives *l, const block *b)
{
    return b->node.id < l->by_id.count ? l->by_id.at[b->node.id] : 0;
}

/* Adds one range that covers the whole life, and may cover more.  It takes constant time. */
range_list cover_life(lives *l, uint32_t number);

/* Adds the exact ranges of a life.  It takes time in proportion to the blocks that they touch, and
 * may be called once for each life. */
range_list trace_life(lives *l, uint32_t number);

/* How many ranges of the list end at or before the position. */
uint32_t ranges_before(const lives *l, range_list list, uint32_t position);

/* Whether the list has any position of the range. */
bool meets_range(const lives *l, range_list list, live_range range);

#endif
