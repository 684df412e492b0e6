/* The operators of `base`, against the assertions of WebAssembly's test suite. */
#include <stil/base.h>

#include "tests/support/support.h"

/* The operator that the suite exports under a name such as "div_u". */
static int op_for(char *name, const char *type)
{
    char *sign = strchr(name, '_');
    if (sign)
        *sign++ = '\0';
    return op_named(sign && *sign == 'u' ? "u%s_%s" : "%s_%s", name, type);
}

/* Reads the next "(T.const X)".  NaNs with a pattern for a payload come back as the plain one. */
static char *read_const(stil_module *m, char *at, stil_value *value, bool *any_nan)
{
    char type[4], text[64], spelled[70];
    at = strstr(at, ".const ");
    assert_int_equal(sscanf(at - 3, "%3s.const %63[^)]", type, text), 2);
    for (char *gap; (gap = strchr(text, '_'));)
        memmove(gap, gap + 1, strlen(gap));
    char *payload = strchr(text, ':');
    *any_nan = payload && payload[1] != '0';
    if (payload)
        *payload++ = '\0';
    snprintf(spelled, sizeof spelled, payload && !*any_nan ? "%s(%s)" : "%s", text, payload);
    assert_true(stil_parse_value(m,
                                 type[0] == 'i'   ? STIL_I32
                                 : type[1] == '3' ? STIL_F32
                                                  : STIL_F64,
                                 spelled, value));
    return at + 1;
}

static bool check_assertion(stil_module *m, char *line, const char *type)
{
    char kind[16], name[24];
    if (sscanf(line, "(assert_%15s (invoke \"%23[^\"]", kind, name) != 2 ||
        strcmp(name, "eqz") == 0)
        return false;
    int opcode = op_for(name, type);
    stil_value args[2], expected;
    bool any_nan = false;
    char *at = line;
    for (size_t i = 0; opcode >= 0 && i < base_il()->ops[opcode]->num_operands; i++)
        at = read_const(m, at, &args[i], &any_nan);
    answer got = apply_op(opcode, args);
    bool right;
    if (strcmp(kind, "trap") == 0) {
        right =
            got.trap == (strstr(at, "overflow") ? STIL_TRAP_OVERFLOW : STIL_TRAP_DIVIDE_BY_ZERO);
    } else {
        read_const(m, at, &expected, &any_nan);
        stil_value v = got.results[0];
        bool quiet_nan =
            type[1] == '3' ? isnan(v.f32) && (v.i64 >> 22 & 1) : isnan(v.f64) && (v.i64 >> 51 & 1);
        right = !got.trap && (any_nan ? quiet_nan : v.i64 == expected.i64);
    }
    if (!right)
        fail_msg("%s", line);
    return true;
}

static FILE *open_wast(const char *name)
{
    char path[1000];
    const char *suites = getenv("SUITES");
    snprintf(path, sizeof path, "%s/wasm-spec/%s.wast", suites ? suites : "../shared", name);
    return fopen(path, "r");
}

static bool has_suite(void)
{
    FILE *file = open_wast("i32");
    return file && fclose(file) == 0;
}

TEST(its_numeric_assertions_hold)
{
    static const char *const files[] = {"i32",         "f32", "f32_cmp",
                                        "f32_bitwise", "f64", "f64_bitwise"};
    stil_module *m = stil_new_module(base_il(), NULL);
    for (size_t i = 0; i < LENGTH(files); i++) {
        char line[1000], type[4];
        snprintf(type, sizeof type, "%.3s", files[i]);
        FILE *file = open_wast(files[i]);
        size_t checked = 0;
        while (fgets(line, sizeof line, file))
            checked += check_assertion(m, line, type);
        assert_true(checked > 300);
        fclose(file);
    }
    stil_module_release(m);
}

RUN_TESTS_IF(has_suite(), "the WebAssembly test suite is not in SUITES",
             CASE(its_numeric_assertions_hold))
