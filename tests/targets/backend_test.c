/* The parts for a user's own back end, and the views that are text. */
#include "tests/support/programs.h"

TEST(names)
{
    static const char *const cases[][2] = {{"x", "x"},
                                           {"x", "x2"},
                                           {"x2", "x2_2"},
                                           {"level", "level"},
                                           {"level", "level_2"},
                                           {"level_3", "level_3"},
                                           {"level", "level_4"},
                                           {"float", "float_2"},
                                           {"gl_Position", "vgl_Position"},
                                           {"size_t", "size_t_2"},
                                           {"__a__b.c", "a_b_c"},
                                           {"3d", "v3d"},
                                           {"θ'", "u03b8"},
                                           {"", "t"},
                                           {NULL, "t2"},
                                           {"\xff*/", "t3"}};
    stil_namer *outer = stil_new_namer(NULL, "float in  gl_*\n*_t");
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(stil_fresh_name(outer, cases[i][0]), cases[i][1]);

    stil_module *m = read_base("func @in(%level: i64) {}");
    stil_func *f = stil_first_func(m);
    assert_string_equal(stil_name_for(outer, f), "in_2");
    for (int round = 0; round < 2; round++) {
        stil_namer *inner = stil_new_namer(outer, NULL);
        assert_string_equal(stil_name_for(inner, f), "in_2");
        assert_string_equal(stil_name_for(inner, stil_param(f, 0)), "level_5");
        assert_string_equal(stil_name_for(inner, stil_param(f, 0)), "level_5");
        stil_namer_release(inner);
    }
    assert_null(stil_fresh_name(NULL, "x"));
    stil_namer_release(outer);
    stil_module_release(m);
}

TEST(what_may_nest)
{
    stil_module *m =
        read_base("global @g: i64\nfunc @f(%x: i64) -> i64 { local $a: i64\nlocal $b: i64\n"
                  "%once = neg_i64 %x; %twice = not_i64 %once; %traps = div_i64 %twice, %twice\n"
                  "%stale = get $a; %carrier = neg_i64 %stale; %fresh = get $b; %global = get @g; "
                  "set $a, %traps\n"
                  "%sum = add_i64 %carrier, %fresh; set @g, %sum; %far = neg_i64 %global\n"
                  "%test = lt_i64 %x, 0; if %test { return %far }; return 0 }");
    static const struct {
        const char *name;
        bool nests;
    } vars[] = {{"once", true},    {"twice", false},  {"traps", false},
                {"stale", false},  {"carrier", true}, {"fresh", true},
                {"global", false}, {"far", false},    {"test", true}};
    for (size_t i = 0; i < LENGTH(vars); i++)
        if (stil_may_nest(var_named(stil_first_func(m), vars[i].name)) != vars[i].nests)
            fail_msg("%s", vars[i].name);
    assert_false(stil_may_nest(stil_param(stil_first_func(m), 0)) || stil_may_nest(NULL));
    stil_module_release(m);
}

static size_t count_gotos(stil_module *m)
{
    char *text = NULL;
    size_t length = 0, count = 0;
    FILE *file = open_memstream(&text, &length);
    assert_true(stil_print_c(file, m, 0));
    fclose(file);
    for (const char *at = text; (at = strstr(at, "goto ")); at++)
        count++;
    free(text);
    return count;
}

TEST(after_single_exits_c_needs_no_goto)
{
    static random_program p;
    size_t before = 0;
    for (uint64_t seed = 0; seed < seeds_to_try(600); seed++) {
        generate_program(&p, seed, seed % 2);
        stil_module *m =
            build_program(&p, STIL_DEFAULT_UNWRITTEN | (seed % 3 ? 0 : STIL_KEEP_LOCALS));
        before += count_gotos(m);
        run_pass(m, "single-exits");
        assert_int_equal(count_gotos(m), 0);
        char *once = stil_to_string(m, 0);
        run_pass(m, "single-exits");
        assert_prints(m, once);
        free(once);
        stil_module_release(m);
    }
    assert_true(before > 100);
}

