/* stock.c - the ILs that come with the library. */
#include <stil/base.h>
#include <stil/bril.h>

bool stil_register_stock(stil_registry *registry)
{
    return stil_register_il(registry, base_il()) && stil_register_il(registry, bril_il());
}
