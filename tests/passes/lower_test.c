/* Translation from one IL to another. */
#include <stil/tensor.h>

#include "tests/support/paint.h"
#include "tests/support/programs.h"

#define STIL_IL high
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 <stil/ops/image.def>
#define STIL_LOWERING high_to_tensor
#define STIL_IMPLEMENT
#include <stil/functor.h>

const stil_lowering high_to_tensor = {.target = tensor_il};

/* Multiplies by shifting and adding, and divides after a test of its own. */
static bool expand_slowly(stil_expansion *x)
{
    base_builder b = base_builder_from(x->builder);
    base_var left = base_input(x, 0), right = base_input(x, 1), zero = base_i64(b, 0),
             one = base_i64(b, 1);
    if (stil_opcode(x->assign) == base_OP_div_i64) {
        base_if(b, base_op_eq_i64(b, right, zero));
        base_trap(b, STIL_TRAP_DIVIDE_BY_ZERO);
        base_end(b);
        base_yield(x, base_op_div_i64(b, left, right));
        return true;
    }
    if (stil_opcode(x->assign) != base_OP_mul_i64)
        return false;
    base_local sum = base_declare(b, NULL, zero), bit = base_declare(b, NULL, zero);
    base_while(b);
    base_if(b, base_op_ne_i64(
                   b, base_op_and_i64(b, base_op_ushr_i64(b, right, base_get(b, bit)), one), zero));
    base_set(b, sum,
             base_op_add_i64(b, base_get(b, sum), base_op_shl_i64(b, left, base_get(b, bit))));
    base_end(b);
    base_set(b, bit, base_op_add_i64(b, base_get(b, bit), one));
    base_do(b, base_op_lt_i64(b, base_get(b, bit), base_i64(b, 64)));
    base_end(b);
    base_yield(x, base_get(b, sum));
    return true;
}

TEST(random_programs_survive_expansions_with_loops)
{
    static const stil_lowering slowly = {.target = base_il, .op = expand_slowly};
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(1200); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m =
            build_program(&p, STIL_DEFAULT_UNWRITTEN | (seed % 3 ? 0 : STIL_KEEP_LOCALS));
        if (seed % 5 == 0)
            stil_optimize(m, NULL);
        stil_module *made = stil_translate(m, seed % 4 ? &slowly : NULL);
        stil_module_release(m);
        assert_behaves_as(made, &p, seed);
        stil_module_release(made);
    }
}

static const char annotated[] =
    "stil 1 tensor [title=t]\n\n"
    "export global @whole: tensor<f32, 2> = (3.0, 4.0) [binding=2] at \"a\":1:1\n"
    "export global @g: tensor<f32, 2> = (1.0, 2.0) [split] at \"a\":1:1\n"
    "global @g_0: tuple<bool, tensor<i32, 2>> = (true, (3, 4)) at \"a\":2:1\n\n"
    "method @f(%v: tensor<f32, 2> [in], %c: bool) -> tensor<f32, 2> [hot] at \"a\":3:1 {\n"
    "  ^start:\n"
    "  'again: do [unroll] at \"a\":4:1 {\n"
    "    ^head:\n"
    "    %w: tensor<f32, 2> = phi ^start %v, ^head %sum [p] at \"a\":5:1\n"
    "    %sum: tensor<f32, 2> = add_tensor %w, %v [fast] at \"a\":6:1\n"
    "  } while %c\n"
    "  stabilize %sum at \"a\":7:1\n"
    "}\n";

