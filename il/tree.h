/* tree.h - walking the tree, and the edges that follow from it. */
#ifndef IL_TREE_H
#define IL_TREE_H

#include <stil/run.h>

#include "il/func.h"

/* ---- Navigation (tree.c) ---- */

static inline block *first_block(const stil_func *f, const node *seq)
{
    return block_at(f, seq->first);
}

static inline block *last_block(const stil_func *f, const node *seq)
{
    return (block *)list_last(f, seq->first);
}

static inline node *first_arm(const stil_func *f, const node *compound)
{
    return node_at(f, compound->first);
}

static inline node *last_arm(const stil_func *f, const node *compound)
{
    return list_last(f, compound->first);
}

static inline block *loop_head(const stil_func *f, const node *loop)
{
    return first_block(f, first_arm(f, loop));
}

/* The IF, WHILE, SWITCH or SCOPE directly around a block or compound statement, or NULL. */
static inline node *enclosing(const stil_func *f, const node *n)
{
    return n->parent ? parent_of(f, node_at(f, n->parent)) : NULL;
}

static inline ref *preds_of(const block *b)
{
    return b->num_preds > 2 ? b->preds.far : (ref *)b->preds.near;
}

static inline bool falls_through(const block *b)
{
    return b->node.op == STIL_EXIT_FALL;
}

/* What the caller of a method learns from a block that leaves it. */
static inline stil_status status_of(const block *b)
{
    return b->node.op == STIL_EXIT_DIE         ? STIL_DIED
           : b->node.op == STIL_EXIT_STABILIZE ? STIL_STABILIZED
                                               : STIL_RETURNED;
}

static inline bool has_target(const block *b)
{
    return b->node.op == STIL_EXIT_BREAK || b->node.op == STIL_EXIT_CONTINUE;
}

/* Whether the SEQ only keeps an IF or SWITCH that stands alone together with its `pre` block. */
static inline bool is_carrier(const node *n)
{
    return n->kind == NODE_SEQ && n->op;
}

/* The statement whose arms the block chooses among: an IF or SWITCH after it, or the WHILE whose
 * header it ends.  Its exit is not considered. */
node *branch_of(const stil_func *f, const block *b);

/* The first arm that a branch enters: for a WHILE, its body. */
static inline node *first_entered(const stil_func *f, const node *branch)
{
    return branch->kind == NODE_WHILE ? last_arm(f, branch) : first_arm(f, branch);
}

/* Whether the block begins an arm or a loop's body, and so has no predecessor but its branch. */
bool begins_arm(const stil_func *f, const block *b);

/* The WHILE whose header the block begins, or NULL. */
node *loop_headed_by(const stil_func *f, const block *b);

/* Where control goes when a statement completes, or NULL. */
block *continuation(const stil_func *f, const node *stmt);

/* What the block's `jump` is if it is reachable. */
block *derive_jump(const stil_func *f, const block *b);

/* A walk that enters and leaves each statement under `root`.  Blocks are only entered. */
typedef struct {
    node *at;
    bool leaving;
    const node *root;
} walk;

static inline void walk_next(const stil_func *f, walk *w)
{
    const node *n = w->at;
    if (!w->leaving && n->kind != NODE_BLOCK) {
        if (n->first)
            w->at = node_at(f, n->first);
        else
            w->leaving = true;
    } else if (n == w->root) {
        w->at = NULL;
    } else {
        w->leaving = !n->next;
        w->at = node_or_null(f, n->next ? n->next : n->parent);
    }
}

#define EACH_WALK(w, f, from) for (walk w = {(from), false, (from)}; w.at; walk_next(f, &w))

block *following_block(const stil_func *f, const block *b);

/* The blocks of the body, in tree order. */
#define EACH_BLOCK(b, f)                                                         \
    for (block *b = (f)->body ? first_block(f, node_at(f, (f)->body)) : NULL; b; \
         b = following_block(f, b))

/* ---- Edges (edges.c) ---- */

/* Makes `to` the jump of a block that has none.  Its phis gain an empty operand. */
bool add_jump(stil_func *f, block *from, block *to);
void remove_jump(stil_func *f, block *from);

/* Makes the reachable block `from` the predecessor of an arm. */
void enter_arm(stil_func *f, const block *from, const node *arm);

/* Removes every edge into the block, and unsettles the blocks that jumped to it. */
void drop_preds(stil_func *f, block *b);

