/* counters.h - the counters of a loop, and how many rounds it makes.
 *
 * Each answer is read off the loop's head in constant time, so none goes out of date.
 */
#ifndef IL_ANALYSIS_NUMBERS_COUNTERS_H
#define IL_ANALYSIS_NUMBERS_COUNTERS_H

#include "il/analysis/numbers/intervals.h"
#include "il/tree.h"

/* Whether the var is made outside the loop.  Very deep in a nest, the answer may be a false no. */
bool is_invariant(const stil_func *f, const node *var, const node *loop);

/* Whether the loop has a test, which no `continue` in its header goes round. */
bool tests_each_round(const stil_func *f, const node *loop);

/* A phi of a loop's head that gains the same in each round: the constant `step`, or else the
 * invariant `gain`. */
typedef struct {
    node *phi, *start, *gain;
    int64_t step;
} counter;

bool read_counter(const stil_func *f, const node *loop, node *phi, counter *found);

/* A loop that goes on while `counter + lead` stands in the relation `test` to the invariant
 * `bound`. The step is a constant, and leads towards the bound. */
typedef struct {
    counter counter;
    node *tested, *bound;
    int64_t lead;
    stil_role test;
} loop_count;

bool read_loop_count(const stil_func *f, const node *loop, loop_count *found);

static inline uint64_t stride_of(const loop_count *c)
{
    return c->counter.step < 0 ? -(uint64_t)c->counter.step : (uint64_t)c->counter.step;
}

/* Whether the bound itself fails the test. */
bool stops_at_bound(const loop_count *c);

/* Whether, for some bound in that range, the counter may pass it and wrap without failing the test.
 */
bool may_overshoot(const loop_count *c, stil_interval bound);

/* How often the test holds, if the start and the bound are literals and nothing overshoots. */
bool known_trips(const loop_count *c, uint64_t *trips);

#endif
