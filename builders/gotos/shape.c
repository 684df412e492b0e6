/* shape.c - plans the tree for a reducible graph, after Ramsey's "Beyond Relooper".
 *
 * A vertex with one incoming edge is placed where that edge is.  A vertex with several *follows*
 * its immediate dominator, or the outermost loop that it is an exit of: it is placed after that,
 * and is reached by falling into it or by a break.  Three choices make the result read like source.
 * A loop's most natural exit follows the loop, so that its test becomes the `while`.  An arm that
 * never rejoins the other becomes a *guard*, an `if` with only that arm.  A scope that no break
 * needs is left out.
 */
#include <stdlib.h>

#include "builders/gotos/graph.h"

typedef struct {
    uint32_t idom;
    uint32_t ways_in, last_source; /* forward edges, counting each source once */
    uint32_t loop;                 /* of a header, its number in the loop forest */
    uint32_t size;                 /* of its subtree of the dominator tree */
    uint32_t reach; /* the least depth in that tree that the subtree's edges lead under */

    /* Lists of followers, the last first. */
    uint32_t followers, loop_followers, next_follower;
    uint32_t natural_exit, exit_score; /* of a header */
    bool follows, leaves_loop;

    uint32_t after;       /* of a header: the vertex that its loop ends in front of, or 0 */
    uint32_t loop_before; /* the header of the loop that it directly follows, or 0 */
    uint32_t scope_event;
    bool open; /* its loop is being written */
} place;

/* Where the tree is being written. */
typedef struct {
    uint32_t fall; /* the vertex that falling off the end reaches, or 0 */
    uint32_t loop; /* the header of the innermost loop, or 0 */
    bool may_test; /* this is that loop's own SEQ, and the loop has no condition yet */
} setting;

typedef enum {
    TASK_EVENT,
    TASK_GO,
    TASK_VERTEX,
    TASK_BODY,
    TASK_END_LOOP,
    TASK_END_SCOPE
} task_kind;

typedef struct {
    task_kind kind;
    event event; /* the others use only its `vertex` and `from` */
    setting in;
} task;

typedef struct {
    graph *g;
    place *places;            /* by vertex */
    forest dominators, loops; /* by rank from 0, and by loop number */
    index_vec headers;        /* by loop number */
    VEC(task) tasks;
    event_vec *events;
} shaper;

/* ---- Placing ---- */

static uint32_t rank_of(const shaper *s, uint32_t v)
{
    return s->g->vertices.at[v].rank - 1;
}

static uint32_t depth_of(const shaper *s, uint32_t v)
{
    return s->dominators.at[rank_of(s, v)].depth;
}

static bool build_forests(shaper *s)
{
    graph *g = s->g;
    if (!forest_add(g->heap, &s->loops, 0) || !vec_resize(g->heap, &s->headers, 1))
        return false;
    for (uint32_t r = 0; r < g->order.count; r++) {
        uint32_t v = g->order.at[r];
        const vertex *x = &g->vertices.at[v];
        if (!forest_add(g->heap, &s->dominators, r ? rank_of(s, s->places[v].idom) : 0))
            return false;
        if (x->is_header) {
            s->places[v].loop = s->loops.count;
            if (!forest_add(g->heap, &s->loops, s->places[x->header].loop) ||
                !vec_push(g->heap, &s->headers, v))
                return false;
        }
        for (uint32_t i = 0; i < x->num_edges; i++) {
            place *to = &s->places[edges_of(g, v)[i].to];
            if (rank_of(s, edges_of(g, v)[i].to) <= r || to->last_source == v)
                continue;
            to->last_source = v;
            to->idom = to->ways_in++
                           ? g->order.at[forest_common(&s->dominators, rank_of(s, to->idom), r)]
                           : v;
        }
    }
    return true;
}

static void measure_subtrees(shaper *s)
{
    const graph *g = s->g;
    for (uint32_t r = 0; r < g->order.count; r++)
        s->places[g->order.at[r]].reach = UINT32_MAX;
    for (uint32_t r = g->order.count; r-- > 0;) {
        uint32_t v = g->order.at[r];
        place *p = &s->places[v], *parent = &s->places[p->idom];
        for (uint32_t i = 0; i < g->vertices.at[v].num_edges; i++) {
            uint32_t to = edges_of(g, v)[i].to;
            uint32_t depth = depth_of(s, rank_of(s, to) <= r ? to : s->places[to].idom);
            p->reach = depth < p->reach ? depth : p->reach;
        }
        parent->size += ++p->size;
        parent->reach = p->reach < parent->reach ? p->reach : parent->reach;
    }
}

/* The header of the outermost loop that holds the vertex's dominator but not the vertex, or 0. */
static uint32_t loop_left_by(const shaper *s, uint32_t v)
{
    uint32_t idom = s->places[v].idom;
    const vertex *from = &s->g->vertices.at[idom];
    uint32_t inner = s->places[from->is_header ? idom : from->header].loop;
    uint32_t outer = s->places[s->g->vertices.at[v].header].loop;
    return inner == outer
               ? 0
               : s->headers.at[forest_at_depth(&s->loops, inner, s->loops.at[outer].depth + 1)];
}

