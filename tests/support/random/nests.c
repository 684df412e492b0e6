/* nests.c - writes random loop nests.  They use locals, so no phis need placing. */
#include "tests/support/random/nests.h"

#include <inttypes.h>

/* An object has OBJECT_SIZE bytes.  A
 * *tame* counter stays from 0 to LAST_INDEX, so that it can be an index as it is. */
enum { OBJECT_SIZE = 384, LAST_INDEX = 4, DEEPEST = 3, NUM_MIXED = 4 };

typedef struct {
    char text[32];
} word;

typedef struct {
    word counter, start, bound, step;
    const char *type, *test;
    int lead;
    bool is_tame, needs_fuel, tests_first;
} loop_plan;

typedef struct {
    FILE *out;
    uint64_t dice;
    unsigned number, temporaries, budget;
    unsigned favourite; /* among the objects */
    loop_plan loops[DEEPEST];
    unsigned depth;
} writer;

#define ROLL(bound) roll(&w->dice, bound)
#define PICK(...) \
    ((const char *const[]){__VA_ARGS__})[ROLL(LENGTH(((const char *const[]){__VA_ARGS__})))]
#define LINE(...) (fprintf(w->out, __VA_ARGS__), fputc('\n', w->out))

static word spell(const char *format, ...) STIL_PRINTF(1, 2);
static word spell(const char *format, ...)
{
    word made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    return made;
}

/* Writes `%t = OP_TYPE x, y`.  The type and `y` may be empty. */
static word apply(writer *w, const char *op, const char *type, word x, word y)
{
    const word result = spell("%%t%u", w->temporaries++);
    LINE("%s = %s%s%s %s%s%s", result.text, op, *type ? "_" : "", type, x.text, *y.text ? ", " : "",
         y.text);
    return result;
}

static word convert(writer *w, const char *op, word x)
{
    return apply(w, op, "", x, (word){""});
}

static word number(int64_t value)
{
    return spell("%" PRId64, value);
}

static bool is_narrow(const char *type)
{
    return strcmp(type, "i32") == 0;
}

static word as_type(writer *w, word x, const char *from, const char *to)
{
    if (strcmp(from, to) == 0)
        return x;
    return convert(w, is_narrow(to) ? "i64_to_i32" : PICK("i32_to_i64", "u32_to_i64"), x);
}

/* ---- Numbers ---- */

static int64_t some_edge(writer *w, const char *type)
{
    const int64_t most = is_narrow(type) ? INT32_MAX : INT64_MAX;
    return ROLL(2) ? 0 : ROLL(2) ? most : -most - 1;
}

static word near_to(writer *w, const char *type, int64_t edge)
{
    const uint64_t bits = (uint64_t)edge + ROLL(11) - 5;
    return number(is_narrow(type) ? (int32_t)bits : (int64_t)bits);
}

static word some_local(writer *w)
{
    return spell("$x%u", ROLL(NUM_MIXED));
}

static word some_leaf(writer *w, const char *type)
{
    const loop_plan *loop = w->depth ? &w->loops[ROLL(w->depth)] : NULL;
    switch (ROLL(8)) {
    case 0:
        return number((int)ROLL(9) - 2);
    case 1:
        return near_to(w, type, some_edge(w, type));
    case 2:
        return as_type(w, spell("%s", PICK("%a", "%b", "%c", "%n", "%m")), "i64", type);
    case 3:
    case 4:
        return as_type(w, some_local(w), "i64", type);
    case 5:
        return loop ? as_type(w, loop->bound, loop->type, type) : number(1);
    default:
        return loop ? as_type(w, loop->counter, loop->type, type) : number(0);
    }
}

