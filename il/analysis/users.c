/* users.c - lists the uses of each var in one array: one walk counts them, and another fills it. */
#include "il/analysis/cache.h"
#include "il/handle.h"
#include "il/tree.h"

typedef struct {
    ref user;
    uint32_t index;
} use;

typedef struct {
    index_vec starts; /* by ref: where a var's uses begin, and so where those before them end */
    VEC(use) uses;
} user_lists;

/* Until there is room for the lists, this only counts.  While they fill, the start of the next var
 * is the end of each so far. */
static void add_uses(const stil_func *f, user_lists *lists, const node *user)
{
    for (uint32_t i = 0; user && i < num_operands(user); i++) {
        const node *var = operand(f, user, i);
        if (!var)
            continue;
        const uint32_t place = lists->starts.at[ref_of(var) + 1]++;
        if (lists->uses.at)
            lists->uses.at[place] = (use){ref_of(user), i};
    }
}

static void add_all_uses(const stil_func *f, user_lists *lists)
{
    EACH_BLOCK (b, f) {
        EACH_NODE (phi, f, b->phis)
            add_uses(f, lists, phi);
        EACH_NODE (a, f, b->node.first)
            add_uses(f, lists, a);
        add_uses(f, lists, &b->node);
        add_uses(f, lists, branch_of(f, b));
    }
}

static bool compute(stil_func *f, void *result)
{
    user_lists *lists = result;
    if (!vec_resize(heap_of(f), &lists->starts, f->next_ref + 1))
        return false;
    add_all_uses(f, lists);
    size_t total = 0;
    for (uint32_t r = 0; r < lists->starts.count; r++) {
        uint32_t count = lists->starts.at[r];
        lists->starts.at[r] = (uint32_t)total;
        total += count;
    }
    if (!vec_reserve(heap_of(f), &lists->uses, total + 1))
        return false;
    add_all_uses(f, lists);
    return true;
}

static void release(heap *h, void *result)
{
    user_lists *lists = result;
    vec_free(h, &lists->starts);
    vec_free(h, &lists->uses);
}

static const user_lists *lists_around(const stil_var *var)
{
    const analysis kind = {STIL_USERS, sizeof(user_lists), compute, release};
    return analysis_of(stil_func_of(var), &kind);
}

size_t stil_num_uses(const stil_var *var)
{
    const user_lists *lists = lists_around(var);
    if (!lists)
        return 0;
    const ref r = ref_of(var_node(var));
    return r + 1 < lists->starts.count ? lists->starts.at[r + 1] - lists->starts.at[r] : 0;
}

stil_use stil_use_at(const stil_var *var, size_t index)
{
    if (index >= stil_num_uses(var))
        return (stil_use){0};
    const user_lists *lists = lists_around(var);
    const use found = lists->uses.at[lists->starts.at[ref_of(var_node(var))] + index];
    return (stil_use){handle_of(node_at(func_of(var), found.user)), found.index};
}
