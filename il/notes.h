/* notes.h - the names, annotations and positions of nodes, kept in tables made on demand. */
#ifndef IL_NOTES_H
#define IL_NOTES_H

#include "il/links.h"
#include "il/module/diagnostic.h"

/* The strings must last as long as the module. */
void set_notes(void *n, notes value);
void set_name(void *n, const char *name);
void set_position(void *n, stil_pos position);

/* Reports a position that points into a source of another module. */
bool check_position(blame where, stil_pos position);

/* Gives a var that has no name, and can take one, that of the var or local that it stands for. */
static inline void lend_name(node *var, const node *from)
{
    if (name_of(from) && var->kind != NODE_LITERAL && !name_of(var))
        set_name(var, name_of(from));
}

/* Gives a new var or local the name and the position of the one that it is made from. */
void take_after(node *made, const node *model);

/* The value of a node's annotation, or NULL. */
const char *annotation_of(const node *n, const char *key);

/* What is said of an annotation that switches something on or off. */
typedef enum { SAYS_NO, SAYS_NOTHING, SAYS_YES } switch_verdict;

/* `value` is that of the annotation, or NULL. */
switch_verdict verdict_in(const char *value);

/* By the node, or else by the nearest statement around it that says anything. */
switch_verdict verdict_around(const stil_func *f, const node *n, const char *annotation);

/* The same, or else by its function, or else by its module.  `n` may be NULL. */
switch_verdict verdict_for(const stil_func *f, const node *n, const char *annotation);

bool is_allowed(const stil_func *f, const node *n, const char *annotation);

/* Sets a copy of `name`, which may be NULL. */
void copy_name(void *n, const char *name);

#endif
