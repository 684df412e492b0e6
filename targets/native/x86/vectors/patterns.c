/* patterns.c - which operations on vectors the processor has, and the instructions for arithmetic.
 */
#include "targets/native/x86/vectors/vectors.h"

static const node *input(const selector *s, const node *a, size_t index)
{
    return operand(s->f, a, index);
}

static unsigned log_of_lane(const stil_type *type)
{
    return log_of(lane_size(type->lane));
}

/* What an instruction reads of an operand that is as large as its result. */
static unsigned whole_size(const stil_type *type)
{
    return type->size < 16 ? 16 : type->size;
}

/* ---- What is one instruction ---- */

#define ALL(stem)                                          \
    {                                                      \
        V_##stem##b, V_##stem##w, V_##stem##d, V_##stem##q \
    }
#define SAME(name)                             \
    {                                          \
        V_##name, V_##name, V_##name, V_##name \
    }
#define NARROW(stem)             \
    {                            \
        V_##stem##b, V_##stem##w \
    }
#define REALS(stem)                      \
    {                                    \
        0, 0, V_##stem##ps, V_##stem##pd \
    }

/* By family, and by the logarithm of the size of an operand's lane. */
static const uint8_t instructions[NUM_STOCK_OPS][4] = {
    [STOCK_add_i32] = ALL(padd),
    [STOCK_sub_i32] = ALL(psub),
    [STOCK_mul_i32] = {0, V_pmullw, V_pmulld, V_pmullq},
    [STOCK_and_i32] = SAME(pand),
    [STOCK_or_i32] = SAME(por),
    [STOCK_xor_i32] = SAME(pxor),
    [STOCK_min_i32] = ALL(pmins),
    [STOCK_max_i32] = ALL(pmaxs),
    [STOCK_umin_lanes] = ALL(pminu),
    [STOCK_umax_lanes] = ALL(pmaxu),
    [STOCK_abs_lanes] = ALL(pabs),
    [STOCK_add_sat_lanes] = NARROW(padds),
    [STOCK_uadd_sat_lanes] = NARROW(paddus),
    [STOCK_sub_sat_lanes] = NARROW(psubs),
    [STOCK_usub_sat_lanes] = NARROW(psubus),
    [STOCK_uaverage_lanes] = NARROW(pavg),
    [STOCK_mul_high_lanes] = {0, V_pmulhw},
    [STOCK_umul_high_lanes] = {0, V_pmulhuw},
    [STOCK_dot_pairs] = {0, V_pmaddwd},
    [STOCK_pack_sat] = {0, V_packsswb, V_packssdw},
    [STOCK_upack_sat] = {0, V_packuswb, V_packusdw},
    [STOCK_add_f32] = REALS(add),
    [STOCK_sub_f32] = REALS(sub),
    [STOCK_mul_f32] = REALS(mul),
    [STOCK_div_f32] = REALS(div),
    [STOCK_sqrt_f32] = REALS(sqrt),
    [STOCK_nearest_f32] = REALS(round),
    [STOCK_floor_f32] = REALS(round),
    [STOCK_ceil_f32] = REALS(round),
    [STOCK_trunc_f32] = REALS(round),
    [STOCK_i32_to_f32] = {[2] = V_cvtdq2ps},
    [STOCK_i32_to_f64] = {[2] = V_cvtdq2pd},
    [STOCK_i64_to_f64] = {[3] = V_cvtqq2pd},
    [STOCK_f32_to_f64] = {[2] = V_cvtps2pd},
    [STOCK_f64_to_f32] = {[3] = V_cvtpd2ps}};

static unsigned instruction_for(vector_operation op)
{
    const unsigned from = log_of_lane(op.from);
    if (op.family == STOCK_widen || op.family == STOCK_uwiden)
        return (op.family == STOCK_widen ? V_pmovsxbw : V_pmovzxbw) + from * (7 - from) / 2 +
               log_of_lane(op.to) - from - 1;
    if (!is_shift(op.family))
        return instructions[op.family][from];
    const unsigned first = op.has_scalar_count ? V_psllw : V_psllvw;
    return from ? first + 3 * (unsigned)(op.family - STOCK_shl_i32) + from - 1 : NO_INSTRUCTION;
}

