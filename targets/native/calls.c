/* calls.c - parameters, calls and returns, by the C convention that convention.h describes.
 *
 * A struct that travels in registers is stored in the frame and loaded in pieces, unless each of
 * its scalars is a piece already.
 */
#include "il/func.h"
#include "il/module/diagnostic.h"
#include "il/types/value.h"
#include "targets/common/backend.h"
#include "targets/common/c_words.h"
#include "targets/common/convention.h"
#include "targets/native/select.h"

enum { WORD = 8, MOST_PASSED = 18 };

/* Where the arguments of one call have got to. */
typedef struct {
    registers taken;
    uint64_t stack_size;
} positioner;

typedef struct {
    unsigned num_pieces; /* 0 if it is in memory */
    uint8_t piece_size, regs[MOST_PASSED_PIECES], classes[MOST_PASSED_PIECES];
    uint64_t offset;   /* on the stack */
    uint8_t own_bytes; /* of a narrow integer, which C extends; else 0 */
    bool is_signed;
    bool is_reference; /* all the rest is of the address of a copy */
} location;

static layouts *layouts_of(const selector *s)
{
    return (layouts *)&s->mf->job->layouts; /* which are only read by now */
}

static location take_registers(const selector *s, const uint8_t *const *regs, const stil_type *type,
                               const passing *how)
{
    if (how->kind == PASS_UNKNOWN && is_func_ok(s->f))
        report(blame_inner(s->origin),
               "native code cannot pass the %s as C does, since no prelude declares its C type in "
               "plain words; use a pointer",
               type->name);
    location at = {
        how->is_on_stack ? 0 : how->num_pieces, (uint8_t)how->piece_size,
        .own_bytes = how->layout.is_scalar && how->layout.size < 4 ? (uint8_t)how->layout.size : 0,
        .is_signed = how->layout.is_signed, .is_reference = how->kind == PASS_REFERENCE};
    for (unsigned i = 0; i < at.num_pieces; i++) {
        at.classes[i] = how->is_float[i] ? FLOATING : GENERAL;
        at.regs[i] = regs[at.classes[i]][how->positions[i]];
    }
    return at;
}

static location scalar_in_register(const uint8_t *const *regs, unsigned position,
                                   const stil_type *type)
{
    const uint8_t class = (uint8_t)class_of_type(type->id);
    return (location){1, WORD, {regs[class][position]}, {class}, .own_bytes = type == STIL_BOOL};
}

static location place_argument(const selector *s, positioner *p, const stil_type *type)
{
    uint64_t size = WORD, alignment = WORD;
    location at = {0};
    if (!is_boxed(type)) {
        const registers all = s->processor->convention->for_arguments;
        const bool is_float = class_of_type(type->id) == FLOATING;
        unsigned *taken = is_float ? &p->taken.floats : &p->taken.integers;
        if (*taken < (is_float ? all.floats : all.integers))
            return scalar_in_register(s->processor->argument_regs, (*taken)++, type);
    } else {
        const passing how = pass_param(layouts_of(s), type, &p->taken);
        at = take_registers(s, s->processor->argument_regs, type, &how);
        if (at.num_pieces)
            return at;
        size = at.is_reference ? WORD : round_up(how.layout.size, WORD);
        alignment = how.layout.alignment > WORD && !at.is_reference ? how.layout.alignment : WORD;
    }
    at.offset = round_up(p->stack_size, alignment);
    p->stack_size = at.offset + size;
    return at;
}

/* It begins the arguments too. */
static location place_result(const selector *s, const stil_type *type, positioner *arguments)
{
    *arguments = (positioner){.stack_size = 0};
    if (!type || !is_boxed(type))
        return type ? scalar_in_register(s->processor->result_regs, 0, type) : (location){0};
    const passing how = pass_result(layouts_of(s), type, &arguments->taken);
    return take_registers(s, s->processor->result_regs, type, &how);
}

static vreg room_for(selector *s, const stil_type *type)
{
    const uint64_t size = is_boxed(type) ? c_layout_of(layouts_of(s), type).size : WORD;
    return reserve_room(s, VALUE_TEMPORARY, round_up(size, 2 * WORD), 2 * WORD);
}

