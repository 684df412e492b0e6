/* choose_locals.c - a sweep over the blocks in tree order.
 *
 * Two vars overlap only if one is live where the other is defined, and that one comes first.  So a
 * var may take any local that is free at its definition.  Vars that phis join form a *web*, which
 * keeps one local for all its members that can have it, so that most phis need no copy.
 */
#include "passes/ssa/choose_locals.h"

#include <stil/analysis.h>

#include "il/analysis/liveness.h"
#include "il/edit/locals.h"
#include "il/tree.h"

enum { LONGEST_TRACED = 128 }; /* points; tracing every long life would be quadratic */

typedef struct {
    ref local;
    uint32_t holders;   /* the vars that are live in it now */
    uint32_t next_free; /* in its type's list, where it may have been taken since */
    bool listed, reserved;
} cell;

typedef struct {
    uint32_t leader; /* union-find; 0 in a var that needs no local */
    uint32_t left;   /* members that have no local yet */
    uint32_t cell;
} web;

/* A life that begins at a point, or has ended before it. */
typedef struct {
    uint32_t cell, next;
    bool begins;
} event;

typedef struct {
    stil_func *f;
    heap *heap;
    liveness *live;
    ref *locals;
    web *webs;           /* by ref */
    uint32_t *due;       /* by point: its first event */
    uint32_t *free_list; /* by type */
    VEC(cell) cells;     /* 0 is none, in these and in the events */
    VEC(event) events;
} sharer;

static web *web_of(const sharer *s, const node *var)
{
    ref r = ref_of(var);
    while (s->webs[r].leader != r)
        r = s->webs[r].leader = s->webs[s->webs[r].leader].leader;
    return &s->webs[r];
}

static bool needs_local(const sharer *s, const node *var)
{
    return s->webs[ref_of(var)].leader;
}

static void survey(const sharer *s, ref list)
{
    EACH_NODE (a, s->f, list) {
        for (uint32_t i = 0; i < num_results(a); i++) {
            const node *var = result(s->f, a, i);
            bool leaves = a->kind == NODE_PHI;
            for (use_range uses = uses_of(s->live->users, var); uses.at != uses.end && !leaves;
                 uses.at++)
                leaves = ref_of(block_of_use(s->f, *uses.at)) != a->parent;
            if (leaves)
                s->webs[ref_of(var)] = (web){.leader = ref_of(var), .left = 1};
        }
    }
}

static void join_webs(const sharer *s, const node *phi)
{
    for (uint32_t i = 0; i < num_operands(phi); i++) {
        const node *var = operand(s->f, phi, i);
        web *own = web_of(s, phi), *other = needs_local(s, var) ? web_of(s, var) : own;
        if (other != own) {
            own->left += other->left;
            other->leader = own->leader;
        }
    }
}

static uint32_t take_free(sharer *s, const node *var)
{
    for (uint32_t *first = &s->free_list[var->type]; *first;) {
        cell *c = &s->cells.at[*first];
        *first = c->next_free;
        c->listed = false;
        if (!c->holders && !c->reserved)
            return (uint32_t)(c - s->cells.at);
    }
    const node *local = local_like(s->f, var);
    return local && vec_push(s->heap, &s->cells, (cell){.local = ref_of(local)})
               ? s->cells.count - 1
               : 0;
}

static void offer(sharer *s, uint32_t index)
{
    cell *c = &s->cells.at[index];
    const node *local = node_at(s->f, c->local);
    if (!c->holders && !c->listed && !c->reserved && !type_of(s->f, local)->is_unsettled) {
        uint32_t *first = &s->free_list[local->type];
        c->next_free = *first;
        c->listed = true;
        *first = index;
    }
}

static void schedule(sharer *s, uint32_t point, uint32_t index, bool begins)
{
    if (vec_push(s->heap, &s->events, (event){index, s->due[point], begins}))
        s->due[point] = s->events.count - 1;
}

static void assign(sharer *s, const node *var, uint32_t point)
{
    web *w = web_of(s, var);
    uint32_t index = w->cell && !s->cells.at[w->cell].holders ? w->cell : take_free(s, var);
    s->live->ranges.count = 0;
    if (!index || !find_life(s->live, var, false, LONGEST_TRACED))
        return;
    s->locals[ref_of(var)] = s->cells.at[index].local;
    s->cells.at[index].holders++;
    schedule(s, point + 1, index, false);
    for (uint32_t i = 0; i < s->live->ranges.count; i++) {
        point_range range = s->live->ranges.at[i];
        if (range.last > point) {
            schedule(s, range.first > point ? range.first : point + 1, index, true);
            schedule(s, range.last + 1, index, false);
        }
    }
    w->cell = w->cell ? w->cell : index;
    s->cells.at[w->cell].reserved = --w->left > 0;
    offer(s, w->cell);
}

static void sweep_point(sharer *s, uint32_t point)
{
    for (int begins = 1; begins >= 0; begins--) {
        for (uint32_t e = s->due[point]; e; e = s->events.at[e].next) {
            if (s->events.at[e].begins == begins) {
                s->cells.at[s->events.at[e].cell].holders += begins ? 1 : (uint32_t)-1;
                offer(s, s->events.at[e].cell);
            }
        }
    }
    const block *b = numbered_block(s->live->nest->d, point / 2);
    EACH_NODE (a, s->f, point % 2 ? b->node.first : b->phis)
        for (uint32_t i = 0; i < num_results(a); i++)
            if (needs_local(s, result(s->f, a, i)))
                assign(s, result(s->f, a, i), point);
}

static void share(sharer *s, uint32_t points)
{
    EACH_BLOCK (b, s->f) {
        survey(s, b->phis);
        survey(s, b->node.first);
    }
    EACH_BLOCK (b, s->f)
        EACH_NODE (phi, s->f, b->phis)
            join_webs(s, phi);
    for (uint32_t point = 0; point < points && !heap_exhausted(s->heap); point++)
        sweep_point(s, point);
}

ref *share_locals(stil_func *f)
{
    heap *h = heap_of(f);
    sharer s = {.f = f, .heap = h, .live = liveness_of(f)};
    uint32_t points = s.live ? 2 * num_blocks(s.live->nest->d) : 0;
    s.locals = heap_zeroed(h, f->next_ref, sizeof *s.locals);
    s.webs = heap_zeroed(h, f->next_ref, sizeof *s.webs);
    s.due = heap_zeroed(h, points + 1, sizeof *s.due);
    s.free_list = heap_zeroed(h, f->symbol.module->num_types, sizeof *s.free_list);
    if (s.live && vec_resize(h, &s.cells, 1) && vec_resize(h, &s.events, 1) && !heap_exhausted(h))
        share(&s, points);
    heap_free(h, s.webs);
    heap_free(h, s.due);
    heap_free(h, s.free_list);
    vec_free(h, &s.cells);
    vec_free(h, &s.events);
    /* Its ranges have been used as scratch. */
    stil_invalidate(f, STIL_LIVENESS);
    if (!heap_exhausted(h))
        return s.locals;
    heap_free(h, s.locals);
    return NULL;
}
