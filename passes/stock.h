/* stock.h - the stock passes, and the edits that several of them make.
 *
 * A pass may assume that its function verifies, and leaves it so.  If memory runs out, it only has
 * to return.
 */
#ifndef PASSES_STOCK_H
#define PASSES_STOCK_H

#include <stil/builder.h>
#include <stil/registry.h>

extern const stil_pass copy_prop_pass, sccp_pass, gvn_pass, dce_pass, simplify_pass, licm_pass,
    inline_pass, enter_ssa_pass, leave_ssa_pass, ssaify_pass, rewrite_pass, lower_pass,
    lower_once_pass, specialize_pass, single_exits_pass, cells_pass;

/* `dce` without its part for symbols, which would end a stage. */
extern const stil_pass dce_code_pass;

/* A function's `news`: what -O has done to it so far. */
enum {
    NUMBERED = 1 << 0,
    REWRITTEN = 1 << 1,
    THINNED = 1 << 2,  /* `simplify` has done something, */
    RESHAPED = 1 << 3, /* and more than to remove empty statements */
    INLINED = 1 << 4,
    IMPROVED = 1 << 5,
    MOVED = 1 << 6,
    THINNED_AT_LAST = 1 << 7,
    UNTIDY = 1 << 8, /* it may have copies or redundant phis */
    REDUCED = 1 << 9 /* `rewrite` has found that a value is a literal, or another value */
};

/* Our passes never give a function an effect, so its summary stays true, if less sharp. */
enum {
    CHANGES_CODE = STIL_CODE_ANALYSES & ~STIL_CALL_EFFECTS,
    CHANGES_SHAPE = STIL_ALL_ANALYSES & ~STIL_CALL_EFFECTS
};

#endif
