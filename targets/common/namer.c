/* namer.c - names that are safe in a target language, and distinct. */
#include "targets/common/namer.h"

#include <string.h>

#include "il/handle.h"
#include "il/support/chunks.h"
#include "il/syntax/read_value.h"
#include "il/syntax/spell_value.h"

enum { MAX_STEM = 200 };

struct stil_namer {
    const stil_namer *outer;
    heap heap;
    pool pool;
    map taken; /* each with the last number that has been tried after it */
    map nodes; /* by the bytes of a pointer */
    VEC(span) patterns;

    /* Most names are t2, t3 and so on.  Those up to this number are taken without being listed. */
    uint32_t last_temporary;
    bool lists_temporaries; /* `taken` has a name like those, so each must be looked for */
    arena temporaries;
};

/* N for the name tN, or else 0. */
static uint64_t temporary_number(span name)
{
    uint64_t number = 0;
    if (name.length < 2 || name.length > 11 || *name.at != 't' || name.at[1] == '0')
        return 0;
    for (size_t i = 1; i < name.length; i++) {
        if (!is_digit(name.at[i]))
            return 0;
        number = 10 * number + (uint64_t)(name.at[i] - '0');
    }
    return number;
}

static span keep(stil_namer *namer, span text)
{
    return (span){pool_copy(&namer->pool, text.at, text.length), text.length};
}

static map_entry *entry_for(stil_namer *namer, map *in, span key)
{
    map_entry *entry = map_find(in, key);
    namer->lists_temporaries |= in == &namer->taken && temporary_number(key);
    return entry || !(key = keep(namer, key)).at ? entry : map_insert(&namer->heap, in, key);
}

bool reserve_name(stil_namer *namer, span name)
{
    return namer && entry_for(namer, &namer->taken, name);
}

stil_namer *stil_new_namer(const stil_namer *outer, const char *keywords)
{
    stil_namer *namer = chunk_alloc(sizeof *namer);
    if (!namer)
        return NULL;
    memset(namer, 0, sizeof *namer);
    namer->outer = outer;
    heap_init(&namer->heap, 0);
    pool_init(&namer->pool, &namer->heap, 16);
    for (const char *at = keywords; at && *(at += strspn(at, " \t\n"));) {
        span word = {at, strcspn(at, " \t\n")};
        if (word.length > 1 && (*at == '*' || at[word.length - 1] == '*'))
            vec_push(&namer->heap, &namer->patterns, keep(namer, word));
        else
            reserve_name(namer, word);
        at += word.length;
    }
    if (!heap_exhausted(&namer->heap))
        return namer;
    stil_namer_release(namer);
    return NULL;
}

void stil_namer_release(stil_namer *namer)
{
    if (namer) {
        pool_release(&namer->pool);
        heap_release(&namer->heap);
        chunk_free(namer, sizeof *namer);
    }
}

static bool fits_pattern(const stil_namer *namer, span name, bool by_start)
{
    for (; namer; namer = namer->outer) {
        for (uint32_t i = 0; i < namer->patterns.count; i++) {
            span pattern = namer->patterns.at[i];
            size_t length = pattern.length - 1;
            if ((*pattern.at != '*') == by_start && length <= name.length &&
                memcmp(pattern.at + !by_start, by_start ? name.at : name.at + name.length - length,
                       length) == 0)
                return true;
        }
    }
    return false;
}

static bool is_listed(const stil_namer *namer, span name)
{
    const uint64_t number = temporary_number(name);
    while (namer && !map_find(&namer->taken, name) &&
           (number < 2 || number > namer->last_temporary))
        namer = namer->outer;
    return namer;
}

bool is_name_taken(const stil_namer *namer, span name)
{
    return is_listed(namer, name) || fits_pattern(namer, name, true) ||
           fits_pattern(namer, name, false);
}

/* A character beyond ASCII is spelled by its number, as u03b8. */
static size_t make_stem(const char *wish, char *stem)
{
    size_t used = 0, left = strlen(wish);
    for (size_t length; left && used < MAX_STEM; wish += length, left -= length) {
        length = utf8_length(wish, left);
        unsigned code = (unsigned char)*wish & 0x7fU >> length;
        for (size_t i = 1; i < length; i++)
            code = code << 6 | ((unsigned char)wish[i] & 0x3fU);
        if (used == 0 && is_digit(*wish))
            stem[used++] = 'v';
        if (length > 1)
            used += (size_t)sprintf(stem + used, "u%04x", code);
        else if (is_letter(*wish) || is_digit(*wish))
            stem[used++] = *wish;
        else if (used && stem[used - 1] != '_' && (left > 1 || *wish == '_'))
            stem[used++] = '_';
        length += !length;
    }
    if (used == 0)
        stem[used++] = 't';
    return used;
}

static const char *next_temporary(stil_namer *namer)
{
    for (const stil_namer *in = namer; in; in = in->outer)
        if (in->lists_temporaries || (in != namer && in->last_temporary > 1))
            return NULL;
    char *name = namer->last_temporary ? arena_alloc(&namer->temporaries, &namer->pool, 12) : NULL;
    if (!name)
        return NULL;
    *(name += 11) = '\0';
    for (uint32_t number = ++namer->last_temporary; number; number /= 10)
        *--name = (char)('0' + number % 10);
    *--name = 't';
    return name;
}

const char *stil_fresh_name(stil_namer *namer, const char *wish)
{
    char room[MAX_STEM + 64], *name = room + 26;
    if (!namer)
        return NULL;
    const char *quick = wish ? NULL : next_temporary(namer);
    if (quick)
        return quick;
    size_t length = make_stem(wish ? wish : "", name);
    for (char letter = 'v'; fits_pattern(namer, (span){name, length}, true) && letter >= 'a';
         length++)
        *--name = letter--;
    if (is_name_taken(namer, (span){name, length})) {
        map_entry *stem = entry_for(namer, &namer->taken, (span){name, length});
        const char *joint = name[length - 1] == '_' || length == 1 ? "" : "_";
        size_t end = length;
        while (stem && (end == length || is_listed(namer, (span){name, end}))) {
            stem->number += stem->number ? 1 : 2;
            end = length + (size_t)sprintf(name + length, "%s%zu", joint, stem->number);
        }
        length = end;
    }
    const map_entry *entry = entry_for(namer, &namer->taken, (span){name, length});
    namer->last_temporary += !namer->last_temporary && length == 1 && *name == 't';
    return entry && !heap_exhausted(&namer->heap) ? entry->key : NULL;
}

const char *stil_name_for(stil_namer *namer, const stil_node *handle)
{
    const void *n = inner_node(handle) ? (const void *)inner_node(handle) : handle;
    span key = {(const char *)&n, sizeof n};
    for (const stil_namer *in = namer; in; in = in->outer)
        if (map_find(&in->nodes, key))
            return map_find(&in->nodes, key)->pointer;
    const char *name = stil_fresh_name(namer, stil_name(handle));
    map_entry *entry = name ? entry_for(namer, &namer->nodes, key) : NULL;
    if (entry)
        entry->pointer = (void *)name;
    return entry ? name : NULL;
}
