/* values.c - reading types, literals, attributes and notes. */
#include <string.h>

#include "builders/readers/text/reader.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/module/symbol.h"
#include "il/syntax/keywords.h"
#include "il/types/check_il.h"
#include "il/types/intern.h"
#include "il/types/lanes.h"

bool read_integer(reader *r, int64_t *value)
{
    peek(r);
    return scan_integer(&r->in.scan, 64, value) || fail_expecting(&r->in, r->in.scan.expected);
}

/* ---- Types.  These recurse, as far as types may nest. ---- */

/* NOLINTBEGIN(misc-no-recursion) */

static const stil_type *read_type_at(reader *r, unsigned depth);

static bool read_types(reader *r, char close, type_vec *types, unsigned depth)
{
    if (accept(r, close))
        return true;
    do {
        const stil_type *type = read_type_at(r, depth);
        if (!type || !vec_push(r->heap, types, type))
            return false;
    } while (accept_comma(r));
    return expect(r, close);
}

bool read_results(reader *r, type_vec *results, unsigned depth)
{
    if (peek(r) != '-' || r->in.scan.at[1] != '>')
        return true;
    r->in.scan.at += 2;
    if (accept(r, '('))
        return read_types(r, ')', results, depth);
    const stil_type *type = read_type_at(r, depth);
    return type && vec_push(r->heap, results, type);
}

static const stil_type *read_composite(reader *r, stil_type_kind kind, unsigned depth,
                                       const char **why)
{
    type_vec parts = {0}, results = {0};
    const stil_type *type = NULL;
    if (kind == STIL_TYPE_TUPLE && expect(r, '<') && read_types(r, '>', &parts, depth))
        type = tuple_type(r->in.module, (stil_types){parts.at, parts.count}, why);
    if (kind != STIL_TYPE_TUPLE && expect(r, '(') && read_types(r, ')', &parts, depth) &&
        read_results(r, &results, depth))
        type = func_type(r->in.module, kind, (stil_types){parts.at, parts.count},
                         (stil_types){results.at, results.count}, why);
    vec_free(r->heap, &parts);
    vec_free(r->heap, &results);
    return type;
}

static const stil_type *read_vector(reader *r, const char **why)
{
    int64_t count = 0;
    if (!expect(r, '<'))
        return NULL;
    const span word = peek_word(r);
    const stil_type_kind lane = find_lane_kind(word);
    r->in.scan.at += word.length;
    if (lane && !(expect(r, ',') && read_integer(r, &count) && expect(r, '>')))
        return NULL;
    *why = why_no_vector(lane, (uint64_t)count);
    const stil_type *type = *why ? NULL : simd_type(r->in.module, lane, (uint32_t)count);
    *why = *why ? *why : "out of memory";
    return type;
}

static const stil_type *read_declared(reader *r, size_t index, unsigned depth, const char **why)
{
    VEC(stil_type_arg) args = {0};
    bool ok = true;
    if (accept(r, '<')) {
        do {
            stil_type_arg arg = {0};
            if (is_digit(peek(r)) || peek(r) == '-')
                ok = read_integer(r, &arg.integer);
            else
                ok = (arg.type = read_type_at(r, depth)) != NULL;
            ok = ok && vec_push(r->heap, &args, arg);
        } while (ok && accept_comma(r));
        ok = ok && expect(r, '>');
    }
    const stil_type *type =
        ok ? declared_type(r->in.module, index, args.at, args.count, why) : NULL;
    vec_free(r->heap, &args);
    return type;
}

static const stil_type *read_type_at(reader *r, unsigned depth)
{
    span word = peek_word(r);
    const stil_type *type = find_scalar_type(word);
    int index = type ? -1 : find_declared_type(r->in.module->il, word);
    stil_type_kind kind = type || index >= 0        ? STIL_TYPE_DECLARED
                          : is_vector_word(word)    ? STIL_TYPE_SIMD
                          : span_is(word, "tuple")  ? STIL_TYPE_TUPLE
                          : span_is(word, "func")   ? STIL_TYPE_FUNC
                          : span_is(word, "method") ? STIL_TYPE_METHOD
                                                    : STIL_TYPE_ANY;
    if (kind == STIL_TYPE_ANY) {
        fail_expecting(&r->in, "a type");
        return NULL;
    }
    r->in.scan.at += word.length;
    const char *why = "types must nest at most 64 deep";
    if (!type && depth <= MAX_TYPE_DEPTH)
        type = index >= 0               ? read_declared(r, (size_t)index, depth + 1, &why)
               : kind == STIL_TYPE_SIMD ? read_vector(r, &why)
                                        : read_composite(r, kind, depth + 1, &why);
    if (!type)
        fail_at(&r->in, word.at, "bad %.*s type: %s", SPAN_ARGS(word), why);
    return type;
}

