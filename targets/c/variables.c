/* variables.c - giving the vars that a phi joins one C variable, so that the phi vanishes.
 *
 * As in passes/ssa/choose_locals.c, a var may take a variable that is free at its definition.  But
 * here that goes by the place in the block, and a var shares only with those of its own name or of
 * none.
 */
#include "targets/c/variables.h"

#include <string.h>

#include <stil/analysis.h>

#include "il/analysis/liveness.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"

enum { LONGEST_TRACED = 1024, MOST_CANDIDATES = 8 };

typedef struct {
    uint32_t leader; /* union-find; 0 in a var that no phi touches */
    uint32_t latest; /* in a leader: the variable that a member last took */
    ref phi;         /* one that it is an operand of */
    uint32_t last_read;
} web;

/* A life begins at a point, or has ended before it. */
typedef struct {
    uint32_t variable, next;
    int change;
} event;

typedef struct {
    stil_func *f;
    variables *v;
    liveness *live;
    web *webs;
    uint32_t *due; /* by point */
    VEC(event) events;
    uint32_t point; /* the latest whose events have happened */
} sharer;

static web *web_of(const sharer *s, ref r)
{
    s->webs[r].leader = s->webs[r].leader ? s->webs[r].leader : r;
    while (s->webs[r].leader != r)
        r = s->webs[r].leader = s->webs[s->webs[r].leader].leader;
    return &s->webs[r];
}

static bool go_together(const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0;
}

static void join_webs(const sharer *s, const node *phi)
{
    web *own = web_of(s, ref_of(phi));
    for (uint32_t i = 0; i < num_operands(phi); i++) {
        const node *var = operand(s->f, phi, i);
        if (var->kind != NODE_LITERAL && go_together(name_of(var), name_of(phi))) {
            web_of(s, ref_of(var))->leader = own->leader;
            s->webs[ref_of(var)].phi =
                s->webs[ref_of(var)].phi ? s->webs[ref_of(var)].phi : ref_of(phi);
        }
    }
}

/* ---- Time: a place reads at twice its number, and writes just after ---- */

static void note_read(const sharer *s, const node *var, uint32_t place)
{
    uint32_t *last = &s->webs[ref_of(var)].last_read;
    variable *home = &s->v->all.at[s->v->of_var[ref_of(var)]];
    *last = *last > 2 * place ? *last : 2 * place;
    home->busy_until = home->busy_until > *last ? home->busy_until : *last;
}

static void note_reads(const sharer *s, const node *user, uint32_t place)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++)
        note_read(s, operand(s->f, user, i), place);
}

static void schedule(sharer *s, uint32_t point, uint32_t index, int change)
{
    if (point <= s->point)
        s->v->all.at[index].holders += (uint32_t)change;
    else if (vec_push(heap_of(s->f), &s->events, (event){index, s->due[point], change}))
        s->due[point] = s->events.count - 1;
}

static void move_to(sharer *s, uint32_t point)
{
    s->point = point;
    for (uint32_t e = s->due[point]; e && s->events.at; e = s->events.at[e].next)
        s->v->all.at[s->events.at[e].variable].holders += (uint32_t)s->events.at[e].change;
}

/* ---- Choosing ---- */

static bool can_take(const sharer *s, uint32_t index, const node *var, uint32_t time)
{
    const variable *candidate = &s->v->all.at[index];
    return index && !candidate->holders && candidate->busy_until < time &&
           go_together(candidate->wish, name_of(var));
}

static uint32_t choose(const sharer *s, const node *var, uint32_t time)
{
    const uint32_t *of_var = s->v->of_var;
    const web *own = &s->webs[ref_of(var)];
    if (!own->leader || var->kind == NODE_PARAM)
        return 0;
    if (can_take(s, of_var[own->phi], var, time))
        return of_var[own->phi];
    for (uint32_t i = 0; var->kind == NODE_PHI && i < num_operands(var) && i < MOST_CANDIDATES;
         i++) {
        const node *from = operand(s->f, var, i);
        /* The life of one that is in no web has not been followed. */
        if (s->webs[ref_of(from)].leader && can_take(s, of_var[ref_of(from)], var, time))
            return of_var[ref_of(from)];
    }
    uint32_t latest = web_of(s, ref_of(var))->latest;
    return can_take(s, latest, var, time) ? latest : 0;
}

