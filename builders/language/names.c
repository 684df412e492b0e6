/* names.c - binding names, looking them up, and using them. */
#include "builders/language/names.h"

#include <string.h>

#include "builders/gotos/graph.h"
#include "builders/language/closure_ops.h"
#include "il/checks.h"
#include "il/edit/locals.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/descriptors.h"

/* ---- Blocks of names, and functions ---- */

static void open_block(family *fam)
{
    vec_push(fam->heap, &fam->blocks, (name_block){fam->visible.count, ++fam->serial});
}

static void hide(family *fam, stil_binding *binding)
{
    map_find(&fam->names, span_of(binding->name))->pointer = binding->shadowed;
    binding->view = NULL;
}

static void close_block(family *fam)
{
    for (uint32_t first = vec_pop(&fam->blocks).first; fam->visible.count > first;)
        hide(fam, vec_pop(&fam->visible));
}

unit *open_unit(family *fam, stil_builder *b)
{
    unit *u =
        language_of(b, BUILDER_STRUCTURED | BUILDER_GOTOS) ? func_alloc(b->f, sizeof *u) : NULL;
    if (!u)
        return NULL;
    *u = (unit){fam,
                fam->open.count ? vec_top(&fam->open) : NULL,
                b,
                fam->open.count,
                fam->blocks.count,
                .first_hoisted = fam->hoisted.count,
                .has_gotos = b->kind == BUILDER_GOTOS};
    open_block(fam);
    if (!vec_push(fam->heap, &fam->all, u) || !vec_push(fam->heap, &fam->open, u))
        return NULL;
    b->finish_nested = finish_with_names;
    return b->language->unit = u;
}

void close_unit(unit *u)
{
    family *fam = u->family;
    if (fam->blocks.count > u->first_block + 1)
        report(blame_func(u->builder->f), "a block of names is still open when @%s is finished",
               stil_name(u->builder->f));
    while (fam->blocks.count > u->first_block)
        close_block(fam);
    while (fam->hoisted.count > u->first_hoisted)
        hide(fam, vec_pop(&fam->hoisted));
    for (uint32_t i = 0; i < u->views.count; i++)
        u->views.at[i]->binding->view = u->views.at[i]->outer;
    fam->open.count--;
}

unit *unit_of(stil_builder *b)
{
    const language *l = language_of(b, BUILDER_STRUCTURED | BUILDER_GOTOS);
    if (l && !l->unit) {
        family *fam = func_alloc(b->f, sizeof *fam);
        if (fam)
            *fam = (family){.heap = heap_of(b->f)};
        return fam ? open_unit(fam, b) : NULL;
    }
    const unit *innermost = l ? vec_top(&l->unit->family->open) : NULL;
    if (l && innermost != l->unit)
        return report(blame_func(b->f), "the nested function @%s must be finished first",
                      stil_name(innermost->builder->f));
    return l ? l->unit : NULL;
}

void stil_open_names(stil_builder *b)
{
    const unit *u = unit_of(b);
    if (u)
        open_block(u->family);
}

void stil_close_names(stil_builder *b)
{
    const unit *u = unit_of(b);
    if (u && u->family->blocks.count > u->first_block + 1)
        close_block(u->family);
    else if (u)
        report(blame_func(b->f), "'close_names' has nothing open to close");
}

/* ---- Views ---- */

block *entry_of(const stil_builder *b)
{
    return b->kind == BUILDER_GOTOS ? code_of(b->graph, ENTRY)
                                    : first_block(b->f, node_at(b->f, b->f->body));
}

/* It is lenient, so no builder asks whether a write reaches its reads. */
static node *local_for(const view *v, const stil_type *type)
{
    node *local = type ? new_local(v->unit->builder->f, type) : NULL;
    if (local) {
        local->is_lenient = true;
        set_name(local, v->binding->name);
        set_position(local, v->binding->position);
    }
    return local;
}

