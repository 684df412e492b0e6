/* slots.h - what infer.c and specialize.c share.
 *
 * A type is *open* if its table calls it unspecialised.  A *slot* is one occurrence of an open type
 * in the type of a var, a signature, a global, a literal or an attribute: a tuple of two images has
 * two.  Slots that must get the same specialised type, or *kind*, form a *class*.  A class is
 * `shared` if it has one kind in the whole module, as that of a global does.  The other classes of
 * a signature act as the function's type variables, which each call sets for itself.
 */
#ifndef PASSES_SPECIALIZE_SLOTS_H
#define PASSES_SPECIALIZE_SLOTS_H

#include "builders/language/closure_ops.h"

typedef struct {
    const stil_type *open;
    uint32_t leader;
    stil_type_kind kind; /* in a leader: what is demanded of the class, or 0 */
    const node *use;     /* and by what */
    bool shared;
} slot;

/* A call, or a function as a value. */
typedef struct {
    stil_func *caller, *callee;
    uint32_t first;     /* in `site_slots`: one for each slot of the callee's signature */
    uint32_t next_call; /* of the same callee, plus one */
} site;

typedef struct {
    uint32_t first_slot; /* of its type, or of an item's attributes */
    uint32_t body_slot;  /* the first of a function's body */
    uint32_t first_site, end_site, first_call;
    uint32_t first_capture, num_captures; /* in `site_slots`: what its closures hold, if known */
    bool is_referenced;                   /* by an attribute, which cannot say at what type */
} symbol_slots;

typedef struct {
    stil_module *m;
    heap *heap;
    index_vec counts; /* by type id: its slots, plus one */
    VEC(slot) slots;
    VEC(site) sites;
    index_vec site_slots;
    symbol_slots *symbols; /* by id */
    bool has_closures;
    closure_ops closures;
} slot_graph;

static inline bool is_open(const stil_type *type)
{
    return type->desc && stil_find_clause(type->desc->clauses, STIL_CLAUSE_FORM);
}

/* The types that a type is made of, by number.  An argument that is an integer is NULL. */
static inline size_t num_inner_types(const stil_type *type)
{
    return type->desc ? type->num_args : type->num_elements + type->num_params + type->num_results;
}

static inline const stil_type *inner_type(const stil_type *type, size_t index)
{
    return type->desc ? type->args[index].type : type->parts[index];
}

/* Slots are numbered in a preorder of the type. */
uint32_t count_slots(slot_graph *g, const stil_type *type);

slot *class_of(const slot_graph *g, uint32_t index);

/* Calls `visit` on the locals and then the results of a body, and `finish` on each node that has
 * operands.  Slots are numbered in this order: in `finish`, a node's literals and then attributes.
 */
void walk_body(stil_func *f, void (*visit)(void *, node *), void (*finish)(void *, node *),
               void *with);

/* Numbers the slots of the module and finds their classes; a conflict is a diagnostic. */
bool infer_slots(slot_graph *g);

#endif
