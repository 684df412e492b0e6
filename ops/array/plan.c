/* plan.c - decides, before a function is lowered, which arrays are stored and when they are freed.
 *
 * An array with one user is *lazy* if nothing can tell: that user computes its elements.  A chain
 * of such arrays ends in a *sink*, which runs the one nest of loops.
 *
 * A stored array has a count of references.  Each var holds one, except that a parameter borrows
 * its caller's.  A var that only its own block uses gives it back after the last use.  Any other
 * does so when it is defined again, or when the function ends.
 */
#include <string.h>

#include "ops/array/array.h"

enum {
    MOST_REPEATS = 16, /* how often an element may be computed, since windows overlap */
    LONGEST_CHAIN = 32
};

/* Where an operation's loops run, and what they ask of its operands. */
typedef struct {
    stil_assign *sink;
    uint32_t writes_after; /* among the assignments after the sink in its block */
    uint32_t from_end;     /* the sink's place, counted from the end of the block */
    uint32_t repeats, length;
    bool needs_all; /* of the elements */
} demand;

typedef struct var_facts {
    stil_var *var;
    struct var_facts *next; /* among those that hold a reference */
    stil_local *holder;

    /* Uses for the size alone are not counted. */
    size_t size_uses, local_uses;
    bool escapes;      /* it is used by something other than an operation on arrays */
    bool is_streamed;  /* by its latest user, element by element */
    demand user, last; /* of that user, and of the one whose sink comes last */
} var_facts;

typedef struct {
    stil_module *m;
    stil_func *f;
    stil_property *facts;
    var_facts *owners;
    bool writes;     /* anywhere */
    var_facts spare; /* for when memory has run out */
} planner;

static var_facts *facts_of(planner *p, const stil_var *var)
{
    var_facts *own = stil_property_at(p->facts, var);
    return own ? own : &p->spare;
}

static bool has_arrays(const planner *p, const stil_var *var)
{
    return var && !stil_is_literal(var) && holds_arrays(p->m, stil_type_of(var));
}

static bool writes(const stil_assign *a)
{
    return stil_effects_of(a) & STIL_WRITES;
}

/* ---- Lazy and borrowed arrays ---- */

static bool is_local(const var_facts *own)
{
    return own->local_uses + own->size_uses == stil_use_count(own->var);
}

static bool only_rearranges(array_op op)
{
    return op == SLICE || op == TRANSPOSE || op == WINDOWS;
}

/* Whether each element of the result can be computed on its own. */
static bool has_free_elements(const planner *p, const stil_assign *a)
{
    const array_op op = array_op_of(a);
    return op == GENERATE || op == MAP || op == ZIP || only_rearranges(op) ||
           ((op == REDUCE || op == SUM) && has_arrays(p, stil_result(a, 0)));
}

/* Whether the body may run at the sink, and then only for the elements that are needed. */
static bool can_wait(const stil_assign *a, const demand *d, uint32_t writes_after)
{
    const stil_traits effects = array_body_of(a) ? stil_effects_of(array_body_of(a)) : STIL_PURE;
    const bool is_stored_to = array_op_of(d->sink) == TO_MEMORY;
    if (!(effects & STIL_EFFECTS))
        return true;
    return !(effects & STIL_WRITES) && writes_after == d->writes_after + is_stored_to &&
           !(is_stored_to && (effects & STIL_READS)) &&
           (d->needs_all || !(effects & STIL_MAY_TRAP));
}

static bool is_lazy(planner *p, const stil_assign *a, uint32_t writes_after)
{
    if (!has_free_elements(p, a) || stil_annotation(a, "stored"))
        return false;
    const var_facts *own = facts_of(p, stil_result(a, 0));
    const demand *d = &own->user;
    if (own->local_uses != 1 || !is_local(own) || !own->is_streamed || d->length == LONGEST_CHAIN ||
        (d->repeats > MOST_REPEATS && !only_rearranges(array_op_of(a))) ||
        !can_wait(a, d, writes_after))
        return false;
    if (!stil_annotation(a, "parallel") || stil_annotation(d->sink, "parallel"))
        return true;
    const bool can_share =
        array_op_of(d->sink) == TO_MEMORY || (has_free_elements(p, d->sink) && !writes(d->sink));
    if (can_share)
        stil_annotate(d->sink, "parallel", "");
    return can_share;
}

