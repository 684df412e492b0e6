/* schedule.c - turns the assignments of each block into the steps of a stack machine.
 *
 * Nothing is reordered.  An assignment begins as "push its operands, run it, set its local", and
 * its value is then *pending*.  If a later assignment's operands are pending in the order that it
 * needs, they stay on the stack instead of going through locals, and the code between runs on top
 * of them.  Pushes of its other operands are inserted at the right places among them.
 */
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/rhs.h"
#include "targets/wasm/writer.h"

enum { DEEPEST_SEARCH = 8 }; /* pending values that a user looks past */

typedef struct {
    step step;
    uint32_t next;
} link;

/* The steps that compute a value, with those of the operands that stayed on the stack. */
typedef struct {
    const node *var;   /* NULL once its only use has passed it over */
    uint32_t before;   /* the link that they follow */
    uint32_t earliest; /* the number of their first assignment */
    uint32_t keep;     /* the link that sets the local */
} pending_value;

typedef struct {
    writer *w;
    VEC(link) links; /* of the block in hand; the first is only a head */
    uint32_t tail, now;
    VEC(pending_value) pending;
} scheduler;

/* ---- What is pushed ---- */

/* Any i32 serves as a condition. */
static const node *condition(const writer *w, const node *var)
{
    var = source_of(w, var);
    return compares_with_zero(w->f, var, wasm_OP_ne_i32) ? source_of(w, operand(w->f, var, 0))
                                                         : var;
}

value_span table_span(const stil_func *f, const node *stmt)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    uint64_t count = 0;
    EACH_NODE (arm, f, stmt->first) {
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++, count++) {
            low = arm->cases->at[i] < low ? arm->cases->at[i] : low;
            high = arm->cases->at[i] > high ? arm->cases->at[i] : high;
        }
    }
    /* A subtraction takes three bytes, and a comparison about eight. */
    low = low > 0 && low <= 3 ? 0 : low;
    uint64_t width = (uint64_t)high - (uint64_t)low;
    bool fits = count && width < 8 * count + 8 && width + 1 < MOST_TABLE_LABELS;
    return (value_span){low, fits ? (uint32_t)width + 1 : 0};
}

const node *held_value(const writer *w, const block *b)
{
    const node *test = test_of(w, b);
    if (!test || test->kind != NODE_SWITCH)
        return NULL;
    const node *var = cond_of(w->f, test);
    return var->type == STIL_TYPE_I64 || !table_span(w->f, test).count ? source_of(w, var) : NULL;
}

static inline void list_in_order(writer *w, const node *user, uint32_t first, uint32_t end)
{
    ref *slots = operands_of(user);
    w->operands.count = vec_reserve(&w->heap, &w->operands, (size_t)end + 1) ? end - first : 0;
    for (uint32_t i = 0; i < w->operands.count; i++)
        w->operands.at[i] = source_of(w, var_in(w->f, &slots[first + i]));
}

/* Lists what an assignment, or the end of a block, takes from the stack. */
static inline void list_operands(writer *w, const node *user)
{
    const stil_func *f = w->f;
    bool is_op = user->kind == NODE_OP, is_select = is_op && user->op == wasm_OP_select;
    bool tests = is_select || (is_op && user->op == wasm_OP_not_bool) || is_zero_test(w, user);
    bool first_is_last = tests || user->kind == NODE_CALL_INDIRECT ||
                         (is_op && user->op == wasm_OP_tail_call_indirect);
    list_in_order(w, user, first_is_last, tests && !is_select ? 1 : num_operands(user));
    if (first_is_last && !applies(operand(f, user, 0), wasm_OP_catching))
        vec_push(&w->heap, &w->operands, (tests ? condition : source_of)(w, operand(f, user, 0)));
    const node *test = user->kind == NODE_BLOCK ? test_of(w, (const block *)user) : NULL;
    if (test && !held_value(w, (const block *)user))
        vec_push(&w->heap, &w->operands,
                 (test->kind == NODE_SWITCH ? source_of : condition)(w, cond_of(f, test)));
}

/* ---- What is needed ---- */

