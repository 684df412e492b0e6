/* text.h - reading and writing the text form, and showing diagnostics. */
#ifndef STIL_TEXT_H
#define STIL_TEXT_H

#include <stdio.h>

#include <stil/module.h>
#include <stil/registry.h>

STIL_BEGIN_API

/* Reads and verifies a module, whose IL must be in the registry.  `name` is the file's name in
 * positions, and `options` may be NULL; the file itself gives the pointer width.  Bad input gives a
 * module with diagnostics. */
stil_module *stil_read_text(const stil_registry *registry, const char *name, const char *text,
                            size_t length, const stil_module_options *options);

/* The `flags` of the calls below are a set of these bits.  Any other is an error: a diagnostic of
 * the module, with nothing printed, or from the calls that print errors, one more error. */
enum {
    STIL_PRINT_POSITIONS = 1 << 0, /* source positions, in a form that is read back */
    STIL_PRINT_COLOR = 1 << 1,     /* a terminal's colours */
    STIL_PRINT_USES = 1 << 2,      /* in comments: use counts, */
    STIL_PRINT_EDGES = 1 << 3,     /* the predecessors and successors of every block, */
    STIL_PRINT_TYPES = 1 << 4,     /* and the types of operands */
    STIL_PRINT_IDS = 1 << 5        /* names end in their stil_id, so edits do not change them */
};

/* Prints a module or any one node, which may be broken or half built.  A var prints as the
 * assignment that defines it.  Returns false if writing failed, or if memory runs out or has done
 * so in the module. */
bool stil_print(FILE *file, const stil_node *node, unsigned flags);

/* Zero is the default of every field. */
typedef struct {
    unsigned flags;
    /* Words for a comment on a symbol, local, statement, block or assignment, or NULL for none. */
    const char *(*comment)(const stil_node *node, void *user);
    void *user;
    uint64_t reserved[6];
} stil_print_options;

/* stil_print, with options. */
bool stil_print_with(FILE *file, const stil_node *node, const stil_print_options *options);

/* For a debugger: prints on standard error, with use counts and edges. */
void stil_dump(const stil_node *node);

/* What stil_print writes, for the caller to free(); NULL if memory ran out. */
char *stil_to_string(const stil_node *node, unsigned flags);

/* Prints `file:line:column: error: message`, then the line and a caret if its source has text. */
void stil_print_error(FILE *file, stil_pos position, const char *message, unsigned flags);

/* The same with `note:`, for what is no fault. */
void stil_print_note(FILE *file, stil_pos position, const char *message, unsigned flags);

/* Prints each of the module's diagnostics so, and the IL around a node that is at fault.  Of poison
 * it says that memory ran out. */
void stil_print_diagnostics(FILE *file, const stil_module *module, unsigned flags);

/* A line of a listing, as stil_list_machine_code gives it and a view takes it. */
typedef struct {
    const char *stage; /* "select" or "allocate" */
    const char *text;  /* without its end; two spaces at its start are one level of depth */
    stil_pos position;
    uint32_t mark; /* by which a view that watches the module knows what the line came from */
    uint64_t reserved[4];
} stil_listed_line;

/* Prints the reference of an IL's types, items and operators, as Markdown. */
bool stil_print_reference(FILE *file, const stil_il *il);

STIL_END_API
#endif
