/* chunks.h - where all memory comes from: chunks.c, or chunks_malloc.c under GC=none. */
#ifndef IL_SUPPORT_CHUNKS_H
#define IL_SUPPORT_CHUNKS_H

#include <stddef.h>

/* Uninitialised memory, aligned to 16 bytes, that stays until it is freed; or NULL. */
void *chunk_alloc(size_t size);

/* The size is the one that was asked for. */
void chunk_free(void *bytes, size_t size);

#endif
