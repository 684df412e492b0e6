/* exceptions.c - throw and catch, within a function and across calls.
 *
 *     scope { scope { BODY; break to the outer }  HANDLER }
 *
 * A throw stores its exception in the handler's local, and breaks out of the inner scope.
 */
#include "builders/language/language.h"
#include "il/checks.h"
#include "il/literal.h"
#include "il/tree.h"

void stil_try(stil_builder *b, unsigned parts)
{
    language *l = language_for_construct(b);
    if (!l)
        return;
    if (!parts || parts > (STIL_WITH_CATCH | STIL_WITH_FINALLY)) {
        report(blame_func(b->f), "'try' needs STIL_WITH_CATCH, STIL_WITH_FINALLY or both");
        parts = STIL_WITH_CATCH;
    }
    heap *h = heap_of(b->f);
    frame f = {parts & STIL_WITH_CATCH ? IN_TRY : IN_GUARDED, open_helper(b),
               .cleanup.parts = parts};
    f.inner = f.outer;
    if (parts & STIL_WITH_FINALLY)
        vec_push(h, &l->guards, (guard){f.outer, .reach = UINT32_MAX});
    if (parts == (STIL_WITH_CATCH | STIL_WITH_FINALLY))
        open_helper(b);
    if (parts & STIL_WITH_CATCH) {
        f.inner = open_helper(b);
        vec_push(h, &l->handlers, (handler){.scope = (stil_stmt *)f.inner});
    }
    vec_push(h, &l->frames, f);
}

static handler begin_handler(stil_builder *b, frame *f)
{
    node *whole = enclosing(b->f, f->inner);
    if (b->current->node.reachable)
        stil_break(b, (stil_stmt *)whole);
    close_inner(b, f);
    f->inner = whole;
    f->stage = f->cleanup.parts & STIL_WITH_FINALLY ? IN_GUARDED : IN_CATCH;
    return vec_pop(&b->language->handlers);
}

static bool is_handled(stil_builder *b, const handler *h, const char *verb, const stil_type *type)
{
    if (!h->exception || stil_type_of(h->exception) == type)
        return true;
    report(blame_func(b->f), "this %s %s, where the exception is %s", verb, type->name,
           stil_type_of(h->exception)->name);
    if (is_known(h->first_throw))
        stil_note(b->f, h->first_throw, "it is thrown here");
    return false;
}

stil_var *stil_catch(stil_builder *b, const stil_type *type)
{
    if (!is_ready(b, BUILDER_STRUCTURED))
        return NULL;
    frame *f = current_frame(b);
    if (!f || f->stage != IN_TRY)
        return report(blame_func(b->f),
                      "'catch' comes after the body of a 'try' with STIL_WITH_CATCH");
    handler h = begin_handler(b, f);
    if (!check_type(blame_func(b->f), type) || !is_handled(b, &h, "catches", type))
        return NULL;
    return h.exception ? stil_get(b, h.exception) : (stil_var *)default_literal(b->f, type);
}

void end_try(stil_builder *b, frame *f)
{
    if (f->stage == IN_TRY || f->stage == IN_GUARDED)
        report(blame_func(b->f), "this 'try' still lacks its '%s'",
               f->stage == IN_TRY ? "catch" : "finally");
    if (f->stage == IN_TRY)
        begin_handler(b, f);
    if (f->stage == IN_GUARDED) {
        guard dropped = vec_pop(&b->language->guards);
        vec_free(heap_of(b->f), &dropped.landings);
        if (f->inner != f->outer)
            stil_end(b);
    }
    stil_end(b);
    if (f->stage == IN_FINALLY)
        end_finally(b, f);
}

/* ---- Throwing ---- */

/* The index of the exception among the results of a type that throws, or else SIZE_MAX. */
static size_t exception_index(const stil_type *signature)
{
    stil_types results = stil_type_results(signature);
    return results.count >= 2 && results.items[results.count - 1] == STIL_BOOL ? results.count - 2
                                                                               : SIZE_MAX;
}

