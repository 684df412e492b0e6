/* infer.c - finds which slots (see slots.h) must get the same type, and which type that is.
 *
 * Within a function this is unification, so cycles of phis need no special care.  A call copies
 * what is known of the callee's signature to its own slots, and does so again whenever more becomes
 * known.  Knowledge only grows, and is finite, so this ends even for recursive functions.
 */
#include "il/edit/typing.h"
#include "il/func.h"
#include "il/tree.h"
#include "il/types/descriptors.h"
#include "passes/specialize/slots.h"

/* A type, with its slots in a row from `first` on. */
typedef struct {
    const stil_type *type;
    uint32_t first;
} piece;

typedef struct {
    slot_graph *g;
    stil_func *f;
    index_vec of_var;  /* by ref: its first slot */
    index_vec own;     /* the slots of the node in hand: operands, results, attributes */
    index_vec starts;  /* where in `own` each operand and result begins */
    VEC(piece) pieces; /* the same slots: one for each operand, result and type attribute */
} inferrer;

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

uint32_t count_slots(slot_graph *g, const stil_type *type)
{
    if (!type || !type->module ||
        (type->id >= g->counts.count && !vec_resize(g->heap, &g->counts, (size_t)type->id + 1)))
        return 0;
    if (!g->counts.at[type->id]) {
        uint32_t count = is_open(type);
        for (size_t i = 0; i < num_inner_types(type); i++)
            count += count_slots(g, inner_type(type, i));
        g->counts.at[type->id] = count + 1;
    }
    return g->counts.at[type->id] - 1;
}

