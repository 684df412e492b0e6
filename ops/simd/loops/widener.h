/* widener.h - the state of making a planned loop's round for all lanes.
 *
 * The code is made at a cursor, and each phi is a local.  So a join needs no more than a write at
 * the end of each way into it, which under a mask changes only the lanes that go that way.
 */
#ifndef OPS_SIMD_LOOPS_WIDENER_H
#define OPS_SIMD_LOOPS_WIDENER_H

#include "builders/builder.h"
#include "ops/simd/loops/plan.h"

typedef struct {
    node *mask;   /* NULL for all lanes */
    bool has_any; /* some lane is sure to be active */
} active_lanes;

typedef struct {
    loop_plan *p;
    stil_func *f;
    stil_builder *b;
    uint32_t lanes, copy;
    const node *origin;
    active_lanes active;
    VEC(active_lanes) around; /* at the start of each open statement */
    uint32_t depth;           /* of masked loops */
    uint32_t num_open;        /* statements that have been made */
} widener;

static inline spot here(const widener *w)
{
    return (spot){w->f, w->b->current, NULL, w->origin};
}

/* These pass NULL through. */
node *declare_local(const widener *w, node *initial, const node *like);
node *local_value(const widener *w, node *local);
void set_local_value(const widener *w, node *local, node *value);

/* ---- values.c ---- */

/* What stands for a var that is not VARYING: its value in the first lane. */
node *scalar_for(const widener *w, node *var);

/* Any var in all lanes, which are of that kind. */
node *vector_for(const widener *w, node *var, stil_type_kind lane);

/* Notes what stands for a var. */
void define_value(const widener *w, const node *var, node *value);
void widen_assignment(const widener *w, node *a);

/* ---- control.c ---- */

/* The phis of the head have their values.  Those that have a `local` get their next ones there.
 * The mask may be NULL, and else has some lane that is active. */
void widen_round(widener *w, node *mask);

#endif