/* Gives `to`, which has none, the jump of `from`.  The phis at its end keep their operands. */
void hand_over_jump(const stil_func *f, block *from, block *to);

/* Gives `to`, which has none, the outgoing edges of `from`.  `to` already has its place. */
void move_edges(stil_func *f, block *from, block *to);

/* Notes that the edges of a block of the body may no longer be what the tree says. */
void unsettle(stil_func *f, block *b);

/* Notes that control reaches a block, whose edges are then due. */
void reach_block(stil_func *f, block *b);

/* Derives the edges of the unsettled blocks, and of all that they make reachable. */
void grow_edges(stil_func *f);

/* The same, and then erases what has become unreachable. */
void settle_edges(stil_func *f);

/* Erases the code under `root` that no edge has reached. */
void drop_unreachable(stil_func *f, node *root);

/* ---- Erasing (erase.c).  None of these asks whether the results are still used. ---- */

/* Gives up the node's uses of its operands, and leaves it none. */
void drop_operands(const stil_func *f, node *n);

/* Takes an assignment or a phi out of its block, if it is in one. */
void unplace(const stil_func *f, node *a);
void erase_assign(const stil_func *f, node *a);

/* Erases each assignment of a block's list. */
void erase_list(const stil_func *f, const ref *head);

/* Erases a statement with all that is in it, and unsettles the blocks that it jumped to. */
void erase_stmt(stil_func *f, node *stmt);

/* ---- Making things (assign.c, block.c and stmt.c) ---- */

/* The result types of a right-hand side. */
typedef struct {
    stil_types types;
    const stil_type *room[STIL_FIELDS_MAX];
} rhs_results;

/* Type-checks a right-hand side whose operands are sound handles (typing.c).  `given` is NULL, or
 * has the vars that stand for the results, whose types fill in what a signature leaves open. */
bool type_rhs(blame where, const stil_rhs *rhs, stil_var *const *given, size_t num_given,
              rhs_results *results);

/* Checks that these vars can leave the function by an exit of this kind. */
bool type_exit(blame where, stil_exit_kind kind, stil_var *const *vars, size_t count);

/* Checks the condition of a statement of this kind. */
bool type_cond(blame where, node_kind kind, const node *cond);

/* Checks that no value selects two arms of a SWITCH, and that it has one default. */
bool check_arms(blame where, const node *stmt);

/* Sorts the values of a switch, and checks that none comes twice. */
bool check_distinct(blame where, int64_t *values, size_t count);

/* Checks that a var can be written to a local or global. */
bool check_write(blame where, const stil_node *target, const node *var);

/* The right-hand side of an assignment, except for its operands. */
stil_rhs rhs_of(const stil_func *f, const node *a);

/* As their public namesakes (rhs.c). */
stil_traits traits_of_other(const node *a);

static inline stil_traits traits_of(const stil_func *f, const node *a)
{
    return a->kind == NODE_OP ? op_facts_of(f, a).traits : traits_of_other(a);
}

bool same_rhs(const stil_func *f, const node *a, const node *b);
uint64_t hash_rhs(const stil_func *f, const node *a);

/* Runs an OP that touches no state on `args`, one literal for each operand, and stores a literal
 * for each result.  False if it is any other assignment, or traps (fold.c). */
bool fold_op(stil_func *f, const node *a, node *const *args, node **results);

/* stil_new_assign, without the check that the function can be edited. */
node *make_assign(stil_func *f, const stil_rhs *rhs, stil_var *const *results, size_t num_results);

bool add_plain_attrs(stil_func *f, node *a, const stil_attr *attrs);

/* A short cut past make_assign for a plain operator, whose operands the caller has checked.  With
 * one operand, `y` is `x`. */
static ALWAYS_INLINE node *make_plain_op(stil_func *f, int opcode, const stil_attr *attrs, node *x,
                                         node *y)
{
    const op_facts op = f->symbol.module->ops[opcode];
    node *a = new_node(f, NODE_OP);
    if (!a)
        return NULL;
    bool binary = op.arity == 2;
    *a = (node){NODE_OP, binary ? 2 : 1, .op = (uint16_t)opcode, .type = op.result,
                .operands = {ref_of(x), binary ? ref_of(y) : 0}};
    if (op.num_attrs && !add_plain_attrs(f, a, attrs))
        return NULL;
    x->uses++;
    y->uses += binary;
    return a;
}

/* Checks an assignment that others are to go before. */
node *check_anchor(const stil_assign *handle);