static bool has_pieces_for_scalars(const selector *s, const stil_type *type, const location *at)
{
    bool has = !is_boxed(type) || num_scalars_of(s, type) == at->num_pieces;
    for (unsigned i = 0; has && is_boxed(type) && i < at->num_pieces; i++) {
        const scalar_place place = scalar_place_at(s->mf->job, type, i);
        has = place.offset == at->piece_size * i && place.class == at->classes[i] &&
              ((place.size >= 4 && place.size <= at->piece_size) || at->own_bytes);
    }
    return has;
}

/* ---- Giving values ---- */

/* The row of M_PASS must be unbroken, so it waits until all else is done. */
typedef struct {
    vreg values[MOST_PASSED];
    uint8_t regs[MOST_PASSED];
    unsigned count;
} passed_values;

static void pass_later(passed_values *list, vreg value, uint8_t reg)
{
    list->values[list->count] = value;
    list->regs[list->count++] = reg;
}

static void pass_now(selector *s, const passed_values *list)
{
    for (unsigned i = 0; i < list->count; i++) {
        value_numbered(s->mf, list->values[i])->hint = list->regs[i];
        emit(s, M_PASS, WORD, 0, list->values[i])->variant = list->regs[i];
    }
}

static vreg extend(selector *s, vreg result, vreg value, unsigned size, bool is_signed)
{
    with_value(emit(s, M_LOAD, size, result, 0), value)->variant =
        is_signed ? SIGNED_TO_32 : ZERO_EXTENDED;
    return result;
}

static void give_word(selector *s, vreg value, const location *at, passed_values *list)
{
    const vreg base = at->num_pieces ? 0 : address_in(s, VALUE_OUTGOING, at->offset);
    if (at->num_pieces)
        pass_later(list, value, at->regs[0]);
    else
        with_memory(s, emit(s, M_STORE, WORD, 0, value), base, 0);
}

static void give_var(selector *s, const node *var, const location *at, passed_values *list)
{
    const stil_type *type = type_of(s->f, var);
    if (!is_boxed(type)) {
        give_word(s, use(s, var), at, list);
    } else if (at->is_reference) {
        const vreg room = room_for(s, type);
        store_var(s, var, room, 0);
        give_word(s, room, at, list);
    } else if (!at->num_pieces) {
        store_var(s, var, address_in(s, VALUE_OUTGOING, at->offset), 0);
    } else if (has_pieces_for_scalars(s, type, at)) {
        for (unsigned i = 0; i < at->num_pieces; i++) {
            const vreg value = use_scalar(s, var, i);
            pass_later(list,
                       at->own_bytes && type->desc
                           ? extend(s, new_value(s, GENERAL), value, at->own_bytes, at->is_signed)
                           : value,
                       at->regs[i]);
        }
    } else {
        const vreg room = room_for(s, type);
        store_var(s, var, room, 0);
        for (unsigned i = 0; i < at->num_pieces; i++) {
            const vreg piece = new_value(s, at->classes[i]);
            with_memory(s, emit(s, M_LOAD, at->piece_size, piece, 0), room,
                        (int32_t)(at->piece_size * i));
            pass_later(list, piece, at->regs[i]);
        }
    }
}

/* ---- Taking values ---- */

/* A value on its way in.  All registers are taken first, and only then made into the var. */
typedef struct {
    const node *var;
    location at;
    vreg pieces[MOST_PASSED_PIECES];
} arrival;

static vreg receive(selector *s, vreg value, uint8_t reg)
{
    emit(s, M_RECEIVE, WORD, value, 0)->variant = reg;
    return value;
}

static bool arrives_ready(const selector *s, const arrival *in)
{
    return !in->at.own_bytes && !in->at.is_reference &&
           has_pieces_for_scalars(s, type_of(s->f, in->var), &in->at);
}

static void take_pieces(selector *s, arrival *in)
{
    const bool is_wanted = s->mf->values_by_ref.at[ref_of(in->var)];
    for (unsigned i = 0; is_wanted && i < in->at.num_pieces; i++) {
        in->pieces[i] =
            arrives_ready(s, in) ? wanted_scalar(s, in->var, i) : new_value(s, in->at.classes[i]);
        if (in->pieces[i])
            receive(s, in->pieces[i], in->at.regs[i]);
    }
}

