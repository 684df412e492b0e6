/* checks.c - adds the checks of the stack and the fuel to the IL, where native code would have
 * them. */
#include <stil/builder.h>

#include "il/handle.h"
#include "il/tree.h"
#include "run/engines/code.h"

static bool makes_calls(const stil_func *f)
{
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            if (callee_type(f, a))
                return true;
    return false;
}

static void add_check(engine_job *job, stil_builder *cursor, stil_block *b, stil_func *check,
                      stil_pos position)
{
    if (!check)
        return;
    if (stil_first_assign(b))
        stil_cursor_before(cursor, stil_first_assign(b));
    else
        stil_cursor_at_end(cursor, b);
    stil_var *args[] = {stil_literal(stil_builder_func(cursor), STIL_PTR,
                                     (stil_value){.address = (uintptr_t)job->code}),
                        stil_i32(cursor, (int32_t)add_site(job, 0, position))};
    stil_call(cursor, check, args, COUNT_OF(args));
}

void add_checks(engine_job *job, stil_func *check_stack, stil_func *burn_fuel)
{
    for (stil_func *f = stil_first_func(job->b.m); f && stil_ok(job->b.m); f = stil_next_func(f)) {
        stil_builder *cursor = f->body ? stil_new_cursor(f) : NULL;
        if (makes_calls(f)) {
            add_check(job, cursor, stil_first_block(f), burn_fuel, f->symbol.position);
            add_check(job, cursor, stil_first_block(f), check_stack, f->symbol.position);
        }
        EACH_BLOCK (b, f) {
            const node *loop = b->num_preds > 1 ? loop_headed_by(f, b) : NULL;
            if (loop)
                add_check(job, cursor, (stil_block *)b, burn_fuel, position_at(f, ref_of(loop)));
        }
    }
}
