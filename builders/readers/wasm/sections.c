/* sections.c - the entries of each standard section, as symbols and items. */
#include "builders/readers/wasm/reader.h"
#include "il/layout.h"

const char *numbered_name(reader *r, const char *stem, uint32_t number)
{
    enum { ROOM = 32 };
    if (!vec_reserve(r->heap, &r->text, ROOM))
        return NULL;
    snprintf(r->text.at, ROOM, "%s%s%u", stem, *stem ? "." : "", number);
    return r->text.at;
}

static stil_item *add_item(reader *r, const char *kind, uint32_t number, const stil_attr *attrs)
{
    return is_reading(r) ? stil_new_item(r->m, numbered_name(r, kind, number), kind, attrs) : NULL;
}

static stil_node *enter(reader *r, index_space space, stil_node *made)
{
    return made && vec_push(r->heap, &r->spaces[space], made) ? made : NULL;
}

/* ---- Types ---- */

static void read_types(reader *r, type_list *list)
{
    uint32_t count = read_count(r);
    if (count > MOST_PARAMS)
        refuse_input(r, "a function may have at most %d parameters or results", MOST_PARAMS);
    for (uint32_t i = 0; i < count && is_reading(r); i++)
        vec_push(r->heap, list, read_value_type(r));
}

static void read_func_type(reader *r, uint32_t number)
{
    unsigned form = read_byte(r);
    if (form == 0x4e || form == 0x4f || form == 0x50 || form == 0x5e || form == 0x5f)
        refuse_proposal(r, "GC");
    if (form != FORM_FUNC)
        refuse_input(r, "type %u: expected a function type, found 0x%02x", number, form);
    type_list params = {0}, results = {0};
    read_types(r, &params);
    read_types(r, &results);
    if (is_reading(r))
        vec_push(r->heap, &r->types,
                 stil_func_type(r->m, params.at, params.count, results.at, results.count));
    vec_free(r->heap, &params);
    vec_free(r->heap, &results);
}

static void read_limits(reader *r, stil_attr *attrs, uint32_t bound)
{
    unsigned flags = read_byte(r);
    if (flags >= 2 && flags <= 7)
        refuse_proposal(r, flags < 4 ? "threads" : "memory64");
    if (flags > 1)
        refuse_input(r, "expected limits, found 0x%02x", flags);
    int64_t least = read_u32(r), most = flags ? (int64_t)read_u32(r) : -1;
    if (least > bound || most > bound)
        refuse_input(r, "the size may be at most %u", bound);
    if (flags && least > most)
        refuse_input(r, "the least size is greater than the greatest");
    attrs[LIMIT_LEAST].integer = least;
    attrs[LIMIT_MOST].integer = most;
}

/* ---- Constant expressions ---- */

/* Returns the global or function that it names, or else sets `*value`. */
static stil_node *read_constant(reader *r, const stil_type *type, stil_value *value)
{
    instruction in, next;
    if (!type || !decode(r, &in))
        return NULL;
    if (in.code == CODE_REF_FUNC) {
        r->referable.at[in.index] = true;
        in.type = r->funcref;
    } else if (in.code == CODE_GLOBAL_GET) {
        if (in.index >= r->num_imports[SPACE_GLOBAL] ||
            !stil_annotation(in.attrs[0].symbol, "constant"))
            return refuse_input(r,
                                "a constant can name only a global that is imported and immutable");
    } else if (in.code != CODE_REF_NULL && in.code != VECTOR_CODES + VECTOR_CONST &&
               (in.code < CODE_I32_CONST || in.code > CODE_F64_CONST)) {
        return refuse_input(r, "expected a constant");
    }
    if (in.type != type)
        return refuse_input(r, "type mismatch: expected %s, found %s", type->name, in.type->name);
    if (decode(r, &next) && next.code != CODE_END)
        return refuse_input(r, "a constant is one instruction; stil does not support the proposal "
                               "'extended constant expressions'");
    *value = in.value;
    return in.attrs[0].symbol;
}

