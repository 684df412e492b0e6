/* convention.c - classifying parameters and results. */
#include "targets/common/convention.h"

#include "il/module/layout.h"

enum { WORD = 8 };

static unsigned words_in(const c_layout *layout)
{
    return (unsigned)(round_up(layout->size, WORD) / WORD);
}

/* Each 8 bytes of up to 16 take a float register if they hold only floats. */
static void classify_for_system_v(passing *p)
{
    p->kind = p->layout.size > 2 * WORD ? PASS_MEMORY
              : p->layout.is_opaque     ? PASS_UNKNOWN
                                        : PASS_REGISTERS;
    for (size_t at = 0; p->kind == PASS_REGISTERS && at < p->layout.size; at += WORD)
        p->is_float[p->num_pieces++] = !memchr(p->layout.bytes + at, BYTE_INTEGER, WORD);
}

/* Up to four floats of one type take a register each, and anything else integer registers.  What
 * cannot be read might be four of C's widest. */
static void classify_for_aapcs64(passing *p)
{
    const c_layout *layout = &p->layout;
    const unsigned real_size = layout->kinds == 1 << BYTE_FLOAT    ? 4
                               : layout->kinds == 1 << BYTE_DOUBLE ? 8
                                                                   : 0;
    if (layout->is_opaque && layout->size <= MOST_PASSED_PIECES * 16) {
        p->kind = PASS_UNKNOWN;
    } else if (real_size && layout->size <= MOST_PASSED_PIECES * real_size &&
               !memchr(layout->bytes, BYTE_PADDING, layout->size)) {
        p->kind = PASS_REGISTERS;
        p->piece_size = real_size;
        while (p->num_pieces < layout->size / real_size)
            p->is_float[p->num_pieces++] = true;
    } else {
        p->kind = layout->size > 2 * WORD ? PASS_REFERENCE : PASS_REGISTERS;
        p->num_pieces = p->kind == PASS_REFERENCE ? 1 : words_in(layout);
    }
}

const calling_convention system_v = {"x86_64",
                                     "x86_64-pc-linux-gnu",
                                     {6, 8},
                                     classify_for_system_v,
                                     .extends_narrow_integers = true,
                                     .passes_result_address = true};

const calling_convention aapcs64 = {
    "aarch64", "aarch64-unknown-linux-gnu", {8, 8}, classify_for_aapcs64, .takes_rows = true};

const calling_convention *convention_named(const char *target)
{
    return strcmp(target, system_v.target) == 0  ? &system_v
           : strcmp(target, aapcs64.target) == 0 ? &aapcs64
                                                 : NULL;
}

const calling_convention *host_convention(void)
{
#if defined __x86_64__ && defined __linux__
    return &system_v;
#elif defined __AARCH64EL__ && defined __linux__
    return &aapcs64;
#else
    return NULL;
#endif
}

const calling_convention *convention_for(const stil_module *m)
{
    const char *target = stil_annotation(m, TARGET_ANNOTATION);
    const calling_convention *named = target ? convention_named(target) : NULL;
    return named ? named : host_convention();
}

/* ---- Calls ---- */

static passing classify(layouts *known, const stil_type *type)
{
    passing p = {PASS_SCALAR, c_layout_of(known, type), .piece_size = WORD};
    if (!is_boxed(type))
        p.is_float[p.num_pieces++] = p.layout.bytes[0] != BYTE_INTEGER;
    else if (known->convention && known->m->pointer_bits == 64)
        known->convention->classify(&p);
    else
        p.kind = PASS_UNKNOWN;
    return p;
}

/* Gives the pieces the next registers, whether there are so many or not. */
static void take_positions(passing *p, registers *taken)
{
    for (unsigned i = 0; i < p->num_pieces; i++)
        p->positions[i] = (uint8_t)(p->is_float[i] ? taken->floats++ : taken->integers++);
}

passing pass_result(layouts *known, const stil_type *type, registers *taken)
{
    passing p = type ? classify(known, type) : (passing){.kind = PASS_SCALAR};
    if (p.kind == PASS_REFERENCE)
        p = (passing){PASS_MEMORY, .layout = p.layout};
    take_positions(&p, &(registers){0});
    *taken = (registers){p.kind == PASS_MEMORY && known->convention->passes_result_address, 0};
    return p;
}

passing pass_param(layouts *known, const stil_type *type, registers *taken)
{
    const calling_convention *c = known->convention;
    passing p = classify(known, type);
    if (!c)
        return p;
    registers after = *taken;
    if (c->takes_rows && p.kind == PASS_REGISTERS && !p.is_float[0] && p.layout.alignment > WORD)
        after.integers += after.integers % 2;
    take_positions(&p, &after);
    const registers all = c->for_arguments;
    p.is_on_stack = !p.num_pieces || after.integers > all.integers || after.floats > all.floats;
    if (!p.is_on_stack)
        *taken = after;
    else if (c->takes_rows && p.num_pieces)
        *taken = p.is_float[0] ? (registers){taken->integers, all.floats}
                               : (registers){all.integers, taken->floats};
    else if (p.kind == PASS_REGISTERS && !p.layout.is_scalar)
        p.kind = PASS_MEMORY;
    return p;
}
