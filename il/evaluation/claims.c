/* claims.c - checks what a program claims about its memory: regions, and [noalias] parameters. */
#include "il/evaluation/claims.h"

#include <inttypes.h>

enum { LEAF_BYTES = 256, INDEX_BITS = 24 };
enum { OTHER_POINTERS = FIRST_REGION, OWN_POINTERS, SEVERAL = MOST_REGIONS };

/* A deep recursion would otherwise make each access slow. */
enum { MOST_CHECKED = 16 };

typedef struct {
    unsigned writer : 15, is_written : 1; /* the second also by an access of no party */
    unsigned reader : 15, is_constant : 1;
} byte_record;

typedef struct {
    uint64_t number;
    byte_record bytes[LEAF_BYTES];
} leaf;

struct noalias_claim {
    uint64_t tag;
    uint64_t origin, outer; /* the true one; and the tag that the argument had, or 0 */
    const char *name;
    map ledger;   /* leaves, by their numbers */
    bool is_lost; /* its pointer has gone where tags cannot follow */
};

/* ---- Ledgers ---- */

static leaf *find_leaf(const map *ledger, uint64_t number)
{
    const map_entry *found = map_find(ledger, (span){(const char *)&number, sizeof number});
    return found ? found->pointer : NULL;
}

static leaf *leaf_for(heap *h, map *ledger, uint64_t number)
{
    leaf *own = find_leaf(ledger, number);
    if (own || !(own = heap_zeroed(h, 1, sizeof *own)))
        return own;
    own->number = number;
    map_entry *entry = map_insert(h, ledger, (span){(const char *)&own->number, sizeof number});
    return entry ? entry->pointer = own : NULL;
}

static void free_ledger(heap *h, map *ledger)
{
    for (uint32_t i = 0; i < ledger->capacity; i++)
        if (ledger->entries[i].key)
            heap_free(h, ledger->entries[i].pointer);
    map_free(h, ledger);
    *ledger = (map){0};
}

static void clear_range(const map *ledger, uint64_t address, uint64_t size)
{
    for (uint64_t at = address, count; ledger->count && at - address < size; at += count) {
        const uint64_t room = LEAF_BYTES - at % LEAF_BYTES, left = size - (at - address);
        leaf *own = find_leaf(ledger, at / LEAF_BYTES);
        count = left < room ? left : room;
        if (own)
            memset(&own->bytes[at % LEAF_BYTES], 0, count * sizeof *own->bytes);
    }
}

/* Returns the party that the access is at odds with, or NO_REGION. */
static unsigned note_byte(byte_record *r, unsigned party, bool writing)
{
    if (party == REGION_OF_CONSTANTS ? writing || r->is_written : writing && r->is_constant)
        return REGION_OF_CONSTANTS;
    if (party && r->writer && r->writer != party)
        return r->writer;
    if (party && writing && r->reader && r->reader != party)
        return r->reader;
    r->is_written |= writing;
    r->is_constant |= party == REGION_OF_CONSTANTS;
    if (party && writing)
        r->writer = party & SEVERAL;
    else if (party)
        r->reader = r->reader && r->reader != party ? SEVERAL : party & SEVERAL;
    return NO_REGION;
}

/* The same for a range.  If memory runs out, the rest goes unchecked. */
static unsigned note_access(heap *h, map *ledger, uint64_t address, uint64_t size, unsigned party,
                            bool writing)
{
    unsigned rival = NO_REGION;
    leaf *own = NULL;
    for (uint64_t at = address; !rival && at - address < size; at++) {
        if ((!own || at % LEAF_BYTES == 0) && !(own = leaf_for(h, ledger, at / LEAF_BYTES)))
            break;
        rival = note_byte(&own->bytes[at % LEAF_BYTES], party, writing);
    }
    return rival;
}

/* ---- Parameters ---- */

static const noalias_claim *claim_of(const stil_context *c, uint64_t tag)
{
    const uint64_t index = tag % (1 << INDEX_BITS);
    return index < c->claims.count && c->claims.at[index].tag == tag ? &c->claims.at[index] : NULL;
}

