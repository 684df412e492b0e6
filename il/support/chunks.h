/* chunks.h - where all memory comes from: chunks.c, or chunks_malloc.c under GC=none. */
#ifndef IL_SUPPORT_CHUNKS_H
#define IL_SUPPORT_CHUNKS_H

#include <stdbool.h>
#include <stddef.h>

/* Uninitialised memory, aligned to 16 bytes, that stays until it is freed; or NULL. */
void *chunk_alloc(size_t size);

/* The size is the one that was asked for. */
void chunk_free(void *bytes, size_t size);

/* For running code that makes closures: zero bytes that the collector looks for pointers in, or
 * NULL.  It frees them once none points at them, unless they are a *root*. */
extern const bool has_collector;
void *collected_alloc(size_t size, bool is_root);
void free_root(void *bytes);

#endif
