/* write_log.h - finding the value of a local in a function that is too large for sets of blocks. */
#ifndef BUILDERS_SSA_WRITE_LOG_H
#define BUILDERS_SSA_WRITE_LOG_H

#include "builders/ssa/state.h"

/* Takes over from the sets of blocks. */
bool start_log(ssa *s);

/* Enters the local's `latest`. */
void log_write(ssa *s, ssa_local *l);
bool log_has_write_in(ssa_local *l, ssa_loop loop);

/* The value of a local at the end of a block, or 0 if memory has run out. */
ref value_in_log(ssa *s, uint32_t local, uint32_t number);

#endif
