/* reverse.c - the way out of a gradient, and the functions that hold its two ways. */
#include "ops/derivatives/reverse.h"

#include <stdlib.h>

#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"
#include "ops/derivatives/partials.h"
#include "ops/stock_ids.h"

/* ---- Saving values ---- */

static bool runs_once(const reverse *own, const block_record *record)
{
    return own->is_root && !record->loop;
}

/* `source` is the var whose value it is, or NULL. */
static uint32_t save(reverse *own, stil_var *var, const node *source)
{
    enum { FARTHEST = 16 };
    block_record *record = own->current;
    for (uint32_t i = own->saved.count; i > record->first_saved && i + FARTHEST > own->saved.count;
         i--)
        if (own->saved.at[i - 1].var == var)
            return i - 1;
    const replay *r = &own->r;
    const node *def = source ? def_of(r->f, source) : NULL;
    saved_value saved = {.var = var};
    if (stil_is_literal(var))
        saved.offset = -1;
    else if (source && runs_once(own, &own->records[def ? node_at(r->f, def->parent)->id : 0]))
        saved.local = r->values[ref_of(source)].local;
    else if (runs_once(own, record))
        saved.local = stil_declare(r->b.raw, NULL, var);
    else
        saved.offset = (record->bytes += TAPE_CELL) - TAPE_CELL;
    record->num_saved += vec_push(r->heap, &own->saved, saved);
    return own->saved.count - 1;
}

static void add_step(reverse *own, back_step step)
{
    own->current->num_steps += vec_push(own->r.heap, &own->steps, step);
}

static void begin_record(reverse *own, uint32_t id, uint32_t num_preds)
{
    own->current = &own->records[id];
    own->current->first_step = own->steps.count;
    own->current->first_saved = own->saved.count;
    if (num_preds > 1)
        own->current->came = save(own, stil_get(own->r.b.raw, own->came), NULL);
}

static void push_record(reverse *own)
{
    const block_record *record = own->current;
    const base_builder b = own->r.b;
    if (!record->bytes)
        return;
    stil_label *full = stil_new_label(b.raw, NULL), *roomy = stil_new_label(b.raw, NULL);
    stil_var *old = stil_get(b.raw, own->top);
    stil_branch(b.raw, emit_is_full(b, own->state, old, record->bytes), full, roomy);
    stil_place(b.raw, full);
    stil_set(b.raw, own->top, emit_growth(own->helpers, b, own->state, old, record->bytes));
    stil_place(b.raw, roomy);
    const base_var top = {stil_get(b.raw, own->top)};
    for (uint32_t i = 0; i < record->num_saved; i++) {
        const saved_value *saved = &own->saved.at[record->first_saved + i];
        if (!saved->local && saved->offset >= 0)
            emit_access(b.raw, base_op_add_ptr(b, top, base_i64(b, saved->offset)).raw,
                        stil_type_of(saved->var), saved->var);
    }
    stil_set(b.raw, own->top, base_op_add_ptr(b, top, base_i64(b, record->bytes)).raw);
}

/* ---- Assignments ---- */

stil_func *way_of(active_func *in, int way)
{
    const stil_func *f = in->f;
    const stil_types own = stil_type_results(f->symbol.type);
    heap *h = heap_of(f);
    if (in->versions[way])
        return in->versions[way];
    /* The way out passes the companions of pointers, and the way back those of floats. */
    type_vec params = {0}, results = {0};
    if (way == WAY_OUT) {
        vec_extend(h, &params, f->symbol.type->parts, stil_num_params(f));
        vec_extend(h, &results, own.items, own.count);
    }
    for (size_t i = 0; i < stil_num_params(f); i++)
        if (varies(in, param_at(f, i)) &&
            (f->symbol.type->parts[i] == STIL_PTR) == (way == WAY_OUT))
            vec_push(h, way == WAY_OUT ? &params : &results,
                     companion_type(f->symbol.type->parts[i]));
    for (size_t i = 0; i < own.count; i++)
        if ((in->results[i] & VARIES) && (own.items[i] == STIL_PTR) == (way == WAY_OUT))
            vec_push(h, way == WAY_OUT ? &results : &params, companion_type(own.items[i]));
    /* The state, and the top of the tape. */
    vec_extend(h, &params, ((const stil_type *[]){STIL_PTR, STIL_PTR}), way == WAY_OUT ? 2 : 1);
    vec_push(h, &results, STIL_PTR);
    stil_module *m = f->symbol.module;
    return in->versions[way] = new_helper(m, f->symbol.notes.name, way == WAY_OUT ? "out" : "back",
                                          take_signature(m, &params, &results));
}

