/* builder.c - starting and finishing builders, and exits. */
#include "builders/builder.h"

#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"

void reset_builder(stil_builder *b, stil_func *f, unsigned kind)
{
    *b = (stil_builder){NODE_PROXY, (uint8_t)kind, .f = f,
                        heap_of(f), il_of(f),      f->symbol.module->ops};
}

stil_builder *new_builder(stil_func *f, builder_kind kind)
{
    stil_builder *b = check_editable(f) ? func_alloc(f, sizeof *b) : NULL;
    if (b)
        reset_builder(b, f, kind);
    return b;
}

stil_builder *start_builder(stil_func *f, builder_kind kind, unsigned flags)
{
    stil_builder *b = new_builder(f, kind);
    if (!b)
        return NULL;
    if (f->body || f->symbol.linkage == STIL_IMPORTED)
        return report(blame_func(f), "@%s %s", f->symbol.notes.name,
                      f->body ? "has a body already" : "is imported, so it cannot have a body");
    if (flags & ~(unsigned)(STIL_KEEP_LOCALS | STIL_DEFAULT_UNWRITTEN | STIL_THROWS))
        return report(blame_func(f), "%#x is not a set of builder flags", flags);
    if ((flags & STIL_THROWS) && kind == BUILDER_GOTOS)
        return report(blame_func(f), "STIL_THROWS needs a builder from stil_build");
    b->flags = (uint8_t)flags;
    b->work = heap_zeroed(heap_of(f), 1, sizeof *b->work);
    f->is_claimed = b->work;
    return b->work ? b : NULL;
}

void finish_body(stil_builder *b)
{
    /* A goto builder ends by becoming a structured one. */
    if (b->kind == BUILDER_GOTOS)
        b->methods->finish(b);
    if (b->kind == BUILDER_STRUCTURED && !heap_exhausted(b->heap))
        b->methods->finish(b);
    if (b->language)
        b->constructs->finish(b);
    b->f->has_no_redundant_phi = makes_ssa(b) && !b->language;
    ssa_free(b->work->ssa);
    vec_free(heap_of(b->f), &b->work->loops);
    heap_free(heap_of(b->f), b->work);
    b->work = NULL;
}

void retire_builder(stil_builder *b)
{
    reset_builder(b, b->f, 0);
    b->f->is_claimed = false;
    b->f->origin = (stil_pos){0};
}

bool stil_finish(stil_builder *b)
{
    if (!is_ready(b, b && b->kind == BUILDER_CURSOR ? BUILDER_CURSOR : BUILDER_ANY))
        return false;
    if (b->outer)
        return report(blame_func(b->f), "a body ends with stil_end_body");
    bool is_sound = true;
    if (b->kind == BUILDER_CURSOR) {
        b->methods->finish(b);
        retire_builder(b);
    } else if (b->finish_nested) {
        is_sound = b->finish_nested(b);
    } else {
        finish_body(b);
        retire_builder(b);
    }
    return is_sound && !b->f->diagnostics.count && !heap_exhausted(b->heap);
}

bool check_builder(stil_builder *b, unsigned kinds)
{
    blame where = blame_func(b->f);
    if (b->kind == 0)
        return report(where, "the builder is used after it has finished");
    if (!(b->kind & kinds))
        return report(where, "this call needs a builder from %s",
                      kinds == BUILDER_GOTOS    ? "stil_build_gotos"
                      : kinds == BUILDER_CURSOR ? "stil_new_cursor"
                                                : "stil_build");
    if (!check_editable(b->f))
        return false;
    /* Other cursors may have moved the function's origin. */
    b->f->origin = b->position;
    if (kinds == BUILDER_CURSOR)
        return true;
    if (b->anchor)
        b->current = (block *)parent_of(b->f, b->anchor);
    if (!b->current || b->current->node.erased)
        return report(where, "the cursor has no place, or its place has been erased");
    return true;
}

node *checked_cond(const stil_builder *b, node_kind kind, const stil_var *cond)
{
    node *var = check_var(b->f, cond, "the condition");
    if (var && type_cond(blame_func(b->f), kind, var))
        return var;
    return small_literal(b->f, kind == NODE_SWITCH ? STIL_TYPE_I64 : STIL_TYPE_BOOL, 0);
}

stil_func *stil_builder_func(const stil_builder *b)
{
    return b ? b->f : NULL;
}

stil_block *stil_current_block(const stil_builder *b)
{
    if (b && b->anchor)
        return stil_block_of(assign_handle(b->anchor));
    return b ? (stil_block *)b->current : NULL;
}

void stil_at(stil_builder *b, stil_pos position)
{
    if (b && check_position(blame_func(b->f), position))
        b->f->origin = b->position = position;
}

/* ---- Exits ---- */

bool can_leave(stil_builder *b, unsigned kinds)
{
    if (!is_ready(b, kinds))
        return false;
    if (b->kind == BUILDER_STRUCTURED && b->current->node.next)
        return report(blame_func(b->f), "expected a case, the default or the end of the switch");
    if (b->anchor)
        return report(blame_func(b->f), "an exit needs a cursor that is at the end of its block");
    return true;
}

void after_exit(stil_builder *b)
{
    set_position(b->current, b->position);
    b->methods->after_exit(b);
}

void exit_plainly(stil_builder *b, stil_exit_kind kind, stil_var *const *vars, size_t count)
{
    if (!can_leave(b, BUILDER_ANY))
        return;
    /* Control ends here even after an error, so that no second one is reported for running on. */
    if (!set_exit(b->f, b->current, kind, vars, count))
        set_trap_exit(b->f, b->current, STIL_TRAP_UNREACHABLE);
    after_exit(b);
}

static void leave_function(stil_builder *b, stil_exit_kind kind, stil_var *const *vars,
                           size_t count)
{
    if (!b || !b->language)
        exit_plainly(b, kind, vars, count);
    else if (can_leave(b, BUILDER_ANY))
        b->constructs->exit(b, kind, vars, count);
}

void stil_return(stil_builder *b, stil_var *var)
{
    leave_function(b, STIL_EXIT_RETURN, &var, 1);
}

void stil_return_values(stil_builder *b, stil_var *const *vars, size_t count)
{
    leave_function(b, STIL_EXIT_RETURN, vars, count);
}

void stil_stabilize(stil_builder *b, stil_var *const *vars, size_t count)
{
    leave_function(b, STIL_EXIT_STABILIZE, vars, count);
}

void stil_die(stil_builder *b)
{
    leave_function(b, STIL_EXIT_DIE, NULL, 0);
}

void stil_trap(stil_builder *b, stil_trap_code code)
{
    if (can_leave(b, BUILDER_ANY) && set_trap_exit(b->f, b->current, code))
        after_exit(b);
}
