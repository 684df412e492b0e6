/* links.c - what the host sees of an instance: its imports, its exports and its instantiation.
 *
 * A module chooses its own names, so each gets a prefix.  It can then name nothing of the C
 * library, nor anything else that the host has not meant for it.
 */
#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/support/buffer.h"
#include "il/syntax/read_value.h"
#include "il/types/layout.h"
#include "ops/wasm/running/instance.h"

/* ---- Names ---- */

static const char *prefix_of(const instance *in)
{
    const char *prefix = stil_annotation(in->x->source, "prefix");
    return prefix && *prefix ? prefix : "wasm";
}

/* A name that C can spell, with an underscore between the words.  An internal symbol makes way for
 * it.  If an import or an export has it already, the number of the item follows. */
static const char *claim_name(const instance *in, const symbol *item, const char *const *words)
{
    buffer name = {in->heap, {0}};
    for (; *words; words++) {
        say_text(&name, name.text.count ? "_" : "");
        for (const char *at = *words; *at; at++)
            say(&name, is_ascii_name_char(*at) && *at != '.' ? "%c" : "_%02x", (unsigned char)*at);
    }
    symbol *rival;
    while ((rival = stil_find_symbol(in->m, text_of(&name))) && rival->linkage != STIL_INTERNAL &&
           !heap_exhausted(in->heap))
        say(&name, "_%u", item ? item->id : 0);
    if (rival)
        stil_set_name(rival, unused_symbol_name(in->m, text_of(&name), "own"));
    return take_text(&name);
}

static void publish(const instance *in, stil_node *s, stil_linkage linkage, const symbol *item,
                    const char *const *words)
{
    stil_set_name(s, claim_name(in, item, words));
    stil_set_linkage(s, linkage);
    if (!item)
        return;
    stil_annotate(s, "name", attrs_of_item(item)[LINK_NAME].string);
    if (is_item(item, "imports"))
        stil_annotate(s, "from", attrs_of_item(item)[LINK_FROM].string);
}

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

/* ---- Globals ---- */

static size_t size_in_memory(const instance *in, const symbol *global)
{
    const stil_type *type = type_in_base(in, global->type);
    return type ? type->size : 0;
}

base_var read_global(const instance *in, base_builder b, const symbol *global)
{
    const symbol_facts *facts = facts_of(in, global);
    const stil_type *type = type_in_base(in, global->type);
    if (global->linkage != STIL_IMPORTED && !facts->has_initial && global->type == type &&
        stil_annotation(global, "constant"))
        return (base_var){stil_literal(stil_builder_func(b.raw), type,
                                       stil_global_initial((const stil_global *)global))};
    return facts->object ? load_value(b, type, base_op_address_of(b, facts->object))
                         : base_get_global(b, stil_symbol_part(in->x, global, 0));
}

void write_global(const instance *in, base_builder b, const symbol *global, base_var value)
{
    if (facts_of(in, global)->object)
        store_value(b, base_op_address_of(b, facts_of(in, global)->object), value);
    else
        base_set_global(b, stil_symbol_part(in->x, global, 0), value);
}

base_var constant_from(const instance *in, base_builder b, const symbol *s, const stil_type *type)
{
    if (s->kind == NODE_FUNC ? stil_type_kind_of(type) != wasm_TYPE_funcref
                             : s->kind != NODE_GLOBAL || s->type != type)
        return (base_var){report(blame_module(in->m), "@%s gives no value of type %s",
                                 s->notes.name, stil_type_name(type))};
    return s->kind == NODE_FUNC ? reference_to(in, b, s) : read_global(in, b, s);
}

/* ---- Imports ---- */

/* What is imported again under the same names is the same thing. */
static symbol *earlier_import(const instance *in, map *seen, const symbol *s)
{
    const stil_attr *attrs = attrs_of_item(facts_of(in, s)->import);
    buffer key = {in->heap, {0}};
    say(&key, "%zu %s%s %s", strlen(attrs[LINK_FROM].string), attrs[LINK_FROM].string,
        attrs[LINK_NAME].string,
        s->kind == NODE_ITEM ? stil_item_kind((const stil_item *)s) : s->type->name);
    map_entry *entry = map_insert(in->heap, seen, span_of(take_text(&key)));
    symbol *earlier = entry ? entry->pointer : NULL;
    if (entry && !earlier)
        entry->pointer = (void *)s;
    return earlier;
}

