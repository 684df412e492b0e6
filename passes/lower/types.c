/* types.c - splits each type, and each constant, into the *parts* that it lowers to. */
#include <stdio.h>
#include <string.h>

#include "il/checks.h"
#include "il/types/intern.h"
#include "il/types/layout.h"
#include "il/types/value.h"
#include "passes/lower/lowerer.h"

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* ---- Types ---- */

static void yield_type(expansion *x, const stil_type *type, const char *outer, const char *inner)
{
    char text[200];
    int length =
        snprintf(text, sizeof text, "%.90s%s%.90s", outer, *outer && *inner ? "_" : "", inner);
    if (x->types.count == MAX_PARTS)
        refuse(x->l, "%s would become more than %d vars", x->public.type->name, MAX_PARTS);
    else if (type &&
             vec_push(x->l->heap, &x->suffixes, module_copy(x->l->to, text, (size_t)length)))
        vec_push(x->l->heap, &x->types, type);
}

void stil_yield_type(stil_expansion *public, const stil_type *type, const char *suffix)
{
    expansion *x = (expansion *)public;
    if (!x || !check_type(blame_module(x->l->to), type))
        return;
    char number[16];
    snprintf(number, sizeof number, "%u", x->types.count);
    if (public->type && !x->wanted)
        yield_type(x, type, suffix ? suffix : number, "");
    else
        refuse(x->l, "only the expander of a type can yield one");
}

const stil_type *tuple_of(lowerer *l, stil_types elements)
{
    const char *why = NULL;
    const stil_type *made = tuple_type(l->to, elements, &why);
    return made ? made : refuse(l, "%s", why);
}

static const stil_type *gather_tuple(lowerer *l, const stil_type *type)
{
    type_vec list = {0};
    for (size_t i = 0; i < type->num_elements; i++) {
        stil_types parts = parts_of(l, type->parts[i]).types;
        vec_extend(l->heap, &list, parts.items, parts.count);
    }
    const stil_type *made = tuple_of(l, (stil_types){list.at, list.count});
    vec_free(l->heap, &list);
    return made;
}

const stil_type *same_declared_type(lowerer *l, const stil_type *type)
{
    int index = find_same_type(l->to->il, type->desc);
    const stil_type_desc *desc = index < 0 ? NULL : l->to->il->types[index];
    stil_type_arg *args = desc && desc->size == type->desc->size
                              ? heap_zeroed(l->heap, type->num_args, sizeof *args)
                              : NULL;
    bool whole = args;
    for (size_t i = 0; whole && i < type->num_args; i++) {
        args[i] = type->args[i];
        stil_types parts = args[i].type ? parts_of(l, args[i].type).types : (stil_types){0};
        whole = !args[i].type || parts.count == 1;
        args[i].type = parts.count ? parts.items[0] : NULL;
    }
    const char *why = NULL;
    const stil_type *kept =
        whole ? declared_type(l->to, (size_t)index, args, type->num_args, &why) : NULL;
    heap_free(l->heap, args);
    return kept && kept->num_elements == type->num_elements ? kept : NULL;
}

static void spread_elements(expansion *x, const stil_type *type)
{
    for (uint32_t i = 0; i < type->num_elements && is_going(x->l); i++) {
        const type_parts each = parts_of(x->l, stil_type_element(type, i));
        char number[16];
        snprintf(number, sizeof number, "%u", i);
        for (size_t k = 0; k < each.types.count; k++)
            yield_type(x, each.types.items[k], number,
                       each.types.count > 1 ? each.suffixes[k] : "");
    }
}

/* The C type of a declared one, unless it has too many scalars to be taken apart. */
static const c_type *members_of(lowerer *l, const stil_type *type)
{
    const c_type *members = type->desc && !type->element && reader_of(l)
                                ? read_declared_type(l->reader, type->desc)
                                : NULL;
    return members && members->num_scalars <= MAX_PARTS ? members : NULL;
}

/* Parts that an expander has chosen are the members too, if they are a C struct of the same bytes.
 */
static bool are_members(const lowerer *l, stil_types parts, const c_type *members)
{
    bool are = members && !l->lowering->value && parts.count == members->num_scalars;
    for (uint32_t i = 0, end = 0; are && i < parts.count; i++) {
        const c_scalar s = scalar_at(members, i);
        end = (uint32_t)round_up(end, parts.items[i]->alignment) + parts.items[i]->size;
        are = parts.items[i] == holder_of(s.type) && s.offset + s.type->size == end &&
              s.type->size == parts.items[i]->size;
    }
    return are;
}

