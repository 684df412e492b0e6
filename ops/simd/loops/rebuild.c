/* rebuild.c - puts the vector loops of a plan before the old loop, and has that go on from them.
 *
 *     if (what has been assumed holds) { many rounds at a time;  a few at a time }
 *     the old loop
 *
 * From one to the next, each phi of the head has its value in a local.
 */
#include <stdio.h>

#include "il/edit/stmt.h"
#include "il/literal.h"
#include "il/notes.h"
#include "ops/simd/loops/widener.h"
#include "passes/loops/shape.h"

enum { MOST_PHIS = 32, MOST_COPIES = 4 };

#define EACH_HEAD_PHI(phi, w) EACH_NODE (phi, (w)->f, loop_head((w)->f, (w)->p->loop)->phis)

/* ---- Counters ---- */

static node *gain_of(const widener *w, node *phi)
{
    counter c;
    return spread_of(w->p, phi) == VARYING && read_counter(w->f, w->p->loop, phi, &c)
               ? c.gain
               : integer(w->f, is_integer(phi) ? phi->type : STIL_TYPE_I64,
                         plan_of(w->p, phi)->stride);
}

static node *rounds_later(const widener *w, node *phi, node *value, node *rounds)
{
    node *gain = gain_of(w, phi);
    if (!gain || !rounds || (rounds->kind == NODE_LITERAL && !rounds->bits))
        return value;
    if (rounds->type != gain->type)
        rounds = add_member(
            here(w), gain->type == STIL_TYPE_I64 ? STOCK_u32_to_i64 : STOCK_i64_to_i32, &rounds, 1);
    node *way = OPERATE(here(w), mul_i32, rounds, gain);
    return way ? compute(here(w), is_integer(phi) ? STIL_ROLE_ADD : STIL_ROLE_ADD_PTR, value, way)
               : NULL;
}

static node *lanes_later(const widener *w, node *phi, uint32_t copies)
{
    return rounds_later(w, phi, local_value(w, plan_of(w->p, phi)->scalar_local),
                        integer(w->f, STIL_TYPE_I32, (int64_t)copies * w->lanes));
}

static node *counter_in_lanes(const widener *w, node *phi, uint32_t copy)
{
    node *first = lanes_later(w, phi, copy);
    if (spread_of(w->p, phi) == LINEAR)
        return first;
    node *gains = OPERATE(here(w), mul_i32, ramp(w->f, phi->type, w->lanes, 1), gain_of(w, phi));
    return OPERATE(here(w), add_i32, gains, first);
}

/* ---- Reductions ---- */

static node *combine(const widener *w, const node *phi, node *x, node *y)
{
    return add_member(here(w), plan_of(w->p, phi)->family, NODES(x, y));
}

/* Where taking a value twice changes nothing, each part can begin as all that has come before. */
static node *empty_parts(const widener *w, const node *phi)
{
    node *identity = identity_for(w->p, phi);
    return splat_to(here(w), phi->type, w->lanes,
                    identity ? identity : local_value(w, plan_of(w->p, phi)->scalar_local));
}

static void add_to_total(const widener *w, const node *phi, node *part)
{
    node *total = plan_of(w->p, phi)->scalar_local;
    set_local_value(w, total, combine(w, phi, local_value(w, total), part));
}

static void gather_parts(const widener *w, const node *phi, node *const *locals, uint32_t count)
{
    stock_id reduction = STOCK_reduce_add;
    while (family_of(step_of_reduction(reduction,
                                       phi->type == STIL_TYPE_BOOL ? STIL_TYPE_I32 : phi->type)) !=
           plan_of(w->p, phi)->family)
        reduction++;
    node *parts = local_value(w, locals[0]);
    for (uint32_t i = 1; i < count; i++)
        parts = combine(w, phi, parts, local_value(w, locals[i]));
    add_to_total(w, phi, add_stock_op(here(w), reduction, NULL, NULL, &parts, 1));
}

/* ---- Rounds ---- */

