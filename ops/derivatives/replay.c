/* replay.c - playing a lowered function to a goto builder. */
#include "ops/derivatives/replay.h"

#include "il/handle.h"
#include "il/literal.h"
#include "il/module/symbol.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "il/tree.h"

bool open_replay(replay *r, activity *all, const active_func *in, stil_func *to)
{
    heap *h = &all->m->heap;
    *r = (replay){all, in, in->f, {stil_build_gotos(to, STIL_DEFAULT_UNWRITTEN)}, h, .stretch = 1};
    r->values = heap_zeroed(h, r->f->next_ref, sizeof(holder));
    r->companions = heap_zeroed(h, r->f->next_ref, sizeof(holder));
    r->labels = heap_zeroed(h, r->f->num_stmts, sizeof(stil_label *));
    base_at(r->b, r->f->symbol.position);
    return r->b.raw && r->values && r->companions && r->labels;
}

void close_replay(replay *r)
{
    if (stil_ok(r->all->m))
        base_finish(r->b);
    heap_free(r->heap, r->values);
    heap_free(r->heap, r->companions);
    heap_free(r->heap, r->labels);
    vec_free(r->heap, &r->operands);
    vec_free(r->heap, &r->results);
}

const stil_type *take_signature(stil_module *m, type_vec *params, type_vec *results)
{
    const stil_type *type =
        stil_func_type(m, params->at, params->count, results->at, results->count);
    vec_free(&m->heap, params);
    vec_free(&m->heap, results);
    return type;
}

stil_func *new_helper(stil_module *m, const char *stem, const char *suffix, const stil_type *type)
{
    stil_func *f = stil_new_func(m, unused_symbol_name(m, stem, suffix), type);
    if (f)
        f->is_body = true;
    return f;
}

/* ---- Vars ---- */

static stil_local *local_in(const replay *r, holder *h, const char *name, const stil_type *type)
{
    return h->local ? h->local : (h->local = stil_declare_unwritten(r->b.raw, name, type));
}

static stil_var *read_holder(const replay *r, holder *h, const char *name, const stil_type *type)
{
    if (h->stretch != r->stretch)
        h->latest = stil_get(r->b.raw, local_in(r, h, name, type));
    h->stretch = r->stretch;
    return h->latest;
}

static void write_holder(const replay *r, holder *h, const char *name, stil_var *value)
{
    *h = (holder){local_in(r, h, name, stil_type_of(value)), value, r->stretch};
    stil_set(r->b.raw, h->local, value);
}

stil_var *value_for(replay *r, const node *var)
{
    const stil_type *type = type_of(r->f, var);
    return var->kind == NODE_LITERAL
               ? (stil_var *)literal(base_builder_func(r->b).raw, type, literal_bytes(type, var))
               : read_holder(r, &r->values[ref_of(var)], name_of(var), type);
}

void give_value(replay *r, const node *var, stil_var *value)
{
    write_holder(r, &r->values[ref_of(var)], name_of(var), value);
}

const stil_type *companion_type(const stil_type *type)
{
    return type == STIL_PTR ? STIL_I64 : type;
}

stil_var *companion_of(replay *r, const node *var)
{
    const stil_type *type = companion_type(type_of(r->f, var));
    return varies(r->in, var) ? read_holder(r, &r->companions[ref_of(var)], NULL, type)
                              : stil_default_value(base_builder_func(r->b).raw, type);
}

void set_companion(replay *r, const node *var, stil_var *value)
{
    write_holder(r, &r->companions[ref_of(var)], NULL, value);
}

/* ---- Shadows ---- */

void go_on_at(replay *r, stil_label *label)
{
    stil_place(r->b.raw, label);
    r->stretch++;
}

stil_label *if_nonzero(replay *r, const node *pointer, stil_var *number)
{
    if (varies(r->in, pointer) && !(r->in->vars[ref_of(pointer)] & FOREIGN))
        return NULL;
    stil_label *then = stil_new_label(r->b.raw, NULL), *end = stil_new_label(r->b.raw, NULL);
    stil_branch(r->b.raw, base_op_ne_i64(r->b, (base_var){number}, base_i64(r->b, 0)).raw, then,
                end);
    stil_place(r->b.raw, then);
    return end;
}

void end_if(replay *r, stil_label *end)
{
    if (end)
        go_on_at(r, end);
}

