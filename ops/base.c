/* base.c - the implementation of the IL `base`. */
#define STIL_PP_IMPLEMENT_BASE
#include <stil/base.h>
