/* index_map.h - maps from one index to another, for when a table of all indexes would be a waste.
 */
#ifndef IL_SUPPORT_INDEX_MAP_H
#define IL_SUPPORT_INDEX_MAP_H

#include "il/support/map.h"

typedef struct {
    uint32_t key, value;
} index_pair;

/* Empty when zeroed.  No key is 0. */
typedef struct {
    index_pair *pairs;
    uint32_t count, capacity;
} index_map;

/* The pair that has the key, or the empty one where it would go.  The map has a capacity. */
static inline index_pair *index_map_slot(const index_map *m, uint32_t key)
{
    const uint64_t hash = hash_mix(0, key);
    for (uint64_t i = 0;; i++) {
        index_pair *pair = &m->pairs[slot_to_try(key, hash, i) & (m->capacity - 1)];
        if (pair->key == key || !pair->key)
            return pair;
    }
}

/* 0 for a key that is not there. */
static inline uint32_t index_map_get(const index_map *m, uint32_t key)
{
    return m->count ? index_map_slot(m, key)->value : 0;
}

bool index_map_put(heap *h, index_map *m, uint32_t key, uint32_t value);

/* Leaves it empty. */
void index_map_free(heap *h, index_map *m);

#endif
