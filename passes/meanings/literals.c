/* literals.c - C's numbers, characters and strings. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "il/syntax/c_locale.h"
#include "il/syntax/read_value.h"
#include "passes/meanings/reader.h"

static _Noreturn void decline_literal(c_reader *r, span text)
{
    decline(r, "the literal %.*s is of a kind that is not read", SPAN_ARGS(text));
}

/* ---- Numbers ---- */

static c_expr *read_real(c_reader *r, span text)
{
    const char *last = text.at + text.length - 1;
    const bool is_float = (*last | 0x20) == 'f';
    char *end;
    const locale_t previous = enter_c_locale();
    const double real = is_float ? strtof(text.at, &end) : strtod(text.at, &end);
    leave_c_locale(previous);
    if (end != last + !is_float)
        decline_literal(r, text);
    return real_constant(r, is_float ? &c_float : &c_double, real);
}

/* It has the first type that holds it, of those that its suffix and its base allow. */
static c_expr *read_integer(c_reader *r, span text)
{
    const bool is_binary = text.length > 2 && *text.at == '0' && (text.at[1] | 0x20) == 'b';
    char *end;
    errno = 0;
    const uint64_t bits = is_binary ? strtoull(text.at + 2, &end, 2) : strtoull(text.at, &end, 0);
    bool is_unsigned = false, is_long = false;
    for (; end < text.at + text.length && strchr("uUlL", *end); end++)
        *((*end | 0x20) == 'u' ? &is_unsigned : &is_long) = true;
    const bool may_be_unsigned = is_unsigned || *text.at == '0';
    if (errno || end != text.at + text.length || (bits > INT64_MAX && !may_be_unsigned))
        decline_literal(r, text);
    is_long |= bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
    is_unsigned |= bits > (is_long ? INT64_MAX : INT32_MAX);
    return whole_constant(r, c_integer(is_long ? 8 : 4, !is_unsigned), bits);
}

static bool is_real(span text)
{
    const bool is_hex = text.length > 2 && (text.at[1] | 0x20) == 'x';
    for (size_t i = 0; i < text.length; i++)
        if (text.at[i] == '.' || (text.at[i] | 0x20) == (is_hex ? 'p' : 'e'))
            return true;
    return false;
}

/* ---- Text in quotes ---- */

static uint32_t read_digits(const char **at, unsigned base, unsigned most)
{
    uint32_t value = 0;
    for (; most > 0; most--, ++*at) {
        const unsigned digit = is_digit(**at)    ? (unsigned)(**at - '0')
                               : is_letter(**at) ? (unsigned)((**at | 0x20) - 'a' + 10)
                                                 : base;
        if (digit >= base)
            break;
        value = value * base + digit;
    }
    return value;
}

/* One byte or escape.  A wide literal takes a whole character of UTF-8. */
static uint32_t read_character(const char **at, bool is_wide)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    uint32_t code = (unsigned char)*(*at)++;
    if (is_wide && code >= 0xc0) {
        code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
        while ((**at & 0xc0) == 0x80)
            code = code << 6 | (*(*at)++ & 0x3fU);
        return code;
    }
    if (code != '\\' || !**at)
        return code;
    if (is_digit(**at))
        return read_digits(at, 8, 3);
    const char escape = *(*at)++, *letter = strchr(letters, escape);
    if (strchr("xuU", escape))
        return read_digits(at, 16, escape == 'u' ? 4 : 8);
    return (unsigned char)(letter ? meanings[letter - letters] : escape);
}

static bool names_a_character(const char *at)
{
    return at[0] == '\\' && (at[1] | 0x20) == 'u';
}

static c_expr *read_character_constant(c_reader *r, span text)
{
    const char prefix = *text.at, *at = strchr(text.at, '\'') + 1;
    const bool is_wide = prefix != '\'';
    if (text.length < 3 || (!is_wide && names_a_character(at)))
        decline_literal(r, text);
    const uint32_t code = read_character(&at, is_wide);
    if (at != text.at + text.length - 1)
        decline_literal(r, text);
    if (prefix == 'u' || prefix == 'U')
        return whole_constant(r, c_integer(prefix == 'u' ? 2 : 4, false), code);
    return whole_constant(r, C_INT, is_wide ? code : wrap_to(c_integer(1, CHAR_MIN < 0), code));
}

static bool is_string(token t)
{
    return t.kind == TOKEN_QUOTED && t.text.at[strcspn(t.text.at, "'\"")] == '"';
}

static c_expr *read_strings(c_reader *r)
{
    size_t room = 1, length = 0;
    const char *ahead = r->at.next.text.at;
    for (token t; is_string(t = next_token(&ahead));)
        room += t.text.length;
    char *bytes = allot(r, room);
    while (is_string(r->at.next)) {
        const span text = advance(r).text;
        const char *at = text.at + (strncmp(text.at, "u8", 2) == 0 ? 2 : 0);
        if (*at++ != '"')
            decline_literal(r, text);
        while (at < text.at + text.length - 1) {
            if (names_a_character(at))
                decline_literal(r, text);
            bytes[length++] = (char)read_character(&at, false);
        }
    }
    const c_type *type = array_of(r, c_integer(1, CHAR_MIN < 0), length + 1);
    c_variable *object = ALLOT(r, c_variable, span_of("text"), type, .bytes = bytes);
    return new_expr(r, (c_expr){EXPR_VARIABLE, type, .variable = object});
}

c_expr *read_c_literal(c_reader *r)
{
    if (is_string(r->at.next))
        return read_strings(r);
    const token t = advance(r);
    if (t.kind == TOKEN_QUOTED)
        return read_character_constant(r, t.text);
    return is_real(t.text) ? read_real(r, t.text) : read_integer(r, t.text);
}
