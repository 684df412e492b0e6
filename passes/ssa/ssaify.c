/* ssaify.c - SSA without phis, as Binaryen's --ssa gives it.
 *
 * Each write gets a local of its own.  Where values meet, by a phi or through a local, a *merge
 * local* is written on each edge into the join; having one for each join rather than for each read
 * is what keeps the output linear.  No block before a join can need the merge local's old value, so
 * it may be written even where the block goes on elsewhere.
 *
 * The plan is the graph of reaching writes and a verdict on each local.  It is checked before
 * anything changes.
 */
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/ssa/reaching_writes.h"
#include "passes/stock.h"

typedef struct {
    uint32_t writes;
    bool read_otherwise; /* some read may see something other than a write of its own */
} local_facts;

/* The copy for one merge on one edge. */
typedef struct {
    ref local; /* to write */
    ref value; /* a var, or the local to read it from */
    uint32_t next;
} copy;

typedef struct {
    stil_func *f;
    heap *heap;
    const reaching *r;
    ref end;               /* of the refs that were there before */
    local_facts *facts;    /* by ref, as are the next two */
    ref *targets;          /* the new local of a write */
    uint32_t *edge_copies; /* of a block: the first on its jump */
    ref *merge_locals;
    VEC(copy) copies;
    bool has_locals; /* at the start */
    bool changed;
} ssaifier;

/* ---- The plan ---- */

/* A read that the analysis has not seen gets an origin that fails the check. */
static origin origin_of(const ssaifier *s, const node *read)
{
    return ref_of(read) < s->r->origins.count ? s->r->origins.at[ref_of(read)] : UINT32_MAX;
}

static void plan(ssaifier *s)
{
    EACH_BLOCK (b, s->f) {
        EACH_NODE (a, s->f, b->node.first) {
            origin o = a->kind == NODE_GET_LOCAL ? origin_of(s, a) : INITIAL_VALUE;
            if (a->kind == NODE_SET_LOCAL)
                s->facts[a->operands[1]].writes++;
            else if (a->kind == NODE_GET_LOCAL)
                s->facts[a->operands[1]].read_otherwise |= o == INITIAL_VALUE || (o & MERGED);
        }
    }
}

static bool is_left_alone(const ssaifier *s, ref local)
{
    local_facts facts = s->facts[local];
    return !type_of(s->f, node_at(s->f, local))->has_default ||
           (facts.writes <= 1 && !facts.read_otherwise);
}

static bool is_origin_for(const ssaifier *s, origin o, ref local)
{
    if (o & MERGED)
        return o - MERGED < s->r->merges.count && s->r->merges.at[o - MERGED].local == local;
    const node *write = node_or_null(s->f, o);
    return !write ||
           (write->kind == NODE_SET_LOCAL && write->parent && write->operands[1] == local);
}

/* Every read and every edge into a merge must get its value from the same local. */
static bool check_plan(const ssaifier *s)
{
    bool sound = true;
    EACH_BLOCK (b, s->f)
        EACH_NODE (a, s->f, b->node.first)
            sound &= a->kind != NODE_GET_LOCAL || is_origin_for(s, origin_of(s, a), a->operands[1]);
    for (uint32_t i = 0; sound && i < s->r->merges.count; i++) {
        merge m = s->r->merges.at[i];
        sound = m.count == block_at(s->f, m.block)->num_preds;
        for (uint32_t k = 0; k < m.count; k++)
            sound &= is_origin_for(s, s->r->inputs.at[m.first + k], m.local);
    }
    return sound;
}

/* ---- Applying it ---- */

/* The local that holds a value, made when it is first asked for; or the default, as a literal. */
static node *holder_of(ssaifier *s, origin o, const node *local)
{
    if (o == INITIAL_VALUE)
        return default_literal(s->f, type_of(s->f, local));
    ref *holder = o & MERGED ? &s->merge_locals[o - MERGED] : &s->targets[o];
    const node *made = *holder ? NULL : local_like(s->f, local);
    if (made)
        *holder = ref_of(made);
    return node_or_null(s->f, *holder);
}

static void add_copy(ssaifier *s, ref pred, const node *local, const node *value)
{
    if (local && value && local != value &&
        vec_push(s->heap, &s->copies, (copy){ref_of(local), ref_of(value), s->edge_copies[pred]}))
        s->edge_copies[pred] = s->copies.count - 1;
}

