/* guard.h - what each thread keeps for the code that it runs, and where a trap goes. */
#ifndef RUN_ENGINES_GUARD_H
#define RUN_ENGINES_GUARD_H

#include "run/engines/code.h"

/* Code reads two *gauges* of its thread, and calls `attend` when the stack pointer is below the
 * first, or when the second, which it lowers by 1 on each lap, is negative.  These give their
 * distances from the thread pointer, which are the same in every thread. */
int32_t stack_limit_offset(void);
int32_t fuel_offset(void);

/* `frame_size` is 0 if it is fuel that has run out.  It returns if the code may go on. */
void attend(stil_code *code, uint32_t frame_size, uint32_t site);

/* Does for the interpreter what compiled code does on each lap. */
void burn_fuel(stil_code *code, uint32_t site);

_Noreturn void trap_at_site(stil_code *code, stil_trap_code trap, uint32_t site);

/* `message` may be NULL, for the usual words. */
_Noreturn void deliver_trap(const stil_code *code, stil_trap_code trap, const char *message,
                            stil_pos position);

/* Keeps the trap that the next PENDING_TRAP of this thread stands for. */
void keep_pending_trap(stil_trap_code trap, const char *message);

/* The large frames of the calls that this thread is in.  A trap frees those within its guard. */
held_block **thread_frames(void);

#endif
