/* cells.c - the pass `cells`: calls known closures directly, and turns cells into SSA vars. */
#include "ops/closure/cells/cells.h"

#include <stil/ops/closure.h>
#include <stil/pass.h>

#include "builders/ssa/redundant_phis.h"
#include "il/analysis/effects.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/notes.h"
#include "il/tree.h"
#include "passes/stock.h"

/* Forwarding shows which closure is called, and that lets more be forwarded. */
enum { MOST_ROUNDS = 4 };

static bool replace(stil_func *f, node *old, const stil_rhs *rhs)
{
    node *a = insert_assign(f, block_at(f, old->parent), old, rhs);
    if (!a)
        return false;
    set_notes(a, notes_of(old));
    for (uint32_t i = 0; i < num_results(old); i++)
        replace_result(f, old, i, result(f, a, i));
    erase_assign(f, old);
    return true;
}

/* Replaces an assignment by one on the operands of another, from the `first` on. */
static bool replace_with_operands(const cell_pass *p, node *old, stil_rhs rhs, const node *other,
                                  uint32_t first)
{
    rhs.num_operands = num_operands(other) - first;
    stil_var **operands = heap_zeroed(p->heap, rhs.num_operands, sizeof *operands);
    for (size_t i = 0; operands && i < rhs.num_operands; i++)
        operands[i] = (stil_var *)operand(p->f, other, first + i);
    rhs.operands = operands;
    bool done = operands && replace(p->f, old, &rhs);
    heap_free(p->heap, operands);
    return done;
}

/* The function of a closure, or NULL. */
static stil_node *function_of(const cell_pass *p, const node *closure)
{
    if (is_op(closure, p->ops.make_closure))
        return attrs_of(closure)[0].symbol;
    return p->summaries[p->f->symbol.id].is_made && closure == param_at(p->f, 0) ? p->f : NULL;
}

static bool has_captured(const stil_func *f, const node *closure, const stil_type *tuple)
{
    bool fits = num_operands(closure) == tuple->num_elements;
    for (uint32_t i = 0; fits && i < tuple->num_elements; i++)
        fits = type_of(f, operand(f, closure, i)) == tuple->parts[i];
    return fits;
}

static bool look_through(const cell_pass *p, node *a)
{
    stil_func *f = p->f;
    const node *first = num_operands(a) ? operand(f, a, 0) : NULL;
    if (!first)
        return false;
    stil_node *code = a->kind == NODE_CALL_INDIRECT && is_op(first, p->ops.closure_code)
                          ? function_of(p, operand(f, first, 0))
                          : NULL;
    if (code)
        return replace_with_operands(p, a, (stil_rhs){STIL_RHS_CALL, .target = code}, a, 1);
    if (is_op(a, p->ops.captures) && is_op(first, p->ops.make_closure) &&
        has_captured(f, first, type_of(f, a)))
        return replace_with_operands(p, a, (stil_rhs){STIL_RHS_CONS, .type = type_of(f, a)}, first,
                                     0);
    if (a->kind != NODE_ELEMENT || first->kind != NODE_CONS)
        return false;
    replace_result(f, a, 0, operand(f, first, a->operands[1]));
    erase_assign(f, a);
    return true;
}

static bool is_needless(const cell_pass *p, const node *a, const uint32_t *writes)
{
    if (is_op(a, p->ops.write_cell)) {
        const node *cell = operand(p->f, a, 0);
        return is_op(cell, p->ops.new_cell) && cell->uses == writes[ref_of(cell)];
    }
    if (is_op(a, p->ops.closure_code))
        return !a->uses && function_of(p, operand(p->f, a, 0));
    bool is_ours = is_op(a, p->ops.new_cell) || is_op(a, p->ops.read_cell) ||
                   is_op(a, p->ops.make_closure) || is_op(a, p->ops.captures) ||
                   a->kind == NODE_CONS || a->kind == NODE_ELEMENT;
    return is_ours && !a->uses;
}

