/* tree.h - reading a function, which is a tree of statements and an SSA graph at once.
 *
 *     stmt = BLOCK block
 *          | SEQ stmt...
 *          | IF     { pre: block, cond, then: SEQ, else: SEQ }
 *          | WHILE  { header: SEQ, cond or none, body: SEQ }
 *          | SWITCH { pre: block, value, arms: SEQ... }
 *          | SCOPE  SEQ
 *
 * These invariants hold in a function's body:
 *
 *  - Every SEQ is flat, and begins and ends with a block.  A block stands before and after each
 *    compound statement (a `pre` block counts).
 *  - Edges follow from the tree, and join reachable blocks only.  Tree order is a reverse
 *    postorder.  A block that cannot be reached is empty, and last in its SEQ.
 *  - A phi has one operand for each predecessor of its block.
 *  - Use counts are exact.  They include uses by nodes that are not in the body yet.
 *
 * A call that finds nothing, or is given an index out of range, returns NULL or 0.
 */
#ifndef STIL_TREE_H
#define STIL_TREE_H

#include <stil/core.h>

STIL_BEGIN_API

/* ---- Functions ---- */

/* The SEQ that is all of the function; NULL if it has none yet, or is imported. */
stil_stmt *stil_body(const stil_func *func);

/* Parameters are vars that no assignment defines. */
size_t stil_num_params(const stil_func *func);
stil_var *stil_param(const stil_func *func, size_t index);

/* Whether it was made as the body of an operation; and the types of the parameters that an
 * operation passes to it, which come before those for what it captures. */
bool stil_is_body(const stil_func *func);
stil_types stil_body_params(const stil_func *func);

/* The locals of a function in locals form. */
stil_local *stil_first_local(const stil_func *func);
stil_local *stil_next_local(const stil_local *local);

/* All blocks in tree order, from the entry block on. */
stil_block *stil_first_block(const stil_func *func);
stil_block *stil_following_block(const stil_block *block);

/* ---- Statements ---- */

typedef enum {
    STIL_STMT_BLOCK = 1,
    STIL_STMT_SEQ,
    STIL_STMT_IF,
    STIL_STMT_WHILE,
    STIL_STMT_SWITCH,
    STIL_STMT_SCOPE
} stil_stmt_kind;

/* 0 for poison. */
stil_stmt_kind stil_stmt_kind_of(const stil_stmt *stmt);

/* The children of a SEQ are its statements, and those of a compound statement are its SEQs: then
 * and else, header and body, or the arms. */
stil_stmt *stil_parent(const stil_stmt *stmt);
stil_stmt *stil_first_child(const stil_stmt *stmt);
stil_stmt *stil_last_child(const stil_stmt *stmt);
stil_stmt *stil_next_sibling(const stil_stmt *stmt);

/* Where control enters a statement: the block of a BLOCK, the `pre` block of an IF or SWITCH, the
 * block that holds the phis of a WHILE's back edges. */
stil_block *stil_entry_block(const stil_stmt *stmt);

/* Where control goes when the statement completes, which is the block with the phis of the join;
 * NULL at the end of a function. */
stil_block *stil_next_block(const stil_stmt *stmt);

/* What an IF, WHILE or SWITCH tests. */
stil_var *stil_cond(const stil_stmt *stmt);

/* The values that select an arm of a SWITCH.  The default arm, of which there is one, has none. */
stil_ints stil_case_values(const stil_stmt *arm);

/* A walk that enters and later leaves each statement of a subtree:
 *
 *     for (stil_walk w = stil_walk_from(root); w.stmt; stil_walk_next(&w)) ...
 *
 * Setting `leaving` on entry skips the statement's children.  A walk cannot go on from a statement
 * that has been erased, so list those that are to be replaced first. */
typedef struct {
    stil_stmt *stmt;
    bool leaving;
    const stil_stmt *root;
} stil_walk;

/* A walk that is entering `root`, and its next step.  After it has left `root`, `stmt` is NULL. */
stil_walk stil_walk_from(const stil_stmt *root);
void stil_walk_next(stil_walk *walk);

/* ---- Blocks ---- */

/* The IF or SWITCH whose `pre` block it is, or else its BLOCK statement. */
stil_stmt *stil_block_parent(const stil_block *block);

/* Whether control can come to the block from the entry of a body. */
bool stil_is_reachable(const stil_block *block);

