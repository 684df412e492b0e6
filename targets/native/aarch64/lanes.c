/* lanes.c - moving lanes: between scalars and vectors, and in shuffles. */
#include "targets/native/aarch64/neon.h"

/* For an instruction on one lane. */
static uint32_t lane_field(unsigned lane_size, int64_t index)
{
    return 2 * lane_size * (uint32_t)index << 16;
}

static bool has_reals(const stil_type *type)
{
    return class_of_type(type->lane) == FLOATING;
}

void select_neon_splat(selector *s, const node *a, vector_operation op)
{
    put_neon(s, (neon_step){has_reals(op.to) ? N_dup : N_dup_general, lane_size(op.to->lane),
                            result_of(s, a), .first = use_operand(s, a, 0)});
}

static void read_lane(selector *s, neon_step made, int64_t index)
{
    made.fields = lane_field(made.lane_size, index) | (made.lane_size == 8 ? UPPER_HALF : 0);
    put_neon(s, made);
}

void select_neon_lane(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.from->lane);
    const vreg from = use_operand(s, a, 0);
    read_lane(s,
              (neon_step){has_reals(op.from) ? N_dup
                          : lane < 4         ? N_smov
                                             : N_umov,
                          lane, result_of(s, a), .first = from},
              attrs_of(a)[0].integer);
}

void select_neon_with_lane(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.to->lane);
    const vreg before = use_operand(s, a, 0), x = use_operand(s, a, 1);
    put_into(s,
             (neon_step){has_reals(op.to) ? N_ins : N_ins_general, lane, result_of(s, a), x,
                         .fields = lane_field(lane, attrs_of(a)[0].integer)},
             before);
}

/* Each negative lane keeps a bit of its own, and those are added up.  A byte has room for eight, so
 * sixteen bytes give two sums. */
void select_neon_sign_bits(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.from->lane);
    uint8_t weights[16] = {0};
    for (size_t i = 0; i < op.from->num_lanes; i++)
        weights[i * lane] = (uint8_t)(1 << i % 8);
    const vreg signs = put_neon(s, (neon_step){N_cmlt, lane, .first = use_operand(s, a, 0)});
    vreg sum = put_neon(s, (neon_step){N_and, .first = signs, vector_constant(s, weights, 16)});
    if (lane == 2 || lane == 4)
        sum = put_neon(s, (neon_step){N_addv, lane, .first = sum});
    for (int left = lane == 1 ? 3 : lane == 8; left > 0; left--)
        sum = put_neon(s, (neon_step){N_addp, lane, .first = sum, sum});
    read_lane(s, (neon_step){N_umov, 2, result_of(s, a), .first = sum}, 0);
}

/* ---- Shuffles ---- */

/* Where each byte of the result comes from.  Those of the second source are from 16 on. */
typedef struct {
    uint8_t from[16];
    unsigned used;
    unsigned span; /* of the sources: 16 if they are one, and else 32 */
} byte_sources;

/* The lane of two sources in a row that an instruction puts in lane `i` of `count`. */
static unsigned source_lane(unsigned which, unsigned count, unsigned i, unsigned start)
{
    const unsigned is_second_half = (which - N_zip1) % 2;
    switch (which) {
    case N_zip1:
    case N_zip2:
        return i % 2 * count + i / 2 + is_second_half * count / 2;
    case N_uzp1:
    case N_uzp2:
        return 2 * i + is_second_half;
    case N_trn1:
    case N_trn2:
        return i % 2 * count + i / 2 * 2 + is_second_half;
    default:
        return which == N_ext ? start + i : start;
    }
}

static bool does_shuffle(const byte_sources *m, unsigned which, unsigned lane)
{
    for (unsigned i = 0; i < m->used; i++)
        if (m->from[i] !=
            (source_lane(which, 16 / lane, i / lane, m->from[0] / lane) * lane + i % lane) %
                m->span)
            return false;
    return true;
}

/* The first byte is always from the first source. */
static void shuffle_bytes(selector *s, byte_sources m, vreg made, vreg first, vreg second)
{
    if (does_shuffle(&m, N_ext, 1)) {
        if (m.from[0])
            put_neon(s, (neon_step){N_ext, 1, made, first, second, (uint32_t)m.from[0] << 11});
        else
            put(s, M_COPY, 16, made, 0, value_operand(first));
        return;
    }
    for (unsigned lane = 8; lane > 0; lane /= 2) {
        if (does_shuffle(&m, N_dup, lane)) {
            read_lane(s, (neon_step){N_dup, lane, made, .first = first}, m.from[0] / lane);
            return;
        }
        for (unsigned which = N_zip1; which <= N_trn2; which++) {
            if (does_shuffle(&m, which, lane)) {
                put_neon(s, (neon_step){which, lane, made, first, .second = second});
                return;
            }
        }
    }
    /* An index past 15 gives zero at first, and then leaves its byte as it is. */
    const vreg part = put_neon(s, (neon_step){N_tbl, .result = m.span == 16 ? made : 0, first,
                                              vector_constant(s, m.from, 16)});
    for (unsigned i = 0; i < m.used; i++)
        m.from[i] ^= 16;
    if (m.span > 16)
        put_into(s, (neon_step){N_tbx, .result = made, second, vector_constant(s, m.from, 16)},
                 part);
}

void select_neon_shuffle(selector *s, const node *a, vector_operation op)
{
    const stil_ints indices = attrs_of(a)[0].ints;
    const unsigned lane = lane_size(op.to->lane), count = op.from->num_lanes;
    const bool is_turned = indices.items[0] >= count;
    byte_sources m = {.used = op.to->size, .span = 16};
    for (unsigned i = 0; i < m.used; i++) {
        const unsigned index = (unsigned)indices.items[i / lane];
        const bool is_of_other = (index >= count) != is_turned;
        m.from[i] = (uint8_t)(index % count * lane + i % lane + (is_of_other ? 16 : 0));
        m.span = is_of_other ? 32 : m.span;
    }
    const vreg first = use_operand(s, a, is_turned);
    shuffle_bytes(s, m, result_of(s, a), first,
                  m.span > 16 ? use_operand(s, a, !is_turned) : first);
}
