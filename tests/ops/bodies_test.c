/* A user's IL whose operators hold bodies, keep objects and have derivatives. */
#include <stil/base.h>

#include "tests/support/support.h"

static bool takes_one_float(stil_typing *t);
static stil_trap_code evaluate_apply(const stil_eval *e);
static stil_trap_code evaluate_iterate(const stil_eval *e);
static stil_trap_code evaluate_box(const stil_eval *e);
static stil_trap_code evaluate_unbox(const stil_eval *e);
static bool expand_apply(stil_expansion *x);
static bool expand_iterate(stil_expansion *x);

static double hidden_cube(double x)
{
    return x * x * x;
}

#define STIL_IL higher
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/ops/bodies.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

#define STIL_IL mistaken
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/ops/wrong_derivative.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* ---- The operators ---- */

static bool takes_one_float(stil_typing *t)
{
    const stil_types params = stil_body_params(t->attrs[0].symbol);
    const stil_types results = stil_type_results(stil_type_of(t->attrs[0].symbol));
    return (params.count == 1 && params.items[0] == STIL_F64 && results.count == 1 &&
            results.items[0] == STIL_F64) ||
           stil_reject(t, "expected a body from f64 to f64");
}

static stil_value operand_of(const stil_eval *e, size_t index)
{
    stil_value value = {0};
    memcpy(&value, STIL_OPERAND(e, index), sizeof(int64_t));
    return value;
}

static stil_trap_code run_body_often(const stil_eval *e, int64_t count)
{
    stil_value value = operand_of(e, 0);
    stil_trap_code trap = STIL_NO_TRAP;
    for (int64_t i = 0; i < count && !trap; i++) {
        const stil_value before = value;
        trap = stil_run_body(e, 0, &before, &value);
    }
    memcpy(STIL_RESULT(e, 0), &value, sizeof(double));
    return trap;
}

static stil_trap_code evaluate_apply(const stil_eval *e)
{
    return run_body_often(e, 1);
}

static stil_trap_code evaluate_iterate(const stil_eval *e)
{
    return run_body_often(e, operand_of(e, 1).i64);
}

static bool expand_apply(stil_expansion *x)
{
    stil_yield(x, stil_result(stil_call_body(x, 0, x->inputs, 1), 0));
    return true;
}

static bool expand_iterate(stil_expansion *x)
{
    const base_builder b = base_builder_from(x->builder);
    const base_local value = base_declare(b, "value", base_input(x, 0));
    const base_local left = base_declare(b, "left", base_input(x, 1));
    base_while(b);
    base_do(b, base_op_gt_i64(b, base_get(b, left), base_i64(b, 0)));
    stil_var *before = base_get(b, value).raw;
    base_set(b, value, (base_var){stil_result(stil_call_body(x, 0, &before, 1), 0)});
    base_set(b, left, base_op_sub_i64(b, base_get(b, left), base_i64(b, 1)));
    base_end(b);
    stil_yield(x, base_get(b, value).raw);
    return true;
}

enum { BOX_SIZE = 4096 };

static stil_trap_code evaluate_box(const stil_eval *e)
{
    void *bytes = stil_context_alloc(e->context, BOX_SIZE);
    if (!bytes)
        return STIL_TRAP_OUT_OF_MEMORY;
    memcpy(bytes, STIL_OPERAND(e, 0), sizeof(int64_t));
    const uint64_t number = stil_context_collect(e->context, bytes, BOX_SIZE);
    memcpy(STIL_RESULT(e, 0), &number, sizeof number);
    return number ? STIL_NO_TRAP : STIL_TRAP_OUT_OF_MEMORY;
}

static stil_trap_code evaluate_unbox(const stil_eval *e)
{
    size_t size = 0;
    const void *bytes = stil_context_object(e->context, (uint64_t)operand_of(e, 0).i64, &size);
    if (!bytes || size != BOX_SIZE)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS, "that is no box");
    memcpy(STIL_RESULT(e, 0), bytes, sizeof(int64_t));
    return STIL_NO_TRAP;
}

/* ---- Helpers ---- */

static stil_module *read_higher(const char *declarations)
{
    char text[2000];
    snprintf(text, sizeof text, "stil 1 higher\n%s", declarations);
    return read_with(higher_il(), text);
}

