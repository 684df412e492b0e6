/* spaces.c - memories and tables: their size and growth, the operators on ranges, and segments. */
#include "il/module/diagnostic.h"
#include "il/types/layout.h"
#include "ops/wasm/running/instance.h"
#include "passes/lower/lower.h"

/* A memory counts in bytes, and a table in elements.  This is how many bytes each takes. */
static int64_t unit_of(const instance *in, const stil_node *item)
{
    const stil_type *type = element_type(item) ? type_in_base(in, element_type(item)) : NULL;
    return !type ? 1 : type == in->exnref ? type->size : WORD;
}

static int64_t limit_of(const stil_node *item, int which)
{
    const int64_t limit = attrs_of_item(item)[which].integer;
    return limit < 0                 ? -1
           : is_item(item, "memory") ? (limit > MOST_PAGES ? MOST_PAGES : limit) * WASM_PAGE
                                     : limit;
}

base_var space_of_item(const instance *in, base_builder b, const stil_node *item)
{
    stil_data **space = &facts_of(in, item)->object;
    if (!*space)
        *space = new_own_data(in, item, "space", sizeof(stil_wasm_space));
    return base_op_address_of(b, *space);
}

/* ---- Growth ---- */

static base_var call_calloc(const instance *in, base_builder b, base_var count, base_var unit)
{
    const stil_type *types[] = {STIL_I64, STIL_I64, STIL_PTR};
    const base_func allocate = {
        import_c_function(in->m, "calloc", stil_func_type(in->m, types, 2, types + 2, 1))};
    return base_result(
        base_call(b, allocate, (base_var[]){base_op_max_i64(b, count, base_i64(b, 1)), unit}, 2),
        0);
}

static void fail_when(base_builder b, base_var cond)
{
    base_if(b, cond);
    base_return(b, base_i64(b, -1));
    base_end(b);
}

/* The room doubles, so that growing page by page takes linear time. */
static void move_space(const instance *in, base_builder b, base_var space, base_var size,
                       base_var most)
{
    const stil_type *pointer = STIL_PTR;
    const base_var unit = base_op_load_i64(b, SPACE_FIELD(b, space, unit));
    const base_var doubled = base_op_mul_i64(b, size, base_i64(b, 2));
    const base_local room = base_declare(b, "room", base_op_min_i64(b, doubled, most));
    const base_local bytes = base_declare(b, "bytes", call_calloc(in, b, base_get(b, room), unit));
    base_if(b, is_null(b, base_get(b, bytes)));
    base_set(b, room, size);
    base_set(b, bytes, call_calloc(in, b, size, unit));
    fail_when(b, is_null(b, base_get(b, bytes)));
    base_end(b);
    const base_var old = base_op_load_ptr(b, SPACE_FIELD(b, space, bytes));
    const base_var used = base_op_load_i64(b, SPACE_FIELD(b, space, size));
    base_op_copy_memory(b, base_get(b, bytes), old, base_op_mul_i64(b, used, unit));
    base_call(
        b,
        (base_func){import_c_function(in->m, "free", stil_func_type(in->m, &pointer, 1, NULL, 0))},
        &old, 1);
    base_op_store_ptr(b, SPACE_FIELD(b, space, bytes), base_get(b, bytes));
    base_op_store_i64(b, SPACE_FIELD(b, space, capacity), base_get(b, room));
}

static const stil_type *type_of_grow(const instance *in)
{
    const stil_type *types[] = {STIL_PTR, STIL_I64};
    return stil_func_type(in->m, types, 2, types + 1, 1);
}