static void call_way_out(reverse *own, const node *a, active_func *callee)
{
    replay *r = &own->r;
    r->operands.count = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        vec_push(r->heap, &r->operands, value_for(r, operand(r->f, a, i)));
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (operand(r->f, a, i)->type == STIL_TYPE_PTR && varies(callee, param_at(callee->f, i)))
            vec_push(r->heap, &r->operands, companion_of(r, operand(r->f, a, i)));
    vec_push(r->heap, &r->operands, own->state);
    vec_push(r->heap, &r->operands, stil_get(r->b.raw, own->top));
    const stil_assign *call =
        stil_call(r->b.raw, way_of(callee, WAY_OUT), r->operands.at, r->operands.count);
    uint32_t next = num_results(a);
    for (uint32_t i = 0; i < num_results(a); i++) {
        const node *var = result(r->f, a, i);
        give_value(r, var, stil_result(call, i));
        if (var->type == STIL_TYPE_PTR && (callee->results[i] & VARIES))
            set_companion(r, var, stil_result(call, next++));
    }
    stil_set(r->b.raw, own->top, stil_result(call, next));
    add_step(own, (back_step){BACK_CALL, .a = a});
}

static void note_terms(reverse *own, const node *a)
{
    replay *r = &own->r;
    if (!vec_push(r->heap, &r->operands, r->results.at[0]))
        return;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        stil_var *factor = varies(r->in, operand(r->f, a, i))
                               ? emit_partial(r->b.raw, r->f, a, i, r->operands.at)
                               : NULL;
        const node *source = NULL;
        for (uint32_t k = 0; k < num_operands(a); k++)
            source = factor == r->operands.at[k] ? operand(r->f, a, k) : source;
        if (factor)
            add_step(own, (back_step){BACK_TERM, a, i, {save(own, factor, source)}});
    }
}

static void note_access(reverse *own, const node *a)
{
    replay *r = &own->r;
    const stil_role role = role_of(r->f, a);
    back_step step = {role == STIL_ROLE_LOAD    ? BACK_LOAD
                      : role == STIL_ROLE_STORE ? BACK_STORE
                                                : BACK_COPY,
                      a, .saved = {save(own, shadow_of(r, operand(r->f, a, 0)), NULL)}};
    if (step.kind == BACK_COPY) {
        step.saved[1] = save(own,
                             a->op == STOCK_copy_memory ? shadow_of(r, operand(r->f, a, 1))
                                                        : stil_i64(r->b.raw, 0),
                             NULL);
        step.saved[2] = save(own, r->operands.at[2], operand(r->f, a, 2));
    }
    add_step(own, step);
}

/* A slot is one for each call, however often its operation runs. */
static void make_shadows_of_slots(reverse *own)
{
    replay *r = &own->r;
    EACH_BLOCK (b, r->f) {
        EACH_NODE (a, r->f, b->node.first) {
            if (a->kind != NODE_OP || !makes_varying_memory(r, a))
                continue;
            replay_assign(r, a);
            stil_var *shadow =
                own->is_root ? stil_result(stil_emit(r->b.raw, a->op, attrs_of(a), NULL, 0), 0)
                             : emit_allocation(own->helpers, r->b, own->state,
                                               stil_i64(r->b.raw, attrs_of(a)[0].integer));
            set_companion(r, a, distance_to(r, value_for(r, a), shadow));
        }
    }
}

static bool assign(replay *r, const node *a)
{
    reverse *own = (reverse *)r;
    active_func *callee = active_callee(r->all, a);
    if (a->kind == NODE_OP && makes_varying_memory(r, a))
        return true;
    if (callee || is_varying_float(r->in, a))
        add_step(own, (back_step){BACK_DONE, .a = a});
    if (callee) {
        call_way_out(own, a, callee);
        return true;
    }
    replay_assign(r, a);
    if (!stil_ok(r->all->m))
        return true;
    if (makes_varying_memory(r, a))
        set_companion(
            r, a,
            distance_to(r, r->results.at[0],
                        emit_allocation(own->helpers, r->b, own->state, r->operands.at[0])));
    else if (touches_shadow(r, a))
        note_access(own, a);
    else if (is_varying_float(r->in, a))
        note_terms(own, a);
    return true;
}

/* ---- Control ---- */