TEST(structure_names_annotations_and_positions_carry_over)
{
    stil_module *m = read_with(NULL, annotated), *copy = stil_translate(m, NULL);
    char *text = stil_to_string(copy, STIL_PRINT_POSITIONS);
    assert_string_equal(text, annotated);
    free(text);
    assert_true(stil_lower(m));
    assert_false(stil_lower(m));
    text = stil_to_string(m, STIL_PRINT_POSITIONS);
    assert_string_equal(
        text,
        "stil 1 base [title=t]\n\n"
        "export global @whole: tuple<f32, f32> = (3.0, 4.0) [binding=2] at \"a\":1:1\n"
        "export global @g_0_part: f32 = 1.0 [split] at \"a\":1:1\n"
        "export global @g_1: f32 = 2.0 [split] at \"a\":1:1\n"
        "global @g_0: tuple<bool, i32, i32> = (true, 3, 4) at \"a\":2:1\n\n"
        "method @f(%v_0: f32 [in], %v_1: f32 [in], %c: bool) -> (f32, f32) [hot] at \"a\":3:1 {\n"
        "  ^start:\n"
        "  'again: do [unroll] at \"a\":4:1 {\n"
        "    ^head:\n"
        "    %w_0: f32 = phi ^start %v_0, ^head %sum_0 [p] at \"a\":5:1\n"
        "    %w_1: f32 = phi ^start %v_1, ^head %sum_1 [p] at \"a\":5:1\n"
        "    %sum_0: f32 = add_f32 %w_0, %v_0 [fast] at \"a\":6:1\n"
        "    %sum_1: f32 = add_f32 %w_1, %v_1 [fast] at \"a\":6:1\n"
        "  } while %c\n"
        "  stabilize %sum_0, %sum_1 at \"a\":7:1\n"
        "}\n");
    free(text);
    stil_module_release(copy);
    stil_module_release(m);
}

static void note_il(const stil_pass_report *report, void *names)
{
    sprintf((char *)names + strlen(names), "%s ", stil_module_il(report->module)->name);
}

TEST(lower_follows_the_chain_and_old_handles_stay_safe)
{
    stil_module *m =
        read_with(high_il(), "stil 1 high\nfunc @f(%x: i64) -> i64 {\n%p = stack_slot<8, 4>\n%i = "
                             "make_image<image<1>> %p, i32 2\n"
                             "write_signed %i, %x, i32 1\n%y = read_signed %i, i32 1\n%v: "
                             "tensor<i64, 2> = cons %y, 3\n%r = dot %v, %v\nreturn %r\n}");
    stil_func *old = stil_first_func(m);
    stil_var *var = var_named(old, "v");
    stil_property *marks = stil_new_property(old, STIL_NODE_VAR, 100);
    assert_non_null(stil_property_at(marks, var));
    size_t bytes = stil_module_bytes(m);

    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    const stil_pass *lower = stil_find_pass(registry, "lower");
    char names[100] = "";
    assert_true(
        stil_run_passes(m, &lower, 1, &(stil_pipeline_options){true, note_il, .user = names}));
    assert_string_equal(names, "tensor base ");
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 25);

    stil_property_release(marks);
    assert_in_range(stil_module_bytes(m), bytes, 100 * bytes);
    assert_true(stil_is_erased(old));
    assert_string_equal(stil_type_name(stil_type_of(var)), "tensor<i64, 2>");
    stil_new_block(old, NULL);
    assert_error(m, "@f has been erased");
    stil_registry_release(registry);
}

TEST(a_failure_leaves_the_module_as_it_was)
{
    stil_module *m = read_with(NULL, "stil 1 tensor\n\nimport func @f(tuple<tensor<f64, 5000>>)");
    assert_false(stil_lower(m));
    assert_ptr_equal(stil_module_il(m), tensor_il());
    assert_int_equal(stil_first_diagnostic(m)->position.line, 3);
    assert_false(stil_is_erased(stil_first_func(m)));
    assert_error(m, "@f cannot pass tensor<f64, 5000> within");
}

/* `user` says which mistake to make. */
static bool blunder(stil_expansion *x)
{
    const char *mistake = x->user;
    if (*mistake == 't')
        stil_yield(x, stil_f64(x->builder, 1));
    if (*mistake == 'o')
        stil_scope(x->builder);
    if (*mistake == 's')
        stil_yield(x, stil_operand(x->assign, 0));
    if (*mistake == 'e')
        stil_error(x->assign, (stil_pos){0}, "not today");
    if (*mistake == 'd') {
        stil_if(x->builder, stil_bool(x->builder, true));
        stil_yield(x, stil_copy(x->builder, stil_input(x, 0)));
        stil_end(x->builder);
    }
    return true;
}

