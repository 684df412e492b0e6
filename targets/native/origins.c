/* origins.c - works out afterwards what selection made of each var, so that selection itself
 * records nothing. */
#include "targets/native/origins.h"

#include "targets/native/processor.h"

typedef struct {
    history *h;
    const machine_func *mf;
    uint32_t number;
} linker;

static void link_to(const linker *l, const node *from, uint32_t id, bool replaces)
{
    add_link(l->h, (history_link){key_of(l->h, from), {l->number, id}, .replaces = replaces});
}

/* The first machine value of a var, unless that is a constant or an address, which has no name. */
static vreg named_value(const machine_func *mf, const node *var)
{
    const vreg v = mf->values_by_ref.at[ref_of(var)];
    return v && value_numbered(mf, v)->kind <= VALUE_ARGUMENT ? v : 0;
}

static void link_var(const linker *l, const node *var)
{
    const machine_func *mf = l->mf;
    const stil_type *type = type_of(mf->f, var);
    const uint32_t count = is_boxed(type) ? mf->job->shapes[type->id].num_scalars : 1;
    for (uint32_t i = 0; i < count; i++)
        link_to(l, var, named_value(mf, var) + i, true);
}

/* An operand that has no value of its own has been taken into its user's instructions.  Patterns
 * are shallow. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void link_taken_in(const linker *l, const node *user, uint32_t id, unsigned depth)
{
    enum { DEEPEST = 5, MOST_OPERANDS = 3 };
    for (uint32_t i = 0; i < num_operands(user); i++) {
        const node *var = operand(l->mf->f, user, i);
        if (!var || !is_assign(var) || named_value(l->mf, var))
            continue;
        link_to(l, var, id, false);
        if (depth < DEEPEST && num_operands(var) <= MOST_OPERANDS)
            link_taken_in(l, var, id, depth + 1);
    }
}

static void link_instruction(const linker *l, const instruction *in, bool is_first)
{
    const machine_func *mf = l->mf;
    const node *origin = node_or_null(mf->f, in->origin);
    if (!origin)
        return;
    const history_value *made = value_at_key(l->h, (value_key){l->number, in->values[RESULT]});
    if (in->values[RESULT] && made && !made->has_origin)
        link_to(l, origin, in->values[RESULT], false);
    if (is_first && is_assign(origin) && !named_value(mf, origin))
        link_to(l, origin, id_of_instruction(mf, in), false);
    if (is_first)
        link_taken_in(l, origin, id_of_instruction(mf, in), 1);
}

uint32_t link_machine_values(history *h, const machine_func *mf)
{
    const linker l = {h, mf, add_history_func(h, mf->f->symbol.notes.name)};
    for (ref r = 1; r < mf->values_by_ref.count; r++)
        if (mf->values_by_ref.at[r] && named_value(mf, node_at(mf->f, r)))
            link_var(&l, node_at(mf->f, r));
    for (uint32_t i = 1; i < mf->code.count; i++)
        link_instruction(&l, &mf->code.at[i], mf->code.at[i].origin != mf->code.at[i - 1].origin);
    return l.number;
}
