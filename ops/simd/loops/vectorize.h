/* vectorize.h - making loops do several rounds at once, one in each lane. */
#ifndef OPS_SIMD_LOOPS_VECTORIZE_H
#define OPS_SIMD_LOOPS_VECTORIZE_H

#include <stil/pass.h>

#include "il/links.h"

/* For the module's unit, or else for 16 bytes. */
extern const stil_pass vectorize_pass;

/* Whether some loop still has [vectorize]. */
bool demands_vectors(const stil_module *m);

/* Reports such loops that cannot be vectorised, in a module that will be lowered no further. */
extern const stil_pass unmet_demands_pass;

/* Turns the loops that a lowering has made of lanewise operations into such operations again. */
bool widen_lane_loops(stil_func *f);

#endif
