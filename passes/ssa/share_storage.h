/* share_storage.h - giving each value of a function a *place* in memory, which it may share.
 *
 * Values that are not live together share a place if they are about as large.  A phi shares with
 * its operands where it can, and so does the result of an IN_PLACE operator with its first operand.
 * No other result is given the place of one of its own operands.
 */
#ifndef PASSES_SSA_SHARE_STORAGE_H
#define PASSES_SSA_SHARE_STORAGE_H

#include "il/layout.h"

/* What a jump must do for a phi whose operand has another place, or none. */
typedef struct {
    const node *phi, *input;
    bool is_clobbered; /* an earlier copy writes over the input, so that must be saved first */
} phi_copy;

typedef struct {
    const stil_func *f;
    heap *heap;
    uint32_t *places;  /* by the ref of a var: a number from 1, or 0 if it has no place */
    index_vec sizes;   /* by place */
    index_vec written; /* by place: the last block whose copies write it */
    VEC(phi_copy) copies;
} storage_plan;

/* How many bytes a var needs; 0 if it is to have no place. */
typedef uint32_t (*storage_sizer)(void *user, const node *var);

/* Returns false if memory has run out.  The plan must be freed either way. */
bool plan_storage(storage_plan *plan, heap *h, const stil_func *f, storage_sizer size_of,
                  void *user);
void free_storage_plan(storage_plan *plan);

/* Fills `copies` with those of a block's jump, in the order in which they are to be made.  It may
 * be called once for each block. */
void list_phi_copies(storage_plan *plan, const block *from);

#endif