static word some_number(writer *w, const char *type)
{
    word x = some_leaf(w, type);
    for (unsigned steps = ROLL(3); steps > 0; steps--) {
        const char *op = ROLL(8) ? PICK("add", "add", "sub", "mul", "mul", "and", "or", "xor",
                                        "min", "max", "shl", "shr", "ushr")
                                 : PICK("div", "udiv", "rem", "urem");
        const bool divides = strstr(op, "div") || strstr(op, "rem");
        x = apply(w, op, type, x,
                  ROLL(divides ? 5 : 2) ? number(1 + ROLL(15)) : some_leaf(w, type));
    }
    return x;
}

static const char *some_type(writer *w)
{
    return PICK("i64", "i64", "i32");
}

static word some_test(writer *w)
{
    const char *type = some_type(w);
    const word x = some_number(w, type), y = some_leaf(w, type);
    if (ROLL(12) == 0) {
        const word flag = spell("%%t%u", w->temporaries++);
        LINE("%s.sum, %s = %s_overflow_%s %s, %s", flag.text, flag.text, PICK("add", "sub", "mul"),
             type, x.text, y.text);
        return flag;
    }
    const word test =
        apply(w, PICK("eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"), type, x, y);
    if (ROLL(6) == 0)
        return apply(w, PICK("and", "or"), "bool", test, spell("%s", PICK("%odd", "$flag")));
    return ROLL(6) ? test : spell("%s", PICK("%odd", "%big", "$flag"));
}

static void mix_in(writer *w, word value)
{
    const word local = some_local(w);
    const word scaled = ROLL(2) ? local : apply(w, "mul", "i64", local, number(31));
    LINE("%s = %s %s, %s", local.text, PICK("add_i64", "xor_i64"), scaled.text, value.text);
}

/* ---- Memory ---- */

typedef struct {
    const char *pointer, *claim;
} object;

typedef struct {
    word address;
    const char *claim;
} place;

static object some_object(writer *w, bool writing)
{
    static const object all[] = {{"%p", ""},
                                 {"%p", ""},
                                 {"%q", ""},
                                 {"%q", ""},
                                 {"%own", ""},
                                 {"%whole", ""},
                                 {"%slot", ""},
                                 {"%lent", ""},
                                 {"$walk", ""},
                                 {"%red", " [region=red]"},
                                 {"%blue", " [region=blue]"},
                                 {"%table", " [region=constant]"}};
    const unsigned choice = ROLL(3) ? w->favourite + 3 * ROLL(2) : ROLL(LENGTH(all));
    return all[choice % (LENGTH(all) - writing)];
}

/* From 0 to LAST_INDEX. */
static word index_from(writer *w, const loop_plan *loop)
{
    const word wide = as_type(w, loop->counter, loop->type, "i64");
    return loop->is_tame ? wide : apply(w, "and", "i64", wide, number(3));
}

static word some_offset(writer *w)
{
    const unsigned kind = ROLL(8);
    if (kind < 3 || !w->depth)
        return number(ROLL(4) ? 8 * ROLL(3) : ROLL(20));
    if (kind == 3) {
        const word index =
            ROLL(3) ? index_from(w, &w->loops[ROLL(w->depth)]) : some_number(w, "i64");
        LINE("check_bounds %s, %s", index.text, PICK("3", "4", "5", "40", "%limit"));
        return apply(w, "mul", "i64", index, number(8));
    }
    word sum = number(ROLL(3) ? 8 * ROLL(2) : ROLL(12));
    for (unsigned terms = 1 + ROLL(2); terms > 0; terms--) {
        const word stride = spell("%s", PICK("1", "2", "4", "8", "8", "12", "40", "%row"));
        sum = apply(w, "add", "i64",
                    apply(w, "mul", "i64", index_from(w, &w->loops[ROLL(w->depth)]), stride), sum);
    }
    return sum;
}

static place some_place(writer *w, bool writing)
{
    if (ROLL(8) == 0)
        return (place){
            apply(w, "add_ptr", "", spell("%%fields"), number(8 * ROLL(3) + 4 * !ROLL(6))), ""};
    const object o = some_object(w, writing);
    return (place){apply(w, "add_ptr", "", spell("%s", o.pointer), some_offset(w)), o.claim};
}

