/* kernels.c - writes random loops over three arrays, which may overlap.  A round has two
 * locals of each type, which it first sets from the arrays. */
#include "tests/support/random/lines.h"
#include "tests/support/random/vectors.h"

enum { I32, I64, F32, F64, NUM_TYPES };
static const char *const type_names[] = {"i32", "i64", "f32", "f64"};

static const struct {
    const char *load, *store;
    unsigned size, type;
} elements[] = {{"uload8_i32", "store8_i32", 1, I32},   {"load8_i32", "store8_i32", 1, I32},
                {"uload16_i32", "store16_i32", 2, I32}, {"load16_i32", "store16_i32", 2, I32},
                {"load_i32", "store_i32", 4, I32},      {"load_i64", "store_i64", 8, I64},
                {"uload32_i64", "store32_i64", 4, I64}, {"load_f32", "store_f32", 4, F32},
                {"load_f64", "store_f64", 8, F64}};

typedef struct {
    FILE *out;
    uint64_t dice;
    const kernel_array *arrays;
    unsigned element[NUM_KERNEL_ARRAYS];
    unsigned num_types; /* many kernels have only small integers */
    unsigned temporaries, depth, budget;
    const char *steps[NUM_TYPES]; /* of the reductions */
    bool is_in_loop;
} writer;

static word define(writer *w, const char *format, ...) STIL_PRINTF(2, 3);
static word define(writer *w, const char *format, ...)
{
    word var;
    snprintf(var.text, sizeof var.text, "%%t%u", w->temporaries++);
    fprintf(w->out, "%s = ", var.text);
    va_list args;
    va_start(args, format);
    vfprintf(w->out, format, args);
    va_end(args);
    fputc('\n', w->out);
    return var;
}

static word some_local(writer *w, unsigned type)
{
    word local;
    snprintf(local.text, sizeof local.text, "$%s_%u", type_names[type], ROLL(2));
    return local;
}

static word converted(writer *w, word x, unsigned from, unsigned to)
{
    if (from == to)
        return x;
    return define(w, "%s_to_%s%s %s", from == I32 && ROLL(3) == 0 ? "u32" : type_names[from],
                  type_names[to], from >= F32 && to < F32 ? "_sat" : "", x.text);
}

/* The bits of a NaN that has been computed may be any. */
static word without_nan(writer *w, word x, unsigned type)
{
    return type < F32 ? x
                      : define(w, "select %s, %s, %s 1.5",
                               define(w, "eq_%s %s, %s", type_names[type], x.text, x.text).text,
                               x.text, type_names[type]);
}

/* ---- Values ---- */

static word place_in(writer *w, unsigned array)
{
    const unsigned size = elements[w->element[array]].size, spare = w->arrays[array].reach / size;
    word at = define(w, "add_ptr %%at%u, %u", array, size * ROLL(spare));
    if (w->is_in_loop && spare > 2 && ROLL(2))
        at = define(w, "add_ptr %%at%u, %s", array, define(w, "mul_i64 $inner, %u", size).text);
    return at;
}

static word load_from(writer *w, unsigned array, unsigned type)
{
    const unsigned element = w->element[array];
    return converted(w, define(w, "%s %s", elements[element].load, place_in(w, array).text),
                     elements[element].type, type);
}

static word some_leaf(writer *w, unsigned type)
{
    const unsigned other = ROLL(w->num_types);
    word index;
    switch (ROLL(12)) {
    case 0:
    case 1:
        return define(w, "%s %s%s", type_names[type], PICK("1", "3", "-2", "100", "255", "0"),
                      type < F32 ? "" : ".0");
    case 2:
        return converted(w, (word){"%k"}, I64, type);
    case 3:
        return converted(w, (word){"%index"}, I64, type);
    case 4:
        return converted(w, some_local(w, other), other, type);
    case 5:
        return load_from(w, ROLL(NUM_KERNEL_ARRAYS), type);
    case 6:
        index = converted(
            w, define(w, "and_i32 %s, 63", ROLL(4) ? some_local(w, I32).text : "%k32"), I32, I64);
        index = define(w, "add_ptr %%table, %s", define(w, "mul_i64 %s, 4", index.text).text);
        return converted(
            w, define(w, "%s %s", PICK("load_i32", "uload8_i32", "load16_i32"), index.text), I32,
            type);
    default:
        return some_local(w, type);
    }
}

