/* rules.c - the type rules of simd.def and simd_memory.def.  That of an operator whose result is
 * given runs once without it. */
#include <stil/ops/simd.h>

#include "il/types/intern.h"
#include "il/types/lanes.h"

static bool expect(stil_typing *t, bool holds, const char *what, const stil_type *found)
{
    return holds || stil_reject(t, "expected %s, found %s", what, found->name);
}

static bool expect_vector(stil_typing *t, const stil_type *type)
{
    return expect(t, is_vector(type), "a vector", type);
}

static bool expect_integers(stil_typing *t, const stil_type *type)
{
    return expect(t, is_integer_lane(type->lane), "a vector of integers", type);
}

static bool expect_type(stil_typing *t, const stil_type *wanted, const stil_type *found)
{
    return expect(t, wanted == found, wanted->name, found);
}

static bool expect_as_many(stil_typing *t, const stil_type *a, const stil_type *b)
{
    return a->num_lanes == b->num_lanes ||
           stil_reject(t, "%s and %s differ in their numbers of lanes", a->name, b->name);
}

static bool gives(stil_typing *t, stil_type_kind lane, size_t count)
{
    const char *why = why_no_vector(lane, count);
    if (why)
        return stil_reject(t, "in the result, %s", why);
    return (t->results[0] = simd_type(t->module, lane, (uint32_t)count)) != NULL;
}

/* ---- Lanes ---- */

bool stil_stock_splat_rule(stil_typing *t)
{
    bool ok = !t->results[0] || expect_vector(t, t->results[0]);
    for (size_t i = 0; ok && t->results[0] && i < t->num_operands; i++)
        ok = expect_type(t, scalar_of(t->results[0]), t->operands[i]);
    return ok;
}

bool stil_stock_from_lanes_rule(stil_typing *t)
{
    return stil_stock_splat_rule(t) &&
           (!t->results[0] || t->results[0]->num_lanes == t->num_operands ||
            stil_reject(t, "expected %u lanes, found %zu", t->results[0]->num_lanes,
                        t->num_operands));
}

/* The index is an attribute unless it is the last of so many operands. */
static bool check_place(stil_typing *t, size_t count)
{
    const stil_type *type = t->operands[0];
    return expect_vector(t, type) &&
           (t->num_operands == count || (uint64_t)t->attrs[0].integer < type->num_lanes ||
            stil_reject(t, "%s has no lane %lld", type->name, (long long)t->attrs[0].integer));
}

bool stil_stock_lane_rule(stil_typing *t)
{
    t->results[0] = scalar_of(t->operands[0]);
    return check_place(t, 2);
}

bool stil_stock_with_lane_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return check_place(t, 3) && expect_type(t, scalar_of(t->operands[0]), t->operands[1]);
}

bool stil_stock_shuffle_rule(stil_typing *t)
{
    const stil_type *type = t->operands[0];
    const stil_ints indices = t->attrs[0].ints;
    if (t->num_operands > 2)
        return stil_reject(t, "expected one vector or two, found %zu", t->num_operands);
    if (!expect_vector(t, type) || !expect_type(t, type, t->operands[t->num_operands - 1]))
        return false;
    for (size_t i = 0; i < indices.count; i++)
        if ((uint64_t)indices.items[i] >= t->num_operands * type->num_lanes)
            return stil_reject(t, "there is no lane %lld", (long long)indices.items[i]);
    return gives(t, type->lane, indices.count);
}

bool stil_stock_lookup_bytes_rule(stil_typing *t)
{
    return gives(t, STIL_TYPE_I8, 16) && expect_type(t, t->results[0], t->operands[0]) &&
           expect_type(t, t->results[0], t->operands[1]);
}

bool stil_stock_blend_bits_rule(stil_typing *t)
{
    const stil_type *type = t->operands[0];
    const bool ok = expect(t, is_vector(type) && !is_mask(type), "a vector of numbers", type) &&
                    expect_type(t, type, t->operands[1]) &&
                    gives(t, integer_lane(lane_size(type->lane)), type->num_lanes) &&
                    expect_type(t, t->results[0], t->operands[2]);
    t->results[0] = type;
    return ok;
}

static bool has_signs(const stil_type *type)
{
    return is_mask(type) || is_integer_lane(type->lane);
}

