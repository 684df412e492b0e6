/* vectorize.c - chooses which loops of a function to vectorise, and says why others stay.
 *
 * Of a loop and those within it, the one that promises most is taken.  While the target is not
 * known, -O only notes whether there would be anything to do, and the engine or the writer of
 * objects does it.
 */
#include "ops/simd/loops/vectorize.h"

#include <stdio.h>
#include <string.h>

#include "builders/ssa/promote.h"
#include "il/analysis/effects.h"
#include "il/analysis/loops.h"
#include "il/notes.h"
#include "ops/simd/loops/choices.h"
#include "ops/simd/loops/contract.h"
#include "ops/simd/loops/plan.h"
#include "passes/lower/lane_loops.h"
#include "passes/stock.h"

#define LEAST_GAIN 1.2F

typedef enum {
    ALL_LOOPS,
    LANE_LOOPS,
    NO_LOOPS, /* it only looks */
    LAST_LOOK /* the same, where no lowering is to come */
} scope_of_work;

static bool is_demanded(const node *loop)
{
    return verdict_in(annotation_of(loop, "vectorize")) == SAYS_YES;
}

static bool refuse_as_no_faster(loop_plan *p)
{
    EACH_PLANNED (a, p)
        if (has_vector_form(a) && spread_of(p, a) == VARYING && !may_be_approximated(p->f, a))
            return refuse_loop(
                p, a, "%s must be called for each lane, unless [approximate] allows a small error",
                op_of(p->f, a)->name);
    return refuse_loop(p, NULL, "it would be no faster, since %s; [vectorize] insists",
                       p->has_ordered
                           ? "floats must be combined in order unless it has [reassociate]"
                           : "it has few rounds, or too much of it goes one lane at a time");
}

static bool make_plan(loop_plan *p)
{
    const char *wish = annotation_of(p->loop, "vectorize"),
               *lanes = annotation_of(p->loop, LANES_ANNOTATION);
    uint64_t trips;
    if (wish && !is_demanded(p->loop))
        return refuse_loop(p, NULL, "it has [vectorize=no]");
    if (lanes && read_loop_count(p->f, p->loop, &p->count) && known_trips(&p->count, &trips) &&
        trips <= STIL_LANES_MAX && !p->count.counter.start->bits && p->count.counter.step == 1)
        p->fixed_lanes = (uint32_t)trips;
    if (!plan_shape(p) || !plan_carried(p) || !plan_spreads(p) || !plan_accesses(p))
        return false;
    plan_widths(p);
    if (p->fixed_lanes) {
        EACH_NODE (phi, p->f, loop_head(p->f, p->loop)->phis)
            p->lanes = plan_of(p, phi)->carrying == CARRIES_REDUCTION ? 0 : p->lanes;
        p->gain = p->lanes >= p->fixed_lanes || p->lanes == 64 ? 1e6F : 0;
        p->lanes = p->fixed_lanes;
        return p->gain > 0;
    }
    plan_lanes(p);
    if (is_demanded(p->loop))
        p->gain = 1e6F;
    return p->gain >= LEAST_GAIN || refuse_as_no_faster(p);
}

static void free_plan(loop_plan *p)
{
    heap *h = heap_of(p->f);
    vec_free(h, &p->vars);
    index_map_free(h, &p->numbers);
    vec_free(h, &p->code);
    vec_free(h, &p->assumptions);
}

static void give_reason(const loop_plan *p, bool explains)
{
    const stil_pos own = position_of(p->loop),
                   cause = p->culprit ? position_of(p->culprit) : (stil_pos){0};
    if (is_demanded(p->loop) && !p->may_work_later) {
        report(blame_inner(p->loop), "this loop cannot be vectorised: %s", p->why_not);
        if (cause.line)
            stil_note(p->f, cause, "this is what stands in the way");
        return;
    }
    if (is_demanded(p->loop))
        p->f->symbol.module->awaits_target = true;
    if (explains) {
        char text[sizeof p->why_not + 32];
        const bool is_near = cause.line && cause.source == own.source && cause.line != own.line;
        snprintf(text, sizeof text, is_near ? "%s (see line %u)" : "%s", p->why_not, cause.line);
        stil_annotate(p->loop, "not_yet_vectorized", NULL);
        stil_annotate(p->loop, p->may_work_later ? "not_yet_vectorized" : "not_vectorized", text);
    }
}

/* Inner loops have higher numbers.  A plan that is not to be carried out ends with no gain. */
static void plan_all(loop_plan *plans, const loop_nest *nest, scope_of_work scope, bool explains)
{
    const uint32_t count = nest->spans.count;
    for (uint32_t i = count; --i > 0 && is_func_ok(plans[i].f);) {
        loop_plan *p = &plans[i], *outer = &plans[nest->tree.at[i].parent];
        const float within = p->gain;
        const bool is_wanted = !annotation_of(p->loop, "vectorized") &&
                               (scope != LANE_LOOPS || annotation_of(p->loop, LANES_ANNOTATION));
        if (!is_wanted || !make_plan(p) ||
            (p->gain <= within &&
             !refuse_loop(p, NULL, "a loop within it is vectorised instead"))) {
            p->gain = 0;
            p->lanes = 0;
            free_plan(p);
        }
        p->may_work_later &= scope != LAST_LOOK;
        if (is_wanted && !p->lanes && *p->why_not)
            give_reason(p, explains);
        const float best = p->gain > within ? p->gain : within;
        outer->gain = best > outer->gain ? best : outer->gain;
    }
}

