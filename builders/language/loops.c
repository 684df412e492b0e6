/* loops.c - loops with a step.  The body is a scope, and a continue breaks out of that. */
#include <stdio.h>

#include "builders/language/language.h"
#include "il/checks.h"
#include "il/types/op_names.h"

static stil_stmt *begin_loop(stil_builder *b, stage first)
{
    node *loop = language_for_construct(b) ? (node *)stil_while(b) : NULL;
    node *inner = loop && first == IN_DO_BODY ? open_helper(b) : loop;
    return inner && vec_push(heap_of(b->f), &b->language->frames,
                             (frame){first, loop, .inner = inner})
               ? (stil_stmt *)loop
               : NULL;
}

stil_stmt *stil_for(stil_builder *b)
{
    return begin_loop(b, IN_FOR_HEADER);
}

stil_stmt *stil_do_while(stil_builder *b)
{
    return begin_loop(b, IN_DO_BODY);
}

bool construct_takes_do(stil_builder *b, stil_var *cond)
{
    frame *f = current_frame(b);
    if (!f || f->stage == IN_DO_TEST)
        return false;
    if (f->stage != IN_FOR_HEADER) {
        report(blame_func(b->f), f->stage == IN_DO_BODY
                                     ? "the test of a 'do_while' comes after its 'step'"
                                     : "'do' needs an open 'while' that has none yet");
        return true;
    }
    f->inner = NULL;
    if (!stil_same_var(cond, stil_bool(b, true)))
        stil_do(b, cond);
    f->stage = IN_FOR_BODY;
    f->inner = open_helper(b);
    return true;
}

void stil_step(stil_builder *b)
{
    if (!is_ready(b, BUILDER_STRUCTURED))
        return;
    frame *f = current_frame(b);
    if (!f || (f->stage != IN_FOR_BODY && f->stage != IN_DO_BODY)) {
        report(blame_func(b->f), "'step' comes after the body of a 'for' or a 'do_while'");
        return;
    }
    close_inner(b, f);
    f->stage = f->stage == IN_FOR_BODY ? IN_STEP : IN_DO_TEST;
    f->inner = f->outer;
}

node *body_scope(const language *l, const node *loop)
{
    /* Statements that are open have ids that rise with their depth. */
    uint32_t low = 0, high = l->frames.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (l->frames.at[middle].outer->id < loop->id)
            low = middle + 1;
        else
            high = middle;
    }
    const frame *f = low < l->frames.count ? &l->frames.at[low] : NULL;
    return f && f->outer == loop && f->inner != loop ? f->inner : NULL;
}

/* ---- Ranges ---- */

static stil_var *integer_op(stil_builder *b, const char *stem, stil_var *x, stil_var *y)
{
    char name[16];
    snprintf(name, sizeof name, "%s_%s", stem, stil_type_of(x) == STIL_I32 ? "i32" : "i64");
    int opcode = look_up_stock_op(b->f->symbol.module, span_of(name));
    if (opcode < 0)
        return report(blame_func(b->f), "a range needs the operator %s, which the IL %s lacks",
                      name, b->il->name);
    return stil_result(stil_emit(b, opcode, NULL, (stil_var *[]){x, y}, 2), 0);
}

static stil_var *integer_like(stil_builder *b, const stil_var *model, uint64_t bits)
{
    return stil_type_of(model) == STIL_I32 ? stil_i32(b, (int32_t)bits)
                                           : stil_i64(b, (int64_t)bits);
}

static bool check_range(stil_builder *b, const stil_var *from, const stil_var *to, int64_t by)
{
    if (!check_var(b->f, from, "the start of the range") ||
        !check_var(b->f, to, "the end of the range"))
        return false;
    const stil_type *type = stil_type_of(from);
    if (type != stil_type_of(to) || (type != STIL_I32 && type != STIL_I64))
        return report(blame_func(b->f), "a range needs two i32s or two i64s, found %s and %s",
                      type->name, stil_type_of(to)->name);
    if (by == 0 || (type == STIL_I32 && by != (int32_t)by))
        return report(blame_func(b->f), "a range of %s cannot go by %lld", type->name,
                      (long long)by);
    return true;
}

stil_var *stil_range(stil_builder *b, stil_var *from, stil_var *to, int64_t by)
{
    if (!language_for_construct(b))
        return NULL;
    if (!check_range(b, from, to, by))
        from = to = NULL; /* the loop is opened all the same, for its `end` */
    stil_local *counter = stil_declare(b, NULL, from);
    if (!stil_for(b))
        return NULL;
    stil_var *index = stil_get(b, counter);
    stil_do(b, integer_op(b, by > 0 ? "lt" : "gt", index, to));
    frame *f = &vec_top(&b->language->frames);
    f->stage = IN_RANGE;
    f->local = counter;
    f->range.to = to;
    f->range.by = by;
    return index;
}

static void count_on(stil_builder *b, const frame *f)
{
    stil_var *index = stil_get(b, f->local), *to = f->range.to;
    uint64_t by = (uint64_t)f->range.by, stride = f->range.by > 0 ? by : 0 - by;
    /* A long stride could wrap around. */
    if (stride > 1) {
        stil_var *left =
            f->range.by > 0 ? integer_op(b, "sub", to, index) : integer_op(b, "sub", index, to);
        stil_if(b, integer_op(b, "ule", left, integer_like(b, to, stride)));
        stil_break(b, (stil_stmt *)f->outer);
        stil_end(b);
    }
    stil_set(b, f->local, integer_op(b, "add", index, integer_like(b, to, by)));
}

void end_loop(stil_builder *b, frame *f)
{
    if (f->inner != f->outer)
        close_inner(b, f);
    if (f->stage == IN_RANGE)
        count_on(b, f);
    stil_end(b);
}
