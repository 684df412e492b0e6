/* The operators of `base`, against wider arithmetic. */
#include <stil/base.h>

#include "tests/support/support.h"

__extension__ typedef __int128 wide;

/* ---- Integers, in 128 bits ---- */

static const int64_t edges[] = {0,          1,
                                -1,         2,
                                -2,         7,
                                31,         32,
                                33,         63,
                                64,         -64,
                                0x80,       0x8000,
                                46341,      INT32_MAX,
                                INT32_MIN,  UINT32_MAX,
                                3037000500, INT64_MAX,
                                INT64_MIN,  INT64_MIN + 1};

typedef struct {
    int bits;
    const char *type;
    stil_value args[2];
} trial;

static wide wrap(wide x, int bits)
{
    return bits == 32 ? (int32_t)(uint32_t)x : (int64_t)(uint64_t)x;
}

static answer expect(const trial *t, const char *name, wide exact)
{
    answer got = apply_op(op_named("%s_%s", name, t->type), t->args);
    if (got.trap || wrap(got.results[0].i64, t->bits) != wrap(exact, t->bits))
        fail_msg("%s_%s %lld, %lld", name, t->type, (long long)t->args[0].i64,
                 (long long)t->args[1].i64);
    return got;
}

static void expect_flag(const trial *t, const char *name, wide exact, bool overflows)
{
    assert_int_equal(expect(t, name, exact).results[1].boolean, overflows);
}

static void check_bit_counts(const trial *t, wide ua)
{
    int leading = 0, trailing = 0, ones = 0;
    for (int i = 0; i < t->bits; i++) {
        ones += (int)(ua >> i & 1);
        leading += ua >> i == 0;
        trailing += ua % ((wide)2 << i) == 0;
    }
    expect(t, "clz", leading);
    expect(t, "ctz", trailing);
    expect(t, "popcnt", ones);
}

static void check_integers(const trial *t)
{
    wide modulus = (wide)1 << t->bits, most = modulus / 2 - 1, least = -most - 1;
    wide a = wrap(t->args[0].i64, t->bits), b = wrap(t->args[1].i64, t->bits);
    wide ua = a & (modulus - 1), ub = b & (modulus - 1), scale = (wide)1 << (ub % t->bits);
    expect(t, "add", a + b), expect(t, "sub", a - b), expect(t, "mul", a * b), expect(t, "neg", -a);
    expect(t, "and", a & b), expect(t, "or", a | b), expect(t, "xor", a ^ b), expect(t, "not", ~a);
    expect(t, "min", a < b ? a : b), expect(t, "max", a < b ? b : a);
    expect(t, "shl", a * scale), expect(t, "shr", a >> (ub % t->bits)),
        expect(t, "ushr", ua / scale);
    expect(t, "rotl", ua * scale | ua * scale / modulus),
        expect(t, "rotr", ua / scale | ua % scale * (modulus / scale));
    expect(t, "extend8", (int8_t)a), expect(t, "extend16", (int16_t)a);
    expect(t, "eq", a == b), expect(t, "ne", a != b), expect(t, "lt", a < b),
        expect(t, "le", a <= b);
    expect(t, "gt", a > b), expect(t, "ge", a >= b), expect(t, "ult", ua < ub),
        expect(t, "ule", ua <= ub);
    expect(t, "ugt", ua > ub), expect(t, "uge", ua >= ub);
    expect(t, "add_sat", a + b > most ? most : a + b < least ? least : a + b);
    expect(t, "sub_sat", a - b > most ? most : a - b < least ? least : a - b);
    expect_flag(t, "add_overflow", a + b, a + b != wrap(a + b, t->bits));
    expect_flag(t, "sub_overflow", a - b, a - b != wrap(a - b, t->bits));
    expect_flag(t, "mul_overflow", a * b, a * b != wrap(a * b, t->bits));
    expect_flag(t, "uadd_overflow", a + b, ua + ub >= modulus);
    expect_flag(t, "usub_overflow", a - b, ua < ub);
    wide product = 0;
    expect_flag(t, "umul_overflow", a * b,
                __builtin_mul_overflow(ua, ub, &product) || product >= modulus);
    check_bit_counts(t, ua);
    if (b != 0)
        expect(t, "rem", a % b), expect(t, "udiv", ua / ub), expect(t, "urem", ua % ub);
    if (b != 0 && a / b <= most)
        expect(t, "div", a / b);
    else
        assert_int_equal(apply_op(op_named("%s_%s", "div", t->type), t->args).trap,
                         b ? STIL_TRAP_OVERFLOW : STIL_TRAP_DIVIDE_BY_ZERO);
}

