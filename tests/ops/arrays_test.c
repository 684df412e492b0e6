/* Random pipelines of arrays give in every engine, fused or not, what the interpreter gives by
 * making each array in turn.  They leave no memory behind, even when they trap. */
#include <inttypes.h>

#include "run/engines/guard.h"
#include "tests/support/programs.h"

enum { MOST_ARRAYS = 64 };

typedef struct {
    bool is_float;
    int axes;
} shape;

typedef struct {
    FILE *out;
    uint64_t dice;
    shape arrays[MOST_ARRAYS];
    int count, names;
} author;

#define SAY(...) fprintf(w->out, __VA_ARGS__)

static int dice(author *w, int bound)
{
    return (int)roll(&w->dice, (uint32_t)bound);
}

static const char *type_of_elements(shape s)
{
    return s.is_float ? "f64" : "i64";
}

/* Mostly the latest, which makes chains. */
static int pick_array(author *w)
{
    return dice(w, 4) ? w->count - 1 : dice(w, w->count);
}

static void define(author *w, shape s)
{
    SAY("%%a%d = ", w->count);
    w->arrays[w->count++] = s;
}

/* The rest of a body that has the i64 %t. */
static void finish_body(author *w, bool gives_float, int visible)
{
    const int other = visible ? dice(w, visible) : 0;
    switch (dice(w, 12)) {
    case 0:
        SAY("%%d = rem_i64 %%t, 97; %%u = div_i64 1000, %%d\n");
        break;
    case 1:
        SAY("%%c = gt_i64 %%t, %%k; local $u: i64; $u = %%t; if %%c { $u = sub_i64 %%t, %%n }; %%u "
            "= $u\n");
        break;
    case 2:
        SAY("%%l = load_i64 %%memory; %%u = add_i64 %%t, %%l\n");
        break;
    case 3:
        if (!dice(w, 3)) {
            SAY("%%g = get @seen; %%u = xor_i64 %%g, %%t; %%h = mul_i64 %%u, 3; set @seen, %%h\n");
            break;
        } /* fall through */
    case 4:
        if (visible && !w->arrays[other].is_float) {
            SAY("%%e = element_at %%a%d%.*s; %%u = add_i64 %%t, %%e\n", other,
                3 * w->arrays[other].axes, ", 0, 0, 0, 0");
            break;
        } /* fall through */
    default:
        SAY("%%p = mul_i64 %%t, %d; %%u = add_i64 %%p, %%k\n", dice(w, 9) - 3);
    }
    SAY(gives_float ? "%%v = i64_to_f64 %%u; %%r = mul_f64 %%v, 0.37; return %%r\n}\n"
                    : "return %%u\n}\n");
}

static void take_as_integer(author *w, const char *name, const char *value, shape s)
{
    SAY(s.is_float ? "%%%s = f64_to_i64_sat %%%s\n" : "%%%s = %%%s\n", name, value);
}

static const char *notes_for(author *w, bool may_share)
{
    return !dice(w, 12) ? "[stored]" : may_share && !dice(w, 6) ? "[parallel]" : "";
}

static void say_source(author *w)
{
    const shape s = {dice(w, 2), 1 + dice(w, 3)};
    static const char *const sizes[] = {"%n", "%n, %m", "3, %m, %n"};
    if (dice(w, 3)) {
        define(w, s);
        SAY("generate %s do (%.*s) -> %s {\n%%j = shl_i64 %%i0, 2; %%t = sub_i64 %%j, %%i%d\n",
            sizes[s.axes - 1], 10 * s.axes - 2, "%i0: i64, %i1: i64, %i2: i64", type_of_elements(s),
            s.axes - 1);
        finish_body(w, s.is_float, w->count - 1);
    } else {
        define(w, (shape){false, s.axes});
        SAY("from_memory<i64> %%memory, %s\n", sizes[s.axes - 1]);
    }
}

static void say_with_body(author *w, int from, shape s, int kind)
{
    shape made = {dice(w, 2), s.axes};
    if (kind == 0) {
        define(w, made);
        SAY("map %%a%d %s do (%%x: %s) -> %s {\n", from, notes_for(w, false), type_of_elements(s),
            type_of_elements(made));
        take_as_integer(w, "t", "x", s);
        finish_body(w, made.is_float, w->count - 1);
        return;
    }
    int second = from ? from - 1 : from;
    second = w->arrays[second].axes == s.axes && dice(w, 2) ? second : from;
    const shape other = kind == 1 ? w->arrays[second] : made;
    made.axes -= kind == 2 && s.axes > 1;
    define(w, made);
    if (kind == 1)
        SAY("zip %%a%d, %%a%d do (%%y: %s, %%x: %s)", second, from, type_of_elements(other),
            type_of_elements(s));
    else
        SAY("%s %%a%d, %s do (%%y: %s, %%x: %s)", made.axes < s.axes ? "reduce" : "scan", from,
            made.is_float ? "0.5" : "%k", type_of_elements(other), type_of_elements(s));
    SAY(" -> %s {\n", type_of_elements(made));
    take_as_integer(w, "x1", "x", s);
    take_as_integer(w, "y1", "y", other);
    SAY("%%t = sub_i64 %%x1, %%y1\n");
    finish_body(w, made.is_float, w->count - 1);
}

