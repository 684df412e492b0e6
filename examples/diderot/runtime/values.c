/* values.c - small things that all parts of the runtime need. */
#include <stdlib.h>
#include <string.h>

#include "world.h"

void *add_to_pile(pile *p, size_t size)
{
    if (!p->bytes || p->room - p->size < size) {
        p->room = 2 * p->room + size + 64;
        p->bytes = allocated(realloc(p->bytes, p->room));
    }
    p->size += size;
    return memset(p->bytes + p->size - size, 0, size);
}

void free_pile(pile *p)
{
    free(p->bytes);
    *p = (pile){0};
}

size_t size_of_scalar(scalar s)
{
    return s == SCALAR_BOOL ? 1 : s == SCALAR_I32 || s == SCALAR_F32 ? 4 : 8;
}

double real_at(const void *reals, size_t index)
{
    return options.program->real == SCALAR_F32 ? ((const float *)reals)[index]
                                               : ((const double *)reals)[index];
}

bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}
