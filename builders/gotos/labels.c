/* labels.c - the calls of the goto builder. */
#include "builders/gotos/graph.h"
#include "builders/structured.h"
#include "il/checks.h"
#include "il/edit/block.h"
#include "il/edit/erase.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/notes.h"

uint32_t add_vertex(graph *g)
{
    block *b = new_block(g->builder->f);
    if (!b || !vec_push(g->heap, &g->vertices, (vertex){.code = ref_of(b)}))
        return 0;
    b->slot = g->vertices.count - 1;
    return b->slot;
}

bool add_edge(graph *g, uint32_t from, uint32_t to, int64_t value)
{
    if (!vec_push(g->heap, &g->edges, (edge){value, to}))
        return false;
    vertex *v = &g->vertices.at[from];
    if (v->num_edges++ == 0)
        v->first_edge = g->edges.count - 1;
    return true;
}

static void begin_block(graph *g, uint32_t v)
{
    g->vertices.at[v].ends = ENDS_OPEN;
    g->vertices.at[v].placed = ++g->num_placed;
    g->builder->current = code_of(g, v);
}

stil_label *stil_new_label(stil_builder *b, const char *name)
{
    uint32_t v = is_ready(b, BUILDER_GOTOS) ? add_vertex(b->graph) : 0;
    if (!v)
        return NULL;
    copy_name(code_of(b->graph, v), name);
    return (stil_label *)code_of(b->graph, v);
}

/* The vertex of a label, or 0. */
static uint32_t check_label(stil_builder *b, const stil_label *label)
{
    const block *code = (block *)check_node(b->f, label, STIL_NODE_BLOCK, "the label");
    if (code && (code->slot >= b->graph->vertices.count || code_of(b->graph, code->slot) != code)) {
        report(blame_func(b->f), "expected a label, found a block");
        return 0;
    }
    return code ? code->slot : 0;
}

static void end_block(stil_builder *b, ending ends, const node *cond)
{
    vertex *v = &b->graph->vertices.at[b->current->slot];
    v->ends = ends;
    v->cond = cond ? ref_of(cond) : 0;
    set_position(b->current, b->position);
    b->current = b->graph->limbo;
}

static void end_goto_block(stil_builder *b)
{
    end_block(b, ENDS_EXIT, NULL);
}

/* Adds an edge from the current block.  A label that has none yet borrows the jump's position. */
static bool jump_to(stil_builder *b, const stil_label *label, int64_t value)
{
    uint32_t to = check_label(b, label);
    if (to && !b->graph->vertices.at[to].ends && !is_known(position_of(label)))
        set_position(code_of(b->graph, to), b->position);
    return to && add_edge(b->graph, b->current->slot, to, value);
}

/* Ends the current block with its edges, or after an error with a trap. */
static void end_with_edges(stil_builder *b, bool sound, ending ends, const node *cond)
{
    if (!sound) {
        b->graph->vertices.at[b->current->slot].num_edges = 0;
        set_trap_exit(b->f, b->current, STIL_TRAP_UNREACHABLE);
    }
    end_block(b, sound ? ends : ENDS_EXIT, sound ? cond : NULL);
}

void stil_goto(stil_builder *b, stil_label *label)
{
    if (is_ready(b, BUILDER_GOTOS))
        end_with_edges(b, jump_to(b, label, 0), ENDS_JUMP, NULL);
}

static const node *check_cond(stil_builder *b, node_kind kind, const stil_var *cond)
{
    const node *var = check_var(b->f, cond, "the condition");
    return var && type_cond(blame_func(b->f), kind, var) ? var : NULL;
}

void stil_branch(stil_builder *b, stil_var *cond, stil_label *then, stil_label *otherwise)
{
    if (!is_ready(b, BUILDER_GOTOS))
        return;
    const node *var = check_cond(b, NODE_IF, cond);
    end_with_edges(b, var && jump_to(b, then, 0) && jump_to(b, otherwise, 0), ENDS_BRANCH, var);
}

void stil_goto_table(stil_builder *b, stil_var *value, const int64_t *values,
                     stil_label *const *labels, size_t count, stil_label *otherwise)
{
    if (!is_ready(b, BUILDER_GOTOS))
        return;
    const node *var = check_cond(b, NODE_SWITCH, value);
    if (var && count && (!values || !labels))
        var = report(blame_func(b->f), "the list of cases is missing (NULL)");
    VEC(int64_t) fitted = {0};
    bool sound = var && vec_extend(heap_of(b->f), &fitted, values, count);
    for (size_t i = 0; sound && i < count; i++)
        sound = fit_case_value(b->f, var, &fitted.at[i]) && jump_to(b, labels[i], fitted.at[i]);
    sound = sound && check_distinct(blame_func(b->f), fitted.at, count) && jump_to(b, otherwise, 0);
    vec_free(heap_of(b->f), &fitted);
    end_with_edges(b, sound, ENDS_TABLE, var);
}

static const char *label_name(const block *code)
{
    return name_of(code) ? name_of(code) : "";
}

void stil_place(stil_builder *b, stil_label *label)
{
    uint32_t v = is_ready(b, BUILDER_GOTOS) ? check_label(b, label) : 0;
    if (!v)
        return;
    if (b->graph->vertices.at[v].ends != ENDS_UNPLACED) {
        report(blame_func(b->f), "the label '%s' is placed twice",
               label_name(code_of(b->graph, v)));
        return;
    }
    stil_goto(b, label);
    begin_block(b->graph, v);
}

/* Reports the labels that are jumped to and never placed, and closes them with a trap. */
static void close_unplaced(graph *g)
{
    for (uint32_t i = 0; i < g->edges.count; i++) {
        uint32_t v = g->edges.at[i].to;
        if (g->vertices.at[v].ends == ENDS_UNPLACED) {
            report(blame_inner(code_of(g, v)),
                   "a jump goes to the label '%s', which is never placed",
                   label_name(code_of(g, v)));
            set_trap_exit(g->builder->f, code_of(g, v), STIL_TRAP_UNREACHABLE);
            g->vertices.at[v].ends = ENDS_EXIT;
        }
    }
}

static void finish_gotos(stil_builder *b)
{
    graph *g = b->graph;
    if (b->current != g->limbo)
        set_position(b->current, b->position);
    close_unplaced(g);
    event_vec events = {0};
    if (find_loops(g) && find_shape(g, &events) && begin_structured(b))
        replay(g, &events);
    for (uint32_t v = 0; v < g->vertices.count; v++)
        erase_stmt(b->f, &code_of(g, v)->node);
    vec_free(g->heap, &events);
    vec_free(g->heap, &g->vertices);
    vec_free(g->heap, &g->edges);
    vec_free(g->heap, &g->order);
    heap_free(g->heap, g);
}

stil_builder *stil_build_gotos(stil_func *func, unsigned flags)
{
    static const builder_methods methods = {end_goto_block, finish_gotos};
    stil_builder *b = start_builder(func, BUILDER_GOTOS, flags);
    if (b)
        b->methods = &methods;
    graph *g = b ? heap_zeroed(heap_of(func), 1, sizeof *g) : NULL;
    if (!g)
        return NULL;
    g->builder = b;
    g->heap = heap_of(func);
    add_vertex(g);
    if (add_vertex(g) != ENTRY)
        return NULL;
    b->graph = g;
    g->limbo = code_of(g, 0);
    begin_block(g, ENTRY);
    return b;
}
