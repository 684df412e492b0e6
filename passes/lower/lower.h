/* lower.h - translating a module, and the passes that follow an IL's chain. */
#ifndef PASSES_LOWER_LOWER_H
#define PASSES_LOWER_LOWER_H

#include "il/module/layout.h"

/* A chain of ILs that is longer than this is taken to be a circle. */
enum { LONGEST_CHAIN = 100 };

/* An operation whose meaning is called, since it could not be read.  The call passes a *frame* that
 * has the operands and has room for the results, at the offsets of the site. */
typedef struct called_meaning {
    const stil_il *il;
    const stil_op_desc *op;
    stil_site site;
    const char *helper; /* the name of the import, unless the operator's evaluator is called */
    struct called_meaning *next;
} called_meaning;

/* The frame of a helper begins with the attributes, which take this many bytes each. */
enum { ROOM_FOR_ATTR = 8 };

/* The import that runs an evaluator.  It takes the address of a called_meaning, and the frame.  If
 * it gives a code, it keeps that too, and the trap that follows stands for it. */
#define EVALUATOR_IMPORT "stil.evaluate"
enum { PENDING_TRAP = STIL_TRAP_NO_MEANING };

/* What a lowered module relies on, and so must outlive it.  Empty when zeroed. */
typedef struct {
    stil_module *keepers; /* all the rest lies in these */
    called_meaning *calls;
} lowering_residue;

void free_residue(lowering_residue *residue);

typedef enum { CALLS_NO_MEANING, CALLS_HELPERS, CALLS_EVALUATORS } meaning_calls;

/* What a back end, or the checker of lowerings, asks of a translation. */
typedef struct {
    /* For a last step within one IL, which keeps only what the back end can write; else NULL. */
    bool (*has_meaning)(const stil_op_desc *op);
    bool is_for_back_end;
    bool lacks_structs; /* so that nothing is kept whole at a border */
    meaning_calls calls;
    lowering_residue *residue;

    /* Meanings alone are used, and trap wherever C would be undefined.  A guard that holds traps
     * with STIL_TRAP_UNCAUGHT, so that the two can be told apart. */
    bool checks_meanings;

    /* Tuples are split too, an operator stays only if nothing can expand it, and the code gets the
     * annotations below. */
    bool is_for_derivatives;
} translation_goal;

#define STORED_SIZE_KEY "stored_bytes" /* on a parameter that points at a stored array */
#define CONSTANT_KEY "constant"        /* on a copy of a var: its derivative counts as zero */
#define GIVEN_KEY "derivative" /* on a select: its derivative is that of the operand not chosen */

/* ---- runtime.c ---- */

/* On its imports of malloc and free, and on its calls of them. */
#define TEMPORARY_KEY "temporary"
#define SHARER_KEY "shares_calls"

bool is_malloc(const symbol *s);
bool is_free(const symbol *s);
bool is_sharer(const symbol *s);

/* stil_lower, for any IL and goal. */
bool lower_in_place(stil_module *module, const stil_il *il, translation_goal goal);

/* Each of these takes a module down its IL's chain.  It returns the module itself if that needs no
 * step, and otherwise a new one, which has diagnostics if anything failed.  NULL means that memory
 * has run out. */

/* Until the goal has a meaning for every operator. */
stil_module *lower_for_meanings(stil_module *module, translation_goal goal);

/* To `base`, which lies in a layer above this one and so is given.  If a C type must cross a border
 * as itself, the IL also has the user's types, and two operators that move such a value from and to
 * memory. */
stil_module *lower_to_base(stil_module *module, const stil_il *base, translation_goal goal);

/* To `base`, and from there by one more lowering.  `prepare` may be NULL; it is given a private
 * copy in SSA form before that. */
stil_module *lower_beyond_base(stil_module *module, const stil_il *base, translation_goal goal,
                               const stil_lowering *last,
                               void (*prepare)(const stil_module *original, stil_module *m));

/* The first gives a value of the type of its second operand. */
extern const stil_op_desc load_whole_op, store_whole_op;

static inline bool has_whole_access(const stil_il *il)
{
    return il->num_ops && il->ops[il->num_ops - 1] == &store_whole_op;
}

/* The module's import of a C function, which is added if need be.  An import must have its C name,
 * so an internal symbol makes way. */
stil_func *import_c_function(stil_module *m, const char *name, const stil_type *type);

/* stil_translate, to any IL and for any goal. */
stil_module *translate_for(stil_module *from, const stil_il *il, const stil_lowering *lowering,
                           translation_goal goal);

/* Copies the diagnostics of a module that was made from `m`. */
void adopt_diagnostics(stil_module *m, stil_module *from);

#endif
