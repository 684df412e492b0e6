/* facts.c - what is known of integers and bools at a point, and what follows from it. */
#include "il/analysis/numbers/facts.h"

#include "il/analysis/numbers/affine.h"
#include "il/types/roles.h"

enum { FACTS_TRIED = 12, FACTS_SKIPPED = 32, LONGEST_CHAIN = 3, LARGEST_SCALE = 1 << 24 };

/* `scale * root + offset`, exactly.  The scale is positive; a constant has the root 0. */
typedef struct {
    ref root;
    int64_t scale;
    wide offset;
} form;

static const var_facts *known_var(const knowledge *k, ref var)
{
    return var < k->vars.count && k->vars.at[var].root ? &k->vars.at[var] : NULL;
}

static form form_of(const knowledge *k, const node *var)
{
    const var_facts *own = var->kind == NODE_LITERAL ? NULL : known_var(k, ref_of(var));
    if (own)
        return (form){own->root, own->scale, own->offset};
    return var->kind == NODE_LITERAL ? (form){0, 1, integer_in(var)} : (form){ref_of(var), 1, 0};
}

/* ---- The facts that hold now ---- */

static const fact *fact_numbered(const knowledge *k, uint32_t number)
{
    return number ? &k->facts.at[number - 1] : NULL;
}

static bool is_later(point a, point b)
{
    return a.rank != b.rank ? a.rank > b.rank : a.order > b.order;
}

static const fact *latest_fact(const knowledge *k, ref root)
{
    const fact *at = known_var(k, root) ? fact_numbered(k, k->vars.at[root].newest_fact) : NULL;
    while (at && is_later(at->from, k->now))
        at = fact_numbered(k, at->older);
    for (int i = 0; at && at->last_rank < k->now.rank; i++)
        at = i < FACTS_SKIPPED ? fact_numbered(k, at->outer) : NULL;
    return at;
}

static const fact *next_fact(const knowledge *k, const fact *at, int *tried)
{
    return ++*tried < FACTS_TRIED ? fact_numbered(k, at->outer) : NULL;
}

static void add_fact(knowledge *k, ref root, fact made)
{
    if (!known_var(k, root))
        return;
    const fact *outer = latest_fact(k, root);
    made.from = k->now;
    made.last_rank = k->now.rank + k->d->ranges.at[k->d->by_rank.at[k->now.rank]].size - 1;
    made.older = k->vars.at[root].newest_fact;
    made.outer = outer ? (uint32_t)(outer - k->facts.at) + 1 : 0;
    if (vec_push(heap_of(k->f), &k->facts, made))
        k->vars.at[root].newest_fact = k->facts.count;
}

/* ---- Ranges ---- */

/* A fact of a range takes in those before it, so the latest says all. */
static stil_interval range_of_root(const knowledge *k, ref root)
{
    if (!known_var(k, root))
        return root ? full_range(node_at(k->f, root)->type) : (stil_interval){0, 0};
    int tried = 0;
    for (const fact *at = latest_fact(k, root); at; at = next_fact(k, at, &tried))
        if (at->kind == FACT_RANGE)
            return at->range;
    return k->vars.at[root].range;
}

static wide lowest(const knowledge *k, form x)
{
    return (wide)range_of_root(k, x.root).low * x.scale + x.offset;
}

static wide highest(const knowledge *k, form x)
{
    return (wide)range_of_root(k, x.root).high * x.scale + x.offset;
}

static stil_interval narrowed(stil_interval range, wide low, wide high)
{
    if (low > range.high || high < range.low || low > high)
        return range;
    return (stil_interval){low > range.low ? (int64_t)low : range.low,
                           high < range.high ? (int64_t)high : range.high};
}

stil_interval range_now(const knowledge *k, const node *var)
{
    if (var->kind == NODE_LITERAL)
        return (stil_interval){integer_in(var), integer_in(var)};
    const var_facts *own = known_var(k, ref_of(var));
    if (!own)
        return full_range(var->type);
    const stil_interval root = range_of_root(k, own->root);
    if (own->root == ref_of(var))
        return root;
    return narrowed(own->range, (wide)root.low * own->scale + own->offset,
                    (wide)root.high * own->scale + own->offset);
}

