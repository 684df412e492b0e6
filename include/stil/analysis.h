/* analysis.h - facts about a function, each worked out when first asked for and then kept.
 *
 * Edits do not update them.  The pipeline drops those that a pass says it invalidates; elsewhere,
 * call stil_invalidate.  One that is out of date gives old answers, or none, but is safe to ask.
 */
#ifndef STIL_ANALYSIS_H
#define STIL_ANALYSIS_H

#include <stil/node.h>
#include <stil/table.h>

STIL_BEGIN_API

/* A set of these bits. */
typedef unsigned stil_analyses;
enum {
    STIL_DOMINATORS = 1 << 0,
    STIL_LOOPS = 1 << 1,
    STIL_USERS = 1 << 2,
    STIL_LIVENESS = 1 << 3,
    STIL_REACHING_WRITES = 1 << 4,
    STIL_NESTING = 1 << 5,
    STIL_RANGES = 1 << 6,
    STIL_MEMORY = 1 << 7,
    STIL_CALL_EFFECTS = 1 << 15, /* of the whole module, whichever function is named */

    /* What an edit invalidates if it leaves statements and exits alone, and what any edit may. Both
     * take in the analyses of later versions. */
    STIL_CODE_ANALYSES = 0xffff & ~(STIL_DOMINATORS | STIL_LOOPS),
    STIL_ALL_ANALYSES = 0xffffff
};

/* Drops what has been worked out about one function, or about all. */
void stil_invalidate(stil_node *module_or_func, stil_analyses analyses);

/* ---- Dominators.  A reachable block dominates itself; the others take no part. ---- */

/* A block's immediate dominator, and its children in the dominator tree, in tree order. */
stil_block *stil_idom(const stil_block *block);
stil_block *stil_first_dominated(const stil_block *block);
stil_block *stil_next_dominated(const stil_block *child);

/* In constant time. */
bool stil_dominates(const stil_block *a, const stil_block *b);

/* The nearest block that dominates both, in logarithmic time. */
stil_block *stil_common_dominator(const stil_block *a, const stil_block *b);

/* ---- Loops.  A WHILE holds the blocks of its header and its body. ---- */

/* The innermost loop that holds a reachable block, or NULL, and how many do. */
stil_stmt *stil_loop_of(const stil_block *block);
size_t stil_loop_depth(const stil_block *block);

/* The loop directly around a loop, or NULL; and whether a block is anywhere in one. */
stil_stmt *stil_outer_loop(const stil_stmt *loop);
bool stil_loop_holds(const stil_stmt *loop, const stil_block *block);

/* ---- Counters.  These are read off the loop each time, so they are never out of date. ---- */

/* If the var is a *counter*, which is a phi of the loop's head that gains the same in each round,
 * this is the gain: a literal, or a var from outside the loop.  Otherwise it is NULL. */
stil_var *stil_step_of(const stil_stmt *loop, const stil_var *var);

/* A loop is *counted* if its test compares `counter + lead` with a var from outside it, and a
 * constant step leads the counter towards that.  It may have other ways out as well. */
typedef struct {
    stil_var *counter, *start, *bound;
    int64_t step, lead;
    stil_role test;     /* the loop goes on while this holds, with the counter on its left */
    bool may_overshoot; /* the counter may pass the bound and wrap, with the test still holding */
    bool has_trips;
    uint64_t trips; /* if so: how often the test holds, unless the loop is left otherwise */
    uint64_t reserved[4];
} stil_loop_count;

/* Whether the loop is counted.  If so, this fills in `count`, which may be NULL. */
bool stil_count_loop(const stil_stmt *loop, stil_loop_count *count);

/* ---- Ranges.  `where` is just before an assignment, or the end of a block. ---- */

/* From `low` up to and including `high`.  Integers are signed, and a bool is 0 or 1. */
typedef struct {
    int64_t low, high;
} stil_interval;

/* What an integer or a bool can be there, from how it is computed and the tests that dominate. */
stil_interval stil_range_of(const stil_var *var, const stil_node *where);

/* Whether a comparison of two integers, such as STIL_ROLE_LT, is sure to hold there. */
bool stil_is_known(const stil_var *x, stil_role test, const stil_var *y, const stil_node *where);

/* ---- Memory, which takes in the globals ---- */

typedef enum { STIL_MAY_OVERLAP, STIL_APART, STIL_SAME_BYTES } stil_overlap;

/* Whether two assignments may touch one byte.  A var is taken to have the same value in both, as it
 * does within one round of a loop.  Two that only read may count as apart by what a user claims. */
stil_overlap stil_overlap_of(const stil_assign *a, const stil_assign *b);

/* The latest assignment that may write what this one reads, if that is the same on every path.
 * Otherwise the block where the paths meet, or the function's first block if there is no write.
 * After 100 writes, the search gives the one that it has come to. */
stil_node *stil_write_seen_by(const stil_assign *read);

/* ---- The uses of a var in the body, in tree order ---- */

/* `user` and `index` are what stil_operand and stil_set_operand take. */
typedef struct {
    stil_node *user;
    size_t index;
} stil_use;

/* Unlike stil_use_count, this leaves out uses by nodes that are not in the body. */
size_t stil_num_uses(const stil_var *var);
stil_use stil_use_at(const stil_var *var, size_t index);

/* ---- Liveness ---- */

/* Whether a use of the var can be reached from the block's start, or end, without passing its
 * definition.  A phi uses its operand on the edge, and defines its var within its block.  Literals
 * are never live.  The first question about a var takes time in proportion to its life. */
bool stil_is_live_in(const stil_var *var, const stil_block *block);
bool stil_is_live_out(const stil_var *var, const stil_block *block);

/* ---- Reaching writes ---- */

/* The writes whose value a read of a local may see, with NULL for the local's initial value.  It
 * stores at most `room` of them, in no promised order, and returns how many there are. */
size_t stil_reaching_writes(const stil_assign *read, stil_assign **writes, size_t room);

/* ---- Effects ---- */

/* What a call of a function may do, through all that it calls; or what an assignment may.  One that
 * may not end, having a loop or recursion, counts as STIL_MAY_TRAP. */
stil_traits stil_effects_of(const stil_node *func_or_assign);

/* ---- Nesting, for back ends ---- */

/* Whether the var can be computed where it is used, as part of an expression.  It then has one use,
 * in its own block or by that block's exit, test or outgoing edge; it cannot trap or write; and
 * nothing between writes what it reads, however many of the vars around it nest too.  Expressions
 * stay small, so a back end can recurse on them. */
bool stil_may_nest(const stil_var *var);

/* ---- Data flow over a lattice of the user's ---- */

/* Zero is the default of every field.  A fact is `size` bytes, and zero bytes are the least. */
typedef struct {
    size_t size;
    bool backward;
    const void *boundary; /* the fact at the entry, or going backward at each way out */
    void *user;

    /* Sets `to` to the fact on the far side of the block. */
    void (*transfer)(stil_block *block, const void *from, void *to, void *user);

    /* Raises `into` by a fact that comes along the edge from `pred` to `succ`, in the direction of
     * the flow.  Returns whether that changed it. */
    bool (*join)(stil_block *pred, stil_block *succ, const void *fact, void *into, void *user);
    uint64_t reserved[6];
} stil_flow;

/* The least solution, for the caller to release.  A block's cell has two facts: the one at its
 * start, then the one at its end. */
stil_property *stil_solve(stil_func *func, const stil_flow *flow);

STIL_END_API
#endif
