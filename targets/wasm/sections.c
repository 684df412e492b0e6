/* sections.c - symbols and items as the sections of a module.  The IL's verifier knows nothing of
 * what items mean, so that is checked here. */
#include "il/module/diagnostic.h"
#include "targets/wasm/writer.h"

typedef struct {
    buffer bytes;
    uint32_t count;
} section;

typedef struct {
    const symbol *initial;
    bool is_imported, is_exported; /* by an item */
    bool is_declared;              /* so that ref.func may name it */
} symbol_facts;

typedef struct {
    writer *w;
    section sections[NUM_SECTIONS], func_names, global_names;
    buffer customs[NUM_SECTIONS]; /* by the section that they follow */
    buffer last_customs;          /* those that follow the names */
    symbol_facts *facts;          /* by id */
    map exported;
} assembler;

static buffer *new_entry(assembler *a, unsigned id)
{
    a->sections[id].count++;
    return &a->sections[id].bytes;
}

static void require(bool holds, const symbol *s, const char *what)
{
    if (!holds)
        report(blame_node(s), "in WebAssembly, @%s needs %s", s->notes.name, what);
}

static void check_count(const writer *w, size_t count, const char *what, int most)
{
    if (count > (size_t)most)
        report(blame_module(w->m), "the module has %zu %s, and WebAssembly engines allow %d", count,
               what, most);
}

static void check_elements(const symbol *s, int64_t count)
{
    if (count > MOST_ELEMENTS)
        report(blame_node(s), "@%s has %lld elements, and WebAssembly engines allow %d",
               s->notes.name, (long long)count, MOST_ELEMENTS);
}

/* ---- Indexes, and the types of symbols ---- */

static void put_limits(buffer *out, const symbol *s, int64_t bound)
{
    int64_t least = item_attrs(s)[LIMIT_LEAST].integer, most = item_attrs(s)[LIMIT_MOST].integer;
    require(least >= 0 && least <= bound && (most == -1 || (most >= least && most <= bound)), s,
            "limits that are in order and in range");
    put_byte(out, most >= 0);
    put_unsigned(out, (uint64_t)least);
    if (most >= 0)
        put_unsigned(out, (uint64_t)most);
}

static void put_description(writer *w, buffer *out, const symbol *s)
{
    if (s->kind == NODE_FUNC) {
        put_unsigned(out, type_index(w, s->type));
    } else if (s->kind == NODE_GLOBAL) {
        put_byte(out, form_of(s->type));
        put_byte(out, !stil_annotation(s, "constant"));
    } else if (space_of(s) == SPACE_TAG) {
        require(tag_signature(s), s, "a signature that is a function with no results");
        put_byte(out, 0);
        put_unsigned(out, type_index(w, item_attrs(s)[0].type));
    } else if (space_of(s) == SPACE_TABLE) {
        require(is_reference(element_type(s)), s, "elements that are references");
        put_byte(out, form_of(element_type(s)));
        put_limits(out, s, UINT32_MAX);
        check_elements(s, item_attrs(s)[LIMIT_LEAST].integer);
    } else {
        require(w->indexes[s->id] == 0, s, "to be the only memory");
        put_limits(out, s, MOST_PAGES);
    }
}

static void give_index(writer *w, const symbol *s)
{
    w->indexes[s->id] = w->spaces[space_of(s)].count;
    vec_push(&w->heap, &w->spaces[space_of(s)], s);
}

static void put_import(assembler *a, const symbol *s, const char *from, const char *name)
{
    require(space_of(s) <= SPACE_TAG && !a->facts[s->id].is_imported &&
                (s->kind == NODE_ITEM || s->linkage == STIL_IMPORTED),
            s, "to be a function, global, memory, table or tag that is imported once");
    if (!stil_ok(a->w->m))
        return;
    buffer *out = new_entry(a, SECTION_IMPORT);
    a->facts[s->id].is_imported = true;
    give_index(a->w, s);
    put_utf8(out, from);
    put_utf8(out, name);
    put_byte(out, space_of(s));
    put_description(a->w, out, s);
}

/* Imports come first in each space. */
static void number_symbols(assembler *a)
{
    EACH_SYMBOL (s, a->w->m) {
        const stil_attr *attrs = s->kind == NODE_ITEM ? item_attrs(s) : NULL;
        if (attrs && is_item(s, "imports"))
            put_import(a, attrs[LINK_WHAT].symbol, attrs[LINK_FROM].string,
                       attrs[LINK_NAME].string);
        else if (attrs && is_item(s, "exports"))
            a->facts[((const symbol *)attrs[LINK_WHAT].symbol)->id].is_exported = true;
        else if (attrs && is_item(s, "initial"))
            a->facts[((const symbol *)attrs[INITIAL_VARIABLE].symbol)->id].initial =
                attrs[INITIAL_SOURCE].symbol;
    }
    EACH_SYMBOL (s, a->w->m)
        if (s->linkage == STIL_IMPORTED && !a->facts[s->id].is_imported)
            put_import(a, s, "env", s->notes.name);
    EACH_SYMBOL (s, a->w->m)
        if (!a->facts[s->id].is_imported && space_of(s) < NUM_SPACES)
            give_index(a->w, s);
}

