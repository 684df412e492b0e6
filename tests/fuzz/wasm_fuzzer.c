/* The reader of WebAssembly, into SSA form and into locals form. */
#include <stil/wasm.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stil_module *ssa = stil_read_wasm("input", data, size, 0, &fuzz_options);
    if (stil_ok(ssa)) {
        stil_module *locals = stil_read_wasm("input", data, size, STIL_KEEP_LOCALS, &fuzz_options);
        if (require_ok(locals, "only SSA form can be read"))
            require_same_behaviour(locals, ssa, "the two forms differ");
        exercise(locals);
    }
    exercise(ssa);
    return 0;
}
