/* program.h - a module that is ready to run, as evaluators see it: symbols at addresses. */
#ifndef IL_EVALUATION_PROGRAM_H
#define IL_EVALUATION_PROGRAM_H

#include <stil/run.h>

#include "il/handle.h"

typedef struct step step; /* of the engine that runs it */

typedef struct {
    stil_site site;
    stil_pos position;
    uint8_t num_attrs, first_body;
} placed_site;

typedef struct prepared_symbol {
    const symbol *symbol;
    bool imported;
    uint64_t address; /* or, for a global, its offset among the globals */

    /* A frame holds the cells that vars share, and then a copy of `preset`. */
    const step *steps;
    const stil_pos *positions; /* of each step */
    const uint32_t *param_offsets;
    const void *preset; /* literals, the defaults of locals, and the results of pinned operations */
    uint32_t preset_offset, preset_size, frame_size;
} prepared_symbol;

struct stil_program {
    stil_module *module;
    const stil_il *il; /* the module may be lowered meanwhile */
    /* stil_run, by which evaluators run the bodies of operations. */
    stil_status (*run)(stil_context *, const stil_func *, const stil_value *, size_t, stil_value *);
    heap heap;
    pool pool;
    prepared_symbol *symbols; /* by id; those of erased symbols are zero */
    uint32_t num_symbols;
    size_t globals_size;
    uint64_t end_of_data;      /* an address */
    VEC(const char *) regions; /* their names, by number; empty if the program names none */
    map regions_by_name;

    /* A *shared* program is an engine's, whose symbols all lie at addresses of the host. */
    bool is_shared;
    map funcs_by_address;
    const symbol *const *foreign_callers; /* by the id of a type: see new_shared_program */
};

/* The address space.  Functions come first, then data objects and (with 32-bit pointers) the host's
 * ranges, and then the stack.  With 64-bit pointers, no host address lies this high. */
typedef struct {
    uint64_t funcs, stack, end;
    uint64_t gap; /* between objects, so that an overrun hits none */
} address_space;

enum { FUNC_STRIDE = 16 };

static inline address_space address_space_of(const stil_module *m)
{
    if (m->pointer_bits == 32)
        return (address_space){1 << 16, UINT64_C(3) << 30, UINT64_C(1) << 32, 64};
    return (address_space){UINT64_C(4) << 60, UINT64_C(5) << 60, UINT64_C(8) << 60, 1 << 20};
}

/* The prepared form of a symbol of this kind, or NULL if the handle is no such symbol. */
static inline const prepared_symbol *find_prepared(const stil_program *p, const stil_node *handle,
                                                   node_kind kind)
{
    const symbol *s = symbol_node(handle);
    bool known = s && s->kind == kind && s->id < p->num_symbols && p->symbols[s->id].symbol == s;
    return known ? &p->symbols[s->id] : NULL;
}

#endif