static void interpret(stil_module *m, const char *name, const stil_value *args, stil_value *results)
{
    stil_program *program = stil_new_program(m);
    assert_verifies(m);
    stil_context *context = stil_new_context(program, NULL);
    const stil_func *f = stil_find_func(m, name);
    assert_int_equal(stil_run(context, f, args, stil_num_params(f), results), STIL_RETURNED);
    stil_context_release(context);
    stil_program_release(program);
}

/* @f takes two f64s. */
static void assert_gives(stil_module *m, double x, double y, double expected)
{
    stil_value result;
    interpret(m, "f", (stil_value[]){{.f64 = x}, {.f64 = y}}, &result);
    stil_code *code = stil_compile(m, NULL);
    assert_verifies(m);
    const double native = ((double (*)(double, double))stil_code_func(code, "f"))(x, y);
    stil_code_release(code);
    if (result.f64 != expected || native != expected)
        fail_msg("expected %.17g: interpreted %.17g, native %.17g", expected, result.f64, native);
}

static higher_builder begin_f(stil_module *m, unsigned flags)
{
    const stil_type *floats[] = {STIL_F64, STIL_F64};
    stil_func *f = stil_new_func(m, "f", stil_func_type(m, floats, 2, floats, 1));
    stil_set_linkage(f, STIL_EXPORTED);
    return higher_build(higher_func_from(f), flags);
}

static higher_var param_of(higher_builder b, size_t index)
{
    return higher_param(higher_builder_func(b), index);
}

/* ---- Bodies ---- */

TEST(nested_bodies_capture_vars_and_locals)
{
    stil_module *m = stil_new_module(higher_il(), NULL);
    const stil_type *one_float[] = {STIL_F64};
    const higher_builder b = begin_f(m, 0);
    const higher_local offset = higher_declare(b, "offset", higher_op_neg_f64(b, param_of(b, 0)));

    const higher_builder outer = higher_begin_body(b, one_float, 1);
    const higher_builder inner = higher_begin_body(outer, one_float, 1);
    higher_return(inner, higher_op_mul_f64(inner, param_of(inner, 0), param_of(b, 1)));
    const higher_var scaled = higher_op_apply(outer, higher_end_body(inner), param_of(outer, 0));
    higher_return(outer, higher_op_add_f64(outer, scaled, higher_get(outer, offset)));
    stil_func *body = higher_end_body(outer);

    higher_return(b, higher_op_iterate(b, body, param_of(b, 0), higher_i64(b, 3)));
    assert_true(higher_finish(b));
    assert_true(stil_is_body(body));
    assert_false(stil_is_body(stil_find_func(m, "f")));
    assert_int_equal(stil_body_params(body).count, 1);
    assert_int_equal(stil_num_params(body), 3);
    assert_round_trip(m);
    assert_gives(m, 2, 3, 28); /* 2, 4, 10, 28 */
    assert_true(stil_optimize(m, &(stil_pipeline_options){.verify_each = true}));
    assert_gives(m, 2, 3, 28);
    stil_module_release(m);
}

TEST(the_type_rule_sees_the_body)
{
    assert_error(read_higher("func @f(%x: f64) -> f64 {\n"
                             "%r = apply %x do (%i: i64) -> f64 { return %x }; return %r\n}\n"),
                 "expected a body from f64 to f64");
}

TEST(an_operation_has_the_effects_of_its_body)
{
    stil_module *m =
        read_higher("global @sum: f64 = 0.0\n"
                    "export func @f(%x: f64, %y: f64) -> f64 {\n"
                    "%idle = apply %x do (%v: f64) -> f64 { %r = mul_f64 %v, %y; return %r }\n"
                    "set @sum, %y\n"
                    "%busy = iterate %x, 4 do (%v: f64) -> f64 {\n"
                    "%s = get @sum; %t = add_f64 %s, %v; set @sum, %t; return %v }\n"
                    "%total = get @sum; return %total\n}\n");
    assert_verifies(m);
    stil_func *f = stil_find_func(m, "f");
    assert_false(stil_effects_of(stil_def(var_named(f, "idle"))) & STIL_EFFECTS);
    assert_true(stil_effects_of(stil_def(var_named(f, "busy"))) & STIL_WRITES);
    assert_true(stil_optimize(m, NULL));
    assert_int_equal(count_in(m, "mul_f64"), 0);
    assert_gives(m, 2, 1, 9);
    stil_module_release(m);
}

