/* What the reader makes of an operator's name, and that one mistake gives one error. */
#include <stil/bril.h>

#include "tests/support/support.h"

#define STIL_IL odd
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/builders/homonyms.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

static stil_module *read_body(const char *body)
{
    char text[1000];
    snprintf(text, sizeof text,
             "stil 1 odd\nfunc @f(%%a: i64, %%b: i64) -> i64 {\n%s\nreturn %%r\n}\n"
             "func @id(%%x: i64) -> i64 { return %%x }\nglobal @g: i64 = 9",
             body);
    stil_module *m = read_with(odd_il(), text);
    assert_verifies(m);
    return m;
}

/* With 3 as %a and 4 as %b. */
static void assert_gives(const char *body, int64_t expected)
{
    stil_module *m = read_body(body);
    assert_int_equal(run_ints(stil_first_func(m), ARGS(3, 4)), expected);
    assert_round_trip(m);
    stil_module_release(m);
}

TEST(an_operator_may_be_named_like_a_keyword)
{
    static const char *const names[] = {"at",   "if",      "loop",  "return", "default", "phi",
                                        "cons", "element", "call",  "func",   "get",     "set",
                                        "op",   "method",  "bytes", "null"};
    static const char *const forms[] = {"%%r: i64 = %s %%a, %%b", "%%r: i64 = %s 3,\n %%b # (",
                                        "%%r: i64 = op %s %%a, 4",
                                        "%%r: i64 = %s %%a, %%b [x, y] at 3:4"};
    for (size_t i = 0; i < LENGTH(names) * LENGTH(forms); i++) {
        char body[100];
        snprintf(body, sizeof body, forms[i % LENGTH(forms)], names[i / LENGTH(forms)]);
        assert_gives(body, 7);
    }
    assert_gives("^here: at 1, 2; %r = at 1, 2 at \"f\":1:2", 3);
    assert_gives("scope { at %a, %b }\n^here: at 5:6\ndefault %a, %b; %r = inf %a, %b", 3);
    assert_gives("%c = not false; if not %c { return 0 }\n%r = 1", 1);
}

TEST(or_like_a_type)
{
    assert_gives("%c = rgb %a, %b; %r = level %c", 3 * 256 + 4);
    assert_gives("%c = rgb 1, 2; %x = box %c; %r = unbox %x", 258);
    assert_gives("%x = op box bytes \"\\x05\\0\\0\\0\"; %r = unbox %x", 5);
    assert_gives("%x = i64_to_f64 %a; %r = i64 %x", 3);
    assert_gives("%r = i64 2.5", 2);
    assert_gives("%r = tuple<2> %a", 5);
}

TEST(the_word_keeps_its_own_meaning_where_that_fits)
{
    assert_gives("%c = rgb bytes \"\\x2c\\0\\0\\0\"; %r = level %c", ',');
    assert_gives("%r = i64 0x10", 16);
    assert_gives("%t = tuple<i64, i64> (1,\n 2); %r = element %t, 1", 2);
    assert_gives("%t = cons %a, %b; %r = element %t, 0", 3);
    assert_gives("%f = func @id; %x = call %f(%a); %r = call @id(%x)", 3);
    assert_gives("%f = func(i64, i64) -> i64 null; %m = method() -> (i64, i64) null; %r = 1", 1);
    assert_gives("%x = inf; %p = null; %q = null [far]; %r = sub_ptr %p, %q", 0);
    assert_gives("local $l: i64; %x = get @g; set $l, %x; set @g, 0; %r = get $l", 9);
    assert_gives("^top: loop { if true { break } }\n%r = 2", 2);
    assert_gives("^top: if true { ^then: }\n%r: i64 = phi ^then 1, ^top 2", 1);
}

TEST(the_printer_says_op_only_before_a_keyword_or_where_it_must)
{
    stil_module *m =
        read_body("%r = at %a, 1; %c = rgb 1, 2; %x = box %c; %y = i64 2.0; %z = get %a, 1");
    assert_prints(stil_first_func(m), "func @f(%a: i64, %b: i64) -> i64 {\n"
                                      "  %r: i64 = at %a, 1\n"
                                      "  %c: rgb = rgb 1, 2\n"
                                      "  %x: box = box %c\n"
                                      "  %y: i64 = op i64 2.0\n"
                                      "  %z: i64 = op get %a, 1\n"
                                      "  return %r\n}\n");
    stil_module_release(m);
}

static void assert_one_error(stil_module *m, const char *words)
{
    assert_null(stil_new_program(m));
    assert_false(stil_verify(m));
    assert_null(stil_next_diagnostic(stil_first_diagnostic(m)));
    assert_error(m, words);
}

TEST(what_a_reader_did_not_reach_is_no_error)
{
    assert_one_error(read_with(NULL, "stil 1 base\nfunc @a() { %x: tuple<i64, i64> = cons 1 }\n"
                                     "func @b() { }\nfunc @c() { }\n"),
                     "expects 2 operands");
    assert_one_error(read_with(NULL, "stil 1 wasm\nfunc @a() { %x = add_i64 1 }\n"
                                     "item @m = memory<1, 2>\nfunc @b() { }\n"),
                     "2 operands");
    const char *bril = "@a { t: bool = const true; x: int = add t t; }\n@b { }\n@c { }\n";
    assert_one_error(stil_read_bril("t", bril, strlen(bril), NULL), "bool");
}

RUN_TESTS(CASE(an_operator_may_be_named_like_a_keyword), CASE(or_like_a_type),
          CASE(the_word_keeps_its_own_meaning_where_that_fits),
          CASE(the_printer_says_op_only_before_a_keyword_or_where_it_must),
          CASE(what_a_reader_did_not_reach_is_no_error))
