/* questions.c - the public face of the analyses of ranges and of memory.
 *
 * Those follow operands, so they take only a function that verifies.
 */
#include "il/analysis/memory/accesses.h"
#include "il/analysis/numbers/ranges.h"
#include "il/checks.h"
#include "il/types/roles.h"
#include "il/verify/verify.h"

/* The node of an assignment or a block that stands in the body of a sound function, or NULL. */
static const node *placed_node(const stil_node *handle)
{
    const stil_node_kind kind = stil_node_kind_of(handle);
    const node *n = kind == STIL_NODE_ASSIGN || kind == STIL_NODE_BLOCK ? inner_node(handle) : NULL;
    if (!n || n->erased || !func_of(n)->body || !check_idle(func_of(n)) || !is_func_ok(func_of(n)))
        return NULL;
    verify_if_edited(func_of(n), NULL);
    return is_func_ok(func_of(n)) ? n : NULL;
}

/* ---- Ranges ---- */

static node *number_in(const stil_var *handle)
{
    node *var = stil_node_kind_of(handle) == STIL_NODE_VAR ? var_node(handle) : NULL;
    return var && !var->erased && var->type <= STIL_TYPE_I64 ? var : NULL;
}

static const knowledge *knowledge_at(const stil_node *where, const node *var)
{
    const node *n = var ? placed_node(where) : NULL;
    knowledge *k = n && func_of(n) == func_of(var) ? ranges_of(func_of(n)) : NULL;
    return k && look_at(k, n) ? k : NULL;
}

stil_interval stil_range_of(const stil_var *handle, const stil_node *where)
{
    const node *var = number_in(handle);
    const knowledge *k = knowledge_at(where, var);
    return k ? range_now(k, var) : full_range(var ? var->type : STIL_TYPE_I64);
}

bool stil_is_known(const stil_var *x, stil_role test, const stil_var *y, const stil_node *where)
{
    node *first = number_in(x), *second = number_in(y);
    const knowledge *k = knowledge_at(where, first);
    return k && second && func_of(second) == k->f && first->type == second->type &&
           is_comparison(test) && proves(k, test, first, second);
}

/* ---- Memory ---- */

static const memory_map *memory_around(const stil_assign *assign)
{
    const node *a = stil_node_kind_of(assign) == STIL_NODE_ASSIGN ? placed_node(assign) : NULL;
    const memory_map *m = a ? memory_of(func_of(a)) : NULL;
    return m && a->parent && ref_of(a) < m->first_access.count ? m : NULL;
}

stil_overlap stil_overlap_of(const stil_assign *a, const stil_assign *b)
{
    const memory_map *m = memory_around(a);
    if (!m || m != memory_around(b))
        return STIL_MAY_OVERLAP;
    stil_overlap found = STIL_APART;
    unsigned pairs = 0;
    EACH_ACCESS_OF (x, m, assign_node(a)) {
        EACH_ACCESS_OF (y, m, assign_node(b)) {
            const stil_overlap own = overlap_of(m->f, x, y, true);
            found = own == STIL_APART ? found : own;
            pairs++;
        }
    }
    return pairs > 1 && found == STIL_SAME_BYTES ? STIL_MAY_OVERLAP : found;
}

/* Both dominate the read, so the later in tree order is the nearer. */
static bool is_nearer(sighting a, sighting b)
{
    if (a.write)
        return b.write ? a.write > b.write : a.write->block >= b.join;
    return a.join > (b.write ? b.write->block : b.join);
}

stil_node *stil_write_seen_by(const stil_assign *read)
{
    const memory_map *m = memory_around(read);
    if (!m)
        return NULL;
    sighting nearest = {NULL, 0};
    EACH_ACCESS_OF (x, m, assign_node(read)) {
        const sighting own = x->reads ? write_seen_by(m, x) : nearest;
        nearest = is_nearer(own, nearest) ? own : nearest;
    }
    return nearest.write ? (stil_node *)assign_handle(node_at(m->f, nearest.write->assign))
                         : (stil_node *)numbered_block(m->nest->d, nearest.join);
}
