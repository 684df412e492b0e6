/* accesses.c - loads and stores, each after a check of its bounds unless an earlier one covers it,
 * or the range of its address does.
 *
 * No pass need run afterwards.  The memory's address and size are read once for each run of code
 * that has no call and no join.  Keeping them for longer would take phis, and registers across
 * calls.
 */
#include "il/analysis/numbers/ranges.h"
#include "il/handle.h"
#include "il/module/diagnostic.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "ops/wasm/running/instance.h"

static bool is_access(const node *a)
{
    return a->kind == NODE_OP && a->op >= wasm_OP_load_i32 && a->op <= wasm_OP_store_lanes;
}

/* How far from its address an access ends. */
static uint64_t extent_of(const node *a)
{
    static const uint8_t sizes[] = {4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, /* loads */
                                    4, 8, 4, 8, 1, 2, 1, 2, 4};
    _Static_assert(sizeof sizes == wasm_OP_store32_i64 - wasm_OP_load_i32 + 1, "as in wasm.def");
    const uint64_t size = a->op < wasm_OP_load_lanes
                              ? sizes[a->op - wasm_OP_load_i32]
                              : type_of(func_of(a), a->type ? a : operand(func_of(a), a, 1))->size;
    return (uint32_t)attrs_of(a)[0].integer + size;
}

/* ---- The memory's address and size ---- */

static bool turn_to(instance *in, const stil_func *f)
{
    if (in->func == f)
        return true;
    if (in->func)
        stil_invalidate((stil_func *)in->func, STIL_RANGES);
    in->func = f;
    in->views.count = in->last_checks.count = in->checks.count = 0;
    return vec_resize(in->heap, &in->views, f->num_stmts) &&
           vec_resize(in->heap, &in->last_checks, f->next_ref) &&
           vec_resize(in->heap, &in->checks, 1);
}

/* A block with one predecessor begins as that has ended.  Blocks that have not needed the memory
 * are passed through once. */
static memory_view *view_in(instance *in, const block *b)
{
    const stil_func *f = in->func;
    memory_view *views = in->views.at;
    const block *known = b;
    while (!views[known->node.id].is_seen && known->num_preds == 1)
        known = block_at(f, preds_of(known)[0]);
    views[known->node.id].is_seen = true;
    for (const block *at = b; at != known; at = block_at(f, preds_of(at)[0]))
        views[at->node.id] = views[known->node.id];
    return &views[b->node.id];
}

void forget_memory(instance *in)
{
    const node *a = assign_node(in->x->assign);
    if (in->memory && turn_to(in, func_of(a))) {
        memory_view *view = view_in(in, block_at(in->func, a->parent));
        view->bytes = view->size = NULL;
    }
}

static base_var space_in(const instance *in, base_builder b, memory_view *view)
{
    if (!view->space)
        view->space = space_of_item(in, b, in->memory).raw;
    return (base_var){view->space};
}

/* ---- Checks ---- */

/* A trap may come early, if nothing that can be seen lies between.  So one check serves the
 * accesses through the same address that follow closely, up to the first write. */
static uint64_t farthest_extent(const stil_func *f, const node *a, const node *address)
{
    enum { FARTHEST_LOOK = 24 };
    uint64_t extent = 0;
    for (int step = 0; a && step < FARTHEST_LOOK; step++, a = next_of(f, a)) {
        if (is_access(a) && operand(f, a, 0) == address && extent_of(a) > extent)
            extent = extent_of(a);
        if (traits_of(f, a) & (is_access(a) ? STIL_WRITES : STIL_WRITES | STIL_MAY_TRAP))
            break;
    }
    return extent;
}

/* The checks that no longer dominate are dropped, since the walk is in tree order. */
static bool is_checked(instance *in, const block *here, const node *address, uint64_t extent)
{
    uint32_t *last = &in->last_checks.at[ref_of(address)];
    while (
        *last && in->checks.at[*last].where != here &&
        !stil_dominates((const stil_block *)in->checks.at[*last].where, (const stil_block *)here))
        *last = in->checks.at[*last].earlier;
    return *last && in->checks.at[*last].extent >= extent;
}

