/* masks.c - tests of lanes, and what is chosen by them.  With AVX-512, a test of 64 bytes can only
 * give the register k1, from which a vector is made unless the next instruction can take it there.
 */
#include "targets/native/x86/vectors/vectors.h"

static bool is_lane_test(const node *var)
{
    return var->is_lanewise && (is_integer_test(family_of((stock_id)var->op)) ||
                                is_float_test(family_of((stock_id)var->op)));
}

static vector_step step_for_test(selector *s, const node *a, bool may_fold)
{
    const vector_operation op = vector_operation_of(s->f, a);
    const unsigned log = log_of(lane_size(op.from->lane)), size = op.from->size;
    const bool is_turned = op.family == STOCK_gt_f32 || op.family == STOCK_ge_f32;
    static const uint8_t predicates[] = {0, 4, 1, 2, 1, 2}; /* from eq to ge, the last two turned */
    const vreg first = use_operand(s, a, is_turned);
    const last_operand second =
        vector_operand(s, operand(s->f, a, !is_turned), may_fold && size >= 16 ? size : 0);
    if (is_float_test(op.family))
        return (vector_step){
            V_cmpps + log - 2, size, 0, first, second, predicates[op.family - STOCK_eq_f32]};
    return (vector_step){(op.family == STOCK_eq_i32 ? V_pcmpeqb : V_pcmpgtb) + log, size, 0, first,
                         .b = second};
}

vreg test_vectors(selector *s, vector_step test, unsigned lane_size)
{
    if (test.size < 64)
        return add_vector_step(s, test);
    const vreg result = test.result;
    test.result = 0;
    add_step_without_result(s, test);
    return add_vector_step(s, (vector_step){V_pmovm2b + log_of(lane_size), 64, .result = result});
}

void select_lane_test(selector *s, const node *a, vector_operation op)
{
    vector_step test = step_for_test(s, a, true);
    test.result = result_of(s, a);
    test_vectors(s, test, lane_size(op.to->lane));
}

static void set_k1(selector *s, const node *mask)
{
    const stil_type *type = type_of(s->f, mask);
    add_step_without_result(s, is_lane_test(mask) && is_close(s, mask)
                                   ? step_for_test(s, mask, false)
                                   : (vector_step){V_pmovb2m + log_of(lane_size(type->lane)),
                                                   type->size, .b = value_operand(use(s, mask))});
}

/* ---- Choosing ---- */

/* Whether each lane is plainly all ones or all zeros. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static bool is_whole_mask(const stil_func *f, const node *var, int *budget)
{
    const stock_id family = var->kind == NODE_OP ? family_of((stock_id)var->op) : NOT_STOCK;
    if (!(family >= STOCK_and_i32 && family <= STOCK_not_i32) && family != STOCK_widen &&
        family != STOCK_shuffle)
        return is_lane_test(var);
    for (uint32_t i = 0; i < num_operands(var); i++)
        if (--*budget < 0 || !is_whole_mask(f, operand(f, var, i), budget))
            return false;
    return true;
}

/* a < b ? a : b and its mirror image are one instruction each. */
static bool select_lesser_or_greater(selector *s, const node *a, vector_operation op)
{
    const node *then = operand(s->f, a, 0), *otherwise = operand(s->f, a, 1),
               *test = operand(s->f, a, 2);
    const stock_id family = is_lane_test(test) ? family_of((stock_id)test->op) : NOT_STOCK;
    if (family != STOCK_lt_f32 && family != STOCK_gt_f32)
        return false;
    const node *left = operand(s->f, test, 0), *right = operand(s->f, test, 1);
    if (!(left == then && right == otherwise) && !(left == otherwise && right == then))
        return false;
    const unsigned which = (family == STOCK_lt_f32) == (left == then) ? V_minps : V_maxps;
    const vreg first = use(s, then);
    add_vector_step(s,
                    (vector_step){which + (op.to->lane == STIL_TYPE_F64), op.to->size,
                                  result_of(s, a), first, .b = value_operand(use(s, otherwise))});
    return true;
}

