/* accesses.c - accesses that are masked, gather or scatter, for a target that lacks them.
 *
 * Each lane is an access of its own.  One that is not active goes to a slot that nothing reads,
 * which costs less than a branch that may be guessed wrongly.
 */
#include <stdlib.h>

#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"
#include "targets/vectors/fitter.h"

node *offset_address(spot at, node *address, int64_t bytes)
{
    return bytes ? OPERATE(at, add_ptr, address, integer(at.f, STIL_TYPE_I64, bytes)) : address;
}

node *add_like(spot at, const node *model, stock_id id, const stil_type *type,
               node *const *operands, size_t count)
{
    node *made = add_stock_op(at, id, type, model ? attrs_of(model) : NULL, operands, count);
    if (made && model && made->kind == NODE_OP && notes_of(model).annotations)
        set_notes(made, (notes){NULL, notes_of(model).annotations});
    return made;
}

static node *active_lanes(const stil_func *f, const node *a)
{
    return operand(f, a, num_operands(a) - 1);
}

static bool are_all_active(const stil_func *f, const node *a)
{
    const node *active = active_lanes(f, a);
    return active->type == STIL_TYPE_BOOL && active->kind == NODE_LITERAL && active->bits;
}

/* The vector that is loaded or stored. */
static node *value_of(const stil_func *f, node *a)
{
    return a->type ? a : operand(f, a, num_operands(a) - 2);
}

/* ---- Lane by lane ---- */

/* Zeros to load, and then room to store to. */
static node *idle_place(fitter *t, const node *a)
{
    stil_func *f = t->f;
    block *entry = first_block(f, node_at(f, f->body));
    if (!t->dummy)
        t->dummy =
            add_stock_op((spot){f, entry, node_or_null(f, entry->node.first), a}, STOCK_stack_slot,
                         NULL, (stil_attr[]){{.integer = 16}, {.integer = 8}}, NULL, 0);
    return offset_address(spot_before(f, (node *)a), t->dummy, a->type ? 0 : 8);
}

static node *address_of_lane(fitter *t, node *a, uint32_t lane)
{
    stil_func *f = t->f;
    const spot at = spot_before(f, a);
    node *offset = integer(f, STIL_TYPE_I64, (int64_t)lane * lane_size(lane_of(f, value_of(f, a))));
    if (attrs_of(a)) {
        node *index = take_lane(at, operand(f, a, 1), lane);
        index = index && index->type == STIL_TYPE_I32 ? OPERATE(at, i32_to_i64, index) : index;
        offset = compute_with(at, STIL_ROLE_MUL, index, attrs_of(a)[0].integer);
    }
    node *address = offset ? compute(at, STIL_ROLE_ADD_PTR, operand(f, a, 0), offset) : NULL;
    if (are_all_active(f, a))
        return address;
    node *active = active_lanes(f, a);
    if (active->type != STIL_TYPE_BOOL)
        active = OPERATE_WITH(at, lt_i32, take_lane(at, active, lane), 0);
    return OPERATE(at, select, active, address, idle_place(t, a));
}

static stock_id scalar_access(stil_type_kind lane, bool stores)
{
    static const stock_id ids[][2] = {[STIL_TYPE_I8] = {STOCK_uload8_i32, STOCK_store8_i32},
                                      [STIL_TYPE_I16] = {STOCK_uload16_i32, STOCK_store16_i32},
                                      [STIL_TYPE_I32] = {STOCK_load_i32, STOCK_store_i32},
                                      [STIL_TYPE_I64] = {STOCK_load_i64, STOCK_store_i64},
                                      [STIL_TYPE_F32] = {STOCK_load_f32, STOCK_store_f32},
                                      [STIL_TYPE_F64] = {STOCK_load_f64, STOCK_store_f64}};
    return ids[lane][stores];
}

static node *load_lane(fitter *t, node *a, uint32_t lane)
{
    return add_stock_op(spot_before(t->f, a), scalar_access(lane_of(t->f, a), false), NULL, NULL,
                        NODES(address_of_lane(t, a, lane)));
}

static void store_each_lane(fitter *t, node *a)
{
    const spot at = spot_before(t->f, a);
    node *value = value_of(t->f, a);
    for (uint32_t lane = 0; lane < count_lanes(t->f, value); lane++) {
        node *address = address_of_lane(t, a, lane);
        add_stock_op(at, scalar_access(lane_of(t->f, value), true), NULL, NULL,
                     NODES(address, take_lane(at, value, lane)));
    }
}

/* ---- Lanes that lie close together ---- */

/* The bytes between two of them are in their object too, so all are loaded and most are dropped.
 * Each half of the loads is whole vectors, of which the last ends with the last lane. */
static node *load_and_pick(fitter *t, node *a)
{
    enum { WIDEST_STRIDE = 4 };
    stil_func *f = t->f;
    const spot at = spot_before(f, a);
    const node *indices = operand(f, a, 1);
    const stil_type *type = type_of(f, a), *index_type = type_of(f, indices);
    const int64_t scale = attrs_of(a)[0].integer, size = lane_size(type->lane);
    if (indices->kind != NODE_LITERAL || !are_all_active(f, a) || type->num_lanes < 2)
        return NULL;
    const void *bytes = literal_bytes(index_type, indices);
    const int64_t stride = (int64_t)((uint64_t)scale * (uint64_t)signed_lane(index_type, bytes, 1));
    if (!stride || stride % size || stride / size > WIDEST_STRIDE || stride / size < -WIDEST_STRIDE)
        return NULL;
    for (uint32_t i = 0; i < type->num_lanes; i++)
        if ((uint64_t)scale * (uint64_t)signed_lane(index_type, bytes, i) != (uint64_t)(stride * i))
            return NULL;

    const int64_t step = stride / size, reach = llabs(step) * (type->num_lanes - 1) + 1;
    const int64_t lowest = step < 0 ? 1 - reach : 0;
    const int64_t length =
        is_power_of_two((uint64_t)reach) ? reach : power_of_two_below((uint32_t)reach);
    int64_t picked[STIL_LANES_MAX];
    node *halves[2] = {NULL, NULL};
    if (length > STIL_LANES_MAX)
        return NULL;
    for (int64_t i = 0; i < type->num_lanes; i++) {
        const int64_t place = i * step - lowest;
        picked[i] = place < length ? place : place + 2 * length - reach;
    }
    for (int64_t half = 0; half <= (length < reach); half++)
        halves[half] = add_stock_op(
            at, STOCK_load_lanes, vector_type(f, type->lane, (uint32_t)length), NULL,
            NODES(offset_address(at, operand(f, a, 0), (lowest + half * (reach - length)) * size)));
    return shuffle_of(at, halves[0], halves[1], picked, type->num_lanes);
}

void expand_vector_access(fitter *t, node *a)
{
    if (!a->type) {
        store_each_lane(t, a);
        return;
    }
    node *picked = a->op == STOCK_gather ? load_and_pick(t, a) : NULL;
    replace_by(t, a, picked ? picked : assemble_lanes(t, a, type_of(t->f, a), load_lane));
}
