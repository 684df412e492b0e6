/* The reader of the text form. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

/* A blank at the end of each line keeps the reader from its short cuts. */
static stil_module *read_with_blanks(const char *text, size_t size)
{
    char *padded = malloc(2 * size + 1);
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n' && i > 0 && text[i - 1] != '\r')
            padded[length++] = ' ';
        padded[length++] = text[i];
    }
    stil_module *module = stil_read_text(stock_registry(), "input", padded, length, &fuzz_options);
    free(padded);
    return module;
}

static const char *first_message(const stil_module *module)
{
    return stil_ok(module) ? "accepted" : stil_first_diagnostic(module)->message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    stil_module *quick = stil_read_text(stock_registry(), "input", text, size, &fuzz_options),
                *general = read_with_blanks(text, size);
    if (stil_ok(quick) && stil_ok(general))
        require_same_text(quick, general, STIL_PRINT_POSITIONS, "blanks change what is read");
    else if (stil_ok(quick) != stil_ok(general) && !is_out_of_memory(quick) &&
             !is_out_of_memory(general))
        found_fault("blanks change what is accepted", first_message(quick), first_message(general));
    stil_module_release(general);
    exercise(quick);
    return 0;
}
