/* names.h - bindings, and the nested functions that see them.
 *
 * Whether a binding is captured, or ever assigned to, is not known where it is first used.  So each
 * function reads and writes it as a local that stays in the code.  When the outermost function is
 * finished, captures.c turns some of those locals into cells, and the rest into SSA.
 */
#ifndef BUILDERS_NAMES_H
#define BUILDERS_NAMES_H

#include "builders/language/language.h"

/* A binding as one function has it. */
typedef struct view {
    stil_binding *binding;
    struct unit *unit;
    struct view *outer; /* NULL in the binding's own function */
    node *local, *cell; /* the second holds its cell, and is made when first needed */
} view;

struct stil_binding {
    const char *name;
    const stil_type *type;
    stil_binding_kind kind;
    stil_pos position;
    struct unit *owner;
    stil_binding *shadowed;
    view *view;      /* the innermost so far; NULL once it is out of sight */
    uint64_t serial; /* when it was last bound */
    const void *run; /* code that does not repeat without binding it anew: see current_run */
    node *creation;  /* the write that its `bind` made; NULL if control cannot skip that */
    block *fork;     /* where control may turn off, to come to a use without it (skips.c) */

    /* A hidden bool, for a type with no default: whether the variable has been given a value.  It
     * is made only if a use may come before that. */
    stil_binding *has_value;

    bool is_defined, is_captured;
    bool changes;        /* after a closure may have seen it */
    bool holds_cell;     /* its type is a cell's */
    bool is_exposed;     /* its cell has been asked for */
    struct unit *sooner; /* the function whose closure, made before the definition, is its value */
};

/* A function of a family. */
typedef struct unit {
    struct family *family;
    struct unit *outer;
    stil_builder *builder;
    uint32_t depth, first_block, first_hoisted;
    VEC(view *) views; /* of its own bindings, and of those that it captures */
    ref_vec creations; /* the writes that begin a variable */
    node *closure;     /* in the outer function */
    bool has_gotos;
    stil_builder held; /* its builder as it was finished */
} unit;

typedef struct {
    uint32_t first;  /* in `visible` */
    uint64_t serial; /* when it was opened */
} name_block;

/* An outermost function, and all that are nested in it. */
typedef struct family {
    heap *heap;
    map names;
    VEC(stil_binding *) visible, hoisted;
    VEC(name_block) blocks;
    VEC(unit *) open, all;
    uint64_t serial;
} family;

/* The unit of a builder that is the innermost at work, or NULL after an error. */
unit *unit_of(stil_builder *b);
unit *open_unit(family *fam, stil_builder *b);
void close_unit(unit *u);

/* The local that holds the binding's cell. */
node *cell_local(view *v);

/* The block that the function begins with. */
block *entry_of(const stil_builder *b);

/* Deals with the uses that can be reached without their `bind`, in a whole family (skips.c). */
void settle_skips(family *fam);

/* Settles what each binding is, in all the functions of a family (captures.c). */
void settle_captures(family *fam);

/* All of stil_finish for a builder that has used names. */
bool finish_with_names(stil_builder *b);

#endif
