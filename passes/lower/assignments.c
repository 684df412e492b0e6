/* assignments.c - lowers assignments, and records the *parts* that each old var becomes. */
#include <stdio.h>
#include <string.h>

#include "builders/builder.h"
#include "il/analysis/memory/extents.h"
#include "il/checks.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "il/types/layout.h"
#include "passes/lower/lowerer.h"
#include "passes/lower/named.h"

/* ---- Vars ---- */

void define_parts(lowerer *l, const node *var, stil_var *const *made, ref first_new)
{
    type_parts parts = parts_of(l, type_of(l->f, var));
    l->vars.at[ref_of(var)] = (slice){l->parts.count + 1, (uint32_t)parts.types.count};
    if (!vec_extend(l->heap, &l->parts, made, parts.types.count))
        l->vars.at[ref_of(var)].count = 0;
    for (size_t i = 0; made && l->to->history && i < parts.types.count; i++)
        link_nodes(var, LINK_REPLACED_BY, var_node(made[i]));
    for (size_t i = 0; made && name_of(var) && i < parts.types.count; i++) {
        node *part = var_node(made[i]);
        if (part && ref_of(part) >= first_new && part->kind != NODE_LITERAL && !name_of(part))
            set_name(part, lower_notes(l, (notes){name_of(var), NULL}, parts, i).name);
    }
}

stil_node *func_as_value(stil_expansion *x, const stil_func *f)
{
    return symbol_as_value(((expansion *)x)->l, &f->symbol);
}

static void yield_results(lowerer *l, const stil_assign *made)
{
    for (size_t i = 0; i < stil_num_results(made); i++)
        vec_push(l->heap, &l->yields, stil_result(made, i));
}

/* ---- Operators ---- */

/* The opcode of the same operator in the target, or -1. */
static int kept_opcode(lowerer *l, const node *a)
{
    if (!l->opcodes[a->op]) {
        int opcode = find_same_op(l->to->il, il_of(l->f), a->op);
        bool same = opcode >= 0 && (!l->goal.has_meaning || l->goal.has_meaning(op_of(l->f, a)));
        l->opcodes[a->op] = same ? opcode + 1 : -1;
    }
    return l->opcodes[a->op] < 0 ? -1 : l->opcodes[a->op] - 1;
}

/* The one part of a var, if it has one that is of this kind. */
static const stil_type *fitting_part(lowerer *l, const node *var, stil_type_kind kind)
{
    stil_types parts = parts_of(l, type_of(l->f, var)).types;
    return parts.count == 1 && (l->assign->is_lanewise || fits_kind(parts.items[0], kind))
               ? parts.items[0]
               : NULL;
}

static bool keep_op(lowerer *l, const node *a)
{
    int opcode = kept_opcode(l, a);
    if (opcode < 0)
        return false;
    const stil_op_desc *op = l->to->il->ops[opcode];
    const stil_type *results[STIL_FIELDS_MAX];
    stil_attr attrs[STIL_FIELDS_MAX];
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (!fitting_part(l, operand(l->f, a, i),
                          i < op->num_operands ? op->operands[i].kind : STIL_TYPE_ANY))
            return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (!(results[i] = fitting_part(l, result(l->f, a, i), op->results[i].kind)))
            return false;
    if (!lower_attrs(l, op_attr_fields(op), attrs_of(a), attrs))
        return false;
    stil_rhs rhs = {STIL_RHS_OP,  opcode,          attrs,
                    l->inputs.at, l->inputs.count, .result_types = results};
    yield_results(l, stil_emit_rhs(l->b, &rhs, NULL, 0));
    return true;
}

