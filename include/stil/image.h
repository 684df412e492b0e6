/* image.h - the stock IL `image`: all of `base`, and the table <stil/ops/image.def>, which an IL of
 * your own can take too.  `stil ops image` lists it. */
#ifndef STIL_IMAGE_H
#define STIL_IMAGE_H

#include <stil/core.h>

STIL_BEGIN_API
const stil_il *image_il(void);
STIL_END_API

/* As in base.h. */
#pragma push_macro("STIL_IMPLEMENT")
#undef STIL_IMPLEMENT
#ifdef STIL_PP_IMPLEMENT_IMAGE
#define STIL_IMPLEMENT
#endif

#define STIL_IL image
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/image.def>
#include <stil/functor.h>

#pragma pop_macro("STIL_IMPLEMENT")

#endif
