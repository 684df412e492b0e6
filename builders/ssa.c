/* ssa.c - SSA construction on demand, over the dominator tree.
 *
 * A write is only logged.  A read in block B looks up the last write before it, in block W:
 *
 *  1. If a loop holds B but not W, and writes the local later or may still do so, the value is a
 *     phi at the head of the innermost such loop.
 *  2. If W dominates B, the value is what was written.
 *  3. Otherwise let J be the highest dominator of B that comes after W.  No write lies between J
 *     and B, so the value is the one that enters J: a phi, or what its only predecessor ends with.
 *
 * Each of these is a logarithmic search, however much code lies between, and only phis that a read
 * needs are made.  A phi is handed out at once, and gets its operands, which are reads at the ends
 * of its predecessors, when no loop is open.  Some then prove redundant, and are forwarded.
 */
#include "builders/ssa.h"

#include <string.h>

enum { FIRST_TABLE = 256 };

/* In the table, marks the number of a block as meaning the value at its end, not a phi. */
#define AT_END (UINT32_C(1) << 31)

void ssa_start(ssa *s, stil_func *f, unsigned mode)
{
    s->f = f;
    s->heap = heap_of(f);
    s->mode = mode;
    s->order.tree.count = s->order.blocks.count = s->order.by_id.count = 0;
    s->loop_tree.count = s->loops.count = s->loop_of.count = 0;
    s->pending.count = s->reads.count = s->known.count = 0;
    s->now = s->loop = s->nesting = s->num_locals = s->num_known = 0;
    s->has_unwritten = false;
    vec_resize(s->heap, &s->known, FIRST_TABLE);
    ssa_open_loop(s);
}

void ssa_free(ssa *s)
{
    heap *h = s->heap;
    for (uint32_t i = 0; i < s->locals.count; i++)
        vec_free(h, &s->locals.at[i].writes);
    order_free(h, &s->order);
    vec_free(h, &s->loop_tree);
    vec_free(h, &s->loops);
    vec_free(h, &s->loop_of);
    vec_free(h, &s->locals);
    vec_free(h, &s->pending);
    vec_free(h, &s->known);
    vec_free(h, &s->reads);
    vec_free(h, &s->batch);
    vec_free(h, &s->passed);
}

bool ssa_declare(ssa *s, node *local)
{
    if (s->num_locals == s->locals.count && !vec_resize(s->heap, &s->locals, s->num_locals + 1))
        return false;
    local->index = s->num_locals++;
    ssa_local *l = &s->locals.at[local->index];
    *l = (ssa_local){
        .latest.block = UINT32_MAX, .local = local, .lenient = local->open, .writes = l->writes};
    l->writes.count = 0;
    return true;
}

bool ssa_enter(ssa *s, const block *b)
{
    if (!vec_push(s->heap, &s->loop_of, s->loop) || !order_add(&s->order, s->f, b))
        return false;
    s->now = s->order.blocks.count - 1;
    return true;
}

bool ssa_open_loop(ssa *s)
{
    if (!vec_push(s->heap, &s->loops, (ssa_loop){s->order.blocks.count, UINT32_MAX}) ||
        !forest_add(s->heap, &s->loop_tree, s->loop))
        return false;
    s->loop = s->loops.count - 1;
    return true;
}

void ssa_set(ssa *s, uint32_t local, node *var)
{
    ssa_local *l = &s->locals.at[local];
    if (l->latest.block == s->now && l->latest.var == ref_of(var))
        return;
    l->latest = (ssa_write){s->now, ref_of(var)};
    /* On a var, `queued` means that some local has held it. */
    l->has_copies |= var->queued || var->kind == NODE_PHI || var->kind >= NODE_LITERAL;
    var->queued = true;
    if (s->nesting == 0) {
        /* This block dominates all that is still to come. */
        l->writes.count = 0;
        l->horizon = s->now;
    }
    if (l->writes.count > 0 && vec_top(&l->writes).block == s->now)
        vec_top(&l->writes) = l->latest;
    else
        vec_push(s->heap, &l->writes, l->latest);
    l->finger = l->writes.count;
}

/* ---- The phis that exist ---- */

static inline ssa_phi *probe(const ssa *s, uint32_t local, uint32_t number)
{
    uint64_t near = (uint64_t)number * 5 + local * UINT64_C(8);
    for (uint64_t attempt = 0, hash = 0;; attempt++) {
        ssa_phi *entry = &s->known.at[slot_to_try(near, hash, attempt) & (s->known.count - 1)];
        if (!entry->var || (entry->local == local && entry->block == number))
            return entry;
        hash = hash_mix(number, (uint64_t)local << 32);
    }
}

static bool still_matters(const ssa *s, ssa_phi phi)
{
    return phi.var && (phi.block & ~AT_END) >= s->locals.at[phi.local].horizon;
}

