/* vector_codes.c - the instructions that follow the prefix 0xfd. */
#include "ops/wasm/vector_codes.h"

#define CHANGE(code, shape, family, from, to) \
    [code] = {SHAPE_##shape, STIL_TYPE_##from, STIL_TYPE_##to, STOCK_##family}
#define ON(code, shape, family, kind) CHANGE(code, shape, family, kind, kind)

#define ON_LANES(fill, extract, replace, kind)                      \
    ON(fill, SPLAT, splat, kind), ON(extract, EXTRACT, lane, kind), \
        ON(replace, REPLACE, with_lane, kind)
#define INTEGER_TESTS(at, kind)                                              \
    ON(at, BINARY, eq_i32, kind), ON(at + 1, BINARY, ne_i32, kind),          \
        ON(at + 2, BINARY, lt_i32, kind), ON(at + 3, BINARY, ult_i32, kind), \
        ON(at + 4, BINARY, gt_i32, kind), ON(at + 5, BINARY, ugt_i32, kind), \
        ON(at + 6, BINARY, le_i32, kind), ON(at + 7, BINARY, ule_i32, kind), \
        ON(at + 8, BINARY, ge_i32, kind), ON(at + 9, BINARY, uge_i32, kind)
#define SIX_TESTS(at, of, from, to)                                                           \
    CHANGE(at, BINARY, eq_##of, from, to), CHANGE(at + 1, BINARY, ne_##of, from, to),         \
        CHANGE(at + 2, BINARY, lt_##of, from, to), CHANGE(at + 3, BINARY, gt_##of, from, to), \
        CHANGE(at + 4, BINARY, le_##of, from, to), CHANGE(at + 5, BINARY, ge_##of, from, to)
#define ACCESSES(log, kind)                                \
    ON(VECTOR_LOAD8_SPLAT + log, LOAD_SPLAT, splat, kind), \
        ON(84 + log, LOAD_LANE, with_lane, kind),          \
        ON(VECTOR_STORE8_LANE + log, STORE_LANE, lane, kind)

/* Each width of integer has 32 codes, and what several widths have lies at the same places. */
#define INTEGERS(at, kind)                                                      \
    ON(at, UNARY, abs_lanes, kind), ON(at + 1, UNARY, neg_i32, kind),           \
        ON(at + 3, ALL_TRUE, eq_i32, kind), ON(at + 4, SIGNS, sign_bits, kind), \
        ON(at + 11, SHIFT, shl_i32, kind), ON(at + 12, SHIFT, shr_i32, kind),   \
        ON(at + 13, SHIFT, ushr_i32, kind), ON(at + 14, BINARY, add_i32, kind), \
        ON(at + 17, BINARY, sub_i32, kind)
#define EXTREMES(at, kind)                                                     \
    ON(at + 22, BINARY, min_i32, kind), ON(at + 23, BINARY, umin_lanes, kind), \
        ON(at + 24, BINARY, max_i32, kind), ON(at + 25, BINARY, umax_lanes, kind)
#define NARROW_INTEGERS(at, kind, twice)                                                           \
    CHANGE(at + 5, BINARY, pack_sat, twice, kind), CHANGE(at + 6, BINARY, upack_sat, twice, kind), \
        ON(at + 15, BINARY, add_sat_lanes, kind), ON(at + 16, BINARY, uadd_sat_lanes, kind),       \
        ON(at + 18, BINARY, sub_sat_lanes, kind), ON(at + 19, BINARY, usub_sat_lanes, kind),       \
        ON(at + 27, BINARY, uaverage_lanes, kind)
#define WIDENINGS(at, family, half, kind)                  \
    CHANGE(at + 7, OF_LOW_HALF, family, half, kind),       \
        CHANGE(at + 8, OF_HIGH_HALF, family, half, kind),  \
        CHANGE(at + 28, LOW_PRODUCTS, family, half, kind), \
        CHANGE(at + 29, HIGH_PRODUCTS, family, half, kind)
#define WIDE_INTEGERS(at, load, half, kind)                                             \
    WIDENINGS(at, widen, half, kind), WIDENINGS(at + 2, uwiden, half, kind),            \
        ON(at + 21, BINARY, mul_i32, kind), CHANGE(load, LOAD_HALF, widen, half, kind), \
        CHANGE(load + 1, LOAD_HALF, uwiden, half, kind)
#define FLOATS(at, kind)                                                         \
    ON(at, UNARY, abs_f32, kind), ON(at + 1, UNARY, neg_f32, kind),              \
        ON(at + 3, UNARY, sqrt_f32, kind), ON(at + 4, BINARY, add_f32, kind),    \
        ON(at + 5, BINARY, sub_f32, kind), ON(at + 6, BINARY, mul_f32, kind),    \
        ON(at + 7, BINARY, div_f32, kind), ON(at + 8, BINARY, min_f32, kind),    \
        ON(at + 9, BINARY, max_f32, kind), ON(at + 10, SECOND_IF, lt_f32, kind), \
        ON(at + 11, SECOND_IF, gt_f32, kind)
#define ROUNDINGS(up, down, in, near, kind)                          \
    ON(up, UNARY, ceil_f32, kind), ON(down, UNARY, floor_f32, kind), \
        ON(in, UNARY, trunc_f32, kind), ON(near, UNARY, nearest_f32, kind)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are numbers and parts of names */
const vector_code vector_codes[NUM_VECTOR_CODES] = {
    ON(VECTOR_LOAD, LOAD, load_lanes, I32),
    ON(VECTOR_STORE, STORE, store_lanes, I32),
    ON(VECTOR_LOAD32_ZERO, LOAD_ZERO, with_lane, I32),
    ON(VECTOR_LOAD32_ZERO + 1, LOAD_ZERO, with_lane, I64),
    ACCESSES(0, I8),
    ACCESSES(1, I16),
    ACCESSES(2, I32),
    ACCESSES(3, I64),

    ON(VECTOR_CONST, CONSTANT, splat, I32),
    ON(VECTOR_SHUFFLE, SHUFFLE, shuffle, I8),
    ON(VECTOR_SWIZZLE, BINARY, lookup_bytes, I8),
    ON_LANES(15, 21, 23, I8),
    ON_LANES(16, 24, 26, I16),
    ON_LANES(17, 27, 28, I32),
    ON_LANES(18, 29, 30, I64),
    ON_LANES(19, 31, 32, F32),
    ON_LANES(20, 33, 34, F64),
    ON(22, EXTRACT_UNSIGNED, lane, I8),
    ON(25, EXTRACT_UNSIGNED, lane, I16),

    INTEGER_TESTS(35, I8),
    INTEGER_TESTS(45, I16),
    INTEGER_TESTS(55, I32),
    SIX_TESTS(214, i32, I64, I64),
    SIX_TESTS(65, f32, F32, I32),
    SIX_TESTS(71, f32, F64, I64),

    ON(77, UNARY, not_i32, ANY),
    ON(78, BINARY, and_i32, ANY),
    ON(79, AND_NOT, and_i32, ANY),
    ON(80, BINARY, or_i32, ANY),
    ON(81, BINARY, xor_i32, ANY),
    ON(82, TERNARY, blend_bits, ANY),
    ON(83, ANY_TRUE, eq_i32, I8),

    INTEGERS(96, I8),
    INTEGERS(128, I16),
    INTEGERS(160, I32),
    INTEGERS(192, I64),
    EXTREMES(96, I8),
    EXTREMES(128, I16),
    EXTREMES(160, I32),
    NARROW_INTEGERS(96, I8, I16),
    NARROW_INTEGERS(128, I16, I32),
    WIDE_INTEGERS(128, 1, I8, I16),
    WIDE_INTEGERS(160, 3, I16, I32),
    WIDE_INTEGERS(192, 5, I32, I64),
    ON(98, UNARY, popcnt_lanes, I8),
    ON(130, BINARY, mul_q15, I16),
    CHANGE(186, BINARY, dot_pairs, I16, I32),
    CHANGE(124, SUMS_OF_PAIRS, widen, I8, I16),
    CHANGE(125, SUMS_OF_PAIRS, uwiden, I8, I16),
    CHANGE(126, SUMS_OF_PAIRS, widen, I16, I32),
    CHANGE(127, SUMS_OF_PAIRS, uwiden, I16, I32),

    FLOATS(224, F32),
    FLOATS(236, F64),
    ROUNDINGS(103, 104, 105, 106, F32),
    ROUNDINGS(116, 117, 122, 148, F64),

    CHANGE(94, TO_LOW_HALF, f64_to_f32, F64, F32),
    CHANGE(95, OF_LOW_HALF, f32_to_f64, F32, F64),
    CHANGE(248, UNARY, f32_to_i32_sat, F32, I32),
    CHANGE(249, UNARY, f32_to_u32_sat, F32, I32),
    CHANGE(250, UNARY, i32_to_f32, I32, F32),
    CHANGE(251, UNARY, u32_to_f32, I32, F32),
    CHANGE(252, TO_LOW_HALF, f64_to_i32_sat, F64, I32),
    CHANGE(253, TO_LOW_HALF, f64_to_u32_sat, F64, I32),
    CHANGE(254, OF_LOW_HALF, i32_to_f64, I32, F64),
    CHANGE(255, OF_LOW_HALF, u32_to_f64, I32, F64)};
/* NOLINTEND(bugprone-macro-parentheses) */
