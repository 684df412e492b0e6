/* borders.c - keeping values whole where they cross to code that has not been lowered with them.
 *
 * Inside the module a split value travels as its parts.  Outside code expects the one struct that
 * the source declared, so at a border the parts are packed into a tuple with that struct's layout.
 * A function whose signature this changes gets a twin: the inner one takes parts, the outer one
 * takes whole values, and whichever of them has no body of its own calls the other.
 */
#include "passes/lower/borders.h"

#include "builders/builder.h"
#include "il/tree.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* ---- What crosses ---- */

/* Where there are no structs, a later step splits what is kept whole here.  A stored array takes
 * that detour, so that it is still passed as its scalars. */
static bool has_borders(const lowerer *l)
{
    return (!l->goal.lacks_structs || l->unrolling) && !stil_annotation(l->from, "split");
}

bool is_at_border(const lowerer *l, const symbol *s)
{
    return s->linkage != STIL_INTERNAL && has_borders(l) && !stil_annotation(s, "split");
}

bool is_kept_whole(lowerer *l, const symbol *global)
{
    return is_at_border(l, global) && !is_passed_by_pointer(l, global->type);
}

static void mark_crossing(lowerer *l, const stil_type *type);

static void mark_contents(lowerer *l, const stil_type *type)
{
    size_t count = type->desc ? 0 : type->num_elements + type->num_params + type->num_results;
    for (size_t i = 0; i < count; i++)
        mark_crossing(l, type->parts[i]);
    if (type->element)
        mark_crossing(l, type->element);
}

static void mark_crossing(lowerer *l, const stil_type *type)
{
    if (!l->crossing.at[type->id]) {
        l->crossing.at[type->id] = true;
        mark_contents(l, type);
    }
}

/* A function that becomes a `ptr`, or comes from one, may be called by anyone. */
static void mark_conversion(lowerer *l, const stil_func *f, const node *a)
{
    const stil_op_desc *op = op_of(f, a);
    const stil_type *from = num_operands(a) ? type_of(f, operand(f, a, 0)) : NULL;
    if (!from && op->num_attrs && op->attrs[0].kind == STIL_ATTR_SYMBOL)
        from = ((const symbol *)attrs_of(a)[0].symbol)->type;
    if (from && is_func_type(from) && a->type == STIL_TYPE_PTR)
        mark_crossing(l, from);
    else if (from == STIL_PTR && is_func_type(type_of(f, a)))
        mark_crossing(l, type_of(f, a));
}

void find_borders(lowerer *l)
{
    if (!has_borders(l) || !vec_resize(l->heap, &l->crossing, l->from->num_types))
        return;
    EACH_SYMBOL (s, l->from) {
        if (is_at_border(l, s) && s->type)
            (s->kind == NODE_FUNC ? mark_contents : mark_crossing)(l, s->type);
        const stil_func *f = (const stil_func *)s;
        if (s->kind != NODE_FUNC)
            continue;
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (a->kind == NODE_OP && num_results(a) == 1)
                    mark_conversion(l, f, a);
    }
}

/* ---- Whole types ---- */

bool is_passed_by_pointer(lowerer *l, const stil_type *type)
{
    return parts_of(l, type).kind == PARTS_STORED && type->num_elements > MAX_PARTS;
}

/* Whether the whole type is made of the whole types of the elements. */
static bool is_nested(lowerer *l, const stil_type *type)
{
    parts_kind kind = parts_of(l, type).kind;
    return kind == PARTS_GATHERED || kind == PARTS_SPREAD ||
           (kind == PARTS_STORED && !is_passed_by_pointer(l, type));
}

static const stil_type *nest_elements(lowerer *l, const stil_type *type)
{
    const stil_type *array = type->element ? same_declared_type(l, type) : NULL;
    if (array && array->element == whole_type(l, type->element))
        return array;
    type_vec list = {0};
    for (size_t i = 0; i < type->num_elements; i++) {
        const stil_type *element = stil_type_element(type, i);
        if (is_passed_by_pointer(l, element) && is_going(l))
            refuse(l, "@%s cannot pass %s within %s to or from outside code; pass it by itself",
                   l->owner, element->name, type->name);
        if (whole_type(l, element))
            vec_push(l->heap, &list, whole_type(l, element));
    }
    const stil_type *made = tuple_of(l, (stil_types){list.at, list.count});
    vec_free(l->heap, &list);
    return made;
}

