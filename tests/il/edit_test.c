/* The constructors, navigation and edits. */
#include "tests/support/programs.h"

static const char *const diamond = "func @f(%p: i64) -> i64 {\n"
                                   "  ^top:\n"
                                   "  %c: bool = lt_i64 %p, 0\n"
                                   "  if %c {\n"
                                   "    ^yes:\n"
                                   "    %a: i64 = neg_i64 %p\n"
                                   "  } else {\n"
                                   "    ^no:\n"
                                   "    %b: i64 = add_i64 %p, 1\n"
                                   "  }\n"
                                   "  ^join:\n"
                                   "  %x: i64 = phi ^yes %a, ^no %b\n"
                                   "  %y: i64 = mul_i64 %x, %x\n"
                                   "  return %y\n"
                                   "}\n";

static stil_module *m;
static stil_func *f;

static void load(const char *text)
{
    m = read_base(text);
    f = stil_first_func(m);
}

static stil_stmt *branch(void)
{
    return stil_block_parent(block_named(f, "top"));
}

static stil_assign *def(const char *name)
{
    return stil_def(var_named(f, name));
}

static stil_var *number(int64_t value)
{
    return stil_literal(f, STIL_I64, (stil_value){.i64 = value});
}

static stil_assign *apply(base_op opcode, stil_var *x, stil_var *y, stil_var *result)
{
    stil_var *operands[] = {x, y};
    return stil_new_assign(
        f, &(stil_rhs){STIL_RHS_OP, opcode, .operands = operands, .num_operands = 2},
        result ? &result : NULL, 1);
}

TEST(gcd_from_the_bottom_up)
{
    m = stil_new_module(base_il(), NULL);
    f = new_int_func(m, "gcd", 2);
    stil_block *entry = stil_new_block(f, NULL), *head = stil_new_block(f, NULL),
               *body = stil_new_block(f, NULL), *done = stil_new_block(f, NULL);
    stil_var *a = stil_new_var(f, "a", STIL_I64), *r = stil_new_var(f, "r", STIL_I64),
             *next = stil_new_var(f, "next", STIL_I64), *more = stil_new_var(f, "more", STIL_BOOL);
    stil_assign *phi_a = stil_add_phi(head, a), *phi_r = stil_add_phi(head, r);
    stil_set_phi_operand(phi_a, body, r);
    stil_set_phi_operand(phi_a, entry, stil_param(f, 0));
    stil_set_phi_operand(phi_r, entry, stil_param(f, 1));
    stil_set_phi_operand(phi_r, body, next);
    stil_append(head, apply(base_OP_ne_i64, r, number(0), more));
    stil_append(body, apply(base_OP_rem_i64, a, r, next));
    stil_set_exit(done, STIL_EXIT_RETURN, &a, 1);
    stil_stmt *loop = stil_mk_while(f, stil_mk_block(head), more, stil_mk_block(body));
    assert_int_equal(stil_use_count(r), 3);
    stil_set_body(
        f, stil_mk_seq(f, (stil_stmt *[]){stil_mk_block(entry), loop, stil_mk_block(done)}, 3));

    assert_int_equal(run_ints(f, ARGS(1071, 462)), 21);
    assert_ptr_equal(stil_entry_block(loop), head);
    assert_ptr_equal(stil_next_block(loop), done);
    assert_ptr_equal(stil_next_block(stil_first_child(loop)), body);
    assert_ptr_equal(stil_next_block(stil_last_child(loop)), head);
    assert_null(stil_next_block(stil_body(f)));
    assert_ptr_equal(stil_first_succ(head), body);
    assert_ptr_equal(stil_next_succ(head, body), done);
    assert_ptr_equal(stil_phi_operand(phi_r, body), next);
    assert_ptr_equal(stil_cond(loop), more);
    stil_module_release(m);
}

