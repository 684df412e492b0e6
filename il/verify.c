/* verify.c - checking operands, dominance, types and use counts; and the verifier's entry. */
#include "il/verify.h"

#include <stdio.h>

/* For messages: a var by its name, or failing that by its type. */
typedef struct {
    char text[120];
} var_label;

static var_label label_of(const stil_func *f, const node *var)
{
    var_label label;
    if (name_of(var))
        snprintf(label.text, sizeof label.text, "%%%.100s", name_of(var));
    else
        snprintf(label.text, sizeof label.text, "a var of type %.80s", type_of(f, var)->name);
    return label;
}

static bool is_sound_var(const verifier *v, ref r)
{
    const node *n = is_node(v, r) ? node_at(v->f, r) : NULL;
    const stil_module *m = v->f->symbol.module;
    return n && is_var(n) && n->type < m->num_types && type_by_id(m, n->type);
}

/* Counts the node's uses, and leaves the vars in `v->vars`.  Empty operands are NULL there. */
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
            v->found.at[ref_of(var)].count++;
    }
    return true;
}

/* Checks a use in block `b`, at `place` or, if that is 0, at its end. */
static bool verify_use(const verifier *v, const node *user, const node *var, const block *b,
                       uint32_t place)
{
    const stil_func *f = v->f;
    if (!var)
        return report(blame_inner(user), user->kind == NODE_PHI
                                             ? "the phi has no operand for one of its predecessors"
                                             : "an operand is missing");
    if (var->kind == NODE_LITERAL || var->kind == NODE_PARAM)
        return true;
    const node *def = def_of(f, var);
    if (var->erased)
        return report(blame_inner(user), "%s is used, but has been erased", label_of(f, var).text);
    uint32_t def_place = def ? v->found.at[ref_of(def)].place : OUTSIDE;
    if (def_place < FIRST_PLACE)
        return report(blame_inner(user), "%s is used, but the function's body does not define it",
                      label_of(f, var).text);
    const block *home = block_at(f, def->parent);
    const block_order *order = &v->dominators.order;
    if (home == b ? place && def_place >= place
                  : !dominates(&v->dominators, number_of(order, home), number_of(order, b)))
        return report(blame_inner(user), "%s is used where its definition does not dominate",
                      label_of(f, var).text);
    return true;
}

static bool verify_uses(verifier *v, const node *user, const block *b, uint32_t place)
{
    if (!gather_operands(v, user))
        return false;
    for (uint32_t i = 0; i < num_operands(user); i++)
        if (!verify_use(v, user, (const node *)v->vars.at[i], b, place))
            return false;
    return true;
}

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
        if (!verify_use(v, phi, var, block_at(f, preds_of(b)[i]), 0))
            return false;
        if (var->type != phi->type)
            return report(blame_inner(phi), "an operand of the phi: expected %s, found %s",
                          type_of(f, phi)->name, type_of(f, var)->name);
    }
    return true;
}

static blame blame_in(const verifier *v, const node *n)
{
    return (blame){v->f->symbol.module, v->f, handle_of(n), {0}};
}

static bool is_plain_op(const stil_func *f, const node *a, stil_var *const *operands)
{
    return a->kind == NODE_OP && a->op < il_of(f)->num_ops &&
           is_plain_signature(op_of(f, a), operands, num_operands(a)) &&
           a->type == op_of(f, a)->results[0].kind;
}

static bool verify_assign(verifier *v, const node *a, const block *b)
{
    const stil_func *f = v->f;
    if (!verify_uses(v, a, b, v->found.at[ref_of(a)].place))
        return false;
    if (is_plain_op(f, a, v->vars.at))
        return true;
    stil_var *none = NULL;
    stil_var **results = v->vars.at ? v->vars.at + num_operands(a) : &none;
    for (uint32_t i = 0; i < num_results(a); i++) {
        node *var = result(f, a, i);
        if (!is_sound_var(v, ref_of(var)) || def_of(f, var) != a)
            return report(blame_inner(a), "result %u is not a var that the assignment defines",
                          i + 1);
        results[i] = (stil_var *)var;
    }
    stil_rhs rhs = rhs_of(f, a);
    rhs.operands = v->vars.at;
    rhs.num_operands = num_operands(a);
    rhs_results typed;
    return type_rhs(blame_in(v, a), &rhs, results, num_results(a), &typed);
}