static word load_from(writer *w, place at)
{
    const char *op = ROLL(2) ? "load_i64"
                             : PICK("load_i32", "load8_i32", "uload8_i32", "load16_i32",
                                    "uload16_i32", "load8_i64", "uload16_i64", "load32_i64",
                                    "uload32_i64", "load_f64", "load_f32", "load_bool");
    const word value = convert(w, op, spell("%s%s", at.address.text, at.claim));
    if (strstr(op, "bool"))
        return convert(w, "bool_to_i64", value);
    const word bits = strstr(op, "_f")
                          ? convert(w, strstr(op, "64") ? "f64_to_bits" : "f32_to_bits", value)
                          : value;
    return as_type(w, bits, strstr(op, "64") ? "i64" : "i32", "i64");
}

static void store_to(writer *w, place at, word value)
{
    const char *op = ROLL(2)
                         ? "store_i64"
                         : PICK("store_i32", "store_i32", "store8_i32", "store16_i32", "store8_i64",
                                "store16_i64", "store32_i64", "store_f64", "store_f32");
    value = as_type(w, value, "i64", strstr(op, "64") ? "i64" : "i32");
    if (strstr(op, "_f"))
        value = convert(w, strstr(op, "64") ? "bits_to_f64" : "bits_to_f32", value);
    LINE("%s %s, %s%s", op, at.address.text, value.text, at.claim);
}

static void update(writer *w, place at)
{
    const word old = load_from(w, at);
    store_to(w, at, apply(w, "add", "i64", old, some_number(w, "i64")));
}

static void write_rare_access(writer *w)
{
    const word global = spell("%%t%u", w->temporaries++);
    switch (ROLL(7)) {
    case 0:
        LINE("call @poke(%s, %s)", PICK("%lent", "%p", "%own"), some_leaf(w, "i64").text);
        break;
    case 1:
        LINE("copy_memory %s, %s, %s", PICK("%p", "%slot", "%own"), PICK("%q", "%slot", "%lent"),
             PICK("8", "20", "%n"));
        break;
    case 2:
        LINE("fill_memory %s, 7, %s", PICK("%q", "%slot", "%fields"), PICK("3", "16", "%m"));
        break;
    case 3:
        LINE("$walk = add_ptr %s, %u", PICK("%p", "%q", "%lent"), 4 * ROLL(3));
        break;
    case 4:
        LINE("%s = call @recurse%u(%s, %s)", global.text, w->number, PICK("%n", "%m"),
             some_leaf(w, "i64").text);
        mix_in(w, global);
        break;
    default:
        LINE("%s = get @count%u", global.text, w->number);
        mix_in(w, global);
        LINE("set @count%u, %s", w->number,
             apply(w, "add", "i64", global, some_leaf(w, "i64")).text);
    }
}

/* ---- Loops ---- */

static void plan_tame_loop(writer *w, loop_plan *p)
{
    const word other = ROLL(2) ? number(ROLL(LAST_INDEX + 1))
                               : spell("%%%s%s", PICK("n", "m"), is_narrow(p->type) ? "32" : "");
    const bool rises = ROLL(3), is_exact = p->tests_first && ROLL(5) == 0;
    p->start = rises ? number(is_exact ? 0 : !ROLL(4)) : other;
    p->bound = rises ? other : number(0);
    p->step = number((rises ? 1 : -1) * (int)(is_exact || ROLL(4) ? 1 : 2 + ROLL(2)));
    p->test = is_exact ? "ne" : rises ? PICK("lt", "lt", "le", "ult", "ule") : PICK("gt", "ge");
    p->lead = rises && !is_exact && ROLL(8) == 0;
}

