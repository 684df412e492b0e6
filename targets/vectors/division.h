/* division.h - dividing each lane by a literal, with a multiplication. */
#ifndef TARGETS_VECTORS_DIVISION_H
#define TARGETS_VECTORS_DIVISION_H

#include "ops/simd/emit.h"

/* NULL unless the operation is a quotient or a remainder by a scalar literal that cannot trap. */
node *divide_by_literal(spot at, const node *a);

#endif