/* ---- Constant expressions and segments ---- */

/* The function or global `source`, or else the value. */
static void put_expression(assembler *a, buffer *out, const stil_type *type, const symbol *source,
                           const void *value)
{
    if (!source) {
        put_constant(out, type, value);
    } else {
        bool is_func = source->kind == NODE_FUNC;
        require(is_func ? stil_type_kind_of(type) == wasm_TYPE_funcref
                        : source->type == type && source->linkage == STIL_IMPORTED &&
                              stil_annotation(source, "constant"),
                source,
                "to be a function or an imported constant, of the type that is wanted of it");
        a->facts[source->id].is_declared = true;
        put_byte(out, is_func ? CODE_REF_FUNC : CODE_GLOBAL_GET);
        put_unsigned(out, a->w->indexes[source->id]);
    }
    put_byte(out, CODE_END);
}

static const symbol *optional(const stil_attr *attr)
{
    return attr->symbols.count ? attr->symbols.items[0] : NULL;
}

/* Writes a segment's flags and where it goes, and returns the flags. */
static unsigned put_place(assembler *a, buffer *out, const symbol *s, index_space space,
                          unsigned flags)
{
    const stil_attr *attrs = item_attrs(s);
    const symbol *into = optional(&attrs[SEGMENT_INTO]);
    uint32_t index = into ? index_in(a->w, space, into, (stil_node *)s) : 0;
    flags |= !into ? SEGMENT_INACTIVE : index ? SEGMENT_EXPLICIT : 0;
    put_byte(out, flags);
    if (into && (flags & SEGMENT_EXPLICIT))
        put_unsigned(out, index);
    if (into)
        put_expression(a, out, STIL_I32, optional(&attrs[SEGMENT_BASE]),
                       &attrs[SEGMENT_OFFSET].integer);
    return flags;
}

static void put_elements(assembler *a, const symbol *s)
{
    buffer *out = new_entry(a, SECTION_ELEMENT);
    const stil_attr *attrs = item_attrs(s);
    const stil_type *type = attrs[ELEMENTS_TYPE].type;
    const symbol *table = optional(&attrs[SEGMENT_INTO]);
    stil_symbols entries = attrs[ELEMENTS_ENTRIES].symbols;
    stil_ints nulls = attrs[ELEMENTS_NULLS].ints;
    require(is_reference(type) && (!table || element_type(table) == type), s,
            "references of the type that its table holds");
    bool holds_funcs = stil_type_kind_of(type) == wasm_TYPE_funcref;
    bool is_plain = holds_funcs && !nulls.count;
    for (size_t i = 0; i < entries.count; i++)
        is_plain &= space_of(entries.items[i]) == SPACE_FUNC;
    bool is_explicit = table ? !holds_funcs : attrs[ELEMENTS_DECLARES].boolean;
    unsigned flags =
        put_place(a, out, s, SPACE_TABLE,
                  (is_plain ? 0 : SEGMENT_EXPRESSIONS) | (is_explicit ? SEGMENT_EXPLICIT : 0));
    if (flags & (SEGMENT_INACTIVE | SEGMENT_EXPLICIT))
        put_byte(out, is_plain ? SPACE_FUNC : form_of(type));
    check_elements(s, (int64_t)(entries.count + nulls.count));
    put_unsigned(out, entries.count + nulls.count);
    for (size_t taken = 0, skipped = 0; taken < entries.count || skipped < nulls.count;) {
        bool is_null =
            skipped < nulls.count &&
            (taken == entries.count || nulls.items[skipped] == (int64_t)(taken + skipped));
        const symbol *entry = is_null ? NULL : entries.items[taken++];
        skipped += is_null;
        if (is_plain && entry) {
            put_unsigned(out, a->w->indexes[entry->id]);
            a->facts[entry->id].is_declared = true;
        } else {
            put_expression(a, out, type, entry, NULL);
        }
    }
}

static void put_contents(buffer *out, const symbol *s)
{
    const stil_data *data = (const stil_data *)s;
    require(s->kind == NODE_DATA, s, "to be a data object");
    if (s->kind != NODE_DATA)
        return;
    if (data->bytes)
        say_span(out, data->bytes, data->size);
    else
        vec_resize(out->heap, &out->text, out->text.count + data->size);
}

