/* lexer.c - Bril's names, types and constants. */
#include "builders/readers/bril/reader.h"
#include "il/syntax/spell_value.h"
#include "il/types/intern.h"

char bril_peek(input *in)
{
    const char **at = &in->scan.at;
    while (*(*at += strspn(*at, " \t\r\n\f")) == '#')
        *at += strcspn(*at, "\n");
    return **at;
}

bool bril_accept(input *in, char c)
{
    bool found = bril_peek(in) == c;
    in->scan.at += found;
    return found;
}

bool bril_expect(input *in, char c)
{
    return bril_accept(in, c) || fail_expecting_char(in, c);
}

span bril_name(input *in, char sigil)
{
    char first = bril_peek(in);
    const char *start = in->scan.at + (sigil != 0), *at = start;
    if ((sigil && first != sigil) || is_digit(*at) || *at == '.')
        return (span){in->scan.at, 0};
    while (*(at += plain_length((span){at, (size_t)(in->scan.end - at)})) == '%')
        at++;
    if (at > start)
        in->scan.at = at;
    return (span){at > start ? start : in->scan.at, (size_t)(at - start)};
}

static const stil_type *simple_type(const input *in, span name)
{
    return span_is(name, "int")     ? STIL_I64
           : span_is(name, "bool")  ? STIL_BOOL
           : span_is(name, "float") ? STIL_F64
           : span_is(name, "char")  ? type_by_id(in->module, bril_TYPE_char)
                                    : NULL;
}

const stil_type *bril_type(input *in)
{
    size_t depth = 0;
    span name = bril_name(in, 0);
    for (; span_is(name, "ptr"); name = bril_name(in, 0), depth++)
        if (!bril_expect(in, '<'))
            return NULL;
    const stil_type *type = simple_type(in, name);
    if (!type) {
        in->scan.at = name.at;
        if (span_is(name, "any"))
            fail_at(in, name.at,
                    "the type 'any' belongs to Bril's dynamic extension, which is not supported");
        fail_expecting(in, "one of the types int, bool, float, char and ptr");
    }
    for (; type && depth > 0; depth--) {
        const char *why = NULL;
        if (!bril_expect(in, '>'))
            return NULL;
        type = declared_type(in->module, bril_TYPE_pointer - STIL_TYPE_DECLARED,
                             &(stil_type_arg){type, 0}, 1, &why);
        if (!type)
            fail_at(in, name.at, "%s", why);
    }
    return type;
}

static bool read_char(input *in, stil_value *bits)
{
    static const char letters[] = "0abtnvfr";
    const char *at = in->scan.at + 1;
    if (*in->scan.at != '\'')
        return fail_expecting(in, "a character in single quotes");
    const char *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
    size_t length = letter ? 2 : utf8_length(at, (size_t)(in->scan.end - at));
    if (!length || at[length] != '\'' || *at == '\n')
        return fail_at(
            in, at,
            "expected one character, or one of the escapes \\0 \\a \\b \\t \\n \\v \\f \\r");
    in->scan.at = at + length + 1;
    if (!letter)
        return bril_parse_char(at, length, bits);
    bits->i32 = *letter == '0' ? 0 : '\a' + (int32_t)(letter - letters - 1);
    return true;
}

bool bril_constant(input *in, const stil_type **type, stil_value *bits)
{
    char first = bril_peek(in);
    const char *start = in->scan.at;
    if (strncmp(start, "nullptr", 7) == 0)
        return fail_at(in, start,
                       "'nullptr' belongs to Bril's struct extension, which is not supported");
    if (!*type) {
        char after = start[strspn(start, "+-0123456789")];
        *type = first == '\''                           ? type_by_id(in->module, bril_TYPE_char)
                : first == 't' || first == 'f'          ? STIL_BOOL
                : after == '.' || (after | 0x20) == 'e' ? STIL_F64
                                                        : STIL_I64;
    }
    *bits = (stil_value){0};
    if ((*type)->kind == bril_TYPE_char)
        return read_char(in, bits);
    if ((*type)->kind == bril_TYPE_pointer)
        return fail_at(in, start, "a pointer cannot be a constant");
    return scan_value(&in->scan, *type, bits) || fail_expecting(in, in->scan.expected);
}

bril_spelling bril_spell(const stil_type *type)
{
    bril_spelling s = {""};
    size_t depth = 0;
    for (; type->kind == bril_TYPE_pointer; type = type->args[0].type)
        memcpy(s.text + 4 * depth++, "ptr<", 4);
    const char *name = type == STIL_I64 ? "int" : type == STIL_F64 ? "float" : type->name;
    memcpy(s.text + 4 * depth, name, strlen(name));
    memset(s.text + 4 * depth + strlen(name), '>', depth);
    return s;
}