static unsigned rounding_mode(stock_id family)
{
    enum { WITHOUT_EXCEPTION = 8 };
    return WITHOUT_EXCEPTION + (family == STOCK_floor_f32   ? 1
                                : family == STOCK_ceil_f32  ? 2
                                : family == STOCK_trunc_f32 ? 3
                                                            : 0);
}

static void select_one_instruction(selector *s, const node *a, vector_operation op)
{
    const unsigned which = instruction_for(op);
    const unsigned size = whole_size(op.from->size > op.to->size ? op.from : op.to);
    const node *x = num_operands(a) > 1 ? input(s, a, 0) : NULL,
               *y = input(s, a, num_operands(a) - 1);
    if (x && vector_encodings[which].form == COMMUTING &&
        (x->kind == NODE_LITERAL || (is_op(x, STOCK_load_lanes) && !is_op(y, STOCK_load_lanes))))
        EXCHANGE(const node *, x, y);
    const vreg first = x ? use(s, x) : 0;
    const unsigned bytes_read =
        op.from->size < op.to->size ? size / (op.to->size / op.from->size) : size;
    add_vector_step(s, (vector_step){which, size, result_of(s, a), first,
                                     vector_operand(s, y, bytes_read), rounding_mode(op.family)});
}

/* ---- What takes more ---- */

static void finish_with(selector *s, const node *a, unsigned which, vreg x, vreg y)
{
    add_vector_step(
        s, (vector_step){which, type_of(s->f, a)->size, result_of(s, a), x, .b = value_operand(y)});
}

static vreg shift_lanes(selector *s, unsigned which, unsigned size, vreg result, vreg x,
                        unsigned count)
{
    return add_vector_step(s, (vector_step){which, size, result, 0, value_operand(x), count});
}

static void select_shift_of_lanes(selector *s, const node *a, vector_operation op)
{
    const unsigned which = instruction_for(op), size = op.to->size, lane = lane_size(op.to->lane),
                   most = 8 * lane - 1;
    const node *by = input(s, a, 1);
    const vreg x = use_operand(s, a, 0);
    if (!op.has_scalar_count) {
        finish_with(
            s, a, which, x,
            step_on_vectors(s, V_pand, size, use(s, by), constant_lanes(s, size, lane, most)));
    } else if (by->kind == NODE_LITERAL) {
        shift_lanes(s, which - V_psllw + V_pslliw, size, result_of(s, a), x, by->bits & most);
    } else {
        const vreg count = step(s, M_AND, 4, use(s, by), number_operand(s, 4, most));
        finish_with(s, a, which, x, float_step(s, M_MOVE_BITS, 8, 0, value_operand(count)));
    }
}

/* Whether each lane is its low half, extended so. */
static bool is_extended(const selector *s, const node *var, stock_id how)
{
    const stil_type *type = type_of(s->f, var);
    for (uint32_t i = 0; var->kind == NODE_LITERAL && i < type->num_lanes; i++) {
        const int64_t lane = signed_lane(type, literal_bytes(type, var), i);
        if (lane != (how == STOCK_widen ? (int64_t)(int32_t)lane : (int64_t)(uint32_t)lane))
            return false;
    }
    return var->kind == NODE_LITERAL || is_op(var, how);
}

static void select_wide_product(selector *s, const node *a, vector_operation op)
{
    const unsigned size = op.to->size;
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    for (stock_id how = STOCK_widen; how <= STOCK_uwiden; how++) {
        if (is_extended(s, input(s, a, 0), how) && is_extended(s, input(s, a, 1), how)) {
            finish_with(s, a, how == STOCK_widen ? V_pmuldq : V_pmuludq, x, y);
            return;
        }
    }
    if (has_feature(s, HAS_AVX512)) {
        finish_with(s, a, V_pmullq, x, y);
        return;
    }
    const vreg one =
        step_on_vectors(s, V_pmuludq, size, shift_lanes(s, V_psrliq, size, 0, x, 32), y);
    const vreg other =
        step_on_vectors(s, V_pmuludq, size, shift_lanes(s, V_psrliq, size, 0, y, 32), x);
    const vreg high =
        shift_lanes(s, V_pslliq, size, 0, step_on_vectors(s, V_paddq, size, one, other), 32);
    finish_with(s, a, V_paddq, high, step_on_vectors(s, V_pmuludq, size, x, y));
}

