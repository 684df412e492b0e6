/* programs.h - seeded random programs, which can be evaluated directly or built in the IL `base`.
 *
 * A program has a few functions, each of which may call the earlier ones; the last is its entry.
 * They share a global and a memory cell, and pass values to the import @emit.  Some divide, so some
 * trap.  Every loop burns fuel, so all end.
 */
#ifndef TESTS_PROGRAMS_H
#define TESTS_PROGRAMS_H

#include <stil/base.h>

#include "tests/support/support.h"

enum { NUM_PARAMS = 3, NUM_LOCALS = 7, NUM_FUNCS = 3, MAX_PARTS = 400, MAX_BLOCKS = 14, FUEL = 24 };

typedef enum {
    /* Simple: these use the locals `to`, `a` and `b`, and the number `n`. */
    DO_CONST,
    DO_COPY,
    DO_ADD,
    DO_ADD_CONST,
    DO_SUB,
    DO_MUL,
    DO_XOR,
    DO_DIV,
    DO_EMIT,
    DO_GET_GLOBAL,
    DO_SET_GLOBAL,
    DO_LOAD,
    DO_STORE,
    DO_CALL,
    /* Structured.  A condition is a < b, and `n` picks the target of a jump. */
    DO_IF,
    DO_WHILE,
    DO_LOOP,
    DO_SWITCH,
    DO_SCOPE,
    DO_BREAK,
    DO_CONTINUE,
    DO_RETURN,
    DO_TRAP,
    /* The ends of the blocks of a graph, which may also return. */
    DO_GOTO,
    DO_BRANCH,
    DO_TABLE
} part_kind;

/* Links are indexes of parts, and 0 is none. */
typedef struct {
    part_kind kind;
    uint8_t to, a, b;
    int64_t n;
    uint16_t next;
    uint16_t arms[3]; /* lists of parts, or in a graph the numbers of blocks */
} part;

typedef struct {
    bool is_graph;
    part parts[MAX_PARTS];
    uint16_t num_parts;
    uint16_t blocks[MAX_BLOCKS], num_blocks; /* a structured function has one, its body */
    uint8_t placing[MAX_BLOCKS];             /* the order in which blocks are built */
} random_func;

typedef struct {
    random_func funcs[NUM_FUNCS];
    unsigned idle_ifs, idle_locals; /* these come first in each function, and change no result */
} random_program;

typedef struct {
    stil_trap_code trap;
    int64_t result;
    uint64_t trace; /* a hash of what was emitted, in order */
} behaviour;

static inline void record_emit(behaviour *b, int64_t value)
{
    b->trace = (b->trace + (uint64_t)value + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

/* How many of `a`, `b` and `to` a part reads, and each of them. */
static inline int num_reads(const part *p)
{
    static const int reads[DO_TABLE + 1] = {
        [DO_COPY] = 1, [DO_ADD] = 2,    [DO_ADD_CONST] = 1, [DO_SUB] = 2,        [DO_MUL] = 2,
        [DO_XOR] = 2,  [DO_DIV] = 2,    [DO_EMIT] = 1,      [DO_SET_GLOBAL] = 1, [DO_STORE] = 1,
        [DO_CALL] = 3, [DO_RETURN] = 1, [DO_BRANCH] = 2,    [DO_TABLE] = 1};
    return reads[p->kind];
}

static inline unsigned local_read(const part *p, int index)
{
    return index == 0 ? p->a : index == 1 ? p->b : p->to;
}

static inline bool writes_local(const part *p)
{
    return p->kind <= DO_CALL && p->kind != DO_EMIT && p->kind != DO_SET_GLOBAL &&
           p->kind != DO_STORE;
}

static inline const part *block_end(const random_func *f, unsigned number)
{
    const part *p = &f->parts[f->blocks[number]];
    while (p->next)
        p = &f->parts[p->next];
    return p;
}

static inline int num_targets(const part *end)
{
    return end->kind >= DO_GOTO ? (int)(end->kind - DO_GOTO) + 1 : 0;
}

/* Whether the end of a block may close a cycle, and so burns fuel. */
static inline bool jumps_back(const part *end, unsigned number)
{
    for (int i = 0; i < num_targets(end); i++)
        if (end->arms[i] <= number)
            return true;
    return false;
}

/* generate.c */
void generate_program(random_program *p, uint64_t seed, bool as_graphs);

/* evaluate.c: without any of stil. */
behaviour evaluate_program(const random_program *p, const int64_t args[NUM_PARAMS]);

/* build.c.  The entry is @main.  Locals after the parameters start unwritten.  The flags are the
 * builder's, or for a structured program this one. */
enum { BY_CURSOR = 1 << 16 };
stil_module *build_program(const random_program *p, unsigned flags);

/* The same in two steps, so that a module can have many.  Returns the entry, @mainSUFFIX. */
stil_module *new_program_module(void);
stil_func *add_program(stil_module *m, const random_program *p, unsigned flags, const char *suffix);

/* The import @emit, which adds to the behaviour that is its `user`. */
stil_trap_code host_emit(stil_context *context, void *user, const stil_value *args,
                         stil_value *results);

/* The module behaves as the program does, on several arguments. */
void assert_behaves_as(stil_module *module, const random_program *p, uint64_t seed);

/* How many seeds a property test tries: `usual`, times STIL_TEST_EFFORT if that is set. */
uint64_t seeds_to_try(uint64_t usual);

/* STIL_TEST_SEED moves the whole range. */
uint64_t first_seed(void);

/* Such a case notes each seed that it tries, and the last is printed when it ends. */
extern uint64_t last_seed;
int name_the_seed(void **state);
#define SEEDED_CASE(name) cmocka_unit_test_teardown(name, name_the_seed)

#endif
