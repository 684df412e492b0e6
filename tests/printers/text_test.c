/* The text form: printing it, reading it, and what each says of a fault. */
#include <stil/base.h>

#include "tests/support/paint.h"
#include "tests/support/support.h"

static char *sample(void)
{
    FILE *file = fopen("tests/promise/text/every.stil", "rb");
    char *text = calloc(1, 1 << 14);
    assert_true(file && fread(text, 1, (1 << 14) - 1, file) > 0);
    fclose(file);
    return text;
}

TEST(every_construct_prints_as_it_was_read)
{
    char *text = sample();
    stil_module *m = read_with(paint_il(), text);
    assert_verifies(m);
    assert_prints(m, text);
    assert_round_trip(m);
    assert_string_equal(stil_name(stil_param(stil_find_func(m, "main"), 2)), "7");
    assert_null(stil_name(stil_param(stil_find_func(m, "main"), 1)));
    stil_item *item = stil_find_symbol(m, "colors");
    assert_string_equal(stil_item_kind(item), "palette");
    assert_ptr_equal(stil_item_attrs(item)[1].symbols.items[2], stil_find_func(m, "main"));
    stil_module_release(m);
    free(text);
}

TEST(line_ends_tabs_and_comments_make_no_difference)
{
    static const char *const ends[] = {"\r\n", "\r", " \t\n\n", " # } \" é\n", "// {\r\n"};
    char *text = sample(), *changed = malloc(1 << 16);
    for (size_t i = 0; i < LENGTH(ends); i++) {
        char *to = stpcpy(stpcpy(changed, "\xef\xbb\xbf"), ends[i]);
        for (const char *at = text; at[1]; at++) {
            if (*at == '\n')
                to = stpcpy(to, ends[i]);
            else
                *to++ = (char)(at[0] == ' ' && at[1] == ' ' ? '\t' : *at);
        }
        *to = '\0';
        stil_module *m = read_with(paint_il(), changed);
        assert_verifies(m);
        assert_prints(m, text);
        stil_module_release(m);
    }
    free(changed);
    free(text);
}

TEST(floats_keep_their_bits)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const stil_type *type = i % 2 ? STIL_F32 : STIL_F64;
        stil_value value = {.address = roll(&seed, UINT32_MAX)}, again;
        if (type == STIL_F64)
            value.address = value.address << 32 | roll(&seed, UINT32_MAX);
        if (i % 10 < 2) /* a NaN or an infinity */
            value.address |= type == STIL_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
        char text[64];
        stil_format_value(text, sizeof text, type, value);
        assert_true(stil_parse_value(m, type, text, &again));
        assert_int_equal(again.address, value.address);
    }
    stil_module_release(m);
}

TEST(a_front_end_may_write_locals_and_leave_types_out)
{
    stil_module *m =
        read_base("func @f(%n: i64) -> i64\n{\n"
                  "  local $i: i64; local $sum: i64; local $more: bool\n"
                  "  $i = %n\n"
                  "  while { $more = gt_i64 $i, 0 } $more do {\n"
                  "    $sum, %wrapped = add_overflow_i64 $sum,\n        $i\n"
                  "    if %wrapped { trap overflow }\n    else { $i = sub_i64 $i, 0x1 }\n"
                  "  }\n"
                  "  return $sum\n"
                  "  %dead = neg_i64 %n\n"
                  "}");
    assert_int_equal(run_ints(stil_first_func(m), ARGS(100)), 5050);
    assert_string_equal(stil_name(stil_next_local(stil_first_local(stil_first_func(m)))), "sum");
    assert_round_trip(m);
    stil_module_release(m);
}

static char *errors_of(stil_module *m, unsigned flags)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    stil_print_diagnostics(file, m, flags);
    fclose(file);
    stil_module_release(m);
    return text;
}

TEST(an_error_shows_its_line_and_a_caret)
{
    const char *text = "stil 1 base\nfunc @f() {\n\t%é = add_i64 1, %ü # \033[2J\n}";
    char *shown = errors_of(read_with(NULL, text), 0);
    assert_string_equal(shown, "test.stil:3:19: error: %ü is not defined before this use\n"
                               "\t%é = add_i64 1, %ü # ?[2J\n"
                               "\t                ^\n");
    free(shown);
    shown = errors_of(read_with(NULL, text), STIL_PRINT_COLOR);
    assert_non_null(strstr(shown, "\033[31merror:"));
    free(shown);
}

#define BODY(code) "stil 1 base\nfunc @f(%p: i64, %c: bool) {\n" code "\n}\n"