/* It goes through phis and calls, which must count its references. */
static void say_detour(author *w, int from, shape s)
{
    const int name = w->names++;
    SAY("local $a%d: array<%s, %d>; $a%d = %%a%d; local $i%d: i64\n", name, type_of_elements(s),
        s.axes, name, from, name);
    SAY("while { %%more%d = lt_i64 $i%d, %%m } %%more%d do {\n%%odd%d = eq_i64 $i%d, %d\n", name,
        name, name, name, name, dice(w, 3));
    SAY("if not %%odd%d { $a%d = map $a%d do (%%x: %s) -> %s { %%y = neg_%s %%x; return %%y } }\n",
        name, name, name, type_of_elements(s), type_of_elements(s), type_of_elements(s));
    if (!s.is_float && s.axes == 1)
        SAY("%%pair%d = call @either($a%d, %%a%d, %%odd%d); $a%d = element %%pair%d, 0\n", name,
            name, from, name, name, name);
    SAY("$i%d = add_i64 $i%d, 1\n}\n", name, name);
    define(w, s);
    SAY("get $a%d\n", name);
}

static void say_step(author *w)
{
    const int from = pick_array(w), kind = dice(w, 13), name = w->names++;
    const shape s = w->arrays[from];
    const int axis = dice(w, s.axes);
    if (kind < 4) {
        say_with_body(w, from, s, kind);
    } else if (kind < 6 && s.axes == 1) {
        define(w, s);
        SAY("filter %%a%d do (%%x: %s) -> bool {\n", from, type_of_elements(s));
        take_as_integer(w, "t", "x", s);
        SAY("%%b = and_i64 %%t, %d; %%c = ne_i64 %%b, 1; return %%c\n}\n", 1 + 2 * dice(w, 2));
    } else if (kind < 6) {
        define(w, (shape){s.is_float, s.axes - 1});
        SAY("sum %%a%d %s\n", from, notes_for(w, true));
    } else if (kind == 6) {
        SAY("%%s%d = size<%d> %%a%d; %%c%d = sub_i64 %%s%d, 1\n", name, axis, from, name, name);
        define(w, s);
        SAY("slice<%d> %%a%d, %d, %%c%d\n", axis, from, dice(w, 41) / 20, name);
    } else if (kind == 7) {
        define(w, s);
        SAY("transpose_array<%d, %d> %%a%d %s\n", axis, dice(w, s.axes), from, notes_for(w, true));
    } else if (kind == 8 && s.axes < 4) {
        define(w, (shape){s.is_float, s.axes + 1});
        SAY("windows<%d> %%a%d, %s\n", axis, from,
            (const char *[]){"1", "2", "2", "%m"}[dice(w, 4)]);
    } else if (kind == 9 && s.axes < 4) {
        SAY("%%q%d = add_ptr %%memory, %d; to_memory %%q%d, %%a%d %s\n", name, 8 * dice(w, 3), name,
            from, notes_for(w, true));
        say_source(w);
    } else if (kind == 10) {
        say_detour(w, from, s);
    } else {
        say_with_body(w, from, s, 0);
    }
}

static void say_checksum(author *w, int from)
{
    shape s = w->arrays[from];
    const int name = w->names++;
    for (; s.axes > 1; from = w->count - 1) {
        const char *type = type_of_elements(s);
        s.axes--;
        define(w, s);
        SAY("reduce %%a%d, %s 1 do (%%y: %s, %%x: %s) -> %s { %%z = mul_%s %%y, 3; %%r = sub_%s "
            "%%z, %%x; return %%r }\n",
            from, type, type, type, type, type, type);
    }
    if (dice(w, 2)) {
        SAY("%%sum%d = sum %%a%d %s\n", name, from, notes_for(w, !s.is_float));
        SAY(s.is_float ? "%%h%d = f64_to_bits %%sum%d\n" : "%%h%d = %%sum%d\n", name, name);
    } else {
        SAY("%%h%d = reduce %%a%d, 7 do (%%y: i64, %%x: %s) -> i64 {\n", name, from,
            type_of_elements(s));
        take_as_integer(w, "t", "x", s);
        SAY("%%z = mul_i64 %%y, 31; %%r = add_i64 %%z, %%t; return %%r\n}\n");
    }
    SAY("$hash = mul_i64 $hash, 1021; $hash = add_i64 $hash, %%h%d\n", name);
}

