/* chain.c - takes a module down the chain of its IL, as far as a back end needs. */
#include "il/module/module.h"
#include "il/types/layout.h"
#include "passes/lower/lower.h"
#include "passes/lower/whole_access.h"
#include "passes/stock.h"

#include <stil/lower.h>

/* Takes one step, and releases the module that it has come from unless that is the user's. */
static stil_module *step_down(const stil_module *users, stil_module *m, const stil_il *il,
                              const stil_lowering *lowering, translation_goal goal)
{
    stil_module *made = il ? translate_for(m, il, lowering, goal) : NULL;
    if (m != users)
        stil_module_release(m);
    return made;
}

/* This depends on the IL and not on the module, so that users can foresee signatures. */
static bool meets_goal(const stil_il *il, translation_goal goal)
{
    for (size_t i = il->parent ? il->parent->num_ops : 0; i < il->num_ops; i++)
        if (!goal.has_meaning(il->ops[i]))
            return false;
    return true;
}

stil_module *lower_for_meanings(stil_module *module, translation_goal goal)
{
    translation_goal on_the_way = goal;
    on_the_way.has_meaning = NULL;
    stil_module *m = module;
    for (int step = 0; stil_ok(m) && !meets_goal(m->il, goal); step++) {
        const stil_il *il = m->il, *next = stil_lowering_target(il);
        if (!next || next == il->parent || step == LONGEST_CHAIN)
            return step_down(module, m, il, il->lowering, goal);
        m = step_down(module, m, next, il->lowering, on_the_way);
    }
    return m;
}

static bool has_c_types(const stil_module *m)
{
    for (uint32_t id = STIL_TYPE_DECLARED; id < m->num_types; id++) {
        const stil_type *type = type_by_id(m, id);
        if (type && type->desc && !type->element)
            return true;
    }
    return false;
}

/* An IL whose chain ends elsewhere still reaches `base`, by what its tables say. */
static stil_module *lower_towards(stil_module *module, const stil_il *base, const stil_il *end,
                                  translation_goal goal)
{
    stil_module *m = module;
    for (int step = 0; stil_ok(m) && m->il != base && m->il != end; step++) {
        const stil_il *il = m->il, *next = stil_lowering_target(il);
        const bool has_next = next && step < LONGEST_CHAIN;
        if (has_next && next != base) {
            m = step_down(module, m, next, il->lowering, goal);
            continue;
        }
        const bool keeps_types = !goal.lacks_structs && has_c_types(m);
        return step_down(module, m, keeps_types ? add_whole_access(goal.residue, base, m) : base,
                         has_next ? il->lowering : NULL, goal);
    }
    return m;
}

stil_module *lower_to_base(stil_module *module, const stil_il *base, translation_goal goal)
{
    return lower_towards(module, base, NULL, goal);
}

stil_module *lower_beyond_base(stil_module *module, const stil_il *base, translation_goal goal,
                               const stil_lowering *last,
                               void (*prepare)(const stil_module *original, stil_module *m))
{
    const stil_il *end = last->target();
    stil_module *m = lower_towards(module, base, end, goal);
    if (prepare && m == module)
        m = stil_translate(module, NULL);
    if (prepare && stil_ok(m))
        prepare(module, m);
    if (!stil_ok(m))
        return m;
    const bool was_there = m->il == end;
    m = step_down(module, m, end, last, goal);
    /* That step leaves much behind that nothing uses. */
    if (!was_there && stil_ok(m))
        stil_run_passes(m, (const stil_pass *[]){&dce_pass}, 1, NULL);
    return m;
}
