/* Random signatures, crossed in both directions between C that gcc has compiled and emitted code.
 *
 * The host declares its own structs and prototypes.  Each side folds every scalar that it receives
 * into one trace, which the host compares with that of the values that were sent.
 */
#include <dlfcn.h>
#include <inttypes.h>

#include <stil/lower.h>

#include "tests/support/compiled.h"
#include "tests/support/native/engines.h"

static bool split_cnum(stil_expansion *x)
{
    stil_yield_type(x, STIL_F64, "re");
    stil_yield_type(x, STIL_F64, "im");
    return true;
}

static bool split_mixed(stil_expansion *x)
{
    stil_yield_type(x, STIL_I32, "whole");
    stil_yield_type(x, STIL_F64, "part");
    return true;
}

#define STIL_IL shapes
#define STIL_WITH_BASE
#define STIL_TABLE_1 <stil/ops/tensor.def>
#define STIL_TABLE_2 "tests/targets/structs.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* The types that have no parts of their own.  `digest` makes a number of the value `v`. */
static const struct leaf {
    const char *name, *c_type, *sample, *digest;
} leaves[] = {
    {"i32", .c_type = "int32_t"},
    {"i64", .c_type = "int64_t"},
    {"f32", .c_type = "float"},
    {"f64", .c_type = "double"},
    {"bool", .c_type = "_Bool"},
    {"ptr", .c_type = "void *"},
    {"cnum", "cnum", "{3, 5}", "v.re * 100 + v.im"},
    {"mixed", "mixed", "{-3, 7}", "v.whole * 100 + v.part"},
    {"rgb", "rgb", "{1, 2, 3}", "v.red * 100 + v.green * 10 + v.blue"},
    {"particle", "particle", "{-2, 4, 6}", "v.tag * 100 + v.weight * 10 + v.mass"},
    {"either", "either", "{9}", "v.real"},
    {"link", "struct link", "{(void *)8, 0}", "(long)v.next + !v.visit"},
    {"fields", "fields", "{5, 77, 3}", "v.low * 1000 + v.high * 10 + v.rest"},
    {"nested", "nested", "{{{1}, {2}}, 1}", "v.inner[0].x + v.inner[1].x * 10 + v.finish"},
    {"grid", "grid", "{{{1, 2}, {3, 4}}, 5}", "v.cells[0][1] + v.cells[1][1] * 10 + v.mark"},
    {"small", "int8_t", "-7", "v"},
    {"half", "unsigned short", "65000", "v"}};

enum { NUM_NUMBERS = 4, NUM_SCALARS = 6, NUM_LOWERED = 8, MOST_VALUES = 16, MOST_ELEMENTS = 4 };

/* A type, and one value of it. */
typedef struct shape {
    const struct leaf *leaf; /* NULL in a tuple or a tensor */
    bool is_tensor;
    unsigned id, count;
    int64_t number;
    struct shape *elements[MOST_ELEMENTS];
} shape;

typedef struct {
    uint64_t seed;
    unsigned num_leaves; /* the kinds to draw from */
    unsigned next_id, used;
    shape room[2000];
    FILE *module, *host;
} maker;

typedef struct {
    unsigned id, num_params, num_results;
    bool is_method, is_indirect;
    shape *values[MOST_VALUES]; /* the parameters, and then the results */
} signature;

/* NOLINTBEGIN(misc-no-recursion) */

static shape *new_leaf(maker *m, const struct leaf *leaf)
{
    shape *s = &m->room[m->used++];
    *s = (shape){leaf, .id = m->next_id++};
    s->number = leaf == &leaves[4] ? roll(&m->seed, 2) : (int64_t)roll(&m->seed, 2000000) - 999999;
    return s;
}

static shape *draw(maker *m, unsigned depth)
{
    uint32_t choice = roll(&m->seed, 10 + 10 * depth);
    if (depth == 3 || choice >= 6)
        return new_leaf(m, &leaves[roll(&m->seed, choice % 4 ? NUM_SCALARS : m->num_leaves)]);
    shape *s = new_leaf(m, NULL);
    s->is_tensor = choice == 0;
    s->count = roll(&m->seed, 12) || s->is_tensor ? 1 + roll(&m->seed, MOST_ELEMENTS) : 0;
    const struct leaf *scalar = &leaves[roll(&m->seed, NUM_NUMBERS)];
    for (unsigned i = 0; i < s->count; i++)
        s->elements[i] = s->is_tensor ? new_leaf(m, scalar) : draw(m, depth + 1);
    return s;
}

/* ---- The module's side ---- */

