/* runtime.h - the functions, written in `base`, that lowered Bril programs call.
 *
 * A module gets those that it needs, and imports only putchar, calloc and free.
 */
#ifndef OPS_BRIL_RUNTIME_H
#define OPS_BRIL_RUNTIME_H

#include <stil/base.h>

#include "passes/lower/named.h"

/* A pointer is (allocation: i32, generation: i32, index: i64), as in the interpreter. */
typedef enum {
    HELPER_PUTCHAR,
    HELPER_CALLOC,
    HELPER_FREE,
    HELPER_PRINT_TEXT,  /* (i64): its bytes, lowest first, up to a zero */
    HELPER_PRINT_INT,   /* (i64) */
    HELPER_PRINT_CHAR,  /* (i32) */
    HELPER_PRINT_FLOAT, /* (f64) */
    HELPER_ALLOC,   /* (count, size: i64) -> (allocation, generation); allocation 0 if it fails */
    HELPER_RECORD,  /* (allocation, generation) -> ptr; null if there is none */
    HELPER_PLACE,   /* (pointer, size: i64, writing: bool) -> ptr; null if it is a misuse */
    HELPER_RELEASE, /* (pointer) -> bool; false if it is a misuse */
    NUM_HELPERS
} helper;

typedef enum { HEAP_RECORDS, HEAP_COUNT, HEAP_FIRST_FREE, HEAP_LIVE, NUM_HEAP_GLOBALS } heap_global;

/* The state of the lowering. */
typedef struct {
    stil_func *helpers[NUM_HELPERS];
    stil_global *globals[NUM_HEAP_GLOBALS];
} runtime;

/* Calls a helper, which is made if it is new, with as many of `args` as it has parameters. */
base_assign call_helper(stil_expansion *x, base_builder b, helper which, const base_var *args);

#define CALL(x, b, which, ...) call_helper(x, b, which, (const base_var[]){__VA_ARGS__})

stil_global *heap_state(stil_expansion *x, heap_global which);

/* Prints up to eight bytes. */
void print_text(stil_expansion *x, base_builder b, const char *text);

/* These build the bodies (runtime_print.c and runtime_heap.c), given the parameters. */
void build_print_text(stil_expansion *x, base_builder b, const base_var *args);
void build_print_int(stil_expansion *x, base_builder b, const base_var *args);
void build_print_char(stil_expansion *x, base_builder b, const base_var *args);
void build_print_float(stil_expansion *x, base_builder b, const base_var *args);
void build_alloc(stil_expansion *x, base_builder b, const base_var *args);
void build_record(stil_expansion *x, base_builder b, const base_var *args);
void build_place(stil_expansion *x, base_builder b, const base_var *args);
void build_release(stil_expansion *x, base_builder b, const base_var *args);

/* Shorthands for i64s, with a builder `b` in scope.  An argument list has at most one that emits,
 * since C leaves their order open. */
#define INT(n) base_i64(b, n)
#define GET(local) base_get(b, local)
#define OP(name, ...) base_op_##name##_i64(b, __VA_ARGS__)
#define NULL_PTR base_default_value(base_builder_func(b), STIL_PTR)

#endif