/* Makes room in the table, first by dropping what no read can ask for again. */
static NEVER_INLINE bool rebuild_table(ssa *s)
{
    ssa_phi *old = s->known.at;
    uint32_t old_size = s->known.count, size = old_size;
    s->num_known = 0;
    for (uint32_t i = 0; i < old_size; i++)
        s->num_known += still_matters(s, old[i]);
    if (s->num_known > size / 4)
        size *= 2;
    ssa_phi *table = heap_zeroed(s->heap, size, sizeof *table);
    if (!table) {
        s->num_known = old_size;
        return false;
    }
    s->known.at = table;
    s->known.count = s->known.capacity = size;
    for (uint32_t i = 0; i < old_size; i++)
        if (still_matters(s, old[i]))
            *probe(s, old[i].local, old[i].block) = old[i];
    heap_free(s->heap, old);
    return true;
}

static bool has_room(ssa *s)
{
    return s->num_known < s->known.count / 8 * 5 || rebuild_table(s);
}

static ref phi_at(ssa *s, uint32_t local, uint32_t number)
{
    if (!has_room(s))
        return 0;
    ssa_phi *entry = probe(s, local, number);
    if (entry->var)
        return entry->var;
    const node *declared = s->locals.at[local].local;
    node *var = new_node(s->f, NODE_UNDEFINED);
    if (!var || !vec_push(s->heap, &s->pending, (ssa_phi){ref_of(var), local, number}))
        return 0;
    var->type = s->mode & SSA_DRY ? STIL_TYPE_BOOL : declared->type;
    if (name_of(declared))
        set_name(var, name_of(declared));
    *entry = vec_top(&s->pending);
    s->num_known++;
    return entry->var;
}

/* ---- Looking a value up ---- */

static NEVER_INLINE ref unwritten(ssa *s, ssa_local *l)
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

/* The number of writes in blocks up to this one.  Searches come close together, so each gallops
 * from where the last one ended before it halves. */
