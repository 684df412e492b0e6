/* nests.h - seeded random loop nests over memory, as text in the IL `base`.
 *
 * They reach one object by two pointers and in all widths.  Their counters may wrap, and their
 * loops may make no round or be left early.  All end, none makes a bad access, and each claim is
 * true.
 */
#ifndef TESTS_RANDOM_NESTS_H
#define TESTS_RANDOM_NESTS_H

#include "tests/support/programs.h"

/* A module with `count` programs, from the seeds `first` on.  Each has its loops in @kernelN, and
 * exports two functions of three i64s: @runN, and @sumN, which hashes all that @runN can write. */
stil_module *random_nests(uint64_t first, unsigned count);

#endif
