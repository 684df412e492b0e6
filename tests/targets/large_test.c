/* Inputs that tempt a compiler to be quadratic: what they cost, and that they still work.  Costs
 * are counted in bytes, which do not depend on the machine; `make bench` has the times. */
#include <stil/base.h>
#include <stil/wasm.h>

#include "tests/support/compiled.h"
#include "tests/support/shapes.h"

static bool same_type(stil_typing *t);
static stil_trap_code run_bump(const stil_eval *e);
static bool lower_bump(stil_expansion *x);

#define STIL_IL bumps
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 "tests/targets/bump.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

static size_t size_of_output(stil_module *m, printer print)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    assert_true(print ? print(file, m, 0) : stil_print(file, m, 0));
    fclose(file);
    free(text);
    return size;
}

/* Fourteen, since numbers and names get a digit longer. */
TEST(ten_times_the_input_gives_ten_times_the_output)
{
    static const printer printers[] = {NULL, stil_print_c, stil_print_llvm, stil_print_wasm};
    for (const input_shape *s = shapes; s < shapes + num_shapes; s++) {
        stil_module *small = build_shape(s, 200, 0), *large = build_shape(s, 2000, 0);
        assert_verifies(large);
        for (size_t i = 0; i < LENGTH(printers); i++) {
            const size_t less = size_of_output(small, printers[i]),
                         more = size_of_output(large, printers[i]);
            if (more > 14 * less)
                fail_msg("%s, printer %zu: %zu bytes, and then %zu", s->name, i, less, more);
        }
        stil_module_release(small);
        stil_module_release(large);
    }
}

TEST(optimising_again_takes_no_more_memory)
{
    const input_shape *again = &shapes[num_shapes - 1];
    stil_module *few = build_shape(again, 50, 0), *many = build_shape(again, 5000, 0);
    assert_string_equal(again->name, "optimised again");
    assert_int_equal(stil_module_bytes(many), stil_module_bytes(few));
    stil_module_release(few);
    stil_module_release(many);
}

/* ---- A state machine ---- */

enum { NUM_STATES = 10000, NUM_TEXTS = 200, LONGEST_TEXT = 500 };

static uint32_t walk_table(const unsigned char *text, size_t length)
{
    uint32_t at = 0;
    for (size_t i = 0; i < length; i++)
        at = next_state(NUM_STATES, at, text[i] % NUM_SYMBOLS);
    return at;
}