static void select_and(selector *s, const node *a, vector_operation op)
{
    for (size_t i = 0; i < 2; i++) {
        const node *side = input(s, a, i);
        if (is_op(side, member_for(STOCK_not_i32, op.to->lane)) && is_close(s, side)) {
            const vreg inverted = use_operand(s, side, 0);
            finish_with(s, a, V_pandn, inverted, use_operand(s, a, 1 - i));
            return;
        }
    }
    select_one_instruction(s, a, op);
}

static void select_with_constant(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.to->lane);
    const uint64_t sign = UINT64_C(1) << (8 * lane - 1);
    const vreg x = use_operand(s, a, 0);
    finish_with(s, a, op.family == STOCK_abs_f32 ? V_pand : V_pxor, x,
                constant_lanes(s, op.to->size, lane,
                               op.family == STOCK_not_i32   ? UINT64_MAX
                               : op.family == STOCK_neg_f32 ? sign
                                                            : sign - 1));
}

/* Whichever operand is likely to die here is the one to overwrite. */
static void select_fused(selector *s, const node *a, vector_operation op)
{
    const node *x[3];
    unsigned which = V_fmadd213ps + (op.to->lane == STIL_TYPE_F64), negations = 0;
    for (size_t i = 0; i < 3; i++) {
        x[i] = input(s, a, i);
        if (is_op(x[i], member_for(STOCK_neg_f32, op.to->lane)) && is_close(s, x[i])) {
            x[i] = input(s, x[i], 0);
            negations ^= i < 2 ? 4 : 2;
        }
    }
    const bool keeps_sum = x[2]->kind == NODE_PHI || (x[2]->uses == 1 && is_close(s, x[2]));
    if (!keeps_sum && !(x[0]->uses == 1 && is_close(s, x[0])))
        EXCHANGE(const node *, x[0], x[1]);
    if (keeps_sum)
        EXCHANGE(const node *, x[0], x[2]);
    const vreg first = use(s, x[0]), second = use(s, x[1]);
    which += negations + (keeps_sum ? V_fmadd231ps - V_fmadd213ps : 0);
    add_vector_step(s, (vector_step){which, op.to->size, result_of(s, a), first,
                                     .b = {FORM_VALUE, use(s, x[2]), .index = second}});
}

/* The processor gives the least integer for whatever does not fit. */
static void select_truncation_of_lanes(selector *s, const node *a, vector_operation op)
{
    enum { EQUAL, AT_MOST = 2 };
    const unsigned size = op.from->size, lane = lane_size(op.from->lane);
    const vreg x = use_operand(s, a, 0);
    const vreg is_number = test_vectors(
        s, (vector_step){V_cmpps + (lane == 8), size, 0, x, value_operand(x), EQUAL}, lane);
    const vreg number = step_on_vectors(s, V_pand, size, is_number, x);
    if (lane == 8) {
        const vreg most = constant_lanes(s, size, 8, (stil_value){.f64 = INT32_MAX}.address);
        add_vector_step(
            s, (vector_step){V_cvttpd2dq, size, result_of(s, a),
                             .b = value_operand(step_on_vectors(s, V_minpd, size, number, most))});
        return;
    }
    const vreg limit = constant_lanes(s, size, 4, (uint32_t)(stil_value){.f32 = 0x1p31F}.i32);
    const vreg is_large =
        test_vectors(s, (vector_step){V_cmpps, size, 0, limit, value_operand(x), AT_MOST}, 4);
    finish_with(s, a, V_pxor, is_large, step_on_vectors(s, V_cvttps2dq, size, 0, number));
}

/* Only the square of the least number overflows, and gives that number. */
static void select_q15(selector *s, const node *a, vector_operation op)
{
    const unsigned size = op.to->size;
    const vreg x = use_operand(s, a, 0),
               product = step_on_vectors(s, V_pmulhrsw, size, x, use_operand(s, a, 1));
    const last_operand least = value_operand(constant_lanes(s, size, 2, 0x8000));
    finish_with(s, a, V_pxor,
                test_vectors(s, (vector_step){V_pcmpeqw, size, 0, product, .b = least}, 2),
                product);
}

