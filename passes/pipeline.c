/* pipeline.c - running passes.
 *
 * Unless someone watches, concurrent passes that follow each other form a *stage*.  A thread takes
 * one function through all of a stage, while it is in the processor's cache.  Such a pass sees
 * nothing of other functions but their effects, which change only between stages, so the result is
 * that of running one pass after another.
 */
#include "passes/pipeline.h"

#include <time.h>

#include "il/analysis/effects.h"
#include "il/analysis/summary.h"
#include "il/module/bodies.h"
#include "il/module/diagnostic.h"
#include "il/verify/verify.h"
#include "passes/freedoms.h"
#include "passes/stock.h"

enum { MAX_REPEATS = 100 };

/* What the pipeline remembers about a function. */
typedef struct {
    uint32_t last_step; /* how far it came in the latest stage */
    ref size;           /* its `next_ref` after that stage */
    bool needs_tidying;
} progress;

typedef struct {
    stil_module *m;
    stil_pipeline_options options;
    heap heap; /* its own, since a lowering exchanges the module's for another */
    VEC(step) steps;
    VEC(progress) funcs; /* by the id of a symbol */
} pipeline;

typedef struct {
    const pipeline *p;
    const step *steps;
    size_t count;
    atomic_bool changed, changed_effects;
} stage;

/* ---- Stages ---- */

static void raise_flag(atomic_bool *flag)
{
    /* Only reading it leaves each thread its copy in the cache. */
    if (!*flag)
        *flag = true;
}

static bool is_watched(const pipeline *p)
{
    return p->options.observe || p->options.verify_each;
}

static progress *progress_of(const pipeline *p, const stil_func *f)
{
    return &p->funcs.at[f->symbol.id];
}

static void run_on_func(stil_func *f, void *with)
{
    stage *s = with;
    progress *own = progress_of(s->p, f);
    bool is_swept = false; /* nothing has changed since `dce` ran, so it would find nothing */
    for (const step *at = s->steps; at < s->steps + s->count && is_func_ok(f); at++) {
        const stil_pass *pass = at->pass;
        own->last_step = (uint32_t)(at - s->steps);
        if ((at->kind == TIDIES || at->kind == ENDS_TIDYING) && !own->needs_tidying)
            continue;
        own->needs_tidying &= at->kind != ENDS_TIDYING;
        const bool sweeps = pass->run_func == dce_pass.run_func;
        if (sweeps && is_swept)
            continue;
        const bool changed =
            pass->run_func(f, at->kind == MAY_ASK_FOR_TIDYING ? &own->needs_tidying : pass->user);
        is_swept = sweeps || (is_swept && !changed);
        if (!changed)
            continue;
        own->needs_tidying |= at->kind == NEEDS_TIDYING;
        /* The effects belong to the module, and are dropped once, when every function is done. */
        stil_invalidate(f, pass->invalidates & ~(stil_analyses)STIL_CALL_EFFECTS);
        f->summary.is_current = f->has_no_redundant_phi = false;
        raise_flag(&s->changed);
        if (pass->invalidates & STIL_CALL_EFFECTS)
            raise_flag(&s->changed_effects);
    }
    if (s->steps->pass->concurrent && !is_watched(s->p))
        stil_invalidate(f, CHANGES_SHAPE);
    if (s->steps[s->count - 1].pass->run_module && is_func_ok(f))
        summary_of(f);
    own->size = f->next_ref;
}

void run_passes_on(stil_func *f, const stil_pass *const *passes)
{
    for (bool has_changed = true; *passes && is_func_ok(f); passes++) {
        if (has_changed) {
            stil_invalidate(f, CHANGES_SHAPE);
            f->has_no_redundant_phi = false;
        }
        has_changed = (*passes)->run_func(f, NULL);
    }
    stil_invalidate(f, CHANGES_SHAPE);
}

/* One pass after another, nothing would have run after the first that failed. */
static void forget_later_failures(const pipeline *p)
{
    uint32_t first = UINT32_MAX;
    for (const stil_func *f = stil_first_func(p->m); f; f = stil_next_func(f))
        if (f->diagnostics.count && progress_of(p, f)->last_step < first)
            first = progress_of(p, f)->last_step;
    for (stil_func *f = stil_first_func(p->m); f; f = stil_next_func(f))
        if (f->diagnostics.count && progress_of(p, f)->last_step > first)
            f->diagnostics = (diagnostics){0};
}

/* Gives every symbol an entry in `funcs`.  Any pass that is not concurrent may have added some. */
static bool cover_symbols(pipeline *p)
{
    if (p->funcs.count < p->m->num_symbols && !vec_resize(&p->heap, &p->funcs, p->m->num_symbols))
        p->m->heap.exhausted = true;
    return stil_ok(p->m);
}

