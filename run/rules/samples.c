/* samples.c - guessing types that an IL has, and values at their edges. */
#include "run/rules/samples.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "il/module/layout.h"
#include "il/syntax/keywords.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"
#include "il/types/value.h"

static uint64_t draw_bits(sampler *s)
{
    s->seed += UINT64_C(0x9e3779b97f4a7c15);
    return hash_mix(hash_mix(0, s->seed), 1);
}

uint32_t draw(sampler *s, uint32_t bound)
{
    return (uint32_t)(draw_bits(s) % bound);
}

const stil_type *sample_type(stil_module *m, sampler *s, stil_type_kind kind,
                             const stil_type *scalar)
{
    if (kind == STIL_TYPE_ANY && m->il->num_types && draw(s, 2))
        kind = STIL_TYPE_DECLARED + draw(s, (uint32_t)m->il->num_types);
    if (kind == STIL_TYPE_ANY || type_by_id(m, kind))
        return kind == STIL_TYPE_ANY ? scalar : type_by_id(m, kind);
    const char *why = NULL;
    if (kind == STIL_TYPE_TUPLE)
        return tuple_type(m, (stil_types){(const stil_type *[]){scalar, scalar}, 2}, &why);
    if (kind < STIL_TYPE_DECLARED)
        return func_type(m, kind, (stil_types){0}, (stil_types){0}, &why);
    int64_t size = draw(s, 2) ? 3 : 1 + draw(s, 4);
    const stil_type_arg args[] = {{scalar, 0}, {NULL, size}, {NULL, size}};
    const stil_type *type = NULL;
    for (int attempt = 0; !type && attempt < 8; attempt++) {
        uint32_t first = draw(s, 2);
        type =
            declared_type(m, kind - STIL_TYPE_DECLARED, args + first, 1 + draw(s, 3 - first), &why);
    }
    return type;
}

bool sample_attr(stil_module *m, sampler *s, unsigned kind, const stil_type *scalar,
                 stil_attr *attr)
{
    static const int64_t sizes[] = {3, 3, 2};
    *attr = (stil_attr){0};
    if (kind == STIL_ATTR_INT && draw(s, 4))
        attr->integer = draw(s, 4);
    else if (kind <= STIL_ATTR_BOOL)
        sample_value(s, scalar_attr_type(kind), ANY_VALUE, attr);
    else if (kind == STIL_ATTR_STRING)
        attr->string = &"ab"[draw(s, 3)];
    else if (kind == STIL_ATTR_TYPE)
        return (attr->type = sample_type(m, s, STIL_TYPE_ANY, scalar));
    else if (kind == STIL_ATTR_INTS)
        attr->ints = (stil_ints){sizes, draw(s, 4)};
    return !names_one_symbol(kind);
}

/* ---- Scalars ---- */

/* A number that is named, or what two of them add up to, or a neighbour of that. */
static named_number sample_named(sampler *s)
{
    named_number n = s->named[draw(s, s->num_named)];
    const named_number other = s->named[draw(s, s->num_named)];
    if (!draw(s, 8))
        n = (named_number){0 - n.whole, -n.real};
    if (!draw(s, 8))
        n = draw(s, 2) ? (named_number){n.whole + other.whole, n.real + other.real}
                       : (named_number){n.whole - other.whole, n.real - other.real};
    n.whole += draw(s, 2) ? 0 : draw(s, 2) ? 1 : UINT64_MAX;
    return n;
}

/* An integer that lies half way between two floats or two doubles, or next to such a one. */
static uint64_t sample_tie(sampler *s, unsigned bits)
{
    const unsigned digits = bits == 64 && draw(s, 2) ? DBL_MANT_DIG : FLT_MANT_DIG;
    const unsigned lost = draw(s, bits - digits); /* below the bit that makes the tie */
    const uint64_t kept = draw_bits(s) >> (64 - digits) | UINT64_C(1) << (digits - 1);
    const uint64_t tie = ((2 * kept + 1) << lost) + draw(s, 3) - 1;
    return draw(s, 4) ? tie : 0 - tie;
}

static uint64_t sample_integer(sampler *s, unsigned bits, unsigned edge)
{
    const int64_t top = (int64_t)(UINT64_MAX << (bits - 1)), half = INT64_C(1) << bits / 2;
    const int64_t edges[NUM_EDGES] = {0,   1,    -1,      2,        -2,   3,        4,     5,
                                      7,   8,    10,      16,       31,   32,       33,    63,
                                      64,  65,   -8,      -64,      127,  128,      255,   256,
                                      top, ~top, top + 1, ~top - 1, half, half - 1, -half, top / 2};
    if (edge < NUM_EDGES)
        return (uint64_t)edges[edge];
    if (s->num_named && draw(s, 2))
        return sample_named(s).whole;
    if (bits >= 32 && !draw(s, 4))
        return sample_tie(s, bits);
    uint64_t any = draw_bits(s), power = UINT64_C(1) << draw(s, bits);
    const uint64_t shapes[] = {any, any & (power - 1), power, power - 1, 0 - power};
    return shapes[draw(s, COUNT_OF(shapes))];
}

