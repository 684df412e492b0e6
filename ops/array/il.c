/* il.c - the implementation of the IL `array`. */
#define STIL_PP_IMPLEMENT_ARRAY
#include <stil/array.h>
