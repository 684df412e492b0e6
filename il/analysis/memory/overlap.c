/* overlap.c - the rules by which two accesses are known not to touch the same byte. */
#include "il/analysis/memory/overlap.h"

#include <string.h>

#include "il/analysis/numbers/affine.h"

/* Both of these hold only where one of the two writes. */
static bool are_claimed_apart(const memory_access *a, const memory_access *b)
{
    return (a->is_constant && b->writes) ||
           (a->region && b->region && strcmp(a->region, b->region) != 0);
}

/* A pointer can reach a global only if the host can name that. */
static bool misses_global(const memory_access *global, const memory_access *other)
{
    return other->kind != IN_ANYTHING &&
           (other->kind >= IN_NOALIAS ||
            ((const symbol *)global->object)->linkage == STIL_INTERNAL);
}

static bool are_imports(const memory_access *a, const memory_access *b)
{
    return a->kind >= IN_DATA && b->kind >= IN_DATA &&
           ((const symbol *)a->object)->linkage != STIL_INTERNAL &&
           ((const symbol *)b->object)->linkage != STIL_INTERNAL &&
           (((const symbol *)a->object)->linkage == STIL_IMPORTED ||
            ((const symbol *)b->object)->linkage == STIL_IMPORTED);
}

/* `a` is of the later kind, and they have different roots. */
static bool are_distinct_objects(const memory_access *a, const memory_access *b)
{
    if (a->is_private || b->is_private)
        return true;
    /* The host may give two names to one object. */
    if (are_imports(a, b))
        return false;
    if (a->kind == IN_GLOBAL)
        return misses_global(a, b);
    return b->kind >= IN_NOALIAS || (a->kind == IN_NOALIAS && b->kind == IN_PARAM);
}

bool have_same_base(const memory_access *a, const memory_access *b)
{
    return a->size && b->size && a->object == b->object && a->base == b->base &&
           a->index == b->index && a->scale == b->scale;
}

bool covers(const memory_access *whole, const memory_access *part)
{
    return have_same_base(whole, part) && part->size <= whole->size &&
           (uint64_t)part->offset - (uint64_t)whole->offset <= whole->size - part->size;
}

stil_overlap overlap_of(const stil_func *f, const memory_access *a, const memory_access *b,
                        bool at_once)
{
    if (have_same_base(a, b) && (at_once || !a->settled)) {
        const int64_t distance =
            wrapped(f->symbol.module->pointer_bits == 32 ? STIL_TYPE_I32 : STIL_TYPE_I64,
                    (uint64_t)b->offset - (uint64_t)a->offset);
        if (distance >= a->size || distance <= -(int64_t)b->size)
            return STIL_APART;
        return covers(a, b) && covers(b, a) ? STIL_SAME_BYTES : STIL_MAY_OVERLAP;
    }
    if (!(a->reads || a->writes) || !(b->reads || b->writes) ||
        ((a->writes || b->writes) && (are_claimed_apart(a, b) || are_claimed_apart(b, a))))
        return STIL_APART;
    if (a->object == b->object)
        return STIL_MAY_OVERLAP;
    return (a->kind >= b->kind ? are_distinct_objects(a, b) : are_distinct_objects(b, a))
               ? STIL_APART
               : STIL_MAY_OVERLAP;
}
