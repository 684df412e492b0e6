/* reductions.c - sums, extremes and their kin.  Over a comprehension, they make no sequence. */
#include "compiler.h"

typedef struct {
    const char *spelling, *op;
    double identity;
    enum { TRUTHS, NUMBERS, REALS } takes;
} reduction;

static const reduction reductions[] = {
    {"all", "and", 1, TRUTHS},         {"exists", "or", 0, TRUTHS},
    {"sum", "add", 0, NUMBERS},        {"product", "mul", 1, NUMBERS},
    {"min", "min", INFINITY, NUMBERS}, {"max", "max", -INFINITY, NUMBERS},
    {"mean", "add", 0, REALS},         {0}};

static const reduction *find_reduction(const name *n)
{
    const reduction *r = reductions;
    while (r->spelling && strcmp(r->spelling, n->text) != 0)
        r++;
    return r->spelling ? r : NULL;
}

bool is_reduction(const name *n)
{
    return find_reduction(n);
}

static stil_var *identity_of(compiler *c, const reduction *r, type t)
{
    if (t.kind == BOOL)
        return stil_bool(c->b, r->identity != 0);
    if (t.kind != INT || isfinite(r->identity))
        return number_of_type(c->b, il_type(c, t), r->identity);
    return c->integer == STIL_I32 ? stil_i32(c->b, r->identity > 0 ? INT32_MAX : INT32_MIN)
                                  : stil_i64(c->b, r->identity > 0 ? INT64_MAX : INT64_MIN);
}

value reduce(compiler *c, const node *call)
{
    const reduction *r = find_reduction(call->parts[0]->name);
    const node *over = call->parts[1],
               *iterator = over->kind == EXPR_COMPREHENSION ? over->parts[1] : NULL;
    const iteration plan = plan_iteration(c, iterator ? iterator->parts[0] : over);

    /* Which type the items have shows only within the loop, so each gets a total.  stil makes
     * nothing of those that are not read. */
    const type types[] = {bool_type, int_type, real_type};
    stil_local *totals[3];
    for (int i = 0; i < 3; i++)
        totals[i] = stil_declare(c->b, r->spelling, identity_of(c, r, types[i]));

    value item = begin_iteration(c, &plan);
    item.position = over->position;
    if (iterator) {
        declare(c, iterator, item, "the variable of a loop");
        item = expression(c, over->parts[0]);
    }
    const int chosen = r->takes == TRUTHS                             ? 0
                       : r->takes == NUMBERS && item.type.kind == INT ? 1
                                                                      : 2;
    stil_var *next = convert(c, item, types[chosen]).var, *total = stil_get(c->b, totals[chosen]);
    stil_set(c->b, totals[chosen],
             isinf(r->identity) ? extreme(c, r->op, total, next) : APPLY(c->b, r->op, total, next));
    end_iteration(c);

    total = stil_get(c->b, totals[chosen]);
    if (r->takes == REALS)
        total = APPLY(c->b, "div", total, cast(c->b, plan.count, c->real));
    return make_value(c, types[chosen], total);
}
