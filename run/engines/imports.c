/* imports.c - finds what each import stands for: the host's, libm's, or a service of the engine. */
#include <stdlib.h>

#include <stil/builder.h>

#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/support/chunks.h"
#include "il/tree.h"
#include "run/engines/services.h"
#include "run/engines/threads.h"
#include "run/interpreter/libm.h"
#include "targets/common/c_words.h"

void set_address(engine_job *job, const symbol *s, uintptr_t address)
{
    if (s && (s->id < job->addresses.count ||
              vec_resize(&job->code->heap, &job->addresses, job->b.m->num_symbols)))
        job->addresses.at[s->id] = address;
}

static bool is_resolved(const engine_job *job, const symbol *s)
{
    return s->linkage != STIL_IMPORTED || job->addresses.at[s->id];
}

stil_func *import_service(engine_job *job, const char *name, const stil_type *type,
                          stil_c_func service)
{
    stil_func *f =
        stil_import_func(job->b.m, unused_symbol_name(job->b.m, "stil", name), type, STIL_EFFECTS);
    set_address(job, (symbol *)f, (uintptr_t)service);
    return f;
}

/* Gives a function a body, which passes the code and its own parameters on to a service. */
static void bind_to_service(engine_job *job, stil_func *f, stil_c_func service)
{
    if (!f)
        return;
    const stil_type *type = f->symbol.type, *params[4] = {STIL_PTR};
    stil_var *args[4] = {stil_literal(f, STIL_PTR, (stil_value){.address = (uintptr_t)job->code})};
    for (uint32_t i = 0; i < type->num_params; i++)
        params[i + 1] = stil_type_of(args[i + 1] = stil_param(f, i));
    const stil_type *longer = stil_func_type(job->b.m, params, type->num_params + 1,
                                             type->parts + type->num_params, type->num_results);
    stil_set_linkage(f, STIL_INTERNAL);
    stil_builder *b = stil_build(f, 0);
    const stil_assign *call =
        stil_call(b, import_service(job, "service", longer, service), args, type->num_params + 1);
    if (type->num_results)
        stil_return(b, stil_result(call, 0));
    stil_finish(b);
}

/* An import that the host has not supplied, and that only a lowering has asked for; or NULL. */
static stil_func *asked_by_lowering(const engine_job *job, const char *name)
{
    symbol *s = find_symbol(job->b.m, span_of(name));
    const symbol *users = find_symbol(job->b.original, span_of(name));
    const bool is_known = s && (libc_prototype(s) || strchr(name, '.'));
    return is_known && !is_resolved(job, s) && !(users && users->linkage == STIL_IMPORTED)
               ? (stil_func *)s
               : NULL;
}

/* Sends the calls of a function to one that calls a service.  With a `key`, it sends only those
 * that have that annotation.  Returns whether there were any. */
static bool redirect(engine_job *job, const symbol *callee, const char *key, stil_c_func service)
{
    stil_module *m = job->b.m;
    stil_func *own = NULL;
    for (stil_func *f = stil_first_func(m); f && f != own; f = stil_next_func(f)) {
        EACH_BLOCK (at, f) {
            EACH_NODE (a, f, at->node.first) {
                if (a->kind != NODE_CALL || a->spill->symbol != callee ||
                    (key && !stil_annotation(assign_handle(a), key)))
                    continue;
                if (!own &&
                    !(own = stil_new_func(m, unused_symbol_name(m, callee->notes.name, "served"),
                                          callee->type)))
                    return false;
                a->spill->symbol = &own->symbol;
            }
        }
    }
    bind_to_service(job, own, service);
    stil_invalidate(m, STIL_ALL_ANALYSES);
    return own;
}

