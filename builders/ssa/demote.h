/* demote.h - from vars to locals, for an edit that takes away their dominance.
 *
 * The caller writes the locals, makes its edit, and has promote.h find the phis.
 */
#ifndef BUILDERS_SSA_DEMOTE_H
#define BUILDERS_SSA_DEMOTE_H

#include "il/runs.h"
#include "il/support/index_map.h"

/* `locals` leads from vars to their locals.  Each use of such a var becomes a read, except in the
 * run `spared`, which may be NULL.  It walks the whole function. */
void read_from_locals(stil_func *f, const index_map *locals, const stmt_run *spared);

/* Gives a phi a local that its predecessors write, and notes that in `locals`.  Once its uses read
 * that, the phi can be erased. */
void write_phi_to_local(stil_func *f, const node *phi, index_map *locals);

#endif