/* The `grow` of the spaces that this instance owns. */
static stil_func *own_grow(instance *in)
{
    if (in->grow)
        return in->grow;
    const base_builder b = begin_own_func(in, &in->grow, NULL, "grow", type_of_grow(in));
    const base_var space = {stil_param(in->grow, 0)}, more = {stil_param(in->grow, 1)};
    const base_var old = base_op_load_i64(b, SPACE_FIELD(b, space, size));
    const base_var size = base_op_add_i64(b, old, more);
    const base_var is_memory =
        base_op_eq_i64(b, base_op_load_i64(b, SPACE_FIELD(b, space, unit)), base_i64(b, 1));
    const base_var largest = base_op_select(
        b, is_memory, base_i64(b, (int64_t)MOST_PAGES * WASM_PAGE), base_i64(b, MOST_ELEMENTS));
    const base_var stated = base_op_load_i64(b, SPACE_FIELD(b, space, most));
    const base_var most = base_op_select(b, base_op_ult_i64(b, stated, largest), stated, largest);
    fail_when(b, base_op_ugt_i64(b, more, base_op_sub_i64(b, most, old)));
    base_if(b, base_op_ugt_i64(b, size, base_op_load_i64(b, SPACE_FIELD(b, space, capacity))));
    move_space(in, b, space, size, most);
    base_end(b);
    base_op_store_i64(b, SPACE_FIELD(b, space, size), size);
    base_return(b, old);
    base_finish(b);
    return in->grow;
}

/* Gives the old size, or -1.  It is the owner that makes the room. */
static base_var grow_space(const instance *in, base_builder b, base_var space, base_var more)
{
    const base_var grow = base_op_load_ptr(b, SPACE_FIELD(b, space, grow));
    return base_result(base_call_indirect(b, base_op_ptr_to_func(b, type_of_grow(in), grow),
                                          (base_var[]){space, more}, 2),
                       0);
}

static void check_imported_space(base_builder b, base_var space, const stil_wasm_space *wanted)
{
    const struct {
        base_var (*differs)(base_builder, base_var, base_var);
        size_t offset;
        int64_t value;
    } demands[] = {{base_op_ult_i64, offsetof(stil_wasm_space, size), (int64_t)wanted->size},
                   {base_op_ugt_i64, offsetof(stil_wasm_space, most), wanted->most},
                   {base_op_ne_i64, offsetof(stil_wasm_space, unit), (int64_t)wanted->unit},
                   {base_op_ne_i64, offsetof(stil_wasm_space, holds), (int64_t)wanted->holds}};
    for (size_t i = 0; i < COUNT_OF(demands); i++) {
        const base_var found = base_op_load_i64(b, field_at(b, space, demands[i].offset));
        trap_when(b, demands[i].differs(b, found, base_i64(b, demands[i].value)),
                  STIL_TRAP_BAD_CALL);
    }
}

void prepare_space(instance *in, base_builder b, const symbol *item)
{
    const stil_type *element = element_type(item);
    const stil_wasm_space wanted = {
        (uint64_t)limit_of(item, LIMIT_LEAST), .most = limit_of(item, LIMIT_MOST),
        .unit = (uint64_t)unit_of(in, item),
        .holds =
            element ? STIL_WASM_FUNCREFS + element->kind - wasm_TYPE_funcref : STIL_WASM_BYTES};
    if ((element ? !is_reference(element) : item != in->memory) ||
        (uint64_t)attrs_of_item(item)[LIMIT_LEAST].integer > (element ? UINT32_MAX : MOST_PAGES))
        report(
            blame_module(in->m),
            "@%s must be a table of references or the only memory, with limits that are in range",
            item->notes.name);
    const base_var space = space_of_item(in, b, item);
    if (facts_of(in, item)->import) {
        check_imported_space(b, space, &wanted);
        return;
    }
    base_op_store_i64(b, SPACE_FIELD(b, space, most), base_i64(b, wanted.most));
    base_op_store_i64(b, SPACE_FIELD(b, space, unit), base_i64(b, (int64_t)wanted.unit));
    base_op_store_i64(b, SPACE_FIELD(b, space, holds), base_i64(b, (int64_t)wanted.holds));
    base_op_store_ptr(b, SPACE_FIELD(b, space, grow), base_op_address_of(b, own_grow(in)));
    /* An earlier try may have come this far. */
    const base_var lack = base_op_sub_i64(b, base_i64(b, (int64_t)wanted.size),
                                          base_op_load_i64(b, SPACE_FIELD(b, space, size)));
    trap_when(b, base_op_lt_i64(b, grow_space(in, b, space, lack), base_i64(b, 0)),
              STIL_TRAP_OUT_OF_MEMORY);
}

