/* translate.h - a function as the interpreter runs it: flat steps over the bytes of a frame. */
#ifndef RUN_INTERPRETER_TRANSLATE_H
#define RUN_INTERPRETER_TRANSLATE_H

#include "il/evaluation/program.h"

/* `a`, `b` and `c` are offsets into the frame, unless said otherwise. */
typedef enum {
    STEP_EVAL,          /* run `evaluate` on `site` */
    STEP_EVAL_LANES,    /* run the operator with the opcode a on each lane of `site` */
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
    STEP_LOAD,          /* a = c bytes at the host's address `word` */
    STEP_STORE,         /* the reverse */
    STEP_REGION,        /* what follows is in the region with the number a */
    STEP_CLAIM,         /* the parameter a, which is called `name`, is [noalias] */
    STEP_LOSE_TRACK,    /* of the claims on the pointer a */
    STEP_END_CLAIMS,    /* the function has made a of those */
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
    int64_t value;
    uint32_t target;
} switch_case;

struct step {
    uint8_t code;
    uint8_t cost; /* 1 in the step that stands for an assignment or a conditional branch */
    uint32_t a, b, c;
    union {
        stil_evaluator evaluate;
        const struct prepared_symbol *callee;
        switch_case *cases; /* sorted */
        uint64_t word;
        const char *name;
    };
    const placed_site *site;
};

/* A program for an engine.  `addresses` are by the id of a symbol.  A call through a pointer that
 * is to no function of the program goes to the import that `foreign_callers` has for its type,
 * which is given the pointer first.  That table must last. */
stil_program *new_shared_program(stil_module *module, const uintptr_t *addresses,
                                 const symbol *const *foreign_callers);

/* Translates the body of a function that verifies. */
bool translate_func(stil_program *p, prepared_symbol *target);

#endif
