/* reverse.h - gradients, which take two sweeps.
 *
 * The way *out* runs the function, and saves the partial derivatives of each block, and which way
 * control came to each join.  The way *back* follows the edges in reverse, and passes *adjoints*
 * from results to operands.  An adjoint is the derivative of the function's result by a var.
 *
 * The root has both in one function, so it needs the tape only in loops.  Any other function gets a
 * version for each way.
 */
#ifndef OPS_DERIVATIVES_REVERSE_H
#define OPS_DERIVATIVES_REVERSE_H

#include "ops/derivatives/replay.h"
#include "ops/derivatives/tape.h"

/* A value that the way back needs.  It is a literal, or in a local, or else on the tape. */
typedef struct {
    stil_var *var; /* on the way out */
    stil_local *local;
    int64_t offset;
    stil_var *loaded;
} saved_value;

typedef enum { BACK_TERM, BACK_LOAD, BACK_STORE, BACK_COPY, BACK_CALL, BACK_DONE } back_kind;

/* What the way back does for an assignment, or for one operand of it. */
typedef struct {
    back_kind kind;
    const node *a;
    uint32_t operand, saved[3];
} back_step;

/* That of a block.  Number 0 stands for the function's end, where its returns join. */
typedef struct {
    const node *loop; /* the innermost around it */
    uint32_t first_step, num_steps, first_saved, num_saved;
    uint32_t came; /* the saved number of its predecessor, if it has several */
    int64_t bytes; /* on the tape */
} block_record;

typedef struct {
    replay r;
    bool is_root;
    runtime_helpers *helpers;
    stil_var *state; /* NULL if the root needs none */
    stil_local *top, *came;
    stil_label *end;
    VEC(stil_local *) results;
    VEC(const block *) returns, blocks;

    block_record *records, *current; /* by id */
    VEC(saved_value) saved;
    VEC(back_step) steps;
} reverse;

enum { WAY_OUT, WAY_BACK };

/* The version for one way, which is declared if need be. */
stil_func *way_of(active_func *in, int way);

static inline bool is_varying_float(const active_func *in, const node *var)
{
    return is_float_kind(var->type) && varies(in, var);
}

/* way_back.c.  It takes an adjoint for each result, or NULL, and leaves those of the parameters in
 * their companions. */
void sweep_back(reverse *own, stil_var *const *adjoints);

#endif
