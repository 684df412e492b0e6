/* way_back.c - the second sweep of a gradient.  The companion of a float is here its adjoint. */
#include "il/func.h"
#include "il/literal.h"
#include "il/tree.h"
#include "ops/derivatives/partials.h"
#include "ops/derivatives/reverse.h"

/* What is known of an adjoint as the code is made, last block first. */
enum {
    WRITTEN = 1, /* it may not be zero */
    NEEDED = 2   /* the function's result is sure to have been computed from the var */
};

typedef struct {
    reverse *own;
    replay *r;
    uint8_t *known;      /* by ref */
    stil_label **labels; /* by the id of a block */
    const block *current;
} sweeper;

static stil_var *zero_like(const sweeper *s, const node *var)
{
    return stil_default_value(base_builder_func(s->r->b).raw, type_of(s->r->f, var));
}

static const node *loop_of(const sweeper *s, const node *var)
{
    const node *def = def_of(s->r->f, var);
    return def ? s->own->records[node_at(s->r->f, def->parent)->id].loop : NULL;
}

static void add_to_adjoint(const sweeper *s, const node *var, stil_var *term, bool is_needed)
{
    if (!is_varying_float(s->r->in, var))
        return;
    uint8_t *known = &s->known[ref_of(var)];
    const node *def = def_of(s->r->f, var);
    const bool is_first =
        !(*known & WRITTEN) && loop_of(s, var) == s->own->records[s->current->node.id].loop;
    set_companion(s->r, var,
                  is_first ? term
                           : emit_float_op(s->r->b.raw, "add", companion_of(s->r, var), term));
    *known |= WRITTEN | (is_needed && def && def->parent == ref_of(s->current) ? NEEDED : 0);
}

/* The var of the lap before is another. */
static void clear_adjoint(const sweeper *s, const node *var)
{
    if (is_varying_float(s->r->in, var) && loop_of(s, var))
        set_companion(s->r, var, zero_like(s, var));
}

/* ---- Saved values ---- */

static void pop_record(const sweeper *s, const block_record *record)
{
    const base_builder b = s->r->b;
    base_var top = {NULL};
    if (record->bytes) {
        top = base_op_add_ptr(b, (base_var){stil_get(b.raw, s->own->top)},
                              base_i64(b, -record->bytes));
        stil_set(b.raw, s->own->top, top.raw);
    }
    for (uint32_t i = 0; i < record->num_saved; i++) {
        saved_value *saved = &s->own->saved.at[record->first_saved + i];
        const stil_type *type = stil_type_of(saved->var);
        if (saved->local)
            saved->loaded = stil_get(b.raw, saved->local);
        else if (saved->offset < 0)
            saved->loaded =
                stil_literal(base_builder_func(b).raw, type, stil_literal_value(saved->var));
        else
            saved->loaded = emit_access(
                b.raw, base_op_add_ptr(b, top, base_i64(b, saved->offset)).raw, type, NULL);
    }
}

static stil_var *loaded(const sweeper *s, uint32_t index)
{
    return s->own->saved.at[index].loaded;
}

/* ---- Assignments ---- */

/* A var that was computed and then not used has the adjoint zero.  That must stay zero, even if its
 * partial derivatives are infinite or NaN. */
static void pass_term_back(const sweeper *s, const back_step *step)
{
    replay *r = s->r;
    const node *var = operand(r->f, step->a, step->operand);
    const uint8_t known = s->known[ref_of(step->a)];
    stil_var *factor = loaded(s, step->saved[0]);
    if (known & WRITTEN)
        add_to_adjoint(s, var,
                       emit_product(r->b.raw, companion_of(r, step->a), factor, type_of(r->f, var),
                                    !(known & NEEDED)),
                       (known & NEEDED) && stil_type_of(factor) != STIL_BOOL);
}

static void undo_access(const sweeper *s, const back_step *step)
{
    replay *r = s->r;
    const node *value = step->kind == BACK_LOAD ? step->a : operand(r->f, step->a, 1);
    const stil_type *type = type_of(r->f, value);
    stil_var *shadow = loaded(s, step->saved[0]);
    if (step->kind == BACK_LOAD && !(s->known[ref_of(value)] & WRITTEN))
        return;
    stil_label *end = if_nonzero(r, operand(r->f, step->a, 0), shadow);
    stil_var *held = access_shadow(r, shadow, type, NULL);
    access_shadow(r, shadow, type,
                  step->kind == BACK_LOAD
                      ? emit_float_op(r->b.raw, "add", held, companion_of(r, value))
                      : zero_like(s, value));
    if (step->kind == BACK_STORE)
        add_to_adjoint(s, value, held, false);
    end_if(r, end);
}

static void call_way_back(const sweeper *s, const node *a)
{
    replay *r = s->r;
    active_func *callee = active_callee(r->all, a);
    r->operands.count = 0;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (is_float_kind(result(r->f, a, i)->type) && (callee->results[i] & VARIES))
            vec_push(r->heap, &r->operands, companion_of(r, result(r->f, a, i)));
    vec_push(r->heap, &r->operands, stil_get(r->b.raw, s->own->top));
    const stil_assign *call =
        stil_call(r->b.raw, way_of(callee, WAY_BACK), r->operands.at, r->operands.count);
    uint32_t next = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (is_varying_float(callee, param_at(callee->f, i)))
            add_to_adjoint(s, operand(r->f, a, i), stil_result(call, next++), false);
    stil_set(r->b.raw, s->own->top, stil_result(call, next));
}

