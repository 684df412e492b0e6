/* finally.c - builds a finally block once, however many exits must run it.
 *
 *     scope { BODY; way = 0 }  CLEANUP  switch way { ... }
 *
 * An exit from BODY stores its own number in the local `way`, and breaks out of the scope.  After
 * CLEANUP, the switch carries out that exit.  If the exit passes several finally blocks, only the
 * outermost has a case for it, and the others pass it on in their default arm.  So each exit adds
 * the same amount of code however many it passes.
 */
#include "builders/language/language.h"
#include "il/edit/block.h"
#include "il/literal.h"
#include "il/module/diagnostic.h"

/* The outermost guard that an exit to the statement with this id leaves. */
static guard *last_guard(const language *l, uint32_t reach)
{
    uint32_t low = 0, high = l->guards.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (l->guards.at[middle].scope->id <= reach)
            low = middle + 1;
        else
            high = middle;
    }
    return &l->guards.at[low];
}

static int32_t number_for(stil_builder *b, guard *last, stil_exit_kind kind, stil_stmt *target)
{
    for (uint32_t i = last->landings.count; i-- > 0;)
        if (last->landings.at[i].kind == kind && last->landings.at[i].target == target)
            return last->landings.at[i].number;
    vec_push(heap_of(b->f), &last->landings, (way_out){kind, target, ++b->language->num_ways});
    return b->language->num_ways;
}

static void set_way(stil_builder *b, stil_var *number)
{
    language *l = b->language;
    if (!l->way)
        l->way = lenient_local(b, "way", STIL_I32);
    stil_set(b, l->way, number);
}

static void enter_finally(stil_builder *b, stil_var *way, uint32_t reach)
{
    guard *first = &vec_top(&b->language->guards);
    first->reach = reach < first->reach ? reach : first->reach;
    set_way(b, way);
    stil_break(b, (stil_stmt *)first->scope);
}

static bool is_guarded(const language *l, uint32_t reach)
{
    return l->guards.count && reach < vec_top(&l->guards).scope->id;
}

bool detour(stil_builder *b, stil_exit_kind kind, stil_stmt *target)
{
    uint32_t reach = target ? ((node *)target)->id : 0;
    if (!is_guarded(b->language, reach) || !b->current->node.reachable)
        return false;
    enter_finally(b, stil_i32(b, number_for(b, last_guard(b->language, reach), kind, target)),
                  reach);
    return true;
}

bool construct_takes_jump(stil_builder *b, stil_exit_kind kind, const node *target)
{
    node *body = kind == STIL_EXIT_CONTINUE ? body_scope(b->language, target) : NULL;
    if (body)
        stil_break(b, (stil_stmt *)body);
    return body || detour(b, kind, (stil_stmt *)target);
}

/* ---- Leaving the function ---- */

static void keep_results(stil_builder *b, stil_var *const *vars)
{
    language *l = b->language;
    stil_types types = stil_type_results(b->f->symbol.type);
    if (!l->results && !(l->results = heap_zeroed(heap_of(b->f), types.count, sizeof *l->results)))
        return;
    for (size_t i = 0; i < types.count; i++) {
        if (!l->results[i])
            l->results[i] = lenient_local(b, "result", types.items[i]);
        stil_set(b, l->results[i], vars[i]);
    }
}

/* The caller frees the list. */
static stil_var **fetch_results(stil_builder *b)
{
    size_t count = b->f->symbol.type->num_results;
    stil_var **vars = heap_zeroed(heap_of(b->f), count, sizeof *vars);
    for (size_t i = 0; vars && i < count; i++)
        vars[i] = stil_get(b, b->language->results[i]);
    return vars;
}

