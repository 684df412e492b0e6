/* nests.c - tiling and interchanging a perfect nest.
 *
 * Either builds new loops before the nest, copies its code into the innermost, and erases it.  A
 * phi other than a counter is *carried*: it passes through all the new loops, as it did through the
 * old.
 */
#include "passes/loops/nests.h"

#include "il/analysis/effects.h"
#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/ranges.h"
#include "il/edit/clone.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/stmt.h"
#include "il/notes.h"
#include "il/types/roles.h"
#include "passes/loops/shape.h"

enum { MOST_CARRIED = 16 };

/* ---- Reading a nest ---- */

static bool only_computes(const stil_func *f, const node *b)
{
    EACH_NODE (a, f, b->first)
        if (effects_of(f, a) & (STIL_EFFECTS | STIL_PINNED))
            return false;
    return !((const block *)b)->phis && b->reachable && falls_through((const block *)b);
}

static node *only_inner_loop(const stil_func *f, const node *loop)
{
    node *inner = NULL;
    EACH_NODE (stmt, f, last_arm(f, loop)->first) {
        if (stmt->kind == NODE_BLOCK ? !only_computes(f, stmt) : inner || stmt->kind != NODE_WHILE)
            return NULL;
        inner = stmt->kind == NODE_WHILE ? stmt : inner;
    }
    return inner;
}

static const char *read_level(stil_func *f, counted_nest *nest, node *loop)
{
    loop_count *c = &nest->counts[nest->depth];
    nest->loops[nest->depth++] = loop;
    if (!read_loop_count(f, loop, c))
        return NOT_COUNTED;
    if (!has_pure_header(f, loop))
        return IMPURE_HEADER;
    const loop_survey has = survey_loop(f, loop);
    if (has.breaks || has.jumps_past || has.returns)
        return "a loop can be left otherwise than by its test";
    if (has.has_pinned)
        return HAS_PINNED;
    if (!is_invariant(f, c->counter.start, nest->loops[0]) ||
        !is_invariant(f, c->bound, nest->loops[0]))
        return "the start or the bound of an inner loop is computed within the outer";
    knowledge *k = ranges_of(f);
    uint64_t trips;
    if (!k || !look_at(k, &block_before(f, loop)->node) ||
        (!known_trips(c, &trips) && may_overshoot(c, range_now(k, c->bound))))
        return "a counter may pass its bound and wrap; step by 1 and test with <, or limit the "
               "bound";
    return NULL;
}

const char *read_nest(stil_func *f, node *loop, size_t depth, counted_nest *nest)
{
    nest->depth = 0;
    const char *why = read_level(f, nest, loop);
    while (!why && nest->depth < depth)
        why = (loop = only_inner_loop(f, loop)) ? read_level(f, nest, loop)
                                                : "the nest is not perfect: an outer body must be "
                                                  "one loop, and code that only computes";
    return why;
}

/* ---- What it carries ---- */

typedef struct {
    const node *var;
    uint32_t count;
} use_count;

static void count_use(const stil_func *f, ref *slot, void *with)
{
    use_count *uses = with;
    uses->count += var_in(f, slot) == uses->var;
}

static uint32_t uses_within(const stil_func *f, const node *loop, const node *var)
{
    use_count uses = {var, 0};
    each_use_in(f, run_of(f, loop), count_use, &uses);
    return uses.count;
}

/* The phi of the innermost loop that a carried one passes its value to and takes it back from, if
 * nothing else looks at it on the way; or NULL. */
static node *innermost_phi(const stil_func *f, const counted_nest *nest, node *phi)
{
    for (size_t level = 1; level < nest->depth; level++) {
        node *inner = next_value_of(f, nest->loops[level - 1], phi);
        if (inner->kind != NODE_PHI || inner->parent != ref_of(loop_head(f, nest->loops[level])) ||
            inner == nest->counts[level].counter.phi ||
            start_of(f, nest->loops[level], inner) != phi ||
            uses_within(f, nest->loops[0], phi) != 1U + (level > 1))
            return NULL;
        phi = inner;
    }
    return phi;
}

/* Whether the phi gathers a result for which the order of the rounds does not matter. */
static bool gathers(const stil_func *f, const node *loop, const node *phi)
{
    const role_set any_order = ROLE_BIT(ADD) | ROLE_BIT(MUL) | ROLE_BIT(MIN) | ROLE_BIT(MAX) |
                               ROLE_BIT(AND) | ROLE_BIT(OR) | ROLE_BIT(XOR);
    if (!phi || phi->uses != 2 || loop_head(f, loop)->num_preds != 2 ||
        latch_of(f, loop)->jump != phi->parent)
        return false;
    const node *next = next_value_of(f, loop, phi);
    return (any_order >> role_of(f, next) & 1) && next->uses == 1 && reads_var(f, next, phi);
}

