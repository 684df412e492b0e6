/* origins.c - the origins of pointers that operators and the host make. */
#include "il/evaluation/origins.h"

#include "il/evaluation/claims.h"
#include "il/evaluation/memory.h"
#include "il/types/value.h"

pointer pointer_at(const stil_context *c, uint64_t address)
{
    return (pointer){address, address && object_at(c, address) ? address : 0};
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static void adopt_part(const stil_context *c, const stil_type *type, char *part, uint32_t distance)
{
    if (type->kind == STIL_TYPE_PTR) {
        uint64_t origin = pointer_at(c, value_at(type, part).address).origin;
        memcpy(part + distance, &origin, sizeof origin);
    }
    for (size_t i = 0; type->holds_pointers && i < type->num_elements; i++)
        adopt_part(c, stil_type_element(type, i), part + stil_type_element_offset(type, i),
                   distance);
}

void adopt_pointers(const stil_context *c, const stil_type *type, void *cell)
{
    adopt_part(c, type, cell, origins_offset(type));
}

/* What an operator means by a result.  It may be an operand again, or lie in an operand's object
 * as the host knows that, since C was given the host's pointer to follow. */
static pointer trace_pointer(const stil_context *c, const stil_site *site,
                             const unsigned char *frame, uint64_t result)
{
    pointer traced = {0};
    for (uint32_t i = 0; result && i < site->num_operands; i++) {
        if (site->types[i]->kind != STIL_TYPE_PTR)
            continue;
        pointer given = pointer_in(frame + site->offsets[i]);
        const uint64_t origin = untagged(c, given.origin);
        const region *r = object_at(c, origin ? origin : given.address);
        uint64_t offset = r ? result - (uintptr_t)r->bytes : 0;
        if (given.address == result) {
            /* Of two equal operands with different origins, it could be either. */
            bool is_in_doubt = traced.address == result && traced.origin != given.origin;
            traced = (pointer){result, is_in_doubt ? 0 : given.origin};
        } else if (r && offset <= r->size && (offset < r->size || !traced.address)) {
            traced = pointer_at(c, r->address + offset);
            traced.origin = is_tag(given.origin) ? given.origin : traced.origin;
        }
    }
    if (traced.address)
        return traced;
    return pointer_at(c, c->program->module->pointer_bits == 32 ? (uint32_t)result : result);
}

void trace_results(stil_context *c, const stil_site *site, unsigned char *frame)
{
    uint32_t end = c->origins_given ? 0 : site->num_operands + site->num_results;
    c->origins_given = false;
    for (uint32_t i = site->num_operands; i < end; i++) {
        unsigned char *cell = frame + site->offsets[i];
        if (site->types[i]->kind == STIL_TYPE_PTR) {
            pointer traced = trace_pointer(c, site, frame, pointer_in(cell).address);
            memcpy(cell, &traced, sizeof traced);
        } else {
            adopt_pointers(c, site->types[i], cell);
        }
    }
}
