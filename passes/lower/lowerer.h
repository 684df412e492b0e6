/* lowerer.h - the state of one translation, which the files of this folder share.
 *
 * The source is only read.  A failure is a diagnostic of the target, and ends the translation.
 */
#ifndef PASSES_LOWER_LOWERER_H
#define PASSES_LOWER_LOWERER_H

#include <string.h>

#include <stil/lower.h>

#include "il/module/diagnostic.h"
#include "il/types/descriptors.h"
#include "passes/lower/lower.h"
#include "passes/meanings/meanings.h"
#include "passes/ssa/share_storage.h"

enum { MAX_PARTS = 4096 };   /* of one type; expansions are unrolled, and grow faster than this */
enum { MOST_UNROLLED = 64 }; /* elements of an array that could be stored instead */
enum { STORAGE_ALIGNMENT = 16 };

typedef enum {
    PARTS_UNKNOWN,
    PARTS_SAME,     /* one part, with the same bytes */
    PARTS_GATHERED, /* one part: a tuple or an array of the parts of its elements */
    PARTS_SPREAD,   /* the parts of its elements */
    PARTS_STORED,   /* one part: a pointer to the bytes of an array */
    PARTS_MEMBERS,  /* the scalars of a C type */
    PARTS_EXPANDED
} parts_kind;

/* What a part points at, and where that lies in the home of its var; zeros for any other part. */
typedef struct {
    uint32_t size, offset;
} stored_part;

/* What the uses of a type ask of the arrays in it.  The strongest wish counts. */
typedef enum { STORED_IF_LARGE, UNROLLED_IF_POSSIBLE, UNROLLED } unrolling;

typedef struct {
    parts_kind kind;
    stil_types types;
    const char *const *suffixes;
    const c_type *members;     /* a C type whose scalars the parts are, or NULL */
    const stil_type *whole;    /* once whole_type has worked it out */
    const uint32_t *firsts;    /* of a tuple, once first_part_of has worked them out */
    const stored_part *stored; /* for each part; NULL if none is stored */
    uint32_t stored_size;      /* of a home */
} type_parts;

static inline uint32_t stored_size_at(type_parts parts, size_t index)
{
    return parts.stored ? parts.stored[index].size : 0;
}

/* How many bytes lower_value gives for a part. */
static inline uint32_t value_size_at(type_parts parts, size_t index)
{
    return stored_size_at(parts, index) ? parts.stored[index].size : parts.types.items[index]->size;
}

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
    map sources;           /* the target's, by the address of the original */
    int32_t *opcodes; /* by the source's: 0 if unknown, -1 if the target has none, or else + 1 */
    slice *symbols;   /* by id */
    VEC(symbol *) symbol_parts;
    stil_func **outer_twins; /* by the id of a symbol; see borders.c */
    VEC(bool) crossing;      /* by the id of a type: whether values of it cross a border */
    unrolling *unrolling;    /* by the id of a type; NULL if none can be stored */
    c_reader *reader;        /* once something needs it */
    stil_module *keeper;     /* likewise: it has the types and attributes of called meanings */
    map helpers;             /* their imports, by operator and types */

    stil_func *f;       /* the source function */
    const node *assign; /* the one that is being lowered, or NULL */
    stil_builder *b;
    VEC(slice) vars, locals; /* by ref; a phi has both, and a statement is its copy in `vars` */
    VEC(stil_node *) parts;
    var_vec inputs, yields;
    storage_plan plan;
    var_vec slots; /* one for each place of the plan */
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

/* The LOWER clause of a type or an operator, or NULL. */
static inline const stil_clause *own_lowering(const lowerer *l, const stil_clause *clauses)
{
    return l->goal.checks_meanings ? NULL : stil_find_clause(clauses, STIL_CLAUSE_LOWER);
}

static inline c_reader *reader_of(lowerer *l)
{
    return l->reader ? l->reader : (l->reader = new_c_reader(l->heap, l->from->il));
}

/* ---- lower.c ---- */

/* `lowering` may be NULL.  Closing gives the target the diagnostics of the source. */
void open_lowerer(lowerer *l, stil_module *from, stil_module *to, const stil_lowering *lowering,
                  translation_goal goal);
void close_lowerer(lowerer *l);

/* ---- types.c.  After a failure, there are no parts. ---- */

type_parts parts_of(lowerer *l, const stil_type *type);

/* How many parts the elements of a tuple or an array have before element `index`. */
size_t first_part_of(lowerer *l, const stil_type *whole, size_t index);

const stil_type *tuple_of(lowerer *l, stil_types elements);

/* The same declared type in the target, if it has one and no argument is split; else NULL. */
const stil_type *same_declared_type(lowerer *l, const stil_type *type);

/* Adds the bytes of each part of a value, with no padding between them. */
bool lower_value(lowerer *l, const stil_type *type, const void *bytes, char_vec *out);

/* ---- named.c ---- */

/* What messages call an assignment. */
const char *label_of(const lowerer *l, const node *a);

/* Applies the target's operator of this name.  If it has none, that is the diagnostic. */
stil_assign *emit_by_name(lowerer *l, const char *name, const stil_attr *attrs,
                          stil_var *const *operands, size_t count);

/* Applies STEM_TYPE, or STEM if `type` is NULL, and returns its result. */
stil_var *emit_stock(lowerer *l, const char *stem, const stil_type *type, const stil_attr *attrs,
                     stil_var *const *operands, size_t count);

