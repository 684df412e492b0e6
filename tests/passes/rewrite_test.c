/* Rewrite rules: matching, their bound, their type check, and the search for counterexamples. */
#include "tests/support/support.h"

#define STIL_IL algebra
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/passes/algebra.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

#define STIL_IL fixed
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/passes/fixed.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* Rewrites a function of %x and %y that returns %r. */
static stil_module *rewritten(const char *body)
{
    size_t size = strlen(body) + 100;
    char *text = malloc(size);
    snprintf(text, size, "stil 1 algebra\nfunc @f(%%x: i64, %%y: i64) -> i64 {\n%s\nreturn %%r\n}",
             body);
    stil_module *m = read_with(algebra_il(), text);
    free(text);
    assert_verifies(m);
    run_pass(m, "rewrite");
    return m;
}

static void assert_rewrites(const char *body, const char *expected)
{
    stil_module *m = rewritten(body);
    assert_verifies(m);
    assert_prints(stil_body(stil_first_func(m)), expected);
    stil_module_release(m);
}

TEST(commutative_operands_match_in_every_order)
{
    static const char *const inner[] = {"%x, %y", "%y, %x"}, *const outer[] = {"%a, %b", "%b, %a"};
    for (int i = 0; i < 4; i++) {
        char body[100];
        snprintf(body, sizeof body, "%%a = g %s; %%b = f %%y; %%r = g %s", inner[i % 2],
                 outer[i / 2]);
        assert_rewrites(body, "return %x\n");
    }
}

TEST(a_repeated_variable_needs_one_var)
{
    assert_rewrites("%a = g %x, %x; %b = f %y; %r = g %a, %b",
                    "%a: i64 = g %x, %x\n%b: i64 = f %y\n%r: i64 = g %a, %b\nreturn %r\n");
}

TEST(the_index_finds_a_repeated_variable_in_every_place)
{
    static const char *const bodies[] = {
        "%a = xor_i64 %x, %y; %r = xor_i64 %a, %y", "%a = xor_i64 %y, %x; %r = xor_i64 %a, %y",
        "%a = xor_i64 %x, %y; %r = xor_i64 %y, %a", "%a = xor_i64 %y, %x; %r = xor_i64 %y, %a",
        "%a = sub_i64 %y, %x; %r = sub_i64 %y, %a", "%r = and_i64 %x, %x"};
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        assert_rewrites(bodies[i], "return %x\n");
}

TEST(the_index_tells_all_ones_from_a_half_of_them)
{
    assert_rewrites("%r = and_i64 -1, %x", "return %x\n");
    assert_rewrites("%r = and_i64 %x, 4294967295", "%r: i64 = and_i64 %x, 4294967295\nreturn %r\n");
}

TEST(guards_and_computed_constants)
{
    assert_rewrites("%a = g 10, %x; %r = f %a [hot]", "%r: i64 = g %x, 5 [hot]\nreturn %r\n");
    assert_rewrites("%a = g 9, %x; %r = f %a", "%a: i64 = g 9, %x\n%r: i64 = f %a\nreturn %r\n");
}

TEST(attributes_and_replacements_are_matched_again)
{
    assert_rewrites(
        "%a = wave<0, \"s\"> %x; %b = wave<1, \"a, (b\"> %y; %c = g %a, %b; %r = derive %c",
        "%0: i64 = wave<1, \"s\"> %x\n%r: i64 = g %0, -7\nreturn %r\n");
}

TEST(what_may_trap_stays_and_what_cannot_goes)
{
    assert_rewrites(
        "%q = div_i64 %x, %y; %z = mul_i64 %q, 0; %d = add_i64 %z, 1; %r = div_i64 %y, %d",
        "%q: i64 = div_i64 %x, %y\nreturn %y\n");
}

static size_t count_ops(stil_module *m, algebra_op opcode)
{
    size_t count = 0;
    for (stil_assign *a = stil_first_assign(stil_first_block(stil_first_func(m))); a;
         a = stil_next_assign(a))
        count += stil_opcode(a) == opcode;
    return count;
}