static ALWAYS_INLINE uint32_t writes_up_to(ssa_local *l, uint32_t number)
{
    const ssa_write *writes = l->writes.at;
    uint32_t count = l->writes.count, low = l->finger, high = low;
    for (uint32_t stride = 1; low > 0 && writes[low - 1].block > number; stride *= 2) {
        high = low - 1;
        low = low > stride ? low - stride : 0;
    }
    for (uint32_t stride = 1; high < count && writes[high].block <= number; stride *= 2) {
        low = high + 1;
        high = count - high > stride ? high + stride : count;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (writes[middle].block <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return l->finger = low;
}

/* The innermost loop around `loop`, or itself, that reaches as far as block `number`. */
static ALWAYS_INLINE uint32_t loop_reaching(const ssa *s, uint32_t loop, uint32_t number)
{
    while (s->loops.at[loop].end < number) {
        forest_node n = s->loop_tree.at[loop];
        loop = s->loops.at[n.leap].end < number ? n.leap : n.parent;
    }
    return loop;
}

/* One look at the log.  Returns false if the answer is
 * whatever an earlier block ends with, and then leaves that block in `*number`. */
static ALWAYS_INLINE bool look_back(ssa *s, uint32_t local, uint32_t *number, ref *value)
{
    ssa_local *l = &s->locals.at[local];
    uint32_t count = writes_up_to(l, *number);
    ssa_write last = count ? l->writes.at[count - 1] : (ssa_write){0};
    *value = last.var;
    if (last.var && last.block == *number)
        return true;

    uint32_t next = count < l->writes.count ? l->writes.at[count].block : UINT32_MAX;
    uint32_t head = s->loops.at[loop_reaching(s, s->loop_of.at[*number], next)].head;
    if (head > last.block || !last.var) {
        *value = head > last.block ? phi_at(s, local, head) : unwritten(s, l);
        return true;
    }
    uint32_t join = forest_highest_above(&s->order.tree, *number, last.block);
    *number = s->order.tree.at[join].parent;
    if (*number == last.block)
        return true;
    if (block_at(s->f, s->order.blocks.at[join])->num_preds == 1)
        return false;
    *value = phi_at(s, local, join);
    return true;
}

/* Goes on past writes in arms that do not lead here.  There may be many, as in a row of guards, so
 * the answer is noted for each block on the way. */
static NEVER_INLINE ref look_far_back(ssa *s, uint32_t local, uint32_t number)
{
    ref value = 0;
    s->passed.count = 0;
    while (!(value = probe(s, local, AT_END | number)->var) &&
           vec_push(s->heap, &s->passed, number) && !look_back(s, local, &number, &value))
        continue;
    for (uint32_t i = 0; value && i < s->passed.count && has_room(s); i++) {
        *probe(s, local, AT_END | s->passed.at[i]) =
            (ssa_phi){value, local, AT_END | s->passed.at[i]};
        s->num_known++;
    }
    return value;
}

/* The value of a local at the end of a block, or 0 if memory has run out. */
static ref value_in(ssa *s, uint32_t local, uint32_t number)
{
    ref value = 0;
    for (int looks = 0; looks < 3; looks++)
        if (look_back(s, local, &number, &value))
            return value;
    return look_far_back(s, local, number);
}

/* ---- Completing phis ---- */

static bool loop_writes(ssa_local *l, ssa_loop loop)
{
    uint32_t before = writes_up_to(l, loop.head - 1);
    return before < l->writes.count && l->writes.at[before].block <= loop.end;
}

static bool fill_phi(ssa *s, ssa_phi phi)
{
    stil_func *f = s->f;
    node *var = node_at(f, phi.var);
    const block *b = block_at(f, s->order.blocks.at[phi.block]);
    ssa_loop loop = s->loops.at[s->loop_of.at[phi.block]];
    if (loop.head == phi.block && !loop_writes(&s->locals.at[phi.local], loop)) {
        ref outer = value_in(s, phi.local, s->order.tree.at[phi.block].parent);
        if (outer)
            forward_var(var, resolve(f, node_at(f, outer)));
        return outer;
    }
    if (!vec_push(s->heap, &s->batch, (placed_phi){phi.var, ref_of(b)}) || !make_phi(f, var, b))
        return false;
    var->parent = ref_of(b);
    s->needs_search |= s->locals.at[phi.local].has_copies;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        ref value = value_in(s, phi.local, number_of(&s->order, block_at(f, preds_of(b)[i])));
        if (!value)
            return false;
        resolve(f, node_at(f, value))->uses++;
        operands_of(var)[i] = value;
    }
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

/* Whether, going by its first two operands, it may merge only one var. */
static bool looks_trivial(const stil_func *f, const node *phi)
{
    if (num_operands(phi) < 2)
        return true;
    const node *a = operand(f, phi, 0), *b = operand(f, phi, 1);
    return a == b || a == phi || b == phi;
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
    for (uint32_t i = 0; i < s->batch.count; i++) {
        node *phi = node_at(f, s->batch.at[i].var);
        if (phi->parent)
            list_append(f, &block_at(f, phi->parent)->phis, phi->parent, phi);
        s->needs_search = s->needs_search || looks_trivial(f, phi);
    }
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

void ssa_close_loop(ssa *s)
{
    s->loops.at[s->loop].end = s->now;
    s->loop = s->loop_tree.at[s->loop].parent;
    if (s->loop == 0)
        settle(s);
}

node *ssa_find(ssa *s, uint32_t local)
{
    ref found = value_in(s, local, s->now);
    if (!found)
        return NULL;
    ssa_local *l = &s->locals.at[local];
    l->latest = (ssa_write){s->now, found};
    /* A local whose first write dominates everything cannot be read too early. */
    bool surely_written = l->writes.count && l->writes.at[0].block == l->horizon;
    if ((s->mode & SSA_STRICT) && !surely_written && !l->lenient)
        vec_push(s->heap, &s->reads, (ssa_read){found, local, s->f->origin});
    if (s->loop == 0 && (s->pending.count || s->reads.count))
        settle(s);
    return resolve(s->f, node_at(s->f, found));
}

/* Puts defaults where no write reaches, which can make more phis redundant. */
static void supply_defaults(ssa *s)
{
    stil_func *f = s->f;
    for (uint32_t i = 0; i < s->num_locals; i++) {
        const node *local = s->locals.at[i].local;
        node *var = node_or_null(f, s->locals.at[i].unwritten);
        node *value =
            var && var->kind == NODE_UNDEFINED ? default_literal(f, type_of(f, var)) : NULL;
        if (value && (var->uses || s->locals.at[i].read_unwritten) &&
            !type_of(f, local)->has_default && !(s->mode & SSA_FALSE_PATHS) &&
            !f->diagnostics.count)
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

void ssa_walk(ssa *s, stil_func *f, unsigned mode, void (*visit)(ssa *, node *, void *), void *with)
{
    ssa_start(s, f, mode);
    EACH_NODE (local, f, f->locals)
        if (ssa_declare(s, local))
            s->locals.at[local->index].lenient = true;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (heap_exhausted(s->heap))
            return;
        if (is_compound(w.at))
            s->nesting = w.leaving ? s->nesting - 1 : s->nesting + 1;
        if (w.at->kind == NODE_WHILE && w.leaving)
            ssa_close_loop(s);
        else if (w.at->kind == NODE_WHILE)
            ssa_open_loop(s);
        if (w.at->kind != NODE_BLOCK || !w.at->reachable || !ssa_enter(s, (block *)w.at))
            continue;
        EACH_NODE (phi, f, mode & SSA_VISIT_ALL ? ((block *)w.at)->phis : 0)
            visit(s, phi, with);
        EACH_NODE (a, f, w.at->first)
            if (has_local(a) || (mode & SSA_VISIT_ALL))
                visit(s, a, with);
    }
}
