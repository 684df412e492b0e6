/* verify.c - checking operands, dominance, types and use counts; and the verifier's entry. */
#include "il/verify/verify.h"

#include "il/checks.h"
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/module/bodies.h"
#include "il/rhs.h"
#include "il/support/message.h"
#include "il/tree.h"
#include "il/types/attr.h"
#include "il/verify/verifier.h"

/* For messages: a var by its name, or failing that by its type. */
typedef struct {
    char text[120];
} var_label;

static var_label label_of(const stil_func *f, const node *var)
{
    var_label label;
    if (name_of(var))
        write_message(label.text, sizeof label.text, "%%%s", name_of(var));
    else
        write_message(label.text, sizeof label.text, "a var of type %s", type_of(f, var)->name);
    return label;
}

static bool is_sound_var(const verifier *v, ref r)
{
    const node *n = is_node(v, r) ? node_at(v->f, r) : NULL;
    const stil_module *m = v->f->symbol.module;
    return n && is_var(n) && n->type < m->num_types && type_by_id(m, n->type);
}

/* Counts the node's uses off, and leaves the vars in `v->vars`.  Empty operands are NULL there. */
static bool gather_operands(verifier *v, const node *user)
{
    uint32_t count = num_operands(user);
    if (!vec_reserve(heap_of(v->f), &v->vars, (size_t)count + num_results(user)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ref r = operands_of(user)[i];
        if (r && !is_sound_var(v, r))
            return report(blame_inner(user), "operand %u is not a var", i + 1);
        node *var = operand(v->f, user, i);
        v->vars.at[i] = (stil_var *)var;
        if (var)
            v->found[ref_of(var)].count--;
    }
    return true;
}

static bool reaches(dominator_range reach, uint32_t rank)
{
    return rank - reach.rank < reach.size;
}

static dominator_range range_of(const verifier *v, const block *b)
{
    return v->dominators.ranges.at[number_of(&v->dominators.order, b)];
}

/* Brings an operand up to date if it is a var.  Builders leave many that have been replaced. */
static bool refresh(const verifier *v, ref *slot)
{
    return is_sound_var(v, *slot) && ref_of(var_in(v->f, slot)) < v->end;
}

/* The whole check of a use that is in order, in the block of this rank. */
static inline bool is_good_use(const verifier *v, ref *slot, uint32_t type, uint32_t rank)
{
    if (*slot >= v->end || (!v->found[*slot].type && !refresh(v, slot)))
        return false;
    return v->found[*slot].type == type && reaches(v->found[*slot].reach, rank);
}

static bool verify_use(const verifier *v, const node *user, const node *var, uint32_t rank)
{
    const stil_func *f = v->f;
    if (!var)
        return report(blame_inner(user), user->kind == NODE_PHI
                                             ? "the phi has no operand for one of its predecessors"
                                             : "an operand is missing");
    if (var->erased)
        return report(blame_inner(user), "%s is used, but has been erased", label_of(f, var).text);
    if (reaches(v->found[ref_of(var)].reach, rank))
        return true;
    const node *def = def_of(f, var);
    return report(blame_inner(user),
                  def && is_node(v, def->parent) && v->places[def->parent] == IN_BODY
                      ? "%s is used where its definition does not dominate"
                      : "%s is used, but the function's body does not define it",
                  label_of(f, var).text);
}

static bool verify_uses(verifier *v, const node *user, uint32_t rank)
{
    if (!gather_operands(v, user))
        return false;
    for (uint32_t i = 0; i < num_operands(user); i++)
        if (!verify_use(v, user, (const node *)v->vars.at[i], rank))
            return false;
    return true;
}

/* ---- Phis ---- */

static bool verify_phi(verifier *v, const node *phi, const block *b)
{
    const stil_func *f = v->f;
    if (num_operands(phi) != b->num_preds || b->num_preds == 0)
        return report(blame_inner(phi), "the phi has %u operands, and its block %u predecessors",
                      num_operands(phi), b->num_preds);
    if (!is_sound_var(v, ref_of(phi)))
        return report(blame_inner(phi), "the phi has no type");
    if (!gather_operands(v, phi))
        return false;
    for (uint32_t i = 0; i < b->num_preds; i++) {
        const node *var = (const node *)v->vars.at[i];
        if (!verify_use(v, phi, var, range_of(v, block_at(f, preds_of(b)[i])).rank))
            return false;
        if (var->type != phi->type)
            return report(blame_inner(phi), "an operand of the phi: expected %s, found %s",
                          type_of(f, phi)->name, type_of(f, var)->name);
    }
    return true;
}

static bool rank_preds(verifier *v, const block *b)
{
    if (!vec_reserve(heap_of(v->f), &v->ranks, b->num_preds))
        return false;
    v->ranks.count = b->num_preds;
    for (uint32_t i = 0; i < b->num_preds; i++)
        v->ranks.at[i] = range_of(v, block_at(v->f, preds_of(b)[i])).rank;
    return true;
}

/* The predecessors of its block have been ranked. */
static inline bool accept_plain_phi(const verifier *v, const node *phi)
{
    const uint32_t count = v->ranks.count;
    ref *operands = operands_of(phi);
    if (num_operands(phi) != count || !count || phi->type - 1 >= STIL_TYPE_PTR)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!is_good_use(v, &operands[i], phi->type, v->ranks.at[i]))
            return false;
    for (uint32_t i = 0; i < count; i++)
        v->found[operands[i]].count--;
    return true;
}

