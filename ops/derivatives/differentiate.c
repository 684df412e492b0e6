/* differentiate.c - asking for derivatives, and the pass that makes them.
 *
 * Only `base` is differentiated.  So that any IL can be, a derivative first gets a body that calls
 * an import, its *sweep*, and the function gets a copy whose parameters are marked.  The lowering
 * of the module then splits all of those alike, and the sweep is made from the copy.
 */
#include "ops/derivatives/differentiate.h"

#include "il/analysis/summary.h"
#include "il/checks.h"
#include "il/module/symbol.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/attr.h"
#include "il/types/lanes.h"
#include "ops/derivatives/replay.h"
#include "passes/stock.h"

static const char *const endings[] = {[FORWARD] = ".tangent", [REVERSE] = ".gradient"};

/* ---- Signatures ---- */

static stil_zeros_maker zeros_maker_of(const stil_type *type)
{
    const stil_clause *own =
        type->desc ? stil_find_clause(type->desc->clauses, STIL_CLAUSE_ZEROS) : NULL;
    return own ? (stil_zeros_maker)own->function : NULL;
}

/* Returns whether it is made of numbers and bools alone. */
/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static bool find_floats(const stil_type *type, bool *has_any)
{
    *has_any |= is_float_kind(scalar_of(type)->kind) || zeros_maker_of(type);
    if (is_vector(type) || (!type->element && type->kind != STIL_TYPE_TUPLE))
        return type->kind <= STIL_TYPE_F64;
    bool is_plain = true;
    for (size_t i = 0; i < (type->element ? 1 : type->num_elements); i++)
        is_plain &= find_floats(stil_type_element(type, i), has_any);
    return is_plain;
}

static bool is_float_param(stil_var *param)
{
    const stil_type *type = stil_type_of(param);
    bool has_any = false;
    return zeros_maker_of(type) ? zeros_maker_of(type)(NULL, param) != NULL
                                : find_floats(type, &has_any) && has_any;
}

/* Its floats would pass for constants. */
static bool hides_floats(const stil_type *type)
{
    bool has_any = false;
    return !zeros_maker_of(type) && !find_floats(type, &has_any) && has_any;
}

/* The sweep of a gradient is given zeros to add to for what it cannot return. */
static const stil_type *signature_of(stil_func *f, direction way, bool is_of_sweep)
{
    const stil_type *type = f->symbol.type;
    const stil_types own = stil_type_results(type);
    if (type->kind != STIL_TYPE_FUNC || f->symbol.linkage == STIL_IMPORTED)
        return report(blame_node(f), "@%s has no derivative, being %s", f->symbol.notes.name,
                      type->kind == STIL_TYPE_FUNC ? "imported" : "a method");
    if (way == REVERSE && (own.count != 1 || !is_float_kind(own.items[0]->kind)))
        return report(blame_node(f),
                      "a gradient needs a function whose one result is a float, and @%s is a %s",
                      f->symbol.notes.name, type->name);
    for (size_t i = 0; i < type->num_params; i++)
        if (hides_floats(type->parts[i]))
            return report(blame_node(f),
                          "@%s has no derivative by a %s; pass its floats or arrays by themselves",
                          f->symbol.notes.name, type->parts[i]->name);
    type_vec params = {0}, results = {0};
    vec_extend(heap_of(f), &params, type->parts, type->num_params);
    for (int i = 0; i < (way == FORWARD ? 2 : 1); i++)
        vec_extend(heap_of(f), &results, own.items, own.count);
    for (size_t i = 0; i < type->num_params; i++)
        if (is_float_param(stil_param(f, i)))
            vec_push(heap_of(f),
                     way == FORWARD || (is_of_sweep && zeros_maker_of(type->parts[i])) ? &params
                                                                                       : &results,
                     type->parts[i]);
    return take_signature(f->symbol.module, &params, &results);
}

static stil_func *ask_for(stil_func *f, direction way)
{
    const stil_type *type = check_kind(f, STIL_NODE_FUNC) ? signature_of(f, way, false) : NULL;
    if (!type)
        return NULL;
    stil_module *m = f->symbol.module;
    const size_t size = strlen(f->symbol.notes.name) + strlen(endings[way]) + 1;
    char *name = pool_alloc(&m->bytes, size);
    if (!name)
        return NULL;
    snprintf(name, size, "%s%s", f->symbol.notes.name, endings[way]);
    stil_func *known = stil_find_func(m, name);
    if (known && known->symbol.type == type && known->symbol.linkage == STIL_IMPORTED)
        return known;
    stil_func *asked = stil_import_func(m, name, type, STIL_EFFECTS);
    stil_set_position(asked, f->symbol.position);
    return asked;
}

