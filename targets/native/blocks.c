/* blocks.c - numbers the blocks that can be reached, and notes the arms and loops that they lie in.
 */
#include "passes/control/selects.h"
#include "targets/native/select.h"

enum { LAPS = 8 };       /* that a loop is guessed to make */
#define HEAVIEST 0x1p60F /* weights stop growing here, and stop shrinking at its inverse */
enum { MOST_FLATTENED_OPS = 4, MOST_FLATTENED_PHIS = 3 };

/* Whether both arms of the IF are run, and its phis become selections. */
static bool is_flattened(const selector *s, const node *stmt)
{
    const stil_func *f = s->f;
    if (stmt->kind != NODE_IF)
        return false;
    unsigned ops = 0, phis = 0;
    EACH_NODE (arm, f, stmt->first) {
        const block *b = first_block(f, arm);
        if (b->node.next || !falls_through(b) || b->phis || b->jump != stmt->next)
            return false;
        EACH_NODE (a, f, b->node.first)
            if (++ops > MOST_FLATTENED_OPS || a->kind != NODE_OP || a->is_lanewise ||
                !is_cheap_operation(s, a))
                return false;
    }
    const block *join = block_at(f, stmt->next);
    EACH_NODE (phi, f, join->phis)
        if (++phis > MOST_FLATTENED_PHIS || phi->type > STIL_TYPE_PTR ||
            class_of_type(phi->type) != GENERAL || names_next_state(f, phi))
            return false;
    return join->num_preds == 2;
}

/* What the next block lies in. */
typedef struct {
    uint32_t arm, loop;
    float weight;
} surroundings;

static void add_block(const selector *s, surroundings now, const block *source)
{
    machine_func *mf = s->mf;
    if (source)
        s->block_numbers.at[source->node.id] = mf->blocks.count;
    vec_push(mf->heap, &mf->blocks,
             (machine_block){source, .arm = now.arm, .loop = now.loop, .weight = now.weight});
}

/* Notes what to go back to. */
static void remember(selector *s, const surroundings *now)
{
    uint32_t words[3];
    memcpy(words, now, sizeof words);
    vec_extend(s->mf->heap, &s->open, words, COUNT_OF(words));
}

static void go_back(selector *s, surroundings *now)
{
    s->open.count -= 3;
    memcpy(now, s->open.at + s->open.count, sizeof *now);
}

static void open_arm(selector *s, surroundings *now, float share)
{
    machine_func *mf = s->mf;
    remember(s, now);
    vec_push(mf->heap, &mf->arms, (machine_arm){.parent = now->arm});
    now->arm = mf->arms.count - 1;
    now->weight *= now->weight > 1 / HEAVIEST ? share : 1;
}

static void close_arm(selector *s, surroundings *now)
{
    s->mf->arms.at[now->arm].end = s->mf->blocks.count;
    go_back(s, now);
}

static bool is_loop(const stil_func *f, const node *stmt)
{
    return stmt->kind == NODE_WHILE && loop_head(f, stmt)->num_preds > 1;
}

static void step_through_loop(selector *s, surroundings *now, bool leaving)
{
    machine_func *mf = s->mf;
    if (leaving) {
        mf->loops.at[now->loop].end = mf->blocks.count;
        go_back(s, now);
        return;
    }
    mf->loops.at[now->loop].has_inner_loop = true;
    remember(s, now);
    vec_push(mf->heap, &mf->loops, (machine_loop){.head = mf->blocks.count});
    now->loop = mf->loops.count - 1;
    now->weight *= now->weight < HEAVIEST ? LAPS : 1;
}

static const node *branch_after(const stil_func *f, const block *b)
{
    return falls_through(b) ? branch_of(f, b) : NULL;
}

/* A switch of C or WebAssembly is a nest of scopes, with a case after each.  One that does not fall
 * into the next counts as an arm, so that what only later cases use is not live in it. */
static bool ends_in_case(const stil_func *f, const node *seq)
{
    const node *inner = next_of(f, &first_block(f, seq)->node);
    return seq->parent && parent_of(f, seq)->kind == NODE_SCOPE && inner &&
           inner->kind == NODE_SCOPE && !falls_through(last_block(f, seq));
}

static void open_case(selector *s, surroundings *now)
{
    open_arm(s, now, 1);
    machine_arm *own = &vec_top(&s->mf->arms);
    own->entry = s->mf->blocks.count;
    own->around = own->parent;
}

static void list_blocks(selector *s)
{
    const stil_func *f = s->f;
    surroundings now = {.weight = 1};
    EACH_WALK (w, f, node_at(f, f->body)) {
        const node *n = w.at, *stmt = n->kind == NODE_SEQ ? parent_of(f, n) : NULL;
        if (heap_exhausted(s->mf->heap))
            return;
        if (n->kind == NODE_BLOCK && n->reachable) {
            add_block(s, now, (const block *)n);
            const node *test = n->next ? NULL : branch_after(f, (const block *)n);
            if (test && test->arity) {
                open_arm(s, &now, 1.0F / LAPS);
                add_block(s, now, NULL);
                if (!heap_exhausted(s->mf->heap))
                    close_arm(s, &now);
            }
        } else if (stmt && is_branch(stmt)) {
            if (w.leaving)
                close_arm(s, &now);
            else
                open_arm(s, &now, stmt->kind == NODE_IF ? 0.5F : 0.25F);
        } else if (stmt && w.leaving && ends_in_case(f, n)) {
            close_arm(s, &now);
        } else if (n->kind == NODE_SCOPE && w.leaving && n->prev == parent_of(f, n)->first &&
                   ends_in_case(f, parent_of(f, n))) {
            open_case(s, &now);
        } else if (is_loop(f, n)) {
            step_through_loop(s, &now, w.leaving);
        } else if (!w.leaving && is_flattened(s, n)) {
            w.leaving = true;
        }
    }
}

