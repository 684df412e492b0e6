/* declarations.c - declares each C variable in the innermost scope that has all its uses.
 *
 * Each SEQ is a scope, except that a loop's body lies within its header's.  If a variable's first
 * assignment stands directly in that scope, it is also the declaration.  Otherwise the declaration
 * goes before the compound statement that holds that assignment.
 */
#include "il/analysis/forest.h"
#include "targets/c/variables.h"

typedef struct {
    stil_func *f;
    variables *v;
    forest scopes;
    ref_vec owners; /* by scope: the statement before which the scope around it can declare */
    uint32_t now;
} placer;

static void touch(placer *p, const node *var, uint32_t scope, ref declarer)
{
    variable *own = &p->v->all.at[p->v->of_var[ref_of(var)]];
    if (!own->first && declarer) {
        own->first = declarer;
        own->first_scope = own->scope = scope;
    }
    own->scope = forest_common(&p->scopes, own->scope, scope);
}

/* NOLINTNEXTLINE(misc-no-recursion): expressions are small */
static void read_var(placer *p, const node *var, uint32_t scope)
{
    if (!p->v->nesting[ref_of(var)].nests)
        touch(p, var, scope, 0);
    for (uint32_t i = 0; p->v->nesting[ref_of(var)].nests && i < num_operands(var); i++)
        read_var(p, operand(p->f, var, i), scope);
}

static void read_operands(placer *p, const node *user, uint32_t scope)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++)
        read_var(p, operand(p->f, user, i), scope);
}

static void enter(placer *p, ref owner)
{
    heap *h = heap_of(p->f);
    if (vec_push(h, &p->owners, owner) && forest_add(h, &p->scopes, p->now))
        p->now = p->scopes.count - 1;
}

static void visit_block(placer *p, const block *b)
{
    const stil_func *f = p->f;
    EACH_NODE (a, f, b->node.first) {
        if (p->v->nesting[ref_of(a)].nests)
            continue;
        read_operands(p, a, p->now);
        for (uint32_t i = 0; i < num_results(a); i++)
            touch(p, result(f, a, i), p->now, ref_of(a));
    }
    read_operands(p, &b->node, p->now);
    read_operands(p, branch_of(f, b), p->now);
    EACH_NODE (phi, f, phis_after(f, b)) {
        if (!is_in_place(f, p->v, phi, b)) {
            read_var(p, operand(f, phi, b->slot), p->now);
            touch(p, phi, p->now, ref_of(b));
        }
    }
}

/* The statement of the variable's own scope that holds its first assignment. */
static ref holder_of(const placer *p, const variable *own)
{
    uint32_t depth = p->scopes.at[own->scope].depth;
    return p->owners.at[forest_at_depth(&p->scopes, own->first_scope, depth + 1)];
}

bool place_declarations(stil_func *f, variables *v)
{
    placer p = {.f = f, .v = v};
    EACH_WALK (w, f, node_at(f, f->body)) {
        const node *stmt = w.at->kind == NODE_SEQ ? parent_of(f, w.at) : w.at;
        bool is_loop = stmt && stmt->kind == NODE_WHILE,
             is_header = is_loop && w.at->kind == NODE_SEQ && w.at->next;
        if (heap_exhausted(heap_of(f)))
            break;
        if (w.at->kind == NODE_BLOCK && p.scopes.at)
            visit_block(&p, (block *)w.at);
        else if (w.at->kind == NODE_SEQ && !w.leaving)
            enter(&p, is_loop && !is_header ? ref_of(w.at) : w.at->parent);
        else if (w.leaving && p.scopes.at && (w.at->kind == NODE_SEQ ? !is_header : is_loop))
            p.now = p.scopes.at[p.now].parent;
    }
    for (uint32_t i = v->all.count;
         i-- > 1 && p.scopes.at && p.owners.at && !heap_exhausted(heap_of(f));) {
        variable *own = &v->all.at[i];
        if (own->is_param || !own->first || own->scope == own->first_scope)
            continue;
        uint32_t *first = &v->hoisted[holder_of(&p, own)];
        own->first = 0;
        own->next = *first;
        *first = i;
    }
    vec_free(heap_of(f), &p.scopes);
    vec_free(heap_of(f), &p.owners);
    return !heap_exhausted(heap_of(f));
}

bool has_copies(const stil_func *f, const variables *v, const block *b)
{
    EACH_NODE (phi, f, phis_after(f, b))
        if (!is_in_place(f, v, phi, b))
            return true;
    return false;
}

bool has_statements(const stil_func *f, const variables *v, const block *b)
{
    EACH_NODE (a, f, b->node.first)
        if (!v->nesting[ref_of(a)].nests)
            return true;
    return false;
}
