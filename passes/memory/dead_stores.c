/* dead_stores.c - removes a store if every path writes its bytes again before they can be seen.
 *
 * The host sees memory after a trap, so anything that may trap counts as a read.  Only a slot that
 * has not escaped ends with its function.
 */
#include "il/analysis/effects.h"
#include "il/analysis/memory/accesses.h"
#include "il/edit/erase.h"
#include "il/support/index_map.h"
#include "il/tree.h"
#include "passes/stock.h"

typedef struct {
    const memory_map *m;
    const memory_access *store;
    bool is_transient;
    int budget;

    /* The blocks that some path has reached with the bytes as they were.  Those before `done` have
     * been looked at. */
    uint32_t blocks[FARTHEST_SEARCH], count, done;
} search;

typedef enum { GOES_ON, OVERWRITTEN, SEEN } fate;

static fate scan(search *s, const memory_access *from, uint32_t number)
{
    const memory_map *m = s->m;
    for (const memory_access *x = from; x < m->accesses.at + m->blocks.at[number + 1].accesses;
         x++) {
        if (--s->budget < 0 || (x->traps && !s->is_transient) ||
            (x->reads && overlap_of(m->f, s->store, x, true) != STIL_APART))
            return SEEN;
        if (x->writes && x->is_plain && covers(x, s->store))
            return OVERWRITTEN;
    }
    return GOES_ON;
}

/* A back edge ends the search, since the address may then be another. */
static bool go_to(search *s, uint32_t from, const block *to)
{
    const uint32_t number = number_of(&s->m->nest->d->order, to);
    for (uint32_t i = 0; number > from && i < s->count; i++)
        if (s->blocks[i] == number)
            return true;
    if (number <= from || --s->budget < 0)
        return false;
    s->blocks[s->count++] = number;
    return true;
}

static bool go_past(search *s, uint32_t number)
{
    const stil_func *f = s->m->f;
    const block *b = numbered_block(s->m->nest->d, number);
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    EACH_NODE (arm, f, branch ? ref_of(first_entered(f, branch)) : 0)
        if (!go_to(s, number, first_block(f, arm)))
            return false;
    return b->jump ? go_to(s, number, block_at(f, b->jump)) : branch || s->is_transient;
}

static bool is_dead(const memory_map *m, const memory_access *store)
{
    search s;
    s.m = m;
    s.store = store;
    s.is_transient = store->kind == IN_SLOT && store->is_private;
    s.budget = FARTHEST_SEARCH;
    s.count = s.done = 0;
    uint32_t number = store->block;
    for (fate found = scan(&s, store + 1, number);;
         found = scan(&s, m->accesses.at + m->blocks.at[number].accesses, number)) {
        if (found == SEEN || (found == GOES_ON && !go_past(&s, number)))
            return false;
        if (s.done == s.count)
            return true;
        number = s.blocks[s.done++];
    }
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    const memory_map *m = may_do(f, STIL_WRITES) ? memory_of(f) : NULL;
    index_map read_slots = {0};
    for (uint32_t i = 0; m && i < m->accesses.count; i++)
        if (m->accesses.at[i].reads && m->accesses.at[i].kind == IN_SLOT)
            index_map_put(heap_of(f), &read_slots, ref_of(m->accesses.at[i].object), 1);
    bool changed = false;
    for (uint32_t i = 0; m && i < m->writes.count && !heap_exhausted(heap_of(f)); i++) {
        const memory_access *x = &m->accesses.at[m->writes.at[i]];
        const bool is_never_read =
            x->kind == IN_SLOT && x->is_private && !index_map_get(&read_slots, ref_of(x->object));
        if (x->is_plain && (is_never_read || is_dead(m, x))) {
            erase_assign(f, node_at(f, x->assign));
            changed = true;
        }
    }
    index_map_free(heap_of(f), &read_slots);
    return changed;
}

const stil_pass dead_stores_pass = {.name = "dead-stores",
                                    .summary = "remove stores that nothing can see",
                                    .invalidates = CHANGES_CODE,
                                    .run_func = run,
                                    .concurrent = true};