/* Returns whether there are any loops to vectorise. */
static bool vectorize_loops(stil_func *f, const vector_unit *unit, scope_of_work scope)
{
    find_effects(f->symbol.module);
    const loop_nest *nest = loops_of(f);
    const uint32_t count = nest ? nest->spans.count : 0;
    loop_plan *plans = count > 1 ? heap_zeroed(heap_of(f), count, sizeof *plans) : NULL;
    if (!plans)
        return false;
    for (uint32_t i = 1; i < count; i++)
        plans[i] = (loop_plan){f, unit, .loop = node_at(f, nest->spans.at[i].stmt)};
    const bool explains = scope == ALL_LOOPS && stil_annotation(f->symbol.module, "explain_loops");
    plan_all(plans, nest, scope, explains);
    const bool only_looks = scope == NO_LOOPS || scope == LAST_LOOK;
    const ref last_kept = f->next_ref - 1;
    const loop_plan *latest = NULL;
    for (loop_plan *p = plans + 1; p < plans + count; p++) {
        if (latest && lies_within(latest, p->loop)) {
            stil_annotate(p->loop, "not_yet_vectorized", NULL);
            stil_annotate(p->loop, "not_vectorized",
                          explains ? "the loop around it is vectorised instead" : NULL);
            stil_annotate(p->loop, "vectorize",
                          only_looks ? annotation_of(p->loop, "vectorize") : "no");
        } else if (p->lanes) {
            latest = p;
            if (!only_looks && is_func_ok(f))
                carry_out(p);
        }
    }
    for (uint32_t i = 1; i < count; i++)
        free_plan(&plans[i]);
    heap_free(heap_of(f), plans);
    if (latest && !only_looks && is_func_ok(f)) {
        promote_locals(f, last_kept);
        run_passes_on(f,
                      (const stil_pass *[]){&sccp_pass, &rewrite_pass, &licm_pass, &gvn_pass,
                                            &choices_pass, &dce_code_pass, &simplify_pass, NULL});
    }
    return latest;
}

bool widen_lane_loops(stil_func *f)
{
    return vectorize_loops(f, &sse4_unit, LANE_LOOPS);
}

/* ---- The passes ---- */

/* It goes by the name, since `base` itself refers to this file. */
static bool has_all_of_base(const stil_func *f)
{
    const stil_il *root = il_of(f)->parent ? il_of(f)->parent : il_of(f);
    return root->num_ops == NUM_STOCK_OPS && strcmp(root->name, "base") == 0;
}

static bool vectorize_for(stil_func *f, const vector_unit *unit)
{
    const bool has_changed = vectorize_loops(f, unit, ALL_LOOPS);
    return (unit->has_fma && is_func_ok(f) && contract_products(f, false)) || has_changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    const vector_unit *unit = unit_named_by(f->symbol.module);
    return has_all_of_base(f) && vectorize_for(f, unit ? unit : &sse4_unit);
}

static bool run_if_target_is_known(stil_func *f, void *user)
{
    (void)user;
    stil_module *m = f->symbol.module;
    if (!has_all_of_base(f) || spares_size(m))
        return false;
    const char *named = stil_annotation(m, UNIT_ANNOTATION);
    if (named)
        return unit_named_by(m) && vectorize_for(f, unit_named_by(m));
    if (vectorize_loops(f, &avx2_unit, NO_LOOPS) ||
        (!m->awaits_target && contract_products(f, true)))
        m->awaits_target = true;
    return false;
}

static bool check_unit(stil_module *m, void *user)
{
    (void)user;
    const char *named = stil_annotation(m, UNIT_ANNOTATION);
    if (named && !unit_named_by(m) && strcmp(named, "none") != 0)
        report(blame_module(m),
               "there is no vector unit called '%s'; there are sse4, avx2, avx512, neon, wasm and "
               "none",
               named);
    return false;
}

static bool has_demand(const stil_func *f)
{
    if (f->has_annotations && f->body)
        EACH_WALK (w, f, node_at(f, f->body))
            if (w.at->kind == NODE_WHILE && is_demanded(w.at))
                return true;
    return false;
}

bool demands_vectors(const stil_module *m)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (has_demand(f))
            return true;
    return false;
}

static bool look_last(stil_func *f, void *user)
{
    (void)user;
    const stil_module *m = f->symbol.module;
    const vector_unit *unit = stil_annotation(m, UNIT_ANNOTATION) ? unit_named_by(m) : &avx2_unit;
    if (unit && has_all_of_base(f) && has_demand(f))
        vectorize_loops(f, unit, LAST_LOOK);
    return false;
}

const stil_pass unmet_demands_pass = {"vectorize", .run_func = look_last, .concurrent = true};

const stil_pass vectorize_pass = {.name = "vectorize",
                                  .summary = "make loops do several rounds at once, in vectors",
                                  .invalidates = CHANGES_SHAPE,
                                  .run_func = run,
                                  .concurrent = true};

const stil_pass *const *stil_stock_vector_passes(void)
{
    static const stil_pass if_known = {"vectorize", .invalidates = CHANGES_SHAPE,
                                       .run_func = run_if_target_is_known, .run_module = check_unit,
                                       .concurrent = true};
    static const stil_pass *const passes[] = {&if_known, NULL};
    return passes;
}
