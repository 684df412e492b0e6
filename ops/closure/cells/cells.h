/* cells.h - what the parts of the pass `cells` share.
 *
 * The pass must know where a cell may change.  Code can change it by writing it, or by calling a
 * closure that does; either *exercises* that cell or closure.  A cell or closure *leaks* when it
 * goes where the pass cannot follow it, and from then on any unknown call may exercise it.  A cell
 * is *private* if this function makes it, no closure captures it, and it does not leak.
 */
#ifndef OPS_CLOSURE_CELLS_CELLS_H
#define OPS_CLOSURE_CELLS_CELLS_H

#include <stil/pass.h>

#include "builders/language/closure_ops.h"
#include "il/links.h"

extern const stil_pass cells_pass;

enum { EXERCISED = 1, LEAKED = 2 };

/* What a call of a closure may do with each thing that it has captured. */
typedef struct {
    VEC(uint8_t) captures;
    bool is_known, is_made; /* the second: some closure is made of it */
    bool goes_abroad;       /* it may also write cells that have leaked */
} summary;

typedef enum {
    FOREIGN, /* it may be the same as any other that is not private */
    MADE,    /* by new_cell or make_closure in this function */
    CAPTURED
} provenance;

typedef struct {
    uint32_t time, loop; /* where it is defined: a count in tree order, and the innermost loop */
    uint32_t leak_time;  /* if it leaks, not before this */
    uint8_t uses;        /* a set of EXERCISED and LEAKED */
    uint8_t from;        /* a provenance */
    bool is_captured;
    bool goes_abroad; /* of a closure, as in its summary */
} var_facts;

typedef struct {
    stil_func *f;
    heap *heap;
    closure_ops ops;
    summary *summaries;   /* by symbol id */
    VEC(var_facts) facts; /* by ref */
    bool is_pried;        /* some code takes the captures of a closure that may be any */
    ref_vec code;         /* the phis and assignments, in tree order */
} cell_pass;

static inline bool is_op(const node *a, int opcode)
{
    return a->kind == NODE_OP && a->op == opcode;
}

static inline var_facts *facts_of(const cell_pass *p, const node *var)
{
    return &p->facts.at[ref_of(var)];
}

static inline summary *closure_summary(const cell_pass *p, const node *make_closure)
{
    return &p->summaries[stil_id(attrs_of(make_closure)[0].symbol)];
}

static inline bool is_cell(const cell_pass *p, const node *a)
{
    return a->type && type_of(p->f, a)->kind == p->ops.cell;
}

/* ---- escapes.c ---- */

/* Finds the facts, and the function's summary. */
bool find_escapes(cell_pass *p);

/* What a closure's function does with the operand of its make_closure. */
unsigned use_of_capture(const cell_pass *p, const node *make_closure, uint32_t index);

/* The cell that an assignment writes, or the closure that it calls; or NULL. */
node *exercised_by(const cell_pass *p, const node *a);

/* Whether an assignment that has none may write cells that have leaked. */
bool is_unknown_write(const cell_pass *p, const node *a);

/* ---- These need the facts, and return whether they changed anything ---- */

bool forward_reads(cell_pass *p);
bool split_webs(cell_pass *p);

#endif
