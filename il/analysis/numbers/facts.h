/* facts.h - what is known of integers and bools at a point of a function, and what follows from it.
 *
 * Each var has a range, and a *form*: the exact multiple of an earlier var, its *root*, plus a
 * constant.  Tests that control has passed add *facts* to the roots.  A fact holds wherever the
 * point that it was learnt at dominates.  Those points come in a preorder of the dominator tree, so
 * each fact can name the latest earlier one that holds with it.
 *
 * Any one question looks at only a few facts.
 */
#ifndef IL_ANALYSIS_NUMBERS_FACTS_H
#define IL_ANALYSIS_NUMBERS_FACTS_H

#include "il/analysis/dominators.h"
#include "il/analysis/numbers/intervals.h"

/* The rank of a block among the dominators, and how many assignments come before in it. */
typedef struct {
    uint32_t rank, order;
} point;

typedef struct {
    stil_interval range;
    ref root; /* 0 until the var has been met */
    int32_t scale, offset;
    uint32_t newest_fact; /* counted from 1 */
    uint32_t order;       /* of an assignment */
} var_facts;

typedef enum {
    FACT_RANGE, /* the root lies in `range` */
    FACT_BOUND, /* scale * root <= other_scale * other + gap */
    FACT_TEST   /* the var `own` stands in the relation `test` to the var `other` */
} fact_kind;

typedef struct {
    point from;
    uint32_t last_rank;
    uint32_t older, outer; /* of the same root: the one before, and the latest that holds too */
    uint8_t kind, test;
    ref own, other;
    union {
        stil_interval range;
        struct {
            int32_t scale, other_scale;
            int64_t gap;
        };
    };
} fact;

typedef struct {
    stil_func *f;
    const dominators *d;
    VEC(var_facts) vars; /* by ref */
    VEC(fact) facts;
    point now;
} knowledge;

/* ---- Questions about the point `now` ---- */

stil_interval range_now(const knowledge *k, const node *var);

/* Whether x + gap <= y is sure, in signed arithmetic that does not wrap. */
bool proves_order(const knowledge *k, const node *x, int64_t gap, const node *y);

/* Whether a comparison is sure to hold. */
bool proves(const knowledge *k, stil_role test, node *x, node *y);

/* ---- Learning, at the point `now` ---- */

/* These make a var known.  The form is dropped unless it is exact. */
void know_var(knowledge *k, const node *var, stil_interval range);
void define_multiple(knowledge *k, const node *var, const node *of, int64_t scale, int64_t offset);

void learn_range(knowledge *k, const node *var, stil_interval range);

/* x + gap <= y */
void learn_order(knowledge *k, const node *x, int64_t gap, const node *y);
void learn_comparison(knowledge *k, stil_role test, node *x, node *y);

#endif