static void lower_op(lowerer *l, const node *a, stil_expansion *x)
{
    const stil_op_desc *op = op_of(l->f, a);
    const stil_clause *own = own_lowering(l, op->clauses);
    const char *home = l->goal.is_for_derivatives ? stock_il_of(op->clauses) : "base";
    const bool stays_last = l->from->il == l->to->il && !(home && strcmp(home, "base") == 0);
    if ((!stays_last && keep_op(l, a)) || !is_going(l) ||
        (own && ((stil_expander)own->function)(x)))
        return;
    const char *why_not = expand_by_meaning(l, a);
    if (!why_not || !is_going(l) || (stays_last && keep_op(l, a)))
        return;
    if (l->goal.is_for_back_end && !*why_not && kept_opcode(l, a) < 0)
        refuse(l, "the operator %s has neither a meaning in C nor a lowering, and @%s uses it",
               op->name, l->owner);
    else
        refuse(l, "the operator %s has no lowering to %s%s, and @%s uses it%s%s", op->name,
               l->to->il->name, kept_opcode(l, a) < 0 ? "" : " at these types", l->owner,
               *why_not ? "; its meaning cannot stand in: " : "", why_not);
}

/* ---- The other right-hand sides ---- */

/* Whether `part` is a tuple or an array of just the parts of the elements of `whole`. */
static bool gathers_elements(lowerer *l, const stil_type *part, const stil_type *whole)
{
    size_t next = 0;
    for (size_t i = 0; i < whole->num_elements; i++) {
        stil_types parts = parts_of(l, stil_type_element(whole, i)).types;
        for (size_t k = 0; k < parts.count; k++, next++)
            if (next == part->num_elements || stil_type_element(part, next) != parts.items[k])
                return false;
    }
    return next == part->num_elements && (part->element || part->kind == STIL_TYPE_TUPLE);
}

/* Where the elements of a tuple or an array have gone: PARTS_SPREAD, PARTS_STORED or
 * PARTS_GATHERED, or else PARTS_UNKNOWN after a diagnostic.  An expander's own parts may be
 * anything, such as an address and a length, even where their types are those of the elements. */
static parts_kind find_elements(lowerer *l, const node *a, const stil_type *whole)
{
    type_parts parts = parts_of(l, whole);
    if (parts.kind != PARTS_EXPANDED)
        return parts.kind == PARTS_SAME ? PARTS_GATHERED : parts.kind;
    if (parts.types.count == 1 && gathers_elements(l, parts.types.items[0], whole))
        return PARTS_GATHERED;
    if (is_going(l))
        refuse(l, "an expander has chosen the parts of %s, so the lowering must expand %s too",
               whole->name, label_of(l, a));
    return PARTS_UNKNOWN;
}

static void lower_cons(lowerer *l, const node *a)
{
    stil_types parts = parts_of(l, type_of(l->f, a)).types;
    parts_kind kind = parts.count ? find_elements(l, a, type_of(l->f, a)) : PARTS_UNKNOWN;
    if (kind == PARTS_SPREAD) {
        vec_extend(l->heap, &l->yields, l->inputs.at, l->inputs.count);
    } else if (kind == PARTS_STORED) {
        stil_var *home = home_of(l, a, 0);
        store_elements(l, home, l->inputs.at, l->inputs.count);
        vec_push(l->heap, &l->yields, home);
    } else if (kind == PARTS_GATHERED) {
        stil_rhs rhs = {STIL_RHS_CONS, .operands = l->inputs.at, .num_operands = l->inputs.count,
                        .type = parts.items[0]};
        yield_results(l, stil_emit_rhs(l->b, &rhs, NULL, 0));
    }
}

static void lower_element(lowerer *l, const node *a)
{
    const stil_type *whole = type_of(l->f, operand(l->f, a, 0));
    const size_t count = parts_of(l, type_of(l->f, a)).types.count;
    const parts_kind kind = count ? find_elements(l, a, whole) : PARTS_UNKNOWN;
    const size_t first = kind ? first_part_of(l, whole, a->operands[1]) : 0;
    for (size_t i = first; kind && i < first + count; i++)
        vec_push(l->heap, &l->yields,
                 kind == PARTS_GATHERED ? stil_element(l->b, l->inputs.at[0], i)
                 : kind == PARTS_STORED ? load_element(l, whole->element, l->inputs.at[0], i)
                                        : l->inputs.at[i]);
}

