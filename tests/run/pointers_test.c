/* An access belongs to the object that its pointer came from, and operators say which bytes. */
#include "tests/support/support.h"

static void *noted;

#define STIL_IL mine
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/il/pointers.def"
#define STIL_TABLE_2 <stil/ops/closure.def>
#define STIL_IMPLEMENT
#include <stil/functor.h>

static const char *const declarations =
    "data @a align 8 = zeros 32\n"
    "data @b align 8 = zeros 32\n"
    "data @box align 8 = zeros 2000\n"
    "const data @words = \" two words\\0\"\n"
    "const data @counted = \"\\x03xyz\\x09\"\n"
    "global @kept: tuple<i32, ptr>\n"
    "import func @peek(ptr) -> i64\n"
    "func @captured(%c: closure<func() -> ptr>) -> ptr {\n"
    " %t: tuple<i32, ptr> = captures %c; %p = element %t, 1; return %p\n}\n"
    "func @same(%p: ptr) -> ptr { return %p }\n"
    "func @second(%t: tuple<bool, ptr>) -> (i32, ptr) { %p = element %t, 1; return 0, %p }\n";

static bool is_narrow, is_optimized;
static char message[512];
static uint64_t peeked, peeked_before;

static stil_trap_code peek(stil_context *context, void *user, const stil_value *args,
                           stil_value *results)
{
    (void)user;
    peeked_before = peeked;
    peeked = args[0].address;
    const int64_t *bytes = stil_access(context, peeked, sizeof *bytes, false);
    results[0].i64 = bytes ? *bytes : 0;
    return bytes ? STIL_NO_TRAP : STIL_TRAP_BAD_ACCESS;
}

enum { TRAPS = -12345 };

/* Runs a body that has %a, %b, %box and %n, and %d, the distance from %a to %b.  It sets %r. */
static int64_t run(int64_t n, const char *format, const char *part)
{
    char body[1000], text[2000];
    snprintf(body, sizeof body, format, part);
    snprintf(text, sizeof text,
             "stil 1 mine%s\n%sexport func @f(%%n: i64) -> i64 {\n"
             "%%a = address_of<@a>; %%b = address_of<@b>; %%box = address_of<@box>\n"
             "%%d = sub_ptr %%b, %%a; %%yes = ge_i64 %%n, 0\n%s\nreturn %%r\n}",
             is_narrow ? " ptr32" : "", declarations, body);
    stil_module *m = read_with(mine_il(), text);
    if (is_optimized)
        stil_optimize(m, NULL);
    assert_verifies(m);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_supply_func(context, "peek", peek, NULL);
    stil_value result;
    if (stil_run(context, stil_find_func(m, "f"), &(stil_value){.i64 = n}, 1, &result)) {
        assert_int_equal(stil_last_trap(context)->code, STIL_TRAP_BAD_ACCESS);
        snprintf(message, sizeof message, "%s", stil_last_trap(context)->message);
        result.i64 = TRAPS;
    }
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
    return result.i64;
}

static int64_t value_of(int64_t n, const char *body)
{
    return run(n, "%s", body);
}

static void assert_trapped(int64_t result, const char *words)
{
    assert_int_equal(result, TRAPS);
    if (!strstr(message, words))
        fail_msg("expected \"%s\" in \"%s\"", words, message);
}

/* Each test runs at both widths, with and without the optimiser. */
static bool set_mode(int mode)
{
    is_narrow = mode & 1;
    is_optimized = mode & 2;
    return mode < 4;
}

/* Ways from %p to %q. */
static const char *const routes[] = {
    "%q = %p",
    "%q = add_ptr %p, 0",
    "%x = add_ptr %p, 100000; %q = add_ptr %x, -100000",
    "%q = advance %p, 0",
    "^top: if %yes { ^then: }\n%q: ptr = phi ^then %p, ^top %b",
    "local $l: ptr; $l = %p; %q = get $l",
    "%q = select %yes, %p, %b",
    "%q = call @same(%p)",
    "%c = new_cell %p; %q = read_cell %c",
    "%c = new_cell %b; write_cell %c, %p; %q = read_cell %c",
    "%c = make_closure<@captured> i32 1, %p; %g = closure_code %c; %q = call %g(%c)",
    "%g = func @same; %q = call %g(%p)",
    "%t = cons true, %p; %z, %q = call @second(%t)",
    "%t = cons i32 1, %p; %u = cons %b, %t; %v = element %u, 1; %q = element %v, 1",
    "%t = cons %p, 1; %u = cons %b, 1; %v = select %yes, %t, %u; %q = element %v, 0",
    "%t = cons i32 1, %p; set @kept, %t; %u = get @kept; %q = element %u, 1",
    "store_ptr %box, %p; %q = load_ptr %box",
    "%s = stack_slot<8, 8>; store_ptr %s, %p; %q = load_ptr %s",
    ("%x = add_ptr %box, 1021; store_ptr %x, %p; %y = add_ptr %x, -8; store_ptr %y, %b\n"
     "%z = add_ptr %x, 8; store_i64 %z, 1; %q = load_ptr %x"),
    "%s = stack_slot<16, 8>; store_ptr %box, %p; copy_memory %s, %box, 16; %q = load_ptr %s",
    "store_ptr %box, %p; %x = add_ptr %box, 3; copy_memory %x, %box, 600; %q = load_ptr %x"};

