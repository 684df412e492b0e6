/* storage.c - keeping the values of stored types in stack slots, while they still act as values.
 *
 * The part of a stored value is a pointer to bytes that stay as they are while the value is live.
 * Each var has a *home*, in a slot that it shares with vars that are not live at the same time.  An
 * expansion may yield a pointer to anywhere, and the bytes are then copied home.  A literal lies in
 * a data object, and a parameter where the caller has it.  For each stored result, the caller
 * passes one more pointer after the parameters.
 */
#include "passes/lower/storage.h"

#include "builders/builder.h"
#include "il/handle.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "passes/lower/lowerer.h"
#include "passes/lower/named.h"

/* ---- Homes ---- */

static uint32_t stored_size_of(lowerer *l, const node *var)
{
    return parts_of(l, type_of(l->f, var)).stored_size;
}

static uint32_t home_size(void *l, const node *var)
{
    return def_of(((lowerer *)l)->f, var) ? stored_size_of(l, var) : 0;
}

void begin_storage(lowerer *l)
{
    free_storage_plan(&l->plan);
    l->slots.count = 0;
    if (!l->unrolling || !plan_storage(&l->plan, l->heap, l->f, home_size, l))
        return;
    for (uint32_t place = 1; place < l->plan.sizes.count; place++)
        vec_push(l->heap, &l->slots, new_slot(l, l->plan.sizes.at[place]));
}

stil_var *home_of(lowerer *l, const node *var, size_t index)
{
    const type_parts parts = parts_of(l, type_of(l->f, var));
    if (!is_going(l))
        return NULL;
    return offset_by(l, l->slots.at[l->plan.places[ref_of(var)] - 1], parts.stored[index].offset);
}

/* Whether the only use of a var comes before anything can write over its bytes, wherever they lie.
 * That spares the copy of a row, or of a whole global, from which one element is read.  The results
 * of that use must be so much smaller that they cannot have been given the same slot. */
static bool is_used_at_once(lowerer *l, const node *var)
{
    const type_parts parts = parts_of(l, type_of(l->f, var));
    if (var->uses != 1 || !is_assign(var) || parts.kind != PARTS_STORED)
        return false;
    EACH_NODE (a, l->f, var->next) {
        uint64_t written = 0;
        for (uint32_t i = 0; i < num_results(a); i++)
            written += stored_size_of(l, result(l->f, a, i));
        if (traits_of(l->f, a) & STIL_WRITES)
            return false;
        if (reads_var(l->f, a, var))
            return 2 * written <= parts.stored_size;
        if (written)
            return false;
    }
    return false;
}

void bring_home(lowerer *l, const node *var, stil_var **made)
{
    const type_parts parts = parts_of(l, type_of(l->f, var));
    if (!parts.stored_size || is_used_at_once(l, var))
        return;
    for (size_t i = 0; i < parts.types.count; i++) {
        if (!stored_size_at(parts, i))
            continue;
        stil_var *home = home_of(l, var, i);
        copy_bytes(l, home, made[i], stored_size_at(parts, i));
        made[i] = home;
    }
}

/* ---- Phis ---- */

/* Copies the stored parts of a phi's input, from `saved` if that is given, to where `to` points. */
static void copy_input(lowerer *l, phi_copy copy, stil_var *to, stil_var *saved)
{
    const type_parts parts = parts_of(l, type_of(l->f, copy.phi));
    l->inputs.count = 0;
    add_parts(l, copy.input, &l->inputs);
    for (size_t i = 0; i < parts.types.count && is_going(l); i++) {
        const stored_part part = parts.stored[i];
        if (part.size)
            copy_bytes(l, offset_by(l, to, part.offset),
                       saved ? offset_by(l, saved, part.offset) : l->inputs.at[i], part.size);
    }
}

static void make_phi_copies(lowerer *l)
{
    const storage_plan *plan = &l->plan;
    l->yields.count = 0;
    for (uint32_t i = 0; i < plan->copies.count; i++) {
        const phi_copy copy = plan->copies.at[i];
        stil_var *saved = copy.is_clobbered ? new_slot(l, stored_size_of(l, copy.phi)) : NULL;
        if (vec_push(l->heap, &l->yields, saved) && saved)
            copy_input(l, copy, saved, NULL);
    }
    for (uint32_t i = 0; i < plan->copies.count && is_going(l); i++) {
        const phi_copy copy = plan->copies.at[i];
        copy_input(l, copy, l->slots.at[plan->places[ref_of(copy.phi)] - 1], l->yields.at[i]);
    }
}

void copy_to_stored_phis(lowerer *l, const block *from)
{
    if (l->slots.count == 0)
        return;
    list_phi_copies(&l->plan, from);
    /* The jump of a block that tests a loop's condition is taken only if that is false. */
    const node *loop = falls_through(from) && l->plan.copies.count ? branch_of(l->f, from) : NULL;
    const bool is_guarded = loop && loop->arity;
    if (is_guarded) {
        stil_if(l->b, lower_cond(l, loop));
        stil_else(l->b);
    }
    make_phi_copies(l);
    if (is_guarded)
        stil_end(l->b);
}

/* ---- For expanders ---- */

static lowerer *lowerer_of(stil_expansion *x)
{
    return ((expansion *)x)->l;
}

static bool is_stored(lowerer *l, const node *var)
{
    return parts_of(l, type_of(l->f, var)).kind == PARTS_STORED;
}

bool has_stored_values(stil_expansion *x)
{
    lowerer *l = lowerer_of(x);
    const node *a = assign_node(x->assign);
    bool found = a->type && is_stored(l, a);
    for (uint32_t i = 0; i < num_operands(a); i++)
        found |= is_stored(l, operand(l->f, a, i));
    return found;
}

stil_var *address_of_item(stil_expansion *x, stil_var *address, stil_var *index, size_t stride)
{
    lowerer *l = lowerer_of(x);
    if (stil_is_literal(index))
        return offset_by(l, address, (size_t)stil_literal_value(index).i64 * stride);
    return EMIT(x, "add_ptr", NULL, address,
                EMIT(x, "mul_i64", NULL, index, stil_i64(l->b, (int64_t)stride)));
}

void store_operand(stil_expansion *x, size_t index, stil_var *address)
{
    lowerer *l = lowerer_of(x);
    const node *var = operand(l->f, assign_node(x->assign), index);
    var_vec parts = {0};
    add_parts(l, var, &parts);
    if (is_stored(l, var) && parts.count)
        copy_bytes(l, address, parts.at[0], type_of(l->f, var)->size);
    else
        store_elements(l, address, parts.at, parts.count);
    vec_free(l->heap, &parts);
}

stil_var *operand_address(stil_expansion *x, size_t index)
{
    lowerer *l = lowerer_of(x);
    const stil_var *var = stil_operand(x->assign, index);
    if (is_stored(l, var_node(var)))
        return stil_part(x, var, 0);
    stil_var *slot = new_slot(l, stil_type_of(var)->size);
    store_operand(x, index, slot);
    return slot;
}

stil_var *result_address(stil_expansion *x)
{
    lowerer *l = lowerer_of(x);
    const node *a = assign_node(x->assign);
    return is_stored(l, a) ? home_of(l, a, 0) : new_slot(l, type_of(l->f, a)->size);
}

void yield_from(stil_expansion *x, stil_var *address)
{
    lowerer *l = lowerer_of(x);
    const node *a = assign_node(x->assign);
    const stil_types parts = parts_of(l, type_of(l->f, a)).types;
    for (size_t i = 0; i < parts.count; i++)
        stil_yield(x, is_stored(l, a) ? address : load_element(l, parts.items[i], address, i));
}
