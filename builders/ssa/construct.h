/* construct.h - turning reads and writes of locals into vars and phis, in one pass in tree order.
 *
 * The caller announces each reachable block and each compound statement as it comes to them, and
 * reads and writes locals in the latest block.  A function that returns false or NULL has run out
 * of memory.
 */
#ifndef BUILDERS_SSA_CONSTRUCT_H
#define BUILDERS_SSA_CONSTRUCT_H

#include "il/links.h"

typedef struct ssa ssa;

typedef enum {
    SSA_STRICT = 1,    /* report a read that no write reaches */
    SSA_DRY = 2,       /* do only that, and leave no phi behind */
    SSA_VISIT_ALL = 4, /* ssa_walk visits every phi and assignment */
} ssa_mode;

/* ssa_finish follows the last block.  ssa_free takes NULL too. */
ssa *ssa_new(stil_func *f, unsigned mode);
void ssa_finish(ssa *s);
void ssa_free(ssa *s);

/* Says that the graph has paths that never run, so a write that they lack is no mistake. */
void ssa_allow_false_paths(ssa *s);

/* A local must be declared before it is read or written.  Declaring it again does nothing. */
bool ssa_declare(ssa *s, node *local);

/* Every predecessor but a back edge is in place when its block is entered, and the back edges are
 * when their loop is closed.  A statement is opened before its first block is entered. */
bool ssa_enter(ssa *s, const block *b);
bool ssa_open(ssa *s, const node *compound);
void ssa_close(ssa *s, const node *compound);

/* The var that a local holds now, and giving it another. */
node *ssa_get(ssa *s, const node *local);
void ssa_set(ssa *s, const node *local, node *var);

/* For SSA_DRY: notes a read or a write that stays in the code, so that reads can be checked. */
void ssa_note_access(ssa *s, const node *local, bool writes);

/* Goes through a function in locals form, which has its edges, and calls `visit` on each read and
 * write of a local.  That does the ssa_get or ssa_set, and may erase the assignment. */
void ssa_walk(stil_func *f, unsigned mode, void (*visit)(ssa *, node *, void *), void *with);

#endif
