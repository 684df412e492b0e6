/* stock.c - the ILs and passes that come with the library. */
#include <stil/base.h>
#include <stil/bril.h>

#include "passes/passes.h"

bool stil_register_stock(stil_registry *registry)
{
    return stil_register_il(registry, base_il()) && stil_register_il(registry, bril_il()) &&
           register_stock_passes(registry);
}