TEST(integers_agree_with_wide_arithmetic)
{
    for (size_t i = 0; i < LENGTH(edges) * LENGTH(edges); i++) {
        stil_value a = {.i64 = edges[i / LENGTH(edges)]}, b = {.i64 = edges[i % LENGTH(edges)]};
        check_integers(&(trial){32, "i32", {a, b}});
        check_integers(&(trial){64, "i64", {a, b}});
    }
}

/* ---- Conversions ---- */

static void check_truncation(const char *from, stil_value arg, double x, const char *to)
{
    int bits = to[1] == '3' ? 32 : 64;
    wide least = to[0] == 'u' ? 0 : -((wide)1 << (bits - 1)), most = least + ((wide)1 << bits) - 1;
    wide exact = isnan(x) ? 0 : (wide)fmax(-1e30, fmin(1e30, x));
    wide clamped = exact < least ? least : exact > most ? most : exact;
    answer checked = apply_op(op_named("%s_to_%s", from, to), &arg);
    assert_int_equal(checked.trap, isnan(x)           ? STIL_TRAP_BAD_CONVERSION
                                   : exact != clamped ? STIL_TRAP_OVERFLOW
                                                      : STIL_NO_TRAP);
    assert_true(checked.trap || wrap(checked.results[0].i64, bits) == wrap(exact, bits));
    assert_true(wrap(apply_op(op_named("%s_to_%s_sat", from, to), &arg).results[0].i64, bits) ==
                wrap(clamped, bits));
}

TEST(floats_truncate_up_to_the_very_edge)
{
    static const double centres[] = {0,      1,      0x1p31,   0x1p31 + 1, 0x1p32,
                                     0x1p63, 0x1p64, INFINITY, NAN};
    static const char *const targets[] = {"i32", "u32", "i64", "u64"};
    for (size_t i = 0; i < LENGTH(centres) * 2 * LENGTH(targets); i++) {
        double centre = centres[i / 8] * (i & 4 ? -1 : 1);
        const double doubles[] = {centre, nextafter(centre, 0), nextafter(centre, 2 * centre)};
        const float floats[] = {(float)centre, nextafterf((float)centre, 0),
                                nextafterf((float)centre, 2 * (float)centre)};
        for (size_t k = 0; k < 3; k++) {
            check_truncation("f64", (stil_value){.f64 = doubles[k]}, doubles[k], targets[i % 4]);
            check_truncation("f32", (stil_value){.f32 = floats[k]}, floats[k], targets[i % 4]);
        }
    }
}

static stil_value convert(base_op opcode, int64_t bits)
{
    return apply_op(opcode, &(stil_value){.i64 = bits}).results[0];
}

TEST(other_conversions)
{
    assert_true(convert(base_OP_u64_to_f64, -1).f64 == 0x1p64 &&
                convert(base_OP_i64_to_f64, -1).f64 == -1);
    assert_true(convert(base_OP_u32_to_f32, -1).f32 == 0x1p32F &&
                convert(base_OP_i32_to_f64, -7).f64 == -7);
    /* Going through a double would round this twice, and down. */
    assert_true(convert(base_OP_i64_to_f32, 0x20000020000001).f32 == 0x1.000002p53F);
    assert_int_equal(convert(base_OP_u32_to_i64, -1).i64, UINT32_MAX);
    assert_int_equal(convert(base_OP_i32_to_i64, UINT32_MAX).i64, -1);
    assert_int_equal(convert(base_OP_extend32_i64, 0x180000000).i64, INT32_MIN);
    assert_int_equal(convert(base_OP_i64_to_i32, 0x500000007).i32, 7);
    assert_int_equal(convert(base_OP_bits_to_f32, 0x7fa00001).i32, 0x7fa00001);
    assert_true(convert(base_OP_bits_to_f64, 0x4000000000000000).f64 == 2);
}

static stil_value edge_value(stil_type_kind kind, size_t index)
{
    static const double reals[] = {0,      -0.0,  1,      -1.5, 2.5,      0x1p31,    -0x1p63,
                                   0x1p64, 1e-45, 5e-324, 3e38, INFINITY, -INFINITY, NAN};
    double real = reals[index % LENGTH(reals)];
    return kind == STIL_TYPE_BOOL  ? (stil_value){.boolean = index % 2}
           : kind == STIL_TYPE_F32 ? (stil_value){.f32 = (float)real}
           : kind == STIL_TYPE_F64 ? (stil_value){.f64 = real}
                                   : (stil_value){.i64 = edges[index]};
}