TEST(bad_text_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {"", "1:1: error: expected a first line such as 'stil 1 base', found the end of the file"},
        {"stil 2 base",
         "1:6: error: this stil reads version 1 of the text form, and the file is version 2"},
        {"\n# hi\nstil 1 nope", "3:8: error: there is no IL called 'nope' (known: base, tensor, "
                                "image, closure, bril, wasm, array)"},
        {"\xff\xfes\1t\1", "1:1: error: the file is in UTF-16"},
        {"stil 1 base\nfunk @f",
         "2:1: error: expected 'func', 'method', 'global', 'data' or 'item', found 'funk'"},
        {"stil 1 base\nglobal @g: i32\nglobal @g: i32", "3:8: error: @g is defined twice"},
        {"stil 1 base\nglobal @g: i32 = 4294967296",
         "2:18: error: expected an integer that fits in 32 bits"},
        {"stil 1 base\nglobal @g: f32 = 1e39", "2:18: error: expected a number that fits in f32"},
        {"stil 1 base\nglobal @g: f64 = 1,5",
         "2:19: error: expected the end of the line, found ','"},
        {"stil 1 base\nglobal @g: int", "2:12: error: expected a type, found 'int'"},
        {"stil 1 base\nglobal @caf\xe9: i32",
         "2:12: error: expected ':', found a byte that is not UTF-8"},
        {"stil 1 base\ndata @d align 3 = zeros 1",
         "2:6: error: expected an alignment that is a power of two"},
        {"stil 1 base\ndata @d = \"a\\qb\"", "2:13: error: expected one of the escapes"},
        {"stil 1 base\ndata @d = \"ab\n", "2:14: error: expected the '\"' that ends the string"},
        {"stil 1 base\nitem @i = memory<1>",
         "2:6: error: the IL base has no kind of item named 'memory'"},
        {"stil 1 base\nfunc @f() {\n if true {\n}", "2:11: error: this '{' is never closed"},
        {"stil 1 base\nfunc @f() -> i64 {\n}",
         "3:1: error: @f can reach its end without returning a value"},
        {BODY(" %x = frob %p"), "3:7: error: the IL base has no operator 'frob'"},
        {BODY(" %x = add_i64 %p, %c"),
         "3:2: error: operand 2 of add_i64: expected i64, found bool"},
        {BODY(" %x = add_i64 %p, 1.5"), "3:19: error: expected an integer, found '1.5'"},
        {BODY(" %x = add_i64 %p %p"),
         "3:18: error: expected ',' or the end of the line, found '%p'"},
        {BODY(" %x: f64 = neg_i64 %p"),
         "3:2: error: result 1 has the type i64, and is assigned to a var of type f64"},
        {BODY(" %x, %y = neg_i64 %p"),
         "3:2: error: the right-hand side has 1 result, and is assigned to 2 vars"},
        {BODY(" %p = neg_i64 1"), "3:2: error: %p is defined twice"},
        {BODY(" %x = stack_slot"),
         "3:17: error: expected '<' and the attribute 'size' of stack_slot"},
        {BODY(" call @g()"), "3:7: error: @g is not defined"},
        {BODY(" set $x, 1"), "3:6: error: $x is not declared"},
        {BODY(" if %p { }"), "3:2: error: the condition: expected bool, found i64"},
        {BODY(" else { }"), "3:2: error: 'else' cannot stand here"},
        {BODY(" scope { break }"), "3:10: error: there is no loop around this"},
        {BODY(" 'a: scope { }\n loop { break 'a }"),
         "4:15: error: no loop or scope around this is called 'a"},
        {BODY(" switch %p { case 1 { } case 1 { } }"),
         "3:2: error: the switch has the case 1 twice"},
        {BODY(" trap oops"), "3:7: error: expected a trap code"},
        {BODY(" if %c { %x = neg_i64 %p }\n %y = neg_i64 %x"),
         "4:2: error: %x is used where its definition does not dominate"},
        {BODY(" ^a: if %c { ^b: }\n %x: i64 = phi ^b 1"),
         "4:2: error: the phi has no operand for one of its predecessors"},
        {BODY(" ^a: if %c { ^b: } else { }\n %x: i64 = phi ^b 1, ^a 2"),
         "4:22: error: ^a is not a predecessor"},
        {BODY(" ^a: if %c { ^b: }\n %x: i64 = phi ^b 1, ^b 2"),
         "4:22: error: the phi has two operands for ^b"},
        {BODY(" ^a: if %c { %x: i64 = phi ^a 1 }"), "3:14: error: the first block of an arm"},
        {BODY(" %x = neg_i64 %p [a, a]"), "3:22: error: the key of an annotation must be new"},
        {BODY(" %x = neg_i64\xc2\xa0%p"), "found a no-break space"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *shown = errors_of(read_with(NULL, cases[i][0]), 0);
        if (!strstr(shown, cases[i][1]))
            fail_msg("expected \"%s\", found \"%s\"", cases[i][1], shown);
        free(shown);
    }
}

