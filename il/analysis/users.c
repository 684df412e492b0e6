/* users.c - lists the uses of each var in one array: one walk counts them, and another fills it. */
#include "il/analysis/users.h"

#include "il/analysis/cache.h"
#include "il/handle.h"
#include "il/tree.h"

/* While the lists fill, the start of the next var is the end of each so far. */
static void add_uses(const stil_func *f, user_lists *lists, const node *user)
{
    for (uint32_t i = 0, count = num_operands(user); i < count; i++) {
        const node *var = operand(f, user, i);
        if (var)
            lists->uses.at[lists->starts.at[ref_of(var) + 1]++] = (use){ref_of(user), i};
    }
}

static void count_uses(const stil_func *f, user_lists *lists, const node *user)
{
    for (uint32_t i = 0, count = num_operands(user); i < count; i++) {
        const node *var = operand(f, user, i);
        if (var)
            lists->starts.at[ref_of(var) + 1]++;
    }
}

static inline void each_user(const stil_func *f, user_lists *lists,
                             void (*visit)(const stil_func *, user_lists *, const node *))
{
    EACH_BLOCK (b, f) {
        EACH_NODE (phi, f, b->phis)
            visit(f, lists, phi);
        EACH_NODE (a, f, b->node.first)
            visit(f, lists, a);
        visit(f, lists, &b->node);
        if (branch_of(f, b))
            visit(f, lists, branch_of(f, b));
    }
}

static bool compute(stil_func *f, void *result)
{
    user_lists *lists = result;
    if (!vec_resize(heap_of(f), &lists->starts, f->next_ref + 1))
        return false;
    each_user(f, lists, count_uses);
    size_t total = 0;
    for (uint32_t r = 0; r < lists->starts.count; r++) {
        uint32_t count = lists->starts.at[r];
        lists->starts.at[r] = (uint32_t)total;
        total += count;
    }
    if (!vec_reserve(heap_of(f), &lists->uses, total + 1))
        return false;
    each_user(f, lists, add_uses);
    return true;
}

static void release(heap *h, void *result)
{
    user_lists *lists = result;
    vec_free(h, &lists->starts);
    vec_free(h, &lists->uses);
}

const user_lists *users_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_USERS, sizeof(user_lists), compute, release});
}

block *block_of_use(const stil_func *f, use u)
{
    node *user = node_at(f, u.user);
    if (user->erased || u.index >= num_operands(user))
        return NULL;
    if (user->kind == NODE_PHI)
        return block_at(f, preds_of(block_at(f, user->parent))[u.index]);
    if (user->kind == NODE_WHILE)
        return last_block(f, first_arm(f, user));
    return (block *)(is_branch(user)   ? prev_of(f, user)
                     : is_assign(user) ? parent_of(f, user)
                                       : user);
}

static use_range uses_of_handle(const stil_var *var)
{
    const user_lists *lists = users_of(stil_func_of(var));
    return lists ? uses_of(lists, var_node(var)) : (use_range){0};
}

size_t stil_num_uses(const stil_var *var)
{
    use_range uses = uses_of_handle(var);
    return uses.at ? (size_t)(uses.end - uses.at) : 0;
}

stil_use stil_use_at(const stil_var *var, size_t index)
{
    use_range uses = uses_of_handle(var);
    if (!uses.at || index >= (size_t)(uses.end - uses.at))
        return (stil_use){0};
    return (stil_use){handle_of(node_at(func_of(var), uses.at[index].user)), uses.at[index].index};
}
