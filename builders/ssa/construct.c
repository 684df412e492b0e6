/* construct.c - SSA construction on demand, over the dominator tree.
 *
 * A write is only noted, and a read looks for the writes that matter to it, so nothing is done at a
 * branch or a join, and only phis that a read needs are made.  A phi is handed out at once, and
 * gets its operands, which are reads at the ends of its predecessors, when no loop is open.  Some
 * then prove redundant, and are forwarded.
 *
 * There are two ways to look for those writes.  While the function has at most 64 blocks, a set of
 * them fits in a word, and a few operations on such sets give the answer.  After that, write_log.c
 * searches a log.  The log alone would do, but small functions would take half as long again.
 */
#include "builders/ssa/construct.h"

#include "builders/ssa/state.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"

enum { MOST_LOCALS_WITH_CELLS = 1024 };

static block_set only(uint32_t number)
{
    return (block_set)1 << number;
}

static block_set head_of(ssa_loop loop)
{
    return loop.head < BLOCKS_IN_SET ? only(loop.head) : 0;
}

static bool open_loop(ssa *s)
{
    if (!vec_push(s->heap, &s->loops, (ssa_loop){s->order.blocks.count, UINT32_MAX}) ||
        !forest_add(s->heap, &s->loop_tree, s->loop))
        return false;
    s->loop = s->loops.count - 1;
    s->open_loops |= head_of(vec_top(&s->loops));
    return true;
}

ssa *ssa_new(stil_func *f, unsigned mode)
{
    ssa *s = heap_alloc(heap_of(f), sizeof *s);
    if (!s)
        return NULL;
    *s = (ssa){f, heap_of(f), .mode = mode};
    open_loop(s);
    s->open_loops = 0; /* that one stands for the function, and never goes round */
    return s;
}

void ssa_allow_false_paths(ssa *s)
{
    s->has_false_paths = true;
}

void ssa_free(ssa *s)
{
    if (!s)
        return;
    heap *h = s->heap;
    for (uint32_t i = 0; i < s->locals.count; i++)
        vec_free(h, &s->locals.at[i].writes);
    order_free(h, &s->order);
    vec_free(h, &s->loop_tree);
    vec_free(h, &s->loops);
    vec_free(h, &s->loop_of);
    vec_free(h, &s->locals);
    vec_free(h, &s->cells);
    vec_free(h, &s->pending);
    vec_free(h, &s->known);
    vec_free(h, &s->reads);
    vec_free(h, &s->batch);
    vec_free(h, &s->passed);
    heap_free(h, s);
}

/* Kept apart, so that the test before it, which each read and write makes, saves no registers. */
__attribute__((noinline)) static bool add_local(ssa *s, node *local)
{
    if (!s->has_log && s->locals.count == MOST_LOCALS_WITH_CELLS && !start_log(s))
        return false;
    if (!s->has_log && !vec_reserve(s->heap, &s->cells, s->locals.count + 1))
        return false;
    s->cells.count = s->has_log ? s->cells.count : s->locals.count + 1;
    local->index = s->locals.count;
    return vec_push(s->heap, &s->locals,
                    (ssa_local){local, .latest.block = UINT32_MAX, .lenient = local->is_lenient});
}

bool ssa_declare(ssa *s, node *local)
{
    return (local->index < s->locals.count && s->locals.at[local->index].local == local) ||
           add_local(s, local);
}

bool ssa_enter(ssa *s, const block *b)
{
    if (!vec_push(s->heap, &s->loop_of, s->loop) || !order_add(&s->order, s->f, b))
        return false;
    const uint32_t number = s->now = s->order.blocks.count - 1;
    if (s->has_log || number >= BLOCKS_IN_SET)
        return s->has_log || start_log(s);
    ssa_sets *own = &s->sets[number];
    *own = (ssa_sets){only(number), only(number)};
    if (number)
        own->dominators |= s->sets[s->order.tree.at[number].parent].dominators;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(s->f, preds_of(b)[i]);
        if (is_ordered(&s->order, pred))
            own->ancestors |= s->sets[number_of(&s->order, pred)].ancestors;
    }
    return true;
}