static void begin_block(replay *r, const block *b)
{
    reverse *own = (reverse *)r;
    vec_push(r->heap, &own->blocks, b);
    begin_record(own, b->node.id, b->num_preds);
}

static void end_block(replay *r, const block *b)
{
    (void)b;
    push_record((reverse *)r);
}

static void take_edge(replay *r, const block *from)
{
    stil_set(r->b.raw, ((reverse *)r)->came, stil_i32(r->b.raw, (int32_t)from->slot));
}

/* The results, and then the companions of those that are pointers. */
static void leave(replay *r, const block *b)
{
    reverse *own = (reverse *)r;
    uint32_t next = num_operands(&b->node);
    for (uint32_t i = 0; i < num_operands(&b->node); i++) {
        const node *var = operand(r->f, &b->node, i);
        stil_set(r->b.raw, own->results.at[i], value_for(r, var));
        if (var->type == STIL_TYPE_PTR && (r->in->results[i] & VARIES))
            stil_set(r->b.raw, own->results.at[next++], companion_of(r, var));
    }
    stil_set(r->b.raw, own->came, stil_i32(r->b.raw, (int32_t)own->returns.count));
    vec_push(r->heap, &own->returns, b);
    stil_goto(r->b.raw, own->end);
}

/* Returns whether the function needs a state even as the root. */
static bool find_loops(reverse *own)
{
    const replay *r = &own->r;
    bool needs_state = false;
    ref_vec loops = {0};
    EACH_WALK (w, r->f, node_at(r->f, r->f->body)) {
        if (w.at->kind == NODE_WHILE && w.leaving)
            loops.count--;
        else if (w.at->kind == NODE_WHILE && !vec_push(r->heap, &loops, ref_of(w.at)))
            break;
        needs_state |= loops.count;
        if (w.at->kind != NODE_BLOCK)
            continue;
        own->records[w.at->id].loop = loops.count ? node_at(r->f, vec_top(&loops)) : NULL;
        EACH_NODE (a, r->f, w.at->first)
            needs_state |= active_callee(r->all, a) || is_temporary_call(a);
    }
    vec_free(r->heap, &loops);
    return needs_state;
}

/* The parameters have their values.  It ends where the returns have joined. */
static void sweep_out(reverse *own, stil_var *state, stil_var *top, stil_types results)
{
    static const replay_steps steps = {assign, begin_block, end_block, take_edge, leave};
    replay *r = &own->r;
    if (!(own->records = heap_zeroed(r->heap, r->f->num_stmts, sizeof *own->records)))
        return;
    own->state = find_loops(own) && !state ? emit_new_state(r->b) : state;
    own->top = stil_declare(r->b.raw, "top", top);
    own->came = stil_declare_unwritten(r->b.raw, "came", STIL_I32);
    own->end = stil_new_label(r->b.raw, NULL);
    for (size_t i = 0; i < results.count; i++)
        if (!vec_push(r->heap, &own->results,
                      stil_declare_unwritten(r->b.raw, NULL, results.items[i])))
            return;
    make_shadows_of_slots(own);
    replay_blocks(r, &steps);
    go_on_at(r, own->end);
    begin_record(own, 0, own->returns.count);
    push_record(own);
}

static void free_reverse(reverse *own)
{
    heap *h = own->r.heap;
    close_replay(&own->r);
    heap_free(h, own->records);
    vec_free(h, &own->results);
    vec_free(h, &own->returns);
    vec_free(h, &own->blocks);
    vec_free(h, &own->saved);
    vec_free(h, &own->steps);
}

/* ---- Functions that are called ---- */

static void build_way_out(reverse *own, stil_func *to)
{
    replay *r = &own->r;
    size_t next = stil_num_params(r->f);
    for (size_t i = 0; i < stil_num_params(r->f); i++) {
        const node *param = param_at(r->f, i);
        give_value(r, param, stil_param(to, i));
        if (param->type == STIL_TYPE_PTR && varies(r->in, param))
            set_companion(r, param, stil_param(to, next++));
    }
    stil_types results = stil_type_results(to->symbol.type);
    results.count--;
    sweep_out(own, stil_param(to, next), stil_param(to, next + 1), results);
    r->operands.count = 0;
    for (uint32_t i = 0; i < own->results.count; i++)
        vec_push(r->heap, &r->operands, stil_get(r->b.raw, own->results.at[i]));
    vec_push(r->heap, &r->operands, stil_get(r->b.raw, own->top));
    stil_return_values(r->b.raw, r->operands.at, r->operands.count);
}

