/* emit.c - literals and assignments, through any kind of builder. */
#include "builders/emit.h"

#include <string.h>

#include "builders/builder.h"
#include "builders/captures.h"
#include "il/checks.h"
#include "il/edit/assign.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/types/descriptors.h"

static stil_var *scalar(const stil_builder *b, stil_type_kind type, const void *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return b ? (stil_var *)small_literal(b->f, type, bits) : NULL;
}

stil_var *stil_bool(stil_builder *b, bool value)
{
    return scalar(b, STIL_TYPE_BOOL, &value, sizeof value);
}

stil_var *stil_i32(stil_builder *b, int32_t value)
{
    return scalar(b, STIL_TYPE_I32, &value, sizeof value);
}

stil_var *stil_i64(stil_builder *b, int64_t value)
{
    return scalar(b, STIL_TYPE_I64, &value, sizeof value);
}

stil_var *stil_f32(stil_builder *b, float value)
{
    return scalar(b, STIL_TYPE_F32, &value, sizeof value);
}

stil_var *stil_f64(stil_builder *b, double value)
{
    return scalar(b, STIL_TYPE_F64, &value, sizeof value);
}

node *add_assign(stil_builder *b, node *a)
{
    if (a)
        list_insert(b->f, &b->current->node.first, ref_of(b->current), b->anchor, a);
    if (a && is_known(b->position))
        set_position(a, b->position);
    return a;
}

static node *make_with_captures(stil_func *f, stil_rhs rhs)
{
    const stil_op_desc *op = il_of(f)->ops[rhs.opcode];
    handle_vec all = {0};
    bool ok = vec_extend(heap_of(f), &all, rhs.operands, rhs.num_operands);
    for (size_t i = plain_attr_fields(op).count; ok && i < op->num_attrs; i++)
        ok = take_captures(f, rhs.attrs[i].symbol, &all);
    rhs.operands = all.at;
    rhs.num_operands = all.count;
    node *a = ok ? make_assign(f, &rhs, NULL, 0) : NULL;
    vec_free(heap_of(f), &all);
    return a;
}

static stil_assign *emit_rhs(stil_builder *b, stil_rhs rhs)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    const bool has_bodies = rhs.kind == STIL_RHS_OP && (size_t)rhs.opcode < b->il->num_ops &&
                            b->ops[rhs.opcode].num_bodies && rhs.attrs &&
                            (rhs.operands || !rhs.num_operands);
    return assign_handle(add_assign(b, has_bodies ? make_with_captures(b->f, rhs)
                                                  : make_assign(b->f, &rhs, NULL, 0)));
}

stil_assign *stil_emit(stil_builder *b, int opcode, const stil_attr *attrs,
                       stil_var *const *operands, size_t count)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    if ((size_t)opcode < b->il->num_ops && operands && count && count == b->ops[opcode].arity) {
        const op_facts op = b->ops[opcode];
        node *x = plain_var(b->f, operands[0]), *y = plain_var(b->f, operands[count - 1]);
        if (x && y && x->type == op.first && y->type == op.last)
            return assign_handle(add_assign(b, make_plain_op(b->f, opcode, x, y)));
    }
    return emit_rhs(b, (stil_rhs){STIL_RHS_OP, opcode, attrs, operands, .num_operands = count});
}

/* Emits with more operands after those that `rhs` has. */
static stil_assign *emit_joined(stil_builder *b, stil_rhs rhs, stil_var *const *rest,
                                size_t num_rest)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    if ((rhs.num_operands && !rhs.operands) || (num_rest && !rest))
        return report(blame_func(b->f), "the list of operands is missing (NULL)");
    heap *h = heap_of(b->f);
    VEC(stil_var *) all = {0};
    bool joined =
        vec_extend(h, &all, rhs.operands, rhs.num_operands) && vec_extend(h, &all, rest, num_rest);
    rhs.operands = all.at;
    rhs.num_operands = all.count;
    stil_assign *a = joined ? emit_rhs(b, rhs) : NULL;
    vec_free(h, &all);
    return a;
}

stil_assign *stil_emit_rhs(stil_builder *b, const stil_rhs *rhs, stil_var *const *more,
                           size_t num_more)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    if (!rhs)
        return report(blame_func(b->f), "the right-hand side is missing (NULL)");
    if (!LEAVES_RESERVED(rhs))
        return report(blame_func(b->f), RESERVED_IS_SET(stil_rhs));
    if (b->kind != BUILDER_CURSOR &&
        (rhs->kind == STIL_RHS_GET_LOCAL || rhs->kind == STIL_RHS_SET_LOCAL))
        return report(blame_func(b->f), "this builder takes locals through stil_get and stil_set");
    return num_more ? emit_joined(b, *rhs, more, num_more) : emit_rhs(b, *rhs);
}

static stil_var *emit_value(stil_builder *b, stil_rhs rhs)
{
    return stil_result(emit_rhs(b, rhs), 0);
}

stil_var *stil_copy(stil_builder *b, stil_var *var)
{
    return emit_value(b, (stil_rhs){STIL_RHS_VAR, .operands = &var, .num_operands = 1});
}

stil_var *stil_cons(stil_builder *b, const stil_type *type, stil_var *const *elements, size_t count)
{
    return emit_value(
        b, (stil_rhs){STIL_RHS_CONS, .operands = elements, .num_operands = count, .type = type});
}

stil_var *stil_element(stil_builder *b, stil_var *aggregate, size_t index)
{
    return emit_value(
        b, (stil_rhs){STIL_RHS_ELEMENT, .operands = &aggregate, .num_operands = 1, .index = index});
}

stil_assign *stil_call(stil_builder *b, stil_func *callee, stil_var *const *args, size_t count)
{
    return emit_rhs(
        b, (stil_rhs){STIL_RHS_CALL, .operands = args, .num_operands = count, .target = callee});
}

stil_assign *stil_call_indirect(stil_builder *b, stil_var *callee, stil_var *const *args,
                                size_t count)
{
    return emit_joined(
        b, (stil_rhs){STIL_RHS_CALL_INDIRECT, .operands = &callee, .num_operands = 1}, args, count);
}

stil_var *stil_func_value(stil_builder *b, stil_func *func)
{
    return emit_value(b, (stil_rhs){STIL_RHS_FUNC, .target = func});
}

stil_var *stil_get_global(stil_builder *b, stil_global *global)
{
    return emit_value(b, (stil_rhs){STIL_RHS_GET_GLOBAL, .target = global});
}

void stil_set_global(stil_builder *b, stil_global *global, stil_var *var)
{
    emit_rhs(
        b, (stil_rhs){STIL_RHS_SET_GLOBAL, .operands = &var, .num_operands = 1, .target = global});
}
