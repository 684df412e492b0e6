/* loops.h - how loops nest.  Blocks have the numbers that the dominators give them. */
#ifndef IL_ANALYSIS_LOOPS_H
#define IL_ANALYSIS_LOOPS_H

#include "il/analysis/dominators.h"

typedef struct {
    ref stmt;
    uint32_t head, end; /* its first and last block */
} loop_span;

/* Loops are numbered in tree order, and loop 0 is the whole function. */
typedef struct {
    const dominators *d;
    forest tree;
    VEC(loop_span) spans;
    index_vec of_block; /* the innermost */
} loop_nest;

const loop_nest *loops_of(stil_func *f);

static inline uint32_t loop_of_block(const loop_nest *nest, const block *b)
{
    return nest->of_block.at[number_of(&nest->d->order, b)];
}

#endif