/* ---- Ranges.  An index is an i32, and a count an i64. ---- */

static base_var scaled(base_builder b, base_var count, int64_t unit)
{
    return unit == 1 ? count : base_op_mul_i64(b, count, base_i64(b, unit));
}

static base_var place_in(base_builder b, base_var bytes, base_var size, int64_t unit,
                         base_var index, base_var count)
{
    const base_var wide = base_op_u32_to_i64(b, index);
    base_op_check_bounds(b, base_op_add_i64(b, wide, count), size);
    return base_op_add_ptr(b, bytes, scaled(b, wide, unit));
}

static base_var place_in_space(base_builder b, base_var space, int64_t unit, base_var index,
                               base_var count)
{
    const base_var bytes = base_op_load_ptr(b, SPACE_FIELD(b, space, bytes));
    return place_in(b, bytes, base_op_load_i64(b, SPACE_FIELD(b, space, size)), unit, index, count);
}

base_var load_funcref(base_builder b, base_var space, base_var index)
{
    return base_op_load_ptr(b, place_in_space(b, space, WORD, index, base_i64(b, 1)));
}

static base_var place_in_item(const instance *in, base_builder b, const stil_node *item,
                              base_var index, base_var count)
{
    return place_in_space(b, space_of_item(in, b, item), unit_of(in, item), index, count);
}

static void fill_table(const instance *in, base_builder b, const stil_node *table, base_var index,
                       base_var value, base_var count)
{
    const base_var first = place_in_item(in, b, table, index, count);
    const base_local i = base_declare(b, "i", base_i64(b, 0));
    base_while(b);
    base_do(b, base_op_lt_i64(b, base_get(b, i), count));
    store_value(b, base_op_add_ptr(b, first, scaled(b, base_get(b, i), unit_of(in, table))), value);
    base_set(b, i, base_op_add_i64(b, base_get(b, i), base_i64(b, 1)));
    base_end(b);
}

/* ---- Segments ---- */

static size_t length_at_first(const stil_node *item)
{
    const stil_attr *attrs = attrs_of_item(item);
    return is_item(item, "elements")
               ? attrs[ELEMENTS_ENTRIES].symbols.count + attrs[ELEMENTS_NULLS].ints.count
               : stil_data_size(attrs[SEGMENT_BYTES].symbol);
}

/* Only a passive segment has any contents once the code runs. */
static stil_global *length_of(const instance *in, const stil_node *item)
{
    const stil_attr *attrs = attrs_of_item(item);
    const bool is_passive = !attrs[SEGMENT_INTO].symbols.count &&
                            !(is_item(item, "elements") && attrs[ELEMENTS_DECLARES].boolean);
    stil_global **length = &facts_of(in, item)->length;
    if (!*length)
        *length =
            stil_new_global(in->m, name_for_own(in, item, "length"), STIL_I64,
                            &(stil_value){.i64 = is_passive ? (int64_t)length_at_first(item) : 0});
    return *length;
}

static stil_node *contents_of(const instance *in, const stil_node *item)
{
    if (is_item(item, "segment"))
        return stil_symbol_part(in->x, attrs_of_item(item)[SEGMENT_BYTES].symbol, 0);
    stil_data **object = &facts_of(in, item)->object;
    if (!*object)
        *object =
            new_own_data(in, item, "contents", length_at_first(item) * (size_t)unit_of(in, item));
    return *object;
}