/* ---- Edges ---- */

static uint32_t number_of_block(const selector *s, ref b)
{
    return s->block_numbers.at[block_at(s->f, b)->node.id];
}

static void link_to(const selector *s, uint32_t from, unsigned index, uint32_t to)
{
    machine_block *blocks = s->mf->blocks.at;
    blocks[from].successors[index] = to;
    if (to > from) {
        blocks[from].other_pred = blocks[to].pred;
        blocks[to].pred = from;
    }
}

static void link_block(const selector *s, uint32_t number)
{
    const stil_func *f = s->f;
    const block *b = s->mf->blocks.at[number].source;
    const node *stmt = b ? branch_after(f, b) : NULL;
    if (!b) {
        link_to(s, number, 0, number_of_block(s, s->mf->blocks.at[number - 1].source->jump));
    } else if (!stmt) {
        link_to(s, number, 0, b->jump ? number_of_block(s, b->jump) : 0);
    } else if (stmt->kind == NODE_WHILE) {
        link_to(s, number, 0, number_of_block(s, last_arm(f, stmt)->first));
        link_to(s, number, 1, stmt->arity ? number + 1 : 0);
    } else if (!number_of_block(s, first_arm(f, stmt)->first)) { /* it is flattened */
        link_to(s, number, 0, number + 1);
    } else {
        EACH_NODE (arm, f, stmt->first)
            link_to(s, number, stmt->kind == NODE_IF ? !arm->next : arm->cases != NULL,
                    number_of_block(s, arm->first));
    }
}

/* The innermost arm around this one, or itself, that does not know where it resumes yet. */
static uint32_t first_unknown(machine_arm *arms, uint32_t arm)
{
    uint32_t found = arm;
    while (arms[found].resume)
        found = arms[found].parent;
    for (uint32_t next; arm != found; arm = next) {
        next = arms[arm].parent;
        arms[arm].parent = found;
    }
    return found;
}

/* Joins come in order, so the first that an arm leads to is where it resumes. */
static void find_resumptions(const machine_func *mf)
{
    for (uint32_t join = 2; join < num_blocks(mf); join++)
        for (uint32_t pred = mf->blocks.at[join].pred; pred; pred = mf->blocks.at[pred].other_pred)
            for (uint32_t arm = mf->blocks.at[pred].arm;
                 mf->arms.at[arm = first_unknown(mf->arms.at, arm)].end <= join;)
                mf->arms.at[arm].resume = join;
}

static void note_way_out(machine_loop *loop, uint32_t end, uint32_t to)
{
    if (to >= loop->end && end > loop->tail)
        loop->tail = end;
    if (to > loop->farthest)
        loop->farthest = to;
}

/* An inner loop that leaves the outer one can do so from anywhere, by going round first. */
static void find_tails(const machine_func *mf)
{
    for (const machine_loop *loop = &vec_top(&mf->loops); loop > mf->loops.at; loop--)
        note_way_out(&mf->loops.at[mf->blocks.at[mf->blocks.at[loop->head].pred].loop], loop->end,
                     loop->farthest);
}

static void note_if_cold(const machine_func *mf, uint32_t number)
{
    machine_block *b = &mf->blocks.at[number];
    const bool is_whole_arm =
        mf->arms.at[b->arm].end == number + 1 && b->pred && mf->blocks.at[b->pred].arm != b->arm &&
        !mf->blocks.at[b->pred].other_pred && mf->blocks.at[b->pred].successors[1];
    const bool traps = b->source && b->source->node.op == STIL_EXIT_TRAP;
    const bool leaves =
        b->loop && (!b->successors[0] || b->successors[0] >= mf->loops.at[b->loop].end);
    b->is_cold = is_whole_arm && (traps || leaves);
    if (b->is_cold && b->source)
        b->weight /= LAPS / 2.0F;
}

void plan_blocks(selector *s)
{
    machine_func *mf = s->mf;
    s->block_numbers.count = s->open.count = 0;
    if (!vec_resize(mf->heap, &s->block_numbers, s->f->num_stmts) ||
        !vec_reserve(mf->heap, &mf->blocks, s->f->num_stmts / 2 + 2) ||
        !vec_resize(mf->heap, &mf->blocks, 1) || !vec_resize(mf->heap, &mf->arms, 1) ||
        !vec_resize(mf->heap, &mf->loops, 1))
        return;
    list_blocks(s);
    mf->arms.at[0].end = mf->loops.at[0].end = mf->blocks.count;
    mf->loops.at[0].head = 0;
    if (!vec_push(mf->heap, &mf->blocks, (machine_block){0}) || heap_exhausted(mf->heap))
        return;
    for (uint32_t number = 1; number < num_blocks(mf); number++) {
        link_block(s, number);
        note_if_cold(mf, number);
        note_way_out(&mf->loops.at[mf->blocks.at[number].loop], number + 1,
                     mf->blocks.at[number].successors[0]);
    }
    find_tails(mf);
    find_resumptions(mf);
}
