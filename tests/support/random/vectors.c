/* vectors.c - writes random programs on vectors.  Each has a local for each kind of lane. */
#include "tests/support/random/vectors.h"

#include <inttypes.h>

#include "tests/support/random/lines.h"

enum { BOOL, I8, I16, I32, I64, F32, F64, NUM_KINDS, DATA_SIZE = 2048 };
static const char *const kind_names[] = {"bool", "i8", "i16", "i32", "i64", "f32", "f64"};
static const unsigned kind_sizes[] = {1, 1, 2, 4, 8, 4, 8};

typedef struct {
    FILE *out;
    uint64_t dice;
    unsigned number, lanes, temporaries;
} writer;

static word type_for(unsigned kind, unsigned lanes)
{
    return spell("simd<%s, %u>", kind_names[kind], lanes);
}

static word define(writer *w, word rhs)
{
    const word var = spell("%%t%u", w->temporaries++);
    LINE("%s = %s", var.text, rhs.text);
    return var;
}

static word define_as(writer *w, unsigned kind, unsigned lanes, word rhs)
{
    const word var = spell("%%t%u", w->temporaries++);
    LINE("%s: %s = %s", var.text, type_for(kind, lanes).text, rhs.text);
    return var;
}

/* ---- Operands ---- */

static word some_address(writer *w)
{
    return define(w, spell("add_ptr %%data, %u", 8 * ROLL(64)));
}

static word some_scalar(writer *w, unsigned kind)
{
    if (kind == BOOL)
        return spell("%s", PICK("%odd", "%odd", "true", "false"));
    if (ROLL(2))
        return define(
            w, spell("load_%s %s", kind_names[kind < I32 ? I32 : kind], some_address(w).text));
    return spell("%s%s", PICK("0", "1", "2", "3", "7", "-1", "-5", "33", "100"),
                 kind >= F32 ? ".0" : "");
}

static word some_vector(writer *w, unsigned kind)
{
    if (kind != BOOL && ROLL(3) == 0)
        return define_as(w, kind, w->lanes, spell("load_lanes %s", some_address(w).text));
    if (kind != BOOL && kind < F32 && ROLL(8) == 0)
        return define_as(w, kind, w->lanes,
                         spell("splat %s", define(w, spell("%s %s", kind == I64 ? "i64" : "i32",
                                                           PICK("0", "1", "-1", "5", "-128")))
                                               .text));
    return spell("$%s", kind_names[kind]);
}

static word some_mask(writer *w)
{
    const unsigned kind = I8 + ROLL(NUM_KINDS - I8);
    if (ROLL(3) == 0)
        return spell("$bool");
    const word x = some_vector(w, kind);
    return define(w, spell("%s_%s %s, %s",
                           kind < F32 ? PICK("eq", "ne", "lt", "ge", "ult", "ugt", "le", "ule")
                                      : PICK("lt", "ge", "ne"),
                           kind_names[kind < I32 ? I32 : kind], x.text, some_vector(w, kind).text));
}

/* ---- Results ---- */

static void hash_scalar(writer *w, unsigned kind, word x)
{
    if (kind >= F32) {
        x = define(w, spell("select %s, %s, %s -1.0",
                            define(w, spell("eq_%s %s, %s", kind_names[kind], x.text, x.text)).text,
                            x.text, kind_names[kind]));
        x = define(w, spell("%s_to_bits %s", kind_names[kind], x.text));
    }
    if (kind != I64 && kind != F64)
        x = define(w, spell("%s_to_i64 %s", kind == BOOL ? "bool" : "i32", x.text));
    LINE("$hash = mul_i64 $hash, 1000003; $hash = xor_i64 $hash, %s", x.text);
}

/* The bits of a NaN that has been computed may be any. */
static void keep(writer *w, unsigned kind, unsigned lanes, word v)
{
    if (kind >= F32)
        v = define(w, spell("select %s, %s, %s nan",
                            define(w, spell("eq_%s %s, %s", kind_names[kind], v.text, v.text)).text,
                            v.text, kind_names[kind]));
    if (lanes == w->lanes)
        LINE("$%s = %s", kind_names[kind], v.text);
    LINE("store_lanes %%room, %s; $hash = call @hash(%%room, %u, $hash)", v.text,
         lanes * kind_sizes[kind]);
}

/* ---- Operations ---- */

static int kind_of_field(stil_field field)
{
    return field.kind == STIL_TYPE_BOOL ? BOOL
           : field.kind >= STIL_TYPE_I32 && field.kind <= STIL_TYPE_F64
               ? I32 + (int)(field.kind - STIL_TYPE_I32)
               : -1;
}

