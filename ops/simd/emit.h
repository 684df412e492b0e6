/* emit.h - building code on vectors and scalars, in an IL whose opcodes are the stock ids.
 *
 * What has only literals for operands is folded.  Each call gives NULL if memory runs out, and
 * passes that through.
 */
#ifndef OPS_SIMD_EMIT_H
#define OPS_SIMD_EMIT_H

#include "il/edit/arithmetic.h"
#include "il/types/lanes.h"
#include "ops/simd/families.h"

#define NODES(...) (node *const[]){__VA_ARGS__}, COUNT_OF(((node *const[]){__VA_ARGS__}))

/* `type` is that of the first result, or NULL where the operands decide it. */
node *add_stock_op(spot at, stock_id id, const stil_type *type, const stil_attr *attrs,
                   node *const *operands, size_t count);

/* The member of a family that suits the operands. */
node *add_member(spot at, stock_id family, node *const *operands, size_t count);
#define OPERATE(at, family, ...) add_member(at, STOCK_##family, NODES(__VA_ARGS__))

/* ---- Types ---- */

/* The kind of a vector's lanes, or of a scalar. */
static inline stil_type_kind lane_of(const stil_func *f, const node *var)
{
    const stil_type *type = type_of(f, var);
    return is_vector(type) ? type->lane : type->kind;
}

static inline uint32_t count_lanes(const stil_func *f, const node *var)
{
    return type_of(f, var)->num_lanes;
}

const stil_type *vector_type(const stil_func *f, stil_type_kind lane, uint32_t count);

/* ---- Scalar literals that go with a var, or with its lanes ---- */

node *number_like(stil_func *f, const node *like, int64_t value);
node *real_like(stil_func *f, const node *like, double value);

/* With such a literal as the second operand. */
node *add_with_number(spot at, stock_id family, node *x, int64_t value);
#define OPERATE_WITH(at, family, x, value) add_with_number(at, STOCK_##family, x, value)

/* ---- Lanes ---- */

/* A var that is a vector already stays as it is. */
node *splat_to(spot at, stil_type_kind lane, uint32_t count, node *x);

/* The literal whose lanes are 0, `step`, 2 * `step` and so on. */
node *ramp(stil_func *f, stil_type_kind lane, uint32_t count, int64_t step);

node *take_lane(spot at, node *v, uint32_t index);
node *put_lane(spot at, node *v, uint32_t index, node *x);

/* `second` may be NULL. */
node *shuffle_of(spot at, node *v, node *second, const int64_t *indices, uint32_t count);

/* So many lanes, from the first on, and `step` apart. */
node *every_nth_lane(spot at, node *v, uint32_t first, uint32_t step, uint32_t count);
node *slice_of_lanes(spot at, node *v, uint32_t first, uint32_t count);
node *join_lanes(spot at, node *low, node *high);

/* Whether a shuffle takes lanes that follow each other. */
bool are_in_a_row(const int64_t *indices, size_t count);

/* ---- Other types of lane ---- */

/* The same bytes. */
node *as_lanes(spot at, node *v, stil_type_kind lane);
node *as_integers(spot at, node *v);

/* The same integers, made wider or narrower. */
node *resize_lanes(spot at, node *v, stil_type_kind lane, bool is_signed);

/* A test whose result is integers as wide as what it compares: -1 where it holds, and else 0. */
node *test_lanes(spot at, stock_id family, node *x, node *y);

#endif
