/* closure.h - the stock IL `closure`: all of `base`, and the table <stil/ops/closure.def>, which an
 * IL of your own can take too.  `stil ops closure` lists it, and language.h builds with it. */
#ifndef STIL_CLOSURE_H
#define STIL_CLOSURE_H

#include <stil/core.h>

STIL_BEGIN_API
const stil_il *closure_il(void);
STIL_END_API

/* As in base.h. */
#pragma push_macro("STIL_IMPLEMENT")
#undef STIL_IMPLEMENT
#ifdef STIL_PP_IMPLEMENT_CLOSURE
#define STIL_IMPLEMENT
#endif

#define STIL_IL closure
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/closure.def>
#include <stil/functor.h>

#pragma pop_macro("STIL_IMPLEMENT")

#endif