static word some_test(writer *w)
{
    const unsigned type = ROLL(w->num_types);
    if (ROLL(8) == 0)
        return (word){"%odd"};
    const word x = some_local(w, type), y = some_leaf(w, type);
    const word test =
        define(w, "%s_%s %s, %s",
               type < F32 && ROLL(3) == 0 ? PICK("ult", "uge")
                                          : PICK("lt", "lt", "le", "gt", "ge", "eq", "ne"),
               type_names[type], x.text, y.text);
    return ROLL(6) ? test
                   : define(w, "%s_bool %s, %s", PICK("and", "or", "ne"), test.text,
                            define(w, "gt_i32 $i32_0, 40").text);
}

static word some_value(writer *w, unsigned type)
{
    const char *name = type_names[type];
    const word x = ROLL(3) ? some_local(w, type) : some_leaf(w, type), y = some_leaf(w, type);
    const unsigned choice = ROLL(8);
    if (choice == 0)
        return define(w, "select %s, %s, %s", some_test(w).text, x.text, y.text);
    if (choice == 1)
        return define(w, "%s_%s %s",
                      type < F32 ? PICK("neg", "not", "popcnt", "extend8")
                                 : PICK("neg", "abs", "sqrt", "floor"),
                      name, x.text);
    if (choice < 4 && type < F32)
        return define(
            w, "%s_%s %s, %s",
            PICK("shl", "shr", "ushr", "shr", "and", "div", "udiv", "rem", "urem", "min", "max"),
            name, x.text, PICK("1", "2", "3", "7", "8", "15", "255"));
    return define(w, "%s_%s %s, %s",
                  type < F32 && ROLL(3) == 0    ? PICK("and", "or", "xor", "shl", "shr")
                  : type >= F32 && ROLL(6) == 0 ? "div"
                                                : PICK("add", "add", "sub", "mul", "min", "max"),
                  name, x.text, y.text);
}

/* ---- Statements ---- */

static void store_some(writer *w)
{
    const unsigned element = w->element[0], type = ROLL(w->num_types), to = elements[element].type;
    const word value = without_nan(
        w, converted(w, ROLL(2) ? some_local(w, type) : some_value(w, type), type, to), to);
    LINE("%s %s, %s", elements[element].store, place_in(w, 0).text, value.text);
}

static void write_statements(writer *w, unsigned count);

