/* nesting.c - decides which values can be computed at their use, as parts of an expression.
 *
 * A walk forward over each block measures the expressions, to keep them small.  A walk back then
 * rejects each read that would move past a write.
 */
#include "il/analysis/nesting.h"

#include "il/analysis/cache.h"
#include "il/analysis/effects.h"
#include "il/handle.h"
#include "il/notes.h"
#include "il/tree.h"

/* Operations in an expression.  A name says more than a long expression does. */
enum { LARGEST = 8, LARGEST_NAMED = 3 };

typedef struct {
    stil_func *f;
    bool loads_are_safe;
    nesting *all;
    uint32_t *next_write; /* by the ref of a local; at 0, that of memory */
} nester;

static bool can_move(const nester *n, const node *a)
{
    stil_traits effects = effects_of(n->f, a);
    const stil_clause *clauses = a->kind == NODE_OP ? op_of(n->f, a)->clauses : NULL;
    if (n->loads_are_safe && clauses && !stil_find_clause(clauses, STIL_CLAUSE_TRAP_IF) &&
        stil_find_clause(clauses, STIL_CLAUSE_ACCESS))
        effects &= ~(stil_traits)STIL_MAY_TRAP;
    return a->type && !a->retired && a->uses == 1 &&
           !(effects & (STIL_WRITES | STIL_MAY_TRAP | STIL_PINNED));
}

/* Gives a size to each assignment that might nest. */
static void measure(const nester *n, const block *b, uint32_t *place)
{
    EACH_NODE (a, n->f, b->node.first) {
        size_t size = 1;
        for (uint32_t i = 0; i < num_operands(a); i++) {
            const node *var = operand(n->f, a, i);
            size += is_assign(var) && var->parent == a->parent ? n->all[ref_of(var)].size : 0;
        }
        bool fits = size <= (name_of(a) ? LARGEST_NAMED : LARGEST) && can_move(n, a);
        n->all[ref_of(a)] = (nesting){++*place, fits ? (uint8_t)size : 0, false};
    }
    n->all[ref_of(b)].place = ++*place;
}

/* Marks an operand that the block computes as wanted at `place`; its turn decides. */
static void want(const nester *n, const block *b, const node *var, uint32_t place)
{
    nesting *own = var ? &n->all[ref_of(var)] : NULL; /* a phi's operand may still be empty */
    if (own && is_assign(var) && var->parent == ref_of(b) && own->size)
        *own = (nesting){place, own->size, true};
}

static void want_operands(const nester *n, const block *b, const node *user, uint32_t place)
{
    /* A callee is tested before it is called. */
    for (uint32_t i = user && user->kind == NODE_CALL_INDIRECT; user && i < num_operands(user); i++)
        want(n, b, operand(n->f, user, i), place);
}

static void decide(const nester *n, const block *b)
{
    const stil_func *f = n->f;
    uint32_t place = n->all[ref_of(b)].place;
    /* Several results may be written one by one, through pointers, where a read could see them. */
    uint32_t too_late = num_operands(&b->node) > 1 ? place : 0;
    want_operands(n, b, &b->node, place);
    want_operands(n, b, branch_of(f, b), place);
    EACH_NODE (phi, f, phis_after(f, b))
        want(n, b, operand(f, phi, b->slot), place);
    for (node *a = list_last(f, b->node.first); a; a = prev_of(f, a)) {
        nesting *own = &n->all[ref_of(a)];
        stil_traits effects = effects_of(f, a);
        uint32_t *write = &n->next_write[has_local(a) ? a->operands[1] : 0];
        place--;
        if (own->nests && (effects & STIL_READS) &&
            ((*write > place && *write < own->place) || own->place == too_late))
            *own = (nesting){place, 0, false};
        if (effects & STIL_WRITES)
            *write = place;
        want_operands(n, b, a, own->place);
    }
}

nesting *find_nesting(stil_func *f, bool loads_are_safe)
{
    heap *h = heap_of(f);
    find_effects(f->symbol.module);
    nester n = {f, loads_are_safe, heap_zeroed(h, f->next_ref, sizeof *n.all),
                heap_zeroed(h, f->locals ? f->next_ref : 1, sizeof *n.next_write)};
    uint32_t place = 0;
    EACH_BLOCK (b, f) {
        if (n.all && n.next_write) {
            measure(&n, b, &place);
            decide(&n, b);
        }
    }
    heap_free(h, n.next_write);
    return n.all;
}

typedef struct {
    nesting *all;
    ref end;
} cached_nesting;

static bool compute(stil_func *f, void *result)
{
    *(cached_nesting *)result = (cached_nesting){find_nesting(f, false), f->next_ref};
    return !heap_exhausted(heap_of(f));
}

static void release(heap *h, void *result)
{
    heap_free(h, ((cached_nesting *)result)->all);
}

bool stil_may_nest(const stil_var *var)
{
    const cached_nesting *known =
        analysis_of(stil_func_of(var), &(analysis){STIL_NESTING, sizeof *known, compute, release});
    ref r = known ? ref_of(var_node(var)) : 0;
    return known && r < known->end && known->all[r].nests;
}
