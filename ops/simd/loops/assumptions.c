/* assumptions.c - the test, before a loop, of what its vector form assumes.
 *
 * All of it comes from *bounds*: code for the least and the greatest value that an integer has in
 * any round.  They are computed in i64 as if nothing wrapped, and whatever would make that untrue
 * is tested too.  The same code, run dry, tells a plan whether there are such bounds.
 */
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "il/types/roles.h"
#include "ops/simd/loops/plan.h"
#include "passes/loops/shape.h"

enum { BITS_OF_ROUNDS = 40, BITS_OF_OUTSIDER = 48, MOST_BITS = 62, MOST_STEPS = 200 };

typedef struct {
    const loop_plan *p;
    spot at;    /* it has no block in a dry run */
    node *last; /* the number of the last round */
    node *holds;
    const node *site; /* where the value is used */
    int budget;
    bool is_fixed_in_round; /* so far */
    bool may_wrap;          /* the bounds are one value, which wraps as the program's does */
} tester;

typedef struct {
    node *low, *high; /* NULL if there are none */
    unsigned bits;    /* that hold both, with their sign */
} bounds;

static node *number(const tester *t, int64_t value)
{
    return integer(t->p->f, STIL_TYPE_I64, value);
}

static node *calculate(const tester *t, stock_id family, node *x, node *y)
{
    if (!x || !y || !t->at.b)
        return y ? x : NULL;
    if (y->kind == NODE_LITERAL && y->type == STIL_TYPE_I64 &&
        (family == STOCK_mul_i32 ? y->bits == 1 : family <= STOCK_sub_i32 && !y->bits))
        return x;
    return x == y && (family == STOCK_min_i32 || family == STOCK_max_i32)
               ? x
               : add_member(t->at, family, NODES(x, y));
}

#define CALCULATE(family, x, y) calculate(t, STOCK_##family, x, y)

static void require(tester *t, node *holds)
{
    if (!holds || holds->kind != NODE_LITERAL || !holds->bits || !t->at.b)
        t->holds = CALCULATE(and_bool, t->holds, holds);
}

static bounds require_within(tester *t, bounds b, int64_t low, int64_t high, unsigned bits)
{
    require(t, CALCULATE(ge_i32, b.low, number(t, low)));
    require(t, CALCULATE(le_i32, b.high, number(t, high)));
    return (bounds){b.low, b.high, bits < b.bits ? bits : b.bits};
}

static bounds require_bits(tester *t, bounds b, unsigned bits)
{
    const int64_t half = INT64_C(1) << (bits - 1);
    return b.bits <= bits ? b : require_within(t, b, -half, half - 1, bits);
}

/* So that a sum or a product cannot wrap. */
static bounds make_room(tester *t, bounds b, unsigned bits)
{
    return t->may_wrap ? b : require_bits(t, b, bits);
}

/* ---- Bounds ---- */

static bounds between(const tester *t, int64_t low, int64_t high)
{
    const uint64_t magnitude =
        (uint64_t)(low < 0 ? ~low : low) | (uint64_t)(high < 0 ? ~high : high);
    return (bounds){number(t, low), number(t, high), 65 - (unsigned)__builtin_clzll(magnitude | 1)};
}

static node *as_i64(const tester *t, node *var, stock_id conversion)
{
    return !var || !t->at.b || var->type == STIL_TYPE_I64 ? var
                                                          : add_member(t->at, conversion, &var, 1);
}

static bounds sum_of(tester *t, bounds x, bounds y, bool subtracts)
{
    const stock_id family = subtracts ? STOCK_sub_i32 : STOCK_add_i32;
    x = make_room(t, x, MOST_BITS - 1);
    y = make_room(t, y, MOST_BITS - 1);
    node *low = calculate(t, family, x.low, subtracts ? y.high : y.low);
    node *high = x.low == x.high && y.low == y.high
                     ? low
                     : calculate(t, family, x.high, subtracts ? y.low : y.high);
    return (bounds){low, high, (x.bits > y.bits ? x.bits : y.bits) + 1};
}

