/* samples.c - guessing types that an IL has, and values at their edges. */
#include "run/rules/samples.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "il/module/layout.h"
#include "il/types/intern.h"
#include "il/types/value.h"

static uint64_t draw_bits(uint64_t *seed)
{
    *seed += UINT64_C(0x9e3779b97f4a7c15);
    return hash_mix(hash_mix(0, *seed), 1);
}

uint32_t draw(uint64_t *seed, uint32_t bound)
{
    return (uint32_t)(draw_bits(seed) % bound);
}

const stil_type *sample_type(stil_module *m, uint64_t *seed, stil_type_kind kind,
                             const stil_type *scalar)
{
    if (kind == STIL_TYPE_ANY && m->il->num_types && draw(seed, 2))
        kind = STIL_TYPE_DECLARED + draw(seed, (uint32_t)m->il->num_types);
    if (kind == STIL_TYPE_ANY || type_by_id(m, kind))
        return kind == STIL_TYPE_ANY ? scalar : type_by_id(m, kind);
    const char *why = NULL;
    if (kind == STIL_TYPE_TUPLE)
        return tuple_type(m, (stil_types){(const stil_type *[]){scalar, scalar}, 2}, &why);
    if (kind < STIL_TYPE_DECLARED)
        return func_type(m, kind, (stil_types){0}, (stil_types){0}, &why);
    int64_t size = draw(seed, 2) ? 3 : 1 + draw(seed, 4);
    const stil_type_arg args[] = {{scalar, 0}, {NULL, size}, {NULL, size}};
    const stil_type *type = NULL;
    for (int attempt = 0; !type && attempt < 8; attempt++) {
        uint32_t first = draw(seed, 2);
        type = declared_type(m, kind - STIL_TYPE_DECLARED, args + first, 1 + draw(seed, 3 - first),
                             &why);
    }
    return type;
}

/* ---- Scalars ---- */

static uint64_t sample_integer(uint64_t *seed, unsigned bits, unsigned edge)
{
    const int64_t top = (int64_t)(UINT64_MAX << (bits - 1)), half = INT64_C(1) << bits / 2;
    const int64_t edges[NUM_EDGES] = {0,   1,    -1,      2,        -2,   3,        4,     5,
                                      7,   8,    10,      16,       31,   32,       33,    63,
                                      64,  65,   -8,      -64,      127,  128,      255,   256,
                                      top, ~top, top + 1, ~top - 1, half, half - 1, -half, top / 2};
    if (edge < NUM_EDGES)
        return (uint64_t)edges[edge];
    uint64_t any = draw_bits(seed), power = UINT64_C(1) << draw(seed, bits);
    const uint64_t shapes[] = {any, any & (power - 1), power, power - 1, 0 - power};
    return shapes[draw(seed, COUNT_OF(shapes))];
}

static double sample_real(uint64_t *seed, bool single, unsigned edge)
{
    const double most = single ? FLT_MAX : DBL_MAX, normal = single ? FLT_MIN : DBL_MIN;
    const double step = single ? FLT_EPSILON : DBL_EPSILON;
    const double sizes[NUM_EDGES / 2] = {0,
                                         1,
                                         2,
                                         0.5,
                                         3,
                                         0.1,
                                         INFINITY,
                                         NAN,
                                         most,
                                         normal,
                                         normal * step,
                                         1 + step,
                                         1 / step,
                                         0x1p31,
                                         0x1p63,
                                         1 / normal * 2};
    if (edge < NUM_EDGES)
        return edge % 2 ? -sizes[edge / 2] : sizes[edge / 2];
    double fraction = (double)(int64_t)draw_bits(seed) / 0x1p63;
    int range = draw(seed, 4) ? 8 : single ? FLT_MAX_EXP : DBL_MAX_EXP;
    return ldexp(fraction, (int)draw(seed, 2 * (uint32_t)range) - range);
}

static void sample_scalar(uint64_t *seed, const stil_type *type, unsigned edge, void *bytes)
{
    stil_value value = {0};
    if (edge >= NUM_EDGES && draw(seed, 2))
        edge = draw(seed, NUM_EDGES);
    if (type->kind == STIL_TYPE_F32)
        value.f32 = (float)sample_real(seed, true, edge);
    else if (type->kind == STIL_TYPE_F64)
        value.f64 = sample_real(seed, false, edge);
    else
        value.address = sample_integer(seed, type->size * 8, edge);
    if (type->kind == STIL_TYPE_BOOL)
        value.address &= 1;
    memcpy(bytes, &value, type->size);
}

/* ---- Declared types ---- */

static bool is_constructor(const stil_op_desc *op, const stil_type *type)
{
    bool is = op->num_results == 1 && op->results[0].kind == type->id && op->evaluate &&
              !op->num_attrs && !(stil_op_traits(op) & (STIL_READS | STIL_WRITES | STIL_PINNED));
    for (unsigned i = 0; is && i < op->num_operands; i++)
        is = stil_scalar_type(op->operands[i].kind);
    return is;
}

/* Not all bytes are a value of a declared type, so an operator makes one out of scalars. */
static void construct(const stil_il *il, uint64_t *seed, const stil_type *type, void *bytes)
{
    enum { ROOM = 256 };
    const stil_op_desc *op = NULL;
    for (uint32_t i = 0, found = 0; i < il->num_ops && type->size <= ROOM; i++)
        if (is_constructor(il->ops[i], type) && draw(seed, ++found) == 0)
            op = il->ops[i];
    write_default(type, bytes);
    if (!op)
        return;
    _Alignas(16) unsigned char frame[STIL_FIELDS_MAX * 16 + ROOM] = {0};
    const stil_type *types[STIL_FIELDS_MAX + 1];
    uint32_t offsets[STIL_FIELDS_MAX + 1];
    for (unsigned i = 0; i <= op->num_operands; i++) {
        offsets[i] = i * 16;
        types[i] = i < op->num_operands ? stil_scalar_type(op->operands[i].kind) : type;
        if (i < op->num_operands)
            sample_scalar(seed, types[i], ANY_VALUE, frame + offsets[i]);
    }
    const stil_site site = {NULL, types, offsets, op->num_operands, 1};
    if (op->evaluate(&(stil_eval){&site, frame, NULL}) == STIL_NO_TRAP)
        memcpy(bytes, frame + offsets[op->num_operands], type->size);
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
void sample_value(const stil_il *il, uint64_t *seed, const stil_type *type, unsigned edge,
                  void *bytes)
{
    memset(bytes, 0, type->size);
    if (!is_boxed(type))
        sample_scalar(seed, type, edge, bytes);
    else if (type->desc && !type->element)
        construct(il, seed, type, bytes);
    for (size_t i = 0; i < type->num_elements; i++)
        sample_value(il, seed, stil_type_element(type, i), ANY_VALUE,
                     (char *)bytes + stil_type_element_offset(type, i));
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
