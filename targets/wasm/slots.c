/* slots.c - giving a local of WebAssembly to each value that cannot stay on the stack.
 *
 * Values share locals wherever their lives allow.  A local of the IL has one to itself.
 */
#include "il/func.h"
#include "passes/ssa/share_variables.h"
#include "targets/wasm/writer.h"

/* Values of one type of WebAssembly can take over each other's locals. */
static void note_set(lives *l, const node *var)
{
    note_write(l, var, form_of(type_of(l->f, var)));
}

static void describe_block(lives *l, const writer *w, const block *b)
{
    enter_block(l, b);
    for (size_t i = 0; block_number(l, b) == 1 && i < stil_num_params(w->f); i++)
        note_set(l, param_at(w->f, i));
    EACH_NODE (phi, w->f, b->phis)
        if (plan_of(w, phi)->uses)
            note_set(l, phi);
    for (uint32_t i = stmt_plan_of(w, b)->first; i < stmt_plan_of(w, b)->end; i++) {
        const step next = w->steps.at[i];
        next_step(l);
        if (next.kind == STEP_PUSH)
            note_read(l, node_at(w->f, next.node));
        else if (next.kind == STEP_SET || next.kind == STEP_TEE)
            note_set(l, node_at(w->f, next.node));
    }
    next_step(l);
    note_read(l, held_value(w, b));
    EACH_NEEDED_PHI (phi, w, b)
        note_phi_input(l, phi, incoming(w, phi, b));
}

/* Takes the next slot among those for the node's type. */
static uint32_t take_slot(writer *w, uint32_t *next_slots, const node *n)
{
    const unsigned form = form_of(type_of(w->f, n));
    const uint32_t slot = n->kind == NODE_PARAM ? next_slots[0]++ : next_slots[form]++;
    w->slot_forms.at[slot] = (char)form;
    return slot;
}

/* The parameters come first.  Other locals are sorted by type, since a run of one type is declared
 * at once. */
static void number_slots(writer *w, const lives *l, const uint32_t *variables)
{
    uint32_t next_slots[FORM_I32 + 1] = {0}; /* by form; at 0, for parameters */
    uint32_t count = (uint32_t)stil_num_params(w->f), num_variables = count;
    EACH_NODE (local, w->f, w->f->locals)
        next_slots[form_of(type_of(w->f, local))]++;
    for (uint32_t i = 1; i < l->all.count; i++) {
        if (variables[l->all.at[i].var] > num_variables) {
            num_variables++;
            next_slots[l->all.at[i].class]++;
        }
    }
    for (unsigned form = FORM_I32; form >= FORM_EXNREF; form--) {
        count += next_slots[form];
        next_slots[form] = count - next_slots[form];
    }
    index_vec slots = {0}; /* by variable, less one */
    if (!vec_resize(&w->heap, &w->slot_forms, count) ||
        !vec_reserve(&w->heap, &slots, num_variables))
        return;
    EACH_NODE (local, w->f, w->f->locals)
        plan_of(w, local)->slot = take_slot(w, next_slots, local);
    for (uint32_t i = 1; i < l->all.count; i++) {
        const node *var = node_at(w->f, l->all.at[i].var);
        if (variables[ref_of(var)] > slots.count)
            slots.at[slots.count++] = take_slot(w, next_slots, var);
        plan_of(w, var)->slot = slots.at[variables[ref_of(var)] - 1];
    }
    vec_free(&w->heap, &slots);
    if (w->catches)
        vec_push(&w->heap, &w->slot_forms, FORM_EXNREF);
}

void assign_slots(writer *w)
{
    lives l;
    uint32_t *variables = NULL;
    if (start_lives(&l, &w->heap, w->f)) {
        for (uint32_t i = 0; i < w->blocks.count; i++)
            describe_block(&l, w, w->blocks.at[i]);
        variables = share_variables(&l, IGNORING_NAMES);
    }
    if (variables)
        number_slots(w, &l, variables);
    heap_free(&w->heap, variables);
    free_lives(&l);
}
