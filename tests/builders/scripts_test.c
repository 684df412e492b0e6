/* scripts_test.c - random programs with every construct of language.h, against Node. */
#include "tests/support/scripts/scripts.h"

#include "tests/support/compiled.h"

enum { PER_MODULE = 50 };

static const int64_t args[][3] = {{0}, {1}, {6}};

static stil_trap_code log_to(stil_context *context, void *file, const stil_value *values,
                             stil_value *results)
{
    (void)context;
    (void)results;
    fprintf(file, "%lld ", (long long)values[0].i64);
    return STIL_NO_TRAP;
}

static void ask_node(FILE *js, uint64_t first)
{
    fputs("let out = '';\nfunction log(x) { out += `${x} `; }\nfor (const f of [", js);
    for (uint64_t seed = first; seed < first + PER_MODULE; seed++)
        fprintf(js, "script_%llu,", (unsigned long long)seed);
    fputs("]) for (const x of [0, 1, 6]) {\n"
          "  try { const result = f(x); out += `${f.name} gives ${result}\\n`; }\n"
          "  catch (e) { if (typeof e !== 'number') throw e; out += `${f.name} uncaught\\n`; }\n"
          "}\nprocess.stdout.write(out);\n",
          js);
    fclose(js);
    assert_runs("node scripts.js >from_node");
}

static void assert_prints_as_node(stil_module *m)
{
    assert_verifies(m);
    FILE *file = open_scratch("from_stil", "w");
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_supply_func(context, "emit", log_to, file);
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        for (size_t i = 0; stil_linkage_of(f) == STIL_EXPORTED && i < LENGTH(args); i++) {
            stil_value values[3] = {{args[i][0]}}, result;
            if (stil_run(context, f, values, 3, &result) == STIL_TRAPPED)
                fprintf(file, "%s %s\n", stil_name(f),
                        stil_trap_name(stil_last_trap(context)->code));
            else
                fprintf(file, "%s gives %lld\n", stil_name(f), (long long)result.i64);
        }
    }
    fclose(file);
    stil_context_release(context);
    stil_program_release(program);
    assert_runs("diff from_node from_stil");
}

TEST(stil_prints_what_node_does)
{
    for (uint64_t round = 0; round < seeds_to_try(4); round++) {
        FILE *js = open_scratch("scripts.js", "w");
        stil_module *m = new_script_module();
        write_scripts(m, round * PER_MODULE, PER_MODULE, round % 4 == 3 ? STIL_KEEP_LOCALS : 0, js);
        ask_node(js, round * PER_MODULE);
        assert_prints_as_node(m);
        assert_round_trip(m);
        if (round % 2)
            assert_compiles_alike(m, args, LENGTH(args), round % 4 == 1 ? LLVM_14 : GCC_UBSAN);
        run_pass(m, "cells");
        assert_prints_as_node(m);
        stil_optimize(m, &(stil_pipeline_options){.verify_each = true});
        assert_prints_as_node(m);
        assert_compiles_alike(m, args, LENGTH(args), GCC_UBSAN);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(stil_prints_what_node_does))