node *cell_local(view *v)
{
    if (!v->cell)
        v->cell = local_for(v, cell_type(v->unit->builder->f->symbol.module, v->binding->type));
    return v->cell;
}

static view *add_view(unit *u, stil_binding *binding)
{
    view *v = func_alloc(u->builder->f, sizeof *v);
    if (!v)
        return NULL;
    *v = (view){binding, u, .outer = binding->view};
    v->local = local_for(v, binding->type);
    return v->local && vec_push(u->family->heap, &u->views, v) ? binding->view = v : NULL;
}

/* The unit's view of a binding that is in sight, which captures it if need be. */
static view *view_of(unit *u, stil_binding *binding)
{
    blame where = blame_func(u->builder->f);
    if (!binding)
        return report_poison(where, "the binding");
    if (binding->owner->family != u->family || !binding->view)
        return report(where, "'%s' is not in scope here", binding->name);
    binding->is_captured |= binding->owner != u;
    while (binding->view->unit != u)
        if (!add_view(u->family->open.at[binding->view->unit->depth + 1], binding))
            return NULL;
    return binding->view;
}

/* ---- Binding ---- */

static void *complain(stil_builder *b, const stil_binding *binding, const char *fault)
{
    report(blame_func(b->f), "'%s' %s", binding->name, fault);
    stil_note(b->f, binding->position, "it is declared here");
    return NULL;
}

/* Among gotos, any block may be part of a loop. */
static const void *current_run(const stil_builder *b)
{
    return b->kind == BUILDER_GOTOS ? (const void *)b->current : stil_current_loop(b);
}

static node *placed(const stil_builder *b, node *a)
{
    if (a && is_known(b->position))
        set_position(a, b->position);
    return a;
}

/* Begins a variable before `anchor`, or else at the end of the block. */
static node *create(const view *v, block *where, node *anchor, node *value)
{
    unit *u = v->unit;
    node *write = placed(u->builder, add_set(u->builder->f, where, anchor, v->local, value));
    return write && vec_push(u->family->heap, &u->creations, ref_of(write)) ? write : NULL;
}

stil_binding *stil_lookup(stil_builder *b, const char *name)
{
    const unit *u = unit_of(b);
    const map_entry *entry = u && name ? map_find(&u->family->names, span_of(name)) : NULL;
    return entry ? entry->pointer : NULL;
}

static bool check_binding(stil_builder *b, const char *name, const stil_type *type,
                          stil_binding_kind kind)
{
    blame where = blame_func(b->f);
    if (!name)
        return report(where, "a binding needs a name");
    if ((unsigned)kind > STIL_HOISTED)
        return report(where, "%d is not a kind of binding", (int)kind);
    if (!check_type(where, type))
        return false;
    if (kind == STIL_HOISTED && !type->has_default)
        return report(where, "'%s' cannot be hoisted, since %s has no default value", name,
                      type->name);
    return true;
}

stil_binding *stil_bind(stil_builder *b, const char *name, const stil_type *type,
                        stil_binding_kind kind)
{
    unit *u = unit_of(b);
    if (!u || !check_binding(b, name, type, kind))
        return NULL;
    family *fam = u->family;
    bool is_hoisted = kind == STIL_HOISTED;
    stil_binding *old = stil_lookup(b, name);
    if (old && old->owner == u && (is_hoisted || old->serial > vec_top(&fam->blocks).serial)) {
        if (!is_hoisted || old->kind != STIL_HOISTED || old->type != type)
            return complain(b, old, "is declared twice");
        old->serial = ++fam->serial;
        return old;
    }

    stil_binding *made = func_alloc(b->f, sizeof *made);
    const char *own = made ? func_copy(b->f, name, strlen(name)) : NULL;
    map_entry *entry = own ? map_insert(fam->heap, &fam->names, span_of(own)) : NULL;
    if (!entry)
        return NULL;
    *made = (stil_binding){own, type, kind, b->position, u, old, .serial = ++fam->serial};
    made->holds_cell =
        type->desc && stock_il_of(type->desc->clauses) && strcmp(type->desc->name, "cell") == 0;
    made->run = !is_hoisted ? current_run(b) : b->kind == BUILDER_GOTOS ? entry_of(b) : NULL;
    if (!add_view(u, made) || !(is_hoisted ? vec_push(fam->heap, &fam->hoisted, made)
                                           : vec_push(fam->heap, &fam->visible, made)))
        return NULL;
    node *initial = default_literal(b->f, type);
    if (is_hoisted)
        create(made->view, entry_of(b), node_or_null(b->f, entry_of(b)->node.first), initial);
    else
        made->creation = create(made->view, b->current, NULL, initial);
    return entry->pointer = made;
}

