/* sequences.c - making sequences, indexing them and going over them.
 *
 * A fixed sequence is a tuple.  A dynamic one is a buffer of the runtime's, and a length.
 */
#include <stddef.h>

#include "compiler.h"

static stil_var *item_size(compiler *c, type item)
{
    return stil_i64(c->b, (int64_t)stil_type_size(il_type(c, item)));
}

static stil_var *item_address(compiler *c, stil_var *items, type item, stil_var *index)
{
    return APPLY(c->b, "add", items, APPLY(c->b, "mul", index, item_size(c, item)));
}

static stil_var *items_of(compiler *c, stil_var *its_buffer)
{
    return APPLY(c->b, "add", its_buffer, stil_i64(c->b, offsetof(buffer, items)));
}

static value dynamic(compiler *c, type item, stil_var *its_buffer, stil_var *length)
{
    return make_value(c, sequence_type(c, item, DYNAMIC),
                      stil_cons(c->b, NULL, VARS(its_buffer, length)));
}

/* All that a new buffer holds. */
value sequence_in(compiler *c, type item, stil_var *its_buffer)
{
    return dynamic(c, item, its_buffer,
                   stil_emit_load(c->b, STIL_I64, its_buffer, offsetof(buffer, length)));
}

void keep(compiler *c, type t, stil_var *kept, stil_var *old)
{
    if (!is_dynamic(t))
        return;
    stil_var *none = stil_default_value(stil_builder_func(c->b), STIL_PTR);
    kept = kept ? stil_element(c->b, kept, 0) : none;
    CALL(c->b, "keep_sequence", kept, old ? stil_element(c->b, old, 0) : none);
}

/* ---- Going over one ---- */

iteration iteration_over(compiler *c, value s)
{
    if (s.type.kind != SEQUENCE || !s.type.item)
        fail_on_type(c, s, "a sequence of some type");
    if (is_dynamic(s.type)) {
        stil_var *items = items_of(c, stil_element(c->b, s.var, 0));
        return (iteration){*s.type.item, stil_element(c->b, s.var, 1), NULL, items};
    }
    stil_var *slot = new_slot(c->b, stil_type_size(stil_type_of(s.var)));
    stil_emit_store(c->b, slot, 0, s.var);
    return (iteration){*s.type.item, stil_i64(c->b, s.type.length), NULL, slot};
}

iteration plan_iteration(compiler *c, const node *s)
{
    if (s->kind != EXPR_RANGE)
        return iteration_over(c, expression(c, s));
    stil_var *first = cast(c->b, expression_as(c, s->parts[0], int_type).var, STIL_I64);
    stil_var *last = cast(c->b, expression_as(c, s->parts[1], int_type).var, STIL_I64);
    stil_var *count =
        APPLY(c->b, "add_sat", APPLY(c->b, "sub_sat", last, first), stil_i64(c->b, 1));
    return (iteration){int_type, APPLY(c->b, "max", count, stil_i64(c->b, 0)), first, NULL};
}

static value load_item(compiler *c, const iteration *plan, stil_var *index)
{
    stil_var *address = item_address(c, plan->items, plan->item, index);
    return make_value(c, plan->item, stil_emit_load(c->b, il_type(c, plan->item), address, 0));
}

value begin_iteration(compiler *c, const iteration *plan)
{
    stil_var *index = stil_range(c->b, stil_i64(c->b, 0), plan->count, 1);
    c->num_branches++;
    open_scope(c);
    if (plan->items)
        return load_item(c, plan, index);
    return make_value(c, int_type, cast(c->b, APPLY(c->b, "add", plan->first, index), c->integer));
}

void end_iteration(compiler *c)
{
    close_scope(c);
    c->num_branches--;
    stil_end(c->b);
}

value item_at(compiler *c, value s, const node *index)
{
    int64_t constant;
    if (!is_dynamic(s.type) && find_constant(index, &constant)) {
        const int known = expect_constant(c, index, 0, s.type.length - 1);
        return make_value(c, *s.type.item, stil_element(c->b, s.var, (size_t)known));
    }
    stil_var *at = cast(c->b, expression_as(c, index, int_type).var, STIL_I64);
    const iteration all = iteration_over(c, s);
    stil_if(c->b, APPLY(c->b, "uge", at, all.count));
    stil_trap(c->b, TRAP_BAD_INDEX);
    stil_end(c->b);
    return load_item(c, &all, at);
}