TEST(a_trap_in_a_body_ends_the_run)
{
    stil_module *m = read_higher("func @f(%n: i64) -> i64 {\n"
                                 "%unused = apply 1.0 do (%v: f64) -> f64 {\n"
                                 "%q = div_i64 1, %n\n"
                                 "%r = i64_to_f64 %q; return %r }\nreturn %n\n}\n");
    assert_true(stil_optimize(m, NULL));
    assert_int_equal(run_ints(stil_find_func(m, "f"), ARGS(5)), 5);
    assert_int_equal(assert_traps(stil_find_func(m, "f"), ARGS(0), STIL_TRAP_DIVIDE_BY_ZERO, ""),
                     4);
    stil_module_release(m);
}

/* ---- Rules ---- */

TEST(a_rule_composes_bodies)
{
    stil_module *m =
        read_higher("export func @f(%x: f64, %y: f64) -> f64 {\n"
                    "%a = apply %x do (%v: f64) -> f64 { %r = mul_f64 %v, %y; return %r }\n"
                    "%b = apply %a do (%v: f64) -> f64 { %r = sub_f64 %v, %x; return %r }\n"
                    "%c = apply %b do (%v: f64) -> f64 { %r = div_f64 %y, %v; return %r }\n"
                    "return %c\n}\n");
    assert_gives(m, 2, 3, 0.75);
    run_pass(m, "fuse");
    run_pass(m, "dce");
    assert_int_equal(count_in(m, "= apply"), 1);
    assert_round_trip(m);
    assert_gives(m, 2, 3, 0.75);
    stil_module_release(m);
}

TEST(composing_keeps_the_order_of_effects)
{
    stil_module *m = read_higher(
        "global @g: f64 = 0.0\n"
        "export func @f(%x: f64, %y: f64) -> f64 {\nset @g, %x\n"
        "%a = apply %x do (%v: f64) -> f64 { %s = get @g; %r = mul_f64 %v, %s; return %r }\n"
        "set @g, %y\n"
        "%b = apply %a do (%v: f64) -> f64 { %s = get @g; %r = add_f64 %v, %s; return %r }\n"
        "return %b\n}\n");
    run_pass(m, "fuse");
    assert_gives(m, 2, 3, 7);
    stil_module_release(m);
}

TEST(an_inexact_rule_needs_leave)
{
    static const struct {
        const char *on_func, *on_op;
        bool applies;
    } cases[] = {{"", "", false},
                 {"[inexact]", "", true},
                 {"", "[inexact]", true},
                 {"[inexact]", "[inexact=no]", false}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[200];
        snprintf(
            text, sizeof text,
            "export func @f(%%x: f64, %%y: f64) -> f64 %s {\n%%r = third %%x %s\nreturn %%r\n}\n",
            cases[i].on_func, cases[i].on_op);
        stil_module *m = read_higher(text);
        assert_true(stil_optimize(m, NULL));
        assert_gives(m, 5, 0, cases[i].applies ? 1.6666666666666665 : 1.6666666666666667);
        stil_module_release(m);
    }
}

TEST(the_rules_pass_their_check)
{
    stil_module *log = stil_check_rewrites(higher_il(), 100, 1);
    assert_verifies(log);
    stil_module_release(log);
}

/* ---- Derivatives ---- */

TEST(derivatives_come_from_clauses_meanings_and_expanders)
{
    /* f = x + (x^3 y^3 - x) / 4 */
    stil_module *m =
        read_higher("export func @f(%x: f64, %y: f64) -> f64 {\n%c = cube_times %x, %y\n"
                    "%p = iterate %c, 2 do (%v: f64) -> f64 { %r = mul_f64 %v, %y; return %r }\n"
                    "%l = lerp %x, %p, 0.25; return %l\n}\n");
    assert_non_null(stil_gradient_of(stil_find_func(m, "f")));
    assert_non_null(stil_tangent_of(stil_find_func(m, "f")));
    stil_differentiate(m);
    const stil_value args[] = {{.f64 = 2}, {.f64 = 3}, {.f64 = 1}, {.f64 = 10}};
    stil_value results[3];
    interpret(m, "f.gradient", args, results);
    assert_true(results[0].f64 == 55.5 && results[1].f64 == 81.75 && results[2].f64 == 54);
    interpret(m, "f.tangent", args, results);
    assert_true(results[0].f64 == 55.5 && results[1].f64 == 621.75);
    stil_module_release(m);
}