TEST(damaged_text_is_refused_or_reads_back)
{
    char *text = sample(), *changed = malloc(1 << 14);
    size_t length = strlen(text), accepted = 0;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        size_t at = roll(&seed, (uint32_t)length), from = roll(&seed, (uint32_t)length);
        size_t cut = roll(&seed, 3) * roll(&seed, 20), pasted = roll(&seed, 3) * roll(&seed, 20);
        snprintf(changed, 1 << 14, "%.*s%.*s%s", (int)at, text, (int)pasted, text + from,
                 at + cut < length ? text + at + cut : "");
        stil_module *m = read_with(paint_il(), changed);
        if (stil_ok(m)) {
            assert_verifies(m);
            assert_round_trip(m);
            accepted++;
        } else if (stil_first_diagnostic(m)->position.line == 0) {
            fail_msg("no position for \"%s\"", stil_first_diagnostic(m)->message);
        }
        free(stil_to_string(m, 0));
        free(errors_of(m, 0));
    }
    assert_true(accepted > 1000);
    free(changed);
    free(text);
}

TEST(half_built_and_broken_code_prints)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    base_func f = base_func_from(new_int_func(m, "f", 1));
    assert_prints(f.raw, "func @f(%0: i64) -> i64\n");
    base_builder b = base_build(f, 0);
    base_local x = base_declare(b, "x", base_param(f, 0));
    base_while(b);
    base_stmt open = base_switch(b, base_op_neg_i64(b, base_get(b, x)));
    assert_prints(f.raw, "func @f(%x: i64) -> i64 {\n  loop {\n    %0: i64 = neg_i64 %x.1\n    "
                         "switch %0 {\n    }\n  }\n}\n");
    assert_prints(open.raw, "%0: i64 = neg_i64 %x.1\nswitch %0 {\n}\n");
    assert_prints(x.raw, "local $x: i64\n");
    assert_prints(base_f32(b, 2).raw, "f32 2.0\n");
    stil_module_release(m);

    m = read_base(
        "func @f(%c: bool) -> i64 {\n ^a: if %c { ^b: %v = neg_i64 1 } else { ^d: trap 300 }\n"
        " %x: i64 = phi ^b %v\n return %x\n}");
    stil_func *g = stil_first_func(m);
    stil_var *v = var_named(g, "v");
    stil_set_exit(block_named(g, "d"), STIL_EXIT_FALL, NULL, 0);
    stil_replace_stmt(stil_mk_block(block_named(g, "b")), NULL);
    assert_prints(var_named(g, "x"), "%x: i64 = phi ^next %v<erased>, ^d <missing>\n");
    assert_prints(v, "<erased>\n");
    assert_prints(stil_mk_if(NULL, stil_param(g, 0), NULL, NULL), "if %c {\n}\n");
    stil_module_release(m);
}

TEST(any_byte_in_any_name_reads_back)
{
    for (unsigned code = 0x100; code < 0x400; code++) {
        /* Alone, and as the end of a character of two bytes, such as a no-break space. */
        const char name[] = {"a\xc2\xc3"[(code >> 8) - 1], (char)code, '\0'};
        stil_module *m = stil_new_module(base_il(), NULL);
        stil_func *f = new_int_func(m, name, 1);
        stil_set_name(stil_param(f, 0), name);
        stil_annotate(f, name, name);
        stil_builder *b = stil_build(f, 0);
        stil_return(b, stil_param(f, 0));
        stil_finish(b);
        assert_round_trip(m);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(any_byte_in_any_name_reads_back), CASE(every_construct_prints_as_it_was_read),
          CASE(line_ends_tabs_and_comments_make_no_difference), CASE(floats_keep_their_bits),
          CASE(a_front_end_may_write_locals_and_leave_types_out),
          CASE(an_error_shows_its_line_and_a_caret), CASE(bad_text_is_refused_with_its_place),
          CASE(damaged_text_is_refused_or_reads_back), CASE(half_built_and_broken_code_prints))
