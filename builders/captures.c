/* captures.c - the bodies of operations, and the vars that they use of the function around them.
 *
 * Parameters are a function's first nodes, and what a body captures is known only at its end.  So
 * it is first made as a *draft*, with a stand-in for each such var, and is then copied.
 */
#include "builders/captures.h"

#include <stdio.h>
#include <stil/analysis.h>

#include "il/analysis/summary.h"
#include "il/checks.h"
#include "il/edit/clone.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/module/symbol.h"
#include "il/notes.h"

/* `var` is of a function around the body. */
static node *capture(stil_func *body, const node *var)
{
    body_draft *d = body->draft;
    if (var->kind == NODE_LITERAL) {
        const stil_type *type = type_of(func_of(var), var);
        return literal(body, type, literal_bytes(type, var));
    }
    /* Each body on the way captures it too. */
    if (!(var = check_var(d->outer, (const stil_var *)var, "a var that a body uses")))
        return NULL;
    const ref known = index_map_get(&d->stand_ins, ref_of(var));
    if (known)
        return node_at(body, known);
    node *own = new_var(body, NODE_PARAM, type_of(d->outer, var));
    if (!own || !index_map_put(heap_of(body), &d->stand_ins, ref_of(var), ref_of(own)) ||
        !vec_push(heap_of(body), &d->captured, ref_of(var)))
        return NULL;
    set_name(own, name_of(var));
    return own;
}

stil_func *open_body(stil_func *outer, const stil_type *type)
{
    stil_module *m = outer->symbol.module;
    const unsigned depth = is_draft(outer) ? outer->draft->depth + 1 : 1;
    if (depth > MAX_BODY_DEPTH)
        return report(blame_func(outer), "bodies must nest at most %d deep", MAX_BODY_DEPTH);
    char number[16];
    snprintf(number, sizeof number, "%u", m->num_symbols);
    stil_func *body = stil_new_func(m, unused_symbol_name(m, "body", number), type);
    body_draft *d = body ? pool_alloc(&m->bytes, sizeof *d) : NULL;
    if (!d)
        return NULL;
    *d = (body_draft){.outer = outer, .capture = capture, .depth = depth};
    body->draft = d;
    body->is_body = true;
    body->symbol.position = outer->origin;
    return body;
}

static const stil_type *type_with_captures(const stil_func *body)
{
    const body_draft *d = body->draft;
    const stil_types own = stil_type_params(body->symbol.type);
    const stil_types results = stil_type_results(body->symbol.type);
    VEC(const stil_type *) params = {0};
    vec_extend(heap_of(body), &params, own.items, own.count);
    for (uint32_t i = 0; i < d->captured.count; i++)
        vec_push(heap_of(body), &params, type_of(d->outer, node_at(d->outer, d->captured.at[i])));
    const stil_type *type =
        stil_func_type(body->symbol.module, params.at, params.count, results.items, results.count);
    vec_free(heap_of(body), &params);
    return type;
}

/* The symbol stays where it is.  The draft's nodes go to a function that no module lists. */
static bool add_captured_params(stil_func *body)
{
    body_draft *d = body->draft;
    const stil_type *type = type_with_captures(body);
    stil_invalidate(body, STIL_ALL_ANALYSES & ~(stil_analyses)STIL_CALL_EFFECTS);
    stil_func *old = (stil_func *)module_copy(body->symbol.module, body, sizeof *body);
    if (!type || !old)
        return false;
    for (uint32_t i = 0; i < old->num_pages; i++)
        old->pages[i]->func = old;
    *body = (stil_func){old->symbol,     STIL_EFFECTS,
                        .num_stmts = 1,  .effects = STIL_EFFECTS,
                        .is_body = true, .num_captures = d->captured.count,
                        .draft = d};
    body->symbol.type = type;
    old->symbol.erased = true;
    for (size_t i = 0; i < type->num_params; i++)
        if (!new_var(body, NODE_PARAM, type->parts[i]))
            return false;
    cloner c = {old, body, {0}};
    for (uint32_t i = 0; i < d->captured.count; i++) {
        const node *stand_in = node_at(old, index_map_get(&d->stand_ins, d->captured.at[i]));
        node *param = param_at(body, stil_num_params(old) + i);
        set_name(param, name_of(stand_in));
        map_node(&c, stand_in, param);
    }
    const node *code = copy_body_by(&c, NULL);
    body->body = code ? ref_of(code) : 0;
    return code;
}

bool close_body(stil_func *body)
{
    body_draft *d = body->draft;
    d->capture = NULL;
    const bool is_whole = is_func_ok(body) && (!d->captured.count || add_captured_params(body));
    index_map_free(heap_of(body), &d->stand_ins);
    if (!is_whole)
        return false;
    /* A pass that has made it can then go on with the effects that it knows. */
    const func_summary *own = summary_of(body);
    body->effects = own->effects;
    for (uint32_t i = 0; i < own->callees.count; i++) {
        const stil_func *callee = own->callees.at[i];
        body->effects |= callee->body ? callee->effects : stil_func_traits(callee);
    }
    return true;
}

bool take_captures(stil_func *outer, stil_func *body, handle_vec *operands)
{
    body_draft *d = has_tag(body, NODE_FUNC) ? body->draft : NULL;
    if (!d || d->outer != outer || is_draft(body))
        return true;
    for (uint32_t i = 0; i < d->captured.count; i++)
        vec_push(heap_of(outer), operands, (stil_var *)node_at(outer, d->captured.at[i]));
    vec_free(heap_of(outer), &d->captured);
    body->draft = NULL;
    return !heap_exhausted(heap_of(outer));
}
