/* subscripts.c - multiplies an address out, and takes the terms that vary for subscripts. */
#include "passes/loops/subscripts.h"

#include <stdlib.h>
#include <string.h>

#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/counters.h"

#define LARGEST_STRIDE (INT64_C(1) << 40)

typedef struct {
    term at[MOST_TERMS];
    size_t count;
} sum;

typedef struct {
    knowledge *k;
    const node *loop;
    int budget;
} reader;

/* ---- Sums of terms ---- */

static size_t num_factors(const term *t)
{
    size_t count = 0;
    while (count < MOST_FACTORS && t->factors[count])
        count++;
    return count;
}

static bool have_same_factors(const term *a, const term *b)
{
    return memcmp(a->factors, b->factors, sizeof a->factors) == 0;
}

static bool add_factor(term *t, ref factor)
{
    size_t i = num_factors(t);
    if (i == MOST_FACTORS)
        return false;
    for (; i > 0 && t->factors[i - 1] < factor; i--)
        t->factors[i] = t->factors[i - 1];
    t->factors[i] = factor;
    return true;
}

static bool add_term(sum *s, term t)
{
    size_t i = 0;
    while (i < s->count && !(s->at[i].varying == t.varying && have_same_factors(&s->at[i], &t)))
        i++;
    if (i == MOST_TERMS || t.times > LARGEST_STRIDE || t.times < -LARGEST_STRIDE)
        return false;
    t.times += i < s->count ? s->at[i].times : 0;
    s->count += i == s->count;
    s->at[i] = t;
    if (!t.times)
        s->at[i] = s->at[--s->count];
    return true;
}

static bool multiply(term *t, const term *by)
{
    if ((t->varying && by->varying) || __builtin_mul_overflow(t->times, by->times, &t->times))
        return false;
    t->varying |= by->varying;
    for (size_t i = 0; i < num_factors(by); i++)
        if (!add_factor(t, by->factors[i]))
            return false;
    return true;
}

/* ---- Multiplying out ---- */

/* Whether an operation means what it would among whole numbers, as far as an address can tell. */
static bool can_open(const reader *r, const node *var, stil_role role)
{
    const stil_func *f = r->k->f;
    if (role == STIL_ROLE_WIDEN || role == STIL_ROLE_UWIDEN)
        return role == STIL_ROLE_WIDEN || range_now(r->k, operand(f, var, 0)).low >= 0;
    /* A sum from outside may be the length of a row, which has to stay one factor. */
    if (role != STIL_ROLE_MUL && role != STIL_ROLE_SHL &&
        ((role != STIL_ROLE_ADD && role != STIL_ROLE_SUB) || is_invariant(f, var, r->loop)))
        return false;
    stil_interval by = range_now(r->k, operand(f, var, 1)), whole;
    if (role == STIL_ROLE_SHL &&
        (operand(f, var, 1)->kind != NODE_LITERAL || by.low < 0 || by.low > 30))
        return false;
    if (role == STIL_ROLE_SHL)
        by.low = by.high = INT64_C(1) << by.low;
    return var->type == STIL_TYPE_I64 ||
           exact_result(role == STIL_ROLE_SHL ? STIL_ROLE_MUL : role, var->type,
                        range_now(r->k, operand(f, var, 0)), by, &whole);
}

