/* module.c - reading the header and the declarations of a module. */
#include <stdio.h>
#include <string.h>

#include <stil/text.h>

#include "builders/readers/text/reader.h"
#include "il/func.h"
#include "il/syntax/keywords.h"
#include "il/types/intern.h"
#include "il/types/value.h"

/* A body or a list of attributes, which is read once every symbol is known. */
typedef struct {
    symbol *symbol;
    bookmark start;
    const char *params;
    size_t length; /* of a body */
} deferred;

typedef VEC(deferred) deferred_vec;

static bool defer(reader *r, deferred_vec *later, symbol *s, const char *params)
{
    locate(&r->in, here(r));
    bookmark start = r->in.known;
    start.at = here(r);
    return vec_push(r->heap, later, (deferred){s, start, params, 0});
}

/* Moves past a part in brackets of this kind, looking only at strings, comments and nesting. */
static bool skip_brackets(reader *r, char open, char close)
{
    scanner *s = &r->in.scan;
    const char stops[] = {open, close, '"', '#', '/', '\0'}, *start = here(r);
    for (size_t depth = 0;; s->at++) {
        s->at += strcspn(s->at, stops);
        if (s->at == s->end)
            return fail_at(&r->in, start, "this '%c' is never closed", open);
        if (*s->at == '"') {
            if (!scan_string(s, &r->text))
                return fail_expecting(&r->in, s->expected);
            s->at--;
        } else if (starts_comment(s->at)) {
            s->at += strcspn(s->at, "\n") - 1;
        } else if (*s->at == open) {
            depth++;
        } else if (*s->at == close && !(close == '>' && s->at[-1] == '-') && --depth == 0) {
            s->at++;
            return true;
        }
    }
}

/* ---- Functions ---- */

static stil_traits read_traits(reader *r)
{
    bool stated = accept_word(r, "pure");
    stil_traits traits = STIL_PURE;
    for (size_t i = 0; i < NUM_TRAITS;) {
        if (accept_word(r, trait_words[i])) {
            traits |= 1U << i;
            i = 0;
        } else {
            i++;
        }
    }
    return stated || traits ? traits : STIL_EFFECTS;
}

static symbol *declare_func(reader *r, const char *name, stil_type_kind kind, bool imported)
{
    const stil_type *type = read_signature(r, kind);
    if (!type)
        return NULL;
    return (symbol *)(imported ? stil_import_func(r->in.module, name, type, read_traits(r))
                               : stil_new_func(r->in.module, name, type));
}

static bool complete_func(reader *r, deferred d)
{
    r->f = (stil_func *)d.symbol;
    map *const maps[] = {&r->vars, &r->locals, &r->labels, &r->targets};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_clear(r->heap, maps[i]);
    r->numbered.count = 0;
    r->number_limit = d.length;
    r->in.scan.at = d.params;
    if (!read_params(r, NULL))
        return false;
    r->in.scan.at = d.start.at;
    return d.symbol->linkage == STIL_IMPORTED || read_body(r);
}

/* ---- The other symbols ---- */

static symbol *declare_global(reader *r, const char *name, bool imported)
{
    const stil_type *type = expect(r, ':') ? read_type(r) : NULL;
    bool has_value = type && !imported && accept(r, '=');
    if (!type || (has_value && !read_value(r, type)))
        return NULL;
    stil_value initial = has_value ? value_at(type, r->bytes.at) : (stil_value){0};
    return (symbol *)stil_new_global(r->in.module, name, type, has_value ? &initial : NULL);
}

static symbol *declare_data(reader *r, const char *name, bool constant, bool imported)
{
    int64_t alignment = 1, size = 0;
    if ((accept_word(r, "align") && !read_integer(r, &alignment)) ||
        !(imported ? expect_word(r, "size") : expect(r, '=')))
        return NULL;
    bool zeros = imported || accept_word(r, "zeros");
    if (zeros && !read_integer(r, &size))
        return NULL;
    r->in.scan.expected = "a string or 'zeros'";
    if (!zeros && (peek(r) != '"' || !scan_string(&r->in.scan, &r->text))) {
        fail_expecting(&r->in, r->in.scan.expected);
        return NULL;
    }
    return (symbol *)stil_new_data(r->in.module, name, zeros ? NULL : r->text.at,
                                   zeros ? (size_t)size : r->text.count, (size_t)alignment,
                                   constant);
}