/* The one type that stands for this one when no expander has a say, or NULL if there is none. */
static const stil_type *keep_type(lowerer *l, const stil_type *type)
{
    if (is_func_type(type))
        return lower_signature(l, type, crosses_border(l, type) ? AS_WHOLES : AS_PARTS);
    if (!type->desc)
        return type->kind == STIL_TYPE_TUPLE ? gather_tuple(l, type) : copy_type(l->to, type);
    const bool is_lowered =
        type->element || stil_find_clause(type->desc->clauses, STIL_CLAUSE_LOWER);
    const bool must_go = l->goal.has_meaning
                             ? is_lowered
                             : (has_whole_access(l->to->il) ||
                                (l->goal.is_for_derivatives && l->from->il == l->to->il)) &&
                                   (is_lowered || members_of(l, type));
    return must_go ? NULL : same_declared_type(l, type);
}

static bool has_stored_elements(lowerer *l, const stil_type *type)
{
    const size_t kinds = type->element ? 1 : type->num_elements;
    for (size_t i = 0; l->unrolling && i < kinds; i++)
        if (parts_of(l, stil_type_element(type, i)).stored)
            return true;
    return false;
}

static parts_kind expand_type(expansion *x, const stil_type *type)
{
    lowerer *l = x->l;
    if (l->lowering->type && l->lowering->type(&x->public))
        return PARTS_EXPANDED;
    if (type->kind == STIL_TYPE_TUPLE &&
        (l->goal.is_for_derivatives || has_stored_elements(l, type))) {
        spread_elements(x, type);
        return PARTS_SPREAD;
    }
    const stil_type *kept = keep_type(l, type);
    if (kept || !type->desc) {
        yield_type(x, kept, "", "");
        return type->num_elements ? PARTS_GATHERED : PARTS_SAME;
    }
    const stil_clause *own = own_lowering(l, type->desc->clauses);
    if (own && ((stil_expander)own->function)(&x->public))
        return PARTS_EXPANDED;
    if (is_to_be_stored(l, type)) {
        yield_type(x, STIL_PTR, "", "");
        return PARTS_STORED;
    }
    const c_type *members = stock_il_of(type->desc->clauses) ? NULL : members_of(l, type);
    for (uint32_t i = 0; members && i < members->num_scalars; i++) {
        const c_scalar s = scalar_at(members, i);
        yield_type(x, holder_of(s.type), s.name, "");
    }
    if (members)
        return PARTS_MEMBERS;
    if (type->element)
        spread_elements(x, type);
    else if (is_going(l))
        refuse(l, "the type %s has no lowering to %s, and @%s uses it", type->name, l->to->il->name,
               l->owner);
    return PARTS_SPREAD;
}

/* Lays the stored parts of a type out side by side. */
static void lay_out_home(lowerer *l, const stil_type *type, type_parts *parts)
{
    if (parts->kind != PARTS_STORED && !has_stored_elements(l, type))
        return;
    if (parts->kind == PARTS_EXPANDED && is_going(l))
        refuse(l, "an expander cannot choose the parts of %s, which holds a stored array",
               type->name);
    stored_part *stored =
        is_going(l) ? pool_alloc(&l->to->bytes, parts->types.count * sizeof *stored) : NULL;
    if (!stored)
        return;
    parts->stored = stored;
    if (parts->kind == PARTS_STORED) {
        *stored = (stored_part){parts->stored_size = type->size, 0};
        return;
    }
    for (size_t i = 0; i < type->num_elements; i++) {
        const type_parts each = parts_of(l, stil_type_element(type, i));
        for (size_t k = 0; k < each.types.count; k++) {
            *stored++ = (stored_part){stored_size_at(each, k), parts->stored_size};
            parts->stored_size += (uint32_t)round_up(stored_size_at(each, k), STORAGE_ALIGNMENT);
        }
    }
}

type_parts parts_of(lowerer *l, const stil_type *type)
{
    if (type->id < l->types.count && l->types.at[type->id].kind != PARTS_UNKNOWN)
        return l->types.at[type->id];
    type_parts parts = {.kind = PARTS_EXPANDED};
    if (type->id >= l->types.count && !vec_resize(l->heap, &l->types, (size_t)type->id + 1))
        return parts;
    l->types.at[type->id] = parts; /* in case an expander asks about its own type */
    expansion x = new_expansion(l);
    x.public.type = type;
    parts.kind = expand_type(&x, type);
    parts.types.items = (void *)module_copy(l->to, x.types.at, x.types.count * sizeof(void *));
    parts.suffixes = (void *)module_copy(l->to, x.suffixes.at, x.suffixes.count * sizeof(void *));
    parts.types.count = is_going(l) ? x.types.count : 0;
    if (parts.kind >= PARTS_MEMBERS && type->desc && !stock_il_of(type->desc->clauses))
        parts.members = members_of(l, type);
    if (parts.kind == PARTS_EXPANDED && !are_members(l, parts.types, parts.members))
        parts.members = NULL;
    lay_out_home(l, type, &parts);
    vec_free(l->heap, &x.types);
    vec_free(l->heap, &x.suffixes);
    return l->types.at[type->id] = parts;
}