static uint32_t add_slots(slot_graph *g, const stil_type *type, bool shared)
{
    uint32_t first = g->slots.count;
    if (!count_slots(g, type))
        return first;
    if (is_open(type))
        vec_push(g->heap, &g->slots, (slot){type, first, .shared = shared});
    for (size_t i = 0; i < num_inner_types(type); i++)
        add_slots(g, inner_type(type, i), shared);
    return first;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Classes ---- */

slot *class_of(const slot_graph *g, uint32_t index)
{
    slot *all = g->slots.at;
    while (all[index].leader != index)
        index = all[index].leader = all[all[index].leader].leader;
    return &all[index];
}

static void demand(const slot_graph *g, slot *class, stil_type_kind kind, const node *use)
{
    if (!class->kind) {
        class->kind = kind;
        class->use = use;
    } else if (kind && kind != class->kind && stil_ok(g->m)) {
        const stil_il *il = g->m->il;
        report(blame_inner(use), "one %s is used at two types: here %s needs %s", class->open->name,
               op_of(func_of(use), use)->name, type_kind_name(il, kind));
        stil_note(func_of(use), position_of(class->use), "and here, in @%s, %s needs %s",
                  func_of(class->use)->symbol.notes.name,
                  op_of(func_of(class->use), class->use)->name, type_kind_name(il, class->kind));
    }
}

static void unify(const slot_graph *g, uint32_t a, uint32_t b)
{
    slot *x = class_of(g, a), *y = class_of(g, b);
    if (x != y) {
        demand(g, x, y->kind, y->use);
        x->shared |= y->shared;
        y->leader = x->leader;
    }
}

/* ---- One function ---- */

void walk_body(stil_func *f, void (*visit)(void *, node *), void (*finish)(void *, node *),
               void *with)
{
    EACH_NODE (local, f, f->locals)
        visit(with, local);
    for (int finishing = 0; finishing < 2; finishing++) {
        EACH_BLOCK (b, f) {
            const ref lists[] = {b->phis, b->node.first};
            for (size_t k = 0; k < COUNT_OF(lists); k++) {
                EACH_NODE (a, f, lists[k]) {
                    for (uint32_t i = 0; !finishing && i < num_results(a); i++)
                        visit(with, result(f, a, i));
                    if (finishing)
                        finish(with, a);
                }
            }
            if (finishing)
                finish(with, &b->node);
        }
    }
}

static void number_var(void *with, node *var)
{
    inferrer *in = with;
    in->of_var.at[ref_of(var)] = add_slots(in->g, type_of(in->f, var), false);
}

static void list_slots(inferrer *in, uint32_t first, const stil_type *type)
{
    vec_push(in->g->heap, &in->starts, in->own.count);
    vec_push(in->g->heap, &in->pieces, (piece){type, first});
    for (uint32_t i = 0, count = count_slots(in->g, type); i < count; i++)
        vec_push(in->g->heap, &in->own, first + i);
}

static void note_references(const slot_graph *g, attr_fields fields, const stil_attr *attrs)
{
    for (size_t i = 0; i < fields.count; i++) {
        stil_symbols named = attr_symbols(fields.fields[i].kind, &attrs[i]);
        for (size_t k = 0; k < named.count; k++)
            g->symbols[((const symbol *)named.items[k])->id].is_referenced = true;
    }
}

static void list_own_slots(inferrer *in, const node *n)
{
    const stil_func *f = in->f;
    in->own.count = in->starts.count = in->pieces.count = 0;
    for (uint32_t i = 0; i < num_operands(n); i++) {
        const node *var = operand(f, n, i);
        const stil_type *type = type_of(f, var);
        list_slots(in,
                   var->kind == NODE_LITERAL ? add_slots(in->g, type, false)
                                             : in->of_var.at[ref_of(var)],
                   type);
    }
    for (uint32_t i = 0; is_assign(n) && i < num_results(n); i++)
        list_slots(in, in->of_var.at[ref_of(result(f, n, i))], type_of(f, result(f, n, i)));
    vec_push(in->g->heap, &in->starts, in->own.count);
    attr_fields fields = attrs_of(n) ? op_attr_fields(op_of(f, n)) : (attr_fields){0};
    note_references(in->g, fields, attrs_of(n));
    for (size_t i = 0; i < fields.count; i++) {
        stil_types types = attr_types(fields.fields[i].kind, &attrs_of(n)[i]);
        for (size_t k = 0; k < types.count; k++)
            list_slots(in, add_slots(in->g, types.items[k], false), types.items[k]);
    }
}

/* Unifies `count` of the node's own slots, from `at` on, with a row of others. */
static void unify_row(const inferrer *in, uint32_t at, uint32_t count, uint32_t first)
{
    for (uint32_t i = 0; i < count; i++)
        unify(in->g, first + i, in->own.at[at + i]);
}

/* Whether the operator's forms agree on the kind of operand or result `place`, and on which. */
static stil_type_kind agreed_kind(const stil_il *il, const stil_op_desc *op, const node *a,
                                  uint32_t place)
{
    stil_type_kind agreed = 0;
    for (const stil_clause *c = op->clauses; (c = stil_find_clause(c, STIL_CLAUSE_FORM)); c++) {
        const stil_op_desc *form = il->ops[c->number];
        stil_type_kind kind = place >= num_operands(a) ? form->results[place - num_operands(a)].kind
                              : place < form->num_operands ? form->operands[place].kind
                                                           : STIL_TYPE_ANY;
        if (kind < STIL_TYPE_DECLARED || (agreed && kind != agreed) ||
            stil_find_clause(il->types[kind - STIL_TYPE_DECLARED]->clauses, STIL_CLAUSE_FORM))
            return 0;
        agreed = kind;
    }
    return agreed;
}

static void add_inner_pieces(inferrer *in, piece whole)
{
    uint32_t first = whole.first + is_open(whole.type);
    for (size_t i = 0; i < num_inner_types(whole.type); i++) {
        vec_push(in->g->heap, &in->pieces, (piece){inner_type(whole.type, i), first});
        first += count_slots(in->g, inner_type(whole.type, i));
    }
}

/* Whether any of the pieces has an open type that `whole` has too. */
static bool has_open_type_of(const inferrer *in, piece whole)
{
    const slot *slots = in->g->slots.at;
    for (uint32_t i = 0; i < in->pieces.count; i++) {
        piece other = in->pieces.at[i];
        for (uint32_t k = count_slots(in->g, other.type); k-- > 0;)
            for (uint32_t w = count_slots(in->g, whole.type); w-- > 0;)
                if (slots[other.first + k].open == slots[whole.first + w].open)
                    return true;
    }
    return false;
}

/* A type is younger than those in it, so no other piece contains the youngest. */
static piece outermost_piece(const inferrer *in)
{
    piece found = {0};
    for (uint32_t i = 0; i < in->pieces.count; i++) {
        piece p = in->pieces.at[i];
        if (count_slots(in->g, p.type) && (!found.type || p.type->id > found.type->id))
            found = p;
    }
    return found;
}

/* Pieces of one type go together position by position, as the two values of a select and its result
 * do.  A type is taken apart only to match what is in it with the other pieces. */
static void unify_pieces(inferrer *in)
{
    for (piece whole; (whole = outermost_piece(in)).type;) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < in->pieces.count; i++) {
            piece p = in->pieces.at[i];
            if (p.type != whole.type)
                in->pieces.at[kept++] = p;
            for (uint32_t k = 0; p.type == whole.type && k < count_slots(in->g, p.type); k++)
                unify(in->g, whole.first + k, p.first + k);
        }
        in->pieces.count = kept;
        if (has_open_type_of(in, whole))
            add_inner_pieces(in, whole);
    }
}

