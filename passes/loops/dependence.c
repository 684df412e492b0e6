/* dependence.c - whether the rounds of loops can run in another order, as far as memory goes.
 *
 * Two accesses of one array, of which one writes, must meet only in rounds that keep their order.
 * They do if they have the same subscripts: they then meet only where those counters are equal.
 */
#include "passes/loops/dependence.h"

#include <stdlib.h>

#include "il/analysis/memory/accesses.h"
#include "il/notes.h"
#include "passes/loops/subscripts.h"

enum { MOST_ACCESSES = 1000, LARGEST_STEP = 1 << 20 };

static const char too_large[] = "the loop has too many accesses to compare";
static const char may_be_one_object[] = "a store may touch what another access does, by another "
                                        "pointer; use [noalias] or regions if it cannot";
static const char unclear_address[] = "an address is not plainly that of an array's element; "
                                      "compute it in i64, and keep each subscript "
                                      "within its row";
static const char may_meet[] =
    "one round may write what another reads or writes, and their order would change";

/* One of two accesses that are being compared. */
typedef struct {
    const counted_nest *nest;
    const memory_access *access;
    subscripts at;
} party;

/* The level whose counter a subscript is, or -1. */
static int level_of(const party *p, size_t subscript)
{
    for (size_t level = 0; level < p->nest->depth; level++)
        if (ref_of(p->nest->counts[level].counter.phi) == p->at.terms[subscript].varying)
            return (int)level;
    return -1;
}

/* The last subscript has no row, so it must not be able to carry the address all the way round. */
static bool read_party(knowledge *k, party *p)
{
    if (!read_subscripts(k, p->nest->loops[0], p->access, &p->at))
        return false;
    if (!p->at.num_subscripts)
        return true;
    const size_t last = p->at.num_subscripts - 1;
    const stil_interval range = range_now(k, node_at(k->f, p->at.terms[last].varying));
    return level_of(p, last) >= 0 ? stride_of(&p->nest->counts[level_of(p, last)]) <= LARGEST_STEP
                                  : fits_in(STIL_TYPE_I32, range.low, range.high);
}

/* How many of the counters must be equal where the two meet. */
static size_t num_equal_counters(const party *a, const party *b)
{
    const int64_t start = a->at.offset < b->at.offset ? a->at.offset : b->at.offset;
    const int64_t a_end = a->at.offset + a->access->size, b_end = b->at.offset + b->access->size;
    if (!a->at.num_subscripts ||
        (a_end > b_end ? a_end : b_end) - start > llabs(a->at.terms[0].times))
        return 0;
    unsigned levels = 0;
    for (size_t i = 0; i < a->at.num_subscripts; i++)
        if (level_of(a, i) >= 0 && level_of(a, i) == level_of(b, i))
            levels |= 1U << level_of(a, i);
    return (size_t)__builtin_popcount(levels);
}

/* Whether no later round of `a` touches what this round of `b` does, in an array of one axis. */
static bool runs_ahead(const party *a, const party *b)
{
    if (a->at.num_subscripts != 1 || level_of(a, 0) != 0 || level_of(b, 0) != 0)
        return false;
    const int64_t advance = a->at.terms[0].times * a->nest->counts[0].counter.step;
    return advance > 0 ? a->at.offset + advance >= b->at.offset + b->access->size
                       : a->at.offset + advance + a->access->size <= b->at.offset;
}

static const char *why_they_meet(knowledge *k, party *a, party *b)
{
    const memory_access *x = a->access, *y = b->access;
    if (!(x->writes || y->writes) || overlap_of(k->f, x, y, false) == STIL_APART)
        return NULL;
    if (x->object != y->object)
        return may_be_one_object;
    if (!read_party(k, a) || !read_party(k, b))
        return x->kind == IN_ANYTHING ? may_meet : unclear_address;
    if (!have_same_strides(&a->at, &b->at))
        return may_meet;
    /* Rounds that differ in one counter alone keep their order within a nest. */
    const bool is_safe = a->nest == b->nest ? num_equal_counters(a, b) + 1 >= a->nest->depth
                                            : num_equal_counters(a, b) == 1 || runs_ahead(a, b);
    return is_safe ? NULL : may_meet;
}

static loop_span span_of_loop(const memory_map *m, const node *loop)
{
    return m->nest->spans.at[loop_of_block(m->nest, loop_head(m->f, loop))];
}

static bool is_too_large(const memory_map *m, loop_span loop)
{
    return m->blocks.at[loop.end + 1].accesses - m->blocks.at[loop.head].accesses > MOST_ACCESSES;
}

const char *why_not_interleaved(stil_func *f, const counted_nest *first, const counted_nest *second)
{
    const memory_map *m = memory_of(f);
    knowledge *k = m ? ranges_of(f) : NULL;
    if (!k)
        return "out of memory";
    const loop_span one = span_of_loop(m, first->loops[0]),
                    other = span_of_loop(m, second->loops[0]);
    if (is_too_large(m, one) || is_too_large(m, other))
        return too_large;
    EACH_ACCESS_IN (x, m, one.head, one.end) {
        EACH_ACCESS_IN (y, m, other.head, other.end) {
            const char *why =
                why_they_meet(k, &(party){.nest = first, x}, &(party){.nest = second, y});
            if (why)
                return why;
        }
    }
    return NULL;
}

const char *why_not_reordered(stil_func *f, const counted_nest *nest)
{
    bool is_claimed = true;
    for (size_t level = 0; level < nest->depth; level++)
        is_claimed &= annotation_of(nest->loops[level], INDEPENDENT_KEY) != NULL;
    return is_claimed ? NULL : why_not_interleaved(f, nest, nest);
}
