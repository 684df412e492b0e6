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

typedef enum {
    SHORTENS,
    LENGTHENS, /* the code, so that a module with [optimize=size] goes without it */
    FUSES      /* bodies, so that an IL in which no operator has one goes without it */
} step_aim;

typedef struct {
    const stil_pass *pass;
    step_kind kind;
    step_aim aim;
} step;

/* Runs the passes that the IL's types bring, then the steps, and if it is thorough then those that
 * its operators bring. */
bool run_recipe(stil_module *module, const step *steps, size_t count, bool is_thorough,
                const stil_pipeline_options *options);

#endif
