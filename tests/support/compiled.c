/* compiled.c - a harness that calls compiled functions as the interpreter has. */
#include "tests/support/compiled.h"

#include <inttypes.h>
#include <unistd.h>

#include <stil/wasm.h>

#include "tests/support/native/engines.h"

static char folder[] = "/tmp/stil-test-XXXXXX";

static void remove_folder(void)
{
    char command[64];
    snprintf(command, sizeof command, "rm -rf %s", folder);
    if (!getenv("STIL_TEST_KEEP") && system(command) != 0)
        perror(folder);
}

static const char *scratch(void)
{
    if (strstr(folder, "XXXXXX")) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    static char path[100];
    snprintf(path, sizeof path, "%s/%s", scratch(), name);
    return path;
}

FILE *open_scratch(const char *name, const char *mode)
{
    FILE *file = fopen(scratch_path(name), mode);
    assert_non_null(file);
    return file;
}

void assert_runs(const char *format, ...)
{
    char command[1000], whole[1200];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    snprintf(whole, sizeof whole,
             "cd %s && { { %s; } >log 2>&1 || { head -n 30 log >&2; false; }; }", scratch(),
             command);
    if (system(whole) != 0)
        fail_msg("%s", command);
}

static const char harness[] =
    "#include <inttypes.h>\n#include <setjmp.h>\n#include <stdio.h>\n#include \"module.h\"\n"
    "static jmp_buf trapped;\nstatic uint64_t trace;\nstatic uint32_t trap;\n"
    "void stil_on_trap(uint32_t code) { trap = code; longjmp(trapped, 1); }\n"
    "void emit(int64_t value) { trace = (trace + (uint64_t)value + 1) * 0x9e3779b97f4a7c15U; }\n"
    "static void try(const char *name, int64_t (*f)(int64_t, int64_t, int64_t))\n{\n"
    "    static const uint64_t args[][3] = {\n#include \"args.h\"\n};\n"
    "    for (volatile size_t i = 0; i < sizeof args / sizeof *args; i++) {\n"
    "        volatile int64_t result = 0;\n        trace = trap = 0;\n"
    "        if (!setjmp(trapped))\n"
    "            result = f((int64_t)args[i][0], (int64_t)args[i][1], (int64_t)args[i][2]);\n"
    "        printf(\"%s %zu: %\" PRIx64 \" %u %\" PRIx64 \"\\n\", name, i, result, trap, trace);\n"
    "    }\n}\nint main(void)\n{\n";

static void interpret(stil_module *m, const int64_t (*args)[3], size_t count, FILE *expected,
                      FILE *calls)
{
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    behaviour seen;
    stil_supply_func(context, "emit", host_emit, &seen);
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        if (stil_linkage_of(f) != STIL_EXPORTED)
            continue;
        fprintf(calls, "    try(\"%s\", %s);\n", stil_name(f), stil_name(f));
        for (size_t i = 0; i < count; i++) {
            stil_value values[] = {{args[i][0]}, {args[i][1]}, {args[i][2]}}, result = {0};
            seen = (behaviour){0};
            if (stil_run(context, f, values, 3, &result) == STIL_TRAPPED)
                seen.trap = stil_last_trap(context)->code;
            fprintf(expected, "%s %zu: %" PRIx64 " %u %" PRIx64 "\n", stil_name(f), i,
                    result.address, seen.trap, seen.trace);
        }
    }
    stil_context_release(context);
    stil_program_release(program);
}

void write_scratch_text(const char *name, const char *text)
{
    FILE *file = open_scratch(name, "w");
    fputs(text, file);
    fclose(file);
}

bool print_object(FILE *file, stil_module *module, unsigned flags)
{
    (void)flags;
    return stil_print_object(file, module, NULL);
}

void write_scratch(const char *name, stil_module *m, printer print)
{
    FILE *file = open_scratch(name, "w");
    bool printed = print(file, m, 0);
    fclose(file);
    assert_verifies(m);
    assert_true(printed);
}

void assert_compiles_alike(stil_module *m, const int64_t (*args)[3], size_t count,
                           unsigned compilers)
{
#define STRICT " -Wall -Wextra -pedantic -Werror module.c"
    static const char *const commands[] = {
        "gcc -std=c11 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all" STRICT,
        "gcc -O2" STRICT,
        "clang -O1" STRICT,
        "clang module.ll",
        "clang-19 -O2 module.ll",
        "gcc module.o"};
    assert_verifies(m);
    for (stil_engine engine = 0; (compilers & ENGINES) && engine <= STIL_ENGINE_CC; engine++)
        assert_engine_agrees(m, args, count,
                             (stil_engine_options){engine, .cc = (const char *[]){"gcc", NULL}}, 0);
    FILE *expected = open_scratch("expected", "w"), *calls = open_scratch("harness.c", "w"),
         *list = open_scratch("args.h", "w");
    for (size_t i = 0; i < count; i++)
        fprintf(list, "{%#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 "},\n", (uint64_t)args[i][0],
                (uint64_t)args[i][1], (uint64_t)args[i][2]);
    fputs(harness, calls);
    interpret(m, args, count, expected, calls);
    fputs("}\n", calls);
    fclose(expected);
    fclose(calls);
    fclose(list);
    if (compilers & NODE) {
        char top[500];
        assert_non_null(getcwd(top, sizeof top));
        write_scratch("module.wasm", m, stil_print_wasm);
        assert_runs("node '%s/tests/support/harness.mjs'", top);
    }
    if (compilers == NODE)
        return;
    write_scratch("module.h", m, stil_print_c_header);
    write_scratch("module.c", m, stil_print_c);
    if (compilers & (LLVM_14 | LLVM_19))
        write_scratch("module.ll", m, stil_print_llvm);
    if (compilers & OBJECT)
        write_scratch("module.o", m, print_object);
    assert_runs("gcc -c harness.c");
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (compilers >> i & 1)
            assert_runs(
                "%s harness.o -lm -lgc -o program && ./program >found && diff expected found",
                commands[i]);
}
