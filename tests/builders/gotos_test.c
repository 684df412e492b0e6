/* The goto builder. */
#include <stil/base.h>

#include "tests/support/support.h"

static stil_module *m;
static base_func f;
static base_builder b;
static base_label labels[8];

static base_var start(void)
{
    m = stil_new_module(base_il(), NULL);
    f = base_func_from(new_int_func(m, "f", 1));
    b = base_build_gotos(f, 0);
    for (size_t i = 0; i < LENGTH(labels); i++)
        labels[i] = base_new_label(b, NULL);
    stil_set_name(base_param(f, 0).raw, "p");
    return base_param(f, 0);
}

static base_var below(base_var x, int64_t bound)
{
    return base_op_lt_i64(b, x, base_i64(b, bound));
}

static void add_to(base_local local, int64_t amount)
{
    base_set(b, local, base_op_add_i64(b, base_get(b, local), base_i64(b, amount)));
}

static void finish_with(base_var result)
{
    base_return(b, result);
    base_finish(b);
    assert_verifies(m);
    assert_no_redundant_phi(f.raw);
}

TEST(an_unreachable_block_that_loops_and_reads_is_dropped)
{
    base_var p = start();
    base_local x = base_declare_unwritten(b, "x", STIL_I64);
    base_goto(b, labels[1]);
    base_place(b, labels[0]);
    base_op_add_i64(b, base_get(b, x), p);
    base_goto(b, labels[0]);
    base_place(b, labels[1]);
    finish_with(p);
    assert_prints(f.raw, "func @f(%p: i64) -> i64 {\n  return %p\n}\n");
    stil_module_release(m);
}

TEST(a_loop_with_two_entries)
{
    base_var p = start();
    base_local n = base_declare(b, "n", base_i64(b, 0));
    base_branch(b, below(p, 1), labels[0], labels[1]);
    base_place(b, labels[0]);
    add_to(n, 1);
    base_place(b, labels[1]);
    add_to(n, 2);
    /* Used outside its block, and the dispatcher must not hide that it dominates. */
    base_var last = base_copy(b, base_get(b, n));
    base_branch(b, below(last, 5), labels[0], labels[2]);
    base_place(b, labels[2]);
    finish_with(last);
    assert_int_equal(run_ints(f.raw, ARGS(1)), 5);
    assert_int_equal(run_ints(f.raw, ARGS(0)), 6);
    assert_round_trip(m);
    stil_module_release(m);
}

TEST(a_loop_tested_at_the_bottom_by_a_jump_becomes_a_while)
{
    base_var p = start();
    base_local i = base_declare(b, "i", p);
    base_goto(b, labels[1]);
    base_place(b, labels[0]);
    base_branch(b, below(base_get(b, i), 0), labels[3], labels[4]);
    base_place(b, labels[3]);
    base_return(b, p);
    base_place(b, labels[4]);
    add_to(i, 3);
    base_place(b, labels[1]);
    base_branch(b, below(base_get(b, i), 10), labels[0], labels[2]);
    base_place(b, labels[2]);
    finish_with(base_get(b, i));
    assert_prints(f.raw, "func @f(%p: i64) -> i64 {\n"
                         "  ^entry:\n"
                         "  while {\n"
                         "    %i: i64 = phi ^entry %p, ^join %i.1\n"
                         "    %0: bool = lt_i64 %i, 10\n"
                         "  } %0 do {\n"
                         "    %1: bool = lt_i64 %i, 0\n"
                         "    if %1 {\n"
                         "      return %p\n"
                         "    }\n"
                         "    ^join:\n"
                         "    %i.1: i64 = add_i64 %i, 3\n"
                         "  }\n"
                         "  return %i\n"
                         "}\n");
    stil_module_release(m);
}

