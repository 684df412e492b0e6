/* The structured builder. */
#include <stil/base.h>

#include "tests/support/support.h"

static stil_module *m;
static base_func f;
static base_builder b;

static base_var start(size_t num_params, unsigned flags)
{
    m = stil_new_module(base_il(), NULL);
    f = base_func_from(new_int_func(m, "f", num_params));
    b = base_build(f, flags);
    return base_param(f, 0);
}

static base_var num(int64_t value)
{
    return base_i64(b, value);
}

static base_var nonzero(base_var x)
{
    return base_op_ne_i64(b, x, num(0));
}

static void add_to(base_local local, int64_t amount)
{
    base_set(b, local, base_op_add_i64(b, base_get(b, local), num(amount)));
}

static void finish_with(base_var result)
{
    base_return(b, result);
    base_finish(b);
    assert_verifies(m);
    assert_no_redundant_phi(f.raw);
}

TEST(gcd_has_two_phis_and_its_names)
{
    base_var x = start(2, 0), y = base_param(f, 1);
    stil_set_name(x.raw, "x");
    stil_set_name(y.raw, "y");
    base_local a = base_declare(b, "a", x), r = base_declare(b, "r", y);
    base_while(b);
    base_do(b, nonzero(base_get(b, r)));
    base_var next = base_op_rem_i64(b, base_get(b, a), base_get(b, r));
    base_set(b, a, base_get(b, r));
    base_set(b, r, next);
    base_end(b);
    finish_with(base_get(b, a));
    assert_prints(f.raw, "func @f(%x: i64, %y: i64) -> i64 {\n"
                         "  ^entry:\n"
                         "  while {\n"
                         "    %r: i64 = phi ^entry %y, ^body %r.1\n"
                         "    %a: i64 = phi ^entry %x, ^body %r\n"
                         "    %0: bool = ne_i64 %r, 0\n"
                         "  } %0 do {\n"
                         "    ^body:\n"
                         "    %r.1: i64 = rem_i64 %a, %r\n"
                         "  }\n"
                         "  return %a\n"
                         "}\n");
    assert_int_equal(run_ints(f.raw, ARGS(1071, 462)), 21);
    stil_module_release(m);
}

TEST(a_write_on_one_path_meets_the_default)
{
    for (unsigned flags = 0; flags < 4; flags++) {
        base_var p = nonzero(start(1, flags));
        base_local x = base_declare_unwritten(b, "x", STIL_I64);
        base_if(b, p);
        base_set(b, x, num(7));
        base_end(b);
        base_if(b, p);
        base_return(b, base_get(b, x));
        base_end(b);
        finish_with(num(0));
        assert_int_equal(run_ints(f.raw, ARGS(1)), 7);
        assert_int_equal(run_ints(f.raw, ARGS(0)), 0);
        stil_module_release(m);
    }
}

TEST(a_value_made_in_a_loop_is_used_after_it)
{
    base_var first = start(1, 0);
    base_local i = base_declare(b, "i", first);
    base_stmt loop = base_while(b);
    base_var t = base_op_mul_i64(b, num(2), base_get(b, i));
    base_if(b, base_op_gt_i64(b, t, num(4)));
    base_break(b, loop);
    base_end(b);
    add_to(i, 1);
    base_end(b);
    finish_with(t);
    assert_int_equal(run_ints(f.raw, ARGS(0)), 6);
    assert_int_equal(count_phis(f.raw), 1);
    stil_module_release(m);
}

TEST(a_handle_from_a_loop_stays_good_when_its_phi_goes)
{
    base_var n = start(1, 0);
    base_local only_read = base_declare(b, "k", n), same = base_declare(b, "s", n);
    base_while(b);
    base_var k = base_get(b, only_read), s = base_get(b, same);
    base_set(b, same, s);
    base_do(b, base_op_lt_i64(b, k, s));
    base_end(b);
    finish_with(base_op_add_i64(b, k, s));
    assert_true(base_same_var(k, n) && base_same_var(s, n));
    assert_int_equal(base_use_count(k), 4);
    assert_int_equal(count_phis(f.raw), 0);
    stil_module_release(m);
}

TEST(a_cycle_of_phis_that_merges_one_var_goes)
{
    base_var n = start(1, 0);
    base_local x = base_declare(b, "x", n);
    base_while(b);
    base_do(b, nonzero(n));
    base_if(b, nonzero(n));
    base_set(b, x, n);
    base_end(b);
    base_end(b);
    finish_with(base_get(b, x));
    assert_int_equal(count_phis(f.raw), 0);
    stil_module_release(m);
}

/* Each read has all the earlier guards' writes to look past. */
TEST(a_long_row_of_guards_that_write)
{
    base_var n = start(1, 0);
    base_local x = base_declare(b, "x", num(5));
    for (int64_t i = 0; i < 200000; i++) {
        base_if(b, base_op_eq_i64(b, n, num(i)));
        add_to(x, i);
        base_return(b, base_get(b, x));
        base_end(b);
    }
    finish_with(base_get(b, x));
    assert_int_equal(run_ints(f.raw, ARGS(199999)), 200004);
    stil_module_release(m);
}

