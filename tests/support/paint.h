/* paint.h - an IL for the tests.  paint.c implements it. */
#ifndef TESTS_PAINT_H
#define TESTS_PAINT_H

#define STIL_IL paint
#define STIL_TABLE_1 <stil/ops/float.def>
#define STIL_TABLE_2 "tests/support/paint.def"
#include <stil/functor.h>

#endif