void select_blend(selector *s, const node *a, vector_operation op)
{
    enum { SECOND_IF_THIRD_ELSE_FIRST = 0xd8 };
    if (select_lesser_or_greater(s, a, op))
        return;
    const node *choice = operand(s->f, a, 2);
    const bool is_inverted = is_op(choice, member_for(STOCK_not_i32, lane_of(s->f, choice)));
    choice = is_inverted ? operand(s->f, choice, 0) : choice;
    const unsigned size = op.to->size;
    const vreg then = use_operand(s, a, is_inverted), otherwise = use_operand(s, a, !is_inverted),
               made = result_of(s, a);
    if (size == 64 && is_lane_test(choice) && choice->uses == 1 && is_close(s, choice)) {
        set_k1(s, choice);
        add_vector_step(s, (vector_step){V_pblendmb + log_of(lane_size(op.to->lane)), size, made,
                                         otherwise, .b = value_operand(then)});
    } else if (has_feature(s, HAS_AVX512)) {
        add_vector_step(s, (vector_step){V_pternlogd,
                                         size,
                                         made,
                                         otherwise,
                                         {FORM_VALUE, use(s, choice), .index = then},
                                         SECOND_IF_THIRD_ELSE_FIRST});
    } else if (has_feature(s, HAS_AVX2) && is_whole_mask(s->f, choice, &(int){8})) {
        add_vector_step(s, (vector_step){V_pblendvb, size, made, otherwise,
                                         .b = {FORM_VALUE, then, .index = use(s, choice)}});
    } else {
        const vreg kept = step_on_vectors(s, V_pand, size, then, use(s, choice));
        const vreg rest = step_on_vectors(s, V_pandn, size, use(s, choice), otherwise);
        add_vector_step(s, (vector_step){V_por, size, made, kept, .b = value_operand(rest)});
    }
}

/* ---- The signs of lanes ---- */

void select_sign_bits(selector *s, const node *a, vector_operation op)
{
    const unsigned lane = lane_size(op.from->lane);
    unsigned size = op.from->size;
    if (size == 64) {
        set_k1(s, operand(s->f, a, 0));
        add_vector_step(s, (vector_step){V_kmovq, 16, .result = result_of(s, a)});
        return;
    }
    vreg x = use_operand(s, a, 0);
    if (lane == 2) {
        const vreg upper =
            size == 32
                ? add_vector_step(s, (vector_step){V_extract128, 32, 0, 0, value_operand(x), 1})
                : x;
        x = step_on_vectors(s, V_packsswb, 16, x, upper);
        size /= 2;
    }
    const vreg bits =
        add_vector_step(s, (vector_step){lane < 4 ? V_pmovmskb : V_movmskps + (lane == 8), size,
                                         size < 16 ? new_value(s, GENERAL) : result_of(s, a),
                                         .b = value_operand(x)});
    if (size < 16)
        put(s, M_AND, 4, result_of(s, a), bits,
            number_operand(s, 4, (1 << op.from->num_lanes) - 1));
}

void select_masked_access(selector *s, const node *a, vector_operation op)
{
    const node *mask = operand(s->f, a, num_operands(a) - 1);
    const unsigned log = log_of(lane_size(op.to->lane));
    const bool has_k1 = has_feature(s, HAS_AVX512);
    vector_step made = {.size = op.to->size, .b = address_operand(s, operand(s->f, a, 0))};
    if (a->type) {
        made.which = has_k1 ? V_loadk8 + log : V_maskloadps + log - 2;
        made.result = result_of(s, a);
        made.a = has_k1 ? 0 : use(s, mask);
    } else {
        made.which = has_k1 ? V_storek8 + log : V_maskstoreps + log - 2;
        made.a = use_operand(s, a, 1);
        /* The mask takes the place of an index. */
        if (!has_k1)
            made.b = (last_operand){FORM_MEMORY, step(s, M_ADDRESS, 8, 0, made.b),
                                    .index = use(s, mask)};
    }
    if (has_k1)
        set_k1(s, mask);
    add_step_without_result(s, made);
}
