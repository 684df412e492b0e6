/* lane_loops.c - a user's operator that goes lane by lane, as a loop over the lanes. */
#include "passes/lower/lane_loops.h"

#include "il/edit/erase.h"
#include "il/handle.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/descriptors.h"
#include "il/types/lanes.h"

static bool is_own_lanewise(const stil_func *f, const node *a)
{
    return a->is_lanewise && !stock_il_of(op_of(f, a)->clauses);
}

bool has_own_lanewise_ops(const stil_module *m)
{
    for (const stil_func *f = m->has_vectors ? stil_first_func(m) : NULL; f; f = stil_next_func(f))
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (is_own_lanewise(f, a))
                    return true;
    return false;
}

static stil_var *apply(stil_builder *b, const char *name, stil_var *const *operands, size_t count)
{
    const stil_il *il = stil_module_il(stil_module_of(stil_builder_func(b)));
    const int opcode = find_stock_op(il, span_of(name));
    if (opcode < 0 && is_func_ok(stil_builder_func(b)))
        stil_error(b, (stil_pos){0},
                   "lowering an operator on vectors needs %s, which the IL %s lacks", name,
                   il->name);
    return opcode < 0 ? NULL : stil_result(stil_emit(b, opcode, NULL, operands, count), 0);
}

/* A test may give integers, which are -1 where it holds. */
static stil_var *as_lane_of(stil_builder *b, const stil_type *type, stil_var *scalar)
{
    if (stil_type_of(scalar) != STIL_BOOL || is_mask(type))
        return scalar;
    const bool is_wide = type->lane == STIL_TYPE_I64;
    return apply(b, "select",
                 (stil_var *[]){scalar, is_wide ? stil_i64(b, -1) : stil_i32(b, -1),
                                is_wide ? stil_i64(b, 0) : stil_i32(b, 0)},
                 3);
}

static void make_lane_loop(stil_func *f, stil_builder *b, node *a)
{
    stil_local *results[STIL_FIELDS_MAX] = {NULL};
    stil_var *operands[STIL_FIELDS_MAX];
    stil_cursor_before(b, assign_handle(a));
    stil_at(b, position_of(a));
    for (uint32_t i = 0; i < num_results(a); i++)
        results[i] = stil_declare(b, name_of(result(f, a, i)),
                                  stil_default_value(f, type_of(f, result(f, a, i))));
    stil_local *counter = stil_declare(b, "lane", stil_i32(b, 0));
    node *loop = (node *)stil_while(b);
    if (loop)
        set_notes(loop, (notes){NULL, notes_of(a).annotations});
    stil_annotate(loop, LANES_ANNOTATION, "");
    stil_annotate(loop, "unroll", "1");
    stil_var *lane = stil_get(b, counter);
    stil_do(b, apply(b, "lt_i32",
                     (stil_var *[]){lane, stil_i32(b, type_of(f, result(f, a, 0))->num_lanes)}, 2));
    for (uint32_t i = 0; i < num_operands(a); i++) {
        operands[i] = (stil_var *)operand(f, a, i);
        if (is_vector(stil_type_of(operands[i])))
            operands[i] = apply(b, "lane_at", (stil_var *[]){operands[i], lane}, 2);
    }
    const stil_assign *one = stil_emit(b, a->op, attrs_of(a), operands, num_operands(a));
    for (uint32_t i = 0; i < num_results(a); i++) {
        stil_var *scalar = as_lane_of(b, type_of(f, result(f, a, i)), stil_result(one, i));
        stil_set(
            b, results[i],
            apply(b, "with_lane_at", (stil_var *[]){stil_get(b, results[i]), scalar, lane}, 3));
    }
    stil_set(b, counter, apply(b, "add_i32", (stil_var *[]){lane, stil_i32(b, 1)}, 2));
    stil_end(b);
    for (uint32_t i = 0; i < num_results(a); i++)
        stil_replace_var((stil_var *)result(f, a, i), stil_get(b, results[i]));
    erase_assign(f, a);
}

void make_lane_loops(stil_module *m)
{
    for (stil_func *f = stil_first_func(m); f && stil_ok(m); f = stil_next_func(f)) {
        ref_vec found = {0};
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (is_own_lanewise(f, a))
                    vec_push(&m->heap, &found, ref_of(a));
        stil_builder *cursor = found.count ? stil_new_cursor(f) : NULL;
        /* From the last, so that splitting a block moves little. */
        while (found.count && is_func_ok(f))
            make_lane_loop(f, cursor, node_at(f, vec_pop(&found)));
        stil_finish(cursor);
        vec_free(&m->heap, &found);
    }
}
