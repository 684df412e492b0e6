/* registry.h - registers the stock ILs without the checks that a user's IL gets. */
#ifndef IL_MODULE_REGISTRY_H
#define IL_MODULE_REGISTRY_H

#include <stil/registry.h>

/* stil_register_il, without the time that checking takes.  The tests check the stock ILs. */
bool add_il(stil_registry *registry, const stil_il *il);

/* A user's pass of the same name takes its place, whichever of them comes first. */
bool register_stock_pass(stil_registry *registry, const stil_pass *pass);

#endif
