/* access.c - the public constructors and accessors of types. */
#include "il/checks.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"
#include "il/types/lanes.h"

static bool check_types(stil_module *m, stil_types types)
{
    if (!m)
        return false;
    if (types.count && !types.items)
        return report(blame_module(m), "a list of types is missing (NULL)");
    for (size_t i = 0; i < types.count; i++)
        if (!check_type(blame_module(m), types.items[i]))
            return false;
    return true;
}

const stil_type *stil_tuple_type(stil_module *module, const stil_type *const *elements,
                                 size_t count)
{
    const char *why = NULL;
    if (!check_types(module, (stil_types){elements, count}))
        return NULL;
    const stil_type *type = tuple_type(module, (stil_types){elements, count}, &why);
    return type ? type : report(blame_module(module), "%s", why);
}

static const stil_type *checked_func_type(stil_module *m, stil_type_kind kind, stil_types params,
                                          stil_types results)
{
    const char *why = NULL;
    if (!check_types(m, params) || !check_types(m, results))
        return NULL;
    const stil_type *type = func_type(m, kind, params, results, &why);
    return type ? type : report(blame_module(m), "%s", why);
}

const stil_type *stil_func_type(stil_module *module, const stil_type *const *params,
                                size_t num_params, const stil_type *const *results,
                                size_t num_results)
{
    return checked_func_type(module, STIL_TYPE_FUNC, (stil_types){params, num_params},
                             (stil_types){results, num_results});
}

const stil_type *stil_method_type(stil_module *module, const stil_type *const *params,
                                  size_t num_params, const stil_type *const *results,
                                  size_t num_results)
{
    return checked_func_type(module, STIL_TYPE_METHOD, (stil_types){params, num_params},
                             (stil_types){results, num_results});
}

const stil_type *stil_simd_type(stil_module *module, stil_type_kind lane, size_t count)
{
    if (!module)
        return NULL;
    const char *why = why_no_vector(lane, count);
    return why ? report(blame_module(module), "bad simd type: %s", why)
               : simd_type(module, lane, (uint32_t)count);
}

const stil_type *stil_declared_type(stil_module *module, const char *name,
                                    const stil_type_arg *args, size_t count)
{
    if (!module)
        return NULL;
    blame where = blame_module(module);
    int index = name ? find_declared_type(module->il, span_of(name)) : -1;
    if (index < 0)
        return report(where, "the IL %s has no type named '%s'", module->il->name,
                      name ? name : "");
    if (count && !args)
        return report(where, "the arguments of %s are missing (NULL)", name);
    for (size_t i = 0; i < count; i++)
        if (args[i].type && !check_type(where, args[i].type))
            return NULL;
    const char *why = NULL;
    const stil_type *type = declared_type(module, (size_t)index, args, count, &why);
    return type ? type : report(where, "bad %s type: %s", name, why);
}

stil_type_kind stil_type_kind_of(const stil_type *type)
{
    return type ? type->kind : STIL_TYPE_ANY;
}

const char *stil_type_name(const stil_type *type)
{
    return type ? type->name : "<poison>";
}

size_t stil_type_size(const stil_type *type)
{
    return type ? type->size : 0;
}

size_t stil_type_num_args(const stil_type *type)
{
    return type ? type->num_args : 0;
}

stil_type_arg stil_type_arg_at(const stil_type *type, size_t index)
{
    return index < stil_type_num_args(type) ? type->args[index] : (stil_type_arg){0};
}

size_t stil_type_num_elements(const stil_type *type)
{
    return type ? type->num_elements : 0;
}

const stil_type *stil_type_element(const stil_type *type, size_t index)
{
    if (index >= stil_type_num_elements(type))
        return NULL;
    return type->element ? type->element : type->parts[index];
}

size_t stil_type_element_offset(const stil_type *type, size_t index)
{
    if (index >= stil_type_num_elements(type))
        return 0;
    return type->element ? index * type->element->size : type->offsets[index];
}

stil_type_kind stil_type_lane(const stil_type *type)
{
    return type ? type->lane : STIL_TYPE_ANY;
}

size_t stil_type_num_lanes(const stil_type *type)
{
    return type ? type->num_lanes : 0;
}

stil_types stil_type_params(const stil_type *type)
{
    return type && is_func_type(type) ? (stil_types){type->parts, type->num_params}
                                      : (stil_types){0};
}

stil_types stil_type_results(const stil_type *type)
{
    return type && is_func_type(type)
               ? (stil_types){type->parts + type->num_params, type->num_results}
               : (stil_types){0};
}