TEST(constructors_add_the_missing_blocks)
{
    m = stil_new_module(base_il(), NULL);
    f = new_int_func(m, "f", 1);
    stil_var *p = stil_param(f, 0),
             *yes = stil_literal(f, STIL_BOOL, (stil_value){.boolean = true});
    stil_block *leave = stil_new_block(f, NULL), *again = stil_new_block(f, NULL),
               *end = stil_new_block(f, NULL);
    stil_switch_case cases[] = {{{(const int64_t[]){1, 2}, 2}, stil_mk_block(again)}};
    stil_stmt *loop =
        stil_mk_while(f, stil_mk_switch(NULL, p, cases, 1, stil_mk_block(leave)), NULL, NULL);
    stil_stmt *scope = stil_mk_scope(f, loop);
    stil_set_break(leave, scope);
    stil_set_continue(again, loop);
    stil_set_exit(end, STIL_EXIT_RETURN, &p, 1);
    stil_stmt *tail = stil_mk_seq(f, (stil_stmt *[]){scope, stil_mk_block(end)}, 2);
    stil_set_body(
        f, stil_mk_seq(f, (stil_stmt *[]){stil_mk_if(NULL, yes, NULL, NULL), NULL, tail}, 3));
    assert_int_equal(run_ints(f, ARGS(5)), 5);
    assert_ptr_equal(stil_exit_target(leave), scope);
    assert_int_equal(stil_exit_of(again), STIL_EXIT_CONTINUE);
    assert_int_equal(stil_case_values(stil_parent(stil_mk_block(again))).count, 2);

    char shape[80] = "";
    size_t length = 0;
    for (stil_walk w = stil_walk_from(stil_body(f)); w.stmt; stil_walk_next(&w))
        if (!w.leaving || stil_stmt_kind_of(w.stmt) == STIL_STMT_SEQ)
            shape[length++] = (w.leaving ? "..)" : ".b(IWSC")[stil_stmt_kind_of(w.stmt)];
    assert_string_equal(shape, "(I(b)(b)bC(bW(S(b)(b)b)(b)b)b)");
    assert_round_trip(m);
    stil_module_release(m);
}

TEST(a_phi_names_an_arm_that_is_left_out_by_its_branch)
{
    m = stil_new_module(base_il(), NULL);
    f = new_int_func(m, "f", 1);
    stil_block *pre = stil_new_block(f, NULL), *yes = stil_new_block(f, NULL),
               *join = stil_new_block(f, NULL);
    stil_var *x = stil_new_var(f, "x", STIL_I64), *c = stil_new_var(f, "c", STIL_BOOL);
    stil_append(pre, apply(base_OP_lt_i64, stil_param(f, 0), number(0), c));
    stil_assign *phi = stil_add_phi(join, x);
    stil_set_phi_operand(phi, pre, number(1));
    stil_set_phi_operand(phi, yes, number(2));
    stil_set_exit(join, STIL_EXIT_RETURN, &x, 1);
    stil_set_body(f, stil_mk_seq(f,
                                 (stil_stmt *[]){stil_mk_if(pre, c, stil_mk_block(yes), NULL),
                                                 stil_mk_block(join)},
                                 2));
    assert_true(run_ints(f, ARGS(1)) == 1 && run_ints(f, ARGS(-1)) == 2);
    stil_set_body(f, stil_mk_while(f, NULL, NULL, NULL));
    assert_prints(stil_body(f), "loop {\n}\n");
    stil_module_release(m);
}

TEST(navigation_agrees_with_the_text)
{
    load(diamond);
    stil_block *top = block_named(f, "top"), *yes = block_named(f, "yes"),
               *join = block_named(f, "join");
    assert_int_equal(stil_stmt_kind_of(branch()), STIL_STMT_IF);
    assert_ptr_equal(stil_first_child(stil_body(f)), branch());
    assert_ptr_equal(stil_entry_block(branch()), top);
    assert_ptr_equal(stil_next_block(branch()), join);
    assert_ptr_equal(stil_next_sibling(branch()), stil_block_parent(join));
    assert_ptr_equal(stil_parent(stil_parent(stil_block_parent(yes))), branch());
    assert_true(stil_num_succs(top) == 2 && stil_num_preds(join) == 2 && stil_num_succs(join) == 0);
    assert_ptr_equal(stil_pred(yes, 0), top);
    assert_null(stil_pred(yes, 1));
    assert_int_equal(stil_rhs_kind_of(stil_first_phi(join)), STIL_RHS_PHI);
    assert_ptr_equal(stil_block_of(def("a")), yes);
    assert_ptr_equal(stil_operand(join, 0), var_named(f, "y"));
    assert_int_equal(stil_use_count(var_named(f, "x")), 2);
    assert_int_equal(stil_position(def("b")).line, 10);
    assert_true(stil_node_kind_of(def("a")) == STIL_NODE_ASSIGN &&
                stil_node_kind_of(var_named(f, "a")) == STIL_NODE_VAR);
    stil_module_release(m);
}

