/* ranges.c - one walk of a function that finds the ranges of its integers, and what its tests tell.
 *
 * Nothing is iterated.  At a loop's head, the counters get their ranges from the loop's test, and
 * most other phis get none.
 */
#include "il/analysis/numbers/ranges.h"

#include "il/analysis/cache.h"
#include "il/analysis/memory/extents.h"
#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/counters.h"
#include "il/func.h"
#include "il/types/roles.h"

static bool has_range(const node *var)
{
    return var->type >= STIL_TYPE_BOOL && var->type <= STIL_TYPE_I64;
}

static stil_interval operand_range(const knowledge *k, const node *a, uint32_t index)
{
    return index < num_operands(a) ? range_now(k, operand(k->f, a, index)) : (stil_interval){0, 0};
}

/* ---- Tests ---- */

/* NOLINTNEXTLINE(misc-no-recursion): `depth` limits it */
static void learn_truth(knowledge *k, node *cond, bool truth, int depth)
{
    enum { DEEPEST = 4 };
    const stil_func *f = k->f;
    const stil_role role = role_of(f, cond);
    learn_range(k, cond, (stil_interval){truth, truth});
    if (is_comparison(role)) {
        learn_comparison(k, truth ? role : opposite_comparison(role), operand(f, cond, 0),
                         operand(f, cond, 1));
    } else if (depth < DEEPEST &&
               (role == STIL_ROLE_NOT || role == (truth ? STIL_ROLE_AND : STIL_ROLE_OR))) {
        for (uint32_t i = 0; i < num_operands(cond); i++)
            learn_truth(k, operand(f, cond, i), truth != (role == STIL_ROLE_NOT), depth + 1);
    }
}

/* What the branch that ends `from` tells on its way to `to`. */
static void learn_edge(knowledge *k, const block *from, const block *to)
{
    const stil_func *f = k->f;
    const node *branch = falls_through(from) ? branch_of(f, from) : NULL;
    node *cond = branch ? cond_of(f, branch) : NULL;
    if (!cond)
        return;
    const node *arm = parent_of(f, &to->node);
    if (branch->kind != NODE_SWITCH) {
        learn_truth(k, cond, arm == first_entered(f, branch), 0);
    } else if (arm->cases) {
        stil_interval range = {arm->cases->at[0], arm->cases->at[0]};
        for (size_t i = 1; i < arm->cases->count; i++)
            range = hull_of(range, (stil_interval){arm->cases->at[i], arm->cases->at[i]});
        learn_range(k, cond, range);
    }
}

/* ---- Phis ---- */

/* What a value on a back edge can be, whatever it is computed from: a mask bounds it, say. */
static stil_interval range_ahead(const knowledge *k, const node *var)
{
    const stil_role role = role_of(k->f, var);
    if (var->kind == NODE_LITERAL || role < STIL_ROLE_ADD || role > STIL_ROLE_OR)
        return var->kind == NODE_LITERAL ? range_now(k, var) : full_range(var->type);
    const node *y = operand(k->f, var, 1);
    return result_range(role, var->type, full_range(var->type),
                        y->kind == NODE_LITERAL ? range_now(k, y) : full_range(y->type));
}

/* A range with its sign changed, so that a counter that falls can be taken for one that rises. */
typedef struct {
    wide low, high;
} course;

static course course_of(stil_interval range, int sign)
{
    return sign > 0 ? (course){range.low, range.high}
                    : (course){-(wide)range.high, -(wide)range.low};
}

static bool proves_ahead(const knowledge *k, int sign, const node *x, int64_t gap, const node *y)
{
    return sign > 0 ? proves_order(k, x, gap, y) : proves_order(k, y, gap, x);
}

static void learn_ahead(knowledge *k, int sign, const node *x, int64_t gap, const node *y)
{
    learn_order(k, sign > 0 ? x : y, gap, sign > 0 ? y : x);
}

/* Gives the tested counter its range, and returns how often it can advance; or -1 if it may wrap.
 */
