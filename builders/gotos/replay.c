/* replay.c - builds the tree that shape.c has planned, and moves each block's code into it. */
#include "builders/gotos/graph.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/notes.h"
#include "il/tree.h"

typedef struct {
    stil_stmt *loop, *scope;
} targets;

typedef struct {
    graph *g;
    stil_builder *b;
    targets *targets; /* by vertex */
    int negation;     /* an opcode, or -1 */
    VEC(int64_t) values;
    VEC(stil_var *) vars;
} player;

/* Does to a read or write of a local what the structured builder would have. */
static void play_access(stil_builder *b, node *a)
{
    stil_func *f = b->f;
    node *local = local_of(f, a);
    stil_at(b, position_of(a));
    /* The local of a binding stays until it is known which are captured (language/names.h). */
    const bool is_deferred = local->prev && local->is_lenient;
    if (is_deferred || !makes_ssa(b)) {
        if (!is_deferred && b->current->node.reachable && ssa_declare(b->work->ssa, local))
            ssa_note_access(b->work->ssa, local, a->kind == NODE_SET_LOCAL);
        place_assign(f, b->current, NULL, a);
        return;
    }
    if (a->kind == NODE_SET_LOCAL) {
        stil_set(b, (stil_local *)local, (stil_var *)operand(f, a, 0));
    } else {
        node *var = (node *)stil_get(b, (stil_local *)local);
        if (var && var != a)
            forward_var(a, var);
    }
    erase_assign(f, a);
}

static void play_code(stil_builder *b, block *code)
{
    if (!b->current->node.first && !name_of(b->current))
        set_notes(b->current, notes_of(code));
    for (node *a; (a = node_or_null(b->f, code->node.first));) {
        if (has_local(a))
            play_access(b, a);
        else
            place_assign(b->f, b->current, NULL, a);
    }
}

static void play_exit(player *p, uint32_t v)
{
    stil_builder *b = p->b;
    const block *code = code_of(p->g, v);
    p->vars.count = 0;
    for (uint32_t i = 0; i < num_operands(&code->node); i++)
        vec_push(p->g->heap, &p->vars, (stil_var *)operand(b->f, &code->node, i));
    bool at_the_end = !enclosing(b->f, &b->current->node);
    if (code->node.op == STIL_EXIT_TRAP) {
        stil_trap(b, code->trap);
    } else if (code->node.op == STIL_EXIT_DIE) {
        stil_die(b);
    } else if (code->node.op == STIL_EXIT_STABILIZE) {
        stil_stabilize(b, p->vars.at, p->vars.count);
    } else if (falls_through(code) && b->f->symbol.type->num_results > 0) {
        report(blame_func(b->f), "@%s can reach its end without returning a value",
               b->f->symbol.notes.name);
        stil_trap(b, STIL_TRAP_UNREACHABLE);
    } else if (p->vars.count > 0 || !at_the_end) {
        stil_return_values(b, p->vars.at, p->vars.count);
    }
}

static void play_case(player *p, event e)
{
    p->values.count = 0;
    for (uint32_t i = 0; i < e.count; i++)
        vec_push(p->g->heap, &p->values, edges_of(p->g, e.vertex)[e.first + i].value);
    if (e.count)
        stil_case(p->b, p->values.at, p->values.count);
    else
        stil_default(p->b);
}

static void leave_loop_if(const player *p, stil_var *cond)
{
    stil_builder *b = p->b;
    if (p->negation >= 0) {
        stil_do(b, stil_result(stil_emit(b, p->negation, NULL, &cond, 1), 0));
    } else {
        stil_if(b, cond);
        stil_break(b, stil_current_loop(b));
        stil_end(b);
    }
}

static void play(player *p, event e)
{
    stil_builder *b = p->b;
    stil_var *cond = (stil_var *)node_or_null(b->f, p->g->vertices.at[e.vertex].cond);
    targets *t = &p->targets[e.vertex];
    stil_at(b, position_of(code_of(p->g, e.from)));
    switch (e.kind) {
    case EVENT_NOTHING:
        break;
    case EVENT_CODE:
        play_code(b, code_of(p->g, e.vertex));
        break;
    case EVENT_EXIT:
        play_exit(p, e.vertex);
        break;
    case EVENT_IF:
        stil_if(b, cond);
        break;
    case EVENT_ELSE:
        stil_else(b);
        break;
    case EVENT_SWITCH:
        stil_switch(b, cond);
        break;
    case EVENT_CASE:
        play_case(p, e);
        break;
    case EVENT_LOOP:
        t->loop = stil_while(b);
        break;
    case EVENT_WHILE_TRUE:
        stil_do(b, cond);
        break;
    case EVENT_WHILE_FALSE:
        leave_loop_if(p, cond);
        break;
    case EVENT_SCOPE:
        t->scope = stil_scope(b);
        break;
    case EVENT_END:
        stil_end(b);
        break;
    case EVENT_BREAK_LOOP:
    case EVENT_BREAK_SCOPE:
        stil_break(b, e.kind == EVENT_BREAK_LOOP ? t->loop : t->scope);
        break;
    case EVENT_CONTINUE:
        stil_continue(b, t->loop);
        break;
    }
}

void replay(graph *g, const event_vec *events)
{
    player p = {.g = g,
                .b = g->builder,
                .targets = heap_zeroed(g->heap, g->vertices.count, sizeof(targets)),
                .negation =
                    op_in_role(g->builder->f->symbol.module, STIL_ROLE_NOT, STIL_TYPE_BOOL)};
    if (g->irreducible)
        ssa_allow_false_paths(p.b->work->ssa);
    for (uint32_t i = 0; p.targets && i < events->count && !heap_exhausted(g->heap); i++)
        play(&p, events->at[i]);
    heap_free(g->heap, p.targets);
    vec_free(g->heap, &p.values);
    vec_free(g->heap, &p.vars);
}