static void make_var_of_pieces(selector *s, const arrival *in)
{
    if (!s->mf->values_by_ref.at[ref_of(in->var)] || arrives_ready(s, in))
        return;
    if (in->at.own_bytes) {
        extend(s, wanted_scalar(s, in->var, 0), in->pieces[0], in->at.own_bytes, false);
        return;
    }
    const unsigned size = in->at.piece_size;
    const vreg room = in->at.is_reference ? in->pieces[0] : room_for(s, type_of(s->f, in->var));
    for (unsigned i = 0; i < in->at.num_pieces && !in->at.is_reference; i++)
        with_memory(s, emit(s, M_STORE, size, 0, in->pieces[i]), room, (int32_t)(size * i));
    load_var(s, in->var, room, 0);
}

/* ---- The function's own ---- */

static void leave_on_stack(const selector *s, vreg value, uint64_t offset)
{
    if (!value)
        return;
    value_numbered(s->mf, value)->kind = VALUE_ARGUMENT;
    value_numbered(s->mf, value)->bits = offset;
}

void select_parameters(selector *s)
{
    const stil_type *type = s->f->symbol.type;
    arrival in_registers[MOST_PASSED];
    unsigned count = 0;
    positioner p;
    place_result(s, returned_type(type), &p);
    if (s->result_address)
        receive(s, s->result_address, s->processor->result_address);
    positioner again = p;
    bool has_loads = false;
    for (uint32_t i = 0; i < num_c_params(type); i++) {
        const node *param = i < type->num_params ? param_at(s->f, i) : NULL;
        const location at = place_argument(s, &p, param ? type->parts[i] : STIL_PTR);
        const vreg value = param ? s->mf->values_by_ref.at[ref_of(param)]
                                 : s->first_out_param + i - type->num_params;
        if (at.num_pieces && param) {
            in_registers[count] = (arrival){param, .at = at};
            take_pieces(s, &in_registers[count++]);
        } else if (at.num_pieces) {
            receive(s, value, at.regs[0]);
        } else if (param && (is_boxed(type->parts[i]) || param->type == STIL_TYPE_BOOL)) {
            has_loads = true;
        } else {
            leave_on_stack(s, value, at.offset);
        }
    }
    for (unsigned i = 0; i < count; i++)
        make_var_of_pieces(s, &in_registers[i]);
    for (uint32_t i = 0; has_loads && i < type->num_params; i++) {
        const location at = place_argument(s, &again, type->parts[i]);
        if (at.num_pieces || (!is_boxed(type->parts[i]) && type->parts[i] != STIL_BOOL))
            continue;
        const vreg place = address_in(s, VALUE_INCOMING, at.offset),
                   copy = at.is_reference ? new_value(s, GENERAL) : place;
        if (at.is_reference)
            with_memory(s, emit(s, M_LOAD, WORD, copy, 0), place, 0);
        load_var(s, param_at(s->f, i), copy, 0);
    }
}

static void store_default(selector *s, const stil_type *type, vreg base)
{
    void *bytes = heap_alloc(s->mf->heap, type->size);
    if (bytes) {
        write_default(type, bytes);
        store_bytes(s, type, bytes, base);
    }
    heap_free(s->mf->heap, bytes);
}

void select_return(selector *s, const block *b)
{
    const stil_type *type = s->f->symbol.type;
    const uint8_t first_reg = s->processor->result_regs[GENERAL][0];
    passed_values list = {.count = 0};
    for (uint32_t i = 0; has_out_params(type) && i < type->num_results; i++) {
        if (b->node.op == STIL_EXIT_DIE)
            store_default(s, type->parts[type->num_params + i], s->first_out_param + i);
        else
            store_var(s, operand(s->f, &b->node, i), s->first_out_param + i, 0);
    }
    if (type->kind == STIL_TYPE_METHOD) {
        pass_later(&list, new_constant(s, GENERAL, status_of(b)), first_reg);
    } else if (returned_type(type)) {
        const location at = place_result(s, returned_type(type), &(positioner){0});
        if (at.num_pieces) {
            give_var(s, operand(s->f, &b->node, 0), &at, &list);
        } else {
            s->result_address = s->result_address ? s->result_address : new_value(s, GENERAL);
            store_var(s, operand(s->f, &b->node, 0), s->result_address, 0);
            pass_later(&list, s->result_address, first_reg);
        }
    }
    pass_now(s, &list);
    emit(s, M_RETURN, 0, 0, 0);
}

