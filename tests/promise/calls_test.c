/* The small public calls that other tests reach only through the command, or the stock tables. */
#include <stil/base.h>
#include <stil/bril.h>
#include <stil/closure.h>
#include <stil/image.h>
#include <stil/tensor.h>
#include <stil/wasm.h>

#include "tests/support/paint.h"
#include "tests/support/support.h"

static char *printed;
static size_t printed_length;

static FILE *capture(void)
{
    return open_memstream(&printed, &printed_length);
}

static void assert_captured(FILE *file, const char *words)
{
    fclose(file);
    if (!strstr(printed, words))
        fail_msg("expected \"%s\" in \"%s\"", words, printed);
    free(printed);
}

static void register_paint(stil_registry *registry)
{
    stil_register_il(registry, paint_il());
}

TEST(a_registry_finds_the_stock_ils_and_those_of_plugins)
{
    const stil_il *const stock[] = {base_il(),    tensor_il(), image_il(),
                                    closure_il(), bril_il(),   wasm_il()};
    stil_registry *registry = stil_new_registry();
    assert_true(stil_register_stock(registry));
    for (size_t i = 0; i < LENGTH(stock); i++)
        assert_ptr_equal(stil_find_il(registry, stock[i]->name), stock[i]);
    assert_null(stil_find_il(registry, "paint"));
    assert_true(
        stil_register_plugin(registry, &(stil_plugin){STIL_INTERFACE_VERSION, register_paint}));
    assert_ptr_equal(stil_find_il(registry, "paint"), paint_il());
    assert_false(stil_register_plugin(registry, &(stil_plugin){STIL_INTERFACE_VERSION + 1, NULL}));
    stil_registry_release(registry);
    assert_string_equal(stil_version(), STIL_VERSION);
}

TEST(an_il_knows_its_roles_and_relatives)
{
    assert_int_equal(stil_find_role(base_il(), STIL_ROLE_NOT), base_OP_not_bool);
    assert_int_equal(stil_find_role(paint_il(), (stil_role)99), -1);
    assert_ptr_equal(stil_lowering_target(tensor_il()), base_il());
    assert_null(stil_lowering_target(base_il()));

    stil_module *m = stil_new_module(tensor_il(), NULL);
    assert_true(stil_expect_il(m, tensor_il()) && stil_expect_il(m, base_il()));
    assert_false(stil_expect_il(m, closure_il()));
    assert_error(m, "closure");
}

TEST(an_il_that_miscounts_its_parent_is_refused)
{
    const stil_op_desc *ops[1] = {NULL};
    stil_il il = {.version = STIL_IL_VERSION, .name = "stale", .ops = ops, .num_ops = 1};
    stil_pp_inherit(&il, base_il(), ops, 1);
    assert_error(stil_new_module(&il, NULL), "compile it again");
}

TEST(a_cursor_emits_any_right_hand_side)
{
    stil_module *m = read_base("func @f(%t: tuple<i64, i64>) { ^only: }");
    stil_func *f = stil_first_func(m);
    stil_builder *b = stil_new_cursor(f);
    stil_cursor_at_end(b, block_named(f, "only"));
    assert_ptr_equal(stil_current_block(b), block_named(f, "only"));

    stil_var *pair = stil_param(f, 0);
    stil_assign *second = stil_emit_rhs(b, &(stil_rhs){STIL_RHS_ELEMENT, .index = 1}, &pair, 1);
    assert_int_equal(stil_element_index(second), 1);
    stil_local *kept = stil_new_local(f, "kept", STIL_I64);
    stil_set(b, kept, stil_result(second, 0));
    assert_prints(f, "func @f(%t: tuple<i64, i64>) {\n  local $kept: i64\n  ^only:\n"
                     "  %0: i64 = element %t, 1\n  set $kept, %0\n}\n");
    assert_verifies(m);
    stil_module_release(m);
}

TEST(a_binding_has_its_type)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_builder *b = stil_build(new_int_func(m, "f", 0), 0);
    assert_ptr_equal(stil_binding_type(stil_bind(b, "x", STIL_F32, STIL_LET)), STIL_F32);
    assert_null(stil_binding_type(NULL));
    stil_module_release(m);
}

TEST(items_can_name_each_other)
{
    stil_module *m = stil_new_module(paint_il(), NULL);
    stil_node *items[] = {stil_new_item(m, "a", "palette", NULL),
                          stil_new_item(m, "b", "palette", NULL)};
    for (size_t i = 0; i < 2; i++)
        stil_set_item_attrs(items[i],
                            (stil_attr[]){{.string = "t"}, {.symbols = {&items[1 - i], 1}}});
    assert_prints(items[0], "item @a = palette<\"t\", [@b]>\n");
    assert_verifies(m);
    stil_module_release(m);
}