static void lower_global_access(lowerer *l, const node *a, stil_expansion *x)
{
    const stil_types type = {&a->spill->symbol->type, 1};
    stil_global *part = stil_symbol_part(x, a->spill->symbol, 0);
    if (part && is_kept_whole(l, a->spill->symbol)) {
        var_vec whole = {0};
        if (a->kind == NODE_GET_GLOBAL)
            unpack(l, type, (stil_var *[]){stil_get_global(l->b, part)}, &l->yields);
        else
            pack(l, type, l->inputs.at, &whole);
        if (whole.count)
            stil_set_global(l->b, part, whole.at[0]);
        vec_free(l->heap, &whole);
        return;
    }
    for (size_t i = 0; (part = stil_symbol_part(x, a->spill->symbol, i)); i++) {
        const uint32_t size = stored_size_at(parts_of(l, a->spill->symbol->type), i);
        stil_var *address = size ? address_of_data(l, (stil_data *)part) : NULL;
        if (a->kind == NODE_GET_GLOBAL)
            vec_push(l->heap, &l->yields, size ? address : stil_get_global(l->b, part));
        else if (size)
            copy_bytes(l, address, l->inputs.at[i], size);
        else
            stil_set_global(l->b, part, l->inputs.at[i]);
    }
}

static void lower_indirect_call(lowerer *l, const node *a)
{
    const stil_type *type = type_of(l->f, operand(l->f, a, 0));
    stil_var *callee = l->inputs.count ? l->inputs.at[0] : NULL;
    var_vec args = {0}, results = {0};
    if (crosses_border(l, type) && parts_of(l, type).kind == PARTS_SAME) {
        pack(l, stil_type_params(type), l->inputs.at + 1, &args);
        make_call(l, (pending_call){type, AS_WHOLES, .value = callee}, &args, &results);
        unpack(l, call_results(type), results.at, &l->yields);
    } else if (!callee || vec_extend(l->heap, &args, l->inputs.at + 1, l->inputs.count - 1)) {
        make_call(l, (pending_call){type, AS_PARTS, .value = callee, .source = a}, &args,
                  &l->yields);
    }
    vec_free(l->heap, &args);
    vec_free(l->heap, &results);
}

static void lower_plainly(lowerer *l, const node *a, stil_expansion *x)
{
    switch (a->kind) {
    case NODE_OP:
        lower_op(l, a, x);
        return;
    case NODE_ELEMENT:
        lower_element(l, a);
        return;
    case NODE_GET_GLOBAL:
    case NODE_SET_GLOBAL:
        lower_global_access(l, a, x);
        return;
    case NODE_COPY:
        for (uint32_t i = 0; i < l->inputs.count; i++)
            vec_push(l->heap, &l->yields, stil_copy(l->b, l->inputs.at[i]));
        return;
    case NODE_CONS:
        lower_cons(l, a);
        return;
    case NODE_FUNC_VALUE:
        vec_push(l->heap, &l->yields, stil_func_value(l->b, symbol_as_value(l, a->spill->symbol)));
        return;
    case NODE_CALL:
        make_call(l,
                  (pending_call){a->spill->symbol->type, AS_PARTS,
                                 stil_symbol_part(x, a->spill->symbol, 0), .source = a},
                  &l->inputs, &l->yields);
        return;
    default:
        lower_indirect_call(l, a);
    }
}

/* ---- Any assignment ---- */

static void take_yields(lowerer *l, const node *a, ref first_new)
{
    size_t wanted = 0;
    for (uint32_t i = 0; i < num_results(a); i++) {
        stil_types parts = parts_of(l, type_of(l->f, result(l->f, a, i))).types;
        for (size_t k = 0; k < parts.count; k++, wanted++) {
            const stil_type *found =
                wanted < l->yields.count ? stil_type_of(l->yields.at[wanted]) : NULL;
            if (found && found != parts.items[k] && is_going(l))
                refuse(l, "part %zu of the expansion of %s: expected %s, found %s", wanted + 1,
                       label_of(l, a), parts.items[k]->name, found->name);
        }
        if (wanted > l->yields.count)
            continue;
        stil_var **made = parts.count ? l->yields.at + wanted - parts.count : NULL;
        bring_home(l, result(l->f, a, i), made);
        define_parts(l, result(l->f, a, i), made, first_new);
    }
    if (wanted != l->yields.count && is_going(l))
        refuse(l, "the expansion of %s must yield %zu var%s, and yields %u", label_of(l, a), wanted,
               wanted == 1 ? "" : "s", l->yields.count);
}