static void learn_limits(knowledge *k, form x, wide low, wide high)
{
    const stil_interval old = range_of_root(k, x.root);
    const stil_interval range = narrowed(old, -floor_quotient(x.offset - low, x.scale),
                                         floor_quotient(high - x.offset, x.scale));
    if (range.low != old.low || range.high != old.high)
        add_fact(k, x.root, (fact){.kind = FACT_RANGE, .range = range});
}

void learn_range(knowledge *k, const node *var, stil_interval range)
{
    learn_limits(k, form_of(k, var), range.low, range.high);
}

void know_var(knowledge *k, const node *var, stil_interval range)
{
    var_facts *own = &k->vars.at[ref_of(var)];
    *own = (var_facts){range, ref_of(var), 1, 0, 0, own->order};
}

void define_multiple(knowledge *k, const node *var, const node *of, int64_t scale, int64_t offset)
{
    const stil_interval range = range_now(k, of);
    const form inner = form_of(k, of);
    if (scale <= 0 || scale > LARGEST_SCALE / inner.scale || !known_var(k, inner.root) ||
        !fits_in(var->type, (wide)range.low * scale + offset, (wide)range.high * scale + offset))
        return;
    const wide sum = inner.offset * scale + offset;
    var_facts *own = &k->vars.at[ref_of(var)];
    if (fits_in(STIL_TYPE_I32, sum, sum))
        *own = (var_facts){own->range,   inner.root, (int32_t)(inner.scale * scale),
                           (int32_t)sum, 0,          own->order};
}

/* ---- Orders ---- */

/* Whether x <= y.  `*budget` counts the facts that may still be followed. */
/* NOLINTNEXTLINE(misc-no-recursion): chains are short */
static bool is_at_most(const knowledge *k, form x, form y, int depth, int *budget)
{
    if ((x.root == y.root && x.scale == y.scale && x.offset <= y.offset) ||
        highest(k, x) <= lowest(k, y))
        return true;
    int tried = 0;
    for (const fact *at = depth < LONGEST_CHAIN ? latest_fact(k, x.root) : NULL; at && *budget > 0;
         at = next_fact(k, at, &tried)) {
        if (at->kind != FACT_BOUND || x.scale % at->scale != 0)
            continue;
        const int64_t times = x.scale / at->scale;
        const form above = {at->other, times * at->other_scale, (wide)times * at->gap + x.offset};
        --*budget;
        if (above.scale <= LARGEST_SCALE && is_at_most(k, above, y, depth + 1, budget))
            return true;
    }
    return false;
}

bool proves_order(const knowledge *k, const node *x, int64_t gap, const node *y)
{
    int budget = FACTS_TRIED;
    form raised = form_of(k, x);
    raised.offset += gap;
    return (wide)range_now(k, x).high + gap <= range_now(k, y).low ||
           is_at_most(k, raised, form_of(k, y), 0, &budget);
}

void learn_order(knowledge *k, const node *x, int64_t gap, const node *y)
{
    const stil_interval below = range_now(k, x), above = range_now(k, y);
    form a = form_of(k, x), b = form_of(k, y);
    learn_limits(k, a, below.low, (wide)above.high - gap);
    learn_limits(k, b, (wide)below.low + gap, above.high);
    if (!a.root || !b.root || a.root == b.root)
        return;
    const int64_t common = b.scale % a.scale == 0 ? a.scale : 1;
    add_fact(k, a.root,
             (fact){.kind = FACT_BOUND,
                    .other = b.root,
                    .scale = (int32_t)(a.scale / common),
                    .other_scale = (int32_t)(b.scale / common),
                    .gap = (int64_t)floor_quotient(b.offset - a.offset - gap, common)});
}

/* ---- Comparisons.  Each is first turned so that it is ==, !=, < or <=. ---- */

static stil_role turned(stil_role test, node **x, node **y)
{
    const stil_role relation = signed_comparison(test);
    if (relation != STIL_ROLE_GT && relation != STIL_ROLE_GE &&
        (relation >= STIL_ROLE_LT || (*x)->kind != NODE_LITERAL))
        return test;
    EXCHANGE(node *, *x, *y);
    return mirrored_comparison(test);
}

