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
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/control/reshape.h"
#include "passes/ssa/share_variables.h"
#include "passes/stock.h"

typedef struct {
    stil_func *f;
    ref *locals;        /* by the ref of a var */
    ref *reads;         /* likewise: the latest read of it */
    ref end;            /* of the refs that these cover */
    VEC(node *) copies; /* a local and its new value, by turns */
} converter;

/* ---- Choosing locals ---- */

/* A value whose type is yet to be specialised keeps its local, since the types may come to differ.
 */
static void note_set(lives *l, const node *var)
{
    note_write(l, var, type_of(l->f, var)->is_unsettled ? NEVER_REUSED : var->type);
}

/* A block has two steps: all its reads of locals, and then all its writes. */
static void describe_block(lives *l, const block *b)
{
    const stil_func *f = l->f;
    enter_block(l, b);
    EACH_NODE (phi, f, b->phis)
        note_set(l, phi);
    next_step(l);
    EACH_NODE (a, f, b->node.first)
        note_operands(l, a);
    note_operands(l, &b->node);
    note_operands(l, branch_of(f, b));
    next_step(l);
    EACH_NODE (a, f, b->node.first)
        for (uint32_t i = 0; i < num_results(a); i++)
            note_set(l, result(f, a, i));
    EACH_NODE (phi, f, phis_after(f, b))
        note_phi_input(l, phi, operand(f, phi, b->slot));
}

/* Only phis, and vars that another block reads, need locals. */
static void forget_short_lives(lives *l)
{
    for (uint32_t i = 1; i < l->all.count; i++) {
        const life *own = &l->all.at[i];
        if (node_at(l->f, own->var)->kind != NODE_PHI &&
            l->reads.at[own->last_read].block <= own->home)
            l->by_ref.at[own->var] = 0;
    }
}

/* Makes the locals, and returns a table for the caller to free: the local of each var, by refs. */
static ref *choose_locals(stil_func *f)
{
    lives l;
    uint32_t *table = NULL;
    if (start_lives(&l, heap_of(f), f)) {
        EACH_BLOCK (b, f)
            describe_block(&l, b);
        forget_short_lives(&l);
        table = share_variables(&l, IGNORING_NAMES);
    }
    ref_vec locals = {0}; /* by variable, less one */
    for (uint32_t i = 1; table && i < l.all.count && !heap_exhausted(l.heap); i++) {
        const ref var = l.all.at[i].var;
        const node *first = node_at(f, var);
        node *fresh = table[var] > locals.count ? new_local(f, type_of(f, first)) : NULL;
        if (fresh) {
            set_name(fresh, name_of(first));
            set_position(fresh, position_at(f, var));
            vec_push(l.heap, &locals, ref_of(fresh));
        }
        table[var] = table[var] && table[var] <= locals.count ? locals.at[table[var] - 1] : 0;
    }
    vec_free(l.heap, &locals);
    free_lives(&l);
    return table;
}

/* ---- Reading and writing them ---- */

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
    if (read && read->parent == ref_of(b))
        return read;
    if (!(read = add_get(c->f, b, anchor, local)))
        return var;
    set_name(read, name_of(var));
    note_link(var, LINK_REPLACED_BY, read);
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
    EACH_NODE (phi, f, phis_after(f, b)) {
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

    converter c = {.f = f, .end = f->next_ref, .reads = heap_zeroed(h, f->next_ref, sizeof(ref))};
    c.locals = c.reads ? choose_locals(f) : NULL;
    if (c.locals && !heap_exhausted(h)) {
        EACH_BLOCK (b, f)
            convert_block(&c, b);
        EACH_BLOCK (b, f)
            erase_list(f, &b->phis);
        /* Last, so that a var is not taken for the origin of the others that share its local. */
        for (ref r = 1; f->symbol.module->history && r < c.end; r++)
            if (c.locals[r])
                note_link(node_at(f, r), LINK_REPLACED_BY, node_at(f, c.locals[r]));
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