/* Its start and its bound lie near a place where numbers wrap. */
static void plan_wild_loop(writer *w, loop_plan *p)
{
    const int64_t edge = some_edge(w, p->type);
    const word drift = spell("%%%s%s", PICK("n", "m"), is_narrow(p->type) ? "32" : "");
    const bool rises = ROLL(2);
    p->start = near_to(w, p->type, edge);
    p->start = ROLL(2) ? p->start : apply(w, "add", p->type, p->start, drift);
    p->needs_fuel = !p->tests_first || ROLL(3);
    if (!p->needs_fuel) {
        p->bound =
            apply(w, rises ? "add" : "sub", p->type, p->start, ROLL(2) ? drift : number(ROLL(10)));
        p->step = number(rises ? 1 : -1);
        p->test = rises ? PICK("lt", "ult", "ne") : PICK("gt", "ugt", "ne");
        return;
    }
    p->bound = near_to(w, p->type, ROLL(6) ? edge : some_edge(w, p->type));
    p->bound = ROLL(2) ? p->bound : apply(w, "sub", p->type, p->bound, drift);
    p->step = ROLL(10) ? number((rises ? 1 : -1) * (ROLL(10) ? 1 + (int)ROLL(3) : 1 << 30)) : drift;
    p->test = rises == (ROLL(8) > 0) ? PICK("lt", "le", "ult", "ule", "ne")
                                     : PICK("gt", "ge", "ugt", "uge", "ne");
    p->lead = ROLL(4) ? 0 : (int)ROLL(5) - 2;
}

static loop_plan plan_loop(writer *w, bool is_plain)
{
    loop_plan p = {.type = some_type(w),
                   .is_tame = ROLL(is_plain ? 6 : 2),
                   .tests_first = is_plain || ROLL(4)};
    (p.is_tame ? plan_tame_loop : plan_wild_loop)(w, &p);
    return p;
}

static word write_test(writer *w, const loop_plan *p)
{
    const word tested =
        p->lead ? apply(w, "add", p->type, p->counter, number(p->lead)) : p->counter;
    return apply(w, p->test, p->type, tested, p->bound);
}

static void advance(writer *w, const loop_plan *p)
{
    LINE("%s = add_%s %s, %s", p->counter.text, p->type, p->counter.text, p->step.text);
}

static void open_loop(writer *w, loop_plan plan, bool has_busy_header)
{
    loop_plan *p = &w->loops[w->depth];
    *p = plan;
    p->counter = spell("$%s_%u", p->type, w->depth);
    LINE("%s = %s %s", p->counter.text, *p->start.text == '%' ? "" : p->type, p->start.text);
    LINE("'l%u: %s %s{", w->depth, p->tests_first ? "while" : "do",
         ROLL(5) ? "" : PICK("[unroll] ", "[unroll=2] ", "[unroll=3] ", "[unroll=4] "));
    if (p->tests_first && has_busy_header)
        update(w, some_place(w, true));
    if (p->tests_first)
        LINE("} %s do {", write_test(w, p).text);
    if (p->needs_fuel) {
        LINE("$fuel = sub_i64 $fuel, 1");
        LINE("if %s { %s }", apply(w, "lt", "i64", spell("$fuel"), number(0)).text,
             PICK("break", "break", "break", "break 'l0", "return $x1"));
    }
    w->depth++;
}

static void close_loop(writer *w)
{
    const loop_plan *p = &w->loops[--w->depth];
    advance(w, p);
    if (p->tests_first)
        LINE("}");
    else
        LINE("} while %s", write_test(w, p).text);
}

/* ---- Nests that the kit may take ---- */

static place element_of(writer *w, object o, bool is_transposed)
{
    word offset = number(0);
    for (unsigned i = 0; i < w->depth; i++) {
        const loop_plan *loop = &w->loops[is_transposed ? w->depth - 1 - i : i];
        const word row = apply(w, "mul", "i64", offset, number(w->depth > 2 ? 2 : LAST_INDEX + 1));
        offset = apply(w, "add", "i64", row, index_from(w, loop));
    }
    offset = apply(w, "mul", "i64", offset, number(ROLL(8) ? 8 : 4));
    offset = apply(w, "add", "i64", offset, number(ROLL(3) ? 8 : 4 * ROLL(12)));
    return (place){apply(w, "add_ptr", "", spell("%s", o.pointer), offset), o.claim};
}

