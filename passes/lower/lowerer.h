/* lowerer.h - the state of one translation, which the files of this folder share.
 *
 * The source is only read.  A failure is a diagnostic of the target, and ends the translation.
 */
#ifndef PASSES_LOWER_LOWERER_H
#define PASSES_LOWER_LOWERER_H

#include <stil/lower.h>

#include "il/module/diagnostic.h"
#include "il/types/descriptors.h"
#include "passes/lower/lower.h"

enum { MAX_PARTS = 4096 }; /* of one type; expansions are unrolled, and grow faster than this */

typedef enum {
    PARTS_UNKNOWN,
    PARTS_SAME,     /* one part, with the same bytes */
    PARTS_GATHERED, /* one part: a tuple or an array of the parts of its elements */
    PARTS_SPREAD,   /* the parts of its elements */
    PARTS_EXPANDED
} parts_kind;

typedef struct {
    parts_kind kind;
    stil_types types;
    const char *const *suffixes;
    const stil_type *whole; /* once whole_type has worked it out */
} type_parts;

typedef VEC(stil_var *) var_vec;
typedef VEC(const stil_type *) type_vec;

/* Where the parts of something begin in a list, plus one, and how many there are. */
typedef struct {
    uint32_t first, count;
} slice;

typedef struct {
    stil_module *from, *to;
    const stil_lowering *lowering;
    translation_goal goal;
    heap *heap;
    void *state;
    const char *owner; /* the name of the symbol that is being lowered */
    stil_pos position; /* of what is being lowered, in the target's sources */

    VEC(type_parts) types; /* by id */
    map ops, sources;      /* the target's, by name and by the address of the original */
    int32_t *opcodes; /* by the source's: 0 if unknown, -1 if the target has none, or else + 1 */
    slice *symbols;   /* by id */
    VEC(symbol *) symbol_parts;
    stil_func **outer_twins; /* by the id of a symbol; see borders.c */
    VEC(bool) crossing;      /* by the id of a type: whether values of it cross a border */

    stil_func *f; /* the source function */
    stil_builder *b;
    VEC(slice) vars, locals; /* by ref; a phi has both, and a statement is its copy in `vars` */
    VEC(stil_node *) parts;
    var_vec inputs, yields;
} lowerer;

typedef struct {
    stil_expansion public;
    lowerer *l;
    const type_parts *wanted; /* while a value is expanded, with what it has yielded */
    uint32_t num_values;
    char_vec *bytes;
    type_vec types; /* while a type is */
    VEC(const char *) suffixes;
} expansion;

static inline expansion new_expansion(lowerer *l)
{
    return (expansion){{l->from, l->to, l->lowering->user, .state = l->state}, .l = l};
}

static inline bool is_going(const lowerer *l)
{
    return stil_ok(l->to) && stil_ok(l->from);
}

#define refuse(l, ...) report((blame){.module = (l)->to, .position = (l)->position}, __VA_ARGS__)

/* ---- types.c.  After a failure, there are no parts. ---- */

type_parts parts_of(lowerer *l, const stil_type *type);

/* A tuple or a function type of the parts of its own types. */
const stil_type *lower_compound(lowerer *l, const stil_type *type);

const stil_type *tuple_of(lowerer *l, stil_types elements);

/* The first `num_params` of the types are the parameters, and the others the results. */
const stil_type *signature_of(lowerer *l, stil_type_kind kind, type_vec types, size_t num_params);

/* The same declared type in the target, if it has one and no argument is split; else NULL. */
const stil_type *same_declared_type(lowerer *l, const stil_type *type);

/* Adds the bytes of each part of a value, with no padding between them. */
bool lower_value(lowerer *l, const stil_type *type, const void *bytes, char_vec *out);

/* ---- borders.c ---- */

/* Whether outside code sees the symbol, and its values are kept whole for that. */
bool is_at_border(const lowerer *l, const symbol *s);

static inline bool crosses_border(const lowerer *l, const stil_type *type)
{
    return type->id < l->crossing.count && l->crossing.at[type->id];
}

/* Fills in `crossing`, before anything asks for the parts of a type. */
void find_borders(lowerer *l);

/* The one type that a value has at a border; NULL if it has no parts. */
const stil_type *whole_type(lowerer *l, const stil_type *type);
const stil_type *whole_signature(lowerer *l, const stil_type *type);

/* These take vars for a list of the source's types, and add them to `out` in their other form. */
void pack(lowerer *l, stil_types types, stil_var *const *parts, var_vec *out);
void unpack(lowerer *l, stil_types types, stil_var *const *wholes, var_vec *out);

/* `whole` has zeroed room for a value of the whole type. */
bool write_whole_value(lowerer *l, const stil_type *type, const char *bytes, char *whole);

/* Builds the twin that only calls the other. */
void join_twins(lowerer *l, const stil_func *source, stil_func *inner, stil_func *outer);

/* ---- symbols.c ---- */

/* What stands for a symbol where it is named and not called; NULL if it has not exactly one part.
 */
stil_node *symbol_as_value(lowerer *l, const symbol *s);

stil_pos lower_position(lowerer *l, stil_pos position);
const annotations *lower_annotations(lowerer *l, const annotations *list);

/* The notes of one part of a var, local or symbol. */
notes lower_notes(lowerer *l, notes whole, type_parts parts, size_t index);

/* False, with no diagnostic, if a type or a symbol that must have one part has not. */
bool lower_attrs(lowerer *l, attr_fields fields, const stil_attr *attrs, stil_attr *out);

void lower_symbols(lowerer *l);

/* ---- assignments.c and body.c ---- */

/* Adds the parts of a var of the source to a list. */
void add_parts(lowerer *l, const node *var, var_vec *list);

/* Notes the parts of a var of the source, and names those that were made from `first_new` on. */
void define_parts(lowerer *l, const node *var, stil_var *const *parts, ref first_new);

void lower_assign(lowerer *l, node *a);
void lower_body(lowerer *l, stil_func *from, stil_func *to);

#endif
