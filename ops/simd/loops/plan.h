/* plan.h - what is found out about a loop before it is vectorised.
 *
 * Each lane does one round, with all that the round holds.  So an `if` whose test differs between
 * lanes runs both arms under a *mask*, and an inner loop goes on until no lane is left in it.  The
 * new loop stands before the old one, behind a test of all that has been *assumed*.  The old loop
 * makes the rounds that are left, which are all of them if that test fails.
 *
 * A plan needs no analysis once it is made, so other loops may be changed before it is carried out.
 */
#ifndef OPS_SIMD_LOOPS_PLAN_H
#define OPS_SIMD_LOOPS_PLAN_H

#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/counters.h"
#include "il/support/index_map.h"
#include "il/tree.h"
#include "ops/simd/emit.h"
#include "ops/simd/units.h"

/* How a var differs between lanes.  What is made outside the loop is uniform. */
typedef enum { UNSEEN, UNIFORM, LINEAR, VARYING } spread;

/* What a phi of the loop's head is for. */
typedef enum {
    NOT_CARRIED,
    CARRIES_COUNT,     /* it gains the constant `stride`, or else what read_counter finds */
    CARRIES_REDUCTION, /* each lane has a part, and the parts are combined after the loop */
    CARRIES_ORDERED,   /* each lane has a term, and the terms are taken in order in each round */
    CARRIES_LAST,      /* only the last round's matters */
    CARRIES_LANES      /* a vector, of which each round sets its own lane */
} carrying;

typedef enum {
    KEPT, /* all lanes go the same way */
    MASKED,
    ASSUMED /* an `if` of which one arm leaves the loop, and is taken not to run */
} control;

/* Of a var or a statement of the loop. */
typedef struct {
    uint8_t spread, carrying, control;
    uint8_t lane;   /* the kind of lane in which it is computed, which may be narrower than it is */
    uint8_t needed; /* how many of its low bytes matter */
    bool is_signed; /* how it is extended from there */
    bool changes_nothing; /* in those bytes of its first operand */
    bool is_frozen;       /* it is used after a masked loop, and must keep each lane's last value */
    bool is_masked;       /* a block that some lanes may not run */
    bool is_skipped;      /* an arm, or a check, that is assumed to do nothing */
    bool is_targeted, is_left_early; /* a statement, by a jump to it or past it */
    bool is_free;                    /* it will take no instruction */
    stock_id family; /* of a reduction; or of what a narrowed operation is done by */
    ref chain;       /* the reduction whose running value it is */
    int64_t stride;  /* from one lane to the next */
    stil_interval range;

    /* While code is being made. */
    node *value;         /* a scalar, that of the first lane, unless it is VARYING */
    node *in_first_copy; /* of an address, if that dominates the other copies of the round */
    node *local, *scalar_local;
    uint32_t depth;  /* of masked loops, at a statement */
    bool is_written; /* a join's locals */
} var_plan;

typedef enum {
    FITS_ITS_TYPE, /* `a` widens a LINEAR var, which does not wrap between lanes */
    PASSES_CHECK,  /* `a` is a check_bounds */
    TAKES_ARM,     /* `a` is an ASSUMED `if` */
    ARE_APART,     /* the accesses `a` and `b` have no byte in common */
    KEEP_ORDER,    /* no lane of `b` meets a later lane of `a` */
    IS_NUMBER      /* the phi `a` does not start as a NaN */
} assumption_kind;

typedef struct {
    assumption_kind kind;
    node *a, *b;
    uint32_t a_size, b_size;
} assumption;

typedef struct {
    stil_func *f;
    const vector_unit *unit;
    node *loop;
    loop_count count;
    VEC(var_plan) vars; /* the first is for all that lies outside */
    index_map numbers;  /* by ref */
    ref_vec code;       /* its phis and assignments, in order, but for skipped arms */
    VEC(assumption) assumptions;
    uint32_t fixed_lanes; /* of a loop over the lanes of vectors, or 0 */
    bool has_inner_loop, has_ordered;

    /* The main loop's round is `copies` times `lanes` rounds of the old. */
    uint32_t lanes, copies;
    bool masks_rest; /* the rounds that are then left can be made under a mask */
    float gain;      /* how many times as fast it is guessed to be */

    /* After a refusal. */
    char why_not[240];
    const node *culprit;
    bool may_work_later; /* once the module is lowered */
} loop_plan;

static inline bool lies_within(const loop_plan *p, const node *n)
{
    return index_map_get(&p->numbers, ref_of(n));
}

static inline var_plan *plan_of(const loop_plan *p, const node *n)
{
    return &p->vars.at[index_map_get(&p->numbers, ref_of(n))];
}

static inline spread spread_of(const loop_plan *p, const node *var)
{
    return (spread)plan_of(p, var)->spread;
}

static inline bool is_access(const stil_func *f, const node *a)
{
    return role_of(f, a) >= STIL_ROLE_LOAD;
}

/* NOT_STOCK for any node but a stock operation on scalars. */
static inline stock_id family_at(const node *a)
{
    return a->kind == NODE_OP && a->op < NUM_STOCK_OPS ? family_of((stock_id)a->op) : NOT_STOCK;
}

#define EACH_PLANNED(a, p)                                                 \
    for (uint32_t a##_index = 0; a##_index < (p)->code.count; a##_index++) \
        for (node *a = node_at((p)->f, (p)->code.at[a##_index]); a; a = NULL)

/* The statements of the loop, but for skipped arms, which are neither entered nor left. */
static inline void next_planned(const loop_plan *p, walk *w)
{
    walk_next(p->f, w);
    while (w->at && w->at->kind == NODE_SEQ && plan_of(p, w->at)->is_skipped) {
        w->leaving = true;
        walk_next(p->f, w);
    }
}

#define EACH_PLANNED_STMT(w, p) \
    for (walk w = {(p)->loop, false, (p)->loop}; w.at; next_planned(p, &w))

/* Notes why the loop stays as it is, and returns false. */
bool refuse_loop(loop_plan *p, const node *culprit, const char *format, ...) STIL_PRINTF(3, 4);

/* ---- The steps of planning, in order.  Each returns false after a refusal. ---- */

bool plan_shape(loop_plan *p);
bool plan_carried(loop_plan *p);
bool plan_spreads(loop_plan *p);
bool plan_accesses(loop_plan *p);
void plan_widths(loop_plan *p);
void plan_lanes(loop_plan *p);

/* ---- assumptions.c ---- */

/* Adds one if it can be tested before the loop, and returns whether it can. */
bool assume(loop_plan *p, assumption made);
bool can_assume(const loop_plan *p, assumption made);

/* Whether an address depends on nothing that changes within a round. */
bool is_fixed_in_round(const loop_plan *p, node *address);

/* Whether all hold for so many rounds, which is an i64. */
node *test_assumptions(const loop_plan *p, spot at, node *rounds, uint32_t lanes);

/* ---- carried.c ---- */

/* What leaves the other operand of a reduction's step as it is; NULL if that is itself. */
node *identity_for(const loop_plan *p, const node *phi);

/* ---- rebuild.c ---- */

/* Leaves locals, which the caller promotes. */
void carry_out(loop_plan *p);

#endif
