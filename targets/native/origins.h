/* origins.h - links the values of the IL to the machine code that was selected for them. */
#ifndef TARGETS_NATIVE_ORIGINS_H
#define TARGETS_NATIVE_ORIGINS_H

#include "il/history/history.h"
#include "targets/native/machine.h"

/* In the history, a machine value's id is its number.  The ids after those are each shared by the
 * instructions that one node of the IL has given. */
static inline uint32_t id_of_instruction(const machine_func *mf, const instruction *in)
{
    return mf->values.count + in->origin;
}

/* Returns the number of the machine code in the history, which the caller has locked. */
uint32_t link_machine_values(history *h, const machine_func *mf);

#endif