bool stil_stock_sign_bits_rule(stil_typing *t)
{
    return expect(t, has_signs(t->operands[0]) && t->operands[0]->num_lanes <= 64,
                  "up to 64 lanes of bools or integers", t->operands[0]);
}

/* ---- Other types of lane ---- */

bool stil_stock_reinterpret_rule(stil_typing *t)
{
    const stil_type *from = t->operands[0], *to = t->results[0];
    return !to || (expect(t, is_vector(from) && !is_mask(from), "a vector of numbers", from) &&
                   expect(t, is_vector(to) && !is_mask(to) && to->size == from->size,
                          "as the result a vector of numbers of the same size", to));
}

static bool check_widths(stil_typing *t, const stil_type *narrower, const stil_type *wider)
{
    return !t->results[0] ||
           (expect(t, has_signs(narrower), "a vector of bools or integers", narrower) &&
            expect_integers(t, wider) && expect_as_many(t, narrower, wider) &&
            (is_mask(narrower) || narrower->size < wider->size ||
             stil_reject(t, "the lanes of %s are no narrower than those of %s", narrower->name,
                         wider->name)));
}

bool stil_stock_widen_rule(stil_typing *t)
{
    return check_widths(t, t->operands[0], t->results[0]);
}

bool stil_stock_narrow_rule(stil_typing *t)
{
    return check_widths(t, t->results[0], t->operands[0]);
}

/* ---- Integers ---- */

bool stil_stock_integers_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return expect_integers(t, t->operands[0]) &&
           expect_type(t, t->operands[0], t->operands[t->num_operands - 1]);
}

bool stil_stock_pack_rule(stil_typing *t)
{
    const stil_type *type = t->operands[0];
    return stil_stock_integers_rule(t) &&
           expect(t, type->lane != STIL_TYPE_I8, "lanes that are wider than i8", type) &&
           gives(t, integer_lane(lane_size(type->lane) / 2), 2 * (size_t)type->num_lanes);
}

bool stil_stock_mul_q15_rule(stil_typing *t)
{
    return expect(t, t->operands[0]->lane == STIL_TYPE_I16, "lanes of i16", t->operands[0]) &&
           stil_stock_integers_rule(t);
}

bool stil_stock_dot_pairs_rule(stil_typing *t)
{
    const stil_type *type = t->operands[0];
    return stil_stock_mul_q15_rule(t) &&
           expect(t, type->num_lanes % 2 == 0, "an even number of lanes", type) &&
           gives(t, STIL_TYPE_I32, type->num_lanes / 2);
}

/* ---- Reductions ---- */

bool stil_stock_reduce_numbers_rule(stil_typing *t)
{
    const stil_type *type = t->operands[0];
    t->results[0] = scalar_of(type);
    return expect(t, is_vector(type) && !is_mask(type), "a vector of numbers", type);
}

bool stil_stock_reduce_bits_rule(stil_typing *t)
{
    t->results[0] = scalar_of(t->operands[0]);
    return expect(t, has_signs(t->operands[0]), "a vector of bools or integers", t->operands[0]);
}

/* ---- Memory ---- */

/* An access that has `count` operands ends in those lanes that are active. */
static bool check_access(stil_typing *t, const stil_type *value, size_t count)
{
    const stil_type *active = t->operands[t->num_operands - 1];
    return !value ||
           (expect_vector(t, value) &&
            (t->num_operands < count || active == STIL_BOOL ||
             (expect(t, has_signs(active), "a bool, a mask or a vector of integers", active) &&
              expect_as_many(t, active, value))));
}

bool stil_stock_load_lanes_rule(stil_typing *t)
{
    return check_access(t, t->results[0], 2);
}

bool stil_stock_store_lanes_rule(stil_typing *t)
{
    return check_access(t, t->operands[1], 3);
}

static bool check_indices(stil_typing *t, const stil_type *value)
{
    const stil_type *indices = t->operands[1];
    return !value || (check_access(t, value, 0) &&
                      expect(t, indices->lane == STIL_TYPE_I32 || indices->lane == STIL_TYPE_I64,
                             "indices of i32 or i64", indices) &&
                      expect_as_many(t, indices, value));
}

bool stil_stock_gather_rule(stil_typing *t)
{
    return check_indices(t, t->results[0]);
}

bool stil_stock_scatter_rule(stil_typing *t)
{
    return check_indices(t, t->operands[2]);
}