TEST(errors_show_both_of_their_places)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_source *source = stil_new_source(m, "two.txt", "let x\nlet x\n", 12);
    stil_global *second = stil_new_global(m, "x", STIL_I64, NULL);
    stil_set_position(second, (stil_pos){source, 2, 5});
    stil_error(second, (stil_pos){0}, "x again");
    stil_note(second, (stil_pos){source, 1, 5}, "the %s x", "first");
    assert_string_equal(stil_first_diagnostic(m)->note, "the first x");
    assert_int_equal(stil_first_diagnostic(m)->note_position.line, 1);

    FILE *file = capture();
    stil_print_error(file, stil_first_diagnostic(m)->position, "said", 0);
    stil_print_note(file, stil_first_diagnostic(m)->position, "also", 0);
    assert_captured(file, "two.txt:2:5: error: said\nlet x\n    ^\ntwo.txt:2:5: note: also\n");
    stil_module_release(m);
}

TEST(a_dump_goes_to_standard_error)
{
    stil_module *m = read_base("func @f(%x: i64) -> i64 { %y = neg_i64 %x; return %y }");
    FILE *saved = stderr, *file = stderr = capture();
    stil_dump(var_named(stil_first_func(m), "y"));
    stderr = saved;
    assert_captured(file, "%y: i64 = neg_i64 %x  # uses: 1");
    stil_module_release(m);
}

TEST(views_show_a_module_and_its_passes)
{
    static const char text[] = "@main { v: int = const 7; print v; }";
    stil_module *m = stil_read_bril("seven.bril", text, sizeof text - 1, NULL);
    FILE *file = capture();
    assert_true(stil_print_dot(file, m, 0));
    assert_captured(file, "digraph");

    stil_view *view = stil_new_view("Seven");
    stil_view_add(view, m, "as it was read");
    assert_true(
        stil_optimize(m, &(stil_pipeline_options){.observe = stil_view_observe, .user = view}));
    stil_module_release(m);
    const char *const shown[] = {"Seven", "as it was read", "sccp", "const 7"};
    for (size_t i = 0; i < LENGTH(shown); i++) {
        file = capture();
        assert_true(stil_print_html(file, view));
        assert_captured(file, shown[i]);
    }
    stil_view_release(view);
}

/* Looks at the parts of what an assignment reads, and leaves the rest to the table. */
static bool count_parts(stil_expansion *x)
{
    if (stil_rhs_kind_of(x->assign) == STIL_RHS_OP) {
        size_t axis = (size_t)stil_attrs(x->assign)[0].integer;
        *(int *)x->user += stil_part(x, stil_operand(x->assign, 0), axis) == stil_input(x, axis);
        assert_null(stil_part(x, stil_operand(x->assign, 0), 3));
        return false;
    }
    const stil_node *global = stil_target(x->assign);
    stil_types parts = stil_type_parts(x, stil_type_of(global));
    for (size_t i = 0; i < parts.count; i++)
        *(int *)x->user += stil_type_of(stil_symbol_part(x, global, i)) == parts.items[i];
    assert_null(stil_symbol_part(x, global, parts.count));
    return false;
}

TEST(an_expander_sees_the_parts_of_types_symbols_and_vars)
{
    int matching = 0;
    stil_module *m =
        read_with(NULL, "stil 1 tensor\nglobal @g: tensor<f64, 3>\n"
                        "func @f() -> f64 { %t = get @g; %x = index<2> %t; return %x }");
    stil_module *made = stil_translate(
        m, &(stil_lowering){.target = base_il, .op = count_parts, .user = &matching});
    assert_verifies(made);
    assert_int_equal(matching, 4);
    stil_module_release(made);
    stil_module_release(m);
}

RUN_TESTS(CASE(a_registry_finds_the_stock_ils_and_those_of_plugins),
          CASE(an_il_knows_its_roles_and_relatives),
          CASE(an_il_that_miscounts_its_parent_is_refused),
          CASE(a_cursor_emits_any_right_hand_side), CASE(a_binding_has_its_type),
          CASE(items_can_name_each_other), CASE(errors_show_both_of_their_places),
          CASE(a_dump_goes_to_standard_error), CASE(views_show_a_module_and_its_passes),
          CASE(an_expander_sees_the_parts_of_types_symbols_and_vars))