/* Whether the two are a memory and a data segment, or hold the same kind of reference. */
static bool expect_match(const instance *in, const stil_node *space, const stil_node *other,
                         const char *kind_with_bytes, const char *kind_with_references)
{
    const bool is_table = is_item(space, "table");
    return (is_table || expect_item(in, space, "memory")) &&
           expect_item(in, other, is_table ? kind_with_references : kind_with_bytes) &&
           (element_type(space) == element_type(other) ||
            report(blame_module(in->m), "@%s and @%s hold different references", stil_name(space),
                   stil_name(other)));
}

static void fill_elements(const instance *in, base_builder b, const symbol *item)
{
    const stil_symbols entries = attrs_of_item(item)[ELEMENTS_ENTRIES].symbols;
    const stil_ints nulls = attrs_of_item(item)[ELEMENTS_NULLS].ints;
    const base_var contents = base_op_address_of(b, contents_of(in, item));
    for (size_t taken = 0, skipped = 0; taken < entries.count;) {
        if (skipped < nulls.count && nulls.items[skipped] == (int64_t)(taken + skipped)) {
            skipped++;
            continue;
        }
        const base_var value = constant_from(in, b, entries.items[taken], element_type(item));
        store_value(b, field_at(b, contents, (taken++ + skipped) * (uint64_t)unit_of(in, item)),
                    value);
    }
}

void apply_segment(instance *in, base_builder b, const symbol *item)
{
    const stil_attr *attrs = attrs_of_item(item);
    const stil_symbols into = attrs[SEGMENT_INTO].symbols, base = attrs[SEGMENT_BASE].symbols;
    if (!into.count || !expect_match(in, into.items[0], item, "segment", "elements"))
        return;
    const base_var offset = base.count ? constant_from(in, b, base.items[0], STIL_I32)
                                       : base_i32(b, (int32_t)attrs[SEGMENT_OFFSET].integer);
    const base_var count = base_i64(b, (int64_t)length_at_first(item));
    const base_var to = place_in_item(in, b, into.items[0], offset, count);
    base_op_copy_memory(b, to, base_op_address_of(b, contents_of(in, item)),
                        scaled(b, count, unit_of(in, item)));
}

void prepare_elements(const instance *in, base_builder b, const symbol *item)
{
    if (!attrs_of_item(item)[ELEMENTS_DECLARES].boolean ||
        attrs_of_item(item)[SEGMENT_INTO].symbols.count)
        fill_elements(in, b, item);
}

/* ---- Operators ---- */

static void expand_init(const instance *in, base_builder b, const stil_node *segment,
                        const stil_node *space)
{
    if (!expect_match(in, space, segment, "segment", "elements"))
        return;
    const base_var count = base_op_u32_to_i64(b, input(in, 2));
    const base_var to = place_in_item(in, b, space, input(in, 0), count);
    const base_var contents = base_op_address_of(b, contents_of(in, segment));
    const base_var from = place_in(b, contents, base_get_global(b, length_of(in, segment)),
                                   unit_of(in, space), input(in, 1), count);
    base_op_copy_memory(b, to, from, scaled(b, count, unit_of(in, space)));
}

/* A count that is a literal stays one, so that a back end can do without a call. */
static base_var count_from(base_builder b, base_var count)
{
    return stil_is_literal(count.raw) ? base_i64(b, (uint32_t)stil_literal_value(count.raw).i32)
                                      : base_op_u32_to_i64(b, count);
}

static void expand_copy(const instance *in, base_builder b, const stil_node *target,
                        const stil_node *source)
{
    if (!expect_match(in, target, source, "memory", "table"))
        return;
    const base_var count = count_from(b, input(in, 2));
    const base_var to = place_in_item(in, b, target, input(in, 0), count);
    const base_var from = place_in_item(in, b, source, input(in, 1), count);
    base_op_copy_memory(b, to, from, scaled(b, count, unit_of(in, target)));
}