/* A `to_memory` that is the last user tests for itself whether it would overwrite the array. */
static bool is_borrowed(const planner *p, const var_facts *own, uint32_t writes_after)
{
    if (own->escapes || !is_local(own))
        return !own->escapes && !p->writes;
    return !own->last.sink ||
           writes_after == own->last.writes_after + (array_op_of(own->last.sink) == TO_MEMORY);
}

/* What the operation asks of its operands, if that is asked of its result. */
static demand passed_on(const stil_assign *a, demand d)
{
    d.length++;
    d.needs_all &= array_op_of(a) != SLICE;
    if (array_op_of(a) == WINDOWS) {
        const uint64_t width = (uint64_t)stil_literal_value(stil_operand(a, 1)).i64;
        d.repeats = width - 1 < MOST_REPEATS && d.repeats <= MOST_REPEATS
                        ? d.repeats * (uint32_t)width
                        : MOST_REPEATS + 1;
    }
    return d;
}

static void note_uses(planner *p, const stil_assign *a, demand d)
{
    const array_op op = array_op_of(a);
    for (size_t i = 0; op != SIZE && i < stil_num_operands(a); i++) {
        const stil_var *var = stil_operand(a, i);
        if (!has_arrays(p, var) || !stil_def(var) ||
            stil_block_of(stil_def(var)) != stil_block_of(a))
            continue;
        var_facts *own = facts_of(p, var);
        own->local_uses++;
        own->is_streamed = op && op != ELEMENT_AT && i < num_own_operands(a);
        own->user = d;
        if (!own->last.sink || d.from_end < own->last.from_end)
            own->last = d;
    }
}

static void add_owner(planner *p, stil_var *var)
{
    var_facts *own = facts_of(p, var);
    if (own != &p->spare) {
        own->next = p->owners;
        p->owners = own;
    }
}

static void plan_block(planner *p, const stil_block *b)
{
    uint32_t writes_after = 0, from_end = 0;
    for (stil_assign *a = stil_last_assign(b); a; a = stil_prev_assign(a)) {
        demand d = {a, writes_after, from_end++, 1, 0, true};
        bool needs_owner = true;
        if (array_op_of(a) == FROM_MEMORY) {
            needs_owner = !is_borrowed(p, facts_of(p, stil_result(a, 0)), writes_after);
            stil_annotate(a, BORROWED_KEY, needs_owner ? NULL : "");
        } else if (array_op_of(a)) {
            needs_owner = !is_lazy(p, a, writes_after);
            stil_annotate(a, LAZY_KEY, needs_owner ? NULL : "");
            d = needs_owner ? d : facts_of(p, stil_result(a, 0))->user;
        }
        for (size_t i = 0; needs_owner && i < stil_num_results(a); i++)
            if (has_arrays(p, stil_result(a, i)))
                add_owner(p, stil_result(a, i));
        note_uses(p, a, passed_on(a, d));
        writes_after += writes(a);
    }
    for (const stil_assign *phi = stil_first_phi(b); phi; phi = stil_next_assign(phi))
        if (has_arrays(p, stil_result(phi, 0)))
            add_owner(p, stil_result(phi, 0));
}

/* ---- What needs the whole function ---- */

static bool keeps_operands(const stil_assign *a)
{
    const stil_clause *home =
        stil_opcode(a) < 0
            ? NULL
            : stil_find_clause(stil_module_il(stil_module_of(a))->ops[stil_opcode(a)]->clauses,
                               STIL_CLAUSE_STOCK);
    return stil_rhs_kind_of(a) == STIL_RHS_SET_GLOBAL ||
           (home && strcmp(home->text, "closure") == 0);
}

/* `a` is NULL for an exit. */
static void survey_operands(planner *p, stil_node *user, const stil_assign *a)
{
    for (size_t i = 0; i < stil_num_operands(user); i++) {
        if (!has_arrays(p, stil_operand(user, i)))
            continue;
        var_facts *own = facts_of(p, stil_operand(user, i));
        own->size_uses += array_op_of(a) == SIZE;
        own->escapes |= !array_op_of(a);
        if (keeps_operands(a))
            stil_error(user, (stil_pos){0},
                       "an array cannot be kept in a global or a closure; write it to memory");
    }
}

static void survey_list(planner *p, stil_assign *a)
{
    for (; a; a = stil_next_assign(a)) {
        survey_operands(p, a, a);
        p->writes |= writes(a);
        for (size_t i = 0; i < stil_num_results(a); i++)
            if (has_arrays(p, stil_result(a, i)))
                facts_of(p, stil_result(a, i))->var = stil_result(a, i);
        if (array_op_of(a) && array_body_of(a) && stil_annotation(a, "parallel") && writes(a))
            stil_error(a, (stil_pos){0}, "this cannot be [parallel]: its body writes");
        if (array_op_of(a) == COUNT_REFERENCES)
            stil_error(a, (stil_pos){0}, "count_references is for the lowering alone");
    }
}

