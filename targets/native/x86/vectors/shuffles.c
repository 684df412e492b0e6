/* shuffles.c - moving lanes: into a vector, out of one, and about.
 *
 * Before AVX-512, only lanes of four bytes can cross from one half of a register to the other.
 */
#include "targets/native/x86/vectors/vectors.h"

enum { ABSENT = 0x80 }; /* the index for which pshufb gives zero */

static vreg with_immediate(selector *s, unsigned which, unsigned size, vreg a, vreg b,
                           unsigned immediate)
{
    return add_vector_step(s, (vector_step){which, size, 0, a, value_operand(b), immediate});
}

/* ---- Scalars ---- */

/* An instruction may read it from memory, if it is loaded with that size. */
static last_operand scalar_operand(selector *s, const node *var, unsigned size)
{
    const bool is_narrow = is_op(var, size == 1 ? STOCK_uload8_i32 : STOCK_uload16_i32) && size < 4;
    const bool can_fold = size < 4 ? is_narrow && can_sink(s, var) : is_foldable_load(s, var);
    return can_fold && has_feature(s, HAS_AVX2) ? address_operand(s, operand(s->f, var, 0))
                                                : value_operand(use(s, var));
}

void select_splat(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.to->lane);
    vector_step made = {V_pbroadcastb + log_of(lane), op.to->size, result_of(s, a),
                        .b = scalar_operand(s, operand(s->f, a, 0), lane)};
    if (made.b.form == FORM_VALUE && !is_float_lane(op.to->lane))
        made.b = value_operand(float_step(s, M_MOVE_BITS, 8, 0, made.b));
    if (!has_feature(s, HAS_AVX2)) {
        made.which = lane < 4 ? V_pshufb : V_pshufd;
        made.immediate = lane == 8 ? 0x44 : 0;
        made.a = lane < 4 ? made.b.base : 0;
        made.b =
            lane < 4 ? value_operand(constant_lanes(s, 16, lane, lane == 2 ? 0x100 : 0)) : made.b;
    }
    add_vector_step(s, made);
}

void select_lane(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.from->lane), index = (unsigned)attrs_of(a)[0].integer;
    const last_operand v = value_operand(use_operand(s, a, 0));
    if (is_float_lane(op.from->lane) && !index) {
        put(s, M_COPY, lane, result_of(s, a), 0, v);
    } else if (is_float_lane(op.from->lane)) {
        add_vector_step(
            s, (vector_step){V_pshufd, 16, result_of(s, a), 0, v, lane == 8 ? 0xee : index});
    } else {
        const vreg bits = add_vector_step(
            s, (vector_step){V_pextrb + log_of(lane), 16,
                             lane < 4 ? new_value(s, GENERAL) : result_of(s, a), 0, v, index});
        if (lane < 4)
            put(s, WITH(M_LOAD, SIGNED_TO_32), lane, result_of(s, a), 0, value_operand(bits));
    }
}

void select_with_lane(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.to->lane), index = (unsigned)attrs_of(a)[0].integer;
    const vreg v = use_operand(s, a, 0);
    vector_step made = {V_pinsrb + log_of(lane),
                        16,
                        result_of(s, a),
                        v,
                        scalar_operand(s, operand(s->f, a, 1), lane),
                        index};
    if (made.b.form == FORM_VALUE && is_float_lane(op.to->lane)) {
        made.which = lane == 4 ? V_insertps : index ? V_punpcklqdq : V_blendps;
        made.immediate = lane == 4 ? index << 4 : 3;
    }
    add_vector_step(s, made);
}

/* ---- Shuffles ---- */

/* For each byte of a result, which it takes of a source. */
typedef struct {
    unsigned size, used; /* of the registers, and of the result */
    uint8_t from[WIDEST_VECTOR];
} byte_map;

static bool moves_whole_words(const byte_map *m)
{
    for (unsigned i = 0; i < m->used; i++)
        if (m->from[i] != (m->from[i & ~3U] == ABSENT ? ABSENT : (m->from[i & ~3U] & ~3U) + i % 4))
            return false;
    return m->used >= 4;
}

static vreg word_indices(selector *s, const byte_map *m)
{
    uint32_t words[WIDEST_VECTOR / 4];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = m->from[4 * i] % ABSENT / 4U;
    return vector_constant(s, words, m->size);
}

/* What is absent may be anything. */
static vreg move_words(selector *s, vreg x, const byte_map *m)
{
    unsigned order = 0;
    bool stay = true;
    for (unsigned i = 0; i < m->used; i += 4) {
        order |= i < 16 ? m->from[i] % 16U / 4 << i / 2 : 0;
        stay &= m->from[i] == i || m->from[i] == ABSENT;
    }
    return stay            ? x
           : m->size == 16 ? with_immediate(s, V_pshufd, 16, 0, x, order)
                           : step_on_vectors(s, V_permd, m->size, word_indices(s, m), x);
}

