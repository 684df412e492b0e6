/* What stil_trace_value says of values, after stock passes and a user's. */
#include <stdio.h>

#include "tests/support/programs.h"
#include "tests/support/random/tensors.h"
#include "tests/support/scripts/scripts.h"

static stil_view *watch(const stil_module *m)
{
    stil_view *view = stil_new_view("test");
    stil_view_add(view, m, "input");
    return view;
}

static void run_watched(stil_module *m, stil_view *view, const char *names)
{
    stil_registry *registry = stil_new_registry();
    assert_true(stil_register_stock(registry));
    const stil_pipeline_options watched = {.observe = stil_view_observe, .user = view};
    char *list = strdup(names), *rest = list;
    for (const char *name; (name = strsep(&rest, ","));) {
        const stil_pass *pass = stil_find_pass(registry, name);
        assert_true(pass ? stil_run_passes(m, &pass, 1, &watched) : stil_optimize(m, &watched));
    }
    free(list);
    stil_registry_release(registry);
}

/* ---- Whole answers ---- */

/* The ids are left out, but not the registers. */
static void describe(const stil_relative *relative, void *file)
{
    static const char signs[] = {[STIL_ITSELF] = '=',
                                 [STIL_ANCESTOR] = '<',
                                 [STIL_DESCENDANT] = '>',
                                 [STIL_SUCCESSOR] = '!'};
    const char *name = relative->name ? relative->name : "-", *home = strchr(name, '/');
    const size_t stem = strchr("%$", *name) ? strcspn(name, ".0123456789") : strlen(name);
    fprintf(file, "%c %s %.*s%s %s..%s\n", signs[relative->kinship], relative->func, (int)stem,
            name, home ? home : "", relative->made_by,
            relative->ended_by ? relative->ended_by : "");
}

static void assert_traces(const stil_node *value, const char *expected)
{
    char *text = NULL;
    FILE *file = open_memstream(&text, &(size_t){0});
    assert_true(stil_trace_value(value, describe, file));
    fclose(file);
    assert_string_equal(text, expected);
    free(text);
}

TEST(a_value_says_what_took_its_place)
{
    stil_module *m = read_base("func @f(%p: ptr, %x: i64) -> i64 {\n"
                               "  %first = mul_i64 %x, %x; %second = mul_i64 %x, %x\n"
                               "  %known = add_i64 2, 3; %unused = neg_i64 %x\n"
                               "  %sum = add_i64 %first, %second; %all = xor_i64 %sum, %known\n"
                               "  return %all\n}");
    stil_func *f = stil_find_func(m, "f");
    const stil_var *first = var_named(f, "first"), *second = var_named(f, "second"),
                   *known = var_named(f, "known"), *unused = var_named(f, "unused");
    stil_view *view = watch(m);
    run_watched(m, view, "sccp,gvn,dce");
    assert_traces(second, "= f %second input..gvn\n! f %first input..\n");
    assert_traces(first, "= f %first input..\n< f %second input..gvn\n");
    assert_traces(known, "= f %known input..sccp\n! f 5 sccp..\n");
    assert_traces(unused, "= f %unused input..dce\n");
    stil_view_release(view);
    stil_module_release(m);
}

TEST(a_value_is_followed_through_inlining_and_lowering_to_its_register)
{
    stil_module *m = read_with(NULL, "stil 1 tensor\n"
                                     "func @g(%v: tensor<f64, 2>) -> f64 {\n"
                                     "  %twice = add_tensor %v, %v; %size = dot %twice, %v\n"
                                     "  return %size\n}\n"
                                     "export func @f(%a: f64, %b: f64) -> f64 {\n"
                                     "  %pair: tensor<f64, 2> = cons %a, %b\n"
                                     "  %r = call @g(%pair); return %r\n}");
    const stil_var *size = var_named(stil_find_func(m, "g"), "size");
    stil_view *view = watch(m);
    run_watched(m, view, "inline,dce,lower");
    assert_traces(size, "= g %size input..dce\n> f %size inline..lower\n"
                        "> f % lower..\n> f % lower..\n> f %size lower..\n");
    assert_true(stil_list_machine_code(m, &(stil_object_options){.target = "x86_64"},
                                       stil_view_add_line, view));
    assert_traces(var_named(stil_find_func(m, "f"), "b"),
                  "= f %b lower..\n< g %v input..dce\n< f %b input..lower\n< f %pair input..lower\n"
                  "> f %b/xmm1 select..\n");
    stil_view_release(view);
    stil_module_release(m);
}

