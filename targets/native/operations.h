/* operations.h - what the instructions of the machine IR do, and their variants. */
#ifndef TARGETS_NATIVE_OPERATIONS_H
#define TARGETS_NATIVE_OPERATIONS_H

/* What every processor has.  Its own operations follow. */
enum {
    M_COPY,    /* result = B */
    M_LOAD,    /* result = `size` bytes of B, extended as the variant says */
    M_STORE,   /* B = A, or `immediate` if there is no A */
    M_ADDRESS, /* result = the address of B */
    M_SELECT,  /* result = the variant's condition holds ? B : A */
    M_TRAP_IF, /* with the code `immediate` */
    M_POLL,    /* lets the host stop a loop */
    M_RECEIVE, /* result = the register that the variant names, from a call or from the caller */
    M_PASS,    /* that register = A, for the call or the return that ends the row of these */
    M_CALL,    /* of symbol `immediate`, or if that is -1, of what has been passed in `callee` */
    M_RETURN,  /* this and the next four end a block */
    M_TRAP,
    M_JUMP,
    M_BRANCH,
    M_SWITCH, /* on A, by `displacement` cases from number `immediate`; the result is scratch */

    /* Unless it says otherwise, each of the rest is "result = A op B" or "result = op B". */
    M_ADD, /* these six need set the flags only if the variant is SETS_FLAGS */
    M_SUB,
    M_AND,
    M_OR,
    M_XOR,
    M_MUL,
    M_CMP,  /* A with B; or with no A, the memory B with `immediate` */
    M_TEST, /* compares A & B with 0 */
    M_NEG,  /* of A, as is the next */
    M_NOT,
    M_SHIFT, /* by an immediate; the variant says how, as for the next */
    M_SHIFT_BY,
    M_MUL_LOW,  /* unsigned, for its flags */
    M_MUL_HIGH, /* for these three, the variant says whether the operands are signed */
    M_DIV,
    M_REM,
    M_CTZ,
    M_CLZ,
    M_POPCNT,
    M_SET, /* whether the variant's condition holds */

    M_FADD,
    M_FSUB,
    M_FMUL,
    M_FDIV,
    M_FMIN, /* as `base` has it */
    M_FMAX,
    M_FMA, /* A * INDEX + B */
    M_SQRT,
    M_ROUND, /* as the variant says */
    M_WIDEN, /* from f32 to f64 */
    M_NARROW,
    M_FCMP,     /* for any condition but equality, */
    M_FEQUAL,   /* and for that */
    M_TO_FLOAT, /* for these two, the variant is the size of the integer */
    M_TRUNCATE,
    M_MOVE_BITS, /* from one class of registers to the other */
    FIRST_OWN_OP
};

enum { ZERO_EXTENDED, SIGNED_TO_32, SIGNED_TO_64 };
enum { SETS_FLAGS = 1 };
enum { ROTATE_LEFT, ROTATE_RIGHT, SHIFT_LEFT = 4, SHIFT_RIGHT, SHIFT_SIGNED = 7 };
enum { TO_NEAREST, DOWNWARDS, UPWARDS, TOWARDS_ZERO };

/* The variant of a call: 0, or for a variadic one, 1 more than the float registers that it fills.
 */

/* Conditions.  "Below" and "above" are unsigned.  These numbers, and those of shifts and roundings,
 * are x86's, which so needs no table. */
enum {
    IF_OVERFLOW,
    IF_BELOW = 2,
    IF_NOT_BELOW,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_NOT_ABOVE,
    IF_ABOVE,
    IF_SIGN,
    IF_UNORDERED = 10,
    IF_LESS = 12,
    IF_NOT_LESS,
    IF_NOT_GREATER,
    IF_GREATER,

    /* What has set the flags is added, where processors differ in what it leaves there. */
    OF_REALS = 16, /* a NaN counts as below */
    OF_SUM = 32,   /* which is "below" if it has carried */
    OF_PRODUCT = 48,

    ALWAYS = 255
};

/* The variant of an operation which every processor has, but no condition. */
const char *describe_common_variant(unsigned op, unsigned variant);

#endif
