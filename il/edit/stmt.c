/* stmt.c - the constructors of statements.
 *
 * A SEQ that is not part of anything yet keeps its length in `bits`.  Joining SEQs reuses the
 * longest, so that a program built by nesting them in either direction is not quadratic.
 */
#include "il/edit/stmt.h"

#include <inttypes.h>
#include <string.h>

#include "il/checks.h"
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/notes.h"
#include "il/tree.h"

/* ---- From the top down, for builders ---- */

static void *adopt(const stil_func *f, node *parent, node *n)
{
    if (n && parent) {
        append_child(f, parent, n);
        n->attached = parent->attached;
    }
    return n;
}

block *add_block(stil_func *f, node *seq)
{
    return adopt(f, seq, (node *)new_block(f));
}

node *add_arm(stil_func *f, node *compound)
{
    node *seq = new_stmt(f, NODE_SEQ);
    if (seq && compound)
        seq->attached = compound->attached;
    return seq && add_block(f, seq) ? adopt(f, compound, seq) : NULL;
}

node *add_compound(stil_func *f, node *seq, node_kind kind)
{
    node *stmt = new_stmt(f, kind);
    block *join = stmt ? new_block(f) : NULL;
    if (!join)
        return NULL;
    stmt->attached = seq->attached;
    int arms = kind == NODE_SWITCH ? 0 : kind == NODE_SCOPE ? 1 : 2;
    for (int i = 0; i < arms; i++)
        if (!add_arm(f, stmt))
            return NULL;
    adopt(f, seq, stmt);
    adopt(f, seq, &join->node);
    if (is_known(f->origin))
        set_position(stmt, f->origin);
    return stmt;
}

void set_cond(const stil_func *f, node *stmt, node *cond)
{
    stmt->arity = 1;
    set_operand(f, stmt, 0, cond);
}

bool fit_case_value(stil_func *f, const node *var, int64_t *value)
{
    if (var->type != STIL_TYPE_I32)
        return true;
    if (*value < INT32_MIN || *value > UINT32_MAX)
        return report(blame_func(f), "the case %" PRId64 " does not fit in i32", *value);
    *value = (int32_t)(uint32_t)*value;
    return true;
}

bool set_case_values(stil_func *f, node *arm, stil_ints values)
{
    if (!values.count || !values.items)
        return report(blame_func(f), "a case needs at least one value");
    case_values *cases = func_alloc(f, sizeof *cases + values.count * sizeof *values.items);
    if (!cases)
        return false;
    cases->count = values.count;
    memcpy(cases->at, values.items, values.count * sizeof *values.items);
    arm->cases = cases;
    const node *var = cond_of(f, parent_of(f, arm));
    for (size_t i = 0; var && i < values.count; i++)
        if (!fit_case_value(f, var, &cases->at[i]))
            return false;
    return true;
}

bool has_default_arm(const stil_func *f, const node *stmt)
{
    EACH_NODE (arm, f, stmt->first)
        if (!arm->cases)
            return true;
    return false;
}

bool is_within(const stil_func *f, const node *n, const node *outer)
{
    while (n && n != outer)
        n = parent_of(f, n);
    return n;
}

/* ---- From the bottom up ---- */

/* The node that stands for a part: the statement itself, or the SEQ that carries it. */
static node *check_part(stil_func *f, const stil_stmt *part, const char *what)
{
    node *n = check_node(f, part, STIL_NODE_STMT, what);
    if (n && is_branch(n) && is_carrier(parent_of(f, n)))
        return parent_of(f, n);
    if (n && (n->parent || n->attached))
        return report(blame_inner(n), "%s is part of another statement already", what);
    return n;
}

/* Puts a block before a loop or scope that has none. */
static bool pad_before(stil_func *f, node *seq, node *n)
{
    const node *prev = prev_of(f, n);
    if (n->kind == NODE_BLOCK || (prev && prev->kind == NODE_BLOCK))
        return true;
    block *b = new_block(f);
    if (b)
        list_insert(f, &seq->first, ref_of(seq), n, &b->node);
    return b;
}

node *take_part(stil_func *f, const stil_stmt *part, const char *what)
{
    if (!part)
        return add_arm(f, NULL);
    node *n = check_part(f, part, what);
    node *seq = !n || n->kind == NODE_SEQ ? n : new_stmt(f, NODE_SEQ);
    if (!seq)
        return NULL;
    if (seq != n)
        append_child(f, seq, n);
    seq->op = 0;
    seq->cases = NULL;
    if ((!seq->first || list_last(f, seq->first)->kind != NODE_BLOCK) && !add_block(f, seq))
        return NULL;
    return pad_before(f, seq, node_at(f, seq->first)) ? seq : NULL;
}

stil_stmt *stil_mk_block(stil_block *handle)
{
    return (stil_stmt *)check_edit(handle, STIL_NODE_BLOCK, "the block");
}

