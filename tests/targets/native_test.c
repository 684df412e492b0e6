/* Native code computes what the interpreter does, wherever its operands are. */
#include <inttypes.h>
#include <math.h>

#include "run/engines/code.h"
#include "tests/support/native/allocation.h"
#include "tests/support/native/engines.h"
#include "tests/support/native/mixed.h"

/* The oldest model and the host's, by turns. */
static const char *cpu_for(uint64_t turn)
{
    return turn % 2 ? "native" : usable_cpus()[0];
}

/* ---- Random programs ---- */

static void check_program(stil_module *m, uint64_t seed)
{
    static const int64_t args[][3] = {
        {1, 2, 3}, {5, -1, 2}, {-3, 8, 0}, {0x123456789, 7, -0x7654321}};
    assert_verifies(m);
    for (int is_optimized = 0; is_optimized < 2; is_optimized++) {
        for (unsigned most_regs = 0; most_regs <= 4; most_regs += 4)
            assert_engine_agrees(m, args, LENGTH(args),
                                 (stil_engine_options){.flags = seed % 5 ? 0 : STIL_STOPPABLE,
                                                       .cpu = cpu_for(seed / 2)},
                                 most_regs);
        if (!is_optimized)
            assert_true(stil_optimize(m, NULL));
    }
    stil_module_release(m);
}

TEST(random_programs_of_integers)
{
    static random_program p;
    for (last_seed = 0; last_seed < seeds_to_try(500); last_seed++) {
        generate_program(&p, last_seed, last_seed % 2);
        check_program(build_program(&p, STIL_DEFAULT_UNWRITTEN), last_seed);
    }
}

TEST(random_programs_of_all_scalars)
{
    for (last_seed = 0; last_seed < seeds_to_try(500); last_seed++)
        check_program(build_mixed_program(last_seed), last_seed);
}

/* ---- Each operator ---- */

/* Where an operand comes from, and what becomes of a bool. */
typedef enum { IN_REGISTER, FROM_MEMORY, ON_THE_STACK, CONSTANT, NUM_SOURCES } source;
typedef enum { IS_RETURNED, IS_BRANCHED_ON, IS_SELECTED_BY, NUM_FATES } fate;

enum { NUM_EDGES = 34, NUM_FILLERS = 8 };

static stil_value some_value(stil_type_kind kind, uint32_t index, uint64_t *seed)
{
    static const double reals[NUM_EDGES] = {0,
                                            -0.0,
                                            0.5,
                                            -0.5,
                                            1,
                                            -1,
                                            1.5,
                                            2.5,
                                            -2.5,
                                            -0.99,
                                            3,
                                            INFINITY,
                                            -INFINITY,
                                            NAN,
                                            0x1p31,
                                            -0x1p31,
                                            2147483647.5,
                                            -2147483648.5,
                                            -2147483649.0,
                                            4294967295.5,
                                            0x1p32,
                                            0x1p63,
                                            -0x1p63,
                                            0x1.0000000000001p63,
                                            -0x1.0000000000001p63,
                                            0x1p64,
                                            0x1.fffffffffffffp63,
                                            1e300,
                                            1e-310,
                                            1e-40,
                                            0x1p52,
                                            0x1.000001p0,
                                            0.1,
                                            1e38};
    static const int64_t ints[NUM_EDGES] = {0,
                                            1,
                                            -1,
                                            2,
                                            -2,
                                            3,
                                            4,
                                            5,
                                            7,
                                            8,
                                            9,
                                            10,
                                            -7,
                                            31,
                                            32,
                                            33,
                                            63,
                                            64,
                                            127,
                                            128,
                                            -128,
                                            -129,
                                            641,
                                            0x8000,
                                            INT32_MIN,
                                            INT32_MAX,
                                            UINT32_MAX,
                                            0x100000000,
                                            INT64_MIN,
                                            INT64_MAX,
                                            INT64_MIN + 1025,
                                            0x4000000000000000,
                                            -0x7fffff7fffffffff,
                                            0x123456789abcdef};
    const uint64_t bits = ((uint64_t)roll(seed, UINT32_MAX) << 32 | roll(seed, UINT32_MAX));
    const int64_t whole =
        index < NUM_EDGES ? ints[index] : (int64_t)bits / ((int64_t)1 << roll(seed, 63));
    const double real =
        index < NUM_EDGES ? reals[index] : ldexp((double)whole, -(int)roll(seed, 30));
    stil_value value = {0};
    if (kind == STIL_TYPE_BOOL)
        value.boolean = whole & 1;
    else if (kind == STIL_TYPE_I32)
        value.i32 = (int32_t)whole;
    else if (kind == STIL_TYPE_F32)
        value.f32 = (float)real;
    else if (kind == STIL_TYPE_F64)
        value.f64 = real;
    else
        value.i64 = whole;
    return value;
}

