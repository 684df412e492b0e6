/* rhs.h - reading, comparing and hashing assignments and vars. */
#ifndef IL_RHS_H
#define IL_RHS_H

#include "il/links.h"

/* The right-hand side of an assignment, except for its operands. */
stil_rhs rhs_of(const stil_func *f, const node *a);

/* As their public namesakes. */
stil_traits traits_of_other(const node *a);

static inline stil_traits traits_of(const stil_func *f, const node *a)
{
    return a->kind == NODE_OP ? op_facts_of(f, a).traits : traits_of_other(a);
}

bool same_rhs(const stil_func *f, const node *a, const node *b);
uint64_t hash_rhs(const stil_func *f, const node *a);

#endif