static void take_step(const sweeper *s, const back_step *step)
{
    const replay *r = s->r;
    base_at(r->b, position_of(step->a));
    if (step->kind == BACK_TERM) {
        pass_term_back(s, step);
    } else if (step->kind == BACK_CALL) {
        call_way_back(s, step->a);
    } else if (step->kind == BACK_DONE) {
        for (uint32_t i = 0; i < num_results(step->a); i++)
            clear_adjoint(s, result(r->f, step->a, i));
    } else if (step->kind == BACK_COPY) {
        const bool is_single = r->in->vars[ref_of(operand(r->f, step->a, 0))] & HOLDS_F32;
        emit_move_back(s->own->helpers, r->b, is_single ? STIL_F32 : STIL_F64,
                       (stil_var *[]){loaded(s, step->saved[0]), loaded(s, step->saved[1]),
                                      loaded(s, step->saved[2])});
    } else {
        undo_access(s, step);
    }
}

/* ---- Edges ---- */

static stil_label *label_for(const sweeper *s, const block *b)
{
    stil_label **own = &s->labels[b->node.id];
    return *own ? *own : (*own = stil_new_label(s->r->b.raw, NULL));
}

static void undo_phis(const sweeper *s, const block *b, uint32_t slot)
{
    replay *r = s->r;
    r->operands.count = 0;
    EACH_NODE (phi, r->f, b->phis) {
        if (!vec_push(r->heap, &r->operands,
                      is_varying_float(r->in, phi) ? companion_of(r, phi) : NULL))
            return;
        clear_adjoint(s, phi);
    }
    uint32_t next = 0;
    EACH_NODE (phi, r->f, b->phis)
        if (r->operands.at[next++])
            add_to_adjoint(s, operand(r->f, phi, slot), r->operands.at[next - 1], false);
}

/* Goes back to whichever predecessor control came from.  `b` is NULL for the function's end. */
static void go_back(sweeper *s, const block *b, stil_var *const *adjoints)
{
    replay *r = s->r;
    const uint32_t count = b ? b->num_preds : s->own->returns.count;
    int64_t *numbers = heap_zeroed(r->heap, count, sizeof *numbers + sizeof(stil_label *));
    if (!numbers)
        return;
    stil_label **edges = (stil_label **)(numbers + count);
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        numbers[i] = i;
        edges[i] = stil_new_label(r->b.raw, NULL);
    }
    const base_var came = {count > 1 ? loaded(s, s->own->records[b ? b->node.id : 0].came) : NULL};
    if (count == 2)
        stil_branch(r->b.raw, base_op_ne_i32(r->b, came, base_i32(r->b, 0)).raw, edges[1],
                    edges[0]);
    else if (count > 2)
        stil_goto_table(r->b.raw, came.raw, numbers + 1, edges + 1, count - 1, edges[0]);
    for (uint32_t i = 0; i < count; i++) {
        s->current = b ? block_at(r->f, preds_of(b)[i]) : s->own->returns.at[i];
        if (count > 1)
            go_on_at(r, edges[i]);
        if (b)
            undo_phis(s, b, i);
        for (uint32_t k = 0; !b && k < num_operands(&s->current->node); k++)
            if (adjoints[k])
                add_to_adjoint(s, operand(r->f, &s->current->node, k), adjoints[k],
                               s->own->is_root);
        stil_goto(r->b.raw, label_for(s, s->current));
    }
    heap_free(r->heap, numbers);
}

/* On a back edge, an adjoint is written before the code that is made first runs. */
static void note_operands_of_phis(const sweeper *s)
{
    const stil_func *f = s->r->f;
    EACH_BLOCK (b, f)
        EACH_NODE (phi, f, b->phis && loop_headed_by(f, b) ? b->phis : 0)
            for (uint32_t i = 0; i < num_operands(phi); i++)
                s->known[ref_of(operand(f, phi, i))] = WRITTEN;
}

void sweep_back(reverse *own, stil_var *const *adjoints)
{
    replay *r = &own->r;
    sweeper s = {own, r, heap_zeroed(r->heap, r->f->next_ref, 1),
                 .labels = heap_zeroed(r->heap, r->f->num_stmts, sizeof(stil_label *))};
    if (s.known && s.labels) {
        note_operands_of_phis(&s);
        pop_record(&s, &own->records[0]);
        go_back(&s, NULL, adjoints);
    }
    for (uint32_t i = own->blocks.count; i-- > 0 && s.labels && stil_ok(r->all->m);) {
        const block *b = s.current = own->blocks.at[i];
        const block_record *record = &own->records[b->node.id];
        if (b->node.op == STIL_EXIT_TRAP)
            continue;
        go_on_at(r, label_for(&s, b));
        pop_record(&s, record);
        for (uint32_t k = record->num_steps; k-- > 0;)
            take_step(&s, &own->steps.at[record->first_step + k]);
        go_back(&s, b, NULL);
    }
    heap_free(r->heap, s.known);
    heap_free(r->heap, s.labels);
}
