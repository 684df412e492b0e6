/* pipeline.c - running passes, and the list that -O runs.
 *
 * Unless someone watches, concurrent passes that follow each other form a *stage*.  A thread takes
 * one function through all of a stage, while it is in the processor's cache.  Such a pass sees
 * nothing of other functions but their effects, which change only between stages, so the result is
 * that of running one pass after another.
 */
#include "passes/pipeline.h"

#include <string.h>
#include <time.h>

#include "builders/language/closure_ops.h"
#include "il/analysis/effects.h"
#include "il/analysis/summary.h"
#include "il/module/bodies.h"
#include "il/verify/verify.h"
#include "passes/stock.h"

enum { MAX_REPEATS = 100 };

typedef struct {
    const stil_pass *pass;
    unsigned after;  /* unless 0, it runs only on functions that have some of this news */
    unsigned brings; /* the news of a function that it changes */
} step;

typedef struct {
    const step *steps;
    size_t count;
    bool is_watched;
    atomic_bool changed, changed_effects;
} stage;

bool register_stock_passes(stil_registry *registry)
{
    static const stil_pass *const stock[] = {
        &copy_prop_pass,  &sccp_pass,      &gvn_pass,        &rewrite_pass,
        &dce_pass,        &simplify_pass,  &licm_pass,       &inline_pass,
        &enter_ssa_pass,  &leave_ssa_pass, &ssaify_pass,     &single_exits_pass,
        &specialize_pass, &lower_pass,     &lower_once_pass, &cells_pass};
    for (size_t i = 0; i < COUNT_OF(stock); i++)
        if (!stil_register_pass(registry, stock[i]))
            return false;
    return true;
}

/* ---- Stages ---- */

static void raise_flag(atomic_bool *flag)
{
    /* Only reading it leaves each thread its copy in the cache. */
    if (!*flag)
        *flag = true;
}

static void run_on_func(stil_func *f, void *with)
{
    stage *s = with;
    for (const step *at = s->steps; at < s->steps + s->count && is_func_ok(f); at++) {
        const stil_pass *pass = at->pass;
        f->last_step = (uint32_t)(at - s->steps);
        if ((at->after && !(f->news & at->after)) || !pass->run_func(f, pass->user))
            continue;
        /* The effects belong to the module, and are dropped once, when every function is done. */
        stil_invalidate(f, pass->invalidates & ~(stil_analyses)STIL_CALL_EFFECTS);
        f->summary.is_current = f->is_as_built = false;
        f->news |= at->brings;
        raise_flag(&s->changed);
        if (pass->invalidates & STIL_CALL_EFFECTS)
            raise_flag(&s->changed_effects);
    }
    if (s->steps->pass->concurrent && !s->is_watched)
        stil_invalidate(f, CHANGES_SHAPE);
    if (s->steps[s->count - 1].pass->run_module && is_func_ok(f))
        summary_of(f);
}

/* One pass after another, nothing would have run after the first that failed. */
static void forget_later_failures(stil_module *m)
{
    uint32_t first = UINT32_MAX;
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (f->diagnostics.count && f->last_step < first)
            first = f->last_step;
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (f->diagnostics.count && f->last_step > first)
            f->diagnostics = (diagnostics){0};
}

/* Only the last pass can have a part for the whole module. */
static bool run_stage(stil_module *m, const step *steps, size_t count, bool is_watched)
{
    stage s = {steps, count, is_watched, false, false};
    const stil_pass *last = steps[count - 1].pass;
    if (last->run_func && last->concurrent) {
        find_effects(m);
        m->effects_are_in_use = true;
        for_each_body(m, run_on_func, &s);
        m->effects_are_in_use = false;
        if (m->failed)
            forget_later_failures(m);
    } else if (last->run_func) {
        for (stil_func *f = stil_first_func(m); f && stil_ok(m); f = stil_next_func(f))
            if (f->body)
                run_on_func(f, &s);
    }
    if (s.changed_effects)
        m->effects_known = false;
    if (!last->run_module || !stil_ok(m) || !last->run_module(m, last->user))
        return s.changed;
    stil_invalidate(m, last->invalidates);
    return true;
}

static bool can_share_stage(const stil_pass *pass)
{
    return pass->concurrent && pass->run_func && !pass->repeats;
}

static size_t stage_length(const step *steps, size_t count)
{
    size_t length = 1;
    for (; length < count && can_share_stage(steps[length].pass); length++) {
        const stil_pass *before = steps[length - 1].pass;
        if (!can_share_stage(before) || before->run_module ||
            (before->invalidates & STIL_CALL_EFFECTS))
            break;
    }
    return length;
}

/* ---- Lists of passes ---- */

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

/* Returns whether the pass changed the module. */
static bool run_and_watch(stil_module *m, const step *steps, size_t index,
                          const stil_pipeline_options *o, bool again)
{
    double start = now();
    stil_pass_report done = {steps[index].pass, m, run_stage(m, &steps[index], 1, true), 0};
    done.seconds = now() - start;
    if (again && !done.changed)
        return false;
    if (o->observe)
        o->observe(&done, o->user);
    if (o->verify_each && stil_ok(m) && !stil_verify(m))
        report(blame_module(m), "the module does not verify after the pass '%s' (number %zu)",
               done.pass->name, index + 1);
    return done.changed;
}

