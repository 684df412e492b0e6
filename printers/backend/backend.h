/* backend.h - what the C and LLVM back ends share: a private module, and its symbols' C names. */
#ifndef PRINTERS_BACKEND_BACKEND_H
#define PRINTERS_BACKEND_BACKEND_H

#include "passes/passes.h"
#include "printers/backend/namer.h"
#include "printers/buffer.h"

typedef struct {
    stil_module *original;
    stil_module *m; /* lowered, in SSA form, and with nothing that is unused */
    heap *heap;     /* its heap, which frees all that a back end allocates */
    stil_namer *keywords, *namer;
    const char **names; /* by symbol id */

    stil_func *main;  /* a program's, or NULL */
    stil_func *usage; /* an import that `main` gives its complaint to, and the back end defines */
} backend;

/* Fills in a zeroed `b`, up to its namers.  `target` is what messages call the language. */
bool open_backend(backend *b, stil_module *module, const char *target,
                  bool (*has_meaning)(const stil_op_desc *));

/* Names the symbols, those that are seen from outside first.  None gets a name in `b->namer`. */
void name_symbols(backend *b);

/* What the linker knows an import by, once it has been named. */
const char *link_name(const backend *b, const symbol *s);

/* Writes the text unless anything has failed, passes diagnostics on, and frees all. */
bool close_backend(backend *b, FILE *file, const buffer *text);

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

bool is_stack_slot(const stil_func *f, const node *a);

/* Whether the operator is one of `base`, in whichever IL. */
bool is_stock_op(const stil_op_desc *op);

/* ---- program.c ---- */

/* Gives a module that is a program a `main` as C has it. */
void add_main(backend *b);

/* ---- c_words.c: words with spaces between ---- */

/* What the headers that emitted C includes declare in ISO C, and all else that is not free. */
extern const char iso_functions[], reserved_words[];

bool is_among_words(const char *words, const char *word);

/* For an import of a common function of libc at the type that libc gives it, that type in letters,
 * which end in a dot if it is variadic.  Otherwise NULL. */
const char *libc_prototype(const symbol *s);

#endif
