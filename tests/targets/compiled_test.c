/* What the back ends write runs as the interpreter does, and draws no warning. */
#include "tests/support/compiled.h"
#include "tests/support/paint.h"

static const int64_t few_args[][3] = {{0, 0, 0},  {1, 2, 3}, {5, -1, 2},
                                      {-3, 8, 0}, {7, 7, 1}, {2, 0, 6}};

/* A text that grows, and then becomes a module. */
typedef struct {
    char *text;
    size_t length;
    FILE *file;
} draft;

static FILE *begin(draft *d, const char *il)
{
    d->file = open_memstream(&d->text, &d->length);
    fprintf(d->file, "stil 1 %s\nimport func @emit(i64) writes\n", il);
    return d->file;
}

static void check(draft *d, const int64_t (*args)[3], size_t count, unsigned compilers)
{
    fclose(d->file);
    stil_module *m = read_with(paint_il(), d->text);
    free(d->text);
    assert_compiles_alike(m, args, count, compilers);
    stil_module_release(m);
}

TEST(random_programs)
{
    static const char *const passes[] = {NULL, "single-exits", "leave-ssa", "inline"};
    static random_program p;
    for (uint64_t seed = 0; seed < seeds_to_try(120);) {
        draft d;
        FILE *file = begin(&d, "base");
        do {
            generate_program(&p, seed, seed % 2);
            stil_module *m = build_program(&p, STIL_DEFAULT_UNWRITTEN);
            if (seed % 3 == 0)
                stil_optimize(m, NULL);
            if (seed / 2 % 7 < LENGTH(passes) && passes[seed / 2 % 7])
                run_pass(m, passes[seed / 2 % 7]);
            for (stil_node *s = stil_first_symbol(m); s; s = stil_next_symbol(s)) {
                char name[40];
                snprintf(name, sizeof name, "%s_%u", stil_name(s), (unsigned)seed);
                stil_set_name(s, stil_linkage_of(s) == STIL_IMPORTED ? "emit" : name);
            }
            for (stil_node *s = stil_first_symbol(m); s; s = stil_next_symbol(s))
                if (stil_linkage_of(s) != STIL_IMPORTED)
                    stil_print(file, s, 0);
            stil_module_release(m);
        } while (++seed % 120);
        check(&d, few_args, LENGTH(few_args), EVERY_COMPILER | NODE);
    }
}

/* ---- Every operator on scalars ---- */

static void put_operand(FILE *file, stil_type_kind kind, unsigned i)
{
    static const char *const from_bits[] = {[STIL_TYPE_BOOL] = "lt_i64 %%p%u, 0",
                                            [STIL_TYPE_I32] = "%%narrow%u",
                                            [STIL_TYPE_I64] = "%%p%u",
                                            [STIL_TYPE_F32] = "f64_to_f32 %%real%u",
                                            [STIL_TYPE_F64] = "%%real%u",
                                            [STIL_TYPE_PTR] = "i64_to_ptr %%p%u"};
    fprintf(file, "%%narrow%u = i64_to_i32 %%p%u; %%real%u = bits_to_f64 %%p%u; %%x%u = ", i, i, i,
            i, i);
    fprintf(file, from_bits[kind], i);
    fputs("\n", file);
}

/* All NaNs count as one. */
static void emit_result(FILE *file, stil_type_kind kind, unsigned i)
{
    const char *type = stil_type_name(stil_scalar_type(kind));
    if (kind == STIL_TYPE_F32 || kind == STIL_TYPE_F64)
        fprintf(file,
                "%%d%u = %s %%r%u; %%n%u = ne_f64 %%d%u, %%d%u; %%b%u = f64_to_bits %%d%u; %%e%u = "
                "select %%n%u, 1, %%b%u\n",
                i, kind == STIL_TYPE_F32 ? "f32_to_f64" : "", i, i, i, i, i, i, i, i, i);
    else
        fprintf(file, "%%e%u = %s%s %%r%u\n", i, kind == STIL_TYPE_I64 ? "" : type,
                kind == STIL_TYPE_I64 ? "" : "_to_i64", i);
    fprintf(file, "call @emit(%%e%u)\n", i);
}

static bool is_scalar_op(const stil_op_desc *op)
{
    bool is = op->num_results && !op->num_attrs && !strstr(op->table, "simd") &&
              !(stil_op_traits(op) & (STIL_READS | STIL_WRITES));
    return is && stil_scalar_type(op->results[0].kind) && !strstr(op->name, "_to_bits") &&
           !strstr(op->name, "copysign") && !strstr(op->name, "func_to_ptr");
}

/* What WebAssembly leaves to the host's library, or cannot do with pointers of 32 bits. */
static bool is_for_the_host(const stil_op_desc *op)
{
    return strstr(op->table, "math.def") || strstr(op->name, "ptr");
}

