/* shape.c - the first look at a loop: whether its statements and operations can go in lanes at all.
 */
#include <stdio.h>

#include "il/analysis/effects.h"
#include "il/analysis/numbers/ranges.h"
#include "il/edit/stmt.h"
#include "il/notes.h"
#include "il/runs.h"
#include "ops/simd/loops/plan.h"
#include "passes/loops/shape.h"

enum { LARGEST = 2000, DEEPEST = 3 };

bool refuse_loop(loop_plan *p, const node *culprit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(p->why_not, sizeof p->why_not, format, args);
    va_end(args);
    p->culprit = culprit;
    return false;
}

static bool enrol(loop_plan *p, const node *n)
{
    return index_map_put(heap_of(p->f), &p->numbers, ref_of(n), p->vars.count) &&
           vec_push(heap_of(p->f), &p->vars, (var_plan){.family = NOT_STOCK});
}

/* ---- Operations ---- */

static bool can_repeat(loop_plan *p, const node *a)
{
    const stil_func *f = p->f;
    const stil_traits effects = effects_of(f, a);
    if (a->kind == NODE_CALL_INDIRECT || (a->kind == NODE_CALL && effects))
        return refuse_loop(p, a, "it calls a function; have that inlined, or make it an operator");
    if (has_local(a))
        return refuse_loop(p, a, "it uses a local; run enter-ssa first");
    if (a->kind == NODE_SET_GLOBAL)
        return refuse_loop(p, a,
                           "it sets @%s; keep the value in a var, and set that after the loop",
                           a->spill->symbol->notes.name);
    if (a->kind != NODE_OP || family_at(a) == STOCK_check_bounds)
        return true;
    const char *name = op_of(f, a)->name;
    const stock_id family = family_at(a);
    p->may_work_later = family == NOT_STOCK;
    if (has_own_trap(f, a))
        return refuse_loop(p, a, "%s may trap; %s", name,
                           family >= STOCK_div_i32 && family <= STOCK_urem_i32
                               ? "divide by a constant, or divide floats"
                           : family == NOT_STOCK ? "use an operator that cannot"
                                                 : "use its form that ends in _sat");
    if ((effects & STIL_PINNED) || ((effects & STIL_WRITES) && family == NOT_STOCK) ||
        ((effects & STIL_WRITES) && !is_access(f, a)))
        return refuse_loop(p, a, "%s has an effect that is no plain store; move it out of the loop",
                           name);
    p->may_work_later = false;
    return true;
}

static bool enrol_code(loop_plan *p, const block *b)
{
    stil_func *f = p->f;
    for (int are_phis = 1; are_phis >= 0; are_phis--) {
        EACH_NODE (a, f, are_phis ? b->phis : b->node.first) {
            if (!can_repeat(p, a) || !enrol(p, a) || !vec_push(heap_of(f), &p->code, ref_of(a)))
                return false;
            for (uint32_t i = 0; i < num_results(a); i++) {
                if (is_vector(type_of(f, result(f, a, i))) && !p->fixed_lanes)
                    return refuse_loop(p, a, "it works on vectors already");
                if (!a->type && !enrol(p, result(f, a, i)))
                    return false;
            }
        }
    }
    return true;
}

/* ---- Statements ---- */

static bool leaves_loop(const loop_plan *p, const block *b)
{
    if (falls_through(b))
        return false;
    return !has_target(b) || b->jump == p->loop->next || !lies_within(p, node_at(p->f, b->target));
}

static bool note_jump(loop_plan *p, const block *b)
{
    const stil_func *f = p->f;
    if (leaves_loop(p, b))
        return refuse_loop(p, &b->node, "it can be left from within; let its test alone end it");
    if (!has_target(b))
        return true;
    node *target = node_at(f, b->target);
    if (b->node.op == STIL_EXIT_CONTINUE && target != p->loop && b != latch_of(f, target))
        return refuse_loop(p, &b->node, "a loop within it has a `continue`; use an `if` instead");
    plan_of(p, target)->is_targeted |= b->node.op == STIL_EXIT_BREAK;
    for (const node *stmt = enclosing(f, &b->node); stmt != target; stmt = enclosing(f, stmt))
        plan_of(p, stmt)->is_left_early = true;
    return true;
}

static bool enrol_statement(loop_plan *p, node *stmt, uint32_t depth)
{
    const stil_func *f = p->f;
    if (stmt->kind == NODE_SWITCH)
        return refuse_loop(p, stmt, "it has a switch; use ifs instead");
    if (stmt->kind == NODE_WHILE && stmt != p->loop) {
        p->has_inner_loop = true;
        if (depth > DEEPEST)
            return refuse_loop(p, stmt, "it has loops more than %d deep within it", DEEPEST);
        if (loop_head(f, stmt)->num_preds != 2 || !latch_of(f, stmt)->node.reachable)
            return refuse_loop(p, stmt, "a loop within it goes round from elsewhere than its end");
    }
    bool ok = enrol(p, stmt), has_exit = false;
    EACH_NODE (arm, f, stmt->first) {
        if (!(ok = ok && enrol(p, arm)) || has_exit || stmt->kind != NODE_IF)
            continue;
        has_exit = plan_of(p, arm)->is_skipped = leaves_loop(p, last_block(f, arm));
        plan_of(p, stmt)->control = has_exit ? ASSUMED : KEPT;
    }
    return ok;
}

static bool enrol_all(loop_plan *p)
{
    uint32_t depth = 0;
    EACH_PLANNED_STMT (w, p) {
        const block *b = (const block *)w.at;
        if (w.at->kind == NODE_BLOCK && !(enrol(p, w.at) && enrol_code(p, b) && note_jump(p, b)))
            return false;
        if (is_compound(w.at) && !w.leaving && !enrol_statement(p, w.at, depth))
            return false;
        depth += w.at->kind != NODE_WHILE ? 0 : w.leaving ? UINT32_MAX : 1;
    }
    return true;
}

/* Each holds wherever the var is made, and so in every lane that is active. */
static bool note_ranges(const loop_plan *p)
{
    knowledge *k = ranges_of(p->f);
    EACH_PLANNED (a, p) {
        const node *next = a->kind != NODE_PHI && a->next ? next_of(p->f, a) : parent_of(p->f, a);
        if (is_integer(a))
            plan_of(p, a)->range = k && look_at(k, next) ? range_now(k, a) : full_range(a->type);
    }
    return k;
}

bool plan_shape(loop_plan *p)
{
    stil_func *f = p->f;
    if (!read_loop_count(f, p->loop, &p->count))
        return refuse_loop(p, NULL, "%s", NOT_COUNTED);
    if (size_of_run(f, run_of(f, p->loop), LARGEST) > LARGEST)
        return refuse_loop(p, NULL, "it has more than %d nodes; split it", LARGEST);
    return vec_push(heap_of(f), &p->vars, (var_plan){UNIFORM, .family = NOT_STOCK}) &&
           enrol_all(p) && note_ranges(p);
}
