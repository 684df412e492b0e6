/* unroll.c - puts several rounds of a loop into its body, or all of them in its place.
 *
 * `[unroll=N]` asks for N rounds, and `[unroll]` for all.  With neither, only a small loop of a few
 * known rounds is unrolled.  A counted loop is split first, so that the copies need no tests.
 */
#include <stdlib.h>

#include "builders/clone.h"
#include "builders/ssa/promote.h"
#include "il/edit/block.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "il/notes.h"
#include "passes/control/reshape.h"
#include "passes/loops/shape.h"
#include "passes/loops/split.h"
#include "passes/stock.h"

enum { FEW_ROUNDS = 16, SMALL = 256, LEAST_BUDGET = 2000 }; /* sizes are in nodes */
enum { MOST_ROUNDS = 1024, LARGEST_WISH = 100000, GROWTH_BY_WISHES = 16 };

typedef struct {
    stil_func *f;
    node *loop;
    cloner copies;
    stmt_run header, body;
    ref_vec next; /* for each phi of the head: its value after the body, and room for the latest */
} repeater;

/* ---- Adding rounds ---- */

static repeater start_repeating(stil_func *f, node *loop)
{
    repeater r = {
        f, loop, {f, f, {0}}, run_of(f, first_arm(f, loop)), run_of(f, last_arm(f, loop)), {0}};
    EACH_NODE (phi, f, loop_head(f, loop)->phis)
        vec_extend(heap_of(f), &r.next, ((ref[]){ref_of(next_value_of(f, loop, phi)), 0}), 2);
    return r;
}

/* From now on, the head's phis stand for what the latest round has made of them. */
static void advance(repeater *r)
{
    for (uint32_t i = 0; i < r->next.count; i += 2)
        r->next.at[i + 1] = ref_of(copy_of(&r->copies, node_at(r->f, r->next.at[i])));
    const node *phi = node_or_null(r->f, r->header.first->phis);
    for (uint32_t i = 1; phi && i < r->next.count; i += 2, phi = next_of(r->f, phi))
        map_node(&r->copies, phi, node_at(r->f, r->next.at[i]));
}

static bool append(repeater *r, stmt_run run)
{
    return !heap_exhausted(heap_of(r->f)) &&
           copy_into(&r->copies, run, latch_of(r->f, r->loop), NULL);
}

/* Makes a block leave the loop as its test would. */
static void leave_from(const repeater *r, block *b)
{
    set_jump_exit(r->f, b, STIL_EXIT_BREAK, r->loop);
    remove_jump(r->f, b);
    copy_edge(&r->copies, r->header.last, b);
}

static bool append_round(repeater *r, bool tests)
{
    stil_func *f = r->f;
    advance(r);
    if (!append(r, r->header))
        return false;
    const node *test = tests ? insert_compound(f, latch_of(f, r->loop), NULL, NODE_IF,
                                               copy_of(&r->copies, cond_of(f, r->loop)))
                             : NULL;
    if (test)
        leave_from(r, first_block(f, last_arm(f, test)));
    return append(r, r->body);
}

static void stop_repeating(repeater *r)
{
    free_cloner(&r->copies);
    vec_free(heap_of(r->f), &r->next);
}

static void repeat_body(stil_func *f, node *loop, uint32_t rounds, bool tests)
{
    repeater r = start_repeating(f, loop);
    for (uint32_t i = 1; i < rounds && append_round(&r, tests);)
        i++;
    advance(&r);
    EACH_NODE (phi, f, heap_exhausted(heap_of(f)) ? 0 : r.header.first->phis)
        set_next(f, loop, phi, copy_of(&r.copies, phi));
    stop_repeating(&r);
}

static void unroll_whole(stil_func *f, node *loop, uint64_t trips)
{
    repeater r = start_repeating(f, loop);
    for (uint64_t i = 1; i < trips && append_round(&r, false);)
        i++;
    advance(&r);
    if (trips && append(&r, r.header))
        leave_from(&r, latch_of(f, loop));
    stop_repeating(&r);
    node *enters = small_literal(f, STIL_TYPE_BOOL, trips > 0);
    if (heap_exhausted(heap_of(f)))
        return;
    set_cond(f, loop, enters);
    fold_branch(f, loop);
    loop_to_scope(f, loop);
}

