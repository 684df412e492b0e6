/* c_structs.c - the layout of a declared type, read from the C of the preludes.
 *
 * A descriptor has only a size and an alignment, and C passes a small struct by what its members
 * are.  This reads typedefs, structs, unions and enums of C's own types.  What has anything else in
 * it, such as a long double or an attribute, is opaque.
 */
#include <stdlib.h>

#include "il/syntax/read_value.h"
#include "il/types/layout.h"
#include "targets/common/c_layout.h"
#include "targets/common/c_text.h"

enum { MOST_NESTING = 64 };

typedef struct {
    heap *heap;
    const char *at; /* after `next` */
    token next;
    unsigned depth;
    map typedefs, tags; /* each to an index in `found` */
    VEC(c_layout) found;
} reader;

static const c_layout opaque = {1, 1, .is_opaque = true};

static token advance(reader *r)
{
    token passed = r->next;
    r->next = next_token(&r->at);
    return passed;
}

static bool accept(reader *r, const char *text)
{
    return span_is(r->next.text, text) && (advance(r), true);
}

/* Goes on to the first of these marks that is in no brackets, or to a bracket that closes. */
static void skip_to(reader *r, const char *marks)
{
    for (size_t depth = 0; r->next.text.length; advance(r)) {
        if (depth == 0 && (is_mark(r->next, marks) || is_mark(r->next, ")]}")))
            return;
        depth += is_mark(r->next, "([{") ? 1 : is_mark(r->next, ")]}") ? (size_t)-1 : 0;
    }
}

static void remember(reader *r, map *names, span name, c_layout layout)
{
    map_entry *entry = name.length && vec_push(r->heap, &r->found, layout)
                           ? map_insert(r->heap, names, name)
                           : NULL;
    if (entry)
        entry->number = r->found.count - 1;
}

static c_layout recall(const reader *r, const map *names, span name)
{
    const map_entry *entry = name.length ? map_find(names, name) : NULL;
    return entry ? r->found.at[entry->number] : opaque;
}

static void remember_standard_types(reader *r)
{
    static const struct {
        const char *names;
        unsigned size;
    } integers[] = {{"bool _Bool int8_t uint8_t", 1},
                    {"int16_t uint16_t", 2},
                    {"int32_t uint32_t", 4},
                    {"int64_t uint64_t intptr_t uintptr_t ptrdiff_t size_t", 8}};
    for (size_t i = 0; i < COUNT_OF(integers); i++) {
        const char *at = integers[i].names;
        for (token t; (t = next_token(&at)).text.length;)
            remember(r, &r->typedefs, t.text,
                     scalar_layout(integers[i].size, BYTE_INTEGER, *t.text.at == 'i'));
    }
}

/* A plain number, which one of these marks follows; else 0. */
static uint64_t read_count(reader *r, const char *marks)
{
    uint64_t count = is_digit(*r->next.text.at) ? strtoull(advance(r).text.at, NULL, 0) : 0;
    bool is_plain = is_mark(r->next, marks) && count <= MAX_VALUE_SIZE;
    skip_to(r, marks);
    return is_plain ? count : 0;
}

static c_layout array_of(c_layout element, uint64_t count)
{
    c_layout array = {.alignment = 1};
    if (!count || element.size * count > MAX_VALUE_SIZE)
        return opaque;
    place_members(&array, &element, 0, count);
    return array;
}

/* Such as "x", "*p", "rows[3][4]" or "(*f)(int)".  It may have no name. */
static c_layout read_declarator(reader *r, c_layout type, span *name)
{
    bool is_grouped = false;
    *name = (span){0};
    for (;; advance(r)) {
        if (is_mark(r->next, "*"))
            type = scalar_layout(8, BYTE_INTEGER, false);
        else if (is_mark(r->next, "(") && !is_grouped)
            is_grouped = true;
        else if (!span_is(r->next.text, "const") && !span_is(r->next.text, "volatile") &&
                 !span_is(r->next.text, "restrict"))
            break;
    }
    if (r->next.is_word)
        *name = advance(r).text;
    for (; accept(r, "["); accept(r, "]"))
        type = array_of(type, read_count(r, "]"));
    /* What follows the brackets says what the pointer in them points at. */
    if (is_grouped && accept(r, ")"))
        skip_to(r, ",;");
    return !r->next.text.length || is_mark(r->next, ",;:") ? type : opaque;
}

