/* pipeline.c - running passes, and the list that -O runs. */
#include <string.h>
#include <time.h>

#include "il/closures.h"
#include "passes/passes.h"

enum { MAX_REPEATS = 100 };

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

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static bool run_pass(stil_module *m, const stil_pass *pass)
{
    bool changed = false;
    /* The effects belong to the module, and are dropped once, when every function is done. */
    for (stil_func *f = stil_first_func(m); pass->run_func && f && stil_ok(m);
         f = stil_next_func(f)) {
        if (f->body && pass->run_func(f, pass->user)) {
            stil_invalidate(f, pass->invalidates & ~(stil_analyses)STIL_CALL_EFFECTS);
            changed = true;
        }
    }
    if (changed && (pass->invalidates & STIL_CALL_EFFECTS))
        m->effects_known = false;
    if (pass->run_module && stil_ok(m) && pass->run_module(m, pass->user)) {
        stil_invalidate(m, pass->invalidates);
        changed = true;
    }
    return changed;
}

/* Returns whether the pass changed the module, and left it sound. */
static bool run_and_watch(stil_module *m, const stil_pass *pass, const stil_pipeline_options *o,
                          size_t index, bool again)
{
    if (!stil_ok(m))
        return false;
    double start = now();
    stil_pass_report done = {pass, m, run_pass(m, pass), 0};
    done.seconds = now() - start;
    if (again && !done.changed)
        return false;
    if (o->observe)
        o->observe(&done, o->user);
    if (o->verify_each && stil_ok(m) && !stil_verify(m))
        report(blame_module(m), "the module does not verify after the pass '%s' (number %zu)",
               pass->name, index + 1);
    return done.changed && stil_ok(m);
}

bool stil_run_passes(stil_module *module, const stil_pass *const *passes, size_t count,
                     const stil_pipeline_options *options)
{
    const stil_pipeline_options o = options ? *options : (stil_pipeline_options){0};
    if (!stil_verify(module))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!passes || !passes[i] || !passes[i]->name)
            return report(blame_module(module), "pass %zu is missing (NULL), or has no name",
                          i + 1);
    stil_invalidate(module, STIL_ALL_ANALYSES);
    for (size_t i = 0; i < count && stil_ok(module); i++) {
        for (size_t runs = 0;
             run_and_watch(module, passes[i], &o, i, runs > 0) && passes[i]->repeats;)
            if (++runs == MAX_REPEATS)
                report(blame_module(module),
                       "the pass '%s' has run %d times, and still changes the module",
                       passes[i]->name, MAX_REPEATS);
    }
    stil_invalidate(module, STIL_ALL_ANALYSES);
    return stil_ok(module);
}

bool stil_optimize(stil_module *module, const stil_pipeline_options *options)
{
    /* The first round makes functions their true size for the inliner.  Hoisting brings equal
     * operations together, so value numbering follows it, and each removal opens the way to others.
     */
    static const stil_pass *const usual[] = {
        &enter_ssa_pass, &copy_prop_pass, &sccp_pass,      &gvn_pass,  &rewrite_pass,  &dce_pass,
        &simplify_pass,  &inline_pass,    &copy_prop_pass, &sccp_pass, &simplify_pass, &gvn_pass,
        &rewrite_pass,   &licm_pass,      &gvn_pass,       &dce_pass,  &simplify_pass, &dce_pass};
    /* Inlining one closure shows which others it calls. */
    static const stil_pass *const for_closures[] = {&enter_ssa_pass, &cells_pass, &inline_pass,
                                                    &cells_pass,     &dce_pass,   &inline_pass,
                                                    &cells_pass};
    const stil_pass *passes[COUNT_OF(for_closures) + COUNT_OF(usual)];
    size_t count =
        module && find_closure_ops(module->il, &(closure_ops){0}) ? COUNT_OF(for_closures) : 0;
    memcpy(passes, for_closures, count * sizeof *passes);
    memcpy(passes + count, usual, sizeof usual);
    return stil_run_passes(module, passes, count + COUNT_OF(usual), options);
}
