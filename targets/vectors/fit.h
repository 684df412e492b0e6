/* fit.h - fitting a module's vectors to a target, so that its back end has little left to know.
 *
 * A type *fits* if it has a power of two of lanes, and a register holds it.  Afterwards:
 *
 *  - Every operator on vectors is one that the target has, on types that fit.  Its vectors have no
 *    scalars among them, except for the count of a shift.
 *  - No mask is computed with.  Tests give integers, and `blend_bits` chooses by them.
 *  - Values of other types are only moved: by calls, globals and tuples, and by `load_lanes` and
 *    `store_lanes` of a stack slot, whose size is a multiple of 16.  There a mask is bytes of 0
 * or 1.
 *
 * Every target has `splat`, `shuffle`, `reinterpret`, `sign_bits`, `load_lanes` and `store_lanes`;
 * and, or and xor; sums and differences of integers; `widen` and `uwiden` to twice the width; and
 * `lane` and `with_lane` of up to 16 bytes.
 */
#ifndef TARGETS_VECTORS_FIT_H
#define TARGETS_VECTORS_FIT_H

#include "ops/simd/emit.h"
#include "ops/simd/units.h"

/* What a target's tables go by. */
typedef struct {
    stock_id family;       /* `reinterpret` for a mask and its bytes too */
    const stil_type *from; /* of the first vector among the operands, or else of the result */
    const stil_type *to;   /* of the result, or else the same */
    bool has_scalar_count; /* of a shift */
} vector_operation;

/* Whether the assignment applies a stock operator of vectors, or one of scalars to lanes. */
static inline bool is_vector_operation(const node *a)
{
    return a->kind == NODE_OP &&
           (a->is_lanewise || (a->op >= STOCK_splat && a->op <= STOCK_reduce_xor) ||
            (a->op >= STOCK_load_lanes && a->op <= STOCK_scatter));
}

vector_operation vector_operation_of(const stil_func *f, const node *a);

typedef struct vector_target {
    uint32_t bytes; /* of a register: at least 16 */
    bool has_fma;
    unsigned features; /* for `has` */
    /* It is not asked about what every target has. */
    bool (*has)(const struct vector_target *target, vector_operation op);
    const vector_unit *unit; /* for the vectoriser, if it is the back end's to run */
} vector_target;

/* Whether it has a stock operation as that stands.  Its types fit, and none is a mask. */
bool target_has(const vector_target *target, const stil_func *f, const node *a);

static inline bool fits_register(const stil_type *type, uint32_t bytes)
{
    return is_vector(type) && is_power_of_two(type->num_lanes) && type->size <= bytes;
}

/* The last steps for a back end's own copy of a module: -O if it is wanted, or else what -O has
 * left undone in the original for want of a target; and then fitting.  For a header there is no
 * target. */
bool finish_for_target(const stil_module *original, stil_module *m, bool optimizes,
                       const vector_target *target);

#endif