stil_var *shadow_of(replay *r, const node *pointer)
{
    const base_builder b = r->b;
    const base_var distance = {companion_of(r, pointer)}, zero = base_i64(b, 0);
    if (!varies(r->in, pointer))
        return zero.raw;
    const base_var shadow =
        base_op_add_i64(b, base_op_ptr_to_i64(b, (base_var){value_for(r, pointer)}), distance);
    return r->in->vars[ref_of(pointer)] & FOREIGN
               ? base_op_select(b, base_op_eq_i64(b, distance, zero), zero, shadow).raw
               : shadow.raw;
}

stil_var *distance_to(replay *r, stil_var *pointer, stil_var *shadow)
{
    const base_var from = base_op_ptr_to_i64(r->b, (base_var){pointer});
    return base_op_sub_i64(r->b, base_op_ptr_to_i64(r->b, (base_var){shadow}), from).raw;
}

stil_var *pointer_to_shadow(const replay *r, stil_var *shadow)
{
    return base_op_i64_to_ptr(r->b, (base_var){shadow}).raw;
}

bool makes_varying_memory(const replay *r, const node *a)
{
    return a->type == STIL_TYPE_PTR && (r->in->vars[ref_of(a)] & (VARIES | FOREIGN)) == VARIES &&
           (is_temporary_call(a) || role_of(r->f, a) == STIL_ROLE_STACK_SLOT);
}

bool touches_shadow(const replay *r, const node *a)
{
    const stil_role role = role_of(r->f, a);
    const bool moves_floats =
        role == STIL_ROLE_LOAD ? is_float_kind(a->type)
        : role == STIL_ROLE_STORE
            ? is_float_kind(operand(r->f, a, 1)->type)
            : a->kind == NODE_OP && (a->op == base_OP_copy_memory || a->op == base_OP_fill_memory);
    return moves_floats && varies(r->in, operand(r->f, a, 0));
}

stil_var *emit_access(stil_builder *b, stil_var *pointer, const stil_type *type, stil_var *value)
{
    char name[16];
    snprintf(name, sizeof name, "%s_%.4s", value ? "store" : "load", stil_type_name(type));
    const int opcode = find_stock_op(base_il(), span_of(name));
    return stil_result(stil_emit(b, opcode, NULL, (stil_var *[]){pointer, value}, value ? 2 : 1),
                       0);
}

stil_var *access_shadow(const replay *r, stil_var *shadow, const stil_type *type, stil_var *value)
{
    return emit_access(r->b.raw, pointer_to_shadow(r, shadow), type, value);
}

/* ---- Assignments ---- */

/* What those of a given derivative say holds for the first derivative alone. */
static void copy_annotations(const node *a, stil_assign *made)
{
    const annotations *list = notes_of(a).annotations;
    for (size_t i = 0; list && i < list->count; i++)
        if (strcmp(list->at[i].key, CONSTANT_KEY) != 0 && strcmp(list->at[i].key, GIVEN_KEY) != 0)
            stil_annotate(made, list->at[i].key, list->at[i].value);
}

/* A pointer keeps its distance through arithmetic and choices. */
static void pass_distance_on(replay *r, const node *a)
{
    const stil_role role = role_of(r->f, a);
    if (a->kind == NODE_COPY || role == STIL_ROLE_ADD_PTR) {
        set_companion(r, a, companion_of(r, operand(r->f, a, 0)));
    } else if (role == STIL_ROLE_SELECT) {
        const base_var first = {companion_of(r, operand(r->f, a, 1))};
        const base_var second = {companion_of(r, operand(r->f, a, 2))};
        set_companion(r, a, base_op_select(r->b, (base_var){r->operands.at[0]}, first, second).raw);
    }
}

void replay_assign(replay *r, const node *a)
{
    const stil_type *types[STIL_FIELDS_MAX];
    r->operands.count = r->results.count = 0;
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (!vec_push(r->heap, &r->operands, value_for(r, operand(r->f, a, i))))
            return;
    for (uint32_t i = 0; a->kind == NODE_OP && i < num_results(a); i++)
        types[i] = type_of(r->f, result(r->f, a, i));
    stil_rhs rhs = rhs_of(r->f, a);
    rhs.operands = r->operands.at;
    rhs.num_operands = r->operands.count;
    rhs.result_types = types;
    const bool is_alias = a->kind == NODE_COPY || annotation_of(a, GIVEN_KEY);
    stil_assign *made = is_alias ? NULL : stil_emit_rhs(r->b.raw, &rhs, NULL, 0);
    copy_annotations(a, made);
    for (uint32_t i = 0; i < num_results(a); i++) {
        stil_var *value = is_alias ? r->operands.at[a->kind != NODE_COPY] : stil_result(made, i);
        vec_push(r->heap, &r->results, value);
        give_value(r, result(r->f, a, i), value);
    }
    if (a->type == STIL_TYPE_PTR && varies(r->in, a))
        pass_distance_on(r, a);
}

