/* shape.h - bringing a loop into the shape in which it can be copied, and making new loops. */
#ifndef PASSES_LOOPS_SHAPE_H
#define PASSES_LOOPS_SHAPE_H

#include "il/analysis/numbers/counters.h"
#include "il/edit/arithmetic.h"
#include "il/runs.h"

/* Lists the loops, outer before inner.  It needs the function's analyses to be up to date. */
void list_loops(stil_func *f, ref_vec *loops);

/* These call `change` on each loop of a list, which they free, or of the function.  They go from
 * the last, so that none is erased before its turn.  All return whether they have changed anything.
 */
typedef bool (*loop_change)(stil_func *f, node *loop);
bool change_listed_loops(stil_func *f, ref_vec *loops, loop_change change);
bool change_loops(stil_func *f, loop_change change);

/* If loops have been copied, this merges the blocks and drops the phis that are left over.  Returns
 * `changed`. */
bool tidy_after_copying(stil_func *f, bool changed);

/* The block that ends in the loop's test, and the one that ends its body. */
static inline block *test_block(const stil_func *f, const node *loop)
{
    return last_block(f, first_arm(f, loop));
}

static inline block *latch_of(const stil_func *f, const node *loop)
{
    return last_block(f, last_arm(f, loop));
}

/* ---- What a loop has ---- */

typedef struct {
    bool has_inner_loop;
    bool breaks;     /* to its own end */
    bool jumps_past; /* to the end or the head of a statement around it */
    bool returns;
    bool traps; /* by a statement, or by an assignment otherwise than by a bad access */
    bool sets_local;
    bool reads, writes; /* memory or a global */
    bool has_pinned;
} loop_survey;

loop_survey survey_loop(stil_func *f, node *loop);

/* Whether the header is one block that does nothing but compute. */
bool has_pure_header(const stil_func *f, const node *loop);

/* ---- Changes that keep its meaning.  Each gives false, having done nothing, if it cannot. ---- */

/* Makes code after the loop take the loop's values from phis at its end, and not directly.  That
 * cannot be done if control may also jump past that end.  The old handles then mean those phis. */
bool close_loop(stil_func *f, node *loop);

/* Makes the end of the body the only way back to the head.  A loop with no test also gets all its
 * code in its body. */
bool join_back_edges(stil_func *f, node *loop);

/* Puts a closed loop whose end can be reached into the first arm of a new IF, and returns that. The
 * phis after it lack their operands for the other arm. */
node *guard_loop(stil_func *f, node *loop, node *cond);

/* Reasons that the kit gives for several of its calls. */
#define NOT_COUNTED                                                                            \
    "the loop is not counted: its test must compare a phi that gains a constant with a value " \
    "from outside"
#define LACKS_ROLES "the IL lacks operators in the roles that counting rounds needs"
#define IMPURE_HEADER "the loop's header does more than compute its test"
#define WRITES_LOCAL "a loop writes a local; run enter-ssa first"
#define HAS_PINNED "the loop has a PINNED operation, which cannot be copied"

/* ---- New loops ---- */

/* Adds a loop at the end of `at->b`, and moves `at` to its head.  Its test is `true` so far. */
node *open_loop(spot *at);

/* A phi of the head that starts as `start`.  set_next gives it its value for the next round. */
node *add_loop_phi(stil_func *f, const node *loop, node *start, const node *like);
void set_next(const stil_func *f, const node *loop, node *phi, node *value);

/* What a phi of the head starts as, and what it gets from the end of the body. */
static inline node *start_of(const stil_func *f, const node *loop, const node *phi)
{
    return operand(f, phi, block_before(f, loop)->slot);
}

static inline node *next_value_of(const stil_func *f, const node *loop, const node *phi)
{
    return operand(f, phi, latch_of(f, loop)->slot);
}

/* Computes how often a counted loop's test holds before its counter could wrap.  Unless it may
 * overshoot, that is how often it holds at all. */
bool can_count_rounds(const stil_func *f, const loop_count *c);
node *count_rounds(spot at, const loop_count *c);

#endif
