/* write_log.h - what ssa.c and ssa_log.c ask of each other. */
#ifndef BUILDERS_SSA_WRITE_LOG_H
#define BUILDERS_SSA_WRITE_LOG_H

#include "builders/ssa/construct.h"

/* Takes over from the sets of blocks. */
bool start_log(ssa *s);

/* Enters the local's `latest`. */
void log_write(ssa *s, ssa_local *l);
bool log_has_write_in(ssa_local *l, ssa_loop loop);

/* The value of a local at the end of a block; a phi at its start, whose operands come later; and
 * the value where no write reaches.  Each is 0 if memory has run out. */
ref value_in_log(ssa *s, uint32_t local, uint32_t number);
ref ssa_new_phi(ssa *s, uint32_t local, uint32_t number);
ref ssa_unwritten(ssa *s, ssa_local *l);

#endif
