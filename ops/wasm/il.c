/* il.c - the implementation of the IL `wasm`. */
#define STIL_IMPLEMENT
#include "ops/wasm/wasm.h"
