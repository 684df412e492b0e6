/* Random structured programs and random goto graphs, against a direct evaluation of each. */
#include "tests/support/programs.h"

/* SSA construction changes its method at 64 blocks and at 1,024 locals.  This brings those into the
 * middle of the program, or before it. */
static void generate_at_any_size(random_program *p, uint64_t seed, bool as_graphs)
{
    generate_program(p, seed, as_graphs);
    p->idle_ifs = seed % 3 ? 10 + roll(&seed, 14) : 0;
    p->idle_locals = roll(&seed, 50) == 0 ? 1016 + roll(&seed, 10) : 0;
}

static void check_programs(bool as_graphs, unsigned flags, uint64_t count)
{
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(count); seed++) {
        generate_at_any_size(&p, seed, as_graphs);
        stil_module *m = build_program(&p, flags | STIL_DEFAULT_UNWRITTEN);
        assert_behaves_as(m, &p, seed);
        for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
            assert_no_redundant_phi(f);
            assert_true(!(flags & STIL_KEEP_LOCALS) || count_phis(f) == 0);
        }
        if (seed % 4 == 0) {
            assert_round_trip(m);
            char *text = stil_to_string(m, 0);
            stil_module *again = read_with(NULL, text);
            assert_behaves_as(again, &p, seed);
            stil_module_release(again);
            free(text);
        }
        stil_module_release(m);
    }
}

TEST(structured_programs_in_ssa)
{
    check_programs(false, 0, 4000);
}

TEST(structured_programs_in_locals_form)
{
    check_programs(false, STIL_KEEP_LOCALS, 1000);
}

TEST(structured_programs_at_a_cursor)
{
    check_programs(false, BY_CURSOR, 1000);
}

TEST(goto_graphs_in_ssa)
{
    check_programs(true, 0, 4000);
}

TEST(goto_graphs_in_locals_form)
{
    check_programs(true, STIL_KEEP_LOCALS, 1000);
}

/* Goes through a block, given the set of locals that some write reaches at its start. */
static unsigned flow_through(const random_func *f, unsigned block, unsigned written, bool in_ssa,
                             bool *unwritten_read)
{
    for (uint16_t at = f->blocks[block]; at; at = f->parts[at].next) {
        const part *p = &f->parts[at];
        for (int i = 0; i < num_reads(p); i++)
            *unwritten_read |= !(written >> local_read(p, i) & 1);
        *unwritten_read |= jumps_back(p, block) && !(written >> p->to & 1);
        /* In SSA, a copy is no more than what it copies. */
        bool copies_nothing = in_ssa && p->kind == DO_COPY && p->n != 0 && !(written >> p->a & 1);
        if (writes_local(p))
            written = (written & ~(1U << p->to)) | (unsigned)!copies_nothing << p->to;
    }
    return written;
}

/* By plain iteration over the graph. */
static bool reads_unwritten(const random_func *f, bool in_ssa)
{
    unsigned written[MAX_BLOCKS] = {1 << NUM_LOCALS |
                                    ((1 << NUM_PARAMS) - 1)}; /* 0 until a block is reached */
    bool found = false;
    for (unsigned round = 0; round <= MAX_BLOCKS * 2; round++) {
        found = false;
        for (unsigned b = 0; b < f->num_blocks; b++) {
            unsigned after = written[b] ? flow_through(f, b, written[b], in_ssa, &found) : 0;
            for (int i = 0; i < num_targets(block_end(f, b)); i++)
                written[block_end(f, b)->arms[i]] |= after;
        }
    }
    return found;
}

TEST(a_read_is_reported_exactly_when_no_write_reaches_it)
{
    static random_program p;
    unsigned outcomes[2] = {0};
    for (uint64_t seed = 0; seed < seeds_to_try(2000); seed++) {
        generate_at_any_size(&p, seed, true);
        stil_module *m = build_program(&p, seed % 2 ? STIL_KEEP_LOCALS : 0);
        stil_func *f = stil_find_func(m, "leaf");
        for (unsigned i = 0; i < NUM_FUNCS; i++, f = stil_next_func(f)) {
            bool expected = reads_unwritten(&p.funcs[i], seed % 2 == 0);
            if (stil_verify(f) == expected)
                fail_msg("seed %u, function %u: expected %s", (unsigned)seed, i,
                         expected ? "an error" : "none");
            if (!expected)
                assert_no_redundant_phi(f);
            outcomes[expected]++;
        }
        if (stil_ok(m))
            assert_behaves_as(m, &p, seed);
        stil_module_release(m);
    }
    assert_true(outcomes[false] > 100 && outcomes[true] > 100);
}

RUN_TESTS(CASE(structured_programs_in_ssa), CASE(structured_programs_in_locals_form),
          CASE(structured_programs_at_a_cursor), CASE(goto_graphs_in_ssa),
          CASE(goto_graphs_in_locals_form),
          CASE(a_read_is_reported_exactly_when_no_write_reaches_it))