bool ssa_open(ssa *s, const node *compound)
{
    s->nesting++;
    return compound->kind != NODE_WHILE || open_loop(s);
}

void ssa_set(ssa *s, const node *local, node *var)
{
    ssa_local *l = &s->locals.at[local->index];
    if (l->latest.block == s->now && l->latest.var == ref_of(var))
        return;
    l->latest = (ssa_write){s->now, ref_of(var)};
    l->has_copies |= var->was_held || var->kind == NODE_PHI || var->kind >= NODE_LITERAL;
    var->was_held = true;
    l->surely_written |= s->nesting == 0;
    if (s->has_log) {
        log_write(s, l);
        return;
    }
    l->written |= only(s->now);
    l->looped |= s->open_loops;
    s->cells.at[local->index].at[true][s->now] = ref_of(var);
}

/* ---- Looking a value up ---- */

ref ssa_new_phi(ssa *s, uint32_t local, uint32_t number)
{
    const node *declared = s->locals.at[local].local;
    node *var = new_node(s->f, NODE_UNDEFINED);
    if (!var || !vec_push(s->heap, &s->pending, (ssa_phi){ref_of(var), local, number}))
        return 0;
    var->type = s->mode & SSA_DRY ? STIL_TYPE_BOOL : declared->type;
    if (name_of(declared))
        set_name(var, name_of(declared));
    if (is_known(position_of(declared)))
        set_position(var, position_of(declared));
    note_link(declared, LINK_REPLACED_BY, var);
    return ref_of(var);
}

ref ssa_unwritten(ssa *s, ssa_local *l)
{
    if (l->unwritten)
        return l->unwritten;
    const stil_type *declared = type_of(s->f, l->local);
    const stil_type *type = s->mode & SSA_DRY ? STIL_BOOL : declared;
    /* While it matters whether the default is needed, it has a var of its own. */
    bool watched = !l->lenient && ((s->mode & SSA_STRICT) || !declared->has_default);
    node *var = watched ? new_var(s->f, NODE_UNDEFINED, type) : default_literal(s->f, type);
    s->has_unwritten |= watched;
    l->unwritten = var ? ref_of(var) : 0;
    return l->unwritten;
}

/* The blocks on the way to this one that can give the local a new value.  The head of a loop can,
 * if the loop writes the local or may still do so. */
static block_set sources_of(const ssa *s, const ssa_local *l, uint32_t number)
{
    return (l->written | l->looped | s->open_loops) & s->sets[number].ancestors;
}

typedef struct {
    uint32_t block;
    bool is_write; /* or else a phi */
} ssa_origin;

/* Where the value at the end of a block comes from, if it has sources.  That is the last of them if
 * it dominates the block, and otherwise the phi of the first dominator after it. */
static inline ssa_origin origin_in(const ssa *s, const ssa_local *l, uint32_t number)
{
    const uint32_t last = BLOCKS_IN_SET - 1 - (uint32_t)__builtin_clzll(sources_of(s, l, number));
    const block_set onward = s->sets[number].dominators >> last;
    return (ssa_origin){last + first_in(onward), onward & (l->written >> last) & 1};
}

static bool is_made(const ssa_local *l, ssa_origin from)
{
    return (from.is_write | (l->merged >> from.block)) & 1;
}

/* The value of a local at the end of a block, or 0 if memory has run out. */
static inline ref value_in(ssa *s, uint32_t local, uint32_t number)
{
    if (s->has_log)
        return value_in_log(s, local, number);
    ssa_local *l = &s->locals.at[local];
    if (!sources_of(s, l, number))
        return ssa_unwritten(s, l);
    const ssa_origin from = origin_in(s, l, number);
    if (is_made(l, from))
        return s->cells.at[local].at[from.is_write][from.block];
    const ref phi = ssa_new_phi(s, local, from.block);
    l->merged |= phi ? only(from.block) : 0;
    return s->cells.at[local].at[false][from.block] = phi;
}

