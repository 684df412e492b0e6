/* Modules, symbols, types, notes and properties. */
#include <math.h>

#include <stil/base.h>

#include "tests/support/support.h"

static stil_module *new_base(void)
{
    return stil_new_module(base_il(), NULL);
}

TEST(types_are_interned_and_laid_out_as_in_c)
{
    struct mirror {
        bool a;
        double b;
        int32_t c;
    };
    stil_module *m = new_base();
    const stil_type *parts[] = {STIL_BOOL, STIL_F64, STIL_I32};
    const stil_type *tuple = stil_tuple_type(m, parts, 3),
                    *method = stil_method_type(m, parts, 2, &tuple, 1);
    assert_ptr_equal(tuple, stil_tuple_type(m, parts, 3));
    assert_ptr_not_equal(method, stil_func_type(m, parts, 2, &tuple, 1));
    assert_string_equal(stil_type_name(method), "method(bool, f64) -> tuple<bool, f64, i32>");
    assert_int_equal(stil_type_size(tuple), sizeof(struct mirror));
    assert_int_equal(stil_type_element_offset(tuple, 2), offsetof(struct mirror, c));
    assert_true(stil_type_num_elements(tuple) == 3 && stil_type_element(tuple, 1) == STIL_F64);
    assert_true(stil_type_params(method).count == 2 && stil_type_results(method).items[0] == tuple);

    stil_value value;
    char text[40];
    assert_true(stil_parse_value(m, tuple, "(true, 1e3, -5)", &value));
    assert_int_equal(((const struct mirror *)value.bytes)->c, -5);
    assert_int_equal(stil_format_value(text, sizeof text, tuple, value), 18);
    assert_string_equal(text, "(true, 1000.0, -5)");
    assert_int_equal(stil_format_value(text, 4, tuple, value), 18);
    assert_string_equal(text, "(tr");
    assert_false(stil_parse_value(m, STIL_I32, "4294967296", &value) ||
                 stil_parse_value(m, STIL_I64, "1 ", &value));
    assert_true(stil_ok(m));

    stil_module *other = new_base();
    assert_null(stil_tuple_type(other, &tuple, 1));
    assert_error(other, "belongs to another module");
    for (int depth = 0; depth < 100; depth++)
        tuple = stil_tuple_type(m, &tuple, 1);
    assert_error(m, "at most 64 deep");
}

TEST(literals_are_interned_by_their_bits)
{
    stil_module *m = new_base();
    stil_func *f = new_int_func(m, "f", 0);
    stil_builder *b = stil_build(f, 0);
    assert_ptr_not_equal(stil_f64(b, 0.0), stil_f64(b, -0.0));
    assert_ptr_not_equal(stil_i32(b, 0), stil_i64(b, 0));
    assert_ptr_equal(stil_f64(b, NAN), stil_f64(b, NAN));
    assert_ptr_equal(stil_f32(b, 0), stil_default_value(f, STIL_F32));
    stil_var *first = stil_i64(b, -1);
    for (int64_t i = 0; i < 5000; i++)
        assert_int_equal(stil_literal_value(stil_i64(b, i << 40)).i64, i << 40);
    assert_ptr_equal(first, stil_literal(f, STIL_I64, (stil_value){.i64 = -1}));
    assert_true(stil_is_literal(first) && !stil_def(first));
    stil_module_release(m);
}

TEST(symbols_keep_their_order_and_names)
{
    stil_module *m = new_base();
    stil_global *g = stil_new_global(m, "g", STIL_I32, &(stil_value){.i32 = 7});
    stil_func *f = stil_import_func(m, "f", stil_func_type(m, NULL, 0, NULL, 0), STIL_READS);
    stil_data *d = stil_new_data(m, "d", "abc", 3, 4, true);
    assert_true(stil_first_symbol(m) == g && stil_next_symbol(g) == f && stil_next_symbol(f) == d);
    assert_true(stil_first_func(m) == f && !stil_next_func(f) && !stil_find_func(m, "g"));
    assert_true(stil_linkage_of(f) == STIL_IMPORTED && stil_func_traits(f) == STIL_READS);
    assert_int_equal(stil_global_initial(g).i32, 7);
    assert_memory_equal(stil_data_bytes(d), "abc", stil_data_size(d));
    assert_true(stil_data_alignment(d) == 4 && stil_data_is_constant(d));
    stil_set_name(g, "h");
    assert_true(stil_find_symbol(m, "h") == g && !stil_find_symbol(m, "g"));
    assert_non_null(stil_new_global(m, "g", STIL_F32, NULL));
    assert_verifies(m);
    stil_set_name(g, "d");
    assert_string_equal(stil_name(g), "h");
    assert_error(m, "@d is defined twice");

    m = new_base();
    stil_new_data(m, "d", NULL, 8, 3, false);
    assert_error(m, "power of two");
    assert_error(stil_new_module(base_il(), &(stil_module_options){.pointer_bits = 16}),
                 "32 or 64");
}

TEST(annotations_and_positions_survive_cloning)
{
    stil_module *m = read_base("func @f(%p: i64 [binding=2]) -> i64 [inline] {\n"
                               "  %q: i64 = neg_i64 %p [a=1, b=2]\n  return %q\n}");
    stil_func *f = stil_first_func(m), *copy = stil_clone_func(f, "g");
    stil_annotate(var_named(f, "q"), "a", NULL);
    stil_annotate(var_named(f, "q"), "b", "two words");
    stil_annotate(var_named(f, "q"), "c", "");
    assert_prints(var_named(f, "q"), "%q: i64 = neg_i64 %p [b=\"two words\", c]\n");
    assert_string_equal(stil_annotation(stil_def(var_named(copy, "q")), "a"), "1");
    assert_string_equal(stil_annotation(stil_param(copy, 0), "binding"), "2");
    assert_string_equal(stil_annotation_key(copy, 0), "inline");
    assert_null(stil_annotation_key(copy, 1));
    assert_int_equal(stil_position(var_named(copy, "q")).line, 3);
    stil_error(var_named(copy, "q"), (stil_pos){0}, "no %s", "good");
    assert_int_equal(stil_first_diagnostic(m)->position.line, 3);
    assert_error(m, "no good");
}

