/* support.h - what an object has besides the module's own functions. */
#ifndef TARGETS_NATIVE_OBJECTS_SUPPORT_H
#define TARGETS_NATIVE_OBJECTS_SUPPORT_H

#include "targets/common/backend.h"

/* Adds the hook for traps, as emitted C has it, and a program's complaint about its arguments.
 * Returns the function that a trap calls. */
const stil_func *add_object_support(backend *b);

/* Whether the objects of one program share the symbol. */
bool is_weak(const symbol *s);

#endif