static wide bound_counter(knowledge *k, const loop_count *c)
{
    const int sign = c->counter.step > 0 ? 1 : -1;
    const node *phi = c->counter.phi, *first = c->counter.start;
    const stil_interval from = range_now(k, first), to = range_now(k, c->bound);
    const course start = course_of(from, sign), all = course_of(full_range(phi->type), sign);
    const wide stride = stride_of(c), lead = (wide)sign * c->lead;
    if (!stride || lead < 0 || lead > stride || stride > INT32_MAX ||
        (c->test == STIL_ROLE_UNEQUAL &&
         (stride != 1 || !proves_ahead(k, sign, first, (int64_t)lead, c->bound))))
        return -1;
    /* The counter comes round only after the test has held, so it cannot pass this. */
    const int64_t gap = (int64_t)(lead - stride) + stops_at_bound(c);
    const wide reach = course_of(to, sign).high - gap,
               last = reach > start.high ? reach : start.high;
    const wide least = sign > 0 ? start.low : -(last + lead);
    if (last + lead > all.high || (is_unsigned_comparison(c->test) && (least < 0 || to.low < 0)))
        return -1;
    know_var(k, phi,
             sign > 0 ? (stil_interval){from.low, (int64_t)last}
                      : (stil_interval){(int64_t)-last, from.high});
    if (proves_ahead(k, sign, first, gap, c->bound))
        learn_ahead(k, sign, phi, gap, c->bound);
    learn_ahead(k, sign, first, 0, phi);
    return (last - start.low) / stride;
}

/* The phis have what comes from before the loop. */
static void enter_loop(knowledge *k, const node *loop)
{
    const stil_func *f = k->f;
    const block *head = loop_head(f, loop);
    const uint32_t entry = block_before(f, loop)->slot;
    loop_count c = {.tested = NULL};
    const wide rounds = read_loop_count(f, loop, &c) ? bound_counter(k, &c) : -1;
    EACH_NODE (phi, f, head->phis) {
        if (!has_range(phi) || (rounds >= 0 && phi == c.counter.phi))
            continue;
        stil_interval range = k->vars.at[ref_of(phi)].range;
        counter other;
        if (rounds >= 0 && rounds <= INT64_MAX && read_counter(f, loop, phi, &other) &&
            other.step) {
            const wide gain = rounds * other.step;
            range = range_or_full(phi->type, range.low + (gain < 0 ? gain : 0),
                                  range.high + (gain > 0 ? gain : 0));
        } else {
            for (uint32_t i = 0; i < head->num_preds; i++)
                range = i == entry ? range : hull_of(range, range_ahead(k, operand(f, phi, i)));
        }
        know_var(k, phi, range);
    }
}

static void leave_block(knowledge *k, const block *b)
{
    const stil_func *f = k->f;
    const bool goes_back =
        b->jump && number_of(&k->d->order, block_at(f, b->jump)) <= number_of(&k->d->order, b);
    EACH_NODE (phi, f, goes_back ? 0 : phis_after(f, b)) {
        if (!has_range(phi))
            continue;
        const stil_interval own = range_now(k, operand(f, phi, b->slot));
        const var_facts *so_far = &k->vars.at[ref_of(phi)];
        know_var(k, phi, so_far->root ? hull_of(so_far->range, own) : own);
    }
}

/* ---- Assignments ---- */

static stil_interval loaded_range(const stil_func *f, const node *a)
{
    const uint32_t bits = 8 * size_moved_by(f, a);
    if (!is_integer(a) || bits == 0 || bits >= width_of(a->type))
        return full_range(a->type);
    const int64_t count = INT64_C(1) << bits;
    return role_of(f, a) == STIL_ROLE_ULOAD ? (stil_interval){0, count - 1}
                                            : (stil_interval){-count / 2, count / 2 - 1};
}

static stil_interval range_of_result(const knowledge *k, const node *a)
{
    const stil_role role = role_of(k->f, a);
    if (role == STIL_ROLE_LOAD || role == STIL_ROLE_ULOAD)
        return loaded_range(k->f, a);
    if (role == STIL_ROLE_SELECT)
        return hull_of(operand_range(k, a, 1), operand_range(k, a, 2));
    if (!is_comparison(role))
        return role && role < STIL_ROLE_SAME_BITS
                   ? result_range(role, a->type, operand_range(k, a, 0), operand_range(k, a, 1))
                   : full_range(a->type);
    node *x = operand(k->f, a, 0), *y = operand(k->f, a, 1);
    return proves(k, role, x, y) ? (stil_interval){1, 1}
                                 : (stil_interval){0, !proves(k, opposite_comparison(role), x, y)};
}