/* `part` is the local of a reduction's, for this copy of the round. */
static void begin_phi(const widener *w, node *phi, node *part, uint32_t copy)
{
    var_plan *own = plan_of(w->p, phi);
    switch ((carrying)own->carrying) {
    case CARRIES_COUNT:
        own->value = counter_in_lanes(w, phi, copy);
        return;
    case CARRIES_REDUCTION:
        own->local = part;
        break;
    case CARRIES_ORDERED:
        own->local = declare_local(w, empty_parts(w, phi), phi);
        break;
    case CARRIES_LAST:
        own->local = declare_local(
            w, splat_to(here(w), phi->type, w->lanes, small_literal(w->f, phi->type, 0)), phi);
        break;
    default:
        own->local = own->scalar_local;
    }
    own->value = local_value(w, own->local);
}

static void end_phi(const widener *w, const node *phi)
{
    const var_plan *own = plan_of(w->p, phi);
    if (own->carrying == CARRIES_LAST)
        set_local_value(w, own->scalar_local,
                        take_lane(here(w), local_value(w, own->local), w->lanes - 1));
    for (uint32_t i = 0; own->carrying == CARRIES_ORDERED && i < w->lanes; i++)
        add_to_total(w, phi, take_lane(here(w), local_value(w, own->local), i));
}

static void make_rounds(widener *w, node *parts[][MOST_COPIES], uint32_t copies, node *mask)
{
    for (uint32_t copy = 0; copy < copies; copy++) {
        uint32_t index = 0;
        w->copy = copy;
        EACH_HEAD_PHI (phi, w)
            begin_phi(w, phi, parts[index++][copy], copy);
        widen_round(w, mask);
        w->origin = w->p->loop;
        stil_at(w->b, position_of(w->origin));
        EACH_HEAD_PHI (phi, w)
            end_phi(w, phi);
    }
    EACH_HEAD_PHI (phi, w)
        if (plan_of(w->p, phi)->carrying == CARRIES_COUNT)
            set_local_value(w, plan_of(w->p, phi)->scalar_local, lanes_later(w, phi, copies));
}

static void mark_as_done(node *loop, uint32_t lanes)
{
    char text[16];
    snprintf(text, sizeof text, "%u", lanes);
    stil_annotate(loop, "vectorize", NULL);
    stil_annotate(loop, "vectorized", text);
}

static void open_rounds(const widener *w, node *parts[][MOST_COPIES], uint32_t copies)
{
    uint32_t index = 0;
    EACH_HEAD_PHI (phi, w) {
        for (uint32_t copy = 0; plan_of(w->p, phi)->carrying == CARRIES_REDUCTION && copy < copies;
             copy++)
            parts[index][copy] = declare_local(w, empty_parts(w, phi), phi);
        index++;
    }
    node *loop = (node *)stil_while(w->b);
    if (loop) {
        set_notes(loop, notes_of(w->p->loop));
        mark_as_done(loop, w->lanes);
    }
}

static void close_rounds(const widener *w, node *parts[][MOST_COPIES], uint32_t copies,
                         node *goes_on)
{
    stil_do(w->b, (stil_var *)goes_on);
    stil_end(w->b);
    uint32_t index = 0;
    EACH_HEAD_PHI (phi, w)
        if (parts[index++][0])
            gather_parts(w, phi, parts[index - 1], copies);
}

/* Makes as many of the first `rounds` as it can, going on from where the counter stands. */
static void add_vector_loop(widener *w, node *rounds, uint32_t lanes, uint32_t copies)
{
    const loop_count *c = &w->p->count;
    node *parts[MOST_PHIS][MOST_COPIES] = {{NULL}},
         *place = plan_of(w->p, c->counter.phi)->scalar_local;
    node *way = compute_with(here(w), STIL_ROLE_AND, rounds, -(int64_t)(lanes * copies));
    way = compute_with(here(w), STIL_ROLE_MUL, way, c->counter.step);
    node *end = way ? compute(here(w), STIL_ROLE_ADD, c->counter.start, way) : NULL;
    w->lanes = lanes;
    stil_if(w->b, (stil_var *)OPERATE(here(w), ne_i32, local_value(w, place), end));
    open_rounds(w, parts, copies);
    make_rounds(w, parts, copies, NULL);
    close_rounds(w, parts, copies, OPERATE(here(w), ne_i32, local_value(w, place), end));
    set_local_value(w, place, end);
    stil_end(w->b);
}

