/* runtime_print.c - printing values as print.c does, through putchar. */
#include "ops/bril/runtime.h"

static void put_byte(stil_expansion *x, base_builder b, base_var byte)
{
    CALL(x, b, HELPER_PUTCHAR, base_op_i64_to_i32(b, byte));
}

static base_var packed(base_builder b, const char *text)
{
    int64_t bytes = 0;
    memcpy(&bytes, text, strlen(text));
    return INT(bytes);
}

void print_text(stil_expansion *x, base_builder b, const char *text)
{
    if (text[1])
        CALL(x, b, HELPER_PRINT_TEXT, packed(b, text));
    else
        CALL(x, b, HELPER_PUTCHAR, base_i32(b, *text));
}

static void print_if(stil_expansion *x, base_builder b, base_var cond, const char *text,
                     bool is_all)
{
    base_if(b, cond);
    print_text(x, b, text);
    if (is_all)
        base_return_values(b, NULL, 0);
    base_end(b);
}

static void add_to(base_builder b, base_local local, int64_t amount)
{
    base_set(b, local, OP(add, GET(local), INT(amount)));
}

void build_print_text(stil_expansion *x, base_builder b, const base_var *args)
{
    base_local rest = base_declare(b, "rest", args[0]);
    base_while(b);
    base_do(b, OP(ne, GET(rest), INT(0)));
    put_byte(x, b, OP(and, GET(rest), INT(0xff)));
    base_set(b, rest, OP(ushr, GET(rest), INT(8)));
    base_end(b);
}

void build_print_int(stil_expansion *x, base_builder b, const base_var *args)
{
    base_local size = base_declare(b, "size", args[0]), power = base_declare(b, "power", INT(1));
    base_if(b, OP(lt, args[0], INT(0)));
    print_text(x, b, "-");
    base_set(b, size, OP(neg, args[0]));
    base_end(b);
    base_while(b);
    base_do(b, OP(ule, GET(power), OP(udiv, GET(size), INT(10))));
    base_set(b, power, OP(mul, GET(power), INT(10)));
    base_end(b);
    base_while(b);
    put_byte(x, b, OP(add, OP(urem, OP(udiv, GET(size), GET(power)), INT(10)), INT('0')));
    base_set(b, power, OP(udiv, GET(power), INT(10)));
    base_do(b, OP(ne, GET(power), INT(0)));
    base_end(b);
}

void build_print_char(stil_expansion *x, base_builder b, const base_var *args)
{
    static const struct {
        int64_t from, lead;
    } lengths[] = {{0x80, 0xc0}, {0x800, 0xe0}, {0x10000, 0xf0}};
    base_var code = base_op_u32_to_i64(b, args[0]);
    base_local shift = base_declare(b, "shift", INT(0)), lead = base_declare(b, "lead", INT(0));
    for (int i = 0; i < 3; i++) {
        base_if(b, OP(ge, code, INT(lengths[i].from)));
        base_set(b, shift, INT(6 * (i + 1)));
        base_set(b, lead, INT(lengths[i].lead));
        base_end(b);
    }
    put_byte(x, b, OP(or, OP(ushr, code, GET(shift)), GET(lead)));
    base_while(b);
    base_do(b, OP(gt, GET(shift), INT(0)));
    add_to(b, shift, -6);
    put_byte(x, b, OP(or, OP(and, OP(ushr, code, GET(shift)), INT(0x3f)), INT(0x80)));
    base_end(b);
}

/* ---- Floats ----
 *
 * m * 2^e is the whole number m * 2^e, or m * 5^-e with the point moved, so its exact digits come
 * from multiplying alone.  They lie lowest first, above some zeros that there is always room to
 * show.
 */

enum { SHOWN = 17, ZEROS = SHOWN + 1, MOST_DIGITS = 1104 };

typedef struct {
    base_var digits;
    base_local count;
} decimal;