/* JavaScript's functions of <math.h> are not C's, so those are left out. */
static const stil_op_desc *some_scalar_op(writer *w)
{
    for (;;) {
        const stil_op_desc *op = base_il()->ops[ROLL(base_OP_splat)];
        bool fits = !(stil_op_traits(op) & STIL_EFFECTS) && op->num_operands && op->num_results;
        for (unsigned i = 0; i < op->num_operands + op->num_results; i++)
            fits &= kind_of_field(i < op->num_operands ? op->operands[i]
                                                       : op->results[i - op->num_operands]) >= 0;
        if (fits)
            return op;
    }
}

static void apply_scalar_op(writer *w)
{
    const stil_op_desc *op = some_scalar_op(w);
    const unsigned spread = ROLL(op->num_operands), first = w->temporaries;
    word operands = {""};
    w->temporaries += op->num_results;
    for (unsigned i = 0; i < op->num_operands; i++)
        operands = spell("%s%s%s", operands.text, i ? ", " : "",
                         (i == spread || ROLL(4) ? some_vector : some_scalar)(
                             w, (unsigned)kind_of_field(op->operands[i]))
                             .text);
    LINE("%%t%u%s = %s %s", first, op->num_results > 1 ? spell(", %%t%u", first + 1).text : "",
         op->name, operands.text);
    for (unsigned i = 0; i < op->num_results; i++)
        keep(w, (unsigned)kind_of_field(op->results[i]), w->lanes, spell("%%t%u", first + i));
}

static word on_integers(writer *w, unsigned kind)
{
    const char *type = kind_names[kind < I32 ? I32 : kind];
    const word x = some_vector(w, kind), y = some_vector(w, kind);
    switch (ROLL(8)) {
    case 0:
        return spell("%s_%s %s", PICK("neg", "not"), type, x.text);
    case 1:
        return spell("%s_lanes %s", PICK("abs", "popcnt"), x.text);
    case 2:
        return spell("%s_%s %s, %s", PICK("div", "udiv", "rem", "urem"), type, x.text,
                     ROLL(4) ? PICK("1", "2", "3", "7", "10", "-3", "-8", "64", "125")
                             : define(w, spell("max_%s %s, 1", type, y.text)).text);
    case 3:
        return spell("%s_%s %s, %s", PICK("shl", "shr", "ushr"), type, x.text,
                     ROLL(3) ? some_scalar(w, kind).text : y.text);
    case 4:
        return spell("%s_%s %s, %s", PICK("add", "sub", "mul", "min", "max", "and", "or", "xor"),
                     type, x.text, y.text);
    default:
        return spell("%s_lanes %s, %s",
                     PICK("umin", "umax", "add_sat", "uadd_sat", "sub_sat", "usub_sat", "uaverage",
                          "mul_high", "umul_high"),
                     x.text, y.text);
    }
}

static void shuffle(writer *w, unsigned kind)
{
    const unsigned sources = 1 + ROLL(2), lanes = ROLL(2) ? w->lanes : 1 + ROLL(ROLL(2) ? 4 : 64);
    const unsigned start = ROLL(2) ? 0 : ROLL(2) ? lanes : ROLL(9), step = ROLL(4);
    word indices = {""};
    for (unsigned i = 0; i < lanes; i++)
        indices = spell("%s%s%u", indices.text, i ? ", " : "",
                        (step == 3 ? ROLL(1000) : start + i * step) % (sources * w->lanes));
    const word x = some_vector(w, kind), y = some_vector(w, kind);
    keep(w, kind, lanes,
         define(w, spell("shuffle<[%s]> %s%s%s", indices.text, x.text, sources > 1 ? ", " : "",
                         sources > 1 ? y.text : "")));
}

static void change_lanes(writer *w, unsigned kind)
{
    const unsigned to = ROLL(NUM_KINDS), n = w->lanes, size = n * kind_sizes[kind];
    const word x = some_vector(w, kind), y = some_vector(w, kind);
    if (kind < F32 && to < F32 && kind != to && ROLL(3))
        keep(w, to, n,
             define_as(w, to, n,
                       spell("%s %s", to < kind ? "narrow" : PICK("widen", "uwiden"), x.text)));
    else if (kind == I16 && ROLL(2))
        keep(w, n % 2 ? I16 : I32, n % 2 ? n : n / 2,
             define(w, spell("%s %s, %s", n % 2 ? "mul_q15" : "dot_pairs", x.text, y.text)));
    else if (kind >= I16 && kind < F32 && ROLL(2))
        keep(w, kind - 1, 2 * n,
             define(w, spell("%spack_sat %s, %s", PICK("", "u"), x.text, y.text)));
    else if (kind && to && size % kind_sizes[to] == 0 && size / kind_sizes[to] <= STIL_LANES_MAX)
        keep(w, to, size / kind_sizes[to],
             define_as(w, to, size / kind_sizes[to], spell("reinterpret %s", x.text)));
    else if (kind == I16)
        keep(w, I16, n, define(w, spell("mul_q15 %s, %s", x.text, y.text)));
    else if (kind == I8 && n == 16)
        keep(w, I8, n,
             define(w, spell("lookup_bytes %s, %s", x.text,
                             define(w, spell("shr_i32 %s, 2", y.text)).text)));
}