enum { FROM_BOTTOM = 2, FROM_TOP = 4, GOES_ON = 8 };

/* How well an exit with one way in would serve as the code after its loop. */
static uint32_t score_exit(const shaper *s, uint32_t v, uint32_t header)
{
    uint32_t test = s->places[v].idom, score = s->places[v].size > 1 ? 1 + GOES_ON : 1;
    if (test == header ||
        (s->places[test].idom == header && s->g->vertices.at[header].ends == ENDS_JUMP))
        score += FROM_TOP;
    if (s->g->vertices.at[test].ends == ENDS_BRANCH &&
        (edges_of(s->g, test)[0].to == header || edges_of(s->g, test)[1].to == header))
        score += FROM_BOTTOM;
    return score;
}

static void place_followers(shaper *s)
{
    const graph *g = s->g;
    for (uint32_t r = 1; r < g->order.count; r++) {
        uint32_t v = g->order.at[r], header = loop_left_by(s, v);
        place *p = &s->places[v], *loop = &s->places[header];
        p->leaves_loop = header;
        if (p->ways_in > 1) {
            uint32_t *list = header ? &loop->loop_followers : &s->places[p->idom].followers;
            p->follows = true;
            p->next_follower = *list;
            *list = v;
        } else if (header) {
            uint32_t score = score_exit(s, v, header);
            if (score > loop->exit_score ||
                (score == loop->exit_score &&
                 g->vertices.at[v].placed > g->vertices.at[loop->natural_exit].placed)) {
                loop->natural_exit = v;
                loop->exit_score = score;
            }
        }
    }
    for (uint32_t i = 1; i < s->headers.count; i++) {
        place *loop = &s->places[s->headers.at[i]];
        /* Where exits meet again, only one at the top or the bottom is worth a scope. */
        if (!loop->natural_exit ||
            (loop->loop_followers && !(loop->exit_score & (FROM_TOP | FROM_BOTTOM))))
            continue;
        uint32_t *end = &loop->loop_followers;
        while (*end)
            end = &s->places[*end].next_follower;
        *end = loop->natural_exit;
        s->places[*end].follows = true;
    }
}

/* ---- Writing.  Tasks are a stack, so they are pushed in reverse. ---- */

static void emit(shaper *s, event e)
{
    vec_push(s->g->heap, s->events, e);
}

static void later(shaper *s, task_kind kind, uint32_t v, uint32_t from, setting in)
{
    vec_push(s->g->heap, &s->tasks, (task){kind, {.vertex = v, .from = from}, in});
}

static void later_event(shaper *s, event e)
{
    vec_push(s->g->heap, &s->tasks, (task){.kind = TASK_EVENT, .event = e});
}

static bool is_inline(const shaper *s, uint32_t v)
{
    return !s->places[v].follows && !s->places[v].open;
}

static void go(shaper *s, uint32_t from, uint32_t to, setting in)
{
    place *p = &s->places[to];
    if (is_inline(s, to)) {
        later(s, TASK_VERTEX, to, to, in);
    } else if (to == in.fall) {
        return;
    } else if (in.loop && s->places[in.loop].after == to) {
        emit(s, (event){EVENT_BREAK_LOOP, in.loop, .from = from});
    } else if (p->open || p->loop_before) {
        emit(s, (event){p->open ? EVENT_CONTINUE : EVENT_BREAK_LOOP, p->open ? to : p->loop_before,
                        .from = from});
    } else {
        s->events->at[p->scope_event].kind = EVENT_SCOPE;
        emit(s, (event){EVENT_BREAK_SCOPE, to, .from = from});
    }
}

/* Arranges for followers to be written later, and returns the setting of what they follow. */
static setting open_scopes(shaper *s, uint32_t from, uint32_t followers, setting in)
{
    for (uint32_t v = followers; v; v = s->places[v].next_follower) {
        later(s, TASK_VERTEX, v, v, in);
        later(s, TASK_END_SCOPE, v, v, in);
        s->places[v].scope_event = s->events->count;
        emit(s, (event){EVENT_NOTHING, v, .from = from});
        in.fall = v;
        in.may_test = false;
    }
    return in;
}

static void write_loop(shaper *s, uint32_t v, setting in)
{
    place *p = &s->places[v];
    p->after = open_scopes(s, v, p->loop_followers, in).fall;
    if (p->loop_followers)
        s->places[p->after].loop_before = v;
    p->open = true;
    emit(s, (event){EVENT_LOOP, v, .from = v});
    later(s, TASK_END_LOOP, v, v, in);
    later(s, TASK_BODY, v, v, (setting){v, v, true});
}

/* How good a guard the way to `to` makes: 0 if control may come back from it, or else the more the
 * better. */