/* NOLINTEND(misc-no-recursion) */

const stil_type *read_type(reader *r)
{
    return read_type_at(r, 0);
}

/* ---- Literals ---- */

bool read_value(reader *r, const stil_type *type)
{
    peek(r);
    return vec_reserve(r->heap, &r->bytes, type->size + 1) &&
           (scan_value(&r->in.scan, type, r->bytes.at) ||
            fail_expecting(&r->in, r->in.scan.expected));
}

/* The type of a literal that nothing else gives one, going by its looks; or NULL. */
static const stil_type *evident_type(const char *at)
{
    if (*at == 't' || *at == 'f')
        return STIL_BOOL;
    at += *at == '-' || *at == '+';
    if (*at == 'i' || (at[0] == 'n' && at[1] == 'a'))
        return STIL_F64;
    if (!is_digit(*at) && *at != '.')
        return *at == 'n' ? STIL_PTR : NULL;
    bool hex = at[0] == '0' && (at[1] | 0x20) == 'x';
    at += strspn(at, hex ? "0123456789abcdefABCDEFxX" : "0123456789");
    return *at == '.' || (*at | 0x20) == (hex ? 'p' : 'e') ? STIL_F64 : STIL_I64;
}

node *read_literal(reader *r, const stil_type *expected)
{
    span word = peek_word(r);
    const stil_type *type = expected;
    if (word.length && !is_digit(*word.at) && *word.at != '.' && !is_literal_word(word))
        type = may_begin_literal(r->in.module->il, word) ? read_type(r) : NULL;
    else if (!type)
        type = evident_type(word.at);
    if (!type)
        fail_expecting(&r->in, *word.at == '(' || *word.at == '"'
                                   ? "the type of the literal before it"
                                   : "a var or a literal");
    return type && read_value(r, type) ? literal(r->f, type, r->bytes.at) : NULL;
}

/* ---- Attributes ---- */

symbol *read_symbol(reader *r)
{
    span name;
    const char *meaning = read_name(r, '@', &name) ? meaning_of(r, name, false) : NULL;
    symbol *s = meaning ? find_symbol(r->in.module, span_of(meaning)) : NULL;
    if (meaning && !s)
        fail_at(&r->in, name.at, "%.*s is not defined", SPAN_ARGS(name));
    return s;
}

/* An attribute that is not a list, or an item of one that is. */
static bool read_item(reader *r, stil_attr_kind kind, stil_attr *attr)
{
    const char *start = here(r);
    switch (kind) {
    case STIL_ATTR_TYPE:
    case STIL_ATTR_TYPES:
        return (attr->type = read_type(r)) != NULL;
    case STIL_ATTR_SYMBOL:
    case STIL_ATTR_SYMBOLS:
        return (attr->symbol = read_symbol(r)) != NULL;
    case STIL_ATTR_STRING:
        if (!scan_string(&r->in.scan, &r->text))
            return fail_expecting(&r->in, r->in.scan.expected);
        if (strlen(r->text.at) != r->text.count)
            return fail_at(&r->in, start, "an attribute cannot have a NUL in it");
        return (attr->string = module_copy(r->in.module, r->text.at, r->text.count)) != NULL;
    default: {
        const stil_type *type = scalar_attr_type(kind == STIL_ATTR_INTS ? STIL_ATTR_INT : kind);
        return read_value(r, type) && memcpy(attr, r->bytes.at, type->size);
    }
    }
}

static bool read_list(reader *r, stil_attr_kind kind, stil_attr *attr)
{
    /* Integers, types and symbols are all of one size. */
    VEC(int64_t) items = {0};
    bool ok = expect(r, '[');
    if (ok && !accept(r, ']')) {
        do
            ok = read_item(r, kind, attr) && vec_push(r->heap, &items, attr->integer);
        while (ok && accept_comma(r));
        ok = ok && expect(r, ']');
    }
    attr->ints.items = (void *)module_copy(r->in.module, items.at, items.count * sizeof *items.at);
    attr->ints.count = items.count;
    vec_free(r->heap, &items);
    return ok && attr->ints.items;
}