static void redirect_runtime(engine_job *job)
{
    EACH_SYMBOL (s, job->b.m) {
        if (is_malloc(s))
            redirect(job, s, TEMPORARY_KEY, (stil_c_func)serve_temporary);
        else if (is_free(s))
            redirect(job, s, TEMPORARY_KEY, (stil_c_func)serve_free_frame);
        else if (is_sharer(s))
            redirect(job, s, NULL, (stil_c_func)serve_sharing);
    }
    /* The interpreter's frames are hidden from the collector, so there closures last as the code
     * does. */
    const symbol *plain = find_symbol(job->b.m, span_of("calloc"));
    job->code->collects = plain && libc_prototype(plain) &&
                          redirect(job, plain, "collected", (stil_c_func)serve_collected) &&
                          has_collector && job->options->engine != STIL_ENGINE_INTERPRETER;
}

static void offer_services(engine_job *job)
{
    redirect_runtime(job);
    stil_func *allocate = asked_by_lowering(job, "calloc"),
              *release = asked_by_lowering(job, "free");
    /* If the host has one of the two, the other must be the C library's. */
    if (allocate && (release || !find_symbol(job->b.m, span_of("free")))) {
        bind_to_service(job, allocate, (stil_c_func)serve_calloc);
        bind_to_service(job, release, (stil_c_func)serve_free);
    } else {
        set_address(job, (symbol *)allocate, (uintptr_t)calloc);
        set_address(job, (symbol *)release, (uintptr_t)free);
    }
    set_address(job, (symbol *)asked_by_lowering(job, "putchar"), (uintptr_t)putchar);
    bind_to_service(job, asked_by_lowering(job, NEW_FRAME_IMPORT), (stil_c_func)serve_new_frame);
    bind_to_service(job, asked_by_lowering(job, FREE_FRAME_IMPORT), (stil_c_func)serve_free_frame);
    stil_func *evaluate = asked_by_lowering(job, EVALUATOR_IMPORT);
    if (evaluate && !open_evaluation(job->code))
        job->b.m->heap.exhausted = true;
    bind_to_service(job, evaluate, (stil_c_func)serve_evaluate);
}

static void take_from_host(engine_job *job, const stil_import *given)
{
    const symbol *s = given->name ? find_symbol(job->b.m, span_of(given->name)) : NULL;
    if (!s || s->linkage != STIL_IMPORTED)
        return;
    set_address(job, s, s->kind == NODE_FUNC ? (uintptr_t)given->func : (uintptr_t)given->data);
    if (!is_resolved(job, s))
        report(blame_node(s), "the host's import for @%s needs its field `%s`", s->notes.name,
               s->kind == NODE_FUNC ? "func" : "data");
}

/* An import that nothing uses need not be supplied. */
static void report_missing(engine_job *job)
{
    for (const stil_func *f = stil_first_func(job->b.m); f; f = stil_next_func(f)) {
        EACH_BLOCK (at, f) {
            EACH_NODE (a, f, at->node.first) {
                const symbol *s = has_symbol(a)                              ? a->spill->symbol
                                  : applies_stock_op(f, a, STOCK_address_of) ? attrs_of(a)[0].symbol
                                                                             : NULL;
                if (!s || is_resolved(job, s))
                    continue;
                report(blame_inner(a), "the host does not supply the import @%s", s->notes.name);
                job->addresses.at[s->id] = UINTPTR_MAX; /* so that it is reported once */
            }
        }
    }
}

bool resolve_imports(engine_job *job)
{
    stil_module *m = job->b.m;
    if (!vec_resize(&job->code->heap, &job->addresses, m->num_symbols))
        return false;
    for (size_t i = 0; i < job->options->num_imports; i++)
        take_from_host(job, &job->options->imports[i]);
    if (m != job->b.original)
        offer_services(job);
    if (!stil_ok(m) || !vec_resize(&job->code->heap, &job->addresses, m->num_symbols))
        return false;
    bool lacks_any = false;
    EACH_SYMBOL (s, m) {
        if (!is_resolved(job, s) && find_in_libm(s))
            set_address(job, s, (uintptr_t)address_in_libm(s->notes.name));
        lacks_any |= !is_resolved(job, s);
    }
    if (lacks_any)
        report_missing(job);
    return stil_ok(m);
}