/* Predecessors come in no promised order. */
size_t stil_num_preds(const stil_block *block);
stil_block *stil_pred(const stil_block *block, size_t index);

/* Successors: then and else; the arms in order; or a loop's body and the block after the loop. */
size_t stil_num_succs(const stil_block *block);
stil_block *stil_first_succ(const stil_block *block);
stil_block *stil_next_succ(const stil_block *block, const stil_block *succ);

typedef enum {
    STIL_EXIT_FALL, /* to what follows in the tree */
    STIL_EXIT_BREAK,
    STIL_EXIT_CONTINUE,
    STIL_EXIT_RETURN,
    STIL_EXIT_STABILIZE,
    STIL_EXIT_DIE,
    STIL_EXIT_TRAP
} stil_exit_kind;

/* The values of a RETURN or STABILIZE are the block's operands (node.h). */
stil_exit_kind stil_exit_of(const stil_block *block);
stil_stmt *stil_exit_target(const stil_block *block);
stil_trap_code stil_exit_trap(const stil_block *block);

/* A block's phis and its other assignments are two lists.  A forward loop over one may erase the
 * assignment that it stands on, and go on from there. */
stil_assign *stil_first_phi(const stil_block *block);
stil_assign *stil_first_assign(const stil_block *block);
stil_assign *stil_last_assign(const stil_block *block);
stil_assign *stil_next_assign(const stil_assign *assign);
stil_assign *stil_prev_assign(const stil_assign *assign);

/* ---- Assignments ---- */

typedef enum {
    STIL_RHS_VAR = 1, /* a copy of the operand */
    STIL_RHS_LIT,     /* the same, when that is a literal */
    STIL_RHS_OP,
    STIL_RHS_CONS,
    STIL_RHS_ELEMENT,
    STIL_RHS_CALL,
    STIL_RHS_CALL_INDIRECT,
    STIL_RHS_FUNC, /* a function as a value */
    STIL_RHS_GET_LOCAL,
    STIL_RHS_SET_LOCAL,
    STIL_RHS_GET_GLOBAL,
    STIL_RHS_SET_GLOBAL,
    STIL_RHS_PHI
} stil_rhs_kind;

/* What an assignment does, and the block that holds it, if any does yet. */
stil_rhs_kind stil_rhs_kind_of(const stil_assign *assign);
stil_block *stil_block_of(const stil_assign *assign);

/* Results.  One that stil_replace_var has retired is NULL: nothing can use it any more. */
size_t stil_num_results(const stil_assign *assign);
stil_var *stil_result(const stil_assign *assign, size_t index);

/* The opcode of an OP, or -1, and its attributes. */
int stil_opcode(const stil_assign *assign);
const stil_attr *stil_attrs(const stil_assign *assign);

/* The function of a CALL or FUNC, or the local or global of a GET or SET. */
stil_node *stil_target(const stil_assign *assign);

/* Which element an ELEMENT takes. */
size_t stil_element_index(const stil_assign *assign);

/* The value that a phi takes when control comes from `pred`. */
stil_var *stil_phi_operand(const stil_assign *phi, const stil_block *pred);

/* What the assignment may do besides defining its results. */
stil_traits stil_traits_of(const stil_assign *assign);

/* Whether two assignments of a function apply the same operation to the same vars, in either order
 * if it is commutative.  Those that do have the same hash, which never depends on an address. */
bool stil_same_rhs(const stil_assign *a, const stil_assign *b);
uint64_t stil_rhs_hash(const stil_assign *assign);

/* If the assignment is an OP whose operands are literals, that touches no state and does not trap
 * on them, stores a literal for each of its results and returns true.  Operands and results of
 * more than 64 KiB in all are not folded. */
bool stil_fold(const stil_assign *assign, stil_var **results);

/* ---- Vars ---- */

/* Whether two handles mean one var, as they may once either has been replaced. */
bool stil_same_var(const stil_var *a, const stil_var *b);

/* How many operands are this var, in constant time. */
size_t stil_use_count(const stil_var *var);

/* NULL for a parameter, a literal, or a var that nothing defines yet. */
stil_assign *stil_def(const stil_var *var);

/* A literal is a var that needs no assignment.  The value of any other var is zeros. */
bool stil_is_literal(const stil_var *var);
stil_value stil_literal_value(const stil_var *var);

STIL_END_API
#endif