static void write_array_code(writer *w, object from, object to)
{
    const word value = load_from(w, element_of(w, from, !ROLL(4)));
    if (ROLL(3) == 0)
        mix_in(w, value);
    const loop_plan *loop = &w->loops[ROLL(w->depth)];
    const word sum = apply(w, "add", "i64", value, as_type(w, loop->counter, loop->type, "i64"));
    if (ROLL(5))
        store_to(w, element_of(w, to, !ROLL(6)), sum);
}

static void write_array_loops(writer *w)
{
    loop_plan plans[DEEPEST];
    const unsigned depth = 1 + ROLL(DEEPEST);
    for (unsigned i = 0; i < depth; i++)
        plans[i] = plan_loop(w, true);
    const object objects[] = {some_object(w, true), some_object(w, true)};
    for (unsigned nests = depth == 1 ? 2 : 1; nests > 0; nests--) {
        for (unsigned i = 0; i < depth; i++)
            open_loop(w, plans[i], false);
        const object from = objects[ROLL(2)];
        write_array_code(w, from, objects[ROLL(2)]);
        while (w->depth)
            close_loop(w);
    }
}

/* ---- Statements ---- */

static void write_exit(writer *w)
{
    const unsigned level = w->depth ? ROLL(w->depth) : 0, kind = ROLL(w->depth ? 10 : 2);
    if (kind == 0) {
        LINE("return %s", some_local(w).text);
    } else if (kind == 1) {
        LINE("trap %u", 300 + ROLL(4));
    } else if (kind < 6 || !w->loops[level].tests_first) {
        LINE("break 'l%u", level);
    } else {
        advance(w, &w->loops[level]);
        LINE("continue 'l%u", level);
    }
}

static void write_simple(writer *w)
{
    const unsigned kind = ROLL(12);
    if (kind < 3) {
        mix_in(w, load_from(w, some_place(w, false)));
    } else if (kind < 6) {
        const place at = some_place(w, true);
        store_to(w, at, some_number(w, "i64"));
    } else if (kind < 8) {
        update(w, some_place(w, true));
    } else if (kind < 10) {
        const char *type = some_type(w);
        mix_in(w, as_type(w, some_number(w, type), type, "i64"));
    } else if (kind < 11) {
        LINE("$flag = %s", ROLL(3) ? PICK("true", "false") : some_test(w).text);
    } else {
        write_rare_access(w);
    }
}

static void touch(writer *w, place at)
{
    if (ROLL(5) == 0)
        at.address = apply(w, "add_ptr", "", at.address, number(ROLL(6)));
    if (ROLL(2))
        mix_in(w, load_from(w, at));
    else
        store_to(w, at, some_number(w, "i64"));
}

static void write_statements(writer *w, unsigned count);

/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void touch_again_and_again(writer *w)
{
    const place at = some_place(w, true);
    for (unsigned times = 2 + ROLL(2); times > 0; times--) {
        const bool branches = ROLL(4) == 0;
        if (branches) {
            LINE("if %s {", some_test(w).text);
            touch(w, at);
            LINE("} else {");
        }
        touch(w, at);
        write_statements(w, ROLL(2));
        LINE("%s", branches ? "}" : "");
    }
}