/* An index whose top bit is set gives zero. */
static void select_lookup(selector *s, const node *a, vector_operation op)
{
    (void)op;
    const vreg indices = use_operand(s, a, 1);
    const vreg marked = step_on_vectors(s, V_paddusb, 16, indices, constant_lanes(s, 16, 1, 0x70));
    finish_with(s, a, V_pshufb, use_operand(s, a, 0), marked);
}

/* ---- The table ---- */

typedef void (*vector_pattern)(selector *s, const node *a, vector_operation op);

static const vector_pattern patterns[NUM_STOCK_OPS] = {
    [STOCK_splat] = select_splat,
    [STOCK_lane] = select_lane,
    [STOCK_with_lane] = select_with_lane,
    [STOCK_shuffle] = select_shuffle,
    [STOCK_lookup_bytes] = select_lookup,
    [STOCK_reinterpret] = select_vector_move,
    [STOCK_load_lanes] = select_vector_move,
    [STOCK_store_lanes] = select_vector_move,
    [STOCK_load_masked] = select_masked_access,
    [STOCK_store_masked] = select_masked_access,
    [STOCK_blend_bits] = select_blend,
    [STOCK_sign_bits] = select_sign_bits,
    [STOCK_eq_i32] = select_lane_test,
    [STOCK_gt_i32] = select_lane_test,
    [STOCK_eq_f32] = select_lane_test,
    [STOCK_ne_f32] = select_lane_test,
    [STOCK_lt_f32] = select_lane_test,
    [STOCK_le_f32] = select_lane_test,
    [STOCK_gt_f32] = select_lane_test,
    [STOCK_ge_f32] = select_lane_test,
    [STOCK_shl_i32] = select_shift_of_lanes,
    [STOCK_shr_i32] = select_shift_of_lanes,
    [STOCK_ushr_i32] = select_shift_of_lanes,
    [STOCK_and_i32] = select_and,
    [STOCK_not_i32] = select_with_constant,
    [STOCK_neg_f32] = select_with_constant,
    [STOCK_abs_f32] = select_with_constant,
    [STOCK_fma_f32] = select_fused,
    [STOCK_mul_q15] = select_q15,
    [STOCK_f32_to_i32_sat] = select_truncation_of_lanes,
    [STOCK_f64_to_i32_sat] = select_truncation_of_lanes};

static bool is_wide_product(vector_operation op)
{
    return op.family == STOCK_mul_i32 && op.to->lane == STIL_TYPE_I64;
}

static bool has_operation(const vector_target *target, vector_operation op)
{
    const unsigned features = target->features, which = instruction_for(op);
    const bool has_instruction =
        which && ((features & HAS_AVX512) || !(vector_encodings[which].opcode & ONLY_EVEX));
    switch (op.family) {
    case STOCK_lane:
    case STOCK_with_lane:
        return false;
    case STOCK_load_masked:
    case STOCK_store_masked:
        return op.to->size >= 16 &&
               (features & (lane_size(op.to->lane) < 4 ? HAS_AVX512 : HAS_AVX2));
    case STOCK_fma_f32:
        return target->has_fma;
    case STOCK_pack_sat:
    case STOCK_upack_sat:
        return has_instruction && op.to->size == 16;
    default:
        return is_shift(op.family)
                   ? has_instruction && (op.has_scalar_count || (features & HAS_AVX2))
                   : has_instruction || patterns[op.family] || is_wide_product(op);
    }
}

vector_target x86_vector_target(unsigned features)
{
    const vector_unit *unit = features & HAS_AVX512 ? &avx512_unit
                              : features & HAS_AVX2 ? &avx2_unit
                                                    : &sse4_unit;
    return (vector_target){unit->bytes, unit->has_fma, features, has_operation, unit};
}

void select_x86_vector_operation(selector *s, const node *a)
{
    const vector_operation op = vector_operation_of(s->f, a);
    (is_wide_product(op)   ? select_wide_product
     : patterns[op.family] ? patterns[op.family]
                           : select_one_instruction)(s, a, op);
}
