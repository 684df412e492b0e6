/* contract.h - fusing a product and a sum into one operation that rounds once. */
#ifndef OPS_SIMD_LOOPS_CONTRACT_H
#define OPS_SIMD_LOOPS_CONTRACT_H

#include "il/links.h"

/* Wherever [contract] allows it.  Returns whether there is such a place; in a dry run, nothing
 * more. */
bool contract_products(stil_func *f, bool is_dry);

#endif
