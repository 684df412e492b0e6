/* segments.c - which data segments are merged.  A module of `base` has one for each data object,
 * and engines allow only so many. */
#include "targets/wasm/writer.h"

/* About what it costs to begin a segment. */
enum { CHEAP_GAP = 8 };

static const stil_data *bytes_of(const symbol *segment)
{
    return item_attrs(segment)[SEGMENT_BYTES].symbol;
}

static uint64_t start_of(const symbol *segment)
{
    return (uint32_t)item_attrs(segment)[SEGMENT_OFFSET].integer;
}

static uint64_t end_of(const symbol *segment)
{
    return start_of(segment) + bytes_of(segment)->size;
}

/* Whether its address is known, and copying it there cannot trap. */
static bool is_sure_to_fit(const symbol *segment)
{
    const stil_attr *attrs = item_attrs(segment);
    const stil_symbols into = attrs[SEGMENT_INTO].symbols;
    return into.count && !attrs[SEGMENT_BASE].symbols.count && is_item(into.items[0], "memory") &&
           bytes_of(segment)->symbol.kind == NODE_DATA &&
           end_of(segment) <= (uint64_t)item_attrs(into.items[0])[LIMIT_LEAST].integer * WASM_PAGE;
}

/* For each segment, how many zeros would join it to the one before.  Zeros may go only where memory
 * is known to hold them already. */
static void measure_gaps(const writer *w, bool is_memory_imported, uint64_t *gaps)
{
    uint64_t zeros_from = is_memory_imported ? UINT64_MAX : 0;
    const symbol *before = NULL;
    for (uint32_t i = 0; i < w->spaces[SPACE_SEGMENT].count; i++) {
        const symbol *s = w->spaces[SPACE_SEGMENT].at[i];
        const bool fits = is_sure_to_fit(s);
        const bool joins = fits && before && start_of(s) >= end_of(before) &&
                           (start_of(s) == end_of(before) || end_of(before) >= zeros_from);
        gaps[i] = joins ? start_of(s) - end_of(before) : STANDS_APART;
        if (fits && end_of(s) > zeros_from)
            zeros_from = end_of(s);
        else if (!fits && item_attrs(s)[SEGMENT_INTO].symbols.count)
            zeros_from = UINT64_MAX;
        before = fits ? s : NULL;
    }
}

/* Gaps that cost next to nothing are always filled, and wider ones while segments are too many. */
static uint64_t widest_to_fill(const uint64_t *gaps, uint32_t count)
{
    for (uint64_t widest = CHEAP_GAP;; widest *= 2) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++)
            left += gaps[i] > widest;
        if (left <= MOST_SEGMENTS || widest > UINT32_MAX)
            return widest;
    }
}

uint64_t *plan_segments(writer *w, bool is_memory_imported)
{
    const uint32_t count = w->spaces[SPACE_SEGMENT].count;
    uint64_t *gaps = heap_zeroed(&w->heap, (size_t)count + 1, sizeof *gaps);
    if (!gaps)
        return NULL;
    measure_gaps(w, is_memory_imported, gaps);
    const uint64_t widest = widest_to_fill(gaps, count);
    /* Code that names segments does so by their indexes, which merging would change. */
    for (uint32_t i = 0; i <= count; i++)
        if (i == count || gaps[i] > widest || w->needs_data_count)
            gaps[i] = STANDS_APART;
    return gaps;
}
