/* lanes.c - what a rule about scalars needs, to apply to operations that go lane by lane. */
#include "passes/rewrite/lanes.h"

#include "il/edit/assign.h"
#include "il/literal.h"
#include "il/types/descriptors.h"
#include "il/types/lanes.h"

bool has_whole_lanes(const stil_func *f, const node *a)
{
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (is_narrow_lane(type_of(f, operand(f, a, i))->lane))
            return false;
    return op_of(f, a)->results[0].kind != STIL_TYPE_BOOL || is_mask(type_of(f, result(f, a, 0)));
}

static bool is_select(const stil_op_desc *op)
{
    const stil_clause *role = stil_find_clause(op->clauses, STIL_CLAUSE_ROLE);
    return role && role->number == STIL_ROLE_SELECT;
}

bool suits_lanes(const stil_il *il, const term *first)
{
    for (const term *t = first, *end = first + 1; t < end; t++) {
        const stil_op_desc *op = t->form == TERM_OP ? il->ops[t->index] : NULL;
        if (!op)
            continue;
        end += op->num_attrs + t->num_operands;
        /* One that takes any type would take a vector for one value. */
        for (unsigned i = 0; i < op->num_operands; i++)
            if (op->operands[i].kind == STIL_TYPE_ANY && !is_select(op))
                return false;
        if (!can_go_by_lanes(op))
            return false;
    }
    return find_stock_op(il, span_of("splat")) >= 0;
}

static bool has_other_vector(const stil_func *f, const node *a, uint32_t index)
{
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (i != index && op_of(f, a)->operands[i].kind != STIL_TYPE_ANY &&
            is_vector(type_of(f, operand(f, a, i))))
            return true;
    return false;
}

bool use_scalar_literals(stil_func *f, node *a)
{
    bool has_changed = false;
    for (uint32_t i = 0; i < num_operands(a) && has_whole_lanes(f, a); i++) {
        const node *var = operand(f, a, i);
        const stil_type *type = type_of(f, var);
        if (var->kind != NODE_LITERAL || !is_vector(type) ||
            !has_equal_lanes(type, literal_bytes(type, var)) || !has_other_vector(f, a, i))
            continue;
        node *scalar = small_literal(f, type->lane, lane_bits(type, literal_bytes(type, var), 0));
        if (scalar)
            set_operand(f, a, i, scalar);
        has_changed = true;
    }
    return has_changed;
}

node *in_every_lane(stil_func *f, node *root, node *scalar)
{
    const stil_type *type = type_of(f, root);
    if (type_of(f, scalar) != scalar_of(type))
        return scalar;
    if (scalar->kind == NODE_LITERAL)
        return uniform_literal(f, type, scalar->bits);
    const int splat = find_stock_op(il_of(f), span_of("splat"));
    const stil_rhs rhs = {STIL_RHS_OP, splat, .operands = (stil_var **)&scalar, .num_operands = 1,
                          .result_types = &type};
    return insert_assign(f, block_at(f, root->parent), root, &rhs);
}