TEST(a_local_becomes_its_values_and_they_become_locals_again)
{
    stil_module *m = read_base("func @f(%n: i64) -> i64 {\n"
                               "  local $i: i64\n"
                               "  while { %now = get $i; %more = lt_i64 %now, %n } %more do {\n"
                               "    %next = add_i64 %now, 1; set $i, %next\n  }\n"
                               "  return %n\n}");
    stil_func *f = stil_find_func(m, "f");
    const stil_local *local = stil_first_local(f);
    stil_view *view = watch(m);
    run_watched(m, view, "enter-ssa");
    assert_traces(local, "= f $i input..enter-ssa\n! f %next input..\n! f %i enter-ssa..\n");
    const stil_var *phi = var_named(f, "i");
    assert_int_equal(stil_position(local).line, 3);
    assert_int_equal(stil_position(phi).line, 3);
    run_watched(m, view, "leave-ssa");
    assert_traces(phi, "= f %i enter-ssa..leave-ssa\n< f $i input..enter-ssa\n"
                       "< f %now input..enter-ssa\n! f $i leave-ssa..\n"
                       "! f %i leave-ssa..\n! f %i leave-ssa..\n");
    stil_view_release(view);
    stil_module_release(m);
}

/* Writes x * 3 as x + x + x. */
static bool expand_product(stil_func *f, void *user)
{
    (void)user;
    stil_var *old = var_named(f, "product"), *x = stil_param(f, 0);
    stil_assign *anchor = stil_def(old);
    stil_var *sum = x;
    for (int i = 0; i < 2; i++) {
        const stil_rhs rhs = {STIL_RHS_OP, op_named("%s_%s", "add", "i64"),
                              .operands = (stil_var *[]){sum, x}, .num_operands = 2};
        stil_assign *made = stil_new_assign(f, &rhs, NULL, 0);
        stil_insert_before(anchor, made);
        stil_set_name(sum = stil_result(made, 0), i ? "outer" : "inner");
    }
    stil_replace_var(old, sum);
    stil_erase(anchor);
    return true;
}

TEST(a_users_pass_is_followed_with_no_code_of_its_own)
{
    stil_module *m =
        read_base("func @f(%x: i64) -> i64 { %product = mul_i64 %x, 3; return %product }");
    stil_func *f = stil_find_func(m, "f");
    const stil_var *product = var_named(f, "product");
    stil_view *view = watch(m);
    const stil_pass pass = {.name = "mine", .run_func = expand_product}, *passes[] = {&pass};
    assert_true(stil_run_passes(
        m, passes, 1, &(stil_pipeline_options){.observe = stil_view_observe, .user = view}));
    assert_traces(product, "= f %product input..mine\n> f %inner mine..\n! f %outer mine..\n");
    assert_traces(stil_param(f, 0), "= f %x input..\n");
    stil_view_release(view);
    stil_module_release(m);
}

TEST(nothing_is_known_without_a_view_and_either_may_go_first)
{
    stil_module *m = read_base("func @f(%x: i64) -> i64 { %y = add_i64 %x, 0; return %y }");
    const stil_var *y = var_named(stil_find_func(m, "f"), "y");
    assert_false(stil_trace_value(y, describe, stderr));
    stil_view *view = watch(m), *other = watch(m);
    assert_false(stil_trace_value(NULL, describe, stderr));
    assert_false(stil_trace_value(m, describe, stderr));
    stil_view_release(view);
    run_watched(m, other, "rewrite");
    assert_traces(y, "= f %y input..rewrite\n! f %x input..\n");
    stil_view_release(other);
    assert_false(stil_trace_value(y, describe, stderr));

    view = watch(m);
    assert_false(stil_trace_value(y, describe, stderr));
    stil_module_release(m);
    FILE *nowhere = fopen("/dev/null", "w");
    assert_true(stil_print_html(nowhere, view));
    fclose(nowhere);
    stil_view_release(view);
}

