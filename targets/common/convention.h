/* convention.h - how C passes values on x86-64, by the System V ABI.
 *
 * A struct of up to 16 bytes travels in one register for each 8 bytes: a float register if those
 * hold only floats, and an integer register otherwise.  If there are too few left for all of it, or
 * it is larger, it travels in memory.
 */
#ifndef TARGETS_COMMON_CONVENTION_H
#define TARGETS_COMMON_CONVENTION_H

#include "targets/common/c_layout.h"

typedef enum {
    PASS_SCALAR,    /* a built-in scalar, or no result */
    PASS_REGISTERS, /* in pieces */
    PASS_MEMORY,    /* a copy on the stack; for a result, at an address that the caller passes */
    PASS_UNKNOWN    /* its members, or the target's convention, are not known */
} passing_kind;

typedef struct {
    passing_kind kind;
    c_layout layout;
    unsigned num_pieces;
    bool is_float[2]; /* by piece */
} passing;

/* A module with pointers of 64 bits is for the system that stil runs on. */
#if defined __x86_64__ && defined __linux__
static const bool knows_convention = true;
#else
static const bool knows_convention = false;
#endif

/* The registers that a call has not used yet. */
typedef struct {
    unsigned integers, floats;
} registers;

static const registers all_registers = {6, 8};

/* Begins a call, or a definition.  The type is NULL if there is no result. */
passing pass_result(layouts *known, const stil_type *type, registers *left);

/* The parameters must come in their order. */
passing pass_param(layouts *known, const stil_type *type, registers *left);

#endif
