/* cache.h - keeping the results of analyses with their function. */
#ifndef IL_ANALYSIS_CACHE_H
#define IL_ANALYSIS_CACHE_H

#include <stil/analysis.h>

#include "il/support/heap.h"

typedef struct {
    stil_analyses bit;
    size_t size;
    bool (*compute)(stil_func *f, void *zeroed);
    void (*release)(heap *h, void *result); /* also after `compute` has failed */
} analysis;

/* The result, computed now if need be; NULL for poison, a function with no body, or no memory. */
void *analysis_of(stil_func *f, const analysis *kind);

#endif