const stil_type *stil_binding_type(const stil_binding *binding)
{
    return binding ? binding->type : NULL;
}

/* ---- Types with no default ---- */

/* Gives a binding its `has_value`, which begins false where the binding itself begins. */
static void watch(stil_binding *binding)
{
    unit *owner = binding->owner;
    stil_func *f = owner->builder->f;
    if (binding->type->has_default || binding->has_value || !binding->creation)
        return;
    stil_binding *flag = func_alloc(f, sizeof *flag);
    if (!flag)
        return;
    *flag = (stil_binding){"has_value", STIL_BOOL,          STIL_LET,       binding->position,
                           owner,       .is_defined = true, .changes = true};
    if (add_view(owner, flag) && create(flag->view, block_at(f, binding->creation->parent),
                                        binding->creation, default_literal(f, STIL_BOOL)))
        binding->has_value = flag;
}

/* There is no value that such a variable could hold in the meantime, so a use that comes too soon
 * traps. */
static void require_value(stil_builder *b, const stil_binding *binding)
{
    const view *flag = binding->has_value ? view_of(b->language->unit, binding->has_value) : NULL;
    if (!flag)
        return;
    stil_var *has_value = (stil_var *)placed(b, add_get(b->f, b->current, NULL, flag->local));
    if (b->kind == BUILDER_GOTOS) {
        stil_label *fine = stil_new_label(b, NULL), *too_soon = stil_new_label(b, NULL);
        stil_branch(b, has_value, fine, too_soon);
        stil_place(b, too_soon);
        stil_trap(b, STIL_TRAP_BAD_ACCESS);
        stil_place(b, fine);
    } else {
        stil_if(b, has_value);
        stil_else(b);
        stil_trap(b, STIL_TRAP_BAD_ACCESS);
        stil_end(b);
    }
}

static void note_value(stil_builder *b, const stil_binding *binding)
{
    const view *flag = binding->has_value ? view_of(b->language->unit, binding->has_value) : NULL;
    if (flag)
        placed(b, add_set(b->f, b->current, NULL, flag->local, (node *)stil_bool(b, true)));
}

/* ---- Using ---- */

static node *checked_value(stil_builder *b, const stil_binding *binding, const stil_var *value)
{
    node *var = check_var(b->f, value, "the value to write");
    if (!var || type_of(b->f, var) == binding->type)
        return var;
    report(blame_func(b->f), "'%s' is %s, and cannot hold %s", binding->name, binding->type->name,
           type_of(b->f, var)->name);
    stil_note(b->f, binding->position, "it is declared here");
    return NULL;
}

static view *use(stil_builder *b, stil_binding *binding)
{
    unit *u = unit_of(b);
    view *v = u ? view_of(u, binding) : NULL;
    if (v && !v->outer && !binding->is_defined && binding->kind != STIL_HOISTED)
        return complain(b, binding, "is used before its definition");
    if (v && !binding->is_defined)
        watch(binding);
    return v;
}

