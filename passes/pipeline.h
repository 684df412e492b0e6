/* pipeline.h - running a list of passes in which some run only where others have left them work. */
#ifndef PASSES_PIPELINE_H
#define PASSES_PIPELINE_H

#include <stil/pass.h>

typedef enum {
    PLAIN,               /* the pass runs on every function */
    NEEDS_TIDYING,       /* the same, and a function that it changes is to be tidied */
    MAY_ASK_FOR_TIDYING, /* the same, but the pass says which: see stock.h */
    TIDIES,              /* the pass runs only on those functions */
    ENDS_TIDYING         /* the same, and they then count as tidy */
} step_kind;

typedef struct {
    const stil_pass *pass;
    step_kind kind;
    bool lengthens; /* the code, so that a module with [optimize=size] goes without it */
} step;

/* Runs the passes that the IL's types bring, and then the steps. */
bool run_recipe(stil_module *module, const step *steps, size_t count,
                const stil_pipeline_options *options);

#endif
