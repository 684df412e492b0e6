/* neon.c - which operations on vectors the processor has, and the instructions for arithmetic. */
#include "targets/native/aarch64/neon.h"

const neon_encoding neon_encodings[NUM_NEON_INSTRUCTIONS] = {
#define NEON(name, word, form) [N_##name] = {#name, word, form},
#include "targets/native/aarch64/neon.def"
#undef NEON
};

static uint32_t word_of(neon_step made)
{
    const neon_encoding *e = &neon_encodings[made.which];
    const uint32_t size = e->form == SHIFTING        ? 8 * made.lane_size << 16
                          : e->form == OF_ONE_LANE   ? made.lane_size << 16
                          : e->form == OF_REAL_LANES ? made.lane_size / 8 << 22
                          : e->form == SIZED || e->form == SIZED_TO_32
                              ? log_of(made.lane_size) << 22
                              : 0;
    return e->word | size | made.fields;
}

vreg put_neon(selector *s, neon_step made)
{
    return put(s, WITH(A_VECTOR, made.which), 16, made.result ? made.result : new_vector(s, 16),
               made.first,
               (last_operand){made.second ? FORM_VALUE : FORM_NONE, made.second,
                              .number = (int32_t)word_of(made)});
}

vreg put_into(selector *s, neon_step made, vreg before)
{
    return put(
        s, WITH(A_VECTOR_INTO_A, made.which), 16, made.result ? made.result : new_vector(s, 16),
        before,
        (last_operand){FORM_VALUE, made.first, made.second, .number = (int32_t)word_of(made)});
}

/* ---- What is one instruction, or two in a row ---- */

typedef struct {
    uint8_t which, then; /* the latter is of the result's lanes */
    bool is_turned;      /* it takes the operands in the other order */
} neon_recipe;

static const neon_recipe recipes[NUM_STOCK_OPS] = {
    [STOCK_add_i32] = {.which = N_add},
    [STOCK_sub_i32] = {.which = N_sub},
    [STOCK_mul_i32] = {.which = N_mul},
    [STOCK_neg_i32] = {.which = N_neg},
    [STOCK_and_i32] = {.which = N_and},
    [STOCK_or_i32] = {.which = N_orr},
    [STOCK_xor_i32] = {.which = N_eor},
    [STOCK_not_i32] = {.which = N_not},
    [STOCK_min_i32] = {.which = N_smin},
    [STOCK_max_i32] = {.which = N_smax},
    [STOCK_clz_i32] = {.which = N_clz},
    [STOCK_umin_lanes] = {.which = N_umin},
    [STOCK_umax_lanes] = {.which = N_umax},
    [STOCK_abs_lanes] = {.which = N_abs},
    [STOCK_popcnt_lanes] = {.which = N_cnt},
    [STOCK_add_sat_lanes] = {.which = N_sqadd},
    [STOCK_uadd_sat_lanes] = {.which = N_uqadd},
    [STOCK_sub_sat_lanes] = {.which = N_sqsub},
    [STOCK_usub_sat_lanes] = {.which = N_uqsub},
    [STOCK_uaverage_lanes] = {.which = N_urhadd},
    [STOCK_mul_q15] = {.which = N_sqrdmulh},
    [STOCK_lookup_bytes] = {.which = N_tbl},
    [STOCK_widen] = {.which = N_sxtl},
    [STOCK_uwiden] = {.which = N_uxtl},
    [STOCK_narrow] = {.then = N_xtn},

    [STOCK_eq_i32] = {.which = N_cmeq},
    [STOCK_ne_i32] = {N_cmeq, .then = N_not},
    [STOCK_gt_i32] = {.which = N_cmgt},
    [STOCK_ge_i32] = {.which = N_cmge},
    [STOCK_lt_i32] = {N_cmgt, .is_turned = true},
    [STOCK_le_i32] = {N_cmge, .is_turned = true},
    [STOCK_ugt_i32] = {.which = N_cmhi},
    [STOCK_uge_i32] = {.which = N_cmhs},
    [STOCK_ult_i32] = {N_cmhi, .is_turned = true},
    [STOCK_ule_i32] = {N_cmhs, .is_turned = true},
    [STOCK_eq_f32] = {.which = N_fcmeq},
    [STOCK_ne_f32] = {N_fcmeq, .then = N_not},
    [STOCK_gt_f32] = {.which = N_fcmgt},
    [STOCK_ge_f32] = {.which = N_fcmge},
    [STOCK_lt_f32] = {N_fcmgt, .is_turned = true},
    [STOCK_le_f32] = {N_fcmge, .is_turned = true},

    [STOCK_add_f32] = {.which = N_fadd},
    [STOCK_sub_f32] = {.which = N_fsub},
    [STOCK_mul_f32] = {.which = N_fmul},
    [STOCK_div_f32] = {.which = N_fdiv},
    [STOCK_min_f32] = {.which = N_fmin},
    [STOCK_max_f32] = {.which = N_fmax},
    [STOCK_neg_f32] = {.which = N_fneg},
    [STOCK_abs_f32] = {.which = N_fabs},
    [STOCK_sqrt_f32] = {.which = N_fsqrt},
    [STOCK_nearest_f32] = {.which = N_frintn},
    [STOCK_floor_f32] = {.which = N_frintm},
    [STOCK_ceil_f32] = {.which = N_frintp},
    [STOCK_trunc_f32] = {.which = N_frintz},

    [STOCK_i32_to_f32] = {.which = N_scvtf},
    [STOCK_u32_to_f32] = {.which = N_ucvtf},
    [STOCK_i64_to_f64] = {.which = N_scvtf},
    [STOCK_u64_to_f64] = {.which = N_ucvtf},
    [STOCK_i32_to_f64] = {N_sxtl, .then = N_scvtf},
    [STOCK_u32_to_f64] = {N_uxtl, .then = N_ucvtf},
    [STOCK_f32_to_i32_sat] = {.which = N_fcvtzs},
    [STOCK_f32_to_u32_sat] = {.which = N_fcvtzu},
    [STOCK_f64_to_i64_sat] = {.which = N_fcvtzs},
    [STOCK_f64_to_u64_sat] = {.which = N_fcvtzu},
    [STOCK_f64_to_i32_sat] = {N_fcvtzs, .then = N_sqxtn},
    [STOCK_f64_to_u32_sat] = {N_fcvtzu, .then = N_uqxtn},
    [STOCK_f32_to_f64] = {.which = N_fcvtl},
    [STOCK_f64_to_f32] = {.which = N_fcvtn}};

