/* evaluate.c - the evaluators of simd.def and simd_memory.def. */
#include <stil/ops/simd.h>

#include "il/evaluation/access.h"
#include "il/types/lanes.h"
#include "ops/simd/families.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static const stil_type *type_at(const stil_eval *e, size_t index)
{
    return e->site->types[index];
}

static const stil_type *result_type(const stil_eval *e)
{
    return e->site->types[e->site->num_operands];
}

#define EACH_RESULT_LANE(i, e) for (uint32_t i = 0; i < result_type(e)->num_lanes; i++)

static uint64_t unsigned_at(const stil_eval *e, size_t index, size_t lane)
{
    return lane_bits(type_at(e, index), STIL_OPERAND(e, index), lane);
}

/* True is -1. */
static int64_t signed_at(const stil_eval *e, size_t index, size_t lane)
{
    return is_mask(type_at(e, index))
               ? -(int64_t)unsigned_at(e, index, lane)
               : signed_lane(type_at(e, index), STIL_OPERAND(e, index), lane);
}

static uint64_t scalar_at(const stil_eval *e, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, STIL_OPERAND(e, index), type_at(e, index)->size);
    return bits;
}

static void give_lane(const stil_eval *e, size_t lane, uint64_t bits)
{
    set_lane(result_type(e), STIL_RESULT(e, 0), lane, bits);
}

static stil_trap_code give_scalar(const stil_eval *e, uint64_t bits)
{
    memcpy(STIL_RESULT(e, 0), &bits, result_type(e)->size);
    return STIL_NO_TRAP;
}

/* ---- Lanes ---- */

stil_trap_code stil_stock_splat_eval(const stil_eval *e)
{
    EACH_RESULT_LANE (i, e)
        give_lane(e, i, scalar_at(e, i % e->site->num_operands));
    return STIL_NO_TRAP;
}

static uint64_t lane_meant(const stil_eval *e)
{
    return e->site->attrs ? (uint64_t)e->site->attrs[0].integer
                          : scalar_at(e, e->site->num_operands - 1);
}

stil_trap_code stil_stock_lane_eval(const stil_eval *e)
{
    const uint64_t i = lane_meant(e);
    return give_scalar(
        e, i < type_at(e, 0)->num_lanes ? scalar_bits(type_at(e, 0), STIL_OPERAND(e, 0), i) : 0);
}

stil_trap_code stil_stock_with_lane_eval(const stil_eval *e)
{
    EACH_RESULT_LANE (i, e)
        give_lane(e, i, i == lane_meant(e) ? scalar_at(e, 1) : unsigned_at(e, 0, i));
    return STIL_NO_TRAP;
}

/* The lane of the first operands, taken as one row. */
static int64_t lane_in_row(const stil_eval *e, uint64_t index)
{
    const uint32_t count = type_at(e, 0)->num_lanes;
    return signed_lane(type_at(e, 0), STIL_OPERAND(e, index >= count),
                       index < count ? index : index - count);
}

stil_trap_code stil_stock_shuffle_eval(const stil_eval *e)
{
    EACH_RESULT_LANE (i, e)
        give_lane(e, i, (uint64_t)lane_in_row(e, (uint64_t)e->site->attrs[0].ints.items[i]));
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_sign_bits_eval(const stil_eval *e)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < type_at(e, 0)->num_lanes; i++)
        bits |= (uint64_t)(signed_at(e, 0, i) < 0) << i;
    return give_scalar(e, bits);
}

stil_trap_code stil_stock_reinterpret_eval(const stil_eval *e)
{
    memcpy(STIL_RESULT(e, 0), STIL_OPERAND(e, 0), result_type(e)->size);
    return STIL_NO_TRAP;
}

/* ---- What gives each lane by a formula ---- */

static unsigned width_of_result(const stil_eval *e)
{
    return 8 * lane_size(result_type(e)->lane);
}

static int128 saturated(const stil_eval *e, int128 x)
{
    const int128 most = ((int128)1 << (width_of_result(e) - 1)) - 1;
    return x > most ? most : x < -most - 1 ? -most - 1 : x;
}

static int128 usaturated(const stil_eval *e, int128 x)
{
    const int128 most = ((int128)1 << width_of_result(e)) - 1;
    return x > most ? most : x < 0 ? 0 : x;
}

/* In a formula, these are lane `i` of an operand: signed, and unsigned. */
#define S(operand) ((int128)signed_at(e, operand, i))
#define U(operand) ((int128)unsigned_at(e, operand, i))
#define FORMULA(name, ...)                                      \
    stil_trap_code stil_stock_##name##_eval(const stil_eval *e) \
    {                                                           \
        EACH_RESULT_LANE (i, e)                                 \
            give_lane(e, i, (uint64_t)(__VA_ARGS__));           \
        return STIL_NO_TRAP;                                    \
    }

static int128 product_at(const stil_eval *e, size_t i)
{
    return S(0) * S(1);
}

