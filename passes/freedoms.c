/* freedoms.c - keeps code that is moved or merged from gaining [contract] and its kin. */
#include "passes/freedoms.h"

#include <string.h>

#include "il/func.h"
#include "il/handle.h"
#include "il/notes.h"
#include "il/tree.h"
#include "il/types/lanes.h"

enum { CONTRACT, REASSOCIATE, APPROXIMATE, INEXACT_RULES, NUM_FREEDOMS };

/* The freedoms come first. */
static const char *const switches[] = {"contract", "reassociate", "approximate", "inexact",
                                       "vectorize"};

static stil_node *handle_for(node *n)
{
    return is_assign(n) ? (stil_node *)assign_handle(n) : n;
}

/* ---- Values ---- */

static void check_values(const stil_node *handle)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *key = switches[i], *value = stil_annotation(handle, key);
        if (verdict_in(value) == SAYS_NO && strcmp(value, "no") != 0)
            report(blame_node(handle), "[%s] cannot be '%s'; write [%s] or [%s=no]", key, value,
                   key, key);
    }
}

void check_module_switches(stil_module *m)
{
    check_values(m);
}

void check_switches(stil_func *f)
{
    if (f->symbol.notes.annotations)
        check_values(f);
    if (!f->has_annotations)
        return;
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (!w.leaving && notes_of(w.at).annotations)
            check_values(w.at);
        EACH_NODE (a, f, w.at->kind == NODE_BLOCK ? w.at->first : 0)
            if (notes_of(a).annotations)
                check_values(assign_handle(a));
    }
}

/* ---- Within a function ---- */

static bool has_floats(const stil_func *f, const node *var)
{
    return is_float_lane(scalar_of(type_of(f, var))->kind);
}

/* It goes by the name, since passes may not refer to `base`. */
static bool is_of_base(const stil_func *f, const node *a)
{
    const stil_il *root = il_of(f)->parent ? il_of(f)->parent : il_of(f);
    return a->op < root->num_ops && strcmp(root->name, "base") == 0;
}

/* Rules may be about any operator, and one of another IL may be lowered to anything. */
static bool can_use(const stil_func *f, const node *a, unsigned freedom)
{
    if (a->kind != NODE_OP)
        return a->kind == NODE_CALL && inherits_freedoms((const stil_func *)a->spill->symbol);
    return freedom == INEXACT_RULES || !is_of_base(f, a) ||
           (num_operands(a) && has_floats(f, operand(f, a, 0)));
}

static freedom_set freedoms_named_by(const node *n)
{
    freedom_set named = 0;
    for (unsigned i = 0; notes_of(n).annotations && i < NUM_FREEDOMS; i++)
        named |= annotation_of(n, switches[i]) ? 1U << i : 0;
    return named;
}

static freedom_set freedoms_of_statements(const stil_func *f)
{
    freedom_set named = 0;
    if (f->has_annotations)
        EACH_WALK (w, f, node_at(f, f->body))
            named |= freedoms_named_by(w.at);
    return named;
}

static void pin_freedom(stil_func *f, unsigned freedom)
{
    const char *key = switches[freedom];
    EACH_BLOCK (b, f)
        if (!is_allowed(f, &b->node, key))
            EACH_NODE (a, f, b->node.first)
                if (can_use(f, a, freedom) && !annotation_of(a, key))
                    stil_annotate(assign_handle(a), key, "no");
}

void pin_freedoms(stil_func *f)
{
    const freedom_set named = freedoms_of_statements(f);
    for (unsigned i = 0; named >> i; i++)
        if (named >> i & 1)
            pin_freedom(f, i);
}

bool is_freer(const stil_func *f, const node *other, const node *a)
{
    for (unsigned i = 0; f->has_annotations && i < NUM_FREEDOMS; i++)
        if (can_use(f, a, i) && verdict_for(f, other, switches[i]) > verdict_for(f, a, switches[i]))
            return true;
    return false;
}

/* ---- Linking ---- */

void carry_freedoms(const stil_func *original, stil_func *copy)
{
    for (unsigned i = 0; i < NUM_FREEDOMS; i++) {
        const char *key = switches[i];
        const bool had = is_allowed(original, NULL, key);
        if (had && inherits_freedoms(original))
            stil_annotate(copy, key, stil_annotation(original, key));
        else if (had != is_allowed(copy, NULL, key))
            stil_annotate(copy, key, had ? "" : "no");
    }
}

/* ---- Inlining ---- */

freedom_set freedoms_named_in(const stil_func *f)
{
    freedom_set named = freedoms_of_statements(f);
    for (unsigned i = 0; i < NUM_FREEDOMS; i++)
        named |= stil_annotation(f, switches[i]) ? 1U << i : 0;
    if (f->has_annotations)
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                named |= freedoms_named_by(a);
    return named;
}

static void state_unless_said(const stil_func *f, node *n, const char *key, const char *value)
{
    if (verdict_around(f, n, key) == SAYS_NOTHING)
        stil_annotate(handle_for(n), key, value);
}

/* A loop takes it too, for the operations that passes will make in it. */
static void state_throughout(stil_func *f, node *seq, unsigned freedom, const char *value)
{
    EACH_WALK (w, f, seq) {
        if (w.at->kind == NODE_WHILE && !w.leaving)
            state_unless_said(f, w.at, switches[freedom], value);
        EACH_NODE (a, f, w.at->kind == NODE_BLOCK ? w.at->first : 0)
            if (can_use(f, a, freedom))
                state_unless_said(f, a, switches[freedom], value);
    }
}

void keep_freedoms(stil_func *f, node *copy, const node *call, freedom_set unsettled)
{
    const stil_func *callee = (const stil_func *)call->spill->symbol;
    for (unsigned i = 0; i < NUM_FREEDOMS; i++) {
        const char *key = switches[i];
        const bool inherits = inherits_freedoms(callee) && !stil_annotation(callee, key);
        const bool had = inherits ? is_allowed(f, call, key) : is_allowed(callee, NULL, key);
        if (had != is_allowed(f, parent_of(f, call), key) ||
            (inherits ? annotation_of(call, key) != NULL : unsettled >> i & 1))
            state_throughout(f, copy, i, had ? "" : "no");
    }
}
