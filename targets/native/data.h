/* data.h - where a module's globals and data objects lie, in an object file or in memory. */
#ifndef TARGETS_NATIVE_DATA_H
#define TARGETS_NATIVE_DATA_H

#include "il/module/layout.h"
#include "targets/common/c_layout.h"

typedef enum { DATA_CONSTANT, DATA_WRITABLE, DATA_ZEROED, NUM_DATA_AREAS } data_area;

enum { MOST_NEAR_DATA = 1 << 30 }; /* so that 32 bits reach it from the code */

typedef struct {
    data_area area;
    uint64_t offset, size;
} data_place;

typedef struct {
    data_place *places; /* by the id of a symbol */
    uint64_t sizes[NUM_DATA_AREAS], total;
    uint32_t alignment; /* that suits each area */
} data_plan;

static inline bool is_own_data(const symbol *s)
{
    return (s->kind == NODE_GLOBAL || s->kind == NODE_DATA) && s->linkage != STIL_IMPORTED;
}

/* The plan lies in the heap of the layouts.  False if memory has run out. */
bool plan_data(layouts *known, data_plan *plan);

/* Writes the initial bytes of an area into zeroed room. */
void copy_data(layouts *known, const data_plan *plan, data_area area, void *to);

#endif