size_t first_part_of(lowerer *l, const stil_type *whole, size_t index)
{
    if (whole->element)
        return index * parts_of(l, whole->element).types.count;
    const uint32_t *known = parts_of(l, whole).firsts;
    if (known)
        return known[index];
    uint32_t *firsts =
        is_going(l) ? pool_alloc(&l->to->bytes, whole->num_elements * sizeof *firsts) : NULL;
    if (!firsts)
        return 0;
    for (uint32_t i = 0, total = 0; i < whole->num_elements; i++) {
        firsts[i] = total;
        total += (uint32_t)parts_of(l, whole->parts[i]).types.count;
    }
    l->types.at[whole->id].firsts = firsts;
    return firsts[index];
}

stil_types stil_type_parts(stil_expansion *x, const stil_type *type)
{
    if (!x || !type)
        return (stil_types){0};
    if (!type->module || type->module == x->source)
        return parts_of(((expansion *)x)->l, type).types;
    refuse(((expansion *)x)->l, "the type %s is not one of the module being lowered", type->name);
    return (stil_types){0};
}

bool stil_is_stored(stil_expansion *x, const stil_type *type)
{
    return stil_type_parts(x, type).count == 1 &&
           parts_of(((expansion *)x)->l, type).kind == PARTS_STORED;
}

/* ---- Values ---- */

void stil_yield_value(stil_expansion *public, stil_value value)
{
    expansion *x = (expansion *)public;
    if (!x)
        return;
    const stil_type *type = x->wanted && x->num_values < x->wanted->types.count
                                ? x->wanted->types.items[x->num_values++]
                                : NULL;
    if (type && value_bytes(type, &value))
        vec_extend(x->l->heap, x->bytes, value_bytes(type, &value), type->size);
    else
        refuse(x->l,
               "an expander yields a value that no part is waiting for, or that has no bytes");
}

static bool split_struct(lowerer *l, const stil_type *type, stil_types parts, const char *bytes,
                         char_vec *out)
{
    uint64_t end = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const stil_type *part = parts.items[i];
        end = round_up(end, part->alignment) + part->size;
        if (end <= type->size && !vec_extend(l->heap, out, bytes + end - part->size, part->size))
            return false;
    }
    bool fits = type->desc
                    ? end <= type->size
                    : !parts.count || (parts.count == 1 && parts.items[0]->kind == type->kind);
    return fits ||
           refuse(l, "a value of type %s is not a C struct of its parts, so it needs an expander",
                  type->name);
}

static bool split_members(lowerer *l, const c_type *members, const char *bytes, char_vec *out)
{
    for (uint32_t i = 0; i < members->num_scalars; i++) {
        const c_scalar s = scalar_at(members, i);
        uint64_t bits = 0;
        memcpy(&bits, bytes + s.offset, s.type->size);
        bits = wrap_to(s.type, bits);
        vec_extend(l->heap, out, &bits, holder_of(s.type)->size);
    }
    return is_going(l);
}

/* Lays the parts that `out` has from `start` on out as the elements of one value. */
static bool gather(lowerer *l, const stil_type *type, char_vec *out, uint32_t start)
{
    char *whole = heap_zeroed(l->heap, type->size, 1);
    for (size_t i = 0, at = start; whole && i < type->num_elements; i++) {
        size_t size = stil_type_element(type, i)->size;
        if (size)
            memcpy(whole + stil_type_element_offset(type, i), out->at + at, size);
        at += size;
    }
    out->count = start;
    bool added = whole && vec_extend(l->heap, out, whole, type->size);
    heap_free(l->heap, whole);
    return added;
}

bool lower_value(lowerer *l, const stil_type *type, const void *bytes, char_vec *out)
{
    type_parts parts = parts_of(l, type);
    if (!is_going(l))
        return false;
    if (parts.kind == PARTS_STORED)
        return vec_extend(l->heap, out, bytes, type->size);
    expansion x = new_expansion(l);
    x.public.type = type;
    x.public.value = value_at(type, bytes);
    x.wanted = &parts;
    x.bytes = out;
    if (!parts.stored && l->lowering->value && l->lowering->value(&x.public))
        return is_going(l) &&
               (x.num_values == parts.types.count ||
                refuse(l, "a value of type %s has %zu parts, and its expander yields %u",
                       type->name, parts.types.count, x.num_values));
    if (parts.kind == PARTS_MEMBERS)
        return split_members(l, parts.members, bytes, out);
    if (parts.kind == PARTS_SAME || parts.kind == PARTS_EXPANDED)
        return split_struct(l, type, parts.types, bytes, out);
    uint32_t start = out->count;
    for (size_t i = 0; i < type->num_elements; i++)
        if (!lower_value(l, stil_type_element(type, i),
                         (const char *)bytes + stil_type_element_offset(type, i), out))
            return false;
    return parts.kind == PARTS_SPREAD || gather(l, parts.types.items[0], out, start);
}

/* NOLINTEND(misc-no-recursion) */
