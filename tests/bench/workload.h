/* workload.h - seeded, deterministic workload for SSA-construction benchmarks.
 *
 * A workload is a flat array of events describing structured functions.  Each
 * function takes `variables` i64 parameters and has as many mutable variables;
 * variable i starts as parameter i.  Comparisons are signed, arithmetic wraps.
 * The programs are meant to be compiled, not run: loops need not terminate.
 *
 * Every function has exactly `length` events, is properly nested, and ends in
 * its only WL_RETURN.  Initialising the variables is not an event, and the
 * xors of the return count as one.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    WL_MAX_VARS = 1000,     /* variables (and parameters) per function */
    WL_MAX_DEPTH = 6,       /* deepest nesting of IF and WHILE */
    WL_ASSIGN_PERCENT = 85, /* chance that a free choice is an assignment */
    WL_CONST_PERCENT = 30,  /* chance that its second operand is a constant */
};

typedef enum {
    WL_ASSIGN, /* v[dst] = v[a] op (imm != 0 ? imm : v[b]) */
    WL_IF,     /* if (v[a] < v[b]) { */
    WL_ELSE,   /* } else {               optional, at most one per IF */
    WL_WHILE,  /* while (v[a] < v[b]) { */
    WL_BREAK,  /* if (v[a] < v[b]) break;   leaves the innermost WHILE */
    WL_END,    /* }                      closes the innermost IF or WHILE */
    WL_RETURN, /* return v[0] ^ v[1] ^ ... ^ v[variables - 1]; */
    WL_KIND_COUNT
} wl_kind;

typedef enum { WL_ADD, WL_SUB, WL_MUL, WL_XOR, WL_AND, WL_OP_COUNT } wl_op;

/* Fields that a kind does not mention are zero. */
typedef struct {
    uint8_t kind; /* a wl_kind */
    uint8_t op;   /* a wl_op */
    uint16_t dst;
    uint16_t a, b; /* always distinct, so that x - x and x < x do not fold */
    uint16_t imm;  /* 2..1001, or 0 when the second operand is v[b] */
} wl_event;

typedef struct {
    wl_event *events; /* function f starts at events + f * length */
    size_t functions;
    size_t length; /* events per function */
    uint32_t variables;
} wl_workload;

/* Returns a number in [0, n) from the high bits of a 64-bit LCG (Knuth's MMIX
 * constants). */
static inline uint32_t wl_random(uint64_t *rng, uint32_t n)
{
    *rng = *rng * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(((*rng >> 32) * n) >> 32);
}

/* Chooses among the control events that are legal here.  `open` holds the
 * kinds of the `depth` enclosing constructs, and `room` counts the events still
 * to come before the return, this one included. */
static inline wl_kind wl_pick_control(uint64_t *rng, const wl_kind *open, size_t depth, size_t room)
{
    bool can_open = depth < WL_MAX_DEPTH && room >= depth + 2;
    bool in_loop = false;
    for (size_t i = 0; i < depth; i++)
        in_loop = in_loop || open[i] == WL_WHILE;

    uint32_t weight[WL_KIND_COUNT] = {0}, total = 0;
    weight[WL_IF] = can_open ? 4 : 0;
    weight[WL_WHILE] = can_open ? 2 : 0;
    weight[WL_ELSE] = depth > 0 && open[depth - 1] == WL_IF ? 6 : 0;
    weight[WL_BREAK] = in_loop ? 2 : 0;
    weight[WL_END] = depth > 0 ? 7 : 0;
    for (int k = 0; k < WL_KIND_COUNT; k++)
        total += weight[k];
    if (total == 0)
        return WL_ASSIGN;

    int kind = 0;
    for (uint32_t r = wl_random(rng, total); r >= weight[kind]; kind++)
        r -= weight[kind];
    return (wl_kind)kind;
}

/* Makes an event of the given kind with random operands. */
static inline wl_event wl_make_event(uint64_t *rng, wl_kind kind, uint32_t variables)
{
    wl_event e = {.kind = (uint8_t)kind};
    if (kind == WL_ELSE || kind == WL_END || kind == WL_RETURN)
        return e;
    e.a = (uint16_t)wl_random(rng, variables);
    e.b = (uint16_t)((e.a + 1 + wl_random(rng, variables - 1)) % variables);
    if (kind == WL_ASSIGN) {
        e.op = (uint8_t)wl_random(rng, WL_OP_COUNT);
        e.dst = (uint16_t)wl_random(rng, variables);
        if (wl_random(rng, 100) < WL_CONST_PERCENT)
            e.imm = (uint16_t)(2 + wl_random(rng, 1000));
    }
    return e;
}

/* Writes one function of `length` (at least 1) events to `out`. */
static inline void wl_fill_function(uint64_t *rng, wl_event *out, size_t length, uint32_t variables)
{
    wl_kind open[WL_MAX_DEPTH];
    size_t depth = 0;

    for (size_t room = length - 1; room > 0; room--) {
        wl_kind kind;
        if (room == depth) /* only just enough room to close everything */
            kind = WL_END;
        else if (wl_random(rng, 100) < WL_ASSIGN_PERCENT)
            kind = WL_ASSIGN;
        else
            kind = wl_pick_control(rng, open, depth, room);

        if (kind == WL_IF || kind == WL_WHILE)
            open[depth++] = kind;
        else if (kind == WL_ELSE)
            open[depth - 1] = WL_ELSE;
        else if (kind == WL_END)
            depth--;
        *out++ = wl_make_event(rng, kind, variables);
    }
    *out = wl_make_event(rng, WL_RETURN, variables);
}

/* Generates a workload; the caller frees `events`, which is NULL if a size is
 * out of range or memory runs out.  The standard shapes are "many" (10000, 100) and
 * "big" (1, 1000000). */
static inline wl_workload wl_generate(size_t functions, size_t length, uint32_t variables,
                                      uint64_t seed)
{
    wl_workload w = {NULL, functions, length, variables};
    if (functions > 0 && length > 0 && length <= SIZE_MAX / sizeof(wl_event) && variables >= 2 &&
        variables <= WL_MAX_VARS)
        w.events = calloc(functions, length * sizeof(wl_event));
    for (size_t f = 0; w.events && f < functions; f++)
        wl_fill_function(&seed, w.events + f * length, length, variables);
    return w;
}

#endif
