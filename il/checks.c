/* checks.c - checks the handles that users pass in, and reports those that are wrong. */
#include "il/checks.h"

/* The two may have the same name, if they are in different modules or one is no longer in any. */
static void *report_stranger(stil_func *f, const stil_func *owner, const char *what)
{
    const stil_module *home = owner->symbol.module;
    const char *name = owner->symbol.notes.name;
    if (home != f->symbol.module)
        return report(blame_func(f), "%s belongs to @%s of %s", what, name,
                      describe_home(home, f->symbol.module));
    return report(blame_func(f), "%s belongs to %s@%s, not to @%s", what,
                  owner->symbol.erased ? "the erased function " : "", name, f->symbol.notes.name);
}

/* Whether a body is being made in its place in `f`, at any depth. */
static bool is_within_func(const stil_func *body, const stil_func *f)
{
    while (is_draft(body))
        if ((body = body->draft->outer) == f)
            return true;
    return false;
}

node *check_node(stil_func *f, const stil_node *handle, stil_node_kind kind, const char *what)
{
    stil_node_kind found = stil_node_kind_of(handle);
    if (found == STIL_NODE_POISON)
        return report_poison(blame_func(f), what);
    if (found != kind && !(kind == STIL_NODE_STMT && found == STIL_NODE_BLOCK))
        return report(blame_func(f), "%s: expected %s, found %s", what, describe_kind(kind),
                      describe_kind(found));
    const stil_func *owner = stil_func_of(handle);
    node *n = inner_node(handle);
    if (owner != f && kind == STIL_NODE_VAR && is_within_func(f, owner))
        return f->draft->capture(f, n);
    if (owner != f)
        return report_stranger(f, owner, what);
    if (n->erased)
        return report(blame_func(f), "%s has been erased", what);
    return n;
}

bool check_kind(const stil_node *handle, stil_node_kind kind)
{
    const stil_node_kind found = stil_node_kind_of(handle);
    if (found != kind)
        report(blame_node(handle), "expected %s, found %s", describe_kind(kind),
               describe_kind(found));
    return found == kind;
}

bool check_idle(stil_func *f)
{
    if (!check_kind(f, STIL_NODE_FUNC))
        return false;
    if (f->is_claimed)
        report(blame_func(f), "@%s cannot be edited until its builder has finished",
               f->symbol.notes.name);
    if (f->symbol.erased)
        return report(blame_module(f->symbol.module), "@%s has been erased", f->symbol.notes.name);
    return !f->is_claimed && !heap_exhausted(heap_of(f));
}

bool check_editable(stil_func *f)
{
    if (has_tag(f, NODE_FUNC))
        f->is_sound = f->has_no_redundant_phi = f->summary.is_current = false;
    return check_idle(f);
}

node *check_edit(const stil_node *handle, stil_node_kind kind, const char *what)
{
    stil_func *f = stil_func_of(handle);
    return check_editable(f) ? check_node(f, handle, kind, what) : NULL;
}

bool check_type(blame where, const stil_type *type)
{
    if (!type)
        return report_poison(where, "a type");
    if (type->module && type->module != where.module)
        return report(where, "the type %s belongs to %s", type->name,
                      describe_home(type->module, where.module));
    return true;
}

bool stil_expect_il(const stil_node *handle, const stil_il *il)
{
    const stil_module *m = stil_module_of(handle);
    if (m && m->il != il && (!il || m->il->parent != il))
        return report(blame_node(handle), "expected a node of the IL %s, found one of %s",
                      il ? il->name : "NULL", m->il->name);
    return m;
}