TEST(a_pointer_that_strays_into_another_object_traps)
{
    for (int mode = 0; set_mode(mode); mode++)
        for (size_t i = 0; i < LENGTH(routes); i++)
            assert_trapped(run(0,
                               "%%p = add_ptr %%a, %%d\n%s\nstore_i64 %%q, 42; %%r = load_i64 %%b",
                               routes[i]),
                           "i64_to_ptr");
}

TEST(one_that_comes_back_works)
{
    for (int mode = 0; set_mode(mode); mode++)
        for (size_t i = 0; i < LENGTH(routes); i++)
            assert_int_equal(
                run(0,
                    "%%p = add_ptr %%a, %%d\n%s\n%%e = neg_i64 %%d; %%home = add_ptr %%q, %%e\n"
                    "store_i64 %%home, 42; %%r = load_i64 %%a",
                    routes[i]),
                42);
}

TEST(a_stray_has_its_true_address)
{
    static const char *const questions[] = {
        "%same = eq_ptr %p, %b; %r = bool_to_i64 %same", "%e = sub_ptr %p, %b; %r = add_i64 %e, 1",
        "%x = ptr_to_i64 %p; %y = ptr_to_i64 %b; %same = eq_i64 %x, %y; %r = bool_to_i64 %same",
        ("store_ptr %box, %p; %x = load_i64 %box; %y = ptr_to_i64 %b; %same = eq_i64 %x, %y\n"
         "%r = bool_to_i64 %same")};
    for (int mode = 0; set_mode(mode); mode++) {
        for (size_t i = 0; i < LENGTH(questions); i++)
            assert_int_equal(run(0, "%%p = add_ptr %%a, %%d; %s", questions[i]), 1);
        peeked = 0;
        assert_trapped(value_of(0, "%x = call @peek(%b); %p = add_ptr %a, %d; %r = call @peek(%p)"),
                       "i64_to_ptr");
        assert_int_equal(peeked, peeked_before);
    }
}

TEST(a_pointer_made_of_a_number_belongs_to_the_object_there)
{
    static const char *const ways[] = {
        "%x = ptr_to_i64 %a; %y = add_i64 %x, %d; %q = i64_to_ptr %y",
        "%p = add_ptr %a, %d; %x = ptr_to_i64 %p; %q = i64_to_ptr %x",
        "%x = ptr_to_i64 %b; %q = add_ptr null, %x",
        "%x = ptr_to_i64 %b; %z = call @same(null); %q = add_ptr %z, %x",
        "%x = ptr_to_i64 %b; %z = load_ptr %box; %q = add_ptr %z, %x",
        "%x = ptr_to_i64 %b; %z = i64_to_ptr %n; %q = add_ptr %z, %x",
        "%x = ptr_to_i64 %b; %z = add_ptr null, -8; %y = add_ptr %z, %x; %q = add_ptr %y, 8",
        "%p = add_ptr %a, %d; store_ptr %box, %p; store_ptr %box, %b; %q = load_ptr %box",
        ("%p = add_ptr %a, %d; store_ptr %box, %p; %x = ptr_to_i64 %b; store_i64 %box, %x\n"
         "%q = load_ptr %box")};
    for (int mode = 0; set_mode(mode); mode++) {
        for (size_t i = 0; i < LENGTH(ways); i++)
            assert_int_equal(
                run(0, "%s\nstore_i64 %%b, 1; store_i64 %%q, 42; %%r = load_i64 %%b", ways[i]), 42);
        assert_int_equal(value_of(0, "%s = stack_slot<8, 8>; store_i64 %s, 42; %x = ptr_to_i64 %s\n"
                                     "%p = add_ptr null, %x; %r = load_i64 %p"),
                         42);
        assert_trapped(value_of(0, "%x = ptr_to_i64 %a; %p = i64_to_ptr %x; %q = add_ptr %p, %d\n"
                                   "store_i64 %q, 1; %r = 0"),
                       "i64_to_ptr");
        /* To pass through address 0 is not to become null. */
        assert_trapped(value_of(0,
                                "%x = ptr_to_i64 %a; %y = neg_i64 %x; %z = add_ptr %a, %y\n"
                                "%w = ptr_to_i64 %b; %q = add_ptr %z, %w; store_i64 %q, 1; %r = 0"),
                       "i64_to_ptr");
    }
}

