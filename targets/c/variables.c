/* variables.c - choosing the C variables of a function.
 *
 * The vars that a phi joins get one variable where they can, so that the phi needs no copies.  To
 * keep the C readable, no other vars share, and neither do two that have different names.
 */
#include "targets/c/variables.h"

#include "il/analysis/memory/extents.h"
#include "il/func.h"
#include "passes/ssa/share_variables.h"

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

/* What is `restrict` must hold no other pointer. */
static void set_noalias_params_apart(stil_func *f, variables *v)
{
    for (size_t i = 0; i < stil_num_params(f) && !heap_exhausted(heap_of(f)); i++) {
        const node *param = param_at(f, i);
        uint32_t *index = &v->of_var[ref_of(param)];
        if (!is_noalias(param) || !vec_push(heap_of(f), &v->all, (variable){0}))
            continue;
        vec_top(&v->all) = v->all.at[*index];
        v->all.at[*index].is_param = false;
        *index = v->all.count - 1;
    }
}

bool find_variables(stil_func *f, variables *v)
{
    heap *h = heap_of(f);
    *v = (variables){find_nesting(f, true),
                     .hoisted = heap_zeroed(h, f->next_ref, sizeof *v->hoisted)};
    lives l;
    if (start_lives(&l, h, f) && v->nesting && vec_resize(h, &v->all, 1)) {
        describe_statements(&l, v->nesting);
        v->of_var = share_variables(&l, KEEPING_NAMES_APART);
    }
    if (v->of_var) {
        list_variables(&l, v);
        set_noalias_params_apart(f, v);
    }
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