static symbol *declare_item(reader *r, const char *name, deferred_vec *later)
{
    span kind;
    stil_item *item = expect(r, '=') && read_name(r, 0, &kind)
                          ? stil_new_item(r->in.module, name, meaning_of(r, kind, false), NULL)
                          : NULL;
    bool ok = item && defer(r, later, &item->symbol, NULL) &&
              (peek(r) != '<' || skip_brackets(r, '<', '>'));
    return ok ? &item->symbol : NULL;
}

static bool complete_item(reader *r, stil_item *item)
{
    stil_attr attrs[STIL_FIELDS_MAX];
    if (item->desc->num_attrs == 0 && peek(r) == '<')
        return fail_at(&r->in, here(r), "%s has no attributes", item->desc->name);
    if (!read_attrs(r, item_attr_fields(item->desc), attrs))
        return false;
    stil_set_item_attrs(item, attrs);
    return true;
}

/* ---- Declarations ---- */

static bool read_declaration(reader *r, deferred_vec *later)
{
    const char *start = here(r);
    stil_pos position = locate(&r->in, start);
    stil_linkage linkage = accept_word(r, "import")   ? STIL_IMPORTED
                           : accept_word(r, "export") ? STIL_EXPORTED
                                                      : STIL_INTERNAL;
    bool constant = accept_word(r, "const"), imported = linkage == STIL_IMPORTED;
    span word = peek_word(r), spelling;
    bool is_func = span_is(word, "func") || span_is(word, "method");
    if (!span_is(word, "data") &&
        (constant || !(is_func || span_is(word, "global") || span_is(word, "item"))))
        return fail_expecting(&r->in,
                              constant ? "'data'" : "'func', 'method', 'global', 'data' or 'item'");
    r->in.scan.at += word.length;
    const char *name = read_name(r, '@', &spelling) ? meaning_of(r, spelling, false) : NULL;
    if (!name || !(name = module_copy(r->in.module, name, strlen(name))))
        return false;

    const char *params = here(r);
    symbol *s = is_func ? declare_func(r, name, *word.at == 'f' ? STIL_TYPE_FUNC : STIL_TYPE_METHOD,
                                       imported)
                : *word.at == 'g' ? declare_global(r, name, imported)
                : *word.at == 'd' ? declare_data(r, name, constant, imported)
                                  : declare_item(r, name, later);
    if (!s)
        return fail_here(&r->in, spelling.at);
    s->linkage = (uint8_t)linkage;
    s->position = position;
    if (!read_notes(r, s))
        return false;
    if (is_func && !imported)
        scan_lines(&r->in.scan);
    if (is_func && !defer(r, later, s, params))
        return false;
    if (!is_func || imported)
        return peek(r) == '}' ? fail_expecting(&r->in, "the end of the line")
                              : expect_end_of_line(r);
    bool skipped = peek(r) == '{' ? skip_brackets(r, '{', '}') : expect(r, '{');
    vec_top(later).length = (size_t)(r->in.scan.at - params);
    return skipped;
}

static bool list_words(reader *r)
{
    const stil_il *il = r->in.module->il;
    for (size_t i = 0; i < NUM_WORDS + il->num_ops; i++) {
        const char *word = i < NUM_WORDS ? keywords[i] : il->ops[i - NUM_WORDS]->name;
        bool is_second = i >= NUM_WORDS && kind_of_op_name(il, word) != NAME_OF_ITS_OWN;
        map *names = is_second ? &r->homonyms : &r->words;
        bool is_new = !map_find(names, span_of(word));
        map_entry *entry = map_insert(r->heap, names, span_of(word));
        if (!entry)
            return false;
        /* A user's operator takes the name from a stock one, whichever of them comes first. */
        if (i < NUM_WORDS || is_new || !stock_il_of(il->ops[i - NUM_WORDS]->clauses))
            entry->number = is_second ? i - NUM_WORDS : i;
    }
    return true;
}

