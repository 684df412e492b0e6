/* collected.h - the allocator of closures in emitted code, which asks the Boehm collector. */
#ifndef TARGETS_COMMON_COLLECTED_H
#define TARGETS_COMMON_COLLECTED_H

#include "targets/common/backend.h"

/* Makes the allocations that are annotated `collected` take their memory from the collector. */
void use_collector(backend *b);

#endif