void exit_through_constructs(stil_builder *b, stil_exit_kind kind, stil_var *const *vars,
                             size_t count)
{
    heap *h = heap_of(b->f);
    VEC(stil_var *) all = {0};
    if (count && !vars) {
        exit_plainly(b, kind, vars, count);
        return;
    }
    vec_extend(h, &all, vars, count);
    if ((b->flags & STIL_THROWS) && kind != STIL_EXIT_DIE) {
        const stil_type *exception = stil_type_of(b->language->handlers.at[0].exception);
        vec_push(h, &all, exception ? (stil_var *)default_literal(b->f, exception) : NULL);
        vec_push(h, &all, stil_bool(b, false));
    }
    if (!is_guarded(b->language, 0) || !b->current->node.reachable) {
        exit_plainly(b, kind, all.at, all.count);
    } else if (heap_exhausted(h) || !check_exit(b->f, kind, all.at, all.count)) {
        stil_trap(b, STIL_TRAP_UNREACHABLE);
    } else {
        if (kind != STIL_EXIT_DIE) {
            keep_results(b, all.at);
            vec_top(&b->language->guards).carries_results = true;
        }
        detour(b, kind, NULL);
    }
    vec_free(h, &all);
}

/* ---- The block ---- */

void stil_finally(stil_builder *b)
{
    if (!is_ready(b, BUILDER_STRUCTURED))
        return;
    frame *f = current_frame(b);
    if (!f || f->stage != IN_GUARDED) {
        report(blame_func(b->f), "'finally' comes last in a 'try' with STIL_WITH_FINALLY");
        return;
    }
    if (f->inner != f->outer)
        close_inner(b, f);
    guard left = vec_pop(&b->language->guards);
    left.completes = b->current->node.reachable;
    set_way(b, stil_i32(b, 0));
    close_inner(b, f);

    /* Exits within the block use the same locals, and may come to nothing. */
    f->stage = IN_FINALLY;
    f->cleanup.left = left;
    f->cleanup.way = stil_get(b, b->language->way);
    f->cleanup.exception = left.exception ? stil_get(b, left.exception) : NULL;
    f->cleanup.results = left.carries_results && !heap_exhausted(b->heap) ? fetch_results(b) : NULL;
    f->inner = open_helper(b);
    ssa_allow_false_paths(b->work->ssa);
}

static void land(stil_builder *b, const frame *f, way_out way)
{
    if (way.target) {
        (way.kind == STIL_EXIT_BREAK ? stil_break : stil_continue)(b, way.target);
    } else if (way.kind == STIL_EXIT_TRAP) {
        throw_out(b);
    } else if (way.kind == STIL_EXIT_DIE) {
        exit_plainly(b, way.kind, NULL, 0);
    } else if (f->cleanup.results) {
        exit_plainly(b, way.kind, f->cleanup.results, b->f->symbol.type->num_results);
    } else {
        stil_trap(b, STIL_TRAP_UNREACHABLE); /* an inner finally overrode every such exit */
    }
}

static void pass_on(stil_builder *b, const frame *f)
{
    const guard *left = &f->cleanup.left;
    guard *next = &vec_top(&b->language->guards);
    if (f->cleanup.results) {
        keep_results(b, f->cleanup.results);
        next->carries_results = true;
    }
    if (left->exception && left->exception_reach < next->scope->id) {
        next->exception = left->exception;
        next->exception_reach = left->exception_reach;
    }
    enter_finally(b, f->cleanup.way, left->reach);
}

void end_finally(stil_builder *b, frame *f)
{
    const guard *left = &f->cleanup.left;
    if (heap_exhausted(b->heap) || !b->current->node.reachable)
        return;
    if (left->exception)
        stil_set(b, left->exception, f->cleanup.exception);
    bool passes = is_guarded(b->language, left->reach);
    uint32_t count = left->landings.count, outcomes = count + passes + left->completes;
    if (outcomes > 1)
        stil_switch(b, f->cleanup.way);
    if (left->completes && passes)
        stil_case(b, &(int64_t){0}, 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 < outcomes)
            stil_case(b, &(int64_t){left->landings.at[i].number}, 1);
        else if (outcomes > 1)
            stil_default(b);
        land(b, f, left->landings.at[i]);
    }
    if (passes && outcomes > 1)
        stil_default(b);
    if (passes)
        pass_on(b, f);
    if (outcomes > 1)
        stil_end(b);
}