/* Whether x - less was found to stand in that relation to y.  The subtraction may wrap. */
static bool was_tested(const knowledge *k, stil_role test, node *x, int64_t less, const node *y)
{
    affine step = {x, 1, 0};
    if (less && !(affine_step(k->f, x, &step) && step.scale == 1 && step.offset == less))
        return false;
    int tried = 0;
    for (const fact *at = latest_fact(k, form_of(k, step.var).root); at;
         at = next_fact(k, at, &tried))
        if (at->kind == FACT_TEST && at->test == test && at->own == ref_of(step.var) &&
            at->other == ref_of(y))
            return true;
    return false;
}

static bool were_unequal(const knowledge *k, node *x, node *y)
{
    return was_tested(k, STIL_ROLE_UNEQUAL, x, 0, y) || was_tested(k, STIL_ROLE_UNEQUAL, y, 0, x);
}

/* A bound that may look negative, such as a size, still bounds all that lies below what passed it.
 */
static bool was_passed_by_more(const knowledge *k, const node *x, bool is_strict, const node *y)
{
    int tried = 0;
    for (const fact *at = latest_fact(k, form_of(k, x->kind == NODE_LITERAL ? y : x).root); at;
         at = next_fact(k, at, &tried))
        if (at->kind == FACT_TEST && is_unsigned_comparison(at->test) && at->other == ref_of(y) &&
            proves_order(k, x, is_strict - (at->test == STIL_ROLE_ULT), node_at(k->f, at->own)))
            return true;
    return false;
}

static bool proves_unsigned(const knowledge *k, node *x, bool is_strict, node *y)
{
    const stil_interval below = range_now(k, x);
    if (below.low >= 0 && (range_now(k, y).high < 0 || proves_order(k, x, is_strict, y) ||
                           was_passed_by_more(k, x, is_strict, y)))
        return true;
    return was_tested(k, STIL_ROLE_ULT, x, 0, y) ||
           (!is_strict &&
            (x == y || (below.low == 0 && below.high == 0) ||
             was_tested(k, STIL_ROLE_ULE, x, 0, y) || was_tested(k, STIL_ROLE_ULT, x, 1, y)));
}

bool proves(const knowledge *k, stil_role test, node *x, node *y)
{
    test = turned(test, &x, &y);
    if (test == STIL_ROLE_EQUAL)
        return proves_order(k, x, 0, y) && proves_order(k, y, 0, x);
    if (test == STIL_ROLE_UNEQUAL)
        return proves_order(k, x, 1, y) || proves_order(k, y, 1, x) || were_unequal(k, x, y);
    return is_unsigned_comparison(test) ? proves_unsigned(k, x, test == STIL_ROLE_ULT, y)
                                        : proves_order(k, x, test == STIL_ROLE_LT, y);
}

void learn_comparison(knowledge *k, stil_role test, node *x, node *y)
{
    test = turned(test, &x, &y);
    if (test == STIL_ROLE_EQUAL) {
        learn_order(k, x, 0, y);
        learn_order(k, y, 0, x);
    } else if (test == STIL_ROLE_LT || test == STIL_ROLE_LE) {
        learn_order(k, x, test == STIL_ROLE_LT, y);
    } else if (test == STIL_ROLE_UNEQUAL && proves_order(k, x, 0, y)) {
        learn_order(k, x, 1, y);
    } else if (test == STIL_ROLE_UNEQUAL && proves_order(k, y, 0, x)) {
        learn_order(k, y, 1, x);
    } else if (test != STIL_ROLE_UNEQUAL && range_now(k, y).low >= 0) {
        learn_range(k, x, (stil_interval){0, INT64_MAX});
        learn_order(k, x, test == STIL_ROLE_ULT, y);
    } else {
        add_fact(k, form_of(k, x->kind == NODE_LITERAL ? y : x).root,
                 (fact){.kind = FACT_TEST, .test = (uint8_t)test, ref_of(x), ref_of(y)});
    }
}
