/* single_exits.c - makes every break and continue go out one level only, for targets with no goto.
 *
 * Loops, scopes and switches are *levels*.  An exit that crosses a level becomes code that sets the
 * flag `leaving` and the number `target`, and breaks out of the innermost level.  After each level
 * that is crossed, new code tests those two and continues the exit.  The new paths change what
 * dominates what, so vars are put in locals first, and SSA is made again afterwards.
 */
#include <stil/pass.h>

#include "builders/ssa/promote.h"
#include "il/edit/assign.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"

typedef struct {
    node *stmt;
    uint32_t targets[2]; /* the numbers of a break and of a continue that go to it, or 0 */
    uint32_t reach;      /* the outermost level that an exit from inside it goes to */
    uint32_t continues;  /* the level that a continue means here */
    node *wrapper;       /* of a switch: the scope to break out of */
} level;

typedef struct {
    stil_func *f;
    VEC(level) levels; /* those that are open; 0 is the function */
    uint32_t *depths;  /* by id */
    node *leaving, *target;
    uint32_t num_targets;
} unwinder;

/* ---- Out of SSA, with a local for each var that needs one ---- */

static void fetch_operands(stil_func *f, const ref *locals, node *user, block *b)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++) {
        const node *var = operand(f, user, i), *def = def_of(f, var);
        node *read = def && def->parent != ref_of(b) ? add_get(f, b, is_assign(user) ? user : NULL,
                                                               node_or_null(f, locals[ref_of(var)]))
                                                     : NULL;
        if (read)
            set_operand(f, user, i, read);
    }
}

static void demote_phis(stil_func *f, block *b)
{
    node *first = node_or_null(f, b->node.first);
    EACH_NODE (phi, f, b->phis) {
        node *local = local_like(f, phi), *read = add_get(f, b, first, local);
        if (!read)
            return;
        for (uint32_t i = 0; i < b->num_preds; i++)
            add_set(f, block_at(f, preds_of(b)[i]), NULL, local, operand(f, phi, i));
        replace_result(f, phi, 0, read);
    }
    erase_list(f, &b->phis);
}

static void demote(stil_func *f)
{
    EACH_BLOCK (b, f)
        demote_phis(f, b);
    ref end = f->next_ref, *locals = heap_zeroed(heap_of(f), end, sizeof *locals);
    for (block *b = first_block(f, node_at(f, f->body)); b && !heap_exhausted(heap_of(f));
         b = following_block(f, b)) {
        EACH_NODE (a, f, b->node.first) {
            if (ref_of(a) >= end)
                continue;
            fetch_operands(f, locals, a, b);
            for (uint32_t i = 0; i < num_results(a); i++) {
                node *var = result(f, a, i), *local = var->retired ? NULL : local_like(f, var);
                locals[ref_of(var)] = add_set(f, b, next_of(f, a), local, var) ? ref_of(local) : 0;
            }
        }
        fetch_operands(f, locals, &b->node, b);
        fetch_operands(f, locals, branch_of(f, b), b);
    }
    heap_free(heap_of(f), locals);
}

/* ---- Edits.  Edges are settled once, at the end. ---- */

static node *named_local(stil_func *f, const stil_type *type, const char *name)
{
    node *local = new_local(f, type);
    if (local)
        set_name(local, name);
    return local;
}

static void set_to(stil_func *f, block *b, node *local, uint32_t value)
{
    add_set(f, b, NULL, local, local ? small_literal(f, local->type, value) : NULL);
}

/* Puts a statement with two empty arms after a block, whose code goes on in a new block after it.
 */
static node *insert_test(stil_func *f, block *b, node_kind kind)
{
    block *rest = split_block(f, b, node_or_null(f, b->node.first));
    node *stmt = rest ? new_stmt(f, kind) : NULL;
    if (!stmt)
        return NULL;
    stmt->attached = true;
    list_insert(f, &parent_of(f, &b->node)->first, b->node.parent, &rest->node, stmt);
    unsettle(f, b);
    const node *first = add_arm(f, stmt);
    return first && add_arm(f, stmt) ? stmt : NULL;
}

static block *after_test(const stil_func *f, const block *b)
{
    return block_at(f, next_of(f, &b->node)->next);
}

/* Has a block begin by testing a local, and returns the block for the first arm. */
static block *test_local(stil_func *f, block *b, node_kind kind, node *local)
{
    node *stmt = insert_test(f, b, kind), *cond = stmt ? add_get(f, b, NULL, local) : NULL;
    if (cond)
        set_cond(f, stmt, cond);
    return cond ? first_block(f, first_arm(f, stmt)) : NULL;
}