/* ---- Functions, tables, memories, globals and tags ---- */

static stil_node *read_func(reader *r, bool imported)
{
    const stil_type *type = read_type_index(r);
    const char *name = numbered_name(r, "", r->spaces[SPACE_FUNC].count);
    if (!is_reading(r) || !vec_push(r->heap, &r->referable, false))
        return NULL;
    return imported ? stil_import_func(r->m, name, type, STIL_EFFECTS)
                    : stil_new_func(r->m, name, type);
}

static stil_node *read_table(reader *r)
{
    stil_attr attrs[3];
    if (r->at < r->end && *r->at == FORM_EMPTY)
        refuse_proposal(r, "typed function references");
    attrs[TABLE_ELEMENT].type = read_reference_type(r);
    read_limits(r, attrs, UINT32_MAX);
    return add_item(r, "table", r->spaces[SPACE_TABLE].count, attrs);
}

static stil_node *read_memory(reader *r)
{
    stil_attr attrs[2];
    read_limits(r, attrs, MOST_PAGES);
    if (r->spaces[SPACE_MEMORY].count)
        refuse_proposal(r, "multiple memories");
    return add_item(r, "memory", 0, attrs);
}

static stil_node *read_global(reader *r, bool imported)
{
    const stil_type *type = read_value_type(r);
    unsigned is_mutable = read_byte(r);
    if (is_mutable > 1)
        refuse_input(r, "expected a mutability of 0 or 1, found %u", is_mutable);
    stil_value value = {0};
    stil_node *source = imported ? NULL : read_constant(r, type, &value);
    if (!is_reading(r))
        return NULL;
    uint32_t number = r->spaces[SPACE_GLOBAL].count;
    stil_global *made = stil_new_global(r->m, numbered_name(r, "global", number), type,
                                        imported || source ? NULL : &value);
    if (imported)
        stil_set_linkage(made, STIL_IMPORTED);
    if (!is_mutable)
        stil_annotate(made, "constant", "");
    if (source)
        add_item(r, "initial", number, (stil_attr[]){{.symbol = made}, {.symbol = source}});
    return made;
}

static stil_node *read_tag(reader *r)
{
    if (read_byte(r))
        refuse_input(r, "expected a tag, which begins with 0");
    const stil_type *type = read_type_index(r);
    if (stil_type_results(type).count)
        refuse_input(r, "the type of a tag can have no results");
    return add_item(r, "tag", r->spaces[SPACE_TAG].count, &(stil_attr){.type = type});
}

static stil_node *declare(reader *r, index_space space, bool imported)
{
    r->num_imports[space] += imported;
    return enter(r, space,
                 space == SPACE_FUNC     ? read_func(r, imported)
                 : space == SPACE_TABLE  ? read_table(r)
                 : space == SPACE_MEMORY ? read_memory(r)
                 : space == SPACE_TAG    ? read_tag(r)
                                         : read_global(r, imported));
}

/* ---- Imports and exports ---- */

static index_space read_kind(reader *r)
{
    r->mark = r->at;
    unsigned kind = read_byte(r);
    if (kind <= SPACE_TAG)
        return kind;
    refuse_input(r, "expected a kind of import or export, found 0x%02x", kind);
    return SPACE_FUNC;
}

static void add_import(reader *r, const char *from, const char *name)
{
    stil_node *what = declare(r, read_kind(r), true);
    add_item(r, "imports", r->num_import_items++,
             (stil_attr[]){[LINK_NAME] = {.string = name}, {.symbol = what}, {.string = from}});
}

static void skip_description(reader *r, index_space space)
{
    stil_attr limits[2];
    if (space == SPACE_TABLE || space == SPACE_GLOBAL)
        read_value_type(r);
    if (space == SPACE_GLOBAL || space == SPACE_TAG)
        read_byte(r);
    if (space == SPACE_TABLE || space == SPACE_MEMORY)
        read_limits(r, limits, UINT32_MAX);
    if (space == SPACE_FUNC || space == SPACE_TAG)
        read_u32(r);
}

