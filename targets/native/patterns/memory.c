/* memory.c - loads, stores, short copies and slots. */
#include "targets/native/patterns/patterns.h"

void select_load(selector *s, const node *a, pattern p)
{
    const last_operand from = address_operand(s, first_of(s, a));
    if (a->type != STIL_TYPE_BOOL) {
        put(s, WITH(M_LOAD, p.variant), p.size ? p.size : size_of_type(a->type), result_of(s, a), 0,
            from);
        return;
    }
    const vreg byte = step(s, M_LOAD, 1, 0, from);
    put(s, M_TEST, 4, 0, byte, value_operand(byte));
    put(s, WITH(M_SET, IF_NOT_EQUAL), 4, result_of(s, a), 0, (last_operand){0});
}

static void store_number(selector *s, unsigned op, unsigned size, int64_t number, last_operand to)
{
    const last_operand value = operand_for(s, op, 8, number_operand(s, size < 8 ? 4 : 8, number));
    put(s, op, size, 0, value.base, to);
    if (value.form == FORM_IMMEDIATE)
        last_emitted(s)->immediate = value.number;
}

void put_store(selector *s, unsigned op, unsigned size, const node *value, last_operand to)
{
    if (value->kind == NODE_LITERAL)
        store_number(s, op, size, (int64_t)value->bits, to);
    else
        put(s, op, size, 0, use(s, value), to);
}

void select_store(selector *s, const node *a, pattern p)
{
    const node *value = second_of(s, a);
    put_store(s, M_STORE, p.size ? p.size : size_of_type(value->type), value,
              address_operand(s, first_of(s, a)));
}

enum { MOST_PIECES = 8 };

/* Cuts a few bytes into pieces of one size, of which the last may overlap the one before.  Returns
 * that size, or 0 if it is not a few. */
static unsigned piece_size(const node *size)
{
    if (size->kind != NODE_LITERAL || size->bits - 1 >= 8 * MOST_PIECES)
        return 0;
    return size->bits >= 8 ? 8 : size->bits >= 4 ? 4 : size->bits >= 2 ? 2 : 1;
}

static last_operand piece_at(last_operand start, uint64_t total, unsigned size, unsigned index)
{
    start.number += (int32_t)((index + 1) * size > total ? total - size : index * size);
    return start;
}

/* All is loaded before any is stored, since the two may overlap. */
void select_copy(selector *s, const node *a, pattern p)
{
    (void)p;
    const uint64_t total = operand(s->f, a, 2)->bits;
    const unsigned size = piece_size(operand(s->f, a, 2));
    if (!size) {
        select_library_call(s, a);
        return;
    }
    const last_operand to = address_operand(s, first_of(s, a)),
                       from = address_operand(s, second_of(s, a));
    vreg pieces[MOST_PIECES];
    for (unsigned i = 0; i * size < total; i++)
        pieces[i] = step(s, M_LOAD, size, 0, piece_at(from, total, size, i));
    for (unsigned i = 0; i * size < total; i++)
        put(s, M_STORE, size, 0, pieces[i], piece_at(to, total, size, i));
}

void select_fill(selector *s, const node *a, pattern p)
{
    (void)p;
    const node *byte = second_of(s, a);
    const uint64_t total = operand(s->f, a, 2)->bits;
    const unsigned size = piece_size(operand(s->f, a, 2));
    if (!size || byte->kind != NODE_LITERAL) {
        select_library_call(s, a);
        return;
    }
    const last_operand to = address_operand(s, first_of(s, a));
    for (unsigned i = 0; i * size < total; i++)
        store_number(s, M_STORE, size, (int64_t)((byte->bits & 0xff) * (UINT64_MAX / 0xff)),
                     piece_at(to, total, size, i));
}

/* Most slots have an address that needs no instruction, as a symbol has. */
void select_slot(selector *s, const node *a, pattern p)
{
    (void)p;
    if (value_numbered(s->mf, result_of(s, a))->kind != VALUE_COMPUTED)
        return;
    const int64_t size = attrs_of(a)[0].integer, alignment = attrs_of(a)[1].integer;
    const vreg room = reserve_room(s, VALUE_ZEROED, (uint64_t)(size + alignment), 16);
    const vreg past = step(s, M_ADDRESS, 8, 0,
                           (last_operand){FORM_MEMORY, room, .number = (int32_t)alignment - 1});
    put(s, M_AND, 8, result_of(s, a), past, number_operand(s, 8, -alignment));
}

void select_vector_move(selector *s, const node *a, vector_operation op)
{
    const last_operand from = op.family == STOCK_reinterpret ? value_operand(use_operand(s, a, 0))
                                                             : address_operand(s, first_of(s, a));
    if (a->type)
        put(s, op.family == STOCK_reinterpret ? M_COPY : M_LOAD, op.to->size, result_of(s, a), 0,
            from);
    else
        put(s, M_STORE, op.to->size, 0, use_operand(s, a, 1), from);
}
