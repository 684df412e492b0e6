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

/* ---- Early writes ---- */

enum { MOST_EARLY_WRITES = 8 }; /* for one jump */

/* The number of one that can serve a jump from the block, or 0. */
static uint32_t find_early_write(const lives *l, const writer *w, const node *phi, const block *b)
{
    const uint32_t number = plan_of(w, phi)->early;
    const early_write *early = number ? &w->earlies.at[number - 1] : NULL;
    return early && early->literal == incoming(w, phi, b) &&
                   (early->last == b || !block_number(l, early->last))
               ? number
               : 0;
}

static void plan_early_writes(lives *l, writer *w, const block *b, const node *arm)
{
    const block *only = first_block(w->f, arm);
    if (only->node.next || only->node.first || !only->node.reachable)
        return;
    const uint32_t most = w->earlies.count + MOST_EARLY_WRITES;
    EACH_NEEDED_PHI (phi, w, only) {
        const node *var = incoming(w, phi, only);
        if (var->kind != NODE_LITERAL || w->earlies.count == most ||
            find_early_write(l, w, phi, only))
            continue;
        const early_write early = {phi, var, last_block(w->f, parent_of(w->f, &b->node)),
                                   .life = note_extra_write(l, form_of(type_of(w->f, phi)))};
        if (vec_push(&w->heap, &w->earlies, early))
            plan_of(w, phi)->early = w->earlies.count;
    }
}

static void describe_jump(lives *l, writer *w, const block *b)
{
    stmt_plan *plan = stmt_plan_of(w, b);
    plan->first_spared = w->spared.count;
    EACH_NEEDED_PHI (phi, w, b) {
        const uint32_t early = find_early_write(l, w, phi, b);
        if (early && w->spared.count - plan->first_spared < MOST_EARLY_WRITES &&
            vec_push(&w->heap, &w->spared, early - 1))
            note_extra_input(l, w->earlies.at[early - 1].life);
        else
            note_phi_input(l, phi, incoming(w, phi, b));
    }
    plan->end_spared = w->spared.count;
}

/* ---- Lives and slots ---- */

static void describe_block(lives *l, writer *w, const block *b)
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
    const node *test = test_of(w, b);
    stmt_plan_of(w, b)->first_early = w->earlies.count;
    EACH_NODE (arm, w->f, test && test->kind == NODE_IF ? test->first : 0)
        plan_early_writes(l, w, b, arm);
    stmt_plan_of(w, b)->end_early = w->earlies.count;
    describe_jump(l, w, b);
}

/* Takes the next slot among those for a type. */
static uint32_t take_slot(writer *w, uint32_t *next_slots, unsigned form, bool is_param)
{
    const uint32_t slot = next_slots[is_param ? 0 : form]++;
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
        plan_of(w, local)->slot = take_slot(w, next_slots, form_of(type_of(w->f, local)), false);
    for (uint32_t i = 1; i < l->all.count; i++) {
        const life *own = &l->all.at[i];
        if (variables[own->var] > slots.count)
            slots.at[slots.count++] =
                take_slot(w, next_slots, own->class, i <= stil_num_params(w->f));
        if (own->var < w->values.count)
            w->values.at[own->var].slot = slots.at[variables[own->var] - 1];
    }
    for (uint32_t i = 0; i < w->earlies.count; i++) {
        early_write *early = &w->earlies.at[i];
        early->is_made = variables[early->life] == variables[ref_of(early->phi)];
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
        /* These come last, since they save less than the others. */
        for (uint32_t i = 0; i < w->earlies.count; i++)
            vec_push(&w->heap, &l.hints,
                     (phi_hint){ref_of(w->earlies.at[i].phi), w->earlies.at[i].life});
        variables = share_variables(&l, IGNORING_NAMES);
    }
    if (variables)
        number_slots(w, &l, variables);
    heap_free(&w->heap, variables);
    free_lives(&l);
}
