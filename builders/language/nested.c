/* nested.c - beginning and finishing nested functions, and calling closures. */
#include <stdio.h>

#include "builders/language/closure_ops.h"
#include "builders/language/names.h"
#include "builders/ssa/promote.h"
#include "builders/ssa/redundant_phis.h"
#include "il/checks.h"
#include "il/module/symbol.h"

const stil_type *stil_closure_type(stil_module *module, const stil_type *signature)
{
    if (!module || !check_type(blame_module(module), signature) ||
        !need_closures(blame_module(module), &(closure_ops){0}))
        return NULL;
    return stil_declared_type(module, "closure.closure", &(stil_type_arg){.type = signature}, 1);
}

static stil_func *new_nested_func(stil_module *m, const char *name, const stil_type *type)
{
    if (name && *name && !stil_find_symbol(m, name))
        return stil_new_func(m, name, type);
    /* A number that few others have tried keeps the search for a free name short. */
    char number[16];
    pthread_mutex_lock(&m->lock);
    snprintf(number, sizeof number, "%u", (unsigned)m->num_symbols);
    pthread_mutex_unlock(&m->lock);
    return stil_new_func(m, unused_symbol_name(m, name && *name ? name : "closure", number), type);
}

static stil_builder *build_nested(stil_builder *outer, const char *name, const stil_type *signature,
                                  unsigned flags, stil_builder *(*build)(stil_func *, unsigned))
{
    const unit *around = unit_of(outer);
    if (!around || !need_closures(blame_func(outer->f), &(closure_ops){0}))
        return NULL;
    stil_module *m = outer->f->symbol.module;
    const stil_type *closure = stil_closure_type(m, signature);
    stil_func *f = closure ? new_nested_func(m, name, code_type(m, closure)) : NULL;
    stil_builder *b = f ? build(f, flags) : NULL;
    if (!b)
        return NULL;
    stil_set_position(f, outer->position);
    stil_set_name(stil_param(f, 0), "self");
    stil_at(b, outer->position);
    return open_unit(around->family, b) ? b : NULL;
}

stil_builder *stil_build_nested(stil_builder *outer, const char *name, const stil_type *signature,
                                unsigned flags)
{
    return build_nested(outer, name, signature, flags, stil_build);
}

stil_builder *stil_build_nested_gotos(stil_builder *outer, const char *name,
                                      const stil_type *signature, unsigned flags)
{
    return build_nested(outer, name, signature, flags, stil_build_gotos);
}

/* ---- Finishing ---- */

static void finish_unit(unit *u)
{
    stil_builder *b = u->builder;
    close_unit(u);
    finish_body(b);
    u->held = *b;
    reset_builder(b, b->f, 0);
}

/* Returns whether all its functions are free of diagnostics. */
static bool finish_family(family *fam)
{
    bool is_sound = true;
    if (!heap_exhausted(fam->heap))
        settle_skips(fam);
    if (!heap_exhausted(fam->heap))
        settle_captures(fam);
    for (uint32_t i = 0; i < fam->all.count; i++) {
        unit *u = fam->all.at[i];
        stil_builder *b = u->builder;
        *b = u->held;
        if (!(b->flags & STIL_KEEP_LOCALS) && !heap_exhausted(fam->heap)) {
            promote_locals(b->f, 0);
            remove_all_redundant_phis(b->f);
        }
        retire_builder(b);
        is_sound &= !b->f->diagnostics.count;
        vec_free(fam->heap, &u->views);
        vec_free(fam->heap, &u->creations);
    }
    map_free(fam->heap, &fam->names);
    vec_free(fam->heap, &fam->visible);
    vec_free(fam->heap, &fam->hoisted);
    vec_free(fam->heap, &fam->blocks);
    vec_free(fam->heap, &fam->open);
    vec_free(fam->heap, &fam->all);
    return is_sound;
}

bool finish_with_names(stil_builder *b)
{
    unit *u = b->language->unit;
    unit_of(b); /* reports a nested function that is still open */
    while (u->family->open.count > u->depth)
        finish_unit(vec_top(&u->family->open));
    return u->outer || finish_family(u->family);
}

stil_var *stil_finish_nested(stil_builder *nested)
{
    unit *u = unit_of(nested);
    if (!u)
        return NULL;
    if (!u->outer)
        return report(blame_func(nested->f), "@%s is not a nested function", stil_name(nested->f));
    stil_finish(nested);
    closure_ops ops;
    find_closure_ops(nested->f->symbol.module, &ops);
    u->closure = assign_node(
        stil_emit(u->outer->builder, ops.make_closure, &(stil_attr){.symbol = nested->f}, NULL, 0));
    for (uint32_t i = 0; i < u->views.count; i++) {
        stil_binding *binding = u->views.at[i]->binding;
        if (binding->owner == u->outer && !binding->is_defined) {
            binding->changes |= binding->sooner != NULL;
            binding->sooner = u;
        }
    }
    return (stil_var *)u->closure;
}

/* ---- Calling ---- */

/* The call's own check would count the closure among the arguments. */
static bool check_call(stil_builder *b, const closure_ops *ops, const stil_var *closure,
                       stil_var *const *args, size_t count)
{
    blame where = blame_func(b->f);
    if (!check_var(b->f, closure, "the closure"))
        return false;
    const stil_type *type = stil_type_of(closure);
    if (type->kind != ops->closure)
        return report(where, "expected a closure to call, found %s", type->name);
    const stil_type *signature = type->args[0].type;
    if (count != signature->num_params || (count && !args))
        return report(where, "the closure expects %u argument%s, found %zu", signature->num_params,
                      signature->num_params == 1 ? "" : "s", args ? count : 0);
    for (size_t i = 0; i < count; i++) {
        if (!check_var(b->f, args[i], "an argument"))
            return false;
        if (stil_type_of(args[i]) != signature->parts[i])
            return report(where, "argument %zu of the closure: expected %s, found %s", i + 1,
                          signature->parts[i]->name, stil_type_of(args[i])->name);
    }
    return true;
}

stil_assign *stil_call_closure(stil_builder *b, stil_var *closure, stil_var *const *args,
                               size_t count)
{
    closure_ops ops;
    if (!is_ready(b, BUILDER_ANY) || !need_closures(blame_func(b->f), &ops) ||
        !check_call(b, &ops, closure, args, count))
        return NULL;
    stil_var *first[] = {stil_result(stil_emit(b, ops.closure_code, NULL, &closure, 1), 0),
                         closure};
    return stil_emit_rhs(
        b, &(stil_rhs){STIL_RHS_CALL_INDIRECT, .operands = first, .num_operands = 2}, args, count);
}
