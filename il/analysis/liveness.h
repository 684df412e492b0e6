/* liveness.h - where a var is live, found for one var at a time.
 *
 * Block number n has two points: 2n at its start, and 2n + 1 at its end.
 */
#ifndef IL_ANALYSIS_LIVENESS_H
#define IL_ANALYSIS_LIVENESS_H

#include "il/analysis/loops.h"
#include "il/analysis/users.h"

typedef struct {
    uint32_t first, last;
} point_range;

typedef struct {
    const loop_nest *nest;
    const user_lists *users;
    index_vec marks; /* by point: the last search that found it */
    uint32_t searches;
    index_vec points;
    VEC(point_range) ranges;
    VEC(point_range) known; /* by ref: which of `ranges` are the var's, counted from 1; or 0 */
} liveness;

liveness *liveness_of(stil_func *f);

/* Adds the sorted ranges in which a var is live to `l->ranges`.  A phi's operand is live at the end
 * of its predecessor only if `on_edges`.  A life of more than `most` points is not traced, and
 * gives one range that covers it. */
bool find_life(liveness *l, const node *var, bool on_edges, uint32_t most);

#endif
