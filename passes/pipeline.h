/* pipeline.h - running passes, and the list that -O runs. */
#ifndef PASSES_PIPELINE_H
#define PASSES_PIPELINE_H

#include <stdbool.h>

#include <stil/registry.h>

bool register_stock_passes(stil_registry *registry);

#endif
