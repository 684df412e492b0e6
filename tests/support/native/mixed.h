/* mixed.h - seeded random programs that use every kind of scalar, and many of them at once. */
#ifndef TESTS_MIXED_H
#define TESTS_MIXED_H

#include "tests/support/programs.h"

/* Like build_program's: @main takes three i64s and returns one, and @emit is imported. */
stil_module *build_mixed_program(uint64_t seed);

#endif