/* ---- Control ---- */

static stil_label *label_for(const replay *r, const block *b)
{
    stil_label **own = &r->labels[b->node.id];
    return *own ? *own : (*own = stil_new_label(r->b.raw, NULL));
}

/* A direction that takes edges itself has no companions of floats yet. */
static bool has_companion(const replay *r, const node *phi)
{
    return varies(r->in, phi) && (phi->type == STIL_TYPE_PTR || !r->steps->take_edge);
}

static void take_jump(replay *r, const block *from)
{
    const block *to = block_at(r->f, from->jump);
    r->operands.count = 0;
    EACH_NODE (phi, r->f, to->phis) {
        vec_push(r->heap, &r->operands, value_for(r, operand(r->f, phi, from->slot)));
        if (has_companion(r, phi))
            vec_push(r->heap, &r->operands, companion_of(r, operand(r->f, phi, from->slot)));
    }
    uint32_t next = 0;
    EACH_NODE (phi, r->f, heap_exhausted(r->heap) ? 0 : to->phis) {
        give_value(r, phi, r->operands.at[next++]);
        if (has_companion(r, phi))
            set_companion(r, phi, r->operands.at[next++]);
    }
    if (r->steps->take_edge)
        r->steps->take_edge(r, from);
    stil_goto(r->b.raw, label_for(r, to));
}

static void take_switch(replay *r, const node *stmt)
{
    VEC(int64_t) values = {0};
    VEC(stil_label *) labels = {0};
    stil_label *otherwise = NULL;
    EACH_NODE (arm, r->f, stmt->first) {
        stil_label *own = label_for(r, first_block(r->f, arm));
        otherwise = arm->cases ? otherwise : own;
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++)
            if (vec_push(r->heap, &values, arm->cases->at[i]))
                vec_push(r->heap, &labels, own);
    }
    stil_goto_table(r->b.raw, value_for(r, cond_of(r->f, stmt)), values.at, labels.at, labels.count,
                    otherwise);
    vec_free(r->heap, &values);
    vec_free(r->heap, &labels);
}

static void take_branch(replay *r, const block *b, const node *stmt)
{
    const stil_func *f = r->f;
    stil_label *first = label_for(r, first_block(f, first_entered(f, stmt)));
    if (stmt->kind == NODE_SWITCH) {
        take_switch(r, stmt);
    } else if (stmt->kind == NODE_IF) {
        stil_branch(r->b.raw, value_for(r, cond_of(f, stmt)), first,
                    label_for(r, first_block(f, last_arm(f, stmt))));
    } else if (stmt->arity) {
        stil_label *way_out = stil_new_label(r->b.raw, NULL);
        stil_branch(r->b.raw, value_for(r, cond_of(f, stmt)), first, way_out);
        go_on_at(r, way_out);
        take_jump(r, b);
    } else {
        stil_goto(r->b.raw, first);
    }
}

void replay_blocks(replay *r, const replay_steps *steps)
{
    r->steps = steps;
    EACH_BLOCK (b, r->f) {
        if (!b->node.reachable || !stil_ok(r->all->m))
            continue;
        if (b->num_preds)
            go_on_at(r, label_for(r, b));
        if (steps->begin_block)
            steps->begin_block(r, b);
        for (const node *a = node_or_null(r->f, b->node.first); a && stil_ok(r->all->m);
             a = next_of(r->f, a)) {
            base_at(r->b, position_of(a));
            if (!steps->assign(r, a))
                replay_assign(r, a);
        }
        base_at(r->b, position_of(b));
        if (steps->end_block && b->node.op != STIL_EXIT_TRAP)
            steps->end_block(r, b);
        const node *branch = falls_through(b) ? branch_of(r->f, b) : NULL;
        if (branch)
            take_branch(r, b, branch);
        else if (b->jump)
            take_jump(r, b);
        else if (b->node.op == STIL_EXIT_TRAP)
            base_trap(r->b, b->trap);
        else
            steps->leave(r, b);
    }
}
