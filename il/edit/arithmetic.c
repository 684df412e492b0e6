/* arithmetic.c - building arithmetic in any IL, from the roles of its operators. */
#include "il/edit/arithmetic.h"

#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/evaluation/fold.h"
#include "il/literal.h"
#include "il/notes.h"

bool has_roles(const stil_func *f, uint32_t type, role_set roles)
{
    for (; roles; roles &= roles - 1)
        if (op_in_role(f->symbol.module, (stil_role)__builtin_ctzll(roles), type) < 0)
            return false;
    return true;
}

node *integer(stil_func *f, uint32_t type, int64_t value)
{
    return small_literal(f, type, type == STIL_TYPE_I32 ? (uint32_t)value : (uint64_t)value);
}

static node *placed(spot at, node *a)
{
    if (a) {
        set_position(a, position_of(at.origin));
        note_link(at.origin, LINK_MADE_FROM_IF_NEW, a);
    }
    return a;
}

static bool changes_nothing(stil_role role, const node *y)
{
    const role_set by_zero = ROLE_BIT(ADD) | ROLE_BIT(SUB) | ROLE_BIT(SHL) | ROLE_BIT(SHR) |
                             ROLE_BIT(USHR) | ROLE_BIT(ADD_PTR);
    const role_set by_one = ROLE_BIT(MUL) | ROLE_BIT(UDIV);
    return y && y->kind == NODE_LITERAL && y->bits <= 1 && (y->bits ? by_one : by_zero) >> role & 1;
}

node *compute(spot at, stil_role role, node *x, node *y)
{
    if (!x || heap_exhausted(heap_of(at.f)))
        return NULL;
    if (changes_nothing(role, y))
        return x;
    if ((role == STIL_ROLE_ADD || role == STIL_ROLE_MUL) && changes_nothing(role, x))
        return y;
    node *a =
        insert_op(at.f, at.b, at.anchor, op_in_role(at.f->symbol.module, role, x->type), x, y);
    node *folded = NULL;
    if (!a || x->kind != NODE_LITERAL || (y && y->kind != NODE_LITERAL) ||
        !fold_op(at.f, a, (node *[]){x, y}, &folded))
        return placed(at, a);
    erase_assign(at.f, a);
    return folded;
}

node *compute_with(spot at, stil_role role, node *x, int64_t y)
{
    return x ? compute(at, role, x, integer(at.f, x->type, y)) : NULL;
}

node *select_value(spot at, node *cond, node *x, node *y)
{
    if (!cond || !x || !y)
        return NULL;
    if (cond->kind == NODE_LITERAL || x == y)
        return x == y || cond->bits ? x : y;
    stil_var *operands[] = {(stil_var *)cond, (stil_var *)x, (stil_var *)y};
    const stil_rhs rhs = {STIL_RHS_OP,
                          op_in_role(at.f->symbol.module, STIL_ROLE_SELECT, STIL_TYPE_BOOL),
                          .operands = operands, .num_operands = 3};
    return placed(at, insert_assign(at.f, at.b, at.anchor, &rhs));
}
