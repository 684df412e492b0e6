/* allocation.h - proves that each use in allocated machine code reads the value that it should. */
#ifndef TESTS_ALLOCATION_H
#define TESTS_ALLOCATION_H

#include "targets/native/processor.h"

typedef struct {
    char fault[200]; /* the first, or empty */
    size_t num_uses; /* that have been checked */
} allocation_verdict;

/* For a trial's `observe`, with a verdict. */
void check_allocation(const machine_func *mf, machine_stage stage, void *verdict);

#endif
