/* lane_typing.h - the types of an operator of scalars that is applied to vectors, lane by lane. */
#ifndef IL_EDIT_LANE_TYPING_H
#define IL_EDIT_LANE_TYPING_H

#include "il/links.h"
#include "il/module/diagnostic.h"

/* Whether a vector stands where the operator takes a scalar. */
bool goes_by_lanes(blame where, const stil_rhs *rhs);

/* Checks the vectors among the operands, and turns the results for one lane into those for all.
 * `stated` is the type that the first result is said to have, or NULL. */
bool spread_results(blame where, const stil_rhs *rhs, const stil_type *stated,
                    const stil_type **results);

#endif
