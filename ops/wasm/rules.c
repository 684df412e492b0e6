/* rules.c - the types of accesses to vectors, of tail calls, and of the operators on exceptions. */
#include "ops/wasm/rules.h"

#include "il/handle.h"
#include "ops/wasm/format.h"
#include "ops/wasm/vector_codes.h"

bool wasm_vector_access_rule(stil_typing *t)
{
    const stil_type *type = t->num_operands > 1 ? t->operands[1] : t->results[0];
    return !type || (is_vector(type) && !is_mask(type) && V128_SIZE % type->size == 0) ||
           stil_reject(t, "expected a vector of numbers of 1, 2, 4, 8 or 16 bytes, found %s",
                       type->name);
}

static bool check_arguments(stil_typing *t, const stil_type *type, size_t first)
{
    const stil_types params = stil_type_params(type);
    if (t->num_operands - first != params.count)
        return stil_reject(t, "expected %zu value%s for %s, found %zu", params.count,
                           params.count == 1 ? "" : "s", type->name, t->num_operands - first);
    for (size_t i = 0; i < params.count; i++)
        if (t->operands[first + i] != params.items[i])
            return stil_reject(t, "value %zu: expected %s, found %s", i + 1, params.items[i]->name,
                               t->operands[first + i]->name);
    return true;
}

/* NULL for any other symbol, and for a method. */
static const stil_type *type_of_function(const stil_node *s)
{
    const stil_type *type = stil_node_kind_of(s) == STIL_NODE_FUNC ? stil_type_of(s) : NULL;
    return stil_type_kind_of(type) == STIL_TYPE_FUNC ? type : NULL;
}

bool wasm_tail_call_rule(stil_typing *t)
{
    const stil_type *type = type_of_function(t->attrs[0].symbol);
    return type ? check_arguments(t, type, 0) : stil_reject(t, "expected a function");
}

bool wasm_tail_call_indirect_rule(stil_typing *t)
{
    return t->operands[0]->kind == STIL_TYPE_FUNC
               ? check_arguments(t, t->operands[0], 1)
               : stil_reject(t, "expected a function, found %s", t->operands[0]->name);
}

const stil_type *with_exception(stil_module *m, const stil_type *type)
{
    const stil_types params = stil_type_params(type), results = stil_type_results(type);
    const stil_type **all = heap_zeroed(&m->heap, results.count + 1, sizeof *all);
    if (!all)
        return NULL;
    for (size_t i = 0; i < results.count; i++)
        all[i] = results.items[i];
    all[results.count] = stil_declared_type(m, "exnref", NULL, 0);
    const stil_type *made = stil_func_type(m, params.items, params.count, all, results.count + 1);
    heap_free(&m->heap, all);
    return made;
}

const stil_type *without_exception(stil_module *m, const stil_type *type)
{
    const stil_types params = stil_type_params(type), results = stil_type_results(type);
    return stil_func_type(m, params.items, params.count, results.items, results.count - 1);
}

bool wasm_catching_rule(stil_typing *t)
{
    if (!t->results[0])
        return true; /* it is asked again once the result has its type */
    const stil_types results = stil_type_results(t->results[0]);
    if (stil_type_kind_of(t->results[0]) != STIL_TYPE_FUNC || !results.count ||
        results.items[results.count - 1]->kind != wasm_TYPE_exnref)
        return stil_reject(t, "the result must be a function whose last result is an exnref");
    return t->num_operands ||
           type_of_function(t->attrs[0].symbol) == without_exception(t->module, t->results[0]) ||
           stil_reject(t, "expected a function with the parameters and the other results of %s",
                       t->results[0]->name);
}

bool is_called_next(const stil_assign *catching)
{
    const node *a = assign_node(catching), *call = next_of(func_of(a), a);
    while (call && call->kind != NODE_CALL_INDIRECT && !is_catching(call))
        call = next_of(func_of(a), call);
    return a->uses == 1 && call && call->kind == NODE_CALL_INDIRECT &&
           operand(func_of(a), call, 0) == a;
}

bool has_same_results(const stil_func *f, const stil_type *callee)
{
    const stil_types own = stil_type_results(f->symbol.type), other = stil_type_results(callee);
    bool same = f->symbol.type->kind == STIL_TYPE_FUNC && own.count == other.count;
    for (size_t i = 0; same && i < own.count; i++)
        same = own.items[i] == other.items[i];
    return same;
}

bool wasm_tag_rule(stil_typing *t)
{
    return tag_signature(t->attrs[0].symbol) ||
           stil_reject(t, "expected a tag, whose signature is a function with no results");
}

bool wasm_payload_rule(stil_typing *t)
{
    return wasm_tag_rule(t) && check_arguments(t, tag_signature(t->attrs[0].symbol), 0);
}

bool wasm_unpacking_rule(stil_typing *t)
{
    if (!wasm_tag_rule(t))
        return false;
    const stil_types payload = stil_type_params(tag_signature(t->attrs[0].symbol));
    if ((uint64_t)t->attrs[1].integer >= payload.count)
        return stil_reject(t, "the tag has no value %lld", (long long)t->attrs[1].integer);
    t->results[0] = payload.items[t->attrs[1].integer];
    return true;
}