TEST(replacing_a_var_moves_its_count_and_its_handle)
{
    load(diamond);
    stil_var *x = var_named(f, "x"), *p = var_named(f, "p");
    stil_assign *phi = stil_def(x);
    stil_replace_var(x, p);
    assert_true(stil_same_var(x, p));
    assert_int_equal(stil_use_count(x), 5);
    assert_null(stil_result(phi, 0));
    assert_int_equal(run_ints(f, ARGS(3)), 9);
    assert_round_trip(m);
    stil_erase(phi);
    assert_true(stil_is_erased(phi) && !stil_is_erased(x));
    assert_int_equal(stil_use_count(var_named(f, "a")), 0);
    stil_set_operand(def("y"), 1, number(10));
    assert_int_equal(run_ints(f, ARGS(3)), 30);
    stil_module_release(m);
}

TEST(assignments_are_inserted_moved_and_erased)
{
    load(diamond);
    stil_insert_before(def("c"), def("a"));
    stil_append(block_named(f, "top"), def("b"));
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_before(cursor, def("y"));
    stil_var *spare = stil_copy(cursor, var_named(f, "x"));
    stil_copy(cursor, number(1));
    assert_int_equal(stil_rhs_kind_of(stil_prev_assign(def("y"))), STIL_RHS_LIT);
    assert_int_equal(run_ints(f, ARGS(-3)), 9);
    for (stil_assign *a = stil_first_assign(block_named(f, "join")); a; a = stil_next_assign(a))
        if (stil_use_count(stil_result(a, 0)) == 0)
            stil_erase(a);
    assert_true(stil_is_erased(spare));
    assert_prints(block_named(f, "join"),
                  "^join:\n%x: i64 = phi ^yes %a, ^no %b\n%y: i64 = mul_i64 %x, %x\nreturn %y\n");
    assert_ptr_equal(stil_last_assign(block_named(f, "top")), def("b"));
    assert_verifies(m);
    stil_module_release(m);
}

TEST(an_exit_takes_its_edge_and_what_it_cuts_off)
{
    load(diamond);
    stil_var *p = var_named(f, "p"), *y = var_named(f, "y");
    stil_set_exit(block_named(f, "yes"), STIL_EXIT_RETURN, &p, 1);
    assert_int_equal(stil_num_operands(def("x")), 1);
    assert_int_equal(run_ints(f, ARGS(2)), 9);

    stil_set_exit(block_named(f, "yes"), STIL_EXIT_FALL, NULL, 0);
    assert_null(stil_phi_operand(def("x"), block_named(f, "yes")));
    stil_set_phi_operand(def("x"), block_named(f, "yes"), number(4));
    assert_int_equal(run_ints(f, ARGS(-1)), 16);

    stil_set_trap(block_named(f, "yes"), 300);
    stil_set_trap(block_named(f, "no"), 301);
    assert_true(stil_is_erased(y) && !stil_is_reachable(block_named(f, "join")));
    assert_int_equal(stil_exit_trap(block_named(f, "no")), 301);
    assert_traps(f, ARGS(-1), 300, "trap 300");
    stil_module_release(m);
}

TEST(a_statement_is_replaced_by_its_arm)
{
    load(diamond);
    stil_stmt *old = branch();
    stil_replace_stmt(old, stil_last_child(old));
    assert_true(stil_is_erased(old));
    assert_int_equal(run_ints(f, ARGS(-3)), 4);
    stil_merge_next_block(block_named(f, "top"));
    stil_merge_next_block(block_named(f, "top"));
    assert_prints(stil_body(f), "^top:\n%c: bool = lt_i64 %p, 0\n%b: i64 = add_i64 %p, 1\n%y: i64 "
                                "= mul_i64 %b, %b\nreturn %y\n");
    assert_verifies(m);
    stil_module_release(m);
}

