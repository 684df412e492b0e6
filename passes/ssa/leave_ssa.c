/* leave_ssa.c - from vars and phis to locals form.
 *
 * Afterwards a var lives in one block, apart from parameters and literals.  A block reads a local
 * just before it first needs the value, and does all its writes last.  Since the reads come first,
 * the copies for the phis of an edge are parallel with no further care.
 */
#include "builders/ssa/redundant_phis.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/control/reshape.h"
#include "passes/ssa/choose_locals.h"
#include "passes/stock.h"

typedef struct {
    stil_func *f;
    ref *locals;        /* by the ref of a var */
    ref *reads;         /* likewise: the latest read of it */
    ref end;            /* of the refs that these cover */
    VEC(node *) copies; /* a local and its new value, by turns */
} converter;

static node *local_for(const converter *c, const node *var)
{
    return ref_of(var) < c->end ? node_or_null(c->f, c->locals[ref_of(var)]) : NULL;
}

/* The var that has the value of `var` in block `b`, before `anchor` or else at its end. */
static node *fetch(const converter *c, node *var, block *b, node *anchor)
{
    node *local = local_for(c, var);
    if (!local || (var->kind != NODE_PHI && def_of(c->f, var)->parent == ref_of(b)))
        return var;
    node *read = node_or_null(c->f, c->reads[ref_of(var)]);
    if (!read || read->parent != ref_of(b))
        read = add_get(c->f, b, anchor, local);
    if (!read)
        return var;
    set_name(read, name_of(var));
    c->reads[ref_of(var)] = ref_of(read);
    return read;
}

static void fetch_operands(const converter *c, node *user, block *b)
{
    for (uint32_t i = 0; i < num_operands(user); i++)
        set_operand(c->f, user, i,
                    fetch(c, operand(c->f, user, i), b, is_assign(user) ? user : NULL));
}

static void plan_write(converter *c, node *local, node *var)
{
    vec_extend(heap_of(c->f), &c->copies, ((node *[]){local, var}), 2);
}

static void convert_block(converter *c, block *b)
{
    stil_func *f = c->f;
    c->copies.count = 0;
    EACH_NODE (a, f, b->node.first) {
        fetch_operands(c, a, b);
        for (uint32_t i = 0; i < num_results(a); i++)
            if (local_for(c, result(f, a, i)))
                plan_write(c, local_for(c, result(f, a, i)), result(f, a, i));
    }
    fetch_operands(c, &b->node, b);
    if (branch_of(f, b))
        fetch_operands(c, branch_of(f, b), b);
    EACH_NODE (phi, f, b->jump ? block_at(f, b->jump)->phis : 0) {
        node *var = operand(f, phi, b->slot);
        if (local_for(c, var) != local_for(c, phi))
            plan_write(c, local_for(c, phi), fetch(c, var, b, NULL));
    }
    for (uint32_t i = 0; i < c->copies.count; i += 2)
        add_set(f, b, NULL, c->copies.at[i], c->copies.at[i + 1]);
}

/* Gives each edge from a loop's test to a join with phis a block of its own, for the copies. Leaves
 * in `list` the IFs that this makes. */
static void split_exit_edges(stil_func *f, ref_vec *list)
{
    uint32_t count = 0;
    list_compounds(f, list);
    for (uint32_t i = 0; i < list->count; i++) {
        node *loop = node_at(f, list->at[i]);
        const node *guard = loop->kind == NODE_WHILE && loop->arity && block_at(f, loop->next)->phis
                                ? test_to_break(f, loop)
                                : NULL;
        if (guard)
            list->at[count++] = ref_of(guard);
    }
    list->count = count;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    ref first_new = f->next_ref;
    ref_vec guards = {0};
    bool changed = remove_all_redundant_phis(f);
    split_exit_edges(f, &guards);
    stil_invalidate(f, CHANGES_SHAPE);

    converter c = {.f = f, .end = f->next_ref, .reads = heap_zeroed(h, f->next_ref, sizeof(ref))};
    c.locals = c.reads ? share_locals(f) : NULL;
    if (c.locals) {
        EACH_BLOCK (b, f)
            convert_block(&c, b);
        EACH_BLOCK (b, f)
            erase_list(f, &b->phis);
    }
    for (uint32_t i = 0; i < guards.count && !heap_exhausted(h); i++) {
        node *guard = node_at(f, guards.at[i]), *loop = enclosing(f, guard);
        if (!first_block(f, last_arm(f, guard))->node.first) {
            break_to_test(f, loop, guard);
            merge_blocks_in(f, last_arm(f, loop));
        }
    }
    heap_free(h, c.locals);
    heap_free(h, c.reads);
    vec_free(h, &c.copies);
    vec_free(h, &guards);
    return changed || f->next_ref != first_new;
}

const stil_pass leave_ssa_pass = {.name = "leave-ssa",
                                  .summary =
                                      "turn phis, and vars that cross blocks, into shared locals",
                                  .invalidates = CHANGES_SHAPE,
                                  .run_func = run,
                                  .concurrent = true};