/* Once every definition has been passed, since those on back edges come later. */
static void verify_waiting_phis(verifier *v)
{
    ref ranked = 0;
    for (uint32_t i = 0; i < v->waiting.count; i++) {
        const node *phi = listed_node(v->f, &v->waiting, i);
        const block *b = block_at(v->f, phi->parent);
        if (phi->parent != ranked && !rank_preds(v, b))
            return;
        ranked = phi->parent;
        if (!accept_plain_phi(v, phi))
            verify_phi(v, phi, b);
    }
}

/* ---- Assignments and exits ---- */

static inline bool accept_plain_op(const verifier *v, const node *a, uint32_t rank)
{
    if (a->kind != NODE_OP || a->op >= v->num_ops)
        return false;
    const op_facts op = v->ops[a->op];
    if (!op.arity || a->arity != op.arity || a->type != op.result)
        return false;
    ref *x = operands_of(a), *y = x + op.arity - 1;
    if (!is_good_use(v, x, op.first, rank) || !is_good_use(v, y, op.last, rank))
        return false;
    v->found[*x].count--;
    v->found[*y].count -= op.arity - 1;
    return true;
}

static bool verify_assign(verifier *v, const node *a, dominator_range here)
{
    const stil_func *f = v->f;
    bool ok = verify_uses(v, a, here.rank);
    for (uint32_t i = 0; i < num_results(a); i++) {
        node *var = result(f, a, i);
        if (!is_sound_var(v, ref_of(var)) || def_of(f, var) != a)
            return report(blame_inner(a), "result %u is not a var that the assignment defines",
                          i + 1);
        v->found[ref_of(var)].reach = here;
        if (ok)
            v->vars.at[num_operands(a) + i] = (stil_var *)var;
    }
    if (!ok)
        return false;
    stil_rhs rhs = rhs_of(f, a);
    rhs.operands = v->vars.at;
    rhs.num_operands = num_operands(a);
    rhs_results typed;
    return type_rhs(blame_inner(a), &rhs, v->vars.at + num_operands(a), num_results(a), &typed);
}

static void verify_way_out(verifier *v, const block *b, uint32_t rank)
{
    stil_exit_kind exit = (stil_exit_kind)b->node.op;
    if (exit >= STIL_EXIT_RETURN && exit <= STIL_EXIT_DIE) {
        if (verify_uses(v, &b->node, rank))
            type_exit(blame_inner(&b->node), exit, v->vars.at, num_operands(&b->node));
        return;
    }
    const node *branch = branch_of(v->f, b);
    if (branch && branch->arity && verify_uses(v, branch, rank))
        type_cond(blame_inner(branch), branch->kind, cond_of(v->f, branch));
}

/* Returns whether the block's lists are whole.  It goes on past a faulty assignment, so that one
 * run finds many faults. */
static bool verify_block(verifier *v, const block *b, dominator_range here)
{
    const node *parent = &b->node, *n = NULL;
    prefetch_pages_on(b, AHEAD);
    if (b->phis && !rank_preds(v, b))
        return false;
    ref last = 0;
    for (ref r = b->phis; r; last = r, r = n->next) {
        if (!(n = verify_link(v, parent, last, r)) || !verify_kind(parent, n, n->kind == NODE_PHI))
            return false;
        v->found[r].reach = here;
        if (!accept_plain_phi(v, n) && !vec_push(heap_of(v->f), &v->waiting, r))
            return false;
    }
    if (!verify_end(v, parent, b->phis, last))
        return false;
    last = 0;
    for (ref r = parent->first; r; last = r, r = n->next) {
        if (!(n = verify_link(v, parent, last, r)) ||
            !verify_kind(parent, n, is_assign(n) && n->kind != NODE_PHI))
            return false;
        if (!accept_plain_op(v, n, here.rank))
            verify_assign(v, n, here);
        v->found[r].reach = here;
    }
    verify_way_out(v, b, here.rank);
    return verify_end(v, parent, parent->first, last);
}

/* ---- Functions ---- */

