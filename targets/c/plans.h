/* plans.h - the form that each statement takes in C, and which exits need a label. */
#ifndef TARGETS_C_PLANS_H
#define TARGETS_C_PLANS_H

#include "targets/c/writer.h"

typedef enum {
    FORM_PLAIN,   /* if, switch, for (;;), and a scope that needs no braces */
    FORM_DO,      /* do { } while (0), for a scope */
    FORM_CHAINED, /* an `if` that follows `else` */
    FORM_FLAT
} form;

typedef struct {
    uint8_t form;
    bool ends_with_label, begins_with_label;
    uint16_t depth;
    ref breaks, continues; /* the statements that `break` and `continue` mean inside it */
} plan;

typedef struct {
    writer *w;
    const stil_func *f;
    plan *plans; /* by id; 0 is the function */
} planner;

static inline plan *plan_of(const planner *p, const node *stmt)
{
    return &p->plans[stmt ? stmt->id : 0];
}

/* Fills in `plans`, which are zeroed. */
void make_plans(const planner *p);

/* An IF's arms, in the order in which they are written.  The second may be NULL. */
const node *written_arm(const planner *p, const node *stmt, bool second);

/* Whether C's own `break` or `continue` goes where the block's does. */
bool is_direct(const planner *p, const block *b);

#endif