/* The description is read again for each name. */
static void read_imports_of_one_kind(reader *r, const char *from)
{
    const uint8_t *description = r->at;
    const index_space space = read_kind(r);
    skip_description(r, space);
    for (uint32_t count = read_count(r); count > 0 && is_reading(r); count--) {
        const char *name = read_utf8(r);
        const uint8_t *next = r->at;
        r->at = description;
        add_import(r, from, name);
        r->at = r->failed ? r->at : next;
    }
}

/* In the compact forms, an empty name stands before a list of imports from one module. */
static void read_import(reader *r)
{
    enum { OF_ONE_KIND = 0x7e, OF_ANY_KINDS = 0x7f };
    const char *from = read_utf8(r), *name = read_utf8(r);
    const unsigned form = is_reading(r) && !*name && r->at < r->end ? *r->at : 0;
    r->at += form == OF_ONE_KIND || form == OF_ANY_KINDS;
    if (form == OF_ONE_KIND)
        read_imports_of_one_kind(r, from);
    else if (form != OF_ANY_KINDS)
        add_import(r, from, name);
    else
        for (uint32_t count = read_count(r); count > 0 && is_reading(r); count--)
            add_import(r, from, read_utf8(r));
}

static void read_export(reader *r, uint32_t number, map *seen)
{
    const char *name = read_utf8(r);
    map_entry *entry = name ? map_insert(r->heap, seen, span_of(name)) : NULL;
    if (entry && entry->number++)
        refuse_input(r, "the name '%.100s' is exported twice", name);
    index_space space = read_kind(r);
    uint32_t index = read_u32(r);
    stil_node *what = symbol_at(r, space, index);
    if (!add_item(r, "exports", number, (stil_attr[]){{.string = name}, {.symbol = what}}))
        return;
    if (space == SPACE_FUNC)
        r->referable.at[index] = true;
    if ((space == SPACE_FUNC || space == SPACE_GLOBAL) && stil_linkage_of(what) == STIL_INTERNAL)
        stil_set_linkage(what, STIL_EXPORTED);
}

static void read_start(reader *r)
{
    const stil_func *f = symbol_at(r, SPACE_FUNC, read_u32(r));
    if (f && (f->symbol.type->num_params || f->symbol.type->num_results))
        refuse_input(r, "the start function can have no parameters and no results");
    add_item(r, "start", 0, &(stil_attr){.symbol = (stil_node *)f});
}

/* ---- Segments ---- */

/* Where a segment goes.  `room` holds the two lists. */
static void read_place(reader *r, index_space space, uint32_t flags, stil_attr *attrs,
                       stil_node **room)
{
    stil_value offset = {0};
    room[0] = room[1] = NULL;
    if (!(flags & SEGMENT_INACTIVE)) {
        room[0] = symbol_at(r, space, flags & SEGMENT_EXPLICIT ? read_u32(r) : 0);
        room[1] = read_constant(r, STIL_I32, &offset);
    }
    attrs[SEGMENT_INTO].symbols = (stil_symbols){&room[0], room[0] != NULL};
    attrs[SEGMENT_BASE].symbols = (stil_symbols){&room[1], room[1] != NULL};
    attrs[SEGMENT_OFFSET].integer = (uint32_t)offset.i32;
}