static void define_result(knowledge *k, const node *a)
{
    const stil_role role = role_of(k->f, a);
    know_var(k, a, range_of_result(k, a));
    affine step;
    if (affine_step(k->f, a, &step))
        define_multiple(k, a, step.var, step.scale, step.offset);
    else if (a->kind == NODE_COPY || role == STIL_ROLE_WIDEN || role == STIL_ROLE_NARROW ||
             (role == STIL_ROLE_UWIDEN && operand_range(k, a, 0).low >= 0))
        define_multiple(k, a, operand(k->f, a, 0), 1, 0);
}

static void define_results(knowledge *k, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        if (has_range(result(k->f, a, i)))
            know_var(k, result(k->f, a, i), full_range(result(k->f, a, i)->type));
    const stil_role role = role_of(k->f, a);
    if (role < STIL_ROLE_ADD_OVERFLOW || role > STIL_ROLE_MUL_OVERFLOW)
        return;
    stil_interval range;
    const bool fits = exact_result((stil_role)(role - STIL_ROLE_ADD_OVERFLOW + STIL_ROLE_ADD),
                                   result(k->f, a, 0)->type, operand_range(k, a, 0),
                                   operand_range(k, a, 1), &range);
    know_var(k, result(k->f, a, 0), range);
    know_var(k, result(k->f, a, 1), (stil_interval){0, !fits});
}

/* What holds once the assignment has run. */
static void learn_from(knowledge *k, node *a)
{
    const stil_role role = role_of(k->f, a);
    for (uint32_t i = 0; i < 2 && (role == STIL_ROLE_MIN || role == STIL_ROLE_MAX); i++)
        learn_ahead(k, role == STIL_ROLE_MIN ? 1 : -1, a, 0, operand(k->f, a, i));
    if (role == STIL_ROLE_CHECK_BOUNDS)
        learn_comparison(k, STIL_ROLE_ULE, operand(k->f, a, 0), operand(k->f, a, 1));
    else if (role == STIL_ROLE_UREM || (role == STIL_ROLE_REM && operand_range(k, a, 0).low >= 0 &&
                                        operand_range(k, a, 1).low >= 0))
        learn_comparison(k, STIL_ROLE_ULT, a, operand(k->f, a, 1));
}

/* ---- The walk ---- */

static void study_block(knowledge *k, const block *b, range_visitor visit, void *with)
{
    const stil_func *f = k->f;
    const node *loop = loop_headed_by(f, b);
    if (loop)
        enter_loop(k, loop);
    else if (b->num_preds == 1)
        learn_edge(k, block_at(f, preds_of(b)[0]), b);
    EACH_NODE (a, f, b->node.first) {
        k->vars.at[ref_of(a)].order = k->now.order;
        if (has_range(a))
            define_result(k, a);
        else if (!a->type)
            define_results(k, a);
        if (visit)
            visit(k, a, with);
        k->now.order++;
        if (!a->erased)
            learn_from(k, a);
    }
    node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    if (visit && branch && branch->arity)
        visit(k, branch, with);
    leave_block(k, b);
}

bool study_ranges(stil_func *f, knowledge *k, range_visitor visit, void *with)
{
    k->f = f;
    k->d = dominators_of(f);
    if (!k->d || !vec_resize(heap_of(f), &k->vars, f->next_ref))
        return false;
    for (size_t i = 0; i < f->symbol.type->num_params; i++)
        if (has_range(param_at(f, i)))
            know_var(k, param_at(f, i), full_range(param_at(f, i)->type));
    for (uint32_t rank = 0; rank < num_blocks(k->d) && !heap_exhausted(heap_of(f)); rank++) {
        k->now = (point){rank, 0};
        study_block(k, numbered_block(k->d, k->d->by_rank.at[rank]), visit, with);
    }
    return !heap_exhausted(heap_of(f));
}

void free_knowledge(heap *h, knowledge *k)
{
    vec_free(h, &k->vars);
    vec_free(h, &k->facts);
}

static bool compute(stil_func *f, void *k)
{
    return study_ranges(f, k, NULL, NULL);
}

static void release(heap *h, void *k)
{
    free_knowledge(h, k);
}

knowledge *ranges_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_RANGES, sizeof(knowledge), compute, release});
}

bool look_at(knowledge *k, const node *n)
{
    const block *b = n->kind == NODE_BLOCK ? (const block *)n : block_or_null(k->f, n->parent);
    if (!b || !is_ordered(&k->d->order, b) || ref_of(n) >= k->vars.count)
        return false;
    k->now = (point){k->d->ranges.at[number_of(&k->d->order, b)].rank,
                     n->kind == NODE_BLOCK ? UINT32_MAX : k->vars.at[ref_of(n)].order};
    return true;
}
