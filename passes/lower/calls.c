/* calls.c - signatures, calls and returns, where results may be stored.
 *
 * A stored result is not returned.  The caller passes a pointer to room for it, after the
 * parameters, and the callee writes it as the last thing that it does.
 */
#include "builders/builder.h"
#include "il/types/intern.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"

/* What a value is passed as: its parts, or at a border one whole value. */
static type_parts passed_as(lowerer *l, const stil_type *type, passing form)
{
    type_parts parts = parts_of(l, type);
    if (form == AS_PARTS || !whole_type(l, type) || is_passed_by_pointer(l, type))
        return parts;
    return (type_parts){.types = {&l->types.at[type->id].whole, 1}};
}

static void add_passed_types(lowerer *l, stil_types types, passing form, type_vec *plain,
                             type_vec *stored)
{
    for (size_t i = 0; i < types.count; i++) {
        const type_parts parts = passed_as(l, types.items[i], form);
        for (size_t k = 0; k < parts.types.count; k++)
            vec_push(l->heap, stored_size_at(parts, k) ? stored : plain, parts.types.items[k]);
    }
}

const stil_type *lower_signature(lowerer *l, const stil_type *type, passing form)
{
    type_vec params = {0}, results = {0};
    add_passed_types(l, stil_type_params(type), form, &params, &params);
    add_passed_types(l, stil_type_results(type), form, &results, &params);
    const char *why = NULL;
    const stil_type *made = func_type(l->to, type->kind, (stil_types){params.at, params.count},
                                      (stil_types){results.at, results.count}, &why);
    vec_free(l->heap, &params);
    vec_free(l->heap, &results);
    return made ? made : refuse(l, "%s", why);
}

stil_assign *make_call(lowerer *l, pending_call call, var_vec *args, var_vec *results)
{
    const stil_types types = call_results(call.type);
    const uint32_t first = results->count;
    for (size_t i = 0; i < types.count; i++) {
        const type_parts parts = passed_as(l, types.items[i], call.form);
        for (size_t k = 0; k < parts.types.count; k++) {
            const uint32_t size = stored_size_at(parts, k);
            stil_var *room = !size         ? NULL
                             : call.source ? home_of(l, result(l->f, call.source, i), k)
                                           : new_slot(l, size);
            if (vec_push(l->heap, results, room) && room)
                vec_push(l->heap, args, room);
        }
    }
    stil_assign *made = call.callee ? stil_call(l->b, call.callee, args->at, args->count)
                                    : stil_call_indirect(l->b, call.value, args->at, args->count);
    for (uint32_t i = first, next = 0; i < results->count; i++)
        if (!results->at[i])
            results->at[i] = stil_result(made, next++);
    return made;
}

void write_stored_results(lowerer *l, const stil_type *type, passing form, var_vec *results)
{
    const stil_types types = stil_type_results(type);
    size_t next_param = 0, next = 0;
    uint32_t kept = 0;
    if (!l->unrolling)
        return;
    for (size_t i = 0; i < type->num_params; i++)
        next_param += passed_as(l, type->parts[i], form).types.count;
    for (size_t i = 0; i < types.count; i++) {
        const type_parts parts = passed_as(l, types.items[i], form);
        for (size_t k = 0; k < parts.types.count && is_going(l); k++, next++) {
            const uint32_t size = stored_size_at(parts, k);
            /* A method that dies has no results, and gives zeros. */
            if (size)
                copy_bytes(l, stil_param(l->b->f, next_param++),
                           results->count ? results->at[next] : new_slot(l, size), size);
            else if (results->count)
                results->at[kept++] = results->at[next];
        }
    }
    results->count = kept;
}
