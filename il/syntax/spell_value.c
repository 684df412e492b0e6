/* spell_value.c - values as text, such that read_value.c gives back the same bits. */
#include "il/syntax/spell_value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "il/syntax/c_locale.h"
#include "il/syntax/read_value.h"
#include "il/types/lanes.h"
#include "il/types/value.h"

static void put(sink out, const char *text)
{
    out.write(out.to, text, strlen(text));
}

size_t utf8_length(const char *text, size_t available)
{
    const unsigned char *at = (const unsigned char *)text;
    if (available == 0 || at[0] < 0x80)
        return available > 0;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > available)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    return code >= least && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

bool is_printable(span text, size_t *length)
{
    const unsigned char *at = (const unsigned char *)text.at;
    size_t whole = utf8_length(text.at, text.length);
    *length = whole ? whole : 1;
    return whole && *at >= ' ' && *at != 0x7f && !(*at == 0xc2 && at[1] < 0xa0);
}

size_t plain_length(span text)
{
    size_t done = 0;
    for (size_t length; done < text.length && is_name_char(text.at[done]); done += length) {
        const char *at = text.at + done;
        length = *at & 0x80 ? utf8_length(at, text.length - done) : 1;
        if (!length || (at[0] == '\xc2' && at[1] == '\xa0'))
            break;
    }
    return done;
}

void spell_integer(sink out, int64_t value)
{
    char digits[20], *end = digits + sizeof digits, *at = end;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--at = (char)('0' + rest % 10);
    while ((rest /= 10) != 0);
    if (value < 0)
        *--at = '-';
    out.write(out.to, at, (size_t)(end - at));
}

void spell_string(sink out, const void *bytes, size_t length)
{
    const char *at = bytes, *end = at + length;
    put(out, "\"");
    while (at < end) {
        unsigned char c = (unsigned char)*at;
        size_t plain = utf8_length(at, (size_t)(end - at));
        if (plain && c >= ' ' && c != 0x7f && c != '"' && c != '\\') {
            out.write(out.to, at, plain);
            at += plain;
            continue;
        }
        char escape[8];
        if (c == '"' || c == '\\' || c == '\n' || c == '\t')
            snprintf(escape, sizeof escape, "\\%c", c == '\n' ? 'n' : c == '\t' ? 't' : c);
        else
            snprintf(escape, sizeof escape, "\\x%02x", c);
        put(out, escape);
        at++;
    }
    put(out, "\"");
}

static void spell_nan(sink out, bool negative, uint64_t payload, uint64_t quiet_bit)
{
    char text[32];
    put(out, negative ? "-nan" : "nan");
    snprintf(text, sizeof text, "(0x%" PRIx64 ")", payload);
    if (payload != quiet_bit)
        put(out, text);
}

/* Uses the fewest digits that read back as the same number. */
static void spell_real(sink out, double value, bool single)
{
    if (isinf(value)) {
        put(out, value < 0 ? "-inf" : "inf");
        return;
    }
    char text[40];
    locale_t previous = enter_c_locale();
    /* With fewer digits, a normal number only loses zeros, which %g drops anyway. */
    bool tiny = single ? !isnormal((float)value) : !isnormal(value);
    for (int digits = tiny ? 1 : single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    put(out, text);
    if (!strpbrk(text, ".e"))
        put(out, ".0");
}

static void spell_declared(sink out, const stil_type *type, const void *bytes)
{
    const stil_clause *format = stil_find_clause(type->desc->clauses, STIL_CLAUSE_FORMAT);
    char text[STIL_SPELLING_MAX];
    size_t length = format ? ((stil_formatter)format->function)(text, bytes) : 0;
    if (length > 0 && length <= sizeof text) {
        spell_string(out, text, length);
    } else {
        put(out, "bytes ");
        spell_string(out, bytes, type->size);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
void spell_value(sink out, const stil_type *type, const void *bytes)
{
    stil_value value = value_at(type, bytes);
    if (type->kind == STIL_TYPE_BOOL) {
        put(out, *(const char *)bytes ? "true" : "false");
    } else if (type->kind == STIL_TYPE_I32) {
        spell_integer(out, value.i32);
    } else if (type->kind == STIL_TYPE_F32 && isnan(value.f32)) {
        spell_nan(out, value.i32 < 0, value.address & 0x7fffff, UINT64_C(1) << 22);
    } else if (type->kind == STIL_TYPE_F64 && isnan(value.f64)) {
        spell_nan(out, value.i64 < 0, value.address << 12 >> 12, UINT64_C(1) << 51);
    } else if (type->kind == STIL_TYPE_F32) {
        spell_real(out, value.f32, true);
    } else if (type->kind == STIL_TYPE_F64) {
        spell_real(out, value.f64, false);
    } else if (!is_boxed(type)) {
        if (type->kind != STIL_TYPE_I64 && value.address == 0)
            put(out, "null");
        else
            spell_integer(out, value.i64);
    } else if (is_vector(type)) {
        for (size_t i = 0; i < type->num_lanes; i++) {
            put(out, i ? ", " : "(");
            spell_value(out, scalar_of(type), &(uint64_t){scalar_bits(type, bytes, i)});
        }
        put(out, ")");
    } else if (type->kind == STIL_TYPE_TUPLE || type->element) {
        put(out, "(");
        for (size_t i = 0; i < type->num_elements; i++) {
            put(out, i ? ", " : "");
            spell_value(out, stil_type_element(type, i),
                        (const char *)bytes + stil_type_element_offset(type, i));
        }
        put(out, ")");
    } else {
        spell_declared(out, type, bytes);
    }
}

typedef struct {
    char *text;
    size_t size, length;
} bounded_text;

static void write_bounded(void *to, const char *text, size_t length)
{
    bounded_text *b = to;
    for (size_t i = 0; i < length; i++, b->length++)
        if (b->length + 1 < b->size)
            b->text[b->length] = text[i];
}

size_t stil_format_value(char *text, size_t size, const stil_type *type, stil_value value)
{
    bounded_text b = {text, text ? size : 0, 0};
    if (type && value_bytes(type, &value))
        spell_value((sink){write_bounded, &b}, type, value_bytes(type, &value));
    if (text && size)
        text[b.length < size ? b.length : size - 1] = '\0';
    return b.length;
}