/* Erases the closures that are not used, and the cells that are only written. */
static bool sweep(cell_pass *p)
{
    stil_func *f = p->f;
    uint32_t *writes = heap_zeroed(p->heap, f->next_ref, sizeof *writes);
    if (!writes)
        return false;
    p->code.count = 0;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            vec_push(p->heap, &p->code, ref_of(a));
            if (is_op(a, p->ops.write_cell))
                writes[ref_of(operand(f, a, 0))]++;
        }
    }
    bool changed = false;
    while (p->code.count) {
        node *a = node_at(f, vec_pop(&p->code));
        if (!is_needless(p, a, writes))
            continue;
        if (is_op(a, p->ops.write_cell))
            writes[ref_of(operand(f, a, 0))]--;
        erase_assign(f, a);
        changed = true;
    }
    heap_free(p->heap, writes);
    return changed;
}

static bool run_round(cell_pass *p)
{
    bool changed = false;
    EACH_BLOCK (b, p->f)
        EACH_NODE (a, p->f, b->node.first)
            changed |= look_through(p, a);
    changed |= sweep(p);
    if (find_escapes(p) && split_webs(p)) {
        changed = true;
        find_escapes(p);
    }
    if (heap_exhausted(p->heap) || !forward_reads(p) || heap_exhausted(p->heap))
        return changed;
    remove_all_redundant_phis(p->f);
    sweep(p);
    return true;
}

/* A summary tells only what a closure's function does through its parameter 0. */
static bool pries(const cell_pass *p, const stil_func *f, const node *closure)
{
    bool is_own = closure->kind == NODE_PARAM && closure == param_at(f, 0) &&
                  code_type(f->symbol.module, type_of(f, closure)) == f->symbol.type;
    return !is_own && !is_op(closure, p->ops.make_closure);
}

static void note_closures(cell_pass *p, const stil_func *f)
{
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            if (is_op(a, p->ops.make_closure))
                closure_summary(p, a)->is_made = true;
            else if (is_op(a, p->ops.captures))
                p->is_pried |= pries(p, f, operand(f, a, 0));
        }
    }
}

static bool run(stil_module *m, void *user)
{
    (void)user;
    cell_pass p = {.heap = &m->heap};
    if (!find_closure_ops(m, &p.ops) ||
        !(p.summaries = heap_zeroed(p.heap, m->num_symbols, sizeof(summary))))
        return false;
    find_effects(m);
    func_vec funcs = {0};
    for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        if (f->body && vec_push(p.heap, &funcs, f))
            note_closures(&p, f);
    /* Nested functions come after those that make their closures, and are needed first. */
    bool changed = false;
    while (funcs.count && !heap_exhausted(p.heap)) {
        p.f = vec_pop(&funcs);
        for (int round = 0; round < MOST_ROUNDS && !heap_exhausted(p.heap) && run_round(&p);
             round++)
            changed = true;
    }
    for (uint32_t i = 0; i < m->num_symbols; i++)
        vec_free(p.heap, &p.summaries[i].captures);
    heap_free(p.heap, p.summaries);
    vec_free(p.heap, &funcs);
    vec_free(p.heap, &p.facts);
    vec_free(p.heap, &p.code);
    return changed;
}

const stil_pass cells_pass = {.name = "cells",
                              .summary = "forward the values of cells, and call closures directly",
                              .invalidates = STIL_ALL_ANALYSES,
                              .run_module = run};

const stil_pass *const *stil_stock_closure_passes(void)
{
    /* Inlining one closure shows which others it calls, so `cells` runs after each round of it. */
    static const stil_pass *const passes[] = {&enter_ssa_pass, &cells_pass, &inline_pass,
                                              &cells_pass,     &dce_pass,   &inline_pass,
                                              &cells_pass,     NULL};
    return passes;
}
