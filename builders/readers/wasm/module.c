/* module.c - a WebAssembly binary, section by section. */
#include <string.h>

#include "builders/readers/input.h"
#include "builders/readers/wasm/reader.h"
#include "il/module/diagnostic.h"

static void read_header(reader *r)
{
    if (r->length > MAX_INPUT_SIZE)
        refuse_input(r, INPUT_TOO_LARGE);
    if (r->length < 4 || memcmp(r->start, WASM_HEADER, 4) != 0) {
        size_t at = 0;
        while (at < r->length && r->start[at] && strchr(" \t\r\n", r->start[at]))
            at++;
        bool is_text = at < r->length && (r->start[at] == '(' || r->start[at] == ';');
        refuse_input(r, "this is not a WebAssembly binary%s",
                     is_text ? "; convert text with wat2wasm" : "");
    }
    read_span(r, 4);
    r->mark = r->at;
    span version = read_span(r, 4);
    if (version.length && version.at[2] == 1)
        refuse_proposal(r, "component model");
    if (version.length && memcmp(version.at, &WASM_HEADER[4], 4) != 0)
        refuse_input(r, "expected version 1 of the binary format");
}

static void read_sections(reader *r)
{
    const uint8_t *end = r->end;
    for (unsigned place = 0; is_reading(r) && r->at < end; r->end = end) {
        r->mark = r->at;
        unsigned id = read_byte(r);
        const uint8_t *own =
            id < NUM_SECTIONS ? memchr(section_order, (int)id, NUM_SECTIONS) : NULL;
        if (!own)
            refuse_input(r, "%u is not the id of a section", id);
        else if (id != SECTION_CUSTOM && own <= section_order + place)
            refuse_input(r, "section %u is repeated, or out of order", id);
        else if (id != SECTION_CUSTOM)
            place = (unsigned)(own - section_order);
        uint32_t size = read_count(r);
        r->end = r->at + size;
        if (id == SECTION_CUSTOM)
            read_custom_section(r, section_order[place]);
        else
            read_section(r, id);
        r->mark = r->at;
        if (r->at != r->end)
            refuse_input(r, "section %u is longer than its contents", id);
    }
}

static void check_counts(reader *r)
{
    uint32_t declared = r->spaces[SPACE_FUNC].count - r->num_imports[SPACE_FUNC];
    if (r->num_bodies != declared)
        refuse_input(r, "expected %u function bodies, found %u", declared, r->num_bodies);
    if (r->has_data_count && r->num_segments != r->spaces[SPACE_SEGMENT].count)
        refuse_input(r, "expected %u data segments, found %u", r->spaces[SPACE_SEGMENT].count,
                     r->num_segments);
}

static void free_reader(reader *r)
{
    for (size_t i = 0; i < NUM_SPACES; i++)
        vec_free(r->heap, &r->spaces[i]);
    vec_free(r->heap, &r->types);
    vec_free(r->heap, &r->referable);
    vec_free(r->heap, &r->clauses);
    vec_free(r->heap, &r->text);
    vec_free(r->heap, &r->dropped);
}

stil_module *stil_read_wasm(const char *name, const void *bytes, size_t length, unsigned flags,
                            const stil_module_options *options)
{
    stil_module *m = stil_new_module(wasm_il(), options);
    if (!stil_ok(m) || !check_flags(blame_module(m), "stil_read_wasm", flags, STIL_KEEP_LOCALS))
        return m;
    const uint8_t *start = bytes ? bytes : "";
    length = bytes ? length : 0;
    reader r = {start,
                start,
                start + length,
                start,
                length,
                .m = m,
                .heap = &m->heap,
                .source = stil_new_source(m, name ? name : "<wasm>", NULL, 0),
                .flags = flags,
                .funcref = stil_declared_type(m, "funcref", NULL, 0),
                .externref = stil_declared_type(m, "externref", NULL, 0)};
    /* Its producer has inlined what pays, and it is made to be downloaded. */
    stil_annotate(m, "optimize", "size");
    read_header(&r);
    read_sections(&r);
    check_counts(&r);
    if (is_reading(&r))
        name_functions(&r);
    if (r.dropped.count && vec_push(r.heap, &r.dropped, '\0'))
        stil_annotate(m, "dropped", r.dropped.at);
    free_reader(&r);
    return m;
}
