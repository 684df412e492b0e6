/* graph.c - checking the shape of the tree, and deriving the edges again. */
#include "il/edit/block.h"
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/tree.h"
#include "il/verify/verifier.h"

static bool verify_children(verifier *v, const node *parent)
{
    ref last = 0;
    for (ref r = parent->first; r; last = r, r = node_at(v->f, r)->next) {
        const node *n = verify_link(v, parent, last, r);
        if (!n || !verify_kind(parent, n,
                               is_stmt(n) && (n->kind == NODE_SEQ) != (parent->kind == NODE_SEQ)))
            return false;
    }
    return verify_end(v, parent, parent->first, last);
}

static bool verify_seq(const stil_func *f, const node *seq)
{
    bool after_block = false;
    EACH_NODE (n, f, seq->first) {
        if (n->kind != NODE_BLOCK && !after_block)
            return report(blame_inner(n), "a block must stand before a compound statement");
        after_block = n->kind == NODE_BLOCK;
    }
    return after_block || report(blame_inner(seq), "a SEQ must end with a block");
}

static bool verify_compound(const stil_func *f, const node *stmt)
{
    size_t arms = 0, wanted = stmt->kind == NODE_SCOPE ? 1 : 2;
    EACH_NODE (arm, f, stmt->first)
        arms++;
    if (stmt->kind != NODE_SWITCH && arms != wanted)
        return report(blame_inner(stmt), "the statement needs %zu arms, and has %zu", wanted, arms);
    if (stmt->kind != NODE_WHILE ? stmt->arity != is_branch(stmt) : stmt->arity > 1)
        return report(blame_inner(stmt), "the statement has the wrong number of conditions");
    return stmt->kind != NODE_SWITCH || check_arms(blame_inner(stmt), stmt);
}

static bool verify_exit(const verifier *v, const block *b)
{
    if (b->node.op > STIL_EXIT_TRAP)
        return report(blame_inner(b), "the block has an unknown exit");
    if (!has_target(b))
        return true;
    /* While the walk is inside a compound statement, its count is 1. */
    const node *target = is_node(v, b->target) ? node_at(v->f, b->target) : NULL;
    if (!target || !is_compound(target) || !v->found[b->target].count)
        return report(blame_inner(b), "the target of a break or continue must enclose it");
    return check_target(v->f, (stil_exit_kind)b->node.op, (const stil_stmt *)target);
}

static bool verify_tree(verifier *v, node *body)
{
    const stil_func *f = v->f;
    EACH_WALK (w, f, body) {
        const node *n = w.at;
        const block *b = (const block *)n;
        if (is_compound(n))
            v->found[ref_of(n)].count = !w.leaving;
        if (w.leaving)
            continue;
        prefetch_pages_on(n, AHEAD);
        if (!n->attached)
            return report(blame_inner(n), "a statement of the body is not marked as one");
        if (!(n->kind == NODE_BLOCK ? vec_push(heap_of(f), &v->blocks, ref_of(n))
                                    : verify_children(v, n)))
            return false;
        if (!(n->kind == NODE_BLOCK ? verify_exit(v, b)
              : n->kind == NODE_SEQ ? verify_seq(f, n)
                                    : verify_compound(f, n)))
            return false;
    }
    return true;
}

static bool expect_edge(verifier *v, const block *from, const block *to, uint32_t slot)
{
    if (slot >= to->num_preds || preds_of(to)[slot] != ref_of(from))
        return report(blame_inner(to), "the block lacks a predecessor that the tree gives it");
    v->found[ref_of(to)].count++;
    return true;
}

static bool verify_unreachable(const stil_func *f, const block *b)
{
    const node *loop = branch_of(f, b);
    if (b->jump)
        return report(blame_inner(b), "the block has a successor that the tree does not give it");
    if (b->phis || b->node.first || !falls_through(b) || b->node.next || (loop && loop->arity))
        return report(blame_inner(b), "code stands where control cannot reach it");
    return true;
}

static bool verify_succs(verifier *v, const block *b)
{
    const stil_func *f = v->f;
    const block *to = derive_jump(f, b);
    const node *branch = branch_of(f, b);
    if (b->jump != (to ? ref_of(to) : 0))
        return report(blame_inner(b),
                      "the block's successor is not the one that the tree gives it");
    if (to && !expect_edge(v, b, to, b->slot))
        return false;
    if (!falls_through(b))
        return (!b->node.next && !(branch && branch->arity)) ||
               report(blame_inner(b), "code stands after the block's exit");
    if (branch)
        EACH_NODE (arm, f, ref_of(first_entered(f, branch)))
            if (!expect_edge(v, b, first_block(f, arm), 0))
                return false;
    if (!to && !branch && f->symbol.type->num_results > 0)
        return report(blame_inner(b), "@%s can reach its end without returning a value",
                      f->symbol.notes.name);
    return true;
}

static bool verify_edges(verifier *v, const node *body)
{
    const stil_func *f = v->f;
    for (uint32_t i = 0; i < v->blocks.count; i++) {
        const block *b = (block *)listed_node(f, &v->blocks, i);
        /* In tree order, the edges that make a block reachable are counted before it. */
        bool reachable = v->found[ref_of(b)].count > 0 || ref_of(b) == body->first;
        if (b->node.reachable != reachable)
            return report(blame_inner(b), "the block is wrong about whether it can be reached");
        if (!(reachable ? verify_succs(v, b) : verify_unreachable(f, b)))
            return false;
    }
    for (uint32_t i = 0; i < v->blocks.count; i++) {
        const block *b = (block *)listed_node(f, &v->blocks, i);
        if (i + FETCHED_AHEAD < v->blocks.count)
            __builtin_prefetch(&v->found[v->blocks.at[i + FETCHED_AHEAD]]);
        if (b->num_preds != v->found[ref_of(b)].count)
            return report(blame_inner(b),
                          "the block has a predecessor that the tree does not give it");
        v->found[ref_of(b)].count = 0;
        if (b->node.reachable && !order_add(&v->dominators.order, f, b))
            return false;
    }
    return true;
}

bool verify_graph(verifier *v)
{
    stil_func *f = v->f;
    node *body = is_node(v, f->body) ? node_at(f, f->body) : NULL;
    if (!body || body->kind != NODE_SEQ || body->parent || body->next)
        return report(blame_func(f), "the body of @%s is not a SEQ of its own",
                      f->symbol.notes.name);
    v->places[f->body] = IN_BODY;
    return verify_tree(v, body) && verify_edges(v, body);
}