TEST(a_table_groups_its_cases)
{
    base_var p = start();
    base_goto_table(b, p, (const int64_t[]){5, 2, -1, 9},
                    (const base_label[]){labels[0], labels[1], labels[0], labels[2]}, 4, labels[2]);
    for (int64_t i = 0; i < 2; i++) {
        base_place(b, labels[i]);
        base_return(b, base_i64(b, i));
    }
    base_place(b, labels[2]);
    finish_with(p);
    assert_prints(f.raw, "func @f(%p: i64) -> i64 {\n  switch %p {\n"
                         "    case -1, 5 {\n      return 0\n    }\n"
                         "    case 2 {\n      return 1\n    }\n"
                         "    default {\n      return %p\n    }\n  }\n}\n");
    stil_module_release(m);
}

TEST(empty_blocks_in_a_cycle_are_a_loop)
{
    start();
    base_place(b, labels[0]);
    base_place(b, labels[1]);
    base_goto(b, labels[0]);
    assert_true(base_finish(b));
    assert_prints(f.raw, "func @f(%p: i64) -> i64 {\n  loop {\n  }\n}\n");
    stil_module_release(m);
}

TEST(misuse_is_a_diagnostic)
{
    start();
    base_goto(b, base_new_label(b, "away"));
    base_finish(b);
    assert_error(m, "the label 'away', which is never placed");

    start();
    base_place(b, labels[0]);
    base_place(b, labels[0]);
    assert_error(m, "placed twice");

    start();
    base_finish(b);
    assert_error(m, "can reach its end without returning");

    base_var p = start();
    base_goto_table(b, p, (const int64_t[]){1, 1}, labels, 2, labels[2]);
    assert_error(m, "case 1 twice");

    p = start();
    base_branch(b, p, labels[0], labels[1]);
    assert_error(m, "expected bool, found i64");

    start();
    base_while(b);
    assert_error(m, "needs a builder from stil_build");
}

TEST(a_use_that_is_not_dominated_is_reported_in_an_irreducible_graph)
{
    base_var p = start();
    base_branch(b, below(p, 1), labels[0], labels[1]);
    base_place(b, labels[0]);
    base_var made = base_copy(b, p);
    base_place(b, labels[1]);
    base_branch(b, below(made, 5), labels[0], labels[2]);
    base_place(b, labels[2]);
    base_return(b, p);
    base_finish(b);
    assert_error(m, "does not dominate");
}

enum { MANY = 50000 };

/* A nest of loops whose every level can leave them all. */
static void *many_blocks(void *unused)
{
    base_var p = start();
    base_local n = base_declare(b, "n", base_i64(b, 0));
    base_label *heads = calloc(MANY, sizeof *heads);
    for (size_t i = 0; i < MANY; i++) {
        base_place(b, heads[i] = base_new_label(b, NULL));
        add_to(n, 1);
    }
    for (size_t i = MANY; i-- > 0;) {
        base_label test = base_new_label(b, NULL), next = base_new_label(b, NULL);
        base_branch(b, below(p, 0), labels[0], test);
        base_place(b, test);
        base_branch(b, base_op_lt_i64(b, base_get(b, n), p), heads[i], next);
        base_place(b, next);
    }
    base_place(b, labels[0]);
    base_return(b, base_get(b, n));
    assert_true(base_finish(b));
    assert_int_equal(run_ints(f.raw, ARGS(MANY + 5)), MANY + 5);
    free(heads);
    stil_module_release(m);
    return unused;
}

TEST(a_large_graph_needs_little_stack)
{
    on_small_stack(many_blocks, NULL);
}

RUN_TESTS(CASE(an_unreachable_block_that_loops_and_reads_is_dropped), CASE(a_loop_with_two_entries),
          CASE(a_loop_tested_at_the_bottom_by_a_jump_becomes_a_while),
          CASE(a_table_groups_its_cases), CASE(empty_blocks_in_a_cycle_are_a_loop),
          CASE(misuse_is_a_diagnostic),
          CASE(a_use_that_is_not_dominated_is_reported_in_an_irreducible_graph),
          CASE(a_large_graph_needs_little_stack))