/* The counters run past the end, so afterwards they are worked out from where they began. */
static void add_masked_loop(widener *w, node *rounds)
{
    node *parts[MOST_PHIS][MOST_COPIES] = {{NULL}};
    node *rest = compute_with(here(w), STIL_ROLE_AND, rounds, w->lanes * w->p->copies - 1);
    rest = rest && rest->type == STIL_TYPE_I64 ? OPERATE(here(w), i64_to_i32, rest) : rest;
    stil_if(w->b, (stil_var *)OPERATE_WITH(here(w), ne_i32, rest, 0));
    node *local = declare_local(w, rest, NULL);
    open_rounds(w, parts, 1);
    node *left = local_value(w, local),
         *places = ramp(w->f, w->lanes > 16 ? STIL_TYPE_I8 : STIL_TYPE_I32, w->lanes, 1);
    make_rounds(w, parts, 1,
                OPERATE(here(w), lt_i32, places, OPERATE_WITH(here(w), min_i32, left, w->lanes)));
    set_local_value(w, local, OPERATE_WITH(here(w), sub_i32, left, w->lanes));
    close_rounds(w, parts, 1, OPERATE_WITH(here(w), gt_i32, local_value(w, local), 0));
    stil_end(w->b);
    EACH_HEAD_PHI (phi, w)
        if (plan_of(w->p, phi)->carrying == CARRIES_COUNT)
            set_local_value(w, plan_of(w->p, phi)->scalar_local,
                            rounds_later(w, phi, start_of(w->f, w->p->loop, phi), rounds));
}

/* After a long round, many could be left. */
static uint32_t lanes_for_rest(const loop_plan *p)
{
    enum { FEW = 4 };
    const uint32_t all = p->lanes * p->copies, lanes = all / 8 > FEW ? all / 8 : FEW;
    uint64_t trips;
    return all <= 2 * FEW || lanes > p->lanes ||
                   (known_trips(&p->count, &trips) && trips % all < lanes)
               ? 0
               : lanes;
}

void carry_out(loop_plan *p)
{
    stil_func *f = p->f;
    widener whole = {p, f, stil_new_cursor(f), p->lanes, .origin = p->loop}, *w = &whole;
    stil_cursor_at_end(w->b, (stil_block *)block_before(f, p->loop));
    stil_at(w->b, position_of(p->loop));
    if (!is_func_ok(f))
        return;
    EACH_HEAD_PHI (phi, w)
        plan_of(p, phi)->scalar_local = declare_local(w, start_of(f, p->loop, phi), phi);
    node *rounds = count_rounds(here(w), &p->count);
    node *holds = test_assumptions(
        p, here(w),
        rounds && rounds->type == STIL_TYPE_I32 ? OPERATE(here(w), u32_to_i64, rounds) : rounds,
        p->lanes);
    if (!holds)
        return;
    stil_if(w->b, (stil_var *)holds);
    if (p->fixed_lanes) {
        make_rounds(w, (node *[MOST_PHIS][MOST_COPIES]){{NULL}}, 1, NULL);
    } else {
        add_vector_loop(w, rounds, p->lanes, p->copies);
        if (p->masks_rest)
            add_masked_loop(w, rounds);
        else if (lanes_for_rest(p))
            add_vector_loop(w, rounds, lanes_for_rest(p), 1);
    }
    stil_end(w->b);
    EACH_HEAD_PHI (phi, w) {
        node *start = local_value(w, plan_of(p, phi)->scalar_local);
        if (start)
            set_operand(f, phi, block_before(f, p->loop)->slot, start);
    }
    mark_as_done(p->loop, p->lanes);
    vec_free(heap_of(f), &w->around);
}