TEST(a_statement_is_replaced_by_a_new_one)
{
    load(diamond);
    stil_block *fresh = stil_new_block(f, "fresh");
    stil_assign *triple = apply(base_OP_mul_i64, var_named(f, "p"), number(3), NULL);
    stil_append(fresh, triple);
    stil_replace_stmt(branch(), stil_mk_block(fresh));
    stil_set_phi_operand(def("x"), fresh, stil_result(triple, 0));
    assert_int_equal(run_ints(f, ARGS(2)), 36);
    stil_module_release(m);
}

TEST(a_statement_is_inserted_and_moved_with_its_phis)
{
    load(diamond);
    stil_stmt *moved = branch();
    stil_block *inside = stil_new_block(f, "inside"), *top = block_named(f, "top");
    stil_insert_stmt(top, stil_mk_scope(f, stil_mk_block(inside)));
    stil_insert_stmt(inside, moved);
    assert_int_equal(stil_stmt_kind_of(stil_parent(stil_parent(moved))), STIL_STMT_SCOPE);
    assert_ptr_equal(stil_block_of(def("x")), stil_next_block(moved));
    assert_int_equal(run_ints(f, ARGS(-3)), 9);
    assert_int_equal(run_ints(f, ARGS(3)), 16);
    assert_round_trip(m);
    stil_module_release(m);
}

#define MISUSE(calls, words)    \
    do {                        \
        load(diamond);          \
        calls;                  \
        assert_error(m, words); \
    } while (0)

TEST(misuse_is_a_diagnostic)
{
    MISUSE(stil_erase(def("a")), "still has 1 use");
    MISUSE(stil_replace_var(var_named(f, "a"), var_named(f, "c")), "expected i64, found bool");
    MISUSE(stil_replace_var(number(1), number(2)), "a literal cannot be replaced");
    MISUSE(stil_set_operand(def("a"), 1, number(2)), "has no operand 1");
    MISUSE(stil_append(block_named(f, "top"), def("x")), "a phi cannot be moved");
    MISUSE(stil_insert_before(def("x"), def("y")), "nothing goes before a phi");
    MISUSE(stil_add_phi(block_named(f, "yes"), stil_new_var(f, NULL, STIL_I64)),
           "cannot have phis");
    MISUSE(stil_add_phi(block_named(f, "join"), var_named(f, "a")), "defined only once");
    MISUSE(stil_set_phi_operand(def("x"), block_named(f, "top"), number(1)), "not a predecessor");
    MISUSE(stil_mk_scope(f, branch()), "part of another statement already");
    MISUSE(stil_stmt *s = stil_mk_seq(f, NULL, 0);
           stil_mk_if(NULL, var_named(f, "c"), s, s), "part of another");
    MISUSE(stil_stmt *s = stil_mk_seq(f, NULL, 0);
           stil_mk_seq(f, (stil_stmt *[]){s, s}, 2), "part of another");
    MISUSE(stil_insert_stmt(block_named(f, "yes"), branch()), "into itself");
    MISUSE(stil_set_break(block_named(f, "yes"), stil_mk_scope(f, stil_mk_seq(f, NULL, 0))),
           "must enclose");
    MISUSE(stil_split_block(block_named(f, "yes"), def("b")), "one of its own");
    MISUSE(stil_merge_next_block(block_named(f, "top")), "no block stands directly after");
    MISUSE(stil_assign *a = apply(base_OP_add_i64, number(1), number(2), NULL); stil_erase(a);
           stil_append(block_named(f, "top"), a), "has been erased");
    MISUSE(stil_stmt *s = branch(); stil_replace_stmt(s, NULL);
           stil_next_block(s), "after it has been erased");
    MISUSE(apply(base_OP_add_i64, number(1), number(2), stil_new_var(f, NULL, STIL_F32)),
           "a var of type f32");
    MISUSE(stil_set_operand(def("y"), 0, stil_new_var(f, "late", STIL_I64)), "%late is used, but");
    MISUSE(stil_copy(stil_new_cursor(f), number(1)), "the cursor has no place");
    MISUSE(stil_build(f, 0), "has a body already");
}

