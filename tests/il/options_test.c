/* options_test.c - a flag that a call does not know, or a `reserved` field that is set, is an
 * error.  Later versions can then give either a meaning. */
#include <stil/base.h>
#include <stil/bril.h>
#include <stil/wasm.h>

#include "tests/support/support.h"

static stil_module *sample(void)
{
    return read_base("export func @f(%x: i64) -> i64 { return %x }");
}

/* A stream whose text can be looked at once it is closed. */
typedef struct {
    FILE *file;
    char *text;
    size_t length;
} capture;

static FILE *begin_capture(capture *c)
{
    return c->file = open_memstream(&c->text, &c->length);
}

static void assert_captured(capture *c, const char *expected)
{
    fclose(c->file);
    assert_string_equal(c->text, expected);
    free(c->text);
}

static bool print_text(FILE *file, stil_module *m, unsigned flags)
{
    return stil_print(file, stil_find_func(m, "f"), flags);
}

static bool print_string(FILE *file, stil_module *m, unsigned flags)
{
    char *text = stil_to_string(m, flags);
    bool printed = text && fputs(text, file) >= 0;
    free(text);
    return printed;
}

static bool print_dot(FILE *file, stil_module *m, unsigned flags)
{
    return stil_print_dot(file, m, flags);
}

TEST(a_printer_takes_its_own_flags_and_no_others)
{
    enum { FOR_TEXT = 2 * STIL_PRINT_IDS - 1 };
    static const struct {
        bool (*print)(FILE *, stil_module *, unsigned);
        unsigned known;
    } printers[] = {{print_text, FOR_TEXT},
                    {print_string, FOR_TEXT},
                    {print_dot, FOR_TEXT},
                    {stil_print_c, STIL_PRINT_POSITIONS},
                    {stil_print_c_header, STIL_PRINT_POSITIONS},
                    {stil_print_llvm, STIL_PRINT_POSITIONS},
                    {stil_print_wasm, 0}};
    for (size_t i = 0; i < LENGTH(printers); i++) {
        for (unsigned flag = 1; flag; flag <<= 1) {
            stil_module *m = sample();
            capture out;
            bool is_known = flag & printers[i].known;
            assert_int_equal(printers[i].print(begin_capture(&out), m, flag), is_known);
            fclose(out.file);
            assert_int_equal(out.length > 0, is_known);
            free(out.text);
            if (is_known)
                stil_module_release(m);
            else
                assert_error(m, "does not know the flags");
        }
    }
}

TEST(what_prints_errors_prints_one_more)
{
    capture out;
    stil_print_error(begin_capture(&out), (stil_pos){0}, "mine", 0x100 | STIL_PRINT_IDS);
    assert_captured(&out, "error: stil_print_error does not know the flags 0x100\nerror: mine\n");
    stil_print_diagnostics(begin_capture(&out), NULL, 0x40);
    assert_captured(&out, "error: stil_print_diagnostics does not know the flags 0x40\n"
                          "error: out of memory\n");
}

TEST(readers_and_builders_refuse_other_flags)
{
    static const char empty[] = "\0asm\1\0\0";
    stil_module *m = stil_read_wasm("", empty, sizeof empty, STIL_KEEP_LOCALS, NULL);
    assert_verifies(m);
    stil_module_release(m);
    assert_error(stil_read_wasm("", empty, sizeof empty, STIL_THROWS, NULL), "flags 0x4");

    m = sample();
    assert_null(stil_build(new_int_func(m, "g", 1), 8));
    assert_error(m, "builder flags");
    m = sample();
    assert_null(stil_build_gotos(new_int_func(m, "g", 1), 0x100));
    assert_error(m, "builder flags");
}

static void pass_on(stil_block *block, const void *from, void *to, void *user)
{
    (void)block, (void)from, (void)to, (void)user;
}

static bool keep(stil_block *pred, stil_block *succ, const void *fact, void *into, void *user)
{
    (void)pred, (void)succ, (void)fact, (void)into, (void)user;
    return false;
}

TEST(reserved_in_what_describes_code)
{
    for (int by_builder = 0; by_builder < 2; by_builder++) {
        stil_module *m = sample();
        stil_func *f = stil_find_func(m, "f");
        stil_builder *cursor = stil_new_cursor(f);
        stil_cursor_at_end(cursor, stil_first_block(f));
        const stil_rhs rhs = {STIL_RHS_FUNC, .target = f, .reserved[1] = 1};
        assert_null(by_builder ? stil_emit_rhs(cursor, &rhs, NULL, 0)
                               : stil_new_assign(f, &rhs, NULL, 0));
        assert_error(m, "`reserved` of a stil_rhs");
    }
    stil_module *m = sample();
    assert_null(stil_solve(stil_find_func(m, "f"),
                           &(stil_flow){1, .transfer = pass_on, .join = keep, .reserved[3] = 1}));
    assert_error(m, "`reserved` of a stil_flow");
    m = sample();
    assert_error(stil_translate(m, &(stil_lowering){base_il, .reserved[0] = 1}),
                 "`reserved` of a stil_lowering");
    stil_module_release(m);
}

TEST(reserved_in_a_pass)
{
    static const stil_pass pass = {.name = "mine", .reserved[5] = 1};
    stil_module *m = sample();
    assert_false(stil_run_passes(m, (const stil_pass *[]){&pass}, 1, NULL));
    assert_error(m, "'mine': the field `reserved` of a stil_pass");
    stil_registry *registry = stil_new_registry();
    assert_false(stil_register_pass(registry, &pass));
    assert_non_null(strstr(stil_registry_error(registry), "`reserved` of a stil_pass"));
    stil_registry_release(registry);
}

TEST(reserved_in_reading_printing_and_running)
{
    const stil_module_options options = {.reserved[0] = 1};
    stil_registry *registry = stil_new_registry();
    assert_error(stil_read_text(registry, "", "stil 1 base", 11, &options), "`reserved`");
    assert_error(stil_read_bril("", "@main {}", 8, &options), "`reserved`");
    assert_error(stil_read_wasm("", "\0asm\1\0\0", 8, 0, &options), "`reserved`");
    stil_registry_release(registry);

    stil_module *m = sample();
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    assert_null(stil_context_state(context, &(stil_state_desc){.size = 8, .reserved[4] = 1}));
    stil_context_release(context);
    stil_program_release(program);

    capture out;
    assert_false(stil_print_with(begin_capture(&out), m, &(stil_print_options){.reserved[2] = 1}));
    assert_captured(&out, "");
    assert_error(m, "`reserved` of a stil_print_options");
}

RUN_TESTS(CASE(a_printer_takes_its_own_flags_and_no_others),
          CASE(what_prints_errors_prints_one_more), CASE(readers_and_builders_refuse_other_flags),
          CASE(reserved_in_what_describes_code), CASE(reserved_in_a_pass),
          CASE(reserved_in_reading_printing_and_running))
