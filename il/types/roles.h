/* roles.h - the signatures that roles call for, and how the comparisons among them are related. */
#ifndef IL_TYPES_ROLES_H
#define IL_TYPES_ROLES_H

#include <stil/table.h>

bool fits_role(const stil_op_desc *op, uint32_t role);

static inline bool is_comparison(stil_role role)
{
    return role >= STIL_ROLE_EQUAL && role <= STIL_ROLE_UGE;
}

static inline bool is_unsigned_comparison(stil_role role)
{
    return role >= STIL_ROLE_ULT && role <= STIL_ROLE_UGE;
}

/* The comparison that gives the other answer, and the one for operands that have changed places. */
stil_role opposite_comparison(stil_role role);
stil_role mirrored_comparison(stil_role role);

/* Any other role stays as it is. */
static inline stil_role signed_comparison(stil_role role)
{
    return is_unsigned_comparison(role) ? (stil_role)(role - STIL_ROLE_ULT + STIL_ROLE_LT) : role;
}

#endif
