/* A binary that is cut short or damaged is refused with an offset, or else can be written again. */
#include <stil/wasm.h>

#include "tests/support/programs.h"

/* The caller frees it. */
static char *written(stil_module *m, size_t *length)
{
    char *bytes;
    FILE *file = open_memstream(&bytes, length);
    assert_true(stil_print_wasm(file, m, 0));
    fclose(file);
    return bytes;
}

/* The copy is exactly as long as the input, so that a sanitizer sees a read past its end. */
static void try_reading(const char *bytes, size_t length, unsigned flags)
{
    char *copy = memcpy(malloc(length ? length : 1), bytes, length);
    stil_module *m = stil_read_wasm("damaged", copy, length, flags, NULL);
    free(copy);
    if (stil_ok(m)) {
        copy = written(m, &length);
        stil_module *again = stil_read_wasm("again", copy, length, 0, NULL);
        assert_verifies(again);
        stil_module_release(again);
        free(copy);
    } else {
        assert_non_null(strstr(stil_first_diagnostic(m)->message, "at byte 0x"));
    }
    stil_module_release(m);
}

TEST(each_byte_in_turn)
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(3); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
        size_t length;
        char *bytes = written(m, &length);
        for (size_t at = 0; at < length; at++) {
            char change = (char)(1 << (at + seed) % 8);
            try_reading(bytes, at, 0);
            bytes[at] = (char)(bytes[at] ^ change);
            try_reading(bytes, length, at % 2 ? STIL_KEEP_LOCALS : 0);
            bytes[at] = (char)(bytes[at] ^ change);
        }
        free(bytes);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(each_byte_in_turn))
