/* share_storage.c - describes a function to the analysis of lives as code that works on memory. */
#include "passes/ssa/share_storage.h"

#include "il/func.h"
#include "il/tree.h"
#include "il/types/layout.h"
#include "passes/ssa/share_variables.h"

typedef struct {
    lives lives;
    storage_sizer size_of;
    void *user;
} describer;

/* The class is the logarithm of the size, so that a value fills more than half of its place. */
static void write_var(describer *d, const node *var)
{
    const uint32_t size = d->size_of(d->user, var);
    if (size)
        note_write(&d->lives, var, 64 - (uint32_t)__builtin_clzll(2 * (uint64_t)size - 1));
}

/* The operand whose bytes may become those of the result, or NULL. */
static const node *updated_operand(const stil_func *f, const node *a)
{
    const node *first = num_operands(a) && a->type ? operand(f, a, 0) : NULL;
    if (!first || first->type != a->type || !is_boxed(type_of(f, a)))
        return NULL;
    const bool is_in_place =
        a->kind == NODE_COPY ||
        (a->kind == NODE_OP && stil_find_clause(op_of(f, a)->clauses, STIL_CLAUSE_IN_PLACE));
    return is_in_place ? first : NULL;
}

/* Results are written a step before the operands are read, which keeps the two apart. */
static void describe_assign(describer *d, const node *a)
{
    lives *l = &d->lives;
    const node *updated = updated_operand(l->f, a);
    next_step(l);
    note_read(l, updated);
    for (uint32_t i = 0; i < num_results(a); i++)
        write_var(d, result(l->f, a, i));
    note_hint(l, a, updated);
    next_step(l);
    for (uint32_t i = updated ? 1 : 0; i < num_operands(a); i++)
        note_read(l, operand(l->f, a, i));
}

static void describe_block(describer *d, const block *b)
{
    lives *l = &d->lives;
    const stil_func *f = l->f;
    enter_block(l, b);
    if (!b->node.reachable)
        return;
    for (size_t i = 0; block_number(l, b) == 1 && i < stil_num_params(f); i++)
        write_var(d, param_at(f, i));
    EACH_NODE (phi, f, b->phis)
        write_var(d, phi);
    EACH_NODE (a, f, b->node.first)
        describe_assign(d, a);
    next_step(l);
    note_operands(l, &b->node);
    note_operands(l, branch_of(f, b));
    EACH_NODE (phi, f, phis_after(f, b))
        note_phi_input(l, phi, operand(f, phi, b->slot));
}

static bool measure_places(storage_plan *plan, const describer *d)
{
    for (uint32_t i = 1; i < d->lives.all.count; i++) {
        const ref var = d->lives.all.at[i].var;
        const uint32_t place = plan->places[var], size = d->size_of(d->user, node_at(plan->f, var));
        if (place >= plan->sizes.count && !vec_resize(plan->heap, &plan->sizes, (size_t)place + 1))
            return false;
        if (size > plan->sizes.at[place])
            plan->sizes.at[place] = size;
    }
    return vec_resize(plan->heap, &plan->written, plan->sizes.count);
}

bool plan_storage(storage_plan *plan, heap *h, const stil_func *f, storage_sizer size_of,
                  void *user)
{
    *plan = (storage_plan){.f = f, .heap = h};
    describer d = {.size_of = size_of, .user = user};
    if (start_lives(&d.lives, h, f))
        EACH_BLOCK (b, f)
            describe_block(&d, b);
    plan->places = heap_exhausted(h) ? NULL : share_variables(&d.lives, IGNORING_NAMES);
    const bool ok = plan->places && measure_places(plan, &d);
    free_lives(&d.lives);
    return ok;
}

void free_storage_plan(storage_plan *plan)
{
    heap_free(plan->heap, plan->places);
    vec_free(plan->heap, &plan->sizes);
    vec_free(plan->heap, &plan->written);
    vec_free(plan->heap, &plan->copies);
    plan->places = NULL;
}

void list_phi_copies(storage_plan *plan, const block *from)
{
    const stil_func *f = plan->f;
    plan->copies.count = 0;
    EACH_NODE (phi, f, phis_after(f, from)) {
        const node *input = operand(f, phi, from->slot);
        const uint32_t to = plan->places[ref_of(phi)], source = plan->places[ref_of(input)];
        if (!to || to == source)
            continue;
        vec_push(plan->heap, &plan->copies,
                 (phi_copy){phi, input, plan->written.at[source] == ref_of(from)});
        plan->written.at[to] = ref_of(from);
    }
}
