/* roles.c - the signatures that roles call for, and how the comparisons among them are related. */
#include "il/types/roles.h"

#include <string.h>

/* Operands, then results, each as a letter: bool, i32, i64 (l), f32, f64 (d), ptr or any.  A space
 * ends each signature that will do. */
static const char *signatures_of(uint32_t role)
{
    static const char *const others[] = {
        [STIL_ROLE_NOT] = "b:b ",           [STIL_ROLE_AND] = "ii:i ll:l bb:b ",
        [STIL_ROLE_OR] = "ii:i ll:l bb:b ", [STIL_ROLE_WIDEN] = "i:l ",
        [STIL_ROLE_UWIDEN] = "i:l ",        [STIL_ROLE_NARROW] = "l:i ",
        [STIL_ROLE_FROM_BOOL] = "b:i b:l ", [STIL_ROLE_SAME_BITS] = "i:f l:d f:i d:l ",
        [STIL_ROLE_NEG] = "i:i l:l ",       [STIL_ROLE_COMPLEMENT] = "i:i l:l ",
        [STIL_ROLE_SELECT] = "baa:a ",      [STIL_ROLE_ADD_PTR] = "pl:p ",
        [STIL_ROLE_STACK_SLOT] = ":p ",     [STIL_ROLE_ADDRESS_OF] = ":p ",
        [STIL_ROLE_CHECK_BOUNDS] = "ll: ",  [STIL_ROLE_LOAD] = "p:i p:l p:f p:d p:p p:b ",
        [STIL_ROLE_ULOAD] = "p:i p:l ",     [STIL_ROLE_STORE] = "pi: pl: pf: pd: pp: pb: "};
    if (role == 0 || role > STIL_ROLE_STORE)
        return "";
    return others[role]                     ? others[role]
           : is_comparison((stil_role)role) ? "ii:b ll:b "
           : role < STIL_ROLE_ADD_OVERFLOW  ? "ii:i ll:l "
                                            : "ii:ib ll:lb ";
}

static char *spell_kinds(char *out, const stil_field *fields, size_t count, char end)
{
    for (size_t i = 0; i < count; i++)
        *out++ = "abilfdp?"[fields[i].kind <= STIL_TYPE_PTR ? fields[i].kind : STIL_TYPE_PTR + 1];
    *out = end;
    return out + 1;
}

static bool has_attrs_for(const stil_op_desc *op, uint32_t role)
{
    if (role != STIL_ROLE_STACK_SLOT && role != STIL_ROLE_ADDRESS_OF)
        return op->num_attrs == 0;
    return op->num_attrs &&
           op->attrs[0].kind == (role == STIL_ROLE_STACK_SLOT ? STIL_ATTR_INT : STIL_ATTR_SYMBOL);
}

bool fits_role(const stil_op_desc *op, uint32_t role)
{
    char own[2 * STIL_FIELDS_MAX + 2];
    char *results = spell_kinds(own, op->operands, op->num_operands, ':');
    const size_t length = (size_t)(spell_kinds(results, op->results, op->num_results, ' ') - own);
    for (const char *at = signatures_of(role); *at; at = strchr(at, ' ') + 1)
        if (*at == *own && strncmp(at, own, length) == 0)
            return has_attrs_for(op, role);
    return false;
}

/* The orderings come in fours: <, <=, > and >=. */

stil_role opposite_comparison(stil_role role)
{
    if (role < STIL_ROLE_LT)
        return role == STIL_ROLE_EQUAL ? STIL_ROLE_UNEQUAL : STIL_ROLE_EQUAL;
    return (stil_role)(STIL_ROLE_LT + ((role - STIL_ROLE_LT) ^ 3));
}

stil_role mirrored_comparison(stil_role role)
{
    return role < STIL_ROLE_LT ? role : (stil_role)(STIL_ROLE_LT + ((role - STIL_ROLE_LT) ^ 2));
}