TEST(cloning_compacts_ids)
{
    stil_module *m = read_base("func @f(%p: i64) -> i64 {\n return %p\n}");
    stil_func *f = stil_first_func(m);
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_at_end(cursor, stil_first_block(f));
    for (int i = 0; i < 1000; i++)
        stil_erase(stil_def(stil_copy(cursor, stil_param(f, 0))));
    assert_true(stil_id(stil_copy(cursor, stil_param(f, 0))) > 1000);
    assert_true(stil_id(stil_first_assign(stil_first_block(stil_clone_func(f, "g")))) < 10);
    stil_module_release(m);
}

typedef struct {
    double low, high;
} range;

STIL_PROPERTY(ranges, var, range);
STIL_PROPERTY(depths, block, int);
STIL_PROPERTY(callers, func, size_t);

TEST(properties_are_typed_side_tables)
{
    stil_module *m = read_base("func @f(%p: i64, %q: i64) {\n}\nfunc @g(%p: i64) {\n}");
    stil_func *f = stil_first_func(m), *g = stil_next_func(f);
    stil_var *p = stil_param(f, 0), *q = stil_param(f, 1);
    ranges by_var = ranges_new(f);
    depths by_block = depths_new(f);
    callers by_func = callers_new(m);
    ranges_set(by_var, q, (range){1, 2});
    depths_set(by_block, stil_first_block(f), 3);
    callers_set(by_func, g, 4);
    const void *cell = stil_property_at(by_var.raw, q);
    for (int i = 0; i < 5000; i++)
        ranges_set(by_var, stil_new_var(f, NULL, STIL_I64), (range){i, i});
    assert_ptr_equal(cell, stil_property_at(by_var.raw, q));
    assert_true(ranges_get(by_var, p).high == 0 && ranges_get(by_var, q).high == 2);
    assert_true(depths_get(by_block, stil_first_block(f)) == 3 && callers_get(by_func, g) == 4);
    stil_replace_var(p, q);
    assert_true(ranges_get(by_var, p).high == 2);
    depths_release(by_block);
    assert_verifies(m);
    ranges_set(by_var, stil_param(g, 0), (range){0, 0});
    assert_error(m, "belongs to @g, not to @f");
}

TEST(equal_right_hand_sides_hash_alike)
{
    stil_module *m =
        read_base("func @f(%p: i64, %q: i64) {\n"
                  "  %a = add_i64 %p, %q; %b = add_i64 %q, %p\n"
                  "  %c = sub_i64 %p, %q; %d = sub_i64 %q, %p\n"
                  "  %e = stack_slot<8, 8>; %g = stack_slot<8, 8>; %h = stack_slot<8, 4>\n"
                  "  %i = div_i64 %p, %q\n}");
    stil_func *f = stil_first_func(m);
    static const struct {
        const char *a, *b;
        bool same;
    } pairs[] = {{"a", "b", true},
                 {"c", "d", false},
                 {"a", "c", false},
                 {"e", "g", true},
                 {"e", "h", false}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        stil_assign *a = stil_def(var_named(f, pairs[i].a)),
                    *b = stil_def(var_named(f, pairs[i].b));
        assert_int_equal(stil_same_rhs(a, b), pairs[i].same);
        assert_int_equal(stil_rhs_hash(a) == stil_rhs_hash(b), pairs[i].same);
    }
    assert_int_equal(stil_traits_of(stil_def(var_named(f, "i"))), STIL_MAY_TRAP);
    assert_int_equal(stil_traits_of(stil_def(var_named(f, "e"))), STIL_PINNED);
    stil_module_release(m);
}

TEST(poison_is_accepted_everywhere)
{
    stil_func *f = new_int_func(NULL, "f", 1);
    stil_builder *b = stil_build(f, 0);
    stil_return(b, stil_get(b, stil_declare(b, "x", stil_param(f, 0))));
    stil_break(b, stil_while(b));
    stil_set_body(
        f, stil_mk_if(stil_new_block(f, NULL), stil_bool(b, true), stil_mk_scope(f, NULL), NULL));
    stil_replace_var(stil_result(stil_first_phi(stil_next_block(stil_body(f))), 0), NULL);
    stil_annotate(f, "a", "b");
    stil_set_name(f, "g");
    assert_false(stil_finish(b) || stil_verify(f) || stil_ok(NULL) || stil_clone_func(f, "g"));
    stil_context *context = stil_new_context(stil_new_program(NULL), NULL);
    assert_int_equal(stil_run(context, f, NULL, 0, NULL), STIL_TRAPPED);
    assert_prints(f, "<poison>\n");
}

RUN_TESTS(CASE(types_are_interned_and_laid_out_as_in_c), CASE(literals_are_interned_by_their_bits),
          CASE(symbols_keep_their_order_and_names), CASE(annotations_and_positions_survive_cloning),
          CASE(cloning_compacts_ids), CASE(properties_are_typed_side_tables),
          CASE(equal_right_hand_sides_hash_alike), CASE(poison_is_accepted_everywhere))