stil_func *stil_gradient_of(stil_func *func)
{
    return ask_for(func, REVERSE);
}

stil_func *stil_tangent_of(stil_func *func)
{
    return ask_for(func, FORWARD);
}

/* ---- Before the lowering ---- */

typedef struct {
    stil_module *m;
    stil_func **copies; /* by the id of the original */
    VEC(stil_func *) made;
} copier;

static stil_func *copy_once(copier *c, stil_func *f)
{
    stil_func **known = &c->copies[f->symbol.id];
    if (!f->body || *known)
        return f->body ? *known : f;
    stil_func *copy = stil_clone_func(f, unused_symbol_name(c->m, f->symbol.notes.name, "plain"));
    if (!copy || !vec_push(&c->m->heap, &c->made, copy))
        return f;
    /* So it is inlined where it can be, and goes once nothing uses it. */
    copy->is_body = true;
    copy->num_captures = f->num_captures;
    return *known = copy;
}

static void adapt(copier *c, stil_func *f, node *a)
{
    if (a->kind == NODE_CALL)
        a->spill->symbol = &copy_once(c, (stil_func *)a->spill->symbol)->symbol;
    if (role_of(f, a) == STIL_ROLE_STACK_SLOT)
        stil_annotate(assign_handle(a), USERS_MEMORY_KEY, "");
    if (annotation_of(a, "parallel"))
        stil_annotate(assign_handle(a), "parallel", NULL);
    if (!num_bodies(f, a))
        return;
    const stil_op_desc *op = op_of(f, a);
    stil_attr *attrs = (stil_attr *)copy_attrs(c->m, op_attr_fields(op), attrs_of(a));
    for (size_t i = plain_attr_fields(op).count; attrs && i < op->num_attrs; i++)
        attrs[i].symbol = copy_once(c, attrs[i].symbol);
    a->spill->attrs = attrs ? attrs : a->spill->attrs;
}

/* Copies the function and all that it calls, and marks the parameters that are to vary. */
static stil_func *copy_with_callees(stil_func *f)
{
    stil_module *m = f->symbol.module;
    copier c = {m, .copies = heap_zeroed(&m->heap, m->num_symbols, sizeof(stil_func *))};
    stil_func *root = c.copies ? copy_once(&c, f) : NULL;
    for (uint32_t i = 0; i < c.made.count && stil_ok(m); i++)
        EACH_BLOCK (b, c.made.at[i])
            EACH_NODE (a, c.made.at[i], b->node.first)
                adapt(&c, c.made.at[i], a);
    for (size_t i = 0; stil_ok(m) && i < stil_num_params(f); i++) {
        stil_var *param = stil_param(root, i);
        stil_annotate(param, VARIES_KEY,
                      !is_float_param(param)                ? NULL
                      : zeros_maker_of(stil_type_of(param)) ? WITH_ZEROS
                                                            : "");
    }
    heap_free(&m->heap, c.copies);
    vec_free(&m->heap, &c.made);
    return root;
}

static void call_sweep(stil_func *asked, stil_func *f, stil_func *sweep, direction way)
{
    heap *h = heap_of(f);
    stil_set_linkage(asked, (stil_linkage)f->symbol.linkage);
    asked->traits = STIL_EFFECTS;
    stil_builder *b = stil_build(asked, 0);
    stil_at(b, f->symbol.position);
    var_vec args = {0}, results = {0};
    for (size_t i = 0; i < stil_num_params(asked); i++) {
        vec_push(h, &args, stil_param(asked, i));
        if (i < stil_num_params(f))
            stil_set_name(stil_param(asked, i), stil_name(stil_param(f, i)));
    }
    for (size_t i = 0; way == REVERSE && i < stil_num_params(f); i++) {
        const stil_zeros_maker make_zeros = zeros_maker_of(f->symbol.type->parts[i]);
        if (make_zeros && is_float_param(stil_param(f, i)))
            vec_push(h, &args, make_zeros(b, stil_param(asked, i)));
    }
    const stil_assign *call = stil_call(b, sweep, args.at, args.count);
    size_t next_result = 0, next_zeros = stil_num_params(asked);
    const stil_types types = stil_type_results(asked->symbol.type);
    for (size_t i = 0; call && i < types.count; i++)
        vec_push(h, &results,
                 way == REVERSE && zeros_maker_of(types.items[i])
                     ? args.at[next_zeros++]
                     : stil_result(call, next_result++));
    stil_return_values(b, results.at, results.count);
    stil_finish(b);
    vec_free(h, &args);
    vec_free(h, &results);
}

