/* il.c - the implementation of the IL `tensor`. */
#define STIL_PP_IMPLEMENT_TENSOR
#include <stil/tensor.h>
