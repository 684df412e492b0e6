/* units.h - the vector units of processors, as far as choosing what to make of a loop depends on
 * them, and what a user allows to be done to floats. */
#ifndef OPS_SIMD_UNITS_H
#define OPS_SIMD_UNITS_H

#include "il/links.h"
#include "il/notes.h"

typedef struct {
    const char *name;
    uint32_t bytes;             /* of a register */
    uint32_t least_masked_lane; /* in bytes, that one access can leave out; or 0 */
    bool has_fma;
    bool shifts_each_lane; /* by a count of its own */
} vector_unit;

extern const vector_unit sse4_unit, avx2_unit, avx512_unit, neon_unit, wasm_unit;

/* The module's annotation that names its unit, or says "none". */
#define UNIT_ANNOTATION "vectors"

/* NULL if it names none. */
const vector_unit *unit_named_by(const stil_module *m);

/* Whether it is an exp, log, sin, cos or pow; and one for which an error of a few units is allowed.
 */
bool has_vector_form(const node *a);
bool may_be_approximated(const stil_func *f, const node *a);

#endif