static void check_end(const instance *in, base_builder b, memory_view *view, base_var end)
{
    if (!view->size)
        view->size = base_op_load_i64(b, SPACE_FIELD(b, space_in(in, b, view), size)).raw;
    base_op_check_bounds(b, end, (base_var){view->size});
}

static base_var bytes_in(const instance *in, base_builder b, memory_view *view)
{
    if (!view->bytes)
        view->bytes = base_op_load_ptr(b, SPACE_FIELD(b, space_in(in, b, view), bytes)).raw;
    return (base_var){view->bytes};
}

/* The memory is at least as large as the module declares. */
static bool is_always_there(const instance *in, const node *a, uint64_t address)
{
    return address + extent_of(a) <=
           (uint64_t)attrs_of_item(in->memory)[LIMIT_LEAST].integer * WASM_PAGE;
}

static bool is_in_range(const instance *in, const node *a)
{
    knowledge *k = ranges_of((stil_func *)in->func);
    if (!k || !look_at(k, a))
        return false;
    const stil_interval address = range_now(k, operand(in->func, a, 0));
    return address.low >= 0 && is_always_there(in, a, (uint64_t)address.high);
}

static base_var fixed_place(const instance *in, base_builder b, memory_view *view, const node *a)
{
    const uint64_t address = (uint32_t)operand(in->func, a, 0)->bits;
    if (!is_always_there(in, a, address))
        check_end(in, b, view, base_i64(b, (int64_t)(address + extent_of(a))));
    return field_at(b, bytes_in(in, b, view), address + (uint32_t)attrs_of(a)[0].integer);
}

static base_var computed_place(instance *in, base_builder b, memory_view *view, const node *a)
{
    const node *address = operand(in->func, a, 0);
    const block *here = block_at(in->func, a->parent);
    const base_var offset = base_op_u32_to_i64(b, input(in, 0));
    if (!is_checked(in, here, address, extent_of(a)) && !is_in_range(in, a)) {
        uint32_t *last = &in->last_checks.at[ref_of(address)];
        const bounds_check made = {here, farthest_extent(in->func, a, address), *last};
        check_end(in, b, view, base_op_add_i64(b, offset, base_i64(b, (int64_t)made.extent)));
        if (vec_push(in->heap, &in->checks, made))
            *last = in->checks.count - 1;
    }
    return field_at(b, base_op_add_ptr(b, bytes_in(in, b, view), offset),
                    (uint32_t)attrs_of(a)[0].integer);
}

void expand_access(instance *in)
{
    stil_expansion *x = in->x;
    const node *a = assign_node(x->assign);
    const base_builder b = {x->builder};
    if (!in->memory || (uint64_t)attrs_of(a)[0].integer > UINT32_MAX)
        stil_error(b.raw, (stil_pos){0}, "%s needs a memory, and an offset from 0 to 2^32 - 1",
                   op_of(func_of(a), a)->name);
    if (!in->memory || !stil_ok(in->m) || !turn_to(in, func_of(a)))
        return;
    memory_view *view = view_in(in, block_at(in->func, a->parent));
    const base_var place = operand(in->func, a, 0)->kind == NODE_LITERAL
                               ? fixed_place(in, b, view, a)
                               : computed_place(in, b, view, a);
    /* `base` has an operator of each of these names. */
    int *opcode = &in->base_opcodes[a->op];
    *opcode = *opcode ? *opcode : stil_find_op(base_il(), op_of(in->func, a)->name);
    const stil_type *type =
        a->op == wasm_OP_load_lanes ? type_in_base(in, type_of(in->func, a)) : NULL;
    const stil_rhs rhs = {STIL_RHS_OP,   *opcode,
                          NULL,          (stil_var *[]){place.raw, stil_input(x, 1)},
                          x->num_inputs, .result_types = type ? &type : NULL};
    const stil_assign *made = stil_emit_rhs(b.raw, &rhs, NULL, 0);
    if (a->type)
        stil_yield(x, stil_result(made, 0));
}