static void prepare_func(stil_func *f, void *unused)
{
    f->news = 0;
    verify_if_edited(f, unused);
    if (is_func_ok(f) && (summary_of(f)->has_copies || !f->is_as_built))
        f->news = UNTIDY;
}

static bool run_steps(stil_module *m, const step *steps, size_t count,
                      const stil_pipeline_options *options)
{
    const stil_pipeline_options o = options ? *options : (stil_pipeline_options){0};
    if (!LEAVES_RESERVED(&o))
        return report(blame_module(m), RESERVED_IS_SET(stil_pipeline_options));
    const bool is_watched = o.observe || o.verify_each;
    stil_invalidate(m, STIL_ALL_ANALYSES);
    verify_module(m, prepare_func);
    for (size_t i = 0, length; i < count && stil_ok(m); i += length) {
        const stil_pass *pass = steps[i].pass;
        length = is_watched ? 1 : stage_length(steps + i, count - i);
        for (size_t runs = 1; stil_ok(m); runs++) {
            bool changed = is_watched ? run_and_watch(m, steps, i, &o, runs > 1)
                                      : run_stage(m, steps + i, length, false);
            if (!changed || !pass->repeats)
                break;
            if (runs == MAX_REPEATS && stil_ok(m))
                report(blame_module(m),
                       "the pass '%s' has run %d times, and still changes the module", pass->name,
                       MAX_REPEATS);
        }
    }
    stil_invalidate(m, STIL_ALL_ANALYSES);
    return stil_ok(m);
}

bool stil_run_passes(stil_module *module, const stil_pass *const *passes, size_t count,
                     const stil_pipeline_options *options)
{
    if (!module)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!passes || !passes[i] || !passes[i]->name)
            return report(blame_module(module), "pass %zu is missing (NULL), or has no name",
                          i + 1);
        if (!LEAVES_RESERVED(passes[i]))
            return report(blame_module(module), "the pass '%s': " RESERVED_IS_SET(stil_pass),
                          passes[i]->name);
    }
    /* Not in the module's heap, which a lowering exchanges for another. */
    heap own;
    heap_init(&own, 0);
    step *steps = heap_zeroed(&own, count, sizeof *steps);
    for (size_t i = 0; steps && i < count; i++)
        steps[i].pass = passes[i];
    module->heap.exhausted |= !steps;
    bool ok = steps && run_steps(module, steps, count, options);
    heap_release(&own);
    return ok;
}

bool stil_optimize(stil_module *module, const stil_pipeline_options *options)
{
    /* The first round makes functions their true size for the inliner.  Hoisting brings equal
     * operations together, so value numbering follows it.  In the second round, a pass runs
     * only where something has happened since that can give it more to do. */
    enum { AGAIN = REDUCED | RESHAPED | INLINED, CHANGED = INLINED | IMPROVED | MOVED };
    static const step usual[] = {{&enter_ssa_pass, 0, UNTIDY},
                                 {&copy_prop_pass, UNTIDY, 0},
                                 {&sccp_pass, 0, 0},
                                 {&licm_pass, 0, 0},
                                 {&gvn_pass, 0, NUMBERED},
                                 {&rewrite_pass, 0, REWRITTEN},
                                 {&dce_code_pass, 0, 0},
                                 {&simplify_pass, 0, THINNED},
                                 {&dce_pass, THINNED, IMPROVED},
                                 {&inline_pass, 0, 0},
                                 {&copy_prop_pass, AGAIN, IMPROVED},
                                 {&sccp_pass, AGAIN, IMPROVED},
                                 {&simplify_pass, RESHAPED | CHANGED, IMPROVED},
                                 {&gvn_pass, REWRITTEN | AGAIN, IMPROVED},
                                 {&rewrite_pass, RESHAPED | CHANGED, MOVED},
                                 {&licm_pass, NUMBERED | REWRITTEN | AGAIN | CHANGED, MOVED},
                                 {&gvn_pass, MOVED, 0},
                                 {&dce_code_pass, CHANGED, 0},
                                 {&simplify_pass, CHANGED, THINNED_AT_LAST},
                                 {&dce_pass, THINNED_AT_LAST, 0}};
    /* Inlining one closure shows which others it calls. */
    static const stil_pass *const for_closures[] = {&enter_ssa_pass, &cells_pass, &inline_pass,
                                                    &cells_pass,     &dce_pass,   &inline_pass,
                                                    &cells_pass};
    if (!module)
        return false;
    step steps[COUNT_OF(for_closures) + COUNT_OF(usual)];
    size_t count = find_closure_ops(module, &(closure_ops){0}) ? COUNT_OF(for_closures) : 0;
    for (size_t i = 0; i < count; i++)
        steps[i] = (step){for_closures[i], 0, UNTIDY};
    memcpy(steps + count, usual, sizeof usual);
    return run_steps(module, steps, count + COUNT_OF(usual), options);
}
