/* assignments.c - printing operands and assignments. */
#include <stdlib.h>

#include "il/func.h"
#include "il/handle.h"
#include "il/literal.h"
#include "il/rhs.h"
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

/* Prints a var as the function around the body knows it. */
/* NOLINTNEXTLINE(misc-no-recursion): bodies nest at most MAX_BODY_DEPTH deep */
static void put_captured(printer *p, uint32_t index, const stil_type *expected)
{
    outer_func *outer = p->outer;
    EXCHANGE(const stil_func *, p->f, outer->f);
    EXCHANGE(naming_vec, p->namings, outer->namings);
    p->outer = outer->outer;
    put_operand(p, operand(p->f, outer->op, outer->first_capture + index), expected);
    p->outer = outer;
    EXCHANGE(naming_vec, p->namings, outer->namings);
    EXCHANGE(const stil_func *, p->f, outer->f);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void put_operand(printer *p, const node *var, const stil_type *expected)
{
    const size_t own = p->outer ? stil_body_params(p->f).count : 0;
    if (p->outer && var && var->kind == NODE_PARAM && param_index(var) >= own) {
        put_captured(p, (uint32_t)(param_index(var) - own), expected);
    } else if (!var) {
        put(p, "<missing>");
    } else if (var->kind != NODE_LITERAL) {
        put_name(p, var);
        if (var->erased)
            put(p, "<erased>");
    } else {
        const stil_type *type = type_of(p->f, var);
        bool evident = type->kind == STIL_TYPE_BOOL || type->kind == STIL_TYPE_I64 ||
                       type->kind == STIL_TYPE_F64;
        if (expected ? type != expected : !evident) {
            put_colored(p, COLOR_TYPE, type->name);
            put(p, " ");
        }
        set_color(p, COLOR_LITERAL);
        spell_value(sink_of(p), type, literal_bytes(type, var));
        set_color(p, COLOR_NONE);
    }
}

static void put_op(printer *p, const node *a)
{
    const stil_op_desc *op = op_of(p->f, a);
    op_naming *known = &p->ops.at[a->op];
    if (!known->is_studied)
        *known = (op_naming){true, (uint8_t)kind_of_op_name(p->il, op->name),
                             op_qualifier(p->il, a->op)};
    if (known->kind == NAME_OF_KEYWORD ||
        (known->kind == NAME_OF_TYPE && num_operands(a) == 1 && operand(p->f, a, 0) &&
         operand(p->f, a, 0)->kind == NODE_LITERAL))
        put(p, "op ");
    if (known->qualifier) {
        put(p, known->qualifier);
        put(p, ".");
    }
    put(p, op->name);
    if (plain_attr_fields(op).count)
        put_attrs(p, plain_attr_fields(op), attrs_of(a));
}

/* Prints an operand that is a var with a short name, and returns whether it is. */
static inline bool put_known(printer *p, ref operand)
{
    const snippet *known = &p->namings.at[operand].spelling;
    if (!known->length)
        return false;
    put_snippet(p, known);
    return true;
}

static void spell_operand(printer *p, const node *a, uint32_t index)
{
    const node *var = operand(p->f, a, index);
    const stil_type *expected = NULL;
    if (var && var->kind == NODE_LITERAL) {
        stil_var *callee = a->kind == NODE_CALL_INDIRECT ? (stil_var *)operand(p->f, a, 0) : NULL;
        stil_rhs rhs = rhs_of(p->f, a);
        rhs.operands = &callee;
        expected = expected_operand(p->f, &rhs, index,
                                    index ? stil_type_of(operand(p->f, a, index - 1)) : NULL,
                                    type_of(p->f, a));
    }
    put_operand(p, var, expected);
}

/* The operands from `first` up to `end`. */
static void put_operands(printer *p, const node *a, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (i > first)
            put(p, ", ");
        if (!put_known(p, operands_of(a)[i]))
            spell_operand(p, a, i);
    }
}

static void put_target(printer *p, const char *word, const node *a)
{
    put_colored(p, COLOR_KEYWORD, word);
    if (has_local(a))
        put_name(p, local_of(p->f, a));
    else
        put_symbol(p, a->spill->symbol);
}

static int compare_entries(const void *a, const void *b)
{
    uint32_t x = ((const phi_entry *)a)->order, y = ((const phi_entry *)b)->order;
    return (x > y) - (x < y);
}

void sort_preds(printer *p, const block *b)
{
    p->entries.count = 0;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const block *pred = block_at(p->f, preds_of(b)[i]);
        uint32_t order = p->order.at[pred->node.id];
        vec_push(&p->heap, &p->entries, (phi_entry){shown_pred(p, pred), i, order});
    }
    if (p->entries.count > 1)
        qsort(p->entries.at, p->entries.count, sizeof *p->entries.at, compare_entries);
}

