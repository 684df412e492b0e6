/* switches.c - builds C's kind of switch, in which an arm may run on into the next.
 *
 * The IL's SWITCH cannot do that, so this makes a row of SWITCHes on one local, the *selector*.  An
 * arm that runs on ends its SWITCH, and sets the selector to a value of the next arm, which begins
 * a new SWITCH.  A value that belongs to a later SWITCH must pass through the earlier ones.  So the
 * one with the default gets an empty arm for those values, `later`, which is filled in at the end.
 */
#include "builders/language/language.h"
#include "builders/structured.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"

stil_stmt *stil_switch_through(stil_builder *b, stil_var *value)
{
    node *scope = language_for_construct(b) ? open_helper(b) : NULL;
    node *first = scope ? (node *)stil_switch(b, value) : NULL;
    if (!first)
        return NULL;
    frame f = {IN_SWITCH, scope, first,
               lenient_local(b, "selector", type_of(b->f, cond_of(b->f, first))),
               .cases.later = NULL};
    stil_set(b, f.local, (stil_var *)cond_of(b->f, first));
    return vec_push(heap_of(b->f), &b->language->frames, f) ? (stil_stmt *)scope : NULL;
}

static node *current_arm(const stil_builder *b)
{
    return parent_of(b->f, &b->current->node);
}

/* `values` is NULL for the default, which any value of the arm that is ending then selects. */
static void run_on(stil_builder *b, frame *f, const int64_t *values)
{
    int64_t next = values ? values[0] : f->cases.values.at[f->cases.last_arm];
    bool is_narrow = stil_type_of(f->local) == STIL_I32;
    stil_set(b, f->local, is_narrow ? stil_i32(b, (int32_t)next) : stil_i64(b, next));
    if (f->cases.is_default_near) {
        stil_case(b, &next, 1);
        f->cases.later = current_arm(b);
        f->cases.first_later = f->cases.values.count;
        f->cases.is_default_near = false;
    }
    stil_end(b);
    stil_switch(b, stil_get(b, f->local));
    ssa_allow_false_paths(b->work->ssa);
}

bool construct_takes_case(stil_builder *b, const stil_ints *values)
{
    frame *f = current_frame(b);
    if (!f || f->stage != IN_SWITCH)
        return false;
    if (!values && f->cases.has_default) {
        report(blame_func(b->f), "a switch has only one default");
        return true;
    }
    bool runs_on = f->inner->first && b->current->node.reachable && !b->f->diagnostics.count;
    f->inner = NULL;
    if (runs_on && (!values || (values->items && values->count)))
        run_on(b, f, values ? values->items : NULL);
    if (values) {
        stil_case(b, values->items, values->count);
        const case_values *fitted = current_arm(b)->cases;
        f->cases.last_arm = f->cases.values.count;
        if (!heap_exhausted(b->heap) && fitted)
            vec_extend(heap_of(b->f), &f->cases.values, fitted->at, fitted->count);
    } else {
        stil_default(b);
        f->cases.has_default = f->cases.is_default_near = true;
    }
    f->inner = innermost_open(b);
    return true;
}

void end_switch(stil_builder *b, frame *f)
{
    int64_t *values = f->cases.values.at;
    uint32_t count = f->cases.values.count, first = f->cases.first_later;
    if (f->cases.later && !b->f->diagnostics.count) {
        set_case_values(b->f, f->cases.later, (stil_ints){values + first, count - first});
        stil_default(b);
        stil_trap(b, STIL_TRAP_UNREACHABLE);
    }
    stil_end(b);
    if (count && !b->f->diagnostics.count)
        check_distinct(blame_inner(f->outer), values, count);
    stil_end(b);
}