static void put_segments(assembler *a)
{
    writer *w = a->w;
    const bool is_memory_imported =
        w->spaces[SPACE_MEMORY].count && a->facts[w->spaces[SPACE_MEMORY].at[0]->id].is_imported;
    const uint64_t *gaps = plan_segments(w, is_memory_imported);
    for (uint32_t i = 0; gaps && i < w->spaces[SPACE_SEGMENT].count; i++) {
        const symbol *s = w->spaces[SPACE_SEGMENT].at[i];
        if (gaps[i] == STANDS_APART)
            put_place(a, new_entry(a, SECTION_DATA), s, SPACE_MEMORY, 0);
        else if (gaps[i])
            vec_resize(&w->heap, &w->code.text, w->code.text.count + gaps[i]);
        put_contents(&w->code, item_attrs(s)[SEGMENT_BYTES].symbol);
        if (gaps[i + 1] == STANDS_APART)
            put_sized(&a->sections[SECTION_DATA].bytes, &w->code);
    }
}

/* ---- Each symbol ---- */

static void put_export(assembler *a, const symbol *s, const char *name)
{
    buffer *out = new_entry(a, SECTION_EXPORT);
    map_entry *entry = map_insert(&a->w->heap, &a->exported, span_of(name));
    require(space_of(s) <= SPACE_TAG, s,
            "to be a function, global, memory, table or tag, to be exported");
    if (entry && entry->number++)
        report(blame_node(s), "the name '%s' is exported twice", name);
    a->facts[s->id].is_declared = true;
    put_utf8(out, name);
    put_byte(out, space_of(s));
    put_unsigned(out, a->w->indexes[s->id]);
}

static void put_definition(assembler *a, const symbol *s)
{
    writer *w = a->w;
    buffer *out =
        new_entry(a, space_of(s) == SPACE_TAG ? SECTION_TAG : SECTION_FUNCTION + space_of(s));
    put_description(w, out, s);
    if (s->kind == NODE_GLOBAL)
        put_expression(a, out, s->type, a->facts[s->id].initial, ((const stil_global *)s)->initial);
    if (s->kind == NODE_FUNC)
        put_written_body(w, new_entry(a, SECTION_CODE), s);
}

static void put_symbol(assembler *a, const symbol *s)
{
    if (space_of(s) <= SPACE_TAG && !a->facts[s->id].is_imported) {
        put_definition(a, s);
    } else if (is_item(s, "elements")) {
        put_elements(a, s);
    } else if (is_item(s, "exports")) {
        put_export(a, item_attrs(s)[LINK_WHAT].symbol, item_attrs(s)[LINK_NAME].string);
    } else if (is_item(s, "start")) {
        const symbol *f = item_attrs(s)[0].symbol;
        require(!a->sections[SECTION_START].count &&
                    f->type == stil_func_type(s->module, NULL, 0, NULL, 0),
                s, "to be the only start, and a function with no parameters and no results");
        put_unsigned(new_entry(a, SECTION_START), index_in(a->w, SPACE_FUNC, f, (stil_node *)s));
    }
    if (s->linkage == STIL_EXPORTED && !a->facts[s->id].is_exported)
        put_export(a, s, s->notes.name);
}

/* ---- What follows from the rest ---- */

static void add_name(assembler *a, section *names, const symbol *s, const char *name)
{
    if (!name || !*name)
        return;
    names->count++;
    put_unsigned(&names->bytes, a->w->indexes[s->id]);
    put_utf8(&names->bytes, name);
}

/* Declares it if ref.func needs that, and names it unless its name is a number. */
static void finish_func(assembler *a, const symbol *s)
{
    const char *name = stil_annotation(s, "name");
    if (!name)
        name = s->notes.name[strspn(s->notes.name, "0123456789")] ? s->notes.name : "";
    add_name(a, &a->func_names, s, name);
    if (a->w->referred[s->id] && !a->facts[s->id].is_declared) {
        buffer *out = new_entry(a, SECTION_ELEMENT);
        say_span(out, (char[]){SEGMENT_INACTIVE | SEGMENT_EXPLICIT, SPACE_FUNC, 1}, 3);
        put_unsigned(out, a->w->indexes[s->id]);
    }
}

static void put_types(const writer *w, buffer *out, stil_types types)
{
    if (types.count > MOST_PARAMS)
        report(blame_module(w->m), "a function has %zu parameters or results, and engines allow %d",
               types.count, MOST_PARAMS);
    put_unsigned(out, types.count);
    for (size_t i = 0; i < types.count; i++)
        put_byte(out, form_of(types.items[i]));
}

/* Whether nothing but custom sections is written after the section. */
static bool ends_module(const assembler *a, unsigned id)
{
    size_t i = NUM_SECTIONS - 1;
    while (section_order[i] != id && !a->sections[section_order[i]].count)
        i--;
    return section_order[i] == id;
}

/* The names come first among the custom sections at the end, as LLVM's tools demand, unless the
 * module that was read had them otherwise. */