static word typed_scalar(writer *w, unsigned kind)
{
    const word x = some_scalar(w, kind);
    return *x.text == '%' || kind == BOOL
               ? x
               : define(w, spell("%s %s", kind_names[kind < I32 ? I32 : kind], x.text));
}

static word with_scalars(writer *w, unsigned kind)
{
    const word v = some_vector(w, kind), x = typed_scalar(w, kind);
    word lanes = x;
    switch (ROLL(4)) {
    case 0:
        return spell("splat %s", x.text);
    case 1:
        return spell("with_lane<%u> %s, %s", ROLL(w->lanes), v.text, x.text);
    case 2:
        return spell("with_lane_at %s, %s, %%place", v.text, x.text);
    default:
        for (unsigned i = 1; i < w->lanes; i++)
            lanes = spell("%s, %s", lanes.text, (ROLL(4) ? x : typed_scalar(w, kind)).text);
        return spell("from_lanes %s", lanes.text);
    }
}

static void make_scalar(writer *w, unsigned kind)
{
    const word v = kind == BOOL ? some_mask(w) : some_vector(w, kind);
    const unsigned choice = ROLL(5);
    if (choice == 0 && kind < F32)
        hash_scalar(w, I64, define(w, spell("sign_bits %s", v.text)));
    else if (choice < 3)
        hash_scalar(w, kind,
                    define(w, ROLL(3) ? spell("lane<%u> %s", ROLL(w->lanes), v.text)
                                      : spell("lane_at %s, %%place", v.text)));
    else
        hash_scalar(w, kind,
                    define(w, spell("reduce_%s %s",
                                    kind == BOOL || (kind < F32 && ROLL(2))
                                        ? PICK("and", "or", "xor")
                                        : PICK("add", "mul", "min", "max"),
                                    v.text)));
}

static void access_memory(writer *w, unsigned kind)
{
    const word active = ROLL(3)   ? some_mask(w)
                        : ROLL(2) ? some_scalar(w, BOOL)
                                  : some_vector(w, I8 + ROLL(4));
    const char *wide = PICK("i32", "i64");
    const word indices = define(w, spell("and_%s $%s, 31", wide, wide)),
               value = some_vector(w, kind);
    const unsigned scale = kind_sizes[kind] * (1 + ROLL(2)), choice = ROLL(kind == BOOL ? 2 : 4);
    if (choice == 0)
        LINE("store_masked %%room, %s, %s", value.text, active.text);
    else if (choice == 1)
        LINE("scatter<%u> %%room, %s, %s, %s", scale, indices.text, value.text, active.text);
    if (choice < 2)
        LINE("$hash = call @hash(%%room, 520, $hash)");
    else
        keep(w, kind, w->lanes,
             define_as(w, kind, w->lanes,
                       choice == 2
                           ? spell("load_masked %s, %s", some_address(w).text, active.text)
                           : spell("gather<%u> %%data, %s, %s", scale, indices.text, active.text)));
}

static word choose(writer *w, unsigned kind)
{
    const word x = some_vector(w, kind), y = ROLL(4) ? some_vector(w, kind) : typed_scalar(w, kind);
    if (kind != BOOL && ROLL(4) == 0)
        return spell("blend_bits %s, $%s, %s", x.text, kind_names[kind],
                     some_vector(w, kind < F32 ? kind : kind - 2).text);
    return spell("select %s, %s, %s", ROLL(4) ? some_mask(w).text : "%odd", x.text, y.text);
}

/* Through a call, a tuple and a global. */
static void move(writer *w, unsigned kind)
{
    keep(w, kind, w->lanes,
         define(w, spell("call @swap%u_%s(%s, %%odd)", w->number, kind_names[kind],
                         some_vector(w, kind).text)));
}