/* One of the two must be a single value. */
static bounds product_of(tester *t, bounds x, bounds y)
{
    if (y.low != y.high || (x.low == x.high && x.low && x.low->kind == NODE_LITERAL))
        EXCHANGE(bounds, x, y);
    if (!x.low || !y.low || y.low != y.high)
        return (bounds){0};
    y = make_room(t, y, x.bits + y.bits > MOST_BITS ? MOST_BITS / 2 : y.bits);
    x = make_room(t, x, MOST_BITS - y.bits);
    node *one = CALCULATE(mul_i32, x.low, y.low),
         *other = x.low == x.high ? one : CALCULATE(mul_i32, x.high, y.low);
    if (y.low->kind == NODE_LITERAL)
        return integer_in(y.low) < 0 ? (bounds){other, one, x.bits + y.bits}
                                     : (bounds){one, other, x.bits + y.bits};
    node *low = CALCULATE(min_i32, one, other);
    return (bounds){low, CALCULATE(max_i32, one, other), x.bits + y.bits};
}

/* NOLINTBEGIN(misc-no-recursion): the budget limits it */

static bounds bounds_of(tester *t, node *var);

/* An i32 is only known to have the low bits of what has been computed. */
static bounds true_bounds(tester *t, node *var)
{
    const bounds b = bounds_of(t, var);
    return var->type == STIL_TYPE_I32 ? require_bits(t, b, 32) : b;
}

/* The numbers of the rounds of a loop that the site may see. */
static bounds rounds_of(tester *t, const node *loop)
{
    const loop_plan *p = t->p;
    if (loop == p->loop)
        return (bounds){number(t, 0), t->last, BITS_OF_ROUNDS + 1};
    loop_count c;
    t->is_fixed_in_round = false;
    if (!read_loop_count(p->f, loop, &c) || lies_within(p, c.counter.start) ||
        lies_within(p, c.bound) ||
        may_overshoot(&c, c.bound->kind == NODE_LITERAL
                              ? (stil_interval){integer_in(c.bound), integer_in(c.bound)}
                              : full_range(c.bound->type)))
        return (bounds){0};
    node *count = t->at.b ? as_i64(t, count_rounds(t->at, &c), STOCK_u32_to_i64) : c.bound;
    require(t, CALCULATE(ult_i32, count, number(t, INT32_MAX)));
    return (bounds){
        number(t, 0),
        CALCULATE(sub_i32, count, number(t, is_within(p->f, t->site, last_arm(p->f, loop)))), 32};
}

static bounds bounds_of_counter(tester *t, node *phi)
{
    const node *loop = loop_headed_by(t->p->f, block_at(t->p->f, phi->parent));
    counter c;
    if (!loop || !read_counter(t->p->f, loop, phi, &c))
        return (bounds){0};
    const bounds start = bounds_of(t, c.start), rounds = rounds_of(t, loop);
    return sum_of(t, start,
                  product_of(t, rounds, c.gain ? bounds_of(t, c.gain) : between(t, c.step, c.step)),
                  false);
}

static bounds bounds_of_operation(tester *t, node *a)
{
    const stil_func *f = t->p->f;
    const stil_role role = role_of(f, a);
    affine form;
    bounds x, y;
    if (role == STIL_ROLE_SHL && affine_step(f, a, &form))
        return product_of(t, bounds_of(t, form.var), between(t, form.scale, form.scale));
    switch (role) {
    case STIL_ROLE_ADD:
    case STIL_ROLE_SUB:
    case STIL_ROLE_MUL:
        x = bounds_of(t, operand(f, a, 0));
        y = bounds_of(t, operand(f, a, 1));
        return role == STIL_ROLE_MUL ? product_of(t, x, y) : sum_of(t, x, y, role == STIL_ROLE_SUB);
    case STIL_ROLE_NEG:
        return sum_of(t, between(t, 0, 0), bounds_of(t, operand(f, a, 0)), true);
    case STIL_ROLE_MIN:
    case STIL_ROLE_MAX:
        x = true_bounds(t, operand(f, a, 0));
        y = true_bounds(t, operand(f, a, 1));
        x.low = calculate(t, family_at(a), x.low, y.low);
        return (bounds){x.low, calculate(t, family_at(a), x.high, y.high),
                        x.bits > y.bits ? x.bits : y.bits};
    case STIL_ROLE_WIDEN:
        return true_bounds(t, operand(f, a, 0));
    case STIL_ROLE_UWIDEN:
        return require_within(t, bounds_of(t, operand(f, a, 0)), 0, UINT32_MAX, 33);
    default:
        return role == STIL_ROLE_NARROW || a->kind == NODE_COPY ? bounds_of(t, operand(f, a, 0))
                                                                : (bounds){0};
    }
}