static void put_custom(assembler *a, const symbol *s)
{
    const stil_attr *attrs = item_attrs(s);
    const uint64_t given = (uint64_t)attrs[CUSTOM_AFTER].integer;
    const unsigned after = given < NUM_SECTIONS ? (unsigned)given : SECTION_DATA;
    buffer *out = ends_module(a, after) && !stil_annotation(s, "before_names") ? &a->last_customs
                                                                               : &a->customs[after];
    put_utf8(&a->w->code, attrs[CUSTOM_NAME].string);
    put_contents(&a->w->code, attrs[CUSTOM_BYTES].symbol);
    put_byte(out, SECTION_CUSTOM);
    put_sized(out, &a->w->code);
}

static void check_counts(const assembler *a)
{
    const writer *w = a->w;
    check_count(w, a->sections[SECTION_TYPE].count, "types", MOST_TYPES);
    check_count(w, a->sections[SECTION_IMPORT].count, "imports", MOST_IMPORTS);
    check_count(w, a->sections[SECTION_FUNCTION].count, "functions", MOST_FUNCS);
    check_count(w, w->spaces[SPACE_TABLE].count, "tables", MOST_TABLES);
    check_count(w, a->sections[SECTION_GLOBAL].count, "globals", MOST_GLOBALS);
    check_count(w, a->sections[SECTION_EXPORT].count, "exports", MOST_EXPORTS);
    check_count(w, a->sections[SECTION_ELEMENT].count, "element segments", MOST_ELEMENTS);
    check_count(w, a->sections[SECTION_DATA].count, "data segments", MOST_SEGMENTS);
}

static void put_section(buffer *out, unsigned id, section *s, buffer *scratch)
{
    if (!s->count)
        return;
    if (id != SECTION_START && id != SECTION_DATA_COUNT)
        put_unsigned(scratch, s->count);
    put_byte(out, id);
    put_unsigned(out, (uint64_t)scratch->text.count + s->bytes.text.count);
    say_buffer(out, scratch);
    say_buffer(out, &s->bytes);
}

static void put_names(assembler *a, buffer *out)
{
    writer *w = a->w;
    for (uint32_t i = 0; i < w->spaces[SPACE_GLOBAL].count; i++) {
        const symbol *global = w->spaces[SPACE_GLOBAL].at[i];
        add_name(a, &a->global_names, global, stil_annotation(global, "name"));
    }
    if (!a->func_names.count && !a->global_names.count)
        return;
    buffer names = {&w->heap, {0}};
    put_utf8(&names, "name");
    put_section(&names, NAMES_OF_FUNCTIONS, &a->func_names, &w->code);
    put_section(&names, NAMES_OF_GLOBALS, &a->global_names, &w->code);
    put_byte(out, SECTION_CUSTOM);
    put_sized(out, &names);
}

void put_sections(writer *w, buffer *out)
{
    assembler a = {w, .func_names = {{&w->heap, {0}}, 0}, .global_names = {{&w->heap, {0}}, 0},
                   .last_customs = {&w->heap, {0}},
                   .facts = heap_zeroed(&w->heap, w->m->num_symbols, sizeof *a.facts)};
    if (!a.facts)
        return;
    for (size_t id = 0; id < NUM_SECTIONS; id++)
        a.sections[id].bytes.heap = a.customs[id].heap = &w->heap;
    number_symbols(&a);
    if (!stil_ok(w->m))
        return;
    write_bodies(w);
    EACH_SYMBOL (s, w->m)
        put_symbol(&a, s);
    put_segments(&a);
    for (uint32_t i = 0; i < w->spaces[SPACE_FUNC].count; i++)
        finish_func(&a, w->spaces[SPACE_FUNC].at[i]);
    for (uint32_t i = 0; i < w->types.count; i++) {
        buffer *entry = new_entry(&a, SECTION_TYPE);
        put_byte(entry, FORM_FUNC);
        put_types(w, entry, stil_type_params(w->types.at[i]));
        put_types(w, entry, call_results(w->types.at[i]));
    }
    if (w->needs_data_count)
        put_unsigned(new_entry(&a, SECTION_DATA_COUNT), a.sections[SECTION_DATA].count);
    EACH_SYMBOL (s, w->m)
        if (is_item(s, "custom"))
            put_custom(&a, s);
    check_counts(&a);

    say_span(out, WASM_HEADER, sizeof WASM_HEADER - 1);
    for (size_t i = 0; i < NUM_SECTIONS; i++) {
        unsigned id = section_order[i];
        put_section(out, id, &a.sections[id], &w->code);
        say_buffer(out, &a.customs[id]);
    }
    put_names(&a, out);
    say_buffer(out, &a.last_customs);
    check_count(w, out->text.count, "bytes", LARGEST_MODULE);
}
