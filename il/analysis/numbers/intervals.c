/* intervals.c - arithmetic on ranges of signed integers. */
#include "il/analysis/numbers/intervals.h"

#include "il/analysis/numbers/affine.h"

stil_interval full_range(uint32_t type)
{
    return type == STIL_TYPE_BOOL  ? (stil_interval){0, 1}
           : type == STIL_TYPE_I32 ? (stil_interval){INT32_MIN, INT32_MAX}
                                   : (stil_interval){INT64_MIN, INT64_MAX};
}

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

stil_interval hull_of(stil_interval a, stil_interval b)
{
    return (stil_interval){lesser(a.low, b.low), greater(a.high, b.high)};
}

bool exact_result(stil_role role, uint32_t type, stil_interval x, stil_interval y,
                  stil_interval *result)
{
    wide low = role == STIL_ROLE_ADD ? (wide)x.low + y.low : (wide)x.low - y.high;
    wide high = role == STIL_ROLE_ADD ? (wide)x.high + y.high : (wide)x.high - y.low;
    for (int corner = 0; role == STIL_ROLE_MUL && corner < 4; corner++) {
        const wide product = (wide)(corner & 1 ? x.low : x.high) * (corner & 2 ? y.low : y.high);
        low = corner && low < product ? low : product;
        high = corner && high > product ? high : product;
    }
    *result = range_or_full(type, low, high);
    return fits_in(type, low, high);
}

static stil_interval quotient_range(stil_role role, uint32_t type, stil_interval x, stil_interval y)
{
    const bool is_unsigned = role == STIL_ROLE_UDIV;
    if (is_unsigned && x.low < 0 && y.low > 1)
        return (stil_interval){0,
                               (int64_t)((UINT64_MAX >> (64 - width_of(type))) / (uint64_t)y.low)};
    if (y.low < 0 || (is_unsigned && x.low < 0))
        return is_unsigned && x.low >= 0 ? (stil_interval){0, x.high} : full_range(type);
    /* A divisor of zero gives no result. */
    const int64_t least = greater(y.low, 1), most = greater(y.high, 1);
    return (stil_interval){lesser(x.low / least, x.low / most),
                           greater(x.high / least, x.high / most)};
}

static stil_interval remainder_range(stil_role role, uint32_t type, stil_interval x,
                                     stil_interval y)
{
    const int64_t most = y.low >= 0 ? greater(y.high - 1, 0) : full_range(type).high;
    if (x.low >= 0)
        return (stil_interval){0, lesser(x.high, most)};
    if (role == STIL_ROLE_REM)
        return (stil_interval){greater(x.low, -most), lesser(greater(x.high, 0), most)};
    return y.low >= 0 ? (stil_interval){0, most} : full_range(type);
}

static stil_interval shifted_range(stil_role role, uint32_t type, stil_interval x, stil_interval y)
{
    const unsigned by = (unsigned)y.low & (width_of(type) - 1);
    const wide factor = (wide)1 << by;
    if (y.low != y.high)
        return role != STIL_ROLE_SHL && x.low >= 0 ? (stil_interval){0, x.high} : full_range(type);
    if (role == STIL_ROLE_SHL)
        return range_or_full(type, x.low * factor, x.high * factor);
    if (role == STIL_ROLE_SHR || x.low >= 0)
        return (stil_interval){x.low >> by, x.high >> by};
    return range_or_full(type, 0, (((wide)1 << width_of(type)) - 1) >> by);
}

static stil_interval bitwise_range(stil_role role, uint32_t type, stil_interval x, stil_interval y)
{
    if (type == STIL_TYPE_BOOL)
        return role == STIL_ROLE_AND ? (stil_interval){x.low & y.low, x.high & y.high}
                                     : (stil_interval){x.low | y.low, x.high | y.high};
    if (role == STIL_ROLE_AND && (x.low >= 0 || y.low >= 0))
        return (stil_interval){0, lesser(x.low < 0 ? y.high : x.high, y.low < 0 ? x.high : y.high)};
    if (x.low < 0 || y.low < 0)
        return full_range(type);
    return (stil_interval){
        0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(x.high | y.high | 1)))};
}

stil_interval result_range(stil_role role, uint32_t type, stil_interval x, stil_interval y)
{
    switch (role) {
    case STIL_ROLE_ADD:
    case STIL_ROLE_SUB:
    case STIL_ROLE_MUL:
        exact_result(role, type, x, y, &x);
        return x;
    case STIL_ROLE_DIV:
    case STIL_ROLE_UDIV:
        return quotient_range(role, type, x, y);
    case STIL_ROLE_REM:
    case STIL_ROLE_UREM:
        return remainder_range(role, type, x, y);
    case STIL_ROLE_MIN:
        return (stil_interval){lesser(x.low, y.low), lesser(x.high, y.high)};
    case STIL_ROLE_MAX:
        return (stil_interval){greater(x.low, y.low), greater(x.high, y.high)};
    case STIL_ROLE_SHL:
    case STIL_ROLE_SHR:
    case STIL_ROLE_USHR:
        return shifted_range(role, type, x, y);
    case STIL_ROLE_AND:
    case STIL_ROLE_OR:
    case STIL_ROLE_XOR:
        return bitwise_range(role, type, x, y);
    case STIL_ROLE_NOT:
        return (stil_interval){!x.high, !x.low};
    case STIL_ROLE_UWIDEN:
        return x.low >= 0 ? x : (stil_interval){0, UINT32_MAX};
    case STIL_ROLE_WIDEN:
    case STIL_ROLE_NARROW:
    case STIL_ROLE_FROM_BOOL:
        return range_or_full(type, x.low, x.high);
    default:
        return full_range(type);
    }
}