/* Adds `by` times the var to a sum. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static bool expand(reader *r, const node *var, term by, sum *s)
{
    const stil_func *f = r->k->f;
    const stil_role role = role_of(f, var);
    if (--r->budget < 0)
        return false;
    if (!can_open(r, var, role)) {
        const term leaf = var->kind == NODE_LITERAL       ? (term){.times = integer_in(var)}
                          : is_invariant(f, var, r->loop) ? (term){1, 0, {ref_of(var)}}
                                                          : (term){1, ref_of(var), {0}};
        return multiply(&by, &leaf) && add_term(s, by);
    }
    const node *x = operand(f, var, 0), *y = num_operands(var) > 1 ? operand(f, var, 1) : NULL;
    if (!y || role == STIL_ROLE_SHL)
        return (!y || multiply(&by, &(term){.times = INT64_C(1) << y->bits})) &&
               expand(r, x, by, s);
    if (role != STIL_ROLE_MUL)
        return expand(r, x, by, s) &&
               (role == STIL_ROLE_ADD || multiply(&by, &(term){.times = -1})) &&
               expand(r, y, by, s);
    sum first = {.count = 0};
    bool ok = expand(r, x, by, &first);
    for (size_t i = 0; ok && i < first.count; i++)
        ok = expand(r, y, first.at[i], s);
    return ok;
}

static bool expand_address(reader *r, const memory_access *x, sum *s, const node **pointer)
{
    const stil_func *f = r->k->f;
    bool ok = add_term(s, (term){.times = x->offset}) &&
              (!x->index || expand(r, node_at(f, x->index), (term){.times = x->scale}, s));
    for (*pointer = node_or_null(f, x->base);
         ok && *pointer && role_of(f, *pointer) == STIL_ROLE_ADD_PTR;
         *pointer = operand(f, *pointer, 0))
        ok = expand(r, operand(f, *pointer, 1), (term){.times = 1}, s);
    if (*pointer && x->kind == IN_DATA && role_of(f, *pointer) == STIL_ROLE_ADDRESS_OF)
        *pointer = NULL;
    return ok && (!*pointer || is_invariant(f, *pointer, r->loop));
}

/* ---- Subscripts ---- */

static int compare_terms(const void *first, const void *second)
{
    const term *a = first, *b = second;
    const int64_t keys[][2] = {
        {!a->varying, !b->varying},     {(int64_t)num_factors(a), (int64_t)num_factors(b)},
        {a->factors[0], b->factors[0]}, {a->factors[1], b->factors[1]},
        {a->factors[2], b->factors[2]}, {llabs(a->times), llabs(b->times)}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool keeps_within(const knowledge *k, const term *own, const term *row)
{
    const node *subscript = node_at(k->f, own->varying);
    const stil_interval range = range_now(k, subscript);
    if (own->times < 0 || range.low < 0)
        return false;
    if (have_same_factors(own, row))
        return ((wide)range.high + 1) * own->times <= llabs(row->times);
    for (size_t i = 0; i < num_factors(row) && own->times <= llabs(row->times); i++) {
        term longer = *own;
        if (add_factor(&longer, row->factors[i]) && have_same_factors(&longer, row) &&
            proves_order(k, subscript, 1, node_at(k->f, row->factors[i])))
            return true;
    }
    return false;
}

bool read_subscripts(knowledge *k, const node *loop, const memory_access *x, subscripts *found)
{
    enum { MOST_STEPS = 100 };
    reader r = {k, loop, MOST_STEPS};
    sum s = {.count = 0};
    *found = (subscripts){.pointer = NULL};
    if (!x->size || k->f->symbol.module->pointer_bits != 64 ||
        !look_at(k, node_at(k->f, x->assign)) || !expand_address(&r, x, &s, &found->pointer))
        return false;
    qsort(s.at, s.count, sizeof *s.at, compare_terms);
    for (const term *t = s.at; t < s.at + s.count; t++) {
        if (t->varying || t->factors[0])
            found->terms[found->num_terms++] = *t;
        else
            found->offset = t->times;
        found->num_subscripts += t->varying != 0;
    }
    for (size_t i = 1; i < found->num_subscripts; i++)
        if (!keeps_within(k, &found->terms[i - 1], &found->terms[i]))
            return false;
    return !found->num_subscripts || !found->terms[0].factors[0];
}

bool have_same_strides(const subscripts *a, const subscripts *b)
{
    bool same = a->pointer == b->pointer && a->num_terms == b->num_terms &&
                a->num_subscripts == b->num_subscripts;
    for (size_t i = 0; same && i < a->num_terms; i++)
        same =
            a->terms[i].times == b->terms[i].times && have_same_factors(&a->terms[i], &b->terms[i]);
    return same;
}