TEST(only_a_wrong_derivative_is_reported)
{
    stil_module *log = stil_check_lowerings(higher_il(), 50, 1, NULL);
    assert_verifies(log);
    stil_module_release(log);
    assert_error(stil_check_lowerings(mistaken_il(), 50, 1, NULL),
                 "the derivative of square_times by k is wrong");
}

/* ---- Memory and threads ---- */

TEST(objects_last_while_a_value_holds_them)
{
    stil_module *m = read_higher(
        "func @churn(%n: i64) -> i64 {\n%kept = box 42; local $i: i64\n"
        "do { %b = box $i; %v = unbox %b; $i = add_i64 %v, 1; %more = lt_i64 $i, %n } while %more\n"
        "%r = unbox %kept; %s = add_i64 %r, $i; return %s\n}\n"
        "func @forge(%n: i64) -> i64 { %r = unbox %n; return %r }\n");
    assert_verifies(m);
    stil_program *program = stil_new_program(m);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_bytes = 1 << 25});
    stil_value result;
    assert_int_equal(
        stil_run(context, stil_find_func(m, "churn"), &(stil_value){.i64 = 50000}, 1, &result),
        STIL_RETURNED);
    assert_int_equal(result.i64, 50042);
    stil_context_release(context);
    stil_program_release(program);
    assert_traps(stil_find_func(m, "forge"), ARGS(7), STIL_TRAP_BAD_ACCESS, "that is no box");
    stil_module_release(m);
}

static base_var address_of_word(base_builder b, base_var words, base_var index)
{
    return base_op_add_ptr(b, words, base_op_mul_i64(b, index, base_i64(b, 8)));
}

/* The sum of the squares below its parameter, by way of a table that threads fill. */
static stil_func *build_sum_of_squares(stil_module *m)
{
    const base_func f = base_func_from(new_int_func(m, "f", 1));
    const base_builder b = base_build(f, 0);
    const base_var count = base_param(f, 0);
    const base_var words = {stil_emit_malloc(b.raw, base_op_mul_i64(b, count, base_i64(b, 8)).raw)};
    const base_builder each = base_begin_body(b, (const stil_type *[]){STIL_I64}, 1);
    const base_var index = base_param(base_builder_func(each), 0);
    base_op_store_i64(each, address_of_word(each, words, index),
                      base_op_mul_i64(each, index, index));
    stil_return_values(each.raw, NULL, 0);
    stil_emit_parallel(b.raw, base_end_body(each), count.raw);

    const base_local i = base_declare(b, "i", base_i64(b, 0));
    const base_local sum = base_declare(b, "sum", base_i64(b, 0));
    base_while(b);
    base_do(b, base_op_lt_i64(b, base_get(b, i), count));
    const base_var word = base_op_load_i64(b, address_of_word(b, words, base_get(b, i)));
    base_set(b, sum, base_op_add_i64(b, base_get(b, sum), word));
    base_set(b, i, base_op_add_i64(b, base_get(b, i), base_i64(b, 1)));
    base_end(b);
    stil_emit_free(b.raw, words.raw);
    base_return(b, base_get(b, sum));
    base_finish(b);
    return f.raw;
}

TEST(threads_fill_memory_from_malloc)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *f = build_sum_of_squares(m);
    assert_verifies(m);
    assert_round_trip(m);
    for (size_t threads = 0; threads < 4; threads++) {
        stil_code *code =
            stil_compile_func(f, &(stil_engine_options){.engine = threads ? STIL_ENGINE_NATIVE
                                                                          : STIL_ENGINE_INTERPRETER,
                                                        .threads = threads});
        assert_verifies(m);
        int64_t (*sum_of_squares)(int64_t) = (int64_t(*)(int64_t))stil_code_func(code, "f");
        assert_int_equal(sum_of_squares(1000), 332833500);
        assert_int_equal(sum_of_squares(0), 0);
        stil_code_release(code);
    }
    stil_module_release(m);
}

RUN_TESTS(CASE(nested_bodies_capture_vars_and_locals), CASE(the_type_rule_sees_the_body),
          CASE(an_operation_has_the_effects_of_its_body), CASE(a_trap_in_a_body_ends_the_run),
          CASE(a_rule_composes_bodies), CASE(composing_keeps_the_order_of_effects),
          CASE(an_inexact_rule_needs_leave), CASE(the_rules_pass_their_check),
          CASE(derivatives_come_from_clauses_meanings_and_expanders),
          CASE(only_a_wrong_derivative_is_reported), CASE(objects_last_while_a_value_holds_them),
          CASE(threads_fill_memory_from_malloc))
