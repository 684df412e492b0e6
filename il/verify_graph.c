/* verify_graph.c - checking the shape of the tree, and deriving the edges again. */
#include "il/verify.h"

static bool may_hold(const node *parent, const node *child, bool phis)
{
    if (parent->kind == NODE_BLOCK)
        return is_assign(child) && (child->kind == NODE_PHI) == phis;
    if (parent->kind == NODE_SEQ)
        return child->kind == NODE_BLOCK || is_compound(child);
    return child->kind == NODE_SEQ;
}

/* Checks the links of a list, and gives its nodes their places. */
static bool verify_list(verifier *v, const node *parent, ref head, bool phis)
{
    ref last = 0;
    for (ref r = head; r; last = r, r = node_at(v->f, r)->next) {
        if (!is_node(v, r) || v->found.at[r].place != OUTSIDE)
            return report(blame_inner(parent),
                          "a list holds a node twice, or something that is no node");
        const node *n = node_at(v->f, r);
        v->found.at[r].place = v->next_place++;
        if (!may_hold(parent, n, phis) || n->erased)
            return report(blame_inner(parent),
                          "a list holds an erased node, or one of the wrong kind");
        if (n->parent != ref_of(parent))
            return report(blame_inner(parent), "a node's parent is not the one that holds it");
        if (last && n->prev != last)
            return report(blame_inner(parent), "a list does not read the same backwards");
    }
    if (head && node_at(v->f, head)->prev != last)
        return report(blame_inner(parent), "a list does not read the same backwards");
    return true;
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
    if (!target || !is_compound(target) || !v->found.at[b->target].count)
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
            v->found.at[ref_of(n)].count = !w.leaving;
        if (w.leaving)
            continue;
        if (!n->attached)
            return report(blame_inner(n), "a statement of the body is not marked as one");
        if ((n->kind == NODE_BLOCK && !verify_list(v, n, b->phis, true)) ||
            !verify_list(v, n, n->first, false))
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
    v->found.at[ref_of(to)].count++;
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
    EACH_BLOCK (b, f) {
        /* In tree order, the edges that make a block reachable are counted before it. */
        bool reachable = v->found.at[ref_of(b)].count > 0 || ref_of(b) == body->first;
        if (b->node.reachable != reachable)
            return report(blame_inner(b), "the block is wrong about whether it can be reached");
        if (!(reachable ? verify_succs(v, b) : verify_unreachable(f, b)))
            return false;
    }
    EACH_BLOCK (b, f)
        if (b->num_preds != v->found.at[ref_of(b)].count)
            return report(blame_inner(b),
                          "the block has a predecessor that the tree does not give it");
    return true;
}

bool verify_graph(verifier *v)
{
    stil_func *f = v->f;
    node *body = is_node(v, f->body) ? node_at(f, f->body) : NULL;
    if (!body || body->kind != NODE_SEQ || body->parent || body->next)
        return report(blame_func(f), "the body of @%s is not a SEQ of its own",
                      f->symbol.notes.name);
    v->found.at[f->body].place = v->next_place++;
    return verify_tree(v, body) && verify_edges(v, body);
}