static uint32_t guard_merit(const shaper *s, uint32_t to, setting in)
{
    const place *p = &s->places[to];
    if (!is_inline(s, to))
        return to == in.fall ? 0 : UINT32_MAX - 1;
    if (p->leaves_loop)
        return UINT32_MAX;
    return p->reach >= depth_of(s, to) ? UINT32_MAX - 1 - p->size : 0;
}

static void write_branch(shaper *s, uint32_t v, setting in)
{
    uint32_t yes = edges_of(s->g, v)[0].to, no = edges_of(s->g, v)[1].to;
    uint32_t after = in.may_test ? s->places[in.loop].after : 0;
    setting arm = {in.fall, in.loop, false}, guard = {0, in.loop, false};
    if (yes == after || no == after) {
        emit(s, (event){no == after ? EVENT_WHILE_TRUE : EVENT_WHILE_FALSE, v, .from = v});
        later(s, TASK_GO, no == after ? yes : no, v, arm);
        return;
    }
    uint32_t yes_merit = guard_merit(s, yes, in), no_merit = guard_merit(s, no, in);
    bool yes_guards = yes_merit && yes_merit >= no_merit, no_guards = no_merit > yes_merit;
    emit(s, (event){EVENT_IF, v, .from = v});
    if (yes_guards || no_guards)
        later(s, TASK_GO, yes_guards ? no : yes, v, in);
    later_event(s, (event){.kind = EVENT_END, .from = v});
    if (!yes_guards) {
        later(s, TASK_GO, no, v, no_guards ? guard : arm);
        later_event(s, (event){.kind = EVENT_ELSE, .from = v});
    }
    if (!no_guards)
        later(s, TASK_GO, yes, v, yes_guards ? guard : arm);
}

static int compare_edges(const void *a, const void *b)
{
    const edge *x = a, *y = b;
    return x->to != y->to ? (x->to > y->to) - (x->to < y->to)
                          : (x->value > y->value) - (x->value < y->value);
}

static void write_table(shaper *s, uint32_t v, setting in)
{
    edge *edges = edges_of(s->g, v);
    uint32_t count = s->g->vertices.at[v].num_edges - 1, otherwise = edges[count].to;
    qsort(edges, count, sizeof *edges, compare_edges);
    in.may_test = false;
    emit(s, (event){EVENT_SWITCH, v, .from = v});
    later_event(s, (event){.kind = EVENT_END, .from = v});
    later(s, TASK_GO, otherwise, v, in);
    later_event(s, (event){EVENT_CASE, v, .from = v});
    for (uint32_t end = count, first; end > 0; end = first) {
        for (first = end - 1; first > 0 && edges[first - 1].to == edges[first].to;)
            first--;
        if (edges[first].to != otherwise) {
            later(s, TASK_GO, edges[first].to, v, in);
            later_event(s, (event){EVENT_CASE, v, first, end - first, v});
        }
    }
}

static void write_body(shaper *s, uint32_t v, setting in)
{
    emit(s, (event){EVENT_CODE, v, .from = v});
    in = open_scopes(s, v, s->places[v].followers, in);
    ending ends = s->g->vertices.at[v].ends;
    if (ends == ENDS_JUMP)
        later(s, TASK_GO, edges_of(s->g, v)->to, v, in);
    else if (ends == ENDS_BRANCH)
        write_branch(s, v, in);
    else if (ends == ENDS_TABLE)
        write_table(s, v, in);
    else
        emit(s, (event){EVENT_EXIT, v, .from = v});
}

static void run_task(shaper *s, task t)
{
    uint32_t v = t.event.vertex;
    if (t.kind == TASK_EVENT) {
        emit(s, t.event);
    } else if (t.kind == TASK_GO) {
        go(s, t.event.from, v, t.in);
    } else if (t.kind == TASK_VERTEX && s->g->vertices.at[v].is_header) {
        write_loop(s, v, t.in);
    } else if (t.kind == TASK_VERTEX || t.kind == TASK_BODY) {
        write_body(s, v, t.in);
    } else if (t.kind == TASK_END_LOOP ||
               s->events->at[s->places[v].scope_event].kind == EVENT_SCOPE) {
        s->places[v].open = false;
        emit(s, (event){.kind = EVENT_END, .from = v});
    }
}

bool find_shape(graph *g, event_vec *events)
{
    shaper s = {
        .g = g, .events = events, .places = heap_zeroed(g->heap, g->vertices.count, sizeof(place))};
    if (s.places && build_forests(&s)) {
        measure_subtrees(&s);
        place_followers(&s);
        later(&s, TASK_VERTEX, ENTRY, ENTRY, (setting){0});
    }
    while (s.tasks.count > 0 && !heap_exhausted(g->heap))
        run_task(&s, vec_pop(&s.tasks));
    heap_free(g->heap, s.places);
    vec_free(g->heap, &s.dominators);
    vec_free(g->heap, &s.loops);
    vec_free(g->heap, &s.headers);
    vec_free(g->heap, &s.tasks);
    return !heap_exhausted(g->heap);
}