static void name_import(const instance *in, const symbol *s, const symbol *same)
{
    symbol_facts *facts = facts_of(in, s);
    const stil_attr *attrs = attrs_of_item(facts->import);
    const char *from = attrs[LINK_FROM].string, *name = attrs[LINK_NAME].string;
    if (same) {
        facts->object = s->kind == NODE_FUNC ? NULL : facts_of(in, same)->object;
        facts->inner = s->kind == NODE_FUNC ? stil_symbol_part(in->x, same, 0) : NULL;
        facts->link = facts_of(in, same)->link;
        return;
    }
    if (s->kind != NODE_FUNC)
        facts->object = new_own_data(in, s, "import",
                                     s->kind == NODE_GLOBAL ? size_in_memory(in, s)
                                     : is_item(s, "tag")    ? WORD
                                                            : sizeof(stil_wasm_space));
    publish(in, s->kind == NODE_FUNC ? stil_symbol_part(in->x, s, 0) : facts->object, STIL_IMPORTED,
            facts->import, WORDS("host", from, name));
    if (s->kind == NODE_FUNC && links_by_records(in)) {
        facts->link = stil_new_global(in->m, name_for_own(in, s, "link"), STIL_PTR, NULL);
        publish(in, facts->link, STIL_EXPORTED, facts->import,
                WORDS("link", prefix_of(in), from, name));
    }
}

/* So that each makes way for any new name. */
static void make_internal(const instance *in, const symbol *s)
{
    stil_node *part = stil_symbol_part(in->x, s, 0);
    if (part && (facts_of(in, s)->import || facts_of(in, s)->is_exported))
        stil_set_linkage(part, STIL_INTERNAL);
}

static void share_global(const instance *in, const symbol *s)
{
    const size_t size = size_in_memory(in, s);
    facts_of(in, s)->object = stil_new_data(
        in->m, name_for_own(in, s, "shared"),
        is_reference(s->type) ? NULL : ((const stil_global *)s)->initial, size, WORD, false);
}

void name_imports(instance *in)
{
    map seen = {0};
    EACH_SYMBOL (s, in->x->source)
        make_internal(in, s);
    EACH_SYMBOL (s, in->x->source) {
        const symbol_facts *facts = facts_of(in, s);
        const bool can_be_imported =
            s->kind == NODE_ITEM ? is_item(s, "memory") || is_item(s, "table") || is_item(s, "tag")
                                 : s->kind != NODE_DATA && s->linkage == STIL_IMPORTED;
        if (facts->import && !can_be_imported)
            report(blame_module(in->m), "@%s cannot be imported", s->notes.name);
        else if (facts->import)
            name_import(in, s, earlier_import(in, &seen, s));
        else if (facts->is_exported && s->kind == NODE_GLOBAL && s->linkage != STIL_IMPORTED)
            share_global(in, s);
        /* The second import of a function is not used. */
        if (facts->inner) {
            stil_builder *b = stil_build(stil_symbol_part(in->x, s, 0), 0);
            stil_trap(b, STIL_TRAP_UNREACHABLE);
            stil_finish(b);
        }
    }
    map_free(in->heap, &seen);
}

/* ---- Exports ---- */

static stil_global *is_ready(instance *in)
{
    return own_global(in, &in->is_ready, "is_ready", STIL_BOOL);
}

void ensure_instance(instance *in, base_builder b)
{
    base_if(b, base_op_not_bool(b, base_get_global(b, is_ready(in))));
    base_call(b, (base_func){in->instantiate}, NULL, 0);
    base_end(b);
}

/* A function that gives the address of what the symbol has become. */
static stil_func *new_accessor(instance *in, const symbol *s)
{
    const stil_type *pointer = STIL_PTR;
    stil_func *made;
    const base_builder b =
        begin_own_func(in, &made, s, "address", stil_func_type(in->m, NULL, 0, &pointer, 1));
    ensure_instance(in, b);
    if (s->kind == NODE_GLOBAL ? !facts_of(in, s)->object
                               : s->kind != NODE_FUNC && !is_item(s, "tag") &&
                                     !is_item(s, "memory") && !is_item(s, "table"))
        report(blame_module(in->m), "@%s cannot be exported", s->notes.name);
    base_return(b, s->kind == NODE_FUNC     ? reference_to(in, b, s)
                   : s->kind == NODE_GLOBAL ? base_op_address_of(b, facts_of(in, s)->object)
                   : is_item(s, "tag")      ? address_of_tag(in, b, s)
                                            : space_of_item(in, b, s));
    base_finish(b);
    return made;
}

