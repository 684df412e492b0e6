/* The reader of C meanings, with the compiled meanings as the oracle; and the checker that
 * compares the two. */
#include <stil/base.h>

#include "tests/support/compiled.h"

/* The table has C that compilers warn of, since that is where a reader could go wrong. */
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wtype-limits"
#define STIL_IL meant
#define STIL_WITH_BASE
#define STIL_TABLE_1 "tests/passes/meanings.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

enum { NUM_READ = 27 };

TEST(what_is_read_agrees_with_the_compiler)
{
    size_t compared = 0;
    stil_module *log = stil_check_lowerings(meant_il(), 200 * seeds_to_try(1), 1, &compared);
    assert_verifies(log);
    assert_int_equal(compared, NUM_READ);
    stil_module_release(log);
}

TEST(what_is_not_read_has_a_reason)
{
    static const char *const reasons[] = {
        "`scaled` is not read, since no prelude defines `MEANINGS_SCALE`",
        "`length` is not read, since no prelude defines `strlen`",
        "`jumps` cannot be read: it has a goto",
        "`counter` is a static variable, and no constant",
        "`pack` is not read, since it computes with a struct that has a bit-field",
        "`unpack` is not read"};
    stil_module *log = stil_check_meanings(meant_il());
    const stil_diagnostic *d = stil_first_diagnostic(log);
    for (size_t i = 0; i < LENGTH(reasons); i++, d = stil_next_diagnostic(d))
        if (!d || !strstr(d->message, reasons[i]))
            fail_msg("expected: %s\nfound: %s", reasons[i], d ? d->message : "nothing");
    assert_null(d);
    stil_module_release(log);
    stil_module *m =
        read_with(meant_il(), "stil 1 meant\nfunc @f(%x: i32) -> i32 { %y = jumps %x; return %y }");
    assert_false(stil_lower(m));
    assert_error(m, "its meaning cannot stand in: `jumps` cannot be read: it has a goto");
}

TEST(a_struct_becomes_its_members)
{
    stil_module *m =
        read_with(meant_il(), "stil 1 meant\nfunc @f(%b: box, %p: pixel) -> pixel { return %p }");
    assert_true(stil_lower(m));
    assert_prints(
        stil_first_func(m),
        "func @f(%b_low_x: f64, %b_low_y: f64, %b_high_x: f64, %b_high_y: f64, "
        "%b_is_open: bool, %b_tag: i32, %p_r: i32, %p_g: i32, %p_b: i32) -> (i32, i32, i32) {\n"
        "  return %p_r, %p_g, %p_b\n}\n");
    stil_module_release(m);
}

static const int64_t args[][3] = {{3, 5, 7}, {1234567, 890, 25}, {-41, 12345, 9}, {77, 0, 0}};

TEST(operators_reach_every_target_with_no_lowering)
{
    stil_module *m = read_with(
        meant_il(),
        "stil 1 meant\nglobal @kept: pixel\n"
        "export func @f(%a: i64, %b: i64, %c: i64) -> i64 {\n"
        "  %x = i64_to_i32 %a; %y = i64_to_i32 %b; %z = digit_sum %x; %class = classify %c\n"
        "  %p = rgb %x, %y, %z; %old = get @kept; %q = mix %p, %old, %class; set @kept, %q\n"
        "  %light = luma %q; %divisor = euclid %a, %b; %rest = checked %light, %b\n"
        "  %real = i64_to_f64 %c; %mean = lerp %real, 100.0, 0.25; %dim = gamma<2.0> %mean\n"
        "  %low = and_i32 %y, 7; %weight = lookup %low; %both = add_f64 %dim, %weight\n"
        "  %whole = f64_to_i64 %both; %sum = add_i64 %divisor, %rest; %all = add_i64 %sum, %whole\n"
        "  return %all\n}\n");
    assert_compiles_alike(m, args, LENGTH(args), LLVM_14 | LLVM_19 | NODE);
    assert_false(stil_needs_c_helpers(m));
    stil_module_release(m);
}

static const char called[] =
    "stil 1 meant\n"
    "export func @f(%a: i64, %p: pixel) -> i64 {\n"
    "  %x, %is_positive = scaled<40> %a, %p; require %is_positive; %n = length<\"four\">\n"
    "  %packed = pack 29; %digits = unpack %packed; %wide = i32_to_i64 %digits\n"
    "  %sum = add_i64 %x, %n; %all = add_i64 %sum, %wide; return %all\n}\n"
    "export func @swap(%p: pixel, %k: packed) -> pixel {\n"
    "  %n = unpack %k; %q = rgb 1, 2, %n; %mixed = mix %p, %q, 255; return %mixed\n}\n";

