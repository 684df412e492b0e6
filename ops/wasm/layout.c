/* layout.c - where the things of a `base` module lie: the stack at the bottom of memory, so that
 * overflowing it traps, then the data; and functions whose address is taken in a table. */
#include "ops/wasm/lower.h"

enum { STACK_BYTES = 1 << 20, STACK_ALIGNMENT = 16 };

static const char *own_name(const stil_expansion *x, const char *suffix)
{
    return unused_symbol_name(x->module, "stil", suffix);
}

static void export_as(const stil_expansion *x, stil_node *what, const char *name)
{
    stil_new_item(x->module, unused_symbol_name(x->module, name, "export"), "exports",
                  (stil_attr[]){{.string = name}, {.symbol = what}});
}

static stil_global *export_number(const stil_expansion *x, const char *name, uint32_t value,
                                  bool is_constant)
{
    stil_global *made = stil_new_global(x->module, unused_symbol_name(x->module, name, "value"),
                                        STIL_I32, &(stil_value){.i32 = (int32_t)value});
    if (is_constant)
        stil_annotate(made, "constant", "");
    export_as(x, made, name);
    return made;
}

static void place_data(stil_expansion *x, const stil_data *data, uint32_t address)
{
    layout *l = x->state;
    stil_node *copy = stil_symbol_part(x, data, 0), *memory = l->memory;
    const char *name = data->symbol.notes.name;
    l->places[data->symbol.id].address = address;
    if (data->symbol.linkage == STIL_IMPORTED)
        stil_error(x->module, (stil_pos){0}, "WebAssembly cannot import the data object @%s", name);
    if (data->symbol.linkage == STIL_EXPORTED) {
        stil_set_linkage(copy, STIL_INTERNAL);
        export_number(x, name, address, true);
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
    export_as(x, l->memory, "memory");
    uint64_t end = STACK_BYTES;
    EACH_SYMBOL (s, x->source) {
        const stil_data *data = (const stil_data *)s;
        if (s->kind == NODE_DATA) {
            end = round_up(end, data->alignment);
            place_data(x, data, (uint32_t)end);
            end += data->size ? data->size : 1;
        }
    }
    end = round_up(end, STACK_ALIGNMENT);
    if (end > UINT32_MAX)
        stil_error(x->module, (stil_pos){0},
                   "the data do not fit in WebAssembly's 4 GiB of memory");
    export_number(x, "__heap_base", (uint32_t)end, true);
    stil_set_item_attrs(l->memory,
                        (stil_attr[]){{.integer = (int64_t)(round_up(end, WASM_PAGE) / WASM_PAGE)},
                                      {.integer = -1}});
    return l;
}

stil_item *function_table(stil_expansion *x)
{
    layout *l = x->state;
    if (!l->table)
        l->table = stil_new_item(x->module, own_name(x, "table"), "table", NULL);
    return l->table;
}

stil_var *address_of_symbol(stil_expansion *x, const symbol *s)
{
    layout *l = layout_of(x);
    if (l && s->kind == NODE_FUNC && !l->places[s->id].address && function_table(x) &&
        vec_push(&x->module->heap, &l->table_entries, stil_symbol_part(x, s, 0)))
        l->places[s->id].address = l->table_entries.count;
    return l ? stil_i32(x->builder, (int32_t)l->places[s->id].address) : NULL;
}

/* The stack pointer stays at the bottom of a function's frame for as long as it runs. */
bool expand_stack_slot(stil_expansion *x)
{
    layout *l = layout_of(x);
    if (!l)
        return false;
    if (!l->stack_pointer)
        l->stack_pointer = export_number(x, "__stack_pointer", STACK_BYTES, false);
    const stil_attr *attrs = stil_attrs(x->assign);
    uint64_t size = (uint64_t)attrs[0].integer, alignment = (uint64_t)attrs[1].integer;
    uint64_t slack = alignment > STACK_ALIGNMENT ? alignment - STACK_ALIGNMENT : 0;
    uint32_t *frame = &l->places[stil_func_of(x->assign)->symbol.id].frame;
    uint64_t offset = round_up(*frame, slack ? STACK_ALIGNMENT : alignment) + slack;
    if (offset + size >= STACK_BYTES)
        stil_error(stil_builder_func(x->builder), (stil_pos){0},
                   "the stack slots take more than the %d bytes of the stack", STACK_BYTES);
    *frame = (uint32_t)(offset + (size ? size : 1));
    stil_var *address = apply(x, wasm_OP_add_i32, stil_get_global(x->builder, l->stack_pointer),
                              stil_i32(x->builder, (int32_t)offset));
    stil_yield(x,
               slack ? apply(x, wasm_OP_and_i32, address, stil_i32(x->builder, -(int32_t)alignment))
                     : address);
    return true;
}

/* ---- What is added to whole functions ---- */

static stil_var *moved_stack(const stil_expansion *x, int32_t bytes)
{
    const layout *l = x->state;
    return apply(x, wasm_OP_add_i32, stil_get_global(x->builder, l->stack_pointer),
                 stil_i32(x->builder, bytes));
}

static void add_frame(stil_expansion *x, const stil_func *f, int32_t size)
{
    const layout *l = x->state;
    stil_block *entry = stil_first_block(f);
    if (stil_first_assign(entry))
        stil_cursor_before(x->builder, stil_first_assign(entry));
    else
        stil_cursor_at_end(x->builder, entry);
    stil_var *bottom = moved_stack(x, -size);
    stil_emit(x->builder, wasm_OP_memory_fill, &(stil_attr){.symbol = l->memory},
              (stil_var *[]){bottom, stil_i32(x->builder, 0), stil_i32(x->builder, size)}, 3);
    stil_set_global(x->builder, l->stack_pointer, bottom);
    EACH_BLOCK (b, f) {
        if (b->node.reachable && !stil_num_succs((stil_block *)b) && b->node.op != STIL_EXIT_TRAP) {
            stil_cursor_at_end(x->builder, (stil_block *)b);
            stil_set_global(x->builder, l->stack_pointer, moved_stack(x, size));
        }
    }
}

/* WebAssembly's `unreachable` has no code, so the host finds it in a global. */
static void record_traps(const stil_expansion *x, const stil_func *f, stil_global **code)
{
    EACH_BLOCK (b, f) {
        if (b->node.op == STIL_EXIT_TRAP) {
            *code = *code ? *code : export_number(x, "stil_trap", 0, false);
            stil_cursor_at_end(x->builder, (stil_block *)b);
            stil_set_global(x->builder, *code, stil_i32(x->builder, (int32_t)b->trap));
        }
    }
}

void finish_layout(stil_expansion *x)
{
    layout *l = layout_of(x);
    stil_global *trap_code = NULL;
    bool exports_all = !exports_a_function(x->source);
    for (const stil_func *f = stil_first_func(x->source); l && f; f = stil_next_func(f)) {
        stil_func *made = stil_symbol_part(x, f, 0);
        if (!f->body || !(x->builder = stil_new_cursor(made)))
            continue;
        if (exports_all)
            stil_set_linkage(made, STIL_EXPORTED);
        if (l->places[f->symbol.id].frame)
            add_frame(x, made, (int32_t)round_up(l->places[f->symbol.id].frame, STACK_ALIGNMENT));
        record_traps(x, made, &trap_code);
    }
    if (!l || !l->table)
        return;
    stil_node *table = l->table;
    const stil_type *funcref = stil_declared_type(x->module, "funcref", NULL, 0);
    stil_set_item_attrs(
        table,
        (stil_attr[]){{.integer = l->table_entries.count + 1}, {.integer = -1}, {.type = funcref}});
    stil_new_item(x->module, own_name(x, "elements"), "elements",
                  (stil_attr[]){{.symbols = {&table, 1}},
                                {.symbols = {0}},
                                {.integer = 1},
                                {.type = funcref},
                                {.boolean = false},
                                {.symbols = {l->table_entries.at, l->table_entries.count}},
                                {.ints = {0}}});
    export_as(x, table, "__indirect_function_table");
}
