/* pass.h - passes, and running them.  doc/passes.md describes the stock ones. */
#ifndef STIL_PASS_H
#define STIL_PASS_H

#include <stil/analysis.h>
#include <stil/table.h>

STIL_BEGIN_API

/* Zero is the default of every field.  A pass has one of the two functions, or both, in this order.
 * Each returns whether it changed anything, and fails by adding a diagnostic. */
typedef struct stil_pass {
    const char *name, *summary;
    stil_analyses invalidates;                     /* where it has changed something */
    bool (*run_func)(stil_func *func, void *user); /* called for each function that has a body */
    bool (*run_module)(stil_module *module, void *user);
    void *user;
    bool repeats; /* it runs again until it changes nothing, and is observed after each change */
    /* `run_func` may run on several threads at once, and before earlier passes have come to other
     * functions.  It edits and blames only its function, and asks nothing of others but types and
     * effects, which stay as they are until the pass has ended. */
    bool concurrent;
    uint64_t reserved[6];
} stil_pass;

/* Only the library makes one. */
typedef struct stil_pass_report {
    const stil_pass *pass;
    stil_module *module;
    bool changed;
    double seconds;
} stil_pass_report;

/* Zero is the default of every field. */
typedef struct {
    bool verify_each; /* a fault is then a diagnostic that names the pass */
    void (*observe)(const stil_pass_report *report, void *user); /* called after each pass */
    void *user;
    uint64_t reserved[6];
} stil_pipeline_options;

/* Verifies what has been edited since it last was, and runs passes until one fails.  `options` may
 * be NULL.  Returns whether the module is free of diagnostics. */
bool stil_run_passes(stil_module *module, const stil_pass *const *passes, size_t count,
                     const stil_pipeline_options *options);

/* The same, with the passes of `stil opt -O`. */
bool stil_optimize(stil_module *module, const stil_pipeline_options *options);

/* The same, with only the quick ones that -O begins with.  They leave the shape of each loop. */
bool stil_clean_up(stil_module *module, const stil_pipeline_options *options);

/* ---- Derivatives.  doc/derivatives.md gives their signatures. ---- */

/* These declare the imports @NAME.gradient and @NAME.tangent, which code can then call. */
stil_func *stil_gradient_of(stil_func *func);
stil_func *stil_tangent_of(stil_func *func);

/* Defines all such imports.  If there are any, it first lowers the module in place, so find its
 * symbols again by name. */
bool stil_differentiate(stil_module *module);

STIL_END_API
#endif
