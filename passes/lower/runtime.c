/* runtime.c - code for an expander that needs memory or threads.  It is plain IL that any target
 * can run, with annotations by which an engine or the C back end knows to do better. */
#include <stil/lower.h>

#include "builders/builder.h"
#include "builders/captures.h"
#include "builders/shorthand.h"
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "passes/lower/lower.h"
#include "passes/lower/named.h"

static stil_var *apply(stil_builder *b, const char *name, const stil_attr *attrs, stil_var *x,
                       stil_var *y)
{
    const stil_rhs rhs = {.attrs = attrs, (stil_var *[]){x, y}, attrs ? 0 : y ? 2 : 1};
    return stil_result(emit_stock_op(b, name, rhs), 0);
}

/* ---- Memory ---- */

static bool is_import_of(const symbol *s, const char *name, const char *type)
{
    return s->linkage == STIL_IMPORTED && s->kind == NODE_FUNC &&
           strcmp(s->notes.name, name) == 0 && strcmp(s->type->name, type) == 0;
}

bool is_malloc(const symbol *s)
{
    return is_import_of(s, "malloc", "func(i64) -> ptr");
}

bool is_free(const symbol *s)
{
    return is_import_of(s, "free", "func(ptr) -> ()");
}

static stil_assign *call_c(stil_builder *b, const char *name, const stil_type *param,
                           const stil_type *result, stil_var *arg)
{
    stil_module *m = b->f->symbol.module;
    stil_func *callee =
        import_c_function(m, name, stil_func_type(m, &param, 1, &result, result != NULL));
    stil_assign *call = stil_call(b, callee, &arg, 1);
    if (!stil_annotation(callee, TEMPORARY_KEY))
        stil_annotate(callee, TEMPORARY_KEY, "");
    stil_annotate(call, TEMPORARY_KEY, "");
    return call;
}

stil_var *stil_emit_malloc(stil_builder *b, stil_var *size)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    stil_var *bytes = stil_result(call_c(b, "malloc", STIL_I64, STIL_PTR, size), 0);
    trap_if(b, apply(b, "eq_ptr", NULL, bytes, stil_default_value(b->f, STIL_PTR)),
            STIL_TRAP_OUT_OF_MEMORY);
    return bytes;
}

void stil_emit_free(stil_builder *b, stil_var *pointer)
{
    if (is_ready(b, BUILDER_ANY))
        call_c(b, "free", STIL_PTR, NULL, pointer);
}

/* ---- Threads ----
 *
 * The captured vars go into a record.  A *task* takes that and a number, and calls the body.  The
 * *sharer* takes a task, a record and a count. */

enum { FIELD = 8 };

static const stil_type *task_type(stil_module *m)
{
    return stil_func_type(m, (const stil_type *[]){STIL_PTR, STIL_I64}, 2, NULL, 0);
}

bool is_sharer(const symbol *s)
{
    return s->kind == NODE_FUNC && stil_annotation(s, SHARER_KEY) &&
           strcmp(s->type->name, "func(func(ptr, i64) -> (), ptr, i64) -> ()") == 0;
}

static stil_builder *begin_helper(stil_module *m, const char *stem, const char *suffix,
                                  const stil_type *type)
{
    stil_func *f = stil_new_func(m, unused_symbol_name(m, stem, suffix), type);
    if (f)
        f->is_body = true;
    return stil_build(f, 0);
}

static stil_func *sharer_of(stil_module *m)
{
    const symbol *known = stil_find_symbol(m, "share_calls");
    if (known && is_sharer(known))
        return (stil_func *)known;
    const stil_type *params[] = {task_type(m), STIL_PTR, STIL_I64};
    stil_builder *b = begin_helper(m, "share", "calls", stil_func_type(m, params, 3, NULL, 0));
    if (!b)
        return NULL;
    stil_func *f = b->f;
    static const char *const names[] = {"task", "record", "count"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        stil_set_name(stil_param(f, i), names[i]);
    stil_annotate(f, SHARER_KEY, "");
    stil_annotate(f, "inline", "never");
    stil_local *next = stil_declare(b, "i", stil_i64(b, 0));
    stil_while(b);
    stil_do(b, apply(b, "lt_i64", NULL, stil_get(b, next), stil_param(f, 2)));
    stil_call_indirect(b, stil_param(f, 0), (stil_var *[]){stil_param(f, 1), stil_get(b, next)}, 2);
    stil_set(b, next, apply(b, "add_i64", NULL, stil_get(b, next), stil_i64(b, 1)));
    stil_end(b);
    stil_finish(b);
    return f;
}

static stil_func *build_task(stil_func *body)
{
    stil_module *m = body->symbol.module;
    stil_builder *b = begin_helper(m, body->symbol.notes.name, "task", task_type(m));
    handle_vec args = {0};
    if (!b || !vec_push(&m->heap, &args, stil_param(b->f, 1)))
        return NULL;
    stil_at(b, body->symbol.position);
    for (size_t i = 0; i < body->num_captures; i++)
        vec_push(
            &m->heap, &args,
            stil_emit_load(b, body->symbol.type->parts[i + 1], stil_param(b->f, 0), i * FIELD));
    stil_call(b, body, args.at, args.count);
    vec_free(&m->heap, &args);
    stil_finish(b);
    return stil_builder_func(b);
}

static bool can_be_shared(const stil_builder *b, const stil_func *body)
{
    bool can = has_tag(body, NODE_FUNC) && stil_body_params(body).count == 1 &&
               body->symbol.type->parts[0] == STIL_I64 && !body->symbol.type->num_results &&
               body->draft && body->draft->outer == b->f && !is_draft(body);
    for (size_t i = 0; can && i < stil_num_params(body); i++)
        can = stil_scalar_type(body->symbol.type->parts[i]->kind);
    return can ||
           (body ? report(blame_func(b->f), "stil_emit_parallel needs a new body that takes an "
                                            "i64, captures only scalars and has no results")
                 : report_poison(blame_func(b->f), "the body"));
}

void stil_emit_parallel(stil_builder *b, stil_func *body, stil_var *count)
{
    handle_vec captured = {0};
    if (!is_ready(b, BUILDER_ANY) || !can_be_shared(b, body) ||
        !take_captures(b->f, body, &captured))
        return;
    const stil_attr attrs[] = {{.integer = (int64_t)captured.count * FIELD}, {.integer = FIELD}};
    stil_var *record = apply(b, "stack_slot", attrs, NULL, NULL);
    for (uint32_t i = 0; i < captured.count; i++)
        stil_emit_store(b, record, (size_t)i * FIELD, captured.at[i]);
    vec_free(heap_of(b->f), &captured);
    stil_var *args[] = {stil_func_value(b, build_task(body)), record, count};
    stil_call(b, sharer_of(b->f->symbol.module), args, 3);
}
