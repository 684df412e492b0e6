/* What one table entry yields.  `paint` is implemented in another translation unit; `ink`, which
 * shares its table, and `tiny` are implemented in this one, beside `base`. */
#define C 3 /* the words of a table are given back afterwards */
#define NUMBER 4

#include <stil/base.h>

#include "tests/support/paint.h"
#include "tests/support/support.h"

#define STIL_IL ink
#define STIL_TABLE_1 "tests/support/paint.def"
#define STIL_TABLE_2 <stil/ops/int.def>
#define STIL_IMPLEMENT
#include <stil/functor.h>

#define STIL_IL tiny
#define STIL_TABLE_1 <stil/ops/int.def>
#define STIL_IMPLEMENT
#include <stil/functor.h>

_Static_assert(C == 3 && NUMBER == 4, "the user's macros survive");

static stil_module *m;
static paint_func f;
static paint_builder b;

static paint_var start(const stil_type *result)
{
    const stil_type *real = STIL_F64;
    m = stil_new_module(paint_il(), NULL);
    f = paint_new_func(m, "f", stil_func_type(m, &real, 1, &result, 1));
    b = paint_build(f, 0);
    return paint_param(f, 0);
}

/* Ends the function and runs it.  A trap gives its code. */
static stil_value finish_and_run(paint_var result, double arg)
{
    paint_return(b, result);
    paint_finish(b);
    assert_verifies(m);
    assert_round_trip(m);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value value;
    if (stil_run(context, f.raw, &(stil_value){.f64 = arg}, 1, &value) == STIL_TRAPPED)
        value.i64 = stil_last_trap(context)->code;
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
    return value;
}

TEST(a_constructor_a_matcher_and_accessors)
{
    paint_var x = start(STIL_F64), blend = paint_op_lerp(b, x, paint_f64(b, 6), paint_f64(b, 0.5));
    paint_var y = paint_op_gamma(b, 2, false, blend);
    paint_view_gamma gamma = {0};
    assert_true(paint_match_gamma(paint_def(y), &gamma) && !paint_match_lerp(paint_def(y), NULL));
    assert_true(gamma.g == 2 && !gamma.clamp && paint_same_var(gamma.x, blend));
    assert_true(paint_same_var(paint_args_lerp(paint_def(gamma.x)).a, x));
    assert_null(paint_args_lerp(paint_def(y)).a.raw);
    assert_int_equal(paint_opcode(paint_def(y)), paint_OP_gamma);
    assert_int_equal(paint_opcode(paint_def(x)), paint_NO_OP);
    assert_prints(y.raw, "%2: f64 = gamma<2.0, false> %1\n");
    assert_true(finish_and_run(y, 2).f64 == 16);
}

TEST(a_guard_traps_and_is_a_trait)
{
    paint_var x = start(STIL_F64), y = paint_op_gamma(b, 2, true, x);
    assert_int_equal(stil_traits_of(paint_def(y).raw), STIL_MAY_TRAP);
    assert_int_equal(finish_and_run(y, NAN).i64, STIL_TRAP_USER);
    for (int passes = 0; passes < 2; passes++) {
        start(STIL_I64);
        paint_op_require(b, paint_bool(b, passes));
        assert_int_equal(finish_and_run(paint_i64(b, 1), 0).i64, passes ? 1 : 300);
    }
    assert_int_equal(stil_op_traits(paint_il()->ops[paint_OP_peek]), STIL_READS | STIL_MAY_TRAP);
}