/* ---- Random edits ---- */

static stil_block *random_block(uint64_t *dice)
{
    stil_block *chosen = NULL;
    uint32_t seen = 0;
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
        if (stil_is_reachable(b) && roll(dice, ++seen) == 0)
            chosen = b;
    return chosen;
}

static bool is_targeted(const stil_stmt *stmt)
{
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
        if (stil_exit_target(b) == stmt)
            return true;
    return false;
}

static void edit_at_random(uint64_t *dice, bool keep_meaning)
{
    stil_block *b = random_block(dice);
    stil_stmt *own = stil_block_parent(b), *seq = stil_parent(own), *next = stil_next_sibling(own);
    stil_var *zero = number(0), *no = stil_default_value(f, STIL_BOOL);
    stil_block *fresh = stil_new_block(f, NULL);
    switch (roll(dice, keep_meaning ? 4 : 7)) {
    case 0:
        stil_split_block(b, roll(dice, 2) ? stil_last_assign(b) : NULL);
        break;
    case 1:
        if (own == stil_mk_block(b) && stil_stmt_kind_of(next) != STIL_STMT_WHILE &&
            stil_stmt_kind_of(next) != STIL_STMT_SCOPE && next)
            stil_merge_next_block(b);
        break;
    case 2:
        stil_set_trap(fresh, STIL_TRAP_UNREACHABLE);
        stil_insert_stmt(
            b, stil_mk_while(f, stil_mk_if(NULL, no, stil_mk_block(fresh), NULL), no, NULL));
        break;
    case 3:
        /* Wraps an IF or a SWITCH in a scope. */
        if (own != stil_mk_block(b)) {
            stil_insert_stmt(b, stil_mk_scope(f, stil_mk_block(fresh)));
            stil_insert_stmt(fresh, own);
        }
        break;
    case 4:
        stil_set_exit(b, STIL_EXIT_RETURN, &zero, 1);
        break;
    case 5:
        stil_set_exit(fresh, STIL_EXIT_RETURN, &zero, 1);
        stil_replace_stmt(roll(dice, 2) ? own : seq, stil_mk_block(fresh));
        break;
    default:
        if (stil_parent(seq) && !is_targeted(stil_parent(seq)) &&
            (stil_stmt_kind_of(stil_parent(seq)) != STIL_STMT_WHILE ||
             (stil_next_sibling(seq) && stil_cond(stil_parent(seq)))))
            stil_replace_stmt(stil_parent(seq), seq);
        break;
    }
}

TEST(random_edits_keep_the_function_sound)
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(1000); seed++) {
        uint64_t dice = seed;
        generate_program(&p, seed, seed % 2);
        m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
        f = stil_find_func(m, "main");
        for (int i = 0; i < 12; i++)
            edit_at_random(&dice, true);
        assert_behaves_as(m, &p, seed);

        stil_func *original = f;
        char *before = stil_to_string(stil_body(f), 0);
        f = stil_clone_func(f, "copy");
        assert_prints(stil_body(f), before);
        for (int i = 0; i < 8; i++) {
            edit_at_random(&dice, false);
            assert_verifies(m);
        }
        assert_prints(stil_body(original), before);
        assert_round_trip(m);
        free(before);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(gcd_from_the_bottom_up), CASE(constructors_add_the_missing_blocks),
          CASE(a_phi_names_an_arm_that_is_left_out_by_its_branch),
          CASE(navigation_agrees_with_the_text),
          CASE(replacing_a_var_moves_its_count_and_its_handle),
          CASE(assignments_are_inserted_moved_and_erased),
          CASE(an_exit_takes_its_edge_and_what_it_cuts_off),
          CASE(a_statement_is_replaced_by_its_arm), CASE(a_statement_is_replaced_by_a_new_one),
          CASE(a_statement_is_inserted_and_moved_with_its_phis), CASE(misuse_is_a_diagnostic),
          CASE(random_edits_keep_the_function_sound))