TEST(no_phi_is_made_that_nothing_reads)
{
    base_var n = start(1, 0);
    base_local x = base_declare(b, "x", n);
    base_while(b);
    base_do(b, nonzero(n));
    base_if(b, nonzero(n));
    base_set(b, x, num(1));
    base_end(b);
    base_end(b);
    finish_with(n);
    assert_int_equal(count_phis(f.raw), 0);
    stil_module_release(m);
}

TEST(an_unwritten_read_names_its_local_and_place)
{
    for (unsigned flags = 0; flags <= STIL_KEEP_LOCALS; flags++) {
        start(0, flags);
        base_local x = base_declare_unwritten(b, "count", STIL_I64);
        base_while(b);
        base_at(b, (stil_pos){stil_new_source(m, "a.dsl", NULL, 0), 3, 9});
        base_var read = base_get(b, x);
        base_at(b, (stil_pos){NULL, 4, 1});
        base_do(b, nonzero(read));
        base_end(b);
        base_set(b, x, num(1));
        base_return(b, base_get(b, x));
        assert_false(base_finish(b));
        const stil_diagnostic *d = stil_first_diagnostic(m);
        assert_true(d->position.line == 3 && d->position.column == 9 && d->func == f.raw);
        assert_string_equal(stil_source_name(d->position.source), "a.dsl");
        assert_null(stil_next_diagnostic(d));
        assert_error(m, "the local 'count' is read, but no write reaches");
    }
    start(0, STIL_DEFAULT_UNWRITTEN);
    finish_with(base_get(b, base_declare_unwritten(b, "count", STIL_I64)));
    assert_int_equal(run_ints(f.raw, NO_ARGS), 0);
    stil_module_release(m);
}

TEST(unreachable_code_is_dropped_with_its_uses)
{
    base_var n = start(1, 0);
    base_local x = base_declare_unwritten(b, "x", STIL_I64);
    base_return(b, n);
    base_while(b);
    base_var dead = base_op_add_i64(b, n, base_get(b, x));
    base_do(b, nonzero(dead));
    base_end(b);
    finish_with(dead);
    assert_prints(f.raw, "func @f(%0: i64) -> i64 {\n  return %0\n}\n");
    assert_int_equal(base_use_count(n), 1);
    assert_true(stil_is_erased(dead.raw));
    stil_module_release(m);
}

TEST(a_method_returns_stabilizes_or_dies)
{
    m = stil_new_module(base_il(), NULL);
    const stil_type *i64 = STIL_I64;
    base_func update = base_new_func(m, "update", stil_method_type(m, &i64, 1, &i64, 1));
    b = base_build(update, 0);
    base_var n = base_param(update, 0);
    base_switch(b, n);
    base_case(b, (const int64_t[]){1}, 1);
    base_stabilize(b, &n, 1);
    base_case(b, (const int64_t[]){2, 3}, 2);
    base_die(b);
    base_end(b);
    base_return(b, num(9));
    base_finish(b);

    f = base_func_from(new_int_func(m, "f", 1));
    b = base_build(f, 0);
    n = base_param(f, 0);
    base_assign call = base_call(b, update, &n, 1);
    base_var status = base_op_i32_to_i64(b, base_result(call, 1));
    finish_with(base_op_add_i64(b, base_op_mul_i64(b, status, num(10)), base_result(call, 0)));
    assert_int_equal(run_ints(f.raw, ARGS(0)), 10 * STIL_RETURNED + 9);
    assert_int_equal(run_ints(f.raw, ARGS(1)), 10 * STIL_STABILIZED + 1);
    assert_int_equal(run_ints(f.raw, ARGS(3)), 10 * STIL_DIED);
    assert_round_trip(m);
    stil_module_release(m);
}

#define MISUSE(calls, words)      \
    do {                          \
        base_var n = start(1, 0); \
        calls;                    \
        base_return(b, n);        \
        base_finish(b);           \
        assert_error(m, words);   \
    } while (0)

