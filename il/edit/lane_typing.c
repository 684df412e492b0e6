/* lane_typing.c - the types of an operator of scalars that is applied to vectors, lane by lane.
 *
 * An operand that is no vector stands for itself in every lane.
 */
#include "il/edit/lane_typing.h"

#include "il/types/intern.h"
#include "il/types/lanes.h"

static const stil_type *type_at(blame where, const stil_rhs *rhs, size_t index)
{
    return type_of(where.func, (const node *)rhs->operands[index]);
}

bool goes_by_lanes(blame where, const stil_rhs *rhs)
{
    const stil_op_desc *op = where.module->il->ops[rhs->opcode];
    if (rhs->num_operands != op->num_operands)
        return false;
    for (size_t i = 0; i < rhs->num_operands; i++)
        if (is_vector(type_at(where, rhs, i)) && is_lane_kind(op->operands[i].kind))
            return true;
    return where.module->ops[rhs->opcode].role == STIL_ROLE_SELECT &&
           is_vector(type_at(where, rhs, 1)) != is_vector(type_at(where, rhs, 2));
}

/* The operand that the others must match: the first vector that is no mask, if there is one. */
static const stil_type *model_operand(blame where, const stil_rhs *rhs)
{
    const stil_type *model = NULL;
    for (size_t i = 0; i < rhs->num_operands; i++)
        if (is_vector(type_at(where, rhs, i)) && (!model || is_mask(model)))
            model = type_at(where, rhs, i);
    return model;
}

static bool check_lanes(blame where, const stil_rhs *rhs, const stil_type *model)
{
    const char *name = where.module->il->ops[rhs->opcode]->name;
    for (size_t i = 0; i < rhs->num_operands; i++) {
        const stil_type *type = type_at(where, rhs, i);
        if (!is_lane_kind(scalar_of(type)->kind))
            return report(where, "operand %zu of %s: no lane can hold %s", i + 1, name, type->name);
        const bool is_narrow = is_narrow_lane(type->lane) || is_narrow_lane(model->lane);
        if (is_vector(type) &&
            (type->num_lanes != model->num_lanes || (is_narrow && !is_mask(type) && type != model)))
            return report(where, "operand %zu of %s: %s does not go with %s", i + 1, name,
                          type->name, model->name);
    }
    return !is_narrow_lane(model->lane) ||
           works_at_any_width((stil_role)where.module->ops[rhs->opcode].role) ||
           report(where, "%s does not work on lanes of %s; widen them first", name,
                  lane_name(model->lane));
}

bool spread_results(blame where, const stil_rhs *rhs, const stil_type *stated,
                    const stil_type **results)
{
    const stil_op_desc *op = where.module->il->ops[rhs->opcode];
    const stil_type *model = model_operand(where, rhs);
    if (!can_go_by_lanes(op))
        return report(where, "%s cannot take %s, since %s", op->name, model->name,
                      op->num_results ? "it is no pure operator of numbers and bools"
                                      : "an operator needs a result to go by lanes");
    if (!check_lanes(where, rhs, model))
        return false;
    for (size_t i = 0; i < op->num_results; i++) {
        if (!results[i] || !is_lane_kind(results[i]->kind))
            return report(where, "result %zu of %s: no lane can hold it", i + 1, op->name);
        /* A test may give integers as wide as what it compares, as processors do. */
        const bool is_wide_mask = op->num_results == 1 && op->results[0].kind == STIL_TYPE_BOOL &&
                                  !is_mask(model) && stated &&
                                  stated->lane == integer_lane(lane_size(model->lane));
        const stil_type_kind lane = is_wide_mask ? stated->lane
                                    : results[i] == STIL_I32 && is_narrow_lane(model->lane)
                                        ? model->lane
                                        : results[i]->kind;
        if (!(results[i] = simd_type(where.module, lane, model->num_lanes)))
            return false;
    }
    return true;
}
