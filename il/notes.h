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

/* Sets a copy of `name`, which may be NULL. */
void copy_name(void *n, const char *name);

#endif
