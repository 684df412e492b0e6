/* intervals.h - arithmetic on ranges of signed integers.  A bool is 0 or 1. */
#ifndef IL_ANALYSIS_NUMBERS_INTERVALS_H
#define IL_ANALYSIS_NUMBERS_INTERVALS_H

#include <stil/analysis.h>
#include <stil/table.h>

/* It holds any sum or product of two integers of the IL. */
__extension__ typedef __int128 wide;

/* All that a type can be. */
stil_interval full_range(uint32_t type);

static inline bool fits_in(uint32_t type, wide low, wide high)
{
    return low >= full_range(type).low && high <= full_range(type).high;
}

/* That range, or the full one if it has wrapped. */
static inline stil_interval range_or_full(uint32_t type, wide low, wide high)
{
    return fits_in(type, low, high) ? (stil_interval){(int64_t)low, (int64_t)high}
                                    : full_range(type);
}

stil_interval hull_of(stil_interval a, stil_interval b);

/* Whether a sum, a difference or a product always fits the type.  Either way, gives its range. */
bool exact_result(stil_role role, uint32_t type, stil_interval x, stil_interval y,
                  stil_interval *result);

/* What an operator in that role can give, as a value of the type. */
stil_interval result_range(stil_role role, uint32_t type, stil_interval x, stil_interval y);

/* The divisor is positive. */
static inline wide floor_quotient(wide dividend, wide divisor)
{
    return divisor == 1 ? dividend : dividend / divisor - (dividend % divisor < 0);
}

#endif
