/* base.h - the stock IL `base`: integers, floats, <math.h> and memory.  `stil ops base` lists its
 * operators, and functor.h says what this header declares. */
#ifndef STIL_BASE_H
#define STIL_BASE_H

/* The library implements `base`, whatever other IL this translation unit is about to implement. */
#pragma push_macro("STIL_IMPLEMENT")
#undef STIL_IMPLEMENT
#ifdef STIL_PP_IMPLEMENT_BASE
#define STIL_IMPLEMENT
#endif

#define STIL_IL base
#define STIL_PP_KNOWN_TO_BE_RIGHT
#define STIL_TABLE_1 <stil/ops/base.def>
#include <stil/functor.h>

#pragma pop_macro("STIL_IMPLEMENT")

#endif
