/* Analyses.  Liveness and reaching writes are checked against textbook bit sets, which the
 * data-flow solver computes, so each of the two vouches for the other. */
#include "tests/support/programs.h"

enum { MOST_IDS = 4096 };

typedef struct {
    uint64_t words[MOST_IDS / 64];
} id_set;

static bool has(const id_set *set, uint32_t id)
{
    return set->words[id / 64] >> id % 64 & 1;
}

static void put(id_set *set, const stil_node *n, bool member)
{
    uint32_t id = stil_id(n);
    assert_true(id < MOST_IDS);
    set->words[id / 64] = (set->words[id / 64] & ~(UINT64_C(1) << id % 64)) | (uint64_t)member
                                                                                  << id % 64;
}

static bool unite(const id_set *from, id_set *into)
{
    id_set before = *into;
    for (size_t i = 0; i < LENGTH(into->words); i++)
        into->words[i] |= from->words[i];
    return memcmp(&before, into, sizeof before) != 0;
}

static void each_random_main(unsigned flags, void (*check)(stil_func *))
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(200); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN | flags);
        char *before = stil_to_string(m, 0);
        check(stil_find_func(m, "main"));
        assert_prints(m, before);
        assert_verifies(m);
        free(before);
        stil_module_release(m);
    }
}

/* ---- Liveness, backward ---- */

static void add_operands(id_set *set, const stil_node *user)
{
    for (size_t i = 0; i < stil_num_operands(user); i++)
        put(set, stil_operand(user, i), !stil_is_literal(stil_operand(user, i)));
}

static void live_through(stil_block *b, const void *from, void *to, void *user)
{
    id_set *live = memcpy(to, from, sizeof *live);
    stil_stmt *own = stil_block_parent(b), *loop = stil_parent(stil_parent(own));
    add_operands(live, b);
    add_operands(live, own);
    if (stil_stmt_kind_of(loop) == STIL_STMT_WHILE &&
        stil_last_child(stil_first_child(loop)) == own)
        add_operands(live, loop);
    for (stil_assign *a = stil_last_assign(b); a; a = stil_prev_assign(a)) {
        put(live, a, false);
        add_operands(live, a);
    }
    for (stil_assign *phi = stil_first_phi(b); phi; phi = stil_next_assign(phi))
        put(live, phi, false);
    for (size_t i = 0; b == stil_first_block(user) && i < stil_num_params(user); i++)
        put(live, stil_param(user, i), false);
}

static bool live_along(stil_block *pred, stil_block *succ, const void *fact, void *into, void *user)
{
    (void)user;
    id_set live = *(const id_set *)fact;
    for (stil_assign *phi = stil_first_phi(succ); phi; phi = stil_next_assign(phi))
        put(&live, stil_phi_operand(phi, pred), !stil_is_literal(stil_phi_operand(phi, pred)));
    return unite(&live, into);
}

static void check_var(stil_func *f, stil_property *facts, const stil_var *var)
{
    assert_int_equal(stil_num_uses(var), stil_use_count(var));
    for (size_t i = 0; i < stil_num_uses(var); i++)
        assert_ptr_equal(stil_operand(stil_use_at(var, i).user, stil_use_at(var, i).index), var);
    for (stil_block *b = stil_first_block(f); var && b; b = stil_following_block(b)) {
        const id_set *sets = stil_property_at(facts, b);
        assert_int_equal(stil_is_live_in(var, b), has(&sets[0], stil_id(var)));
        assert_int_equal(stil_is_live_out(var, b), has(&sets[1], stil_id(var)));
    }
}

static void check_liveness(stil_func *f)
{
    stil_property *facts =
        stil_solve(f, &(stil_flow){sizeof(id_set), true, .user = f, live_through, live_along});
    check_var(f, facts, stil_param(f, 0));
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
        for (stil_assign *a = stil_first_phi(b); a; a = stil_next_assign(a))
            check_var(f, facts, stil_result(a, 0));
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            check_var(f, facts, stil_result(a, 0));
    }
    stil_property_release(facts);
}

TEST(liveness_and_uses)
{
    each_random_main(0, check_liveness);
}

/* ---- Reaching writes, forward.  A local's own id stands for its initial value. ---- */

static void pass_write(id_set *reaching, const stil_assign *write)
{
    if (stil_rhs_kind_of(write) != STIL_RHS_SET_LOCAL)
        return;
    for (stil_block *b = stil_first_block(stil_func_of(write)); b; b = stil_following_block(b))
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            if (stil_target(a) == stil_target(write))
                put(reaching, a, a == write);
    put(reaching, stil_target(write), false);
}

