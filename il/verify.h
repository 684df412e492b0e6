/* verify.h - the state that the verifier's two halves share. */
#ifndef IL_VERIFY_H
#define IL_VERIFY_H

#include "il/analysis/dominators.h"

/* What has been found out about a slot of the function. */
typedef struct {
    uint32_t count; /* the uses of a var, or the edges into a block */
    uint32_t
        place; /* NO_NODE, OUTSIDE, or for a node of the body a number that rises in tree order */
} finding;

enum { NO_NODE, OUTSIDE, FIRST_PLACE };

typedef struct {
    stil_func *f;
    VEC(finding) found; /* by ref */
    uint32_t next_place;
    dominators dominators;
    VEC(stil_var *) vars;
} verifier;

static inline bool is_node(const verifier *v, ref r)
{
    return r < v->found.count && v->found.at[r].place != NO_NODE;
}

/* Checks the links of the tree and of its lists, and then the edges (verify_graph.c).  It trusts
 * no ref until it has checked it, and stops at the first fault. */
bool verify_graph(verifier *v);

#endif
