/* families.h - stock operators that do the same to different types, such as add_i32 and add_i64.
 *
 * A *family* goes by the id of its member for 32 bits.  Integers and floats have different
 * families.
 */
#ifndef OPS_SIMD_FAMILIES_H
#define OPS_SIMD_FAMILIES_H

#include "il/links.h"
#include "ops/stock_ids.h"

/* Any other operator is a family of its own. */
stock_id family_of(stock_id id);

/* The member of a family for scalars or lanes of that kind.  Those of bools stand in for and, or,
 * xor, not, eq and ne. */
stock_id member_for(stock_id family, stil_type_kind lane);

/* The operator of scalars by which a reduction combines two lanes. */
stock_id step_of_reduction(stock_id reduction, stil_type_kind lane);

static inline bool is_reduction(stock_id id)
{
    return id >= STOCK_reduce_add && id <= STOCK_reduce_xor;
}

/* These two take the family. */
static inline bool is_integer_test(stock_id family)
{
    return family >= STOCK_eq_i32 && family <= STOCK_uge_i32;
}

static inline bool is_float_test(stock_id family)
{
    return family >= STOCK_eq_f32 && family <= STOCK_ge_f32;
}

static inline bool is_shift(stock_id family)
{
    return family >= STOCK_shl_i32 && family <= STOCK_ushr_i32;
}

/* The greatest that is less than a number, which is at least 2. */
static inline uint32_t power_of_two_below(uint32_t number)
{
    return 1U << (31 - __builtin_clz(number - 1));
}

static inline bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

#endif