/* A slot that the forms demand something of goes with no other; nor do the values that an operator
 * without results takes any number of. */
static void constrain_op(inferrer *in, const node *a)
{
    const slot_graph *g = in->g;
    const stil_op_desc *op = a->kind == NODE_OP ? op_of(in->f, a) : NULL;
    bool only_takes = op && !op->num_results && op->num_operands &&
                      op->operands[op->num_operands - 1].kind == STIL_TYPE_MANY;
    for (uint32_t place = 0; op && place < num_operands(a) + num_results(a); place++) {
        piece p = in->pieces.at[place];
        stil_type_kind kind = is_open(p.type) ? agreed_kind(g->m->il, op, a, place) : 0;
        bool is_only_taken = only_takes && place + 1 >= op->num_operands;
        if (kind)
            demand(g, class_of(g, p.first), kind, a);
        if (kind || is_only_taken)
            in->pieces.at[place].type = NULL;
        if (kind && !is_only_taken)
            add_inner_pieces(in, p);
    }
    unify_pieces(in);
}

/* ---- Closures.  An attribute names their function, which so has one type in the module. ---- */

/* The node's own slots, from `at` on, are those of what the closures of `code` hold. */
static void constrain_captures(const inferrer *in, const stil_node *code, uint32_t at,
                               uint32_t count)
{
    slot_graph *g = in->g;
    symbol_slots *known = &g->symbols[stil_id(code)];
    if (!known->num_captures && vec_extend(g->heap, &g->site_slots, in->own.at + at, count)) {
        known->first_capture = g->site_slots.count - count;
        known->num_captures = count;
    }
    for (uint32_t i = 0; count == known->num_captures && i < count; i++) {
        uint32_t own = in->own.at[at + i], other = g->site_slots.at[known->first_capture + i];
        class_of(g, own)->shared = true;
        if (g->slots.at[own].open == g->slots.at[other].open)
            unify(g, other, own);
    }
}

/* Returns false for any other operator.  The type of a closure's function has the closure's slots
 * twice: in its first parameter, and in the rest. */
static bool constrain_closure_op(const inferrer *in, const node *a)
{
    const slot_graph *g = in->g;
    const closure_ops *ops = &g->closures;
    if (!g->has_closures ||
        (a->op != ops->make_closure && a->op != ops->closure_code && a->op != ops->captures))
        return false;
    const uint32_t at = in->starts.at[num_operands(a)], count = in->own.count - at;
    if (a->op == ops->make_closure) {
        const stil_node *code = attrs_of(a)[0].symbol;
        const uint32_t signature = g->symbols[stil_id(code)].first_slot;
        unify_row(in, at, count, signature);
        unify_row(in, at, count, signature + count);
        for (uint32_t i = 0; i < count; i++)
            class_of(g, signature + i)->shared = true;
        constrain_captures(in, code, 0, at);
    } else if (a->op == ops->closure_code) {
        for (uint32_t i = 0; i < count; i++)
            unify(g, in->own.at[i], in->own.at[at + i]);
    } else {
        const node *closure = operand(in->f, a, 0);
        if (closure->kind == NODE_OP && closure->op == ops->make_closure)
            constrain_captures(in, attrs_of(closure)[0].symbol, at, count);
        else if (closure->kind == NODE_PARAM && closure == param_at(in->f, 0))
            constrain_captures(in, in->f, at, count);
    }
    return true;
}

