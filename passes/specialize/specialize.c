/* specialize.c - giving every open type a specialised one, and each function a copy for each
 * signature that it is called with.
 *
 * The instances are found first, from the roots down.  Then all are cloned, and only then retyped,
 * in place, since the first instance of a function is the function itself.
 */
#include <stil/pass.h>

#include "il/edit/typing.h"
#include "il/func.h"
#include "il/links.h"
#include "il/literal.h"
#include "il/module/symbol.h"
#include "il/types/attr.h"
#include "il/types/intern.h"
#include "passes/specialize/slots.h"

enum { MAX_INSTANCES = 1024 }; /* of one function; a recursion can permute its way to very many */

typedef struct {
    stil_func *original, *func;
    const stil_type *type;
    uint32_t first_kind;   /* in `kinds`: one for each slot of its signature */
    uint32_t first_target; /* in `targets`: the instance for each of its sites */
    uint32_t next, number; /* the one before it of the same function, plus one; and how many are */
} instance;

typedef struct {
    slot_graph g;
    VEC(instance) instances;
    uint32_t *latest; /* by symbol id: its last instance, plus one */
    index_vec kinds, targets;
    stil_type_kind *chosen; /* by leader: the kinds of the type variables of the instance in hand */

    stil_func *f; /* while retyping */
    uint32_t next_slot, next_target;
} specializer;

static stil_type_kind kind_of(const specializer *s, uint32_t index)
{
    const slot *class = class_of(&s->g, index);
    if (class->kind || s->chosen[class->leader])
        return class->kind ? class->kind : s->chosen[class->leader];
    return stil_find_clause(class->open->desc->clauses, STIL_CLAUSE_FORM)->number;
}

/* Sets the type variables of an instance, or clears them. */
static void choose(specializer *s, instance in, bool set)
{
    uint32_t first = s->g.symbols[in.original->symbol.id].first_slot;
    for (uint32_t i = 0; i < count_slots(&s->g, in.original->symbol.type); i++)
        s->chosen[class_of(&s->g, first + i)->leader] = set ? s->kinds.at[in.first_kind + i] : 0;
}

/* The type with its slots filled in from `*kinds`, or if that is NULL from those at `next_slot`. */
/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static const stil_type *fill(specializer *s, const stil_type *type, const uint32_t **kinds)
{
    stil_module *m = s->g.m;
    if (!count_slots(&s->g, type))
        return type;
    stil_type_kind kind = !is_open(type) ? type->kind
                          : kinds        ? *(*kinds)++
                                         : kind_of(s, s->next_slot++);
    size_t count = num_inner_types(type);
    stil_type_arg *args = heap_zeroed(&m->heap, count, sizeof *args + sizeof(void *));
    const stil_type **inner = args ? (const stil_type **)(args + count) : NULL;
    for (size_t i = 0; args && i < count; i++) {
        inner[i] = fill(s, inner_type(type, i), kinds);
        args[i] = (stil_type_arg){inner[i], type->desc ? type->args[i].integer : 0};
    }
    const char *why = "out of memory";
    const stil_type *made = NULL;
    if (args && type->desc)
        made = declared_type(m, kind - STIL_TYPE_DECLARED, args, count, &why);
    else if (args && kind == STIL_TYPE_TUPLE)
        made = tuple_type(m, (stil_types){inner, count}, &why);
    else if (args)
        made = func_type(m, kind, (stil_types){inner, type->num_params},
                         (stil_types){inner + type->num_params, type->num_results}, &why);
    heap_free(&m->heap, args);
    if (made && made->size == type->size)
        return made;
    if (stil_ok(m))
        report(blame_module(m), "%s cannot be specialised to %s: %s", type->name,
               type_kind_name(m->il, kind), made ? "their sizes differ" : why);
    return type;
}

/* ---- Finding the instances ---- */

/* The instance whose slots have the kinds of these, or with none of its own by default. */
static uint32_t instance_for(specializer *s, stil_func *f, const uint32_t *slots)
{
    heap *h = s->g.heap;
    uint32_t id = f->symbol.id, first_kind = s->kinds.count;
    for (uint32_t i = 0; i < count_slots(&s->g, f->symbol.type); i++)
        if (!vec_push(h, &s->kinds, kind_of(s, slots ? slots[i] : s->g.symbols[id].first_slot + i)))
            return 0;
    const uint32_t *kinds = s->kinds.at ? s->kinds.at + first_kind : NULL;
    const stil_type *type = kinds ? fill(s, f->symbol.type, &kinds) : f->symbol.type;
    instance made = {f, f, type, first_kind, .next = s->latest[id]};
    for (uint32_t i = made.next; i; i = s->instances.at[i - 1].next, made.number++) {
        if (s->instances.at[i - 1].type == made.type) {
            s->kinds.count = first_kind;
            return i - 1;
        }
    }
    if (made.number == MAX_INSTANCES)
        report(blame_func(f), "@%s is called with more than %d signatures", f->symbol.notes.name,
               MAX_INSTANCES);
    else if (vec_push(h, &s->instances, made))
        s->latest[id] = s->instances.count;
    return s->instances.count - 1;
}

