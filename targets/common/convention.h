/* convention.h - how C passes values, on Linux for x86-64 and for AArch64.
 *
 * On both, a small struct travels in pieces, one to a register.  If there are too few registers
 * left for all of it, it goes on the stack.
 */
#ifndef TARGETS_COMMON_CONVENTION_H
#define TARGETS_COMMON_CONVENTION_H

#include "targets/common/c_layout.h"

typedef enum {
    PASS_SCALAR,    /* a built-in scalar, or no result */
    PASS_REGISTERS, /* in pieces */
    PASS_MEMORY,    /* a copy on the stack; for a result, at an address that the caller passes */
    PASS_REFERENCE, /* a parameter, as the address of a copy, which is its one piece */
    PASS_UNKNOWN    /* its members, or the target's convention, are not known */
} passing_kind;

enum { MOST_PASSED_PIECES = 4 };

typedef struct {
    passing_kind kind;
    c_layout layout;
    unsigned num_pieces, piece_size;
    bool is_float[MOST_PASSED_PIECES];
    uint8_t positions[MOST_PASSED_PIECES]; /* among the registers of its class */
    bool is_on_stack;                      /* so that it has no positions */
} passing;

/* A number of registers of each class. */
typedef struct {
    unsigned integers, floats;
} registers;

typedef struct calling_convention {
    const char *target, *triple; /* the processor's name, and LLVM's for the system */
    registers for_arguments;
    void (*classify)(passing *p); /* gives a struct its kind and its pieces */
    bool extends_narrow_integers; /* whoever gives one, to an int */
    bool passes_result_address;   /* as the first argument */

    /* A struct's registers are a row of one class, and no later argument goes before them. */
    bool takes_rows;
} calling_convention;

extern const calling_convention system_v, aapcs64;

#define KNOWN_TARGETS "x86_64 and aarch64"

/* The module's annotation that names the processor that it is for. */
#define TARGET_ANNOTATION "target"

/* Each gives NULL if it is not known.  A module that names no processor is for the host. */
const calling_convention *convention_named(const char *target);
const calling_convention *host_convention(void);
const calling_convention *convention_for(const stil_module *m);

/* Begins a call, or a definition.  The type is NULL if there is no result. */
passing pass_result(layouts *known, const stil_type *type, registers *taken);

/* The parameters must come in their order. */
passing pass_param(layouts *known, const stil_type *type, registers *taken);

#endif
