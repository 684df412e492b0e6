/* The public Bril programs print in native code what they should, also with few registers. */
#include <glob.h>
#include <unistd.h>

#include <stil/bril.h>

#include "tests/support/native/engines.h"

enum { MOST_ARGS = 16 };

static FILE *output;

static int put_output(int c)
{
    return putc(c, output);
}

static char *read_whole(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    assert_non_null(file);
    if (getdelim(&text, &(size_t){0}, '\0', file) < 0)
        *text = '\0';
    fclose(file);
    return text;
}

/* @start calls @main with the arguments of the ARGS line, which globals hide from the optimiser. */
static void add_start(stil_module *m, char *text)
{
    stil_func *entry = stil_find_func(m, "main"),
              *start = stil_new_func(m, "stil start", stil_func_type(m, NULL, 0, NULL, 0));
    stil_set_linkage(start, STIL_EXPORTED);
    stil_builder *b = stil_build(start, 0);
    stil_var *args[MOST_ARGS];
    char *rest = strstr(text, "ARGS:");
    for (size_t i = 0; i < stil_num_params(entry); i++) {
        const stil_type *type = stil_type_of(stil_param(entry, i));
        const char *word = strtok_r(i ? NULL : rest + strlen("ARGS:"), " \t\r\n", &rest);
        stil_value value;
        assert_true(stil_parse_value(m, type, word, &value));
        stil_global *global =
            stil_new_global(m, (const char[]){'#', (char)('a' + i), '\0'}, type, &value);
        stil_set_linkage(global, STIL_EXPORTED);
        args[i] = stil_get_global(b, global);
    }
    stil_call(b, entry, args, stil_num_params(entry));
    stil_finish(b);
}

static void call_start(void *code)
{
    stil_code_func(code, "stil start")();
}

static void assert_output(const char *path, stil_module *m, unsigned most_regs,
                          const char *expected)
{
    char *found = NULL;
    size_t length = 0;
    output = open_memstream(&found, &length);
    const stil_import import = {"putchar", .func = (stil_c_func)put_output};
    stil_code *code =
        compile_checked(m, &(stil_engine_options){.imports = &import, .num_imports = 1}, most_regs);
    const stil_trap_code trap = stil_guard(call_start, code, NULL);
    stil_code_release(code);
    fclose(output);
    if (trap || strcmp(found, expected) != 0)
        fail_msg("%s with %u registers: trap %u after \"%.100s\"", path, most_regs, trap, found);
    free(found);
}

TEST(every_program_prints_its_output)
{
    char path[4096];
    glob_t found;
    snprintf(path, sizeof path, "%s/bril/[bi]*/*/*.bril", getenv("SUITES"));
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_true(found.gl_pathc > 100);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i];
        snprintf(path, sizeof path, "%.*s.out", (int)(strlen(name) - strlen(".bril")), name);
        char *text = read_whole(name), *expected = read_whole(path);
        stil_module *m = stil_read_bril(name, text, strlen(text), NULL);
        add_start(m, text);
        for (unsigned turn = 0; turn < 4; turn++) {
            if (turn == 2)
                stil_optimize(m, NULL);
            assert_output(name, m, turn % 2 * 4, expected);
        }
        stil_module_release(m);
        free(text);
        free(expected);
    }
    globfree(&found);
}

static bool has_programs(void)
{
    char path[4096];
    return getenv("SUITES") && snprintf(path, sizeof path, "%s/bril", getenv("SUITES")) > 0 &&
           access(path, F_OK) == 0;
}

RUN_TESTS_IF(has_programs(), "there are no Bril programs in SUITES",
             CASE(every_program_prints_its_output))
