/* by_meaning.c - lowers an operator that nothing else does: its C is read into stock operators, or
 * else it is called. */
#include <stdio.h>

#include "builders/builder.h"
#include "il/module/symbol.h"
#include "il/types/attr.h"
#include "il/types/intern.h"
#include "passes/lower/lowerer.h"
#include "passes/lower/named.h"
#include "passes/lower/whole_access.h"
#include "passes/meanings/build.h"
#include "passes/meanings/tokens.h"

static const char other_parts[] = "an expander has split one of its types into other parts than "
                                  "the members";

/* That of an operand, or after those of a result. */
static const stil_type *type_in(const lowerer *l, const node *a, uint32_t index)
{
    const uint32_t count = num_operands(a);
    return type_of(l->f, index < count ? operand(l->f, a, index) : result(l->f, a, index - count));
}

/* ---- Reading ---- */

static bool has_own_scalars(lowerer *l, const stil_type *type)
{
    const type_parts parts = parts_of(l, type);
    return parts.members || (parts.types.count == 1 && parts.types.items[0] == type);
}

const char *expand_meaning_of(lowerer *l, const node *a, const stil_op_desc *op)
{
    const uint32_t count = op->num_operands;
    const stil_type *types[2 * STIL_FIELDS_MAX] = {NULL};
    stil_type_kind kinds[2 * STIL_FIELDS_MAX];
    for (uint32_t i = 0; i < count + op->num_results; i++) {
        const bool is_many = i < count && op->operands[i].kind == STIL_TYPE_MANY;
        types[i] = is_many ? NULL
                   : i >= count && op != op_of(l->f, a)
                       ? stil_scalar_type(op->results[i - count].kind)
                       : type_in(l, a, i < count ? i : num_operands(a) + i - count);
        kinds[i] = is_many || types[i]->element ? STIL_TYPE_TUPLE : types[i]->kind;
    }
    const c_meaning *meaning = reader_of(l) ? read_meaning(l->reader, op, kinds) : NULL;
    if (!meaning || meaning->why_not)
        return meaning ? meaning->why_not : NULL;
    stil_var *const *operands[STIL_FIELDS_MAX];
    for (uint32_t i = 0, next = 0; i < count + op->num_results; i++) {
        if (types[i] && (i >= count || meaning->operands[i]) && !has_own_scalars(l, types[i]))
            return other_parts;
        if (i < count && types[i] && l->inputs.at) {
            operands[i] = l->inputs.at + next;
            next += (uint32_t)parts_of(l, types[i]).types.count;
        }
    }
    build_meaning(l, meaning, attrs_of(a), operands);
    return NULL;
}

/* ---- Values in a frame ---- */

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* Whether the bytes that the meaning expects can be made of the type's parts. */
static bool has_known_bytes(lowerer *l, const stil_type *type)
{
    const type_parts parts = parts_of(l, type);
    if (!type->num_elements)
        return has_own_scalars(l, type);
    bool has = l->goal.calls == CALLS_EVALUATORS && parts.kind != PARTS_EXPANDED;
    for (size_t i = 0; has && i < (type->element ? 1 : type->num_elements); i++)
        has = has_known_bytes(l, stil_type_element(type, i));
    return has;
}

static const c_type *scalars_of(lowerer *l, const stil_type *type)
{
    return type->desc ? parts_of(l, type).members : c_type_of_kind(type->kind);
}

static void store_value(lowerer *l, const stil_type *type, stil_var *at, stil_var *const *parts)
{
    const parts_kind kind = parts_of(l, type).kind;
    if (!type->num_elements || kind == PARTS_STORED) {
        if (kind == PARTS_STORED)
            copy_bytes(l, at, parts[0], type->size);
        else
            store_scalars(l, scalars_of(l, type), at, parts);
        return;
    }
    var_vec elements = {0};
    for (size_t i = 0; kind != PARTS_SPREAD && i < stil_type_num_elements(stil_type_of(*parts));
         i++)
        vec_push(l->heap, &elements, stil_element(l->b, *parts, i));
    for (size_t i = 0; i < type->num_elements && is_going(l); i++)
        store_value(l, stil_type_element(type, i),
                    offset_by(l, at, stil_type_element_offset(type, i)),
                    (elements.at ? elements.at : parts) + first_part_of(l, type, i));
    vec_free(l->heap, &elements);
}