TEST(misuse_is_a_diagnostic)
{
    const int64_t one = 1, huge = INT64_MAX;
    MISUSE(base_else(b), "'else' needs an open 'if'");
    MISUSE((base_if(b, nonzero(n)), base_else(b), base_else(b), base_end(b)), "'else' needs");
    MISUSE(base_do(b, nonzero(n)), "'do' needs an open 'while'");
    MISUSE(base_end(b), "nothing open");
    MISUSE(base_scope(b), "still open");
    MISUSE(base_case(b, &one, 1), "needs an open 'switch'");
    MISUSE((base_switch(b, n), base_while(b)), "expected a case");
    MISUSE((base_switch(b, n), base_case(b, &one, 1), base_case(b, &one, 1), base_end(b)),
           "case 1 twice");
    MISUSE((base_switch(b, n), base_default(b), base_default(b), base_end(b)), "one default arm");
    MISUSE((base_switch(b, base_i32(b, 0)), base_case(b, &huge, 1)), "does not fit in i32");
    MISUSE(base_switch(b, base_f64(b, 1)), "expected i32 or i64, found f64");
    MISUSE(base_if(b, n), "expected bool, found i64");
    MISUSE(base_break(b, base_current_loop(b)), "the target of a break is missing");
    MISUSE(base_continue(b, base_scope(b)), "must be a loop");
    MISUSE(base_stmt s = base_scope(b); base_end(b); base_break(b, s), "must enclose");
    MISUSE(base_op_add_i64(b, n, base_f32(b, 1)), "operand 2 of add_i64: expected i64, found f32");
    MISUSE(base_set(b, base_declare(b, "x", n), base_bool(b, true)),
           "local x: expected i64, found bool");
    MISUSE(base_return(b, base_bool(b, true)), "result 1 of @f: expected i64, found bool");
    MISUSE(base_die(b), "only a method can die");
    MISUSE(base_trap(b, 0), "a code other than 0");
    MISUSE(base_call(b, f, NULL, 0), "@f expects 1 argument, found 0");
    MISUSE(base_call_indirect(b, n, NULL, 0), "expected a function, found i64");
    MISUSE(base_element(b, base_cons(b, NULL, &n, 1), 1), "tuple<i64> has no element 1");
    MISUSE(base_new_label(b, "x"), "needs a builder from stil_build_gotos");
    MISUSE(base_new_block(f, "x"), "until its builder has finished");
    MISUSE((base_return(b, n), base_finish(b)), "after it has finished");
    MISUSE(stil_emit(b.raw, 60000, NULL, NULL, 0), "no operator with the opcode");
    MISUSE(n = base_var_from(stil_param(new_int_func(m, "g", 1), 0)), "belongs to @g, not to @f");
    MISUSE((base_if(b, nonzero(n)), n = base_copy(b, n), base_end(b)), "does not dominate");

    start(0, 0);
    base_finish(b);
    assert_error(m, "@f can reach its end without returning a value");
}

TEST(one_mistake_gives_one_diagnostic)
{
    base_var n = start(1, 0), poison = base_op_add_f64(b, n, n);
    assert_null(poison.raw);
    base_local x = base_declare(b, "x", poison), y = base_declare_unwritten(b, "y", STIL_I64);
    base_set(b, y, poison);
    base_if(b, nonzero(base_get(b, x)));
    base_return(b, base_op_add_i64(b, base_get(b, y), poison));
    base_else(b);
    base_return(b, poison);
    base_end(b);
    assert_false(base_finish(b) || stil_verify(m));
    assert_null(stil_next_diagnostic(stil_first_diagnostic(m)));
    assert_error(m, "operand 1 of add_f64: expected f64, found i64");
}

enum { DEEP = 100000 };

/* Builds, verifies, clones, prints, reads and runs a deep nest of ifs, or of loops. */
static void *nest(void *loops)
{
    base_var n = start(1, 0);
    base_local x = base_declare(b, "x", num(0));
    for (int64_t i = 0; i < DEEP; i++) {
        if (loops) {
            base_while(b);
            base_do(b, base_op_lt_i64(b, base_get(b, x), n));
        } else {
            base_if(b, base_op_lt_i64(b, num(i), n));
        }
        add_to(x, 1);
        /* A local of each level must not cost a phi at every level around it. */
        base_declare(b, NULL, n);
    }
    for (int i = 0; i < DEEP; i++)
        base_end(b);
    base_return(b, base_get(b, x));
    assert_true(base_finish(b));
    assert_int_equal(count_phis(f.raw), DEEP);
    assert_int_equal(run_ints(f.raw, ARGS(777)), 777);
    assert_round_trip(m);
    assert_int_equal(run_ints(stil_clone_func(f.raw, "copy"), ARGS(DEEP)), DEEP);
    stil_set_body(f.raw, NULL);
    assert_int_equal(base_use_count(n), 0);
    stil_module_release(m);
    return NULL;
}

TEST(nested_ifs_need_little_stack)
{
    on_small_stack(nest, NULL);
}

TEST(nested_loops_need_little_stack)
{
    on_small_stack(nest, &m);
}

RUN_TESTS(CASE(gcd_has_two_phis_and_its_names), CASE(a_write_on_one_path_meets_the_default),
          CASE(a_value_made_in_a_loop_is_used_after_it),
          CASE(a_handle_from_a_loop_stays_good_when_its_phi_goes),
          CASE(a_cycle_of_phis_that_merges_one_var_goes), CASE(a_long_row_of_guards_that_write),
          CASE(no_phi_is_made_that_nothing_reads),
          CASE(an_unwritten_read_names_its_local_and_place),
          CASE(unreachable_code_is_dropped_with_its_uses),
          CASE(a_method_returns_stabilizes_or_dies), CASE(misuse_is_a_diagnostic),
          CASE(one_mistake_gives_one_diagnostic), CASE(nested_ifs_need_little_stack),
          CASE(nested_loops_need_little_stack))