/* A switch as C has it: a nest of scopes, with a case after each. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void write_cases(writer *w)
{
    enum { CASES = 4 };
    const unsigned first = w->temporaries;
    w->temporaries += CASES + 1;
    const word value = apply(w, "and", "i64", some_leaf(w, "i64"), number(7));
    for (unsigned i = CASES + 1; i-- > 0;)
        LINE("'s%u: scope {", first + i);
    if (ROLL(2)) {
        LINE("if %s {", some_test(w).text);
        LINE("if %s { break 's%u }", some_test(w).text, first + ROLL(CASES));
        LINE("break 's%u }", first + ROLL(CASES));
    }
    LINE("switch %s {", value.text);
    for (unsigned i = 0; i < CASES; i++)
        LINE("case %u { break 's%u }", i, first + i);
    LINE("default { break 's%u } } }", first + ROLL(CASES + 1));
    for (unsigned i = 1; i <= CASES; i++) {
        write_simple(w);
        write_statements(w, ROLL(2));
        if (ROLL(4))
            LINE("break 's%u", first + (ROLL(4) ? CASES : i + ROLL(CASES + 1 - i)));
        LINE("}");
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it */
static void write_statements(writer *w, unsigned count)
{
    for (; count > 0 && w->budget > 0; count--) {
        const unsigned kind = ROLL(16);
        w->budget--;
        if (kind < (w->depth ? 3 : 7) && w->depth < DEEPEST) {
            const loop_plan plan = plan_loop(w, false);
            open_loop(w, plan, !ROLL(10));
            write_statements(w, 1 + ROLL(4));
            close_loop(w);
            if (ROLL(3) == 0)
                mix_in(w, as_type(w, w->loops[w->depth].counter, plan.type, "i64"));
        } else if (kind < 10 && !w->depth) {
            write_array_loops(w);
        } else if (kind < 6) {
            LINE("if %s {", some_test(w).text);
            write_statements(w, ROLL(3));
            if (ROLL(3) == 0)
                write_exit(w);
            else if (ROLL(3) == 0)
                LINE("$flag = %s\n} else {", PICK("true", "false"));
            write_statements(w, ROLL(2));
            LINE("}%s",
                 ROLL(4) ? ""
                         : "\nif $flag { $x0 = add_i64 $x0, 5 } else { $x1 = xor_i64 $x1, $x0 }");
        } else if (kind == 13) {
            write_cases(w);
        } else if (kind > 13) {
            touch_again_and_again(w);
        } else {
            write_simple(w);
        }
    }
}

/* ---- Programs ---- */

static void write_kernel(writer *w)
{
    LINE("func @kernel%u(%%p: ptr, %%q: ptr, %%own: ptr [noalias], %%red: ptr, %%blue: ptr, "
         "%%table: ptr,\n"
         "%%a: i64, %%b: i64, %%c: i64) -> i64 %s{",
         w->number, ROLL(4) ? "[inline=never] " : "");
    for (unsigned i = 0; i < NUM_MIXED; i++)
        LINE("local $x%u: i64", i);
    for (unsigned i = 0; i < DEEPEST; i++)
        LINE("local $i32_%u: i32\nlocal $i64_%u: i64", i, i);
    LINE("local $fuel: i64\nlocal $flag: bool\nlocal $walk: ptr\n"
         "$fuel = 40; $walk = %%q; $x0 = %%a; $x1 = %%c\n"
         "%%n = urem_i64 %%a, 5; %%m = and_i64 %%b, 3; %%n32 = i64_to_i32 %%n; %%m32 = i64_to_i32 "
         "%%m\n"
         "%%row = mul_i64 %%n, 10; %%limit = and_i64 %%c, 31; %%odd = eq_i64 %%m, 1; %%big = "
         "gt_i64 %%a, %%c\n"
         "%%whole = address_of<@shared%u>; %%fields = stack_slot<40, 8>\n"
         "%%slot = stack_slot<%d, 8>; %%lent = stack_slot<%d, 8>",
         w->number, OBJECT_SIZE, OBJECT_SIZE);
    write_statements(w, 2 + ROLL(4));
    for (unsigned i = ROLL(4); i > 0; i--)
        mix_in(w, load_from(w, some_place(w, false)));
    LINE("%%low = xor_i64 $x0, $x1; %%high = sub_i64 $x2, $x3; %%all = add_i64 %%low, "
         "%%high\nreturn %%all\n}");
}