static size_t count_phis(const stil_func *f, const node *loop)
{
    size_t count = 0;
    EACH_NODE (phi, f, loop_head(f, loop)->phis)
        count++;
    return count;
}

static const char *why_not_carried(stil_func *f, const counted_nest *nest)
{
    const node *outer = nest->loops[0], *counter_phi = nest->counts[0].counter.phi;
    if (count_phis(f, outer) > MOST_CARRIED)
        return "the loop carries too many values from round to round";
    EACH_NODE (phi, f, loop_head(f, outer)->phis)
        if (phi->retired)
            return "a phi of the loop has been replaced, and is yet to be erased";
    bool can = true;
    for (size_t level = 1; level < nest->depth; level++)
        can &= count_phis(f, nest->loops[level]) == count_phis(f, outer);
    EACH_NODE (phi, f, nest->depth > 1 ? loop_head(f, outer)->phis : 0)
        can = can && (phi == counter_phi ||
                      gathers(f, nest->loops[nest->depth - 1], innermost_phi(f, nest, phi)));
    if (!can)
        return "a value is carried from round to round, and is not just a sum, product, minimum, "
               "maximum, and, or or xor of integers";
    ref_vec exports = {0};
    can = list_exports(f, run_of(f, outer), false, &exports);
    for (uint32_t i = 0; i < exports.count; i++)
        can &= node_at(f, exports.at[i])->kind == NODE_PHI && exports.at[i] != ref_of(counter_phi);
    vec_free(heap_of(f), &exports);
    return can ? NULL : "the counter, or what the header computes, is used after the loop";
}

const char *why_not_rebuilt(stil_func *f, const counted_nest *nest)
{
    for (size_t level = 0; level < nest->depth; level++)
        if (!can_count_rounds(f, &nest->counts[level]))
            return LACKS_ROLES;
    const char *why = why_not_carried(f, nest);
    if (why || nest->depth == 1)
        return why;
    const loop_survey has = survey_loop(f, nest->loops[0]);
    return has.traps        ? "the nest may trap, and would do so after other rounds"
           : has.sets_local ? WRITES_LOCAL
                            : why_not_reordered(f, nest);
}

/* ---- Building the new one ---- */

typedef struct {
    spot at;
    const counted_nest *old;
    cloner copies;
    node *loops[2 * MOST_LEVELS];
    int64_t steps[2 * MOST_LEVELS];
    size_t depth;

    /* The carried phis of the old outermost and innermost loops, and their values at `at`. */
    node *outer[MOST_CARRIED], *inner[MOST_CARRIED], *values[MOST_CARRIED];
    size_t num_carried;
} rebuilder;

static void start_rebuilding(rebuilder *r, stil_func *f, const counted_nest *nest)
{
    *r = (rebuilder){
        .at = {f, block_before(f, nest->loops[0]), NULL, nest->loops[0]}, nest, {f, f, {0}}};
    join_back_edges(f, nest->loops[nest->depth - 1]);
    EACH_NODE (phi, f, heap_exhausted(heap_of(f)) ? 0 : loop_head(f, nest->loops[0])->phis) {
        if (phi != nest->counts[0].counter.phi) {
            r->outer[r->num_carried] = phi;
            r->inner[r->num_carried] = innermost_phi(f, nest, phi);
            r->values[r->num_carried++] = start_of(f, nest->loops[0], phi);
        }
    }
}

/* Opens a loop that counts as `c` says, and returns its counter.  That is its first phi. */
static node *add_level(rebuilder *r, loop_count c)
{
    stil_func *f = r->at.f;
    node *loop = heap_exhausted(heap_of(f)) ? NULL : open_loop(&r->at);
    node *phi = loop ? add_loop_phi(f, loop, c.counter.start, c.counter.phi) : NULL;
    node *cond = compute(r->at, c.test, compute_with(r->at, STIL_ROLE_ADD, phi, c.lead), c.bound);
    if (!loop || !cond)
        return NULL;
    set_cond(f, loop, cond);
    for (size_t i = 0; i < r->num_carried; i++)
        r->values[i] = add_loop_phi(f, loop, r->values[i], r->outer[i]);
    r->loops[r->depth] = loop;
    r->steps[r->depth++] = c.counter.step;
    r->at.b = latch_of(f, loop);
    return phi;
}

/* The same for the loop that takes the place of an old one. */
static void add_old_level(rebuilder *r, size_t level, loop_count c)
{
    if (map_node(&r->copies, c.counter.phi, add_level(r, c)))
        set_notes(r->loops[r->depth - 1], notes_of(r->old->loops[level]));
}

