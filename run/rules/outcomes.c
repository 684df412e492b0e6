/* outcomes.c - comparing and spelling what two runs have given. */
#include "run/rules/outcomes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "il/types/layout.h"
#include "il/types/value.h"

spelling spell_outcome(outcome got)
{
    spelling s;
    if (!got.trap)
        stil_format_value(s.text, SHOWN, got.type, got.value);
    else if (stil_trap_name(got.trap))
        snprintf(s.text, SHOWN, "the trap %s", stil_trap_name(got.trap));
    else
        snprintf(s.text, SHOWN, "the trap %u", got.trap);
    return s;
}

/* The fields of a C type are unknown, and a small negative integer has the bits of a NaN.  So only
 * the sign of the default NaN may differ, which is the NaN that samples and arithmetic make. */
static bool same_opaque_value(const stil_type *type, const char *a, const char *b)
{
    const uint32_t sign = UINT32_C(1) << 31, f32_nan = 0x7fc00000, top_of_f64_nan = 0x7ff80000;
    if (type->alignment < sizeof(uint32_t))
        return false;
    for (size_t at = 0; at < type->size; at += sizeof(uint32_t)) {
        uint32_t x, y;
        memcpy(&x, a + at, sizeof x);
        memcpy(&y, b + at, sizeof y);
        bool is_nan = (x & ~sign) == f32_nan || (at % 8 == 4 && (x & ~sign) == top_of_f64_nan);
        if (x != y && !(is_nan && (x ^ y) == sign))
            return false;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool same_value(const stil_type *type, const void *a, const void *b)
{
    if (memcmp(a, b, type->size) == 0)
        return true;
    if (type->kind == STIL_TYPE_F32)
        return isnan(value_at(type, a).f32) && isnan(value_at(type, b).f32);
    if (type->kind == STIL_TYPE_F64)
        return isnan(value_at(type, a).f64) && isnan(value_at(type, b).f64);
    if (type->desc && !type->element)
        return same_opaque_value(type, a, b);
    for (size_t i = 0; i < type->num_elements; i++) {
        size_t at = stil_type_element_offset(type, i);
        if (!same_value(stil_type_element(type, i), (const char *)a + at, (const char *)b + at))
            return false;
    }
    return type->num_elements > 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool nearly_same_value(const stil_type *type, const void *a, const void *b)
{
    for (size_t i = 0; i < type->num_elements; i++) {
        const size_t at = stil_type_element_offset(type, i);
        if (!nearly_same_value(stil_type_element(type, i), (const char *)a + at,
                               (const char *)b + at))
            return false;
    }
    if (type != STIL_F32 && type != STIL_F64)
        return type->num_elements || same_value(type, a, b);
    const double x = type == STIL_F32 ? (double)value_at(type, a).f32 : value_at(type, a).f64;
    const double y = type == STIL_F32 ? (double)value_at(type, b).f32 : value_at(type, b).f64;
    return !isfinite(x) || !isfinite(y) ||
           fabs(x - y) <= (type == STIL_F32 ? 1e-3 : 1e-9) * (1 + fabs(x));
}