static void put_phi(printer *p, const node *phi)
{
    put_colored(p, COLOR_KEYWORD, "phi");
    for (uint32_t i = 0; i < p->entries.count; i++) {
        phi_entry entry = p->entries.at[i];
        put(p, i ? ", " : " ");
        put_name(p, &entry.pred->node);
        put(p, " ");
        if (entry.slot >= num_operands(phi))
            put_operand(p, NULL, NULL);
        else if (!put_known(p, operands_of(phi)[entry.slot]))
            put_operand(p, operand(p->f, phi, entry.slot), type_of(p->f, phi));
    }
}

static void put_rhs(printer *p, const node *a)
{
    uint32_t count = first_capture(p->f, a, 0), first = 0;
    const char *before = count ? " " : "", *after = "";
    switch (a->kind) {
    case NODE_OP:
        put_op(p, a);
        break;
    case NODE_CONS:
        put_colored(p, COLOR_KEYWORD, "cons");
        break;
    case NODE_ELEMENT:
        put_colored(p, COLOR_KEYWORD, "element ");
        put_operands(p, a, 0, count);
        put(p, ", ");
        spell_integer(sink_of(p), a->operands[1]);
        return;
    case NODE_CALL:
    case NODE_CALL_INDIRECT:
        first = a->kind == NODE_CALL_INDIRECT && count;
        if (a->kind == NODE_CALL)
            put_target(p, "call ", a);
        else
            put_colored(p, COLOR_KEYWORD, "call ");
        put_operands(p, a, 0, first);
        before = "(";
        after = ")";
        break;
    case NODE_FUNC_VALUE:
        put_target(p, "func ", a);
        break;
    case NODE_COPY:
        before = "";
        break;
    default:
        put_target(p, a->type ? "get " : "set ", a);
        before = count ? ", " : "";
        break;
    }
    put(p, before);
    put_operands(p, a, first, count);
    put(p, after);
}

static void put_results(printer *p, const node *a)
{
    for (uint32_t i = 0, count = num_results(a); i < count; i++) {
        put_name(p, result(p->f, a, i));
        put(p, ": ");
        put_colored(p, COLOR_TYPE, type_of(p->f, result(p->f, a, i))->name);
        put(p, i + 1 < count ? ", " : " = ");
    }
}

static const snippet scalars[] = {[STIL_TYPE_BOOL] = {": bool = ", 9},
                                  {": i32 = ", 8},
                                  {": i64 = ", 8},
                                  {": f32 = ", 8},
                                  {": f64 = ", 8},
                                  {": ptr = ", 8}};

void put_indent(printer *p)
{
    enum { MAX_INDENT = 32 }; /* levels; deeper code lines up, so that output stays linear */
    const size_t room = 2 * (size_t)MAX_INDENT;
    if (p->used > sizeof p->buffer - room)
        flush_printer(p);
    memset(p->buffer + p->used, ' ', room);
    p->used += p->depth < MAX_INDENT ? 2 * (size_t)p->depth : room;
}

static void put_bodies(printer *p, const node *a)
{
    for (uint32_t i = 0; i < num_bodies(p->f, a); i++) {
        const stil_func *body = body_at(p->f, a, i);
        const uint32_t first = first_capture(p->f, a, i);
        put_colored(p, COLOR_KEYWORD, " do ");
        if (p->put_in_place && body->is_body && body->body &&
            (!p->outer || p->outer->depth < MAX_BODY_DEPTH)) {
            p->put_in_place(p, a, i);
            continue;
        }
        put_symbol(p, body);
        put(p, body->num_captures ? "(" : "");
        put_operands(p, a, first, first + body->num_captures);
        put(p, body->num_captures ? ")" : "");
    }
}

static void put_line(printer *p, const node *a)
{
    put_indent(p);
    if (a->type && a->type < COUNT_OF(scalars) && put_known(p, ref_of(a)))
        put_snippet(p, &scalars[a->type]);
    else
        put_results(p, a);
    if (a->kind == NODE_PHI)
        put_phi(p, a);
    else
        put_rhs(p, a);
    if (notes_of(a).annotations || (p->flags & STIL_PRINT_POSITIONS))
        put_notes(p, assign_handle(a), true);
    if (a->arity == SPILLED)
        put_bodies(p, a);
    end_line(p, assign_handle(a), false);
}

void put_assign(printer *p, const node *a)
{
    if (a->kind == NODE_PHI && a->parent)
        sort_preds(p, block_at(p->f, a->parent));
    put_line(p, a);
}

void put_assigns(printer *p, const block *b)
{
    prefetch_pages_on(b, AHEAD);
    if (b->phis)
        sort_preds(p, b);
    EACH_NODE (phi, p->f, b->phis)
        put_line(p, phi);
    EACH_NODE (a, p->f, b->node.first)
        put_line(p, a);
}

void put_local(printer *p, const node *local)
{
    put_indent(p);
    put_colored(p, COLOR_KEYWORD, "local ");
    put_name(p, local);
    put(p, ": ");
    put_colored(p, COLOR_TYPE, type_of(p->f, local)->name);
    put_notes(p, local, true);
    end_line(p, local, false);
}