static void check_scalar_operators(unsigned compilers)
{
    static const double reals[] = {
        -0.0,      0.5,    -1,      1.5,     -2.5,          -0.99,         INFINITY,
        -INFINITY, NAN,    0x1p31,  -0x1p31, -2147483648.5, -2147483649.0, 4294967295.5,
        0x1p32,    0x1p63, -0x1p63, 0x1p64,  1e300};
    static const int64_t ints[] = {0,
                                   1,
                                   -1,
                                   7,
                                   33,
                                   64,
                                   -200,
                                   INT32_MIN,
                                   INT32_MAX,
                                   0x8000,
                                   INT64_MIN,
                                   INT64_MAX,
                                   0x123456789abcdef};
    enum { COUNT = LENGTH(reals) + LENGTH(ints) };
    static int64_t values[COUNT], args[COUNT * COUNT][3];
    memcpy(values, reals, sizeof reals);
    memcpy(values + LENGTH(reals), ints, sizeof ints);
    for (size_t i = 0; i < LENGTH(args); i++)
        memcpy(args[i], (int64_t[]){values[i / COUNT], values[i % COUNT], values[i * 7 % COUNT]},
               sizeof args[i]);
    draft d;
    FILE *file = begin(&d, "base");
    for (size_t code = 0; code < base_il()->num_ops; code++) {
        const stil_op_desc *op = base_il()->ops[code];
        if (!is_scalar_op(op) || ((compilers & NODE) && is_for_the_host(op)))
            continue;
        fprintf(file, "export func @try_%s(%%p0: i64, %%p1: i64, %%p2: i64) -> i64 {\n", op->name);
        for (unsigned i = 0; i < op->num_operands; i++)
            put_operand(file, op->operands[i].kind, i);
        fprintf(file, "%%r0%s = %s", op->num_results > 1 ? ", %r1" : "", op->name);
        for (unsigned i = 0; i < op->num_operands; i++)
            fprintf(file, "%s %%x%u", i ? "," : "", i);
        fputs("\n", file);
        for (unsigned i = 0; i < op->num_results; i++)
            emit_result(file, op->results[i].kind, i);
        fputs("return 0 }\n", file);
    }
    check(&d, (const int64_t(*)[3])args, LENGTH(args), compilers);
}

TEST(every_scalar_operator_on_edge_values)
{
    check_scalar_operators(EVERY_COMPILER);
    check_scalar_operators(NODE);
}

static void check_accesses(unsigned compilers)
{
    draft d;
    FILE *file = begin(&d, "base");
    for (size_t code = 0; code < base_il()->num_ops; code++) {
        const stil_op_desc *op = base_il()->ops[code];
        if ((!strstr(op->name, "load") && !strstr(op->name, "store")) || strstr(op->table, "simd"))
            continue;
        bool is_narrow = (compilers & NODE) && strstr(op->name, "ptr");
        fprintf(
            file,
            "export func @try_%s(%%p0: i64, %%bits: i64, %%p2: i64) -> i64 {\n"
            "%%p1 = and_i64 %%bits, %s\n"
            "%%slot = stack_slot<16, 8>; fill_memory %%slot, 0x9c, 12; %%odd = add_ptr %%slot, 1\n",
            op->name, is_narrow ? "0xffffffff" : "-1");
        if (op->num_results) {
            fprintf(file, "store_i64 %%odd, %%p1; %%r0 = %s %%odd\n", op->name);
            emit_result(file, op->results[0].kind, 0);
        } else {
            put_operand(file, op->operands[1].kind, 1);
            fprintf(file, "%s %%odd, %%x1\n", op->name);
        }
        fputs("copy_memory %slot, %odd, 9; %all = load_i64 %slot; return %all }\n", file);
    }
    check(&d, (const int64_t[][3]){{0, 0x3ff18283848586f7, 0}, {0, -0x3ff0000000000100, 0}}, 2,
          compilers);
}

TEST(every_load_and_store)
{
    check_accesses(EVERY_COMPILER);
    check_accesses(NODE);
}

/* ---- Whole programs ---- */

static void check_file(const char *il, const char *path, unsigned compilers)
{
    draft d;
    FILE *to = begin(&d, il), *from = fopen(path, "r");
    for (int c; (c = getc(from)) != EOF;)
        putc(c, to);
    fclose(from);
    check(&d, few_args, LENGTH(few_args), compilers);
}

TEST(every_construct)
{
    check_file("tensor", "tests/targets/constructs.txt", EVERY_COMPILER | NODE);
}

