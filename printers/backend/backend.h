/* backend.h - what the C and LLVM back ends share: a private module, and its symbols' names. */
#ifndef PRINTERS_BACKEND_BACKEND_H
#define PRINTERS_BACKEND_BACKEND_H

#include "passes/passes.h"
#include "printers/backend/c_layout.h"
#include "printers/backend/namer.h"
#include "printers/buffer.h"

typedef struct {
    stil_module *original;
    stil_module *m; /* lowered, in SSA form, and with nothing that is unused */
    heap *heap;     /* its heap, which frees all that a back end allocates */

    layouts layouts;

    /* A module that exports no function has not said which are wanted, so all of them are. */
    bool exports_all;

    heap words_heap;
    map table_words;    /* of each IL that the module may be lowered through: see add_table_words */
    stil_namer *taken;  /* has those words, and all that C keeps for itself */
    stil_namer *namer;  /* within that: the names of the file */
    const char **names; /* by symbol id: identifiers.  The linker knows a symbol by its own name. */

    stil_func *main;  /* a program's, or NULL */
    stil_func *usage; /* an import that `main` gives its complaint to, and the back end defines */
} backend;

extern const translation_goal c_goal;

/* Fills in a zeroed `b`.  The goal says what the target can write. */
bool open_backend(backend *b, stil_module *module, translation_goal goal, unsigned flags);

/* Writes the text unless anything has failed, passes diagnostics on, and frees all. */
bool close_backend(backend *b, FILE *file, const buffer *text);

/* Frees all, and leaves the original as it is. */
void abandon_backend(backend *b);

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

/* Whether the operator is one of `base`, in whichever IL. */
bool is_stock_op(const stil_op_desc *op);

/* Whether the node applies the operator of `base` that has this name. */
bool applies_stock_op(const stil_func *f, const node *a, const char *name);

/* Whether the module would go wrong where pointers have another width than its own. */
bool needs_pointer_width(const backend *b);

/* ---- linking.c ---- */

/* Before lowering: exports what `exports_all` says, and replaces names that no header can have. */
void choose_exports(backend *b);

/* For a module that needs the collector: no export may take the place of what that calls. */
bool make_way_for_collector(backend *b);

/* Reports each name that the linker would take for something else too. */
bool check_link_names(backend *b);

/* Fills in `names`. */
void name_symbols(backend *b);

/* A further name of an export for the linker, which is its own but is no identifier; or NULL. */
const char *alias_of(const symbol *s);

/* ---- stand_ins.c ---- */

/* Sees to it that no call goes to an exported name, and that no variadic function is a value. */
void add_stand_ins(backend *b);

/* ---- program.c ---- */

/* Gives a module that is a program a `main` as C has it. */
void add_main(backend *b);

/* ---- collected.c ---- */

/* Makes the allocations that are annotated `collected` take their memory from the collector. */
void use_collector(backend *b);

/* ---- c_words.c: words with spaces between ---- */

extern const char iso_functions[], unasked_functions[], collector_functions[];
extern const char c_keywords[], reserved_words[];

bool is_among_words(const char *words, const char *word);

/* For an import of a common function of libc at the type that libc gives it, that type in letters,
 * which end in a dot if it is variadic.  Otherwise NULL. */
const char *libc_prototype(const symbol *s);

/* For a variadic import, the number of parameters that stand before its dots; otherwise 0. */
size_t num_fixed_params(const symbol *s);

#endif
