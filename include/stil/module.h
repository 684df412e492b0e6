/* module.h - modules, their symbols, and diagnostics. */
#ifndef STIL_MODULE_H
#define STIL_MODULE_H

#include <stil/type.h>

STIL_BEGIN_API

/* ---- Modules ---- */

/* Zero is the default of every field. */
typedef struct {
    unsigned pointer_bits; /* 32, or 64 (the default) */
    unsigned threads;      /* for reading, passes and writing: by default 1; at most 256 are used */
    size_t max_bytes;      /* past this, the module reports that memory has run out */
    uint64_t reserved[6];
} stil_module_options;

/* `options` may be NULL.  Returns NULL only if there is no memory, within `max_bytes`, for the
 * module itself. */
stil_module *stil_new_module(const stil_il *il, const stil_module_options *options);

/* Frees the module, which ends the life of every handle into it. */
void stil_module_release(stil_module *module);

/* What the module was made with, or has been lowered to. */
const stil_il *stil_module_il(const stil_module *module);
unsigned stil_module_pointer_bits(const stil_module *module);

/* The memory that the module holds now. */
size_t stil_module_bytes(const stil_module *module);

/* Names a file for positions to point into.  With its text, which is copied and may be NULL,
 * diagnostics show the line. */
const stil_source *stil_new_source(stil_module *module, const char *name, const char *text,
                                   size_t length);
const char *stil_source_name(const stil_source *source);

/* ---- Symbols.  Their names are not empty, and are unique in the module. ---- */

/* A function of a function or method type, with its parameters but no body yet. */
stil_func *stil_new_func(stil_module *module, const char *name, const stil_type *type);

/* A function that the host or the linker supplies.  STIL_EFFECTS is safe for any. */
stil_func *stil_import_func(stil_module *module, const char *name, const stil_type *type,
                            stil_traits traits);

/* A global that starts as `*initial`, or as its type's default if that is NULL. */
stil_global *stil_new_global(stil_module *module, const char *name, const stil_type *type,
                             const stil_value *initial);

/* A copy of `bytes`, or zeros if that is NULL.  The alignment is a power of two up to 65536. */
stil_data *stil_new_data(stil_module *module, const char *name, const void *bytes, size_t size,
                         size_t alignment, bool constant);

/* An item of a kind that the IL declares.  `attrs` may be NULL and be set later, so that items can
 * refer to each other. */
stil_item *stil_new_item(stil_module *module, const char *name, const char *kind,
                         const stil_attr *attrs);
void stil_set_item_attrs(stil_item *item, const stil_attr *attrs);

typedef enum { STIL_INTERNAL, STIL_EXPORTED, STIL_IMPORTED } stil_linkage;

/* A symbol starts out internal.  An imported one has no body, initial value or bytes. */
stil_linkage stil_linkage_of(const stil_node *symbol);
void stil_set_linkage(stil_node *symbol, stil_linkage linkage);

/* Symbols by name (NULL, with no diagnostic, if there is none), and in order of creation. */
stil_node *stil_find_symbol(stil_module *module, const char *name);
stil_func *stil_find_func(stil_module *module, const char *name);
stil_node *stil_first_symbol(const stil_module *module);
stil_node *stil_next_symbol(const stil_node *symbol);
stil_func *stil_first_func(const stil_module *module);
stil_func *stil_next_func(const stil_func *func);

/* The traits of an imported function; STIL_EFFECTS for any other. */
stil_traits stil_func_traits(const stil_func *func);

/* The value that a global starts as. */
stil_value stil_global_initial(const stil_global *global);

/* What a data object was made with.  Its bytes are NULL if they are zeros. */
const void *stil_data_bytes(const stil_data *data);
size_t stil_data_size(const stil_data *data);
size_t stil_data_alignment(const stil_data *data);
bool stil_data_is_constant(const stil_data *data);

/* The name of an item's kind, and one attribute for each field of that. */
const char *stil_item_kind(const stil_item *item);
const stil_attr *stil_item_attrs(const stil_item *item);

/* ---- Linking.  The target's IL must have what is copied, which arrives in SSA form.  The target
 * gets any diagnostics.  doc/linking.md says what becomes of names. ---- */

/* Copies a function of another module, with all that it needs, and exports none of that. */
stil_func *stil_copy_func(stil_module *to, stil_func *func);

/* Adds all of `from` to `to`, where the exports of each stand for the imports of the other. */
bool stil_link(stil_module *to, stil_module *from);

/* ---- Diagnostics ---- */

/* Only the library makes one. */
typedef struct stil_diagnostic {
    const char *message;
    stil_pos position;
    stil_func *func;  /* the function that it concerns, or NULL */
    stil_node *node;  /* the node at fault, or NULL */
    const char *note; /* NULL, or words about a second place that takes part */
    stil_pos note_position;
} stil_diagnostic;

/* Adds an error of the front end's own.  An unknown `position` stands for that of the node; for a
 * function that is being built, as in a lowering, for that of its builder.  The builder itself may
 * be given for that function. */
void stil_error(stil_node *node, stil_pos position, const char *format, ...) STIL_PRINTF(3, 4);

/* Gives a note to the last diagnostic of the node's function, or else of its module. */
void stil_note(stil_node *node, stil_pos position, const char *format, ...) STIL_PRINTF(3, 4);

/* Whether the module is free of diagnostics so far.  Poison is not. */
bool stil_ok(const stil_module *module);

/* The module's own diagnostics, then those of each function in order; at most 100 of each. */
const stil_diagnostic *stil_first_diagnostic(const stil_module *module);
const stil_diagnostic *stil_next_diagnostic(const stil_diagnostic *diagnostic);

/* Derives the parents, edges, dominance, types and use counts of a module or of one function
 * again, and adds a diagnostic wherever they differ.  Returns whether it has no diagnostics. */
bool stil_verify(stil_node *module_or_func);

STIL_END_API
#endif