uint64_t untagged(const stil_context *c, uint64_t origin)
{
    return !is_tag(origin) ? origin : claim_of(c, origin) ? claim_of(c, origin)->origin : 0;
}

bool claim_noalias(stil_context *c, void *cell, const char *name)
{
    pointer p = pointer_in(cell);
    const noalias_claim made = {UINT64_C(1) << 63 | ++c->claims_made << INDEX_BITS |
                                    c->claims.count,
                                untagged(c, p.origin),
                                is_tag(p.origin) ? p.origin : 0,
                                name,
                                {0},
                                false};
    if (c->claims.count == 1 << INDEX_BITS || !vec_push(&c->heap, &c->claims, made))
        return false;
    p.origin = made.tag;
    memcpy(cell, &p, sizeof p);
    return true;
}

void end_claims(stil_context *c, uint32_t count)
{
    while (c->claims.count > count)
        free_ledger(&c->heap, &vec_pop(&c->claims).ledger);
}

void lose_track_of(stil_context *c, const void *cell)
{
    uint64_t tag = pointer_in(cell).origin;
    for (int i = 0; i < MOST_CHECKED && is_tag(tag) && claim_of(c, tag); i++) {
        noalias_claim *claim = &c->claims.at[tag % (1 << INDEX_BITS)];
        claim->is_lost = true;
        tag = claim->outer;
    }
}

static bool keeps_noalias(stil_context *c, pointer p, uint64_t size, bool writing)
{
    uint64_t tag = is_tag(p.origin) ? p.origin : 0;
    for (uint32_t i = c->claims.count; i-- > 0 && c->claims.count - i <= MOST_CHECKED;) {
        /* Where a pointer came from before the call that gave it back is not known. */
        if (tag && !claim_of(c, tag))
            break;
        noalias_claim *claim = &c->claims.at[i];
        const bool is_own = claim->tag == tag;
        tag = is_own ? claim->outer : tag;
        if (!claim->is_lost && note_access(&c->heap, &claim->ledger, p.address, size,
                                           is_own ? OWN_POINTERS : OTHER_POINTERS, writing)) {
            stil_fail(c, STIL_TRAP_BAD_ACCESS,
                      "false claim: the parameter %s%s is [noalias], but the memory at 0x%" PRIx64
                      " is written, and reached both through it and otherwise",
                      claim->name ? "%" : "", claim->name ? claim->name : "that has no name",
                      p.address);
            return false;
        }
    }
    return true;
}

/* ---- Regions ---- */

void forget_claims_on(stil_context *c, uint64_t address, uint64_t size)
{
    clear_range(&c->regions_touched, address, size);
    for (uint32_t i = c->claims.count; i-- > 0 && c->claims.count - i <= MOST_CHECKED;)
        clear_range(&c->claims.at[i].ledger, address, size);
}

void forget_regions(stil_context *c)
{
    free_ledger(&c->heap, &c->regions_touched);
}

static bool keeps_regions(stil_context *c, pointer p, uint64_t size, bool writing)
{
    const unsigned rival = c->region || writing ? note_access(&c->heap, &c->regions_touched,
                                                              p.address, size, c->region, writing)
                                                : NO_REGION;
    const char *const *names = c->program->regions.at;
    if (rival == REGION_OF_CONSTANTS)
        stil_fail(c, STIL_TRAP_BAD_ACCESS,
                  "false claim: the memory at 0x%" PRIx64
                  " is written, and is also in the region 'constant'",
                  p.address);
    else if (rival)
        stil_fail(c, STIL_TRAP_BAD_ACCESS,
                  "false claim: the memory at 0x%" PRIx64
                  " is written, and is both in the region '%.100s' and in "
                  "%s%.100s%s",
                  p.address, names[c->region], rival == SEVERAL ? "another" : "'",
                  rival == SEVERAL ? "" : names[rival], rival == SEVERAL ? "" : "'");
    return !rival;
}

bool keeps_claims(stil_context *c, pointer p, uint64_t size, bool writing)
{
    return keeps_noalias(c, p, size, writing) &&
           (!c->program->regions.count || keeps_regions(c, p, size, writing));
}
