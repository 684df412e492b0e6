/* meanings.h - reading the C of an IL's tables: the types that it declares, and what its operators
 * mean.  doc/tables.md says how much of C that is. */
#ifndef PASSES_MEANINGS_MEANINGS_H
#define PASSES_MEANINGS_MEANINGS_H

#include <stil/table.h>

#include "passes/meanings/c_tree.h"

typedef struct c_reader c_reader;

/* All that a reader gives lasts until it is freed.  Each call returns NULL if memory has run out.
 */
c_reader *new_c_reader(heap *h, const stil_il *il);
void free_c_reader(c_reader *r);

/* One that cannot be read is opaque, and has the size that the compiler has given it. */
const c_type *read_declared_type(c_reader *r, const stil_type_desc *desc);

/* `kinds` has those of the operands that the signature lists, and then those of the results. */
const c_meaning *read_meaning(c_reader *r, const stil_op_desc *op, const stil_type_kind *kinds);

#endif
