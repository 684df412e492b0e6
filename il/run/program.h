/* program.h - a module as the interpreter runs it: flat code over the bytes of a frame. */
#ifndef IL_RUN_PROGRAM_H
#define IL_RUN_PROGRAM_H

#include <stil/run.h>

#include "il/module.h"

/* `a`, `b` and `c` are offsets into the frame, unless said otherwise. */
typedef enum {
    STEP_EVAL,          /* run `evaluate` on `site` */
    STEP_MOVE_WORD,     /* a = b, 8 bytes */
    STEP_MOVE_PAIR,     /* a = b, 16 bytes */
    STEP_MOVE,          /* a = b, c bytes */
    STEP_ZERO,          /* c bytes at a */
    STEP_WORD,          /* a = `word` */
    STEP_NARROW,        /* cut the pointer a to 32 bits */
    STEP_DERIVE,        /* the pointer a has been computed from the pointer b */
    STEP_TRACE,         /* find the origins of the results of `site` */
    STEP_GET_GLOBAL,    /* a = c bytes at offset `word` of the globals */
    STEP_SET_GLOBAL,    /* the reverse */
    STEP_JUMP,          /* to step b */
    STEP_LOOP,          /* the same, backwards */
    STEP_BRANCH,        /* to step b if a, and else to step c */
    STEP_SWITCH,        /* on a, among c `cases`, or else to step b */
    STEP_SWITCH_32,     /* the same, on an i32 */
    STEP_CALL,          /* `callee`, with the operands and results of `site` */
    STEP_CALL_INDIRECT, /* the first operand of `site` */
    STEP_RETURN,        /* the operands of `site`, with the stil_status a */
    STEP_TRAP           /* with the code a */
} step_code;

typedef struct {
    stil_site site;
    stil_pos position;
} placed_site;

typedef struct {
    int64_t value;
    uint32_t target;
} switch_case;

typedef struct {
    uint8_t code;
    uint8_t cost; /* 1 in the step that stands for an assignment or a conditional branch */
    uint32_t a, b, c;
    union {
        stil_evaluator evaluate;
        const struct prepared_symbol *callee;
        switch_case *cases; /* sorted */
        uint64_t word;
    };
    const placed_site *site;
} step;

typedef struct prepared_symbol {
    const symbol *symbol;
    bool imported;
    uint64_t address; /* or, for a global, its offset among the globals */

    /* A frame holds the parameters, then a copy of `preset`, then all else. */
    const step *steps;
    const stil_pos *positions; /* of each step */
    const uint32_t *param_offsets;
    const void *preset; /* literals, the defaults of locals, and the results of pinned operations */
    uint32_t preset_offset, preset_size, frame_size;
} prepared_symbol;

struct stil_program {
    stil_module *module;
    const stil_il *il; /* the module may be lowered meanwhile */
    heap heap;
    pool pool;
    prepared_symbol *symbols; /* by id; those of erased symbols are zero */
    uint32_t num_symbols;
    size_t globals_size;
    uint64_t end_of_data; /* an address */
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
const prepared_symbol *find_prepared(const stil_program *p, const stil_node *handle,
                                     node_kind kind);

/* Translates the body of a function that verifies (translate.c). */
bool translate_func(stil_program *p, prepared_symbol *target);

#endif
