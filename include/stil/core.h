/* core.h - the handles and plain values that every other header speaks of.
 *
 * Three rules hold for the whole API:
 *
 *  - A handle stays valid until its module is released, wherever it is kept.
 *  - A call that fails adds a diagnostic to the module and returns NULL, the poison handle.  Every
 *    call accepts poison quietly, so a front end checks once, with stil_verify.
 *  - One thread at a time uses a function.  Different functions may be used on different threads.
 *
 * Names follow one pattern.  stil_new_X makes an X; if that can be freed on its own, stil_X_release
 * does so.  stil_set_X changes what stil_X, or stil_X_of, reads; on a builder, it emits a write.
 * stil_num_Xs counts what has an index, and stil_first_X and stil_next_X walk a list.  Structs that
 * you fill in begin as zeros, and their `reserved` fields stay so: later versions give those
 * meanings.  One that is not zero is an error, as is a flag that a call does not know.
 */
#ifndef STIL_CORE_H
#define STIL_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STIL_VERSION "0.1.0"

/* These bracket declarations that have C linkage and that the shared library exports. */
#ifdef __cplusplus
#define STIL_BEGIN_API                                 \
    _Pragma("GCC visibility push(default)") extern "C" \
    {
#define STIL_END_API \
    }                \
    _Pragma("GCC visibility pop")
#else
#define STIL_BEGIN_API _Pragma("GCC visibility push(default)")
#define STIL_END_API _Pragma("GCC visibility pop")
#endif

#define STIL_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))

STIL_BEGIN_API

typedef struct stil_il stil_il;           /* a set of operators and types: see table.h */
typedef struct stil_module stil_module;   /* owns everything below */
typedef struct stil_source stil_source;   /* a file that positions point into */
typedef struct stil_type stil_type;       /* interned, so types compare with == */
typedef struct stil_func stil_func;       /* the four kinds of symbol: a function, */
typedef struct stil_global stil_global;   /* a mutable value, */
typedef struct stil_data stil_data;       /* bytes that have an address, */
typedef struct stil_item stil_item;       /* and whatever else an IL declares */
typedef struct stil_stmt stil_stmt;       /* a node of a function's tree */
typedef struct stil_block stil_block;     /* a node of its control-flow graph */
typedef struct stil_assign stil_assign;   /* vars := rhs, or a phi */
typedef struct stil_var stil_var;         /* assigned once; compare with stil_same_var */
typedef struct stil_local stil_local;     /* assigned any number of times */
typedef struct stil_context stil_context; /* a running program: see run.h */

/* A module, symbol, statement, block, assignment, var or local.  Each converts without a cast.
 * Where a call reads a symbol of one kind, one of another is like poison. */
typedef void stil_node;

/* A place in a source.  Lines and columns count from 1, columns in bytes; 0 is "unknown". */
typedef struct {
    const stil_source *source;
    uint32_t line, column;
} stil_pos;

/* A value, whose type is known from elsewhere. */
typedef union {
    int64_t i64;
    int32_t i32;
    bool boolean;
    float f32;
    double f64;
    uint64_t address;  /* a ptr or a function */
    const void *bytes; /* a tuple, a vector or a declared type: stil_type_size bytes */
} stil_value;

typedef struct {
    const int64_t *items;
    size_t count;
} stil_ints;

typedef struct {
    const stil_type *const *items;
    size_t count;
} stil_types;

typedef struct {
    stil_node *const *items;
    size_t count;
} stil_symbols;

/* A constant argument of an operator or an item.  Its descriptor says which member is meant. */
typedef union {
    int64_t integer;
    double real;
    bool boolean;
    const char *string;
    const stil_type *type;
    stil_node *symbol;
    stil_ints ints;
    stil_types types;
    stil_symbols symbols;
} stil_attr;

/* What passes must respect in an operator or an imported function: a set of these bits. */
typedef unsigned stil_traits;
enum {
    STIL_PURE = 0,             /* nothing: the results depend on the arguments alone */
    STIL_COMMUTATIVE = 1 << 0, /* the first two operands may change places */
    STIL_MAY_TRAP = 1 << 1,
    STIL_READS = 1 << 2,  /* memory, or any other state */
    STIL_WRITES = 1 << 3, /* likewise, output included */
    STIL_PINNED = 1 << 4, /* must not be moved, merged with its like, or copied */
    STIL_EFFECTS = STIL_MAY_TRAP | STIL_READS | STIL_WRITES
};

/* Why a program stopped: one of these, or a code of the user's from STIL_TRAP_USER up. */
typedef uint32_t stil_trap_code;
enum {
    STIL_NO_TRAP,
    STIL_TRAP_UNREACHABLE,
    STIL_TRAP_DIVIDE_BY_ZERO,
    STIL_TRAP_OVERFLOW,
    STIL_TRAP_BAD_CONVERSION,
    STIL_TRAP_BAD_ACCESS,
    STIL_TRAP_BAD_CALL,
    STIL_TRAP_STACK_OVERFLOW,
    STIL_TRAP_STEP_LIMIT,
    STIL_TRAP_OUT_OF_MEMORY,
    STIL_TRAP_LEAK,
    STIL_TRAP_OUTPUT_FAILED,
    STIL_TRAP_NO_MEANING,
    STIL_TRAP_UNCAUGHT,
    STIL_TRAP_USER = 256
};

/* The version of the library in use, which may be newer than STIL_VERSION. */
const char *stil_version(void);

/* A built-in code's name in the text form, such as "divide_by_zero"; NULL for any other code. */
const char *stil_trap_name(stil_trap_code code);

STIL_END_API
#endif