FORMULA(lookup_bytes, U(1) < 16 ? unsigned_at(e, 0, (size_t)U(1)) : 0)
FORMULA(blend_bits, (U(0) & U(2)) | (U(1) & ~U(2)))
FORMULA(widen, S(0))
FORMULA(uwiden, U(0))
FORMULA(narrow, is_mask(result_type(e)) ? U(0) & 1 : U(0))
FORMULA(pack_sat, saturated(e, lane_in_row(e, i)))
FORMULA(upack_sat, usaturated(e, lane_in_row(e, i)))
FORMULA(abs_lanes, S(0) < 0 ? -S(0) : S(0))
FORMULA(popcnt_lanes, __builtin_popcountll(unsigned_at(e, 0, i)))
FORMULA(umin_lanes, U(0) < U(1) ? U(0) : U(1))
FORMULA(umax_lanes, U(0) > U(1) ? U(0) : U(1))
FORMULA(add_sat_lanes, saturated(e, S(0) + S(1)))
FORMULA(uadd_sat_lanes, usaturated(e, U(0) + U(1)))
FORMULA(sub_sat_lanes, saturated(e, S(0) - S(1)))
FORMULA(usub_sat_lanes, usaturated(e, U(0) - U(1)))
FORMULA(uaverage_lanes, (U(0) + U(1) + 1) / 2)
FORMULA(mul_high_lanes, product_at(e, i) >> width_of_result(e))
FORMULA(umul_high_lanes, (uint128)U(0) * (uint128)U(1) >> width_of_result(e))
FORMULA(mul_q15, saturated(e, (product_at(e, i) + (1 << 14)) >> 15))
FORMULA(dot_pairs, product_at(e, 2 * (size_t)i) + product_at(e, 2 * (size_t)i + 1))

/* ---- Reductions ---- */

static stil_trap_code reduce(const stil_eval *e, stock_id reduction)
{
    const stil_type *type = type_at(e, 0), *scalar = scalar_of(type);
    const stil_evaluator combine =
        base_il()->ops[step_of_reduction(reduction, type->lane)]->evaluate;
    uint64_t lanes[STIL_LANES_MAX] = {0};
    for (uint32_t i = 0; i < type->num_lanes; i++)
        lanes[i] = scalar_bits(type, STIL_OPERAND(e, 0), i);
    for (uint32_t count = type->num_lanes, half; count > 1; count = half) {
        half = power_of_two_below(count);
        for (uint32_t i = 0; half + i < count; i++) {
            const uint32_t offsets[] = {8 * i, 8 * (half + i), 8 * i};
            const stil_site site = {NULL, (const stil_type *[]){scalar, scalar, scalar}, offsets, 2,
                                    1};
            combine(&(stil_eval){&site, (unsigned char *)lanes, NULL});
        }
    }
    return give_scalar(e, scalar_bits(type, lanes, 0));
}

#define REDUCTION(name)                                         \
    stil_trap_code stil_stock_##name##_eval(const stil_eval *e) \
    {                                                           \
        return reduce(e, STOCK_##name);                         \
    }

REDUCTION(reduce_add)
REDUCTION(reduce_mul)
REDUCTION(reduce_min)
REDUCTION(reduce_max)
REDUCTION(reduce_and)
REDUCTION(reduce_or)
REDUCTION(reduce_xor)

/* ---- Memory ---- */

static bool is_active(const stil_eval *e, size_t lane)
{
    const size_t last = e->site->num_operands - 1;
    return is_vector(type_at(e, last)) ? signed_at(e, last, lane) < 0 : scalar_at(e, last) != 0;
}

/* The bytes of one lane, or NULL after a bad access.  Only what has indices has an attribute. */
static void *place_of_lane(const stil_eval *e, const stil_type *type, size_t lane, bool writing)
{
    const uint32_t size = lane_size(type->lane);
    const uint64_t offset =
        e->site->attrs ? (uint64_t)e->site->attrs[0].integer * (uint64_t)signed_at(e, 1, lane)
                       : lane * size;
    return access_from_operand(e, 0, offset, size, writing);
}

stil_trap_code stil_stock_load_lanes_eval(const stil_eval *e)
{
    const stil_type *type = result_type(e);
    EACH_RESULT_LANE (i, e) {
        const void *place = e->site->num_operands == 1 || is_active(e, i)
                                ? place_of_lane(e, type, i, false)
                                : &(uint64_t){0};
        if (!place)
            return STIL_TRAP_BAD_ACCESS;
        const uint64_t bits = lane_bits(type, place, 0);
        give_lane(e, i, is_mask(type) ? bits != 0 : bits);
    }
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_store_lanes_eval(const stil_eval *e)
{
    const size_t value = e->site->attrs ? 2 : 1;
    const stil_type *type = type_at(e, value);
    for (uint32_t i = 0; i < type->num_lanes; i++) {
        if (e->site->num_operands > 2 && !is_active(e, i))
            continue;
        void *place = place_of_lane(e, type, i, true);
        if (!place)
            return STIL_TRAP_BAD_ACCESS;
        set_lane(type, place, 0, unsigned_at(e, value, i));
    }
    return STIL_NO_TRAP;
}