TEST(operators_and_types_of_a_user)
{
    draft d;
    fputs("global @paper: rgb\n"
          "export func @f(%grey: i64, %rgb: i64, %lerp: i64) -> i64 {\n"
          "%level = i64_to_f32 %grey; %color = grey %level; %old = get @paper; set @paper, %color\n"
          "%red, %green, %odd = split %old; %x = f32_to_f64 %red; %y = i64_to_f64 %rgb\n"
          "%mixed = lerp %x, %y, 0.25; %curved = gamma<2.0, true> %mixed; %fine = lt_f64 %curved, "
          "5.0; require %fine\n"
          "%r = f64_to_bits %curved; return %r }\n",
          begin(&d, "paint"));
    check(&d, few_args, LENGTH(few_args), GCC_UBSAN | CLANG_C | ENGINES);

    stil_module *m =
        read_with(paint_il(), "stil 1 paint\nfunc @f() -> f64 {\n%r = sum 1.0, 2.0; return %r }");
    assert_false(stil_print_llvm(stderr, m, 0));
    assert_int_equal(stil_first_diagnostic(m)->position.line, 3);
    assert_error(m, "the operator sum has neither a meaning in C nor a lowering");
    m = read_with(paint_il(), "stil 1 paint\nfunc @f() -> f64 { %r = sum 1.0, 2.0; return %r }");
    assert_false(stil_print_c(stderr, m, 0));
    assert_error(m, "the operator sum has neither a meaning in C nor a lowering");
}

/* Ifs, loops, switches and scopes by turns, far deeper than compilers take, and a long else-if. */
TEST(deep_nesting)
{
    enum { DEPTH = 400, CHAIN = 1500 };
    draft d;
    FILE *file = begin(&d, "base");
    fputs("export func @deep(%a: i64, %b: i64, %c: i64) -> i64 {\nlocal $n: i64\n", file);
    for (int i = 0; i < DEPTH; i++) {
        fprintf(file, "$n = add_i64 $n, %%a; %%v%d = add_i64 $n, %d; %%t%d = ne_i64 %%v%d, 1000\n",
                i, i, i, i);
        if (i % 4 == 0)
            fprintf(file, "if %%t%d {\n", i);
        else if (i % 4 == 1)
            fprintf(file,
                    "'l%d: while { $n = add_i64 $n, 1; %%w%d = urem_i64 $n, 7; %%u%d = ne_i64 "
                    "%%w%d, 9 } %%u%d do {\n",
                    i, i, i, i, i);
        else
            fprintf(file,
                    i % 4 == 2 ? "switch %%v%d { case 700 { } case 900 { continue } default {\n"
                               : "'s%d: scope {\n",
                    i);
    }
    for (int i = DEPTH; i-- > 0;) {
        fprintf(file,
                "call @emit(%%v%d); %%m%d = urem_i64 $n, 97; %%k%d = eq_i64 %%m%d, %%b; $n = "
                "add_i64 $n, 3\n",
                i, i, i, i);
        if (i > 8)
            fprintf(file, "if %%k%d { break 's%d }\n", i, i / 4 * 4 - 5);
        fputs(i % 4 == 0   ? "} else { $n = neg_i64 $n }\n"
              : i % 4 == 1 ? "break }\n"
              : i % 4 == 2 ? "} }\n"
                           : "}\n",
              file);
    }
    fputs("return $n }\nexport func @chain(%a: i64, %b: i64, %c: i64) -> i64 {\n%x = mul_i64 %a, "
          "211\n",
          file);
    for (int i = 0; i < CHAIN; i++)
        fprintf(file, "%%t%d = eq_i64 %%x, %d; if %%t%d { call @emit(%d) } else {\n", i, i, i, i);
    for (int i = 0; i < CHAIN; i++)
        fputs("}\n", file);
    fputs("return 0 }\n", file);
    check(&d, few_args, LENGTH(few_args), GCC_UBSAN | CLANG_C | LLVM_14 | OBJECT | NODE);
}

/* Every word that the headers of emitted C have, as a function, a global and a var. */
TEST(names_that_c_has_taken)
{
    assert_runs("printf '#include <%%s.h>\\n' math stdbool stdint stdio stdlib string >all.c && "
                "{ gcc -E -P all.c; gcc -E -dM all.c; clang -E -dM all.c; } | grep -oE "
                "'\\b[A-Za-z]\\w*' | sort -u >words");
    draft d;
    FILE *file = begin(&d, "base"), *words = open_scratch("words", "r"), *calls = tmpfile();
    for (char word[200]; fscanf(words, "%199s", word) == 1;) {
        fprintf(file, "func @%s(%%%s: i64) -> i64 { %%r = add_i64 %%%s, 1; return %%r }\n", word,
                strcmp(word, "r") ? word : "q", strcmp(word, "r") ? word : "q");
        fprintf(calls, "$n = call @%s($n)\n", word);
    }
    fputs("export func @all_of_them(%a: i64, %b: i64, %c: i64) -> i64 { local $n: i64\n", file);
    rewind(calls);
    for (int c; (c = getc(calls)) != EOF;)
        putc(c, file);
    fputs("return $n }\n", file);
    fclose(words);
    fclose(calls);
    check(&d, few_args, 1, GCC_OPTIMIZING | CLANG_C | LLVM_14 | OBJECT | ENGINES);
}

RUN_TESTS(CASE(random_programs), CASE(every_scalar_operator_on_edge_values),
          CASE(every_load_and_store), CASE(every_construct), CASE(operators_and_types_of_a_user),
          CASE(deep_nesting), CASE(names_that_c_has_taken))
