/* Specialisation, on images. */
#include "tests/support/programs.h"

#define STIL_IL bound
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/image.def>
#define STIL_TABLE_2 "tests/passes/bindings.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

static stil_module *specialized(const char *declarations)
{
    size_t size = strlen(declarations) + 20;
    char *text = malloc(size);
    snprintf(text, size, "stil 1 bound\n%s", declarations);
    stil_module *m = read_with(bound_il(), text);
    free(text);
    assert_verifies(m);
    run_pass(m, "specialize");
    return m;
}

static void assert_nothing_is_open(stil_module *m)
{
    assert_verifies(m);
    char *text = stil_to_string(m, 0);
    for (const char *at = text; (at = strstr(at, "image<")); at++)
        if (!strchr("fiu_", at[-1]))
            fail_msg("%s", text);
    static const char *const generic[] = {"_float ", "_signed ", "_unsigned "};
    for (size_t i = 0; i < LENGTH(generic); i++)
        assert_null(strstr(text, generic[i]));
    free(text);
}

/* The symbols, in order, are to have these names and types. */
static void assert_specializes(const char *declarations, const char *expected)
{
    stil_module *m = specialized(declarations);
    assert_nothing_is_open(m);
    assert_round_trip(m);
    char found[1000] = "";
    for (stil_node *s = stil_first_symbol(m); s; s = stil_next_symbol(s))
        sprintf(found + strlen(found), "%s: %s\n", stil_name(s), stil_type_name(stil_type_of(s)));
    assert_string_equal(found, expected);
    stil_module_release(m);
}

TEST(a_cycle_of_a_phi_and_a_select)
{
    assert_specializes("func @f(%img: image<2>, %c: bool) { ^entry: loop { ^head:\n"
                       "%h: image<2> = phi ^entry %img, ^head %h2\n"
                       "%h2 = select %c, %h, %img\n"
                       "write_unsigned %h2, 1, i32 0, i32 0 } }",
                       "f: func(uimage<2>, bool) -> ()\n");
    assert_specializes("func @f(%img: image<2>, %c: bool) { ^entry: loop { ^head:\n"
                       "%h: image<2> = phi ^entry %img, ^head %h2\n"
                       "%h2 = select %c, %h, %img } }",
                       "f: func(fimage<2>, bool) -> ()\n");
}

TEST(what_is_unused_or_only_queried_gets_the_default)
{
    assert_specializes("import func @host(image<1>)\nglobal @g: tuple<image<3>, i32>\n"
                       "func @f(%a: image<1>, %b: image<2>, %c: image<2>) { local $l: image<1>\n"
                       "image_size<0> %b; %d = %c; read_signed %d, i32 0, i32 0 }",
                       "host: func(fimage<1>) -> ()\ng: tuple<fimage<3>, i32>\n"
                       "f: func(fimage<1>, fimage<2>, iimage<2>) -> ()\n");
}

TEST(a_helper_is_cloned_beside_itself)
{
    assert_specializes(
        "func @outer(%i: image<1>) -> image<1> { call @width(%i); return %i }\n"
        "export func @main(%a: image<1>, %b: image<1>, %c: image<1>) {\n"
        "%x = call @outer(%a); read_signed %x, i32 0\n"
        "%y = call @outer(%b); read_unsigned %y, i32 0\n"
        "call @outer(%a); call @width(%c) }\n"
        "func @width(%i: image<1>) { image_size<0> %i }\n",
        "outer: func(iimage<1>) -> iimage<1>\nouter_uimage: func(uimage<1>) -> uimage<1>\n"
        "main: func(iimage<1>, uimage<1>, fimage<1>) -> ()\n"
        "width: func(fimage<1>) -> ()\nwidth_iimage: func(iimage<1>) -> ()\nwidth_uimage: "
        "func(uimage<1>) -> ()\n");
}