/* ---- Calls ---- */

static instruction *emit_call(selector *s, const passed_values *list, const positioner *p,
                              int32_t callee)
{
    machine_func *mf = s->mf;
    machine_loop *loop = &mf->loops.at[s->block->loop];
    if (p->stack_size > mf->area_sizes[0])
        mf->area_sizes[0] = p->stack_size;
    mf->calls = loop->has_call = true;
    loop->always_calls |= s->block->loop && s->block->arm == mf->blocks.at[loop->head].arm;
    pass_now(s, list);
    instruction *in = emit(s, M_CALL, 0, 0, 0);
    in->immediate = callee;
    return in;
}

/* After the dots, C passes a float as a double. */
static void give_argument(selector *s, const node *var, bool is_after_dots, positioner *p,
                          passed_values *list)
{
    const location at = place_argument(s, p, type_of(s->f, var));
    if (!is_after_dots || var->type != STIL_TYPE_F32) {
        give_var(s, var, &at, list);
        return;
    }
    const vreg narrow = use(s, var), wide = new_value(s, FLOATING);
    with_value(emit(s, M_WIDEN, 4, wide, 0), narrow);
    give_word(s, wide, &at, list);
}

void select_call(selector *s, const node *a)
{
    const stil_func *f = s->f;
    const stil_type *type = callee_type(f, a), *returned = returned_type(type);
    const bool is_indirect = a->kind == NODE_CALL_INDIRECT;
    const size_t num_fixed = is_indirect ? 0 : num_fixed_params(a->spill->symbol);
    passed_values list = {.count = 0};
    positioner p;
    arrival last = {returned ? result(f, a, num_results(a) - 1) : NULL,
                    .at = place_result(s, returned, &p)};
    if (is_indirect) {
        pass_later(&list, use_operand(s, a, 0), s->processor->callee);
        const uint8_t is_null = select_test_for_zero(s, list.values[0]);
        emit_trap_if(s, is_null, STIL_TRAP_BAD_CALL);
    }
    const vreg own_room = returned && !last.at.num_pieces ? room_for(s, returned) : 0;
    if (own_room)
        pass_later(&list, own_room, s->processor->result_address);
    for (uint32_t i = is_indirect; i < num_operands(a); i++)
        give_argument(s, operand(f, a, i), num_fixed && i >= num_fixed, &p, &list);
    const uint32_t num_outs = has_out_params(type) ? type->num_results : 0;
    const vreg first_room = s->mf->values.count;
    for (uint32_t i = 0; i < num_outs; i++)
        room_for(s, type->parts[type->num_params + i]);
    for (uint32_t i = 0; i < num_outs && !heap_exhausted(s->mf->heap); i++) {
        const location at = place_argument(s, &p, STIL_PTR);
        give_word(s, first_room + i, &at, &list);
    }

    /* A function that is called through a pointer may be variadic too. */
    emit_call(s, &list, &p, is_indirect ? -1 : (int32_t)a->spill->symbol->id)->variant =
        num_fixed || is_indirect ? (uint8_t)(1 + p.taken.floats) : 0;
    if (last.at.num_pieces) {
        take_pieces(s, &last);
        make_var_of_pieces(s, &last);
    } else if (own_room) {
        load_var(s, last.var, own_room, 0);
    }
    for (uint32_t i = 0; i < num_outs && !heap_exhausted(s->mf->heap); i++)
        load_var(s, result(f, a, i), first_room + i, 0);
}

void select_library_call(selector *s, const node *a)
{
    passed_values list = {.count = 0};
    positioner p;
    const location at = place_result(s, a->type ? type_of(s->f, a) : NULL, &p);
    for (uint32_t i = 0; i < num_operands(a); i++)
        give_argument(s, operand(s->f, a, i), false, &p, &list);
    emit_call(s, &list, &p, (int32_t)library_symbol(s->mf->job, (stock_id)a->op));
    if (a->type)
        receive(s, result_of(s, a), at.regs[0]);
}