TEST(the_meaning_folds_and_is_text_too)
{
    start(STIL_F64);
    stil_var *results[3];
    paint_var color = paint_op_grey(b, paint_f32(b, 0.5F));
    assert_true(stil_fold(paint_def(color).raw, results));
    assert_false(stil_fold(paint_op_split(b, color).raw, results + 1));
    assert_true(stil_fold(paint_op_split(b, paint_var_from(results[0])).raw, results));
    assert_true(results[1] == paint_f32(b, 0.5F).raw && results[2] == paint_bool(b, false).raw);
    assert_false(stil_fold(paint_def(paint_op_gamma(b, 2, true, paint_f64(b, NAN))).raw, results));
    assert_false(stil_fold(paint_op_tick(b, 1).raw, results));
    stil_module_release(m);

    const stil_op_desc *gamma = paint_il()->ops[stil_find_op(paint_il(), "gamma")];
    assert_string_equal(stil_find_clause(gamma->clauses, STIL_CLAUSE_TRAP_IF)->text, "isnan(x)");
    assert_string_equal(stil_find_clause(gamma->clauses, STIL_CLAUSE_C)->text,
                        "clamp && x < 0 ? 0 : pow(x, g)");
    assert_string_equal(gamma->table, ink_il()->ops[ink_OP_gamma]->table);
    assert_int_equal(paint_il()->num_preludes, 2);
    assert_non_null(strstr(ink_il()->preludes[0], "static inline rgb grey(float level)"));
}

TEST(the_reference_comes_from_the_table)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    assert_true(stil_print_reference(file, paint_il()));
    fclose(file);
    assert_non_null(strstr(text, "## The table `paint`"));
    assert_non_null(strstr(text, "| `palette<title: string, parts: symbols>` |"));
    assert_non_null(strstr(text, "| `gamma<g: double, clamp: bool>(x: f64) -> f64` | may_trap | "
                                 "Gamma \\| curve. Traps with 256"));
    free(text);
}

TEST(effects_and_variadic_operands)
{
    paint_var x = start(STIL_F64), more[] = {x, paint_f64(b, 10), x};
    paint_ticks = 0;
    paint_op_tick(b, 5);
    paint_var sum = paint_op_sum(b, x, more, 3);
    assert_int_equal(paint_args_sum(paint_def(sum)).num_rest, 3);
    assert_true(finish_and_run(sum, 1).f64 == 13 && paint_ticks == 5);

    x = start(STIL_F64);
    paint_op_sum(b, x, (paint_var[]){paint_bool(b, true)}, 1);
    assert_error(m, "sum: cannot add bool");
}

TEST(every_kind_of_attribute_is_copied)
{
    start(STIL_I64);
    char text[] = "a \"b\"";
    int64_t numbers[] = {1, -2};
    const stil_type *types[] = {STIL_PTR};
    paint_var v =
        paint_op_tagged(b, text, STIL_I32, f.raw, (stil_ints){numbers, 2}, (stil_types){types, 1});
    text[0] = 0;
    numbers[0] = 9;
    assert_prints(v.raw, "%1: i64 = tagged<\"a \\\"b\\\"\", i32, @f, [1, -2], [ptr]>\n");
    assert_int_equal(finish_and_run(v, 0).i64, 5 + 4 + 2 + 1);
}

TEST(declared_types_have_shapes_and_defaults)
{
    paint_var x = start(STIL_I64), parts[] = {x, x, x};
    const stil_type *vector =
        stil_declared_type(m, "vector", (stil_type_arg[]){{STIL_F64, 0}, {NULL, 3}}, 2);
    assert_true(stil_type_kind_of(vector) == paint_TYPE_vector && stil_type_size(vector) == 24);
    assert_true(stil_type_num_args(vector) == 2 && stil_type_arg_at(vector, 1).integer == 3);
    assert_int_equal(finish_and_run(paint_op_length(b, paint_cons(b, vector, parts, 3)), 0).i64, 3);

    x = start(STIL_F32);
    paint_local color = paint_declare_unwritten(b, "color", stil_declared_type(m, "rgb", NULL, 0));
    paint_if(b, paint_op_lt_f64(b, x, x));
    paint_set(b, color, paint_op_grey(b, paint_f32(b, 0)));
    paint_end(b);
    assert_true(finish_and_run(paint_result(paint_op_split(b, paint_get(b, color)), 1), 0).f32 ==
                1);

    start(STIL_F64);
    stil_declared_type(m, "vector", NULL, 0);
    assert_error(m, "bad vector type: expected a type and a length");
}