static void pass_annotations_on(lowerer *l, const node *a, ref first_new)
{
    const annotations *list = lower_annotations(l, notes_of(a).annotations);
    const stil_func *to = l->b->f;
    for (ref r = first_new % PAGE_SLOTS ? first_new : first_new + 1; list && r && r < to->next_ref;
         r = next_in_memory(to, r))
        if (is_assign(node_at(to, r)) && !notes_of(node_at(to, r)).annotations)
            set_notes(node_at(to, r), (notes){name_of(node_at(to, r)), list});
}

static bool has_stored_part(lowerer *l, const node *a)
{
    bool has = false;
    for (uint32_t i = 0; i < num_operands(a) + num_results(a); i++)
        has |=
            parts_of(l, type_of(l->f, i < num_operands(a) ? operand(l->f, a, i)
                                                          : result(l->f, a, i - num_operands(a))))
                .stored != NULL;
    return has;
}

/* The accesses that an operation becomes are in its region, unless some may be of the lowering's
 * own memory. */
static void pass_region_on(lowerer *l, const node *a, ref first_new)
{
    const char *region = region_of(l->f, a);
    if (!region && !annotation_of(a, "region"))
        return;
    const stil_func *to = l->b->f;
    const ref first = first_new % PAGE_SLOTS ? first_new : first_new + 1;
    bool keeps = !has_stored_part(l, a);
    for (ref r = first; r && r < to->next_ref; r = next_in_memory(to, r))
        keeps &= role_of(to, node_at(to, r)) != STIL_ROLE_STACK_SLOT;
    for (ref r = first; r && r < to->next_ref; r = next_in_memory(to, r)) {
        const node *made = node_at(to, r);
        if (made->kind == NODE_OP && !made->erased &&
            (traits_of(to, made) & (STIL_READS | STIL_WRITES)))
            stil_annotate(assign_handle(made), "region", keeps ? region : NULL);
    }
}

void lower_assign(lowerer *l, node *a)
{
    l->inputs.count = l->yields.count = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        add_parts(l, operand(l->f, a, i), &l->inputs);
    if (!is_going(l))
        return;
    l->assign = a;
    expansion x = new_expansion(l);
    x.public.assign = assign_handle(a);
    x.public.builder = l->b;
    x.public.inputs = l->inputs.at;
    x.public.num_inputs = l->inputs.count;
    const ref first_new = l->b->f->next_ref, seq = l->b->current->node.parent;
    const stil_clause *given =
        l->goal.is_for_derivatives && a->kind == NODE_OP && !a->is_lanewise
            ? stil_find_clause(op_of(l->f, a)->clauses, STIL_CLAUSE_DERIVATIVE)
            : NULL;
    stil_var *sum = given ? begin_given_derivative(l, a, given->text) : NULL;
    if (is_going(l) && (!l->lowering->op || !l->lowering->op(&x.public)))
        lower_plainly(l, a, &x.public);
    if (sum)
        end_given_derivative(l, sum);
    if (is_going(l) &&
        (!l->b->current || l->b->current->node.parent != seq || l->b->current->node.next))
        refuse(l, "the expansion of %s must close the statements that it opens, and no others",
               label_of(l, a));
    if (is_going(l))
        take_yields(l, a, first_new);
    pass_annotations_on(l, a, first_new);
    pass_region_on(l, a, first_new);
    if (l->to->history)
        note_origin_of_rest(a, l->b->f, first_new);
    l->assign = NULL;
}
