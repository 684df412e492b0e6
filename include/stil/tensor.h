/* tensor.h - the stock IL `tensor`: all of `base`, and the table <stil/ops/tensor.def>, which an IL
 * of your own can take too.  `stil ops tensor` lists it. */
#ifndef STIL_TENSOR_H
#define STIL_TENSOR_H

#include <stil/core.h>

STIL_BEGIN_API
const stil_il *tensor_il(void);
STIL_END_API

/* As in base.h. */
#pragma push_macro("STIL_IMPLEMENT")
#undef STIL_IMPLEMENT
#ifdef STIL_PP_IMPLEMENT_TENSOR
#define STIL_IMPLEMENT
#endif

#define STIL_IL tensor
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#include <stil/functor.h>

#pragma pop_macro("STIL_IMPLEMENT")

#endif
