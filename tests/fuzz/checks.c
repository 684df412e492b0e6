/* checks.c - what must hold of any module that a reader or a builder accepts. */
#include <stdlib.h>
#include <string.h>

#include <stil/wasm.h>

#include "run/engines/code.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/native/allocation.h"

const stil_module_options fuzz_options = {.max_bytes = 8 << 20};

const stil_registry *stock_registry(void)
{
    static stil_registry *registry;
    if (!registry && !stil_register_stock(registry = stil_new_registry()))
        found_fault("the stock ILs cannot be registered", NULL, NULL);
    return registry;
}

FILE *nowhere(void)
{
    static FILE *file;
    if (!file && !(file = fopen("/dev/null", "w")))
        found_fault("/dev/null cannot be opened", NULL, NULL);
    return file;
}

void found_fault(const char *fault, const char *first, const char *second)
{
    printf("FAULT: %s\n%s\n----\n%s\n", fault, first ? first : "", second ? second : "");
    fflush(stdout);
    abort();
}

bool is_out_of_memory(const stil_module *module)
{
    const stil_diagnostic *d = stil_first_diagnostic(module);
    while (d && !strstr(d->message, "out of memory"))
        d = stil_next_diagnostic(d);
    return !module || d;
}

bool require_ok(const stil_module *module, const char *fault)
{
    if (stil_ok(module) || is_out_of_memory(module))
        return stil_ok(module);
    stil_print_diagnostics(stdout, module, 0);
    found_fault(fault, stil_to_string(module, 0), NULL);
}

void require_same_text(const stil_module *a, const stil_module *b, unsigned flags,
                       const char *fault)
{
    char *first = stil_to_string(a, flags), *second = stil_to_string(b, flags);
    if (first && second && strcmp(first, second) != 0 && !is_out_of_memory(a) &&
        !is_out_of_memory(b))
        found_fault(fault, first, second);
    free(first);
    free(second);
}

/* The module read back from its text, or NULL if memory ran out. */
static stil_module *round_trip(const stil_module *module, unsigned flags)
{
    char *text = stil_to_string(module, flags);
    if (!text)
        return NULL;
    stil_module *copy = stil_read_text(stock_registry(), "copy", text, strlen(text), &fuzz_options);
    if (!stil_ok(copy) && !is_out_of_memory(copy))
        found_fault("the text does not read back", stil_first_diagnostic(copy)->message, text);
    free(text);
    if (stil_ok(copy)) {
        require_same_text(module, copy, flags, "the text reads back as another");
        return copy;
    }
    stil_module_release(copy);
    return NULL;
}

static void write_wasm(stil_module *module)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&bytes, &length);
    bool written = stil_print_wasm(file, module, 0);
    fclose(file);
    if (written) {
        stil_module *again = stil_read_wasm("written", bytes, length, 0, &fuzz_options);
        if (!stil_ok(again) && !is_out_of_memory(again))
            found_fault("the wasm that was written is refused",
                        stil_first_diagnostic(again)->message, stil_to_string(module, 0));
        stil_module_release(again);
    }
    free(bytes);
}

static void make_machine_code(stil_module *module, size_t turn)
{
    allocation_verdict verdict = {.num_uses = 0};
    const stil_engine_options options = {.flags =
                                             turn % 3 ? 0 : STIL_STOPPABLE | STIL_NAMES_FOR_GDB};
    stil_print_object(nowhere(), module, NULL);
    stil_code_release(compile_on_trial(
        module, &options, (machine_trial){turn / 4 % 2 * 4, check_allocation, &verdict}));
    if (*verdict.fault)
        found_fault(verdict.fault, stil_to_string(module, 0), NULL);
}

/* A back end may refuse a module, and after that the others would do nothing; so they take turns
 * to be first. */
static void write_all_forms(stil_module *module, size_t turn)
{
    for (size_t i = 0; i < 4 && stil_ok(module); i++) {
        if ((turn + i) % 4 == 0)
            write_wasm(module);
        else if ((turn + i) % 4 == 1)
            make_machine_code(module, turn);
        else if ((turn + i) % 4 == 2)
            stil_print_c(nowhere(), module, turn % 2 ? STIL_PRINT_POSITIONS : 0);
        else
            stil_print_llvm(nowhere(), module, turn % 2 ? STIL_PRINT_POSITIONS : 0);
    }
    stil_print_diagnostics(nowhere(), module, 0);
}

/* Runs -O, or one pass if it is named, on a copy. */
static void transform(stil_module *module, const char *pass_name, bool verify_each, size_t turn)
{
    stil_module *copy = round_trip(module, turn % 2 ? STIL_PRINT_POSITIONS : 0);
    const stil_pipeline_options options = {.verify_each = verify_each};
    const stil_pass *pass = pass_name ? stil_find_pass(stock_registry(), pass_name) : NULL;
    const char *name = pass ? pass_name : "-O";
    bool ok = pass ? stil_run_passes(copy, &pass, 1, &options) : stil_optimize(copy, &options);
    /* Not all that verifies can be lowered or specialised, and a pass checks its own annotations.
     */
    bool may_refuse = !ok && (strcmp(name, "lower") == 0 || strcmp(name, "specialize") == 0 ||
                              *stil_first_diagnostic(copy)->message == '[');
    if (!may_refuse && (stil_verify(copy), require_ok(copy, name))) {
        stil_module_release(round_trip(copy, 0));
        require_same_behaviour(module, copy, name);
        write_all_forms(copy, turn);
    }
    stil_module_release(copy);
}

void exercise(stil_module *module)
{
    static const char *const others[] = {NULL,    "leave-ssa",  "ssaify", "single-exits",
                                         "lower", "specialize", "inline"};
    char *text = stil_ok(module) ? stil_to_string(module, 0) : NULL;
    if (!text) {
        stil_print_diagnostics(nowhere(), module, 0);
    } else if (stil_verify(module), require_ok(module, "what was accepted does not verify")) {
        const size_t turn = strlen(text);
        transform(module, NULL, true, turn);
        transform(module, others[turn % COUNT_OF(others)], false, turn + 1);
        stil_print_dot(nowhere(), module, STIL_PRINT_USES | STIL_PRINT_EDGES | STIL_PRINT_TYPES);
        write_all_forms(module, turn + 2);
    }
    free(text);
    stil_module_release(module);
}
