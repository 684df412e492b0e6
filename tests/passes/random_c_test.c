/* Random C expressions and prelude functions, read into `base` and run, beside gcc.
 *
 * The generator takes no care to avoid undefined behaviour.  The reader's checking mode drops the
 * arguments that meet any, and gcc's sanitizer confirms that none is left.
 */
#include <inttypes.h>

#include <stil/base.h>

#include "passes/lower/lower.h"
#include "tests/support/compiled.h"
#include "tests/support/random/c_text.h"

enum { BATCH = 250, TRIALS = 8, NUM_OPERANDS = 5 };

static const stil_field operands[NUM_OPERANDS] = {{STIL_TYPE_I32, "a"},
                                                  {STIL_TYPE_I64, "b"},
                                                  {STIL_TYPE_F64, "x"},
                                                  {STIL_TYPE_F32, "y"},
                                                  {STIL_TYPE_BOOL, "p"}};
static const char *const c_types[] = {"", "bool", "int32_t", "int64_t", "float", "double"};

typedef struct {
    stil_il il;
    const stil_op_desc *list[400 + BATCH];
    stil_op_desc ops[BATCH];
    stil_field results[BATCH];
    stil_clause clauses[BATCH][2];
    char names[BATCH][16], *texts[BATCH], *prelude;
} batch;

static void make_il(batch *t, uint64_t *seed)
{
    const size_t num_stock = base_il()->num_ops;
    t->prelude = random_prelude(seed);
    memcpy(t->list, base_il()->ops, num_stock * sizeof *t->list);
    for (int i = 0; i < BATCH; i++) {
        snprintf(t->names[i], sizeof t->names[i], "op%d", i);
        t->results[i].kind = STIL_TYPE_BOOL + (roll(seed, 10) ? 1 + roll(seed, 4) : 0);
        t->clauses[i][0] =
            (stil_clause){STIL_CLAUSE_C, .text = t->texts[i] = random_expression(seed)};
        t->ops[i] =
            (stil_op_desc){t->names[i],  "", "random",       STIL_PURE, 1,
                           NUM_OPERANDS, 0,  &t->results[i], operands,  .clauses = t->clauses[i]};
        t->list[num_stock + (size_t)i] = &t->ops[i];
    }
    t->il = (stil_il){STIL_IL_VERSION,
                      "random",
                      t->list,
                      num_stock + BATCH,
                      .preludes = (const char *const *)&t->prelude,
                      1,
                      .parent = base_il()};
}

static stil_module *make_module(const batch *t)
{
    stil_module *m = stil_new_module(&t->il, NULL);
    const stil_type *types[NUM_OPERANDS + 1];
    stil_var *params[NUM_OPERANDS];
    for (int i = 0; i < BATCH; i++) {
        for (int k = 0; k <= NUM_OPERANDS; k++)
            types[k] = stil_scalar_type(k < NUM_OPERANDS ? operands[k].kind : t->results[i].kind);
        stil_func *f = stil_new_func(
            m, t->names[i], stil_func_type(m, types, NUM_OPERANDS, types + NUM_OPERANDS, 1));
        stil_builder *b = stil_build(f, 0);
        for (size_t k = 0; k < NUM_OPERANDS; k++)
            params[k] = stil_param(f, k);
        stil_return(
            b,
            stil_result(stil_emit(b, (int)base_il()->num_ops + i, NULL, params, NUM_OPERANDS), 0));
        stil_finish(b);
    }
    return m;
}

static int64_t random_integer(uint64_t *seed)
{
    const uint64_t bits = (uint64_t)roll(seed, UINT32_MAX) << 32 | roll(seed, UINT32_MAX);
    return (int64_t)bits >> (roll(seed, 3) ? 56 + roll(seed, 7) : roll(seed, 64));
}

static const char checker[] =
    "static int failures;\n"
    "#define CHECK(T, number, A, B, X, Y, P, BITS) do { T found = op##number(A, B, X, Y, P), "
    "wanted; \\\n"
    "    memcpy(&wanted, &(uint64_t){BITS}, sizeof wanted); \\\n"
    "    if (memcmp(&found, &wanted, sizeof found) && (found == found || wanted == wanted)) \\\n"
    "        failures += fprintf(stderr, \"line %d: op%d gives %La, not %La\\n\", __LINE__, "
    "number, \\\n"
    "                            (long double)found, (long double)wanted) > 0; } while (0)\n"
    "int main(void)\n{\n";

