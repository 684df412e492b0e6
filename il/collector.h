/* collector.h - where all memory comes from: collector.c, or collector_none.c under GC=none. */
#ifndef IL_COLLECTOR_H
#define IL_COLLECTOR_H

#include <stddef.h>

/* Uninitialised memory, aligned to 16 bytes, that stays until it is freed; or NULL. */
void *collector_alloc(size_t size);

/* The size is the one that was asked for. */
void collector_free(void *bytes, size_t size);

#endif
