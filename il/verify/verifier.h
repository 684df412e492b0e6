/* verifier.h - the state that the verifier's two halves share. */
#ifndef IL_VERIFY_VERIFIER_H
#define IL_VERIFY_VERIFIER_H

#include "il/analysis/dominators.h"
#include "il/module/diagnostic.h"

/* What has been found out about a slot of the function.  Most uses are checked by this alone. */
typedef struct {
    uint32_t count;        /* the uses of a var that are yet to be met, or the edges into a block */
    uint32_t type;         /* of a var that is neither erased nor retired */
    dominator_range reach; /* of a var whose definition has been passed: where it can be used */
} finding;

typedef enum { NO_NODE, OUTSIDE, IN_BODY } slot_place;

typedef struct {
    stil_func *f;
    const op_facts *ops;
    size_t num_ops;
    ref end;
    finding *found;   /* by ref */
    uint16_t *places; /* by ref: a slot_place; a store of a byte could alias anything */
    ref_vec blocks;   /* all, in tree order */
    dominators dominators;
    index_vec ranks; /* of the predecessors of the block in hand */
    ref_vec waiting; /* phis that could not be accepted when their block was passed */
    VEC(stil_var *) vars;
} verifier;

static inline bool is_node(const verifier *v, ref r)
{
    return r < v->end && v->places[r] != NO_NODE;
}

/* Checks the links of the statements, and then the edges, and orders the blocks for `dominators`
 * (graph.c).  It trusts no ref until it has checked it, and stops at the first fault. */
bool verify_graph(verifier *v);

/* ---- Lists ---- */

/* The next node of a list, which is checked to follow `last` in it; NULL after a report. */
static inline const node *verify_link(verifier *v, const node *parent, ref last, ref r)
{
    if (r >= v->end || v->places[r] != OUTSIDE)
        return report(blame_inner(parent),
                      "a list holds a node twice, or something that is no node");
    v->places[r] = IN_BODY;
    const node *n = node_at(v->f, r);
    if (n->parent != ref_of(parent))
        return report(blame_inner(parent), "a node's parent is not the one that holds it");
    return last && n->prev != last
               ? report(blame_inner(parent), "a list does not read the same backwards")
               : n;
}

static inline bool verify_kind(const node *parent, const node *n, bool may_hold)
{
    return (may_hold && !n->erased) ||
           report(blame_inner(parent), "a list holds an erased node, or one of the wrong kind");
}

static inline bool verify_end(const verifier *v, const node *parent, ref head, ref last)
{
    return !head || node_at(v->f, head)->prev == last ||
           report(blame_inner(parent), "a list does not read the same backwards");
}

#endif
