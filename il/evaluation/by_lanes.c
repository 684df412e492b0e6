/* by_lanes.c - running an operator of scalars on each lane of vectors. */
#include "il/evaluation/by_lanes.h"

#include "il/types/lanes.h"

/* What an operator of i32 must be given, so that the low bits of its result are those of the same
 * operation at a lane's width. */
static uint64_t at_narrow_width(stil_role role, uint32_t position, stil_type_kind lane,
                                uint64_t bits)
{
    const uint32_t width = 8 * lane_size(lane);
    if (position == 1 && role >= STIL_ROLE_SHL && role <= STIL_ROLE_USHR)
        return bits % width;
    if (role == STIL_ROLE_USHR || role == STIL_ROLE_UDIV || role == STIL_ROLE_UREM)
        return bits % (1U << width);
    return (uint32_t)wrapped_to_lane(lane, bits);
}

static uint64_t operand_bits(const stil_eval *whole, uint32_t position, uint32_t lane)
{
    const stil_type *type = whole->site->types[position];
    uint64_t bits = 0;
    if (is_vector(type))
        return scalar_bits(type, STIL_OPERAND(whole, position), lane);
    memcpy(&bits, STIL_OPERAND(whole, position), type->size);
    return bits;
}

stil_trap_code evaluate_by_lanes(const stil_op_desc *op, const stil_eval *whole)
{
    const uint32_t num_operands = op->num_operands, count = num_operands + op->num_results;
    const stil_type *const *vectors = whole->site->types;
    const stil_type *types[2 * STIL_FIELDS_MAX];
    uint32_t offsets[2 * STIL_FIELDS_MAX];
    uint64_t cells[2 * STIL_FIELDS_MAX] = {0};
    stil_type_kind narrow = STIL_TYPE_ANY;
    for (uint32_t i = 0; i < count; i++) {
        types[i] = scalar_of(vectors[i]);
        offsets[i] = i * sizeof *cells;
        narrow = is_narrow_lane(vectors[i]->lane) ? vectors[i]->lane : narrow;
    }
    const bool gives_wide_mask = op->results[0].kind == STIL_TYPE_BOOL;
    types[num_operands] = gives_wide_mask ? STIL_BOOL : types[num_operands];
    const stil_clause *role = stil_find_clause(op->clauses, STIL_CLAUSE_ROLE);
    const stil_site site = {whole->site->attrs, types, offsets, num_operands, op->num_results};
    const stil_eval one = {&site, (unsigned char *)cells, whole->context};

    for (uint32_t lane = 0; lane < vectors[num_operands]->num_lanes; lane++) {
        for (uint32_t i = 0; i < count; i++) {
            cells[i] = i < num_operands ? operand_bits(whole, i, lane) : 0;
            if (narrow && role && types[i] == STIL_I32)
                cells[i] = at_narrow_width((stil_role)role->number, i, narrow, cells[i]);
        }
        const stil_trap_code trap = op->evaluate(&one);
        if (trap)
            return trap;
        if (gives_wide_mask && !is_mask(vectors[num_operands]))
            cells[num_operands] = 0 - cells[num_operands];
        for (uint32_t i = num_operands; i < count; i++)
            set_lane(vectors[i], STIL_RESULT(whole, i - num_operands), lane, cells[i]);
    }
    return STIL_NO_TRAP;
}