static bool complete_all(reader *r, const deferred_vec *later, unsigned kind)
{
    for (uint32_t i = 0; i < later->count; i++) {
        const deferred d = later->at[i];
        if (d.symbol->kind != kind)
            continue;
        r->in.known = d.start;
        r->in.scan.at = d.start.at;
        if (!(kind == NODE_FUNC ? complete_func(r, d) : complete_item(r, (stil_item *)d.symbol)))
            return false;
    }
    return true;
}

static void read_declarations(reader *r)
{
    deferred_vec later = {0};
    bool ok = list_words(r);
    for (scan_lines(&r->in.scan); ok && r->in.scan.at < r->in.scan.end; scan_lines(&r->in.scan))
        ok = read_declaration(r, &later);
    /* Items come first, since the rule of an operator may look at their attributes. */
    if (ok && complete_all(r, &later, NODE_ITEM))
        complete_all(r, &later, NODE_FUNC);
    vec_free(r->heap, &later);
}

/* ---- The header ---- */

/* Reads as far as the pointer width.  That and the IL are needed before the module can be made, so
 * this first runs in a module of no IL. */
static const stil_il *read_header(reader *r, const stil_registry *registry, unsigned *pointer_bits)
{
    int64_t version = 0;
    span name;
    scan_lines(&r->in.scan);
    if (!accept_word(r, "stil")) {
        fail_expecting(&r->in, "a first line such as 'stil 1 base'");
        return NULL;
    }
    const char *start = here(r);
    if (read_integer(r, &version) && version != TEXT_VERSION)
        fail_at(&r->in, start,
                "this stil reads version %d of the text form, and the file is version %lld",
                TEXT_VERSION, (long long)version);
    if (version != TEXT_VERSION || !read_name(r, 0, &name))
        return NULL;
    *pointer_bits = accept_word(r, "ptr32") ? 32 : 64;
    const stil_il *il = stil_find_il(registry, meaning_of(r, name, false));
    if (!il) {
        char known[200] = "";
        for (size_t i = 0, used = 0; stil_registry_il(registry, i) && used < sizeof known; i++)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                     stil_registry_il(registry, i)->name);
        fail_at(&r->in, name.at, "there is no IL called '%.*s' (known: %s); is its plug-in loaded?",
                SPAN_ARGS(name), known);
    }
    return il;
}

static void free_reader(reader *r)
{
    map_free(r->heap, r->captures);
    map_free(r->heap, &r->sources);
    map_free(r->heap, &r->words);
    map_free(r->heap, &r->homonyms);
    vec_free(r->heap, &r->text);
    vec_free(r->heap, &r->bytes);
    free_names(r);
}

/* The text up to the end of the first line that is not blank or a comment. */
static span header_of(span text)
{
    size_t i = 0;
    for (bool in_comment = false, found = false; i < text.length; i++) {
        char c = text.at[i];
        if ((c == '\n' || c == '\r') && found && i >= 4)
            break;
        in_comment = c != '\n' && c != '\r' && (in_comment || c == '#' || c == '/');
        found |= !in_comment && !strchr(" \t\r\n", c);
    }
    return (span){text.at, i};
}

stil_module *stil_read_text(const stil_registry *registry, const char *name, const char *text,
                            size_t length, const stil_module_options *options)
{
    stil_module_options chosen = options ? *options : (stil_module_options){0};
    span all = strip_byte_order_mark((span){text, length});
    const stil_il *il = &no_il;
    for (bool whole = false;; whole = true) {
        stil_module *m = stil_new_module(il, &chosen);
        if (!m)
            return NULL;
        reader r = {.heap = &m->heap, .captures = &(map){0}};
        bool ok = stil_ok(m) && open_input(&r.in, m, name, whole ? all : header_of(all)) &&
                  (il = read_header(&r, registry, &chosen.pointer_bits)) != NULL;
        if (ok && whole && read_notes(&r, m) && expect_end_of_line(&r))
            read_declarations(&r);
        free_reader(&r);
        if (whole || !ok)
            return m;
        stil_module_release(m);
    }
}
