/* prune_checks.c - removes the tests and checks that ranges decide, and cheapens what they allow.
 */
#include "builders/ssa/redundant_phis.h"
#include "il/analysis/numbers/affine.h"
#include "il/analysis/numbers/ranges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

typedef struct {
    ref_vec decided; /* statements whose tests are now literals */
    bool changed;
} pruner;

/* The literal that a var must equal now, or NULL. */
static node *known_value(const knowledge *k, const node *var)
{
    if (var->type > STIL_TYPE_I64 || var->kind == NODE_LITERAL)
        return NULL;
    const stil_interval range = range_now(k, var);
    const uint64_t bits = var->type == STIL_TYPE_I32 ? (uint32_t)range.low : (uint64_t)range.low;
    return range.low == range.high ? small_literal(k->f, var->type, bits) : NULL;
}

static bool is_positive(const knowledge *k, const node *var)
{
    return range_now(k, var).low > 0;
}

/* The operand that the result must equal, or NULL. */
static node *same_operand(const knowledge *k, const node *a)
{
    const stil_role role = role_of(k->f, a);
    if (num_operands(a) < 2)
        return NULL;
    node *x = operand(k->f, a, 0), *y = operand(k->f, a, 1);
    if (role == STIL_ROLE_SELECT) {
        const node *known = known_value(k, x);
        return known ? operand(k->f, a, known->bits ? 1 : 2) : NULL;
    }
    if (role == STIL_ROLE_MIN || role == STIL_ROLE_MAX) {
        if (proves_order(k, y, 0, x))
            return role == STIL_ROLE_MIN ? y : x;
        return !proves_order(k, x, 0, y) ? NULL : role == STIL_ROLE_MIN ? x : y;
    }
    const bool masks = role == STIL_ROLE_AND && is_integer(a) && y->kind == NODE_LITERAL &&
                       integer_in(y) > 0 && !(y->bits & (y->bits + 1));
    const bool reduces = role == STIL_ROLE_REM || role == STIL_ROLE_UREM;
    return (masks || reduces) && range_now(k, x).low >= 0 && proves_order(k, x, reduces, y) ? x
                                                                                            : NULL;
}

/* Unsigned division is the cheaper, and has one trap less. */
static bool drop_sign(const knowledge *k, node *a)
{
    const stil_role role = role_of(k->f, a);
    if (role != STIL_ROLE_DIV && role != STIL_ROLE_REM)
        return false;
    const int opcode = op_in_role(k->f->symbol.module,
                                  role == STIL_ROLE_DIV ? STIL_ROLE_UDIV : STIL_ROLE_UREM, a->type);
    if (opcode < 0 || range_now(k, operand(k->f, a, 0)).low < 0 ||
        range_now(k, operand(k->f, a, 1)).low < 0)
        return false;
    a->op = (uint16_t)opcode;
    return true;
}

static bool drop_overflow(const knowledge *k, const node *a)
{
    node *flag = result(k->f, a, 1),
         *known = flag->retired || !flag->uses ? NULL : known_value(k, flag);
    if (known)
        replace_result(k->f, a, 1, known);
    return known;
}

static bool prune_operation(const knowledge *k, node *a)
{
    const stil_func *f = k->f;
    const stil_role role = role_of(f, a);
    if (role >= STIL_ROLE_ADD_OVERFLOW && role <= STIL_ROLE_MUL_OVERFLOW)
        return drop_overflow(k, a);
    if (role == STIL_ROLE_CHECK_BOUNDS) {
        if (!proves(k, STIL_ROLE_ULE, operand(f, a, 0), operand(f, a, 1)))
            return false;
    } else {
        const bool divides = role >= STIL_ROLE_DIV && role <= STIL_ROLE_UREM;
        const bool can_go = role <= STIL_ROLE_SELECT && !a->retired &&
                            !type_of(f, a)->is_unsettled &&
                            (!divides || is_positive(k, operand(f, a, 1)));
        node *value = can_go ? known_value(k, a) : NULL;
        if (!value && !(can_go && (value = same_operand(k, a))))
            return drop_sign(k, a);
        replace_result(f, a, 0, value);
    }
    erase_assign(f, a);
    return true;
}

static void visit(knowledge *k, node *n, void *with)
{
    pruner *p = with;
    node *known = is_compound(n) ? known_value(k, cond_of(k->f, n)) : NULL;
    if (known)
        set_cond(k->f, n, known);
    if (is_compound(n) && cond_of(k->f, n)->kind == NODE_LITERAL)
        vec_push(heap_of(k->f), &p->decided, ref_of(n));
    else if (role_of(k->f, n))
        p->changed |= prune_operation(k, n);
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    knowledge k = {0};
    pruner p = {.changed = false};
    study_ranges(f, &k, visit, &p);
    free_knowledge(h, &k);
    for (uint32_t i = 0; i < p.decided.count && !heap_exhausted(h); i++)
        fold_branch(f, node_at(f, p.decided.at[i]));
    if (p.decided.count && !heap_exhausted(h)) {
        remove_all_redundant_phis(f);
        merge_all_blocks(f);
    }
    p.changed |= p.decided.count > 0;
    vec_free(h, &p.decided);
    return p.changed;
}

const stil_pass prune_checks_pass = {.name = "prune-checks",
                                     .summary = "remove the tests and checks that ranges decide",
                                     .invalidates = CHANGES_SHAPE,
                                     .run_func = run,
                                     .concurrent = true};
