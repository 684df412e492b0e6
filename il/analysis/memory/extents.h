/* extents.h - which bytes an operation touches, read from the text of its LOADS and STORES. */
#ifndef IL_ANALYSIS_MEMORY_EXTENTS_H
#define IL_ANALYSIS_MEMORY_EXTENTS_H

#include "il/links.h"

/* `size` bytes, from `pointer + scale * index + offset`.  If the size is 0, they may be any of the
 * pointer's object; if there is no pointer either, any at all. */
typedef struct {
    node *pointer, *index;
    int64_t scale, offset;
    uint32_t size;
    uint32_t position; /* of the pointer, among the operands */
} extent;

/* For a clause of the kind STIL_CLAUSE_ACCESS. */
extent extent_in(const stil_func *f, const node *a, const stil_clause *clause);

/* For an operation in the role of a load or a store: how many bytes it moves, or 0 if its clause
 * does not fit that role. */
uint32_t size_moved_by(const stil_func *f, const node *a);

/* The region that an operation's annotation or its operator names, or NULL. */
const char *region_of(const stil_func *f, const node *a);
#define CONSTANT_REGION "constant"

bool is_noalias(const node *param);

#endif