/* The words of an arithmetic type, which may come in any order. */
static bool read_arithmetic(reader *r, c_layout *type)
{
    unsigned size = 4, longs = 0, words = 0;
    byte_kind kind = BYTE_INTEGER;
    bool is_signed = true, is_complex = false;
    for (;; words++) {
        if (accept(r, "char"))
            size = 1;
        else if (accept(r, "short"))
            size = 2;
        else if (accept(r, "long"))
            longs++;
        else if (accept(r, "float"))
            kind = BYTE_FLOAT;
        else if (accept(r, "double"))
            kind = BYTE_DOUBLE;
        else if (accept(r, "unsigned"))
            is_signed = false;
        else if (accept(r, "_Complex"))
            is_complex = true;
        else if (!accept(r, "int") && !accept(r, "signed"))
            break;
    }
    *type = scalar_layout(longs || kind == BYTE_DOUBLE ? 8 : size, kind, is_signed);
    if (is_complex)
        *type = array_of(*type, 2);
    if (longs && kind == BYTE_DOUBLE)
        *type = opaque;
    return words > 0;
}

/* A bit-field starts where the last member ended, unless it would then cross a unit of its type. */
static void place_bits(c_layout *whole, c_layout type, uint64_t width, uint64_t *bits)
{
    uint64_t unit = 8 * (uint64_t)type.alignment;
    if (*bits / unit != (*bits + width - 1) / unit)
        *bits = round_up(*bits, unit);
    c_layout byte = scalar_layout(1, BYTE_INTEGER, false);
    byte.alignment = type.alignment;
    byte.is_opaque = type.is_opaque || !width;
    place_members(whole, &byte, *bits / 8, (*bits % 8 + width + 7) / 8);
    *bits += width;
}

/* NOLINTBEGIN(misc-no-recursion): it stops at MOST_NESTING */

static c_layout read_type(reader *r);

static c_layout read_members(reader *r, bool is_union)
{
    c_layout whole = {.alignment = 1};
    uint64_t bits = 0; /* where the last member ended */
    while (r->next.text.length && !is_mark(r->next, ")]}")) {
        c_layout common = read_type(r);
        do {
            span name;
            c_layout member = read_declarator(r, common, &name);
            if (is_union)
                bits = 0;
            if (accept(r, ":")) {
                place_bits(&whole, member, read_count(r, ",;"), &bits);
                continue;
            }
            uint64_t offset = round_up((bits + 7) / 8, member.alignment);
            place_members(&whole, &member, offset, 1);
            bits = 8 * (offset + member.size);
            skip_to(r, ",;");
        } while (accept(r, ","));
        accept(r, ";");
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole.size ? whole : opaque;
}

/* After `struct`, `union` or `enum`. */
static c_layout read_tagged(reader *r, span keyword)
{
    span tag = r->next.is_word ? advance(r).text : (span){0};
    bool is_enum = span_is(keyword, "enum");
    c_layout type = is_enum ? scalar_layout(4, BYTE_INTEGER, true) : recall(r, &r->tags, tag);
    if (!accept(r, "{"))
        return type;
    if (!is_enum) {
        type = ++r->depth > MOST_NESTING ? opaque : read_members(r, span_is(keyword, "union"));
        r->depth--;
    }
    skip_to(r, "");
    accept(r, "}");
    remember(r, &r->tags, tag, r->next.text.length && *r->next.text.at == '_' ? opaque : type);
    return type;
}

static c_layout read_type(reader *r)
{
    c_layout type;
    while (accept(r, "const") || accept(r, "volatile"))
        continue;
    if (read_arithmetic(r, &type))
        return type;
    if (!r->next.is_word)
        return opaque;
    span word = advance(r).text;
    if (span_is(word, "struct") || span_is(word, "union") || span_is(word, "enum"))
        return read_tagged(r, word);
    return is_mark(r->next, "(") && *word.at == '_' ? (skip_to(r, ";"), opaque)
                                                    : recall(r, &r->typedefs, word);
}

/* NOLINTEND(misc-no-recursion) */

static void read_from(reader *r, const char *text)
{
    r->at = text;
    advance(r);
}

static void read_prelude(reader *r, const char *text)
{
    while (*(text += strspn(text, " "))) {
        read_from(r, next_declaration(&text).start);
        bool is_typedef = accept(r, "typedef");
        c_layout common = read_type(r);
        for (bool more = is_typedef; more; more = accept(r, ",")) {
            span name;
            c_layout type = read_declarator(r, common, &name);
            remember(r, &r->typedefs, name, type);
        }
    }
}

c_layout read_c_type(heap *h, const stil_il *il, const stil_type_desc *desc)
{
    reader r = {.heap = h};
    remember_standard_types(&r);
    for (size_t i = 0; i < il->num_preludes; i++)
        read_prelude(&r, il->preludes[i]);
    read_from(&r, desc->c_type ? desc->c_type : "");
    c_layout type = read_declarator(&r, read_type(&r), &(span){0});
    map_free(h, &r.typedefs);
    map_free(h, &r.tags);
    vec_free(h, &r.found);
    /* The compiler has said how large it is, which shows whether all of it was understood. */
    if (type.is_opaque || type.size != desc->size || type.alignment != desc->alignment)
        type =
            (c_layout){desc->size ? desc->size : 1, (uint32_t)desc->alignment, .is_opaque = true};
    return type;
}
