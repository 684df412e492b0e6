/* lanes.h - the lanes of a `simd` value, and which operators apply to each of them. */
#ifndef IL_TYPES_LANES_H
#define IL_TYPES_LANES_H

#include <string.h>

#include "il/support/map.h"
#include "il/types/layout.h"

static inline bool is_vector(const stil_type *type)
{
    return type->kind == STIL_TYPE_SIMD;
}

static inline bool is_mask(const stil_type *type)
{
    return type->lane == STIL_TYPE_BOOL;
}

/* Lanes that no scalar type has.  Outside a vector, one is an i32 with its sign extended. */
static inline bool is_narrow_lane(stil_type_kind lane)
{
    return lane == STIL_TYPE_I8 || lane == STIL_TYPE_I16;
}

static inline bool is_integer_lane(stil_type_kind lane)
{
    return lane == STIL_TYPE_I32 || lane == STIL_TYPE_I64 || is_narrow_lane(lane);
}

static inline bool is_float_lane(stil_type_kind lane)
{
    return lane == STIL_TYPE_F32 || lane == STIL_TYPE_F64;
}

static inline bool is_lane_kind(stil_type_kind kind)
{
    return kind == STIL_TYPE_BOOL || is_integer_lane(kind) || is_float_lane(kind);
}

static inline uint32_t lane_size(stil_type_kind lane)
{
    return lane == STIL_TYPE_BOOL || lane == STIL_TYPE_I8   ? 1
           : lane == STIL_TYPE_I16                          ? 2
           : lane == STIL_TYPE_I32 || lane == STIL_TYPE_F32 ? 4
                                                            : 8;
}

static inline stil_type_kind integer_lane(uint32_t size)
{
    return size == 1   ? STIL_TYPE_I8
           : size == 2 ? STIL_TYPE_I16
           : size == 4 ? STIL_TYPE_I32
                       : STIL_TYPE_I64;
}

static inline const stil_type *scalar_for_lane(stil_type_kind lane)
{
    return stil_scalar_type(is_narrow_lane(lane) ? STIL_TYPE_I32 : lane);
}

/* Any type but a vector stands for itself. */
static inline const stil_type *scalar_of(const stil_type *type)
{
    return is_vector(type) ? scalar_for_lane(type->lane) : type;
}

const char *lane_name(stil_type_kind lane);

/* The kind of lane with that name, or STIL_TYPE_ANY. */
stil_type_kind find_lane_kind(span name);

/* NULL if there is such a type. */
const char *why_no_vector(stil_type_kind lane, uint64_t count);

/* ---- Lanes in the bytes of a value ---- */

static inline uint64_t lane_bits(const stil_type *type, const void *bytes, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes + index * lane_size(type->lane), lane_size(type->lane));
    return bits;
}

/* The low bits that a lane keeps, with their sign. */
static inline int64_t wrapped_to_lane(stil_type_kind lane, uint64_t bits)
{
    const uint64_t sign = UINT64_C(1) << (8 * lane_size(lane) - 1);
    return (int64_t)(((bits & (2 * sign - 1)) ^ sign) - sign);
}

static inline int64_t signed_lane(const stil_type *type, const void *bytes, size_t index)
{
    return wrapped_to_lane(type->lane, lane_bits(type, bytes, index));
}

/* The bits of the scalar that stands for a lane. */
static inline uint64_t scalar_bits(const stil_type *type, const void *bytes, size_t index)
{
    return is_narrow_lane(type->lane) ? (uint32_t)signed_lane(type, bytes, index)
                                      : lane_bits(type, bytes, index);
}

static inline void set_lane(const stil_type *type, void *bytes, size_t index, uint64_t bits)
{
    memcpy((char *)bytes + index * lane_size(type->lane), &bits, lane_size(type->lane));
}

static inline bool has_equal_lanes(const stil_type *type, const void *bytes)
{
    const uint32_t size = lane_size(type->lane);
    return memcmp(bytes, (const char *)bytes + size, type->size - size) == 0;
}

/* ---- Operators ---- */

/* Whether it touches no state, and takes and gives only what a lane can hold, as far as its
 * signature tells. */
bool can_go_by_lanes(const stil_op_desc *op);

/* Whether an operator of i32 in this role also works on narrow lanes, at their width. */
bool works_at_any_width(stil_role role);

#endif