TEST(recursive_helpers)
{
    assert_specializes(
        "func @even(%i: image<1>) { call @odd(%i) }\n"
        "func @odd(%i: image<1>) { call @even(%i); read_unsigned %i, i32 0 }\n"
        "func @main(%i: image<1>) { call @even(%i) }",
        "even: func(uimage<1>) -> ()\nodd: func(uimage<1>) -> ()\nmain: func(uimage<1>) -> ()\n");
    /* It calls itself at another type. */
    assert_specializes(
        "func @swap(%a: image<1>, %b: image<1>) { call @swap(%b, %a) }\n"
        "func @main(%a: image<1>, %b: image<1>) { read_signed %a, i32 0; call @swap(%a, %b) }",
        "swap: func(iimage<1>, fimage<1>) -> ()\nswap_fimage: func(fimage<1>, iimage<1>) -> ()\n"
        "main: func(iimage<1>, fimage<1>) -> ()\n");
    /* A demand goes round once for each parameter. */
    assert_specializes("func @f(%a: image<1>, %b: image<1>, %c: image<1>) { read_signed %a, i32 0; "
                       "call @f(%b, %c, %a) }",
                       "f: func(iimage<1>, iimage<1>, iimage<1>) -> ()\n");
}

TEST(tuples_globals_locals_literals_and_function_values)
{
    assert_specializes(
        "global @kept: image<1>\n"
        "func @keep(%i: image<1>) { set @kept, %i }\n"
        "func @use() { %i = get @kept; write_signed %i, 1, i32 0 }\n"
        "func @apply(%f: func(image<1>) -> (), %t: tuple<image<1>, image<1>>) { %i = element %t, "
        "1; call %f(%i) }\n"
        "func @main(%a: image<1>, %b: image<1>) -> image<1> { local $l: image<1>\n"
        "read_unsigned %a, i32 0; $l = %b; %t = cons %a, $l; %f = func @keep; call @apply(%f, %t)\n"
        "%r = select true, %a, image<1> bytes "
        "\"abcdefghijkl\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\\0\"; return %r }",
        "kept: iimage<1>\nkeep: func(iimage<1>) -> ()\nuse: func() -> ()\n"
        "apply: func(func(iimage<1>) -> (), tuple<uimage<1>, iimage<1>>) -> ()\n"
        "main: func(uimage<1>, iimage<1>) -> uimage<1>\n");
}

TEST(an_operator_matches_tuples_position_by_position)
{
    assert_specializes(
        "func @f(%c: bool, %p: tuple<image<1>, image<1>>, %q: tuple<image<1>, image<1>>) {\n"
        "%t = select %c, %p, %q; %from = element %t, 0; %to = element %t, 1\n"
        "%v = read_signed %from, i32 0; write_unsigned %to, %v, i32 0 }",
        "f: func(bool, tuple<iimage<1>, uimage<1>>, tuple<iimage<1>, uimage<1>>) -> ()\n");
    assert_specializes("func @f(%p: tuple<i32, tuple<image<1>, image<1>>>) {\n"
                       "%t: tuple<image<1>, image<1>> = unwrap %p\n"
                       "%i = element %t, 1; read_signed %i, i32 0 }",
                       "f: func(tuple<i32, tuple<fimage<1>, iimage<1>>>) -> ()\n");
}

TEST(an_item_follows_the_global_that_it_names)
{
    stil_module *m =
        specialized("item @b = binding<[image<2>, image<1>], @g>\nglobal @g: image<1>\n"
                    "func @f() { %i = get @g; read_signed %i, i32 0 }");
    assert_nothing_is_open(m);
    stil_types types = stil_item_attrs(stil_find_symbol(m, "b"))[0].types;
    assert_string_equal(stil_type_name(types.items[0]), "fimage<2>");
    assert_string_equal(stil_type_name(types.items[1]), "iimage<1>");
    stil_module_release(m);
}

TEST(a_function_of_two_types_is_not_commutative)
{
    stil_module *m = specialized(
        "import func @same(image<1>, image<1>) commutative\n"
        "func @f(%a: image<1>, %b: image<1>) { call @same(%a, %b); read_signed %a, i32 0 }");
    assert_false(stil_func_traits(stil_find_func(m, "same")) & STIL_COMMUTATIVE);
    stil_module_release(m);
}

TEST(the_optimiser_keeps_specialised_images_apart)
{
    stil_module *m =
        specialized("export func @f(%p: ptr, %n: i32) { %a = make_image<image<1>> %p, %n\n"
                    "%b = make_image<image<1>> %p, %n; %v = read_signed %a, i32 0; write_unsigned "
                    "%b, %v, i32 0 }");
    stil_optimize(m, NULL);
    assert_nothing_is_open(m);
    stil_module_release(m);
}