typedef struct {
    int opcode;
    const stil_op_desc *op;
    source sources[3];
    fate fate;
    stil_value values[3], results[2];
    void (*function)(stil_value *values, stil_value *results);
} trial;

static stil_var *access_value(base_builder b, const char *format, stil_type_kind kind,
                              stil_var *start, size_t index, stil_var *stored)
{
    const base_var at =
        base_op_add_ptr(b, (base_var){start}, base_i64(b, (int64_t)(index * sizeof(stil_value))));
    const int opcode = op_named(format, stil_type_name(stil_scalar_type(kind)), NULL);
    return stil_result(
        stil_emit(b.raw, opcode, NULL, (stil_var *[]){at.raw, stored}, stored ? 2 : 1), 0);
}

static void build_operation(const trial *t, stil_func *f, size_t first_on_stack)
{
    const base_builder b = base_build((base_func){f}, 0);
    stil_var *operands[3];
    for (size_t i = 0; i < t->op->num_operands; i++) {
        const stil_type_kind kind = t->op->operands[i].kind;
        operands[i] = t->sources[i] == CONSTANT
                          ? stil_literal(f, stil_scalar_type(kind), t->values[i])
                      : t->sources[i] == FROM_MEMORY
                          ? access_value(b, "load_%s", kind, stil_param(f, 0), i, NULL)
                          : stil_param(f, (t->sources[i] == IN_REGISTER ? 2 : first_on_stack) + i);
    }
    const stil_assign *a = stil_emit(b.raw, t->opcode, NULL, operands, t->op->num_operands);
    const size_t last = t->op->num_results - 1U;
    base_var value = {stil_result(a, last)};
    if (t->fate == IS_SELECTED_BY)
        value = base_op_select(b, value, base_bool(b, true), base_bool(b, false));
    if (t->fate == IS_BRANCHED_ON)
        base_if(b, value);
    access_value(b, "store_%s", t->op->results[last].kind, stil_param(f, 1), last,
                 t->fate == IS_BRANCHED_ON ? stil_bool(b.raw, true) : value.raw);
    if (t->fate == IS_BRANCHED_ON)
        base_end(b);
    if (last)
        access_value(b, "store_%s", t->op->results[0].kind, stil_param(f, 1), 0, stil_result(a, 0));
    base_finish(b);
}

/* @try loads the operands, and passes each twice: first in a register, and again when none is left.
 */
static stil_module *build_trial(const trial *t)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const size_t count = t->op->num_operands, first_on_stack = 2 + count + 2 * (size_t)NUM_FILLERS;
    const stil_type *types[8 + 2 * NUM_FILLERS] = {STIL_PTR, STIL_PTR};
    stil_func *outer = stil_new_func(m, "try", stil_func_type(m, types, 2, NULL, 0));
    const base_builder b = base_build((base_func){outer}, 0);
    stil_var *args[LENGTH(types)] = {stil_param(outer, 0), stil_param(outer, 1)};
    for (size_t i = 0; i < count; i++)
        args[2 + i] = args[first_on_stack + i] =
            access_value(b, "load_%s", t->op->operands[i].kind, args[0], i, NULL);
    for (size_t i = 2; i < first_on_stack + count; i++) {
        args[i] = args[i] ? args[i] : i % 2 ? stil_i64(b.raw, -1) : stil_f64(b.raw, -1);
        types[i] = stil_type_of(args[i]);
    }
    stil_func *inner =
        stil_new_func(m, "operate", stil_func_type(m, types, first_on_stack + count, NULL, 0));
    stil_call(b.raw, inner, args, first_on_stack + count);
    base_finish(b);
    build_operation(t, inner, first_on_stack);
    return m;
}

