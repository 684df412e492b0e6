/* bytes.c - reads the numbers, names and types of a binary, and reports errors in it. */
#include "builders/readers/wasm/reader.h"
#include "il/syntax/spell_value.h"

void *refuse_input(reader *r, const char *format, ...)
{
    char message[300];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (is_reading(r) && !r->forgiving)
        stil_error(r->m, (stil_pos){.source = r->source}, "at byte 0x%zx: %s",
                   (size_t)(r->mark - r->start), message);
    r->failed = true;
    r->at = r->end;
    return NULL;
}

void *refuse_proposal(reader *r, const char *proposal)
{
    return refuse_input(r, "this needs the proposal '%s', which stil does not support", proposal);
}

span read_span(reader *r, size_t length)
{
    if (r->failed || length > (size_t)(r->end - r->at)) {
        r->mark = r->at;
        refuse_input(r, "unexpected end: expected %zu more byte%s, found %zu", length,
                     length == 1 ? "" : "s", (size_t)(r->end - r->at));
        return (span){"", 0};
    }
    r->at += length;
    return (span){(const char *)r->at - length, length};
}

/* LEB128.  The bits of the last byte that the type lacks must be zeros, or copies of the sign. */
uint64_t read_number(reader *r, unsigned bits, bool is_signed)
{
    const uint8_t *first = r->at;
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned byte = read_byte(r);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (shift + 7 > bits) {
            unsigned kept = bits - shift - is_signed, rest = byte >> kept;
            if (rest && !(is_signed && rest == 0x7fU >> kept)) {
                r->mark = first;
                refuse_input(r, "this integer is too long or too large for %u bits", bits);
                return 0;
            }
        }
        if (byte < 0x80)
            return is_signed && (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7)
                                                            : value;
    }
}

uint32_t read_count(reader *r)
{
    uint32_t count = read_u32(r);
    if (count <= (size_t)(r->end - r->at))
        return count;
    refuse_input(r, "unexpected end: the length is %u, and %zu bytes are left", count,
                 (size_t)(r->end - r->at));
    return 0;
}

const char *read_utf8(reader *r)
{
    r->mark = r->at;
    span name = read_span(r, read_count(r));
    r->text.count = 0;
    for (size_t at = 0, length; at < name.length; at += length) {
        length = name.at[at] ? utf8_length(name.at + at, name.length - at) : 1;
        if (!length)
            return refuse_input(r, "this name is not UTF-8");
        span character = name.at[at] ? (span){name.at + at, length} : span_of(ESCAPED_ZERO);
        vec_extend(r->heap, &r->text, character.at, character.length);
    }
    return module_copy(r->m, r->text.count ? r->text.at : "", r->text.count);
}

const stil_type *read_value_type(reader *r)
{
    unsigned form = read_byte(r);
    if (form >= FORM_F64 && form <= FORM_I32)
        return stil_scalar_type(STIL_TYPE_I32 + FORM_I32 - form);
    if (form == FORM_FUNCREF || form == FORM_EXTERNREF)
        return form == FORM_FUNCREF ? r->funcref : r->externref;
    if (form == FORM_EXNREF)
        return exnref_type(r);
    if (form == FORM_V128)
        return v128_type(r->m);
    if (form == 0x63 || form == 0x64)
        return refuse_proposal(r, "typed function references");
    if (form > FORM_EXNREF && form <= FORM_NO_EXCEPTION)
        return refuse_proposal(r, "GC");
    return refuse_input(r, "expected a value type, found 0x%02x", form);
}

const stil_type *read_reference_type(reader *r)
{
    const stil_type *type = read_value_type(r);
    return !type || is_reference(type)
               ? type
               : refuse_input(r, "expected a reference type, found %s", type->name);
}

const stil_type *read_type_index(reader *r)
{
    uint32_t index = read_u32(r);
    return index < r->types.count ? r->types.at[index]
                                  : refuse_input(r, "there is no type %u", index);
}

const stil_type *local_type(reader *r, uint32_t index)
{
    uint32_t low = 0, high = r->locals.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (r->locals.at[middle].end <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < r->locals.count ? r->locals.at[low].type
                                 : refuse_input(r, "there is no local %u", index);
}

stil_node *symbol_at(reader *r, index_space space, uint32_t index)
{
    return index < r->spaces[space].count
               ? r->spaces[space].at[index]
               : refuse_input(r, "there is no %s %u", space_names[space], index);
}
