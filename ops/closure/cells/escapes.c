/* escapes.c - what a function does with its cells and closures. */
#include "il/analysis/effects.h"
#include "il/func.h"
#include "il/tree.h"
#include "ops/closure/cells/cells.h"

unsigned use_of_capture(const cell_pass *p, const node *make_closure, uint32_t index)
{
    const summary *s = closure_summary(p, make_closure);
    return !s->is_known                ? EXERCISED | LEAKED
           : index < s->captures.count ? s->captures.at[index]
                                       : 0;
}

static bool is_self(const cell_pass *p, const node *var)
{
    return var->kind == NODE_PARAM && var == param_at(p->f, 0) &&
           type_of(p->f, var)->kind == p->ops.closure;
}

node *exercised_by(const cell_pass *p, const node *a)
{
    bool is_call = a->kind == NODE_CALL || a->kind == NODE_CALL_INDIRECT;
    node *first =
        num_operands(a) && (is_call || is_op(a, p->ops.write_cell)) ? operand(p->f, a, 0) : NULL;
    if (!first || !is_call)
        return first;
    if (a->kind == NODE_CALL) {
        const void *code = is_op(first, p->ops.make_closure) ? attrs_of(first)[0].symbol
                           : is_self(p, first)               ? p->f
                                                             : NULL;
        return code == a->spill->symbol ? first : NULL;
    }
    bool is_own =
        is_op(first, p->ops.closure_code) && operand(p->f, first, 0) == operand(p->f, a, 1);
    return is_own ? operand(p->f, a, 1) : NULL;
}

bool is_unknown_write(const cell_pass *p, const node *a)
{
    if (a->kind == NODE_OP &&
        (a->op == p->ops.new_cell || stil_find_clause(op_of(p->f, a)->clauses, STIL_CLAUSE_ACCESS)))
        return false;
    return a->kind != NODE_SET_LOCAL && a->kind != NODE_SET_GLOBAL &&
           (effects_of(p->f, a) & STIL_WRITES);
}

/* A leak in a loop that does not define the var anew may come before anything in that loop. */
static void leak(const cell_pass *p, const node *var, uint32_t time, uint32_t loop)
{
    var_facts *facts = facts_of(p, var);
    time = loop == facts->loop ? time : 0;
    if (!(facts->uses & LEAKED) || time < facts->leak_time)
        facts->leak_time = time;
    facts->uses |= LEAKED;
}

static bool is_own_captures(const cell_pass *p, const node *var)
{
    return is_op(var, p->ops.captures) && is_self(p, operand(p->f, var, 0));
}

/* How many of its first operands an assignment keeps in sight. */
static uint32_t num_in_sight(const cell_pass *p, const node *a)
{
    if (exercised_by(p, a))
        return a->kind == NODE_CALL_INDIRECT ? 2 : 1;
    if (is_op(a, p->ops.make_closure))
        return num_operands(a);
    return is_op(a, p->ops.read_cell) || is_op(a, p->ops.closure_code) || is_own_captures(p, a) ||
           a->kind == NODE_ELEMENT;
}

static void note_assignment(cell_pass *p, const node *a, uint32_t loop)
{
    var_facts *own = facts_of(p, a);
    own->time = p->code.count;
    own->loop = loop;
    if (is_op(a, p->ops.new_cell) || is_op(a, p->ops.make_closure))
        own->from = MADE;
    vec_push(p->heap, &p->code, ref_of(a));
    if (exercised_by(p, a))
        facts_of(p, exercised_by(p, a))->uses |= EXERCISED;
    for (uint32_t i = num_in_sight(p, a); a->kind != NODE_PHI && i < num_operands(a); i++)
        leak(p, operand(p->f, a, i), own->time, loop);
}