static void follow_sites(specializer *s, uint32_t *done)
{
    for (; *done < s->instances.count && stil_ok(s->g.m); ++*done) {
        s->instances.at[*done].first_target = s->targets.count;
        instance in = s->instances.at[*done];
        symbol_slots own = s->g.symbols[in.original->symbol.id];
        choose(s, in, true);
        for (uint32_t i = own.first_site; i < own.end_site; i++) {
            const site *call = &s->g.sites.at[i];
            uint32_t target = instance_for(s, call->callee, s->g.site_slots.at + call->first);
            vec_push(s->g.heap, &s->targets, target);
        }
        choose(s, in, false);
    }
}

/* What can be entered from outside comes first, so that it keeps its name.  A function that none of
 * that calls is a root too, and those that nothing else calls come before the rest. */
static void find_instances(specializer *s)
{
    uint32_t done = 0;
    for (int round = 0; round < 3; round++) {
        for (stil_func *f = stil_first_func(s->g.m); f && stil_ok(s->g.m); f = stil_next_func(f)) {
            const symbol_slots *own = &s->g.symbols[f->symbol.id];
            bool is_called = false;
            for (uint32_t i = round == 1 ? own->first_call : 0; i && !is_called;
                 i = s->g.sites.at[i - 1].next_call)
                is_called = s->g.sites.at[i - 1].caller != f;
            bool is_entry = f->symbol.linkage != STIL_INTERNAL || own->is_referenced;
            if (!s->latest[f->symbol.id] && (round ? !is_called : is_entry))
                instance_for(s, f, NULL);
            if (round)
                follow_sites(s, &done);
        }
        follow_sites(s, &done);
    }
}

/* ---- Cloning ---- */

static void make_clone(specializer *s, instance *in)
{
    stil_module *m = s->g.m;
    const symbol *original = &in->original->symbol;
    /* It is named after the first kind in which it differs from the original. */
    const instance *first = in;
    while (first->next)
        first = &s->instances.at[first->next - 1];
    const uint32_t *kinds = s->kinds.at + in->first_kind, *others = s->kinds.at + first->first_kind;
    while (*kinds == *others++)
        kinds++;
    const char *name = unused_symbol_name(m, original->notes.name, type_kind_name(m->il, *kinds));
    stil_func *copy = name ? stil_clone_func(in->original, name) : NULL;
    if (copy)
        in->func = copy;
}

/* Links each clone in after its original.  They were added last, in the order of the instances. */
static void order_clones(const specializer *s, symbol *last_original)
{
    last_original->next = NULL;
    s->g.m->last_symbol = last_original;
    for (const instance *in = s->instances.at; in < s->instances.at + s->instances.count; in++) {
        if (!in->next)
            continue;
        symbol *before = &s->instances.at[in->next - 1].func->symbol;
        in->func->symbol.next = before->next;
        before->next = &in->func->symbol;
        if (s->g.m->last_symbol == before)
            s->g.m->last_symbol = &in->func->symbol;
    }
}

/* ---- Retyping ---- */

static void retype_var(void *with, node *var)
{
    specializer *s = with;
    var->type = fill(s, type_of(s->f, var), NULL)->id;
}

static bool fits_form(const stil_func *f, const node *a, const stil_op_desc *form)
{
    for (uint32_t i = 0; i < num_operands(a) && i < form->num_operands; i++)
        if (!fits_kind(type_of(f, operand(f, a, i)), form->operands[i].kind))
            return false;
    for (uint32_t i = 0; i < num_results(a); i++)
        if (!fits_kind(type_of(f, result(f, a, i)), form->results[i].kind))
            return false;
    return true;
}

static const stil_attr *retype_attrs(specializer *s, attr_fields fields, const stil_attr *attrs)
{
    stil_attr *copy = NULL; /* clones share their attributes */
    for (size_t i = 0; i < fields.count; i++) {
        stil_types types = attr_types(fields.fields[i].kind, &attrs[i]);
        for (size_t k = 0; k < types.count; k++) {
            const stil_type *type = fill(s, types.items[k], NULL);
            if (type != types.items[k] &&
                (copy || (copy = (stil_attr *)copy_attrs(s->g.m, fields, attrs))))
                ((const stil_type **)attr_types(fields.fields[i].kind, &copy[i]).items)[k] = type;
        }
    }
    return copy ? copy : attrs;
}