/* ---- Completing phis ---- */

static bool is_in_vain(ssa *s, ssa_phi phi)
{
    ssa_local *l = &s->locals.at[phi.local];
    ssa_loop loop = s->loops.at[s->loop_of.at[phi.block]];
    return loop.head == phi.block &&
           !(s->has_log ? log_has_write_in(l, loop) : l->looped & only(loop.head));
}

/* Replaces the phis at the heads of loops that turned out not to write their locals. */
static void drop_vain_phis(ssa *s)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->pending.count; i++) {
        const ssa_phi phi = s->pending.at[i];
        ref outer =
            is_in_vain(s, phi) ? value_in(s, phi.local, s->order.tree.at[phi.block].parent) : 0;
        if (outer)
            forward_var(node_at(s->f, phi.var), resolve(s->f, node_at(s->f, outer)));
        else
            s->pending.at[kept++] = phi;
    }
    s->pending.count = kept;
}

static inline bool fill_operand(ssa *s, ref *slot, uint32_t local, ref pred)
{
    if (!(*slot = value_in(s, local, number_of(&s->order, block_at(s->f, pred)))))
        return false;
    var_in(s->f, slot)->uses++;
    return true;
}

static bool fill_phi(ssa *s, ssa_phi phi)
{
    stil_func *f = s->f;
    node *var = node_at(f, phi.var);
    const ref parent = s->order.blocks.at[phi.block];
    block *b = block_at(f, parent);
    if (!vec_push(s->heap, &s->batch, (placed_phi){phi.var, parent}) || !make_phi(f, var, b))
        return false;
    list_append(f, &b->phis, parent, var);
    ref *slots = operands_of(var);
    const ref *preds = preds_of(b);
    for (uint32_t i = 0, count = b->num_preds; i < count; i++)
        if (!fill_operand(s, &slots[i], phi.local, preds[i]))
            return false;
    /* Going by its first two operands, it may merge only one var. */
    const bool looks_trivial =
        b->num_preds < 2 || (slots[0] == slots[1]) | (slots[0] == phi.var) | (slots[1] == phi.var);
    s->needs_search |= looks_trivial | s->locals.at[phi.local].has_copies;
    return true;
}

static void report_unwritten(ssa *s, uint32_t local, stil_pos position)
{
    const char *name = name_of(s->locals.at[local].local);
    blame where = {s->f->symbol.module, s->f, s->locals.at[local].local, position};
    report(where, "%s%s%s is read, but no write reaches the read", name ? "the local '" : "a local",
           name ? name : "", name ? "'" : "");
}

static void check_read(ssa *s, ssa_read read)
{
    const node *var = resolve(s->f, node_at(s->f, read.var));
    if (ref_of(var) == s->locals.at[read.local].unwritten && var->kind == NODE_UNDEFINED)
        report_unwritten(s, read.local, read.position);
}

/* Completes the pending phis.  No loop is open, so every write that they depend on is known. */
static void settle(ssa *s)
{
    stil_func *f = s->f;
    s->batch.count = 0;
    s->needs_search = false;
    for (uint32_t i = 0; i < s->pending.count; i++)
        if (!fill_phi(s, s->pending.at[i]))
            break;
    s->pending.count = 0;
    if (heap_exhausted(s->heap))
        return;
    /* Where every write brings a new var, any redundant set of phis has a trivial member (Braun et
     * al., "Simple and Efficient Construction of Static Single Assignment Form"). */
    if (s->needs_search)
        remove_redundant_phis(f, s->batch.at, s->batch.count);
    for (uint32_t i = 0; i < s->reads.count; i++)
        check_read(s, s->reads.at[i]);
    s->reads.count = 0;
}

