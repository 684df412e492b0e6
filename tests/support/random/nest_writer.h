/* nest_writer.h - what the files that write random loop nests share. */
#ifndef TESTS_RANDOM_NEST_WRITER_H
#define TESTS_RANDOM_NEST_WRITER_H

#include <inttypes.h>

#include "tests/support/random/lines.h"

/* An object has OBJECT_SIZE bytes.  A *tame* counter stays from 0 to LAST_INDEX, so
 * that it can be an index as it is. */
enum { OBJECT_SIZE = 384, LAST_INDEX = 4, DEEPEST = 3, NUM_MIXED = 4 };

typedef struct {
    word counter, start, bound, step;
    const char *type, *test;
    int lead;
    bool is_tame, needs_fuel, tests_first;
} loop_plan;

typedef struct {
    FILE *out;
    uint64_t dice;
    unsigned number, temporaries, budget;
    unsigned favourite; /* among the objects */
    loop_plan loops[DEEPEST];
    unsigned depth;
} writer;

typedef struct {
    const char *pointer, *claim;
} object;

typedef struct {
    word address;
    const char *claim;
} place;

/* Writes `%t = OP_TYPE x, y`.  The type and `y` may be empty. */
static inline word apply(writer *w, const char *op, const char *type, word x, word y)
{
    const word result = spell("%%t%u", w->temporaries++);
    LINE("%s = %s%s%s %s%s%s", result.text, op, *type ? "_" : "", type, x.text, *y.text ? ", " : "",
         y.text);
    return result;
}

static inline word convert(writer *w, const char *op, word x)
{
    return apply(w, op, "", x, (word){""});
}

static inline word number(int64_t value)
{
    return spell("%" PRId64, value);
}

static inline bool is_narrow(const char *type)
{
    return strcmp(type, "i32") == 0;
}

static inline word as_type(writer *w, word x, const char *from, const char *to)
{
    if (strcmp(from, to) == 0)
        return x;
    return convert(w, is_narrow(to) ? "i64_to_i32" : PICK("i32_to_i64", "u32_to_i64"), x);
}

/* ---- nest_values.c ---- */

int64_t some_edge(writer *w, const char *type);
word near_to(writer *w, const char *type, int64_t edge);
word some_local(writer *w);
word some_leaf(writer *w, const char *type);
word some_number(writer *w, const char *type);
const char *some_type(writer *w);
word some_test(writer *w);
void mix_in(writer *w, word value);
object some_object(writer *w, bool writing);
word index_from(writer *w, const loop_plan *loop);
place some_place(writer *w, bool writing);
word load_from(writer *w, place at);
void store_to(writer *w, place at, word value);
void update_place(writer *w, place at);
void write_rare_access(writer *w);

/* ---- nest_loops.c ---- */

loop_plan plan_some_loop(writer *w, bool is_plain);
void advance_counter(writer *w, const loop_plan *p);
void open_planned_loop(writer *w, loop_plan plan, bool has_busy_header);
void close_planned_loop(writer *w);
void write_array_loops(writer *w);

#endif
