/* array.h - the stock IL `array`: all of `base`, and the table <stil/ops/array.def>, which an
 * IL of your own can take too.  `stil ops array` lists it, and doc/arrays.md explains it. */
#ifndef STIL_ARRAY_H
#define STIL_ARRAY_H

#include <stil/core.h>

STIL_BEGIN_API
const stil_il *array_il(void);
STIL_END_API

/* As in base.h. */
#pragma push_macro("STIL_IMPLEMENT")
#undef STIL_IMPLEMENT
#ifdef STIL_PP_IMPLEMENT_ARRAY
#define STIL_IMPLEMENT
#endif

#define STIL_IL array
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/array.def>
#include <stil/functor.h>

#pragma pop_macro("STIL_IMPLEMENT")

#endif