/* NOLINTNEXTLINE(misc-no-recursion): the count falls */
static void write_statements(writer *w, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const unsigned kind = ROLL(NUM_KINDS), choice = ROLL(20), integers = I8 + ROLL(4);
        static void (*const others[])(writer *, unsigned) = {
            shuffle,     shuffle,     change_lanes,  change_lanes,
            make_scalar, make_scalar, access_memory, move};
        if (choice < LENGTH(others)) {
            others[choice](w, kind);
        } else if (choice < 12) {
            apply_scalar_op(w);
        } else if (choice < 15) {
            keep(w, integers, w->lanes, define(w, on_integers(w, integers)));
        } else if (choice < 19) {
            keep(w, kind, w->lanes,
                 define_as(w, kind, w->lanes, (choice < 17 ? choose : with_scalars)(w, kind)));
        } else {
            const bool loops = count > 4 && ROLL(2);
            LINE("%s", loops ? "$round = 0\ndo {" : "if %odd {");
            write_statements(w, count / 4);
            if (loops)
                LINE("$round = add_i32 $round, 1\n} while %s",
                     define(w, spell("lt_i32 $round, 2")).text);
            else
                LINE("}");
        }
    }
}

/* ---- Programs ---- */

static void write_program(writer *w)
{
    static const unsigned numbers[] = {1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 16, 19, 32, 64};
    w->lanes = numbers[ROLL(LENGTH(numbers))];
    for (unsigned kind = 0; kind < NUM_KINDS; kind++) {
        const word type = type_for(kind, w->lanes),
                   name = spell("%u_%s", w->number, kind_names[kind]);
        LINE("global @last%s: tuple<bool, %s>\nfunc @swap%s(%%new: %s, %%odd: bool) -> %s "
             "[inline=never] {\n"
             "%%old = get @last%s; %%v = element %%old, 1; %%pair = cons %%odd, %%new; set "
             "@last%s, %%pair\n"
             "if %%odd { return %%new }\nreturn %%v\n}",
             name.text, type.text, name.text, type.text, type.text, name.text, name.text);
    }
    LINE("export func @run%u(%%a: i64, %%b: i64, %%c: i64) -> i64 {\nlocal $hash: i64\nlocal "
         "$round: i32",
         w->number);
    for (unsigned kind = 0; kind < NUM_KINDS; kind++)
        LINE("local $%s: %s", kind_names[kind], type_for(kind, w->lanes).text);
    LINE("%%all = address_of<@data>; %%data = add_ptr %%all, %%a; %%room = stack_slot<1024, 8>\n"
         "%%odd = ne_i64 %%b, 0; %%place = i64_to_i32 %%c; $hash = 0");
    for (unsigned kind = I8; kind < NUM_KINDS; kind++)
        LINE("$%s = %s", kind_names[kind],
             define_as(w, kind, w->lanes, spell("load_lanes %s", some_address(w).text)).text);
    LINE("$bool = lt_i32 $i8, 0");
    write_statements(w, 14);
    LINE("return $hash\n}");
}

/* Many of its numbers, of each width, are near an edge or equal to others. */
static void write_data(writer *w)
{
    static const uint64_t edges[] = {0,
                                     UINT64_MAX,
                                     UINT64_C(1) << 63,
                                     INT64_MAX,
                                     0x8000800080008000,
                                     0x7fff7f807fff8080,
                                     0x800000007fffffff,
                                     0x7ff8000080000000,
                                     0x4f0000007fc00000,
                                     0x41e00000cf000000,
                                     0x3ff8000040200000,
                                     0xc0040000bf000000,
                                     0x7ff000007f800000,
                                     0x0000000300020001};
    fputs("data @data align 8 = \"", w->out);
    for (unsigned i = 0; i < DATA_SIZE / 8; i++) {
        const uint64_t edge = edges[ROLL(LENGTH(edges))];
        for (unsigned k = 0, is_random = ROLL(2); k < 8; k++)
            fprintf(w->out, "\\x%02x", is_random ? ROLL(256) : (unsigned)(edge >> 8 * k & 0xff));
    }
    LINE("\"");
}

stil_module *random_vector_programs(uint64_t first, unsigned count)
{
    char *text = NULL;
    size_t size;
    writer own = {open_memstream(&text, &size), .dice = first}, *w = &own;
    write_data(w);
    LINE("func @hash(%%p: ptr, %%size: i64, %%seed: i64) -> i64 [inline=never] {\n"
         "local $i: i64\nlocal $sum: i64\n$i = 0; $sum = %%seed\n"
         "do { %%at = add_ptr %%p, $i; %%x = uload8_i64 %%at; %%y = rotl_i64 $sum, 5; %%z = "
         "mul_i64 %%y, 1000003\n"
         "$sum = add_i64 %%z, %%x; $i = add_i64 $i, 1; %%more = lt_i64 $i, %%size } while "
         "%%more\nreturn $sum\n}");
    for (unsigned i = 0; i < count; i++) {
        own = (writer){own.out, first + i, .number = i};
        write_program(w);
    }
    fclose(own.out);
    stil_module *module = read_base(text);
    free(text);
    return module;
}