static double nudge(sampler *s, double x, bool single)
{
    const double towards = draw(s, 2) ? INFINITY : -INFINITY;
    return draw(s, 2) ? x : single ? nextafterf((float)x, (float)towards) : nextafter(x, towards);
}

/* Half way between two integers or two floats. */
static double sample_real_tie(sampler *s, bool single)
{
    const double sign = draw(s, 2) ? 1 : -1;
    if (single || draw(s, 2))
        return sign * ((double)(draw_bits(s) >> (draw(s, 2) ? 62 : 12 + draw(s, 52))) + 0.5);
    return sign * ldexp((double)(draw_bits(s) >> (63 - FLT_MANT_DIG) | 1), (int)draw(s, 64) - 56);
}

static double sample_real(sampler *s, bool single, unsigned edge)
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
    if (s->num_named && draw(s, 2))
        return nudge(s, sample_named(s).real, single);
    if (!draw(s, 4))
        return nudge(s, sample_real_tie(s, single), single);
    double fraction = (double)(int64_t)draw_bits(s) / 0x1p63;
    int range = draw(s, 4) ? 8 : single ? FLT_MAX_EXP : DBL_MAX_EXP;
    return ldexp(fraction, (int)draw(s, 2 * (uint32_t)range) - range);
}

static void sample_scalar(sampler *s, const stil_type *type, unsigned edge, void *bytes)
{
    stil_value value = {0};
    if (edge >= NUM_EDGES && !draw(s, 3))
        edge = draw(s, NUM_EDGES);
    const double tame = s->is_tame ? ((double)draw(s, 8192) - 4096) / 1024 : 0;
    if (type->kind == STIL_TYPE_F32)
        value.f32 = (float)(s->is_tame ? tame : sample_real(s, true, edge));
    else if (type->kind == STIL_TYPE_F64)
        value.f64 = s->is_tame ? tame : sample_real(s, false, edge);
    else if (s->is_tame && (type == STIL_I32 || type == STIL_I64))
        value.i64 = (int64_t)tame;
    else if (type->kind == STIL_TYPE_PTR && s->pointer)
        value.address = s->pointer + 8 * draw(s, 4);
    else
        value.address = sample_integer(s, type->size * 8, edge);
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

/* A type that no operator makes comes from the host, which may put anything in its members. */
static void fill_members(sampler *s, const stil_type *type, char *bytes)
{
    const bool is_plain = !stil_find_clause(type->desc->clauses, STIL_CLAUSE_PARSE) &&
                          !stock_il_of(type->desc->clauses) && s->reader;
    const c_type *members = is_plain ? read_declared_type(s->reader, type->desc) : NULL;
    for (uint32_t i = 0;
         members && !members->flaw && !members->has_union && i < members->num_scalars; i++) {
        const c_scalar member = scalar_at(members, i);
        stil_value value;
        sample_scalar(s, holder_of(member.type), ANY_VALUE, &value);
        if (member.type->kind != C_POINTER || s->pointer)
            memcpy(bytes + member.offset, &value, member.type->size);
    }
}

/* Not all bytes are a value of a declared type, so an operator makes one out of scalars. */
static void construct(sampler *s, const stil_type *type, void *bytes)
{
    enum { ROOM = 256 };
    const stil_op_desc *op = NULL;
    for (uint32_t i = 0, found = 0; i < s->il->num_ops && type->size <= ROOM; i++)
        if (is_constructor(s->il->ops[i], type) && draw(s, ++found) == 0)
            op = s->il->ops[i];
    write_default(type, bytes);
    if (!op) {
        fill_members(s, type, bytes);
        return;
    }
    _Alignas(16) unsigned char frame[STIL_FIELDS_MAX * 16 + ROOM] = {0};
    const stil_type *types[STIL_FIELDS_MAX + 1];
    uint32_t offsets[STIL_FIELDS_MAX + 1];
    for (unsigned i = 0; i <= op->num_operands; i++) {
        offsets[i] = i * 16;
        types[i] = i < op->num_operands ? stil_scalar_type(op->operands[i].kind) : type;
        if (i < op->num_operands)
            sample_scalar(s, types[i], ANY_VALUE, frame + offsets[i]);
    }
    const stil_site site = {NULL, types, offsets, op->num_operands, 1};
    if (op->evaluate(&(stil_eval){&site, frame, NULL}) == STIL_NO_TRAP)
        memcpy(bytes, frame + offsets[op->num_operands], type->size);
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
void sample_value(sampler *s, const stil_type *type, unsigned edge, void *bytes)
{
    memset(bytes, 0, type->size);
    if (!is_boxed(type))
        sample_scalar(s, type, edge, bytes);
    else if (type->desc && !type->element)
        construct(s, type, bytes);
    for (size_t i = 0; i < type->num_elements; i++)
        sample_value(s, stil_type_element(type, i), ANY_VALUE,
                     (char *)bytes + stil_type_element_offset(type, i));
}
