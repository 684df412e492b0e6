/* stock.c - the ILs and passes that come with the library. */
#include <stil/bril.h>
#include <stil/wasm.h>

#include "il/module/registry.h"
#include "ops/closure/cells/cells.h"
#include "ops/derivatives/differentiate.h"
#include "ops/simd/loops/vectorize.h"
#include "passes/stock.h"

/* Their headers would bring every constructor too, which takes long to compile. */
const stil_il *tensor_il(void);
const stil_il *image_il(void);
const stil_il *closure_il(void);
const stil_il *array_il(void);

bool stil_register_stock(stil_registry *registry)
{
    return add_il(registry, base_il()) && add_il(registry, tensor_il()) &&
           add_il(registry, image_il()) && add_il(registry, closure_il()) &&
           add_il(registry, bril_il()) && add_il(registry, wasm_il()) &&
           add_il(registry, array_il()) && register_stock_passes(registry) &&
           register_stock_pass(registry, &cells_pass) &&
           register_stock_pass(registry, &vectorize_pass) &&
           register_stock_pass(registry, &differentiate_pass);
}