static void write_recursion(writer *w)
{
    LINE("func @recurse%u(%%n: i64, %%x: i64) -> i64 {\n%%done = le_i64 %%n, 0\nif %%done { return "
         "%%x }",
         w->number);
    for (unsigned calls = 1 + ROLL(2); calls-- > 0;) {
        const word less = apply(w, "sub", "i64", spell("%%n"), number(1 + ROLL(2)));
        const word next = apply(w, PICK("add", "mul", "xor"), "i64", spell("%%x"), less);
        if (calls)
            LINE("if %s {", apply(w, "lt", "i64", next, number(3)).text);
        word value = spell("%%t%u", w->temporaries++);
        LINE("%s = call @recurse%u(%s, %s)", value.text, w->number, less.text, next.text);
        value = ROLL(3) ? apply(w, PICK("add", "add", "mul", "sub"), "i64",
                                spell("%s", PICK("%x", "%n")), value)
                        : value;
        LINE("return %s\n}", value.text);
    }
}

static void write_program(writer *w)
{
    static const char *const names[] = {"shared", "own", "red", "blue", "table"};
    const unsigned n = w->number;
    for (size_t i = 0; i < LENGTH(names); i++) {
        fprintf(w->out, "data @%s%u align 8 = \"", names[i], n);
        for (int k = 0; k < OBJECT_SIZE; k++)
            fprintf(w->out, "\\x%02x", ROLL(256));
        LINE("\"");
    }
    LINE("global @count%u: i64 = 1", n);
    w->favourite = ROLL(100);
    write_recursion(w);
    write_kernel(w);
    for (int is_sum = 0; is_sum < 2; is_sum++) {
        LINE("export func @%s%u(%%a: i64, %%b: i64, %%c: i64) -> i64 {", is_sum ? "sum" : "run", n);
        for (size_t i = 0; i < LENGTH(names); i++)
            LINE("%%%s = address_of<@%s%u>", names[i], names[i], n);
        if (is_sum)
            LINE("%%0 = get @count%u; %%1 = call @hash(%%shared, %%0); %%2 = call @hash(%%own, "
                 "%%1)\n"
                 "%%3 = call @hash(%%red, %%2); %%result = call @hash(%%blue, %%3)",
                 n);
        else
            LINE(
                "%%skip = and_i64 %%c, %s; %%q = add_ptr %%shared, %%skip; %%p = add_ptr %%shared, "
                "8\n"
                "%%result = call @kernel%u(%%p, %%q, %%own, %%red, %%blue, %%table, %%a, %%b, %%c)",
                PICK("8", "15", "24"), n);
        LINE("return %%result\n}");
    }
}

stil_module *random_nests(uint64_t first, unsigned count)
{
    char *text = NULL;
    size_t size;
    writer own = {.out = open_memstream(&text, &size)}, *w = &own;
    LINE("func @poke(%%p: ptr, %%x: i64) [inline=never] {\n"
         "%%old = load_i64 %%p; %%new = sub_i64 %%x, %%old; store_i64 %%p, %%new\n}\n"
         "func @hash(%%p: ptr, %%seed: i64) -> i64 [inline=never] {\nlocal $i: i64\nlocal $sum: "
         "i64\n$sum = %%seed\n"
         "do { %%at = add_ptr %%p, $i; %%x = load_i64 %%at; %%y = rotl_i64 $sum, 5; %%z = mul_i64 "
         "%%y, 1000003\n"
         "$sum = add_i64 %%z, %%x; $i = add_i64 $i, 8; %%more = lt_i64 $i, %d } while "
         "%%more\nreturn $sum\n}",
         OBJECT_SIZE);
    for (unsigned i = 0; i < count; i++) {
        own = (writer){own.out, first + i, i, .budget = 24};
        write_program(w);
    }
    fclose(own.out);
    stil_module *module = read_base(text);
    free(text);
    return module;
}
