/* il.c - the implementation of the IL `image`. */
#define STIL_PP_IMPLEMENT_IMAGE
#include <stil/image.h>