/* Places an assignment before `anchor`, or last if that is NULL. */
void place_assign(const stil_func *f, block *b, node *anchor, node *a);

/* Makes an assignment and places it, with the position of `anchor` if there is one. */
node *insert_assign(stil_func *f, block *b, node *anchor, const stil_rhs *rhs);

/* The same for an operator with no attributes, and one operand or two.  It passes a NULL `x`
 * through. */
node *insert_op(stil_func *f, block *b, node *anchor, int opcode, node *x, node *y);

/* A new phi whose operands are empty, with the name of `like`.  It is first in its block. */
node *insert_phi(stil_func *f, block *b, const stil_type *type, const node *like);

/* Turns an undefined var into a phi with an empty operand for each predecessor of the block.  It
 * does not join the block's list. */
static inline bool make_phi(stil_func *f, node *var, const block *b)
{
    var->kind = NODE_PHI;
    if (make_operands(f, var, b->num_preds))
        return true;
    var->kind = NODE_UNDEFINED;
    return false;
}

/* Checks and sets an exit that takes vars, and leaves the edges alone. */
bool set_exit(stil_func *f, block *b, stil_exit_kind kind, stil_var *const *vars, size_t count);
void set_jump_exit(const stil_func *f, block *b, stil_exit_kind kind, const node *target);
bool set_trap_exit(stil_func *f, block *b, stil_trap_code code);

/* Checks the target of a BREAK or CONTINUE, though not that it encloses the block. */
node *check_target(stil_func *f, stil_exit_kind kind, const stil_stmt *target);

/* Checks a block that is about to be edited, and must be a reachable one of a body. */
block *check_reachable(const stil_block *handle);

/* Makes the block fall through, and leaves the edges alone. */
void clear_exit(const stil_func *f, block *b);

/* stil_split_block and stil_merge_next_block, without their checks. */
block *split_block(stil_func *f, block *b, node *first);
void merge_next_block(stil_func *f, block *b);

/* Adds an empty block to a SEQ, or a SEQ of one empty block to a compound statement, which may be
 * NULL.  They are attached if their parent is. */
block *add_block(stil_func *f, node *seq);
node *add_arm(stil_func *f, node *compound);

/* Adds a compound statement with no arms, and an empty block after it, to the end of a SEQ. */
node *add_compound(stil_func *f, node *seq, node_kind kind);

void set_cond(const stil_func *f, node *stmt, node *cond);

/* Checks and sets the values, of which there is at least one, that select an arm. */
bool set_case_values(stil_func *f, node *arm, stil_ints values);

bool has_default_arm(const stil_func *f, const node *stmt);

/* Checks that `*value` fits the type of `var`, and gives it the sign that the type gives it. */
bool fit_case_value(stil_func *f, const node *var, int64_t *value);

/* Takes a statement that is not part of another, or NULL for an empty one, and returns it as a SEQ
 * that begins and ends with a block. */
node *take_part(stil_func *f, const stil_stmt *part, const char *what);

/* Whether `n` is `outer` or lies inside it. */
bool is_within(const stil_func *f, const node *n, const node *outer);

/* ---- Results and locals (locals.c) ---- */

/* Makes result `index` of `a` mean `var`, unless it has been replaced already. */
void replace_result(const stil_func *f, const node *a, uint32_t index, node *var);

/* A read or a write of a local, placed before `anchor` or else last.  They pass NULL through. */
node *add_get(stil_func *f, block *b, node *anchor, node *local);
node *add_set(stil_func *f, block *b, node *anchor, node *local, node *var);

/* A local with the type and the name of a var or of another local. */
node *local_like(stil_func *f, const node *model);
void erase_local(stil_func *f, node *local);

/* ---- Changing a body (splice.c) ---- */

/* Makes a SEQ that stands alone the function's body. */
void attach_body(stil_func *f, node *seq);

/* Copies the locals and the body of a function that verifies, edges and all, and returns the SEQ
 * (clone.c).  Its parameters become the arguments of `call`, or with none the parameters of `to`.
 */
node *copy_body(stil_func *from, stil_func *to, const node *call);

/* Whether a break or continue names this compound statement of the body. */
bool is_targeted(const stil_func *f, const node *stmt);

/* Replaces a compound statement that is not targeted by one of its SEQs. */
void keep_arm(stil_func *f, node *stmt, node *arm);

/* These join the blocks that stand next to each other, and return whether there were any. */
bool merge_blocks_in(stil_func *f, const node *seq);
bool merge_all_blocks(stil_func *f);

#endif