/* Moves a part's statements into `seq`, before `anchor` or else at the end. */
static bool move_part(stil_func *f, node *seq, node *anchor, node *part)
{
    node *first = part;
    if (part->kind == NODE_SEQ) {
        first = node_or_null(f, part->first);
        seq->bits += part->bits;
        for (node *n; (n = node_or_null(f, part->first));) {
            list_remove(f, &part->first, n);
            list_insert(f, &seq->first, ref_of(seq), anchor, n);
        }
        part->erased = true;
    } else {
        seq->bits++;
        list_insert(f, &seq->first, ref_of(seq), anchor, part);
    }
    return !first || !prev_of(f, first) || pad_before(f, seq, first);
}

stil_stmt *stil_mk_seq(stil_func *func, stil_stmt *const *stmts, size_t count)
{
    const char *what = "a statement of a SEQ";
    if (!check_editable(func))
        return NULL;
    if (count && !stmts)
        return report(blame_func(func), "the list of statements is missing (NULL)");
    node *seq = NULL;
    size_t reused = count;
    for (size_t i = 0; i < count; i++) {
        node *part = stmts[i] ? check_part(func, stmts[i], what) : NULL;
        if (stmts[i] && !part)
            return NULL;
        if (part && part->kind == NODE_SEQ && (!seq || part->bits > seq->bits)) {
            seq = part;
            reused = i;
        }
    }
    if (!seq && !(seq = new_stmt(func, NODE_SEQ)))
        return NULL;
    seq->op = 0;

    node *old_first = node_or_null(func, seq->first);
    for (size_t i = 0; i < count; i++) {
        if (i == reused || !stmts[i])
            continue;
        /* The second check finds a part that is listed twice. */
        node *part = check_part(func, stmts[i], what);
        if (part == seq)
            return report(blame_inner(seq), "%s is part of another statement already", what);
        if (!part || !move_part(func, seq, i < reused ? old_first : NULL, part))
            return NULL;
    }
    if (old_first && prev_of(func, old_first) && !pad_before(func, seq, old_first))
        return NULL;
    return (stil_stmt *)seq;
}

static node *add_part(stil_func *f, node *stmt, const stil_stmt *part, const char *what)
{
    node *seq = take_part(f, part, what);
    if (seq && is_within(f, stmt, seq))
        return report(blame_func(f), "%s contains the statement that it is to be part of", what);
    return adopt(f, stmt, seq);
}

static node *start_compound(stil_func *f, node_kind kind, const stil_var *cond)
{
    node *var = cond ? check_var(f, cond, "the condition") : NULL;
    if (cond && (!var || !type_cond(blame_func(f), kind, var)))
        return NULL;
    node *stmt = new_stmt(f, kind);
    if (stmt && var)
        set_cond(f, stmt, var);
    return stmt;
}

static node *start_branch(node_kind kind, const stil_block *pre, const stil_var *cond)
{
    stil_func *f = stil_func_of(pre ? (const stil_node *)pre : cond);
    if (!check_editable(f) || !check_var(f, cond, "the condition"))
        return NULL;
    node *b = pre ? check_part(f, (const stil_stmt *)pre, "the pre block") : (node *)new_block(f);
    node *carrier = b ? new_stmt(f, NODE_SEQ) : NULL;
    node *stmt = carrier ? start_compound(f, kind, cond) : NULL;
    if (!stmt)
        return NULL;
    carrier->op = 1;
    carrier->bits = 2;
    append_child(f, carrier, b);
    append_child(f, carrier, stmt);
    return stmt;
}

stil_stmt *stil_mk_if(stil_block *pre, stil_var *cond, stil_stmt *then, stil_stmt *otherwise)
{
    node *stmt = start_branch(NODE_IF, pre, cond);
    bool made = stmt && add_part(func_of(stmt), stmt, then, "the then arm") &&
                add_part(func_of(stmt), stmt, otherwise, "the else arm");
    return made ? (stil_stmt *)stmt : NULL;
}

stil_stmt *stil_mk_switch(stil_block *pre, stil_var *value, const stil_switch_case *cases,
                          size_t count, stil_stmt *otherwise)
{
    node *stmt = start_branch(NODE_SWITCH, pre, value);
    if (!stmt)
        return NULL;
    stil_func *f = func_of(stmt);
    if (count && !cases)
        return report(blame_func(f), "the list of cases is missing (NULL)");
    for (size_t i = 0; i < count; i++) {
        node *arm = add_part(f, stmt, cases[i].body, "the body of a case");
        if (!arm || !set_case_values(f, arm, cases[i].values))
            return NULL;
    }
    bool made = add_part(f, stmt, otherwise, "the default arm") && check_arms(blame_func(f), stmt);
    return made ? (stil_stmt *)stmt : NULL;
}

stil_stmt *stil_mk_while(stil_func *func, stil_stmt *header, stil_var *cond, stil_stmt *body)
{
    node *stmt = check_editable(func) ? start_compound(func, NODE_WHILE, cond) : NULL;
    bool made = stmt && add_part(func, stmt, header, "the header") &&
                add_part(func, stmt, body, "the body");
    return made ? (stil_stmt *)stmt : NULL;
}

stil_stmt *stil_mk_scope(stil_func *func, stil_stmt *body)
{
    node *stmt = check_editable(func) ? start_compound(func, NODE_SCOPE, NULL) : NULL;
    return stmt && add_part(func, stmt, body, "the body") ? (stil_stmt *)stmt : NULL;
}