static void read_elements(reader *r, uint32_t number)
{
    stil_attr attrs[ELEMENTS_NULLS + 1];
    stil_node *room[2];
    uint32_t flags = read_u32(r), mode = flags & (SEGMENT_INACTIVE | SEGMENT_EXPLICIT);
    if (flags > 7)
        refuse_input(r, "%u is not a kind of element segment", flags);
    read_place(r, SPACE_TABLE, flags, attrs, room);
    const stil_type *type =
        mode && (flags & SEGMENT_EXPRESSIONS) ? read_reference_type(r) : r->funcref;
    if (mode && !(flags & SEGMENT_EXPRESSIONS) && read_byte(r) != SPACE_FUNC)
        refuse_input(r, "these elements can only be functions");
    if (room[0] && element_type(room[0]) != type)
        refuse_input(r, "type mismatch: the table holds %s", element_type(room[0])->name);
    VEC(stil_node *) entries = {0};
    VEC(int64_t) nulls = {0};
    for (uint32_t i = 0, count = read_count(r); i < count && is_reading(r); i++) {
        r->mark = r->at;
        uint32_t index = flags & SEGMENT_EXPRESSIONS ? 0 : read_u32(r);
        stil_node *entry = flags & SEGMENT_EXPRESSIONS ? read_constant(r, type, &(stil_value){0})
                                                       : symbol_at(r, SPACE_FUNC, index);
        if (entry && !(flags & SEGMENT_EXPRESSIONS))
            r->referable.at[index] = true;
        if (entry)
            vec_push(r->heap, &entries, entry);
        else
            vec_push(r->heap, &nulls, i);
    }
    attrs[ELEMENTS_TYPE].type = type;
    attrs[ELEMENTS_DECLARES].boolean = mode == (SEGMENT_INACTIVE | SEGMENT_EXPLICIT);
    attrs[ELEMENTS_ENTRIES].symbols = (stil_symbols){entries.at, entries.count};
    attrs[ELEMENTS_NULLS].ints = (stil_ints){nulls.at, nulls.count};
    enter(r, SPACE_ELEMENTS, add_item(r, "elements", number, attrs));
    vec_free(r->heap, &entries);
    vec_free(r->heap, &nulls);
}

/* Code can name segments before they come, so their items are made now and filled in later. */
static void read_data_count(reader *r)
{
    uint32_t count = read_u32(r);
    if (count > r->length / 2)
        refuse_input(r, "the file is too short for %u data segments", count);
    for (uint32_t i = 0; i < count && is_reading(r); i++)
        enter(r, SPACE_SEGMENT, add_item(r, "segment", i, NULL));
    r->has_data_count = true;
}

static void read_segment(reader *r, uint32_t number)
{
    stil_attr attrs[SEGMENT_BYTES + 1];
    stil_node *room[2];
    uint32_t flags = read_u32(r);
    if (flags > SEGMENT_EXPLICIT)
        refuse_input(r, "%u is not a kind of data segment", flags);
    read_place(r, SPACE_MEMORY, flags, attrs, room);
    span bytes = read_span(r, read_u32(r));
    stil_item *item = r->has_data_count ? symbol_at(r, SPACE_SEGMENT, number)
                                        : add_item(r, "segment", number, NULL);
    if (!is_reading(r))
        return;
    attrs[SEGMENT_BYTES].symbol =
        stil_new_data(r->m, numbered_name(r, "data", number), bytes.at, bytes.length, 1, true);
    stil_set_item_attrs(item, attrs);
    r->num_segments++;
}

/* ---- Any section ---- */

void read_section(reader *r, unsigned id)
{
    map exported = {0};
    uint32_t count = id == SECTION_START || id == SECTION_DATA_COUNT ? 1 : read_count(r);
    if (id == SECTION_CODE) {
        read_bodies(r, count);
        return;
    }
    for (uint32_t i = 0; i < count && is_reading(r); i++) {
        r->mark = r->at;
        switch (id) {
        case SECTION_TYPE:
            read_func_type(r, i);
            break;
        case SECTION_IMPORT:
            read_import(r);
            /* Where they are compact, wabt 1.0.40 counts the imports and not the lists. */
            i = r->at == r->end && r->num_import_items == count ? count - 1 : i;
            break;
        case SECTION_EXPORT:
            read_export(r, i, &exported);
            break;
        case SECTION_START:
            read_start(r);
            break;
        case SECTION_ELEMENT:
            read_elements(r, i);
            break;
        case SECTION_DATA_COUNT:
            read_data_count(r);
            break;
        case SECTION_DATA:
            read_segment(r, i);
            break;
        default:
            declare(r, id == SECTION_TAG ? SPACE_TAG : id - SECTION_FUNCTION, false);
        }
    }
    map_free(r->heap, &exported);
}
