/* read_value.c - values from text. */
#include "il/syntax/read_value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "il/module/layout.h"
#include "il/syntax/c_locale.h"
#include "il/types/lanes.h"
#include "il/types/value.h"

static bool expected(scanner *s, const char *what)
{
    s->expected = what;
    return false;
}

static bool scan_word(scanner *s, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(s->at, word, length) != 0 || is_name_char(s->at[length]))
        return false;
    s->at += length;
    return true;
}

void scan_lines(scanner *s)
{
    for (;; s->at++) {
        if (starts_comment(s->at))
            while (s->at < s->end && *s->at != '\n' && *s->at != '\r')
                s->at++;
        if (*s->at != ' ' && *s->at != '\t' && *s->at != '\r' && *s->at != '\n')
            return;
    }
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

bool scan_integer(scanner *s, unsigned bits, int64_t *value)
{
    const char *at = s->at + (*s->at == '-' || *s->at == '+');
    unsigned base = at[0] == '0' && (at[1] | 0x20) == 'x' ? 16 : 10;
    const char *digits = at += base == 16 ? 2 : 0;
    uint64_t magnitude = 0, sign_bit = UINT64_C(1) << (bits - 1);
    bool fits = true;
    for (; digit_value(*at) < base; at++)
        fits &= !__builtin_mul_overflow(magnitude, base, &magnitude) &&
                !__builtin_add_overflow(magnitude, digit_value(*at), &magnitude);
    if (at == digits || is_name_char(*at))
        return expected(s, "an integer");
    if (!fits || magnitude > (*s->at == '-' ? sign_bit : sign_bit - 1 + sign_bit))
        return expected(s, bits == 8    ? "an integer that fits in 8 bits"
                           : bits == 16 ? "an integer that fits in 16 bits"
                           : bits == 32 ? "an integer that fits in 32 bits"
                                        : "an integer that fits in 64 bits");
    uint64_t word = *s->at == '-' ? 0 - magnitude : magnitude;
    *value = bits == 32 ? (int32_t)(uint32_t)word : (int64_t)word;
    s->at = at;
    return true;
}

/* Reads what follows a backslash. */
static bool scan_escape(scanner *s, char *c)
{
    static const char letters[] = "\"\\ntr0", meanings[] = "\"\\\n\t\r";
    const char *letter = s->at[1] ? strchr(letters, s->at[1]) : NULL;
    if (letter) {
        *c = meanings[letter - letters];
        s->at += 2;
    } else if (s->at[1] == 'x' && digit_value(s->at[2]) < 16 && digit_value(s->at[3]) < 16) {
        *c = (char)(digit_value(s->at[2]) << 4 | digit_value(s->at[3]));
        s->at += 4;
    } else {
        return expected(s, "one of the escapes \\\" \\\\ \\n \\t \\r \\0 \\xHH");
    }
    return true;
}

bool scan_string(scanner *s, char_vec *bytes)
{
    if (*s->at != '"')
        return expected(s, "a string");
    bytes->count = 0;
    for (s->at++; *s->at != '"';) {
        char c = *s->at;
        if (s->at == s->end || c == '\n' || c == '\r')
            return expected(s, "the '\"' that ends the string");
        if (c != '\\')
            s->at++;
        else if (!scan_escape(s, &c))
            return false;
        if (!vec_push(s->heap, bytes, c))
            return expected(s, "more memory");
    }
    s->at++;
    if (!vec_push(s->heap, bytes, '\0'))
        return expected(s, "more memory");
    bytes->count--;
    return true;
}

/* Reads what may follow "nan", and makes the bits of a float with that many fraction bits. */
static bool scan_nan(scanner *s, bool negative, unsigned fraction_bits, stil_value *value)
{
    int64_t payload = INT64_C(1) << (fraction_bits - 1);
    if (*s->at == '(') {
        const char *start = ++s->at;
        if (!scan_integer(s, 64, &payload) || payload <= 0 || payload >> fraction_bits) {
            s->at = start;
            return expected(s, "a NaN payload that is not zero and fits the type");
        }
        if (*s->at != ')')
            return expected(s, "')'");
        s->at++;
    }
    uint64_t sign_bit = UINT64_C(1) << (fraction_bits == 23 ? 31 : 63);
    uint64_t exponent = sign_bit - (UINT64_C(1) << fraction_bits);
    value->address = (negative ? sign_bit : 0) | exponent | (uint64_t)payload;
    return true;
}

static bool scan_real(scanner *s, bool single, stil_value *value)
{
    const char *start = s->at;
    s->at += *start == '-' || *start == '+';
    if (scan_word(s, "nan"))
        return scan_nan(s, *start == '-', single ? 23 : 52, value);
    bool digits = is_digit(*s->at) || *s->at == '.', infinite = scan_word(s, "inf");
    s->at = start;

    char *end = NULL;
    locale_t previous = enter_c_locale();
    if (single)
        value->f32 = strtof(start, &end);
    else
        value->f64 = strtod(start, &end);
    leave_c_locale(previous);
    if ((!digits && !infinite) || end == start || is_name_char(*end))
        return expected(s, "a number");
    if (!infinite && (single ? isinf(value->f32) : isinf(value->f64)))
        return expected(s, single ? "a number that fits in f32" : "a number that fits in f64");
    s->at = end;
    return true;
}

static bool scan_unboxed(scanner *s, const stil_type *type, stil_value *value)
{
    switch (type->kind) {
    case STIL_TYPE_BOOL:
        value->boolean = scan_word(s, "true");
        return value->boolean || scan_word(s, "false") || expected(s, "'true' or 'false'");
    case STIL_TYPE_I32:
    case STIL_TYPE_I64:
        return scan_integer(s, type->size * 8, &value->i64);
    case STIL_TYPE_F32:
    case STIL_TYPE_F64:
        return scan_real(s, type->kind == STIL_TYPE_F32, value);
    default:
        return scan_word(s, "null") || scan_integer(s, 64, &value->i64) ||
               expected(s, "'null' or an address");
    }
}

static bool parse_spelling(const stil_type *type, span text, void *bytes)
{
    const stil_clause *parse =
        type->desc ? stil_find_clause(type->desc->clauses, STIL_CLAUSE_PARSE) : NULL;
    return parse && ((stil_parser)parse->function)(text.at, text.length, bytes);
}

static bool scan_declared(scanner *s, const stil_type *type, void *bytes)
{
    const char *start = s->at;
    bool raw = scan_word(s, "bytes");
    if (raw)
        scan_lines(s);
    char_vec text = {0};
    bool ok = scan_string(s, &text);
    if (ok && raw && text.count == type->size) {
        memcpy(bytes, text.at, type->size);
    } else if (ok && (raw || !parse_spelling(type, (span){text.at, text.count}, bytes))) {
        s->at = start;
        ok = expected(s, raw ? "as many bytes as the type has" : "a value of the type");
    }
    vec_free(s->heap, &text);
    return ok;
}

static bool scan_mark(scanner *s, char mark, const char *what)
{
    scan_lines(s);
    if (*s->at != mark)
        return expected(s, what);
    s->at++;
    return true;
}

static bool scan_lanes(scanner *s, const stil_type *type, void *bytes)
{
    for (size_t i = 0; i < type->num_lanes; i++) {
        stil_value value = {0};
        if (!(i ? scan_mark(s, ',', "',' and another lane") : scan_mark(s, '(', "'('")))
            return false;
        scan_lines(s);
        if (!(is_narrow_lane(type->lane) ? scan_integer(s, 8 * lane_size(type->lane), &value.i64)
                                         : scan_unboxed(s, scalar_of(type), &value)))
            return false;
        set_lane(type, bytes, i, value.address);
    }
    return scan_mark(s, ')', "')'");
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
bool scan_value(scanner *s, const stil_type *type, void *bytes)
{
    if (!is_boxed(type)) {
        stil_value value = {0};
        bool ok = scan_unboxed(s, type, &value);
        memcpy(bytes, &value, type->size);
        return ok;
    }
    memset(bytes, 0, type->size);
    if (is_vector(type))
        return scan_lanes(s, type, bytes);
    if (type->kind != STIL_TYPE_TUPLE && !type->element)
        return scan_declared(s, type, bytes);
    if (!scan_mark(s, '(', "'('"))
        return false;
    for (size_t i = 0; i < type->num_elements; i++) {
        if (i > 0 && !scan_mark(s, ',', "',' and another element"))
            return false;
        scan_lines(s);
        if (!scan_value(s, stil_type_element(type, i),
                        (char *)bytes + stil_type_element_offset(type, i)))
            return false;
    }
    return scan_mark(s, ')', "')'");
}

bool stil_parse_value(stil_module *module, const stil_type *type, const char *text,
                      stil_value *value)
{
    if (!module || !type || !text || !value)
        return false;
    stil_value unboxed = {0};
    void *bytes = is_boxed(type) ? pool_alloc(&module->bytes, type->size) : &unboxed;
    if (!bytes)
        return false;
    scanner s = {.at = text, .end = text + strlen(text), .heap = &module->heap};
    memset(bytes, 0, type->size);
    if (!parse_spelling(type, span_of(text), bytes) &&
        !(scan_value(&s, type, bytes) && s.at == s.end))
        return false;
    *value = value_at(type, bytes);
    return true;
}
