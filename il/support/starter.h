/* starter.h - where a process's first chunks come from.
 *
 * Starting the collector, and touching a block for each size of chunk, would take longer than a
 * small module's whole compilation.  So the first chunks lie side by side in one mapping.
 */
#ifndef IL_SUPPORT_STARTER_H
#define IL_SUPPORT_STARTER_H

#include <stdbool.h>
#include <stddef.h>

/* These need lock_memory.  The first gives NULL if it has no room, and the second false if the
 * chunk is not its own. */
void *starter_alloc(size_t size);
bool starter_free(void *bytes, size_t size);

/* Gives the mapping back, if no chunk of it is in use. */
void release_starter(void);

#endif