static void find_sources(writer *w, ref list)
{
    EACH_NODE (a, w->f, list) {
        if (a->kind == NODE_COPY || (a->kind == NODE_PHI && num_operands(a) == 1) ||
            applies(a, wasm_OP_bool_to_i32) || applies(a, wasm_OP_callee) ||
            applies(a, wasm_OP_catching_callee) || keeps_bits(w->f, a))
            plan_of(w, a)->source = ref_of(source_of(w, operand(w->f, a, 0)));
        if (is_catching(a) && !is_called_next(assign_handle(a)))
            report(blame_inner(a), CATCHING_IS_APART);
        w->catches |= is_catching(a);
    }
}

static inline bool is_needed(const writer *w, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        if (plan_of(w, result(w->f, a, i))->uses)
            return true;
    return (traits_of(w->f, a) & (STIL_WRITES | STIL_MAY_TRAP)) && !is_catching(a);
}

static void count_operands(writer *w, const block *b, const node *user)
{
    list_operands(w, user);
    for (uint32_t i = 0; i < w->operands.count; i++) {
        const node *var = w->operands.at[i];
        plan_of(w, var)->uses++;
        plan_of(w, var)->is_wanted |= var->parent == ref_of(b);
    }
}

/* Backwards, so that all but the uses on back edges are known before their definitions. */
static void count_uses(writer *w)
{
    const stil_func *f = w->f;
    for (uint32_t n = 0; n < w->blocks.count; n++)
        EACH_NODE (phi, f, w->blocks.at[n]->phis)
            for (uint32_t i = 0; !plan_of(w, phi)->source && i < num_operands(phi); i++)
                plan_of(w, source_of(w, operand(f, phi, i)))->uses++;
    for (uint32_t n = w->blocks.count; n-- > 0;) {
        const block *b = w->blocks.at[n];
        const node *held = held_value(w, b);
        if (held)
            plan_of(w, held)->uses += 2;
        count_operands(w, b, &b->node);
        for (const node *a = list_last(f, b->node.first); a; a = prev_of(f, a))
            if (is_needed(w, a))
                count_operands(w, b, a);
    }
}

/* ---- The steps ---- */

static inline uint32_t insert(scheduler *s, uint32_t after, step_kind kind, const node *n)
{
    if (!vec_push(&s->w->heap, &s->links, (link){{kind, ref_of(n)}, s->links.at[after].next}))
        return after;
    uint32_t made = s->links.at[after].next = s->links.count - 1;
    s->tail = after == s->tail ? made : s->tail;
    return made;
}

static pending_value *pending_of(const scheduler *s, const node *var)
{
    uint32_t place = plan_of(s->w, var)->place;
    return place < s->pending.count && s->pending.at[place].var == var ? &s->pending.at[place]
                                                                       : NULL;
}

static inline void push_operands(scheduler *s, uint32_t after, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++) {
        const node *var = s->w->operands.at[i];
        after = insert(s, after, STEP_PUSH, var);
        if (plan_of(s->w, var)->uses == 1 && pending_of(s, var))
            pending_of(s, var)->var = NULL;
    }
}

/* Taking a pending value ends the chances of those above it, so it is not done at the cost of one
 * that might need no local at all. */
static uint32_t lowest_to_take(const scheduler *s)
{
    uint32_t lowest = s->pending.count;
    for (uint32_t passed = 0; lowest > 0 && passed < DEEPEST_SEARCH; lowest--) {
        const node *var = s->pending.at[lowest - 1].var;
        bool is_operand = var && plan_of(s->w, var)->last_user == s->now;
        if (var && !is_operand && plan_of(s->w, var)->uses == 1)
            break;
        passed += !is_operand;
    }
    return lowest;
}

/* The steps of operand `end` may begin by making an earlier operand, which has other uses.  That
 * can stay on the stack too, and be pushed again.  Returns its index, or `end` if there is none. */
static uint32_t find_lead(const scheduler *s, const pending_value *taken, uint32_t first,
                          uint32_t end)
{
    const writer *w = s->w;
    uint32_t index = first;
    while (index < end && plan_of(w, w->operands.at[index])->born < taken->earliest)
        index++;
    const value_plan *wanted = plan_of(w, w->operands.at[index]);
    for (uint32_t i = index; i < end; i++)
        if (plan_of(w, w->operands.at[i])->born > wanted->born)
            return end;
    ref lead = plan_of(w, taken->var)->lead;
    for (int depth = 0; lead && depth < DEEPEST_SEARCH; depth++, lead = w->values.at[lead].lead)
        if (&w->values.at[lead] == wanted)
            return index;
    return end;
}

