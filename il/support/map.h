/* map.h - hashing, and maps from strings. */
#ifndef IL_SUPPORT_MAP_H
#define IL_SUPPORT_MAP_H

#include <string.h>

#include "il/support/heap.h"

/* A piece of text that lives elsewhere, and need not end in a NUL. */
typedef struct {
    const char *at;
    size_t length;
} span;

static inline span span_of(const char *text)
{
    return (span){text, strlen(text)};
}

static inline bool span_is(span s, const char *text)
{
    return strlen(text) == s.length && (s.length == 0 || memcmp(s.at, text, s.length) == 0);
}

static inline bool same_spans(span a, span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.at, b.at, a.length) == 0);
}

/* For printing a span with "%.*s". */
#define SPAN_ARGS(s) (int)((s).length < 200 ? (s).length : 200), (s).at

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

/* The slot to try on a given attempt, from 0, in a table whose size is a power of two.  The first
 * is `near`, which the caller makes alike for keys that are used together, so that a large table is
 * not all cache misses.  The others follow `hash`, so that such keys do not pile up. */
static inline uint64_t slot_to_try(uint64_t near, uint64_t hash, uint64_t attempt)
{
    return attempt < 2 ? near + attempt : hash + attempt * (hash >> 32 | 1);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

typedef struct {
    const char *key; /* not copied */
    uint32_t length, hash;
    union {
        void *pointer;
        size_t number;
    };
} map_entry;

/* Empty when zeroed. */
typedef struct {
    map_entry *entries;
    uint32_t count, capacity;
} map;

map_entry *map_find(const map *m, span key);

/* Finds the entry, or adds one whose value is zero.  It is good until the next insertion. */
map_entry *map_insert(heap *h, map *m, span key);

/* Empties the map, in time that the insertions have paid for. */
void map_clear(heap *h, map *m);
void map_free(heap *h, map *m);

#endif
