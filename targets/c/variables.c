/* variables.c - choosing the C variables of a function.
 *
 * The vars that a phi joins get one variable where they can, so that the phi needs no copies.  To
 * keep the C readable, no other vars share, and neither do two that have different names.
 */
#include "targets/c/variables.h"

#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/ssa/share_variables.h"

/* A var that nests is computed where it is used, so its own operands are read there.
 * NOLINTNEXTLINE(misc-no-recursion): expressions are small */
static void read_expressions(lives *l, const nesting *nest, const node *user)
{
    note_operands(l, user);
    for (uint32_t i = 0; user && i < num_operands(user); i++)
        if (nest[ref_of(operand(l->f, user, i))].nests)
            read_expressions(l, nest, operand(l->f, user, i));
}

/* Each statement of C is a step. */
static void describe_block(lives *l, const nesting *nest, const block *b)
{
    const stil_func *f = l->f;
    enter_block(l, b);
    for (size_t i = 0; block_number(l, b) == 1 && i < stil_num_params(f); i++)
        note_write(l, param_at(f, i), NEVER_REUSED);
    EACH_NODE (phi, f, b->phis)
        note_write(l, phi, NEVER_REUSED);
    EACH_NODE (a, f, b->node.first) {
        if (nest[ref_of(a)].nests)
            continue;
        next_step(l);
        read_expressions(l, nest, a);
        for (uint32_t i = 0; i < num_results(a); i++)
            if (result(f, a, i)->uses || num_results(a) > 1)
                note_write(l, result(f, a, i), NEVER_REUSED);
    }
    next_step(l);
    read_expressions(l, nest, &b->node);
    read_expressions(l, nest, branch_of(f, b));
    EACH_NODE (phi, f, phis_after(f, b)) {
        const node *input = operand(f, phi, b->slot);
        read_expressions(l, nest, nest[ref_of(input)].nests ? input : NULL);
        note_phi_input(l, phi, input);
    }
}

/* A variable takes its type from its first var, and its name from the first that has one. */
static void list_variables(const lives *l, variables *v)
{
    for (uint32_t i = 1; i < l->all.count; i++) {
        const node *var = node_at(l->f, l->all.at[i].var);
        const uint32_t index = v->of_var[ref_of(var)];
        const variable fresh = {.type = type_of(l->f, var), .is_param = var->kind == NODE_PARAM};
        if (index == v->all.count && !vec_push(l->heap, &v->all, fresh))
            return;
        if (!v->all.at[index].wish)
            v->all.at[index].wish = name_of(var);
    }
}

bool find_variables(stil_func *f, variables *v)
{
    heap *h = heap_of(f);
    *v = (variables){find_nesting(f, true),
                     .hoisted = heap_zeroed(h, f->next_ref, sizeof *v->hoisted)};
    lives l;
    if (start_lives(&l, h, f) && v->nesting && vec_resize(h, &v->all, 1)) {
        EACH_BLOCK (b, f)
            describe_block(&l, v->nesting, b);
        v->of_var = share_variables(&l, KEEPING_NAMES_APART);
    }
    if (v->of_var)
        list_variables(&l, v);
    free_lives(&l);
    return !heap_exhausted(h) && place_declarations(f, v);
}

void free_variables(heap *h, variables *v)
{
    heap_free(h, v->nesting);
    heap_free(h, v->of_var);
    heap_free(h, v->hoisted);
    vec_free(h, &v->all);
}