TEST(a_large_matcher_agrees_with_its_table)
{
    static unsigned char text[LONGEST_TEXT];
    stil_module *m = build_matcher(NUM_STATES);
    assert_true(stil_optimize(m, NULL));
    assert_in_range(stil_module_bytes(m), 0, 64 << 20);
    write_scratch("matcher.c", m, stil_print_c);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value args[2] = {{.address = stil_allow_memory(context, text, sizeof text, false)}}, found;
    FILE *host = open_scratch("host.c", "w");
    fputs("#include <stdint.h>\nint64_t match(void *, int64_t);\nint main(void)\n{\n    return 0",
          host);
    uint64_t seed = 1;
    for (int i = 0; i < NUM_TEXTS; i++) {
        const size_t length = roll(&seed, LONGEST_TEXT);
        for (size_t k = 0; k < length; k++)
            text[k] = (unsigned char)('a' + roll(&seed, 26));
        args[1].i64 = (int64_t)length;
        assert_int_equal(stil_run(context, stil_first_func(m), args, 2, &found), STIL_RETURNED);
        assert_int_equal(found.i64, walk_table(text, length));
        fprintf(host, "\n        || match(\"%.*s\", %zu) != %u", (int)length, text, length,
                walk_table(text, length));
    }
    fputs(";\n}\n", host);
    fclose(host);
    /* The C compiler takes longer than all the rest of this program. */
    if (seeds_to_try(1) > 1)
        assert_runs("clang matcher.c host.c -o matcher && ./matcher");
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

/* ---- Tensors ---- */

/* @fill makes a square matrix whose every scalar depends on its place. */
static stil_module *with_matrices(int size, const char *body)
{
    char text[4000];
    snprintf(text, sizeof text,
             "stil 1 tensor\n"
             "func @fill(%%seed: i64) -> tensor<i64, %d, %d> {\n"
             "  local $all: tensor<i64, %d, %d>; local $row: tensor<i64, %d>\n"
             "  local $i: i64; local $k: i64\n"
             "  while { %%more = lt_i64 $i, %d } %%more do {\n"
             "    set $k, 0\n"
             "    while { %%again = lt_i64 $k, %d } %%again do {\n"
             "      %%start = mul_i64 $i, %%seed; %%x = xor_i64 %%start, $k\n"
             "      $row = insert_at $row, %%x, $k; $k = add_i64 $k, 1\n"
             "    }\n"
             "    $all = insert_at $all, $row, $i; $i = add_i64 $i, 1\n"
             "  }\n"
             "  return $all\n"
             "}\n"
             "export func @f(%%a: i64, %%b: i64, %%c: i64) -> i64 {\n"
             "  %%x = call @fill(%%a)\n%s\n"
             "  %%first = index_at %%z, %%c; %%last = index<%d> %%z\n"
             "  %%sum = dot %%first, %%last; return %%sum\n"
             "}\n",
             size, size, size, size, size, size, size, body, size - 1);
    return read_with(NULL, text);
}

TEST(a_large_product_of_matrices_is_a_few_loops)
{
    static const int64_t args[][3] = {{3, 1001, 77}, {-5, 1 << 30, 256}};
    stil_module *m = with_matrices(256, "%y = call @fill(%b); %z = matmul %x, %y");
    assert_compiles_alike(m, args, LENGTH(args), GCC_OPTIMIZING | LLVM_19 | NODE);
    assert_runs("test $(wc -l <module.c) -lt 200");
    stil_module_release(m);
}

TEST(values_that_are_not_live_together_share_their_room)
{
    static const int64_t args[][3] = {{3, 5, 1000}};
    char body[1000] = "%t0 = %x\n";
    for (int i = 0; i < 16; i++)
        sprintf(body + strlen(body),
                i % 2 ? "%%t%d = add_tensor %%t%d, %%x\n" : "%%t%d = scale %%b, %%t%d\n", i + 1, i);
    sprintf(body + strlen(body), "%%z = %%t16");
    stil_module *m = with_matrices(1024, body);
    run_pass(m, "enter-ssa");
    assert_compiles_alike(m, args, LENGTH(args), GCC_OPTIMIZING);
    stil_module_release(m);
}

/* 100 scalars are stored, and cross a border as a struct; 5,000 cross it by a pointer. */
static const char borders[] =
    "stil 1 tensor\n"
    "import func @twice(tensor<i64, 100>) -> tensor<i64, 100>\n"
    "import func @negate(tensor<i64, 5000>) -> tensor<i64, 5000>\n"
    "export global @small: tensor<i64, 100>\n"
    "export global @large: tensor<i64, 5000>\n"
    "export func @by_value(%t: tensor<i64, 100>) -> tensor<i64, 100> {\n"
    "  %u = call @twice(%t); %old = get @small; set @small, %t\n"
    "  %sum = add_tensor %u, %old; return %sum\n"
    "}\n"
    "export func @by_pointer(%t: tensor<i64, 5000>, %x: i64) -> (i64, tensor<i64, 5000>) {\n"
    "  %changed = insert<1> %t, %x; %u = call @negate(%changed); set @large, %changed\n"
    "  %own = index<1> %t; return %own, %u\n"
    "}\n"
    "export method @step(%t: tensor<i64, 100>, %x: i64) -> tensor<i64, 100> {\n"
    "  %ends = eq_i64 %x, 0; if %ends { die }\n"
    "  %u = scale %x, %t; stabilize %u\n"
    "}\n";

static const char borders_host[] =
    "#include <assert.h>\n#include <stdint.h>\n"
    "typedef struct { int64_t at[100]; } vector;\n"
    "extern vector small;\nextern int64_t large[5000];\n"
    "vector by_value(vector);\nint64_t by_pointer(const int64_t *, int64_t, int64_t *);\n"
    "int32_t step(vector, int64_t, vector *);\n"
    "vector twice(vector t) { for (int i = 0; i < 100; i++) t.at[i] *= 2; return t; }\n"
    "void negate(const int64_t *t, int64_t *u) { for (int i = 0; i < 5000; i++) u[i] = -t[i]; }\n"
    "int main(void)\n{\n"
    "    static int64_t t[5000] = {[1] = 7, [4999] = 9}, u[5000];\n"
    "    vector v = {{[0] = 1, [99] = 4}}, w;\n"
    "    small.at[99] = 100;\n"
    "    assert(by_value(v).at[99] == 108 && small.at[99] == 4);\n"
    "    assert(by_pointer(t, 3, u) == 7 && t[1] == 7 && u[1] == -3 && u[4999] == -9);\n"
    "    assert(large[1] == 3 && large[4999] == 9);\n"
    "    assert(by_pointer(t, 3, t) == 7 && t[1] == -3 && t[4999] == -9);\n"
    "    assert(step(v, 5, &w) == 1 && w.at[99] == 20);\n"
    "    assert(step(v, 0, &w) == 2 && w.at[99] == 0);\n"
    "}\n";

TEST(stored_tensors_cross_borders)
{
    stil_module *m = read_with(NULL, borders);
    assert_verifies(m);
    write_scratch("borders.c", m, stil_print_c);
    write_scratch("borders.ll", m, stil_print_llvm);
    write_scratch_text("host.c", borders_host);
    assert_runs("gcc -O1 host.c borders.c -o host && ./host");
    assert_runs("clang-19 host.c borders.ll -o host && ./host");
    stil_module_release(m);
}

/* ---- A user's operator on tensors ---- */

static unsigned bumps_in_place, bumps_stored;

static bool same_type(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return true;
}

static stil_trap_code run_bump(const stil_eval *e)
{
    bumps_in_place += STIL_RESULT(e, 0) == STIL_OPERAND(e, 0);
    memmove(STIL_RESULT(e, 0), STIL_OPERAND(e, 0), stil_type_size(e->site->types[0]));
    ++*(int64_t *)STIL_RESULT(e, 0);
    return STIL_NO_TRAP;
}

static bool lower_bump(stil_expansion *x)
{
    const stil_type *type = stil_type_of(stil_operand(x->assign, 0));
    base_builder b = base_builder_from(x->builder);
    if (!stil_is_stored(x, type)) {
        base_yield(x, base_op_add_i64(b, base_input(x, 0), base_i64(b, 1)));
        for (size_t i = 1; i < x->num_inputs; i++)
            base_yield(x, base_input(x, i));
        return true;
    }
    bumps_stored++;
    base_var room = base_op_stack_slot(b, (int64_t)stil_type_size(type), 8);
    base_op_copy_memory(b, room, base_input(x, 0), base_i64(b, (int64_t)stil_type_size(type)));
    base_op_store_i64(b, room, base_op_add_i64(b, base_op_load_i64(b, room), base_i64(b, 1)));
    base_yield(x, room);
    return true;
}

TEST(an_operator_of_a_user_is_unrolled_for_as_long_as_it_can_be)
{
    for (unsigned size = 100; size <= 10000; size *= 100) {
        char text[400];
        snprintf(text, sizeof text,
                 "stil 1 bumps\nfunc @f(%%x: i64) -> i64 {\n  local $zeros: tensor<i64, %u>\n"
                 "  %%a = insert<0> $zeros, %%x; %%b = bump %%a; %%c = bump %%b\n"
                 "  %%product = dot %%b, %%c; return %%product\n}\n",
                 size);
        stil_module *m = read_with(bumps_il(), text);
        bumps_in_place = bumps_stored = 0;
        assert_int_equal(run_ints(stil_first_func(m), ARGS(5)), 6 * 7);
        assert_int_equal(bumps_in_place, 1); /* %b is still needed */
        assert_true(stil_lower(m));
        assert_int_equal(bumps_stored, size > 4096 ? 2 : 0);
        assert_int_equal(run_ints(stil_first_func(m), ARGS(5)), 6 * 7);
        stil_module_release(m);
    }
}

/* ---- Wide tuples ---- */

TEST(wide_tuples_and_their_literals_compile)
{
    static const int64_t args[][3] = {{3, 5, 7}, {-1, 0, 1}};
    char text[2000];
#define TEN(x) x x x x x x x x x x
    const char *const wide = "tuple<" TEN("i64, bool, f64, ") "i64>";
    snprintf(text, sizeof text,
             "global @kept: %s = (%s8)\n"
             "func @last(%%t: %s) -> i64 { %%x = element %%t, 30; return %%x }\n"
             "export func @f(%%a: i64, %%b: i64, %%c: i64) -> i64 {\n"
             "  %%old = get @kept; %%new: %s = cons %s%%b\n"
             "  set @kept, %%new; %%x = call @last(%%old)\n"
             "  %%yes = element %s (%s3), 4\n"
             "  %%y = select %%yes, %%x, %%c; return %%y\n"
             "}\n",
             wide, TEN("6, true, 0.5, "), wide, wide, TEN("%a, false, 1.0, "), wide,
             TEN("1, true, 2.0, "));
    stil_module *m = read_base(text);
    assert_compiles_alike(m, args, LENGTH(args), GCC_UBSAN | LLVM_14 | LLVM_19 | NODE);
    assert_runs("grep -q '^%%tuple.* = type' module.ll");
    stil_module_release(m);
}

RUN_TESTS(CASE(ten_times_the_input_gives_ten_times_the_output),
          CASE(optimising_again_takes_no_more_memory), CASE(a_large_matcher_agrees_with_its_table),
          CASE(a_large_product_of_matrices_is_a_few_loops),
          CASE(values_that_are_not_live_together_share_their_room),
          CASE(stored_tensors_cross_borders),
          CASE(an_operator_of_a_user_is_unrolled_for_as_long_as_it_can_be),
          CASE(wide_tuples_and_their_literals_compile))
