/* custom.c - custom sections, and the names of functions and globals. */
#include <string.h>

#include "builders/readers/wasm/reader.h"

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool refers_to_code(const char *name)
{
    return begins_with(name, ".debug_") || begins_with(name, "metadata.code.") ||
           strcmp(name, "sourceMappingURL") == 0 || strcmp(name, "external_debug_info") == 0;
}

void read_custom_section(reader *r, unsigned after)
{
    const char *name = read_utf8(r);
    if (!is_reading(r))
        return;
    span bytes = read_span(r, (size_t)(r->end - r->at));
    if (strcmp(name, "linking") == 0 || begins_with(name, "reloc.")) {
        refuse_input(r, "this is a relocatable object; link it first");
    } else if (strcmp(name, "name") == 0) {
        r->names = bytes;
        r->num_customs_before_names = r->num_customs;
    } else if (refers_to_code(name)) {
        vec_extend(r->heap, &r->dropped, ", ", r->dropped.count ? 2 : 0);
        vec_extend(r->heap, &r->dropped, name, strlen(name));
    } else {
        uint32_t number = r->num_customs++;
        stil_data *data = stil_new_data(r->m, numbered_name(r, "contents", number), bytes.at,
                                        bytes.length, 1, true);
        stil_new_item(r->m, numbered_name(r, "custom", number), "custom",
                      (stil_attr[]){{.string = name}, {.symbol = data}, {.integer = after}});
    }
}

static bool is_number(const char *name)
{
    return !name[strspn(name, "0123456789")];
}

/* The writer takes a number for no name, and prefers the annotation "name" to the symbol's. */
static void rename_func(reader *r, stil_func *f, const char *wish, const char *written)
{
    if (!is_number(stil_name(f)) || stil_annotation(f, "name"))
        return;
    if (!is_number(wish) && !stil_find_symbol(r->m, wish))
        stil_set_name(f, wish);
    if (is_number(stil_name(f)) ? *written : !*written)
        stil_annotate(f, "name", written);
}

static void read_names(reader *r, index_space space)
{
    for (uint32_t count = read_count(r); count > 0 && is_reading(r); count--) {
        stil_node *named = symbol_at(r, space, read_u32(r));
        const char *name = read_utf8(r);
        if (is_reading(r) && space == SPACE_FUNC)
            rename_func(r, named, name, name);
        else if (is_reading(r))
            stil_annotate(named, "name", name);
    }
}

/* A mistake in a custom section does not make a module invalid, so one only ends the names. */
static void read_name_section(reader *r)
{
    r->at = (const uint8_t *)r->names.at;
    r->end = r->at + r->names.length;
    r->forgiving = true;
    while (r->at < r->end && is_reading(r)) {
        const unsigned part = read_byte(r);
        const uint32_t size = read_u32(r);
        if (part == NAMES_OF_FUNCTIONS || part == NAMES_OF_GLOBALS)
            read_names(r, part == NAMES_OF_FUNCTIONS ? SPACE_FUNC : SPACE_GLOBAL);
        else
            read_span(r, size);
    }
    r->forgiving = r->failed = false;
}

void name_functions(reader *r)
{
    if (r->names.length)
        read_name_section(r);
    uint32_t customs = 0;
    EACH_SYMBOL (s, r->m) {
        if (is_item(s, "custom") && customs++ < r->num_customs_before_names)
            stil_annotate(s, "before_names", "");
        const stil_attr *link =
            is_item(s, "exports") || is_item(s, "imports") ? ((stil_item *)s)->attrs : NULL;
        if (link && stil_node_kind_of(link[LINK_WHAT].symbol) == STIL_NODE_FUNC)
            rename_func(r, link[LINK_WHAT].symbol, link[LINK_NAME].string, "");
    }
}
