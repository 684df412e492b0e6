/* variables.h - the C variables of a function, and where each is declared. */
#ifndef TARGETS_C_VARIABLES_H
#define TARGETS_C_VARIABLES_H

#include "il/analysis/nesting.h"
#include "il/tree.h"

/* Several vars that phis join, and whose lives do not overlap, share one. */
typedef struct {
    const char *wish, *name; /* the latter once it is printed */
    const stil_type *type;
    ref first; /* the assignment, or the block with a copy, that declares it; 0 if it is hoisted */
    uint32_t next; /* that is declared at the same place */
    bool is_param;

    uint32_t readers; /* while the copies of an edge are put in order */
    ref awaits;
    const char *saved;

    uint32_t first_scope, scope; /* while placing */
} variable;

typedef struct {
    nesting *nesting;  /* by ref, as are the next two */
    uint32_t *of_var;  /* 0 for a var that nests */
    uint32_t *hoisted; /* the first variable that is declared before a statement or a loop's body */
    VEC(variable) all;
} variables;

/* The function is in SSA form, with no unused var but those of an assignment that must run. */
bool find_variables(stil_func *f, variables *v);
void free_variables(heap *h, variables *v);

/* declarations.c: fills in `first`, `next` and `hoisted`. */
bool place_declarations(stil_func *f, variables *v);

/* Whether a block's jump needs copies, and whether it has other statements. */
bool has_copies(const stil_func *f, const variables *v, const block *b);
bool has_statements(const stil_func *f, const variables *v, const block *b);

/* Whether a phi needs no copy on an edge. */
static inline bool is_in_place(const stil_func *f, const variables *v, const node *phi,
                               const block *pred)
{
    return v->of_var[ref_of(operand(f, phi, pred->slot))] == v->of_var[ref_of(phi)];
}

#endif
