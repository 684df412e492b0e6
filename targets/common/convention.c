/* convention.c - classifying parameters and results. */
#include "targets/common/convention.h"

#include "il/module/layout.h"

enum { PIECE = 8, MOST_IN_REGISTERS = 2 * PIECE };

static passing classify(layouts *known, const stil_type *type)
{
    passing p = {PASS_SCALAR, .layout = c_layout_of(known, type)};
    if (is_boxed(type) && !(knows_convention && known->m->pointer_bits == 64))
        p.kind = PASS_UNKNOWN;
    else if (p.layout.size > MOST_IN_REGISTERS)
        p.kind = PASS_MEMORY;
    else if (is_boxed(type))
        p.kind = p.layout.is_opaque ? PASS_UNKNOWN : PASS_REGISTERS;
    if (p.kind == PASS_MEMORY || p.kind == PASS_UNKNOWN)
        return p;
    for (size_t at = 0; at < p.layout.size; at += PIECE)
        p.is_float[p.num_pieces++] = !memchr(p.layout.bytes + at, BYTE_INTEGER, PIECE);
    return p;
}

passing pass_result(layouts *known, const stil_type *type, registers *left)
{
    passing p = type ? classify(known, type) : (passing){.kind = PASS_SCALAR};
    *left = all_registers;
    left->integers -= p.kind == PASS_MEMORY;
    return p;
}

passing pass_param(layouts *known, const stil_type *type, registers *left)
{
    passing p = classify(known, type);
    unsigned floats = (unsigned)p.is_float[0] + p.is_float[1], integers = p.num_pieces - floats;
    if (floats <= left->floats && integers <= left->integers)
        *left = (registers){left->integers - integers, left->floats - floats};
    else if (p.kind == PASS_REGISTERS && !p.layout.is_scalar)
        p.kind = PASS_MEMORY;
    return p;
}
