/* flow.c - a data-flow solver.  It always takes the earliest block that is due, in tree order or
 * its reverse, so a loop settles before what follows it is looked at. */
#include <string.h>

#include <stil/analysis.h>

#include "il/analysis/dominators.h"
#include "il/module/diagnostic.h"

typedef struct {
    const stil_flow *flow;
    const dominators *d;
    stil_property *facts;
    bool *due;     /* by turn */
    uint32_t turn; /* no earlier one is due */
} solver;

/* A block's place in the order of the flow, from its number, and the other way round. */
static uint32_t turn_of(const solver *s, uint32_t number)
{
    return s->flow->backward ? num_blocks(s->d) - 1 - number : number;
}

/* The fact on the side of the block where the flow enters it, or where it leaves. */
static char *fact_of(const solver *s, const stil_block *b, bool leaving)
{
    char *cell = stil_property_at(s->facts, b);
    return cell && leaving != s->flow->backward ? cell + s->flow->size : cell;
}

static void send(solver *s, stil_block *pred, stil_block *succ, const void *fact)
{
    stil_block *to = s->flow->backward ? pred : succ;
    char *into = is_ordered(&s->d->order, (block *)to) ? fact_of(s, to, false) : NULL;
    if (into && s->flow->join(pred, succ, fact, into, s->flow->user)) {
        uint32_t turn = turn_of(s, number_of(&s->d->order, (block *)to));
        s->due[turn] = true;
        s->turn = turn < s->turn ? turn : s->turn;
    }
}

static bool visit(solver *s, stil_block *b)
{
    const char *from = fact_of(s, b, false);
    char *to = fact_of(s, b, true);
    if (!from || !to)
        return false;
    s->flow->transfer(b, from, to, s->flow->user);
    if (s->flow->backward)
        for (size_t i = 0; i < stil_num_preds(b); i++)
            send(s, stil_pred(b, i), b, to);
    else
        for (stil_block *succ = stil_first_succ(b); succ; succ = stil_next_succ(b, succ))
            send(s, b, succ, to);
    return true;
}

static bool solve(solver *s)
{
    const stil_flow *flow = s->flow;
    for (uint32_t n = 0; n < num_blocks(s->d); n++) {
        const stil_block *b = (stil_block *)numbered_block(s->d, n);
        char *fact = fact_of(s, b, false);
        if (fact && flow->boundary && (flow->backward ? !stil_first_succ(b) : n == 0))
            memcpy(fact, flow->boundary, flow->size);
        s->due[n] = true;
    }
    while (s->turn < num_blocks(s->d)) {
        uint32_t turn = s->turn++;
        bool due = s->due[turn];
        s->due[turn] = false;
        if (due && !visit(s, (stil_block *)numbered_block(s->d, turn_of(s, turn))))
            return false;
    }
    return true;
}

stil_property *stil_solve(stil_func *func, const stil_flow *flow)
{
    solver s = {.flow = flow, .d = dominators_of(func)};
    if (!s.d)
        return NULL;
    if (!flow || !flow->transfer || !flow->join || flow->size > MAX_VALUE_SIZE)
        return report(blame_func(func),
                      "a flow needs a transfer, a join, and facts of at most 16 MiB");
    if (!LEAVES_RESERVED(flow))
        return report(blame_func(func), RESERVED_IS_SET(stil_flow));
    s.facts = stil_new_property(func, STIL_NODE_BLOCK, 2 * flow->size);
    s.due = heap_zeroed(heap_of(func), num_blocks(s.d), sizeof *s.due);
    bool solved = s.facts && s.due && solve(&s);
    heap_free(heap_of(func), s.due);
    if (!solved)
        stil_property_release(s.facts);
    return solved ? s.facts : NULL;
}
