/* namer.h - what the stock back ends need of a namer beyond <stil/backend.h>. */
#ifndef PRINTERS_BACKEND_NAMER_H
#define PRINTERS_BACKEND_NAMER_H

#include <stil/backend.h>

#include "il/map.h"

/* Whether the namer, or an outer one, would not give this name. */
bool is_name_taken(const stil_namer *namer, span name);

/* Returns false if memory has run out. */
bool reserve_name(stil_namer *namer, span name);

#endif