static void load_value(lowerer *l, const stil_type *type, stil_var *at, var_vec *out)
{
    const type_parts parts = parts_of(l, type);
    if (!type->num_elements || parts.kind == PARTS_STORED) {
        if (parts.kind == PARTS_STORED)
            vec_push(l->heap, out, at);
        else
            load_scalars(l, scalars_of(l, type), at, out);
        return;
    }
    const uint32_t start = out->count;
    for (size_t i = 0; i < type->num_elements && is_going(l); i++)
        load_value(l, stil_type_element(type, i),
                   offset_by(l, at, stil_type_element_offset(type, i)), out);
    if (parts.kind != PARTS_SPREAD && is_going(l)) {
        stil_var *whole =
            stil_cons(l->b, parts.types.items[0], out->at + start, out->count - start);
        out->count = start;
        vec_push(l->heap, out, whole);
    }
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Calling ---- */

static const stil_attr *keep_attrs(const lowerer *l, const node *a)
{
    const attr_fields fields = op_attr_fields(op_of(l->f, a));
    stil_attr attrs[STIL_FIELDS_MAX];
    for (size_t i = 0; i < fields.count; i++) {
        const stil_types given = attr_types(fields.fields[i].kind, &attrs_of(a)[i]);
        const stil_type **kept = pool_alloc(&l->keeper->bytes, given.count * sizeof *kept);
        for (size_t k = 0; given.items && k < given.count; k++)
            if (!kept || !(kept[k] = copy_type(l->keeper, given.items[k])))
                return NULL;
        attrs[i] = attrs_of(a)[i];
        if (given.count && fields.fields[i].kind == STIL_ATTR_TYPE)
            attrs[i].type = *kept;
        else if (given.count)
            attrs[i].types.items = kept;
    }
    return fields.count ? copy_attrs(l->keeper, fields, attrs) : NULL;
}

/* The offset after the last is the size of the frame. */
static called_meaning *describe_call(lowerer *l, const node *a)
{
    const stil_op_desc *op = op_of(l->f, a);
    const uint32_t count = num_operands(a) + num_results(a);
    const bool is_evaluated = l->goal.calls == CALLS_EVALUATORS;
    if (!l->keeper && !(l->keeper = add_keeper(l->goal.residue, l->from)))
        return NULL;
    called_meaning *call = pool_alloc(&l->keeper->bytes, sizeof *call);
    const stil_type **types = pool_alloc(&l->keeper->bytes, count * sizeof *types);
    uint32_t *offsets = pool_alloc(&l->keeper->bytes, (count + 1) * sizeof *offsets);
    if (!call || !types || !offsets)
        return NULL;
    uint64_t end = round_up(is_evaluated ? 0 : ROOM_FOR_ATTR * op->num_attrs, STORAGE_ALIGNMENT);
    for (uint32_t i = 0; i < count; i++) {
        types[i] = copy_type(l->keeper, type_in(l, a, i));
        offsets[i] = (uint32_t)end;
        end += round_up(type_in(l, a, i)->size, STORAGE_ALIGNMENT);
    }
    offsets[count] = end < INT32_MAX ? (uint32_t)end : UINT32_MAX;
    *call = (called_meaning){l->from->il, op,
                             .site = {is_evaluated ? keep_attrs(l, a) : NULL, types, offsets,
                                      num_operands(a), num_results(a)}};
    return stil_ok(l->keeper) ? call : NULL;
}

/* An operator that takes any types has a helper for each list of them. */
static stil_func *import_helper(lowerer *l, called_meaning *call)
{
    const stil_op_desc *op = call->op;
    bool is_open = call->site.num_operands != op->num_operands;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < call->site.num_operands + call->site.num_results; i++) {
        const uint32_t count = op->num_operands;
        is_open = is_open || (i < count ? op->operands[i] : op->results[i - count]).kind !=
                                 call->site.types[i]->kind;
        hash = hash_bytes(hash, call->site.types[i]->name, strlen(call->site.types[i]->name));
    }
    char name[200];
    snprintf(name, sizeof name, is_open ? "%.80s_%.80s_helper_%08x" : "%.80s_%.80s_helper",
             l->from->il->name, op->name, (unsigned)hash);
    if (!find_symbol(l->to, span_of(name))) {
        call->helper = module_copy(l->keeper, name, strlen(name));
        call->next = l->goal.residue->calls;
        l->goal.residue->calls = call;
    }
    const stil_type *types[] = {STIL_PTR, STIL_I32};
    return import_c_function(l->to, name, stil_func_type(l->to, types, 1, types + 1, 1));
}