static base_var expand_on_memory(instance *in, base_builder b, int opcode, const stil_node *memory)
{
    const base_var space = space_of_item(in, b, memory), page_bits = base_i64(b, 16);
    if (opcode == wasm_OP_memory_fill) {
        const base_var count = count_from(b, input(in, 2));
        base_op_fill_memory(b, place_in_space(b, space, 1, input(in, 0), count), input(in, 1),
                            count);
        return (base_var){NULL};
    }
    const base_var size =
        opcode == wasm_OP_memory_size
            ? base_op_load_i64(b, SPACE_FIELD(b, space, size))
            : grow_space(in, b, space, base_op_shl_i64(b, count_from(b, input(in, 0)), page_bits));
    forget_memory(in);
    return base_op_i64_to_i32(b, base_op_shr_i64(b, size, page_bits));
}

static base_var expand_table_growth(const instance *in, base_builder b, const stil_node *table)
{
    const base_var count = count_from(b, input(in, 1));
    const base_var old =
        base_op_i64_to_i32(b, grow_space(in, b, space_of_item(in, b, table), count));
    base_if(b, base_op_ne_i32(b, old, base_i32(b, -1)));
    fill_table(in, b, table, old, input(in, 0), count);
    base_end(b);
    return old;
}

/* What the operator's signature leaves open must be what the table holds. */
static bool has_element_type(const instance *in, int opcode, const stil_node *table)
{
    const stil_assign *a = in->x->assign;
    const stil_var *element = opcode == wasm_OP_table_get
                                  ? stil_result(a, 0)
                                  : stil_operand(a, opcode != wasm_OP_table_grow);
    return opcode == wasm_OP_table_size || stil_type_of(element) == element_type(table) ||
           report(blame_module(in->m), "@%s holds elements of type %s", stil_name(table),
                  element_type(table)->name);
}

static base_var expand_on_table(const instance *in, base_builder b, int opcode,
                                const stil_node *table)
{
    switch (opcode) {
    case wasm_OP_table_get:
        return load_value(b, type_in_base(in, element_type(table)),
                          place_in_item(in, b, table, input(in, 0), base_i64(b, 1)));
    case wasm_OP_table_grow:
        return expand_table_growth(in, b, table);
    case wasm_OP_table_size:
        return base_op_i64_to_i32(
            b, base_op_load_i64(b, SPACE_FIELD(b, space_of_item(in, b, table), size)));
    case wasm_OP_table_set:
        store_value(b, place_in_item(in, b, table, input(in, 0), base_i64(b, 1)), input(in, 1));
        break;
    default:
        fill_table(in, b, table, input(in, 0), input(in, 1), count_from(b, input(in, 2)));
    }
    return (base_var){NULL};
}

void expand_space_operation(instance *in, int opcode)
{
    const base_builder b = {in->x->builder};
    const stil_attr *attrs = stil_attrs(in->x->assign);
    const stil_node *first = attrs[0].symbol;
    base_var result = {NULL};
    if (opcode == wasm_OP_memory_init || opcode == wasm_OP_table_init) {
        expand_init(in, b, first, attrs[1].symbol);
    } else if (opcode == wasm_OP_memory_copy || opcode == wasm_OP_table_copy) {
        expand_copy(in, b, first, attrs[1].symbol);
    } else if (opcode == wasm_OP_data_drop || opcode == wasm_OP_elem_drop) {
        if (expect_item(in, first, opcode == wasm_OP_data_drop ? "segment" : "elements"))
            base_set_global(b, length_of(in, first), base_i64(b, 0));
    } else if (opcode <= wasm_OP_memory_fill) {
        if (expect_item(in, first, "memory"))
            result = expand_on_memory(in, b, opcode, first);
    } else if (expect_item(in, first, "table") && has_element_type(in, opcode, first)) {
        result = expand_on_table(in, b, opcode, first);
    }
    if (result.raw)
        stil_yield(in->x, result.raw);
}