TEST(the_passes_allow_for_what_operators_do_to_bytes)
{
    for (int mode = 0; set_mode(mode); mode++) {
        assert_int_equal(value_of(0, "%s = stack_slot<8, 8>; link_to %box, %s; store_i64 %s, 42\n"
                                     "%p = load_ptr %box; %r = load_i64 %p"),
                         42);
        assert_int_equal(
            value_of(0,
                     "local $i: i64; %s = stack_slot<8, 8>; %q = add_ptr %s, %n; store8_i64 %q, 5\n"
                     "while { %c = lt_i64 $i, %n } %c do {\n"
                     "  %x = load_bool %s; %y = not_bool %x; %g = gt_i64 $i, 3; if %g { store_bool "
                     "%s, %y }\n"
                     "  $i = add_i64 $i, 1 }\n%r = uload8_i64 %q"),
            5);
        assert_int_equal(value_of(2, "local $i: i64; %x = ptr_to_i64 %a\n"
                                     "while { %c = lt_i64 $i, %n } %c do {\n"
                                     "  %y = mul_i64 $i, %d; %z = add_i64 %y, %x; %p = add_ptr "
                                     "null, %z; store_i64 %p, 7\n"
                                     "  $i = add_i64 $i, 1 }\n%r = load_i64 %b"),
                         7);
    }
}

TEST(the_ranges_of_the_host_are_objects_even_where_they_touch)
{
    stil_module *m = read_base("func @f(%p: ptr, %i: i64) -> i64 {\n"
                               " %q = add_ptr %p, %i; %r = load_i64 %q; return %r\n}");
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    int64_t cells[] = {1, 2, 3, 4};
    uint64_t first = stil_allow_memory(context, cells, 16, false),
             second = stil_allow_memory(context, cells + 2, 16, false);
    const int64_t cases[][3] = {{(int64_t)first, 8, 2},
                                {(int64_t)first, 16, TRAPS},
                                {(int64_t)second + 8, -16, TRAPS},
                                {(int64_t)second, 8, 4},
                                {(int64_t)first + 16, -8, 2}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        stil_value args[] = {{.i64 = cases[i][0]}, {.i64 = cases[i][1]}}, result = {.i64 = TRAPS};
        stil_run(context, stil_first_func(m), args, 2, &result);
        assert_int_equal(result.i64, cases[i][2]);
    }
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

TEST(strays_go_with_the_slot_that_holds_them)
{
    stil_module *m = read_base(
        "func @f(%n: i64) -> i64 {\n local $i: i64\n"
        " do { $i = add_i64 $i, 1; call @g(); %more = lt_i64 $i, %n } while %more\n return $i\n}\n"
        "func @g() { %s = stack_slot<512, 8>; %p = add_ptr %s, -8; store_ptr %s, %p }");
    stil_program *program = stil_new_program(m);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_bytes = 4 << 20});
    stil_value count = {.i64 = 20000};
    assert_int_equal(stil_run(context, stil_first_func(m), &count, 1, &count), STIL_RETURNED);
    assert_int_equal(count.i64, 20000);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

