/* selects.c - turns an IF whose arms only compute a little into that code, and selects. */
#include "passes/control/selects.h"

#include "il/edit/arithmetic.h"
#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/edit/splice.h"
#include "il/tree.h"
#include "passes/control/reshape.h"
#include "passes/stock.h"

enum { MOST_OPERATIONS = 3, MOST_PHIS = 2 };

static const node *phi_fed_by(const stil_func *f, const node *var, const block *from)
{
    EACH_NODE (phi, f, phis_after(f, from))
        if (operand(f, phi, from->slot) == var)
            return phi;
    return NULL;
}

bool names_next_state(const stil_func *f, const node *phi)
{
    enum { MOST_JOINS = 8 };
    if (phi->type != STIL_TYPE_I32 && phi->type != STIL_TYPE_I64)
        return false;
    for (int i = 0; phi && phi->uses == 1 && i < MOST_JOINS; i++) {
        const block *b = block_at(f, phi->parent);
        const node *next = next_of(f, &b->node);
        if (b->node.first)
            return false;
        if (next && next->kind == NODE_SWITCH)
            return cond_of(f, next) == phi;
        if (next && next->kind == NODE_SCOPE)
            return loop_headed_by(f, b);
        phi = phi_fed_by(f, phi, b);
    }
    return false;
}

static bool is_cheap(stil_role role)
{
    return role && role <= STIL_ROLE_ADD_PTR && (role < STIL_ROLE_MUL || role > STIL_ROLE_UREM) &&
           (role < STIL_ROLE_ADD_OVERFLOW || role > STIL_ROLE_MUL_OVERFLOW);
}

/* If it must be no longer, the new code may have no more steps than the longer way had. */
static bool is_small(const stil_func *f, const node *stmt, bool must_be_no_longer)
{
    unsigned operations = 0, phis = 0, busy_arms = 0;
    EACH_NODE (arm, f, stmt->first) {
        const block *b = first_block(f, arm);
        if (b->node.next || !falls_through(b) || !b->jump)
            return false;
        busy_arms += b->node.first != 0;
        EACH_NODE (a, f, b->node.first)
            if (++operations > MOST_OPERATIONS || !is_cheap(role_of(f, a)) ||
                (op_facts_of(f, a).traits & STIL_EFFECTS))
                return false;
    }
    /* A choice of floats takes a branch or several instructions, as the processor has it. */
    EACH_NODE (phi, f, block_at(f, stmt->next)->phis)
        if (++phis > MOST_PHIS || phi->retired ||
            (phi->type > STIL_TYPE_I64 && phi->type != STIL_TYPE_PTR) || names_next_state(f, phi))
            return false;
    return must_be_no_longer ? phis == 1 && busy_arms < 2 : phis > 0;
}

static void flatten(stil_func *f, node *stmt)
{
    block *pre = block_before(f, stmt), *join = block_at(f, stmt->next);
    const block *then = first_block(f, first_arm(f, stmt)),
                *other = first_block(f, last_arm(f, stmt));
    EACH_NODE (arm, f, stmt->first)
        for (const block *b = first_block(f, arm); b->node.first;)
            place_assign(f, pre, NULL, node_at(f, b->node.first));
    EACH_NODE (phi, f, join->phis) {
        node *value = select_value((spot){f, pre, NULL, phi}, cond_of(f, stmt),
                                   operand(f, phi, then->slot), operand(f, phi, other->slot));
        if (!value)
            return;
        replace_result(f, phi, 0, value);
        erase_assign(f, phi);
    }
    keep_arm(f, stmt, first_arm(f, stmt));
}

static bool flatten_all(stil_func *f, bool must_be_no_longer)
{
    ref_vec list = {0};
    bool changed = false;
    if (has_roles(f, STIL_TYPE_BOOL, ROLE_BIT(SELECT)))
        list_compounds(f, &list);
    for (uint32_t i = list.count; i-- > 0 && !heap_exhausted(heap_of(f));) {
        node *stmt = node_at(f, list.at[i]);
        if (stmt->kind != NODE_IF)
            continue;
        EACH_NODE (arm, f, changed ? stmt->first : 0)
            merge_blocks_in(f, arm);
        if (is_small(f, stmt, must_be_no_longer)) {
            flatten(f, stmt);
            changed = true;
        }
    }
    vec_free(heap_of(f), &list);
    if (changed && !heap_exhausted(heap_of(f)))
        merge_all_blocks(f);
    return changed;
}

static bool run(stil_func *f, void *user)
{
    (void)user;
    return flatten_all(f, false);
}

static bool run_where_it_pays(stil_func *f, void *user)
{
    (void)user;
    return flatten_all(f, true);
}

const stil_pass short_selects_pass = {.name = "selects",
                                      .invalidates = CHANGES_SHAPE,
                                      .run_func = run_where_it_pays,
                                      .concurrent = true};

const stil_pass selects_pass = {.name = "selects",
                                .summary = "turn small ifs into selects",
                                .invalidates = CHANGES_SHAPE,
                                .run_func = run,
                                .concurrent = true};