static char *random_pipeline(uint64_t seed)
{
    char *text;
    size_t length;
    author *w = &(author){.out = open_memstream(&text, &length), .dice = seed};
    SAY("stil 1 array\nglobal @seen: i64\n"
        "func @either(%%a: array<i64, 1>, %%b: array<i64, 1>, %%c: bool) -> tuple<array<i64, 1>, "
        "bool> [inline=never] {\n"
        "%%x = select %%c, %%a, %%b; %%pair = cons %%x, %%c; return %%pair\n}\n"
        "export func @main(%%n: i64, %%m: i64, %%k: i64) -> i64 {\nlocal $hash: i64\nset @seen, 0\n"
        "%%memory = stack_slot<16000, 8>\n"
        "%%start = generate 300 do (%%i: i64) -> i64 { %%x = mul_i64 %%i, %%i; return %%x }\n"
        "to_memory %%memory, %%start\n");
    say_source(w);
    for (int steps = 1 + dice(w, 9); steps > 0; steps--)
        say_step(w);
    say_checksum(w, w->count - 1);
    if (!dice(w, 3))
        say_checksum(w, dice(w, w->count));
    SAY("%%g = get @seen; %%r = add_i64 $hash, %%g; return %%r\n}\n");
    fclose(w->out);
    return text;
}

/* ---- Running ---- */

static const int64_t arguments[][3] = {{7, 3, 5}, {6, 4, -2}, {2, 2, 11}, {0, 2, 1}, {-1, 3, 0}};

typedef struct {
    bool leaks, traps[LENGTH(arguments)];
    int64_t results[LENGTH(arguments)];
} outcomes;

static outcomes interpret_all(stil_module *m)
{
    outcomes found = {.traps = {false}};
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    assert_non_null(context);
    for (size_t i = 0; i < LENGTH(arguments); i++) {
        stil_value args[] = {{arguments[i][0]}, {arguments[i][1]}, {arguments[i][2]}}, result = {0};
        found.traps[i] =
            stil_run(context, stil_find_func(m, "main"), args, 3, &result) == STIL_TRAPPED;
        found.results[i] = result.i64;
    }
    stil_context_release(context);
    stil_program_release(program);
    return found;
}

typedef struct {
    stil_c_func code;
    const int64_t *args;
    int64_t *result;
} call;

static void make_the_call(void *user)
{
    const call *c = user;
    *c->result =
        ((int64_t(*)(int64_t, int64_t, int64_t))c->code)(c->args[0], c->args[1], c->args[2]);
}

static outcomes run_all(stil_module *m, stil_engine engine, size_t threads)
{
    outcomes found = {.traps = {false}};
    const char *const cc[] = {"cc", "-O1", NULL};
    stil_code *code = stil_compile(m, &(stil_engine_options){engine, .cc = cc, .threads = threads});
    assert_verifies(m);
    for (size_t i = 0; i < LENGTH(arguments); i++) {
        found.traps[i] = stil_guard(
            make_the_call, &(call){stil_code_func(code, "main"), arguments[i], &found.results[i]},
            NULL);
        found.leaks |= *thread_frames() != NULL;
    }
    stil_code_release(code);
    return found;
}

static void assert_agree(const outcomes *wanted, outcomes found, const char *text, const char *how)
{
    for (size_t i = 0; i < LENGTH(arguments); i++) {
        if (!found.leaks && wanted->traps[i] == found.traps[i] &&
            wanted->results[i] == found.results[i])
            continue;
        fputs(text, stderr);
        fail_msg("%s, with arguments %zu: expected %" PRId64 ", found %" PRId64 "%s", how, i,
                 wanted->results[i], found.results[i], found.leaks ? ", and a leak" : "");
    }
}

TEST(pipelines_agree_before_and_after_fusion)
{
    size_t returned = 0, tried = 0;
    for (uint64_t seed = first_seed(); seed < first_seed() + seeds_to_try(150); seed++, tried++) {
        char *text = random_pipeline(last_seed = seed);
        stil_module *m = read_with(NULL, text);
        assert_verifies(m);
        const outcomes wanted = interpret_all(m);
        returned += !wanted.traps[0];
        for (int is_fused = 0; is_fused < 2; is_fused++) {
            assert_round_trip(m);
            assert_agree(&wanted, run_all(m, STIL_ENGINE_INTERPRETER, 1 + seed % 2), text,
                         "interpreted");
            assert_agree(&wanted, run_all(m, STIL_ENGINE_NATIVE, 1 + seed % 3), text, "native");
            if (seed % 25 == 0)
                assert_agree(&wanted, run_all(m, STIL_ENGINE_CC, 2), text, "through C");
            assert_true(stil_optimize(m, &(stil_pipeline_options){.verify_each = seed % 8 == 0}));
            assert_agree(&wanted, interpret_all(m), text, "optimised");
        }
        stil_lower(m);
        assert_verifies(m);
        assert_agree(&wanted, interpret_all(m), text, "lowered");
        stil_module_release(m);
        free(text);
    }
    print_message("# %zu of %zu returned\n", returned, tried);
    assert_true(2 * returned > tried);
}