static vreg shuffle_in_halves(selector *s, vreg x, const byte_map *m)
{
    return step_on_vectors(s, V_pshufb, m->size, x, vector_constant(s, m->from, m->size));
}

/* Each half first puts together the words that come from it, as when lanes are narrowed. */
static vreg move_bytes_then_words(selector *s, vreg x, const byte_map *m)
{
    byte_map bytes = {.size = 32}, words = {.size = 32, .used = (m->used + 3) & ~3U};
    unsigned filled[2] = {0, 16};
    for (unsigned i = 0; i < m->used; i++) {
        const unsigned half = m->from[i & ~3U] / 16U;
        if (m->from[i] / 16U != half || half > 1 || filled[half] == 16 + 16 * half)
            return 0;
        words.from[i] = (uint8_t)filled[half];
        bytes.from[filled[half]++] = m->from[i];
    }
    return move_words(s, shuffle_in_halves(s, x, &bytes), &words);
}

/* What is absent is zero. */
static vreg move_bytes(selector *s, vreg x, const byte_map *m)
{
    enum { HALVES_EXCHANGED = 0x4e };
    byte_map near = *m, far = *m;
    bool has_near = false, has_far = false;
    for (unsigned i = 0; i < m->used; i++) {
        const bool crosses = m->from[i] != ABSENT && (m->from[i] ^ i) & 16;
        has_near |= !crosses && m->from[i] != ABSENT;
        has_far |= crosses;
        (crosses ? &near : &far)->from[i] = ABSENT;
    }
    if (!has_far)
        return shuffle_in_halves(s, x, m);
    const vreg by_words = move_bytes_then_words(s, x, m);
    if (by_words)
        return by_words;
    const vreg crossed =
        shuffle_in_halves(s, with_immediate(s, V_permq, 32, 0, x, HALVES_EXCHANGED), &far);
    return has_near ? step_on_vectors(s, V_por, 32, crossed, shuffle_in_halves(s, x, &near))
                    : crossed;
}

/* The bytes of the second source are numbered from the size of the registers on. */
static vreg shuffle_anyhow(selector *s, const vreg sources[2], const byte_map *m)
{
    const bool is_of_words = moves_whole_words(m);
    if (has_feature(s, HAS_AVX512) && (sources[1] || m->size > 16)) {
        const vreg indices =
            is_of_words ? word_indices(s, m) : vector_constant(s, m->from, m->size);
        return sources[1] ? add_vector_step(
                                s, (vector_step){V_permt2b + is_of_words, m->size, 0, sources[0],
                                                 .b = {FORM_VALUE, sources[1], .index = indices}})
                          : step_on_vectors(s, V_permb + is_of_words, m->size, indices, sources[0]);
    }
    vreg parts[2] = {0, 0};
    unsigned from_second = 0;
    for (unsigned k = 0; k < 2 && sources[k]; k++) {
        byte_map own = *m;
        for (unsigned i = 0; i < m->used; i++) {
            own.from[i] = m->from[i] / m->size == k ? (uint8_t)(m->from[i] % m->size) : ABSENT;
            from_second |= m->from[i] / m->size << i / 4;
        }
        parts[k] = (is_of_words ? move_words : move_bytes)(s, sources[k], &own);
    }
    return !sources[1] ? parts[0]
                       : with_immediate(s, is_of_words ? V_blendps : V_por, m->size, parts[0],
                                        parts[1], from_second);
}

void select_shuffle(selector *s, const node *a, vector_operation op)
{
    const stil_ints indices = attrs_of(a)[0].ints;
    const unsigned in = op.from->size, out = op.to->size, lane = lane_size(op.to->lane),
                   count = op.from->num_lanes;
    const unsigned start = (unsigned)indices.items[0] * lane;
    byte_map m = {.size = in > out ? (in > 16 ? in : 16) : (out > 16 ? out : 16), .used = out};
    bool is_used[2] = {false, false};
    for (size_t i = 0; i < indices.count; i++)
        is_used[indices.items[i] >= count] = true;
    const vreg first = use_operand(s, a, !is_used[0]),
               second = is_used[0] && is_used[1] ? use_operand(s, a, 1) : 0;
    for (unsigned i = 0; i < out; i++) {
        const unsigned index = (unsigned)indices.items[i / lane];
        m.from[i] =
            (uint8_t)(index % count * lane + i % lane + (second && index >= count ? m.size : 0));
    }
    const bool is_row = are_in_a_row(indices.items, indices.count) && (start & (out - 1)) == 0;
    const vreg made =
        is_row && out > in
            ? with_immediate(s, in < 16 ? V_punpcklbw + log_of(in) : V_insert128 + (in == 32), out,
                             first, second, 1)
        : is_row && (start & (in - 1)) == 0 ? first
        : is_row && out >= 16 ? with_immediate(s, V_extract128 + (out == 32), in, 0, first,
                                               (start & (in - 1)) >> log_of(out))
                              : shuffle_anyhow(s, (vreg[]){first, second}, &m);
    put(s, M_COPY, out, result_of(s, a), 0, value_operand(made));
}