/* Notes what each slot holds, in the order of memory. */
static void survey_slots(const verifier *v)
{
    /* Kinds follow each other in no order that a branch could predict. */
    const uint32_t vars = (2U << NODE_UNDEFINED) - (1U << NODE_COPY);
    const uint32_t anywhere = 1U << NODE_PARAM | 1U << NODE_LITERAL;
    finding *found = v->found;
    uint16_t *places = v->places;
    for (ref base = 0, end = v->end; base < end; base += PAGE_SLOTS) {
        const node *slots = node_at(v->f, base);
        const uint32_t count = end - base < PAGE_SLOTS ? end - base : PAGE_SLOTS;
        /* Cleared a page at a time, they are still in the cache when they are filled in. */
        memset(places + base, 0, count * sizeof *places);
        memset(found + base, 0, count * sizeof *found);
        prefetch_pages_on(slots, AHEAD);
        /* The first slot is the page's header. */
        for (uint32_t i = 1; i < count; i++) {
            const node *n = &slots[i];
            finding *own = &found[base + i];
            const uint32_t if_var = -(vars >> n->kind % 32 & 1);
            places[base + i] = OUTSIDE;
            own->reach.size = -(anywhere >> n->kind % 32 & 1);
            if (n->kind == NODE_BLOCK) {
                i++;
            } else if (!n->retired) {
                own->count = n->uses & if_var;
                own->type = n->erased ? 0 : n->type & if_var;
            }
        }
    }
}

static void verify_use_counts(verifier *v)
{
    const stil_func *f = v->f;
    uint32_t unmet = 0;
    for (ref r = 0; r < v->end; r++)
        unmet |= v->found[r].count;
    if (!unmet)
        return;
    for (ref r = 0; r < v->end; r++)
        if (v->places[r] == OUTSIDE && node_at(f, r)->arity && !gather_operands(v, node_at(f, r)))
            return;
    for (ref r = 0; r < v->end && is_func_ok(f); r++) {
        const node *var = node_at(f, r);
        if (v->found[r].count && is_var(var))
            report(blame_inner(var), "%s has a use count of %u, and %u uses", label_of(f, var).text,
                   var->uses, var->uses - v->found[r].count);
    }
}

static void verify_body(verifier *v)
{
    stil_func *f = v->f;
    const dominators *d = &v->dominators;
    survey_slots(v);
    if (!verify_graph(v) || !rank_dominators(&v->dominators, f))
        return;
    for (uint32_t i = 0; i < num_blocks(d); i++)
        if (!verify_block(v, numbered_block(d, i), d->ranges.at[i]))
            return;
    verify_waiting_phis(v);
    if (is_func_ok(f))
        verify_use_counts(v);
    for (diagnostic *fault = f->diagnostics.first; fault; fault = fault->next)
        fault->is_of_verifier = true;
}

static void verify_func(stil_func *f, void *unused)
{
    (void)unused;
    f->is_sound = false;
    if (f->diagnostics.count || !check_idle(f))
        return;
    if (!f->body) {
        if (f->symbol.linkage != STIL_IMPORTED)
            report(blame_func(f), "@%s has no body, and is not imported", f->symbol.notes.name);
        return;
    }
    heap *h = heap_of(f);
    verifier v = {f, f->symbol.module->ops, il_of(f)->num_ops, f->next_ref,
                  .found = heap_alloc(h, f->next_ref * (sizeof(finding) + sizeof *v.places))};
    if (v.found && vec_reserve(h, &v.vars, 1)) {
        v.places = (uint16_t *)(v.found + v.end);
        verify_body(&v);
    }
    heap_free(h, v.found);
    vec_free(h, &v.blocks);
    vec_free(h, &v.ranks);
    vec_free(h, &v.waiting);
    vec_free(h, &v.vars);
    free_dominators(h, &v.dominators);
    f->is_sound = is_func_ok(f);
}

void verify_if_edited(stil_func *f, void *unused)
{
    if (!f->is_sound)
        verify_func(f, unused);
}

bool verify_module(stil_module *m, void (*visit)(stil_func *f, void *unused))
{
    /* After a failure outside any function, their faults may be no more than its echoes. */
    if (m->diagnostics.count)
        return false;
    if (atomic_exchange(&m->items_changed, false))
        for (stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
            f->is_sound = false;
    /* Whatever failed in one function, a reader or a front end, may have left the rest unmade. */
    bool had_failed = !stil_ok(m);
    for_each_body(m, visit, NULL);
    if (had_failed)
        return false;
    EACH_SYMBOL (s, m) {
        const stil_item *item = (const stil_item *)s;
        if (s->kind == NODE_FUNC && !((stil_func *)s)->body)
            verify_func((stil_func *)s, NULL);
        else if (s->kind == NODE_ITEM)
            check_attrs(blame_node(s), item_attr_fields(item->desc), item->attrs);
    }
    return stil_ok(m);
}

bool stil_verify(stil_node *module_or_func)
{
    stil_node_kind kind = stil_node_kind_of(module_or_func);
    if (!stil_module_of(module_or_func))
        return false;
    if (kind == STIL_NODE_MODULE)
        return verify_module(module_or_func, verify_func);
    if (kind != STIL_NODE_FUNC)
        return report(blame_node(module_or_func),
                      "expected a module or a function to verify, found %s", describe_kind(kind));
    stil_func *f = module_or_func;
    verify_func(f, NULL);
    return is_func_ok(f) && !f->symbol.erased;
}