static void retype_uses(void *with, node *n)
{
    specializer *s = with;
    stil_func *f = s->f;
    for (uint32_t i = 0; i < num_operands(n); i++) {
        const node *var = operand(f, n, i);
        const stil_type *old = type_of(f, var);
        node *retyped = var->kind == NODE_LITERAL && count_slots(&s->g, old)
                            ? literal(f, fill(s, old, NULL), literal_bytes(old, var))
                            : NULL;
        if (retyped)
            set_operand(f, n, i, retyped);
    }
    if ((n->kind == NODE_CALL || n->kind == NODE_FUNC_VALUE) &&
        count_slots(&s->g, n->spill->symbol->type))
        n->spill->symbol = &s->instances.at[s->targets.at[s->next_target++]].func->symbol;
    if (attrs_of(n))
        n->spill->attrs = retype_attrs(s, op_attr_fields(op_of(f, n)), attrs_of(n));
    const stil_clause *c = n->kind == NODE_OP ? op_of(f, n)->clauses : NULL;
    while ((c = stil_find_clause(c, STIL_CLAUSE_FORM)) &&
           !fits_form(f, n, il_of(f)->ops[c->number]))
        c++;
    if (c)
        n->op = (uint16_t)c->number;
}

static void retype(specializer *s)
{
    const instance *end = s->instances.at + s->instances.count;
    for (const instance *in = s->instances.at; in < end; in++) {
        s->f = in->func;
        s->next_slot = s->g.symbols[in->original->symbol.id].body_slot;
        s->next_target = in->first_target;
        choose(s, *in, true);
        for (size_t i = 0; i < stil_num_params(s->f); i++)
            param_at(s->f, i)->type = in->type->parts[i]->id;
        walk_body(s->f, retype_var, retype_uses, s);
        choose(s, *in, false);
    }
    for (const instance *in = s->instances.at; in < end; in++) {
        stil_types params = stil_type_params(in->func->symbol.type = in->type);
        if (params.count >= 2 && params.items[0] != params.items[1])
            in->func->traits &= ~(stil_traits)STIL_COMMUTATIVE;
    }
    EACH_SYMBOL (other, s->g.m) {
        stil_item *item = other->kind == NODE_ITEM ? (stil_item *)other : NULL;
        if (other->kind == NODE_FUNC)
            continue;
        s->next_slot = s->g.symbols[other->id].first_slot;
        if (other->kind == NODE_GLOBAL)
            other->type = fill(s, other->type, NULL);
        else if (item && item->attrs)
            item->attrs = retype_attrs(s, item_attr_fields(item->desc), item->attrs);
    }
}

static bool specialize(specializer *s)
{
    stil_module *m = s->g.m;
    s->g.symbols = heap_zeroed(&m->heap, m->num_symbols, sizeof *s->g.symbols);
    s->latest = heap_zeroed(&m->heap, m->num_symbols, sizeof *s->latest);
    if (!stil_ok(m) || !infer_slots(&s->g) || !s->g.slots.count ||
        !(s->chosen = heap_zeroed(&m->heap, s->g.slots.count, sizeof *s->chosen)))
        return false;
    find_instances(s);
    symbol *last_original = m->last_symbol;
    for (uint32_t i = 0; i < s->instances.count && stil_ok(m); i++)
        if (s->instances.at[i].next)
            make_clone(s, &s->instances.at[i]);
    if (stil_ok(m)) {
        order_clones(s, last_original);
        retype(s);
        /* An operator's rule may not accept what its forms have demanded. */
        stil_verify(m);
    }
    return true;
}

static bool run(stil_module *m, void *user)
{
    (void)user;
    bool has_open_type = false;
    for (size_t i = 0; i < m->il->num_types; i++)
        has_open_type |= stil_find_clause(m->il->types[i]->clauses, STIL_CLAUSE_FORM) != NULL;
    heap *h = &m->heap;
    specializer s = {.g = {m, .heap = h}};
    s.g.has_closures = find_closure_ops(m, &s.g.closures);
    bool changed = has_open_type && specialize(&s);
    heap_free(h, s.g.symbols);
    heap_free(h, s.latest);
    heap_free(h, s.chosen);
    vec_free(h, &s.g.counts);
    vec_free(h, &s.g.slots);
    vec_free(h, &s.g.sites);
    vec_free(h, &s.g.site_slots);
    vec_free(h, &s.instances);
    vec_free(h, &s.kinds);
    vec_free(h, &s.targets);
    return changed;
}

const stil_pass specialize_pass = {.name = "specialize",
                                   .summary =
                                       "give unspecialised types those that their uses demand",
                                   .invalidates = STIL_ALL_ANALYSES,
                                   .run_module = run};