TEST(the_interpreter_frees_arrays)
{
    stil_module *m = read_with(
        NULL,
        "stil 1 array\nfunc @main() -> i64 {\nlocal $a: array<i64, 1>; local $i: i64\n"
        "$a = generate 2000 do (%i: i64) -> i64 { return %i }\n"
        "do { $a = slice<0> $a, 0, 2000; $i = add_i64 $i, 1; %c = lt_i64 $i, 1000 } while %c\n"
        "%s = sum $a; return %s\n}\n");
    stil_program *program = stil_new_program(m);
    stil_context *context =
        stil_new_context(program, &(stil_context_options){.max_bytes = 4 << 20});
    stil_value sum;
    assert_int_equal(stil_run(context, stil_find_func(m, "main"), NULL, 0, &sum), STIL_RETURNED);
    assert_int_equal(sum.i64, 1999 * 1000);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

TEST(a_host_passes_an_array_and_frees_the_result)
{
    typedef struct {
        const double *elements;
        void *owner;
        int64_t size;
    } row;
    stil_module *m = read_with(
        NULL, "stil 1 array\nexport func @twice(%a: array<f64, 1>) -> array<f64, 1> {\n"
              "%b = map %a do (%x: f64) -> f64 { %y = add_f64 %x, %x; return %y }; return %b }\n");
    static const stil_engine engines[] = {STIL_ENGINE_NATIVE, STIL_ENGINE_INTERPRETER};
    for (size_t i = 0; i < LENGTH(engines); i++) {
        stil_code *code = stil_compile(m, &(stil_engine_options){.engine = engines[i]});
        assert_verifies(m);
        const row made =
            ((row(*)(row))stil_code_func(code, "twice"))((row){(double[]){1, 2.5}, NULL, 2});
        assert_true(made.size == 2 && made.elements[0] == 2 && made.elements[1] == 5);
        assert_int_equal(*(const int64_t *)made.owner, 1);
        stil_code_free(code, made.owner);
        assert_null(*thread_frames());
        stil_code_release(code);
    }
    stil_module_release(m);
}

/* ---- The loops that come of it ---- */

static stil_stmt *first_loop_of(stil_func *f)
{
    for (stil_walk w = stil_walk_from(stil_body(f)); w.stmt; stil_walk_next(&w))
        if (stil_stmt_kind_of(w.stmt) == STIL_STMT_WHILE)
            return w.stmt;
    return NULL;
}

TEST(the_kit_tiles_a_lowered_pipeline)
{
    enum { ROWS = 11, COLUMNS = 7 };
    stil_module *m = read_with(
        NULL, "stil 1 array\nexport func @f(%out: ptr, %in: ptr, %rows: i64, %columns: i64) {\n"
              "%a = from_memory<i64> %in, %rows, %columns; %b = transpose_array<0, 1> %a\n"
              "%c = map %b do (%x: i64) -> i64 { %y = mul_i64 %x, 3; return %y }\n"
              "to_memory %out, %c\n}\n");
    assert_true(stil_clean_up(m, NULL) && stil_lower(m) && stil_clean_up(m, NULL));
    const char *why_not = NULL;
    if (!stil_tile_loops(first_loop_of(stil_find_func(m, "f")), (size_t[]){4, 3}, 2, &why_not))
        fail_msg("%s", why_not);
    stil_code *code = stil_compile(m, NULL);
    assert_verifies(m);
    int64_t in[ROWS * COLUMNS], out[ROWS * COLUMNS];
    for (int is_in_place = 0; is_in_place < 2; is_in_place++) {
        int64_t *to = is_in_place ? in : out;
        for (int i = 0; i < ROWS * COLUMNS; i++)
            in[i] = i;
        ((void (*)(int64_t *, int64_t *, int64_t, int64_t))stil_code_func(code, "f"))(to, in, ROWS,
                                                                                      COLUMNS);
        for (int i = 0; i < ROWS * COLUMNS; i++)
            assert_int_equal(to[i], 3 * (i % ROWS * COLUMNS + i / ROWS));
    }
    stil_code_release(code);
    stil_module_release(m);
}

RUN_TESTS(SEEDED_CASE(pipelines_agree_before_and_after_fusion), CASE(the_interpreter_frees_arrays),
          CASE(a_host_passes_an_array_and_frees_the_result), CASE(the_kit_tiles_a_lowered_pipeline))