static void reach_through(stil_block *b, const void *from, void *to, void *user)
{
    (void)user;
    memcpy(to, from, sizeof(id_set));
    for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
        pass_write(to, a);
}

static bool reach_along(stil_block *pred, stil_block *succ, const void *fact, void *into,
                        void *user)
{
    (void)user, (void)pred, (void)succ;
    return unite(fact, into);
}

static void check_read(const stil_assign *read, const id_set *reaching)
{
    stil_assign *writes[MAX_PARTS];
    size_t count = stil_reaching_writes(read, writes, LENGTH(writes)),
           expected = has(reaching, stil_id(stil_target(read)));
    for (stil_block *b = stil_first_block(stil_func_of(read)); b; b = stil_following_block(b))
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            expected += stil_target(a) == stil_target(read) && has(reaching, stil_id(a));
    assert_int_equal(count, expected);
    for (size_t i = 0; i < count; i++)
        assert_true(writes[i] ? stil_target(writes[i]) == stil_target(read) &&
                                    has(reaching, stil_id(writes[i]))
                              : has(reaching, stil_id(stil_target(read))));
}

static void check_reaching(stil_func *f)
{
    id_set initial = {{0}};
    for (stil_local *local = stil_first_local(f); local; local = stil_next_local(local))
        put(&initial, local, true);
    stil_property *facts = stil_solve(f, &(stil_flow){sizeof(id_set), .boundary = &initial,
                                                      .transfer = reach_through, reach_along});
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
        id_set reaching = *(const id_set *)stil_property_at(facts, b);
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a)) {
            if (stil_rhs_kind_of(a) == STIL_RHS_GET_LOCAL)
                check_read(a, &reaching);
            pass_write(&reaching, a);
        }
    }
    stil_property_release(facts);
}

TEST(reaching_writes)
{
    each_random_main(STIL_KEEP_LOCALS, check_reaching);
}

/* ---- Loops, against the tree ---- */

static void check_loops(stil_func *f)
{
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
        stil_stmt *expected = stil_loop_of(b);
        size_t depth = 0;
        for (stil_stmt *s = stil_block_parent(b); stil_is_reachable(b) && s; s = stil_parent(s)) {
            if (stil_stmt_kind_of(s) != STIL_STMT_WHILE)
                continue;
            assert_ptr_equal(s, expected);
            assert_true(stil_loop_holds(s, b) && !stil_loop_holds(s, stil_next_block(s)));
            expected = stil_outer_loop(s);
            depth++;
        }
        assert_null(expected);
        assert_int_equal(stil_loop_depth(b), depth);
    }
}

TEST(loops)
{
    each_random_main(0, check_loops);
}

TEST(effects_follow_the_call_graph)
{
    stil_module *m =
        read_base("global @g: i64\nimport func @out() writes\n"
                  "func @pure() { local $x: i64; $x = 1 }\n"
                  "func @reads() { %x = get @g; call @pure() }\n"
                  "func @above() { call @reads(); call @out() }\n"
                  "func @loops(%c: bool) { do { } while %c }\n"
                  "func @traps() { trap 300 }\n"
                  "func @ping() { call @pong() }\nfunc @pong() { call @ping(); call @reads() }\n"
                  "func @unknown(%f: func() -> ()) { call %f() }");
    static const struct {
        const char *name;
        stil_traits effects;
    } cases[] = {{"pure", STIL_PURE},
                 {"reads", STIL_READS},
                 {"above", STIL_READS | STIL_WRITES},
                 {"out", STIL_WRITES},
                 {"loops", STIL_MAY_TRAP},
                 {"traps", STIL_MAY_TRAP},
                 {"ping", STIL_READS | STIL_MAY_TRAP},
                 {"unknown", STIL_EFFECTS}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_int_equal(stil_effects_of(stil_find_func(m, cases[i].name)), cases[i].effects);
    stil_assign *call = stil_first_assign(stil_first_block(stil_find_func(m, "above")));
    assert_int_equal(stil_effects_of(call), STIL_READS);

    stil_set_trap(stil_first_block(stil_find_func(m, "pure")), 300);
    assert_int_equal(stil_effects_of(call), STIL_READS);
    stil_invalidate(stil_find_func(m, "pure"), STIL_CALL_EFFECTS);
    assert_int_equal(stil_effects_of(call), STIL_READS | STIL_MAY_TRAP);
    stil_module_release(m);
}

RUN_TESTS(CASE(liveness_and_uses), CASE(reaching_writes), CASE(loops),
          CASE(effects_follow_the_call_graph))
