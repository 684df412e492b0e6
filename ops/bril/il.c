/* il.c - the implementation of the IL `bril`. */
#define STIL_IMPLEMENT
#include "ops/bril/bril.h"