/* Goes on past a faulty assignment, so that one run finds many faults. */
static bool verify_block(verifier *v, const block *b)
{
    const stil_func *f = v->f;
    bool ok = true;
    EACH_NODE (phi, f, b->phis)
        ok &= verify_phi(v, phi, b);
    EACH_NODE (a, f, b->node.first)
        ok &= verify_assign(v, a, b);
    stil_exit_kind exit = (stil_exit_kind)b->node.op;
    if (exit >= STIL_EXIT_RETURN && exit <= STIL_EXIT_DIE)
        return verify_uses(v, &b->node, b, 0) &&
               type_exit(blame_in(v, &b->node), exit, v->vars.at, num_operands(&b->node)) && ok;
    const node *branch = branch_of(f, b);
    if (branch && branch->arity)
        return verify_uses(v, branch, b, 0) &&
               type_cond(blame_in(v, branch), branch->kind, cond_of(f, branch)) && ok;
    return ok;
}

static bool verify_use_counts(verifier *v)
{
    const stil_func *f = v->f;
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r))
        if (v->found.at[r].place == OUTSIDE && node_at(f, r)->arity &&
            !gather_operands(v, node_at(f, r)))
            return false;
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r)) {
        const node *var = node_at(f, r);
        if (is_var(var) && !var->retired && var->uses != v->found.at[r].count)
            return report(blame_inner(var), "%s has a use count of %u, and %u uses",
                          label_of(f, var).text, var->uses, v->found.at[r].count);
    }
    return true;
}

static bool verify_func(verifier *v, stil_func *f)
{
    if (f->diagnostics.count || !check_editable(f))
        return false;
    if (!f->body)
        return f->symbol.linkage == STIL_IMPORTED ||
               report(blame_func(f), "@%s has no body, and is not imported", f->symbol.notes.name);
    v->f = f;
    v->next_place = FIRST_PLACE;
    v->found.count = 0;
    if (!vec_resize(heap_of(f), &v->found, f->next_ref))
        return false;
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r))
        v->found.at[r].place = OUTSIDE;
    if (!verify_graph(v) || !find_dominators(&v->dominators, f))
        return false;
    bool ok = true;
    for (uint32_t i = 0; i < v->dominators.order.blocks.count; i++)
        ok &= verify_block(v, block_at(f, v->dominators.order.blocks.at[i]));
    ok = ok && verify_use_counts(v);
    for (diagnostic *d = f->diagnostics.first; d; d = d->next)
        d->is_of_verifier = true;
    return ok;
}

static void verify_module(verifier *v, stil_module *m)
{
    /* After a failure outside any function, their faults may be no more than its echoes. */
    if (m->diagnostics.count)
        return;
    EACH_SYMBOL (s, m) {
        const stil_item *item = (const stil_item *)s;
        if (s->kind == NODE_FUNC)
            verify_func(v, (stil_func *)s);
        else if (s->kind == NODE_ITEM)
            check_attrs(blame_node(s), item_attr_fields(item->desc), item->attrs);
    }
}

bool stil_verify(stil_node *module_or_func)
{
    stil_module *m = stil_module_of(module_or_func);
    stil_node_kind kind = stil_node_kind_of(module_or_func);
    if (!m)
        return false;
    verifier v = {0};
    bool ok = false;
    if (kind == STIL_NODE_FUNC) {
        ok = verify_func(&v, module_or_func);
    } else if (kind == STIL_NODE_MODULE) {
        verify_module(&v, m);
        ok = stil_ok(m);
    } else {
        report(blame_node(module_or_func), "expected a module or a function to verify, found %s",
               describe_kind(kind));
    }
    vec_free(&m->heap, &v.found);
    vec_free(&m->heap, &v.vars);
    free_dominators(&m->heap, &v.dominators);
    return ok;
}
