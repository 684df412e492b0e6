/* write_log.c - finding the value of a local in a function of any size, from a log of its writes.
 *
 * A read in block B looks up the last write before it, in block W:
 *
 *  1. If a loop holds B but not W, and writes the local later or may still do so, the value is a
 *     phi at the head of the innermost such loop.
 *  2. If W dominates B, the value is what was written.
 *  3. Otherwise let J be the highest dominator of B that comes after W.  No write lies between J
 *     and B, so the value is the one that enters J: a phi, or what its only predecessor ends with.
 *
 * Each of these is a logarithmic search, however much code lies between.
 */
#include "builders/ssa/state.h"

enum { FIRST_TABLE = 256 };

/* In the table, marks the number of a block as meaning the value at its end, not a phi. */
#define AT_END (UINT32_C(1) << 31)

/* ---- The phis that exist ---- */

static inline ssa_phi *probe(const ssa *s, uint32_t local, uint32_t number)
{
    uint64_t near = (uint64_t)number * 5 + local * UINT64_C(8);
    for (uint64_t attempt = 0, hash = 0;; attempt++) {
        ssa_phi *entry = &s->known.at[slot_to_try(near, hash, attempt) & (s->known.count - 1)];
        if (!entry->var || (entry->local == local && entry->block == number))
            return entry;
        hash = hash_mix(number, (uint64_t)local << 32);
    }
}

static bool still_matters(const ssa *s, ssa_phi phi)
{
    return phi.var && (phi.block & ~AT_END) >= s->locals.at[phi.local].horizon;
}

/* Makes room in the table, first by dropping what no read can ask for again. */
static bool rebuild_table(ssa *s)
{
    ssa_phi *old = s->known.at;
    uint32_t old_size = s->known.count, size = old_size;
    s->num_known = 0;
    for (uint32_t i = 0; i < old_size; i++)
        s->num_known += still_matters(s, old[i]);
    if (s->num_known > size / 4)
        size *= 2;
    ssa_phi *table = heap_zeroed(s->heap, size, sizeof *table);
    if (!table) {
        s->num_known = old_size;
        return false;
    }
    s->known.at = table;
    s->known.count = s->known.capacity = size;
    for (uint32_t i = 0; i < old_size; i++)
        if (still_matters(s, old[i]))
            *probe(s, old[i].local, old[i].block) = old[i];
    heap_free(s->heap, old);
    return true;
}

static bool has_room(ssa *s)
{
    return s->num_known < s->known.count / 8 * 5 || rebuild_table(s);
}

static ref phi_at(ssa *s, uint32_t local, uint32_t number)
{
    if (!has_room(s))
        return 0;
    ssa_phi *entry = probe(s, local, number);
    if (!entry->var) {
        *entry = (ssa_phi){ssa_new_phi(s, local, number), local, number};
        s->num_known++;
    }
    return entry->var;
}

/* ---- Writing ---- */

void log_write(ssa *s, ssa_local *l)
{
    if (s->nesting == 0) {
        /* This block dominates all that is still to come. */
        l->writes.count = 0;
        l->horizon = s->now;
    }
    if (l->writes.count > 0 && vec_top(&l->writes).block == s->now)
        vec_top(&l->writes) = l->latest;
    else
        vec_push(s->heap, &l->writes, l->latest);
    l->finger = l->writes.count;
}

bool start_log(ssa *s)
{
    s->has_log = true;
    if (!vec_resize(s->heap, &s->known, FIRST_TABLE))
        return false;
    for (uint32_t local = 0; local < s->locals.count; local++) {
        ssa_local *l = &s->locals.at[local];
        const ssa_cells *cells = &s->cells.at[local];
        for (block_set left = l->written; left; left &= left - 1)
            vec_push(s->heap, &l->writes,
                     (ssa_write){first_in(left), cells->at[true][first_in(left)]});
        for (block_set left = l->merged; left && has_room(s); left &= left - 1) {
            *probe(s, local, first_in(left)) =
                (ssa_phi){cells->at[false][first_in(left)], local, first_in(left)};
            s->num_known++;
        }
    }
    return !heap_exhausted(s->heap);
}

/* ---- Looking a value up ---- */

/* The number of writes in blocks up to this one.  Searches come close together, so each gallops
 * from where the last one ended before it halves. */
static inline uint32_t writes_up_to(ssa_local *l, uint32_t number)
{
    const ssa_write *writes = l->writes.at;
    uint32_t count = l->writes.count, low = l->finger, high = low;
    for (uint32_t stride = 1; low > 0 && writes[low - 1].block > number; stride *= 2) {
        high = low - 1;
        low = low > stride ? low - stride : 0;
    }
    for (uint32_t stride = 1; high < count && writes[high].block <= number; stride *= 2) {
        low = high + 1;
        high = count - high > stride ? high + stride : count;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (writes[middle].block <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return l->finger = low;
}

/* The innermost loop around `loop`, or itself, that reaches as far as block `number`. */
static inline uint32_t loop_reaching(const ssa *s, uint32_t loop, uint32_t number)
{
    while (s->loops.at[loop].end < number) {
        forest_node n = s->loop_tree.at[loop];
        loop = s->loops.at[n.leap].end < number ? n.leap : n.parent;
    }
    return loop;
}

/* One look at the log.  Returns false if the answer is
 * whatever an earlier block ends with, and then leaves that block in `*number`. */
static inline bool look_back(ssa *s, uint32_t local, uint32_t *number, ref *value)
{
    ssa_local *l = &s->locals.at[local];
    uint32_t count = writes_up_to(l, *number);
    ssa_write last = count ? l->writes.at[count - 1] : (ssa_write){0};
    *value = last.var;
    if (last.var && last.block == *number)
        return true;

    uint32_t next = count < l->writes.count ? l->writes.at[count].block : UINT32_MAX;
    uint32_t head = s->loops.at[loop_reaching(s, s->loop_of.at[*number], next)].head;
    if (head > last.block || !last.var) {
        *value = head > last.block ? phi_at(s, local, head) : ssa_unwritten(s, l);
        return true;
    }
    uint32_t join = forest_highest_above(&s->order.tree, *number, last.block);
    *number = s->order.tree.at[join].parent;
    if (*number == last.block)
        return true;
    if (block_at(s->f, s->order.blocks.at[join])->num_preds == 1)
        return false;
    *value = phi_at(s, local, join);
    return true;
}

/* Goes on past writes in arms that do not lead here.  There may be many, as in a row of guards, so
 * the answer is noted for each block on the way. */
static ref look_far_back(ssa *s, uint32_t local, uint32_t number)
{
    ref value = 0;
    s->passed.count = 0;
    while (!(value = probe(s, local, AT_END | number)->var) &&
           vec_push(s->heap, &s->passed, number) && !look_back(s, local, &number, &value))
        continue;
    for (uint32_t i = 0; value && i < s->passed.count && has_room(s); i++) {
        *probe(s, local, AT_END | s->passed.at[i]) =
            (ssa_phi){value, local, AT_END | s->passed.at[i]};
        s->num_known++;
    }
    return value;
}

ref value_in_log(ssa *s, uint32_t local, uint32_t number)
{
    ref value = 0;
    for (int looks = 0; looks < 3; looks++)
        if (look_back(s, local, &number, &value))
            return value;
    return look_far_back(s, local, number);
}

bool log_has_write_in(ssa_local *l, ssa_loop loop)
{
    uint32_t before = writes_up_to(l, loop.head - 1);
    return before < l->writes.count && l->writes.at[before].block <= loop.end;
}
