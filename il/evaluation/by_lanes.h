/* by_lanes.h - running an operator of scalars on each lane of vectors. */
#ifndef IL_EVALUATION_BY_LANES_H
#define IL_EVALUATION_BY_LANES_H

#include <stil/table.h>

/* The operator has an evaluator.  It stops at the first lane that traps. */
stil_trap_code evaluate_by_lanes(const stil_op_desc *op, const stil_eval *whole);

#endif