/* Its lanes make the same number of rounds, or each its own. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void write_inner_loop(writer *w)
{
    const word bound = ROLL(2)   ? define(w, "and_i64 %%k, 3")
                       : ROLL(2) ? define(w, "i64 3")
                                 : converted(w, define(w, "and_i32 $i32_1, 3"), I32, I64);
    LINE("$inner = 0\nwhile [unroll=1] {");
    LINE("} %s do {", define(w, "lt_i64 $inner, %s", bound.text).text);
    w->is_in_loop = true;
    write_statements(w, 1 + ROLL(2));
    w->is_in_loop = false;
    LINE("$inner = add_i64 $inner, 1\n}");
    if (ROLL(2))
        LINE("$i64_0 = add_i64 $i64_0, $inner");
}

/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void write_if(writer *w)
{
    LINE("if %s {", some_test(w).text);
    write_statements(w, 1 + ROLL(2));
    if (ROLL(4) == 0)
        LINE("break%s", w->is_in_loop && ROLL(3) ? "" : " 'round");
    LINE("} else {");
    write_statements(w, ROLL(2));
    LINE("}");
}

/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void write_statements(writer *w, unsigned count)
{
    for (; count > 0 && w->budget > 0; count--) {
        const unsigned choice = ROLL(16), type = ROLL(w->num_types);
        w->budget--;
        if (choice < 2)
            write_if(w);
        else if (choice == 2 && !w->is_in_loop)
            write_inner_loop(w);
        else if (choice == 3)
            store_some(w);
        else if (choice < 6)
            LINE("$total_%s = %s_%s $total_%s, %s", type_names[type], w->steps[type],
                 type_names[type], type_names[type], some_value(w, type).text);
        else
            LINE("%s = %s", some_local(w, type).text, some_value(w, type).text);
    }
}

static void write_round(writer *w, const char *counter)
{
    LINE("%%index = %s $i\n%%back = sub_i64 %%last, %%index",
         *counter == '3' ? PICK("i32_to_i64", "u32_to_i64") : "");
    if (ROLL(8) == 0)
        LINE("check_bounds %%index, %s", PICK("%n", "%last", "50"));
    for (unsigned i = 0; i < NUM_KERNEL_ARRAYS; i++)
        LINE("%%at%u = add_ptr %%array%u, %s", i, i,
             define(w, "mul_i64 %s, %u", ROLL(8) ? "%index" : "%back", w->arrays[i].stride).text);
    for (unsigned i = 0; i < 2 * NUM_TYPES; i++)
        LINE("$%s_%u = %s", type_names[i / 2], i % 2, load_from(w, 1 + i % 2, i / 2).text);
    LINE("'round: scope {");
    write_statements(w, 1 + ROLL(6));
    if (ROLL(6))
        store_some(w);
    LINE("}");
    if (ROLL(8) == 0)
        LINE("$latest = %s", some_local(w, I32).text);
}

static void write_result(writer *w)
{
    word sum = converted(w, (word){"$latest"}, I32, I64);
    for (unsigned type = 0; type < NUM_TYPES; type++) {
        word total = without_nan(w, define(w, "$total_%s", type_names[type]), type);
        total = type < F32 ? total : define(w, "%s_to_bits %s", type_names[type], total.text);
        sum = define(w, "add_i64 %s, %s", define(w, "mul_i64 %s, 31", sum.text).text,
                     converted(w, total, type % 2, I64).text);
    }
    LINE("return %s\n}", sum.text);
}

char *random_kernel(uint64_t seed, const char *annotation, kernel_array arrays[NUM_KERNEL_ARRAYS])
{
    char *text = NULL;
    size_t size;
    writer own = {open_memstream(&text, &size), seed, arrays, .budget = 10}, *w = &own;
    w->num_types = ROLL(3) ? 1 + ROLL(NUM_TYPES) : 1;
    for (unsigned i = 0; i < NUM_KERNEL_ARRAYS; i++) {
        w->element[i] =
            i && ROLL(2) ? w->element[0] : ROLL(w->num_types == 1 ? 5 : LENGTH(elements));
        const unsigned bytes = elements[w->element[i]].size;
        arrays[i] = (kernel_array){bytes * (ROLL(6) ? 1 : 2 + ROLL(4)),
                                   bytes * (ROLL(3) ? 1 : 2 + ROLL(2))};
    }
    const char *counter = PICK("64", "64", "32");
    LINE("stil 1 base\nexport func @kernel(%%array0: ptr, %%array1: ptr, %%array2: ptr, %%table: "
         "ptr, %%n: i64, %%k: i64) -> i64 {\n"
         "local $i: i%s\nlocal $inner: i64\nlocal $latest: i32",
         counter);
    for (unsigned type = 0; type < NUM_TYPES; type++) {
        const char *name = type_names[type];
        LINE("local $%s_0: %s\nlocal $%s_1: %s\nlocal $total_%s: %s", name, name, name, name, name,
             name);
        w->steps[type] = type < F32
                             ? PICK("add", "add", "sub", "mul", "min", "max", "and", "or", "xor")
                             : PICK("add", "min", "max");
    }
    LINE("$i = 0; $latest = 7; $total_i32 = 77; $total_i64 = -5; $total_f32 = 0.5; $total_f64 = "
         "2.0\n"
         "%%last = sub_i64 %%n, 1; %%odd = gt_i64 %%k, 5; %%k32 = i64_to_i32 %%k; %%n32 = "
         "i64_to_i32 %%n; %%n64 = %%n\n"
         "while %s { %%more = lt_i%s $i, %%n%s } %%more do {",
         annotation, counter, counter);
    write_round(w, counter);
    LINE("$i = add_i%s $i, 1\n}", counter);
    write_result(w);
    fclose(own.out);
    return text;
}