TEST(a_long_chain_reaches_its_fixed_point)
{
    enum { TERMS = 3000 };
    static char body[TERMS * 80];
    size_t used = (size_t)sprintf(body, "%%s0 = wave<0, \"\"> %%x\n");
    for (int i = 1; i < TERMS; i++)
        used += (size_t)sprintf(body + used, "%%w%d = wave<%d, \"\"> %%y; %%s%d = g %%s%d, %%w%d\n",
                                i, i, i, i - 1, i);
    sprintf(body + used, "%%r = derive %%s%d", TERMS - 1);
    stil_module *m = rewritten(body);
    assert_int_equal(count_ops(m, algebra_OP_derive), 0);
    assert_int_equal(count_ops(m, algebra_OP_wave), TERMS);
    stil_module_release(m);
}

TEST(rules_that_never_end_are_cut_off_and_starve_no_other)
{
    stil_module *m = rewritten("%a = ping %x; %b = grow %a; %r = add_i64 %b, 0");
    assert_verifies(m);
    assert_int_equal(count_ops(m, algebra_OP_add_i64), 0);
    assert_in_range(count_ops(m, algebra_OP_grow), 2, 2000);
    stil_module_release(m);
}

TEST(a_replacement_of_another_type_is_reported)
{
    assert_error(rewritten("%r: i64 = same 1.5"),
                 "the rule strip does not give a value of type i64 here");
}

/* `fixed`, with one rule in place of its own. */
static const stil_il *with_rule(const char *pattern, const char *replacement,
                                const stil_clause *clauses)
{
    static stil_rewrite_desc rule;
    static const stil_rewrite_desc *const rules[] = {&rule};
    static stil_il il;
    rule = (stil_rewrite_desc){"it", pattern, replacement, "my.def", 7, NULL, clauses};
    il = *fixed_il();
    il.rewrites = rules;
    il.num_rewrites = 1;
    return &il;
}

TEST(rules_are_checked_when_they_are_registered)
{
    static const stil_clause given[] = {{STIL_CLAUSE_GIVEN, STIL_TYPE_I32, "k", NULL, NULL}, {0}};
    static const struct {
        const char *pattern, *replacement, *words;
        const stil_clause *clauses;
    } faults[] = {
        {"frob(x)", "x", "my.def:7: the rule it: the IL fixed has no operator 'frob'", NULL},
        {"x", "x", "must begin with an operator", NULL},
        {"add_i64(x)", "x", "add_i64 expects 2 attributes and operands, found 1", NULL},
        {"add_i64(x, 0", "x", "expected ',' or ')'", NULL},
        {"add_i64(x, 0))", "x", "did not expect ')'", NULL},
        {"add_i64(x, 0.5)", "x", "expected i64, found '0.5'", NULL},
        {"add_i64(x, )", "x", "expected i64, found ''", NULL},
        {"add_i64(x, 0)", "y", "uses 'y', which nothing defines", NULL},
        {"add_i64(x, i32_to_i64(x))", "x", "'x': expected i32, found i64", NULL},
        {"eq_i64(x, y)", "x", "'x': expected bool, found i64", NULL},
        {"neg_i64(neg_f64(x))", "0", "expected i64, found neg_f64, which gives f64", NULL},
        {"add_overflow_i64(x, 0)", "x", "has 2 results", NULL},
        {"neg_i64(load_i64(p))", "0", "touches state", NULL},
        {"bool_to_i64(c)", "select(c, 1, 0)", "nothing says what type 1 has", NULL},
        {"neg_i64(x)", "cast(cast(x))", "cast is given its result type", NULL},
        {"add_i64(x, k)", "x", "'k': expected i64, found i32", given},
        {"neg_i32(x)", "k", "the pattern has no 'k'", given},
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        stil_registry *registry = stil_new_registry();
        assert_false(stil_register_il(
            registry, with_rule(faults[i].pattern, faults[i].replacement, faults[i].clauses)));
        if (!strstr(stil_registry_error(registry), faults[i].words))
            fail_msg("%s", stil_registry_error(registry));
        stil_registry_release(registry);
    }
}

TEST(the_stock_ils_pass_that_check)
{
    stil_registry *stock = stil_new_registry(), *checked = stil_new_registry();
    stil_register_stock(stock);
    for (size_t i = 0; stil_registry_il(stock, i); i++)
        assert_true(stil_register_il(checked, stil_registry_il(stock, i)));
    assert_null(stil_registry_error(checked));
    stil_registry_release(stock);
    stil_registry_release(checked);
}

