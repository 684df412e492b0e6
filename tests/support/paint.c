#define STIL_IMPLEMENT
/* This must neither implement `base` nor use STIL_IMPLEMENT up. */
#include <stil/base.h>

#include "tests/support/paint.h"

int64_t paint_ticks;