/* apply_op compares the two.  An opposite must give the other answer everywhere, NaNs included. */
TEST(every_operator_folds_as_it_runs)
{
    size_t tried = 0;
    for (int opcode = 0; opcode < (int)base_il()->num_ops; opcode++) {
        const stil_op_desc *op = base_il()->ops[opcode];
        const stil_clause *opposite = stil_find_clause(op->clauses, STIL_CLAUSE_OPPOSITE);
        if (op->num_attrs || (op->traits & (STIL_READS | STIL_WRITES)) ||
            op->results[0].kind == STIL_TYPE_ANY || op->operands[0].kind == STIL_TYPE_ANY)
            continue;
        for (size_t i = 0; i < LENGTH(edges) * (op->num_operands > 1 ? LENGTH(edges) : 1); i++) {
            stil_value args[3];
            for (size_t k = 0; k < op->num_operands; k++)
                args[k] = edge_value(op->operands[k].kind,
                                     (k == 1 ? i / LENGTH(edges) : i + k) % LENGTH(edges));
            answer got = apply_op(opcode, args);
            assert_true(!opposite || apply_op((int)opposite->number, args).results[0].boolean !=
                                         got.results[0].boolean);
        }
        tried++;
    }
    assert_true(tried > 200);
}

TEST(math_is_the_c_library)
{
    static const struct {
        const char *name;
        double (*function)(double);
    } functions[] = {{"sin", sin},   {"cos", cos},   {"tan", tan},     {"asin", asin},
                     {"acos", acos}, {"atan", atan}, {"sinh", sinh},   {"cosh", cosh},
                     {"tanh", tanh}, {"exp", exp},   {"exp2", exp2},   {"expm1", expm1},
                     {"log", log},   {"log2", log2}, {"log10", log10}, {"log1p", log1p},
                     {"cbrt", cbrt}};
    for (size_t i = 0; i < LENGTH(functions); i++) {
        double expected = functions[i].function(0.75);
        assert_true(
            apply_op(op_named("%s_%s", functions[i].name, "f64"), &(stil_value){.f64 = 0.75})
                .results[0]
                .f64 == expected);
        assert_true(
            fabs(apply_op(op_named("%s_%s", functions[i].name, "f32"), &(stil_value){.f32 = 0.75F})
                     .results[0]
                     .f32 -
                 expected) < 1e-6);
    }
    const stil_value args[] = {{.f64 = 4}, {.f64 = 3}, {.f64 = 2}};
    assert_true(apply_op(base_OP_pow_f64, args).results[0].f64 == 64 &&
                apply_op(base_OP_hypot_f64, args).results[0].f64 == 5);
    assert_true(apply_op(base_OP_fmod_f64, args).results[0].f64 == 1 &&
                apply_op(base_OP_fma_f64, args).results[0].f64 == 14);
}

TEST(loads_and_stores_of_every_width)
{
    static const struct {
        const char *store, *load;
        int64_t expected;
    } cases[] = {{"store8_i64", "load_i64", 0x88},        {"store16_i64", "load_i64", 0x8788},
                 {"store32_i64", "load_i64", 0x85868788}, {"store_i64", "load8_i64", -0x78},
                 {"store_i64", "uload8_i64", 0x88},       {"store_i64", "load16_i64", -0x7878},
                 {"store_i64", "uload16_i64", 0x8788},    {"store_i64", "load32_i64", -0x7a797878},
                 {"store_i64", "uload32_i64", 0x85868788}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[300];
        snprintf(text, sizeof text,
                 "func @f(%%x: i64) -> i64 {\n %%s = stack_slot<9, 1>; %%p = add_ptr %%s, 1\n"
                 " %s %%p, %%x; %%v = %s %%p; %%r = select false, 0, %%v; return %%r\n}",
                 cases[i].store, cases[i].load);
        stil_module *m = read_base(text);
        assert_int_equal(run_ints(stil_first_func(m), ARGS(0x7182838485868788)), cases[i].expected);
        stil_module_release(m);
    }
}

RUN_TESTS(CASE(integers_agree_with_wide_arithmetic), CASE(floats_truncate_up_to_the_very_edge),
          CASE(other_conversions), CASE(every_operator_folds_as_it_runs),
          CASE(math_is_the_c_library), CASE(loads_and_stores_of_every_width))