/* ---- Any node ---- */

static void add_site(inferrer *in, const node *a)
{
    slot_graph *g = in->g;
    symbol_slots *callee = &g->symbols[a->spill->symbol->id];
    site made = {in->f, (stil_func *)a->spill->symbol, g->site_slots.count, callee->first_call};
    if (vec_extend(g->heap, &g->site_slots, in->own.at, in->own.count) &&
        vec_push(g->heap, &g->sites, made))
        callee->first_call = g->sites.count;
}

static void constrain(void *with, node *n)
{
    inferrer *in = with;
    slot_graph *g = in->g;
    list_own_slots(in, n);
    uint32_t count = in->own.count;
    if (!count || !stil_ok(g->m))
        return;
    if (n->kind == NODE_BLOCK) {
        const symbol *s = &in->f->symbol;
        unify_row(in, 0, count, g->symbols[s->id].first_slot + count_slots(g, s->type) - count);
        return;
    }
    if (n->kind == NODE_OP && constrain_closure_op(in, n))
        return;
    const stil_type *whole = type_of(in->f, n->kind == NODE_ELEMENT ? operand(in->f, n, 0) : n);
    if (n->kind == NODE_CALL || n->kind == NODE_FUNC_VALUE) {
        add_site(in, n);
    } else if (has_symbol(n) || has_local(n)) {
        unify_row(in, 0, count,
                  has_local(n) ? in->of_var.at[n->operands[1]]
                               : g->symbols[n->spill->symbol->id].first_slot);
    } else if (n->kind == NODE_OP ||
               (n->kind >= NODE_CONS && n->kind <= NODE_ELEMENT && whole->element)) {
        constrain_op(in, n);
    } else if (n->kind == NODE_ELEMENT) {
        uint32_t first = in->own.at[0], at = in->starts.at[1];
        for (uint32_t i = 0; i < n->operands[1]; i++)
            first += count_slots(g, whole->parts[i]);
        unify_row(in, at, count - at, first);
    } else {
        /* A phi, a copy, a tuple or an indirect call lists the same slots over and over. */
        uint32_t period = n->kind == NODE_PHI ? count_slots(g, whole) : count / 2;
        for (uint32_t i = period; i < count; i++)
            unify(g, in->own.at[i - period], in->own.at[i]);
    }
}

static void infer_func(inferrer *in, stil_func *f)
{
    slot_graph *g = in->g;
    symbol_slots *own = &g->symbols[f->symbol.id];
    in->f = f;
    if (!vec_resize(g->heap, &in->of_var, f->next_ref))
        return;
    for (uint32_t i = 0, next = own->first_slot; i < stil_num_params(f); i++) {
        in->of_var.at[ref_of(param_at(f, i))] = next;
        next += count_slots(g, f->symbol.type->parts[i]);
    }
    own->body_slot = g->slots.count;
    own->first_site = g->sites.count;
    walk_body(f, number_var, constrain, in);
    own->end_site = g->sites.count;
}

/* ---- Calls ---- */

/* A number that grows whenever more is known of a signature. */
static size_t knowledge_of(slot_graph *g, const stil_func *f, uint32_t *seen)
{
    size_t known = 0;
    uint32_t first = g->symbols[f->symbol.id].first_slot,
             end = first + count_slots(g, f->symbol.type);
    for (uint32_t i = first; i < end; i++) {
        const slot *class = class_of(g, i);
        known += (size_t)(class->kind != 0) + class->shared + (seen[class->leader] != 0);
        seen[class->leader] = 1;
    }
    for (uint32_t i = first; i < end; i++)
        seen[class_of(g, i)->leader] = 0;
    return known;
}

static void apply_site(slot_graph *g, const site *s, uint32_t *seen, index_vec *leaders)
{
    uint32_t first = g->symbols[s->callee->symbol.id].first_slot,
             count = count_slots(g, s->callee->symbol.type);
    const uint32_t *own = g->site_slots.at + s->first;
    /* A recursive call may change the classes that it is copying. */
    if (!vec_resize(g->heap, leaders, count))
        return;
    for (uint32_t i = 0; i < count; i++)
        leaders->at[i] = class_of(g, first + i)->leader;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leader = leaders->at[i];
        slot class = *class_of(g, leader);
        if (class.shared || seen[leader])
            unify(g, class.shared ? leader : seen[leader] - 1, own[i]);
        else
            demand(g, class_of(g, own[i]), class.kind, class.use);
        seen[leader] = own[i] + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        seen[leaders->at[i]] = 0;
}

