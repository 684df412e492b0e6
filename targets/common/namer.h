/* namer.h - what the stock back ends need of a namer beyond <stil/backend.h>. */
#ifndef TARGETS_COMMON_NAMER_H
#define TARGETS_COMMON_NAMER_H

#include <stil/backend.h>

#include "il/support/map.h"

/* Whether the namer, or an outer one, would not give this name. */
bool is_name_taken(const stil_namer *namer, span name);

/* Returns false if memory has run out. */
bool reserve_name(stil_namer *namer, span name);

#endif
