/* lanes.c - the names of lanes, and which operators apply to each of them. */
#include "il/types/lanes.h"

#include "il/types/roles.h"

const char *lane_name(stil_type_kind lane)
{
    return lane == STIL_TYPE_I8    ? "i8"
           : lane == STIL_TYPE_I16 ? "i16"
                                   : scalar_for_lane(lane)->name;
}

stil_type_kind find_lane_kind(span name)
{
    for (stil_type_kind kind = STIL_TYPE_BOOL; kind <= STIL_TYPE_I16; kind++)
        if (is_lane_kind(kind) && span_is(name, lane_name(kind)))
            return kind;
    return STIL_TYPE_ANY;
}

const char *why_no_vector(stil_type_kind lane, uint64_t count)
{
    return !is_lane_kind(lane) ? "a lane must be a bool, i8, i16, i32, i64, f32 or f64"
           : count < 1 || count > STIL_LANES_MAX ? "there must be from 1 to 256 lanes"
                                                 : NULL;
}

static bool fit_in_lanes(const stil_field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].kind > STIL_TYPE_F64)
            return false;
    return true;
}

bool can_go_by_lanes(const stil_op_desc *op)
{
    return !(stil_op_traits(op) & (STIL_READS | STIL_WRITES | STIL_PINNED)) && op->num_results &&
           fit_in_lanes(op->operands, op->num_operands) &&
           fit_in_lanes(op->results, op->num_results);
}

bool works_at_any_width(stil_role role)
{
    return (role >= STIL_ROLE_EQUAL && role <= STIL_ROLE_OR) || role == STIL_ROLE_NEG ||
           role == STIL_ROLE_COMPLEMENT || role == STIL_ROLE_SELECT;
}