static bounds bounds_of(tester *t, node *var)
{
    enum { WIDEST_RANGE = 1 << 24 }; /* that is of use */
    if (var->kind == NODE_LITERAL)
        return between(t, integer_in(var), integer_in(var));
    if (!lies_within(t->p, var)) {
        node *value = as_i64(t, var, STOCK_i32_to_i64);
        return make_room(t, (bounds){value, value, width_of(var->type)}, BITS_OF_OUTSIDER);
    }
    if (--t->budget < 0)
        return (bounds){0};
    /* A way that comes to nothing must leave no trace, so it is tried dry first. */
    tester trial = *t;
    trial.at.b = NULL;
    bounds (*const way)(tester *, node *) =
        var->kind == NODE_PHI ? bounds_of_counter : bounds_of_operation;
    const bounds found = way(&trial, var);
    if (found.low && found.high && trial.holds && t->at.b)
        return way(t, var);
    t->budget = trial.budget;
    t->is_fixed_in_round = trial.is_fixed_in_round && found.low && found.high;
    if (found.low && found.high && trial.holds)
        return found;
    const stil_interval range = plan_of(t->p, var)->range;
    return var->kind != NODE_RESULT && (uint64_t)range.high - (uint64_t)range.low < WIDEST_RANGE
               ? between(t, range.low, range.high)
               : (bounds){0};
}

/* ---- Tests ---- */

static node *always_compares(tester *t, const node *test, bool outcome)
{
    const stil_func *f = t->p->f;
    stil_role role = outcome ? role_of(f, test) : opposite_comparison(role_of(f, test));
    bounds x = true_bounds(t, operand(f, test, 0)), y = true_bounds(t, operand(f, test, 1));
    if (is_unsigned_comparison(role))
        require(t, CALCULATE(ge_i32, CALCULATE(min_i32, x.low, y.low), number(t, 0)));
    role = signed_comparison(role);
    if (role == STIL_ROLE_GT || role == STIL_ROLE_GE)
        EXCHANGE(bounds, x, y);
    node *below =
        calculate(t, role == STIL_ROLE_LE || role == STIL_ROLE_GE ? STOCK_le_i32 : STOCK_lt_i32,
                  x.high, y.low);
    return role == STIL_ROLE_EQUAL     ? NULL
           : role == STIL_ROLE_UNEQUAL ? CALCULATE(or_bool, below, CALCULATE(lt_i32, y.high, x.low))
                                       : below;
}

/* Whether the bool is sure to have that value. */
static node *always_is(tester *t, node *cond, bool outcome)
{
    const stil_func *f = t->p->f;
    const stil_role role = role_of(f, cond);
    if (!lies_within(t->p, cond))
        return CALCULATE(eq_bool, cond, small_literal(t->p->f, STIL_TYPE_BOOL, outcome));
    if (--t->budget < 0)
        return NULL;
    if (role == STIL_ROLE_NOT)
        return always_is(t, operand(f, cond, 0), !outcome);
    if (role != STIL_ROLE_AND && role != STIL_ROLE_OR)
        return is_comparison(role) ? always_compares(t, cond, outcome) : NULL;
    node *first = always_is(t, operand(f, cond, 0), outcome);
    return calculate(t, (role == STIL_ROLE_AND) == outcome ? STOCK_and_bool : STOCK_or_bool, first,
                     always_is(t, operand(f, cond, 1), outcome));
}

/* NOLINTEND(misc-no-recursion) */

/* An address is a pointer from outside, and an offset from that. */
static bounds offsets_of(tester *t, node **address)
{
    const loop_plan *p = t->p;
    bounds sum = between(t, 0, 0);
    for (; lies_within(p, *address) && role_of(p->f, *address) == STIL_ROLE_ADD_PTR;
         *address = operand(p->f, *address, 0))
        sum = sum_of(t, bounds_of(t, operand(p->f, *address, 1)), sum, false);
    const var_plan *own = plan_of(p, *address);
    if (own->carrying != CARRIES_COUNT)
        return lies_within(p, *address) ? (bounds){0} : sum;
    *address = start_of(p->f, p->loop, *address);
    return sum_of(t, product_of(t, rounds_of(t, p->loop), between(t, own->stride, own->stride)),
                  sum, false);
}

