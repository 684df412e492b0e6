/* edit.h - making a function from the bottom up, and changing one.
 *
 * Every call keeps parents, edges, phi operands and use counts right.  In a function's body, code
 * that an edit makes unreachable is erased at once, and a new edge gives the phis at its end an
 * empty operand, which stil_set_phi_operand fills.  Only stil_verify checks dominance.
 */
#ifndef STIL_EDIT_H
#define STIL_EDIT_H

#include <stil/tree.h>

STIL_BEGIN_API

/* ---- Vars and locals.  A name may be NULL. ---- */

/* A var that can be used at once, and that stil_new_assign or stil_add_phi defines later. */
stil_var *stil_new_var(stil_func *func, const char *name, const stil_type *type);

/* The function's one var for these bits, and for a type's default value. */
stil_var *stil_literal(stil_func *func, const stil_type *type, stil_value value);
stil_var *stil_default_value(stil_func *func, const stil_type *type);

/* A local of a function in locals form.  It starts each call as its type's default. */
stil_local *stil_new_local(stil_func *func, const char *name, const stil_type *type);

/* Makes every use of `old`, and its handle, mean `var`, in amortised constant time.  The
 * assignment of `old` stays until it is erased. */
void stil_replace_var(stil_var *old, stil_var *var);

/* ---- Assignments ---- */

/* A right-hand side.  Leave zero what its kind does not need. */
typedef struct {
    stil_rhs_kind kind;
    int opcode;             /* OP */
    const stil_attr *attrs; /* OP; they are copied */
    stil_var *const *operands;
    size_t num_operands;
    stil_node *target;                    /* CALL, FUNC, GET and SET */
    const stil_type *type;                /* CONS; NULL for the tuple of the operands */
    size_t index;                         /* ELEMENT */
    const stil_type *const *result_types; /* OP: one for each result, if any is left open */
    uint64_t reserved[2];
} stil_rhs;

/* Checks the types and makes an assignment that is in no block yet.  It defines the vars in
 * `results`, which come from stil_new_var, or new ones if that is NULL. */
stil_assign *stil_new_assign(stil_func *func, const stil_rhs *rhs, stil_var *const *results,
                             size_t num_results);

/* These place an assignment, or move one that has a place.  Phis do not move. */
void stil_append(stil_block *block, stil_assign *assign);
void stil_insert_before(stil_assign *anchor, stil_assign *assign);

/* Erases an assignment or phi whose results nothing else uses. */
void stil_erase(stil_assign *assign);

/* Defines `var`, from stil_new_var, by a phi whose operands are still empty.  The first block of an
 * arm or of a loop's body has a single predecessor, and takes no phis. */
stil_assign *stil_add_phi(stil_block *block, stil_var *var);

/* Before the blocks join a body, `pred` is taken on trust; it is checked when they do.  For an arm
 * or a body that is left out, name the block that would enter it. */
void stil_set_phi_operand(stil_assign *phi, stil_block *pred, stil_var *var);

/* ---- Blocks ---- */

/* An empty block that falls through, and is in no statement yet. */
stil_block *stil_new_block(stil_func *func, const char *name);

/* Sets how control leaves a block: STIL_EXIT_FALL, or RETURN, STABILIZE or DIE with their vars. */
void stil_set_exit(stil_block *block, stil_exit_kind kind, stil_var *const *vars, size_t count);

/* The target must enclose the block by the time that they join a body. */
void stil_set_break(stil_block *block, stil_stmt *loop_or_scope);
void stil_set_continue(stil_block *block, stil_stmt *loop);
void stil_set_trap(stil_block *block, stil_trap_code code);

/* Cuts a block of a body in two, and returns the second part.  That takes the assignments from
 * `first` on (none if it is NULL), the exit and the outgoing edges. */
stil_block *stil_split_block(stil_block *block, stil_assign *first);

/* The reverse: `block` takes in the block that stands directly after it, which is erased. */
void stil_merge_next_block(stil_block *block);

/* ---- Statements ----
 *
 * Each part is used once.  The constructors flatten SEQs, which uses them up, and add the blocks
 * that the invariants call for.  A part that is NULL is empty. */

/* A block as a statement; statements in a row; and a choice that is made at the end of `pre`. */
stil_stmt *stil_mk_block(stil_block *block);
stil_stmt *stil_mk_seq(stil_func *func, stil_stmt *const *stmts, size_t count);
stil_stmt *stil_mk_if(stil_block *pre, stil_var *cond, stil_stmt *then, stil_stmt *otherwise);

/* With no `cond`, the loop runs until an exit leaves it.  A do-while has no `body`. */
stil_stmt *stil_mk_while(stil_func *func, stil_stmt *header, stil_var *cond, stil_stmt *body);
stil_stmt *stil_mk_scope(stil_func *func, stil_stmt *body);

typedef struct {
    stil_ints values;
    stil_stmt *body;
} stil_switch_case;

/* Switches on an i32 or i64.  No value selects two arms, and no arm falls into the next. */
stil_stmt *stil_mk_switch(stil_block *pre, stil_var *value, const stil_switch_case *cases,
                          size_t count, stil_stmt *otherwise);

/* Gives a function its body, erasing any old one, and derives the edges. */
void stil_set_body(stil_func *func, stil_stmt *body);

/* Puts a new statement at the end of a block of a body, before the block's exit.  A compound
 * statement that is in the body already moves there, along with the phis of its join. */
void stil_insert_stmt(stil_block *block, stil_stmt *stmt);

/* Erases `old` from a body, and puts `stmt` in its place: a new statement, one of the SEQs of
 * `old`, or NULL for nothing.  The `pre` block of `old` stays, as do phis at its entry and after
 * it, so blocks are left side by side. */
void stil_replace_stmt(stil_stmt *old, stil_stmt *stmt);

/* Erases an arm of a SWITCH in a body.  Its values then select the default, which cannot go. */
void stil_erase_case(stil_stmt *arm);

/* ---- Functions and other symbols ---- */

/* Erases the locals that the body neither reads nor writes. */
void stil_erase_unused_locals(stil_func *func);

/* Erases symbols, in time that grows with the number that the module has, and frees their names.
 * stil_verify reports any reference to them that is left. */
void stil_erase_symbols(stil_module *module, stil_node *const *symbols, size_t count);

/* An internal copy of a function that verifies, under a new name and with compact ids. */
stil_func *stil_clone_func(stil_func *func, const char *name);

STIL_END_API
#endif
