/* Mistakes that compile: a handle of the wrong kind, options that are not zeroed, a full disk. */
#include <stil/base.h>
#include <stil/wasm.h>

#include "tests/support/support.h"

static stil_module *sample(void)
{
    return read_base(
        "global @g: i64 = 7\ndata @d = \"abc\"\nexport func @f(%x: i64) { local $a: i64 }");
}

TEST(an_error_can_be_given_to_a_builder)
{
    stil_module *m = sample();
    stil_func *f = new_int_func(m, "new", 1);
    stil_builder *b = stil_build(f, 0);
    stil_at(b, (stil_pos){.line = 4});
    stil_error(b, (stil_pos){0}, "wrong");
    stil_note(b, (stil_pos){0}, "because");
    const stil_diagnostic *d = stil_first_diagnostic(m);
    assert_ptr_equal(d->func, f);
    assert_int_equal(d->position.line, 4);
    assert_string_equal(d->note, "because");
    assert_error(m, "wrong");
}

TEST(a_builder_or_a_type_is_no_node)
{
    stil_module *m = sample();
    stil_node *const wrong[] = {stil_build(new_int_func(m, "new", 1), 0), (stil_node *)STIL_I64,
                                (stil_node *)stil_type_of(stil_find_func(m, "f"))};
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        stil_node *n = wrong[i];
        stil_set_name(n, "name");
        stil_set_position(n, (stil_pos){.line = 1});
        stil_set_linkage(n, STIL_EXPORTED);
        stil_set_operand(n, 0, NULL);
        stil_annotate(n, "key", "value");
        stil_invalidate(n, STIL_ALL_ANALYSES);
        assert_int_equal(stil_node_kind_of(n), STIL_NODE_POISON);
        assert_false(stil_module_of(n) || stil_func_of(n) || stil_type_of(n) || stil_name(n) ||
                     stil_annotation(n, "key") || stil_position(n).line || stil_id(n) ||
                     stil_is_erased(n) || stil_num_operands(n) || stil_next_symbol(n) ||
                     stil_verify(n) || stil_new_property(n, STIL_NODE_VAR, 1));
        char *text = stil_to_string(n, 0);
        assert_string_equal(text, "<poison>\n");
        free(text);
    }
    stil_module_release(m);
}

TEST(a_symbol_of_another_kind_reads_as_nothing)
{
    stil_module *m = sample();
    stil_node *g = stil_find_symbol(m, "g"), *d = stil_find_symbol(m, "d"),
              *f = stil_find_symbol(m, "f");
    for (stil_node *const *n = (stil_node *const[]){g, d, NULL}; *n; n++)
        assert_false(stil_body(*n) || stil_first_block(*n) || stil_first_local(*n) ||
                     stil_num_params(*n) || stil_param(*n, 0));
    assert_false(stil_data_bytes(g) || stil_data_size(f) || stil_data_alignment(g) ||
                 stil_data_is_constant(f));
    assert_false(stil_global_initial(d).i64 || stil_item_kind(f) || stil_item_attrs(d));
    assert_int_equal(stil_func_traits(g), STIL_EFFECTS);
    assert_true(stil_ok(m));

    stil_erase_unused_locals(g);
    stil_set_item_attrs(f, NULL);
    assert_false(stil_build(g, 0) || stil_literal(d, STIL_I64, (stil_value){0}) ||
                 stil_clone_func(d, "copy"));
    assert_error(m, "expected a function, found a global");
}

TEST(reserved_fields_must_be_zero)
{
    assert_error(stil_new_module(base_il(), &(stil_module_options){.reserved[5] = 1}), "reserved");
    stil_module *m = sample();
    stil_program *program = stil_new_program(m);
    assert_null(stil_new_context(program, &(stil_context_options){.reserved[0] = 1}));
    stil_program_release(program);
    assert_false(stil_optimize(m, &(stil_pipeline_options){.reserved[2] = 1}));
    assert_error(m, "reserved");
}

TEST(a_pass_cannot_take_the_name_of_a_list)
{
    stil_registry *registry = stil_new_registry();
    assert_false(stil_register_pass(registry, &(stil_pass){.name = "optimize"}));
    assert_false(stil_register_pass(registry, &(stil_pass){.name = "all"}));
    stil_registry_release(registry);
}

TEST(a_printer_tells_of_a_full_disk_however_little_it_writes)
{
    stil_module *m = sample();
    FILE *full = fopen("/dev/full", "w");
    assert_false(stil_print(full, m, 0));
    assert_false(stil_print_c(full, m, 0));
    assert_false(stil_print_c_header(full, m, 0));
    assert_false(stil_print_llvm(full, m, 0));
    assert_false(stil_print_wasm(full, m, 0));
    assert_false(stil_print_dot(full, m, 0));
    fclose(full);
    stil_module_release(m);
}

RUN_TESTS(CASE(an_error_can_be_given_to_a_builder), CASE(a_builder_or_a_type_is_no_node),
          CASE(a_symbol_of_another_kind_reads_as_nothing), CASE(reserved_fields_must_be_zero),
          CASE(a_pass_cannot_take_the_name_of_a_list),
          CASE(a_printer_tells_of_a_full_disk_however_little_it_writes))
