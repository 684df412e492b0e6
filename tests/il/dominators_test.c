/* Dominators, against their definition: A dominates B if taking A away cuts B off. */
#include "tests/support/programs.h"

enum { MOST = 2000 };

/* Marks, by id, the blocks that control reaches without passing `removed`. */
static void reach_without(stil_func *f, const stil_block *removed, bool *reached)
{
    stil_block *stack[MOST] = {stil_first_block(f)};
    memset(reached, 0, MOST);
    for (size_t count = 1; count > 0;) {
        stil_block *b = stack[--count];
        if (b == removed || reached[stil_id(b)])
            continue;
        reached[stil_id(b)] = true;
        for (stil_block *s = stil_first_succ(b); s; s = stil_next_succ(b, s))
            stack[count++] = s;
    }
}

static void check_block(stil_func *f, const stil_block *a)
{
    bool reached[MOST];
    reach_without(f, a, reached);
    stil_block *child = stil_first_dominated(a);
    for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b)) {
        assert_true(stil_id(b) < MOST);
        assert_int_equal(stil_dominates(a, b), stil_is_reachable(b) && !reached[stil_id(b)]);
        if (stil_idom(b) == a) {
            assert_ptr_equal(child, b);
            child = stil_next_dominated(child);
        }
        const stil_block *common = b;
        while (common && !stil_dominates(common, a))
            common = stil_idom(common);
        assert_ptr_equal(stil_common_dominator(a, b), common);
    }
    assert_null(child);
}

TEST(random_functions)
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(300); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
        stil_func *f = stil_find_func(m, "main");
        for (stil_block *a = stil_first_block(f); a; a = stil_following_block(a))
            if (stil_is_reachable(a))
                check_block(f, a);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(random_functions))
