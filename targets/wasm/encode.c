/* encode.c - numbers, names, types, constants and indexes. */
#include "il/module/diagnostic.h"
#include "il/syntax/spell_value.h"
#include "targets/wasm/writer.h"

void put_unsigned(buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_byte(out, (value & 0x7f) | 0x80);
    put_byte(out, (unsigned)value);
}

void put_signed(buffer *out, int64_t value)
{
    for (; value < -64 || value >= 64; value = value < 0 ? ~(~value >> 7) : value >> 7)
        put_byte(out, (value & 0x7f) | 0x80);
    put_byte(out, value & 0x7f);
}

/* A byte that is no UTF-8, which engines would refuse, becomes a question mark. */
void put_utf8(buffer *out, const char *name)
{
    size_t size = strlen(name), zeros = 0;
    for (const char *at = name; (at = strstr(at, ESCAPED_ZERO)); at++)
        zeros++;
    put_unsigned(out, size - zeros);
    for (size_t at = 0, length; at < size; at += length) {
        length = utf8_length(name + at, size - at);
        if (length) {
            say_span(out, name + at, length);
        } else {
            bool is_zero = strncmp(name + at, ESCAPED_ZERO, 2) == 0;
            put_byte(out, is_zero ? 0 : '?');
            length = 1 + is_zero;
        }
    }
}

void put_sized(buffer *out, buffer *part)
{
    put_unsigned(out, part->text.count);
    say_buffer(out, part);
}

unsigned form_of(const stil_type *type)
{
    if (is_reference(type))
        return type->kind == wasm_TYPE_funcref  ? FORM_FUNCREF
               : type->kind == wasm_TYPE_exnref ? FORM_EXNREF
                                                : FORM_EXTERNREF;
    if (is_vector(type))
        return FORM_V128;
    bool is_number = type->kind >= STIL_TYPE_I32 && type->kind <= STIL_TYPE_F64;
    return is_number ? FORM_I32 + STIL_TYPE_I32 - type->kind : FORM_I32;
}

void put_constant(buffer *out, const stil_type *type, const void *bytes)
{
    if (is_vector(type)) {
        put_vector_constant(out, bytes, type->size);
        return;
    }
    stil_value value = {0};
    unsigned form = form_of(type);
    if (bytes)
        memcpy(&value, bytes, type->size);
    put_byte(out, is_reference(type) ? CODE_REF_NULL : CODE_I32_CONST + FORM_I32 - form);
    if (is_reference(type))
        put_byte(out, form);
    else if (form == FORM_I32 || form == FORM_I64)
        put_signed(out, form == FORM_I32 ? value.i32 : value.i64);
    else
        say_span(out, (const char *)&value, type->size);
}

uint32_t type_index(writer *w, const stil_type *type)
{
    if (type->id >= w->type_indexes.count &&
        !vec_resize(&w->heap, &w->type_indexes, (size_t)type->id + 1))
        return 0;
    if (!w->type_indexes.at[type->id] && vec_push(&w->heap, &w->types, type))
        w->type_indexes.at[type->id] = w->types.count;
    return w->type_indexes.at[type->id] - 1;
}

index_space space_of(const symbol *s)
{
    return s->kind == NODE_FUNC     ? SPACE_FUNC
           : s->kind == NODE_GLOBAL ? SPACE_GLOBAL
           : is_item(s, "segment")  ? SPACE_SEGMENT
           : is_item(s, "table")    ? SPACE_TABLE
           : is_item(s, "memory")   ? SPACE_MEMORY
           : is_item(s, "tag")      ? SPACE_TAG
           : is_item(s, "elements") ? SPACE_ELEMENTS
                                    : NUM_SPACES;
}

uint32_t index_in(const writer *w, index_space space, const symbol *s, stil_node *user)
{
    if (space_of(s) != space)
        report(blame_node(user), "@%s is no %s", s->notes.name, space_names[space]);
    return w->indexes[s->id];
}
