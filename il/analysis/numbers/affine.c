/* affine.c - an integer as a multiple of another, plus a constant. */
#include "il/analysis/numbers/affine.h"

bool affine_step(const stil_func *f, const node *a, affine *form)
{
    const stil_role role = role_of(f, a);
    if (a->erased || (role != STIL_ROLE_ADD && role != STIL_ROLE_SUB && role != STIL_ROLE_MUL &&
                      role != STIL_ROLE_SHL))
        return false;
    const bool is_turned =
        operand(f, a, 0)->kind == NODE_LITERAL && (role == STIL_ROLE_ADD || role == STIL_ROLE_MUL);
    node *x = operand(f, a, is_turned), *y = operand(f, a, !is_turned);
    if (y->kind != NODE_LITERAL)
        return false;
    const uint64_t scale = role == STIL_ROLE_MUL   ? y->bits
                           : role == STIL_ROLE_SHL ? UINT64_C(1) << y->bits % width_of(a->type)
                                                   : 1;
    const uint64_t offset = role == STIL_ROLE_ADD ? y->bits : role == STIL_ROLE_SUB ? -y->bits : 0;
    *form = (affine){x, wrapped(a->type, scale), wrapped(a->type, offset)};
    return true;
}

affine affine_of(const stil_func *f, node *var)
{
    enum { MOST_STEPS = 16 };
    uint64_t scale = 1, offset = 0;
    affine step;
    for (int i = 0; i < MOST_STEPS && affine_step(f, var, &step) && step.var; i++) {
        offset += scale * (uint64_t)step.offset;
        scale *= (uint64_t)step.scale;
        var = step.var;
    }
    if (var->kind == NODE_LITERAL || !wrapped(var->type, scale))
        return (affine){NULL, 0, wrapped(var->type, offset + scale * var->bits)};
    return (affine){var, wrapped(var->type, scale), wrapped(var->type, offset)};
}
