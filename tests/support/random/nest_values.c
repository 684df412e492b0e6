/* nest_values.c - the numbers, tests and accesses of a random nest. */
#include "tests/support/random/nest_writer.h"

/* ---- Numbers ---- */

int64_t some_edge(writer *w, const char *type)
{
    const int64_t most = is_narrow(type) ? INT32_MAX : INT64_MAX;
    return ROLL(2) ? 0 : ROLL(2) ? most : -most - 1;
}

word near_to(writer *w, const char *type, int64_t edge)
{
    const uint64_t bits = (uint64_t)edge + ROLL(11) - 5;
    return number(is_narrow(type) ? (int32_t)bits : (int64_t)bits);
}

word some_local(writer *w)
{
    return spell("$x%u", ROLL(NUM_MIXED));
}

word some_leaf(writer *w, const char *type)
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

word some_number(writer *w, const char *type)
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

const char *some_type(writer *w)
{
    return PICK("i64", "i64", "i32");
}

word some_test(writer *w)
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

void mix_in(writer *w, word value)
{
    const word local = some_local(w);
    const word scaled = ROLL(2) ? local : apply(w, "mul", "i64", local, number(31));
    LINE("%s = %s %s, %s", local.text, PICK("add_i64", "xor_i64"), scaled.text, value.text);
}

/* ---- Memory ---- */

object some_object(writer *w, bool writing)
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
word index_from(writer *w, const loop_plan *loop)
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

place some_place(writer *w, bool writing)
{
    if (ROLL(8) == 0)
        return (place){
            apply(w, "add_ptr", "", spell("%%fields"), number(8 * ROLL(3) + 4 * !ROLL(6))), ""};
    const object o = some_object(w, writing);
    return (place){apply(w, "add_ptr", "", spell("%s", o.pointer), some_offset(w)), o.claim};
}

word load_from(writer *w, place at)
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

void store_to(writer *w, place at, word value)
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

void update_place(writer *w, place at)
{
    const word old = load_from(w, at);
    store_to(w, at, apply(w, "add", "i64", old, some_number(w, "i64")));
}

void write_rare_access(writer *w)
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
