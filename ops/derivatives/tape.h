/* tape.h - the memory that derivatives need as they run.
 *
 * A gradient's *state* is a record with a stack of saved values, the *tape*, and a list of shadows,
 * which must all last until the way back has ended.
 */
#ifndef OPS_DERIVATIVES_TAPE_H
#define OPS_DERIVATIVES_TAPE_H

#include <stil/base.h>

/* Each is made when it is first called. */
typedef struct {
    stil_module *m;
    stil_func *allocate, *grow, *release, *move_back[2];
} runtime_helpers;

enum { TAPE_CELL = 8 };

stil_var *emit_new_state(base_builder b);
void emit_release(runtime_helpers *h, base_builder b, stil_var *state);

/* Zeros that last as long as the state.  With no state, memory for the caller to free. */
stil_var *emit_allocation(runtime_helpers *h, base_builder b, stil_var *state, stil_var *size);

/* Whether there is no room for so many more bytes above the top of the tape; and the new top once
 * there is. */
stil_var *emit_is_full(base_builder b, stil_var *state, stil_var *top, int64_t size);
stil_var *emit_growth(runtime_helpers *h, base_builder b, stil_var *state, stil_var *top,
                      int64_t size);

/* The way back through a copy: adds the floats of the target's shadow to those of the source's, and
 * clears them.  Either address may be 0. */
void emit_move_back(runtime_helpers *h, base_builder b, const stil_type *type,
                    stil_var *const args[3]);

#endif
