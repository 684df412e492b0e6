/* locals.c - declaring, reading and writing locals. */
#include "builders/builder.h"
#include "builders/emit.h"
#include "il/checks.h"
#include "il/edit/assign.h"
#include "il/edit/typing.h"
#include "il/literal.h"
#include "il/notes.h"

static node *declare(stil_builder *b, const char *name, const stil_type *type)
{
    stil_func *f = b->f;
    bool kept = b->kind == BUILDER_CURSOR || (b->flags & STIL_KEEP_LOCALS);
    node *local = kept ? new_local(f, type) : new_var(f, NODE_LOCAL, type);
    if (!local)
        return NULL;
    if (b->kind == BUILDER_CURSOR && !b->first_local)
        b->first_local = ref_of(local);
    copy_name(local, name);
    if (is_known(b->position))
        set_position(local, b->position);
    return local;
}

stil_local *stil_declare_unwritten(stil_builder *b, const char *name, const stil_type *type)
{
    return is_ready(b, BUILDER_ANY) && check_type(blame_func(b->f), type)
               ? (stil_local *)declare(b, name, type)
               : NULL;
}

stil_local *stil_declare(stil_builder *b, const char *name, stil_var *initial)
{
    const node *var =
        is_ready(b, BUILDER_ANY) ? check_var(b->f, initial, "the initial value") : NULL;
    stil_local *local = var ? (stil_local *)declare(b, name, type_of(b->f, var)) : NULL;
    if (local)
        stil_set(b, local, initial);
    return local;
}

static inline node *check_local(stil_builder *b, const stil_local *handle)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    node *local = (node *)handle;
    if (!local || local->kind != NODE_LOCAL || func_of(local) != b->f)
        return check_node(b->f, handle, STIL_NODE_LOCAL, "the local");
    if (b->kind == BUILDER_CURSOR && !local->prev)
        return report(blame_func(b->f), "the local has been turned into vars, and is gone");
    if (b->kind == BUILDER_STRUCTURED && !ssa_declare(b->work->ssa, local))
        return NULL;
    return local;
}

/* A read, or a write of `var`, that stays in the code. */
static node *keep_access(stil_builder *b, node *local, stil_var *var)
{
    stil_rhs rhs = {var ? STIL_RHS_SET_LOCAL : STIL_RHS_GET_LOCAL, .operands = &var,
                    .num_operands = var != NULL, .target = local};
    if (b->kind == BUILDER_STRUCTURED && b->current->node.reachable)
        ssa_note_access(b->work->ssa, local, var);
    return add_assign(b, make_assign(b->f, &rhs, NULL, 0));
}

/* The builder whose local it is, which for a body may be one around it. */
static inline stil_builder *owner_of(stil_builder *b, const stil_local *handle)
{
    for (stil_builder *at = b ? b->outer : NULL; at; at = at->outer)
        if (stil_func_of(handle) == at->f)
            return at;
    return b;
}

stil_var *stil_get(stil_builder *b, stil_local *handle)
{
    b = owner_of(b, handle);
    node *local = check_local(b, handle);
    if (!local)
        return NULL;
    if (!makes_ssa(b))
        return (stil_var *)keep_access(b, local, NULL);
    if (!b->current->node.reachable)
        return (stil_var *)default_literal(b->f, type_of(b->f, local));
    return (stil_var *)ssa_get(b->work->ssa, local);
}

void stil_set(stil_builder *b, stil_local *handle, stil_var *value)
{
    if (owner_of(b, handle) != b) {
        report(blame_func(b->f), "a body cannot write a local of the function around it");
        return;
    }
    node *local = check_local(b, handle);
    node *var = local ? check_var(b->f, value, "the value to write") : NULL;
    if (!var) {
        /* Reads after a failed write must not be reported as having none. */
        var = local ? default_literal(b->f, type_of(b->f, local)) : NULL;
    } else if (var->type != local->type) {
        check_write(blame_func(b->f), local, var);
        var = default_literal(b->f, type_of(b->f, local));
    }
    if (!var)
        return;
    if (!makes_ssa(b)) {
        keep_access(b, local, (stil_var *)var);
    } else if (b->current->node.reachable) {
        lend_name(var, local);
        ssa_set(b->work->ssa, local, var);
    }
}
