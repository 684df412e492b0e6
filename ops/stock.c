/* stock.c - the ILs and passes that come with the library. */
#include <stil/bril.h>
#include <stil/closure.h>
#include <stil/image.h>
#include <stil/tensor.h>
#include <stil/wasm.h>

#include "il/registry.h"
#include "passes/passes.h"

bool stil_register_stock(stil_registry *registry)
{
    return add_il(registry, base_il()) && add_il(registry, tensor_il()) &&
           add_il(registry, image_il()) && add_il(registry, closure_il()) &&
           add_il(registry, bril_il()) && add_il(registry, wasm_il()) &&
           register_stock_passes(registry);
}