/* The same for whether `target` is a number.  `*b` moves to the test.  An IL that cannot compare
 * finds that out with a switch. */
static block *test_target(const unwinder *u, block **b, uint32_t number)
{
    stil_func *f = u->f;
    int equal = op_in_role(f->symbol.module, STIL_ROLE_EQUAL, STIL_TYPE_I32);
    node *here = named_local(f, STIL_BOOL, "here");
    if (equal >= 0) {
        node *target = add_get(f, *b, NULL, u->target),
             *wanted = small_literal(f, STIL_TYPE_I32, number);
        add_set(f, *b, NULL, here, wanted ? insert_op(f, *b, NULL, equal, target, wanted) : NULL);
        unsettle(f, *b);
        *b = split_block(f, *b, NULL);
    } else {
        block *chosen = test_local(f, *b, NODE_SWITCH, u->target);
        if (!chosen ||
            !set_case_values(f, parent_of(f, &chosen->node), (stil_ints){&(int64_t){number}, 1}))
            return NULL;
        set_to(f, chosen, here, true);
        set_to(f, *b, here, false);
        *b = after_test(f, *b);
    }
    return *b ? test_local(f, *b, NODE_IF, here) : NULL;
}

/* A scope that holds just a switch, of which no arm runs on, is one level with it. */
static const node *wrapped_switch(const stil_func *f, const node *stmt)
{
    bool is_scope = stmt && stmt->kind == NODE_SCOPE;
    const node *inner = is_scope ? next_of(f, &first_block(f, first_arm(f, stmt))->node) : NULL;
    return inner && inner->kind == NODE_SWITCH && !node_at(f, inner->next)->reachable ? inner
                                                                                      : NULL;
}

static bool is_level(const stil_func *f, const node *stmt)
{
    return is_compound(stmt) && stmt->kind != NODE_IF &&
           wrapped_switch(f, enclosing(f, stmt)) != stmt;
}

/* What a break names to leave a level.  A switch's scope is put around it when it is closed. */
static node *exit_from(const unwinder *u, level *l)
{
    if (l->stmt->kind == NODE_SWITCH && !l->wrapper)
        l->wrapper = new_stmt(u->f, NODE_SCOPE);
    return l->stmt->kind == NODE_SWITCH ? l->wrapper : l->stmt;
}

static void leave(const unwinder *u, block *b, stil_exit_kind kind, level *l)
{
    const node *target = exit_from(u, l);
    if (target)
        set_jump_exit(u->f, b, kind, target);
    unsettle(u->f, b);
}

static void wrap(stil_func *f, node *stmt, node *scope)
{
    block *before = (block *)prev_of(f, stmt), *join = block_at(f, stmt->next);
    block *pre = split_block(f, before, NULL),
          *rest = split_block(f, join, node_or_null(f, join->node.first));
    node *seq = parent_of(f, stmt), *arm = new_stmt(f, NODE_SEQ);
    if (!pre || !rest || !arm)
        return;
    scope->attached = arm->attached = true;
    append_child(f, scope, arm);
    list_insert(f, &seq->first, ref_of(seq), &rest->node, scope);
    move_stmts(f, &pre->node, scope, arm, NULL);
    EACH_NODE (each, f, stmt->first) {
        block *last = last_block(f, each);
        if (falls_through(last)) {
            set_jump_exit(f, last, STIL_EXIT_BREAK, scope);
            unsettle(f, last);
        }
    }
}

/* ---- Taking an exit on ---- */

static void arrive(const unwinder *u, block *b, level *at, bool continues)
{
    set_to(u->f, b, u->leaving, false);
    leave(u, b, continues ? STIL_EXIT_CONTINUE : STIL_EXIT_BREAK, at);
}

/* Fills the empty block that runs while `leaving` is set, directly in the level `at`. */
static void dispatch(const unwinder *u, block *b, level *at, bool may_pass)
{
    for (int continues = 1; continues >= 0; continues--) {
        if (!at->targets[continues])
            continue;
        bool is_sure = !may_pass && !(continues && at->targets[0]);
        block *there = is_sure ? b : test_target(u, &b, at->targets[continues]);
        if (there)
            arrive(u, there, at, continues);
        if (is_sure || !there)
            return;
        b = after_test(u->f, b);
    }
    leave(u, b, STIL_EXIT_BREAK, at);
}

