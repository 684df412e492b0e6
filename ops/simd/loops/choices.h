/* choices.h - making cheaper the selects of lanes that masks have left. */
#ifndef OPS_SIMD_LOOPS_CHOICES_H
#define OPS_SIMD_LOOPS_CHOICES_H

#include <stil/pass.h>

/* It relies on equal values being one var, and leaves dead code. */
extern const stil_pass choices_pass;

#endif