static void add_export(instance *in, const symbol *item)
{
    const symbol *s = attrs_of_item(item)[LINK_WHAT].symbol;
    const char *name = attrs_of_item(item)[LINK_NAME].string;
    publish(in, s->kind == NODE_FUNC ? new_entry(in, s) : new_accessor(in, s), STIL_EXPORTED, item,
            WORDS(prefix_of(in), name));
    if (s->kind == NODE_FUNC && links_by_records(in))
        publish(in, new_accessor(in, s), STIL_EXPORTED, item, WORDS("record", prefix_of(in), name));
}

/* A function that is exported with no item keeps its name, as in any other IL. */
static void add_plain_export(instance *in, const symbol *s)
{
    stil_func *body = stil_symbol_part(in->x, s, 0);
    if (stil_linkage_of(body) != STIL_EXPORTED || s->type->kind != STIL_TYPE_FUNC)
        return;
    stil_func *entry = new_entry(in, s);
    stil_set_linkage(body, STIL_INTERNAL);
    stil_set_name(body, name_for_own(in, s, "body"));
    stil_set_name(entry, s->notes.name);
    stil_set_linkage(entry, STIL_EXPORTED);
}

/* ---- Instantiation ---- */

#define EACH_ITEM(s, in, kind)       \
    EACH_SYMBOL (s, (in)->x->source) \
        if (is_item(s, kind))

static void set_initial_values(instance *in, base_builder b)
{
    EACH_ITEM(s, in, "initial")
    {
        const symbol *global = attrs_of_item(s)[INITIAL_VARIABLE].symbol;
        if (global->kind != NODE_GLOBAL)
            report(blame_module(in->m), "@%s is no global", global->notes.name);
        else
            write_global(
                in, b, global,
                constant_from(in, b, attrs_of_item(s)[INITIAL_SOURCE].symbol, global->type));
    }
    EACH_ITEM(s, in, "elements")
    prepare_elements(in, b, s);
}

/* All that the code relies on is in place before the instance counts as ready.  What follows may
 * trap, and the functions that it has put in another's table must still be safe to call. */
static void build_instantiation(instance *in, base_builder b)
{
    base_if(b, base_get_global(b, is_ready(in)));
    base_return_values(b, NULL, 0);
    base_end(b);
    EACH_SYMBOL (s, in->x->source)
        if (is_item(s, "memory") || is_item(s, "table"))
            prepare_space(in, b, s);
    set_initial_values(in, b);
    EACH_SYMBOL (s, in->x->source)
        if (s->kind == NODE_FUNC && (facts_of(in, s)->object || facts_of(in, s)->link))
            fill_record(in, b, s);
    base_set_global(b, is_ready(in), base_bool(b, true));
    EACH_ITEM(s, in, "elements")
    apply_segment(in, b, s);
    EACH_ITEM(s, in, "segment")
    apply_segment(in, b, s);
    EACH_ITEM(s, in, "start")
    {
        const symbol *start = attrs_of_item(s)[0].symbol;
        if (start->kind != NODE_FUNC || start->type->num_params)
            report(blame_module(in->m), "@%s cannot be the start", start->notes.name);
        else
            call_function(in, b, start, NULL);
        trap_if_pending(in, b);
    }
    base_finish(b);
}

void finish_instance(instance *in)
{
    const base_builder b = begin_own_func(in, &in->instantiate, NULL, "start",
                                          stil_func_type(in->m, NULL, 0, NULL, 0));
    stil_annotate(in->instantiate, "inline", "never");
    EACH_SYMBOL (s, in->x->source)
        if (s->kind == NODE_FUNC)
            add_plain_export(in, s);
    EACH_ITEM(s, in, "exports")
    add_export(in, s);
    publish(in, in->instantiate, STIL_EXPORTED, NULL, WORDS("instantiate", prefix_of(in)));
    build_instantiation(in, b);
}
