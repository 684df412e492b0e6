/* boehm.h - chunks from the Boehm collector, taken so that its other users notice nothing. */
#ifndef IL_BOEHM_H
#define IL_BOEHM_H

#include <stddef.h>

void *boehm_alloc(size_t size);
void boehm_free(void *bytes);

#endif
