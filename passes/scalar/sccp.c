/* sccp.c - sparse conditional constant propagation, after Wegman and Zadeck.
 *
 * A var is *unknown* until its definition is found to run.  It is then taken to be one literal,
 * until it proves to be *varying*.  A phi merges one operand at a time, so a wide join costs no
 * more than its edges.
 *
 * A block is visited only after those that dominate it, so its operands are never unknown.  Code
 * therefore needs another visit only when a var that was taken for a constant proves to vary.  Few
 * vars are ever taken for constants, so instead of lists of all uses, each such var keeps a list of
 * the code that has relied on its value.
 */
#include <string.h>

#include "builders/ssa/redundant_phis.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/evaluation/fold.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/tree.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

enum { UNKNOWN = 0, VARYING = 1 }; /* any other value is the ref of a literal, plus one */

/* The state of a block, in the same table. */
enum { RUNS = 1, JUMPS = 2, ALL_PHIS_VARY = 4 };

typedef struct {
    uint32_t value;
    uint32_t first_reliance;
} var_state;

/* An assignment, a phi, or the block that makes a test. */
typedef struct {
    ref user;
    uint32_t next; /* counted from 1 */
} reliance;

typedef struct {
    stil_func *f;
    heap *heap;
    var_state *states; /* by ref */
    VEC(reliance) reliances;
    ref_vec blocks, fallen; /* to visit, and vars that have proved to vary */
    ref_vec guessed;        /* assignments and phis that were constant at some time */
    bool guessed_test;
    VEC(node *) args;
} solver;

static inline uint32_t value_in(const solver *s, ref *slot)
{
    const node *var = var_in(s->f, slot);
    return var->kind == NODE_LITERAL ? *slot + 1 : s->states[*slot].value;
}

static node *literal_of(const solver *s, uint32_t value)
{
    return value > VARYING ? node_at(s->f, value - 1) : NULL;
}

static void rely_on(solver *s, ref var, const node *user)
{
    if (node_at(s->f, var)->kind != NODE_LITERAL &&
        vec_push(s->heap, &s->reliances, (reliance){ref_of(user), s->states[var].first_reliance}))
        s->states[var].first_reliance = s->reliances.count;
}

static inline void make_varying(solver *s, ref var)
{
    if (s->states[var].value > VARYING)
        vec_push(s->heap, &s->fallen, var);
    s->states[var].value = VARYING;
}

static inline void make_results_varying(solver *s, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        make_varying(s, ref_of(result(s->f, a, i)));
}

static void reach(solver *s, const block *b)
{
    if (!(s->states[ref_of(b)].value & RUNS))
        vec_push(s->heap, &s->blocks, ref_of(b));
    s->states[ref_of(b)].value |= RUNS;
}

/* ---- Assignments ---- */

static node *fold_cons(const solver *s, const node *a)
{
    const stil_type *type = type_of(s->f, a);
    char *bytes = heap_zeroed(s->heap, type->size, 1);
    for (uint32_t i = 0; bytes && i < num_operands(a); i++) {
        const stil_type *element = stil_type_element(type, i);
        memcpy(bytes + stil_type_element_offset(type, i), literal_bytes(element, s->args.at[i]),
               element->size);
    }
    node *made = bytes ? literal(s->f, type, bytes) : NULL;
    heap_free(s->heap, bytes);
    return made;
}

static bool fold(const solver *s, const node *a, node **results)
{
    if (a->kind == NODE_OP)
        return fold_op(s->f, a, s->args.at, results);
    if (a->kind == NODE_CONS) {
        results[0] = fold_cons(s, a);
    } else if (a->kind == NODE_ELEMENT) {
        const stil_type *whole = type_of(s->f, s->args.at[0]);
        const char *bytes = literal_bytes(whole, s->args.at[0]);
        results[0] = literal(s->f, type_of(s->f, a),
                             bytes + stil_type_element_offset(whole, a->operands[1]));
    } else {
        results[0] = s->args.at[0];
    }
    return results[0];
}

static bool try_folding(solver *s, const node *a)
{
    node *results[STIL_FIELDS_MAX] = {NULL};
    s->args.count = 0;
    EACH_SLOT (slot, a)
        if (!vec_push(s->heap, &s->args, literal_of(s, value_in(s, slot))))
            return false;
    if (!num_results(a) || !fold(s, a, results) || !vec_push(s->heap, &s->guessed, ref_of(a)))
        return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        s->states[ref_of(result(s->f, a, i))].value = ref_of(results[i]) + 1;
    EACH_SLOT (slot, a)
        rely_on(s, *slot, a);
    return true;
}

static inline bool has_constant_operands(const solver *s, const node *a)
{
    EACH_SLOT (slot, a)
        if (value_in(s, slot) <= VARYING)
            return false;
    return true;
}

static inline void evaluate(solver *s, const node *a)
{
    if (a->kind > NODE_ELEMENT || !has_constant_operands(s, a) || !try_folding(s, a))
        make_results_varying(s, a);
}

/* ---- Control ---- */

