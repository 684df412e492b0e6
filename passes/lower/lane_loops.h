/* lane_loops.h - a user's operator that goes lane by lane, as a loop over the lanes.
 *
 * Its expander and its meaning are for scalars.  So it is lowered within such a loop, which the
 * vectoriser then makes into operations on whole vectors again, if it can.
 */
#ifndef PASSES_LOWER_LANE_LOOPS_H
#define PASSES_LOWER_LANE_LOOPS_H

#include <stil/stil.h>

/* What marks such a loop. */
#define LANES_ANNOTATION "over_lanes"

/* These are about the operators that are not stock ones. */
bool has_own_lanewise_ops(const stil_module *m);
void make_lane_loops(stil_module *m);

#endif
