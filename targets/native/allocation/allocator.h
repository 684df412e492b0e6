/* allocator.h - the state of register allocation, which its files share.
 *
 * The allocator goes through the blocks once, in order, and keeps track of which value each
 * register holds.  A value that is in no register is at its home.  When a register is needed and
 * none is free, the value whose next use is farthest away gives up its own, and comes back when it
 * is used, perhaps to another.  So lives are split wherever that is needed.
 *
 * All the ways into a join have been allocated before the join is, so it picks the arrangement that
 * suits them best, and each gets the moves that lead there.  The head of a loop picks one that
 * suits the loop, so that what the loop uses is loaded before it, and what it does not is stored
 * before it.
 */
#ifndef TARGETS_NATIVE_ALLOCATION_ALLOCATOR_H
#define TARGETS_NATIVE_ALLOCATION_ALLOCATOR_H

#include "targets/native/processor.h"

typedef struct {
    vreg holds[MAX_REGS]; /* only those in `taken` count */
    reg_set taken;
    reg_set dirty; /* those whose values are not at home too */
} arrangement;

/* Values that phis join.  They try to take one register and one slot, so that the phis cost
 * nothing. */
typedef struct {
    uint32_t leader;
    uint32_t slot;
    vreg owners; /* of the slot: those that may still be live */
    uint8_t reg;
} value_web;

typedef struct {
    uint32_t number, first, end; /* the last two are positions */
    uint32_t horizon; /* what it makes is not used from here on, if control is in a tail */
    reg_set pinned;   /* where its head has the values that it uses */
} open_loop;

typedef struct {
    machine_func *mf;
    const processor *processor;
    reg_set usable[NUM_REG_CLASSES];

    const machine_block *block;
    uint32_t position;
    uint32_t sure_end;    /* control can go from the block to any use before this */
    reg_set clobbered;    /* by instructions other than calls */
    VEC(open_loop) loops; /* around the block, after one for the whole function */
    open_loop loop;       /* a copy of the innermost */
    uint32_t next_call;   /* an index into `calls` */
    arrangement now;
    uint32_t next_uses[MAX_REGS];

    index_vec calls; /* their positions, ended by NEVER */
    VEC(value_web) webs;
    VEC(arrangement) at_ends, at_heads; /* by the number of a block, and of a loop */
    VEC(machine_move) moves;            /* in the order in which they were made */
    VEC(machine_move) pending;          /* those that are to happen all at once */
    index_vec work;
} allocator;

/* Gives each operand of `mf` a register, and adds the moves. */
void allocate_registers(allocator *al);

/* ---- uses.c ---- */

/* Lists the uses of each value and the calls, and makes the webs. */
void find_uses(allocator *al);

/* Keeps `loops` up to date for a walk that comes to this block. */
void track_loops(allocator *al, uint32_t number);

/* The first use at or after a position, or NEVER.  The positions asked about must never go back. */
static inline uint32_t next_use_of(const allocator *al, machine_value *value, uint32_t from)
{
    const uint32_t *uses = al->mf->uses.at;
    uint32_t next = value->next_use;
    next += uses[next] < from; /* mostly enough, and then no branch is guessed wrongly */
    while (uses[next] < from)
        next++;
    return uses[value->next_use = next];
}

bool is_used_further_on(const allocator *al, const machine_value *value);

/* Whether control can go from this position of the current block to a use.  It may err towards yes.
 */
static inline bool is_live(const allocator *al, machine_value *value, uint32_t from)
{
    return next_use_of(al, value, from) < al->sure_end ||
           (value->end >= from && is_used_further_on(al, value));
}

/* Whether the innermost loop uses it, going by the position that was last asked about. */
static inline bool is_used_in_loop(const allocator *al, const machine_value *value)
{
    const uint32_t *next = &al->mf->uses.at[value->next_use];
    return al->loop.number &&
           (*next < al->loop.end || (next[-1] != NEVER && next[-1] >= al->loop.first));
}

/* The registers in which a call keeps it. */
static inline reg_set havens_for(const allocator *al, const machine_value *value)
{
    return value->size ? 0 : al->processor->preserved;
}

static inline bool outlasts_a_call(const allocator *al, const machine_value *value)
{
    return al->calls.at[al->next_call] < value->end;
}

/* ---- registers.c ---- */

static inline void hold(allocator *al, unsigned reg, vreg v, bool is_dirty)
{
    al->now.holds[reg] = v;
    al->now.taken |= only(reg);
    al->now.dirty = (al->now.dirty & ~only(reg)) | (reg_set)is_dirty << reg;
    al->mf->used_regs |= only(reg);
    value_numbered(al->mf, v)->reg = (uint8_t)reg;
}

/* Forgets what a register holds. */
static inline void vacate(allocator *al, unsigned reg)
{
    value_numbered(al->mf, al->now.holds[reg])->reg = AT_HOME;
    al->now.taken &= ~only(reg);
    al->now.dirty &= ~only(reg);
}

/* Notes when the value in a register is next used, or frees the register if it never is. */
static inline void keep_if_live(allocator *al, unsigned reg, uint32_t from)
{
    machine_value *value = value_numbered(al->mf, al->now.holds[reg]);
    const uint32_t next = al->next_uses[reg] = next_use_of(al, value, from);
    if (next >= al->sure_end && (value->end < from || !is_used_further_on(al, value)))
        vacate(al, reg);
}

void switch_to(allocator *al, const arrangement *other);

/* Adds a move before the current position. */
void add_move(allocator *al, vreg value, uint8_t from, uint8_t to);

/* Sees to it that a register's value is at home too.  `weight` is that of the place. */
void save(allocator *al, unsigned reg, float weight);

/* The register of these that suits a value best.  There must be one. */
uint8_t best_of(const allocator *al, const machine_value *value, reg_set choices);

/* A free register that is not `barred`, for which another value may have to go home. */
uint8_t find_register(allocator *al, const machine_value *value, reg_set barred);

/* ---- slots.c ---- */

uint32_t slot_for(allocator *al, vreg v);

/* Something reads the value's home. */
static inline void need_at_home(allocator *al, vreg v)
{
    machine_value *value = value_numbered(al->mf, v);
    value->is_needed_at_home = true;
    if ((value->kind == VALUE_COMPUTED) & !value->slot)
        slot_for(al, v);
}

static inline bool share_a_slot(const machine_value *a, const machine_value *b)
{
    return a->shares_slot & b->shares_slot & (a->web == b->web);
}

/* Where a value of a web is made: it takes the web's slot, unless another that has it is live. */
void claim_slot(allocator *al, vreg v, uint32_t from);

/* Decides where stores go, puts the moves in order, and gives each slot its place in the frame. */
void settle_moves(allocator *al);

/* ---- moves.c ---- */

/* Turns the `pending` moves into a row that has the same effect. */
void order_pending_moves(allocator *al);

/* Adds the moves for a block's jump, from the current arrangement to that of its target. */
void move_along_edge(allocator *al, machine_block *from, const arrangement *target);

/* ---- joins.c ---- */

/* Sets the arrangement at the start of a block. */
void enter_machine_block(allocator *al, uint32_t number);

#endif