TEST(single_exits_stays_linear)
{
    enum { DEPTH = 2000 };
    stil_module *m = stil_new_module(base_il(), NULL);
    base_func f = base_func_from(new_int_func(m, "f", 1));
    base_builder b = base_build(f, 0);
    static base_stmt scopes[DEPTH];
    for (int i = 0; i < DEPTH; i++)
        scopes[i] = base_scope(b);
    for (int i = 0; i < DEPTH; i++) {
        base_if(b, base_op_eq_i64(b, base_param(f, 0), base_i64(b, i)));
        base_break(b, scopes[i]);
        base_end(b);
    }
    for (int i = DEPTH; i-- > 0;) {
        base_return(b, base_i64(b, i + 1));
        base_end(b);
    }
    base_return(b, base_i64(b, 0));
    base_finish(b);
    run_pass(m, "single-exits");
    assert_int_equal(run_ints(f.raw, ARGS(700)), 700);
    char *text = stil_to_string(m, 0);
    assert_in_range(strlen(text), 0, 2000 * DEPTH);
    free(text);
    stil_module_release(m);
}

static const char *comment_on(const stil_node *node, void *user)
{
    stil_node_kind kind = stil_node_kind_of(node);
    return kind == STIL_NODE_ASSIGN ? user : kind == STIL_NODE_STMT ? "a statement" : NULL;
}

TEST(comments_beside_the_code)
{
    stil_module *m =
        read_base("func @f(%x: i64) -> i64 { %c = lt_i64 %x, 0; if %c { return 0 }; return %x }");
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    stil_print_with(file, m,
                    &(stil_print_options){STIL_PRINT_USES | STIL_PRINT_EDGES | STIL_PRINT_TYPES,
                                          comment_on, .user = "two\nlines"});
    fclose(file);
    assert_string_equal(text,
                        "stil 1 base\n\n"
                        "func @f(%x: i64) -> i64 {  # uses: 2\n"
                        "  ^entry:  # preds: none; succs: ^then ^else\n"
                        "  %c: bool = lt_i64 %x, 0  # operands: i64, i64; uses: 1; two lines\n"
                        "  if %c {  # operands: bool; a statement\n"
                        "    ^then:  # preds: ^entry; succs: none\n"
                        "    return 0  # operands: i64\n"
                        "  } else {\n"
                        "    ^else:  # preds: ^entry; succs: ^join\n"
                        "  }\n"
                        "  ^join:  # preds: ^else; succs: none\n"
                        "  return %x  # operands: i64\n"
                        "}\n");
    stil_module *again = read_with(NULL, text);
    assert_int_equal(run_ints(stil_first_func(again), ARGS(4)), 4);
    free(text);
    stil_module_release(again);
    stil_module_release(m);
}

TEST(colors_are_all_that_the_flag_adds)
{
    static random_program p;
    generate_program(&p, 4, false);
    stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
    char *colored = stil_to_string(m, STIL_PRINT_COLOR), *to = colored;
    assert_non_null(strstr(colored, "\033[1;35mreturn\033[0m \033[36m%"));
    for (const char *at = colored; *at; at++)
        if (*at == '\033')
            at = strchr(at, 'm');
        else
            *to++ = *at;
    *to = '\0';
    assert_prints(m, colored);
    free(colored);
    stil_module_release(m);
}

TEST(a_fault_is_shown_in_its_il)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    base_func f = base_func_from(new_int_func(m, "f", 1));
    base_builder b = base_build(f, 0);
    base_var x = base_param(f, 0);
    for (int i = 0; i < 4; i++)
        x = base_op_not_i64(b, x);
    base_if(b, base_bool(b, true));
    x = base_op_neg_i64(b, x);
    base_end(b);
    base_return(b, x);
    base_finish(b);
    assert_false(stil_verify(m));
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    stil_print_diagnostics(file, m, 0);
    fclose(file);
    assert_string_equal(
        text, "error: in @f: a var of type i64 is used where its definition does not dominate\n"
              "    | func @f(%0: i64) -> i64 {\n"
              "    | ...\n"
              "    |   if true {\n"
              "    |     %5: i64 = neg_i64 %4\n"
              "    |   }\n"
              "  > |   return %5\n"
              "    | }\n");
    free(text);
    stil_module_release(m);
}

RUN_TESTS(CASE(names), CASE(what_may_nest), CASE(after_single_exits_c_needs_no_goto),
          CASE(single_exits_stays_linear), CASE(comments_beside_the_code),
          CASE(colors_are_all_that_the_flag_adds), CASE(a_fault_is_shown_in_its_il))