static void note_block(cell_pass *p, const block *b, uint32_t loop)
{
    EACH_NODE (phi, p->f, b->phis)
        note_assignment(p, phi, loop);
    EACH_NODE (a, p->f, b->node.first)
        note_assignment(p, a, loop);
    for (uint32_t i = 0; i < num_operands(&b->node); i++)
        leak(p, operand(p->f, &b->node, i), p->code.count, loop);
    EACH_NODE (phi, p->f, phis_after(p->f, b))
        leak(p, operand(p->f, phi, b->slot), p->code.count, loop);
}

/* What becomes of a closure becomes of those captures that it uses. */
static void pass_to_captures(const cell_pass *p, const node *closure)
{
    const var_facts *own = facts_of(p, closure);
    for (uint32_t i = 0; i < num_operands(closure); i++) {
        const node *var = operand(p->f, closure, i);
        unsigned use = use_of_capture(p, closure, i);
        facts_of(p, var)->is_captured = true;
        if (own->uses && (use & LEAKED))
            leak(p, var, own->time, own->loop);
        if ((own->uses & LEAKED) && (use & EXERCISED))
            leak(p, var, own->leak_time, own->loop);
        facts_of(p, var)->uses |= own->uses & use & EXERCISED;
    }
}

static bool goes_abroad(const cell_pass *p, const node *var)
{
    const var_facts *facts = facts_of(p, var);
    return facts->goes_abroad || (facts->from == FOREIGN && !is_self(p, var));
}

static void add_to_summary(cell_pass *p, summary *own, const node *a)
{
    enum { TAKEN = 4 }; /* a second var for one capture would not be distinct from the first */
    var_facts *facts = facts_of(p, a);
    const node *used = exercised_by(p, a);
    own->goes_abroad |= used ? goes_abroad(p, used) : is_unknown_write(p, a);
    if (is_op(a, p->ops.make_closure)) {
        facts->goes_abroad = !closure_summary(p, a)->is_known || closure_summary(p, a)->goes_abroad;
        for (uint32_t i = 0; i < num_operands(a); i++)
            facts->goes_abroad |=
                (use_of_capture(p, a, i) & EXERCISED) && goes_abroad(p, operand(p->f, a, i));
    } else if (is_own_captures(p, a)) {
        own->is_known &= !(facts->uses & LEAKED) && !facts->is_captured;
    } else if (a->kind == NODE_ELEMENT && is_own_captures(p, operand(p->f, a, 0))) {
        uint32_t index = a->operands[1];
        if (index >= own->captures.count && !vec_resize(p->heap, &own->captures, index + 1))
            return;
        bool self_leaks = facts_of(p, param_at(p->f, 0))->uses & LEAKED;
        facts->from = own->captures.at[index] & TAKEN ? FOREIGN : CAPTURED;
        own->captures.at[index] |= TAKEN | facts->uses | (self_leaks && facts->uses ? LEAKED : 0);
    }
}

bool find_escapes(cell_pass *p)
{
    stil_func *f = p->f;
    p->facts.count = p->code.count = 0;
    index_vec loops = {0};
    if (!vec_resize(p->heap, &p->facts, f->next_ref) || !vec_push(p->heap, &loops, 0))
        return false;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (w.at->kind == NODE_BLOCK)
            note_block(p, (const block *)w.at, vec_top(&loops));
        else if (w.at->kind == NODE_WHILE && w.leaving)
            loops.count--;
        else if (w.at->kind == NODE_WHILE && !vec_push(p->heap, &loops, w.at->id))
            break;
    }
    vec_free(p->heap, &loops);

    /* A function that makes closures of itself knows nothing of them. */
    summary *slot = &p->summaries[f->symbol.id], own = *slot;
    *slot = (summary){.is_made = own.is_made};
    own.is_known = !p->is_pried;
    own.goes_abroad = false;
    own.captures.count = 0;
    for (uint32_t i = p->code.count; i-- > 0;)
        if (is_op(node_at(f, p->code.at[i]), p->ops.make_closure))
            pass_to_captures(p, node_at(f, p->code.at[i]));
    for (uint32_t i = 0; i < p->code.count; i++)
        add_to_summary(p, &own, node_at(f, p->code.at[i]));
    *slot = own;
    return !heap_exhausted(p->heap);
}