/* Returns how many of the operators have been compared on some arguments. */
static size_t write_checks(FILE *file, const batch *t, stil_module *const *forms, uint64_t *seed)
{
    stil_program *programs[2];
    stil_context *contexts[2];
    for (int k = 0; k < 2; k++) {
        assert_verifies(forms[k]);
        contexts[k] = stil_new_context(programs[k] = stil_new_program(forms[k]), NULL);
    }
    size_t compared = 0;
    for (int i = 0; i < BATCH; i++) {
        int kept = 0;
        for (int trial = 0; trial < 10 * TRIALS && kept < TRIALS; trial++) {
            const stil_value args[] = {{.i32 = (int32_t)random_integer(seed)},
                                       {.i64 = random_integer(seed)},
                                       {.f64 = (double)random_integer(seed) / 8},
                                       {.f32 = (float)random_integer(seed) / 3},
                                       {.boolean = roll(seed, 2)}};
            stil_value result = {0};
            if (stil_run(contexts[0], stil_find_func(forms[0], t->names[i]), args, NUM_OPERANDS,
                         &result))
                continue;
            assert_int_equal(stil_run(contexts[1], stil_find_func(forms[1], t->names[i]), args,
                                      NUM_OPERANDS, &result),
                             STIL_RETURNED);
            fprintf(file,
                    "    CHECK(%s, %d, %" PRId32 ", (int64_t)%" PRIu64 "u, %a, %af, %d, %" PRIu64
                    "u);\n",
                    c_types[t->results[i].kind], i, args[0].i32, args[1].address, args[2].f64,
                    (double)args[3].f32, args[4].boolean, result.address);
            kept++;
        }
        compared += kept > 0;
    }
    for (int k = 0; k < 2; k++) {
        stil_context_release(contexts[k]);
        stil_program_release(programs[k]);
    }
    return compared;
}

static size_t try_batch(uint64_t seed)
{
    batch *t = calloc(1, sizeof *t);
    make_il(t, &seed);
    stil_module *m = make_module(t);
    stil_module *const forms[] = {
        translate_for(m, base_il(), NULL, (translation_goal){.checks_meanings = true}), m};
    stil_lower(m);
    if (roll(&seed, 2)) {
        for (int i = 0; i < BATCH; i++)
            stil_set_linkage(stil_find_func(m, t->names[i]), STIL_EXPORTED);
        stil_optimize(m, NULL);
    }
    FILE *file = open_scratch("random.c", "w");
    fprintf(
        file,
        "#include <float.h>\n#include <limits.h>\n#include <math.h>\n#include <stdbool.h>\n"
        "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n%s\n",
        t->prelude);
    for (int i = 0; i < BATCH; i++)
        fprintf(file,
                "static %s op%d(int32_t a, int64_t b, double x, float y, bool p) { return %s; }\n",
                c_types[t->results[i].kind], i, t->texts[i]);
    fputs(checker, file);
    const size_t compared = write_checks(file, t, forms, &seed);
    fputs("    return failures > 0;\n}\n", file);
    fclose(file);
    /* Without -frounding-math, gcc 12 takes 0.0 - (double)n for -(double)n. */
    assert_runs(
        "gcc -w -fno-builtin -frounding-math -ffp-contract=off "
        "-fsanitize=undefined,float-cast-overflow "
        "-fno-sanitize=shift-base -fno-sanitize-recover random.c -lm -o random && ./random");
    stil_module_release(forms[0]);
    stil_module_release(m);
    for (int i = 0; i < BATCH; i++)
        free(t->texts[i]);
    free(t->prelude);
    free(t);
    return compared;
}

TEST(random_c_gives_the_results_of_gcc)
{
    size_t compared = 0;
    const uint64_t batches = seeds_to_try(1);
    for (uint64_t seed = 1; seed <= batches; seed++)
        compared += try_batch(seed);
    print_message("# %zu expressions were compared\n", compared);
    assert_true(compared > batches * BATCH * 3 / 4);
}

RUN_TESTS(CASE(random_c_gives_the_results_of_gcc))
