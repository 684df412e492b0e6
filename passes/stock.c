/* stock.c - the stock passes, and the lists of them that -O and `clean-up` run. */
#include "passes/stock.h"

#include "il/module/registry.h"
#include "il/support/heap.h"
#include "passes/pipeline.h"

bool register_stock_passes(stil_registry *registry)
{
    static const stil_pass *const stock[] = {
        &copy_prop_pass,   &sccp_pass,         &gvn_pass,           &rewrite_pass,
        &dce_pass,         &simplify_pass,     &prune_checks_pass,  &thread_jumps_pass,
        &selects_pass,     &divide_pass,       &promote_slots_pass, &forward_stores_pass,
        &dead_stores_pass, &licm_pass,         &hoist_loads_pass,   &keep_in_vars_pass,
        &rotate_pass,      &unroll_pass,       &unswitch_pass,      &reduce_strength_pass,
        &tail_calls_pass,  &inline_pass,       &enter_ssa_pass,     &leave_ssa_pass,
        &ssaify_pass,      &single_exits_pass, &specialize_pass,    &lower_pass,
        &lower_once_pass,  &fuse_pass};
    for (size_t i = 0; i < COUNT_OF(stock); i++)
        if (!register_stock_pass(registry, stock[i]))
            return false;
    return true;
}

/* clang-format off */

/* This makes functions their true size for the inliner.  Hoisting brings equal operations together, so
 * value numbering follows it.  What is hoisted needs a variable, so even `licm` lengthens the code. */
#define FIRST_ROUND                                         \
    {&enter_ssa_pass,           PLAIN,               SHORTENS},  \
    {&copy_prop_pass,           PLAIN,               SHORTENS},  \
    {&sccp_pass,                PLAIN,               SHORTENS},  \
    {&licm_pass,                PLAIN,               LENGTHENS}, \
    {&gvn_pass,                 PLAIN,               SHORTENS},  \
    {&rewrite_pass,             MAY_ASK_FOR_TIDYING, SHORTENS},  \
    {&dce_code_pass,            PLAIN,               SHORTENS},  \
    {&simplify_pass,            MAY_ASK_FOR_TIDYING, SHORTENS}

#define TIDYING                                             \
    {&copy_prop_pass,           TIDIES,              SHORTENS},  \
    {&sccp_pass,                TIDIES,              SHORTENS},  \
    {&rewrite_pass,             TIDIES,              SHORTENS},  \
    {&licm_pass,                TIDIES,              LENGTHENS}, \
    {&gvn_pass,                 TIDIES,              SHORTENS},  \
    {&dce_code_pass,            TIDIES,              SHORTENS},  \
    {&simplify_pass,            TIDIES,              SHORTENS}

static const step quick[] = {
    FIRST_ROUND,
    {&dce_pass,                 PLAIN,               SHORTENS},
    {&inline_pass,              NEEDS_TIDYING,       SHORTENS},
    TIDYING,
    {&dce_pass,                 ENDS_TIDYING,        SHORTENS}};

static const step thorough[] = {
    FIRST_ROUND,
    /* A function that has no recursion and no slot left can be inlined. */
    {&tail_calls_pass,          NEEDS_TIDYING,       LENGTHENS},
    {&promote_slots_pass,       NEEDS_TIDYING,       SHORTENS},
    {&dce_pass,                 PLAIN,               SHORTENS},
    {&inline_pass,              NEEDS_TIDYING,       SHORTENS},
    TIDYING,
    {&dce_code_pass,            ENDS_TIDYING,        SHORTENS},

    /* Inlining has brought operations together, and takes the old bodies into the new ones. */
    {&fuse_pass,                NEEDS_TIDYING,       FUSES},
    {&dce_pass,                 PLAIN,               FUSES},
    {&inline_pass,              NEEDS_TIDYING,       FUSES},

    /* Unrolling gives addresses constant offsets, which the passes on memory can compare. */
    {&inline_recursion_pass,    NEEDS_TIDYING,       LENGTHENS},
    {&unroll_pass,              NEEDS_TIDYING,       SHORTENS},
    {&thread_in_loops_pass,     NEEDS_TIDYING,       LENGTHENS},
    TIDYING,
    {&dce_code_pass,            ENDS_TIDYING,        SHORTENS},
    {&promote_slots_pass,       NEEDS_TIDYING,       SHORTENS},
    {&forward_stores_pass,      NEEDS_TIDYING,       SHORTENS},
    {&prune_checks_pass,        NEEDS_TIDYING,       SHORTENS},
    {&rotate_for_hoisting_pass, NEEDS_TIDYING,       LENGTHENS},
    {&hoist_loads_pass,         NEEDS_TIDYING,       LENGTHENS},
    {&keep_in_vars_pass,        NEEDS_TIDYING,       LENGTHENS},
    {&dead_stores_pass,         NEEDS_TIDYING,       SHORTENS},
    {&short_selects_pass,       NEEDS_TIDYING,       LENGTHENS},
    {&unswitch_pass,            NEEDS_TIDYING,       LENGTHENS},
    {&reduce_strength_pass,     NEEDS_TIDYING,       LENGTHENS},
    TIDYING,
    {&dce_pass,                 ENDS_TIDYING,        SHORTENS}};

/* clang-format on */

bool stil_clean_up(stil_module *module, const stil_pipeline_options *options)
{
    return run_recipe(module, quick, COUNT_OF(quick), false, options);
}

bool stil_optimize(stil_module *module, const stil_pipeline_options *options)
{
    return run_recipe(module, thorough, COUNT_OF(thorough), true, options);
}