static void put_type(FILE *file, const shape *s)
{
    if (s->leaf) {
        fputs(s->leaf->name, file);
    } else if (s->is_tensor) {
        fprintf(file, "tensor<%s, %u>", s->elements[0]->leaf->name, s->count);
    } else {
        fputs("tuple<", file);
        for (unsigned i = 0; i < s->count; i++) {
            fputs(i ? ", " : "", file);
            put_type(file, s->elements[i]);
        }
        fputs(">", file);
    }
}

/* Defines the var %vID as the value. */
static void put_value(FILE *file, const shape *s)
{
    for (unsigned i = 0; i < s->count; i++)
        put_value(file, s->elements[i]);
    fprintf(file, "%%v%u: ", s->id);
    put_type(file, s);
    if (!s->leaf)
        fputs(" = cons", file);
    else if (s->leaf->sample)
        fprintf(file, " = get @sample_%s", s->leaf->name);
    else if (s->leaf == &leaves[4])
        fprintf(file, " = ne_i64 %" PRId64 ", 0", s->number);
    else
        fprintf(file, " = %s%s %" PRId64, s->leaf == &leaves[1] ? "" : "i64_to_",
                s->leaf == &leaves[1] ? "" : s->leaf->name, s->number);
    for (unsigned i = 0; i < s->count; i++)
        fprintf(file, "%s %%v%u", i ? "," : "", s->elements[i]->id);
    fputs("\n", file);
}

/* Adds what the var %gID holds to the trace. */
static void put_notes(FILE *file, const shape *s)
{
    for (unsigned i = 0; i < s->count; i++) {
        fprintf(file, "%%g%u = element %%g%u, %u\n", s->elements[i]->id, s->id, i);
        put_notes(file, s->elements[i]);
    }
    if (s->leaf && s->leaf->sample)
        fprintf(file, "set @last_%s, %%g%u; call @note_last_%s()\n", s->leaf->name, s->id,
                s->leaf->name);
    else if (s->leaf)
        fprintf(file, "call @note_%s(%%g%u)\n", s->leaf->name, s->id);
}

/* ---- The host's side ---- */

static void put_initializer(FILE *file, const shape *s)
{
    if (s->leaf && s->leaf->sample)
        fputs(s->leaf->sample, file);
    else if (s->leaf)
        fprintf(file, "(%s)%" PRId64 "L", s->leaf->c_type, s->number);
    else
        fputs(s->count ? "{" : "{0", file);
    for (unsigned i = 0; i < s->count; i++) {
        fputs(i ? ", " : "", file);
        put_initializer(file, s->elements[i]);
    }
    fputs(s->leaf ? "" : "}", file);
}

/* Defines the type tID, and the macro NID that adds a value of it to the trace. */
static void put_c_type(FILE *file, const shape *s)
{
    if (s->leaf) {
        fprintf(file, "typedef %s t%u;\n#define N%u(v) note_%s(v);\n", s->leaf->c_type, s->id,
                s->id, s->leaf->name);
        return;
    }
    for (unsigned i = 0; i < s->count; i++)
        put_c_type(file, s->elements[i]);
    fputs(s->count ? "typedef struct {" : "typedef struct { char unused;", file);
    for (unsigned i = 0; i < s->count; i++)
        fprintf(file, " t%u e%u;", s->elements[i]->id, i);
    fprintf(file, " } t%u;\n#define N%u(v)", s->id, s->id);
    for (unsigned i = 0; i < s->count; i++)
        fprintf(file, " N%u(v.e%u)", s->elements[i]->id, i);
    fputs("\n", file);
}

/* NOLINTEND(misc-no-recursion) */

/* Writes a text for each value from `first` up to `end`.  A '#' is its id, and a '?' its type. */
static void each(FILE *file, const signature *s, unsigned first, unsigned end, const char *text,
                 const char *between)
{
    for (unsigned i = first; i < end; i++) {
        fputs(i > first ? between : "", file);
        for (const char *at = text; *at; at++) {
            if (*at == '#')
                fprintf(file, "%u", s->values[i]->id);
            else if (*at == '?')
                put_type(file, s->values[i]);
            else
                putc(*at, file);
        }
    }
}

static void put_signature(FILE *file, const signature *s, const char *param)
{
    fputs("(", file);
    each(file, s, 0, s->num_params, param, ", ");
    fputs(") -> (", file);
    each(file, s, s->num_params, s->num_params + s->num_results, "?", ", ");
    fputs(")", file);
}