/* ---- Making one ---- */

value sequence_of(compiler *c, value *items, int count)
{
    if (!count) {
        const type empty = {SEQUENCE, .length = DYNAMIC};
        return default_value(c, empty);
    }
    type item = items[0].type;
    for (int i = 1; i < count; i++)
        item = common_type(c, item, items[i]);
    const type t = sequence_type(c, item, count);
    stil_var **at = NEW(c, stil_var *, count);
    for (int i = 0; i < count; i++)
        at[i] = convert(c, items[i], item).var;
    return pack(c, t, at);
}

/* A longer sequence, whose further items must be stored at `*room`. */
static value extend(compiler *c, stil_var *s, type item, stil_var *extra, stil_var **room)
{
    stil_var *old = stil_element(c->b, s, 0), *length = stil_element(c->b, s, 1);
    stil_var *longer = CALL(c->b, "extend_sequence", old, length, extra, item_size(c, item));
    *room = item_address(c, items_of(c, longer), item, length);
    return dynamic(c, item, longer, APPLY(c->b, "add", length, extra));
}

static value append(compiler *c, stil_var *s, type item, int count, stil_var *items)
{
    stil_var *room;
    const value longer = extend(c, s, item, stil_i64(c->b, count), &room);
    stil_emit_store(c->b, room, 0, items);
    return longer;
}

value make_dynamic(compiler *c, value fixed)
{
    return append(c, sequence_of(c, NULL, 0).var, *fixed.type.item, fixed.type.length, fixed.var);
}

/* Whether `@` would add the value to that sequence as one item. */
static bool is_item_for(value v, value s)
{
    return v.type.kind != SEQUENCE ||
           (s.type.kind == SEQUENCE && s.type.item && is_convertible(v.type, *s.type.item));
}

value concatenate(compiler *c, value x, value y)
{
    if (x.type.kind != SEQUENCE && y.type.kind != SEQUENCE)
        fail_on_type(c, x, "a sequence on one side of `@`");
    if (is_item_for(y, x))
        y = (value){sequence_type(c, y.type, 1), sequence_of(c, &y, 1).var, y.position};
    else if (is_item_for(x, y))
        x = sequence_of(c, &x, 1);
    type t = common_type(c, x.type, y);
    if (!t.item)
        return x;
    t.length = DYNAMIC;
    x = convert(c, x, t);
    if (!is_dynamic(y.type))
        return append(c, x.var, *t.item, y.type.length,
                      convert(c, y, sequence_type(c, *t.item, y.type.length)).var);
    const iteration rest = iteration_over(c, convert(c, y, t));
    stil_var *room;
    const value whole = extend(c, x.var, *t.item, rest.count, &room);
    APPLY(c->b, "copy_memory", room, rest.items,
          APPLY(c->b, "mul", rest.count, item_size(c, *t.item)));
    return whole;
}

value collect(compiler *c, const node *e)
{
    const node *iterator = e->kind == EXPR_COMPREHENSION ? e->parts[1] : NULL;
    const iteration plan = plan_iteration(c, iterator ? iterator->parts[0] : e);
    stil_var *empty = sequence_of(c, NULL, 0).var, *room;
    /* The runtime refuses this many at once, where the loop would first fill the memory. */
    stil_if(c->b, APPLY(c->b, "gt", plan.count, stil_i64(c->b, INT32_MAX)));
    extend(c, empty, int_type, plan.count, &room);
    stil_end(c->b);
    stil_local *so_far = stil_declare(c->b, "items", empty);
    value item = begin_iteration(c, &plan);
    if (iterator) {
        declare(c, iterator, item, "the variable of a loop");
        item = expression(c, e->parts[0]);
    }
    const type t = sequence_type(c, item.type, DYNAMIC);
    stil_set(c->b, so_far, append(c, stil_get(c->b, so_far), item.type, 1, item.var).var);
    end_iteration(c);
    return make_value(c, t, stil_get(c->b, so_far));
}
