/* Erasing cases, locals and symbols. */
#include "tests/support/support.h"

static const char *const chooser = "func @f(%p: i64) -> i64 {\n"
                                   "  switch %p {\n"
                                   "    case 1 { ^one: }\n"
                                   "    case 2 { ^two: }\n"
                                   "    default { ^other: }\n"
                                   "  }\n"
                                   "  %x: i64 = phi ^one 10, ^two 20, ^other 30\n"
                                   "  return %x\n"
                                   "}\n";

static stil_stmt *arm_of(stil_func *f, const char *block)
{
    return stil_parent(stil_block_parent(block_named(f, block)));
}

TEST(the_values_of_an_erased_case_select_the_default)
{
    stil_module *m = read_base(chooser);
    stil_func *f = stil_first_func(m);
    stil_erase_case(arm_of(f, "one"));
    assert_verifies(m);
    assert_int_equal(run_ints(f, ARGS(1)), 30);
    assert_int_equal(run_ints(f, ARGS(2)), 20);
    stil_erase_case(arm_of(f, "other"));
    assert_error(m, "not the default");
}

TEST(only_locals_that_nothing_names_are_erased)
{
    stil_module *m = read_base("func @f() -> i64 {\n"
                               "  local $idle: i64; local $read: i64; local $written: i64\n"
                               "  set $written, 1\n"
                               "  return $read\n"
                               "}\n");
    stil_func *f = stil_first_func(m);
    stil_erase_unused_locals(f);
    assert_verifies(m);
    assert_string_equal(stil_name(stil_first_local(f)), "read");
    assert_string_equal(stil_name(stil_next_local(stil_first_local(f))), "written");
    stil_module_release(m);
}

static stil_module *without(const char *name)
{
    stil_module *m = read_base("global @g: i64 = 1\n"
                               "data @d align 1 = zeros 1\n"
                               "func @callee() { }\n"
                               "func @idle() { call @idle() }\n"
                               "func @f() { set @g, 2; address_of<@d>; call @callee() }\n");
    stil_node *symbol = stil_find_symbol(m, name);
    stil_erase_symbols(m, &symbol, 1);
    return m;
}

TEST(an_erased_symbol_frees_its_name)
{
    stil_module *m = without("idle");
    assert_null(stil_find_symbol(m, "idle"));
    assert_non_null(stil_new_global(m, "idle", STIL_I64, NULL));
    assert_verifies(m);
    stil_module_release(m);
}

TEST(a_reference_to_an_erased_symbol_does_not_verify)
{
    assert_error(without("d"), "symbol");
    assert_error(without("g"), "@g has been erased");
    assert_error(without("callee"), "@callee has been erased");
    assert_error(without("missing"), "only a symbol of the module");
}

RUN_TESTS(CASE(the_values_of_an_erased_case_select_the_default),
          CASE(only_locals_that_nothing_names_are_erased), CASE(an_erased_symbol_frees_its_name),
          CASE(a_reference_to_an_erased_symbol_does_not_verify))