/* A helper returns the code of the guard that has held, or 0. */
static void call_helper(lowerer *l, const node *a, called_meaning *call, stil_var *frame)
{
    const stil_op_desc *op = call->op;
    for (unsigned i = 0; i < op->num_attrs; i++) {
        stil_var *value = build_attr(l, op->attrs[i].kind, &attrs_of(a)[i]);
        if (value)
            store_elements(l, offset_by(l, frame, ROOM_FOR_ATTR * i), &value, 1);
    }
    stil_var *code = stil_result(stil_call(l->b, import_helper(l, call), &frame, 1), 0);
    for (const stil_clause *c = op->clauses; (c = stil_find_clause(c, STIL_CLAUSE_TRAP_IF)); c++) {
        stil_var *pair[] = {code, stil_i32(l->b, (int32_t)c->number)};
        trap_if(l->b, emit_stock(l, "eq_i32", NULL, NULL, pair, 2), c->number);
    }
}

static void call_evaluator(lowerer *l, called_meaning *call, stil_var *frame)
{
    const stil_type *types[] = {STIL_PTR, STIL_PTR, STIL_I32};
    stil_func *evaluate =
        import_c_function(l->to, EVALUATOR_IMPORT, stil_func_type(l->to, types, 2, types + 2, 1));
    stil_var *args[] = {stil_literal(l->b->f, STIL_PTR, (stil_value){.address = (uintptr_t)call}),
                        frame};
    call->next = l->goal.residue->calls;
    l->goal.residue->calls = call;
    stil_var *pair[] = {stil_result(stil_call(l->b, evaluate, args, 2), 0), stil_i32(l->b, 0)};
    trap_if(l->b, emit_stock(l, "ne_i32", NULL, NULL, pair, 2), PENDING_TRAP);
}

static const char *why_not_called(lowerer *l, const node *a)
{
    const stil_op_desc *op = op_of(l->f, a);
    for (unsigned i = 0; l->goal.calls == CALLS_EVALUATORS && i < op->num_attrs; i++)
        if (names_one_symbol(op->attrs[i].kind) || op->attrs[i].kind == STIL_ATTR_SYMBOLS)
            return "it takes a symbol, which only the interpreter can give it";
    for (uint32_t i = 0; i < num_operands(a) + num_results(a); i++)
        if (!has_known_bytes(l, type_in(l, a, i)))
            return type_in(l, a, i)->desc && !type_in(l, a, i)->element
                       ? other_parts
                       : "it takes or gives a function, a tuple or an array that it cannot be "
                         "passed";
    return NULL;
}

static void call_meaning(lowerer *l, const node *a)
{
    called_meaning *call = describe_call(l, a);
    if (!call) {
        l->heap->exhausted = true;
        return;
    }
    const uint32_t count = num_operands(a), *offsets = call->site.offsets;
    stil_var *frame = new_slot(l, offsets[count + num_results(a)]);
    for (uint32_t i = 0, next = 0; i < count && is_going(l); i++) {
        store_value(l, type_in(l, a, i), offset_by(l, frame, offsets[i]), l->inputs.at + next);
        next += (uint32_t)parts_of(l, type_in(l, a, i)).types.count;
    }
    if (l->goal.calls == CALLS_EVALUATORS)
        call_evaluator(l, call, frame);
    else
        call_helper(l, a, call, frame);
    for (uint32_t i = count; i < count + num_results(a); i++)
        load_value(l, type_in(l, a, i), offset_by(l, frame, offsets[i]), &l->yields);
}

const char *expand_by_meaning(lowerer *l, const node *a)
{
    const stil_op_desc *op = op_of(l->f, a);
    if (stock_il_of(op->clauses))
        return "";
    const char *why_not = has_c_text(op) ? expand_meaning_of(l, a, op) : "";
    const bool can_call = l->goal.calls == CALLS_EVALUATORS
                              ? op->evaluate != NULL
                              : l->goal.calls == CALLS_HELPERS && has_c_text(op);
    if (why_not && can_call && !(why_not = why_not_called(l, a)))
        call_meaning(l, a);
    return why_not;
}
