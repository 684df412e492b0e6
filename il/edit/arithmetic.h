/* arithmetic.h - building arithmetic in any IL, from the roles of its operators. */
#ifndef IL_EDIT_ARITHMETIC_H
#define IL_EDIT_ARITHMETIC_H

#include "il/layout.h"

/* Where code goes: before `anchor`, or else last in the block.  It is made for the sake of the node
 * `origin`, whose position it takes. */
typedef struct {
    stil_func *f;
    block *b;
    node *anchor;
    const node *origin;
} spot;

static inline spot spot_before(stil_func *f, node *a)
{
    return (spot){f, block_at(f, a->parent), a, a};
}

typedef uint64_t role_set;
#define ROLE_BIT(name) ((role_set)1 << STIL_ROLE_##name)

/* Whether the IL has an operator in each of these roles, for a first operand of that type. */
bool has_roles(const stil_func *f, uint32_t type, role_set roles);

/* These three give NULL if memory runs out, and pass it through. */

/* The literal, of an integer type, that has the low bits of the value. */
node *integer(stil_func *f, uint32_t type, int64_t value);

/* `y` is NULL for a conversion.  If the operands make the result plain, nothing is added. */
node *compute(spot at, stil_role role, node *x, node *y);
node *compute_with(spot at, stil_role role, node *x, int64_t y);

node *select_value(spot at, node *cond, node *x, node *y);

#endif