const stil_type *stil_throwing_type(stil_module *module, const stil_type *signature,
                                    const stil_type *exception)
{
    if (!module || !check_type(blame_module(module), signature) ||
        !check_type(blame_module(module), exception))
        return NULL;
    if (!is_func_type(signature))
        return report(blame_module(module), "expected a function type, found %s", signature->name);
    VEC(const stil_type *) all = {0};
    stil_types results = stil_type_results(signature);
    const stil_type *more[] = {exception, STIL_BOOL}, *type = NULL;
    if (vec_extend(&module->heap, &all, results.items, results.count) &&
        vec_extend(&module->heap, &all, more, 2))
        type = (signature->kind == STIL_TYPE_METHOD ? stil_method_type : stil_func_type)(
            module, signature->parts, signature->num_params, all.at, all.count);
    vec_free(&module->heap, &all);
    return type;
}

bool begin_throwing(stil_builder *b)
{
    const stil_type *type = b->f->symbol.type;
    if (exception_index(type) == SIZE_MAX)
        return report(blame_func(b->f),
                      "STIL_THROWS needs a type from stil_throwing_type, and @%s is %s",
                      stil_name(b->f), type->name);
    language *l = language_of(b, BUILDER_STRUCTURED);
    if (l)
        l->handlers.at[0].exception =
            lenient_local(b, "exception", stil_type_results(type).items[exception_index(type)]);
    return l;
}

void throw_out(stil_builder *b)
{
    if (!(b->flags & STIL_THROWS)) {
        stil_trap(b, STIL_TRAP_UNCAUGHT);
        return;
    }
    stil_types types = stil_type_results(b->f->symbol.type);
    stil_var **results = heap_zeroed(heap_of(b->f), types.count, sizeof *results);
    if (!results)
        return;
    for (size_t i = 0; i < types.count - 2; i++)
        results[i] = (stil_var *)default_literal(b->f, types.items[i]);
    results[types.count - 2] = stil_get(b, b->language->handlers.at[0].exception);
    results[types.count - 1] = stil_bool(b, true);
    exit_plainly(b, STIL_EXIT_RETURN, results, types.count);
    heap_free(heap_of(b->f), results);
}

void stil_throw(stil_builder *b, stil_var *exception)
{
    language *l = language_for_construct(b);
    if (!l)
        return;
    handler *h = &vec_top(&l->handlers);
    const stil_type *type = stil_type_of(check_var(b->f, exception, "the exception"));
    bool is_kept = h->scope || (b->flags & STIL_THROWS);
    if (type && is_kept && is_handled(b, h, "throws", type)) {
        if (!h->exception) {
            h->exception = lenient_local(b, "exception", type);
            h->first_throw = b->position;
        }
        stil_set(b, h->exception, exception);
    }
    uint32_t reach = h->scope ? ((node *)h->scope)->id : 0;
    guard *g = l->guards.count ? &vec_top(&l->guards) : NULL;
    if (g && reach < g->scope->id) {
        g->exception = h->exception;
        g->exception_reach = reach;
    }
    if (h->scope)
        stil_break(b, h->scope);
    else if (!detour(b, STIL_EXIT_TRAP, NULL))
        throw_out(b);
}

stil_assign *stil_may_throw(stil_builder *b, stil_assign *handle)
{
    const node *call =
        language_for_construct(b) ? check_node(b->f, handle, STIL_NODE_ASSIGN, "the call") : NULL;
    if (!call)
        return NULL;
    if (call->kind != NODE_CALL && call->kind != NODE_CALL_INDIRECT)
        return report(blame_func(b->f), "only a call can be marked as throwing");
    const stil_type *type =
        call->kind == NODE_CALL ? call->spill->symbol->type : type_of(b->f, operand(b->f, call, 0));
    size_t index = exception_index(type);
    if (index == SIZE_MAX)
        return report(blame_func(b->f),
                      "a call that may throw needs a type from stil_throwing_type, found %s",
                      type->name);
    stil_if(b, stil_result(handle, index + 1));
    stil_throw(b, stil_result(handle, index));
    stil_end(b);
    return handle;
}