TEST(mistakes_of_an_expander_are_reported_at_the_operation)
{
    static const char *const mistakes[][2] = {
        {"none", "the expansion of neg_i64 must yield 1 var, and yields 0"},
        {"type", "part 1 of the expansion of neg_i64: expected i64, found f64"},
        {"open", "must close the statements that it opens"},
        {"source", "the var to yield belongs to @f"},
        {"dominance", "does not dominate"},
        {"error", "not today"}};
    for (size_t i = 0; i < LENGTH(mistakes); i++) {
        stil_module *m = read_base("func @f(%x: i64) -> i64 { %y = neg_i64 %x; return %y }");
        stil_module *made = stil_translate(
            m, &(stil_lowering){base_il, .op = blunder, .user = (void *)mistakes[i][0]});
        stil_module_release(m);
        assert_int_equal(stil_first_diagnostic(made)->position.line, 2);
        assert_error(made, mistakes[i][1]);
    }
}

static bool split_rgb(stil_expansion *x)
{
    for (int i = 0; i < 3 && stil_type_kind_of(x->type) == paint_TYPE_rgb; i++)
        stil_yield_type(x, STIL_F32, NULL);
    return stil_type_kind_of(x->type) == paint_TYPE_rgb;
}

static stil_module *from_paint(const char *text)
{
    stil_module *m = read_with(paint_il(), text);
    assert_verifies(m);
    stil_module *made = stil_translate(m, &(stil_lowering){base_il, .type = split_rgb});
    stil_module_release(m);
    return made;
}

TEST(defaults_arrays_and_items)
{
    stil_module *m = from_paint("stil 1 paint\nitem @p = palette<\"\", []>\nfunc @f() -> "
                                "vector<rgb, 2> {\nlocal $v: vector<rgb, 2>\nreturn $v\n}");
    assert_prints(m, "stil 1 base\n\nfunc @f() -> (f32, f32, f32, f32, f32, f32) {\n  return 1.0, "
                     "1.0, 1.0, 1.0, 1.0, 1.0\n}\n");
    stil_module_release(m);
    m = from_paint("stil 1 paint\nfunc @f(%b: brush) {}");
    assert_prints(m, "stil 1 base\n\nfunc @f(%b: i32) {\n}\n");
    stil_module_release(m);
    assert_error(from_paint("stil 1 paint\nfunc @f() { tick<1> }"),
                 "the operator tick has no lowering to base, and @f uses it");
}

/* `user` says what a vector becomes: an address and a length, or a tuple of two of a type. */
static bool replace_vector(stil_expansion *x)
{
    if (stil_type_kind_of(x->type) != paint_TYPE_vector)
        return false;
    const stil_type *pair[] = {x->user, x->user};
    if (x->user) {
        stil_yield_type(x, stil_tuple_type(x->module, pair, 2), NULL);
    } else {
        stil_yield_type(x, STIL_I64, "address");
        stil_yield_type(x, STIL_I64, "length");
    }
    return true;
}

static stil_module *with_vectors_of(const stil_type *type, const char *body)
{
    char text[200];
    snprintf(text, sizeof text, "stil 1 paint\nfunc @f(%%v: vector<i64, 2>) { %s }", body);
    stil_module *m = read_with(paint_il(), text);
    stil_module *made =
        stil_translate(m, &(stil_lowering){base_il, replace_vector, .user = (void *)type});
    stil_module_release(m);
    return made;
}

TEST(an_array_with_parts_of_its_own_keeps_its_elements_only_as_a_tuple)
{
    stil_module *m =
        with_vectors_of(STIL_I64, "%e = element %v, 1; %w: vector<i64, 2> = cons %e, 7");
    assert_prints(stil_first_func(m), "func @f(%v: tuple<i64, i64>) {\n  %e: i64 = element %v, 1\n"
                                      "  %w: tuple<i64, i64> = cons %e, 7\n}\n");
    stil_module_release(m);
    const stil_type *others[] = {NULL, STIL_I32};
    for (size_t i = 0; i < LENGTH(others); i++) {
        assert_error(with_vectors_of(others[i], "%e = element %v, 1"),
                     "the parts of vector<i64, 2>, so the lowering must expand element too");
        assert_error(with_vectors_of(others[i], "%w: vector<i64, 2> = cons 1, 2"),
                     "must expand cons too");
    }
}

