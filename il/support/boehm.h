/* boehm.h - chunks from the Boehm collector, taken so that its other users notice nothing. */
#ifndef IL_SUPPORT_BOEHM_H
#define IL_SUPPORT_BOEHM_H

#include <stdbool.h>
#include <stddef.h>

/* Comes before each allocation, outside the lock. */
void prepare_memory(bool wants_collector);

/* The one lock of the process's chunks.  A fork waits for it, so the child finds them in order. */
void lock_memory(void);
void unlock_memory(void);

/* Zero bytes from the system, for munmap to free; or NULL. */
void *map_chunk(size_t size);

/* These need the lock. */
void *boehm_alloc(size_t size);
void boehm_free(void *bytes, size_t size);

#endif