/* Symbols are made anew by a lowering, so these are names. */
typedef struct {
    const char *copy, *sweep;
    direction way;
} request;

/* The function whose derivative an import is, or NULL. */
static stil_func *function_of(const symbol *import, direction *way)
{
    const span name = span_of(import->notes.name);
    for (*way = FORWARD; import->linkage == STIL_IMPORTED && *way <= REVERSE; ++*way) {
        const size_t length = strlen(endings[*way]);
        const symbol *s =
            name.length > length && strcmp(name.at + name.length - length, endings[*way]) == 0
                ? find_symbol(import->module, (span){name.at, name.length - length})
                : NULL;
        if (s && s->kind == NODE_FUNC && s->linkage != STIL_IMPORTED)
            return (stil_func *)s;
    }
    return NULL;
}

static request prepare(stil_func *asked, stil_func *f, direction way)
{
    stil_module *m = f->symbol.module;
    const stil_type *type = signature_of(f, way, false);
    if (type && type != asked->symbol.type)
        report(blame_node(asked), "@%s must be a %s", asked->symbol.notes.name, type->name);
    if (!stil_ok(m))
        return (request){0};
    const stil_func *copy = copy_with_callees(f);
    stil_func *sweep = stil_import_func(m, unused_symbol_name(m, asked->symbol.notes.name, "sweep"),
                                        signature_of(f, way, true), STIL_EFFECTS);
    stil_annotate(sweep, "split", "");
    stil_set_position(sweep, f->symbol.position);
    if (stil_ok(m))
        call_sweep(asked, f, sweep, way);
    return (request){stil_name(copy), stil_name(sweep), way};
}

/* ---- The pass ---- */

/* An IL that is `base` and tables stays what it is, so that it can keep the operators that only
 * have evaluators. */
static bool lower_fully(stil_module *m)
{
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        const stil_il *il = m->il, *next = il->lowering ? stil_lowering_target(il) : NULL;
        const bool stays = !il->lowering && il->parent == base_il();
        if (!lower_in_place(m,
                            next    ? next
                            : stays ? il
                                    : base_il(),
                            (translation_goal){.is_for_derivatives = true}))
            return false;
        if (!next || next == base_il())
            return true;
    }
    return report(blame_module(m), "the lowerings of the IL %s go round in a circle", m->il->name);
}

static void make_sweep(stil_module *m, request asked)
{
    stil_func *copy = stil_find_func(m, asked.copy), *sweep = stil_find_func(m, asked.sweep);
    if (!copy || !sweep) {
        report(blame_module(m), "the lowering has not kept @%s and @%s", asked.copy, asked.sweep);
        return;
    }
    activity all = {.m = m};
    stil_set_linkage(sweep, STIL_INTERNAL);
    sweep->is_body = true;
    if (find_activity(&all, copy, sweep, asked.way))
        (asked.way == FORWARD ? build_tangents : build_gradient)(&all, copy, sweep);
    free_activity(&all);
}

static bool run(stil_module *m, void *user)
{
    (void)user;
    heap own; /* since a lowering exchanges the module's */
    heap_init(&own, 0);
    VEC(request) requests = {0};
    const uint32_t num_symbols = m->num_symbols;
    for (stil_func *f = stil_first_func(m); f && f->symbol.id < num_symbols && stil_ok(m);
         f = stil_next_func(f)) {
        direction way;
        stil_func *original = function_of(&f->symbol, &way);
        if (original && !vec_push(&own, &requests, prepare(f, original, way)))
            m->heap.exhausted = true;
    }
    const bool has_any = requests.count;
    if (has_any && stil_ok(m) && lower_fully(m) &&
        stil_run_passes(m, (const stil_pass *[]){&inline_pass}, 1, NULL)) {
        for (uint32_t i = 0; i < requests.count && stil_ok(m); i++)
            make_sweep(m, requests.at[i]);
        stil_run_passes(m, (const stil_pass *[]){&dce_pass, &inline_pass, &dce_pass}, 3, NULL);
    }
    heap_release(&own);
    return has_any;
}

const stil_pass differentiate_pass = {.name = "differentiate",
                                      .summary =
                                          "define the imports @NAME.gradient and @NAME.tangent",
                                      .invalidates = STIL_ALL_ANALYSES,
                                      .run_module = run};

bool stil_differentiate(stil_module *module)
{
    return stil_run_passes(module, (const stil_pass *[]){&differentiate_pass}, 1, NULL);
}