bool read_attrs(reader *r, attr_fields fields, stil_attr *attrs)
{
    for (size_t i = 0; i < fields.count; i++) {
        stil_attr_kind kind = (stil_attr_kind)fields.fields[i].kind;
        if (!(i ? accept_comma(r) : accept(r, '<')))
            return fail_at(&r->in, here(r), "expected '%c' and the attribute '%s' of %s",
                           i ? ',' : '<', fields.fields[i].name, fields.owner);
        attrs[i] = (stil_attr){0};
        if (!(kind >= STIL_ATTR_INTS ? read_list : read_item)(r, kind, &attrs[i]))
            return false;
    }
    return fields.count == 0 || expect(r, '>');
}

/* ---- Notes ---- */

static bool read_annotation(reader *r, stil_node *handle)
{
    span key, value = {0};
    if (!read_name(r, 0, &key))
        return false;
    if (accept(r, '=')) {
        const char *start = here(r);
        bool negative = start[0] == '-' && is_digit(start[1]);
        r->in.scan.at += negative;
        if (!read_name(r, 0, &value))
            return false;
        value = (span){start, value.length + negative};
    }
    const char *meaning = meaning_of(r, key, false);
    const char *kept = meaning ? module_copy(r->in.module, meaning, strlen(meaning)) : NULL;
    if (!kept)
        return false;
    if (!*kept || stil_annotation(handle, kept))
        return fail_at(&r->in, key.at, "the key of an annotation must be new, and not empty");
    stil_annotate(handle, kept,
                  !value.at          ? ""
                  : *value.at == '"' ? meaning_of(r, value, false)
                                     : module_copy(r->in.module, value.at, value.length));
    return stil_ok(r->in.module) || fail_here(&r->in, key.at);
}

static const stil_source *read_source(reader *r)
{
    span name;
    map_entry *entry = read_name(r, 0, &name) ? map_insert(r->heap, &r->sources, name) : NULL;
    if (entry && !entry->pointer)
        entry->pointer = (void *)stil_new_source(r->in.module, r->text.at, NULL, 0);
    return entry && expect(r, ':') ? entry->pointer : NULL;
}

static bool read_count(reader *r, uint32_t *count)
{
    const char *start = here(r);
    int64_t value = 0;
    if (!read_integer(r, &value))
        return false;
    *count = (uint32_t)value;
    return value == *count || fail_at(&r->in, start, "a line or column must be from 0 to 2^32 - 1");
}

bool read_notes(reader *r, stil_node *handle)
{
    if (accept(r, '[')) {
        do
            if (!read_annotation(r, handle))
                return false;
        while (accept_comma(r));
        if (!expect(r, ']'))
            return false;
    }
    /* After a label or a brace, the word may begin a statement. */
    if (peek(r) != 'a' || (!starts_position(here(r)) && map_find(&r->homonyms, span_of("at"))) ||
        !accept_word(r, "at"))
        return true;
    stil_pos position = {0};
    if (!accept_word(r, "nowhere")) {
        if (peek(r) == '"' && !(position.source = read_source(r)))
            return false;
        if (!read_count(r, &position.line) || !expect(r, ':') || !read_count(r, &position.column))
            return false;
    }
    stil_set_position(handle, position);
    return true;
}

/* ---- Signatures ---- */

bool read_params(reader *r, type_vec *types)
{
    if (!expect(r, '('))
        return false;
    scan_lines(&r->in.scan);
    for (size_t i = 0; peek(r) != ')' && (i == 0 || accept_comma(r)); i++) {
        span name = {0};
        if (peek(r) == '%' && (!read_name(r, '%', &name) || !expect(r, ':')))
            return false;
        const stil_type *type = read_type(r);
        if (!type || (types && !vec_push(r->heap, types, type)))
            return false;
        if (!types && name.at && !define_var(r, name, param_at(r->f, i)))
            return false;
        /* Poison takes notes quietly. */
        if (!read_notes(r, types ? NULL : param_at(r->f, i)))
            return false;
        scan_lines(&r->in.scan);
    }
    return expect(r, ')');
}

const stil_type *read_signature(reader *r, stil_type_kind kind)
{
    const char *start = here(r), *why = NULL;
    type_vec params = {0}, results = {0};
    const stil_type *type = NULL;
    if (read_params(r, &params) && read_results(r, &results, 0))
        type = func_type(r->in.module, kind, (stil_types){params.at, params.count},
                         (stil_types){results.at, results.count}, &why);
    vec_free(r->heap, &params);
    vec_free(r->heap, &results);
    if (!type)
        fail_at(&r->in, start, "%s", why ? why : "out of memory");
    return type;
}