void stil_define(stil_builder *b, stil_binding *binding, stil_var *value)
{
    unit *u = unit_of(b);
    const view *v = u ? view_of(u, binding) : NULL;
    if (!v)
        return;
    if (v->outer || (binding->is_defined && binding->kind != STIL_HOISTED)) {
        complain(b, binding,
                 v->outer ? "belongs to an outer function, which must define it"
                          : "is defined twice");
        return;
    }
    node *var = checked_value(b, binding, value);
    const node *last = list_last(b->f, b->current->node.first);
    bool is_recursion = binding->sooner && var && var == binding->sooner->closure && var == last;
    binding->changes |= binding->is_defined || (binding->is_captured && !is_recursion) ||
                        binding->run != current_run(b);
    binding->is_defined = true;
    if (var && last && last == binding->creation)
        set_operand(b->f, binding->creation, 0, var);
    else
        placed(b, add_set(b->f, b->current, NULL, v->local, var));
    /* A definition in the block of the `bind` cannot be skipped. */
    if (binding->creation && binding->creation->parent != ref_of(b->current))
        watch(binding);
    note_value(b, binding);
}

stil_var *stil_get_binding(stil_builder *b, stil_binding *binding)
{
    const view *v = use(b, binding);
    if (!v)
        return NULL;
    require_value(b, binding);
    return (stil_var *)placed(b, add_get(b->f, b->current, NULL, v->local));
}

static view *use_to_change(stil_builder *b, stil_binding *binding)
{
    view *v = use(b, binding);
    if (v && binding->kind == STIL_CONST)
        return complain(b, binding, "is a constant, and cannot be assigned to");
    if (v)
        binding->changes = true;
    return v;
}

void stil_set_binding(stil_builder *b, stil_binding *binding, stil_var *value)
{
    const view *v = use_to_change(b, binding);
    if (!v)
        return;
    placed(b, add_set(b->f, b->current, NULL, v->local, checked_value(b, binding, value)));
    note_value(b, binding);
}

static void renew(stil_builder *b, const view *v)
{
    create(v, b->current, NULL, placed(b, add_get(b->f, b->current, NULL, v->local)));
}

void stil_renew(stil_builder *b, stil_binding *binding)
{
    const view *v = use(b, binding);
    if (v && v->outer) {
        complain(b, binding, "belongs to an outer function, which must renew it");
    } else if (v) {
        renew(b, v);
        if (binding->has_value)
            renew(b, binding->has_value->view);
    }
}

/* ---- Cells in the open ---- */

static stil_var *expose(stil_builder *b, view *v)
{
    if (!v || !need_closures(blame_func(b->f), &(closure_ops){0}))
        return NULL;
    v->binding->is_exposed = true;
    return (stil_var *)placed(b, add_get(b->f, b->current, NULL, cell_local(v)));
}

stil_var *stil_cell_of(stil_builder *b, stil_binding *binding)
{
    view *v = use_to_change(b, binding);
    if (v)
        require_value(b, binding);
    return expose(b, v);
}

static void clobber(stil_builder *b, stil_var *const *cells, size_t count)
{
    closure_ops ops;
    if (is_ready(b, BUILDER_ANY) && need_closures(blame_func(b->f), &ops))
        stil_emit(b, ops.clobber, NULL, cells, count);
}

void stil_may_change_scope(stil_builder *b)
{
    unit *u = unit_of(b);
    if (!u || !need_closures(blame_func(b->f), &(closure_ops){0}))
        return;
    const family *fam = u->family;
    VEC(stil_var *) cells = {0};
    for (uint32_t i = 0; i < fam->hoisted.count + fam->visible.count; i++) {
        stil_binding *binding =
            i < fam->hoisted.count ? fam->hoisted.at[i] : fam->visible.at[i - fam->hoisted.count];
        if (binding->kind != STIL_CONST && stil_lookup(b, binding->name) == binding)
            vec_push(fam->heap, &cells, expose(b, view_of(u, binding)));
    }
    clobber(b, cells.at, cells.count);
    vec_free(fam->heap, &cells);
}

void stil_may_change_escaped(stil_builder *b)
{
    clobber(b, NULL, 0);
}
