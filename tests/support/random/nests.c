/* nests.c - the statements and programs of random nests.  They use locals, and so need no phis. */
#include "tests/support/random/nests.h"

#include "tests/support/random/nest_writer.h"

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
        advance_counter(w, &w->loops[level]);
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
        update_place(w, some_place(w, true));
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
            const loop_plan plan = plan_some_loop(w, false);
            open_planned_loop(w, plan, !ROLL(10));
            write_statements(w, 1 + ROLL(4));
            close_planned_loop(w);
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
