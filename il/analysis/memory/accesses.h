/* accesses.h - all that a function does to memory, in tree order, and the write that a read sees.
 */
#ifndef IL_ANALYSIS_MEMORY_ACCESSES_H
#define IL_ANALYSIS_MEMORY_ACCESSES_H

#include "il/analysis/loops.h"
#include "il/analysis/memory/overlap.h"

/* Where a block's accesses and writes begin in their lists. */
typedef struct {
    uint32_t accesses, writes;

    /* The nearest block that dominates it, or itself, before which a write may have come. */
    uint32_t hop;
} block_accesses;

typedef struct {
    stil_func *f;
    const loop_nest *nest;
    VEC(memory_access) accesses;
    index_vec writes;           /* among the accesses */
    VEC(block_accesses) blocks; /* by number, and one more */
    index_vec first_access;     /* by the ref of an assignment, counted from 1 */
} memory_map;

/* The cached one, or NULL. */
const memory_map *memory_of(stil_func *f);

/* The first of an assignment's accesses, or NULL.  The others follow it. */
static inline const memory_access *access_of(const memory_map *m, const node *a)
{
    const uint32_t number = ref_of(a) < m->first_access.count ? m->first_access.at[ref_of(a)] : 0;
    return number ? &m->accesses.at[number - 1] : NULL;
}

#define EACH_ACCESS_OF(x, m, a)                    \
    for (const memory_access *x = access_of(m, a); \
         x && x < (m)->accesses.at + (m)->accesses.count && x->assign == ref_of(a); x++)

/* Those of the blocks from number `first` to `last`. */
#define EACH_ACCESS_IN(x, m, first, last)                                            \
    for (const memory_access *x = (m)->accesses.at + (m)->blocks.at[first].accesses; \
         x < (m)->accesses.at + (m)->blocks.at[(last) + 1].accesses; x++)

/* The search for a write gives up after this many. */
enum { FARTHEST_SEARCH = 100 };

/* Whether a loop may write the bytes of an access whose address does not change in it. */
bool may_be_written_in(const memory_map *m, const memory_access *read, uint32_t loop);

/* The latest write before an access that may touch its bytes.  If there is no `write`, then `join`
 * is the block where paths with such writes meet, or is 0 if none has any. */
typedef struct {
    const memory_access *write;
    uint32_t join;
} sighting;

sighting write_seen_by(const memory_map *m, const memory_access *read);

/* The same, if the access stood at the end of the block with that number. */
sighting write_seen_from(const memory_map *m, const memory_access *read, uint32_t number);

#endif
