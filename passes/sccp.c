/* sccp.c - sparse conditional constant propagation, after Wegman and Zadeck.
 *
 * A var is unknown until the code that defines it is found to run, then one literal, and then
 * varying.  A phi takes in one operand at a time, so a wide join costs no more than its edges.
 */
#include <string.h>

#include "il/analysis/users.h"
#include "passes/passes.h"

enum { UNKNOWN = 0, VARYING = 1 }; /* any other value is the ref of a literal, plus one */
enum { RUNS = 1, JUMPS = 2 };      /* the state of a block, in the same table */

typedef struct {
    stil_func *f;
    heap *heap;
    const user_lists *users;
    uint32_t *values;     /* by ref */
    ref_vec blocks, vars; /* those that have news */
    VEC(node *) args;
} solver;

static uint32_t value_of(const solver *s, const node *var)
{
    if (var->kind == NODE_LITERAL)
        return ref_of(var) + 1;
    return var->kind == NODE_PARAM ? VARYING : s->values[ref_of(var)];
}

static node *literal_of(const solver *s, uint32_t value)
{
    return value > VARYING ? node_at(s->f, value - 1) : NULL;
}

static void meet(solver *s, const node *var, uint32_t value)
{
    uint32_t *own = &s->values[ref_of(var)];
    if (value == UNKNOWN || *own == value || *own == VARYING)
        return;
    *own = *own == UNKNOWN ? value : VARYING;
    vec_push(s->heap, &s->vars, ref_of(var));
}

static void reach(solver *s, const block *b)
{
    if (!(s->values[ref_of(b)] & RUNS))
        vec_push(s->heap, &s->blocks, ref_of(b));
    s->values[ref_of(b)] |= RUNS;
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

/* Gathers the operands as literals.  Returns UNKNOWN or VARYING if one of them is. */
static uint32_t gather(solver *s, const node *a)
{
    s->args.count = 0;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        uint32_t value = value_of(s, operand(s->f, a, i));
        if (value <= VARYING || !vec_push(s->heap, &s->args, literal_of(s, value)))
            return value == UNKNOWN ? UNKNOWN : VARYING;
    }
    return VARYING + 1;
}

static void evaluate(solver *s, const node *a)
{
    uint32_t count = num_results(a);
    if (count == 0 || (count == 1 && s->values[ref_of(a)] == VARYING))
        return;
    node *results[STIL_FIELDS_MAX] = {NULL};
    uint32_t state = a->kind <= NODE_ELEMENT ? gather(s, a) : VARYING;
    if (state == UNKNOWN)
        return;
    bool folded = state != VARYING && fold(s, a, results);
    for (uint32_t i = 0; i < count; i++)
        meet(s, result(s->f, a, i), folded ? value_of(s, results[i]) : VARYING);
}

/* ---- Control ---- */

static void take_jump(solver *s, const block *b)
{
    if (s->values[ref_of(b)] & JUMPS)
        return;
    s->values[ref_of(b)] |= JUMPS;
    const block *to = block_at(s->f, b->jump);
    EACH_NODE (phi, s->f, to->phis)
        meet(s, phi, value_of(s, operand(s->f, phi, b->slot)));
    reach(s, to);
}

static void take_branch(solver *s, const block *b, const node *stmt)
{
    const stil_func *f = s->f;
    uint32_t value = stmt->arity ? value_of(s, cond_of(f, stmt)) : VARYING;
    const node *known = literal_of(s, value);
    if (value == UNKNOWN)
        return;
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
    EACH_NODE (a, s->f, b->node.first)
        evaluate(s, a);
    const node *branch = falls_through(b) ? branch_of(s->f, b) : NULL;
    if (branch)
        take_branch(s, b, branch);
    else if (b->jump)
        take_jump(s, b);
}

static void visit_uses(solver *s, const node *var)
{
    for (use_range uses = uses_of(s->users, var); uses.at != uses.end; uses.at++) {
        const node *user = node_at(s->f, uses.at->user);
        const block *b = block_of_use(s->f, *uses.at);
        uint32_t state = s->values[ref_of(b)];
        if (user->kind == NODE_PHI && (state & JUMPS))
            meet(s, user, value_of(s, var));
        else if (is_assign(user) && user->kind != NODE_PHI && (state & RUNS))
            evaluate(s, user);
        else if (is_compound(user) && (state & RUNS))
            take_branch(s, b, user);
    }
}

/* ---- Rewriting ---- */

static bool replace_constants(const solver *s, ref list)
{
    bool changed = false;
    EACH_NODE (a, s->f, list) {
        uint32_t constants = 0;
        for (uint32_t i = 0; i < num_results(a); i++) {
            node *known = literal_of(s, s->values[ref_of(result(s->f, a, i))]);
            if (known)
                replace_result(s->f, a, i, known);
            constants += known != NULL;
        }
        /* It has been run on its operands, so it does not trap on them. */
        if (constants && constants == num_results(a))
            erase_assign(s->f, a);
        changed |= constants > 0;
    }
    return changed;
}

static bool rewrite(solver *s)
{
    stil_func *f = s->f;
    bool changed = false, reshaped = false;
    EACH_BLOCK (b, f) {
        changed |= replace_constants(s, b->phis);
        changed |= replace_constants(s, b->node.first);
    }
    list_compounds(f, false, &s->blocks);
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
    solver s = {f, heap_of(f), users_of(f),
                .values = heap_zeroed(heap_of(f), f->next_ref, sizeof(uint32_t))};
    if (s.users && s.values)
        reach(&s, first_block(f, node_at(f, f->body)));
    while (s.blocks.count > 0 || s.vars.count > 0) {
        if (s.blocks.count > 0)
            visit_block(&s, block_at(f, vec_pop(&s.blocks)));
        else
            visit_uses(&s, node_at(f, vec_pop(&s.vars)));
    }
    bool changed = !heap_exhausted(s.heap) && rewrite(&s);
    heap_free(s.heap, s.values);
    vec_free(s.heap, &s.blocks);
    vec_free(s.heap, &s.vars);
    vec_free(s.heap, &s.args);
    return changed;
}

const stil_pass sccp_pass = {.name = "sccp",
                             .summary = "fold constants, and remove the arms that they rule out",
                             .invalidates = CHANGES_SHAPE,
                             .run_func = run};
