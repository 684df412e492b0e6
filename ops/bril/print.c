/* print.c - values as Bril's reference interpreter prints them. */
#include <inttypes.h>

#include "il/syntax/c_locale.h"
#include "il/syntax/read_value.h"
#include "il/syntax/spell_value.h"
#include "il/types/layout.h"
#include "il/types/value.h"
#include "ops/bril/bril.h"

size_t bril_format_char(char *text, const void *value)
{
    uint32_t code;
    memcpy(&code, value, sizeof code);
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length; i-- > 1; code >>= 6)
        text[i] = (char)(0x80 | (code & 0x3f));
    text[0] = (char)(length == 1 ? code : 0xff00U >> length | code);
    return length;
}

bool bril_parse_char(const char *text, size_t length, void *value)
{
    if (length == 0 || utf8_length(text, length) != length)
        return false;
    uint32_t code = (unsigned char)text[0] & (length == 1 ? 0x7fU : 0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)text[i] & 0x3fU);
    memcpy(value, &code, sizeof code);
    return true;
}

bool bril_print_rule(stil_typing *t)
{
    for (size_t i = 0; i < t->num_operands; i++)
        if (!is_bril_type(t->operands[i]))
            return stil_reject(t, "Bril has no way to print %s", stil_type_name(t->operands[i]));
    return true;
}

/* The reference is JavaScript's toFixed(17) or toExponential(17).  They round an exact half away
 * from zero where printf rounds it to even, so the rounding is done here, on the exact digits. */
static void print_finite(FILE *out, double x)
{
    enum { DIGITS = 17, EXACT = 770 }; /* no double has more significant digits */
    bool scientific = x != 0 && fabs(log10(fabs(x))) >= 10;
    char text[EXACT + 32];
    locale_t previous = enter_c_locale();
    snprintf(text, sizeof text, scientific ? "%.*e" : "%.*f", scientific ? EXACT : 100, x);
    char *cut = strchr(text, '.') + 1 + DIGITS;
    size_t zeros = strspn(cut + 1, "0");
    bool half_to_even = *cut == '5' && !is_digit(cut[1 + zeros]) && (cut[-1] - '0') % 2 == 0;
    snprintf(text, sizeof text, scientific ? "%.*e" : "%.*f", DIGITS, x);
    leave_c_locale(previous);
    if (half_to_even)
        cut[-1]++;
    if (scientific && cut[2] == '0')
        memmove(cut + 2, cut + 3, 2);
    fputs(text, out);
}

static void print_value(FILE *out, const stil_type *type, const void *bytes)
{
    stil_value value = value_at(type, bytes);
    const bril_pointer *p = bytes;
    char text[4];
    if (type->kind == STIL_TYPE_BOOL)
        fputs(value.boolean ? "true" : "false", out);
    else if (type->kind == STIL_TYPE_I64)
        fprintf(out, "%" PRId64, value.i64);
    else if (type->kind == bril_TYPE_char)
        fwrite(text, 1, bril_format_char(text, bytes), out);
    else if (type->kind == bril_TYPE_pointer)
        fprintf(out, "pointer(%" PRIu32 ", %" PRId64 ")", p->allocation, p->index);
    else if (isfinite(value.f64))
        print_finite(out, value.f64);
    else
        fputs(isnan(value.f64) ? "NaN" : value.f64 < 0 ? "-Infinity" : "Infinity", out);
}

stil_trap_code bril_print(const stil_eval *e)
{
    FILE *out = stil_context_output(e->context);
    for (uint32_t i = 0; i < e->site->num_operands; i++) {
        if (i > 0)
            putc(' ', out);
        print_value(out, e->site->types[i], STIL_OPERAND(e, i));
    }
    putc('\n', out);
    return ferror(out) ? STIL_TRAP_OUTPUT_FAILED : STIL_NO_TRAP;
}
