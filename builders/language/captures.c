/* captures.c - decides which bindings need cells and what each closure captures, once the outermost
 * function is finished and all uses are known. */
#include "builders/language/closure_ops.h"
#include "builders/language/names.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/notes.h"

typedef struct {
    closure_ops ops;
    heap *heap;
    VEC(stil_var *) vars;
    VEC(const stil_type *) types;
} settler;

/* No closure may capture a cell twice, so a value that is itself a cell is never copied into one.
 */
static bool is_cell(const stil_binding *binding)
{
    return binding->is_exposed ||
           (binding->is_captured && (binding->changes || binding->holds_cell));
}

/* A recursive function has its own closure as a parameter. */
static bool is_self(const view *v)
{
    return !is_cell(v->binding) && v->binding->sooner == v->unit && v->binding->is_defined;
}

static node *holder(view *v)
{
    return is_cell(v->binding) ? cell_local(v) : v->local;
}

static node *insert(stil_func *f, block *b, node *anchor, stil_rhs rhs)
{
    node *a = insert_assign(f, b, anchor, &rhs);
    if (a && !anchor)
        set_position(a, f->symbol.position);
    return a;
}

static void convert(const settler *s, stil_func *f, node *a, node *cell, bool creates)
{
    block *b = block_at(f, a->parent);
    if (creates) {
        add_set(f, b, a, cell, insert_op(f, b, a, s->ops.new_cell, operand(f, a, 0), NULL));
    } else if (a->kind == NODE_SET_LOCAL) {
        insert_op(f, b, a, s->ops.write_cell, add_get(f, b, a, cell), operand(f, a, 0));
    } else {
        node *value = insert_op(f, b, a, s->ops.read_cell, add_get(f, b, a, cell), NULL);
        if (!value)
            return;
        replace_result(f, a, 0, value);
    }
    erase_assign(f, a);
}

static void make_cells(const settler *s, const unit *u)
{
    stil_func *f = u->held.f;
    ref end = f->next_ref, *cells = heap_zeroed(s->heap, end, sizeof *cells);
    for (uint32_t i = 0; cells && i < u->views.count; i++) {
        view *v = u->views.at[i];
        if (is_cell(v->binding) && cell_local(v))
            cells[ref_of(v->local)] = ref_of(v->cell);
        if (v->cell)
            erase_local(f, v->local);
    }
    for (uint32_t i = 0; cells && i < u->creations.count; i++) {
        node *a = node_at(f, u->creations.at[i]);
        if (!a->erased && cells[a->operands[1]])
            convert(s, f, a, node_at(f, cells[a->operands[1]]), true);
    }
    for (ref r = next_in_memory(f, 0); cells && r && r < end; r = next_in_memory(f, r)) {
        node *a = node_at(f, r);
        if (has_local(a) && !a->erased && a->parent && cells[a->operands[1]])
            convert(s, f, a, node_at(f, cells[a->operands[1]]), false);
    }
    heap_free(s->heap, cells);
}

/* Has the function begin by filling the locals of what it captures. */
static void take_captures(settler *s, const unit *u)
{
    stil_func *f = u->held.f;
    block *entry = entry_of(&u->held);
    node *first = node_or_null(f, entry->node.first);
    s->types.count = 0;
    for (uint32_t i = 0; i < u->views.count; i++)
        if (u->views.at[i]->outer && !is_self(u->views.at[i]))
            vec_push(s->heap, &s->types, stil_type_of(holder(u->views.at[i])));
    stil_var *self = stil_param(f, 0), *all = NULL;
    if (s->types.count) {
        const stil_type *type = stil_tuple_type(f->symbol.module, s->types.at, s->types.count);
        if (!type) {
            report(blame_func(f), "the %u variables that it captures do not fit in one tuple type",
                   s->types.count);
            return;
        }
        all = (stil_var *)insert(f, entry, first,
                                 (stil_rhs){STIL_RHS_OP, s->ops.captures, .operands = &self,
                                            .num_operands = 1, .result_types = &type});
        stil_set_name(all, "captures");
    }
    size_t index = 0;
    for (uint32_t i = 0; i < u->views.count; i++) {
        view *v = u->views.at[i];
        if (!v->outer)
            continue;
        node *value = is_self(v) ? (node *)self
                                 : insert(f, entry, first,
                                          (stil_rhs){STIL_RHS_ELEMENT, .operands = &all,
                                                     .num_operands = 1, .index = index++});
        add_set(f, entry, first, holder(v), value);
    }
}

static void give_captures(settler *s, const unit *u)
{
    stil_func *f = u->outer->held.f;
    node *old = u->closure;
    if (!old || old->erased)
        return;
    block *b = block_at(f, old->parent);
    s->vars.count = 0;
    for (uint32_t i = 0; i < u->views.count; i++)
        if (u->views.at[i]->outer && !is_self(u->views.at[i]))
            vec_push(s->heap, &s->vars,
                     (stil_var *)add_get(f, b, old, holder(u->views.at[i]->outer)));
    node *made = insert(
        f, b, old,
        (stil_rhs){STIL_RHS_OP, old->op, attrs_of(old), s->vars.at, .num_operands = s->vars.count});
    if (made) {
        set_notes(made, notes_of(old));
        replace_result(f, old, 0, made);
        erase_assign(f, old);
    }
}

void settle_captures(family *fam)
{
    settler s = {.heap = fam->heap};
    if (!find_closure_ops(fam->all.at[0]->held.f->symbol.module, &s.ops))
        return;
    for (uint32_t i = 0; i < fam->all.count && !heap_exhausted(s.heap); i++) {
        const unit *u = fam->all.at[i];
        make_cells(&s, u);
        if (u->outer && !heap_exhausted(s.heap)) {
            take_captures(&s, u);
            give_captures(&s, u);
        }
    }
    vec_free(s.heap, &s.vars);
    vec_free(s.heap, &s.types);
}
