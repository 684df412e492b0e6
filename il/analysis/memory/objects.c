/* objects.c - which object each pointer of a function comes from, and which objects escape.
 *
 * Phis and choices are *merges*.  Those that feed one another are joined in one set, which then has
 * either one root or several.  So cycles need no iteration.
 */
#include "il/analysis/memory/objects.h"

#include "il/analysis/memory/extents.h"
#include "il/rhs.h"
#include "il/tree.h"

#define SEVERAL UINT32_MAX

typedef struct {
    stil_func *f;
    pointer_source *sources;
    ref *leaders, *roots; /* by the ref of a merge: towards that of its set, and the set's root */
    ref_vec derived, merges;
} tracer;

static bool is_merge(const stil_func *f, const node *n)
{
    return n->kind == NODE_PHI || role_of(f, n) == STIL_ROLE_SELECT;
}

static bool passes_pointer_on(const stil_func *f, const node *n)
{
    return n->type == STIL_TYPE_PTR &&
           (is_merge(f, n) || n->kind == NODE_COPY || role_of(f, n) == STIL_ROLE_ADD_PTR);
}

/* Until the sets are known, a merge counts as a root. */
static ref nearest_root(const tracer *t, const node *pointer)
{
    const ref known = t->sources[ref_of(pointer)].root;
    return known ? known : ref_of(pointer);
}

static void follow_sums(tracer *t, ref list)
{
    EACH_NODE (a, t->f, list) {
        if (!passes_pointer_on(t->f, a))
            continue;
        const bool merges = is_merge(t->f, a);
        t->sources[ref_of(a)].root = merges ? ref_of(a) : nearest_root(t, operand(t->f, a, 0));
        t->leaders[ref_of(a)] = merges ? ref_of(a) : 0;
        vec_push(heap_of(t->f), merges ? &t->merges : &t->derived, ref_of(a));
    }
}

/* ---- Sets of merges ---- */

static ref leader_of(const tracer *t, ref merge)
{
    while (t->leaders[merge] != merge)
        merge = t->leaders[merge] = t->leaders[t->leaders[merge]];
    return merge;
}

static void feed(const tracer *t, ref merge, ref from)
{
    const ref leader = leader_of(t, merge);
    if (t->leaders[from]) {
        const ref other = leader_of(t, from);
        t->leaders[other] = leader;
        from = t->roots[other];
    }
    if (from && from != t->roots[leader])
        t->roots[leader] = t->roots[leader] ? SEVERAL : from;
}

static void settle_merges(const tracer *t)
{
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < t->merges.count; i++) {
            const ref merge = t->merges.at[i];
            EACH_SLOT (slot, node_at(t->f, merge)) {
                const node *var = var_in(t->f, slot);
                if (var->type == STIL_TYPE_PTR && round == 0)
                    feed(t, merge, nearest_root(t, var));
                else if (var->type == STIL_TYPE_PTR && t->roots[leader_of(t, merge)] == SEVERAL)
                    t->sources[nearest_root(t, var)].escapes = true;
            }
        }
    }
}

static void look_through_merges(const tracer *t, const ref_vec *pointers)
{
    for (uint32_t i = 0; i < pointers->count; i++) {
        ref *root = &t->sources[pointers->at[i]].root;
        if (t->leaders[*root])
            *root = t->roots[leader_of(t, *root)] == SEVERAL ? 0 : t->roots[leader_of(t, *root)];
    }
}

/* ---- Escapes ---- */

/* A bit for each operand whose pointer the operation follows, or looks at, and does not keep. */
static uint32_t harmless_operands(const stil_func *f, const node *a)
{
    if (a->kind != NODE_OP)
        return 0;
    const stil_role role = role_of(f, a);
    if (role >= STIL_ROLE_LOAD)
        return size_moved_by(f, a) != 0;
    if (!(traits_of(f, a) & (STIL_READS | STIL_WRITES)))
        return a->type == STIL_TYPE_BOOL ? UINT32_MAX : 0;
    /* What a user's operator writes may be one of its pointers. */
    if ((traits_of(f, a) & STIL_WRITES) &&
        !stil_find_clause(op_of(f, a)->clauses, STIL_CLAUSE_STOCK))
        return 0;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (result(f, a, i)->type > STIL_TYPE_F64)
            return 0;
    uint32_t harmless = 0;
    for (const stil_clause *c = op_of(f, a)->clauses; (c = stil_find_clause(c, STIL_CLAUSE_ACCESS));
         c++) {
        const extent e = extent_in(f, a, c);
        if (!e.pointer)
            return 0;
        harmless |= 1U << e.position;
    }
    return harmless;
}

static void note_escapes(const tracer *t, const node *user)
{
    for (uint32_t i = 0; i < num_operands(user); i++) {
        const node *var = operand(t->f, user, i);
        if (var->type != STIL_TYPE_PTR)
            continue;
        pointer_source *own = &t->sources[ref_of(var)];
        if (!passes_pointer_on(t->f, var))
            own->root = ref_of(var);
        if (!t->sources[own->root].escapes && !(is_assign(user) && passes_pointer_on(t->f, user)))
            t->sources[own->root].escapes = i >= 32 || !(harmless_operands(t->f, user) >> i & 1);
    }
}

pointer_source *trace_pointers(const dominators *d)
{
    stil_func *f = d->func;
    heap *h = heap_of(f);
    tracer t = {.f = f,
                .sources = heap_zeroed(h, f->next_ref, sizeof *t.sources),
                .leaders = heap_zeroed(h, f->next_ref, 2 * sizeof(ref))};
    if (t.sources && t.leaders) {
        t.roots = t.leaders + f->next_ref;
        for (uint32_t i = 0; i < num_blocks(d); i++) {
            const block *b = numbered_block(d, i);
            follow_sums(&t, b->phis);
            follow_sums(&t, b->node.first);
        }
        settle_merges(&t);
        look_through_merges(&t, &t.derived);
        look_through_merges(&t, &t.merges);
        for (uint32_t i = 0; i < num_blocks(d); i++) {
            const block *b = numbered_block(d, i);
            EACH_NODE (a, f, b->node.first)
                note_escapes(&t, a);
            note_escapes(&t, &b->node);
        }
    }
    heap_free(h, t.leaders);
    vec_free(h, &t.derived);
    vec_free(h, &t.merges);
    return t.sources;
}