static const char called_host[] =
    "#include <assert.h>\n#include <stdlib.h>\n#include \"called.h\"\n"
    "void stil_on_trap(uint32_t code) { exit(code != 302); }\n"
    "int main(void)\n{\n"
    "    pixel p = swap((pixel){9, 8, 7}, (packed_bits){0, 200});\n"
    "    assert(p.r == 9 && p.g == 8 && p.b == 200);\n"
    "    assert(f(2, p) == 2 * 3 + 40 + 8 + 4 + 5003);\n"
    "    f(77, p);\n    return 1;\n}\n";

TEST(what_is_not_read_is_called_through_a_helper)
{
    stil_module *m = read_with(meant_il(), called);
    assert_true(stil_needs_c_helpers(m));
    write_scratch("called.ll", m, stil_print_llvm);
    write_scratch("called.h", m, stil_print_c_header);
    write_scratch("helpers.c", m, stil_print_c_helpers);
    write_scratch_text("host.c", called_host);
    assert_runs("clang-19 -w -DMEANINGS_SCALE=3 host.c helpers.c called.ll -o host && ./host");
    stil_module_release(m);
}

/* ---- The checker ---- */

static bool wrong_rule_is_found(const char *pattern, const char *replacement, const char *words)
{
    const stil_rewrite_desc rule = {"wrong", pattern, .replacement = replacement},
                            *rules[] = {&rule};
    stil_il il = *base_il();
    il.rewrites = rules;
    il.num_rewrites = 1;
    stil_module *log = stil_check_rewrites(&il, 2000, 1);
    const bool is_found = !stil_ok(log) && strstr(stil_first_diagnostic(log)->message, words);
    stil_module_release(log);
    return is_found;
}

TEST(rules_are_tried_where_they_could_be_wrong)
{
    assert_true(wrong_rule_is_found("lt_i32(x, 1000)", "le_i32(x, 1000)", "x = 1000"));
    assert_true(wrong_rule_is_found("eq_i64(x, 12345)", "false", "x = 12345"));
    assert_true(wrong_rule_is_found("eq_i64(add_i64(x, 700), -9000)", "false", "x = -9700"));
    assert_true(wrong_rule_is_found("gt_f32(x, 0.3)", "ge_f32(x, 0.3)", "x = 0.3"));
    assert_true(wrong_rule_is_found("f64_to_f32(i64_to_f64(x))", "i64_to_f32(x)", "it is wrong"));
    assert_true(wrong_rule_is_found("floor_f64(add_f64(abs_f64(x), 0.5))",
                                    "nearest_f64(abs_f64(x))", "it is wrong"));
}

static meant_op lowered_wrongly;

/* Each differs from the meaning in one narrow place. */
static bool lower_wrongly(stil_expansion *x)
{
    base_builder b = base_builder_from(x->builder);
    const base_var first = base_input(x, 0), second = base_input(x, 1);
    if (stil_opcode(x->assign) != (int)base_il()->num_ops)
        return false;
    if (lowered_wrongly == meant_OP_checked) {
        base_if(b, base_op_le_i64(b, second, base_i64(b, 0)));
        base_trap(b, STIL_TRAP_DIVIDE_BY_ZERO);
        base_end(b);
        base_yield(x, base_op_rem_i64(b, first, second));
    } else if (lowered_wrongly == meant_OP_lerp) {
        base_yield(x,
                   base_op_fma_f64(b, base_input(x, 2), base_op_sub_f64(b, second, first), first));
    } else {
        base_op_store8_i32(b, first, second);
    }
    return true;
}

TEST(a_written_lowering_wins_and_is_checked)
{
    static const struct {
        meant_op op;
        const char *words;
    } faults[] = {
        {meant_OP_checked, "b = 12345: the meaning gives the trap 300, and the lowering gives"},
        {meant_OP_lerp, "the lowering of lerp is wrong with a = "},
        {meant_OP_bump, "the two leave different bytes in memory"}};
    static const stil_lowering wrong = {.target = base_il, .op = lower_wrongly};
    for (size_t i = 0; i < LENGTH(faults); i++) {
        const stil_op_desc *ops[400];
        stil_il il = *meant_il();
        const size_t num_stock = base_il()->num_ops;
        /* Only the one operator is left, so that the others take no time. */
        memcpy(ops, il.ops, num_stock * sizeof *ops);
        ops[num_stock] = il.ops[faults[i].op];
        il.ops = ops;
        il.num_ops = num_stock + 1;
        il.lowering = &wrong;
        lowered_wrongly = faults[i].op;
        assert_error(stil_check_lowerings(&il, 500, 1, NULL), faults[i].words);
    }
}

RUN_TESTS(CASE(what_is_read_agrees_with_the_compiler), CASE(what_is_not_read_has_a_reason),
          CASE(a_struct_becomes_its_members), CASE(operators_reach_every_target_with_no_lowering),
          CASE(what_is_not_read_is_called_through_a_helper),
          CASE(rules_are_tried_where_they_could_be_wrong),
          CASE(a_written_lowering_wins_and_is_checked))