TEST(a_conflict_shows_both_uses)
{
    stil_module *m =
        specialized("func @helper(%i: image<1>) {\nread_signed %i, i32 0\n}\n"
                    "func @main(%i: image<1>) {\nread_float %i, i32 0\ncall @helper(%i)\n}");
    const stil_diagnostic *d = stil_first_diagnostic(m);
    assert_int_equal(d->position.line, 3);
    assert_int_equal(d->note_position.line, 6);
    assert_string_equal(d->note, "and here, in @main, read_float needs fimage");
    assert_error(m, "one image<1> is used at two types: here read_signed needs iimage");
}

TEST(a_recursion_with_too_many_signatures_is_refused)
{
    char text[2000] = "func @f(", args[3][200] = {"", "", ""};
    for (int i = 0; i < 12; i++) {
        sprintf(text + strlen(text), "%s%%p%d: image<1>", i ? ", " : "", i);
        const int order[] = {(i + 1) % 12, i < 2 ? 1 - i : i, i % 3};
        for (int k = 0; k < 3; k++)
            sprintf(args[k] + strlen(args[k]), "%s%%p%d", i ? ", " : "", order[k]);
    }
    sprintf(text + strlen(text),
            ") { call @f(%s); call @f(%s) }\nfunc @main(%%p0: image<1>, %%p1: image<1>, %%p2: "
            "image<1>) {\n"
            "read_signed %%p0, i32 0; read_unsigned %%p1, i32 0; call @f(%s) }",
            args[0], args[1], args[2]);
    assert_error(specialized(text), "@f is called with more than 1024 signatures");
}

/* Any graph of calls, selects and reads either comes out whole or has a conflict. */
TEST(random_call_graphs)
{
    static const char *const reads[] = {"read_float", "read_signed", "read_unsigned"};
    unsigned conflicts = 0, clones = 0;
    for (uint64_t seed = 0; seed < seeds_to_try(1500); seed++) {
        char text[4000] = "";
        uint64_t dice = seed;
        for (int f = 0; f < 5; f++) {
            sprintf(text + strlen(text),
                    "func @f%d(%%v0: image<1>, %%v1: image<1>, %%c: bool) -> image<1> {\n", f);
            uint32_t count = 2;
            for (; count < 5; count++) {
                uint32_t a = roll(&dice, count), b = roll(&dice, count), what = roll(&dice, 8);
                if (what == 0)
                    sprintf(text + strlen(text), "%s %%v%u, i32 0\n", reads[roll(&dice, 3)], a);
                if (what < 2)
                    sprintf(text + strlen(text), "%%v%u = select %%c, %%v%u, %%v%u\n", count,
                            what ? a : b, b);
                else
                    sprintf(text + strlen(text), "%%v%u = call @f%u(%%v%u, %%v%u, %%c)\n", count,
                            roll(&dice, 5), a, b);
            }
            sprintf(text + strlen(text), "return %%v%u }\n", roll(&dice, count));
        }
        stil_module *m = specialized(text);
        if (!stil_ok(m)) {
            conflicts++;
            assert_error(m, "is used at two types");
            continue;
        }
        assert_nothing_is_open(m);
        for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
            clones += strchr(stil_name(f), '_') != NULL;
        stil_module_release(m);
    }
    assert_true(conflicts > 0 && clones > 0);
}

RUN_TESTS(CASE(a_cycle_of_a_phi_and_a_select),
          CASE(what_is_unused_or_only_queried_gets_the_default),
          CASE(a_helper_is_cloned_beside_itself), CASE(recursive_helpers),
          CASE(tuples_globals_locals_literals_and_function_values),
          CASE(an_operator_matches_tuples_position_by_position),
          CASE(an_item_follows_the_global_that_it_names),
          CASE(a_function_of_two_types_is_not_commutative),
          CASE(the_optimiser_keeps_specialised_images_apart), CASE(a_conflict_shows_both_uses),
          CASE(a_recursion_with_too_many_signatures_is_refused), CASE(random_call_graphs))