/* It goes in rounds, so that a caller's signature is looked at once after all of its calls. */
static void follow_calls(slot_graph *g)
{
    uint32_t *seen = heap_zeroed(g->heap, g->slots.count, sizeof *seen);
    struct {
        size_t known;
        bool is_listed;
    } *progress = heap_zeroed(g->heap, g->m->num_symbols, sizeof *progress);
    index_vec work = {0}, leaders = {0};
    VEC(const stil_func *) callers = {0};
    for (uint32_t i = 0; i < g->sites.count; i++)
        vec_push(g->heap, &work, i);
    while (work.count > 0 && stil_ok(g->m)) {
        for (uint32_t i = 0; i < work.count && stil_ok(g->m); i++) {
            const site *s = &g->sites.at[work.at[i]];
            apply_site(g, s, seen, &leaders);
            if (!progress[s->caller->symbol.id].is_listed)
                progress[s->caller->symbol.id].is_listed = vec_push(g->heap, &callers, s->caller);
        }
        work.count = 0;
        while (callers.count > 0) {
            const stil_func *caller = vec_pop(&callers);
            uint32_t id = caller->symbol.id;
            size_t now = knowledge_of(g, caller, seen);
            for (uint32_t call = now > progress[id].known ? g->symbols[id].first_call : 0; call;
                 call = g->sites.at[call - 1].next_call)
                vec_push(g->heap, &work, call - 1);
            progress[id].known = now;
            progress[id].is_listed = false;
        }
    }
    heap_free(g->heap, seen);
    heap_free(g->heap, progress);
    vec_free(g->heap, &work);
    vec_free(g->heap, &leaders);
    vec_free(g->heap, &callers);
}

/* ---- Items ---- */

/* The global of this type that an item names, if there is just one. */
static const symbol *described_global(const stil_item *item, const stil_type *type)
{
    const symbol *found = NULL;
    for (size_t i = 0; i < item->desc->num_attrs; i++) {
        stil_symbols named = attr_symbols(item->desc->attrs[i].kind, &item->attrs[i]);
        for (size_t k = 0; k < named.count; k++) {
            const symbol *s = named.items[k];
            if (s->kind != NODE_GLOBAL || s->type != type)
                continue;
            if (found && found != s)
                return NULL;
            found = s;
        }
    }
    return found;
}

static void infer_item(slot_graph *g, const stil_item *item)
{
    note_references(g, item_attr_fields(item->desc), item->attrs);
    g->symbols[item->symbol.id].first_slot = g->slots.count;
    for (size_t i = 0; i < item->desc->num_attrs; i++) {
        stil_types types = attr_types(item->desc->attrs[i].kind, &item->attrs[i]);
        for (size_t k = 0; k < types.count; k++) {
            uint32_t first = add_slots(g, types.items[k], true);
            const symbol *global = described_global(item, types.items[k]);
            for (uint32_t at = first; global && at < g->slots.count && stil_ok(g->m); at++)
                unify(g, g->symbols[global->id].first_slot + at - first, at);
        }
    }
}

bool infer_slots(slot_graph *g)
{
    EACH_SYMBOL (s, g->m)
        g->symbols[s->id].first_slot =
            add_slots(g, s->type, s->kind != NODE_FUNC || s->linkage == STIL_IMPORTED);
    EACH_SYMBOL (s, g->m)
        if (s->kind == NODE_ITEM && ((const stil_item *)s)->attrs)
            infer_item(g, (const stil_item *)s);
    inferrer in = {.g = g};
    for (stil_func *f = stil_first_func(g->m); f && stil_ok(g->m); f = stil_next_func(f))
        infer_func(&in, f);
    vec_free(g->heap, &in.of_var);
    vec_free(g->heap, &in.own);
    vec_free(g->heap, &in.starts);
    vec_free(g->heap, &in.pieces);
    if (stil_ok(g->m))
        follow_calls(g);
    return stil_ok(g->m);
}