static void rewrite_access(ssaifier *s, node *a)
{
    node *holder =
        holder_of(s, a->kind == NODE_SET_LOCAL ? ref_of(a) : origin_of(s, a), local_of(s->f, a));
    if (holder && holder->kind == NODE_LOCAL) {
        a->operands[1] = ref_of(holder);
    } else if (holder) {
        replace_result(s->f, a, 0, holder);
        erase_assign(s->f, a);
    }
    s->changed = true;
}

static void rewrite_block(ssaifier *s, block *b)
{
    stil_func *f = s->f;
    EACH_NODE (a, f, s->has_locals ? b->node.first : 0)
        if (has_local(a) && !is_left_alone(s, a->operands[1]))
            rewrite_access(s, a);
    node *first = node_or_null(f, b->node.first);
    EACH_NODE (phi, f, b->phis) {
        node *read = type_of(f, phi)->has_default ? add_get(f, b, first, local_like(f, phi)) : NULL;
        if (!read)
            continue;
        for (uint32_t k = 0; k < b->num_preds; k++)
            add_copy(s, preds_of(b)[k], local_of(f, read), operand(f, phi, k));
        set_notes(read, notes_of(phi));
        replace_result(f, phi, 0, read);
        erase_assign(f, phi);
        s->changed = true;
    }
}

/* All the reads come before the writes, since one merge may feed another of the same join. */
static void write_copies(ssaifier *s, block *b)
{
    stil_func *f = s->f;
    for (uint32_t i = s->edge_copies[ref_of(b)]; i; i = s->copies.at[i].next) {
        node *value = node_at(f, s->copies.at[i].value);
        value = value->kind == NODE_LOCAL ? add_get(f, b, NULL, value) : resolve(f, value);
        if (!value)
            return;
        s->copies.at[i].value = ref_of(value);
    }
    for (uint32_t i = s->edge_copies[ref_of(b)]; i; i = s->copies.at[i].next)
        add_set(f, b, NULL, node_at(f, s->copies.at[i].local), node_at(f, s->copies.at[i].value));
}

static void apply(ssaifier *s)
{
    stil_func *f = s->f;
    EACH_BLOCK (b, f)
        rewrite_block(s, b);
    for (uint32_t i = 0; i < s->r->merges.count; i++) {
        merge m = s->r->merges.at[i];
        const node *local = node_at(f, m.local),
                   *merged = is_left_alone(s, m.local) ? NULL : holder_of(s, MERGED + i, local);
        for (uint32_t k = 0; merged && k < m.count; k++)
            add_copy(s, preds_of(block_at(f, m.block))[k], merged,
                     holder_of(s, s->r->inputs.at[m.first + k], local));
    }
    EACH_BLOCK (b, f)
        write_copies(s, b);
    EACH_NODE (local, f, f->locals)
        if (ref_of(local) < s->end && !is_left_alone(s, ref_of(local)) && !heap_exhausted(s->heap))
            erase_local(f, local);
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    heap *h = heap_of(f);
    ssaifier s = {.f = f, .heap = h, .end = f->next_ref, .has_locals = f->locals};
    s.r = reaching_of(f);
    s.facts = heap_zeroed(h, s.has_locals ? s.end : 0, sizeof *s.facts);
    s.targets = heap_zeroed(h, s.has_locals ? s.end : 0, sizeof *s.targets);
    s.edge_copies = heap_zeroed(h, s.end, sizeof *s.edge_copies);
    s.merge_locals = heap_zeroed(h, s.r ? s.r->merges.count : 0, sizeof *s.merge_locals);
    if (s.r && vec_resize(h, &s.copies, 1) && !heap_exhausted(h)) {
        if (s.has_locals)
            plan(&s);
        if (!s.has_locals || check_plan(&s))
            apply(&s);
        else
            report(blame_func(f), "ssaify leaves @%s as it is: its reaching writes are out of date",
                   f->symbol.notes.name);
    }
    heap_free(h, s.facts);
    heap_free(h, s.targets);
    heap_free(h, s.edge_copies);
    heap_free(h, s.merge_locals);
    vec_free(h, &s.copies);
    return s.changed;
}

const stil_pass ssaify_pass = {.name = "ssaify",
                               .summary =
                                   "give each write, and each join of values, a local of its own",
                               .invalidates = CHANGES_CODE,
                               .run_func = run,
                               .concurrent = true};
