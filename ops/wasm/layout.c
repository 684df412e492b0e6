/* layout.c - where the things of a `base` module lie, and what the host knows them by.  The stack
 * is at the bottom of memory, and the data follow.  Functions whose address is taken are in a
 * table. */
#include <string.h>

#include "il/module/symbol.h"
#include "il/tree.h"
#include "ops/wasm/lower.h"
#include "passes/scalar/dce.h"

enum { HEAP_ALIGNMENT = 16 };

/* ---- Exports ---- */

const char *own_name(const stil_expansion *x, const char *suffix)
{
    return unused_symbol_name(x->module, "stil", suffix);
}

static void export_as(const stil_expansion *x, stil_node *what, const char *name)
{
    stil_new_item(x->module, unused_symbol_name(x->module, name, "export"), "exports",
                  (stil_attr[]){{.string = name}, {.symbol = what}});
}

/* Exports something that the lowering has added. */
static void export_own(stil_expansion *x, stil_node *what, const char *name)
{
    const symbol *rival = find_symbol(x->source, span_of(name));
    const stil_node *part =
        rival && !stil_symbol_part(x, rival, 1) ? stil_symbol_part(x, rival, 0) : NULL;
    if (part && (rival->linkage == STIL_EXPORTED ||
                 (rival->kind == NODE_FUNC && rival->linkage == STIL_INTERNAL &&
                  !exports_a_function(x->source))))
        stil_error(x->module, stil_position(part),
                   "@%s cannot be exported, since stil gives WebAssembly an export of its own that "
                   "is called '%s'",
                   name, name);
    export_as(x, what, name);
}

static stil_global *new_number(const stil_expansion *x, const char *name, uint32_t value)
{
    return stil_new_global(x->module, unused_symbol_name(x->module, name, "value"), STIL_I32,
                           &(stil_value){.i32 = (int32_t)value});
}

stil_global *export_own_number(stil_expansion *x, const char *name, uint32_t value)
{
    stil_global *made = new_number(x, name, value);
    export_own(x, made, name);
    return made;
}

static void export_function(stil_expansion *x, const stil_func *f)
{
    stil_func *own = stil_symbol_part(x, f, 0), *outer = outer_function(x, f);
    stil_set_linkage(own, outer == own ? STIL_EXPORTED : STIL_INTERNAL);
    if (outer != own)
        export_as(x, outer, f->symbol.notes.name);
}

/* The host knows the elements of a global as NAME_0 and so on, so they cannot give way to another
 * symbol, as those of an internal one do. */
static void check_element_names(stil_expansion *x, const symbol *global)
{
    const char *stem = global->notes.name;
    const stil_node *part;
    for (size_t i = 0; stil_symbol_part(x, global, 1) && (part = stil_symbol_part(x, global, i));
         i++) {
        char suffix[24];
        snprintf(suffix, sizeof suffix, "_%zu", i);
        if (strcmp(stil_name(part) + strlen(stem), suffix) != 0)
            stil_error(x->module, stil_position(part),
                       "the host knows an element of @%s as %s%s, which is another symbol's name",
                       stem, stem, suffix);
    }
}

/* ---- Memory ---- */

static void place_data(stil_expansion *x, const stil_data *data, uint32_t address)
{
    layout *l = x->state;
    stil_node *copy = stil_symbol_part(x, data, 0), *memory = l->memory;
    const char *name = data->symbol.notes.name;
    l->places[data->symbol.id].address = address;
    if (data->symbol.linkage == STIL_IMPORTED)
        stil_error(x->module, (stil_pos){0}, "WebAssembly cannot import the data object @%s", name);
    if (data->symbol.linkage == STIL_EXPORTED) {
        stil_global *number = new_number(x, name, address);
        stil_set_linkage(copy, STIL_INTERNAL);
        stil_annotate(number, "constant", "");
        export_as(x, number, name);
    }
    if (data->bytes)
        stil_new_item(x->module, unused_symbol_name(x->module, name, "segment"), "segment",
                      (stil_attr[]){{.symbols = {&memory, 1}},
                                    {.symbols = {0}},
                                    {.integer = address},
                                    {.symbol = copy}});
}