/* @take is called by the host, perhaps through a pointer, and @give calls the host's @host. */
static void put_module_side(FILE *file, const signature *s)
{
    const char *kind = s->is_method ? "method" : "func";
    unsigned params = s->num_params, all = params + s->num_results;
    fprintf(file, "%s%s @take%u", s->is_indirect ? "" : "export ", kind, s->id);
    put_signature(file, s, "%g#: ?");
    fputs(" {\n", file);
    for (unsigned i = 0; i < all; i++)
        (i < params ? put_notes : put_value)(file, s->values[i]);
    fputs(s->is_method ? "stabilize " : "return ", file);
    each(file, s, params, all, "%v#", ", ");
    if (s->is_indirect) {
        fprintf(file,
                "\n}\nexport func @find%u() -> ptr { %%f = address_of<@take%u>; return %%f }\n",
                s->id, s->id);
        fprintf(file, "export func @give%u(%%host: %s", s->id, kind);
        put_signature(file, s, "?");
    } else {
        fprintf(file, "\n}\nimport %s @host%u", kind, s->id);
        put_signature(file, s, "?");
        fprintf(file, "\nexport func @give%u(%%host: ptr", s->id);
    }
    fputs(") {\n", file);
    for (unsigned i = 0; i < params; i++)
        put_value(file, s->values[i]);
    each(file, s, params, all, "%g#", ", ");
    fputs(!s->is_method ? "" : all > params ? ", %status" : "%status", file);
    fprintf(file, s->is_indirect ? "%s call %%host(" : "%s call @host%u(",
            all > params || s->is_method ? " =" : "", s->id);
    each(file, s, 0, params, "%v#", ", ");
    fputs(")\n", file);
    for (unsigned i = params; i < all; i++)
        put_notes(file, s->values[i]);
    fputs(s->is_method ? "call @note_i32(%status) }\n" : "}\n", file);
}

static void put_host_side(FILE *file, const signature *s)
{
    unsigned params = s->num_params, all = params + s->num_results;
    unsigned pointed = s->is_method || s->num_results > 1 ? all : params;
    for (unsigned i = 0; i < all; i++) {
        put_c_type(file, s->values[i]);
        each(file, s, i, i + 1, "static t# r#, v# = ", "");
        put_initializer(file, s->values[i]);
        fputs(";\n", file);
    }
    each(file, s, pointed, all, "t#", "");
    fprintf(file, "%s host%u(", s->is_method ? "int32_t" : pointed == all ? "void" : "", s->id);
    each(file, s, 0, params, "t# g#", ", ");
    fputs(params && pointed > params ? ", " : pointed ? "" : "void", file);
    each(file, s, params, pointed, "t# *g#", ", ");
    fputs(")\n{\n", file);
    each(file, s, 0, params, "N#(g#)\n", "");
    each(file, s, params, pointed, "*g# = v#;\n", "");
    each(file, s, pointed, all, "return v#;\n", "");
    fprintf(file,
            "%s}\n#define ID(name) name##%u\n__typeof__(ID(host)) ID(take), *ID(find)(void);\n"
            "void ID(give)(__typeof__(ID(host)) *);\n"
            "static void ID(cross)(void)\n{\ntrace = 1;\n",
            s->is_method ? "return 1;\n" : "", s->id);
    each(file, s, 0, all, "N#(v#)\n", "");
    fprintf(file, "%suint64_t expected = trace;\ntrace = 1;\n",
            s->is_method ? "note_i32(1);\n" : "");
    each(file, s, pointed, all, "r# = ", "");
    fprintf(file, "%s%s(", s->is_method ? "int32_t status = " : "",
            s->is_indirect ? "OWN(ID(find))()" : "OWN(ID(take))");
    each(file, s, 0, params, "v#", ", ");
    fputs(params && pointed > params ? ", " : "", file);
    each(file, s, params, pointed, "&r#", ", ");
    fputs(");\n", file);
    each(file, s, params, all, "N#(r#)\n", "");
    fprintf(file,
            "%sjudge(\"take%u\", expected);\ntrace = 1;\nOWN(ID(give))(ID(host));\n"
            "judge(\"give%u\", expected);\n}\n#undef ID\n",
            s->is_method ? "note_i32(status);\n" : "", s->id, s->id);
}

static void put_beginnings(const maker *m)
{
    fputs("stil 1 shapes\n", m->module);
    fprintf(
        m->host,
        "#include <stdint.h>\n#include <stdio.h>\n%s\nstatic uint64_t trace;\n"
        "static int right;\nstatic void judge(const char *name, uint64_t expected)\n"
        "{\nif (trace == expected) right++; else puts(name);\n}\n"
        "#ifdef __PIE__\n#define OWN(name) (name)\n#else\n" /* else it is a library for engines */
        "void *(*find_export)(const char *name);\n#define TEXT(name) #name\n"
        "#define OWN(name) (*(__typeof__(&name))find_export(TEXT(name)))\n#endif\n",
        shapes_il()->preludes[shapes_il()->num_preludes - 1]);
    for (const struct leaf *l = leaves; l < leaves + m->num_leaves; l++) {
        fprintf(m->host,
                "void note_%s(%s v) { trace = (trace ^ (uint64_t)(int64_t)(%s)) * "
                "0x9e3779b97f4a7c15; }\n",
                l->name, l->c_type, l->digest ? l->digest : "v");
        if (!l->sample) {
            fprintf(m->module, "import func @note_%s(%s)\n", l->name, l->name);
            continue;
        }
        fprintf(m->module,
                "import global @sample_%s: %s\nexport global @last_%s: %s\n"
                "import func @note_last_%s()\n",
                l->name, l->name, l->name, l->name, l->name);
        fprintf(m->host,
                "%s sample_%s = %s;\nextern %s last_%s;\n"
                "void note_last_%s(void) { note_%s(OWN(last_%s)); }\n",
                l->c_type, l->name, l->sample, l->c_type, l->name, l->name, l->name, l->name);
    }
}