void ssa_close(ssa *s, const node *compound)
{
    s->nesting--;
    if (compound->kind != NODE_WHILE)
        return;
    s->loops.at[s->loop].end = s->now;
    s->open_loops &= ~head_of(s->loops.at[s->loop]);
    s->loop = s->loop_tree.at[s->loop].parent;
    if (s->loop == 0) {
        drop_vain_phis(s);
        settle(s);
    }
}

node *ssa_get(ssa *s, const node *declared)
{
    const uint32_t local = declared->index;
    ssa_local *l = &s->locals.at[local];
    if (l->latest.block == s->now)
        return resolve(s->f, node_at(s->f, l->latest.var));
    ref found = value_in(s, local, s->now);
    if (!found)
        return NULL;
    l->latest = (ssa_write){s->now, found};
    if ((s->mode & SSA_STRICT) && !l->surely_written && !l->lenient)
        vec_push(s->heap, &s->reads, (ssa_read){found, local, s->f->origin});
    if (s->loop == 0 && (s->pending.count || s->reads.count))
        settle(s);
    return resolve(s->f, node_at(s->f, found));
}

void ssa_note_access(ssa *s, const node *local, bool writes)
{
    if (!(s->mode & SSA_STRICT) && type_of(s->f, local)->has_default)
        return;
    /* Which value is written does not matter, only that one is. */
    node *marker = writes ? small_literal(s->f, STIL_TYPE_BOOL, 1) : NULL;
    if (marker)
        ssa_set(s, local, marker);
    const node *seen = writes ? NULL : ssa_get(s, local);
    /* A kept read uses nothing, so it marks an unwritten value as needed by hand. */
    if (seen && ref_of(seen) == s->locals.at[local->index].unwritten)
        s->locals.at[local->index].read_unwritten = true;
}

/* Puts defaults where no write reaches, which can make more phis redundant. */
static void supply_defaults(ssa *s)
{
    stil_func *f = s->f;
    for (uint32_t i = 0; i < s->locals.count; i++) {
        const node *local = s->locals.at[i].local;
        node *var = node_or_null(f, s->locals.at[i].unwritten);
        node *value =
            var && var->kind == NODE_UNDEFINED ? default_literal(f, type_of(f, var)) : NULL;
        if (value && (var->uses || s->locals.at[i].read_unwritten) &&
            !type_of(f, local)->has_default && !s->has_false_paths && !f->diagnostics.count)
            report(blame_inner(local),
                   "the local '%s' may be read before it is written, and %s has no default value",
                   name_of(local) ? name_of(local) : "", type_of(f, local)->name);
        if (value)
            forward_var(var, value);
    }
    remove_all_redundant_phis(f);
}

void ssa_finish(ssa *s)
{
    if (s->has_unwritten)
        supply_defaults(s);
    if (s->mode & SSA_DRY)
        EACH_BLOCK (b, s->f)
            erase_list(s->f, &b->phis);
}

void ssa_walk(stil_func *f, unsigned mode, void (*visit)(ssa *, node *, void *), void *with)
{
    ssa *s = ssa_new(f, mode);
    if (!s)
        return;
    EACH_NODE (local, f, f->locals)
        if (ssa_declare(s, local))
            s->locals.at[local->index].lenient = true;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (heap_exhausted(s->heap))
            break;
        if (is_compound(w.at) && w.leaving)
            ssa_close(s, w.at);
        else if (is_compound(w.at))
            ssa_open(s, w.at);
        if (w.at->kind != NODE_BLOCK || !w.at->reachable || !ssa_enter(s, (block *)w.at))
            continue;
        EACH_NODE (phi, f, mode & SSA_VISIT_ALL ? ((block *)w.at)->phis : 0)
            visit(s, phi, with);
        EACH_NODE (a, f, w.at->first)
            if (has_local(a) || (mode & SSA_VISIT_ALL))
                visit(s, a, with);
    }
    ssa_free(s);
}