static void call_trial(void *user)
{
    trial *t = user;
    t->function(t->values, t->results);
}

static bool is_same(stil_type_kind kind, stil_value a, stil_value b)
{
    return (kind == STIL_TYPE_F32 && isnan(a.f32) && isnan(b.f32)) ||
           (kind == STIL_TYPE_F64 && isnan(a.f64) && isnan(b.f64)) ||
           memcmp(&a, &b, stil_type_size(stil_scalar_type(kind))) == 0;
}

/* The evaluator is what the interpreter runs. */
static void compare_with_evaluator(trial *t)
{
    const stil_op_desc *op = t->op;
    const stil_type *types[5];
    static const uint32_t offsets[] = {0, 16, 32, 48, 64};
    stil_value frame[10] = {{0}};
    for (size_t i = 0; i < (size_t)op->num_operands + op->num_results; i++) {
        types[i] = stil_scalar_type(i < op->num_operands ? op->operands[i].kind
                                                         : op->results[i - op->num_operands].kind);
        frame[2 * i] = i < op->num_operands ? t->values[i] : frame[2 * i];
    }
    const stil_site site = {NULL, types, offsets, op->num_operands, op->num_results};
    const stil_trap_code expected = op->evaluate(&(stil_eval){&site, (unsigned char *)frame, NULL});
    memset(t->results, 0, sizeof t->results);
    bool agrees = stil_guard(call_trial, t, NULL) == expected;
    for (size_t i = 0; !expected && i < op->num_results; i++)
        agrees &= is_same(op->results[i].kind, frame[2 * (op->num_operands + i)], t->results[i]);
    if (!agrees)
        fail_msg(
            "%s of %#" PRIx64 ", %#" PRIx64 " from sources %d, %d with fate %d: expected %#" PRIx64
            " or trap %u, found %#" PRIx64,
            op->name, t->values[0].address, t->values[1].address, t->sources[0], t->sources[1],
            t->fate, frame[2 * (size_t)op->num_operands].address, expected, t->results[0].address);
}

/* The constants have been chosen.  The first two of the others take all pairs of edge values. */
static void try_values(trial *t, const char *cpu, uint64_t *seed)
{
    enum { CHOICES = NUM_EDGES + 6 };
    stil_module *m = build_trial(t);
    stil_code *code = compile_checked(m, &(stil_engine_options){.cpu = cpu}, 0);
    t->function = (void (*)(stil_value *, stil_value *))stil_code_func(code, "try");
    uint32_t count = 1;
    for (size_t i = 0; i < t->op->num_operands && i < 2; i++)
        count *= t->sources[i] == CONSTANT ? 1 : CHOICES;
    for (uint32_t k = 0; k < count; k++) {
        for (uint32_t i = 0, rest = k; i < t->op->num_operands; i++) {
            if (t->sources[i] == CONSTANT)
                continue;
            t->values[i] = some_value(t->op->operands[i].kind,
                                      i < 2 ? rest % CHOICES : roll(seed, CHOICES), seed);
            rest /= CHOICES;
        }
        compare_with_evaluator(t);
    }
    stil_code_release(code);
    stil_module_release(m);
}

static void try_sources(trial *t, uint64_t *seed)
{
    const size_t count = t->op->num_operands;
    for (unsigned mix = 0; mix < 1U << 2 * count; mix++) {
        size_t num_constants = 0;
        for (size_t i = 0; i < count; i++)
            num_constants += (t->sources[i] = (source)(mix >> 2 * i & 3)) == CONSTANT;
        /* Each edge is tried as a constant beside a register, and a few beside the other sources.
         */
        const bool is_thorough = num_constants == 1 && (mix == CONSTANT || mix == CONSTANT << 2);
        const uint64_t rounds = is_thorough     ? NUM_EDGES + seeds_to_try(6)
                                : num_constants ? seeds_to_try(2)
                                                : 2;
        for (uint32_t round = 0; round < rounds; round++) {
            for (size_t i = 0; i < count; i++)
                t->values[i] = some_value(t->op->operands[i].kind,
                                          is_thorough ? round : roll(seed, NUM_EDGES), seed);
            try_values(t, cpu_for(round), seed);
        }
    }
}