static void define(sharer *s, const node *var, uint32_t time)
{
    variables *v = s->v;
    uint32_t index = choose(s, var, time);
    if (!index &&
        !vec_push(heap_of(s->f), &v->all,
                  (variable){.type = type_of(s->f, var), .is_param = var->kind == NODE_PARAM}))
        return;
    v->of_var[ref_of(var)] = index = index ? index : v->all.count - 1;
    variable *home = &v->all.at[index];
    uint32_t last_read = s->webs[ref_of(var)].last_read;
    home->wish = home->wish ? home->wish : name_of(var);
    home->busy_until = last_read > time ? last_read : time;
    s->live->ranges.count = 0;
    if (!s->webs[ref_of(var)].leader || !find_life(s->live, var, false, LONGEST_TRACED))
        return;
    web_of(s, ref_of(var))->latest = index;
    for (uint32_t i = 0; i < s->live->ranges.count; i++) {
        schedule(s, s->live->ranges.at[i].first, index, 1);
        schedule(s, s->live->ranges.at[i].last + 1, index, -1);
    }
}

static void sweep_block(sharer *s, uint32_t number, uint32_t *start)
{
    const stil_func *f = s->f;
    const nesting *nest = s->v->nesting;
    const block *b = numbered_block(s->live->nest->d, number);
    uint32_t end = nest[ref_of(b)].place;
    move_to(s, 2 * number);
    for (size_t i = 0; number == 0 && i < stil_num_params(f); i++)
        define(s, param_at(f, i), 1);
    EACH_NODE (phi, f, b->phis)
        define(s, phi, 2 * *start + 1);

    move_to(s, 2 * number + 1);
    EACH_NODE (a, f, b->node.first)
        note_reads(s, a, nest[ref_of(a)].place);
    note_reads(s, &b->node, end);
    note_reads(s, branch_of(f, b), end);
    EACH_NODE (phi, f, phis_after(f, b))
        note_read(s, operand(f, phi, b->slot), end);
    EACH_NODE (a, f, b->node.first)
        for (uint32_t i = 0; i < num_results(a) && !nest[ref_of(a)].nests; i++)
            if (result(f, a, i)->uses || num_results(a) > 1)
                define(s, result(f, a, i), 2 * nest[ref_of(a)].place + 1);
    *start = end;
}

bool find_variables(stil_func *f, variables *v)
{
    heap *h = heap_of(f);
    *v = (variables){find_nesting(f, true), heap_zeroed(h, f->next_ref, sizeof *v->of_var),
                     .hoisted = heap_zeroed(h, f->next_ref, sizeof *v->hoisted)};
    sharer s = {f, v, liveness_of(f), .webs = heap_zeroed(h, f->next_ref, sizeof *s.webs)};
    uint32_t blocks = s.live ? num_blocks(s.live->nest->d) : 0, start = 0;
    s.due = heap_zeroed(h, 2 * (size_t)blocks + 1, sizeof *s.due);
    if (vec_resize(h, &v->all, 1) && vec_resize(h, &s.events, 1) && !heap_exhausted(h))
        EACH_BLOCK (b, f)
            EACH_NODE (phi, f, b->phis)
                join_webs(&s, phi);
    for (uint32_t i = 0; i < blocks && !heap_exhausted(h); i++)
        sweep_block(&s, i, &start);
    heap_free(h, s.webs);
    heap_free(h, s.due);
    vec_free(h, &s.events);
    stil_invalidate(f, STIL_DOMINATORS | STIL_USERS);
    return !heap_exhausted(h) && place_declarations(f, v);
}

void free_variables(heap *h, variables *v)
{
    heap_free(h, v->nesting);
    heap_free(h, v->of_var);
    heap_free(h, v->hoisted);
    vec_free(h, &v->all);
}
