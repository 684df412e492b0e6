/* The reader of WebAssembly, into SSA form and into locals form, and the lowering to `base`. */
#include <string.h>

#include <stil/lower.h>
#include <stil/wasm.h>

#include "tests/fuzz/fuzz.h"

/* What is valid must lower to what verifies, but for the one thing that stil does not run. */
static void check_lowering(stil_module *module)
{
    stil_module *lowered = stil_translate(module, wasm_il()->lowering);
    const stil_diagnostic *refusal = stil_first_diagnostic(lowered);
    if (!refusal || !strstr(refusal->message, "has an exnref"))
        require_ok(lowered, "it does not lower");
    stil_module_release(lowered);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stil_module *ssa = stil_read_wasm("input", data, size, 0, &fuzz_options);
    if (stil_ok(ssa)) {
        stil_module *locals = stil_read_wasm("input", data, size, STIL_KEEP_LOCALS, &fuzz_options);
        if (require_ok(locals, "only SSA form can be read"))
            require_same_behaviour(locals, ssa, "the two forms differ");
        exercise(locals);
        check_lowering(ssa);
    }
    exercise(ssa);
    return 0;
}