/* ---- Counting references ---- */

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most 64 deep */
static void count_references(const planner *p, stil_builder *b, stil_var *var, int64_t change)
{
    const stil_type *type = stil_type_of(var);
    if (is_array_type(p->m, type))
        stil_emit(b, stil_find_op(stil_module_il(p->m), "array.count_references"),
                  &(stil_attr){.integer = change}, &var, 1);
    for (size_t i = 0;
         stil_type_kind_of(type) == STIL_TYPE_TUPLE && i < stil_type_num_elements(type); i++)
        if (holds_arrays(p->m, stil_type_element(type, i)))
            count_references(p, b, stil_element(b, var, i), change);
}

static void go_after(stil_builder *cursor, stil_assign *a)
{
    stil_assign *next = stil_rhs_kind_of(a) == STIL_RHS_PHI ? stil_first_assign(stil_block_of(a))
                                                            : stil_next_assign(a);
    if (next)
        stil_cursor_before(cursor, next);
    else
        stil_cursor_at_end(cursor, stil_block_of(a));
    stil_at(cursor, stil_position(a));
}

static bool leaves_function(const stil_block *b)
{
    const stil_exit_kind exit = stil_exit_of(b);
    return exit == STIL_EXIT_FALL ? stil_is_reachable(b) && !stil_num_succs(b)
                                  : exit >= STIL_EXIT_RETURN && exit <= STIL_EXIT_DIE;
}

static void give_references_back(const planner *p, stil_builder *cursor)
{
    /* Adding uses would change what is local. */
    for (var_facts *own = p->owners; own; own = own->next)
        if (!is_local(own))
            own->holder = stil_declare_unwritten(cursor, NULL, stil_type_of(own->var));
    for (const var_facts *own = p->owners; own; own = own->next) {
        go_after(cursor, own->holder || !own->last.sink ? stil_def(own->var) : own->last.sink);
        count_references(p, cursor, own->holder ? stil_get(cursor, own->holder) : own->var, -1);
        if (own->holder)
            stil_set(cursor, own->holder, own->var);
    }
    for (stil_block *b = stil_first_block(p->f); b; b = stil_following_block(b)) {
        if (!leaves_function(b))
            continue;
        stil_cursor_at_end(cursor, b);
        for (size_t i = 0; i < stil_num_operands(b); i++)
            count_references(p, cursor, stil_operand(b, i), 1);
        for (const var_facts *own = p->owners; own; own = own->next)
            if (own->holder)
                count_references(p, cursor, stil_get(cursor, own->holder), -1);
    }
}

/* These go in last, and so stand before any that give one back at the same place. */
static void take_references(const planner *p, stil_builder *cursor)
{
    for (const var_facts *own = p->owners; own; own = own->next) {
        stil_assign *def = stil_def(own->var);
        const stil_rhs_kind kind = stil_rhs_kind_of(def);
        if (!array_op_of(def) && kind != STIL_RHS_CALL && kind != STIL_RHS_CALL_INDIRECT) {
            go_after(cursor, def);
            count_references(p, cursor, own->var, 1);
        }
    }
}

static bool plan_func(stil_func *f, void *user)
{
    (void)user;
    planner p = {stil_module_of(f), f,
                 .facts = stil_new_property(f, STIL_NODE_VAR, sizeof(var_facts))};
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
        survey_list(&p, stil_first_phi(b));
        survey_list(&p, stil_first_assign(b));
        survey_operands(&p, b, NULL);
    }
    for (const stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
        plan_block(&p, b);
    stil_builder *cursor = stil_ok(p.m) ? stil_new_cursor(f) : NULL;
    if (cursor) {
        stil_cursor_at_end(cursor, stil_first_block(f));
        give_references_back(&p, cursor);
        take_references(&p, cursor);
        stil_finish(cursor);
    }
    stil_property_release(p.facts);
    return true;
}

const stil_pass *const *stil_stock_array_passes(void)
{
    /* Being concurrent, it sees the effects as they were before any references were counted. */
    static const stil_pass plan = {.name = "plan-arrays",
                                   .invalidates = STIL_ALL_ANALYSES,
                                   .run_func = plan_func,
                                   .concurrent = true};
    static const stil_pass *const passes[] = {&plan, NULL};
    return passes;
}