/* Whether a tuple of its scalars would have other bytes than a C type, or be passed otherwise. */
static bool is_unlike_tuple(const c_type *members)
{
    bool is_unlike = members->flaw || members->has_union;
    uint64_t end = 0;
    for (uint32_t i = 0; !is_unlike && i < members->num_scalars; i++) {
        const c_scalar s = scalar_at(members, i);
        end = round_up(end, s.type->size) + s.type->size;
        is_unlike = holder_of(s.type)->size != s.type->size || s.offset + s.type->size != end;
    }
    return is_unlike || round_up(end, members->alignment) != members->size;
}

/* Such a type crosses as itself where the target has it, and is taken apart in memory. */
static bool crosses_as_itself(lowerer *l, const stil_type *type)
{
    const type_parts parts = parts_of(l, type);
    return parts.kind == PARTS_MEMBERS && has_whole_access(l->to->il) &&
           is_unlike_tuple(parts.members);
}

const stil_type *whole_type(lowerer *l, const stil_type *type)
{
    type_parts parts = parts_of(l, type);
    if (!parts.types.count || parts.whole)
        return parts.whole;
    const stil_type *whole = is_nested(l, type)           ? nest_elements(l, type)
                             : crosses_as_itself(l, type) ? same_declared_type(l, type)
                             : parts.types.count == 1     ? parts.types.items[0]
                                                          : tuple_of(l, parts.types);
    return l->types.at[type->id].whole = whole;
}

/* Whether a value is its own only part, so that there is nothing to pack. */
static bool is_whole_already(lowerer *l, const stil_type *type)
{
    type_parts parts = parts_of(l, type);
    return parts.types.count == 1 && whole_type(l, type) == parts.types.items[0];
}

/* ---- Whole vars ---- */

static void add_elements(lowerer *l, stil_var *aggregate, var_vec *list)
{
    for (size_t i = 0; i < stil_type_num_elements(stil_type_of(aggregate)); i++)
        vec_push(l->heap, list, stil_element(l->b, aggregate, i));
}

static stil_var *load_whole(lowerer *l, const stil_type *type, stil_var *address)
{
    void *zeros = type ? heap_zeroed(l->heap, type->size, 1) : NULL;
    stil_var *like = zeros ? stil_literal(l->b->f, type, (stil_value){.bytes = zeros}) : NULL;
    heap_free(l->heap, zeros);
    return emit_stock(l, load_whole_op.name, NULL, NULL, (stil_var *[]){address, like}, 2);
}

static void pack_one(lowerer *l, const stil_type *type, stil_var *const *parts, var_vec *out)
{
    type_parts own = parts_of(l, type);
    if (!own.types.count || is_whole_already(l, type)) {
        vec_extend(l->heap, out, parts, own.types.count);
        return;
    }
    if (crosses_as_itself(l, type)) {
        stil_var *slot = new_slot(l, type->size);
        store_scalars(l, own.members, slot, parts);
        vec_push(l->heap, out, load_whole(l, whole_type(l, type), slot));
        return;
    }
    var_vec flat = {0}, elements = {0};
    if (own.kind == PARTS_GATHERED)
        add_elements(l, parts[0], &flat);
    else if (own.kind == PARTS_STORED)
        for (size_t i = 0; i < type->num_elements; i++)
            vec_push(l->heap, &elements, load_element(l, type->element, parts[0], i));
    else
        vec_extend(l->heap, is_nested(l, type) ? &flat : &elements, parts, own.types.count);
    for (size_t i = 0, next = 0; next < flat.count && is_going(l); i++) {
        pack_one(l, stil_type_element(type, i), flat.at + next, &elements);
        next += parts_of(l, stil_type_element(type, i)).types.count;
    }
    vec_push(l->heap, out, stil_cons(l->b, whole_type(l, type), elements.at, elements.count));
    vec_free(l->heap, &flat);
    vec_free(l->heap, &elements);
}

void pack(lowerer *l, stil_types types, stil_var *const *parts, var_vec *out)
{
    for (size_t i = 0, next = 0; parts && i < types.count && is_going(l); i++) {
        size_t count = parts_of(l, types.items[i]).types.count;
        if (count)
            pack_one(l, types.items[i], parts + next, out);
        next += count;
    }
}

