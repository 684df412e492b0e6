/* c_tree.h - C after it has been read: expressions with every conversion spelled out, and
 * statements. */
#ifndef PASSES_MEANINGS_C_TREE_H
#define PASSES_MEANINGS_C_TREE_H

#include "passes/meanings/c_types.h"

enum { MOST_SCALARS = 4096 }; /* of a value that is computed; an array in memory may have more */

typedef struct c_expr c_expr;
typedef struct c_stmt c_stmt;

typedef struct {
    span name;
    const c_type *type;
    bool is_exposed;   /* its address is needed, so it lies in memory */
    bool is_written;   /* after it has got its first value */
    const char *bytes; /* of a constant object, which is static */

    /* Where it is while IL is built: see `place` in build.c. */
    stil_data *data;
    stil_var *address;
    uint32_t home;
} c_variable;

typedef struct c_function {
    span name;
    const c_type *type;
    const char *stock;    /* the stem of the stock operator that it is, or NULL */
    const char *imported; /* its name in libm, if it must be called there; or NULL */
    uint32_t weight;      /* of a call, if one can neither trap nor be seen; else 0 */

    const char *text;    /* of a body that is still to be read */
    const c_type *real;  /* what the word `real` means in that text, if it is the library's */
    const char *why_not; /* the body could not be read */
    c_variable **params;
    const c_stmt *body;
    struct c_call *calls; /* that the body makes */
    uint32_t visit;       /* the last search that has met it */

    stil_func *built;
    struct c_function *next_to_build;
} c_function;

typedef struct c_call {
    c_function *callee;
    struct c_call *next;
} c_call;

/* One value of an initializer.  With no expression, it makes that part zeros again. */
typedef struct c_init {
    const c_type *type;
    uint32_t offset, first_scalar;
    const c_expr *value;
    struct c_init *next;
} c_init;

typedef enum {
    C_ADD,
    C_SUB,
    C_MUL,
    C_DIV,
    C_REM,
    C_AND,
    C_OR,
    C_XOR,
    C_SHL,
    C_SHR,
    C_EQ,
    C_NE,
    C_LT,
    C_LE,
    C_GT,
    C_GE,
    C_NEGATE,
    C_INVERT /* each bit of an integer, or a bool */
} c_operator;

typedef enum {
    EXPR_CONSTANT, /* `bits`, or `real` */
    EXPR_VARIABLE,
    EXPR_DEFINE,  /* the variable, once `inits` have given it a value */
    EXPR_PART,    /* of `a`: a member, or an element whose index is a constant */
    EXPR_FOLLOW,  /* *a */
    EXPR_ADDRESS, /* &a */
    EXPR_CONVERT,
    EXPR_OPERATE, /* on operands of one type, but that bytes are added to a pointer */
    EXPR_CHOOSE,  /* a ? b : c, which && and || become too */
    EXPR_COMMA,
    EXPR_ASSIGN, /* a = b, where b may use the variable `old` for what a held */
    EXPR_CALL
} c_expr_kind;

struct c_expr {
    c_expr_kind kind;
    const c_type *type;
    c_expr *a, *b, *c;
    c_operator op;
    bool gives_old;   /* an assignment, as x++ is */
    bool is_harmless; /* it may be computed where it is not wanted */
    uint32_t depth, weight;
    union {
        uint64_t bits;
        double real;
        struct {
            c_variable *variable;
            const c_init *inits;
        };
        c_variable *old;
        struct {
            uint32_t offset, first_scalar;
        };
        struct {
            c_function *callee;
            c_expr **args;
        };
    };
};

typedef enum {
    STMT_COMPUTE,
    STMT_BLOCK,
    STMT_IF,
    STMT_WHILE, /* or a `for`, with its step */
    STMT_DO,
    STMT_SWITCH,
    STMT_CASE, /* a label, which stands directly in its switch; the default has no value */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN
} c_stmt_kind;

struct c_stmt {
    c_stmt_kind kind;
    const c_expr *value, *step;
    const c_stmt *body, *otherwise;
    c_stmt *next;
};

/* One clause of an operator: a guard if it has a trap, or else a result or an effect. */
typedef struct c_step {
    const c_expr *value;
    stil_trap_code trap;
    struct c_step *next;
} c_step;

/* What an operator means at one list of types. */
typedef struct {
    const char *why_not;                  /* it could not be read; else NULL */
    c_variable *attrs[16], *operands[16]; /* NULL where the C does not use one */
    const c_step *steps;
} c_meaning;

#endif