/* ---- Random programs ---- */

typedef struct {
    uint32_t line;
    bool reaches_input, reaches_code, reaches_line;
} lineage;

static void note_ancestor(const stil_relative *relative, void *user)
{
    lineage *found = user;
    if (relative->kinship > STIL_ANCESTOR || strcmp(relative->made_by, "input") != 0)
        return;
    found->reaches_input = true;
    found->reaches_code |= !relative->name || *relative->name != '@';
    found->reaches_line |= relative->line == found->line;
}

/* Passes hand on positions by other means than origins, so one is a check on the other. */
static void assert_reaches_input(const stil_var *var, bool is_strict)
{
    lineage found = {.line = stil_position(var).line};
    assert_true(stil_trace_value(var, note_ancestor, &found));
    if (found.reaches_input &&
        (!is_strict || (found.reaches_code && (found.reaches_line || !found.line))))
        return;
    stil_dump(stil_module_of(var));
    stil_print(stderr, var, STIL_PRINT_IDS | STIL_PRINT_POSITIONS);
    stil_trace_value(var, describe, stderr);
    fail_msg("that var has no chain back to its line of the input");
}

/* Where arrays are stored, some vars serve a whole function, and come from no one value. */
static void assert_all_reach_input(const stil_module *m, bool is_strict)
{
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f)) {
        for (size_t i = 0; i < stil_num_params(f); i++)
            assert_reaches_input(stil_param(f, i), is_strict);
        for (stil_block *b = stil_first_block(f); b; b = stil_following_block(b))
            for (int list = 0; list < 2; list++)
                for (stil_assign *a = list ? stil_first_assign(b) : stil_first_phi(b); a;
                     a = stil_next_assign(a))
                    for (size_t i = 0; i < stil_num_results(a); i++)
                        assert_reaches_input(stil_result(a, i), is_strict);
    }
}

/* Reading the module back gives each var a line of its own.  Releases it. */
static void check_chains(stil_module *built, const char *passes, bool is_strict)
{
    char *text = stil_to_string(built, 0);
    stil_module *m = read_with(NULL, text);
    stil_view *view = watch(m);
    run_watched(m, view, passes);
    assert_all_reach_input(m, is_strict);
    stil_view_release(view);
    stil_module_release(m);
    stil_module_release(built);
    free(text);
}

TEST(every_var_of_a_random_program_has_a_chain_back_to_the_input)
{
    for (uint64_t seed = 0; seed < seeds_to_try(200); seed++) {
        random_program p;
        generate_program(&p, seed, seed % 3 == 0);
        check_chains(build_program(&p, seed % 2 ? STIL_KEEP_LOCALS : 0),
                     seed % 5 ? "-O" : "-O,leave-ssa,ssaify,-O", true);
    }
}

TEST(so_has_every_var_that_a_lowering_leaves)
{
    for (uint64_t seed = 0; seed < seeds_to_try(60); seed++) {
        const bool is_small = seed % 3;
        check_chains(random_tensors(seed, is_small ? small_tensors
                                                   : large_tensors[seed % LENGTH(large_tensors)]),
                     seed % 2 ? "-O,lower,-O" : "lower,-O", is_small);
    }
    FILE *nowhere = fopen("/dev/null", "w");
    for (uint64_t seed = 0; seed < seeds_to_try(30); seed++) {
        stil_module *m = new_script_module();
        write_scripts(m, seed, 1, 0, nowhere);
        check_chains(m, "-O,lower,-O", false);
    }
    fclose(nowhere);
}

RUN_TESTS(CASE(a_value_says_what_took_its_place),
          CASE(a_value_is_followed_through_inlining_and_lowering_to_its_register),
          CASE(a_local_becomes_its_values_and_they_become_locals_again),
          CASE(a_users_pass_is_followed_with_no_code_of_its_own),
          CASE(nothing_is_known_without_a_view_and_either_may_go_first),
          CASE(every_var_of_a_random_program_has_a_chain_back_to_the_input),
          CASE(so_has_every_var_that_a_lowering_leaves))
