/* promote_slots.c - turns the fields of stack slots into vars.
 *
 * A slot qualifies if it has not escaped, and each access of it is at a constant offset.  Accesses
 * that overlap form a *field*.  That becomes a local if all its stores fill it, with one type.  A
 * local starts as zero, as the slot does.
 */
#include <stdlib.h>

#include "builders/ssa/promote.h"
#include "il/analysis/effects.h"
#include "il/analysis/memory/accesses.h"
#include "il/func.h"
#include "il/notes.h"
#include "passes/memory/contents.h"
#include "passes/stock.h"

typedef const memory_access *entry;

/* By slot.  Within one, those of unknown place come first; the rest go by offset, the larger and
 * then the stores first. */
static int compare_accesses(const void *first, const void *second)
{
    const memory_access *a = *(const entry *)first, *b = *(const entry *)second;
    const int64_t keys[][2] = {{ref_of(a->object), ref_of(b->object)},
                               {a->is_safe, b->is_safe},
                               {a->offset, b->offset},
                               {b->size, a->size},
                               {a->reads, b->reads},
                               {a->assign, b->assign}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool fits_field(const stil_func *f, const memory_access *whole, const memory_access *x)
{
    if (!x->is_plain || !covers(whole, x))
        return false;
    return x->reads ? can_read_from(f, whole, x)
                    : x->size == whole->size && moved_var(f, x)->type == moved_var(f, whole)->type;
}

static bool promote_field(stil_func *f, const entry *field, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!fits_field(f, field[0], field[i]))
            return false;
    node *local = new_local(f, type_of(f, moved_var(f, field[0])));
    if (local)
        take_after(local, field[0]->object);
    for (size_t i = 0; i < count && !heap_exhausted(heap_of(f)); i++)
        access_local(f, field[i], local, field[0], false);
    return true;
}

static bool promote_fields(stil_func *f, const entry *sorted, size_t count)
{
    bool changed = false;
    for (size_t first = 0, next; first < count && !heap_exhausted(heap_of(f)); first = next) {
        const memory_access *x = sorted[first];
        int64_t end = x->is_safe ? x->offset + x->size : INT64_MAX;
        for (next = first + 1; next < count && sorted[next]->object == x->object; next++) {
            if (x->is_safe && sorted[next]->offset >= end)
                break;
            if (x->is_safe && sorted[next]->offset + sorted[next]->size > end)
                end = sorted[next]->offset + sorted[next]->size;
        }
        changed |= x->is_safe && promote_field(f, sorted + first, next - first);
    }
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    const memory_map *m = may_do(f, STIL_PINNED) ? memory_of(f) : NULL;
    VEC(entry) list = {0};
    for (uint32_t i = 0; m && i < m->accesses.count; i++)
        if (m->accesses.at[i].kind == IN_SLOT && m->accesses.at[i].is_private)
            vec_push(heap_of(f), &list, &m->accesses.at[i]);
    if (list.count)
        qsort((void *)list.at, list.count, sizeof(entry), compare_accesses);
    const ref last_kept = f->next_ref - 1;
    const bool changed = promote_fields(f, list.at, list.count);
    if (changed && !heap_exhausted(heap_of(f)))
        promote_locals(f, last_kept);
    vec_free(heap_of(f), &list);
    return changed;
}

const stil_pass promote_slots_pass = {.name = "promote-slots",
                                      .summary = "turn the fields of stack slots into vars",
                                      .invalidates = CHANGES_CODE,
                                      .run_func = run,
                                      .concurrent = true};
