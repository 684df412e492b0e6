/* stand_ins.h - functions that only call another, where that one must not be reached directly. */
#ifndef TARGETS_COMMON_STAND_INS_H
#define TARGETS_COMMON_STAND_INS_H

#include "targets/common/backend.h"

/* Sees to it that no variadic function is a value, and for a linker that no call goes to an
 * exported name. */
void add_stand_ins(backend *b, bool is_for_linker);

#endif