static inline void meet(solver *s, const node *phi, ref *slot)
{
    uint32_t *own = &s->states[ref_of(phi)].value;
    if (*own == VARYING)
        return;
    uint32_t value = value_in(s, slot);
    if (value <= VARYING || (*own != UNKNOWN && *own != value)) {
        make_varying(s, ref_of(phi));
        return;
    }
    if (*own == UNKNOWN)
        vec_push(s->heap, &s->guessed, ref_of(phi));
    *own = value;
    rely_on(s, *slot, phi);
}

static void take_jump(solver *s, const block *b)
{
    if (s->states[ref_of(b)].value & JUMPS)
        return;
    s->states[ref_of(b)].value |= JUMPS;
    const block *to = block_at(s->f, b->jump);
    if (s->states[b->jump].value & ALL_PHIS_VARY)
        return;
    bool all_vary = true;
    EACH_NODE (phi, s->f, to->phis) {
        meet(s, phi, &operands_of(phi)[b->slot]);
        all_vary &= s->states[ref_of(phi)].value == VARYING;
    }
    s->states[b->jump].value |= all_vary ? ALL_PHIS_VARY : 0;
    reach(s, to);
}

static void take_branch(solver *s, const block *b, const node *stmt)
{
    const stil_func *f = s->f;
    const node *known = stmt->arity ? literal_of(s, value_in(s, operands_of(stmt))) : NULL;
    if (known) {
        s->guessed_test = true;
        rely_on(s, stmt->operands[0], &b->node);
    }
    if (stmt->kind == NODE_WHILE) {
        if (!known || known->bits)
            reach(s, first_block(f, last_arm(f, stmt)));
        if (b->jump && (!known || !known->bits))
            take_jump(s, b);
    } else if (known) {
        reach(s, first_block(f, selected_arm(f, stmt, known)));
    } else {
        EACH_NODE (arm, f, stmt->first)
            reach(s, first_block(f, arm));
    }
}

static void visit_block(solver *s, const block *b)
{
    prefetch_pages_on(b, AHEAD);
    EACH_NODE (a, s->f, b->node.first)
        evaluate(s, a);
    const node *branch = falls_through(b) ? branch_of(s->f, b) : NULL;
    if (branch)
        take_branch(s, b, branch);
    else if (b->jump)
        take_jump(s, b);
}

static void spread_fall(solver *s, ref var)
{
    for (uint32_t i = s->states[var].first_reliance; i; i = s->reliances.at[i - 1].next) {
        const node *user = node_at(s->f, s->reliances.at[i - 1].user);
        if (user->kind == NODE_BLOCK)
            take_branch(s, (const block *)user, branch_of(s->f, (const block *)user));
        else
            make_results_varying(s, user);
    }
}

static void solve(solver *s)
{
    const stil_func *f = s->f;
    for (uint32_t i = 0; i < f->symbol.type->num_params; i++)
        s->states[ref_of(param_at(f, i))].value = VARYING;
    reach(s, first_block(f, node_at(f, f->body)));
    while (s->blocks.count > 0 || s->fallen.count > 0) {
        if (s->fallen.count > 0)
            spread_fall(s, vec_pop(&s->fallen));
        else
            visit_block(s, block_at(f, vec_pop(&s->blocks)));
    }
}

/* ---- Rewriting ---- */

/* An assignment's results are all constant, or none is. */
static bool replace_if_constant(const solver *s, node *a)
{
    if (s->states[ref_of(result(s->f, a, 0))].value == VARYING)
        return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        replace_result(s->f, a, i, literal_of(s, s->states[ref_of(result(s->f, a, i))].value));
    /* It has been run on its operands, so it does not trap on them. */
    erase_assign(s->f, a);
    return true;
}

static bool rewrite(solver *s)
{
    stil_func *f = s->f;
    bool changed = false, reshaped = false;
    for (uint32_t i = 0; i < s->guessed.count; i++)
        changed |= replace_if_constant(s, node_at(f, s->guessed.at[i]));
    if (s->guessed_test)
        list_compounds(f, &s->blocks);
    for (uint32_t i = 0; i < s->blocks.count; i++)
        reshaped |= fold_branch(f, node_at(f, s->blocks.at[i]));
    if (reshaped) {
        remove_all_redundant_phis(f);
        merge_all_blocks(f);
    }
    return changed || reshaped;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    solver s = {f, heap_of(f), .states = heap_zeroed(heap_of(f), f->next_ref, sizeof(var_state))};
    if (s.states)
        solve(&s);
    bool changed = !heap_exhausted(s.heap) && rewrite(&s);
    heap_free(s.heap, s.states);
    vec_free(s.heap, &s.reliances);
    vec_free(s.heap, &s.blocks);
    vec_free(s.heap, &s.fallen);
    vec_free(s.heap, &s.guessed);
    vec_free(s.heap, &s.args);
    return changed;
}

const stil_pass sccp_pass = {.name = "sccp",
                             .summary = "fold constants, and remove the arms that they rule out",
                             .invalidates = CHANGES_SHAPE,
                             .run_func = run,
                             .concurrent = true};
