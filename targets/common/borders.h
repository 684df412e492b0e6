/* borders.h - refusing exports and imports that a target could not pass as the C header declares.
 */
#ifndef TARGETS_COMMON_BORDERS_H
#define TARGETS_COMMON_BORDERS_H

#include "targets/common/backend.h"

/* `target` is for the messages.  The first is for a target that passes structs by convention.h, and
 * the second for one that has lowered the user's types. */
bool check_passing(backend *b, const char *target);
bool check_border_types(backend *b, const char *target);

#endif