stil_var *new_slot(lowerer *l, uint32_t size);
stil_var *address_of_data(lowerer *l, stil_data *data);
stil_var *offset_by(lowerer *l, stil_var *address, size_t offset);
void copy_bytes(lowerer *l, stil_var *to, stil_var *from, uint32_t size);
stil_var *load_element(lowerer *l, const stil_type *scalar, stil_var *address, size_t index);
void store_elements(lowerer *l, stil_var *address, stil_var *const *scalars, size_t count);

/* The scalars of a value of a C type in memory. */
void load_scalars(lowerer *l, const c_type *type, stil_var *address, var_vec *out);
void store_scalars(lowerer *l, const c_type *type, stil_var *address, stil_var *const *scalars);

/* A name that neither module has given to a symbol. */
const char *part_name(const lowerer *l, const char *stem, const char *suffix);

static inline bool are_zeros(const char *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* A data object for a stored value. */
stil_data *new_storage(lowerer *l, const char *name, const char *bytes, uint32_t size,
                       bool constant);

/* ---- by_meaning.c ---- */

/* Expands an operation by what its table says that it means.  If it cannot, it does nothing and
 * returns the reason, which may be empty; otherwise NULL. */
const char *expand_by_meaning(lowerer *l, const node *a);

/* The same by the C of another operator, which has its operands and gives scalars. */
const char *expand_meaning_of(lowerer *l, const node *a, const stil_op_desc *op);

/* ---- given.c.  The operation is lowered between these two. ---- */

stil_var *begin_given_derivative(lowerer *l, const node *a, const char *text);
void end_given_derivative(lowerer *l, stil_var *sum);

/* ---- stored_types.c ---- */

bool has_large_arrays(const stil_module *m);

/* Fills in `unrolling`, before anything asks for the parts of a type. */
void choose_stored_types(lowerer *l);
bool is_to_be_stored(const lowerer *l, const stil_type *type);

/* ---- storage.c ---- */

/* Makes the slots of the function that is being begun. */
void begin_storage(lowerer *l);

/* Where stored part `index` of a phi or a result is kept. */
stil_var *home_of(lowerer *l, const node *var, size_t index);

/* Copies the stored ones among the parts that were made for a result, and points those at home. */
void bring_home(lowerer *l, const node *var, stil_var **made);

void copy_to_stored_phis(lowerer *l, const block *from);

/* ---- calls.c ---- */

typedef enum { AS_PARTS, AS_WHOLES } passing;

const stil_type *lower_signature(lowerer *l, const stil_type *type, passing form);

typedef struct {
    const stil_type *type; /* the callee's, in the source */
    passing form;
    stil_func *callee; /* or else a function as a value: */
    stil_var *value;
    const node *source; /* the call whose homes take the stored results, or NULL for new slots */
} pending_call;

/* Adds all results to `results`, stored ones too.  It may add to `args`. */
stil_assign *make_call(lowerer *l, pending_call call, var_vec *args, var_vec *results);

/* Writes the stored results of a function of this source type, and leaves those to be returned. */
void write_stored_results(lowerer *l, const stil_type *type, passing form, var_vec *results);

/* ---- borders.c ---- */

/* Whether outside code sees the symbol, and its values are kept whole for that. */
bool is_at_border(const lowerer *l, const symbol *s);

/* Whether a global stays one global for that reason, whatever its parts are. */
bool is_kept_whole(lowerer *l, const symbol *global);

static inline bool crosses_border(const lowerer *l, const stil_type *type)
{
    return type->id < l->crossing.count && l->crossing.at[type->id];
}

/* Fills in `crossing`, before anything asks for the parts of a type. */
void find_borders(lowerer *l);

/* The one type that a value has at a border; NULL if it has no parts. */
const stil_type *whole_type(lowerer *l, const stil_type *type);

/* Whether that is a pointer, because the type is an array that is too large for a struct. */
bool is_passed_by_pointer(lowerer *l, const stil_type *type);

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

/* The one part of a symbol or of a type, or else NULL. */
static inline stil_node *only_symbol(const lowerer *l, const symbol *s)
{
    slice parts = l->symbols[s->id];
    return parts.count == 1 ? l->symbol_parts.at[parts.first - 1] : NULL;
}

const stil_type *only_type(lowerer *l, const stil_type *type);

/* Makes it the symbol that messages speak of. */
void turn_to(lowerer *l, const symbol *s);

/* These give what was made for a symbol its notes, those of its parameters, and its attributes. */
void describe_as(lowerer *l, const symbol *s, symbol *made);
void describe_func_as(lowerer *l, const stil_func *f, stil_func *made, bool is_whole);
void complete_item(lowerer *l, const stil_item *item, stil_item *made);

void lower_symbols(lowerer *l);

/* ---- vars.c ---- */

/* Adds the parts of a var of the source to a list. */
void add_parts(lowerer *l, const node *var, var_vec *list);
stil_var *lower_cond(lowerer *l, const node *stmt);

/* The parts of a stored literal are addresses, which must be computed before any of its uses. */
void define_stored_literals(lowerer *l);

/* ---- assignments.c and body.c ---- */

/* Notes the parts of a var of the source, and names those that were made from `first_new` on. */
void define_parts(lowerer *l, const node *var, stil_var *const *parts, ref first_new);

void lower_assign(lowerer *l, node *a);
void lower_body(lowerer *l, stil_func *from, stil_func *to);

#endif