TEST(the_checker_finds_what_is_wrong_only_at_an_edge)
{
    static const stil_clause given[] = {{STIL_CLAUSE_GIVEN, STIL_TYPE_I32, "k", NULL, NULL}, {0}};
    static const char *const wrong[][3] = {
        {"add_f64(x, 0.0)", "x", "with x = -0.0: add_f64(x, 0.0) gives 0.0, and x gives -0.0"},
        {"eq_f32(x, x)", "true", "with x = nan"},
        {"div_i32(x, -1)", "neg_i32(x)", "x = -2147483648: div_i32(x, -1) gives the trap overflow"},
        {"lt_i64(x, add_i64(x, 1))", "true", "x = 9223372036854775807"},
        {"div_i64(x, 2)", "shr_i64(x, 1)", "x = -1"},
        {"add_f64(add_f64(x, y), z)", "add_f64(x, add_f64(y, z))", "it is wrong with x = "},
        {"select(c, x, y)", "x", "c = false"},
        {"address_of(s)", "null", "it cannot be tried"},
        {"load_i64(p)", "load32_i64(p)", "it cannot be tried: load_i64 touches state"},
        {"count(x)", "x", "it cannot be tried: count touches state"},
        {"neg_i64(x)", "sub_i64(0, count(x))", "it cannot be tried: count touches state"},
        {"div_i64(x, 0)", "rem_i64(x, 0)", "it cannot be tried: its pattern traps on every value"},
    };
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_error(stil_check_rewrites(with_rule(wrong[i][0], wrong[i][1], NULL), 100, 1),
                     wrong[i][2]);
    assert_error(stil_check_rewrites(with_rule("ushr_i32(shl_i32(x, k), k)", "x", given), 100, 1),
                 "with k = 1, x = ");
    assert_error(stil_check_rewrites(algebra_il(), 100, 1),
                 "it cannot be tried: the operator g has no meaning");
}

TEST(the_checker_tells_negative_integers_from_nans_in_a_c_type)
{
    assert_error(stil_check_rewrites(fixed_il(), 100, 1), "the rule rounds_down: it is wrong");
}

TEST(a_replacement_that_fails_shows_the_assignment_and_the_rule)
{
    static const char *const replacements[] = {"neg_i64(x)", "x"};
    for (size_t i = 0; i < LENGTH(replacements); i++) {
        stil_module *m = read_with(with_rule("measure(x)", replacements[i], NULL),
                                   "stil 1 fixed\nfunc @f(%x: f64) {\n%v = measure %x\n}");
        run_pass(m, "rewrite");
        const stil_diagnostic *d = stil_first_diagnostic(m);
        assert_int_equal(d->position.line, 3);
        assert_string_equal(d->note, "in the replacement of the rule it");
        assert_string_equal(stil_source_name(d->note_position.source), "my.def");
        assert_int_equal(d->note_position.line, 7);
        assert_null(stil_next_diagnostic(d));
        stil_module_release(m);
    }
}

TEST(scaling_stays_because_it_makes_a_nan_quiet)
{
    stil_module *m =
        read_with(NULL, "stil 1 tensor\nfunc @f(%t: tensor<f64, 1>) { %u = scale 1.0, %t; "
                        "%v = scale -1.0, %u }");
    run_pass(m, "rewrite");
    assert_int_equal(count_ops(m, (algebra_op)stil_find_op(stil_module_il(m), "scale")), 2);
    stil_module_release(m);
}

RUN_TESTS(CASE(commutative_operands_match_in_every_order), CASE(a_repeated_variable_needs_one_var),
          CASE(the_index_finds_a_repeated_variable_in_every_place),
          CASE(the_index_tells_all_ones_from_a_half_of_them), CASE(guards_and_computed_constants),
          CASE(attributes_and_replacements_are_matched_again),
          CASE(what_may_trap_stays_and_what_cannot_goes),
          CASE(a_long_chain_reaches_its_fixed_point),
          CASE(rules_that_never_end_are_cut_off_and_starve_no_other),
          CASE(a_replacement_of_another_type_is_reported),
          CASE(rules_are_checked_when_they_are_registered), CASE(the_stock_ils_pass_that_check),
          CASE(the_checker_finds_what_is_wrong_only_at_an_edge),
          CASE(the_checker_tells_negative_integers_from_nans_in_a_c_type),
          CASE(a_replacement_that_fails_shows_the_assignment_and_the_rule),
          CASE(scaling_stays_because_it_makes_a_nan_quiet))