/* `if p goto C else B; C: tool = 'a' [if written]; A: read tool; B: tool = 'a'; if p goto A` */
static void build_with_a_brush(unsigned flags, bool written, bool irreducible)
{
    const stil_type *truth = STIL_BOOL;
    m = stil_new_module(paint_il(), NULL);
    f = paint_new_func(m, "f", stil_func_type(m, &truth, 1, NULL, 0));
    b = paint_build_gotos(f, flags);
    const stil_type *brush = stil_declared_type(m, "brush", NULL, 0);
    paint_var p = paint_param(f, 0),
              a = paint_literal(f, brush, (stil_value){.bytes = &(int32_t){'a'}});
    paint_local tool = paint_declare_unwritten(b, "tool", brush);
    paint_label at[4];
    for (size_t i = 0; i < LENGTH(at); i++)
        at[i] = paint_new_label(b, NULL);
    paint_branch(b, p, at[0], at[irreducible ? 2 : 0]);
    paint_place(b, at[0]);
    if (written)
        paint_set(b, tool, a);
    paint_place(b, at[1]);
    paint_copy(b, paint_get(b, tool));
    paint_place(b, at[2]);
    paint_set(b, tool, a);
    paint_branch(b, p, at[1], at[3]);
    paint_place(b, at[3]);
    paint_finish(b);
}

TEST(a_type_with_no_default_must_be_written_on_every_path)
{
    for (unsigned flags = 0; flags < 4; flags++) {
        build_with_a_brush(flags, false, false);
        assert_error(m, "'tool' may be read before it is written, and brush has no default");
        build_with_a_brush(flags, true, true);
        assert_verifies(m);
        stil_module_release(m);
    }
}

TEST(two_ils_in_one_file_keep_apart)
{
    m = stil_new_module(tiny_il(), NULL);
    tiny_func g = tiny_func_from(new_int_func(m, "g", 1));
    tiny_builder t = tiny_build(g, 0);
    tiny_return(t, tiny_op_neg_i64(t, tiny_param(g, 0)));
    assert_true(tiny_finish(t));
    assert_int_equal(run_ints(g.raw, ARGS(4)), -4);
    assert_int_not_equal(tiny_OP_neg_i64, ink_OP_neg_i64);
    assert_null(ink_var_from(tiny_param(g, 0).raw).raw);
    assert_error(m, "expected a node of the IL ink, found one of tiny");
}

static stil_trap_code evaluate_double(const stil_eval *e)
{
    *(int64_t *)STIL_RESULT(e, 0) = 2 * *(const int64_t *)STIL_OPERAND(e, 0);
    return STIL_NO_TRAP;
}

TEST(a_descriptor_can_be_filled_in_at_run_time)
{
    stil_field field = {STIL_TYPE_I64, "x"};
    stil_op_desc twice = {.name = "twice",
                          .num_results = 1,
                          .num_operands = 1,
                          .results = &field,
                          .operands = &field};
    const stil_op_desc *ops[] = {&twice};
    stil_il il = {.version = STIL_IL_VERSION, .name = "late", .ops = ops, .num_ops = 1};
    m = read_with(&il, "stil 1 late\nfunc @f(%x: i64) -> i64 {\n %y = twice %x\n return %y\n}");
    assert_int_equal(
        assert_traps(stil_first_func(m), ARGS(4), STIL_TRAP_NO_MEANING, "twice has no meaning"), 3);
    twice.evaluate = evaluate_double;
    assert_int_equal(run_ints(stil_first_func(m), ARGS(4)), 8);
    stil_module_release(m);

    field.kind = STIL_TYPE_DECLARED;
    assert_error(stil_new_module(&il, NULL), "operator 0 (twice) of the IL late has a bad operand");
    il.version = 99;
    assert_error(stil_new_module(&il, NULL), "version 99");
}

RUN_TESTS(CASE(a_constructor_a_matcher_and_accessors), CASE(a_guard_traps_and_is_a_trait),
          CASE(the_meaning_folds_and_is_text_too), CASE(the_reference_comes_from_the_table),
          CASE(effects_and_variadic_operands), CASE(every_kind_of_attribute_is_copied),
          CASE(declared_types_have_shapes_and_defaults),
          CASE(a_type_with_no_default_must_be_written_on_every_path),
          CASE(two_ils_in_one_file_keep_apart), CASE(a_descriptor_can_be_filled_in_at_run_time))
