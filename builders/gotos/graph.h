/* graph.h - the control-flow graph that a goto builder collects, and the steps from it to a tree.
 *
 *     labels.c       collects blocks and jumps, with locals kept
 *     loops.c        finds its loops, in the order that search.c gives
 *     irreducible.c  gives a single entry to each loop that has several
 *     shape.c        decides where each block goes, as a list of events
 *     replay.c       plays the events to the structured builder, which makes the phis
 *
 * Vertex 0 stands for none, and vertex 1 is the entry.
 */
#ifndef BUILDERS_GOTOS_GRAPH_H
#define BUILDERS_GOTOS_GRAPH_H

#include <stil/builder.h>

#include "builders/builder.h"
#include "il/analysis/forest.h"
#include "il/layout.h"

typedef enum {
    ENDS_UNPLACED, /* a label that has no block yet */
    ENDS_OPEN,     /* the block being built, or one that runs off the end of the function */
    ENDS_EXIT,
    ENDS_JUMP,   /* one edge */
    ENDS_BRANCH, /* the true edge, then the false one */
    ENDS_TABLE   /* an edge for each value, then the default */
} ending;

typedef struct {
    int64_t value;
    uint32_t to;
} edge;

typedef struct {
    ref code; /* a block that is in no statement */
    ref cond;
    uint32_t first_edge, num_edges;
    uint32_t placed; /* its turn in the source */
    ending ends;

    /* From find_loops. */
    uint32_t rank;   /* in reverse postorder, plus one; 0 if it cannot be reached */
    uint32_t header; /* of the innermost loop that holds it; for a header, of the next one out */
    bool is_header;
} vertex;

enum { ENTRY = 1 };

typedef struct graph {
    stil_builder *builder;
    heap *heap;
    VEC(vertex) vertices;
    VEC(edge) edges;
    index_vec order; /* the reachable vertices by rank */
    uint32_t num_placed;
    bool irreducible;
    block *limbo; /* takes the code that follows a jump and has no label */
} graph;

static inline edge *edges_of(const graph *g, uint32_t v)
{
    return g->edges.at + g->vertices.at[v].first_edge;
}

static inline block *code_of(const graph *g, uint32_t v)
{
    return block_at(g->builder->f, g->vertices.at[v].code);
}

/* A new vertex with an empty block, or 0. */
uint32_t add_vertex(graph *g);

/* Adds to the edges of a vertex, which must be the last to have got any. */
bool add_edge(graph *g, uint32_t from, uint32_t to, int64_t value);

/* Fills in `order`, and the ranks and headers. */
bool find_loops(graph *g);

/* ---- Events ---- */

typedef enum {
    EVENT_NOTHING,
    EVENT_CODE, /* the assignments of `vertex` */
    EVENT_EXIT,
    EVENT_IF,
    EVENT_ELSE,
    EVENT_SWITCH,
    EVENT_CASE, /* `count` edges from `first` on, or the default if that is 0 */
    EVENT_LOOP,
    EVENT_WHILE_TRUE, /* the loop goes on if the condition of `vertex` holds */
    EVENT_WHILE_FALSE,
    EVENT_SCOPE, /* one that ends just before `vertex` */
    EVENT_END,
    EVENT_BREAK_LOOP, /* the one that `vertex` heads */
    EVENT_BREAK_SCOPE,
    EVENT_CONTINUE
} event_kind;

typedef struct {
    event_kind kind;
    uint32_t vertex;
    uint32_t first, count;
    uint32_t from; /* the vertex whose position it has */
} event;

typedef VEC(event) event_vec;

bool find_shape(graph *g, event_vec *events);
void replay(graph *g, const event_vec *events);

#endif