static void unroll_by(stil_func *f, node *loop, uint32_t rounds)
{
    node *first = why_not_split(f, loop) ? NULL : split_loop(f, loop, rounds);
    if (first)
        repeat_body(f, first, rounds, false);
    else if (!heap_exhausted(heap_of(f)))
        repeat_body(f, loop, rounds, loop->arity);
}

/* ---- Choosing ---- */

typedef struct {
    stil_func *f;
    bool takes_initiative;
    size_t budget, budget_for_wishes;
    bool has_locals; /* of its own */
} unroller;

/* The rounds that an annotation asks for, which are the most if it asks for all; or 0 after an
 * error. */
static uint32_t rounds_wished(const node *loop, const char *wish)
{
    char *end = NULL;
    const unsigned long rounds = *wish ? strtoul(wish, &end, 10) : MOST_ROUNDS;
    if (rounds >= 1 && rounds <= MOST_ROUNDS && !(end && *end))
        return (uint32_t)rounds;
    report(blame_inner(loop), "[unroll] takes a number of rounds from 1 to %d, or nothing for all",
           MOST_ROUNDS);
    return 0;
}

static bool unroll(unroller *u, node *loop)
{
    stil_func *f = u->f;
    const char *wish = annotation_of(loop, "unroll");
    const bool is_free = u->takes_initiative && !annotation_of(loop, "vectorize");
    const uint32_t most = wish ? rounds_wished(loop, wish) : is_free ? FEW_ROUNDS : 0;
    loop_count c;
    uint64_t trips = 0;
    const bool is_whole =
        most > 1 && read_loop_count(f, loop, &c) && known_trips(&c, &trips) && trips <= most;
    if (!is_whole && !(most > 1 && wish && *wish))
        return false;
    size_t *budget = wish ? &u->budget_for_wishes : &u->budget;
    const size_t limit = wish ? LARGEST_WISH : SMALL, rounds = is_whole ? trips + !trips : most;
    const size_t room = (*budget < limit ? *budget : limit) / rounds;
    const size_t size = size_of_run(f, run_of(f, loop), (uint32_t)room);
    const loop_survey has = size <= room ? survey_loop(f, loop) : (loop_survey){.has_pinned = true};
    if (has.has_pinned || (has.has_inner_loop && !wish) || loop_head(f, loop)->num_preds < 2 ||
        (loop->arity && !tests_each_round(f, loop)))
        return false;
    *budget -= size * rounds;
    if (!close_loop(f, loop)) {
        /* That walks the whole function, so it counts against the budget too. */
        if (!wish || *budget < f->next_ref / 4)
            return false;
        *budget -= f->next_ref / 4;
        u->has_locals |= export_through_locals(f, run_of(f, loop), false);
    }
    if (wish)
        stil_annotate(loop, "unroll", NULL);
    if (heap_exhausted(heap_of(f)) || !join_back_edges(f, loop))
        return true;
    if (is_whole)
        unroll_whole(f, loop, trips);
    else
        unroll_by(f, loop, most);
    return true;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    const ref last_kept = f->next_ref - 1;
    unroller u = {f, !spares_size(f->symbol.module), LEAST_BUDGET + (size_t)f->next_ref,
                  4 * LARGEST_WISH + GROWTH_BY_WISHES * (size_t)f->next_ref, false};
    ref_vec loops = {0};
    list_loops(f, &loops);
    bool changed = false;
    /* From the last, so that inner loops come first, and none is erased before its turn. */
    while (loops.count && is_func_ok(f))
        changed |= unroll(&u, node_at(f, vec_pop(&loops)));
    vec_free(h, &loops);
    if (u.has_locals && !heap_exhausted(h))
        promote_locals(f, last_kept);
    return tidy_after_copying(f, changed);
}

const stil_pass unroll_pass = {.name = "unroll",
                               .summary = "unroll short loops, and those that have [unroll]",
                               .invalidates = CHANGES_SHAPE,
                               .run_func = run,
                               .concurrent = true};
