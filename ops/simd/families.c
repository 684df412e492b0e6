/* families.c - finds the members of a family from where they stand in the tables. */
#include "ops/simd/families.h"

#include "il/types/lanes.h"

/* A run of operators for 32 bits, and the first of the same run for 64. */
static const struct {
    stock_id first, last, twin;
} runs[] = {{STOCK_add_i32, STOCK_extend16_i32, STOCK_add_i64},
            {STOCK_eq_i32, STOCK_sub_sat_i32, STOCK_eq_i64},
            {STOCK_add_f32, STOCK_ge_f32, STOCK_add_f64},
            {STOCK_sin_f32, STOCK_fma_f32, STOCK_sin_f64}};

_Static_assert(STOCK_extend16_i32 - STOCK_add_i32 == STOCK_extend16_i64 - STOCK_add_i64 &&
                   STOCK_sub_sat_i32 - STOCK_eq_i32 == STOCK_sub_sat_i64 - STOCK_eq_i64 &&
                   STOCK_ge_f32 - STOCK_add_f32 == STOCK_ge_f64 - STOCK_add_f64 &&
                   STOCK_fma_f32 - STOCK_sin_f32 == STOCK_fma_f64 - STOCK_sin_f64,
               "the tables list each width alike");

stock_id family_of(stock_id id)
{
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        if (id >= runs[i].twin && id - runs[i].twin <= runs[i].last - runs[i].first)
            return (stock_id)(runs[i].first + (id - runs[i].twin));
    return id;
}

stock_id member_for(stock_id family, stil_type_kind lane)
{
    if (lane == STIL_TYPE_BOOL)
        return family == STOCK_and_i32                             ? STOCK_and_bool
               : family == STOCK_or_i32                            ? STOCK_or_bool
               : family == STOCK_not_i32                           ? STOCK_not_bool
               : family == STOCK_eq_i32                            ? STOCK_eq_bool
               : family == STOCK_xor_i32 || family == STOCK_ne_i32 ? STOCK_ne_bool
                                                                   : family;
    for (size_t i = 0; i < COUNT_OF(runs) && lane_size(lane) == 8; i++)
        if (family >= runs[i].first && family <= runs[i].last)
            return (stock_id)(runs[i].twin + (family - runs[i].first));
    return family;
}

stock_id step_of_reduction(stock_id reduction, stil_type_kind lane)
{
    static const stock_id of_integers[] = {STOCK_add_i32, STOCK_mul_i32, STOCK_min_i32,
                                           STOCK_max_i32, STOCK_and_i32, STOCK_or_i32,
                                           STOCK_xor_i32},
                          of_floats[] = {STOCK_add_f32, STOCK_mul_f32, STOCK_min_f32,
                                         STOCK_max_f32};
    const size_t index = reduction - STOCK_reduce_add;
    return member_for(is_float_lane(lane) ? of_floats[index] : of_integers[index], lane);
}