static void put_random_signature(maker *m, unsigned id)
{
    signature s = {id, .num_params = roll(&m->seed, id % 2 ? 4 : 13)};
    s.num_results = roll(&m->seed, 4) ? 1 : roll(&m->seed, 4);
    s.is_method = roll(&m->seed, 8) == 0;
    s.is_indirect = roll(&m->seed, 4) == 0;
    m->used = 0;
    for (unsigned i = 0; i < MOST_VALUES; i++)
        s.values[i] = draw(m, 0);
    put_module_side(m->module, &s);
    put_host_side(m->host, &s);
}

static void put_ending(const maker *m, unsigned first, unsigned end)
{
    fputs("int cross_all(void)\n{\nright = 0;\n", m->host);
    for (unsigned id = first; id < end; id++)
        fprintf(m->host, "cross%u();\n", id);
    fputs("return right;\n}\nint main(void) { printf(\"%d right\\n\", cross_all()); }\n", m->host);
}

static stil_code *code;

static void *find_export(const char *name)
{
    void *data = stil_code_data(code, name, 0);
    return data ? data : (void *)(uintptr_t)stil_code_func(code, name);
}

static int cross_with_engine(stil_module *module, stil_engine engine)
{
    void *host = dlopen(scratch_path("host.so"), RTLD_NOW);
    assert_non_null(host);
    stil_import imports[200];
    size_t count = 0;
    for (const stil_node *s = stil_first_symbol(module); s; s = stil_next_symbol(s)) {
        void *address = stil_linkage_of(s) == STIL_IMPORTED ? dlsym(host, stil_name(s)) : NULL;
        if (address)
            imports[count++] =
                (stil_import){stil_name(s), (stil_c_func)(uintptr_t)address, address};
    }
    code = compile_checked(
        module,
        &(stil_engine_options){engine, 0, imports, count, .cc = (const char *[]){"gcc", NULL}}, 0);
    *(void *(**)(const char *))dlsym(host, "find_export") = find_export;
    const int num_right = ((int (*)(void))(uintptr_t)dlsym(host, "cross_all"))();
    stil_code_release(code);
    dlclose(host);
    return num_right;
}

/* Every second batch is lowered and optimised before it is written. */
TEST(random_signatures_cross_both_ways)
{
    enum { BATCH = 50 };
    static const char *const compilers[] = {"gcc -O1 -Wall -Wextra -Werror module.c",
                                            "clang module.c",
                                            "clang module.ll",
                                            "clang-19 -O2 module.ll",
                                            "gcc module.o",
                                            "clang -fuse-ld=lld module.o"};
    static maker m;
    for (unsigned first = 0; first < seeds_to_try(2 * (uint64_t)BATCH); first += BATCH) {
        bool is_lowered = first / BATCH % 2;
        char *text = NULL;
        size_t length = 0;
        m = (maker){first, is_lowered ? NUM_LOWERED : LENGTH(leaves),
                    .module = open_memstream(&text, &length), .host = open_scratch("host.c", "w")};
        put_beginnings(&m);
        for (unsigned id = first; id < first + BATCH; id++)
            put_random_signature(&m, id);
        put_ending(&m, first, first + BATCH);
        fclose(m.module);
        fclose(m.host);
        stil_module *module = read_with(shapes_il(), text);
        free(text);
        if (is_lowered && stil_lower(module))
            stil_optimize(module, NULL);
        write_scratch("module.c", module, stil_print_c);
        write_scratch("module.ll", module, stil_print_llvm);
        write_scratch("module.o", module, print_object);
        assert_runs("gcc -fPIE -c host.c && gcc -fPIC -shared host.c -o host.so");
        for (stil_engine engine = 0; engine <= STIL_ENGINE_CC; engine++)
            assert_int_equal(cross_with_engine(module, engine), 2 * BATCH);
        stil_module_release(module);
        for (size_t i = 0; i < LENGTH(compilers); i++)
            assert_runs(
                "%s host.o -o program && ./program | tee found && echo %d right | cmp - found",
                compilers[i], 2 * BATCH);
    }
}

RUN_TESTS(CASE(random_signatures_cross_both_ways))
