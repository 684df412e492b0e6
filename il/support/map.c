/* map.c - open addressing with linear probing. */
#include "il/support/map.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash, word);
    }
    /* The rest, in pieces that may overlap. */
    uint32_t low = 0, high = 0;
    if (size >= sizeof low) {
        memcpy(&low, at, sizeof low);
        memcpy(&high, at + size - sizeof high, sizeof high);
    } else if (size) {
        low = at[0] | (uint32_t)at[size / 2] << 8 | (uint32_t)at[size - 1] << 16;
    }
    return hash_mix(hash_mix(hash, (uint64_t)high << 32 | low), size);
}

/* The key's entry, or the free one where it would go. */
static inline map_entry *probe(const map *m, span key, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        map_entry *entry = &m->entries[i & (m->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->length == key.length &&
                            memcmp(entry->key, key.at, key.length) == 0))
            return entry;
    }
}

static uint32_t hash_key(span key)
{
    return (uint32_t)hash_bytes(0, key.at, key.length);
}

map_entry *map_find(const map *m, span key)
{
    map_entry *entry = m->count ? probe(m, key, hash_key(key)) : NULL;
    return entry && entry->key ? entry : NULL;
}

static bool grow(heap *h, map *m)
{
    map larger = {.count = m->count, .capacity = m->capacity ? m->capacity * 2 : 16};
    larger.entries = larger.capacity ? heap_zeroed(h, larger.capacity, sizeof(map_entry)) : NULL;
    if (!larger.entries)
        return false;
    for (uint32_t i = 0; i < m->capacity; i++) {
        const map_entry *entry = &m->entries[i];
        if (entry->key)
            *probe(&larger, (span){entry->key, entry->length}, entry->hash) = *entry;
    }
    heap_free(h, m->entries);
    *m = larger;
    return true;
}

map_entry *map_insert(heap *h, map *m, span key)
{
    if (m->count >= m->capacity / 4 * 3 && !grow(h, m))
        return NULL;
    uint32_t hash = hash_key(key);
    map_entry *entry = probe(m, key, hash);
    if (!entry->key) {
        *entry = (map_entry){.key = key.at, .length = (uint32_t)key.length, .hash = hash};
        m->count++;
    }
    return entry;
}

void map_clear(heap *h, map *m)
{
    if (m->capacity / 16 > m->count + 4)
        map_free(h, m);
    if (m->count)
        memset(m->entries, 0, m->capacity * sizeof *m->entries);
    m->count = 0;
}

void map_free(heap *h, map *m)
{
    heap_free(h, m->entries);
    *m = (map){0};
}
