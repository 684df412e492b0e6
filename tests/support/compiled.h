/* compiled.h - running what the back ends write, beside the interpreter. */
#ifndef TESTS_COMPILED_H
#define TESTS_COMPILED_H

#include "tests/support/programs.h"

/* A set of these bits.  C is compiled with all warnings as errors. */
enum {
    GCC_UBSAN = 1,
    GCC_OPTIMIZING = 2,
    CLANG_C = 4,
    LLVM_14 = 8,
    LLVM_19 = 16,
    OBJECT = 32,  /* stil's own */
    ENGINES = 64, /* all three */
    EVERY_COMPILER = 127,
    NODE = 128 /* WebAssembly; it imports what JavaScript's Math has */
};

/* Runs a shell command in a scratch folder, which lasts as long as the test program.  If it fails,
 * so does the test. */
void assert_runs(const char *format, ...) STIL_PRINTF(1, 2);
FILE *open_scratch(const char *name, const char *mode);

/* It lasts until the next call. */
const char *scratch_path(const char *name);

typedef bool (*printer)(FILE *, stil_module *, unsigned);
bool print_object(FILE *file, stil_module *module, unsigned flags);
void write_scratch(const char *name, stil_module *module, printer print);
void write_scratch_text(const char *name, const char *text);

/* Calls each exported function, which takes three i64s and returns one, on each triple of `args`,
 * in the interpreter and compiled.  They must return, trap and call the import @emit alike. */
void assert_compiles_alike(stil_module *module, const int64_t (*args)[3], size_t count,
                           unsigned compilers);

#endif
