/* backend.h - what the C and LLVM back ends share: a private module, and its symbols' names. */
#ifndef TARGETS_COMMON_BACKEND_H
#define TARGETS_COMMON_BACKEND_H

#include <stil/backend.h>

#include "il/links.h"
#include "il/support/buffer.h"
#include "ops/stock_ids.h"
#include "passes/lower/lower.h"
#include "targets/common/c_layout.h"
#include "targets/vectors/fit.h"

typedef struct {
    stil_module *original;
    stil_module *m; /* lowered, in SSA form, and with nothing that is unused */
    heap *heap;     /* its heap, which frees all that a back end allocates */

    lowering_residue residue;
    layouts layouts;

    /* A module that exports no function has not said which are wanted, so all of them are. */
    bool exports_all;

    /* The target's calls reach the module's own exports whatever a linker does.  It sets this. */
    bool binds_own_calls;
    const vector_target *vectors; /* and these three */
    const struct calling_convention *convention;
    bool optimizes; /* no compiler comes after it, to tidy what a lowering leaves */

    heap words_heap;
    map table_words;    /* of each IL that the module may be lowered through: see add_table_words */
    stil_namer *taken;  /* has those words, and all that C keeps for itself */
    stil_namer *namer;  /* within that: the names of the file */
    const char **names; /* by symbol id: identifiers.  The linker knows a symbol by its own name. */

    stil_func *main;  /* a program's, or NULL */
    stil_func *usage; /* an import that `main` gives its complaint to, and the back end defines */
} backend;

/* What a namer gave, or "" after noting that memory has run out. */
const char *named(const backend *b, const char *name);

static inline bool is_visible(const symbol *s)
{
    return s->linkage != STIL_INTERNAL;
}

/* Whether a call gives its results through pointers, as all do but a function's only one. */
static inline bool has_out_params(const stil_type *type)
{
    return type->num_results > (type->kind == STIL_TYPE_FUNC);
}

static inline size_t num_c_params(const stil_type *type)
{
    return type->num_params + (has_out_params(type) ? type->num_results : 0);
}

/* What the C function itself returns: the only result, a method's status, or NULL for nothing. */
static inline const stil_type *returned_type(const stil_type *type)
{
    stil_types all = call_results(type);
    return type->kind == STIL_TYPE_METHOD || all.count == 1 ? all.items[all.count - 1] : NULL;
}

static inline const stil_type *callee_type(const stil_func *f, const node *a)
{
    return a->kind == NODE_CALL            ? a->spill->symbol->type
           : a->kind == NODE_CALL_INDIRECT ? type_of(f, operand(f, a, 0))
                                           : NULL;
}

/* Whether the node applies this operator of `base`. */
bool applies_stock_op(const stil_func *f, const node *a, stock_id id);

/* The pointer from which a few small offsets, as of fields, have led to this one. */
const node *root_of_fields(const stil_func *f, const node *pointer);

/* Whether an add_ptr may start at or near null, and go far enough to reach an object. */
bool may_lead_from_null(const stil_func *f, const node *a);

/* Whether a load or a store does. */
bool names_any_region(const stil_module *m);

/* Whether the module would go wrong where pointers have another width than its own. */
bool needs_pointer_width(const backend *b);

#endif
