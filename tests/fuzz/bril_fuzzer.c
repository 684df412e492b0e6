/* The reader of Bril. */
#include <stil/bril.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(stil_read_bril("input", (const char *)data, size, &fuzz_options));
    return 0;
}