/* The bounds of how far `b` lies after `a`. */
static bounds distance_between(tester *t, assumption made)
{
    node *from = operand(t->p->f, made.a, 0), *to = operand(t->p->f, made.b, 0);
    const bounds a = offsets_of(t, &from);
    t->site = made.b;
    const bounds b = offsets_of(t, &to);
    bounds distance = sum_of(t, b, a, true);
    node *gap = from == to ? number(t, 0) : CALCULATE(sub_ptr, to, from);
    node *low = CALCULATE(add_i32, distance.low, gap);
    return (bounds){
        low, distance.low == distance.high ? low : CALCULATE(add_i32, distance.high, gap), 64};
}

/* The two go at one pace, so their distance is that in the first round.  Lanes meet if it is about
 * from one to `lanes` - 1 strides. */
static node *keep_order(tester *t, assumption made, uint32_t lanes)
{
    const int64_t stride = plan_of(t->p, operand(t->p->f, made.a, 0))->stride,
                  farthest = stride * (lanes - 1);
    const int64_t low = (stride < 0 ? farthest : stride) - made.b_size + 1,
                  end = (stride < 0 ? stride : farthest) + made.a_size;
    t->last = number(t, 0);
    t->may_wrap = true;
    return CALCULATE(uge_i32, CALCULATE(sub_i32, distance_between(t, made).low, number(t, low)),
                     number(t, end - low));
}

static node *test_one(tester *t, assumption made, uint32_t lanes)
{
    const stil_func *f = t->p->f;
    node *part;
    bounds b;
    t->site = made.a;
    t->budget = MOST_STEPS;
    t->may_wrap = false;
    switch (made.kind) {
    case FITS_ITS_TYPE:
        b = bounds_of_operation(t, made.a);
        return b.low && b.high ? t->holds : NULL;
    case PASSES_CHECK:
        b = bounds_of(t, operand(f, made.a, 0));
        require(t, CALCULATE(ge_i32, b.low, number(t, 0)));
        return CALCULATE(le_i32, b.high, bounds_of(t, operand(f, made.a, 1)).low);
    case TAKES_ARM:
        return always_is(t, cond_of(f, made.a), !plan_of(t->p, first_arm(f, made.a))->is_skipped);
    case ARE_APART:
        b = distance_between(t, made);
        part = CALCULATE(ge_i32, b.low, number(t, made.a_size));
        return CALCULATE(or_bool, part,
                         CALCULATE(le_i32, b.high, number(t, -(int64_t)made.b_size)));
    case KEEP_ORDER:
        return keep_order(t, made, lanes);
    default:
        part = start_of(f, t->p->loop, made.a);
        return CALCULATE(eq_f32, part, part);
    }
}

static tester new_tester(const loop_plan *p, spot at, node *last)
{
    return (tester){p,
                    at,
                    last,
                    small_literal(p->f, STIL_TYPE_BOOL, 1),
                    p->loop,
                    MOST_STEPS,
                    .is_fixed_in_round = true};
}

bool can_assume(const loop_plan *p, assumption made)
{
    tester t = new_tester(p, (spot){.f = p->f}, p->count.counter.phi);
    return test_one(&t, made, 2) && t.holds;
}

bool assume(loop_plan *p, assumption made)
{
    return can_assume(p, made) && vec_push(heap_of(p->f), &p->assumptions, made);
}

bool is_fixed_in_round(const loop_plan *p, node *address)
{
    tester t = new_tester(p, (spot){.f = p->f}, p->count.counter.phi);
    const bounds b = offsets_of(&t, &address);
    return b.low && b.high && t.is_fixed_in_round;
}

node *test_assumptions(const loop_plan *p, spot at, node *rounds, uint32_t lanes)
{
    tester whole = new_tester(p, at, NULL), *t = &whole;
    node *last = CALCULATE(sub_i32, rounds, number(t, 1));
    bool is_last_limited = false;
    for (uint32_t i = 0; i < p->assumptions.count; i++) {
        if (p->assumptions.at[i].kind < KEEP_ORDER && !is_last_limited) {
            require(t, CALCULATE(ult_i32, last, number(t, INT64_C(1) << BITS_OF_ROUNDS)));
            is_last_limited = true;
        }
        t->last = last;
        node *holds = test_one(t, p->assumptions.at[i], lanes);
        if (holds != t->holds)
            require(t, holds);
    }
    return t->holds;
}