/* Brings the operands to the stack, and says where their steps begin. */
static pending_value take_operands(scheduler *s, const node *user)
{
    writer *w = s->w;
    list_operands(w, user);
    pending_value own = {user, s->tail, .earliest = ++s->now};
    for (uint32_t i = 0; i < w->operands.count; i++)
        plan_of(w, w->operands.at[i])->last_user = s->now;
    uint32_t lowest = lowest_to_take(s), kept = s->pending.count, done = 0, newest = 0;
    for (uint32_t i = 0; i < w->operands.count; i++) {
        value_plan *plan = plan_of(w, w->operands.at[i]);
        const pending_value *taken = pending_of(s, w->operands.at[i]);
        const bool is_within_reach = taken && plan->place >= lowest;
        const bool needs_lead = is_within_reach && newest >= taken->earliest;
        const uint32_t lead =
            needs_lead && i - done < DEEPEST_SEARCH ? find_lead(s, taken, done, i) : i;
        if (!is_within_reach || (needs_lead && lead == i)) {
            newest = plan->born > newest ? plan->born : newest;
            continue;
        }
        if (!done) {
            own.before = taken->before;
            own.earliest = taken->earliest;
            kept = plan->place;
        }
        push_operands(s, taken->before, done, lead);
        if (lead < i) {
            const uint32_t tee = plan_of(w, w->operands.at[lead])->tee;
            push_operands(s, tee, lead, lead + 1);
            push_operands(s, tee, lead + 1, i);
        }
        plan->tee = taken->keep;
        if (lead == 0)
            plan_of(w, user)->lead =
                lead < i || plan->uses > 1 ? ref_of(w->operands.at[0]) : plan->lead;
        s->links.at[taken->keep].step.kind = plan->uses > 1 ? STEP_TEE : STEP_NONE;
        lowest = plan->place + 1;
        done = i + 1;
    }
    push_operands(s, s->tail, done, w->operands.count);
    s->pending.count = kept;
    return own;
}

static void schedule_assign(scheduler *s, const node *a)
{
    writer *w = s->w;
    pending_value own = take_operands(s, a);
    insert(s, s->tail, STEP_RUN, a);
    for (uint32_t i = num_results(a); i-- > 0;) {
        const node *var = result(w->f, a, i);
        plan_of(w, var)->born = s->now;
        own.keep = insert(s, s->tail, plan_of(w, var)->uses ? STEP_SET : STEP_DROP, var);
    }
    plan_of(w, a)->place = s->pending.count;
    if (plan_of(w, a)->is_wanted)
        vec_push(&w->heap, &s->pending, own);
}

static void schedule_block(scheduler *s, const block *b)
{
    writer *w = s->w;
    stmt_plan_of(w, b)->first = stmt_plan_of(w, b)->end = w->steps.count;
    if (!b->node.first && !b->node.arity && !test_of(w, b))
        return;
    s->links.count = s->pending.count = s->tail = 0;
    if (!vec_push(&w->heap, &s->links, (link){0}))
        return;
    EACH_NODE (a, w->f, b->node.first)
        if (is_needed(w, a))
            schedule_assign(s, a);
    take_operands(s, &b->node);
    for (uint32_t i = s->links.at[0].next; i; i = s->links.at[i].next)
        if (s->links.at[i].step.kind != STEP_NONE)
            vec_push(&w->heap, &w->steps, s->links.at[i].step);
    stmt_plan_of(w, b)->end = w->steps.count;
}

void schedule(writer *w)
{
    scheduler s = {.w = w};
    w->catches = false;
    for (uint32_t n = 0; n < w->blocks.count; n++) {
        find_sources(w, w->blocks.at[n]->phis);
        find_sources(w, w->blocks.at[n]->node.first);
    }
    count_uses(w);
    for (uint32_t n = 0; n < w->blocks.count; n++)
        schedule_block(&s, w->blocks.at[n]);
    vec_free(&w->heap, &s.links);
    vec_free(&w->heap, &s.pending);
}
