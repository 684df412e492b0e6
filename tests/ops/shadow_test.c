/* A user's names shadow the stock ones, while stil's own rules and lowerings keep their meaning. */
#include "tests/support/support.h"

#define STIL_IL shady
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 <stil/ops/closure.def>
#define STIL_TABLE_3 "tests/ops/shadow.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* The next IL in the file does not inherit the shadows. */
#define STIL_IL sunny
#define STIL_WITH_BASE
#include <stil/functor.h>
_Static_assert((int)sunny_OP_add_i64 == (int)shady_stock_OP_add_i64, "the stock opcode");

static stil_module *read_body(const char *body)
{
    char text[500];
    snprintf(text, sizeof text, "stil 1 shady\nfunc @f(%%x: i64) -> i64 {\n%s\nreturn %%r\n}",
             body);
    stil_module *m = read_with(shady_il(), text);
    assert_verifies(m);
    return m;
}

static void assert_has(const stil_module *m, const char *words)
{
    char *text = stil_to_string(m, 0);
    if (!strstr(text, words))
        fail_msg("expected \"%s\" in \"%s\"", words, text);
    free(text);
}

TEST(a_name_is_the_users_and_a_qualified_one_is_stock)
{
    assert_int_equal(stil_find_op(shady_il(), "add_i64"), shady_OP_add_i64);
    assert_int_equal(stil_find_op(shady_il(), "base.add_i64"), shady_stock_OP_add_i64);
    assert_int_equal(stil_find_op(shady_il(), "base.sub_i64"), shady_OP_sub_i64);
    assert_int_equal(stil_find_op(shady_il(), "base.square"), -1);
    assert_int_equal(stil_find_op(shady_il(), "tensor.sub_i64"), -1);

    stil_module *m = read_body("%a = add_i64 %x, 2; %c = closure.new_cell %a; %s = new_cell\n"
                               "%b = read_cell %c; %r = base.add_i64 %b, 100");
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 142);
    assert_has(m, "%c: closure.cell<i64> = closure.new_cell %a\n  %s: cell = new_cell\n");
    stil_module_release(m);
}

TEST(each_rule_means_its_own_operator)
{
    stil_module *m = read_body("%a = add_i64 %x, 0; %b = base.add_i64 %a, 0; %r = add_i64 0, %b");
    assert_true(stil_optimize(m, NULL));
    assert_has(m, "%a: i64 = add_i64 %x, 0\n  return %a");
    stil_module_release(m);

    m = read_body("%r = base.add_i64 %x, %x");
    assert_true(stil_optimize(m, NULL));
    assert_has(m, "mul_i64 %x, 2");
    stil_module_release(m);
}

TEST(stock_lowerings_and_builders_mean_the_stock_operator)
{
    static const stil_lowering in_place = {.target = shady_il};
    stil_module *m = read_body("%t: tensor<i64, 2> = cons %x, 3; %r = dot %t, %t");
    stil_module *same = stil_translate(m, &in_place);
    assert_true(stil_lower(m));
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 25);
    assert_int_equal(run_ints(stil_first_func(same), ARGS(4)), 25);
    stil_module_release(same);
    stil_module_release(m);

    m = stil_new_module(shady_il(), NULL);
    shady_builder b = shady_build(shady_func_from(new_int_func(m, "f", 0)), 0);
    shady_local last = shady_declare(b, "last", shady_i64(b, 0));
    shady_set(b, last, shady_range(b, shady_i64(b, 1), shady_i64(b, 5), 1));
    shady_end(b);
    shady_return(b, shady_get(b, last));
    assert_true(shady_finish(b));
    assert_int_equal(run_ints(stil_first_func(m), NO_ARGS), 4);
    stil_module_release(m);
}

TEST(a_users_operator_does_not_pass_for_the_stock_one)
{
    stil_module *m = read_body("%r = add_i64 %x, 1");
    assert_true(stil_lower(m));
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 41);
    stil_module_release(m);
}

/* Writes a module of one operation of a hand-made IL as LLVM IR, which only stock operators have.
 */
static bool has_llvm_form(const stil_op_desc *op)
{
    const stil_il il = {.version = STIL_IL_VERSION, .name = "hand", .ops = &op, .num_ops = 1};
    stil_module *m =
        read_with(&il, "stil 1 hand\nfunc @f(%x: i64) -> i64 { %r = neg_i64 %x; return %r }");
    assert_verifies(m);
    FILE *nowhere = fopen("/dev/null", "w");
    bool written = stil_print_llvm(nowhere, m, 0);
    fclose(nowhere);
    stil_module_release(m);
    return written;
}

TEST(a_doc_string_is_no_part_of_an_identity)
{
    stil_op_desc op = *base_il()->ops[stil_find_op(base_il(), "neg_i64")];
    const char *doc = op.doc;
    op.doc = "Other words.";
    assert_true(has_llvm_form(&op));
    op.doc = doc;
    op.clauses = NULL;
    assert_false(has_llvm_form(&op));
}

TEST(a_descriptor_made_by_hand_shadows_too)
{
    const stil_op_desc *stock = base_il()->ops[stil_find_op(base_il(), "neg_i64")];
    stil_op_desc own = *base_il()->ops[stil_find_op(base_il(), "not_i64")];
    own.name = "neg_i64";
    own.clauses = NULL;
    const stil_op_desc *ops[] = {&own, stock};
    const stil_il il = {.version = STIL_IL_VERSION, .name = "hand", .ops = ops, .num_ops = 2};
    stil_module *m = read_with(&il, "stil 1 hand\nfunc @f(%x: i64) -> i64 {\n"
                                    "%a = neg_i64 %x; %r = base.neg_i64 %a; return %r }");
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 5);
    stil_module_release(m);
}

RUN_TESTS(CASE(a_name_is_the_users_and_a_qualified_one_is_stock),
          CASE(each_rule_means_its_own_operator),
          CASE(stock_lowerings_and_builders_mean_the_stock_operator),
          CASE(a_users_operator_does_not_pass_for_the_stock_one),
          CASE(a_doc_string_is_no_part_of_an_identity), CASE(a_descriptor_made_by_hand_shadows_too))