TEST(a_function_stays_commutative_only_if_its_operands_stay_whole)
{
    stil_module *m = from_paint("stil 1 paint\nimport func @f(rgb, rgb) commutative [split]\n"
                                "import func @whole(rgb, rgb) commutative\n"
                                "import func @g(f32, f32, rgb) commutative");
    assert_false(stil_func_traits(stil_find_func(m, "f")) & STIL_COMMUTATIVE);
    assert_true(stil_func_traits(stil_find_func(m, "whole")) & STIL_COMMUTATIVE);
    assert_true(stil_func_traits(stil_find_func(m, "g")) & STIL_COMMUTATIVE);
    stil_module_release(m);
}

TEST(a_lowering_needs_a_target)
{
    static const stil_lowering aimless = {.type = split_rgb};
    stil_il il = *paint_il();
    il.lowering = &aimless;
    stil_module *m = stil_new_module(&il, NULL);
    assert_error(stil_translate(m, &aimless), "the lowering of the IL paint has no target");
    assert_false(stil_lower(m));
    assert_error(m, "the lowering of the IL paint has no target");
}

static bool narrow_type(stil_expansion *x)
{
    if (x->type == STIL_F64)
        stil_yield_type(x, STIL_F32, NULL);
    return x->type == STIL_F64;
}

static bool narrow_value(stil_expansion *x)
{
    if (x->type == STIL_F64)
        stil_yield_value(x, (stil_value){.f32 = (float)x->value.f64});
    return x->type == STIL_F64;
}

TEST(values_can_be_converted)
{
    stil_module *m = read_base("global @g: tuple<i32, f64> = (1, 0.5)\nfunc @f(%c: bool) -> f64 { "
                               "%r = select %c, 1.5, 2.5; return %r }");
    stil_module *made =
        stil_translate(m, &(stil_lowering){base_il, narrow_type, .value = narrow_value});
    assert_prints(
        made, "stil 1 base\n\nglobal @g: tuple<i32, f32> = (1, 0.5)\n\nfunc @f(%c: bool) -> f32 {\n"
              "  %r: f32 = select %c, f32 1.5, f32 2.5\n  return %r\n}\n");
    stil_module_release(made);
    assert_error(stil_translate(m, &(stil_lowering){base_il, .type = narrow_type}),
                 "a value of type f64 is not a C struct");
    stil_module_release(m);
}

TEST(memory_may_run_out_anywhere)
{
    bool lowered = false;
    for (size_t cap = 20000; !lowered; cap += 211) {
        stil_registry *registry = stil_new_registry();
        stil_register_stock(registry);
        stil_module *m = stil_read_text(registry, "t", annotated, strlen(annotated),
                                        &(stil_module_options){.max_bytes = cap});
        lowered = stil_lower(m);
        if (m && !lowered)
            assert_string_equal(stil_first_diagnostic(m)->message, "out of memory");
        stil_module_release(m);
        stil_registry_release(registry);
    }
}

RUN_TESTS(CASE(random_programs_survive_expansions_with_loops),
          CASE(structure_names_annotations_and_positions_carry_over),
          CASE(lower_follows_the_chain_and_old_handles_stay_safe),
          CASE(a_failure_leaves_the_module_as_it_was),
          CASE(mistakes_of_an_expander_are_reported_at_the_operation),
          CASE(defaults_arrays_and_items),
          CASE(an_array_with_parts_of_its_own_keeps_its_elements_only_as_a_tuple),
          CASE(a_function_stays_commutative_only_if_its_operands_stay_whole),
          CASE(a_lowering_needs_a_target), CASE(values_can_be_converted),
          CASE(memory_may_run_out_anywhere))