static void build_way_back(reverse *own, stil_func *to)
{
    replay *r = &own->r;
    const stil_types types = stil_type_results(r->f->symbol.type);
    var_vec adjoints = {0};
    size_t next = 0;
    for (size_t i = 0; i < types.count; i++)
        vec_push(r->heap, &adjoints,
                 types.items[i] != STIL_PTR && (r->in->results[i] & VARIES) ? stil_param(to, next++)
                                                                            : NULL);
    own->top = stil_declare(r->b.raw, "top", stil_param(to, next));
    sweep_back(own, adjoints.at);
    adjoints.count = 0;
    for (size_t i = 0; i < stil_num_params(r->f); i++)
        if (is_varying_float(r->in, param_at(r->f, i)))
            vec_push(r->heap, &adjoints, companion_of(r, param_at(r->f, i)));
    vec_push(r->heap, &adjoints, stil_get(r->b.raw, own->top));
    stil_return_values(r->b.raw, adjoints.at, adjoints.count);
    vec_free(r->heap, &adjoints);
}

static void build_ways(activity *all, active_func *in, runtime_helpers *helpers)
{
    reverse own = {.helpers = helpers};
    if (open_replay(&own.r, all, in, way_of(in, WAY_OUT)))
        build_way_out(&own, way_of(in, WAY_OUT));
    close_replay(&own.r);
    if (open_replay(&own.r, all, in, way_of(in, WAY_BACK)) && stil_ok(all->m))
        build_way_back(&own, way_of(in, WAY_BACK));
    free_reverse(&own);
}

/* ---- The root ---- */

static bool is_given_zeros(const node *param)
{
    const char *mark = annotation_of(param, VARIES_KEY);
    return mark && strcmp(mark, WITH_ZEROS) == 0;
}

/* After the root's own parameters, the sweep has the zeros that it is given, and then the places
 * of its stored results.  Both serve as shadows. */
static void take_root_params(replay *r, stil_func *sweep)
{
    size_t next_zeros = stil_num_params(r->f), next_place = next_zeros;
    for (size_t i = 0; i < stil_num_params(r->f); i++)
        next_place += is_given_zeros(param_at(r->f, i));
    for (size_t i = 0; i < stil_num_params(r->f); i++) {
        const node *param = param_at(r->f, i);
        const char *size = annotation_of(param, STORED_SIZE_KEY);
        stil_var *shadow = is_given_zeros(param) ? stil_param(sweep, next_zeros++) : NULL;
        give_value(r, param, stil_param(sweep, i));
        if (!shadow && size && annotation_of(param, VARIES_KEY)) {
            shadow = stil_param(sweep, next_place++);
            base_op_fill_memory(r->b, (base_var){shadow}, base_i32(r->b, 0),
                                base_i64(r->b, strtoll(size, NULL, 10)));
        }
        if (shadow && param->type == STIL_TYPE_PTR)
            set_companion(r, param, distance_to(r, stil_param(sweep, i), shadow));
    }
}

static void build_root(reverse *own, stil_func *sweep)
{
    replay *r = &own->r;
    const stil_types results = stil_type_results(r->f->symbol.type);
    take_root_params(r, sweep);
    sweep_out(own, NULL, stil_default_value(sweep, STIL_PTR), results);
    if (!stil_ok(r->all->m))
        return;
    stil_var *one = results.items[0] == STIL_F32 ? stil_f32(r->b.raw, 1) : stil_f64(r->b.raw, 1);
    sweep_back(own, &one);
    if (own->state)
        emit_release(own->helpers, r->b, own->state);
    r->operands.count = 0;
    vec_push(r->heap, &r->operands, stil_get(r->b.raw, own->results.at[0]));
    for (size_t i = 0; i < stil_num_params(r->f); i++) {
        const node *param = param_at(r->f, i);
        if (annotation_of(param, VARIES_KEY) && !is_given_zeros(param) &&
            param->type != STIL_TYPE_PTR)
            vec_push(r->heap, &r->operands, companion_of(r, param));
    }
    stil_return_values(r->b.raw, r->operands.at, r->operands.count);
}

void build_gradient(activity *all, stil_func *root, stil_func *sweep)
{
    runtime_helpers helpers = {.m = all->m};
    reverse own = {.is_root = true, .helpers = &helpers};
    if (open_replay(&own.r, all, all->by_id[root->symbol.id], sweep))
        build_root(&own, sweep);
    free_reverse(&own);
    for (active_func *in; (in = next_to_build(all));)
        build_ways(all, in, &helpers);
}