static void copy_code(rebuilder *r)
{
    stil_func *f = r->at.f;
    const counted_nest *old = r->old;
    for (size_t i = 0; i < r->num_carried; i++)
        map_node(&r->copies, r->inner[i], r->values[i]);
    for (size_t level = 0; level < old->depth; level++) {
        stmt_run body = run_of(f, last_arm(f, old->loops[level]));
        body.last = level + 1 < old->depth ? block_before(f, old->loops[level + 1]) : body.last;
        const stmt_run runs[] = {run_of(f, first_arm(f, old->loops[level])), body};
        for (size_t i = 0; i < COUNT_OF(runs) && !heap_exhausted(heap_of(f)); i++)
            copy_into(&r->copies, runs[i], latch_of(f, r->loops[r->depth - 1]), NULL);
    }
    for (size_t i = 0; i < r->num_carried; i++)
        r->values[i] =
            copy_of(&r->copies, next_value_of(f, old->loops[old->depth - 1], r->inner[i]));
}

static void close_level(rebuilder *r)
{
    stil_func *f = r->at.f;
    const node *loop = r->loops[--r->depth];
    node *phi = node_at(f, loop_head(f, loop)->phis);
    r->at.b = latch_of(f, loop);
    set_next(f, loop, phi, compute_with(r->at, STIL_ROLE_ADD, phi, r->steps[r->depth]));
    for (size_t i = 0; i < r->num_carried; i++) {
        phi = next_of(f, phi);
        set_next(f, loop, phi, r->values[i]);
        r->values[i] = phi;
    }
}

static node *finish_rebuilding(rebuilder *r)
{
    stil_func *f = r->at.f;
    if (r->depth > 0 && !heap_exhausted(heap_of(f)))
        copy_code(r);
    free_cloner(&r->copies);
    while (r->depth > 0 && !heap_exhausted(heap_of(f)))
        close_level(r);
    if (heap_exhausted(heap_of(f)))
        return NULL;
    for (size_t i = 0; i < r->num_carried; i++)
        forward_var(r->outer[i], r->values[i]);
    erase_stmt(f, r->old->loops[0]);
    settle_edges(f);
    return r->loops[0];
}

node *interchange_nest(stil_func *f, const counted_nest *nest)
{
    rebuilder r;
    start_rebuilding(&r, f, nest);
    for (size_t level = nest->depth; level-- > 0;)
        add_old_level(&r, level, nest->counts[level]);
    return finish_rebuilding(&r);
}

/* Opens the loop over the tiles of one level, and returns how to count within a tile. */
static loop_count add_tiles(rebuilder *r, loop_count c, node *rounds, int64_t size)
{
    stil_func *f = r->at.f;
    const spot before = {f, block_before(f, r->depth ? r->loops[0] : r->old->loops[0]), NULL,
                         r->at.origin};
    node *zero = integer(f, c.bound->type, 0), *whole = integer(f, c.bound->type, size);
    node *last =
        compute(before, STIL_ROLE_UDIV, compute_with(before, STIL_ROLE_SUB, rounds, 1), whole);
    node *is_empty = compute(before, STIL_ROLE_EQUAL, rounds, zero);
    node *tiles =
        select_value(before, is_empty, zero, compute_with(before, STIL_ROLE_ADD, last, 1));
    node *tile = add_level(
        r, (loop_count){{c.counter.phi, zero, NULL, 1}, .bound = tiles, .test = STIL_ROLE_ULT});
    if (!tile)
        return c;
    set_name(tile, "tile");
    node *done = compute(r->at, STIL_ROLE_MUL, tile, whole),
         *left = compute(r->at, STIL_ROLE_SUB, rounds, done);
    node *own = select_value(r->at, compute(r->at, STIL_ROLE_ULT, left, whole), left, whole);
    c.counter.start = compute(r->at, STIL_ROLE_ADD, c.counter.start,
                              compute_with(r->at, STIL_ROLE_MUL, done, c.counter.step));
    c.bound = compute(r->at, STIL_ROLE_ADD, c.counter.start,
                      compute_with(r->at, STIL_ROLE_MUL, own, c.counter.step));
    /* With a lead, it is the tested value that does not wrap, and the counter may. */
    c.test = c.lead ? STIL_ROLE_UNEQUAL : (stil_role)(c.test - !stops_at_bound(&c));
    c.lead = 0;
    return c;
}

node *tile_nest(stil_func *f, const counted_nest *nest, const size_t *sizes)
{
    rebuilder r;
    start_rebuilding(&r, f, nest);
    node *rounds[MOST_LEVELS] = {NULL};
    loop_count within[MOST_LEVELS];
    for (size_t level = 0; level < nest->depth; level++)
        rounds[level] = count_rounds(r.at, &nest->counts[level]);
    for (size_t level = 0; level < nest->depth; level++)
        within[level] = add_tiles(&r, nest->counts[level], rounds[level], (int64_t)sizes[level]);
    for (size_t level = 0; level < nest->depth; level++)
        add_old_level(&r, level, within[level]);
    return finish_rebuilding(&r);
}