static void close_level(unwinder *u)
{
    stil_func *f = u->f;
    level done = vec_pop(&u->levels), *outer = &vec_top(&u->levels);
    uint32_t depth = u->levels.count - 1;
    if (done.reach > depth)
        return;
    outer->reach = done.reach < outer->reach ? done.reach : outer->reach;
    if (done.wrapper)
        wrap(f, done.stmt, done.wrapper);
    if (heap_exhausted(heap_of(f)))
        return;
    block *join = block_at(f, (done.wrapper ? done.wrapper : done.stmt)->next);
    block *taken = join->node.reachable ? test_local(f, join, NODE_IF, u->leaving) : join;
    if (taken && taken != join) {
        block *rest = after_test(f, join);
        add_set(f, rest, node_or_null(f, rest->node.first), u->leaving,
                small_literal(f, STIL_TYPE_BOOL, false));
    }
    if (taken)
        dispatch(u, taken, outer, done.reach < depth);
}

static bool is_direct(const unwinder *u, const block *b)
{
    const level *inner = &vec_top(&u->levels);
    if (b->node.op == STIL_EXIT_CONTINUE)
        return inner->continues == u->depths[node_at(u->f, b->target)->id];
    return b->target == ref_of(inner->stmt);
}

static void redirect(unwinder *u, block *b)
{
    uint32_t depth = u->depths[node_at(u->f, b->target)->id];
    level *inner = &vec_top(&u->levels);
    bool continues = b->node.op == STIL_EXIT_CONTINUE;
    uint32_t *number = &u->levels.at[depth].targets[continues];
    if (!*number)
        *number = ++u->num_targets;
    set_to(u->f, b, u->target, *number);
    set_to(u->f, b, u->leaving, true);
    inner->reach = depth < inner->reach ? depth : inner->reach;
    leave(u, b, STIL_EXIT_BREAK, inner);
}

/* Goes through the statements in `steps`, each listed as it is entered and again as it is left, and
 * the SEQs that end in a break or continue.
 * Returns whether any exit crosses a level; they are changed only once there is a flag. */
static bool unwind(unwinder *u, const ref_vec *steps)
{
    bool found = false;
    u->levels.count = 1;
    for (uint32_t i = 0; i < steps->count && !heap_exhausted(heap_of(u->f)); i++) {
        node *n = node_at(u->f, steps->at[i]);
        uint32_t depth = u->levels.count;
        if (n->kind == NODE_SEQ) {
            bool crosses = !is_direct(u, last_block(u->f, n));
            if (crosses && u->leaving)
                redirect(u, last_block(u->f, n));
            found |= crosses;
        } else if (n == vec_top(&u->levels).stmt) {
            close_level(u);
        } else {
            u->depths[n->id] = depth;
            bool is_switch = n->kind == NODE_SWITCH || wrapped_switch(u->f, n);
            level opened = {n, .reach = UINT32_MAX,
                            .continues = is_switch ? vec_top(&u->levels).continues : depth};
            vec_push(heap_of(u->f), &u->levels, opened);
        }
    }
    return found;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    unwinder u = {f, .depths = heap_zeroed(h, f->num_stmts, sizeof *u.depths)};
    ref_vec steps = {0};
    EACH_WALK (w, f, node_at(f, f->body))
        if (w.at->kind == NODE_BLOCK ? has_target((block *)w.at) : is_level(f, w.at))
            vec_push(h, &steps, w.at->kind == NODE_BLOCK ? w.at->parent : ref_of(w.at));
    bool changed = vec_resize(h, &u.levels, 1) && unwind(&u, &steps);
    if (changed && (u.leaving = named_local(f, STIL_BOOL, "leaving"))) {
        u.target = named_local(f, STIL_I32, "target");
        demote(f);
        unwind(&u, &steps);
        if (!heap_exhausted(h)) {
            grow_edges(f);
            drop_unreachable(f, node_at(f, f->body));
            settle_edges(f);
            promote_locals(f, ref_of(u.leaving) - 1);
            merge_all_blocks(f);
        }
    }
    heap_free(h, u.depths);
    vec_free(h, &u.levels);
    vec_free(h, &steps);
    return changed;
}

const stil_pass single_exits_pass = {.name = "single-exits",
                                     .summary =
                                         "make each break and continue go out one level only",
                                     .invalidates = STIL_ALL_ANALYSES,
                                     .run_func = run,
                                     .concurrent = true};
