/* data.c - sorts globals and data objects into three areas, and gives each its offset. */
#include "targets/native/data.h"

static const char *initial_bytes(const symbol *s)
{
    return s->kind == NODE_DATA ? ((const stil_data *)s)->bytes : ((const stil_global *)s)->initial;
}

static data_area area_for(const symbol *s)
{
    const char *bytes = initial_bytes(s);
    if (s->kind == NODE_DATA)
        return !bytes                             ? DATA_ZEROED
               : ((const stil_data *)s)->constant ? DATA_CONSTANT
                                                  : DATA_WRITABLE;
    for (uint32_t i = 0; i < s->type->size; i++)
        if (bytes[i])
            return DATA_WRITABLE;
    return DATA_ZEROED;
}

/* A byte after each keeps the address just past it from being that of the next. */
bool plan_data(layouts *known, data_plan *plan)
{
    *plan = (data_plan){.alignment = 16};
    EACH_SYMBOL (s, known->m) {
        if (!is_own_data(s))
            continue;
        if (!plan->places &&
            !(plan->places = heap_zeroed(known->heap, known->m->num_symbols, sizeof *plan->places)))
            return false;
        const stil_data *data = (const stil_data *)s;
        const c_layout layout = s->kind == NODE_DATA
                                    ? (c_layout){data->size, .alignment = (uint32_t)data->alignment}
                                    : c_layout_of(known, s->type);
        const data_area area = area_for(s);
        plan->places[s->id] =
            (data_place){area, round_up(plan->sizes[area], layout.alignment), layout.size};
        plan->sizes[area] = plan->places[s->id].offset + layout.size + 1;
        plan->alignment = layout.alignment > plan->alignment ? layout.alignment : plan->alignment;
    }
    for (data_area area = 0; area < NUM_DATA_AREAS; area++)
        plan->total += round_up(plan->sizes[area], plan->alignment);
    return !heap_exhausted(known->heap);
}

void copy_data(layouts *known, const data_plan *plan, data_area area, void *to)
{
    EACH_SYMBOL (s, known->m) {
        if (!is_own_data(s) || plan->places[s->id].area != area)
            continue;
        char *own = (char *)to + plan->places[s->id].offset;
        if (s->kind == NODE_DATA)
            memcpy(own, initial_bytes(s), plan->places[s->id].size);
        else
            copy_as_c(known, s->type, initial_bytes(s), own);
    }
}
