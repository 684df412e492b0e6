/* il.c - the implementation of the IL `closure`. */
#define STIL_PP_IMPLEMENT_CLOSURE
#include <stil/closure.h>