/* Multiplies the digits from `from` on, and adds `amount` there. */
static void scale_digits(base_builder b, decimal d, base_var from, base_var factor, base_var amount)
{
    base_local i = base_declare(b, "i", from), carry = base_declare(b, "carry", amount);
    base_while(b);
    base_var within = OP(lt, GET(i), GET(d.count));
    base_do(b, base_op_or_bool(b, within, OP(ne, GET(carry), INT(0))));
    base_var digit = base_op_add_ptr(b, d.digits, GET(i));
    base_var sum = OP(add, OP(mul, OP(uload8, digit), factor), GET(carry));
    OP(store8, digit, OP(urem, sum, INT(10)));
    base_set(b, carry, OP(udiv, sum, INT(10)));
    add_to(b, i, 1);
    base_end(b);
    base_set(b, d.count, GET(i));
}

/* Writes the digits of a finite size, and returns the place of the units. */
static base_var expand(base_builder b, decimal d, base_var size)
{
    enum { AT_ONCE = 24 }; /* 5^24 * 10 fits */
    base_var bits = base_op_f64_to_bits(b, size), biased = OP(ushr, bits, INT(52));
    base_var hidden = OP(shl, OP(min, biased, INT(1)), INT(52));
    base_var mantissa = OP(or, OP(and, bits, INT((INT64_C(1) << 52) - 1)), hidden);
    base_var exponent = OP(sub, OP(max, biased, INT(1)), INT(1075)),
             places = OP(max, OP(neg, exponent), INT(0));
    base_var prime = base_op_select(b, OP(lt, exponent, INT(0)), INT(5), INT(2));
    scale_digits(b, d, INT(ZEROS), INT(1), mantissa);

    base_local left = base_declare(b, "left", OP(max, exponent, places));
    base_while(b);
    base_do(b, OP(gt, GET(left), INT(0)));
    base_local factor = base_declare(b, "factor", INT(1));
    base_while(b);
    base_set(b, factor, OP(mul, GET(factor), prime));
    add_to(b, left, -1);
    base_do(b, OP(ne, OP(urem, GET(left), INT(AT_ONCE)), INT(0)));
    base_end(b);
    scale_digits(b, d, INT(ZEROS), GET(factor), INT(0));
    base_end(b);
    return OP(add, places, INT(ZEROS));
}

void build_print_float(stil_expansion *x, base_builder b, const base_var *args)
{
    base_var value = args[0], size = base_op_abs_f64(b, value);
    print_if(x, b, base_op_ne_f64(b, value, value), "NaN", true);
    print_if(x, b, OP(lt, base_op_f64_to_bits(b, value), INT(0)), "-", false);
    print_if(x, b, base_op_eq_f64(b, size, base_f64(b, INFINITY)), "Infinity", true);

    decimal d = {base_op_stack_slot(b, MOST_DIGITS, 1), base_declare(b, "count", INT(ZEROS))};
    base_var units = expand(b, d, size), nonzero = base_op_ne_f64(b, size, base_f64(b, 0));
    base_var extreme =
        base_op_ge_f64(b, base_op_abs_f64(b, base_op_log10_f64(b, size)), base_f64(b, 10));
    base_var scientific = base_op_and_bool(b, nonzero, extreme);

    /* A half rounds away from zero, and may carry into a new first digit. */
    base_var lead = base_op_select(b, scientific, OP(sub, GET(d.count), INT(1)), units);
    scale_digits(b, d, OP(sub, lead, INT(SHOWN + 1)), INT(1), INT(5));
    base_var top = OP(sub, GET(d.count), INT(1));
    lead = base_op_select(b, scientific, top, units);
    base_local i = base_declare(b, "i", OP(max, top, lead));
    base_while(b);
    put_byte(x, b, OP(add, OP(uload8, base_op_add_ptr(b, d.digits, GET(i))), INT('0')));
    print_if(x, b, OP(eq, GET(i), lead), ".", false);
    add_to(b, i, -1);
    base_do(b, OP(le, OP(sub, lead, GET(i)), INT(SHOWN)));
    base_end(b);

    base_if(b, scientific);
    print_text(x, b, "e");
    print_if(x, b, OP(ge, lead, units), "+", false);
    CALL(x, b, HELPER_PRINT_INT, OP(sub, lead, units));
    base_end(b);
}