static void unpack_one(lowerer *l, const stil_type *type, stil_var *whole, var_vec *out)
{
    type_parts own = parts_of(l, type);
    if (is_whole_already(l, type)) {
        vec_push(l->heap, out, whole);
        return;
    }
    if (crosses_as_itself(l, type)) {
        stil_var *slot = new_slot(l, type->size);
        emit_by_name(l, store_whole_op.name, NULL, (stil_var *[]){slot, whole}, 2);
        load_scalars(l, own.members, slot, out);
        return;
    }
    if (!is_nested(l, type)) {
        add_elements(l, whole, out);
        return;
    }
    uint32_t start = out->count;
    for (size_t i = 0, next = 0; i < type->num_elements && is_going(l); i++)
        if (whole_type(l, stil_type_element(type, i)))
            unpack_one(l, stil_type_element(type, i), stil_element(l->b, whole, next++), out);
    if (own.kind == PARTS_GATHERED && is_going(l)) {
        stil_var *const *flat = out->at ? out->at + start : NULL;
        stil_var *gathered = stil_cons(l->b, own.types.items[0], flat, out->count - start);
        out->count = start;
        vec_push(l->heap, out, gathered);
    } else if (own.kind == PARTS_STORED && is_going(l)) {
        stil_var *slot = new_slot(l, type->size);
        store_elements(l, slot, out->at + start, type->num_elements);
        out->count = start;
        vec_push(l->heap, out, slot);
    }
}

void unpack(lowerer *l, stil_types types, stil_var *const *wholes, var_vec *out)
{
    for (size_t i = 0, next = 0; wholes && i < types.count && is_going(l); i++)
        if (whole_type(l, types.items[i]))
            unpack_one(l, types.items[i], wholes[next++], out);
}

/* ---- Whole values ---- */

bool write_whole_value(lowerer *l, const stil_type *type, const char *bytes, char *whole)
{
    const stil_type *made = whole_type(l, type);
    bool is_plain = is_whole_already(l, type), ok = true;
    if (crosses_as_itself(l, type))
        return memcpy(whole, bytes, type->size);
    if (made && !is_plain && is_nested(l, type)) {
        for (size_t i = 0, next = 0; i < type->num_elements && ok; i++)
            if (whole_type(l, stil_type_element(type, i)))
                ok = write_whole_value(l, stil_type_element(type, i),
                                       bytes + stil_type_element_offset(type, i),
                                       whole + stil_type_element_offset(made, next++));
        return ok;
    }
    char_vec parts = {0};
    stil_types types = parts_of(l, type).types;
    ok = vec_reserve(l->heap, &parts, 1) && lower_value(l, type, bytes, &parts);
    for (size_t i = 0, at = 0; ok && i < types.count; at += types.items[i++]->size)
        memcpy(whole + (is_plain ? 0 : stil_type_element_offset(made, i)), parts.at + at,
               types.items[i]->size);
    vec_free(l->heap, &parts);
    return ok;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Twins ---- */

void join_twins(lowerer *l, const stil_func *source, stil_func *inner, stil_func *outer)
{
    const stil_type *type = source->symbol.type;
    bool is_import = source->symbol.linkage == STIL_IMPORTED;
    stil_func *caller = is_import ? inner : outer;
    var_vec params = {0}, args = {0}, results = {0}, returned = {0};
    l->b = stil_build(caller, 0);
    stil_at(l->b, l->position);
    for (size_t i = 0; i < stil_num_params(caller); i++)
        vec_push(l->heap, &params, stil_param(caller, i));
    (is_import ? pack : unpack)(l, stil_type_params(type), params.at, &args);
    const pending_call other = {type, is_import ? AS_WHOLES : AS_PARTS,
                                .callee = is_import ? outer : inner};
    const stil_assign *call = make_call(l, other, &args, &results);
    (is_import ? unpack : pack)(l, stil_type_results(type), results.at, &returned);
    write_stored_results(l, type, is_import ? AS_PARTS : AS_WHOLES, &returned);
    if (is_going(l)) {
        return_as_callee_did(l->b, call, returned.at, returned.count);
        stil_finish(l->b);
    }
    vec_free(l->heap, &params);
    vec_free(l->heap, &args);
    vec_free(l->heap, &results);
    vec_free(l->heap, &returned);
}

void return_as_callee_did(stil_builder *b, const stil_assign *call, stil_var *const *results,
                          size_t count)
{
    const bool is_method =
        stil_type_kind_of(stil_type_of(stil_builder_func(b))) == STIL_TYPE_METHOD;
    return_with_status(b, is_method ? stil_result(call, stil_num_results(call) - 1) : NULL, results,
                       count);
}

void return_with_status(stil_builder *b, stil_var *status, stil_var *const *results, size_t count)
{
    if (status) {
        stil_switch(b, status);
        stil_case(b, (int64_t[]){STIL_STABILIZED}, 1);
        stil_stabilize(b, results, count);
        stil_case(b, (int64_t[]){STIL_DIED}, 1);
        stil_die(b);
        stil_end(b);
    }
    stil_return_values(b, results, count);
}