/* Accesses, their checks and `select` are in the random programs, and in compiled_test.c. */
TEST(every_operator_with_operands_from_everywhere)
{
    uint64_t seed = 1;
    size_t num_tried = 0;
    for (int opcode = 0; opcode < (int)base_il()->num_ops; opcode++) {
        trial t = {opcode, .op = base_il()->ops[opcode]};
        if (!t.op->num_results || t.op->num_attrs ||
            (stil_op_traits(t.op) & (STIL_READS | STIL_WRITES)) ||
            !stil_scalar_type(t.op->results[0].kind) || !stil_scalar_type(t.op->operands[0].kind))
            continue;
        const bool gives_bool = t.op->results[t.op->num_results - 1].kind == STIL_TYPE_BOOL;
        for (; t.fate < (gives_bool ? NUM_FATES : 1); t.fate++)
            try_sources(&t, &seed);
        num_tried++;
    }
    assert_true(num_tried > 200);
}

/* ---- The checker, listings and threads ---- */

static void spoil_a_register(const machine_func *mf, machine_stage stage, void *verdict)
{
    instruction *in = &mf->code.at[mf->code.count - 3];
    if (stage == AFTER_ALLOCATION)
        EXCHANGE(uint8_t, in->regs[A], in->regs[B]);
    check_allocation(mf, stage, verdict);
}

TEST(the_checker_sees_a_wrong_register)
{
    stil_module *m =
        read_base("func @f(%a: i64, %b: i64) -> i64 { %r = sub_i64 %a, %b; return %r }");
    allocation_verdict verdict = {.num_uses = 0};
    stil_code_release(compile_on_trial(m, NULL, (machine_trial){0, spoil_a_register, &verdict}));
    assert_non_null(strstr(verdict.fault, "is not where it is read"));
    stil_module_release(m);
}

TEST(a_listing_that_fails_says_why_and_spoils_nothing)
{
    stil_module *m = read_with(NULL, "stil 1 base ptr32\nfunc @f() { }");
    stil_view *view = stil_new_view("page");
    stil_module *good = read_base("func @g(%a: i64) -> i64 { %b = not_i64 %a; return %b }");
    assert_false(stil_list_machine_code(m, NULL, stil_view_add_line, view));
    assert_true(stil_list_machine_code(good, NULL, stil_view_add_line, view));
    assert_true(stil_ok(m));
    char *html = NULL;
    FILE *file = open_memstream(&html, &(size_t){0});
    assert_true(stil_print_html(file, view));
    fclose(file);
    assert_true(strstr(html, "pointers of 64 bits") && strstr(html, ".64 %a."));
    free(html);
    stil_view_release(view);
    stil_module_release(good);
    stil_module_release(m);
}

static char *object_of(const char *text, unsigned threads, size_t *length)
{
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    stil_module *m = stil_read_text(registry, "many", text, strlen(text),
                                    &(stil_module_options){.threads = threads});
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, length);
    assert_true(stil_print_object(file, m, NULL));
    fclose(file);
    stil_module_release(m);
    stil_registry_release(registry);
    return bytes;
}

TEST(threads_make_the_same_bytes)
{
    static random_program p;
    stil_module *m = new_program_module();
    for (unsigned seed = 0; seed < 150; seed++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "_%u", seed);
        generate_program(&p, seed, seed % 2);
        stil_set_linkage(add_program(m, &p, STIL_DEFAULT_UNWRITTEN, suffix), STIL_EXPORTED);
    }
    size_t length, other_length;
    char *text = stil_to_string(m, 0), *alone = object_of(text, 1, &length);
    for (unsigned threads = 2; threads <= 8; threads *= 2) {
        char *together = object_of(text, threads, &other_length);
        assert_true(length == other_length && memcmp(alone, together, length) == 0);
        free(together);
    }
    free(alone);
    free(text);
    stil_module_release(m);
}

RUN_TESTS_IF(can_run_native_code(), "this processor has no native code",
             SEEDED_CASE(random_programs_of_integers), SEEDED_CASE(random_programs_of_all_scalars),
             CASE(every_operator_with_operands_from_everywhere),
             CASE(the_checker_sees_a_wrong_register),
             CASE(a_listing_that_fails_says_why_and_spoils_nothing),
             CASE(threads_make_the_same_bytes))