static void select_by_recipe(selector *s, const node *a, vector_operation op)
{
    const neon_recipe r = recipes[op.family];
    const vreg made = result_of(s, a),
               second = num_operands(a) > 1 ? use_operand(s, a, !r.is_turned) : 0;
    vreg x = use_operand(s, a, r.is_turned);
    if (r.which)
        x = put_neon(s, (neon_step){r.which, lane_size(op.from->lane), r.then ? 0 : made, x,
                                    .second = second});
    if (r.then)
        put_neon(s, (neon_step){r.then, lane_size(op.to->lane), made, .first = x});
}

/* ---- What takes more ---- */

static void shift_by_literal(selector *s, neon_step made, stock_id family, unsigned count)
{
    made.which = family == STOCK_shl_i32 || !count ? N_shl
                 : family == STOCK_shr_i32         ? N_sshr
                                                   : N_ushr;
    made.fields = (made.which == N_shl ? count : 8 * made.lane_size - count) << 16;
    put_neon(s, made);
}

static void select_neon_shift(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.to->lane), most = 8 * lane - 1;
    const node *by = second_of(s, a);
    neon_step made = {op.family == STOCK_shr_i32 ? N_sshl : N_ushl, lane, result_of(s, a),
                      .first = use_operand(s, a, 0)};
    if (op.has_scalar_count && by->kind == NODE_LITERAL) {
        shift_by_literal(s, made, op.family, by->bits & most);
        return;
    }
    /* Only the lowest byte of each count matters. */
    made.second = op.has_scalar_count
                      ? put_neon(s, (neon_step){N_dup_general, 1,
                                                .first = step(s, M_AND, 4, use(s, by),
                                                              number_operand(s, 4, most))})
                      : put_neon(s, (neon_step){N_and, .first = use(s, by),
                                                constant_lanes(s, 16, lane, most)});
    if (op.family != STOCK_shl_i32)
        made.second = put_neon(s, (neon_step){N_neg, 1, .first = made.second});
    put_neon(s, made);
}

/* Whichever operand is likely to die here is the one to overwrite. */
static void select_neon_blend(selector *s, const node *a, vector_operation op)
{
    (void)op;
    const vreg then = use_operand(s, a, 0), otherwise = use_operand(s, a, 1),
               choice = use_operand(s, a, 2), made = result_of(s, a);
    if (operand(s->f, a, 2)->uses == 1 && second_of(s, a)->kind != NODE_PHI)
        put_into(s, (neon_step){N_bsl, .result = made, then, otherwise}, choice);
    else
        put_into(s, (neon_step){N_bit, .result = made, then, choice}, otherwise);
}

