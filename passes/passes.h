/* passes.h - the stock passes, and the edits that several of them make.
 *
 * A pass may assume that its function verifies, and leaves it so.  If memory runs out, it only has
 * to return.
 */
#ifndef PASSES_PASSES_H
#define PASSES_PASSES_H

#include <stil/builder.h>
#include <stil/registry.h>

#include "builders/phis.h"
#include "builders/promote.h"
#include "il/analysis/effects.h"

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

bool register_stock_passes(stil_registry *registry);

/* Our passes never give a function an effect, so its summary stays true, if less sharp. */
enum {
    CHANGES_CODE = STIL_CODE_ANALYSES & ~STIL_CALL_EFFECTS,
    CHANGES_SHAPE = STIL_ALL_ANALYSES & ~STIL_CALL_EFFECTS
};

/* A module that exports no function has not said which are wanted, so all of them are (dce.c). */
bool exports_a_function(const stil_module *m);

/* ---- Translation (lower/) ---- */

/* What a back end asks of a translation. */
typedef struct {
    /* For a last step within one IL, which keeps only what the back end can write; else NULL. */
    bool (*has_meaning)(const stil_op_desc *op);
    const char *language; /* what messages call the target */
    bool lacks_structs;   /* so that nothing is kept whole at a border */
} translation_goal;

/* stil_translate, to any IL and with any options. */
stil_module *translate_module(stil_module *from, const stil_il *il, const stil_lowering *lowering,
                              const stil_module_options *options, translation_goal goal);

/* The module's import of a C function, which is added if need be.  An import must have its C name,
 * so an internal symbol makes way. */
stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type);

/* Ends a function that only stands in for the one it calls.  A method ends as that one did. */
void return_as_callee_did(stil_builder *b, const stil_assign *call, stil_var *const *results,
                          size_t count);

/* Copies the diagnostics of a module that was made from `m`. */
void adopt_diagnostics(stil_module *m, stil_module *from);

/* ---- Statements (reshape.c).  Each that returns a bool says whether it changed anything. ---- */

/* Lists the compound statements in tree order, and so outer before inner. */
bool list_compounds(stil_func *f, ref_vec *list);

/* The arm of an IF or SWITCH that a literal selects. */
node *selected_arm(const stil_func *f, const node *stmt, const node *literal);

/* Removes what a condition that is a literal rules out. */
bool fold_branch(stil_func *f, node *stmt);

/* Moves the statements from `first` on to the end of another SEQ.  Edges are left alone. */
void move_rest(const stil_func *f, node *first, node *seq);

/* Turns the test of a loop into `if not cond { break }`, and returns that IF. */
node *test_to_break(stil_func *f, node *loop);

/* The reverse, for an IF of the header whose else arm only breaks. */
void break_to_test(stil_func *f, node *loop, node *guard);

#endif
