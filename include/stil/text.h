/* text.h - reading and writing the text form, and showing diagnostics. */
#ifndef STIL_TEXT_H
#define STIL_TEXT_H

#include <stdio.h>

#include <stil/module.h>
#include <stil/registry.h>

STIL_BEGIN_API

/* Reads and verifies a module, whose IL must be in the registry.  `name` is the file's name in
 * positions, and `options` may be NULL.  Bad input gives a module with diagnostics. */
stil_module *stil_read_text(const stil_registry *registry, const char *name, const char *text,
                            size_t length, const stil_module_options *options);

/* The `flags` of the calls below are a set of these bits. */
enum {
    STIL_PRINT_POSITIONS = 1 << 0, /* source positions, in a form that is read back */
    STIL_PRINT_COLOR = 1 << 1      /* terminal colours in diagnostics */
};

/* Prints a module or any one node, which may be broken or half built.  A var prints as the
 * assignment that defines it.  Returns false if writing failed or memory ran out. */
bool stil_print(FILE *file, const stil_node *node, unsigned flags);

/* The same text, for the caller to free(); NULL if memory ran out. */
char *stil_to_string(const stil_node *node, unsigned flags);

/* Prints `file:line:column: error: message`, then the line and a caret if its source has text. */
void stil_print_error(FILE *file, stil_pos position, const char *message, unsigned flags);

/* Prints each of the module's diagnostics so.  Of poison it says that memory ran out. */
void stil_print_diagnostics(FILE *file, const stil_module *module, unsigned flags);

/* Prints the reference of an IL's types, items and operators, as Markdown. */
bool stil_print_reference(FILE *file, const stil_il *il);

STIL_END_API
#endif