layout *layout_of(stil_expansion *x)
{
    layout *l = x->state;
    if (l->places ||
        !(l->places = heap_zeroed(&x->module->heap, x->source->num_symbols, sizeof *l->places)))
        return l->places ? l : NULL;
    l->memory = stil_new_item(x->module, own_name(x, "memory"), "memory", NULL);
    export_own(x, l->memory, "memory");
    uint64_t end = lay_out_stack(x);
    EACH_SYMBOL (s, x->source) {
        const stil_data *data = (const stil_data *)s;
        if (s->kind == NODE_DATA) {
            end = round_up(end, data->alignment);
            place_data(x, data, (uint32_t)end);
            end += data->size ? data->size : 1;
        }
    }
    end = round_up(end, HEAP_ALIGNMENT);
    if (end > UINT32_MAX)
        stil_error(x->module, (stil_pos){0},
                   "the stack and the data do not fit in WebAssembly's 4 GiB of memory");
    stil_annotate(export_own_number(x, "__heap_base", (uint32_t)end), "constant", "");
    stil_set_item_attrs(l->memory,
                        (stil_attr[]){{.integer = (int64_t)(round_up(end, WASM_PAGE) / WASM_PAGE)},
                                      {.integer = -1}});
    return l;
}

/* ---- Functions as values ---- */

/* The exported table has outer faces (host.c).  Those start the stack anew, so a module that has
 * one makes its own calls through a second table, with the same indexes. */
bool need_tables(stil_expansion *x)
{
    layout *l = layout_of(x);
    if (l && !l->table) {
        l->table = stil_new_item(x->module, own_name(x, "table"), "table", NULL);
        if (l->stack.enter)
            l->inner_table = stil_new_item(x->module, own_name(x, "inner_table"), "table", NULL);
    }
    return l && l->table;
}

stil_var *address_of_symbol(stil_expansion *x, const symbol *s)
{
    layout *l = layout_of(x);
    if (l && s->kind == NODE_FUNC && !l->places[s->id].address && need_tables(x) &&
        vec_push(&x->module->heap, &l->table_entries, (const stil_func *)s))
        l->places[s->id].address = l->table_entries.count;
    return l ? stil_i32(x->builder, (int32_t)l->places[s->id].address) : NULL;
}

static void fill_table(stil_expansion *x, stil_node *table,
                       stil_func *(*face)(stil_expansion *, const stil_func *))
{
    const layout *l = x->state;
    VEC(stil_node *) entries = {0};
    for (uint32_t i = 0; i < l->table_entries.count; i++)
        vec_push(&x->module->heap, &entries, face(x, l->table_entries.at[i]));
    const stil_type *funcref = stil_declared_type(x->module, "funcref", NULL, 0);
    stil_set_item_attrs(
        table, (stil_attr[]){{.integer = entries.count + 1}, {.integer = -1}, {.type = funcref}});
    stil_new_item(x->module, own_name(x, "elements"), "elements",
                  (stil_attr[]){{.symbols = {&table, 1}},
                                {.symbols = {0}},
                                {.integer = 1},
                                {.type = funcref},
                                {.boolean = false},
                                {.symbols = {entries.at, entries.count}},
                                {.ints = {0}}});
    vec_free(&x->module->heap, &entries);
}

/* ---- What is added to whole functions ---- */

/* WebAssembly's `unreachable` has no code, so the host finds it in a global. */
static void record_traps(stil_expansion *x, stil_func *f, stil_global **code)
{
    stil_builder *cursor = NULL;
    EACH_BLOCK (b, f) {
        if (b->node.op == STIL_EXIT_TRAP) {
            *code = *code ? *code : export_own_number(x, "stil_trap", 0);
            cursor = cursor ? cursor : stil_new_cursor(f);
            stil_cursor_at_end(cursor, (stil_block *)b);
            stil_set_global(cursor, *code, stil_i32(cursor, (int32_t)b->trap));
        }
    }
}

void finish_layout(stil_expansion *x)
{
    const layout *l = layout_of(x);
    if (!l)
        return;
    const bool exports_all = !exports_a_function(x->source);
    for (const stil_func *f = stil_first_func(x->source); f && stil_ok(x->module);
         f = stil_next_func(f)) {
        if (l->places[f->symbol.id].frame)
            add_frame(l, stil_symbol_part(x, f, 0), l->places[f->symbol.id].frame);
        if (f->body && ((exports_all && !f->is_body) || f->symbol.linkage == STIL_EXPORTED))
            export_function(x, f);
    }
    EACH_SYMBOL (s, x->source)
        if (s->kind == NODE_GLOBAL && s->linkage != STIL_INTERNAL &&
            s->type->kind == STIL_TYPE_TUPLE)
            check_element_names(x, s);
    if (l->inner_table)
        fill_table(x, l->inner_table, inner_function);
    if (l->table) {
        fill_table(x, l->table, outer_function);
        export_own(x, l->table, "__indirect_function_table");
    }
    stil_global *trap_code = NULL;
    for (stil_func *f = stil_first_func(x->module); f && stil_ok(x->module); f = stil_next_func(f))
        record_traps(x, f, &trap_code);
}
