/* stock.h - declares the stock passes, and what they share with the pipeline.
 *
 * A pass may assume that its function verifies, and leaves it so.  If memory runs out, it only has
 * to return.
 */
#ifndef PASSES_STOCK_H
#define PASSES_STOCK_H

#include <string.h>

#include <stil/builder.h>
#include <stil/registry.h>

extern const stil_pass copy_prop_pass, sccp_pass, gvn_pass, dce_pass, simplify_pass, licm_pass,
    inline_pass, enter_ssa_pass, leave_ssa_pass, ssaify_pass, rewrite_pass, lower_pass,
    lower_once_pass, specialize_pass, single_exits_pass, fuse_pass;

extern const stil_pass promote_slots_pass, forward_stores_pass, dead_stores_pass, hoist_loads_pass,
    keep_in_vars_pass, rotate_pass, unroll_pass, unswitch_pass, reduce_strength_pass,
    tail_calls_pass, prune_checks_pass, thread_jumps_pass, selects_pass, divide_pass;

/* `dce` without its part for symbols, which would end a stage. */
extern const stil_pass dce_code_pass;

/* `rotate`, `thread-jumps` and `selects`, only where they are likely to pay. */
extern const stil_pass rotate_for_hoisting_pass, thread_in_loops_pass, short_selects_pass;

/* Puts the body of a tiny function in place of a call of itself. */
extern const stil_pass inline_recursion_pass;

/* For a pass that leaves work for others.  The list ends in NULL. */
void run_passes_on(stil_func *f, const stil_pass *const *passes);

bool register_stock_passes(stil_registry *registry);

/* In the first round of -O, the `user` of some passes points at a flag.  They set it when they have
 * done something that may give other passes more to do.  Otherwise their `user` is NULL. */
static inline void ask_for_second_round(bool *flag, bool is_worth_it)
{
    if (flag && is_worth_it)
        *flag = true;
}

/* Our passes never give a function an effect, so its summary stays true, if less sharp. */
enum {
    CHANGES_CODE = STIL_CODE_ANALYSES & ~STIL_CALL_EFFECTS,
    CHANGES_SHAPE = STIL_ALL_ANALYSES & ~STIL_CALL_EFFECTS
};

static inline bool spares_size(const stil_module *m)
{
    const char *goal = stil_annotation(m, "optimize");
    return goal && strcmp(goal, "size") == 0;
}

#endif