TEST(an_operator_is_checked_at_the_bytes_that_it_states)
{
    const char *nth =
        "%p = add_ptr %a, 8; store_f64 %a, 7.0; %e = add_ptr %a, 24; store_f64 %e, 9.0\n"
        "%v = nth %p, %n; %r = f64_to_i64 %v";
    const char *member =
        "store_f64 %a, 7.0; %s = make_slice %a, 4; %v = item %s, %n; %r = f64_to_i64 %v";
    const char *strided = "%e = add_ptr %a, 16; store_f64 %e, 9.0; %i = i64_to_i32 %n\n"
                          "%v = nth_32<2> %a, %i; %r = f64_to_i64 %v";
    for (int mode = 0; set_mode(mode); mode++) {
        assert_int_equal(value_of(-1, nth), 7);
        assert_int_equal(value_of(2, nth), 9);
        assert_trapped(value_of(-2, nth), "a read of 8 bytes");
        assert_trapped(value_of(3, nth), "not within an object");
        assert_trapped(value_of(99999999999, nth), "not within an object");
        assert_trapped(value_of(INT64_C(1) << 61, nth), "overflows");
        assert_trapped(value_of(0, "%i = div_i64 %d, 8; %v = nth %a, %i; %r = f64_to_i64 %v"),
                       "i64_to_ptr");
        assert_int_equal(value_of(1, strided), 9);
        assert_trapped(value_of(2, strided), "not within an object");
        assert_trapped(value_of(1 << 30, "%i = i64_to_i32 %n; %r = nth_short %a, %i"), "overflows");
        assert_int_equal(value_of(0, member), 7);
        assert_trapped(value_of(4, member), "not within an object");

        assert_int_equal(value_of(4, "store_i64 %a, 1; clear %a, %n; %r = load_i64 %a"), 0);
        assert_int_equal(value_of(0, "clear null, %n; %r = 1"), 1);
        assert_trapped(value_of(5, "clear %a, %n; %r = 1"), "a write of 40 bytes");
        assert_trapped(value_of(-1, "clear %a, %n; %r = 1"), "a write of");
        assert_trapped(value_of(INT64_C(1) << 61, "clear %a, %n; %r = 1"), "overflows");
        assert_int_equal(value_of(0, "%p = add_ptr %a, 28; put %p, 5; %r = load32_i64 %p"), 5);
        assert_int_equal(value_of(0, "%x = count_up %a; %r = count_up %a"), 2);
        const char *counted = "%s = address_of<@counted>; %p = add_ptr %s, %n; %r = last_byte %p";
        assert_int_equal(value_of(0, counted), 'z');
        assert_trapped(value_of(4, counted), "not within an object");
    }
}

TEST(its_descriptor_has_the_pointer_the_offset_and_the_size)
{
    const stil_clause *c =
        stil_find_clause(mine_il()->ops[mine_OP_nth]->clauses, STIL_CLAUSE_ACCESS);
    assert_string_equal(c->text, "p");
    assert_string_equal(stil_find_clause(c, STIL_CLAUSE_OFFSET)->text, "i * 8");
    assert_string_equal(stil_find_clause(c, STIL_CLAUSE_SIZE)->text, "8");
    c = mine_il()->ops[mine_OP_put]->clauses;
    assert_string_equal(stil_find_clause(c, STIL_CLAUSE_OFFSET)->text, "0");
    assert_string_equal(stil_find_clause(c, STIL_CLAUSE_SIZE)->text, "sizeof value");
}

TEST(c_can_follow_a_pointer_and_give_it_back)
{
    const char *words = "%%s = address_of<@words>; %%p = add_ptr %%s, %%n; %s";
    for (int mode = 0; set_mode(mode); mode++) {
        assert_int_equal(run(0, words, "%r = length %p"), 10);
        assert_trapped(run(-1, words, "%r = length %p"), "does not say which bytes");
        assert_int_equal(run(0, words, "%q = skip_blank %p; %r = uload8_i64 %q"), 't');
        assert_int_equal(run(0, words, "%q = find %p, 0x73; %r = sub_ptr %q, %s"), 9);
        assert_int_equal(run(0, words, "%q = find %p, 0x21; %r = ptr_to_i64 %q"), 0);
        int64_t address = run(1, words, "note %p; %r = ptr_to_i64 %p");
        assert_int_equal(address, (intptr_t)noted);
    }
    /* Without a context, as in the folder, there is no memory. */
    assert_false(stil_pp_follow(NULL, NULL, NULL, 0, 1, false));
    assert_true(stil_pp_follow_all(NULL, NULL));
}

RUN_TESTS(CASE(a_pointer_that_strays_into_another_object_traps), CASE(one_that_comes_back_works),
          CASE(a_stray_has_its_true_address),
          CASE(a_pointer_made_of_a_number_belongs_to_the_object_there),
          CASE(the_passes_allow_for_what_operators_do_to_bytes),
          CASE(the_ranges_of_the_host_are_objects_even_where_they_touch),
          CASE(strays_go_with_the_slot_that_holds_them),
          CASE(an_operator_is_checked_at_the_bytes_that_it_states),
          CASE(its_descriptor_has_the_pointer_the_offset_and_the_size),
          CASE(c_can_follow_a_pointer_and_give_it_back))
