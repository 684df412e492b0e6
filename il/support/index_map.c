/* index_map.c - maps from one index to another, by open addressing. */
#include "il/support/index_map.h"

static bool grow(heap *h, index_map *m)
{
    const size_t capacity = m->capacity ? (size_t)m->capacity * 4 : 64;
    const index_map larger = {
        heap_zeroed(h, capacity <= UINT32_MAX ? capacity : SIZE_MAX, sizeof *m->pairs), m->count,
        (uint32_t)capacity};
    if (!larger.pairs)
        return false;
    for (uint32_t i = 0; i < m->capacity; i++)
        if (m->pairs[i].key)
            *index_map_slot(&larger, m->pairs[i].key) = m->pairs[i];
    heap_free(h, m->pairs);
    *m = larger;
    return true;
}

bool index_map_put(heap *h, index_map *m, uint32_t key, uint32_t value)
{
    if (m->count >= m->capacity / 2 && !grow(h, m))
        return false;
    index_pair *pair = index_map_slot(m, key);
    m->count += !pair->key;
    *pair = (index_pair){key, value};
    return true;
}

void index_map_free(heap *h, index_map *m)
{
    heap_free(h, m->pairs);
    *m = (index_map){0};
}
