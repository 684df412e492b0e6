/* lanes.h - what a rule about scalars needs, to apply to operations that go lane by lane. */
#ifndef PASSES_REWRITE_LANES_H
#define PASSES_REWRITE_LANES_H

#include "il/syntax/patterns.h"

/* Whether each lane of its result is just what the operator gives for scalars. */
bool has_whole_lanes(const stil_func *f, const node *a);

/* Whether each operator of a term can go lane by lane, and the IL has `splat`. */
bool suits_lanes(const stil_il *il, const term *first);

/* Puts a scalar in place of each literal whose lanes are all alike, so that patterns match it.
 * Returns whether there was one. */
bool use_scalar_literals(stil_func *f, node *a);

/* A vector of the type of `root` that has the scalar in each lane.  It is computed before that. */
node *in_every_lane(stil_func *f, node *root, node *scalar);

#endif
