/* frames.c - opens and closes the constructs of language.h, and builds &&, || and ?:. */
#include "builders/language/language.h"
#include "builders/structured.h"
#include "il/edit/splice.h"
#include "il/module/diagnostic.h"
#include "il/tree.h"

static const construct_methods constructs;

language *language_of(stil_builder *b, unsigned kinds)
{
    if (!is_ready(b, kinds))
        return NULL;
    b->constructs = &constructs;
    if (!b->language && (b->language = heap_zeroed(heap_of(b->f), 1, sizeof(language))))
        vec_resize(heap_of(b->f), &b->language->handlers, 1);
    return heap_exhausted(b->heap) ? NULL : b->language;
}

language *language_for_construct(stil_builder *b)
{
    return can_leave(b, BUILDER_STRUCTURED) ? language_of(b, BUILDER_STRUCTURED) : NULL;
}

frame *current_frame(const stil_builder *b)
{
    frame *top = b->language && b->language->frames.count ? &vec_top(&b->language->frames) : NULL;
    return top && top->inner && top->inner == innermost_open(b) ? top : NULL;
}

node *open_helper(stil_builder *b)
{
    node *scope = (node *)stil_scope(b);
    return scope && vec_push(heap_of(b->f), &b->language->helpers, ref_of(scope)) ? scope : NULL;
}

void close_inner(stil_builder *b, frame *f)
{
    f->inner = NULL;
    stil_end(b);
}

stil_local *lenient_local(stil_builder *b, const char *name, const stil_type *type)
{
    node *local = (node *)stil_declare_unwritten(b, name, type);
    if (local)
        local->is_lenient = true;
    return (stil_local *)local;
}

/* ---- Expressions ---- */

static void begin_expression(stil_builder *b, stil_var *left, bool goes_on_if)
{
    language *l = language_for_construct(b);
    if (!l)
        return;
    stil_local *value = stil_declare(b, NULL, stil_bool(b, !goes_on_if));
    node *test = (node *)stil_if(b, left);
    if (!goes_on_if)
        stil_else(b);
    if (test)
        vec_push(heap_of(b->f), &l->frames, (frame){IN_EXPRESSION, test, test, .local = value});
}

void stil_and_then(stil_builder *b, stil_var *left)
{
    begin_expression(b, left, true);
}

void stil_or_else(stil_builder *b, stil_var *left)
{
    begin_expression(b, left, false);
}

void stil_else_with(stil_builder *b, stil_var *value)
{
    language *l = language_of(b, BUILDER_STRUCTURED);
    node *test = l ? innermost_open(b) : NULL;
    bool is_due = test && test->kind == NODE_IF && b->current->node.parent == test->first &&
                  !current_frame(b);
    stil_local *local = is_due ? stil_declare(b, NULL, value) : NULL;
    stil_else(b);
    if (is_due)
        vec_push(heap_of(b->f), &l->frames, (frame){IN_EXPRESSION, test, test, .local = local});
}

stil_var *stil_end_with(stil_builder *b, stil_var *value)
{
    if (!is_ready(b, BUILDER_STRUCTURED))
        return NULL;
    const frame *f = current_frame(b);
    if (!f || f->stage != IN_EXPRESSION)
        return report(blame_func(b->f),
                      "'end_with' needs an open 'and_then', 'or_else' or 'else_with'");
    stil_local *local = vec_pop(&b->language->frames).local;
    const stil_type *first = stil_type_of(local), *second = stil_type_of(value);
    if (first && second && first != second)
        local = report(blame_func(b->f), "one side of the expression is %s, and the other %s",
                       first->name, second->name);
    stil_set(b, local, value);
    stil_end(b);
    return stil_get(b, local);
}

/* ---- Closing ---- */

static bool construct_takes_else(stil_builder *b)
{
    const frame *f = current_frame(b);
    if (f)
        report(blame_func(b->f), "'else' needs an open 'if' that has none yet");
    return f;
}

static void free_frame(heap *h, frame *f)
{
    if (f->stage == IN_SWITCH)
        vec_free(h, &f->cases.values);
    if (f->stage == IN_FINALLY) {
        vec_free(h, &f->cleanup.left.landings);
        heap_free(h, f->cleanup.results);
    }
}

static bool construct_takes_end(stil_builder *b)
{
    if (!current_frame(b))
        return false;
    frame f = vec_pop(&b->language->frames);
    if (f.stage == IN_EXPRESSION) {
        report(blame_func(b->f), "an expression is closed by 'end_with'");
        stil_end(b);
    } else {
        (f.stage < IN_SWITCH ? end_loop : f.stage == IN_SWITCH ? end_switch : end_try)(b, &f);
    }
    free_frame(heap_of(b->f), &f);
    return true;
}

static void finish_constructs(stil_builder *b)
{
    language *l = b->language;
    bool changed = false;
    for (uint32_t i = 0; i < l->helpers.count && !heap_exhausted(b->heap); i++) {
        node *scope = node_at(b->f, l->helpers.at[i]);
        if (!scope->erased && !is_targeted(b->f, scope)) {
            keep_arm(b->f, scope, first_arm(b->f, scope));
            changed = true;
        }
    }
    if (changed && !heap_exhausted(b->heap))
        merge_all_blocks(b->f);

    heap *h = heap_of(b->f);
    for (uint32_t i = 0; i < l->frames.count; i++)
        free_frame(h, &l->frames.at[i]);
    for (uint32_t i = 0; i < l->guards.count; i++)
        vec_free(h, &l->guards.at[i].landings);
    vec_free(h, &l->frames);
    vec_free(h, &l->guards);
    vec_free(h, &l->handlers);
    vec_free(h, &l->helpers);
    heap_free(h, l->results);
    heap_free(h, l);
    b->language = NULL;
}

static const construct_methods constructs = {
    construct_takes_else, construct_takes_do,      construct_takes_case, construct_takes_end,
    construct_takes_jump, exit_through_constructs, finish_constructs};
