/* reaching_writes.h - which writes each read of a local may see, as a graph of merges. */
#ifndef PASSES_SSA_REACHING_WRITES_H
#define PASSES_SSA_REACHING_WRITES_H

#include "il/layout.h"

/* Where a value comes from: INITIAL_VALUE, the ref of a write, or MERGED plus the index of a merge.
 */
typedef uint32_t origin;
enum { INITIAL_VALUE = 0 };
#define MERGED (UINT32_C(1) << 31)

/* Values of one local that meet at a join.  There is only one for each, however many reads see it.
 */
typedef struct {
    ref block, local;
    uint32_t first, count; /* of `inputs`, one for each predecessor in order */
    uint32_t seen;         /* by the latest search */
} merge;

typedef struct {
    index_vec origins; /* by the ref of a read; for a write, the latest search that saw it */
    VEC(merge) merges;
    index_vec inputs, stack;
    uint32_t searches;
} reaching;

reaching *reaching_of(stil_func *f);

#endif