static void select_neon_and(selector *s, const node *a, vector_operation op)
{
    for (size_t i = 0; i < 2; i++) {
        const node *side = operand(s->f, a, i);
        if (is_op(side, member_for(STOCK_not_i32, op.to->lane)) && is_close(s, side)) {
            const vreg kept = use_operand(s, a, 1 - i);
            put_neon(s,
                     (neon_step){N_bic, .result = result_of(s, a), kept, use_operand(s, side, 0)});
            return;
        }
    }
    select_by_recipe(s, a, op);
}

static void select_neon_fma(selector *s, const node *a, vector_operation op)
{
    vreg factors[2];
    bool subtracts = false;
    for (size_t i = 0; i < 2; i++) {
        const node *x = operand(s->f, a, i);
        const bool is_negated = is_op(x, member_for(STOCK_neg_f32, op.to->lane)) && is_close(s, x);
        factors[i] = use(s, is_negated ? first_of(s, x) : x);
        subtracts ^= is_negated;
    }
    const vreg added = use_operand(s, a, 2);
    put_into(s,
             (neon_step){subtracts ? N_fmls : N_fmla, lane_size(op.to->lane), result_of(s, a),
                         factors[0], .second = factors[1]},
             added);
}

/* The whole products of either half, and then their high parts or the sums of each two. */
static void select_long_products(selector *s, const node *a, vector_operation op)
{
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1);
    neon_step product = {op.family == STOCK_umul_high_lanes ? N_umull : N_smull,
                         lane_size(op.from->lane), .first = x, y};
    const vreg lower = put_neon(s, product);
    product.fields = UPPER_HALF;
    const vreg upper = op.from->size == 16 ? put_neon(s, product) : lower;
    put_neon(s, (neon_step){op.family == STOCK_dot_pairs ? N_addp : N_uzp2, lane_size(op.to->lane),
                            result_of(s, a), lower, .second = upper});
}

static void select_neon_pack(selector *s, const node *a, vector_operation op)
{
    const unsigned which = op.family == STOCK_pack_sat ? N_sqxtn : N_sqxtun,
                   lane = lane_size(op.to->lane);
    const vreg x = use_operand(s, a, 0), y = use_operand(s, a, 1),
               lower = put_neon(s, (neon_step){which, lane, .first = x});
    put_into(s, (neon_step){which, lane, result_of(s, a), y, .fields = UPPER_HALF}, lower);
}

/* ---- The table ---- */

static void (*const patterns[NUM_STOCK_OPS])(selector *s, const node *a, vector_operation op) = {
    [STOCK_splat] = select_neon_splat,
    [STOCK_lane] = select_neon_lane,
    [STOCK_with_lane] = select_neon_with_lane,
    [STOCK_shuffle] = select_neon_shuffle,
    [STOCK_sign_bits] = select_neon_sign_bits,
    [STOCK_reinterpret] = select_vector_move,
    [STOCK_load_lanes] = select_vector_move,
    [STOCK_store_lanes] = select_vector_move,
    [STOCK_blend_bits] = select_neon_blend,
    [STOCK_and_i32] = select_neon_and,
    [STOCK_shl_i32] = select_neon_shift,
    [STOCK_shr_i32] = select_neon_shift,
    [STOCK_ushr_i32] = select_neon_shift,
    [STOCK_fma_f32] = select_neon_fma,
    [STOCK_mul_high_lanes] = select_long_products,
    [STOCK_umul_high_lanes] = select_long_products,
    [STOCK_dot_pairs] = select_long_products,
    [STOCK_pack_sat] = select_neon_pack,
    [STOCK_upack_sat] = select_neon_pack};

static bool has_on_neon(const vector_target *target, vector_operation op)
{
    (void)target;
    const unsigned lane = lane_size(op.from->lane), which = recipes[op.family].which;
    switch (op.family) {
    case STOCK_lane:
    case STOCK_with_lane:
    case STOCK_widen:
    case STOCK_uwiden:
        return false; /* beyond what every target has */
    case STOCK_narrow:
        return op.from->size == 2 * op.to->size;
    case STOCK_pack_sat:
    case STOCK_upack_sat:
        return op.to->size == 16;
    case STOCK_mul_high_lanes:
    case STOCK_umul_high_lanes:
        return lane <= 4;
    default:
        return patterns[op.family] ||
               (which && lane <= (neon_encodings[which].form == OF_BYTES      ? 1
                                  : neon_encodings[which].form == SIZED_TO_32 ? 4
                                                                              : 8));
    }
}

vector_target neon_target(unsigned features)
{
    return (vector_target){neon_unit.bytes, neon_unit.has_fma, features, has_on_neon, &neon_unit};
}

void select_neon_operation(selector *s, const node *a)
{
    const vector_operation op = vector_operation_of(s->f, a);
    (patterns[op.family] ? patterns[op.family] : select_by_recipe)(s, a, op);
}