/* Returns whether the stage changed the module.  Only its last pass can have a `run_module`. */
static bool run_stage(pipeline *p, size_t first, size_t count)
{
    stil_module *m = p->m;
    stage s = {p, p->steps.at + first, count, false, false};
    const stil_pass *last = s.steps[count - 1].pass;
    if (last->run_func && last->concurrent && cover_symbols(p)) {
        find_effects(m);
        m->effects_are_in_use = true;
        for_each_body(m, run_on_func, &s);
        m->effects_are_in_use = false;
        if (m->failed)
            forget_later_failures(p);
    } else if (last->run_func) {
        for (stil_func *f = stil_first_func(m); f && cover_symbols(p); f = stil_next_func(f))
            if (f->body)
                run_on_func(f, &s);
    }
    if (s.changed_effects)
        m->effects_known = false;
    if (!last->run_module || !stil_ok(m) || !last->run_module(m, last->user))
        return s.changed;
    stil_invalidate(m, last->invalidates);
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        f->has_no_redundant_phi = false;
    /* A pass on the whole module does not say which functions it changed, but new nodes show it. */
    if (s.steps[count - 1].kind == NEEDS_TIDYING && cover_symbols(p))
        for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
            progress_of(p, f)->needs_tidying |= f->next_ref != progress_of(p, f)->size;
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
static bool run_and_watch(pipeline *p, size_t index, bool again)
{
    stil_module *m = p->m;
    double start = now();
    stil_pass_report done = {p->steps.at[index].pass, m, run_stage(p, index, 1), 0};
    done.seconds = now() - start;
    if (again && !done.changed)
        return false;
    if (p->options.observe)
        p->options.observe(&done, p->options.user);
    if (p->options.verify_each && stil_ok(m) && !stil_verify(m))
        report(blame_module(m), "the module does not verify after the pass '%s' (number %zu)",
               done.pass->name, index + 1);
    return done.changed;
}

/* The summary is made here because this runs on all threads, and finding effects on only one. */
static void prepare_func(stil_func *f, void *unused)
{
    verify_if_edited(f, unused);
    if (is_func_ok(f))
        check_switches(f);
    if (!is_func_ok(f))
        return;
    pin_freedoms(f);
    summary_of(f);
}

static void run_steps(pipeline *p)
{
    stil_module *m = p->m;
    stil_invalidate(m, STIL_ALL_ANALYSES);
    check_module_switches(m);
    verify_module(m, prepare_func);
    for (size_t i = 0, length; i < p->steps.count && stil_ok(m); i += length) {
        const stil_pass *pass = p->steps.at[i].pass;
        length = is_watched(p) ? 1 : stage_length(p->steps.at + i, p->steps.count - i);
        for (size_t runs = 1; stil_ok(m); runs++) {
            bool changed = is_watched(p) ? run_and_watch(p, i, runs > 1) : run_stage(p, i, length);
            if (!changed || !pass->repeats)
                break;
            if (runs == MAX_REPEATS && stil_ok(m))
                report(blame_module(m),
                       "the pass '%s' has run %d times, and still changes the module", pass->name,
                       MAX_REPEATS);
        }
    }
    stil_invalidate(m, STIL_ALL_ANALYSES);
}

static void add_pass(pipeline *p, const stil_pass *pass)
{
    if (!pass || !pass->name)
        report(blame_module(p->m), "pass %u is missing (NULL), or has no name", p->steps.count + 1);
    else if (!LEAVES_RESERVED(pass))
        report(blame_module(p->m), "the pass '%s': " RESERVED_IS_SET(stil_pass), pass->name);
    else
        vec_push(&p->heap, &p->steps, (step){.pass = pass});
}

/* Runs the steps that have been added, and frees the pipeline. */
static bool finish_pipeline(pipeline *p, const stil_pipeline_options *options)
{
    p->options = options ? *options : p->options;
    p->m->heap.exhausted |= heap_exhausted(&p->heap);
    if (LEAVES_RESERVED(&p->options))
        run_steps(p);
    else
        report(blame_module(p->m), RESERVED_IS_SET(stil_pipeline_options));
    heap_release(&p->heap);
    return stil_ok(p->m);
}

bool stil_run_passes(stil_module *module, const stil_pass *const *passes, size_t count,
                     const stil_pipeline_options *options)
{
    if (!module)
        return false;
    pipeline p = {.m = module};
    heap_init(&p.heap, 0);
    for (size_t i = 0; i < count && p.steps.count == i; i++)
        add_pass(&p, passes ? passes[i] : NULL);
    return finish_pipeline(&p, options);
}

static void add_own_passes(pipeline *p, const stil_clause *clauses)
{
    const stil_clause *own = stil_find_clause(clauses, STIL_CLAUSE_PASSES);
    const stil_pass *const *passes = own ? ((stil_pass_supplier)own->function)() : NULL;
    while (passes && *passes)
        add_pass(p, *passes++);
}

bool run_recipe(stil_module *module, const step *steps, size_t count, bool is_thorough,
                const stil_pipeline_options *options)
{
    if (!module)
        return false;
    pipeline p = {.m = module};
    heap_init(&p.heap, 0);
    for (size_t i = 0; i < module->il->num_types; i++)
        add_own_passes(&p, module->il->types[i]->clauses);
    const bool is_for_size = spares_size(module);
    for (size_t i = 0; i < count; i++)
        if (steps[i].aim == LENGTHENS ? !is_for_size
                                      : steps[i].aim != FUSES || module->has_body_ops)
            vec_push(&p.heap, &p.steps, steps[i]);
    for (size_t i = 0; is_thorough && i < module->il->num_ops; i++)
        if (module->ops[i].brings_passes)
            add_own_passes(&p, module->il->ops[i]->clauses);
    return finish_pipeline(&p, options);
}
